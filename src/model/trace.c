#include "model/trace.h"

#include "base/budget.h"
#include "base/pipeline.h"
#include "model/filter.h"
#include "model/unfiltered.h"

enum {
    TABLE_COUNT = 9
};

static void list_tables(spf_trace *trace, spf_rows *tables[TABLE_COUNT])
{
    spf_rows *all[TABLE_COUNT] = {&trace->spans,  &trace->flows,       &trace->counters,
                                  &trace->sched,  &trace->wakeups,     &trace->states,
                                  &trace->events, &trace->attachments, &trace->stray_ends};
    memcpy(tables, all, sizeof all);
}

static unsigned with_implied_needs(const spf_load_options *options)
{
    const spf_filter *filter = &options->filter;
    unsigned needs = options->needs;
    if (needs & SPF_NEED_FLOWS)
        needs |= SPF_NEED_SPANS;
    if (needs & SPF_NEED_STATES)
        needs |= SPF_NEED_SCHED;
    if (filter->pid_count || filter->process || filter->thread)
        needs |= SPF_NEED_THREAD_NAMES;
    return spf_filter_needs(options, needs);
}

spf_trace *spf_trace_create(const spf_load_options *options)
{
    spf_trace *trace = calloc(1, sizeof *trace);
    if (!trace)
        return NULL;
    uint64_t budget = spf_memory_budget(options->memory);
    unsigned threads = spf_thread_count(options->threads);
    trace->threads_to_use = SPF_MIN(threads, spf_budget_threads(budget));
    trace->needs = with_implied_needs(options);
    trace->store = spf_store_create(budget);
    trace->processes.store = trace->threads.store = trace->tracks.store = trace->store;
    trace->strings = trace->store ? spf_pool_create(trace->store, true) : NULL;
    if (!trace->strings || !SPF_PUSH(trace->processes, (spf_process){.pid = SPF_NO_ID}) ||
        !SPF_PUSH(trace->threads, (spf_thread){.tid = SPF_NO_ID}) ||
        !SPF_PUSH(trace->tracks, (spf_track){.kind = SPF_TRACK_NAMED, .cpu = SPF_NO_CPU})) {
        spf_trace_free(trace);
        return NULL;
    }
    spf_interner_start(&trace->names, trace->strings);
    spf_rows *tables[TABLE_COUNT];
    list_tables(trace, tables);
    for (size_t i = 0; i < TABLE_COUNT; i++)
        tables[i]->store = trace->store;
    return trace;
}

void spf_trace_empty_tables(spf_trace *trace)
{
    spf_rows *tables[TABLE_COUNT];
    list_tables(trace, tables);
    for (size_t i = 0; i < TABLE_COUNT; i++)
        spf_rows_free(tables[i]);
}

void spf_trace_free(spf_trace *trace)
{
    if (!trace)
        return;
    spf_unfiltered_free(trace->unfiltered);
    spf_trace_empty_tables(trace);
    for (size_t i = 0; i < trace->sources.count; i++)
        spf_source_free(trace->sources.items[i]);
    spf_tallies_free(&trace->diagnostics);
    SPF_FREE(trace->sources);
    SPF_FREE(trace->processes);
    SPF_FREE(trace->threads);
    SPF_FREE(trace->tracks);
    spf_pool_destroy(trace->strings);
    spf_store_destroy(trace->store);
    free(trace);
}

uint32_t spf_trace_add_track(spf_trace *trace, spf_track track)
{
    uint32_t index = (uint32_t)trace->tracks.count;
    track.first_lane = track.first_lane ? track.first_lane : index;
    if (index < INT32_MAX && SPF_PUSH(trace->tracks, track))
        return index;
    spf_store_fail_memory(trace->store);
    return 0;
}

size_t spf_first_span_from(const spf_rows *spans, int64_t ts)
{
    size_t low = 0;
    for (size_t high = spans->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (SPF_ROW(const spf_span, spans, middle)->ts < ts)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t spf_trace_source_count(const spf_trace *trace)
{
    return trace->sources.count;
}

spf_source_info spf_trace_source(const spf_trace *trace, size_t index)
{
    const spf_source *source = trace->sources.items[index];
    return (spf_source_info){source->name, source->format, source->aligned_by, source->offset};
}
