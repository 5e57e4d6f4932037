#include "writers/timeline.h"

#include "writers/blocks.h"

/* Among more spans of one time than this, it is cheaper to assume the worst than to search. */
#define MOST_NEIGHBOURS 32

/* Every row type starts with its time. */
typedef struct timed_table {
    const spf_rows *rows;
    size_t row_size;
    size_t first;
    spf_row_range *range;
    size_t (*weigh)(const void *trace, size_t row); /* NULL if its rows hold little text */
    size_t most;
} timed_table;

static int64_t time_at(const timed_table *table, size_t row)
{
    /* Counter rows are packed, so their times are not aligned. */
    int64_t ts;
    memcpy(&ts, spf_rows_at(table->rows, row, table->row_size), sizeof ts);
    return ts;
}

/* Takes its `most` rows, or fewer, from before `limit`, and says if there were any. */
static bool take_rows(const timed_table *table, int64_t limit)
{
    size_t low = table->first;
    size_t high = low + table->most;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (time_at(table, middle) < limit)
            low = middle + 1;
        else
            high = middle;
    }
    *table->range = (spf_row_range){table->first, low};
    return low > table->first;
}

static size_t weigh_span(const void *context, size_t row)
{
    const spf_trace *trace = context;
    const spf_span *span = SPF_ROW(const spf_span, &trace->spans, row);
    return spf_trace_string(trace, span->name)->length + spf_weigh_args(span->args, trace->strings);
}

static size_t weigh_counter(const void *context, size_t row)
{
    const spf_trace *trace = context;
    uint32_t track = SPF_ROW(const spf_counter, &trace->counters, row)->track;
    return spf_trace_string(trace, trace->tracks.items[track].name)->length;
}

static size_t weigh_event(const void *context, size_t row)
{
    const spf_trace *trace = context;
    return spf_weigh_args(SPF_ROW(const spf_event, &trace->events, row)->args, trace->strings);
}

/* Sets the ranges, and returns the time of the first row left over, or INT64_MAX. */
static int64_t cut(const spf_timeline *timeline, spf_stretch *stretch)
{
    const spf_trace *trace = timeline->trace;
    const spf_stretch *done = &timeline->done;
    timed_table tables[] = {
        {&trace->spans, sizeof(spf_span), done->spans.end, &stretch->spans, weigh_span, 0},
        {&trace->counters, sizeof(spf_counter), done->counters.end, &stretch->counters,
         weigh_counter, 0},
        {&trace->sched, sizeof(spf_sched), done->sched.end, &stretch->sched, NULL, 0},
        {&trace->wakeups, sizeof(spf_wakeup), done->wakeups.end, &stretch->wakeups, NULL, 0},
        {&trace->events, sizeof(spf_event), done->events.end, &stretch->events, weigh_event, 0},
    };
    int64_t limit = INT64_MAX;
    for (timed_table *table = tables; table < tables + SPF_COUNT(tables); table++) {
        size_t left = table->rows->count - table->first;
        table->most = SPF_MIN(left, timeline->rows);
        if (table->weigh)
            table->most =
                spf_rows_in_block((spf_scale){table->weigh, trace}, table->first, table->most);
        if (left > table->most)
            limit = SPF_MIN(limit, time_at(table, table->first + table->most));
    }

    bool took_any = false;
    for (size_t i = 0; i < SPF_COUNT(tables); i++)
        took_any |= take_rows(&tables[i], limit);
    if (!took_any && limit < INT64_MAX)
        for (size_t i = 0; i < SPF_COUNT(tables); i++)
            take_rows(&tables[i], limit + 1);
    return limit;
}

static void add_edge(spf_stretch *stretch, int64_t ts, const spf_span *span, uint64_t row,
                     spf_edge_kind kind)
{
    spf_edge edge = {.ts = ts, .span = span, .row = row & (UINT64_MAX >> 2), .kind = kind & 3};
    stretch->failed |= !SPF_PUSH(stretch->edges, edge);
}

static const spf_span *span_at(const spf_timeline *timeline, uint64_t row)
{
    return SPF_ROW(const spf_span, &timeline->trace->spans, row);
}

static void end_innermost(const spf_timeline *timeline, spf_span_stack *stack, spf_stretch *stretch)
{
    uint64_t row = stack->items[--stack->count];
    const spf_span *span = span_at(timeline, row);
    add_edge(stretch, span->ts + span->dur, span, row, SPF_EDGE_END);
}

static void end_before(spf_timeline *timeline, int64_t limit, spf_stretch *stretch)
{
    while (timeline->ends.count && timeline->ends.items[0].key < limit) {
        uint64_t row = ~timeline->ends.items[0].value;
        spf_heap_pop(timeline->ends.items, timeline->ends.count--);
        spf_span_stack *stack = &timeline->stacks.items[span_at(timeline, row)->track];
        /* It has gone already if another span began on its track just as it ended. */
        if (stack->count && SPF_LAST(*stack) == row)
            end_innermost(timeline, stack, stretch);
    }
}

static void begin(spf_timeline *timeline, uint64_t row, spf_stretch *stretch)
{
    const spf_span *span = span_at(timeline, row);
    end_before(timeline, span->ts, stretch);
    spf_span_stack *stack = &timeline->stacks.items[span->track];
    while (stack->count) {
        const spf_span *innermost = span_at(timeline, SPF_LAST(*stack));
        if (spf_span_end(innermost) > span->ts || spf_span_encloses(innermost, span))
            break;
        end_innermost(timeline, stack, stretch);
    }
    bool is_instant = span->flags & SPF_SPAN_INSTANT;
    add_edge(stretch, span->ts, span, row, is_instant ? SPF_EDGE_INSTANT : SPF_EDGE_BEGIN);
    if (is_instant || span->dur == SPF_OPEN)
        return;
    /* The row is inverted so that, of spans that end together, the inner one comes first. */
    if (SPF_RESERVE(timeline->ends, timeline->ends.count + 1) &&
        SPF_PUSH_IN(timeline->trace->store, *stack, row))
        spf_heap_push(timeline->ends.items, timeline->ends.count++,
                      (spf_keyed){span->ts + span->dur, ~row});
    else
        stretch->failed = true;
}

static size_t length_of(spf_row_range range)
{
    return range.end - range.first;
}

static void count_rows(const spf_timeline *timeline, const spf_stretch *stretch)
{
    size_t of_tracks = length_of(stretch->spans) + length_of(stretch->counters);
    size_t of_kernel =
        length_of(stretch->sched) + length_of(stretch->wakeups) + length_of(stretch->events);
    spf_output_count_rows(timeline->output, (timeline->skips_tracks ? 0 : of_tracks) +
                                                (timeline->skips_kernel ? 0 : of_kernel));
}

bool spf_timeline_next(spf_timeline *timeline, spf_stretch *stretch)
{
    int64_t limit = cut(timeline, stretch);
    if (timeline->output)
        count_rows(timeline, stretch);
    stretch->index = timeline->done.index;
    stretch->edges.count = 0;
    timeline->stacks.store = timeline->ends.store = stretch->edges.store = timeline->trace->store;
    stretch->failed = !SPF_EXTEND(timeline->stacks, timeline->trace->tracks.count);
    if (!timeline->without_edges && !stretch->failed) {
        for (size_t row = stretch->spans.first; row < stretch->spans.end; row++)
            begin(timeline, row, stretch);
        end_before(timeline, limit, stretch);
    }
    timeline->done = *stretch;
    timeline->done.index++;
    return limit == INT64_MAX;
}

bool spf_is_innermost_at_start(const spf_trace *trace, size_t row)
{
    const spf_span *span = SPF_ROW(const spf_span, &trace->spans, row);
    for (size_t next = row + 1; next < trace->spans.count; next++) {
        const spf_span *later = SPF_ROW(const spf_span, &trace->spans, next);
        if (later->ts > span->ts)
            break;
        if (later->track == span->track || next - row > MOST_NEIGHBOURS)
            return false;
    }
    return span->dur != 0;
}

void spf_timeline_free(spf_timeline *timeline)
{
    for (size_t i = 0; i < timeline->stacks.count; i++)
        SPF_FREE(*SPF_AT(timeline->stacks, i));
    SPF_FREE(timeline->stacks);
    SPF_FREE(timeline->ends);
}

void spf_stretch_free(spf_stretch *stretch)
{
    SPF_FREE(stretch->edges);
}
