/* System calls, interrupts, the function tracer and stack traces, in each tool's spelling. */
#include "readers/ftrace/events.h"
#include "readers/ftrace/fields.h"

static spf_text without_brackets(spf_text text)
{
    if (spf_ends_with(text, SPF_TEXT(")")) && spf_take_prefix(&text, SPF_TEXT("(")))
        text.length--;
    return text;
}

/* New kernels print the string behind a pointer, in quotes but with no escapes. */
static spf_text take_argument(spf_text *text)
{
    spf_text all = *text;
    spf_text argument = spf_take_until(text, ',');
    const char *quote = memchr(argument.data, '"', argument.length);
    if (!quote)
        return argument;
    const char *end =
        spf_text_find(spf_text_between(quote + 1, spf_text_end(all)), SPF_TEXT("\", "));
    *text = end ? spf_text_between(end + 2, spf_text_end(all)) : SPF_TEXT("");
    return end ? spf_text_between(all.data, end + 1) : all;
}

/* "fd: 3, buf: 7ffd0", or fields. The kernel's numbers here are hex, with or without "0x". */
static spf_args syscall_args(spf_sink *sink, spf_text text)
{
    if (!spf_wants_span_args(sink) || !text.length)
        return NULL;
    if (!memchr(text.data, ':', text.length))
        return spf_fields_to_args(sink, text);
    while (text.length) {
        spf_text value = spf_trim(take_argument(&text));
        spf_name key = spf_sink_name(sink, spf_take_until(&value, ':'));
        spf_text rest = value = spf_trim(value);
        uint64_t number;
        if (spf_take_hex(&rest, &number) && !rest.length)
            spf_args_add_natural(&sink->args, key, SPF_ARG_UINT, number);
        else
            spf_args_add_text(&sink->args, key, SPF_ARG_STRING, value);
    }
    return spf_args_finish(&sink->args);
}

/* "(3, 7ffd0, ...)" in hex, or "[3,524240,...]". */
static spf_args register_args(spf_sink *sink, spf_text text)
{
    if (!spf_wants_span_args(sink))
        return NULL;
    bool is_hex = spf_take_prefix(&text, SPF_TEXT("("));
    if (!is_hex && !spf_take_prefix(&text, SPF_TEXT("args=[")))
        return NULL;
    char list[8 * SPF_NUMBER_ROOM];
    char *at = list;
    uint64_t value;
    for (int i = 0; i < 6 && (is_hex ? spf_take_hex(&text, &value) : spf_take_uint(&text, &value));
         i++) {
        *at++ = i ? ',' : '[';
        at = spf_put_uint(at, value);
        spf_take_prefix(&text, SPF_TEXT(","));
        text = spf_trim_start(text);
    }
    *at++ = ']';
    if (at > list + 1)
        spf_args_add_text(&sink->args, spf_sink_name(sink, SPF_TEXT("args")), SPF_ARG_JSON,
                          spf_text_between(list, at));
    return spf_args_finish(&sink->args);
}

/* "NR 59 (...)" and "NR 59 = 0", or "id=59 args=[...]" and "id=59 ret=0". */
static bool read_numbered_syscall(const spf_text_event *event, bool is_entry)
{
    spf_text rest = event->payload;
    int64_t number;
    int64_t result;
    if (!(spf_take_prefix(&rest, SPF_TEXT("NR ")) || spf_take_prefix(&rest, SPF_TEXT("id="))) ||
        !spf_take_long(&rest, &number))
        return false;
    if (is_entry) {
        spf_syscall_enter(event->syscalls, &event->kernel, number,
                          register_args(event->kernel.sink, spf_trim_start(rest)));
        return true;
    }
    spf_take_until(&rest, '=');
    rest = spf_trim_start(rest);
    if (!spf_take_long(&rest, &result))
        return false;
    spf_syscall_exit(event->syscalls, &event->kernel, number, result);
    return true;
}

static bool enter_syscall(const spf_text_event *event, spf_text call, spf_text arguments)
{
    spf_kernel_syscall_enter(&event->kernel, call,
                             syscall_args(event->kernel.sink, without_brackets(arguments)));
    return true;
}

static bool exit_syscall(const spf_text_event *event, spf_text call, spf_text text)
{
    int64_t result;
    spf_word_field(text, SPF_TEXT(" ret="), &text);
    if (!spf_take_long(&text, &result))
        return false;
    spf_kernel_syscall_exit(&event->kernel, call, result);
    return true;
}

/* The kernel's "sys_read(fd: 3)" and "sys_read -> 0x1", less the "sys_". */
static bool read_bare_syscall(const spf_text_event *event, spf_text text)
{
    size_t length = 0;
    while (length < text.length && text.data[length] != '(' && text.data[length] != ' ')
        length++;
    spf_text call = {text.data, length};
    spf_text rest = spf_text_after(text, length);
    if (spf_starts_with(rest, SPF_TEXT("(")) && !spf_contains(rest, SPF_TEXT(") <-")))
        return enter_syscall(event, call, rest);
    return spf_take_prefix(&rest, SPF_TEXT(" -> ")) && exit_syscall(event, call, rest);
}

static bool read_syscall(const spf_text_event *event, spf_text name)
{
    bool is_entry = spf_take_prefix(&name, SPF_TEXT("enter"));
    if (!is_entry && !spf_take_prefix(&name, SPF_TEXT("exit")))
        return false;
    if (!name.length)
        return read_numbered_syscall(event, is_entry);
    return spf_take_prefix(&name, SPF_TEXT("_")) &&
           (is_entry ? enter_syscall : exit_syscall)(event, name, event->payload);
}

static bool read_irq(const spf_text_event *event, bool is_entry)
{
    spf_text rest = event->payload;
    int64_t irq;
    if (!spf_take_int_field(&rest, SPF_TEXT("irq="), &irq))
        return false;
    /* Before Linux 2.6.33 the keys were "handler" and "return". */
    spf_take_until(&rest, '=');
    if (is_entry)
        spf_kernel_irq_enter(&event->kernel, irq, rest);
    else
        spf_kernel_irq_exit(&event->kernel, spf_text_equals(rest, SPF_TEXT("handled")) ||
                                                spf_text_equals(rest, SPF_TEXT("1")));
    return true;
}

static bool read_interrupt(const spf_text_event *event, spf_text kind, bool is_entry)
{
    int64_t vector;
    if (spf_text_equals(kind, SPF_TEXT("irq_handler")))
        return read_irq(event, is_entry);
    if (spf_text_equals(kind, SPF_TEXT("softirq")))
        return spf_int_field(event->payload, SPF_TEXT(" vec="), &vector) &&
               spf_kernel_softirq(&event->kernel, (uint64_t)vector, is_entry);
    if (!spf_text_equals(kind, SPF_TEXT("local_timer")))
        return false;
    spf_kernel_local_timer(&event->kernel, is_entry);
    return true;
}

/* The kernel's "callee <-caller"; trace-cmd's "callee <-- caller" or "callee"; or fields. */
static bool read_function(const spf_text_event *event)
{
    spf_text callee = event->payload;
    spf_text caller = SPF_TEXT("");
    const char *arrow = spf_text_find(callee, SPF_TEXT(" <-"));
    if (arrow) {
        caller = spf_text_between(arrow + 3, spf_text_end(callee));
        spf_take_prefix(&caller, SPF_TEXT("- "));
        callee = spf_text_between(callee.data, arrow);
    } else if (!event->name.length) {
        return false;
    } else if (spf_word_field(event->payload, SPF_TEXT(" ip="), &callee)) {
        spf_word_field(event->payload, SPF_TEXT(" parent_ip="), &caller);
    }
    spf_sink *sink = event->kernel.sink;
    spf_kernel_function(&event->kernel, spf_sink_name(sink, spf_take_until(&callee, '(')),
                        spf_sink_name(sink, caller));
    return true;
}

/* Each line is "=> function", to which trace-cmd adds " (address)". */
static void join_frames(spf_text lines, spf_buffer *out)
{
    char ending = memchr(lines.data, '\n', lines.length) ? '\n' : '\r';
    while (lines.length) {
        spf_text frame = spf_trim(spf_take_until(&lines, ending));
        if (!spf_take_prefix(&frame, SPF_TEXT("=> ")))
            continue;
        if (out->length)
            spf_buffer_add(out, SPF_TEXT("<-"));
        spf_buffer_add(out, spf_trim(spf_take_until(&frame, '(')));
    }
}

static bool read_stack(const spf_text_event *event)
{
    spf_sink *sink = event->kernel.sink;
    if (spf_wants_event_fields(sink)) {
        spf_buffer frames = {0};
        join_frames(event->frames, &frames);
        if (frames.failed)
            spf_sink_fail_memory(sink);
        spf_args_add_name(&sink->args, spf_sink_name(sink, SPF_TEXT("frames")), SPF_ARG_STRING,
                          spf_sink_name(sink, spf_buffer_text(&frames)));
        spf_buffer_free(&frames);
    }
    spf_text name = spf_starts_with(event->payload, SPF_TEXT("<user")) ? SPF_TEXT("user_stack")
                                                                       : SPF_TEXT("kernel_stack");
    spf_kernel_raw(&event->kernel, spf_sink_name(sink, name), spf_args_finish(&sink->args));
    return true;
}

bool spf_read_tracer_event(const spf_text_event *event)
{
    spf_text name = event->name;
    spf_text payload = event->payload;
    if (spf_starts_with(payload, SPF_TEXT("<stack trace")) ||
        spf_starts_with(payload, SPF_TEXT("<user stack trace")))
        return read_stack(event);
    if (!name.length)
        return (spf_take_prefix(&payload, SPF_TEXT("sys_")) && read_bare_syscall(event, payload)) ||
               read_function(event);
    if (spf_take_prefix(&name, SPF_TEXT("sys_")))
        return read_syscall(event, name);
    if (spf_ends_with(name, SPF_TEXT("_entry")))
        return read_interrupt(event, (spf_text){name.data, name.length - strlen("_entry")}, true);
    if (spf_ends_with(name, SPF_TEXT("_exit")))
        return read_interrupt(event, (spf_text){name.data, name.length - strlen("_exit")}, false);
    return spf_text_equals(name, SPF_TEXT("function")) && read_function(event);
}
