/* The kernel events that have a meaning in the model. */
#include <inttypes.h>

#include "readers/perfetto/ftrace.h"

/* None of these events has a field past 7. */
typedef struct payload {
    uint64_t values[8];
    spf_text texts[8];
    unsigned present;
    unsigned is_text;
} payload;

static inline uint64_t number(const payload *fields, unsigned at)
{
    return fields->present >> at & 1 ? fields->values[at] : 0;
}

static inline int32_t small(const payload *fields, unsigned at)
{
    return (int32_t)number(fields, at);
}

static inline spf_text text(const payload *fields, unsigned at)
{
    return fields->is_text >> at & 1 ? fields->texts[at] : SPF_TEXT("");
}

static inline bool read_payload(spf_text bytes, payload *into)
{
    spf_fields fields = spf_fields_of(bytes);
    spf_field field;
    unsigned present = 0;
    unsigned is_text = 0;
    while (spf_next_field(&fields, &field)) {
        uint32_t at = spf_field_number(&field);
        if (at >= SPF_COUNT(into->values))
            continue;
        into->values[at] = field.value;
        present |= 1U << at;
        if (spf_field_has_bytes(&field)) {
            into->texts[at] = spf_field_text(&field);
            is_text |= 1U << at;
        }
    }
    into->present = present;
    into->is_text = is_text;
    return spf_fields_ended(&fields);
}

static spf_name name(const spf_ftrace_event *event, const payload *fields, unsigned at)
{
    return spf_sink_name(event->kernel.sink, text(fields, at));
}

/* Without a name if `comm_at` is 0. */
static spf_key task(const spf_ftrace_event *event, const payload *fields, unsigned tid_at,
                    unsigned comm_at)
{
    return spf_cached_task_key(event->job->worker, (uint32_t)number(fields, tid_at),
                               comm_at ? name(event, fields, comm_at) : 0);
}

static spf_key scheduled_task(const spf_ftrace_event *event, const payload *fields, unsigned tid_at,
                              unsigned comm_at)
{
    bool is_wanted = spf_sink_wants(event->kernel.sink, SPF_NEEDS_OF_SCHEDULING);
    return is_wanted ? task(event, fields, tid_at, comm_at) : 0;
}

static spf_name symbol(const spf_ftrace_event *event, uint64_t id)
{
    return spf_interned_name(event->job->interned, PB_INTERNED_DATA_KERNEL_SYMBOLS, id);
}

static void emit_counter(const spf_ftrace_event *event, spf_key counter, int64_t value)
{
    if (!spf_kernel_skips(&event->kernel, SPF_NEED_COUNTERS, 0))
        spf_kernel_emit(
            &event->kernel,
            (spf_record){.kind = SPF_RECORD_COUNTER, .subject = counter, .value = value});
}

static void decode_wakeup(const spf_ftrace_event *event, const payload *f, spf_wakeup_kind kind)
{
    spf_kernel_wakeup(
        &event->kernel, kind, scheduled_task(event, f, PB_FTRACE_WAKEUP_PID, PB_FTRACE_WAKEUP_COMM),
        small(f, PB_FTRACE_WAKEUP_PRIO), (unsigned)number(f, PB_FTRACE_WAKEUP_TARGET_CPU));
}

/* Each of these returns false for an event that is not its kind, or that stays a raw event too. */

static bool decode_scheduling(const spf_ftrace_event *event, const payload *f)
{
    const spf_kernel_event *kernel = &event->kernel;
    switch (event->number) {
    case PB_FTRACE_EVENT_SCHED_SWITCH:
        spf_kernel_switch(kernel,
                          scheduled_task(event, f, PB_FTRACE_SCHED_SWITCH_PREV_PID,
                                         PB_FTRACE_SCHED_SWITCH_PREV_COMM),
                          small(f, PB_FTRACE_SCHED_SWITCH_PREV_PRIO),
                          spf_state_raw(number(f, PB_FTRACE_SCHED_SWITCH_PREV_STATE)),
                          scheduled_task(event, f, PB_FTRACE_SCHED_SWITCH_NEXT_PID,
                                         PB_FTRACE_SCHED_SWITCH_NEXT_COMM),
                          small(f, PB_FTRACE_SCHED_SWITCH_NEXT_PRIO));
        return true;
    case PB_FTRACE_EVENT_SCHED_WAKING:
        decode_wakeup(event, f, SPF_SCHED_WAKING);
        return true;
    case PB_FTRACE_EVENT_SCHED_WAKEUP:
        decode_wakeup(event, f, SPF_SCHED_WAKEUP);
        return true;
    case PB_FTRACE_EVENT_SCHED_WAKEUP_NEW:
        decode_wakeup(event, f, SPF_SCHED_WAKEUP_NEW);
        return true;
    case PB_FTRACE_EVENT_SCHED_BLOCKED_REASON:
        spf_kernel_blocked(kernel, task(event, f, PB_FTRACE_SCHED_BLOCKED_REASON_PID, 0),
                           number(f, PB_FTRACE_SCHED_BLOCKED_REASON_IO_WAIT) != 0,
                           symbol(event, number(f, PB_FTRACE_SCHED_BLOCKED_REASON_CALLER)));
        return false;
    case PB_FTRACE_EVENT_TASK_NEWTASK:
        spf_kernel_new_task(kernel, small(f, PB_FTRACE_TASK_NEWTASK_PID),
                            name(event, f, PB_FTRACE_TASK_NEWTASK_COMM),
                            number(f, PB_FTRACE_TASK_NEWTASK_CLONE_FLAGS));
        return false;
    case PB_FTRACE_EVENT_TASK_RENAME:
        spf_kernel_rename(kernel, (uint32_t)number(f, PB_FTRACE_TASK_RENAME_PID),
                          name(event, f, PB_FTRACE_TASK_RENAME_NEWCOMM));
        return false;
    case PB_FTRACE_EVENT_SCHED_PROCESS_FREE:
        spf_kernel_task_freed(kernel, small(f, PB_FTRACE_SCHED_PROCESS_FREE_PID));
        return false;
    default:
        return false;
    }
}

/* Where a driver's marker has its fields; 0 where it has none. */
typedef struct marker_layout {
    uint8_t pid, name, type, value, begins;
} marker_layout;

static bool decode_driver_marker(const spf_ftrace_event *event, const payload *f, marker_layout at)
{
    char type = (char)number(f, at.type);
    if (!type && at.begins)
        type = number(f, at.begins) ? 'B' : 'E';
    if (type != 'B' && type != 'E' && type != 'C' && type != 'I')
        return false;
    /* The display driver writes another process's id on its spans. */
    bool has_pid = type == 'C' || event->number != PB_FTRACE_EVENT_DPU_TRACING_MARK_WRITE;
    int64_t value = event->number == PB_FTRACE_EVENT_LWIS_TRACING_MARK_WRITE
                        ? (int64_t)number(f, at.value)
                        : small(f, at.value);
    spf_kernel_typed_marker(&event->kernel, type, has_pid ? small(f, at.pid) : 0, text(f, at.name),
                            value);
    return true;
}

static bool decode_zero(const spf_ftrace_event *event, const payload *f)
{
    unsigned flags = (unsigned)number(f, PB_FTRACE_ZERO_FLAG) & 7;
    if (flags)
        spf_kernel_typed_marker(&event->kernel, "BEC"[__builtin_ctz(flags)],
                                small(f, PB_FTRACE_ZERO_PID), text(f, PB_FTRACE_ZERO_NAME),
                                (int64_t)number(f, PB_FTRACE_ZERO_VALUE));
    return flags != 0;
}

#define LAYOUT(driver, name, type, begins)                                                  \
    ((marker_layout){PB_FTRACE_##driver##_MARKER_PID, PB_FTRACE_##driver##_MARKER_##name,   \
                     PB_FTRACE_##driver##_MARKER_##type, PB_FTRACE_##driver##_MARKER_VALUE, \
                     begins})

static bool decode_marker(const spf_ftrace_event *event, const payload *f)
{
    switch (event->number) {
    case PB_FTRACE_EVENT_PRINT:
        spf_kernel_marker(&event->kernel, text(f, PB_FTRACE_PRINT_BUF));
        return true;
    case PB_FTRACE_EVENT_ZERO:
        return decode_zero(event, f);
    case PB_FTRACE_EVENT_TRACING_MARK_WRITE:
        return decode_driver_marker(event, f,
                                    (marker_layout){.pid = PB_FTRACE_PLAIN_MARKER_PID,
                                                    .name = PB_FTRACE_PLAIN_MARKER_TRACE_NAME,
                                                    .begins = PB_FTRACE_PLAIN_MARKER_TRACE_BEGIN});
    case PB_FTRACE_EVENT_SDE_TRACING_MARK_WRITE:
        return decode_driver_marker(
            event, f, LAYOUT(SDE, TRACE_NAME, TRACE_TYPE, PB_FTRACE_SDE_MARKER_TRACE_BEGIN));
    case PB_FTRACE_EVENT_SAMSUNG_TRACING_MARK_WRITE:
        return decode_driver_marker(
            event, f,
            LAYOUT(SAMSUNG, TRACE_NAME, TRACE_TYPE, PB_FTRACE_SAMSUNG_MARKER_TRACE_BEGIN));
    case PB_FTRACE_EVENT_DPU_TRACING_MARK_WRITE:
    case PB_FTRACE_EVENT_G2D_TRACING_MARK_WRITE:
        return decode_driver_marker(event, f, LAYOUT(DPU, NAME, TYPE, 0));
    case PB_FTRACE_EVENT_MALI_TRACING_MARK_WRITE:
        return decode_driver_marker(event, f, LAYOUT(MALI, NAME, TYPE, 0));
    case PB_FTRACE_EVENT_LWIS_TRACING_MARK_WRITE:
        return decode_driver_marker(event, f, LAYOUT(LWIS, FUNC_NAME, TYPE, 0));
    default:
        return false;
    }
}

static void decode_binder_send(const spf_ftrace_event *event, const payload *f)
{
    spf_binder_transaction sent = {
        .id = small(f, PB_FTRACE_BINDER_TRANSACTION_DEBUG_ID),
        .node = small(f, PB_FTRACE_BINDER_TRANSACTION_TARGET_NODE),
        .to_pid = small(f, PB_FTRACE_BINDER_TRANSACTION_TO_PROC),
        .to_tid = small(f, PB_FTRACE_BINDER_TRANSACTION_TO_THREAD),
        .is_reply = number(f, PB_FTRACE_BINDER_TRANSACTION_REPLY) == 1,
        .flags = (uint32_t)number(f, PB_FTRACE_BINDER_TRANSACTION_FLAGS),
        .code = (uint32_t)number(f, PB_FTRACE_BINDER_TRANSACTION_CODE),
    };
    spf_kernel_binder_send(&event->kernel, &sent);
}

static spf_name function_at(const spf_ftrace_event *event, uint64_t id)
{
    spf_name known = symbol(event, id);
    return known ? known : spf_worker_format(event->job->worker, "%#" PRIx64, id);
}

static void decode_fence_wait(const spf_ftrace_event *event, const payload *f, spf_record_kind kind)
{
    spf_worker *worker = event->job->worker;
    spf_args_builder *args = &worker->sink->args;
    if (spf_kernel_skips(&event->kernel, SPF_NEED_SPANS, 0))
        return;
    spf_record record = {.kind = (uint8_t)kind,
                         .subject = event->kernel.task,
                         .name = spf_worker_name(worker, "dma_fence_wait")};
    if (kind == SPF_RECORD_BEGIN && spf_sink_wants(worker->sink, SPF_NEED_ARGS)) {
        spf_args_add_natural(args, spf_worker_name(worker, "fence context"), SPF_ARG_UINT,
                             number(f, PB_FTRACE_FENCE_CONTEXT));
        spf_args_add_natural(args, spf_worker_name(worker, "fence seqno"), SPF_ARG_UINT,
                             number(f, PB_FTRACE_FENCE_SEQNO));
        record.args = spf_args_finish(args);
    }
    spf_kernel_emit(&event->kernel, record);
}

static bool decode_span(const spf_ftrace_event *event, const payload *f)
{
    const spf_kernel_event *kernel = &event->kernel;
    switch (event->number) {
    case PB_FTRACE_EVENT_BINDER_TRANSACTION:
        decode_binder_send(event, f);
        return true;
    case PB_FTRACE_EVENT_BINDER_TRANSACTION_RECEIVED:
        spf_kernel_binder_receive(kernel, small(f, PB_FTRACE_BINDER_TRANSACTION_RECEIVED_DEBUG_ID));
        return true;
    case PB_FTRACE_EVENT_BINDER_TRANSACTION_ALLOC_BUF:
        spf_kernel_binder_buffer(kernel,
                                 number(f, PB_FTRACE_BINDER_TRANSACTION_ALLOC_BUF_DATA_SIZE),
                                 number(f, PB_FTRACE_BINDER_TRANSACTION_ALLOC_BUF_OFFSETS_SIZE));
        return true;
    case PB_FTRACE_EVENT_BINDER_LOCK:
        spf_kernel_binder_lock(kernel, SPF_BINDER_LOCK);
        return true;
    case PB_FTRACE_EVENT_BINDER_LOCKED:
        spf_kernel_binder_lock(kernel, SPF_BINDER_LOCKED);
        return true;
    case PB_FTRACE_EVENT_BINDER_UNLOCK:
        spf_kernel_binder_lock(kernel, SPF_BINDER_UNLOCK);
        return true;
    case PB_FTRACE_EVENT_BINDER_RETURN:
        spf_kernel_binder_return(kernel, (uint32_t)number(f, PB_FTRACE_BINDER_COMMAND_CMD));
        return false;
    case PB_FTRACE_EVENT_DMA_FENCE_WAIT_START:
        decode_fence_wait(event, f, SPF_RECORD_BEGIN);
        return true;
    case PB_FTRACE_EVENT_DMA_FENCE_WAIT_END:
        decode_fence_wait(event, f, SPF_RECORD_END);
        return true;
    case PB_FTRACE_EVENT_WORKQUEUE_EXECUTE_START:
        spf_kernel_work_start(kernel, function_at(event, number(f, PB_FTRACE_WORK_FUNCTION)));
        return true;
    case PB_FTRACE_EVENT_WORKQUEUE_EXECUTE_END:
        spf_kernel_work_end(kernel);
        return true;
    default:
        return false;
    }
}

static void decode_syscall(const spf_ftrace_event *event, const payload *f)
{
    spf_syscalls *syscalls = &event->job->worker->syscalls;
    syscalls->machine = event->job->architecture;
    if (event->number == PB_FTRACE_EVENT_SYS_EXIT)
        spf_syscall_exit(syscalls, &event->kernel, (int64_t)number(f, PB_FTRACE_SYS_EXIT_ID),
                         (int64_t)number(f, PB_FTRACE_SYS_EXIT_RET));
    else
        spf_syscall_enter(syscalls, &event->kernel, (int64_t)number(f, PB_FTRACE_SYS_ENTER_ID),
                          spf_wants_span_args(event->kernel.sink) ? spf_ftrace_event_fields(event)
                                                                  : NULL);
}

static bool decode_kernel_entry(const spf_ftrace_event *event, const payload *f)
{
    const spf_kernel_event *kernel = &event->kernel;
    switch (event->number) {
    case PB_FTRACE_EVENT_SYS_ENTER:
    case PB_FTRACE_EVENT_SYS_EXIT:
        decode_syscall(event, f);
        return true;
    case PB_FTRACE_EVENT_IRQ_HANDLER_ENTRY:
        spf_kernel_irq_enter(kernel, small(f, PB_FTRACE_IRQ_HANDLER_ENTRY_IRQ),
                             text(f, PB_FTRACE_IRQ_HANDLER_ENTRY_NAME));
        return true;
    case PB_FTRACE_EVENT_IRQ_HANDLER_EXIT:
        spf_kernel_irq_exit(kernel, number(f, PB_FTRACE_IRQ_HANDLER_EXIT_RET) == 1);
        return true;
    case PB_LOCAL_TIMER_ENTRY:
    case PB_LOCAL_TIMER_EXIT:
        spf_kernel_local_timer(kernel, event->number == PB_LOCAL_TIMER_ENTRY);
        return true;
    case PB_FTRACE_EVENT_SOFTIRQ_ENTRY:
    case PB_FTRACE_EVENT_SOFTIRQ_EXIT:
        return spf_kernel_softirq(kernel, number(f, PB_FTRACE_SOFTIRQ_VEC),
                                  event->number == PB_FTRACE_EVENT_SOFTIRQ_ENTRY);
    case PB_FTRACE_EVENT_FUNCGRAPH_ENTRY:
        spf_kernel_call_edge(kernel, function_at(event, number(f, PB_FTRACE_FUNCGRAPH_ENTRY_FUNC)),
                             true);
        return true;
    case PB_FTRACE_EVENT_FUNCGRAPH_EXIT:
        spf_kernel_call_edge(kernel, function_at(event, number(f, PB_FTRACE_FUNCGRAPH_EXIT_FUNC)),
                             false);
        return true;
    default:
        return false;
    }
}

static bool cpu_counter(const spf_ftrace_event *event, spf_track_role role, uint64_t cpu,
                        uint64_t value)
{
    if (cpu < SPF_MAX_CPUS)
        spf_kernel_cpu_counter(&event->kernel, role, (unsigned)cpu, (uint32_t)value);
    return cpu < SPF_MAX_CPUS;
}

static bool labelled_counter(const spf_ftrace_event *event, spf_track_role role, spf_text label,
                             int64_t value)
{
    spf_kernel_labelled_counter(&event->kernel, role, label, value);
    return true;
}

static bool decode_power(const spf_ftrace_event *event, const payload *f)
{
    switch (event->number) {
    case PB_FTRACE_EVENT_CPU_FREQUENCY:
    case PB_FTRACE_EVENT_CPU_IDLE:
        return cpu_counter(
            event,
            event->number == PB_FTRACE_EVENT_CPU_IDLE ? SPF_ROLE_CPU_IDLE : SPF_ROLE_CPU_FREQUENCY,
            number(f, PB_FTRACE_CPU_STATE_CPU_ID), number(f, PB_FTRACE_CPU_STATE_STATE));
    case PB_FTRACE_EVENT_CPU_FREQUENCY_LIMITS: {
        uint64_t cpu = number(f, PB_FTRACE_CPU_FREQUENCY_LIMITS_CPU_ID);
        return cpu_counter(event, SPF_ROLE_CPU_MAX_FREQUENCY, cpu,
                           number(f, PB_FTRACE_CPU_FREQUENCY_LIMITS_MAX_FREQ)) &&
               cpu_counter(event, SPF_ROLE_CPU_MIN_FREQUENCY, cpu,
                           number(f, PB_FTRACE_CPU_FREQUENCY_LIMITS_MIN_FREQ));
    }
    case PB_FTRACE_EVENT_CLOCK_SET_RATE:
    case PB_FTRACE_EVENT_CLOCK_ENABLE:
    case PB_FTRACE_EVENT_CLOCK_DISABLE:
        return labelled_counter(
            event,
            event->number == PB_FTRACE_EVENT_CLOCK_SET_RATE ? SPF_ROLE_CLOCK_RATE
                                                            : SPF_ROLE_CLOCK_STATE,
            text(f, PB_FTRACE_CLOCK_STATE_NAME), (int64_t)number(f, PB_FTRACE_CLOCK_STATE_STATE));
    case PB_FTRACE_EVENT_THERMAL_TEMPERATURE:
        return labelled_counter(event, SPF_ROLE_TEMPERATURE,
                                text(f, PB_FTRACE_THERMAL_TEMPERATURE_THERMAL_ZONE),
                                small(f, PB_FTRACE_THERMAL_TEMPERATURE_TEMP));
    case PB_FTRACE_EVENT_CDEV_UPDATE:
        return labelled_counter(event, SPF_ROLE_COOLING, text(f, PB_FTRACE_CDEV_UPDATE_TYPE),
                                (int64_t)number(f, PB_FTRACE_CDEV_UPDATE_TARGET));
    case PB_FTRACE_EVENT_GPU_FREQUENCY:
        emit_counter(
            event,
            spf_gpu_frequency_key(event->job->worker, number(f, PB_FTRACE_GPU_FREQUENCY_GPU_ID)),
            (uint32_t)number(f, PB_FTRACE_GPU_FREQUENCY_STATE));
        return true;
    case PB_FTRACE_EVENT_KGSL_GPU_FREQUENCY:
        emit_counter(event,
                     spf_gpu_frequency_key(event->job->worker,
                                           number(f, PB_FTRACE_KGSL_GPU_FREQUENCY_GPU_ID)),
                     (int64_t)(uint32_t)number(f, PB_FTRACE_KGSL_GPU_FREQUENCY_GPU_FREQ) * 1000);
        return true;
    default:
        return false;
    }
}

static void decode_rss(const spf_ftrace_event *event, const payload *f, unsigned member_at,
                       unsigned size_at, unsigned mm_at, unsigned current_at)
{
    bool is_current = !(f->present >> current_at & 1) || number(f, current_at);
    spf_kernel_rss(&event->kernel, small(f, member_at), (int64_t)number(f, size_at),
                   (uint32_t)number(f, mm_at), is_current);
}

static void decode_oom_score(const spf_ftrace_event *event, const payload *f)
{
    spf_key_spec counter = {.type = SPF_KEY_COUNTER,
                            .pid = SPF_NO_ID,
                            .flags = SPF_KEY_OF_PROCESS,
                            .owner = task(event, f, PB_FTRACE_OOM_SCORE_ADJ_UPDATE_PID, 0),
                            .name = spf_worker_name(event->job->worker, "oom_score_adj")};
    emit_counter(event, spf_sink_key(event->kernel.sink, counter),
                 (int16_t)number(f, PB_FTRACE_OOM_SCORE_ADJ_UPDATE_OOM_SCORE_ADJ));
}

static bool decode_memory(const spf_ftrace_event *event, const payload *f)
{
    switch (event->number) {
    case PB_FTRACE_EVENT_RSS_STAT:
        decode_rss(event, f, PB_FTRACE_RSS_STAT_MEMBER, PB_FTRACE_RSS_STAT_SIZE,
                   PB_FTRACE_RSS_STAT_MM_ID, PB_FTRACE_RSS_STAT_CURR);
        return true;
    case PB_FTRACE_EVENT_RSS_STAT_THROTTLED:
        decode_rss(event, f, PB_FTRACE_RSS_STAT_THROTTLED_MEMBER, PB_FTRACE_RSS_STAT_THROTTLED_SIZE,
                   PB_FTRACE_RSS_STAT_THROTTLED_MM_ID, PB_FTRACE_RSS_STAT_THROTTLED_CURR);
        return true;
    case PB_FTRACE_EVENT_OOM_SCORE_ADJ_UPDATE:
        decode_oom_score(event, f);
        return true;
    case PB_FTRACE_EVENT_GPU_MEM_TOTAL:
        emit_counter(event,
                     spf_gpu_memory_key(event->job->worker,
                                        number(f, PB_FTRACE_GPU_MEM_TOTAL_GPU_ID),
                                        (uint32_t)number(f, PB_FTRACE_GPU_MEM_TOTAL_PID)),
                     (int64_t)number(f, PB_FTRACE_GPU_MEM_TOTAL_SIZE));
        return true;
    default:
        return false;
    }
}

static void pair(const spf_ftrace_event *event)
{
    spf_sink *sink = event->kernel.sink;
    spf_text called = spf_sink_text(sink, spf_ftrace_event_name(event));
    if (spf_kernel_is_paired(sink, called))
        spf_kernel_pair(&event->kernel, called, spf_ftrace_event_fields(event));
}

void spf_decode_ftrace_event(const spf_ftrace_event *event)
{
    if (spf_kernel_has_pairs(event->kernel.sink))
        pair(event);
    payload fields;
    if (!read_payload(event->payload, &fields))
        spf_worker_report(event->job->worker, &spf_packet_garbled, "", event->job->packet);
    else if (!decode_marker(event, &fields) && !decode_scheduling(event, &fields) &&
             !decode_power(event, &fields) && !decode_memory(event, &fields) &&
             !decode_span(event, &fields) && !decode_kernel_entry(event, &fields))
        spf_emit_raw_ftrace_event(event);
}
