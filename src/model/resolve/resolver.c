#include "model/resolve/resolver.h"
#include "model/regroup.h"

#include "base/pipeline.h"
#include "model/findings.h"
#include "model/kernel_records.h"
#include "model/uncertain.h"

#define BATCH_SIZE ((size_t)2048)

/* With so many threads, the maps of their ids are no longer in the cache. */
#define MANY_THREADS 8192
#define RECORDS_AHEAD 12

/* Below this many runs, starting a thread takes longer than the merge. */
#define RUNS_WORTH_A_THREAD 8

static const spf_diagnostic_kind before_all_cpus = {
    "before_all_cpus_recording", SPF_NOTE,
    "Kernel events from before every CPU had data give no spans, counters or scheduling, as in "
    "Perfetto. A larger size_kb in the config's buffers avoids this."};

typedef struct batch {
    size_t count;
    spf_record records[BATCH_SIZE];
} batch;

typedef struct resolution {
    spf_resolver resolver;
    spf_merge merge;
    spf_meter *meter;
    size_t run_count;
    int64_t early_until; /* no record from then on is early */
    batch *batches;      /* by slot */
} resolution;

static inline void add_counter(spf_resolver *resolver, uint32_t track, const spf_record *record,
                               bool is_real)
{
    spf_trace *trace = resolver->trace;
    if (trace->tracks.items[track].kind != SPF_TRACK_COUNTER) {
        static const spf_diagnostic_kind not_a_counter = {
            "counter_without_track", SPF_DAMAGE,
            "A counter value was for a track that is not declared as a counter. It was dropped."};
        spf_trace_report(trace, &not_a_counter, SPF_NO_DETAIL, 1, SPF_AT_TIME(record->ts));
        return;
    }
    spf_counter *row = SPF_APPEND(spf_counter, &trace->counters);
    if (row)
        *row = (spf_counter){record->ts, {record->value}, track & INT32_MAX, is_real};
}

/* One task can change another's memory, which the kernel then names only by its address space. */
static void resolve_rss(spf_resolver *resolver, const spf_record *record)
{
    static const spf_diagnostic_kind unknown_owner = {
        "memory_of_unknown_process", SPF_NOTE,
        "An rss_stat event was for an address space whose process is not known. It was dropped."};
    uint16_t machine = spf_source_at(resolver, record->source)->machine;
    uint32_t thread = spf_thread_of(resolver, record->subject);
    if (record->other && (record->flags & SPF_OWN_MEMORY)) {
        if (thread && spf_map_get(&resolver->threads_by_mm, machine, record->other) != thread)
            spf_check_memory(resolver,
                             spf_map_set(&resolver->threads_by_mm, machine, record->other, thread));
    } else if (record->other) {
        uint32_t owner = (uint32_t)spf_map_get(&resolver->threads_by_mm, machine, record->other);
        int64_t tid = resolver->trace->threads.items[owner].tid;
        bool is_alive = spf_map_get(&resolver->threads_by_tid, machine, (uint64_t)tid) == owner;
        thread = is_alive ? owner : 0;
    }
    if (thread)
        add_counter(resolver, spf_process_counter(resolver, thread, record->name), record, false);
    else
        spf_trace_report(resolver->trace, &unknown_owner, SPF_NO_DETAIL, 1,
                         SPF_AT_TIME(record->ts));
}

static void resolve_event(spf_resolver *resolver, const spf_record *record)
{
    uint32_t thread = spf_thread_of(resolver, record->subject);
    uint16_t cpu =
        record->other == SPF_EVENT_KERNEL
            ? (uint16_t)(record->cpu + spf_source_at(resolver, record->source)->first_cpu)
            : SPF_NO_CPU;
    spf_event *row = SPF_APPEND(spf_event, &resolver->trace->events);
    if (row)
        *row = (spf_event){record->ts,   record->args, thread,
                           record->name, cpu,          (uint8_t)record->other};
}

static bool is_early(const spf_resolver *resolver, const spf_record *record)
{
    const spf_source *source = spf_source_at(resolver, record->source);
    return (record->flags & SPF_FROM_KERNEL) && record->kind != SPF_RECORD_MENTION &&
           record->ts - source->offset < source->kernel_start;
}

static int64_t latest_kernel_start(const spf_trace *trace)
{
    int64_t latest = INT64_MIN;
    for (size_t i = 0; i < trace->sources.count; i++) {
        const spf_source *source = trace->sources.items[i];
        int64_t start;
        if (__builtin_add_overflow(source->kernel_start, source->offset, &start))
            start = source->offset < 0 ? INT64_MIN : INT64_MAX;
        latest = SPF_MAX(latest, start);
    }
    return latest;
}

static void resolve_early(spf_resolver *resolver, const spf_record *record)
{
    if (record->kind == SPF_RECORD_SWITCH)
        spf_resolve_switch(resolver, record, true);
    resolver->last_span = 0;
    spf_trace_report(resolver->trace, &before_all_cpus, SPF_NO_DETAIL, 1, SPF_AT_TIME(record->ts));
}

/* Loads and means go by the recorded time, so its span is wanted when no other is. */
static bool is_of_range(spf_resolver *resolver, const spf_record *record)
{
    if (record->name == resolver->range_name && !spf_thread_of(resolver, record->subject)) {
        uint32_t track = spf_track_of(resolver, record->subject, record->source);
        const spf_trace *trace = resolver->trace;
        if (spf_names_range(spf_trace_text(trace, trace->tracks.items[track].name)))
            resolver->range_track = record->subject;
    }
    return resolver->range_track && record->subject == resolver->range_track;
}

static void resolve_record(spf_resolver *resolver, const spf_record *record)
{
    unsigned needs = resolver->trace->needs;
    switch ((spf_record_kind)record->kind) {
    case SPF_RECORD_MENTION:
        spf_resolve_mention(resolver, record);
        break;
    case SPF_RECORD_BEGIN:
    case SPF_RECORD_END:
    case SPF_RECORD_INSTANT:
    case SPF_RECORD_COMPLETE:
        if (needs & SPF_NEED_SPANS || is_of_range(resolver, record))
            spf_resolve_span(resolver, record);
        break;
    case SPF_RECORD_ASYNC_BEGIN:
    case SPF_RECORD_ASYNC_END:
    case SPF_RECORD_ASYNC_INSTANT:
        if (needs & SPF_NEED_SPANS || is_of_range(resolver, record))
            spf_resolve_async(resolver, record);
        break;
    case SPF_RECORD_COUNTER:
        if (needs & SPF_NEED_COUNTERS)
            add_counter(resolver, spf_track_of(resolver, record->subject, record->source), record,
                        record->flags & SPF_REAL);
        break;
    case SPF_RECORD_FLOW:
        spf_resolve_flow(resolver, record);
        break;
    case SPF_RECORD_EVENT:
        if (needs & SPF_NEED_EVENTS)
            resolve_event(resolver, record);
        break;
    case SPF_RECORD_SWITCH:
        spf_resolve_switch(resolver, record, false);
        break;
    case SPF_RECORD_WAKEUP:
        spf_resolve_wakeup(resolver, record);
        break;
    case SPF_RECORD_BLOCKED:
        spf_resolve_blocked(resolver, record);
        break;
    case SPF_RECORD_NEW_TASK: {
        uint32_t parent = spf_thread_of(resolver, record->subject);
        spf_make_runnable(resolver, spf_resolve_new_task(resolver, record), parent, record->ts);
        break;
    }
    case SPF_RECORD_TASK_FREED:
        spf_resolve_task_freed(resolver, record);
        break;
    case SPF_RECORD_RSS:
        resolve_rss(resolver, record);
        break;
    case SPF_RECORD_BINDER_SEND:
    case SPF_RECORD_BINDER_RECEIVE:
    case SPF_RECORD_BINDER_BUFFER:
    case SPF_RECORD_BINDER_FAILURE:
    case SPF_RECORD_BINDER_LOCK:
        spf_resolve_binder(resolver, record);
        break;
    case SPF_RECORD_BEGIN_LOST:
        spf_resolve_lost_begin(resolver, record);
        break;
    case SPF_RECORD_GAP_OPENS:
    case SPF_RECORD_GAP_CLOSES:
        spf_resolve_gap(resolver, record);
        break;
    }
}

static spf_status merge_batch(void *context, unsigned slot, bool *is_last, spf_error *error)
{
    resolution *self = context;
    batch *next = &self->batches[slot];
    next->count = spf_merge_take(&self->merge, next->records, BATCH_SIZE);
    *is_last = next->count < BATCH_SIZE;
    spf_store_prepare(self->merge.store);
    size_t runs_left = self->merge.waiting_count + self->merge.heap_count;
    self->meter->share = 1 - (double)runs_left / (double)SPF_MAX(self->run_count, 1U);
    /* Nothing more is read, but the caller may still cancel. */
    SPF_TRY(spf_meter_advance(self->meter, 0, error));
    return spf_store_status(self->merge.store, error);
}

static spf_status resolve_batch(void *context, unsigned slot, spf_error *error)
{
    resolution *self = context;
    const batch *merged = &self->batches[slot];
    bool looks_ahead =
        self->resolver.threads.count > MANY_THREADS && !spf_store_is_paging(self->merge.store);
    for (size_t i = 0; i < merged->count; i++) {
        if (looks_ahead && i + RECORDS_AHEAD < merged->count)
            spf_prefetch_thread(&self->resolver, &merged->records[i + RECORDS_AHEAD]);
        const spf_record *record = &merged->records[i];
        if (record->ts < self->early_until && is_early(&self->resolver, record))
            resolve_early(&self->resolver, record);
        else
            resolve_record(&self->resolver, record);
    }
    return spf_store_status(self->merge.store, error);
}

enum {
    MAP_COUNT = 10
};

static void list_maps(spf_resolver *resolver, spf_map *maps[MAP_COUNT])
{
    spf_map *all[MAP_COUNT] = {
        &resolver->processes_by_pid, &resolver->threads_by_tid,  &resolver->threads_by_process,
        &resolver->track_shapes,     &resolver->tracks_by_owner, &resolver->async_lanes,
        &resolver->transactions,     &resolver->threads_by_mm,   &resolver->holders,
        &resolver->open_names};
    memcpy(maps, all, sizeof all);
}

static bool start_resolver(spf_resolver *resolver, const spf_ingest *ingest)
{
    spf_trace *trace = ingest->trace;
    *resolver = (spf_resolver){
        .ingest = ingest,
        .trace = trace,
        .args.arena.store = trace->store,
        .bindings = SPF_ALLOCATE(spf_binding, trace->store, ingest->keys->count),
        .generations.store = trace->store,
        .threads.store = trace->store,
        .tracks.store = trace->store,
        .open_spans.store = trace->store,

        .first_track_by_name.store = trace->store,
        .first_tracks.store = trace->store,
        .range_name = spf_intern(&trace->names, SPF_TEXT(SPF_RANGE_TITLE)),
        .flows = spf_start_flows(trace->store),
    };
    spf_map *maps[MAP_COUNT];
    list_maps(resolver, maps);
    for (size_t i = 0; i < MAP_COUNT; i++)
        maps[i]->store = trace->store;
    return resolver->bindings && SPF_EXTEND(resolver->generations, 2) &&
           SPF_EXTEND(resolver->processes, 1) && SPF_EXTEND(resolver->threads, 1) &&
           SPF_EXTEND(resolver->tracks, 1);
}

static void free_resolver(spf_resolver *resolver)
{
    spf_map *maps[MAP_COUNT];
    list_maps(resolver, maps);
    for (size_t i = 0; i < MAP_COUNT; i++)
        spf_map_free(maps[i]);
    spf_free_tracks(resolver);
    SPF_FREE(resolver->threads);
    SPF_FREE(resolver->processes);
    SPF_FREE(resolver->cpus);
    SPF_FREE(resolver->gaps);
    spf_store_free(resolver->trace->store, resolver->bindings);
    SPF_FREE(resolver->generations);
    spf_free_flows(&resolver->flows);
    spf_buffer_free(&resolver->args.pending);
}

spf_status spf_resolve(spf_ingest *ingest, spf_error *error)
{
    spf_regroup_runs(ingest->trace, &ingest->runs);
    SPF_TRY(spf_store_status(ingest->trace->store, error));
    resolution self = {.resolver.trace = ingest->trace,
                       .meter = &ingest->meter,
                       .run_count = ingest->runs.count,
                       .early_until = latest_kernel_start(ingest->trace)};
    ingest->meter.stage = SPF_STAGE_RESOLVING;
    /* There are two steps, each serial: one thread merges while another resolves. */
    bool is_small = ingest->runs.count < RUNS_WORTH_A_THREAD;
    spf_pipeline pipeline = {
        .context = &self,
        .threads = is_small ? 1 : SPF_MIN(ingest->trace->threads_to_use, 2U),
        .take = merge_batch,
        .finish = resolve_batch,
    };
    self.batches = malloc(spf_pipeline_slots(pipeline.threads) * sizeof(batch));
    bool is_ready = self.batches && start_resolver(&self.resolver, ingest) &&
                    spf_merge_start(&self.merge, ingest->trace, &ingest->runs);
    spf_status status = is_ready ? spf_pipeline_run(&pipeline, error) : spf_fail_memory(error);
    if (status == SPF_OK) {
        spf_read_uncertain_marks(ingest->trace);
        spf_nest_spans(&self.resolver);
        spf_finish_flows(&self.resolver);
        spf_finish_tasks(&self.resolver);
        spf_finish_tracks(&self.resolver);
        status = spf_store_status(ingest->trace->store, error);
    }
    free(self.batches);
    spf_merge_free(&self.merge);
    free_resolver(&self.resolver);
    return status;
}
