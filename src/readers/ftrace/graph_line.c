/* [TIME |] [CPU)] [TASK-TID |] [FLAGS [|]] [[MARK] DURATION us |] and then the indented call. */
#include "readers/ftrace/fields.h"
#include "readers/ftrace/graph.h"
#include "readers/ftrace/line.h"

#define MAX_FLAGS 6

typedef struct columns {
    spf_text task;
    spf_text body;
    bool has_cpu;
} columns;

static bool is_one_of(char c, const char *set)
{
    while (*set && *set != c)
        set++;
    return *set != 0;
}

static bool is_arrow(spf_text text)
{
    return spf_text_equals(text, SPF_TEXT("==========>")) ||
           spf_text_equals(text, SPF_TEXT("<=========="));
}

static bool is_flags(spf_text word)
{
    if (word.length < 4 || word.length > MAX_FLAGS || spf_is_digit(word.data[0]))
        return false;
    size_t length = 0;
    while (length < word.length && is_one_of(word.data[length], ".dDbBXnNplLhHszZ0123456789acef"))
        length++;
    return length == word.length;
}

static bool parse_micros(spf_text text, int64_t *nanoseconds)
{
    return spf_ends_with(text, SPF_TEXT(" us")) && spf_is_digit(text.data[0]) &&
           spf_take_scaled(&text, 3, nanoseconds) && text.length == strlen(" us") &&
           *nanoseconds < SPF_TIME_LIMIT;
}

/* Seconds, or whole microseconds since the start. A duration is whole only with a mark before. */
static bool parse_time(spf_text cell, int64_t *ts)
{
    if (!memchr(cell.data, '.', cell.length))
        return parse_micros(cell, ts);
    return spf_is_digit(cell.data[0]) && spf_take_scaled(&cell, 9, ts) && !cell.length;
}

static bool parse_duration(spf_text cell, spf_graph_step *step)
{
    if (!cell.length)
        return true;
    spf_text rest = cell;
    if (!spf_is_digit(cell.data[0]) && is_flags(spf_take_word(&rest)))
        cell = spf_trim_start(rest);
    if (cell.length > 1 && is_one_of(cell.data[0], "+!#*@$"))
        cell = spf_trim_start(spf_text_after(cell, 1));
    if (!cell.length || is_arrow(cell))
        return true;
    return step->has_duration = parse_micros(cell, &step->dur);
}

/* The bar that ends the next column, unless the call or comment starts first. */
static const char *next_bar(spf_text rest)
{
    const char *bar = memchr(rest.data, '|', rest.length);
    return bar && !spf_contains(spf_text_between(rest.data, bar), SPF_TEXT("/*")) ? bar : NULL;
}

static bool take_cpu(spf_text *text, columns *found, spf_graph_step *step)
{
    spf_text rest = spf_trim_start(*text);
    uint64_t cpu;
    found->has_cpu =
        spf_take_uint(&rest, &cpu) && cpu < SPF_MAX_CPUS && spf_take_prefix(&rest, SPF_TEXT(")"));
    if (found->has_cpu) {
        step->cpu = (uint16_t)cpu;
        *text = rest;
    }
    return found->has_cpu;
}

/* Takes the next column, if a bar comes before `end`. */
static inline bool take_cell(spf_text *rest, const char *end, spf_text *cell)
{
    const char *bar = memchr(rest->data, '|', (size_t)(end - rest->data));
    if (!bar)
        return false;
    *cell = spf_trim(spf_text_between(rest->data, bar));
    *rest = spf_text_between(bar + 1, spf_text_end(*rest));
    return true;
}

static bool split_columns(spf_text rest, columns *found, spf_graph_step *step)
{
    *found = (columns){.body = rest};
    const char *end = spf_text_find(rest, SPF_TEXT("/*"));
    end = end ? end : spf_text_end(rest);
    spf_text cell;
    int64_t ts;
    for (spf_text after = rest;
         !take_cpu(&rest, found, step) && take_cell(&after, end, &cell) && parse_time(cell, &ts);
         rest = after) {
        step->ts = step->has_time ? step->ts : ts;
        step->has_time = true;
    }
    while (take_cell(&rest, end, &cell)) {
        if (!parse_duration(cell, step)) {
            if (found->task.length || !cell.length || !spf_is_digit(spf_text_end(cell)[-1]))
                return false;
            found->task = cell;
        }
    }
    /* With no duration column, the flags may have no bar after them. */
    spf_text after_flags = spf_trim_start(rest);
    spf_text word = {after_flags.data, SPF_MIN(after_flags.length, MAX_FLAGS + 1U)};
    word = spf_take_word(&word);
    after_flags = spf_text_after(after_flags, word.length);
    if (is_flags(word) && spf_starts_with(after_flags, SPF_TEXT("  ")))
        rest = after_flags;
    found->body = spf_trim_start(rest);
    step->indent = (uint32_t)(found->body.data - rest.data);
    return true;
}

typedef struct call_parts {
    spf_text function;
    spf_text arguments;
    spf_text remark; /* the inside of the comment after it */
} call_parts;

/* "name(arguments) {", "name(arguments);" or "}". A module's function is "name [module]". */
static bool split_call(spf_text body, call_parts *parts, spf_graph_step *step)
{
    *parts = (call_parts){SPF_TEXT(""), SPF_TEXT(""), SPF_TEXT("")};
    const char *remark = spf_text_find(body, SPF_TEXT("/*"));
    if (remark) {
        parts->remark = spf_text_between(remark + 2, spf_text_end(body));
        parts->remark = spf_trim(spf_take_until(&parts->remark, '*'));
        body = spf_text_between(body.data, remark);
    }
    if (spf_starts_with(body, SPF_TEXT("}"))) {
        step->kind = SPF_STEP_EXIT;
        return true;
    }
    parts->function = spf_take_until(&body, '(');
    const char *end = spf_text_find(body, SPF_TEXT(") {"));
    step->kind = end ? SPF_STEP_ENTRY : SPF_STEP_LEAF;
    end = end ? end : spf_text_find(body, SPF_TEXT(");"));
    if (end)
        parts->arguments = spf_text_between(body.data, end);
    const char *space = memchr(parts->function.data, ' ', parts->function.length);
    return end && parts->function.length && (!space || space[1] == '[');
}

static void add_arg(spf_sink *sink, spf_text key, spf_text value)
{
    if (value.length && spf_wants_span_args(sink))
        spf_args_add_text(&sink->args, spf_sink_name(sink, key), SPF_ARG_STRING, value);
}

/* "[function] [<-caller] [ret=value]", where Linux 6.5 to 6.12 has "= value". */
static void read_remark(spf_sink *sink, call_parts *parts, bool is_exit)
{
    for (spf_text rest = parts->remark; rest.length;) {
        spf_text word = spf_take_word(&rest);
        if (spf_take_prefix(&word, SPF_TEXT("<-")))
            add_arg(sink, SPF_TEXT("caller"), word);
        else if (spf_take_prefix(&word, SPF_TEXT("ret=")))
            add_arg(sink, SPF_TEXT("ret"), word);
        else if (spf_text_equals(word, SPF_TEXT("=")))
            add_arg(sink, SPF_TEXT("ret"), spf_take_word(&rest));
        else if (is_exit && word.data == parts->remark.data)
            parts->function = word;
        else if (is_exit && word.data == spf_text_end(parts->function) + 1)
            parts->function = spf_text_between(parts->function.data, spf_text_end(word));
    }
}

static bool read_call(spf_sink *sink, spf_text body, spf_graph_step *step)
{
    call_parts parts;
    if (!split_call(body, &parts, step))
        return false;
    add_arg(sink, SPF_TEXT("args"), parts.arguments);
    read_remark(sink, &parts, step->kind == SPF_STEP_EXIT);
    /* trace-cmd puts the value outside any comment. */
    const char *result = spf_wants_span_args(sink) ? spf_text_find(body, SPF_TEXT(" (ret=")) : NULL;
    if (result) {
        spf_text value = spf_text_between(result + strlen(" (ret="), spf_text_end(body));
        add_arg(sink, SPF_TEXT("ret"), spf_take_until(&value, ')'));
    }
    step->function = spf_sink_name(sink, parts.function);
    step->args = spf_args_finish(&sink->args);
    return true;
}

/* This column has only seven characters of the name, so any other source of it counts for more. */
static bool read_task(spf_sink *sink, spf_task_memo *memo, spf_text text, spf_key *key)
{
    spf_key *known = spf_memo_slot(memo, text);
    if ((*key = *known))
        return true;
    spf_ftrace_task task;
    if (!spf_parse_ftrace_task(text, &task))
        return false;
    *key = *known = spf_sink_key(sink, (spf_key_spec){.type = SPF_KEY_THREAD,
                                                      .flags = SPF_KEY_KERNEL_TID,
                                                      .pid = SPF_NO_ID,
                                                      .id = task.tid,
                                                      .name = spf_sink_name(sink, task.comm),
                                                      .rank = SPF_RANK_LISTING});
    return true;
}

static bool is_decoration(spf_text body)
{
    return is_arrow(body) || spf_starts_with(body, SPF_TEXT("----------")) ||
           spf_starts_with(body, SPF_TEXT("(Overruns:")) || spf_text_equals(body, SPF_TEXT("*/"));
}

bool spf_is_graph_call(spf_text line)
{
    columns found;
    call_parts parts;
    spf_graph_step step = {0};
    return line.length && !spf_starts_with(line, SPF_TEXT("# ")) &&
           (memchr(line.data, ')', line.length) && memchr(line.data, '(', line.length)) &&
           split_columns(line, &found, &step) &&
           (found.has_cpu || step.has_time || step.has_duration) &&
           split_call(found.body, &parts, &step);
}

bool spf_parse_graph_line(spf_sink *sink, spf_task_memo *tasks, spf_text line, spf_graph_step *step)
{
    columns found;
    /* With no column before it, the mark of a long call looks like that of a comment. */
    if (!split_columns(line, &found, step) || (line.data[0] == '#' && !step->has_duration) ||
        (found.task.length && !read_task(sink, tasks, found.task, &step->task)))
        return false;
    spf_text body = found.body;
    if (!body.length)
        return spf_contains(line, SPF_TEXT("=========="));
    if (is_decoration(body))
        return true;
    if (spf_starts_with(body, SPF_TEXT("/*"))) {
        step->kind = SPF_STEP_COMMENT;
        step->comment = body;
        step->comment.length -= body.length >= 4 && spf_ends_with(body, SPF_TEXT("*/")) ? 2 : 0;
        return true;
    }
    const char *arrow = found.has_cpu && spf_is_digit(spf_text_end(body)[-1])
                            ? spf_text_find(body, SPF_TEXT(" => "))
                            : NULL;
    if (!arrow)
        return read_call(sink, body, step);
    step->kind = SPF_STEP_SWITCH;
    return read_task(sink, tasks, spf_text_between(body.data, arrow), &step->task) &&
           read_task(sink, tasks, spf_text_between(arrow + 4, spf_text_end(body)),
                     &step->next_task);
}

static bool find_clock(spf_text payload, spf_text key, uint64_t *value)
{
    spf_text word;
    return spf_word_field(payload, key, &word) &&
           (spf_starts_with(word, SPF_TEXT("0x")) ? spf_take_hex(&word, value)
                                                  : spf_take_uint(&word, value));
}

static bool read_fields(spf_sink *sink, spf_text payload, spf_graph_step *step)
{
    spf_text word;
    int64_t depth;
    if (!spf_word_field(payload, SPF_TEXT(" func="), &word) ||
        !spf_int_field(payload, SPF_TEXT(" depth="), &depth))
        return false;
    step->function = spf_sink_name(sink, word);
    step->indent = (uint32_t)depth;
    uint64_t called;
    uint64_t returned;
    bool is_exit = find_clock(payload, SPF_TEXT(" calltime="), &called) &&
                   find_clock(payload, SPF_TEXT(" rettime="), &returned);
    step->kind = is_exit ? SPF_STEP_EXIT : SPF_STEP_ENTRY;
    step->has_duration = is_exit && returned - called < (uint64_t)SPF_TIME_LIMIT;
    step->dur = step->has_duration ? (int64_t)(returned - called) : 0;
    if (spf_word_field(payload, SPF_TEXT(" retval="), &word))
        add_arg(sink, SPF_TEXT("ret"), word);
    step->args = spf_args_finish(&sink->args);
    return true;
}

bool spf_parse_graph_event(spf_sink *sink, spf_text payload, spf_graph_step *step)
{
    const char *bar = next_bar(payload);
    if (!bar)
        return read_fields(sink, payload, step);
    spf_text rest = spf_text_between(bar + 1, spf_text_end(payload));
    spf_text body = spf_trim_start(rest);
    step->indent = (uint32_t)(body.data - rest.data);
    return parse_duration(spf_trim(spf_text_between(payload.data, bar)), step) &&
           read_call(sink, body, step);
}
