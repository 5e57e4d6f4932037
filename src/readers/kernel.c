#include "readers/kernel.h"

#include <stdio.h>

#define CLONE_THREAD_FLAG 0x10000
#define ONE_WAY_FLAG 0x01

static const spf_diagnostic_kind events_lost = {
    "kernel_events_lost", SPF_DAMAGE,
    "The kernel dropped events because its buffer was full. What was under way then has no "
    "duration. " SPF_ADVISE_KERNEL_BUFFER};

static const spf_diagnostic_kind cpu_out_of_range = {
    "cpu_out_of_range", SPF_DAMAGE,
    "A counter was for a CPU numbered 8192 or more. It was dropped."};

spf_key spf_task_key(spf_sink *sink, int64_t pid, int64_t tid, spf_name comm)
{
    return spf_sink_key(sink, (spf_key_spec){.type = SPF_KEY_THREAD,
                                             .flags = SPF_KEY_KERNEL_TID,
                                             .pid = pid,
                                             .id = tid,
                                             .name = comm,
                                             .rank = SPF_RANK_KERNEL});
}

/* For a string constant, whose address stands for it. */
static spf_name name_of(spf_sink *sink, const char *constant)
{
    uint64_t address = (uintptr_t)constant;
    spf_name *name =
        spf_sink_memo(sink, SPF_MEMO_NAME, (uint32_t)(address >> 32), (uint32_t)address);
    if (!*name)
        *name = spf_sink_name(sink, spf_text_of(constant));
    return *name;
}

void spf_kernel_pass_over(const spf_kernel_event *event, int64_t claimed_pid)
{
    spf_sink *sink = event->sink;
    if ((event->names_task || claimed_pid) && spf_sink_wants(sink, SPF_NEED_THREAD_NAMES))
        spf_emit(sink, (spf_record){.kind = SPF_RECORD_MENTION,
                                    .ts = event->ts,
                                    .subject = event->task,
                                    .value = claimed_pid});
    spf_sink_note_time(sink, event->ts);
}

void spf_kernel_switch(const spf_kernel_event *event, spf_key prev, int prev_priority,
                       spf_task_state prev_state, spf_key next, int next_priority)
{
    if (spf_kernel_skips(event, SPF_NEEDS_OF_SCHEDULING, 0))
        return;
    spf_switch_detail detail = {.priority = (int16_t)next_priority,
                                .prev_state = prev_state,
                                .prev_priority = (int16_t)(prev ? prev_priority : 0)};
    spf_kernel_emit(event, (spf_record){.kind = SPF_RECORD_SWITCH,
                                        .subject = event->task,
                                        .name = prev,
                                        .other = next,
                                        .value = detail.value,
                                        .cpu = event->cpu});
}

void spf_kernel_wakeup(const spf_kernel_event *event, spf_wakeup_kind kind, spf_key woken,
                       int priority, unsigned target_cpu)
{
    target_cpu = target_cpu < SPF_MAX_CPUS ? target_cpu : event->cpu;
    spf_sink_note_cpu(event->sink, target_cpu);
    if (spf_kernel_skips(event, SPF_NEEDS_OF_SCHEDULING, 0))
        return;
    spf_wakeup_detail detail = {.priority = (int16_t)priority, .target_cpu = (uint16_t)target_cpu};
    spf_kernel_emit(event, (spf_record){.kind = SPF_RECORD_WAKEUP,
                                        .flags = (uint8_t)kind,
                                        .subject = event->task,
                                        .other = woken,
                                        .value = detail.value,
                                        .cpu = event->cpu});
}

void spf_kernel_blocked(const spf_kernel_event *event, spf_key blocked, bool io_wait,
                        spf_name function)
{
    if (spf_sink_wants(event->sink, SPF_NEED_STATES))
        spf_kernel_emit(event, (spf_record){.kind = SPF_RECORD_BLOCKED,
                                            .other = blocked,
                                            .name = function,
                                            .value = io_wait});
}

/* Who holds an id matters to every table, and from the very first event. */
void spf_kernel_new_task(const spf_kernel_event *event, int64_t tid, spf_name comm,
                         uint64_t clone_flags)
{
    spf_emit(event->sink, (spf_record){.kind = SPF_RECORD_NEW_TASK,
                                       .ts = event->ts,
                                       .subject = event->task,
                                       .other = spf_task_key(event->sink, SPF_NO_ID, tid, comm),
                                       .value = (clone_flags & CLONE_THREAD_FLAG) != 0});
}

void spf_kernel_rename(const spf_kernel_event *event, int64_t tid, spf_name comm)
{
    spf_sink *sink = event->sink;
    if (!tid && !event->task)
        return;
    spf_key named = spf_task_key(sink, SPF_NO_ID,
                                 tid ? tid : spf_key_spec_of(sink->ingest, event->task)->id, comm);
    /* A thread may also rename another, so any other name that it has is believed sooner. */
    if (named && !tid) {
        spf_key_spec guess = *spf_key_spec_of(sink->ingest, named);
        guess.rank = SPF_RANK_LISTING;
        named = spf_sink_key(sink, guess);
    }
    spf_emit_mention(sink, event->ts, named);
}

void spf_kernel_task_freed(const spf_kernel_event *event, int64_t tid)
{
    spf_emit(event->sink, (spf_record){.kind = SPF_RECORD_TASK_FREED,
                                       .ts = event->ts,
                                       .other = spf_task_key(event->sink, SPF_NO_ID, tid, 0)});
}

/* `detail` is a CPU's number plus one, or a label. */
static void emit_counter(const spf_kernel_event *event, spf_memo_topic topic, spf_track_role role,
                         uint32_t detail, int64_t value)
{
    spf_key *track = spf_sink_memo(event->sink, topic, role, detail);
    bool is_of_cpu = topic == SPF_MEMO_CPU_COUNTER;
    if (!*track)
        *track = spf_sink_key(event->sink,
                              (spf_key_spec){.type = SPF_KEY_COUNTER,
                                             .role = role,
                                             .name = is_of_cpu ? 0 : detail,
                                             .cpu_plus_one = (uint16_t)(is_of_cpu ? detail : 0)});
    spf_kernel_mention(event);
    spf_kernel_emit(event,
                    (spf_record){.kind = SPF_RECORD_COUNTER, .subject = *track, .value = value});
}

void spf_kernel_cpu_counter(const spf_kernel_event *event, spf_track_role role, unsigned cpu,
                            int64_t value)
{
    if (cpu >= SPF_MAX_CPUS) {
        spf_sink_report(event->sink, &cpu_out_of_range, SPF_NO_DETAIL, 1, event->place);
        return;
    }
    spf_sink_note_cpu(event->sink, cpu);
    if (!spf_kernel_skips(event, SPF_NEED_COUNTERS, 0))
        emit_counter(event, SPF_MEMO_CPU_COUNTER, role, cpu + 1, value);
}

void spf_kernel_labelled_counter(const spf_kernel_event *event, spf_track_role role, spf_text label,
                                 int64_t value)
{
    if (!spf_kernel_skips(event, SPF_NEED_COUNTERS, 0))
        emit_counter(event, SPF_MEMO_LABELLED_COUNTER, role, spf_sink_name(event->sink, label),
                     value);
}

void spf_kernel_rss(const spf_kernel_event *event, int64_t member, int64_t bytes, uint32_t mm_id,
                    bool is_current)
{
    static const char *const names[] = {"mem.rss.file",  "mem.rss.anon",      "mem.swap",
                                        "mem.rss.shmem", "mem.unreclaimable", "mem.unknown"};
    /* The kernel's count is approximate, and can dip below zero. */
    if (spf_kernel_skips(event, SPF_NEED_COUNTERS, 0) || bytes < 0)
        return;
    const char *name = names[SPF_MIN((uint64_t)member, SPF_COUNT(names) - 1)];
    spf_kernel_emit(event, (spf_record){.kind = SPF_RECORD_RSS,
                                        .flags = is_current ? SPF_OWN_MEMORY : 0,
                                        .subject = event->task,
                                        .name = name_of(event->sink, name),
                                        .other = mm_id,
                                        .value = bytes});
}

static void emit_for_spans(const spf_kernel_event *event, spf_record record)
{
    record.subject = event->task;
    if (!spf_kernel_skips(event, SPF_NEED_SPANS, 0))
        spf_kernel_emit(event, record);
}

void spf_kernel_work_start(const spf_kernel_event *event, spf_name function)
{
    emit_for_spans(event, (spf_record){.kind = SPF_RECORD_BEGIN,
                                       .name = function,
                                       .category = name_of(event->sink, "workqueue")});
}

void spf_kernel_work_end(const spf_kernel_event *event)
{
    emit_for_spans(
        event, (spf_record){.kind = SPF_RECORD_END, .category = name_of(event->sink, "workqueue")});
}

static void add_int(spf_sink *sink, const char *key, int64_t value)
{
    spf_args_add_int(&sink->args, name_of(sink, key), value);
}

void spf_kernel_binder_send(const spf_kernel_event *event, const spf_binder_transaction *sent)
{
    spf_sink *sink = event->sink;
    if (spf_wants_span_args(sink)) {
        add_int(sink, "transaction id", sent->id);
        add_int(sink, "destination node", sent->node);
        add_int(sink, "destination process", sent->to_pid);
        if (sent->to_tid)
            add_int(sink, "destination thread", sent->to_tid);
        add_int(sink, "flags", sent->flags);
        add_int(sink, "code", sent->code);
    }
    unsigned flags = (sent->is_reply ? SPF_BINDER_REPLY : 0) |
                     (sent->flags & ONE_WAY_FLAG ? SPF_BINDER_ONE_WAY : 0);
    emit_for_spans(event, (spf_record){.kind = SPF_RECORD_BINDER_SEND,
                                       .flags = (uint8_t)flags,
                                       .value = sent->id,
                                       .args = spf_args_finish(&sink->args)});
}

void spf_kernel_binder_receive(const spf_kernel_event *event, int64_t id)
{
    emit_for_spans(event, (spf_record){.kind = SPF_RECORD_BINDER_RECEIVE, .value = id});
}

void spf_kernel_binder_buffer(const spf_kernel_event *event, uint64_t data_size,
                              uint64_t offsets_size)
{
    spf_sink *sink = event->sink;
    if (spf_kernel_skips(event, spf_wants_span_args(sink) ? SPF_NEED_ARGS : 0, 0))
        return;
    add_int(sink, "data size", (int64_t)data_size);
    add_int(sink, "offsets size", (int64_t)offsets_size);
    emit_for_spans(event, (spf_record){.kind = SPF_RECORD_BINDER_BUFFER,
                                       .args = spf_args_finish(&sink->args)});
}

void spf_kernel_binder_lock(const spf_kernel_event *event, spf_binder_lock_step step)
{
    emit_for_spans(event, (spf_record){.kind = SPF_RECORD_BINDER_LOCK, .value = step});
}

void spf_kernel_binder_return(const spf_kernel_event *event, uint32_t command)
{
    /* From the kernel's binder.h. The one for a frozen target of a one-way call ends no span. */
    enum {
        BR_DEAD_REPLY = 0x7205,
        BR_FAILED_REPLY = 0x7211,
        BR_FROZEN_REPLY = 0x7212
    };
    if (command == BR_DEAD_REPLY || command == BR_FAILED_REPLY || command == BR_FROZEN_REPLY)
        emit_for_spans(event, (spf_record){.kind = SPF_RECORD_BINDER_FAILURE});
}

void spf_kernel_raw(const spf_kernel_event *event, spf_name name, spf_args args)
{
    if (!spf_kernel_skips(event, SPF_NEED_EVENTS, 0))
        spf_emit(event->sink, (spf_record){.kind = SPF_RECORD_EVENT,
                                           .ts = event->ts,
                                           .subject = event->task,
                                           .name = name,
                                           .args = args,
                                           .other = SPF_EVENT_KERNEL,
                                           .cpu = event->cpu});
}

void spf_kernel_gap_opens(spf_sink *sink, uint16_t cpu, int64_t ts, int64_t until)
{
    if (ts < until && spf_time_is_in_range(until))
        spf_emit(sink,
                 (spf_record){.kind = SPF_RECORD_GAP_OPENS, .ts = ts, .value = until, .cpu = cpu});
}

void spf_kernel_gap_closes(spf_sink *sink, uint16_t cpu, int64_t ts)
{
    spf_emit(sink, (spf_record){.kind = SPF_RECORD_GAP_CLOSES, .ts = ts, .cpu = cpu});
}

void spf_kernel_lost(spf_sink *sink, unsigned cpu, uint64_t count, spf_place place)
{
    char detail[48];
    snprintf(detail, sizeof detail, "CPU %u%s", cpu, count ? "" : ", gaps of unknown size");
    spf_sink_report(sink, &events_lost, spf_text_of(detail), count ? count : 1, place);
}
