/* Ftrace text, as the kernel, atrace and trace-cmd print it. */
#include "readers/ftrace/reader.h"

#include "base/console.h"
#include "base/garbage.h"
#include "base/number.h"
#include "readers/chunks.h"
#include "readers/ftrace/events.h"
#include "readers/ftrace/gaps.h"
#include "readers/ftrace/line.h"
#include "readers/lines.h"

#define LATENCY_NAME_LENGTH 8
#define LINES_KEPT_TOGETHER 100

static const spf_diagnostic_kind line_unreadable = {
    "line_unreadable", SPF_DAMAGE,
    "A line fits no known layout, or lacks a field that its event must have. It was skipped. "
    "The rest of a marker's name after a line break can look so too."};

const spf_diagnostic_kind spf_kernel_events_overwritten = {
    "kernel_events_overwritten", SPF_NOTE,
    "The kernel's buffer wrapped, so the oldest events are missing, and CPUs start at different "
    "times. " SPF_ADVISE_KERNEL_BUFFER};

static const spf_diagnostic_kind time_in_ticks = {
    "time_in_ticks", SPF_WARNING,
    "Times have no unit, as with the counter and x86-tsc trace clocks. A tick is shown as 1 ns. "
    "Record with another trace_clock, as by trace-cmd record -C mono."};

static const spf_diagnostic_kind message_shortened = {
    "message_has_more_lines", SPF_WARNING,
    "Lines of plain words follow a marker or message, as when it was written with line breaks. "
    "Only its first line was kept. A Perfetto capture keeps them all."};

typedef struct dialect {
    int64_t time_shift;
    uint64_t start;
    const char *machine; /* NULL unless the text was made from a binary capture */
    char ending;
    bool is_whole_file; /* so nothing around it shows whether it is cut */
    bool is_quoted;
    bool is_graph; /* it has the function_graph tracer's own columns */
    spf_graph graph;
    spf_text_times times; /* of the chunks that are settled */
} dialect;

typedef struct decoder_state {
    spf_task_memo line_tasks;
    spf_task_memo payload_tasks;
    spf_task_memo graph_tasks;
    spf_syscalls syscalls;
    spf_buffer unquoted;
    spf_line_ends line_ends;
    SPF_ARRAY(spf_graph_step) steps; /* they make sense only in order, so wait for that */
    spf_text_times times;
    bool has_binary_bytes;
} decoder_state;

/* What the lines so far mean for one that is no event. */
typedef struct surroundings {
    bool is_above_capture;
    spf_text last_read; /* until its sequel is worked out, which is done once as it may be long */
    spf_sequel sequel;
} surroundings;

static bool keep_step(const spf_lines *lines, const spf_graph_step *step)
{
    decoder_state *state = lines->state;
    if (!SPF_PUSH(state->steps, *step))
        spf_sink_fail_memory(lines->sink);
    return true;
}

static void note_gap(const spf_lines *lines, uint16_t cpu, bool is_wrap)
{
    decoder_state *state = lines->state;
    spf_graph_step step = spf_meet_gap(&state->times, lines->sink, cpu, is_wrap);
    const spf_graph_step *last = state->steps.count ? &SPF_LAST(state->steps) : NULL;
    /* Garbage comes in many lines. */
    if (!last || last->kind != step.kind || last->cpu != cpu || last->ts != step.ts ||
        last->is_wrap)
        keep_step(lines, &step);
}

static void skip_line(const spf_lines *lines, bool has_lost_events)
{
    spf_sink_report(lines->sink, &line_unreadable, SPF_NO_DETAIL, 1, SPF_AT_LINE(lines->number));
    if (has_lost_events)
        note_gap(lines, SPF_NO_CPU, false);
}

static spf_key task_of(const spf_lines *lines, spf_task_memo *memo, spf_text columns)
{
    spf_key *key = spf_memo_slot(memo, columns);
    spf_ftrace_task task;
    if (*key || !spf_parse_ftrace_task(columns, &task))
        return *key;
    spf_sink *sink = lines->sink;
    spf_key found = spf_task_key(sink, task.pid, task.tid, spf_sink_name(sink, task.comm));
    /* The latency layout, which has no space here, prints only the start of a name. */
    if (found && task.comm.length == LATENCY_NAME_LENGTH &&
        !spf_ends_with(columns, SPF_TEXT(" "))) {
        spf_key_spec cut_short = *spf_key_spec_of(sink->ingest, found);
        cut_short.rank = SPF_RANK_LISTING;
        found = spf_sink_key(sink, cut_short);
    }
    if (task.follows_cut_line)
        skip_line(lines, true);
    else
        *key = found;
    return found;
}

static bool is_frame(spf_text line)
{
    return spf_starts_with(line, SPF_TEXT(" => ")) || spf_starts_with(line, SPF_TEXT("=> "));
}

/* If the payload heads a stack trace, takes the lines of its frames. */
static inline spf_text take_frames(spf_lines *lines, spf_text payload)
{
    spf_text frames = {payload.data, 0};
    if (!spf_starts_with(payload, SPF_TEXT("<")) && !spf_starts_with(payload, SPF_TEXT("/* <")))
        return frames;
    spf_lines ahead = *lines;
    for (spf_text line; spf_next_line(&ahead, &line) && is_frame(line); *lines = ahead)
        frames = spf_text_between(frames.length ? frames.data : line.data, spf_text_end(line));
    return frames;
}

static bool read_graph_line(const dialect *form, spf_lines *lines, spf_text text)
{
    spf_graph_step step = {.line = lines->number};
    decoder_state *state = lines->state;
    if (!spf_parse_graph_line(lines->sink, &state->graph_tasks, text, &step) ||
        (step.has_time && __builtin_add_overflow(step.ts, form->time_shift, &step.ts)))
        return false;
    if (step.kind == SPF_STEP_COMMENT)
        step.frames = take_frames(lines, step.comment);
    return step.kind == SPF_STEP_DECORATION || keep_step(lines, &step);
}

static bool read_graph_event(const spf_lines *lines, const spf_text_event *event)
{
    spf_graph_step step = {.ts = event->kernel.ts,
                           .line = lines->number,
                           .task = event->kernel.task,
                           .cpu = event->kernel.cpu,
                           .has_time = true};
    return spf_parse_graph_event(lines->sink, event->payload, &step) && keep_step(lines, &step);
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
    spf_note_line_time(&state->times, lines->sink, line.cpu, event->kernel.ts);
    event->kernel.cpu = line.cpu;
    event->kernel.place.line = lines->number;
    event->name = line.event;
    event->payload = line.payload;
    if (line.counts_ticks)
        spf_sink_report(lines->sink, &time_in_ticks, SPF_NO_DETAIL, 1, event->kernel.place);
    event->frames = take_frames(lines, line.payload);
    return (spf_starts_with(line.event, SPF_TEXT("funcgraph_")) &&
            read_graph_event(lines, event)) ||
           spf_read_text_event(event);
}

static void read_comment(const spf_lines *lines, spf_text text)
{
    uint64_t kept;
    uint64_t written;
    uint64_t cpu;
    /* After a wrap, this comes just before a CPU's first event. */
    if (spf_take_prefix(&text, SPF_TEXT("##### CPU ")) && spf_take_uint(&text, &cpu) &&
        cpu < SPF_MAX_CPUS && spf_starts_with(text, SPF_TEXT(" buffer started")))
        note_gap(lines, (uint16_t)cpu, true);
    if (spf_take_prefix(&text, SPF_TEXT("# entries-in-buffer/entries-written: ")) &&
        spf_take_uint(&text, &kept) && spf_take_prefix(&text, SPF_TEXT("/")) &&
        spf_take_uint(&text, &written) && written > kept)
        spf_sink_report(lines->sink, &spf_kernel_events_overwritten, SPF_NO_DETAIL, written - kept,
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
    note_gap(lines, cpu < SPF_MAX_CPUS ? (uint16_t)cpu : SPF_NO_CPU, false);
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

static spf_sequel sequel_of_line(spf_text text)
{
    spf_ftrace_line line;
    if (spf_split_ftrace_line(text, &line))
        return spf_sequel_of(line.event, line.payload);
    /* A function graph prints a message as a comment. */
    bool is_open = spf_contains(text, SPF_TEXT("/*")) && !spf_ends_with(text, SPF_TEXT("*/"));
    return is_open ? SPF_SEQUEL_ANY : SPF_SEQUEL_NONE;
}

/* The kernel ends every message, so a line with no ending is rather a cut one. */
static bool is_sequel(const spf_lines *lines, spf_text text, surroundings *around)
{
    if (lines->number == lines->count || !spf_is_prose(text))
        return false;
    if (around->last_read.length)
        around->sequel = sequel_of_line(around->last_read);
    around->last_read.length = 0;
    return around->sequel == SPF_SEQUEL_ANY ||
           (around->sequel == SPF_SEQUEL_INDENTED && spf_is_space(text.data[0]));
}

/* NULL if the line is damage. */
static const spf_diagnostic_kind *explain_words(const spf_lines *lines, spf_text text,
                                                surroundings *around)
{
    if (spf_is_console_line(text))
        return &spf_console_line;
    return is_sequel(lines, text, around) ? &message_shortened : NULL;
}

/* `has_columns` is for a line whose task and time were read, but not its fields. */
static void read_other_line(const spf_lines *lines, spf_text whole, bool has_columns,
                            surroundings *around)
{
    spf_text text = spf_trim_start(whole);
    spf_take_prefix(&text, SPF_TEXT("\xEF\xBB\xBF"));
    if (spf_starts_with(text, SPF_TEXT("#"))) {
        around->is_above_capture &= !spf_starts_with(text, SPF_TEXT("# tracer:"));
        read_comment(lines, text);
        return;
    }
    if (!text.length || is_tool_output(text) || read_loss(lines, text))
        return;
    bool may_hide_events = spf_may_hide_events(text, has_columns);
    const spf_diagnostic_kind *kind = around->is_above_capture ? &spf_text_before_capture : NULL;
    if (!kind && !may_hide_events && !has_columns)
        kind = explain_words(lines, whole, around);
    if (kind) {
        spf_sink_report(lines->sink, kind, SPF_NO_DETAIL, 1, SPF_AT_LINE(lines->number));
    } else {
        skip_line(lines, may_hide_events);
        *around = (surroundings){0};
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
        spf_sink_fail_memory(lines->sink);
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

static spf_text_event blank_event(spf_sink *sink, decoder_state *state)
{
    return (spf_text_event){.kernel = {.sink = sink, .names_task = true},
                            .syscalls = &state->syscalls,
                            .tasks = &state->payload_tasks};
}

static spf_text skip_garbage(const spf_lines *lines, spf_text text)
{
    spf_text rest = spf_text_after_garbage(text);
    if (rest.length < text.length)
        skip_line(lines, true);
    return rest;
}

/* Returns whether the last line was an event. */
static bool read_lines(const dialect *form, spf_lines *lines)
{
    spf_text_event event = blank_event(lines->sink, lines->state);
    surroundings around = {.is_above_capture = lines->is_first};
    bool is_read = false;
    bool has_binary_bytes = ((const decoder_state *)lines->state)->has_binary_bytes;
    for (spf_text raw; spf_next_line(lines, &raw);) {
        if (has_binary_bytes && (!around.is_above_capture || spf_has_hole(raw)))
            raw = skip_garbage(lines, raw);
        spf_text text = form->is_quoted ? unquote(lines, raw) : raw;
        event.kernel.task = 0;
        /* A task's name may start with '#', but a commented-out event has a space after it. */
        is_read = (form->is_graph && read_graph_line(form, lines, text)) ||
                  (!spf_starts_with(text, SPF_TEXT("# ")) && read_event(form, lines, text, &event));
        around.is_above_capture &= !is_read && !event.kernel.task;
        if (is_read)
            around.last_read = raw;
        else
            read_other_line(lines, text, event.kernel.task != 0, &around);
    }
    return is_read;
}

/* A stack trace or a message stays with its first line, so a chunk ends before its last event. */
static size_t split(void *context, spf_chunk *chunk)
{
    const dialect *form = context;
    spf_text text = chunk->text;
    if (chunk->is_last && !chunk->is_cut)
        return text.length;
    const char *end = memrchr(text.data, form->ending, text.length);
    if (chunk->is_cut)
        return end ? (size_t)(end + 1 - text.data) : 0;
    size_t before_last = 0;
    for (unsigned tried = 0; end && tried < LINES_KEPT_TOGETHER;) {
        const char *above = memrchr(text.data, form->ending, (size_t)(end - text.data));
        if (!above)
            break;
        spf_text line = spf_trim_end(spf_text_between(above + 1, end));
        end = above;
        if (is_frame(line))
            continue;
        size_t length = (size_t)(line.data - text.data);
        if (form->is_graph ? memchr(line.data, '|', line.length) != NULL
                           : spf_split_ftrace_line(line, &(spf_ftrace_line){0}))
            return length;
        before_last = tried++ ? before_last : length;
    }
    return before_last;
}

static void decode(void *context, spf_chunk *chunk)
{
    const dialect *form = context;
    decoder_state *state = chunk->state;
    state->steps.count = 0;
    state->has_binary_bytes = spf_has_binary_bytes(chunk->text);
    state->syscalls.machine = form->machine;
    spf_lines lines;
    if (!spf_index_lines(chunk, form->ending, &state->line_ends, &lines))
        return;
    lines.state = state;
    lines.is_first = chunk->offset == form->start;
    bool ends_in_event = read_lines(form, &lines);
    if (form->is_whole_file && chunk->is_last && ends_in_event &&
        spf_may_be_cut_line(chunk->text, form->ending))
        spf_sink_report(chunk->sink, &spf_last_line_unended, SPF_NO_DETAIL, 1,
                        SPF_AT_LINE(lines.count));
}

/* In a function graph, an event is printed as a comment, and so is a marker's bare text. */
static void read_graph_comment(spf_chunk *chunk, const spf_graph_step *step)
{
    spf_text_event event = blank_event(chunk->sink, chunk->state);
    event.kernel.ts = step->ts;
    event.kernel.task = step->task;
    event.kernel.cpu = step->cpu;
    event.kernel.names_task = step->task != 0;
    event.kernel.place.line = step->line;
    event.frames = step->frames;
    spf_text text = spf_trim(spf_text_after(step->comment, 2));
    spf_ftrace_line line;
    spf_split_ftrace_event(text, &line);
    event.name = line.event;
    event.payload = line.payload;
    if (memchr(line.event.data, '|', line.event.length) || !spf_read_text_event(&event))
        spf_kernel_marker(&event.kernel, text);
}

static spf_status settle(void *context, spf_chunk *chunk, spf_error *error)
{
    dialect *form = context;
    decoder_state *state = chunk->state;
    spf_sink *sink = chunk->sink;
    for (size_t i = 0; i < state->steps.count; i++) {
        spf_graph_step *step = &state->steps.items[i];
        if (!spf_graph_follow(&form->graph, sink, step))
            return spf_fail_memory(error);
        if (step->kind == SPF_STEP_GAP)
            spf_settle_gap(&form->times, sink, step, form->is_graph);
        else if (form->is_graph && step->kind != SPF_STEP_SWITCH &&
                 step->kind != SPF_STEP_DECORATION)
            spf_note_line_time(&form->times, sink, step->cpu, step->ts);
        if (step->kind == SPF_STEP_COMMENT)
            read_graph_comment(chunk, step);
    }
    if (!spf_move_times(&form->times, &state->times))
        return spf_fail_memory(error);
    if (chunk->is_last)
        spf_graph_emit(&form->graph, sink);
    /* The lines of rendered text are in no file. */
    for (size_t i = 0; form->machine && i < sink->diagnostics.count; i++)
        sink->diagnostics.items[i].place.line = 0;
    return SPF_OK;
}

static void free_state(void *own)
{
    decoder_state *state = own;
    spf_syscalls_free(&state->syscalls);
    spf_buffer_free(&state->unquoted);
    SPF_FREE(state->line_ends);
    SPF_FREE(state->steps);
    SPF_FREE(state->times.by_cpu);
}

static bool shows_graph(spf_text head)
{
    char ending = spf_line_ending(head);
    while (head.length) {
        spf_text text = spf_trim_end(spf_take_until(&head, ending));
        if (spf_text_equals(text, SPF_TEXT("# tracer: function_graph")) || spf_is_graph_call(text))
            return true;
    }
    return false;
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
        if (spf_starts_with(text, SPF_TEXT("# tracer:")) || spf_is_graph_call(text) ||
            (spf_split_ftrace_line(text, &line) && spf_parse_ftrace_task(line.task, &task)))
            return SPF_BID_PLAUSIBLE;
    }
    return SPF_BID_NONE;
}

static spf_status read_dialect(const spf_reading *reading, dialect form, spf_error *error)
{
    spf_text head = spf_peek_head(reading->input);
    form.time_shift = reading->time_shift;
    form.start = spf_input_offset(reading->input);
    form.ending = spf_line_ending(head);
    form.is_graph = !form.is_quoted && !form.machine && shows_graph(head);
    spf_decoder decoder = {
        &form, sizeof(decoder_state), "line", SPF_MAX_LINE, split, decode, settle, free_state};
    spf_status status = spf_read_chunks(reading, &decoder, error);
    spf_graph_free(&form.graph);
    SPF_FREE(form.times.by_cpu);
    return status;
}

spf_status spf_read_quoted_ftrace(const spf_reading *reading, spf_error *error)
{
    return read_dialect(reading, (dialect){.is_quoted = true}, error);
}

spf_status spf_read_rendered_ftrace(const spf_reading *reading, const char *machine,
                                    spf_error *error)
{
    return read_dialect(reading, (dialect){.machine = machine}, error);
}

static spf_status read_plain(const spf_reading *reading, spf_error *error)
{
    bool is_whole_file = reading->source->format == spf_ftrace_reader.name;
    return read_dialect(reading, (dialect){.is_whole_file = is_whole_file}, error);
}

const spf_reader spf_ftrace_reader = {
    .name = "ftrace",
    .description =
        "Kernel trace text from tracefs, atrace or trace-cmd report, function graphs too",
    .probe = probe,
    .read = read_plain,
};
