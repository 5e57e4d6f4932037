/* Ftrace text, as the kernel, atrace and trace-cmd print it. */
#include "readers/ftrace/reader.h"

#include "base/number.h"
#include "readers/ftrace/events.h"
#include "readers/ftrace/line.h"
#include "readers/lines.h"

static const spf_diagnostic_kind line_unreadable = {
    "line_unreadable", SPF_DAMAGE,
    "A line fits no known layout, or lacks a field that its event must have. It was skipped."};

static const spf_diagnostic_kind text_before_events = {
    "text_before_capture", SPF_NOTE,
    "Lines above the capture, such as a console's output, were skipped."};

static const spf_diagnostic_kind events_overwritten = {
    "kernel_events_overwritten", SPF_NOTE,
    "The kernel's buffer wrapped, so the oldest events are missing, and CPUs start at different "
    "times. Record with a larger buffer (atrace -b, trace-cmd -b, or buffer_size_kb)."};

static const spf_diagnostic_kind time_in_ticks = {
    "time_in_ticks", SPF_WARNING,
    "Times have no unit, as with the counter and x86-tsc trace clocks. A tick is shown as 1 ns."};

static const spf_diagnostic_kind stack_frames = {
    "stack_frames_skipped", SPF_NOTE, "The frames of a kernel or user stack trace were skipped."};

typedef struct dialect {
    int64_t time_shift;
    bool is_quoted;
} dialect;

typedef struct decoder_state {
    spf_task_memo line_tasks;
    spf_task_memo payload_tasks;
    spf_buffer unquoted;
} decoder_state;

static spf_key task_of(const spf_lines *lines, spf_task_memo *memo, spf_text columns)
{
    spf_key *key = spf_memo_slot(memo, columns);
    spf_ftrace_task task;
    if (*key || !spf_parse_ftrace_task(columns, &task))
        return *key;
    spf_sink *sink = lines->sink;
    spf_key found = spf_task_key(sink, task.pid, task.tid, spf_sink_name(sink, task.comm));
    if (task.follows_cut_line)
        spf_sink_report(sink, &line_unreadable, SPF_NO_DETAIL, 1, SPF_AT_LINE(lines->number));
    else
        *key = found;
    return found;
}

static inline bool read_event(const dialect *form, spf_lines *lines, spf_text text,
                              spf_text_event *event)
{
    decoder_state *state = lines->state;
    spf_ftrace_line line;
    if (!spf_split_ftrace_line(text, &line) ||
        !(event->kernel.task = task_of(lines, &state->line_tasks, line.task)) ||
        __builtin_add_overflow(line.ts, form->time_shift, &event->kernel.ts))
        return false;
    event->kernel.cpu = line.cpu;
    event->kernel.place.line = lines->number;
    event->name = line.event;
    event->payload = line.payload;
    if (line.counts_ticks)
        spf_sink_report(lines->sink, &time_in_ticks, SPF_NO_DETAIL, 1, event->kernel.place);
    return spf_read_text_event(event);
}

static void read_comment(const spf_lines *lines, spf_text text)
{
    uint64_t kept;
    uint64_t written;
    if (spf_take_prefix(&text, SPF_TEXT("# entries-in-buffer/entries-written: ")) &&
        spf_take_uint(&text, &kept) && spf_take_prefix(&text, SPF_TEXT("/")) &&
        spf_take_uint(&text, &written) && written > kept)
        spf_sink_report(lines->sink, &events_overwritten, SPF_NO_DETAIL, written - kept,
                        SPF_AT_LINE(lines->number));
}

/* The kernel's "CPU:2 [LOST 57 EVENTS]" or trace-cmd's "CPU:2 [57 EVENTS DROPPED]". */
static bool read_loss(const spf_lines *lines, spf_text text)
{
    uint64_t cpu;
    uint64_t count;
    if (!spf_take_prefix(&text, SPF_TEXT("CPU:")) || !spf_take_uint(&text, &cpu) ||
        !spf_take_prefix(&text, SPF_TEXT(" [")) || !spf_contains(text, SPF_TEXT("EVENTS")))
        return false;
    spf_take_prefix(&text, SPF_TEXT("LOST "));
    spf_kernel_lost(lines->sink, (unsigned)cpu, spf_take_uint(&text, &count) ? count : 0,
                    SPF_AT_LINE(lines->number));
    return true;
}

/* What atrace and trace-cmd print around the events. It recurs where captures are joined. */
static bool is_tool_output(spf_text text)
{
    static const char *const starts[] = {"TRACE:", "capturing trace...", "cpus=", "version = "};
    for (size_t i = 0; i < SPF_COUNT(starts); i++)
        if (spf_starts_with(text, spf_text_of(starts[i])))
            return true;
    return spf_text_equals(text, SPF_TEXT("done")) ||
           (spf_starts_with(text, SPF_TEXT("CPU ")) && spf_ends_with(text, SPF_TEXT(" is empty")));
}

static void read_other_line(const spf_lines *lines, spf_text text, bool *is_above_capture)
{
    text = spf_trim_start(text);
    spf_take_prefix(&text, SPF_TEXT("\xEF\xBB\xBF"));
    if (spf_starts_with(text, SPF_TEXT("#"))) {
        *is_above_capture &= !spf_starts_with(text, SPF_TEXT("# tracer:"));
        read_comment(lines, text);
    } else if (text.length && !is_tool_output(text) && !read_loss(lines, text)) {
        const spf_diagnostic_kind *kind = spf_starts_with(text, SPF_TEXT("=> ")) ? &stack_frames
                                          : *is_above_capture ? &text_before_events
                                                              : &line_unreadable;
        spf_sink_report(lines->sink, kind, SPF_NO_DETAIL, 1, SPF_AT_LINE(lines->number));
    }
}

/* Each line ends in the escape for a line feed and a continuation, the last in a quote. */
static spf_text unquote(spf_lines *lines, spf_text text)
{
    if (spf_ends_with(text, SPF_TEXT("\\n\\")))
        text.length -= 3;
    else if (spf_ends_with(text, SPF_TEXT("\";")))
        text.length -= spf_ends_with(text, SPF_TEXT("\\n\";")) ? 4 : 2;
    text = spf_trim_end(text);
    if (!memchr(text.data, '\\', text.length))
        return text;
    decoder_state *state = lines->state;
    char *start = spf_buffer_reserve(&state->unquoted, text.length + SPF_SCAN_PADDING);
    if (!start) {
        spf_store_fail_memory(lines->sink->ingest->trace->store);
        return text;
    }
    char *at = start;
    for (size_t i = 0; i < text.length; i++) {
        i += text.data[i] == '\\' && i + 1 < text.length && text.data[i + 1] &&
             strchr("\\\"'/", text.data[i + 1]);
        *at++ = text.data[i];
    }
    memset(at, 0, SPF_SCAN_PADDING);
    return spf_text_between(start, at);
}

static void decode(void *context, spf_lines *lines)
{
    const dialect *form = context;
    decoder_state *state = lines->state;
    spf_text_event event = {.kernel = {.sink = lines->sink, .names_task = true},
                            .tasks = &state->payload_tasks};
    bool is_above_capture = lines->is_first;
    for (spf_text text; spf_next_line(lines, &text);) {
        if (form->is_quoted)
            text = unquote(lines, text);
        event.kernel.task = 0;
        /* A task's name may start with '#', but a commented-out event has a space after it. */
        bool is_read =
            !spf_starts_with(text, SPF_TEXT("# ")) && read_event(form, lines, text, &event);
        is_above_capture &= !event.kernel.task;
        if (!is_read)
            read_other_line(lines, text, &is_above_capture);
    }
}

static void free_state(void *state)
{
    spf_buffer_free(&((decoder_state *)state)->unquoted);
}

static int probe(spf_text head)
{
    if (spf_starts_with(spf_trim_start(head), SPF_TEXT("# tracer:")))
        return SPF_BID_SIGNATURE;
    char ending = spf_line_ending(head);
    while (head.length) {
        spf_text text = spf_trim_end(spf_take_until(&head, ending));
        spf_ftrace_line line;
        spf_ftrace_task task;
        if (spf_starts_with(text, SPF_TEXT("# tracer:")) ||
            (spf_split_ftrace_line(text, &line) && spf_parse_ftrace_task(line.task, &task)))
            return SPF_BID_PLAUSIBLE;
    }
    return SPF_BID_NONE;
}

static spf_status read_dialect(const spf_reading *reading, bool is_quoted, spf_error *error)
{
    spf_text head = spf_input_peek(reading->input, SPF_PROBE_SIZE);
    const char *tracer = spf_text_find((spf_text){head.data, SPF_MIN(head.length, (size_t)4096)},
                                       SPF_TEXT("# tracer: function_graph"));
    if (tracer && (tracer == head.data || tracer[-1] == '\n'))
        return SPF_FAIL(error, SPF_ERR_FORMAT,
                        "%s: the function_graph tracer's layout cannot be read; record with the "
                        "nop or function tracer",
                        spf_input_name(reading->input));
    dialect form = {reading->time_shift, is_quoted};
    spf_line_decoder decoder = {&form, sizeof(decoder_state), decode, free_state};
    return spf_read_lines(reading, &decoder, error);
}

spf_status spf_read_quoted_ftrace(const spf_reading *reading, spf_error *error)
{
    return read_dialect(reading, true, error);
}

static spf_status read_plain(const spf_reading *reading, spf_error *error)
{
    return read_dialect(reading, false, error);
}

const spf_reader spf_ftrace_reader = {
    .name = "ftrace",
    .description = "Kernel trace text from tracefs, atrace or trace-cmd report",
    .probe = probe,
    .read = read_plain,
};
