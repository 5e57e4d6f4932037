#include "readers/ftrace/events.h"

#include "readers/ftrace/fields.h"

static bool keep_raw(const spf_text_event *event)
{
    spf_sink *sink = event->kernel.sink;
    bool is_wanted = spf_sink_wants(sink, SPF_NEED_EVENTS);
    spf_kernel_raw(&event->kernel, is_wanted ? spf_sink_name(sink, event->name) : 0,
                   spf_wants_event_fields(sink) ? spf_fields_to_args(sink, event->payload) : NULL);
    return true;
}

/* A task as a payload names it. `whole` runs from the name to the end of the tid. */
typedef struct named_task {
    spf_text whole;
    spf_text comm;
    int64_t tid;
    int64_t priority;
} named_task;

static inline spf_key key_of(const spf_text_event *event, const named_task *task)
{
    spf_sink *sink = event->kernel.sink;
    if (!spf_sink_wants(sink, SPF_NEED_SCHED | SPF_NEED_THREAD_NAMES))
        return 0;
    spf_key *key = spf_memo_slot(event->tasks, task->whole);
    if (!*key)
        *key = spf_task_key(sink, SPF_NO_ID, task->tid, spf_sink_name(sink, spf_trim(task->comm)));
    return *key;
}

/* A name may itself hold the key that follows it, so the last before the priority is the key. */
static bool take_odd_task(spf_text *rest, spf_text pid_key, spf_text priority_key, named_task *task)
{
    spf_text head;
    if (!spf_take_through(rest, priority_key, &head) || !spf_take_int(rest, &task->priority))
        return false;
    spf_text after = head;
    for (spf_text skipped; spf_take_through(&after, pid_key, &skipped);)
        task->comm = spf_text_between(head.data, spf_text_end(skipped));
    if (after.data == head.data || !spf_take_int(&after, &task->tid))
        return false;
    task->whole = spf_text_between(head.data, after.data);
    return true;
}

/* "NAME pid=N prio=N", with the keys given. */
static inline bool take_task(spf_text *rest, spf_text pid_key, spf_text priority_key,
                             named_task *task)
{
    spf_text after = *rest;
    if (!spf_take_through(&after, pid_key, &task->comm) || !spf_take_int(&after, &task->tid) ||
        !spf_starts_with(after, priority_key))
        return take_odd_task(rest, pid_key, priority_key, task);
    task->whole = spf_text_between(task->comm.data, after.data);
    *rest = spf_text_after(after, priority_key.length);
    return spf_take_int(rest, &task->priority);
}

/* trace-cmd's "NAME:N [PRIO]". The name may hold colons and brackets. */
static bool take_short_task(spf_text *rest, named_task *task)
{
    const char *end = spf_text_end(*rest);
    for (const char *colon = rest->data; (colon = spf_scan_to(colon, end, ':')) < end; colon++) {
        spf_text after = spf_text_between(colon + 1, end);
        if (!spf_take_int(&after, &task->tid))
            continue;
        task->whole = spf_text_between(rest->data, after.data);
        task->comm = spf_text_between(rest->data, colon);
        if (spf_take_prefix(&after, SPF_TEXT(" [")) && spf_take_int(&after, &task->priority) &&
            spf_take_prefix(&after, SPF_TEXT("]"))) {
            *rest = after;
            return true;
        }
    }
    return false;
}

/*
 * Text does not say which kernel made a number. But no task is switched out as only K, W or N, so
 * those bits alone are the idle state of 4.14 on, or the preempted flag of one version or another.
 */
static spf_task_state parse_state(spf_text text)
{
    int64_t bits;
    spf_text rest = text;
    if (!text.length || !spf_is_digit(text.data[0]) || !spf_take_long(&rest, &bits) || rest.length)
        return spf_state_from_letters(text);
    if (bits == 0x80)
        return SPF_STATE_IDLE;
    return bits == 0x100 || bits == 0x400 ? SPF_STATE_PREEMPTED : spf_state_raw((uint64_t)bits);
}

/* libtraceevent long printed W for the bit 0x80, which is I alone and K beside D. */
static spf_text respell_short_state(spf_text state)
{
    if (spf_text_equals(state, SPF_TEXT("W")))
        return SPF_TEXT("I");
    return spf_text_equals(state, SPF_TEXT("D|W")) ? SPF_TEXT("D|K") : state;
}

static inline bool split_switch(spf_text rest, named_task *prev, spf_text *state, named_task *next)
{
    spf_text skipped;
    if (!spf_take_prefix(&rest, SPF_TEXT("prev_comm="))) {
        if (!take_short_task(&rest, prev))
            return false;
        *state = respell_short_state(spf_take_word(&rest));
        return spf_take_prefix(&rest, SPF_TEXT(" ==> ")) && take_short_task(&rest, next);
    }
    if (!take_task(&rest, SPF_TEXT(" prev_pid="), SPF_TEXT(" prev_prio="), prev) ||
        !(spf_take_prefix(&rest, SPF_TEXT(" prev_state=")) ||
          spf_take_through(&rest, SPF_TEXT(" prev_state="), &skipped)))
        return false;
    *state = spf_take_word(&rest);
    return (spf_take_prefix(&rest, SPF_TEXT(" ==> next_comm=")) ||
            spf_take_through(&rest, SPF_TEXT(" next_comm="), &skipped)) &&
           take_task(&rest, SPF_TEXT(" next_pid="), SPF_TEXT(" next_prio="), next);
}

static bool read_switch(const spf_text_event *event)
{
    named_task prev;
    named_task next;
    spf_text state;
    if (!split_switch(event->payload, &prev, &state, &next))
        return false;
    spf_kernel_switch(&event->kernel, key_of(event, &prev), (int)prev.priority, parse_state(state),
                      key_of(event, &next), (int)next.priority);
    return true;
}

static bool read_wakeup(const spf_text_event *event)
{
    spf_wakeup_kind kind = event->variant;
    spf_text rest = event->payload;
    named_task woken;
    int64_t target = event->kernel.cpu;
    if (spf_take_prefix(&rest, SPF_TEXT("comm="))) {
        if (!take_task(&rest, SPF_TEXT(" pid="), SPF_TEXT(" prio="), &woken))
            return false;
        spf_take_prefix(&rest, SPF_TEXT(" success=1"));
        if (!spf_take_int_field(&rest, SPF_TEXT(" target_cpu="), &target))
            target = event->kernel.cpu;
    } else {
        if (!take_short_task(&rest, &woken))
            return false;
        const char *cpu = spf_text_find(rest, SPF_TEXT("CPU:"));
        if (cpu && !spf_parse_int(spf_text_between(cpu + 4, spf_text_end(rest)), &target))
            return false;
    }
    spf_kernel_wakeup(&event->kernel, kind, key_of(event, &woken), (int)woken.priority,
                      (unsigned)target);
    return true;
}

static bool read_marker(const spf_text_event *event)
{
    spf_kernel_marker(&event->kernel, event->payload);
    return true;
}

/*
 * A marker is named after the kernel's function that wrote it, as the options sym-offset and
 * sym-addr, a compiler's suffix, or a kernel without symbols may spell that.
 */
static bool read_respelled_marker(const spf_text_event *event)
{
    spf_text rest = event->name.length ? event->name : event->payload;
    if (spf_starts_with(event->name, SPF_TEXT("0x")))
        return read_marker(event);
    if (!spf_take_prefix(&rest, SPF_TEXT("tracing_mark_write")) || !rest.length ||
        !spf_contains(SPF_TEXT("+.$ "), (spf_text){rest.data, 1}))
        return false;
    if (event->name.length)
        return read_marker(event);
    const char *end = spf_text_find(rest, SPF_TEXT(">: "));
    if (end)
        spf_kernel_marker(&event->kernel, spf_text_between(end + 3, spf_text_end(rest)));
    return end != NULL;
}

/* trace-cmd puts the writing function, or its address, before the text. */
static bool read_print(const spf_text_event *event)
{
    spf_text rest = event->payload;
    spf_text word = spf_take_word(&rest);
    bool names_writer =
        spf_text_equals(word, SPF_TEXT("tracing_mark_write:")) ||
        (spf_starts_with(word, SPF_TEXT("0x")) && spf_ends_with(word, SPF_TEXT(":")));
    spf_kernel_marker(&event->kernel, names_writer ? spf_trim_start(rest) : event->payload);
    return true;
}

/* Drivers write markers with trace_printk too. */
static bool read_printk(const spf_text_event *event)
{
    return spf_starts_with(event->payload, SPF_TEXT("tracing_mark_write:")) ? read_print(event)
                                                                            : keep_raw(event);
}

static bool read_cpu_counter(const spf_text_event *event)
{
    spf_track_role role = event->variant;
    int64_t value;
    int64_t cpu;
    if (!spf_int_field(event->payload, SPF_TEXT(" state="), &value) ||
        !spf_int_field(event->payload, SPF_TEXT(" cpu_id="), &cpu))
        return false;
    spf_kernel_cpu_counter(&event->kernel, role, (unsigned)cpu, value);
    return true;
}

static bool read_limits(const spf_text_event *event)
{
    spf_text payload = event->payload;
    int64_t cpu;
    int64_t least;
    int64_t most;
    bool has_least = spf_int_field(payload, SPF_TEXT(" min="), &least) ||
                     spf_int_field(payload, SPF_TEXT(" min_freq="), &least);
    bool has_most = spf_int_field(payload, SPF_TEXT(" max="), &most) ||
                    spf_int_field(payload, SPF_TEXT(" max_freq="), &most);
    if (!spf_int_field(payload, SPF_TEXT(" cpu_id="), &cpu))
        return false;
    if (has_most)
        spf_kernel_cpu_counter(&event->kernel, SPF_ROLE_CPU_MAX_FREQUENCY, (unsigned)cpu, most);
    if (has_least)
        spf_kernel_cpu_counter(&event->kernel, SPF_ROLE_CPU_MIN_FREQUENCY, (unsigned)cpu, least);
    return has_least || has_most;
}

static bool read_clock(const spf_text_event *event)
{
    spf_track_role role = event->variant;
    spf_text rest = event->payload;
    spf_text name;
    int64_t value;
    spf_take_prefix(&rest, SPF_TEXT("name="));
    if (!spf_take_through(&rest, SPF_TEXT(" state="), &name) ||
        !spf_int_field(event->payload, SPF_TEXT(" state="), &value))
        return false;
    spf_kernel_labelled_counter(&event->kernel, role, name, value);
    return true;
}

static bool read_thermal(const spf_text_event *event)
{
    spf_track_role role = event->variant;
    bool is_zone = role == SPF_ROLE_TEMPERATURE;
    spf_text rest = event->payload;
    spf_text name;
    int64_t value;
    spf_text value_key = is_zone ? SPF_TEXT(" temp=") : SPF_TEXT(" target=");
    if (!spf_int_field(rest, value_key, &value) ||
        !spf_take_prefix(&rest, is_zone ? SPF_TEXT("thermal_zone=") : SPF_TEXT("type=")) ||
        !(spf_take_through(&rest, SPF_TEXT(" id="), &name) ||
          spf_take_through(&rest, value_key, &name)))
        return false;
    spf_kernel_labelled_counter(&event->kernel, role, name, value);
    return true;
}

/* Before Linux 6.2 the kind of page is a number, and since then a name. */
static bool read_rss(const spf_text_event *event)
{
    static const char *const types[] = {"MM_FILEPAGES", "MM_ANONPAGES", "MM_SWAPENTS",
                                        "MM_SHMEMPAGES"};
    spf_text payload = event->payload;
    int64_t member = -1;
    spf_text type;
    if (spf_word_field(payload, SPF_TEXT(" type="), &type)) {
        for (size_t i = 0; i < SPF_COUNT(types); i++)
            member = spf_text_equals(type, spf_text_of(types[i])) ? (int64_t)i : member;
    } else if (!spf_int_field(payload, SPF_TEXT(" member="), &member)) {
        return false;
    }
    int64_t size;
    int64_t space;
    int64_t is_current;
    if (!spf_int_field(payload, SPF_TEXT(" size="), &size))
        return false;
    bool names_space = spf_int_field(payload, SPF_TEXT(" mm_id="), &space) &&
                       spf_int_field(payload, SPF_TEXT(" curr="), &is_current);
    spf_kernel_rss(&event->kernel, member, size, names_space ? (uint32_t)space : 0,
                   !names_space || is_current);
    return true;
}

static bool read_work(const spf_text_event *event)
{
    bool is_start = event->variant;
    if (!is_start) {
        spf_kernel_work_end(&event->kernel);
        return true;
    }
    spf_text function;
    const char *found = spf_text_find(event->payload, SPF_TEXT("function "));
    if (found)
        function = spf_text_between(found + strlen("function "), spf_text_end(event->payload));
    else if (!spf_word_field(event->payload, SPF_TEXT(" function="), &function))
        return false;
    spf_kernel_work_start(&event->kernel, spf_sink_name(event->kernel.sink, function));
    return true;
}

static bool read_binder_send(const spf_text_event *event)
{
    spf_text payload = event->payload;
    spf_binder_transaction sent;
    int64_t reply;
    uint64_t flags;
    uint64_t code;
    if (!spf_int_field(payload, SPF_TEXT(" transaction="), &sent.id) ||
        !spf_int_field(payload, SPF_TEXT(" dest_node="), &sent.node) ||
        !spf_int_field(payload, SPF_TEXT(" dest_proc="), &sent.to_pid) ||
        !spf_int_field(payload, SPF_TEXT(" dest_thread="), &sent.to_tid) ||
        !spf_int_field(payload, SPF_TEXT(" reply="), &reply) ||
        !spf_hex_field(payload, SPF_TEXT(" flags="), &flags) ||
        !spf_hex_field(payload, SPF_TEXT(" code="), &code))
        return false;
    sent.is_reply = reply != 0;
    sent.flags = (uint32_t)flags;
    sent.code = (uint32_t)code;
    spf_kernel_binder_send(&event->kernel, &sent);
    return true;
}

static bool read_binder_receive(const spf_text_event *event)
{
    int64_t id;
    if (!spf_int_field(event->payload, SPF_TEXT(" transaction="), &id))
        return false;
    spf_kernel_binder_receive(&event->kernel, id);
    return true;
}

static bool read_binder_buffer(const spf_text_event *event)
{
    int64_t data;
    int64_t offsets;
    if (!spf_int_field(event->payload, SPF_TEXT(" data_size="), &data) ||
        !spf_int_field(event->payload, SPF_TEXT(" offsets_size="), &offsets))
        return false;
    spf_kernel_binder_buffer(&event->kernel, (uint64_t)data, (uint64_t)offsets);
    return true;
}

static bool read_binder_lock(const spf_text_event *event)
{
    spf_binder_lock_step step = event->variant;
    spf_kernel_binder_lock(&event->kernel, step);
    return true;
}

/* The rest stay raw events as well, so fields that cannot be read are no loss. */

static bool read_binder_return(const spf_text_event *event)
{
    uint64_t command;
    if (spf_hex_field(event->payload, SPF_TEXT(" cmd="), &command))
        spf_kernel_binder_return(&event->kernel, (uint32_t)command);
    return keep_raw(event);
}

static bool read_blocked(const spf_text_event *event)
{
    spf_sink *sink = event->kernel.sink;
    int64_t tid;
    int64_t io_wait;
    spf_text caller;
    if (spf_sink_wants(sink, SPF_NEED_STATES) &&
        spf_int_field(event->payload, SPF_TEXT(" pid="), &tid) &&
        spf_int_field(event->payload, SPF_TEXT(" iowait="), &io_wait) &&
        spf_word_field(event->payload, SPF_TEXT(" caller="), &caller))
        spf_kernel_blocked(&event->kernel, spf_task_key(sink, SPF_NO_ID, tid, 0), io_wait,
                           spf_sink_name(sink, caller));
    return keep_raw(event);
}

static bool take_tid(spf_text *rest, int64_t *tid)
{
    return spf_take_prefix(rest, SPF_TEXT("pid=")) && spf_take_int(rest, tid);
}

static bool take_name(spf_text *rest, spf_text key, spf_text next_key, spf_text *comm)
{
    return spf_take_through(rest, key, comm) && spf_take_through(rest, next_key, comm);
}

static bool read_new_task(const spf_text_event *event)
{
    spf_text rest = event->payload;
    int64_t tid;
    spf_text comm;
    uint64_t flags;
    if (take_tid(&rest, &tid) &&
        take_name(&rest, SPF_TEXT(" comm="), SPF_TEXT(" clone_flags="), &comm) &&
        spf_take_hex(&rest, &flags))
        spf_kernel_new_task(&event->kernel, tid, spf_sink_name(event->kernel.sink, comm), flags);
    return keep_raw(event);
}

static bool read_rename(const spf_text_event *event)
{
    spf_text rest = event->payload;
    int64_t tid = 0;
    spf_text comm;
    keep_raw(event);
    if ((spf_starts_with(rest, SPF_TEXT("oldcomm=")) || take_tid(&rest, &tid)) &&
        take_name(&rest, SPF_TEXT(" newcomm="), SPF_TEXT(" oom_score_adj="), &comm))
        spf_kernel_rename(&event->kernel, tid, spf_sink_name(event->kernel.sink, comm));
    return true;
}

static bool read_task_freed(const spf_text_event *event)
{
    spf_text rest = event->payload;
    named_task freed;
    keep_raw(event);
    if (take_task(&rest, SPF_TEXT(" pid="), SPF_TEXT(" prio="), &freed))
        spf_kernel_task_freed(&event->kernel, freed.tid);
    return true;
}

#define EVENT(name, read, variant)       \
    {                                    \
        SPF_LITERAL(name), read, variant \
    }

static const struct {
    spf_text name;
    bool (*read)(const spf_text_event *event);
    unsigned variant;
} known_events[] = {
    EVENT("sched_wakeup", read_wakeup, SPF_SCHED_WAKEUP),
    EVENT("sched_waking", read_wakeup, SPF_SCHED_WAKING),
    EVENT("cpu_idle", read_cpu_counter, SPF_ROLE_CPU_IDLE),
    EVENT("0", read_marker, 0),
    EVENT("print", read_print, 0),
    EVENT("sched_wakeup_new", read_wakeup, SPF_SCHED_WAKEUP_NEW),
    EVENT("sched_blocked_reason", read_blocked, 0),
    EVENT("cpu_frequency", read_cpu_counter, SPF_ROLE_CPU_FREQUENCY),
    EVENT("cpu_frequency_limits", read_limits, 0),
    EVENT("clock_set_rate", read_clock, SPF_ROLE_CLOCK_RATE),
    EVENT("clock_enable", read_clock, SPF_ROLE_CLOCK_STATE),
    EVENT("clock_disable", read_clock, SPF_ROLE_CLOCK_STATE),
    EVENT("thermal_temperature", read_thermal, SPF_ROLE_TEMPERATURE),
    EVENT("cdev_update", read_thermal, SPF_ROLE_COOLING),
    EVENT("rss_stat", read_rss, 0),
    EVENT("workqueue_execute_start", read_work, true),
    EVENT("workqueue_execute_end", read_work, false),
    EVENT("binder_transaction", read_binder_send, 0),
    EVENT("binder_transaction_received", read_binder_receive, 0),
    EVENT("binder_transaction_alloc_buf", read_binder_buffer, 0),
    EVENT("binder_return", read_binder_return, 0),
    EVENT("binder_lock", read_binder_lock, SPF_BINDER_LOCK),
    EVENT("binder_locked", read_binder_lock, SPF_BINDER_LOCKED),
    EVENT("binder_unlock", read_binder_lock, SPF_BINDER_UNLOCK),
    EVENT("task_newtask", read_new_task, 0),
    EVENT("task_rename", read_rename, 0),
    EVENT("sched_process_free", read_task_freed, 0),
    EVENT("bprint", read_printk, 0),
    EVENT("bputs", read_printk, 0),
};

static bool has_free_text(spf_text name)
{
    for (size_t i = 0; i < SPF_COUNT(known_events); i++)
        if (spf_text_equals(name, known_events[i].name))
            return known_events[i].read == read_marker || known_events[i].read == read_print ||
                   known_events[i].read == read_printk;
    return name.length && !spf_text_equals(name, SPF_TEXT("sched_switch"));
}

spf_sequel spf_sequel_of(spf_text name, spf_text payload)
{
    spf_text rest = payload;
    if (spf_text_equals(spf_take_word(&rest), SPF_TEXT("tracing_mark_write:")))
        payload = spf_trim_start(rest);
    if (!spf_text_equals(payload, SPF_TEXT("E")) && (payload.length < 2 || payload.data[1] != '|'))
        return has_free_text(name) ? SPF_SEQUEL_ANY : SPF_SEQUEL_NONE;
    /* These markers end in their name, and few names have line breaks. */
    bool ends_in_name = spf_contains(SPF_TEXT("BIN"), (spf_text){payload.data, 1});
    return ends_in_name ? SPF_SEQUEL_INDENTED : SPF_SEQUEL_NONE;
}

bool spf_read_text_event(spf_text_event *event)
{
    if (spf_kernel_has_pairs(event->kernel.sink))
        spf_pair_text_event(event);
    /* These two are most lines of most captures. Drivers prefix the second with their name. */
    if (spf_text_equals(event->name, SPF_TEXT("sched_switch")))
        return read_switch(event);
    if (spf_ends_with(event->name, SPF_TEXT("tracing_mark_write")))
        return read_marker(event);
    for (size_t i = 0; i < SPF_COUNT(known_events); i++) {
        if (spf_text_equals(event->name, known_events[i].name)) {
            event->variant = known_events[i].variant;
            return known_events[i].read(event);
        }
    }
    return read_respelled_marker(event) || spf_read_tracer_event(event) ||
           (event->name.length && keep_raw(event));
}
