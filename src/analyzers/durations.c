#include "analyzers/durations.h"

#include "analyzers/percentiles.h"
#include "base/pipeline.h"

#define VALUES_PER_BATCH ((size_t)32 * 1024)

const spf_diagnostic_kind spf_open_spans_left_out = {
    "open_spans_left_out", SPF_WARNING,
    "Spans that never end, or whose end is uncertain, are not in these statistics."};
static const spf_diagnostic_kind open_slices_left_out = {
    "open_slices_left_out", SPF_WARNING,
    "Scheduling slices with no end, such as each CPU's last, are not in these statistics."};
static const spf_diagnostic_kind sum_too_large = {
    "sum_too_large", SPF_WARNING,
    "A group's time adds up to over 292 years, so its sums are empty."};

typedef struct measuring {
    spf_grouping *grouping;
    spf_durations *durations;
    spf_thread_times *times;
    uint32_t *row_groups; /* SPF_NO_GROUP for a row that stays out */
    uint64_t open_rows;
    int64_t first_open_ts;

    size_t next_group; /* while selecting */
    struct {
        size_t first;
        size_t end;
    } batches[SPF_MAX_SLOTS]; /* by slot */
} measuring;

static inline void add_to(int64_t *sum, int64_t value)
{
    if (*sum == SPF_NO_SUM || __builtin_add_overflow(*sum, value, sum))
        *sum = SPF_NO_SUM;
}

static void count_open(measuring *self, int64_t ts)
{
    if (self->open_rows++ == 0)
        self->first_open_ts = ts;
}

/* SPF_NO_GROUP when memory runs out. */
static inline uint32_t add_member(measuring *self, uint32_t group, int64_t dur, int64_t self_time)
{
    spf_durations *durations = self->durations;
    if (group == SPF_NO_GROUP ||
        (group == durations->groups.count && !SPF_PUSH(durations->groups, (spf_group_sums){0})))
        return SPF_NO_GROUP;
    spf_group_sums *sums = &durations->groups.items[group];
    sums->count++;
    add_to(&sums->total, dur);
    add_to(&sums->self, self_time);
    return group;
}

static bool add_cpu_time(measuring *self, const spf_span *span, uint32_t group)
{
    if (!SPF_EXTEND(self->durations->cpu, (size_t)group + 1))
        return false;
    const spf_track *track = &self->grouping->trace->tracks.items[span->track];
    if (track->kind == SPF_TRACK_THREAD && spf_thread_is_scheduled(self->times, track->thread)) {
        spf_cpu_sum *sum = &self->durations->cpu.items[group];
        sum->is_known = true;
        add_to(&sum->running, spf_thread_time(self->times, track->thread, SPF_RUNNING, span->ts,
                                              spf_span_end(span)));
    }
    return true;
}

static bool group_spans(measuring *self)
{
    const spf_trace *trace = self->grouping->trace;
    uint32_t *group = self->row_groups;
    spf_cursor cursor = {.rows = &trace->spans};
    for (const spf_span *span; (span = SPF_NEXT(spf_span, &cursor)); group++) {
        if (!spf_span_is_timed(span)) {
            *group = SPF_NO_GROUP;
            count_open(self, span->ts);
            continue;
        }
        *group = add_member(self, spf_group_of_span(self->grouping, span), span->dur, span->self);
        if (*group == SPF_NO_GROUP || (self->times && !add_cpu_time(self, span, *group)))
            return false;
    }
    return true;
}

static bool group_slices(measuring *self)
{
    const spf_trace *trace = self->grouping->trace;
    uint32_t *group = self->row_groups;
    spf_cursor cursor = {.rows = &trace->sched};
    for (const spf_sched *slice; (slice = SPF_NEXT(spf_sched, &cursor)); group++) {
        const spf_thread *thread = &trace->threads.items[slice->thread];
        *group = SPF_NO_GROUP;
        if (thread->is_idle)
            continue;
        if (slice->dur == SPF_OPEN) {
            count_open(self, slice->ts);
            continue;
        }
        spf_member member = {
            .process = thread->process, .thread = slice->thread, .cpu = slice->cpu};
        *group = add_member(self, spf_group_of(self->grouping, &member), slice->dur, slice->dur);
        if (*group == SPF_NO_GROUP)
            return false;
    }
    return true;
}

/* A table whose rows have a duration. */
typedef struct row_kind {
    size_t size;
    size_t duration_offset;
    bool (*group_rows)(measuring *self);
    const spf_diagnostic_kind *left_out;
} row_kind;

/* Each group's `first` starts past its place and moves down as the place fills. */
static inline bool gather_values(measuring *self, const spf_rows *rows, row_kind kind)
{
    spf_durations *durations = self->durations;
    spf_group_sums *groups = durations->groups.items;
    size_t count = 0;
    uint64_t too_large = 0;
    for (size_t i = 0; i < durations->groups.count; i++) {
        spf_store_touch(rows->store);
        groups[i].first = count += groups[i].count;
        too_large += groups[i].total == SPF_NO_SUM;
    }
    spf_trace_report(self->grouping->trace, &sum_too_large, SPF_NO_DETAIL, too_large, SPF_NOWHERE);
    int64_t *values = durations->values = SPF_ALLOCATE(int64_t, rows->store, count);
    const uint32_t *group = self->row_groups;
    spf_cursor cursor = {.rows = rows};
    for (const char *row; values && count && (row = spf_cursor_next(&cursor, kind.size)); group++)
        if (*group != SPF_NO_GROUP)
            memcpy(&values[--groups[*group].first], row + kind.duration_offset, sizeof *values);
    return values != NULL;
}

static spf_status take_batch(void *context, unsigned slot, bool *is_last, spf_error *error)
{
    (void)error;
    measuring *self = context;
    const spf_durations *durations = self->durations;
    self->batches[slot].first = self->next_group;
    for (size_t values = 0; values < VALUES_PER_BATCH && self->next_group < durations->groups.count;
         self->next_group++)
        values += SPF_AT(durations->groups, self->next_group)->count;
    self->batches[slot].end = self->next_group;
    *is_last = self->next_group == durations->groups.count;
    return SPF_OK;
}

static spf_status select_in_batch(void *context, unsigned slot, spf_error *error)
{
    static const unsigned percents[] = SPF_DURATION_PERCENTS;
    (void)error;
    const measuring *self = context;
    for (size_t i = self->batches[slot].first; i < self->batches[slot].end; i++) {
        const spf_group_sums *group = SPF_AT(self->durations->groups, i);
        spf_select_percentiles(self->durations->groups.store,
                               self->durations->values + group->first, group->count, percents,
                               SPF_COUNT(percents));
    }
    return SPF_OK;
}

/* Inlined, so that the row size is a constant where it divides. */
static inline __attribute__((always_inline)) spf_status
measure(measuring *self, const spf_rows *rows, row_kind kind, spf_error *error)
{
    spf_trace *trace = self->grouping->trace;
    self->durations->groups.store = self->durations->cpu.store = trace->store;
    self->row_groups = SPF_ALLOCATE(uint32_t, trace->store, rows->count);
    bool is_gathered = self->row_groups && kind.group_rows(self) && gather_values(self, rows, kind);
    spf_store_free(trace->store, self->row_groups);
    if (!is_gathered)
        return spf_fail_memory(error);
    spf_trace_report(trace, kind.left_out, SPF_NO_DETAIL, self->open_rows,
                     SPF_AT_TIME(self->first_open_ts));
    spf_pipeline selection = {self, trace->threads_to_use, take_batch, select_in_batch, NULL};
    return spf_pipeline_run(&selection, error);
}

spf_status spf_measure_spans(spf_grouping *grouping, spf_thread_times *times,
                             spf_durations *durations, spf_error *error)
{
    measuring self = {.grouping = grouping, .durations = durations, .times = times};
    row_kind spans = {sizeof(spf_span), offsetof(spf_span, dur), group_spans,
                      &spf_open_spans_left_out};
    return measure(&self, &grouping->trace->spans, spans, error);
}

spf_status spf_measure_sched(spf_grouping *grouping, spf_durations *durations, spf_error *error)
{
    measuring self = {.grouping = grouping, .durations = durations};
    row_kind slices = {sizeof(spf_sched), offsetof(spf_sched, dur), group_slices,
                       &open_slices_left_out};
    return measure(&self, &grouping->trace->sched, slices, error);
}

void spf_durations_free(spf_durations *durations)
{
    SPF_FREE(durations->groups);
    SPF_FREE(durations->cpu);
    spf_store_free(durations->groups.store, durations->values);
}
