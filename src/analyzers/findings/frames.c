#include "analyzers/findings/findings.h"
#include "analyzers/frames/timeline.h"

static void draw_frame(spf_findings *findings, uint32_t process, const spf_frame *frame)
{
    uint32_t track = spf_findings_track(findings, process, SPF_TEXT("late frames"));
    spf_buffer_printf(&findings->text, "Late frame%s", frame->jank ? ": " : "");
    if (frame->jank)
        spf_describe_jank(frame->jank, &findings->text);
    spf_findings_add(findings, track, spf_findings_take_text(findings), frame->ts, frame->dur);
}

spf_status spf_draw_late_frames(spf_findings *findings, double target_fps, spf_annotated *drawn,
                                spf_error *error)
{
    spf_frame_timeline timeline;
    SPF_TRY(spf_find_frames(findings->trace, findings->trace->store, &timeline, error));
    for (size_t i = 0; i < timeline.series.count; i++) {
        const spf_frame_series *series = &timeline.series.items[i];
        for (size_t j = 0; j < series->frames.count; j++) {
            const spf_frame *frame = &series->frames.items[j];
            bool is_late = series->origin == SPF_FRAMES_TIMELINE
                               ? frame->is_late
                               : (double)frame->dur > 1e9 / target_fps;
            if (is_late)
                draw_frame(findings, series->process, frame);
            drawn->late_frames += is_late;
        }
    }
    spf_frame_timeline_free(&timeline);
    return SPF_OK;
}
