#include "api/target.h"
#include "base/sized.h"
#include "model/damage.h"
#include "writers/plot/bars.h"
#include "writers/plot/frames.h"

struct spf_plot {
    spf_plot_options options;
    spf_canvas canvas;
    spf_store *store;
    SPF_ARRAY(spf_frame_set) frame_sets;
    spf_bar_chart bars;
};

spf_status spf_plot_create(const spf_plot_options *options, spf_plot **plot, spf_error *error)
{
    spf_plot_options own;
    SPF_TRY(SPF_ADOPT(&own, options, error));
    options = &own;
    if (options->kind == SPF_PLOT_PHASES && !options->rules)
        return SPF_FAIL(error, SPF_ERR_USAGE, "a plot of phases needs rules");
    spf_plot *created = calloc(1, sizeof *created);
    if (!created)
        return spf_fail_memory(error);
    created->options = *options;
    created->store = spf_store_create(0);
    spf_status status =
        created->store ? spf_canvas_open(&created->canvas, error) : spf_fail_memory(error);
    if (status == SPF_OK)
        *plot = created;
    else
        spf_plot_free(created);
    return status;
}

void spf_plot_free(spf_plot *plot)
{
    if (!plot)
        return;
    for (size_t i = 0; i < plot->frame_sets.count; i++) {
        SPF_FREE(plot->frame_sets.items[i].series.frames);
        SPF_FREE(plot->frame_sets.items[i].creations);
    }
    SPF_FREE(plot->frame_sets);
    spf_bar_chart_free(&plot->bars);
    spf_canvas_close(&plot->canvas);
    spf_store_destroy(plot->store);
    free(plot);
}

unsigned spf_plot_needs(const spf_plot *plot)
{
    return plot->options.kind == SPF_PLOT_PHASES ? spf_rules_needs(plot->options.rules)
                                                 : SPF_FRAMES_NEEDS;
}

static size_t panel_count(const spf_plot *plot)
{
    return plot->frame_sets.count + plot->bars.sets.count;
}

static spf_status check_room(const spf_plot *plot, spf_error *error)
{
    if (panel_count(plot) < SPF_PLOT_MAX_PANELS)
        return SPF_OK;
    return SPF_FAIL(error, SPF_ERR_USAGE, "a picture holds at most %d panels", SPF_PLOT_MAX_PANELS);
}

static spf_label name_app(const spf_label *name, const spf_trace *trace, uint32_t process)
{
    const spf_process *app = &trace->processes.items[process];
    spf_label app_name = spf_label_of(spf_trace_text(trace, app->name));
    if (*app_name.text)
        return spf_label_printf("%s: %s", name->text, app_name.text);
    return spf_label_printf("%s: pid %lld", name->text, (long long)app->pid);
}

/* Takes the series's frames. */
static spf_status add_app(spf_plot *plot, spf_label name, const spf_trace *trace,
                          const spf_frame_timeline *timeline, spf_frame_series *series,
                          spf_error *error)
{
    SPF_TRY(check_room(plot, error));
    bool is_alone = timeline->series.count <= 1;
    if (series->process && (!is_alone || series->origin != SPF_FRAMES_VULKAN))
        name = name_app(&name, trace, series->process);
    spf_frame_set set = {.name = name, .series = *series, .start = trace->start, .end = trace->end};
    if (!SPF_PUSH(plot->frame_sets, set))
        return spf_fail_memory(error);
    series->frames.items = NULL;
    for (size_t i = 0; i < timeline->creations.count; i++) {
        spf_pipeline_creation creation = timeline->creations.items[i];
        creation.hashes = SPF_TEXT("");
        bool is_its = is_alone || !creation.process || creation.process == series->process;
        if (is_its && !SPF_PUSH(SPF_LAST(plot->frame_sets).creations, creation))
            return spf_fail_memory(error);
    }
    return SPF_OK;
}

static spf_status add_frames(spf_plot *plot, spf_label name, spf_trace *trace,
                             spf_plot_added *added, spf_error *error)
{
    spf_frame_timeline timeline;
    spf_store_follow(plot->store, trace->store);
    SPF_TRY(spf_find_frames(trace, plot->store, &timeline, error));
    size_t shown = SPF_MIN(timeline.series.count, SPF_PLOT_MAX_APPS);
    *added = (spf_plot_added){shown == 0, timeline.series.count - shown};
    spf_status status = SPF_OK;
    if (shown == 0)
        status = add_app(plot, name, trace, &timeline, &(spf_frame_series){0}, error);
    for (size_t i = 0; i < shown && status == SPF_OK; i++)
        status = add_app(plot, name, trace, &timeline, &timeline.series.items[i], error);
    spf_frame_timeline_free(&timeline);
    return status == SPF_OK ? spf_store_status(plot->store, error) : status;
}

static spf_status add_phases(spf_plot *plot, spf_label name, spf_trace *trace,
                             spf_plot_added *added, spf_error *error)
{
    SPF_TRY(check_room(plot, error));
    spf_phases *phases;
    SPF_TRY(spf_phases_analyze(trace, plot->options.rules, NULL, &phases, error));
    bool is_added = spf_bar_chart_add(&plot->bars, name, phases);
    spf_phases_free(phases);
    if (!is_added)
        return spf_fail_memory(error);
    *added = (spf_plot_added){.is_empty = SPF_LAST(plot->bars.sets).bar_count == 0};
    return SPF_OK;
}

spf_status spf_plot_add(spf_plot *plot, const char *name, spf_trace *trace, spf_plot_added *added,
                        spf_error *error)
{
    spf_label label = spf_label_of(spf_text_of(name));
    if (spf_trace_is_damaged(trace))
        label = spf_label_printf("[damaged capture] %s", label.text);
    return plot->options.kind == SPF_PLOT_PHASES ? add_phases(plot, label, trace, added, error)
                                                 : add_frames(plot, label, trace, added, error);
}

spf_status spf_write_plot(spf_target *target, spf_plot *plot, spf_error *error)
{
    SPF_TRY(spf_target_require(target, SPF_CONTENT_PICTURE, error));
    if (panel_count(plot) == 0)
        return SPF_FAIL(error, SPF_ERR_USAGE, "nothing was added to the plot");
    spf_easel easel = {&plot->canvas, &plot->options, spf_picture_of(target->writer),
                       target->output};
    if (plot->options.kind == SPF_PLOT_PHASES)
        return spf_plot_bars(&plot->bars, &easel, error);
    const spf_frame_set *sets = plot->frame_sets.items;
    return plot->options.kind == SPF_PLOT_TIMELINE
               ? spf_plot_timeline(sets, plot->frame_sets.count, &easel, error)
               : spf_plot_histogram(sets, plot->frame_sets.count, &easel, error);
}
