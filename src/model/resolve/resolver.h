/* Turns records, in time order, into the trace's tables. Each file here settles one matter. */
#ifndef SPF_MODEL_RESOLVE_RESOLVER_H
#define SPF_MODEL_RESOLVE_RESOLVER_H

#include "base/stacks.h"
#include "model/ingest.h"

spf_status spf_resolve(spf_ingest *ingest, spf_error *error);

/* A row of the span table, plus one, so that 0 is none. */
typedef uint64_t spf_span_ref;

/* A span flag, until nesting: its depth is the one that the capture stated. */
#define SPF_SPAN_STATED_DEPTH (1U << 7)

/*
 * What a key was last found to mean. It holds while its guard, a thread or a process, is in the
 * same generation; the next starts when that one's id changes hands. All zero holds nothing.
 */
typedef struct spf_meaning {
    uint32_t index;
    uint32_t guard;
    uint32_t generation;
} spf_meaning;

#define SPF_THREAD_GUARD(thread) (2 * (thread))
#define SPF_PROCESS_GUARD(process) (2 * (process) + 1)

typedef struct spf_binding {
    spf_meaning thread;
    spf_meaning track;
    spf_name name;
    uint8_t rank;
    bool has_pid;
} spf_binding;

typedef struct spf_process_progress {
    bool is_active; /* one of its threads has done something, rather than only been listed */
} spf_process_progress;

typedef struct spf_thread_progress {
    spf_state *state;
    spf_state *last_blocked;
    spf_span_ref last_binder_span;
    bool is_active;
    bool is_implied; /* it holds its tid, which stands for its entry in threads_by_process */
} spf_thread_progress;

typedef struct spf_open_span {
    uint32_t below;
    spf_name name;
    spf_span_ref span;
} spf_open_span;

typedef SPF_ARRAY(spf_keyed) spf_lane_heap;

typedef struct spf_track_progress {
    spf_stack open;
    uint32_t free_lanes;    /* of a first lane: the heap of its further lanes with no async id */
    uint16_t stretch;       /* the latest of its records */
    bool is_taken : 1;      /* a first lane that has an async id */
    bool is_counted : 1;    /* its open spans are in open_names */
    bool is_of_process : 1; /* a counter that waits on a thread for its process to be known */
} spf_track_progress;

/* Where the kernel's events are missing, on one CPU or on any of a machine. */
typedef struct spf_gaps {
    int64_t until;          /* when the latest closes */
    spf_span_ref last_span; /* of those that began before the last close */
    bool has_any;
    bool is_open;
} spf_gaps;

typedef struct spf_cpu_progress {
    spf_gaps gaps;
    spf_sched *slice;
    int64_t switched_at;
    uint32_t thread; /* 0 until its first switch */
    int16_t priority;
} spf_cpu_progress;

/* With an spf_span_ref: it was taken after nesting had put the span in its final row. */
#define SPF_FINAL_ROW ((uint64_t)1 << 63)

/* A flow record. */
typedef struct spf_flow_point {
    int64_t ts;
    uint64_t scope;
    uint64_t id;
    spf_span_ref span; /* 0 if it binds by time */
    spf_args args;
    uint32_t track;
    spf_name name;
    spf_name category;
    uint8_t flags;
} spf_flow_point;

/* An arrow that ends at whichever span next starts on a track. */
typedef struct spf_waiting_arrow {
    spf_flow flow;
    size_t next_plus_one;
} spf_waiting_arrow;

typedef struct spf_flow_joiner {
    spf_rows points;    /* from the first that binds by time on, as they must wait for nesting */
    spf_map chains;     /* scope, id: the span that the next arrow leaves */
    spf_map chain_args; /* scope, id: the args of the point that it leaves, if that had any */
    spf_map moved;      /* a span with a flow that ordering moved: where to */
    spf_map waiting;    /* track: its latest waiting arrow, plus one */
    SPF_ARRAY(spf_waiting_arrow) arrows;
    spf_map early_ends; /* scope, id: the arrow, plus one, whose target came before its source */
    SPF_ARRAY(spf_flow) early_arrows;
} spf_flow_joiner;

typedef struct spf_binder_names {
    spf_name category;
    spf_name transaction;
    spf_name one_way;
    spf_name reply;
    spf_name one_way_received;
    spf_name lock_waiting;
    spf_name lock_held;
} spf_binder_names;

/* All that tells apart the tracks of one name. */
typedef struct spf_track_identity {
    uint64_t id;
    uint64_t owner;
    uint32_t traits;
    uint32_t track;
} spf_track_identity;

typedef struct spf_recent_counter {
    uint32_t process;
    spf_name name;
    uint32_t track;
} spf_recent_counter;

/* Entry 0 of every array takes the writes that follow a failed allocation. */
typedef struct spf_resolver {
    const spf_ingest *ingest;
    spf_trace *trace;
    spf_args_builder args;

    spf_binding *bindings;           /* by key */
    SPF_ARRAY(uint32_t) generations; /* by guard, counted from 0 */
    spf_map processes_by_pid;        /* machine, pid */
    spf_map threads_by_tid;          /* machine, tid: the thread that the kernel means by it */
    spf_map threads_by_process;      /* process, tid */
    spf_map holders;         /* source, type and holder's number; id: its process or thread */
    spf_map track_shapes;    /* all that tells tracks apart but their owner: a small number */
    spf_map tracks_by_owner; /* shape, owner */
    spf_map open_names;      /* track, name: how many such spans are open */
    spf_map async_lanes;     /* scope, id */
    spf_map transactions;    /* machine, binder id */
    spf_map threads_by_mm;   /* machine, address space */

    SPF_ARRAY(spf_process_progress) processes;
    SPF_ARRAY(spf_thread_progress) threads;
    SPF_ARRAY(spf_track_progress) tracks;
    SPF_ARRAY(spf_cpu_progress) cpus;
    spf_stacks open_spans;
    SPF_ARRAY(spf_lane_heap) lane_heaps;

    /* Most names have one track, which is then in neither map. */
    SPF_ARRAY(uint32_t) first_track_by_name; /* an index into the next, plus one */
    SPF_ARRAY(spf_track_identity) first_tracks;

    SPF_ARRAY(spf_gaps) gaps; /* two for each machine: see losses.c */
    bool has_losses;

    spf_name range_name; /* of the finding that keeps the recorded time */
    spf_key range_track;

    spf_span_ref last_span;
    spf_flow_joiner flows;
    spf_binder_names binder;
    spf_recent_counter recent_counters[512]; /* of processes, by a hash */
} spf_resolver;

static inline bool spf_check_memory(const spf_resolver *resolver, bool succeeded)
{
    if (!succeeded)
        spf_store_fail_memory(resolver->trace->store);
    return succeeded;
}

static inline const spf_source *spf_source_at(const spf_resolver *resolver, uint32_t index)
{
    return resolver->trace->sources.items[index];
}

static inline spf_span *spf_span_at(const spf_resolver *resolver, spf_span_ref span)
{
    return SPF_ROW(spf_span, &resolver->trace->spans, span - 1);
}

static inline spf_open_span *spf_open_at(const spf_resolver *resolver, uint32_t index)
{
    return SPF_STACK_ENTRY(spf_open_span, &resolver->open_spans, index);
}

static inline bool spf_still_holds(const spf_resolver *resolver, spf_meaning meaning)
{
    return meaning.generation == resolver->generations.items[meaning.guard] + 1;
}

static inline spf_meaning spf_guarded(const spf_resolver *resolver, uint32_t index, uint32_t guard)
{
    return (spf_meaning){index, guard, resolver->generations.items[guard] + 1};
}

/* tasks.c: processes and threads. */

/* What an alias stands for, or any other key itself. NULL for key 0 or a loop of aliases. */
const spf_key_spec *spf_meaning_of(const spf_resolver *resolver, spf_key key);
uint32_t spf_process_for(spf_resolver *resolver, const spf_key_spec *spec);
uint32_t spf_bind_thread(spf_resolver *resolver, spf_key key);

/* Fetches into the cache what a record will need if its thread is new. */
void spf_prefetch_thread(const spf_resolver *resolver, const spf_record *record);

static inline void spf_name_thread(spf_thread *thread, spf_name name, uint8_t rank)
{
    if (name && rank >= thread->name_rank) {
        thread->name = name;
        thread->name_rank = rank;
    }
}

/* 0 if the key is not a thread's. */
static inline uint32_t spf_thread_of(spf_resolver *resolver, spf_key key)
{
    const spf_binding *binding = &resolver->bindings[key];
    if (!spf_still_holds(resolver, binding->thread))
        return spf_bind_thread(resolver, key);
    spf_name_thread(&resolver->trace->threads.items[binding->thread.index], binding->name,
                    binding->rank);
    return binding->thread.index;
}

/* The thread of a record whose marker claims a pid. */
uint32_t spf_thread_with_pid(spf_resolver *resolver, const spf_record *record);
void spf_resolve_mention(spf_resolver *resolver, const spf_record *record);
uint32_t spf_resolve_new_task(spf_resolver *resolver, const spf_record *record);
void spf_resolve_task_freed(spf_resolver *resolver, const spf_record *record);
void spf_finish_tasks(spf_resolver *resolver);

/* tracks.c */

uint32_t spf_add_thread_track(spf_resolver *resolver, uint32_t thread);

static inline uint32_t spf_thread_track(spf_resolver *resolver, uint32_t thread)
{
    uint32_t track = resolver->trace->threads.items[thread].track;
    return track || !thread ? track : spf_add_thread_track(resolver, thread);
}

uint32_t spf_bind_track(spf_resolver *resolver, spf_key key, uint32_t source);

static inline uint32_t spf_track_of(spf_resolver *resolver, spf_key key, uint32_t source)
{
    const spf_binding *binding = &resolver->bindings[key];
    return spf_still_holds(resolver, binding->track) ? binding->track.index
                                                     : spf_bind_track(resolver, key, source);
}

/* The counter of that name in the thread's process. */
uint32_t spf_process_counter(spf_resolver *resolver, uint32_t thread, spf_name name);
uint32_t spf_add_lane(spf_resolver *resolver, uint32_t track);

/* Heaps are numbered from 1. One is made if `*number` is 0. */
void spf_push_lane(spf_resolver *resolver, uint32_t *number, spf_keyed lane);

/* NULL if it is empty. */
static inline spf_lane_heap *spf_lane_heap_at(const spf_resolver *resolver, uint32_t number)
{
    spf_lane_heap *heap = number ? &resolver->lane_heaps.items[number - 1] : NULL;
    return heap && heap->count ? heap : NULL;
}

void spf_free_tracks(spf_resolver *resolver);
void spf_finish_tracks(spf_resolver *resolver);

/* pairing.c: begins with ends. Each yields its span, or 0, and leaves it in last_span. */

spf_span_ref spf_begin_span(spf_resolver *resolver, uint32_t track, const spf_record *record);
spf_span_ref spf_end_span(spf_resolver *resolver, uint32_t track, const spf_record *record);
spf_span_ref spf_add_instant(spf_resolver *resolver, uint32_t track, const spf_record *record);

/* What names the innermost open span that matches, for spf_close_span. NULL if none does. */
uint32_t *spf_find_open(spf_resolver *resolver, uint32_t track, spf_name category, spf_name name);
spf_span_ref spf_close_span(spf_resolver *resolver, uint32_t track, uint32_t *link);
void spf_resolve_span(spf_resolver *resolver, const spf_record *record);
void spf_resolve_async(spf_resolver *resolver, const spf_record *record);

/* losses.c */

void spf_resolve_gap(spf_resolver *resolver, const spf_record *record);
void spf_resolve_lost_begin(spf_resolver *resolver, const spf_record *record);
void spf_apply_losses(spf_resolver *resolver, uint32_t index, const spf_record *record);

/* Before a record meets the track's open spans: marks or ends those that losses put in doubt. */
static inline void spf_heed_losses(spf_resolver *resolver, uint32_t track, const spf_record *record)
{
    if (record->flags & SPF_FROM_KERNEL ? resolver->has_losses : record->stretch != 0)
        spf_apply_losses(resolver, track, record);
}

bool spf_may_have_lost_since(const spf_resolver *resolver, uint32_t thread, int64_t ts);

/* flows.c */

spf_flow_joiner spf_start_flows(spf_store *store);
void spf_add_flow_point(spf_resolver *resolver, spf_flow_point point);
void spf_resolve_flow(spf_resolver *resolver, const spf_record *record);

/* `span` is the point's own, or the one found by time, or 0 if there is none as yet. */
void spf_join_flow(spf_resolver *resolver, const spf_flow_point *point, spf_span_ref span);
void spf_land_waiting_arrows(spf_resolver *resolver, uint32_t track, spf_span_ref span);
void spf_finish_flows(spf_resolver *resolver);
void spf_free_flows(spf_flow_joiner *joiner);

/* nesting.c: depth, self time and lanes for spans that cross, and then flows. */

void spf_nest_spans(spf_resolver *resolver);

/* scheduling.c. `is_early` is for a record from before every CPU had data. */

void spf_resolve_switch(spf_resolver *resolver, const spf_record *record, bool is_early);
void spf_resolve_wakeup(spf_resolver *resolver, const spf_record *record);
void spf_resolve_blocked(spf_resolver *resolver, const spf_record *record);
void spf_make_runnable(spf_resolver *resolver, uint32_t thread, uint32_t waker, int64_t ts);

/* After a gap, nothing says what runs on the CPU, nor for how long the last thread did. */
void spf_forget_cpu(spf_resolver *resolver, spf_cpu_progress *cpu);

/* binder.c */

void spf_resolve_binder(spf_resolver *resolver, const spf_record *record);

#endif
