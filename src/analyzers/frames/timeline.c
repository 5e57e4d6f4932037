#include "analyzers/frames/timeline.h"

#include "base/map.h"
#include "base/number.h"
#include "model/vulkan_names.h"

enum {
    PRESENTED_LATE = 2, /* of the frame timeline's present_type */
    JANK_NONE = 1,
};

typedef struct finder {
    spf_trace *trace;
    spf_frame_timeline *timeline;
    spf_name frame, state_key, hashes_key, jank_key, present_key;
    spf_name creations[3]; /* by spf_pipeline_kind */
    spf_map series_by_owner;
    spf_map frames_by_token; /* both hold an index plus one */
    spf_buffer text;
    bool has_frame_timeline;
} finder;

static int64_t number_arg(const finder *self, const spf_span *span, spf_name key, int64_t absent)
{
    spf_arg arg;
    bool is_number =
        spf_args_find(span->args, self->trace->strings, key, &arg) &&
        (arg.type == SPF_ARG_INT || arg.type == SPF_ARG_UINT || arg.type == SPF_ARG_BOOL);
    return is_number && arg.natural <= INT32_MAX ? arg.integer : absent;
}

static const spf_track *track_of(const finder *self, const spf_span *span)
{
    return &self->trace->tracks.items[span->track];
}

/* NULL when memory runs out. */
static spf_frame_series *series_of(finder *self, const spf_span *span, spf_frame_origin origin)
{
    const spf_track *track = track_of(self, span);
    uint64_t owner = track->process ? track->process : (uint64_t)track->first_lane << 32;
    uint64_t number = spf_map_get(&self->series_by_owner, owner, origin);
    if (number)
        return &self->timeline->series.items[number - 1];
    spf_frame_series added = {.origin = origin,
                              .process = track->process,
                              .frames.store = self->timeline->creations.store};
    if (!SPF_PUSH(self->timeline->series, added) ||
        !spf_map_set(&self->series_by_owner, owner, origin, self->timeline->series.count))
        return NULL;
    return &SPF_LAST(self->timeline->series);
}

static bool add_frame(finder *self, const spf_span *span, spf_frame_origin origin)
{
    spf_frame_series *series = series_of(self, span, origin);
    int32_t state = (int32_t)number_arg(self, span, self->state_key, SPF_NO_STATE);
    return series &&
           SPF_PUSH(series->frames, (spf_frame){.ts = span->ts, .dur = span->dur, .state = state});
}

/* The span's name is a token that the layers of one frame share. */
static bool add_timeline_frame(finder *self, const spf_span *span)
{
    spf_frame_series *series = series_of(self, span, SPF_FRAMES_TIMELINE);
    if (!series)
        return false;
    uint64_t owner = (uint64_t)(series - self->timeline->series.items);
    uint64_t number = spf_map_get(&self->frames_by_token, owner, span->name);
    if (!number || spf_frame_end(&series->frames.items[number - 1]) < span->ts) {
        number = series->frames.count + 1;
        if (!add_frame(self, span, SPF_FRAMES_TIMELINE) ||
            !spf_map_set(&self->frames_by_token, owner, span->name, number))
            return false;
    }
    spf_frame *frame = &series->frames.items[number - 1];
    frame->dur = SPF_MAX(frame->dur, spf_span_end(span) - frame->ts);
    frame->jank |= (uint32_t)number_arg(self, span, self->jank_key, 0) & (INT32_MAX - JANK_NONE);
    frame->is_late |= number_arg(self, span, self->present_key, 0) == PRESENTED_LATE;
    return true;
}

static spf_text hashes_of(finder *self, const spf_span *span)
{
    spf_arg arg;
    self->text.length = 0;
    if (spf_args_find(span->args, self->trace->strings, self->hashes_key, &arg) &&
        (arg.type == SPF_ARG_JSON || arg.type == SPF_ARG_STRING)) {
        for (const char *at = arg.text.data; at < spf_text_end(arg.text); at++)
            if (!strchr("[]\" ", *at))
                spf_buffer_add(&self->text, *at == ',' ? SPF_TEXT("+") : (spf_text){at, 1});
    }
    spf_name name = spf_intern(&self->trace->names, spf_buffer_text(&self->text));
    return spf_trace_text(self->trace, name);
}

static bool add_creation(finder *self, const spf_span *span, spf_pipeline_kind kind)
{
    spf_pipeline_creation creation = {span->ts, span->dur, hashes_of(self, span),
                                      track_of(self, span)->process, kind};
    return !self->text.failed && SPF_PUSH(self->timeline->creations, creation);
}

/* From Android 12 a vsync id follows. Other words after it name a span inside the frame. */
static bool is_do_frame(spf_text name)
{
    int64_t id;
    return spf_take_prefix(&name, SPF_TEXT("Choreographer#doFrame")) &&
           (name.length == 0 || spf_parse_int(spf_trim_start(name), &id));
}

static bool visit(finder *self, const spf_span *span)
{
    if (!spf_span_is_timed(span))
        return true;
    if (span->name == self->frame)
        return add_frame(self, span, SPF_FRAMES_VULKAN);
    if (track_of(self, span)->role == SPF_ROLE_ACTUAL_FRAMES)
        return add_timeline_frame(self, span);
    for (size_t kind = 0; kind < SPF_COUNT(self->creations); kind++)
        if (span->name == self->creations[kind])
            return add_creation(self, span, (spf_pipeline_kind)kind);
    if (!self->has_frame_timeline && is_do_frame(spf_trace_text(self->trace, span->name)))
        return add_frame(self, span, SPF_FRAMES_CHOREOGRAPHER);
    return true;
}

static bool has_frame_timeline(const spf_trace *trace)
{
    for (size_t i = 0; i < trace->tracks.count; i++)
        if (SPF_AT(trace->tracks, i)->role == SPF_ROLE_ACTUAL_FRAMES)
            return true;
    return false;
}

static int compare_ends(const void *first, const void *second)
{
    const spf_frame *a = first;
    const spf_frame *b = second;
    if (spf_frame_end(a) != spf_frame_end(b))
        return spf_frame_end(a) < spf_frame_end(b) ? -1 : 1;
    return (a->ts > b->ts) - (a->ts < b->ts);
}

static void order_frames(spf_frame_series *series)
{
    spf_frame *frames = series->frames.items;
    for (size_t i = 1; i < series->frames.count; i++) {
        if (spf_frame_end(SPF_AT(series->frames, i)) < spf_frame_end(&frames[i - 1])) {
            qsort(frames, series->frames.count, sizeof *frames, compare_ends);
            return;
        }
    }
}

static int compare_series(const void *first, const void *second)
{
    const spf_frame_series *a = first;
    const spf_frame_series *b = second;
    if (a->frames.count != b->frames.count)
        return a->frames.count > b->frames.count ? -1 : 1;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    return compare_ends(a->frames.items, b->frames.items);
}

spf_status spf_find_frames(spf_trace *trace, spf_store *store, spf_frame_timeline *timeline,
                           spf_error *error)
{
    *timeline = (spf_frame_timeline){.creations.store = store};
    spf_interner *names = &trace->names;
    finder self = {
        .trace = trace,
        .timeline = timeline,
        .frames_by_token.store = trace->store,
        .frame = spf_intern(names, SPF_TEXT(SPF_VK_FRAME)),
        .state_key = spf_intern(names, SPF_TEXT(SPF_VK_STATE_KEY)),
        .hashes_key = spf_intern(names, SPF_TEXT(SPF_VK_HASHES_KEY)),
        .jank_key = spf_intern(names, SPF_TEXT("jank_type")),
        .present_key = spf_intern(names, SPF_TEXT("present_type")),
        .creations = {spf_intern(names, SPF_TEXT(SPF_VK_GRAPHICS_PIPELINES)),
                      spf_intern(names, SPF_TEXT(SPF_VK_COMPUTE_PIPELINES)),
                      spf_intern(names, SPF_TEXT(SPF_VK_ANY_PIPELINES))},
        .has_frame_timeline = has_frame_timeline(trace),
    };
    bool ok = true;
    spf_cursor cursor = {.rows = &trace->spans};
    for (const spf_span *span; ok && (span = SPF_NEXT(const spf_span, &cursor));)
        ok = visit(&self, span);
    spf_map_free(&self.series_by_owner);
    spf_map_free(&self.frames_by_token);
    spf_buffer_free(&self.text);

    spf_status status = ok ? spf_store_status(trace->store, error) : spf_fail_memory(error);
    if (status != SPF_OK) {
        spf_frame_timeline_free(timeline);
        return status;
    }
    for (size_t i = 0; i < timeline->series.count; i++)
        order_frames(&timeline->series.items[i]);
    if (timeline->series.count > 1)
        qsort(timeline->series.items, timeline->series.count, sizeof(spf_frame_series),
              compare_series);
    return SPF_OK;
}

void spf_frame_timeline_free(spf_frame_timeline *timeline)
{
    for (size_t i = 0; i < timeline->series.count; i++)
        SPF_FREE(timeline->series.items[i].frames);
    SPF_FREE(timeline->series);
    SPF_FREE(timeline->creations);
    *timeline = (spf_frame_timeline){0};
}
