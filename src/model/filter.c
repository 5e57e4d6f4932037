#include "model/filter.h"

#include "base/map.h"
#include "model/findings.h"
#include "model/prune.h"

typedef struct filtering {
    spf_trace *trace;
    spf_selection selection;
    int64_t start; /* the window includes its start and not its end */
    int64_t end;
    bool clip;
    spf_map moved_spans; /* those with flows: the new row plus one, by the old row */
    size_t *entry_rows;  /* by counter track: the row, plus one, of its value on entry */
    size_t
        *last_slices; /* by CPU, and by thread: the same for the last to start before the window */
    size_t *last_states;
    size_t from; /* the row being judged, and where it goes if it is kept */
    size_t to;
} filtering;

static bool is_inside(const filtering *self, int64_t ts)
{
    return ts >= self->start && ts < self->end;
}

/* Whether any of the stretch is in the window. Clips it if the filter asks for that. */
static bool fit(const filtering *self, int64_t *ts, int64_t *dur)
{
    /* What never ends is known to last only as long as the capture. */
    if (self->start > self->trace->end)
        return false;
    int64_t end = *dur == SPF_OPEN ? INT64_MAX : *ts + *dur;
    if (!is_inside(self, *ts) && (*ts >= self->end || end <= self->start))
        return false;
    if (self->clip) {
        *ts = SPF_MAX(*ts, self->start);
        *dur = *dur == SPF_OPEN ? SPF_OPEN : SPF_MIN(end, self->end) - *ts;
    }
    return true;
}

static void keep_rows(filtering *self, spf_rows *rows, size_t row_size,
                      bool (*keeps)(filtering *, void *))
{
    spf_cursor cursor = {.rows = rows};
    self->to = 0;
    for (void *row; self->from = cursor.index, (row = spf_cursor_next(&cursor, row_size));)
        if (keeps(self, row))
            memmove(spf_rows_at(rows, self->to++, row_size), row, row_size);
    spf_rows_truncate(rows, self->to, row_size);
}

/* Clipping changes what children take from a parent, so self times are worked out again. */
static bool clip_spans(filtering *self)
{
    spf_trace *trace = self->trace;
    SPF_ARRAY(spf_span *) *stacks = calloc(trace->tracks.count, sizeof *stacks);
    bool ok = stacks != NULL;
    spf_cursor cursor = {.rows = &trace->spans};
    for (spf_span *span; ok && (span = SPF_NEXT(spf_span, &cursor));) {
        int64_t whole = span->dur;
        if (!fit(self, &span->ts, &span->dur))
            continue;
        span->flags |= span->dur < whole ? SPF_SPAN_CLIPPED : 0;
        span->self = span->dur;
        __typeof__(stacks) stack = &stacks[span->track];
        while (stack->count && !spf_span_encloses(SPF_LAST(*stack), span))
            stack->count--;
        if (stack->count && SPF_LAST(*stack)->dur != SPF_OPEN)
            SPF_LAST(*stack)->self -= span->dur;
        ok = SPF_PUSH(*stack, span);
    }
    for (size_t i = 0; stacks && i < trace->tracks.count; i++)
        free(stacks[i].items);
    free(stacks);
    return ok;
}

static bool keeps_span(filtering *self, void *row)
{
    spf_span *span = row;
    if (!self->selection.tracks[span->track] || !fit(self, &span->ts, &span->dur) ||
        !spf_selection_has_name(&self->selection, span->name))
        return false;
    if ((span->flags & SPF_SPAN_HAS_FLOW) &&
        !spf_map_set(&self->moved_spans, self->from, 0, self->to + 1))
        spf_store_fail_memory(self->trace->store);
    return true;
}

static bool keeps_stray_end(filtering *self, void *row)
{
    const spf_stray_end *end = row;
    return is_inside(self, end->ts) && self->selection.tracks[end->track];
}

static bool keeps_flow(filtering *self, void *row)
{
    spf_flow *flow = row;
    uint64_t from = spf_map_get(&self->moved_spans, flow->from, 0);
    uint64_t to = spf_map_get(&self->moved_spans, flow->to, 0);
    flow->from = from - 1;
    flow->to = to - 1;
    return from && to;
}

static void find_entry_rows(filtering *self)
{
    spf_cursor cursor = {.rows = &self->trace->counters};
    for (spf_counter *row; (row = SPF_NEXT(spf_counter, &cursor)) && row->ts <= self->start;)
        self->entry_rows[row->track] = cursor.index;
    cursor = (spf_cursor){.rows = &self->trace->sched};
    for (spf_sched *row; (row = SPF_NEXT(spf_sched, &cursor)) && row->ts <= self->start;)
        self->last_slices[row->cpu] = cursor.index;
    cursor = (spf_cursor){.rows = &self->trace->states};
    for (spf_state *row; (row = SPF_NEXT(spf_state, &cursor)) && row->ts <= self->start;)
        self->last_states[row->thread] = cursor.index;
}

static bool keeps_counter(filtering *self, void *row)
{
    spf_counter *counter = row;
    if (self->entry_rows[counter->track] == self->from + 1 && self->start <= self->trace->end)
        counter->ts = self->start;
    return is_inside(self, counter->ts) && self->selection.tracks[counter->track] &&
           spf_selection_has_name(&self->selection, self->trace->tracks.items[counter->track].name);
}

/* An open row may be one whose end was lost; it is over once a later one has started. */
static bool fits_scheduling(const filtering *self, uint32_t thread, size_t last_before, int64_t *ts,
                            int64_t *dur)
{
    bool is_over = *dur == SPF_OPEN && self->from + 1 < last_before;
    return self->selection.threads[thread] && !is_over && fit(self, ts, dur);
}

static bool keeps_sched(filtering *self, void *row)
{
    spf_sched *slice = row;
    return fits_scheduling(self, slice->thread, self->last_slices[slice->cpu], &slice->ts,
                           &slice->dur);
}

static bool keeps_state(filtering *self, void *row)
{
    spf_state *state = row;
    return fits_scheduling(self, state->thread, self->last_states[state->thread], &state->ts,
                           &state->dur);
}

static bool keeps_wakeup(filtering *self, void *row)
{
    const spf_wakeup *wakeup = row;
    return is_inside(self, wakeup->ts) && self->selection.threads[wakeup->thread];
}

static bool keeps_event(filtering *self, void *row)
{
    const spf_event *event = row;
    return is_inside(self, event->ts) && self->selection.threads[event->thread] &&
           spf_selection_has_name(&self->selection, event->name);
}

/* Packets that we cannot read may hold anything, so they cannot be shown to be wanted. */
static bool keeps_attachment(filtering *self, void *row)
{
    static const spf_diagnostic_kind left_out = {
        "filtered_unread_packets", SPF_WARNING,
        "Perfetto packets of kinds that are only carried over cannot be filtered, so a filter "
        "leaves them out."};
    if (((const spf_attachment *)row)->kind != SPF_ATTACHED_PERFETTO_PACKET)
        return true;
    spf_trace_report(self->trace, &left_out, SPF_NO_DETAIL, 1, SPF_NOWHERE);
    return false;
}

static size_t count_rows(const spf_trace *trace)
{
    return trace->spans.count + trace->counters.count + trace->sched.count + trace->wakeups.count +
           trace->events.count;
}

static void report_if_empty(const filtering *self)
{
    static const spf_diagnostic_kind keeps_nothing = {
        "filter_keeps_nothing", SPF_WARNING,
        "Nothing is left after filtering. Times count from the start of the capture, and `spanfold "
        "info` gives its duration and processes."};
    bool is_too_late = self->start > self->trace->end;
    if (!count_rows(self->trace))
        spf_trace_report(self->trace, &keeps_nothing,
                         is_too_late ? SPF_TEXT("the window starts after the capture ends")
                                     : SPF_NO_DETAIL,
                         1, SPF_NOWHERE);
}

static spf_status filter_tables(filtering *self, spf_error *error)
{
    spf_trace *trace = self->trace;
    self->entry_rows =
        calloc(trace->tracks.count + trace->threads.count + trace->cpu_count, sizeof(size_t));
    if (!self->entry_rows || (self->clip && !clip_spans(self)))
        return spf_fail_memory(error);
    self->last_states = self->entry_rows + trace->tracks.count;
    self->last_slices = self->last_states + trace->threads.count;
    find_entry_rows(self);
    bool had_rows = count_rows(trace) > 0;
    keep_rows(self, &trace->spans, sizeof(spf_span), keeps_span);
    keep_rows(self, &trace->stray_ends, sizeof(spf_stray_end), keeps_stray_end);
    keep_rows(self, &trace->flows, sizeof(spf_flow), keeps_flow);
    keep_rows(self, &trace->counters, sizeof(spf_counter), keeps_counter);
    keep_rows(self, &trace->sched, sizeof(spf_sched), keeps_sched);
    keep_rows(self, &trace->states, sizeof(spf_state), keeps_state);
    keep_rows(self, &trace->wakeups, sizeof(spf_wakeup), keeps_wakeup);
    keep_rows(self, &trace->events, sizeof(spf_event), keeps_event);
    keep_rows(self, &trace->attachments, sizeof(spf_attachment), keeps_attachment);
    if (had_rows)
        report_if_empty(self);
    trace->start = SPF_MIN(SPF_MAX(trace->start, self->start), trace->end);
    trace->end = SPF_MAX(SPF_MIN(trace->end, self->end), trace->start);
    if (!spf_prune(trace, &self->selection))
        return spf_fail_memory(error);
    return spf_selection_status(&self->selection, error);
}

static int64_t after_start(const spf_trace *trace, int64_t elapsed)
{
    int64_t ts;
    return __builtin_add_overflow(trace->start, elapsed, &ts) ? INT64_MAX : ts;
}

spf_status spf_filter_check(const spf_filter *filter, spf_error *error)
{
    if (filter->start_ns < 0 || (filter->has_end && filter->end_ns <= filter->start_ns))
        return SPF_FAIL(error, SPF_ERR_USAGE,
                        "the time window must start at 0 or later, and end after it starts");
    spf_selection selection;
    spf_status status = spf_selection_start(&selection, NULL, filter, error);
    spf_selection_free(&selection);
    return status;
}

/* Returns whether there are any. */
static bool deselect_findings(const spf_trace *trace, bool *is_selected)
{
    bool has_any = false;
    for (size_t i = 1; i < trace->tracks.count; i++) {
        const spf_track *track = &trace->tracks.items[i];
        is_selected[i] = track->kind != SPF_TRACK_NAMED ||
                         !spf_names_findings(spf_trace_text(trace, track->name));
        has_any |= !is_selected[i];
    }
    return has_any;
}

/* Marks may come before the capture, but windows and analyses go by the time that it recorded. */
static void restore_range(spf_trace *trace)
{
    size_t sources = 0;
    for (size_t i = 0; i < trace->sources.count; i++)
        sources += spf_source_has_events(trace->sources.items[i]);
    size_t track = sources == 1 ? trace->tracks.count - 1 : 0;
    while (track && !spf_text_equals(spf_trace_text(trace, trace->tracks.items[track].name),
                                     SPF_TEXT(SPF_FINDINGS_PREFIX SPF_RANGE_TITLE)))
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

static spf_status drop_findings(spf_trace *trace, spf_error *error)
{
    filtering self = {.trace = trace, .start = INT64_MIN, .end = INT64_MAX};
    spf_status status = spf_selection_start(&self.selection, trace, &(spf_filter){0}, error);
    if (status == SPF_OK && deselect_findings(trace, self.selection.tracks)) {
        keep_rows(&self, &trace->spans, sizeof(spf_span), keeps_span);
        keep_rows(&self, &trace->stray_ends, sizeof(spf_stray_end), keeps_stray_end);
        keep_rows(&self, &trace->flows, sizeof(spf_flow), keeps_flow);
        status = spf_prune(trace, &self.selection) ? SPF_OK : spf_fail_memory(error);
    }
    spf_selection_free(&self.selection);
    spf_map_free(&self.moved_spans);
    return status;
}

static bool spf_filter_keeps_all(const spf_filter *filter)
{
    return !filter->start_ns && !filter->has_end && !filter->pid_count && !filter->process &&
           !filter->thread && !filter->name;
}

bool spf_load_keeps_all(const spf_load_options *options)
{
    return spf_filter_keeps_all(&options->filter);
}

spf_status spf_filter_apply(spf_trace *trace, const spf_filter *filter, spf_error *error)
{
    bool has_window = filter->start_ns || filter->has_end;
    if (has_window || !(trace->needs & SPF_NEED_FINDINGS))
        restore_range(trace);
    if (!(trace->needs & SPF_NEED_FINDINGS))
        SPF_TRY(drop_findings(trace, error));
    if (spf_filter_keeps_all(filter))
        return SPF_OK;
    filtering self = {
        .trace = trace,
        .start = after_start(trace, filter->start_ns),
        .end = filter->has_end ? after_start(trace, filter->end_ns) : INT64_MAX,
        .clip = filter->clip && has_window,
    };
    spf_status status = spf_selection_start(&self.selection, trace, filter, error);
    if (status == SPF_OK)
        status = filter_tables(&self, error);
    spf_selection_free(&self.selection);
    spf_map_free(&self.moved_spans);
    free(self.entry_rows);
    return status;
}
