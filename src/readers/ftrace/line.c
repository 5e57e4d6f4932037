#include "readers/ftrace/line.h"

#include "base/number.h"
#include "base/scan.h"
#include "model/ingest.h"

enum {
    OLD_FLAGS = 4,
    MAX_FLAGS = 12,
    MAX_COMM = 15,
};

static inline void skip_spaces(spf_text *text)
{
    while (text->length && (text->data[0] == ' ' || text->data[0] == '\t'))
        *text = spf_text_after(*text, 1);
}

/* How many of the next eight bytes are digits, and their value. */
static inline unsigned read_digits(const char *at, uint64_t *value)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word ^= 0x3030303030303030;
    uint64_t others = (word | (word + 0x0606060606060606)) & 0xF0F0F0F0F0F0F0F0;
    unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
    word = count ? word << (64 - 8 * count) : 0;
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
    *value = (word * 10000 + (word >> 32)) & 0xFFFFFFFF;
    return count;
}

/* Nearly every time is up to eight digits, a point, six or nine digits and a colon. */
static inline bool take_usual_time(spf_text *rest, int64_t *ts)
{
    uint64_t seconds;
    uint64_t fraction;
    unsigned length = read_digits(rest->data, &seconds);
    const char *point = rest->data + length;
    if (!length || rest->length < length + 8 || *point != '.')
        return false;
    unsigned places = read_digits(point + 1, &fraction);
    if (places == 6 && point[7] == ':') {
        fraction *= 1000;
    } else if (places == 8 && rest->length >= length + 11 && spf_is_digit(point[9]) &&
               point[10] == ':') {
        fraction = fraction * 10 + (uint64_t)(point[9] - '0');
        places++;
    } else {
        return false;
    }
    *ts = (int64_t)(seconds * 1000000000 + fraction);
    *rest = spf_text_after(*rest, length + places + 2);
    return true;
}

/* Seconds, ticks, or the latency layout's "123us+:", whose last sign marks a long delay. */
static bool take_other_time(spf_text *text, spf_ftrace_line *line)
{
    spf_text rest = *text;
    uint64_t whole;
    if (!spf_take_uint(&rest, &whole))
        return false;
    bool has_point = rest.length && rest.data[0] == '.';
    bool is_micros = spf_starts_with(rest, SPF_TEXT("us"));
    line->counts_ticks = !has_point && !is_micros;
    rest = *text;
    if (!spf_take_scaled(&rest, has_point ? 9 : is_micros ? 3 : 0, &line->ts))
        return false;
    if (is_micros && rest.length > 3)
        rest = spf_text_after(rest, rest.data[2] == ':' ? 2 : 3);
    if (!spf_take_prefix(&rest, SPF_TEXT(":")))
        return false;
    *text = rest;
    return true;
}

static inline bool take_time(spf_text *rest, spf_ftrace_line *line)
{
    line->counts_ticks = false;
    return take_usual_time(rest, &line->ts) || take_other_time(rest, line);
}

static inline void split_event(spf_text rest, spf_ftrace_line *line)
{
    skip_spaces(&rest);
    const char *space = spf_scan_to(rest.data, spf_text_end(rest), ' ');
    bool has_event =
        space - rest.data > 1 && space[-1] == ':' &&
        (!spf_starts_with(rest, SPF_TEXT("sys_")) || spf_scan_to(rest.data, space, '(') == space);
    line->event = (spf_text){rest.data, has_event ? (size_t)(space - rest.data - 1) : 0};
    line->payload = has_event ? spf_text_between(space, spf_text_end(rest)) : rest;
    skip_spaces(&line->payload);
}

void spf_split_ftrace_event(spf_text text, spf_ftrace_line *line)
{
    split_event(text, line);
}

/* The flags, and then the time. Some vendors' kernels print no space between the two. */
static inline bool take_flags_and_time(spf_text *rest, spf_ftrace_line *line)
{
    const char *end = spf_scan_to(rest->data, spf_text_end(*rest), ' ');
    if (end - rest->data > OLD_FLAGS && end[-1] == ':')
        end = rest->data + OLD_FLAGS;
    if (end - rest->data > MAX_FLAGS)
        return false;
    *rest = spf_text_between(end, spf_text_end(*rest));
    skip_spaces(rest);
    return take_time(rest, line);
}

static inline bool split_after_cpu(spf_text rest, spf_ftrace_line *line)
{
    skip_spaces(&rest);
    /* Flags start with a letter or a dot, but for a lone preemption depth. */
    bool starts_with_time = rest.length && spf_is_digit(rest.data[0]) && take_time(&rest, line);
    if (!starts_with_time && !take_flags_and_time(&rest, line))
        return false;
    /* `trace-cmd report --ts-diff` adds the time since the line before. */
    if (spf_starts_with(rest, SPF_TEXT(" (+")))
        spf_take_word(&rest);
    split_event(rest, line);
    return true;
}

static inline bool take_cpu(spf_text *rest, spf_ftrace_line *line)
{
    uint64_t cpu;
    unsigned length = read_digits(rest->data, &cpu);
    if (!length || length > rest->length || cpu >= SPF_MAX_CPUS)
        return false;
    line->cpu = (uint16_t)cpu;
    *rest = spf_text_after(*rest, length);
    return true;
}

/* The latency layout has no brackets: "bash-1234    2d..1  123us : EVENT:". */
static bool split_latency_line(spf_text text, spf_ftrace_line *line)
{
    const char *end = spf_text_end(text);
    for (const char *dash = text.data; (dash = spf_scan_to(dash, end, '-')) < end; dash++) {
        spf_text rest = spf_text_between(dash + 1, end);
        uint64_t tid;
        if (!spf_take_uint(&rest, &tid) || !spf_starts_with(rest, SPF_TEXT(" ")))
            continue;
        line->task = spf_text_between(text.data, rest.data);
        skip_spaces(&rest);
        if (!take_cpu(&rest, line) || !rest.length || rest.data[0] == ' ' ||
            !split_after_cpu(rest, line))
            continue;
        /* A bare number is too common in other text to pass for a time, but after true flags. */
        if (!line->counts_ticks || memchr(rest.data, '.', SPF_MIN(rest.length, (size_t)OLD_FLAGS)))
            return true;
    }
    return false;
}

/* A task's name may hold brackets too, so each is tried in turn. */
bool spf_split_ftrace_line(spf_text text, spf_ftrace_line *line)
{
    const char *end = spf_text_end(text);
    for (const char *open = text.data; (open = spf_scan_to(open, end, '[')) < end; open++) {
        spf_text rest = spf_text_between(open + 1, end);
        line->task = spf_text_between(text.data, open);
        if (take_cpu(&rest, line) && spf_take_prefix(&rest, SPF_TEXT("]")) &&
            split_after_cpu(rest, line))
            return true;
    }
    return split_latency_line(text, line);
}

/* Takes off the end of the text what follows the last `opener`. */
static bool take_last(spf_text *text, char opener, spf_text *taken)
{
    const char *found = memrchr(text->data, opener, text->length);
    if (!found)
        return false;
    *taken = spf_text_between(found + 1, spf_text_end(*text));
    *text = spf_text_between(text->data, found);
    return true;
}

/* The kernel prints "<...>" for a name that it has forgotten, and systrace.py the tid. */
static bool is_placeholder(spf_text comm, spf_text tid)
{
    if (!spf_take_prefix(&comm, SPF_TEXT("<")) || !spf_ends_with(comm, SPF_TEXT(">")))
        return false;
    comm.length--;
    return spf_text_equals(comm, SPF_TEXT("...")) || spf_text_equals(comm, tid);
}

static bool holds_cpu_column(spf_text text)
{
    const char *found = spf_text_find(text, SPF_TEXT(" ["));
    return found && found + 2 < spf_text_end(text) && spf_is_digit(found[2]);
}

/* trace-cmd pads a name to 16 characters, and puts that of its buffer or file before it. */
static spf_text without_buffer_name(spf_text name)
{
    size_t padded = MAX_COMM + 1;
    if (name.length <= padded ||
        !spf_ends_with((spf_text){name.data, name.length - padded}, SPF_TEXT(": ")))
        return name;
    return spf_trim_start(spf_text_after(name, name.length - padded));
}

bool spf_parse_ftrace_task(spf_text columns, spf_ftrace_task *task)
{
    spf_text rest = spf_trim(columns);
    spf_text digits;
    task->pid = SPF_NO_ID;
    if (spf_ends_with(rest, SPF_TEXT(")"))) {
        rest.length--;
        if (!take_last(&rest, '(', &digits))
            return false;
        int64_t pid;
        if (spf_parse_int(spf_trim(digits), &pid) && pid > 0)
            task->pid = pid;
        rest = spf_trim_end(rest);
    }
    if (!take_last(&rest, '-', &digits) || !spf_parse_int(digits, &task->tid))
        return false;
    task->follows_cut_line = rest.length > MAX_COMM && holds_cpu_column(rest);
    rest = without_buffer_name(rest);
    task->comm =
        task->follows_cut_line || is_placeholder(rest, digits) ? SPF_TEXT("") : spf_trim_end(rest);
    return true;
}
