#include "model/filter.h"

#include "base/sized.h"
#include "model/around.h"
#include "model/carried.h"
#include "model/drop.h"
#include "model/findings.h"
#include "model/owners.h"
#include "model/tables.h"
#include "model/unfiltered.h"

typedef struct filtering {
    spf_trace *trace;
    const spf_load_options *options;
    spf_selection selection;
    spf_window window;
    spf_owners owners;
} filtering;

static bool has_window(const spf_load_options *options)
{
    return options->filter.start_ns || options->filter.has_end || options->around.name;
}

static bool picks_owners(const spf_load_options *options)
{
    return options->filter.pid_count || options->filter.process || options->filter.thread;
}

static bool picks_rows(const spf_load_options *options)
{
    return options->filter.name || options->category || options->min_duration_ns;
}

static bool keeps_all(const spf_load_options *options)
{
    return !has_window(options) && !picks_owners(options) && !picks_rows(options) && !options->drop;
}

bool spf_load_keeps_all(const spf_load_options *options)
{
    spf_load_options own;
    spf_error error;
    return SPF_ADOPT_LOAD(&own, options, &error) == SPF_OK && keeps_all(&own);
}

spf_status spf_filter_check(const spf_load_options *options, spf_error *error)
{
    const spf_filter *filter = &options->filter;
    if (filter->start_ns < 0 || (filter->has_end && filter->end_ns <= filter->start_ns))
        return SPF_FAIL(error, SPF_ERR_USAGE,
                        "the time window must start at 0 or later, and end after it starts");
    if (options->around.margin_ns < 0 || options->min_duration_ns < 0)
        return SPF_FAIL(error, SPF_ERR_USAGE, "a margin or a least duration cannot be negative");
    spf_selection selection;
    spf_status status = spf_selection_start(&selection, NULL, options, error);
    spf_selection_free(&selection);
    return status;
}

unsigned spf_filter_needs(const spf_load_options *options, unsigned needs)
{
    return spf_needs_after_dropping(needs, options->drop) |
           (options->around.name ? SPF_NEED_SPANS : 0);
}

static bool keeps_span(void *context, void *row, size_t index)
{
    (void)index;
    return spf_selection_has_span(context, row);
}

static bool keeps_stray_end(void *context, void *row, size_t index)
{
    (void)index;
    return ((spf_selection *)context)->tracks[((const spf_stray_end *)row)->track];
}

static bool keeps_counter(void *context, void *row, size_t index)
{
    (void)index;
    spf_selection *selection = context;
    uint32_t track = ((const spf_counter *)row)->track;
    return selection->tracks[track] &&
           spf_selection_has_name(selection, selection->trace->tracks.items[track].name);
}

static bool keeps_slice(void *context, void *row, size_t index)
{
    (void)index;
    return ((spf_selection *)context)->threads[((const spf_sched *)row)->thread];
}

static bool keeps_state(void *context, void *row, size_t index)
{
    (void)index;
    return ((spf_selection *)context)->threads[((const spf_state *)row)->thread];
}

static bool keeps_wakeup(void *context, void *row, size_t index)
{
    (void)index;
    return ((spf_selection *)context)->threads[((const spf_wakeup *)row)->thread];
}

static bool keeps_event(void *context, void *row, size_t index)
{
    (void)index;
    spf_selection *selection = context;
    const spf_event *event = row;
    return selection->threads[event->thread] && spf_selection_has_name(selection, event->name);
}

static void keep_selected(spf_trace *trace, spf_selection *selection)
{
    spf_keep_spans(trace, keeps_span, selection);
    SPF_KEEP_ROWS(spf_stray_end, &trace->stray_ends, keeps_stray_end, selection);
    SPF_KEEP_ROWS(spf_counter, &trace->counters, keeps_counter, selection);
    SPF_KEEP_ROWS(spf_sched, &trace->sched, keeps_slice, selection);
    SPF_KEEP_ROWS(spf_state, &trace->states, keeps_state, selection);
    SPF_KEEP_ROWS(spf_wakeup, &trace->wakeups, keeps_wakeup, selection);
    SPF_KEEP_ROWS(spf_event, &trace->events, keeps_event, selection);
}

static bool is_findings_track(const spf_trace *trace, const spf_track *track)
{
    return track->kind == SPF_TRACK_NAMED && spf_names_findings(spf_trace_text(trace, track->name));
}

static bool has_findings(const spf_trace *trace)
{
    for (size_t i = 1; i < trace->tracks.count; i++)
        if (is_findings_track(trace, SPF_AT(trace->tracks, i)))
            return true;
    return false;
}

static void deselect_findings(const spf_trace *trace, spf_selection *selection)
{
    for (size_t i = 1; i < trace->tracks.count; i++)
        selection->tracks[i] &= !is_findings_track(trace, SPF_AT(trace->tracks, i));
}

static bool is_no_finding(void *context, void *row, size_t index)
{
    (void)index;
    const spf_trace *trace = context;
    return !is_findings_track(trace, &trace->tracks.items[((const spf_span *)row)->track]);
}

/* Marks may lie outside the capture, but windows and analyses go by the time that it recorded. */
static void restore_range(spf_trace *trace)
{
    size_t sources = 0;
    for (size_t i = 0; i < trace->sources.count; i++)
        sources += spf_source_has_events(trace->sources.items[i]);
    size_t track = sources == 1 ? trace->tracks.count - 1 : 0;
    while (track && !spf_names_range(spf_trace_text(trace, trace->tracks.items[track].name)))
        track--;
    spf_cursor cursor = {.rows = &trace->spans};
    for (const spf_span *span; track && (span = SPF_NEXT(spf_span, &cursor));) {
        if (span->track == track && span->dur != SPF_OPEN) {
            trace->start = SPF_MAX(trace->start, span->ts);
            trace->end = SPF_MIN(trace->end, spf_span_end(span));
            return;
        }
    }
}

static int64_t after_start(const spf_trace *trace, int64_t elapsed)
{
    int64_t ts;
    return __builtin_add_overflow(trace->start, elapsed, &ts) ? INT64_MAX : ts;
}

static spf_status keep_window(filtering *self, spf_error *error)
{
    spf_trace *trace = self->trace;
    const spf_filter *filter = &self->options->filter;
    spf_window *window = &self->window;
    *window = (spf_window){.start = after_start(trace, filter->start_ns),
                           .end = filter->has_end ? after_start(trace, filter->end_ns) : INT64_MAX,
                           .clip = filter->clip,
                           .capture_end = trace->end};
    if (self->options->around.name)
        SPF_TRY(spf_narrow_around(window, trace, &self->selection, &self->options->around, error));
    if (!spf_window_prepare(window, trace))
        return spf_fail_memory(error);
    spf_window_apply(window, trace);
    trace->start = SPF_MIN(SPF_MAX(trace->start, window->start), trace->end);
    trace->end = SPF_MAX(SPF_MIN(trace->end, window->end), trace->start);
    return spf_store_status(trace->store, error);
}

/* An analysis may count idle owners, but a small cut of a large capture must not list them all. */
static spf_status keep_owners(filtering *self, spf_error *error)
{
    spf_trace *trace = self->trace;
    spf_owners *owners = &self->owners;
    const spf_load_options *options = self->options;
    if (!spf_owners_start(owners, trace))
        return spf_fail_memory(error);
    owners->sets[SPF_PROCESSES].is_allowed = self->selection.processes;
    owners->sets[SPF_THREADS].is_allowed = self->selection.threads;
    owners->sets[SPF_TRACKS].is_allowed = self->selection.tracks;
    bool keeps_idle_threads = options->filter.clip || !has_window(options);
    if (keeps_idle_threads) {
        spf_owners_add_all(owners, SPF_PROCESSES);
        spf_owners_add_all(owners, SPF_THREADS);
    }
    if (options->filter.clip || (keeps_idle_threads && !picks_rows(options) && !options->drop))
        spf_owners_add_all(owners, SPF_TRACKS);
    else
        spf_owners_add_used(owners, trace);
    SPF_TRY(spf_store_status(trace->store, error));
    spf_owners_install(owners, trace);
    return spf_store_status(trace->store, error);
}

static void hand_over_to_unfiltered(filtering *self, spf_unfiltered *unfiltered)
{
    unfiltered->is_picked = self->selection.tracks;
    unfiltered->new_processes = self->owners.sets[SPF_PROCESSES].places;
    unfiltered->new_tracks = self->owners.sets[SPF_TRACKS].places;
    self->selection.tracks = NULL;
    self->owners.sets[SPF_PROCESSES].places = self->owners.sets[SPF_TRACKS].places = NULL;
}

static void report_nothing_left(const filtering *self)
{
    static const spf_diagnostic_kind keeps_nothing = {
        "filter_keeps_nothing", SPF_WARNING,
        "Nothing is left after filtering. Times count from the start of the capture, and `spanfold "
        "info` gives its duration and processes."};
    bool is_too_late = self->window.start > self->window.capture_end;
    spf_trace_report(self->trace, &keeps_nothing,
                     is_too_late ? SPF_TEXT("the window starts after the capture ends")
                                 : SPF_NO_DETAIL,
                     1, SPF_NOWHERE);
}

static spf_status filter_tables(filtering *self, bool drops_findings, spf_error *error)
{
    spf_trace *trace = self->trace;
    const spf_load_options *options = self->options;
    bool had_rows = spf_trace_row_count(trace) > 0;
    bool picks = picks_owners(options) || picks_rows(options);
    SPF_TRY(spf_selection_start(&self->selection, trace, options, error));
    if (has_window(options))
        SPF_TRY(keep_window(self, error));
    /* Spans may have been read only to find the window. */
    bool needs_spans = options->needs & (SPF_NEED_SPANS | SPF_NEED_FLOWS);
    spf_drop_from(trace, options->drop | (needs_spans ? 0 : SPF_DROP_SPANS));
    if (drops_findings) {
        spf_keep_spans(trace, is_no_finding, trace);
        deselect_findings(trace, &self->selection);
    }
    if (picks && trace->needs & SPF_NEED_CONTEXT &&
        !(trace->unfiltered = spf_unfiltered_create(trace)))
        return spf_fail_memory(error);
    if (picks || drops_findings)
        keep_selected(trace, &self->selection);
    if (picks_owners(options) || options->filter.name)
        spf_cut_attachments(trace, false, 0, 0);
    else if (has_window(options))
        spf_cut_attachments(trace, true, self->window.start, self->window.end);
    if (had_rows && !spf_trace_row_count(trace) && !keeps_all(options))
        report_nothing_left(self);
    SPF_TRY(keep_owners(self, error));
    if (trace->unfiltered)
        hand_over_to_unfiltered(self, trace->unfiltered);
    return spf_selection_status(&self->selection, error);
}

spf_status spf_filter_apply(spf_trace *trace, const spf_load_options *options, spf_error *error)
{
    bool needs_findings = trace->needs & SPF_NEED_FINDINGS && trace->needs & SPF_NEED_SPANS;
    bool drops_findings = !needs_findings && has_findings(trace);
    if (has_window(options) || drops_findings)
        restore_range(trace);
    if (keeps_all(options) && !drops_findings)
        return SPF_OK;
    filtering self = {.trace = trace, .options = options};
    spf_status status = filter_tables(&self, drops_findings, error);
    spf_selection_free(&self.selection);
    spf_window_free(&self.window);
    spf_owners_free(&self.owners);
    return status;
}
