/* System calls, interrupts and function calls. Spans and tracks have Perfetto's names. */
#include "base/number.h"
#include "readers/kernel.h"

#define MAX_NAME ((size_t)200)

static spf_name name_between(spf_sink *sink, spf_text before, spf_text middle, spf_text after)
{
    char name[MAX_NAME + 32];
    middle.length = SPF_MIN(middle.length, MAX_NAME);
    char *end = spf_put_text(spf_put_text(spf_put_text(name, before), middle), after);
    return spf_sink_name(sink, spf_text_between(name, end));
}

static spf_key cpu_track(spf_sink *sink, spf_text name, unsigned cpu)
{
    char digits[SPF_NUMBER_ROOM];
    spf_text number = spf_text_between(digits, spf_put_uint(digits, cpu));
    return spf_track_key(sink, 0, name_between(sink, name, SPF_TEXT(" Cpu "), number));
}

/* A track beside the task's own. Each CPU has its own idle task, though they share a tid. */
static spf_key side_track(spf_sink *sink, spf_key task, unsigned cpu, spf_text name)
{
    if (task && spf_key_spec_of(sink->ingest, task)->id != 0)
        return spf_track_key(sink, task, spf_sink_name(sink, name));
    return cpu_track(sink, name, cpu);
}

static spf_args int_arg(spf_sink *sink, spf_text key, int64_t value)
{
    if (!spf_wants_span_args(sink))
        return NULL;
    spf_args_add_int(&sink->args, spf_sink_name(sink, key), value);
    return spf_args_finish(&sink->args);
}

static spf_args name_arg(spf_sink *sink, spf_text key, spf_name value)
{
    if (!value || !spf_wants_span_args(sink))
        return NULL;
    spf_args_add_name(&sink->args, spf_sink_name(sink, key), SPF_ARG_STRING, value);
    return spf_args_finish(&sink->args);
}

static bool skips(const spf_kernel_event *event)
{
    return spf_kernel_skips(event, SPF_NEED_SPANS, 0);
}

/* Markers are written inside `write`, and binder's spans cross `ioctl`, so these need a track. */
static void emit_syscall(const spf_kernel_event *event, spf_record record)
{
    spf_kernel_mention(event);
    record.subject = side_track(event->sink, event->task, event->cpu, SPF_TEXT("System calls"));
    spf_kernel_emit(event, record);
}

static bool never_returns(spf_text call)
{
    return spf_text_equals(call, SPF_TEXT("rt_sigreturn")) ||
           spf_text_equals(call, SPF_TEXT("sigreturn"));
}

void spf_kernel_syscall_enter(const spf_kernel_event *event, spf_text call, spf_args args)
{
    if (!skips(event))
        emit_syscall(
            event,
            (spf_record){.kind = never_returns(call) ? SPF_RECORD_INSTANT : SPF_RECORD_BEGIN,
                         .name = name_between(event->sink, SPF_TEXT("sys_"), call, SPF_TEXT("")),
                         .args = args});
}

void spf_kernel_syscall_exit(const spf_kernel_event *event, spf_text call, int64_t result)
{
    if (!spf_kernel_skips(event, never_returns(call) ? 0 : SPF_NEED_SPANS, 0))
        emit_syscall(event, (spf_record){.kind = SPF_RECORD_END,
                                         .args = int_arg(event->sink, SPF_TEXT("ret"), result)});
}

/* No name means an end. */
static void emit_interrupt(const spf_kernel_event *event, spf_text track, spf_name name,
                           spf_args args)
{
    spf_sink *sink = event->sink;
    spf_kernel_mention(event);
    spf_kernel_emit(event, (spf_record){.kind = name ? SPF_RECORD_BEGIN : SPF_RECORD_END,
                                        .flags = SPF_STAYS_ON_CPU,
                                        .cpu = event->cpu,
                                        .subject = cpu_track(sink, track, event->cpu),
                                        .name = name,
                                        .category = spf_sink_name(sink, SPF_TEXT("irq")),
                                        .args = args});
}

#define IRQ_TRACK SPF_TEXT("Irq")

void spf_kernel_irq_enter(const spf_kernel_event *event, int64_t irq, spf_text handler)
{
    spf_sink *sink = event->sink;
    if (!skips(event))
        emit_interrupt(event, IRQ_TRACK,
                       name_between(sink, SPF_TEXT("IRQ ("), handler, SPF_TEXT(")")),
                       int_arg(sink, SPF_TEXT("irq"), irq));
}

void spf_kernel_irq_exit(const spf_kernel_event *event, bool is_handled)
{
    spf_sink *sink = event->sink;
    spf_text result = is_handled ? SPF_TEXT("handled") : SPF_TEXT("unhandled");
    if (!skips(event))
        emit_interrupt(event, IRQ_TRACK, 0,
                       name_arg(sink, SPF_TEXT("ret"), spf_sink_name(sink, result)));
}

void spf_kernel_local_timer(const spf_kernel_event *event, bool is_entry)
{
    if (!skips(event))
        emit_interrupt(event, IRQ_TRACK,
                       is_entry ? spf_sink_name(event->sink, SPF_TEXT("IRQ (LocalTimer)")) : 0,
                       NULL);
}

bool spf_kernel_softirq(const spf_kernel_event *event, uint64_t vector, bool is_entry)
{
    static const char actions[][16] = {"HI",           "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                       "BLOCK_IOPOLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};
    spf_sink *sink = event->sink;
    if (vector >= SPF_COUNT(actions))
        return false;
    if (!skips(event))
        emit_interrupt(event, SPF_TEXT("SoftIrq"),
                       is_entry ? spf_sink_name(sink, spf_text_of(actions[vector])) : 0,
                       is_entry ? int_arg(sink, SPF_TEXT("vec"), (int64_t)vector) : NULL);
    return true;
}

spf_key spf_call_track(spf_sink *sink, spf_key task, unsigned cpu)
{
    return side_track(sink, task, cpu, SPF_TEXT("Funcgraph"));
}

void spf_kernel_call_edge(const spf_kernel_event *event, spf_name function, bool is_entry)
{
    if (!skips(event))
        spf_kernel_emit(
            event, (spf_record){.kind = is_entry ? SPF_RECORD_BEGIN : SPF_RECORD_END,
                                .subject = spf_call_track(event->sink, event->task, event->cpu),
                                .name = function});
}

void spf_kernel_function(const spf_kernel_event *event, spf_name function, spf_name caller)
{
    spf_sink *sink = event->sink;
    if (skips(event))
        return;
    spf_kernel_mention(event);
    spf_key track = side_track(sink, event->task, event->cpu, SPF_TEXT("Functions"));
    spf_kernel_emit(event, (spf_record){.kind = SPF_RECORD_INSTANT,
                                        .subject = track,
                                        .name = function,
                                        .args = name_arg(sink, SPF_TEXT("caller"), caller)});
}
