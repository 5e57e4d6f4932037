/* One kernel event of a bundle, on its way to readers/kernel.h. */
#ifndef SPF_READERS_PERFETTO_FTRACE_H
#define SPF_READERS_PERFETTO_FTRACE_H

#include "readers/kernel.h"
#include "readers/perfetto/worker.h"

typedef struct spf_ftrace_event {
    const spf_job *job;
    spf_kernel_event kernel;
    uint32_t number; /* of the payload */
    spf_text payload;
    spf_text whole_field; /* the payload with its tag and length */
} spf_ftrace_event;

static inline spf_key spf_cached_task_key(spf_worker *worker, uint32_t tid, spf_name comm)
{
    spf_cached_task *cached = &worker->tasks[(tid * 2 + (comm != 0)) % SPF_TASK_CACHE];
    if (cached->tid != tid || cached->comm != comm || !cached->key)
        *cached = (spf_cached_task){tid, comm, spf_task_key(worker->sink, SPF_NO_ID, tid, comm)};
    return cached->key;
}

/* Emits what the event means, or else the raw event. */
void spf_decode_ftrace_event(const spf_ftrace_event *event);
void spf_emit_raw_ftrace_event(const spf_ftrace_event *event);
spf_name spf_ftrace_event_name(const spf_ftrace_event *event);
spf_args spf_ftrace_event_fields(const spf_ftrace_event *event);

#endif
