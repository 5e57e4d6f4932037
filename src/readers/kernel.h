/*
 * What the kernel's events mean, whether they come as text, protobuf or trace.dat. Each function
 * emits only what the sink wants.
 */
#ifndef SPF_READERS_KERNEL_H
#define SPF_READERS_KERNEL_H

#include "model/kernel_records.h"
#include "model/sink.h"

/* What every event has. `cpu` is below SPF_MAX_CPUS. */
typedef struct spf_kernel_event {
    spf_sink *sink;
    int64_t ts;
    spf_key task; /* from spf_task_key; for a wakeup, 0 means whoever runs on this CPU */
    uint16_t cpu;
    bool names_task; /* `task` has a name or a pid, as in text */
    spf_place place; /* for diagnostics */
} spf_kernel_event;

/* `pid` may be SPF_NO_ID, and `comm` 0. */
spf_key spf_task_key(spf_sink *sink, int64_t pid, int64_t tid, spf_name comm);

/* Gives the sink what holds regardless: the event's time and its task, which may claim a pid. */
void spf_kernel_pass_over(const spf_kernel_event *event, int64_t claimed_pid);

/* Whether the sink has none of these needs. If so, the event has been passed over. */
static inline bool spf_kernel_skips(const spf_kernel_event *event, unsigned need,
                                    int64_t claimed_pid)
{
    spf_sink_note_cpu(event->sink, event->cpu);
    if (spf_sink_wants(event->sink, need))
        return false;
    spf_kernel_pass_over(event, claimed_pid);
    return true;
}

__attribute__((always_inline)) static inline void spf_kernel_emit(const spf_kernel_event *event,
                                                                  spf_record record)
{
    record.ts = event->ts;
    record.flags |= SPF_FROM_KERNEL;
    spf_emit(event->sink, record);
}

/* For an event whose own record does not name the task. */
static inline void spf_kernel_mention(const spf_kernel_event *event)
{
    if (event->names_task)
        spf_kernel_skips(event, 0, 0);
}

/* The text written to trace_marker: an atrace marker, a clock sync, or free text. */
void spf_kernel_marker(const spf_kernel_event *event, spf_text text);

/* A driver's marker, already in fields. `type` is 'B', 'E', 'I' or 'C'; `pid` may be 0. */
void spf_kernel_typed_marker(const spf_kernel_event *event, char type, int64_t pid, spf_text name,
                             int64_t value);

/* Without either, switches and wakeups are passed over, and need no keys for their tasks. */
#define SPF_NEEDS_OF_SCHEDULING (SPF_NEED_SCHED | SPF_NEED_THREAD_NAMES)

/* `prev` is 0 in the compact form, for whoever runs on this CPU; its priority is then unused. */
void spf_kernel_switch(const spf_kernel_event *event, spf_key prev, int prev_priority,
                       spf_task_state prev_state, spf_key next, int next_priority);
void spf_kernel_wakeup(const spf_kernel_event *event, spf_wakeup_kind kind, spf_key woken,
                       int priority, unsigned target_cpu);

/* These three have no table of their own, so emit the raw event too. */
void spf_kernel_blocked(const spf_kernel_event *event, spf_key blocked, bool io_wait,
                        spf_name function);
void spf_kernel_new_task(const spf_kernel_event *event, int64_t tid, spf_name comm,
                         uint64_t clone_flags);
/* `tid` is 0 from the kernels that leave it out, and is then taken to be the event's task. */
void spf_kernel_rename(const spf_kernel_event *event, int64_t tid, spf_name comm);
void spf_kernel_task_freed(const spf_kernel_event *event, int64_t tid);

/* For the roles that have a CPU, and for those that have a label. */
void spf_kernel_cpu_counter(const spf_kernel_event *event, spf_track_role role, unsigned cpu,
                            int64_t value);
void spf_kernel_labelled_counter(const spf_kernel_event *event, spf_track_role role, spf_text label,
                                 int64_t value);

/* `mm_id` is 0 if the kernel gave none. */
void spf_kernel_rss(const spf_kernel_event *event, int64_t member, int64_t bytes, uint32_t mm_id,
                    bool is_current);

void spf_kernel_work_start(const spf_kernel_event *event, spf_name function);
void spf_kernel_work_end(const spf_kernel_event *event);

typedef struct spf_binder_transaction {
    int64_t id;
    int64_t node;
    int64_t to_pid;
    int64_t to_tid;
    bool is_reply;
    uint32_t flags;
    uint32_t code;
} spf_binder_transaction;

void spf_kernel_binder_send(const spf_kernel_event *event, const spf_binder_transaction *sent);
void spf_kernel_binder_receive(const spf_kernel_event *event, int64_t id);
void spf_kernel_binder_buffer(const spf_kernel_event *event, uint64_t data_size,
                              uint64_t offsets_size);
void spf_kernel_binder_lock(const spf_kernel_event *event, spf_binder_lock_step step);
/* A failed call has no reply, so this is what ends its span. Emit the raw event too. */
void spf_kernel_binder_return(const spf_kernel_event *event, uint32_t command);

static inline bool spf_wants_span_args(const spf_sink *sink)
{
    return spf_sink_wants(sink, SPF_NEED_SPANS) && spf_sink_wants(sink, SPF_NEED_ARGS);
}

/* `call` is such as "openat", or a number. Build `args` only if spans' args are wanted. */
void spf_kernel_syscall_enter(const spf_kernel_event *event, spf_text call, spf_args args);
void spf_kernel_syscall_exit(const spf_kernel_event *event, spf_text call, int64_t result);

void spf_kernel_irq_enter(const spf_kernel_event *event, int64_t irq, spf_text handler);
void spf_kernel_irq_exit(const spf_kernel_event *event, bool is_handled);
void spf_kernel_local_timer(const spf_kernel_event *event, bool is_entry);

/* False, with nothing emitted, for a vector that Linux does not have. */
bool spf_kernel_softirq(const spf_kernel_event *event, uint64_t vector, bool is_entry);

/* The track of function_graph's calls: of the task, or of the CPU if it is idle or unknown. */
spf_key spf_call_track(spf_sink *sink, spf_key task, unsigned cpu);
void spf_kernel_call_edge(const spf_kernel_event *event, spf_name function, bool is_entry);

/* A line of the function tracer. `caller` may be 0. */
void spf_kernel_function(const spf_kernel_event *event, spf_name function, spf_name caller);

/* Whether the user pairs events of this name. If so, give each to spf_kernel_pair as well. */
bool spf_kernel_is_paired(const spf_sink *sink, spf_text name);
void spf_kernel_pair(const spf_kernel_event *event, spf_text name, spf_args fields);

static inline bool spf_kernel_has_pairs(const spf_sink *sink)
{
    return sink->ingest->options->pair_count && spf_sink_wants(sink, SPF_NEED_SPANS);
}

/* Build `args` only if spf_wants_event_fields. */
void spf_kernel_raw(const spf_kernel_event *event, spf_name name, spf_args args);

#define SPF_ADVISE_KERNEL_BUFFER                                                           \
    "Record fewer events, or with a larger buffer: atrace -b KB, trace-cmd record -b KB, " \
    "or buffer_size_kb in tracefs or in Perfetto's ftrace_config."

/*
 * Events of a CPU, or of all for SPF_NO_CPU, are missing. A gap closes after the last event before
 * they resume. It also opens, after the CPU's last event or at SPF_TIMELESS, if others went on.
 */
void spf_kernel_gap_opens(spf_sink *sink, uint16_t cpu, int64_t ts, int64_t until);
void spf_kernel_gap_closes(spf_sink *sink, uint16_t cpu, int64_t ts);

/* Counts the events that the kernel says it lost. `count` is 0 if unknown. */
void spf_kernel_lost(spf_sink *sink, unsigned cpu, uint64_t count, spf_place place);

#endif
