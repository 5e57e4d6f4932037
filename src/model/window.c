#include "model/window.h"

#include "base/stacks.h"
#include "model/tables.h"

bool spf_window_prepare(spf_window *window, const spf_trace *trace)
{
    window->store = trace->store;
    window->last_counters = SPF_ALLOCATE(
        size_t, trace->store, trace->tracks.count + trace->threads.count + trace->cpu_count);
    if (!window->last_counters)
        return false;
    window->last_states = window->last_counters + trace->tracks.count;
    window->last_slices = window->last_states + trace->threads.count;
    return true;
}

void spf_window_free(spf_window *window)
{
    spf_store_free(window->store, window->last_counters);
}

static bool is_inside(const spf_window *self, int64_t ts)
{
    return ts >= self->start && ts < self->end;
}

bool spf_window_reaches(const spf_window *window, int64_t ts, int64_t dur)
{
    if (window->start > window->capture_end || ts >= window->end)
        return false;
    return ts >= window->start || dur == SPF_OPEN || ts + dur > window->start;
}

/* Whether any of the stretch is in the window. Clips it if that was asked for. */
static bool fit(const spf_window *self, int64_t *ts, int64_t *dur)
{
    if (!spf_window_reaches(self, *ts, *dur))
        return false;
    if (self->clip) {
        int64_t start = SPF_MAX(*ts, self->start);
        *dur = *dur == SPF_OPEN ? SPF_OPEN : SPF_MIN(*ts + *dur, self->end) - start;
        *ts = start;
    }
    return true;
}

static bool keeps_span(void *context, void *row, size_t index)
{
    (void)index;
    spf_span *span = row;
    int64_t whole = span->dur;
    if (!fit(context, &span->ts, &span->dur))
        return false;
    span->flags |= span->dur < whole ? SPF_SPAN_CLIPPED : 0;
    return true;
}

typedef struct parent {
    uint32_t below;
    spf_span *span;
} parent;

/* Pops the spans that do not enclose this one. NULL if none does. */
static spf_span *parent_of(spf_stacks *parents, spf_stack *stack, const spf_span *span)
{
    for (; stack->count; SPF_STACK_POP(parent, parents, stack)) {
        spf_span *top = SPF_STACK_ENTRY(parent, parents, stack->top)->span;
        if (spf_span_encloses(top, span))
            return top;
    }
    return NULL;
}

/* Clipping changes what children take from a parent. */
static bool recount_self_times(spf_trace *trace)
{
    spf_stacks parents = {.store = trace->store};
    spf_stack *stacks = SPF_ALLOCATE(spf_stack, trace->store, trace->tracks.count);
    bool is_good = stacks != NULL;
    spf_cursor cursor = {.rows = &trace->spans};
    for (spf_span *span; is_good && (span = SPF_NEXT(spf_span, &cursor));) {
        span->self = span->dur;
        spf_span *above = parent_of(&parents, &stacks[span->track], span);
        if (above && above->dur != SPF_OPEN)
            above->self -= span->dur;
        parent *pushed = SPF_STACK_PUSH(parent, &parents, &stacks[span->track]);
        is_good = pushed != NULL;
        if (pushed)
            pushed->span = span;
    }
    spf_store_free(trace->store, parents.items);
    spf_store_free(trace->store, stacks);
    return is_good;
}

static void find_entry_rows(spf_window *self, const spf_trace *trace)
{
    spf_cursor cursor = {.rows = &trace->counters};
    for (spf_counter *row; (row = SPF_NEXT(spf_counter, &cursor)) && row->ts <= self->start;)
        self->last_counters[row->track] = cursor.index;
    cursor = (spf_cursor){.rows = &trace->sched};
    for (spf_sched *row; (row = SPF_NEXT(spf_sched, &cursor)) && row->ts <= self->start;)
        self->last_slices[row->cpu] = cursor.index;
    cursor = (spf_cursor){.rows = &trace->states};
    for (spf_state *row; (row = SPF_NEXT(spf_state, &cursor)) && row->ts <= self->start;)
        self->last_states[row->thread] = cursor.index;
}

static bool keeps_counter(void *context, void *row, size_t index)
{
    const spf_window *self = context;
    spf_counter *counter = row;
    if (self->last_counters[counter->track] == index + 1 && self->start <= self->capture_end)
        counter->ts = self->start;
    return is_inside(self, counter->ts);
}

/* An open row may be one whose end was lost; it is over once a later one has started. */
static bool keeps_slice(void *context, void *row, size_t index)
{
    const spf_window *self = context;
    spf_sched *slice = row;
    bool is_over = slice->dur == SPF_OPEN && index + 1 < self->last_slices[slice->cpu];
    return (!is_over || slice->ts == self->start) && fit(self, &slice->ts, &slice->dur);
}

static bool keeps_state(void *context, void *row, size_t index)
{
    const spf_window *self = context;
    spf_state *state = row;
    bool is_over = state->dur == SPF_OPEN && index + 1 < self->last_states[state->thread];
    return (!is_over || state->ts == self->start) && fit(self, &state->ts, &state->dur);
}

/* Every row type starts with its time. */
static bool keeps_moment(void *context, void *row, size_t index)
{
    (void)index;
    return is_inside(context, *(const int64_t *)row);
}

void spf_window_apply(spf_window *window, spf_trace *trace)
{
    spf_keep_spans(trace, keeps_span, window);
    if (window->clip && !recount_self_times(trace))
        spf_store_fail_memory(trace->store);
    find_entry_rows(window, trace);
    SPF_KEEP_ROWS(spf_counter, &trace->counters, keeps_counter, window);
    SPF_KEEP_ROWS(spf_sched, &trace->sched, keeps_slice, window);
    SPF_KEEP_ROWS(spf_state, &trace->states, keeps_state, window);
    SPF_KEEP_ROWS(spf_stray_end, &trace->stray_ends, keeps_moment, window);
    SPF_KEEP_ROWS(spf_wakeup, &trace->wakeups, keeps_moment, window);
    SPF_KEEP_ROWS(spf_event, &trace->events, keeps_moment, window);
}
