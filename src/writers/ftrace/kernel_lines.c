#include "writers/ftrace/kernel_lines.h"

static inline char *put_comm(const spf_ftrace_style *style, char *at, uint32_t thread, unsigned cpu)
{
    if (style->ids->threads[thread].tid == 0)
        return spf_ftrace_put_field(at, SPF_TEXT("swapper/"), cpu);
    return spf_put_text(at, spf_ftrace_task_name(style, thread));
}

/* The thread's name at the time, unless a reader would then take it for its last. */
static const spf_string *earlier_comm(const spf_trace *trace, const spf_sched *slice)
{
    const spf_thread *thread = &trace->threads.items[slice->thread];
    bool differs = slice->comm && slice->comm != thread->name && !thread->is_idle;
    return differs && thread->name_rank <= SPF_RANK_KERNEL ? spf_trace_string(trace, slice->comm)
                                                           : NULL;
}

static char *put_prev_state(char *at, const spf_sched *slice)
{
    char *end = spf_put_state(at, slice->prev_state);
    if (end == at)
        *end++ = slice->prev_thread ? '?' : 'R';
    return end;
}

void spf_ftrace_add_switch(spf_ftrace_pen *pen, const spf_sched *slice)
{
    const spf_ftrace_style *style = pen->style;
    const spf_string *comm = earlier_comm(style->trace, slice);
    char *at = spf_ftrace_begin_line(pen, slice->ts, slice->prev_thread, slice->cpu,
                                     comm ? comm->length : 0);
    if (!at)
        return;
    at = spf_put_text(at, SPF_TEXT("sched_switch: prev_comm="));
    at = put_comm(style, at, slice->prev_thread, slice->cpu);
    at = spf_ftrace_put_field(at, SPF_TEXT(" prev_pid="),
                              style->ids->threads[slice->prev_thread].tid);
    at = spf_ftrace_put_field(at, SPF_TEXT(" prev_prio="), slice->prev_priority);
    at = put_prev_state(spf_put_text(at, SPF_TEXT(" prev_state=")), slice);
    at = spf_put_text(at, SPF_TEXT(" ==> next_comm="));
    at = comm ? spf_ftrace_put_name(pen, at, comm, SPF_IN_TASK_NAME)
              : put_comm(style, at, slice->thread, slice->cpu);
    at = spf_ftrace_put_field(at, SPF_TEXT(" next_pid="), style->ids->threads[slice->thread].tid);
    spf_ftrace_end_line(pen, spf_ftrace_put_field(at, SPF_TEXT(" next_prio="), slice->priority));
}

void spf_ftrace_add_wakeup(spf_ftrace_pen *pen, const spf_wakeup *wakeup)
{
    char *at = spf_ftrace_begin_line(pen, wakeup->ts, wakeup->waker, wakeup->cpu, 0);
    if (!at)
        return;
    if (wakeup->kind == SPF_SCHED_WAKING)
        at = spf_put_text(at, SPF_TEXT("sched_waking: comm="));
    else if (wakeup->kind == SPF_SCHED_WAKEUP)
        at = spf_put_text(at, SPF_TEXT("sched_wakeup: comm="));
    else
        at = spf_put_text(at, SPF_TEXT("sched_wakeup_new: comm="));
    unsigned target = wakeup->target_cpu == SPF_NO_CPU ? wakeup->cpu : wakeup->target_cpu;
    at = put_comm(pen->style, at, wakeup->thread, target);
    at = spf_ftrace_put_field(at, SPF_TEXT(" pid="), pen->style->ids->threads[wakeup->thread].tid);
    at = spf_ftrace_put_field(at, SPF_TEXT(" prio="), wakeup->priority);
    at = spf_put_text(at, SPF_TEXT(" target_cpu="));
    spf_ftrace_end_line(pen, spf_ftrace_put_cpu(at, target));
}

/* A line is the start, the track's label, the value's key, the value and maybe the CPU. */
typedef struct counter_form {
    spf_text start;
    spf_text key;
    bool has_cpu;
} counter_form;

static const counter_form counter_forms[] = {
    [SPF_ROLE_CPU_FREQUENCY] = {SPF_LITERAL("cpu_frequency:"), SPF_LITERAL(" state="), true},
    [SPF_ROLE_CPU_IDLE] = {SPF_LITERAL("cpu_idle:"), SPF_LITERAL(" state="), true},
    [SPF_ROLE_CPU_MIN_FREQUENCY] = {SPF_LITERAL("cpu_frequency_limits:"), SPF_LITERAL(" min="),
                                    true},
    [SPF_ROLE_CPU_MAX_FREQUENCY] = {SPF_LITERAL("cpu_frequency_limits:"), SPF_LITERAL(" max="),
                                    true},
    [SPF_ROLE_CLOCK_RATE] = {SPF_LITERAL("clock_set_rate: "), SPF_LITERAL(" state="), true},
    [SPF_ROLE_CLOCK_STATE] = {SPF_LITERAL("clock_enable: "), SPF_LITERAL(" state="), true},
    [SPF_ROLE_TEMPERATURE] = {SPF_LITERAL("thermal_temperature: thermal_zone="),
                              SPF_LITERAL(" temp="), false},
    [SPF_ROLE_COOLING] = {SPF_LITERAL("cdev_update: type="), SPF_LITERAL(" target="), false},
};

bool spf_ftrace_is_kernel_counter(const spf_track *track)
{
    if (track->role == SPF_ROLE_PLAIN || track->role >= SPF_COUNT(counter_forms))
        return false;
    return spf_ftrace_has_label(track) ? track->label != 0 : track->cpu != SPF_NO_CPU;
}

void spf_ftrace_add_kernel_counter(spf_ftrace_pen *pen, const spf_counter *sample)
{
    const spf_track *track = &pen->style->trace->tracks.items[sample->track];
    const spf_string *label = spf_trace_string(pen->style->trace, track->label);
    unsigned cpu = track->cpu == SPF_NO_CPU ? 0 : track->cpu;
    int64_t value;
    if (!spf_ftrace_whole_value(pen, sample, &value))
        return;
    char *at = spf_ftrace_begin_line(pen, sample->ts, 0, cpu, label->length);
    if (!at)
        return;
    const counter_form *form = &counter_forms[track->role];
    if (track->role == SPF_ROLE_CLOCK_STATE && value == 0)
        at = spf_put_text(at, SPF_TEXT("clock_disable: "));
    else
        at = spf_put_text(at, form->start);
    if (spf_ftrace_has_label(track))
        at = spf_ftrace_put_name(pen, at, label, SPF_IN_WORD);
    at = spf_ftrace_put_field(at, form->key, value);
    spf_ftrace_end_line(pen,
                        form->has_cpu ? spf_ftrace_put_field(at, SPF_TEXT(" cpu_id="), cpu) : at);
}

static char *put_value(spf_ftrace_pen *pen, char *at, const spf_arg *arg)
{
    switch (arg->type) {
    case SPF_ARG_BOOL:
    case SPF_ARG_INT:
        return spf_put_int(at, arg->integer);
    case SPF_ARG_UINT:
        return spf_put_uint(at, arg->natural);
    case SPF_ARG_POINTER:
        return spf_put_hex(at, arg->natural);
    case SPF_ARG_REAL:
        return spf_put_real(at, arg->real);
    case SPF_ARG_STRING:
    case SPF_ARG_JSON:
        return spf_ftrace_put_text(pen, at, spf_trim_end(arg->text), arg->traits, SPF_IN_PAYLOAD);
    default:
        return at;
    }
}

static bool is_free_text(const spf_trace *trace, const spf_arg *arg)
{
    return spf_text_equals(spf_trace_text(trace, arg->key), SPF_TEXT(SPF_FREE_TEXT_KEY));
}

/* Returns the key. Readers need these fields of a binary capture as the kernel would print them. */
static spf_text as_printed(spf_text key, spf_arg *arg)
{
    if (arg->type == SPF_ARG_UINT &&
        (spf_text_equals(key, SPF_TEXT("clone_flags")) || spf_text_equals(key, SPF_TEXT("cmd"))))
        arg->type = SPF_ARG_POINTER;
    return spf_text_equals(key, SPF_TEXT("io_wait")) ? SPF_TEXT("iowait") : key;
}

static void add_fields(spf_ftrace_pen *pen, spf_args args)
{
    const spf_trace *trace = pen->style->trace;
    spf_arg arg;
    for (bool is_first = true; spf_args_next(&args, trace->strings, &arg); is_first = false) {
        if (arg.type == SPF_ARG_BYTES) {
            pen->losses[SPF_LOST_FIELDS]++;
            continue;
        }
        const spf_string *key = spf_trace_string(trace, arg.key);
        bool is_text = arg.type == SPF_ARG_STRING || arg.type == SPF_ARG_JSON;
        size_t length = key->length + (is_text ? arg.text.length : 0);
        char *at = spf_buffer_reserve(pen->out, 2 * length + SPF_FTRACE_LINE_ROOM);
        if (!at)
            return;
        *at++ = ' ';
        if (!is_first || !is_free_text(trace, &arg)) {
            at = spf_ftrace_put_text(pen, at, as_printed(spf_string_text(key), &arg), key->traits,
                                     SPF_IN_PAYLOAD);
            *at++ = '=';
        }
        spf_buffer_advance(pen->out, put_value(pen, at, &arg));
    }
}

/*
 * Readers turn these into spans, counters and scheduling. One that stayed raw, such as a switch
 * from before every CPU was recording, must stay so.
 */
static bool would_gain_meaning(const spf_trace *trace, const spf_event *event, spf_text name)
{
    static const spf_text meaningful[] = {
        SPF_LITERAL("print"),
        SPF_LITERAL("0"),
        SPF_LITERAL("sched_switch"),
        SPF_LITERAL("sched_waking"),
        SPF_LITERAL("sched_wakeup"),
        SPF_LITERAL("sched_wakeup_new"),
        SPF_LITERAL("cpu_frequency"),
        SPF_LITERAL("cpu_frequency_limits"),
        SPF_LITERAL("cpu_idle"),
        SPF_LITERAL("clock_set_rate"),
        SPF_LITERAL("clock_enable"),
        SPF_LITERAL("clock_disable"),
        SPF_LITERAL("thermal_temperature"),
        SPF_LITERAL("cdev_update"),
        SPF_LITERAL("rss_stat"),
        SPF_LITERAL("workqueue_execute_start"),
        SPF_LITERAL("workqueue_execute_end"),
        SPF_LITERAL("binder_transaction"),
        SPF_LITERAL("binder_transaction_received"),
        SPF_LITERAL("binder_transaction_alloc_buf"),
        SPF_LITERAL("binder_lock"),
        SPF_LITERAL("binder_locked"),
        SPF_LITERAL("binder_unlock"),
    };
    if (!spf_ends_with(name, SPF_TEXT("tracing_mark_write")))
        return spf_index_of_text(name, meaningful, SPF_COUNT(meaningful)) < SPF_COUNT(meaningful);
    spf_args args = event->args;
    spf_arg arg;
    return !spf_args_next(&args, trace->strings, &arg) || arg.type != SPF_ARG_STRING ||
           !is_free_text(trace, &arg) ||
           !spf_starts_with(arg.text, SPF_TEXT("trace_event_clock_sync:"));
}

/* It is judged as readers will see it: made harmless, and only up to a colon. */
static char *put_event_name(spf_ftrace_pen *pen, char *at, const spf_event *event, spf_text name)
{
    const spf_text prefix = SPF_TEXT("raw_");
    char *end = spf_ftrace_put_risky(pen, at, name, SPF_IN_WORD);
    spf_text rest = spf_text_between(at, end);
    spf_text seen = spf_take_until(&rest, ':');
    if (!would_gain_meaning(pen->style->trace, event, seen))
        return end;
    pen->losses[SPF_LOST_EVENT_NAME]++;
    /* A marker is known by its name's end. */
    if (spf_ends_with(seen, SPF_TEXT("tracing_mark_write"))) {
        memmove(at + seen.length + 1, at + seen.length, (size_t)(end++ - at) - seen.length);
        at[seen.length] = '_';
    }
    memmove(at + prefix.length, at, (size_t)(end - at));
    spf_put_text(at, prefix);
    return end + prefix.length;
}

void spf_ftrace_add_event(spf_ftrace_pen *pen, const spf_event *event)
{
    const spf_trace *trace = pen->style->trace;
    spf_text name = event->name ? spf_trace_text(trace, event->name) : SPF_TEXT("unnamed");
    char *at = spf_ftrace_begin_line(pen, event->ts, event->thread, event->cpu, name.length);
    if (!at)
        return;
    bool is_log = event->domain == SPF_EVENT_LOG;
    at = is_log ? spf_ftrace_put_risky(pen, spf_put_text(at, SPF_TEXT("android_log: tag=")), name,
                                       SPF_IN_PAYLOAD)
                : put_event_name(pen, at, event, name);
    *at = ':';
    spf_buffer_advance(pen->out, at + !is_log);
    add_fields(pen, event->args);
    if (!pen->out->failed)
        spf_ftrace_end_line(pen, pen->out->data + pen->out->length);
}
