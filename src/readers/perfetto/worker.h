/* The parallel half of the reader: what decodes a packet once its time and state are settled. */
#ifndef SPF_READERS_PERFETTO_WORKER_H
#define SPF_READERS_PERFETTO_WORKER_H

#include <protobuf-c/protobuf-c.h>

#include "model/sink.h"
#include "readers/perfetto/framing.h"
#include "readers/perfetto/interned.h"
#include "readers/syscalls.h"

enum spf_job_flag {
    SPF_JOB_SHARES_LANES = 1 << 0, /* the track is a lane of those with its name */
    SPF_JOB_ENDS_STATE = 1 << 1,   /* the track has a state, which this event ends */
};

/* A packet with all that it needs from the packets before it. */
typedef struct spf_job {
    const spf_packet *packet;
    struct spf_worker *worker;
    spf_interned interned;
    int64_t ts; /* for a bundle of kernel events, what to add to their times before any step */
    spf_interned schemas;
    const char *architecture; /* as `uname -m` prints it; NULL if unknown */
    uint16_t cpu;             /* of such a bundle */
    uint16_t step_count;      /* how many of the worker's clock steps are the bundle's */

    /* Of a track event. Only a legacy one has a thread and a process, if they are known. */
    uint16_t flags;
    uint16_t stretch;
    spf_key track;
    union {
        uint32_t track_number;
        uint32_t first_step; /* a bundle's, sharing the room to keep jobs small */
    };
    spf_key thread;
    spf_key process;
    int64_t tid;
} spf_job;

/* What to add to the times of kernel events from a snapshot on. */
typedef struct spf_clock_step {
    uint64_t from;
    uint64_t offset;
} spf_clock_step;

#define SPF_TASK_CACHE 8192

typedef struct spf_cached_task {
    uint32_t tid;
    spf_name comm;
    spf_key key;
} spf_cached_task;

/* A sink, and what is remembered with it. One thread uses it at a time. */
typedef struct spf_worker {
    spf_sink *sink;
    spf_buffer text;
    spf_buffer json;
    SPF_ARRAY(spf_name) names;
    SPF_ARRAY(spf_clock_step) clock_steps; /* of the block's bundles */
    struct spf_scratch *scratch;
    struct spf_json_scanner *scanner;
    spf_map memo;       /* pairs of categories, joined */
    spf_key lane_scope; /* of the ids of tracks that share lanes */
    SPF_ARRAY(struct spf_event_kind *) event_kinds;
    spf_syscalls syscalls;
    spf_cached_task tasks[SPF_TASK_CACHE];
} spf_worker;

/* NULL on failure. */
spf_worker *spf_worker_create(spf_ingest *ingest, spf_source *source);
void spf_worker_destroy(spf_worker *worker);

/* Notes the failure in the store, which ends the load, unless `succeeded`. Returns that. */
bool spf_worker_check(spf_worker *worker, bool succeeded);

void spf_worker_report(spf_worker *worker, const spf_diagnostic_kind *kind, const char *detail,
                       const spf_packet *packet);

/* Decodes with protobuf-c. The message lasts until the next call. NULL, and reported, if bad. */
const void *spf_worker_unpack(spf_worker *worker, const ProtobufCMessageDescriptor *descriptor,
                              spf_text bytes, const spf_packet *packet);

static inline const void *spf_unpack_payload(const spf_job *job,
                                             const ProtobufCMessageDescriptor *descriptor)
{
    return spf_worker_unpack(job->worker, descriptor, job->packet->payload, job->packet);
}

/* 0 for NULL. */
spf_name spf_worker_name(spf_worker *worker, const char *string);
SPF_PRINTF(2) spf_name spf_worker_format(spf_worker *worker, const char *format, ...);

typedef enum spf_scope_kind {
    SPF_SCOPE_LANES,
    SPF_SCOPE_LEGACY,
    SPF_SCOPE_FRAMES,
    SPF_SCOPE_FIRST_SURFACE, /* the arrows of later surface frames count on from here */
} spf_scope_kind;

/* A key that only keeps the ids of async spans or flows apart. */
spf_key spf_scope_key(spf_sink *sink, spf_scope_kind kind, spf_key owner, spf_name name,
                      spf_name extra);

void spf_emit_integer(spf_sink *sink, int64_t ts, spf_key counter, int64_t value);
void spf_emit_real(spf_sink *sink, int64_t ts, spf_key counter, double value);

void spf_decode_track_event(const spf_job *job);
void spf_decode_ftrace_bundle(const spf_job *job);
void spf_decode_process_tree(const spf_job *job);
void spf_decode_process_stats(const spf_job *job);
void spf_decode_sys_stats(const spf_job *job);
void spf_decode_battery(const spf_job *job);
void spf_decode_gpu_memory(const spf_job *job);

spf_key spf_gpu_frequency_key(spf_worker *worker, uint64_t gpu);
/* `pid` is 0 for the total. */
spf_key spf_gpu_memory_key(spf_worker *worker, uint64_t gpu, uint32_t pid);

#endif
