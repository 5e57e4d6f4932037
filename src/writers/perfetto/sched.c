/*
 * Switches and wakeups. The compact columns leave out whatever follows from the CPU's last switch,
 * and are read apart from plain events. So one that does not follow, or whose order among others
 * of the same time matters, is a plain event.
 */
#include "writers/perfetto/parts.h"

/* One side of a switch. */
typedef struct task {
    uint32_t thread;
    spf_name comm;
    int priority;
} task;

static task task_of(const spf_sched *slice)
{
    return (task){slice->thread, slice->comm, slice->priority};
}

static int64_t tid_of(const spf_pf_block *block, uint32_t thread)
{
    return block->plan->ids.threads[thread].tid;
}

static spf_text comm_of(const spf_pf_block *block, task who)
{
    const spf_trace *trace = block->plan->trace;
    if (!who.thread)
        return SPF_TEXT("swapper");
    return spf_trace_text(trace, who.comm ? who.comm : trace->threads.items[who.thread].name);
}

static void add_plain_switch(spf_pf_block *block, int64_t ts, task prev, spf_task_state state,
                             task next)
{
    spf_buffer *out = &block->packets;
    size_t event = spf_pf_open_kernel_event(block, ts, prev.thread);
    size_t fields = spf_pb_open(out, PB_FTRACE_EVENT_SCHED_SWITCH);
    spf_pb_text(out, PB_FTRACE_SCHED_SWITCH_PREV_COMM, comm_of(block, prev));
    spf_pb_int(out, PB_FTRACE_SCHED_SWITCH_PREV_PID, tid_of(block, prev.thread));
    spf_pb_int(out, PB_FTRACE_SCHED_SWITCH_PREV_PRIO, prev.priority);
    spf_pb_uint(out, PB_FTRACE_SCHED_SWITCH_PREV_STATE, spf_state_to_old_bits(state));
    spf_pb_text(out, PB_FTRACE_SCHED_SWITCH_NEXT_COMM, comm_of(block, next));
    spf_pb_int(out, PB_FTRACE_SCHED_SWITCH_NEXT_PID, tid_of(block, next.thread));
    spf_pb_int(out, PB_FTRACE_SCHED_SWITCH_NEXT_PRIO, next.priority);
    spf_pb_close(out, fields);
    spf_pb_close(out, event);
}

static inline void add_to_column(spf_pf_block *block, uint32_t field, int64_t value)
{
    spf_buffer *column = &block->columns[field];
    char *at = spf_buffer_reserve(column, SPF_VARINT_ROOM);
    if (at)
        spf_buffer_advance(column, spf_put_varint(at, (uint64_t)value));
}

/* `last` is the column's latest time, or 0 before its first. */
static void add_time(spf_pf_block *block, uint32_t field, uint64_t *last, int64_t ts)
{
    uint64_t time = spf_pf_time_on(block->plan, SPF_CLOCK_BOOTTIME, ts);
    add_to_column(block, field, (int64_t)(time - *last));
    *last = time;
}

static void add_comm(spf_pf_block *block, uint32_t field, task who)
{
    spf_name comm = who.comm ? who.comm : block->plan->trace->threads.items[who.thread].name;
    uint64_t place = spf_map_get(&block->comms, comm, !who.thread);
    if (!place) {
        place = block->comms.count + 1;
        block->failed |= !spf_map_set(&block->comms, comm, !who.thread, place);
        spf_pb_text(&block->columns[PB_COMPACT_SCHED_INTERN_TABLE], PB_COMPACT_SCHED_INTERN_TABLE,
                    comm_of(block, who));
    }
    add_to_column(block, field, (int64_t)place - 1);
}

static bool is_running(const spf_pf_block *block, uint32_t thread)
{
    return block->running && tid_of(block, block->running->thread) == tid_of(block, thread);
}

/* After an exec, a thread's new name may be nowhere but in the switch that takes it off. */
static bool has_later_name(const spf_trace *trace, const spf_sched *slice)
{
    const spf_thread *thread = &trace->threads.items[slice->thread];
    return slice->comm && slice->comm != thread->name && thread->name_rank <= SPF_RANK_KERNEL;
}

void spf_pf_add_switch(spf_pf_block *block, const spf_sched *slice, bool is_tied)
{
    const spf_sched *last = is_running(block, slice->prev_thread) ? block->running : NULL;
    last = last && has_later_name(block->plan->trace, last) ? NULL : last;
    block->running = slice;
    if (!last || is_tied || last->priority != slice->prev_priority) {
        task prev = {slice->prev_thread, last ? last->comm : 0, slice->prev_priority};
        add_plain_switch(block, slice->ts, prev, slice->prev_state, task_of(slice));
    } else {
        add_time(block, PB_COMPACT_SCHED_SWITCH_TIMESTAMP, &block->last_switch_time, slice->ts);
        add_to_column(block, PB_COMPACT_SCHED_SWITCH_PREV_STATE,
                      spf_state_to_old_bits(slice->prev_state));
        add_to_column(block, PB_COMPACT_SCHED_SWITCH_NEXT_PID, tid_of(block, slice->thread));
        add_to_column(block, PB_COMPACT_SCHED_SWITCH_NEXT_PRIO, slice->priority);
        add_comm(block, PB_COMPACT_SCHED_SWITCH_NEXT_COMM_INDEX, task_of(slice));
    }
}

static void add_plain_wakeup(spf_pf_block *block, const spf_wakeup *wakeup, spf_wakeup_kind kind)
{
    static const uint32_t payloads[] = {[SPF_SCHED_WAKING] = PB_FTRACE_EVENT_SCHED_WAKING,
                                        [SPF_SCHED_WAKEUP] = PB_FTRACE_EVENT_SCHED_WAKEUP,
                                        [SPF_SCHED_WAKEUP_NEW] = PB_FTRACE_EVENT_SCHED_WAKEUP_NEW};
    spf_buffer *out = &block->packets;
    size_t event = spf_pf_open_kernel_event(block, wakeup->ts, wakeup->waker);
    size_t fields = spf_pb_open(out, payloads[kind]);
    spf_pb_text(out, PB_FTRACE_WAKEUP_COMM, comm_of(block, (task){.thread = wakeup->thread}));
    spf_pb_int(out, PB_FTRACE_WAKEUP_PID, tid_of(block, wakeup->thread));
    spf_pb_int(out, PB_FTRACE_WAKEUP_PRIO, wakeup->priority);
    if (wakeup->target_cpu != SPF_NO_CPU)
        spf_pb_uint(out, PB_FTRACE_WAKEUP_TARGET_CPU, wakeup->target_cpu);
    spf_pb_close(out, fields);
    spf_pb_close(out, event);
}

void spf_pf_add_wakeup(spf_pf_block *block, const spf_wakeup *wakeup, bool is_tied)
{
    spf_wakeup_kind kind = block->plan->has_waking ? wakeup->kind : SPF_SCHED_WAKING;
    /* Perfetto takes a compact priority as unsigned, and a deadline task's is -1. */
    if (kind != SPF_SCHED_WAKING || is_tied || wakeup->target_cpu == SPF_NO_CPU ||
        wakeup->priority < 0 || !is_running(block, wakeup->waker)) {
        add_plain_wakeup(block, wakeup, kind);
        return;
    }
    add_time(block, PB_COMPACT_SCHED_WAKING_TIMESTAMP, &block->last_waking_time, wakeup->ts);
    add_to_column(block, PB_COMPACT_SCHED_WAKING_PID, tid_of(block, wakeup->thread));
    add_to_column(block, PB_COMPACT_SCHED_WAKING_TARGET_CPU, wakeup->target_cpu);
    add_to_column(block, PB_COMPACT_SCHED_WAKING_PRIO, wakeup->priority);
    add_comm(block, PB_COMPACT_SCHED_WAKING_COMM_INDEX, (task){.thread = wakeup->thread});
}

void spf_pf_add_columns(spf_pf_block *block)
{
    spf_buffer *out = &block->packets;
    if (!block->comms.count)
        return;
    size_t compact = spf_pb_open(out, PB_FTRACE_EVENT_BUNDLE_COMPACT_SCHED);
    for (uint32_t field = 1; field < SPF_PF_COLUMN_COUNT; field++) {
        spf_buffer *column = &block->columns[field];
        if (field == PB_COMPACT_SCHED_INTERN_TABLE)
            spf_buffer_add(out, spf_buffer_text(column));
        else if (column->length)
            spf_pb_text(out, field, spf_buffer_text(column));
        block->failed |= column->failed;
        column->length = 0;
    }
    spf_pb_close(out, compact);
    spf_pf_empty_map(&block->comms);
    block->last_switch_time = block->last_waking_time = 0;
}
