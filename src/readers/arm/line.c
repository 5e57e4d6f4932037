#include "readers/arm/line.h"

#include <strings.h>

#include "base/console.h"
#include "base/number.h"

#define HEADING SPF_TEXT("Profile for ")

static bool is_control(char c)
{
    return (unsigned char)c < ' ' && c != '\t';
}

static bool is_upper(char c)
{
    return (unsigned char)(c - 'A') < 26;
}

static bool is_lower(char c)
{
    return (unsigned char)(c - 'a') < 26;
}

static bool has_any(spf_text text, bool (*is_wanted)(char))
{
    bool found = false;
    for (size_t i = 0; i < text.length; i++)
        found |= is_wanted(text.data[i]);
    return found;
}

/* Eight bytes at a time: only one below a space borrows into a top bit that it did not have. */
static bool may_have_control(spf_text text)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t word;
    if (text.length < sizeof word)
        return true;
    uint64_t found = 0;
    for (size_t at = 0; at < text.length; at += sizeof word) {
        memcpy(&word, text.data + SPF_MIN(at, text.length - sizeof word), sizeof word);
        found |= (word - ones * ' ') & ~word;
    }
    return (found & ones * 0x80) != 0;
}

spf_text spf_arm_clean_line(spf_text line, char *room)
{
    if (line.length > SPF_ARM_LINE_ROOM)
        line = spf_text_after(line, line.length - SPF_ARM_LINE_ROOM);
    if (!may_have_control(line) || !has_any(line, is_control))
        return spf_trim(line);
    size_t length = 0;
    while (line.length) {
        char c = line.data[0];
        line = spf_text_after(line, 1);
        if (c == SPF_ESCAPE)
            spf_take_terminal_code(&line);
        else if (!is_control(c))
            room[length++] = c;
    }
    return spf_trim((spf_text){room, length});
}

static bool take_suffix(spf_text *text, spf_text suffix)
{
    if (!spf_ends_with(*text, suffix))
        return false;
    text->length -= suffix.length;
    *text = spf_trim_end(*text);
    return true;
}

static spf_text take_last_word(spf_text *text)
{
    const char *space = memrchr(text->data, ' ', text->length);
    spf_text word = spf_text_between(space ? space + 1 : text->data, spf_text_end(*text));
    take_suffix(text, word);
    return word;
}

static bool is_tag(spf_text prefix)
{
    prefix = spf_trim_end(prefix);
    return spf_ends_with(prefix, SPF_TEXT("INFO -")) || spf_ends_with(prefix, SPF_TEXT("[INFO]"));
}

static bool is_part_of_timestamp(spf_text word)
{
    for (size_t i = 0; i < word.length; i++)
        if (is_lower(word.data[i]) || (is_upper(word.data[i]) && word.data[i] != 'Z'))
            return false;
    return word.length > 0;
}

/* The end of `text`, after whatever a logger or a terminal put before the message. */
static spf_text without_prefix(spf_text text, bool *is_tagged)
{
    size_t start = text.length;
    for (; start > 0; start--) {
        char c = text.data[start - 1];
        if (c == ':' || c == ']' || c == '>' || c == '|' || c == '\t' ||
            (c == '-' && is_tag((spf_text){text.data, start})))
            break;
    }
    *is_tagged = is_tag((spf_text){text.data, start});
    spf_text message = spf_text_after(text, start);
    for (spf_text rest = message; is_part_of_timestamp(spf_take_word(&rest));)
        message = rest;
    return spf_trim(message);
}

static bool is_counter_unit(spf_text unit)
{
    static const char *const units[] = {"cycles", "beats", "ticks", "instructions", "events"};
    for (size_t i = 0; i < SPF_COUNT(units); i++)
        if (spf_text_equals(unit, spf_text_of(units[i])))
            return true;
    return spf_unit_rate(unit, 0) != 0;
}

static bool ends_with_words(spf_text text, spf_text words)
{
    if (text.length < words.length)
        return false;
    const char *start = spf_text_end(text) - words.length;
    return strncasecmp(start, words.data, words.length) == 0 &&
           (start == text.data || start[-1] == ' ');
}

/* Gives a counter that the dialects spell differently its one name. */
static bool match_known_name(spf_arm_line *line)
{
    static const struct {
        spf_text spelling;
        spf_text name;
        spf_figure_role role;
        bool is_first_form;
    } known[] = {
        {SPF_LITERAL("NPU ACTIVE"), SPF_LITERAL("NPU ACTIVE"), SPF_FIGURE_NPU_ACTIVE, false},
        {SPF_LITERAL("NPU IDLE"), SPF_LITERAL("NPU IDLE"), SPF_FIGURE_NPU_IDLE, false},
        {SPF_LITERAL("NPU TOTAL"), SPF_LITERAL("NPU TOTAL"), SPF_FIGURE_NPU_TOTAL, false},
        {SPF_LITERAL("CPU ACTIVE"), SPF_LITERAL("CPU ACTIVE"), SPF_FIGURE_CPU_ACTIVE, false},
        {SPF_LITERAL("CPU TOTAL"), SPF_LITERAL("CPU TOTAL"), SPF_FIGURE_CPU_TOTAL, false},
        {SPF_LITERAL("Active NPU"), SPF_LITERAL("NPU ACTIVE"), SPF_FIGURE_NPU_ACTIVE, true},
        {SPF_LITERAL("Idle NPU"), SPF_LITERAL("NPU IDLE"), SPF_FIGURE_NPU_IDLE, true},
        {SPF_LITERAL("Active CPU"), SPF_LITERAL("CPU ACTIVE"), SPF_FIGURE_CPU_ACTIVE, true},
    };
    if (!spf_text_equals(line->unit, SPF_TEXT("cycles")))
        return false;
    for (size_t i = 0; i < SPF_COUNT(known); i++) {
        spf_text spelling = known[i].spelling;
        /* With no tag to mark its start, a name may still have words of a prefix before it. */
        if ((!line->is_tagged || line->name.length == spelling.length) &&
            ends_with_words(line->name, spelling)) {
            line->name = known[i].name;
            line->role = known[i].role;
            line->is_first_form = known[i].is_first_form;
            return true;
        }
    }
    return false;
}

static spf_arm_evidence settle_name(spf_arm_line *line)
{
    if (match_known_name(line))
        return SPF_ARM_SURE_NAME;
    if (spf_text_equals(line->name, SPF_TEXT("Time in"))) {
        line->name = SPF_TEXT("Time");
        line->is_first_form = true;
    }
    const char *npu = line->is_tagged ? NULL : spf_text_find(line->name, SPF_TEXT(" NPU "));
    if (npu)
        line->name = spf_text_between(npu + 1, spf_text_end(line->name));
    spf_text name = line->name;
    if (spf_starts_with(name, SPF_TEXT("NPU ")))
        return has_any(name, is_lower) ? SPF_ARM_LIKELY_NAME : SPF_ARM_SURE_NAME;
    if (spf_starts_with(name, SPF_TEXT("CPU ")) || spf_text_equals(name, SPF_TEXT("Time")) ||
        spf_text_equals(name, SPF_TEXT("DURATION")))
        return SPF_ARM_LIKELY_NAME;
    return SPF_ARM_UNKNOWN_NAME;
}

static bool parse_count(spf_text text, uint64_t *value)
{
    text = spf_trim(text);
    return spf_take_uint(&text, value) && text.length == 0;
}

static bool parse_statistics(spf_text text, spf_arm_line *line)
{
    return parse_count(spf_take_until(&text, '/'), &line->total) &&
           spf_parse_real(spf_trim(spf_take_until(&text, '/')), &line->mean) &&
           parse_count(spf_take_until(&text, '/'), &line->min) && parse_count(text, &line->max);
}

/* "NAME UNIT: VALUE", "NAME: VALUE UNIT" or "NAME UNIT: TOTAL / MEAN / MIN / MAX". */
static spf_arm_line_kind parse_figure(spf_text label, spf_text value, spf_arm_line *line)
{
    take_suffix(&label, SPF_TEXT("(approx)"));
    take_suffix(&value, SPF_TEXT("(approx)"));
    bool is_long = memchr(value.data, '/', value.length) != NULL;
    if (is_long ? !parse_statistics(value, line)
                : !parse_count(spf_take_word(&value), &line->total))
        return SPF_ARM_OTHER;
    line->unit = is_long || !value.length ? take_last_word(&label) : spf_trim(value);
    line->name = label;
    if (!label.length || (!is_long && !is_counter_unit(line->unit)))
        return SPF_ARM_OTHER;
    line->evidence = settle_name(line);
    if (is_long)
        return SPF_ARM_STATISTICS;
    /* Such as "Loading took: 12 ms". The kit names its counters in capitals. */
    bool is_prose = line->evidence == SPF_ARM_UNKNOWN_NAME && has_any(label, is_lower);
    return is_prose ? SPF_ARM_OTHER : SPF_ARM_VALUE;
}

static spf_arm_line_kind parse_heading(spf_text text, const char *start, spf_arm_line *line)
{
    bool starts_message =
        !without_prefix(spf_text_between(text.data, start), &line->is_tagged).length;
    spf_text name = spf_text_between(start + HEADING.length, spf_text_end(text));
    if (!take_suffix(&name, SPF_TEXT(":")))
        return starts_message ? SPF_ARM_BROKEN_HEADING : SPF_ARM_OTHER;
    line->name = spf_trim(name);
    return SPF_ARM_HEADING;
}

static spf_arm_line_kind parse(spf_text text, spf_arm_line *line)
{
    const char *heading = spf_text_find(text, HEADING);
    if (heading)
        return parse_heading(text, heading, line);
    if (spf_ends_with(text, SPF_TEXT("/ Min / Max")))
        return SPF_ARM_LEGEND;
    const char *colon = memrchr(text.data, ':', text.length);
    if (!colon)
        return SPF_ARM_OTHER;
    spf_text value = spf_trim(spf_text_between(colon + 1, spf_text_end(text)));
    if (!value.length || !spf_is_digit(value.data[0]))
        return SPF_ARM_OTHER;
    spf_text label = without_prefix(spf_text_between(text.data, colon), &line->is_tagged);
    if (spf_text_equals(label, SPF_TEXT("Samples")) ||
        spf_ends_with(label, SPF_TEXT("Number of samples")))
        return parse_count(value, &line->total) ? SPF_ARM_SAMPLES : SPF_ARM_OTHER;
    return parse_figure(label, value, line);
}

spf_arm_line spf_arm_parse_line(spf_text line)
{
    spf_arm_line parsed = {.name = SPF_TEXT(""), .unit = SPF_TEXT("")};
    parsed.kind = parse(line, &parsed);
    return parsed;
}

bool spf_arm_has_part_of_figure(spf_text line)
{
    static const char *const parts[] = {
        " cycles:", " beats:",    "NPU AC",     "NPU AX",  "NPU ET",     "NPU IDL",
        "NPU TO",   "NPU tot",    "CPU AC",     "CPU TO",  "Active NPU", "Active CPU",
        "Idle NPU", "Time in ms", "of samples", "Time ms",
    };
    for (size_t i = 0; i < SPF_COUNT(parts); i++)
        if (spf_contains(line, spf_text_of(parts[i])))
            return true;
    return false;
}
