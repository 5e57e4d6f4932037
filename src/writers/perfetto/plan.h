/* What is settled for the whole trace before any of it is written. Blocks only read it. */
#ifndef SPF_WRITERS_PERFETTO_PLAN_H
#define SPF_WRITERS_PERFETTO_PLAN_H

#include "base/sort.h"
#include "model/carried.h"
#include "proto/put.h"
#include "writers/export_ids.h"

/* Keys and event names that the writer looks for. */
#define SPF_PF_WORDS(X)                             \
    X(payload, SPF_FTRACE_PAYLOAD_KEY)              \
    X(carried_fields, SPF_CARRIED_FIELDS_KEY)       \
    X(carried_sequence, SPF_CARRIED_SEQUENCE_KEY)   \
    X(carried_time, SPF_CARRIED_TIME_KEY)           \
    X(task_newtask, "task_newtask")                 \
    X(task_rename, "task_rename")                   \
    X(sched_process_free, "sched_process_free")     \
    X(sched_blocked_reason, "sched_blocked_reason") \
    X(clock_sync, "tracing_mark_write")             \
    X(free_text, SPF_FREE_TEXT_KEY)                 \
    X(iowait, "iowait")                             \
    X(io_wait, "io_wait")                           \
    X(pid, "pid")                                   \
    X(clone_flags, "clone_flags")                   \
    X(phase, "ph")                                  \
    X(args, "args")                                 \
    X(id, "id")                                     \
    X(token, "token")                               \
    X(display_frame_token, "display_frame_token")   \
    X(thread_time, "thread_time")

#define SPF_PF_WORD_FIELD(field, text) spf_name field;

typedef struct spf_pf_words {
    SPF_PF_WORDS(SPF_PF_WORD_FIELD)
} spf_pf_words;

/* What a clock reads, less the time in the file. */
typedef struct spf_pf_clock {
    uint32_t id;
    int64_t offset;
    bool is_known;
} spf_pf_clock;

/* One end of an arrow. Its key is the span's row; its value is the flow's row and these bits. */
enum spf_pf_mark_bit {
    SPF_PF_MARK_FINISHES = 1 << 0,
    SPF_PF_MARK_NAMED = 1 << 1,    /* an event of its own, the only form that has a name */
    SPF_PF_MARK_BACKWARD = 1 << 2, /* it really points the other way */
};
#define SPF_PF_MARK_BITS 3

typedef struct spf_pf_plan {
    spf_trace *trace;
    spf_export_ids ids;
    spf_pf_words words;

    int64_t start; /* the earliest time of any row */
    int64_t shift; /* added to every time, as Perfetto drops negative ones */
    spf_pf_clock clocks[SPF_CLOCK_SYNC_MARK];
    uint32_t trace_clock;

    uint32_t sequence;
    /* Set only for packets that go after another's, whose clocks they must leave alone. */
    bool is_appended;
    uint64_t first_uuid;

    bool deflates;
    bool has_waking;    /* if not, other wakeups stand in for it, as Perfetto uses no other */
    int64_t typed_from; /* raw events from this time on came from Perfetto, and go back typed */

    spf_map lone_threads;    /* from a tid to its thread, if no other has it */
    int64_t *thread_births;  /* the time of its typed task_newtask, or SPF_PF_UNBORN */
    int64_t *process_births; /* the same */

    SPF_ARRAY(spf_keyed) marks; /* by key */
} spf_pf_plan;

#define SPF_PF_UNBORN INT64_MIN

/* Call spf_pf_plan_free even if this fails. */
spf_status spf_pf_plan_make(spf_pf_plan *plan, spf_trace *trace, spf_error *error);
void spf_pf_plan_free(spf_pf_plan *plan);

/* Parts of the above. False means that memory ran out. */
void spf_pf_plan_clocks(spf_pf_plan *plan);
bool spf_pf_plan_lives(spf_pf_plan *plan);
bool spf_pf_plan_flows(spf_pf_plan *plan);

/* Whether Perfetto, given this task_newtask or sched_process_free, finds our own threads. */
bool spf_pf_is_plain_life_event(const spf_pf_plan *plan, const spf_event *event);

/* Gives a field of a kernel event from text the name and type that it has in protobuf. */
void spf_pf_retype_field(const spf_pf_plan *plan, spf_arg *arg);

/* Whether the span goes out as a frame timeline packet. */
bool spf_pf_is_frame(const spf_pf_plan *plan, const spf_span *span);

static inline uint64_t spf_pf_time(const spf_pf_plan *plan, int64_t ts)
{
    return (uint64_t)ts + (uint64_t)plan->shift;
}

static inline uint64_t spf_pf_time_on(const spf_pf_plan *plan, spf_clock clock, int64_t ts)
{
    return spf_pf_time(plan, ts) + (uint64_t)plan->clocks[clock].offset;
}

/* A track's uuid is its index, which keeps the most used ones short. The others follow them. */
static inline uint64_t spf_pf_thread_uuid(const spf_trace *trace, uint32_t thread)
{
    uint32_t track = trace->threads.items[thread].track;
    return track ? track : trace->tracks.count + thread;
}

static inline uint64_t spf_pf_process_uuid(const spf_trace *trace, uint32_t process)
{
    return trace->tracks.count + trace->threads.count + process;
}

/* Perfetto drops what is deeper than this, so a stack goes on in further tiers, a track each. */
#define SPF_PF_TIER_DEPTH 512

static inline uint64_t spf_pf_span_uuid(const spf_pf_plan *plan, const spf_span *span)
{
    const spf_trace *trace = plan->trace;
    uint64_t uuids_of_a_tier = spf_pf_process_uuid(trace, 0) + trace->processes.count;
    return plan->first_uuid + span->track + span->depth / SPF_PF_TIER_DEPTH * uuids_of_a_tier;
}

/* Our own packets are all on this sequence. Those that are carried over have higher ones. */
#define SPF_PB_SEQUENCE 2

static inline size_t spf_pb_open_packet_on(spf_buffer *out, uint32_t sequence)
{
    size_t packet = spf_pb_open(out, PB_TRACE_PACKET);
    spf_pb_uint(out, PB_TRACE_PACKET_TRUSTED_PACKET_SEQUENCE_ID, sequence);
    return packet;
}

static inline size_t spf_pb_open_packet(spf_buffer *out)
{
    return spf_pb_open_packet_on(out, SPF_PB_SEQUENCE);
}

#endif
