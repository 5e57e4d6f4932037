#include "readers/json/scanner.h"

#include "base/garbage.h"
#include "base/number.h"
#include "readers/json/values.h"

#define CONTROLS_OF_NOISE 12

static bool read_code_unit(spf_text text, uint32_t *unit)
{
    if (text.length < 6 || !spf_starts_with(text, SPF_TEXT("\\u")))
        return false;
    spf_text digits = {text.data + 2, 4};
    uint64_t value;
    if ((digits.data[1] | 0x20) == 'x' || !spf_take_hex(&digits, &value) || digits.length)
        return false;
    *unit = (uint32_t)value;
    return true;
}

size_t spf_json_read_escape(spf_text text, uint32_t *code_point)
{
    static const uint8_t meanings[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                          ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
    if (text.length >= 2 && (*code_point = meanings[(uint8_t)text.data[1]]))
        return 2;
    if (!read_code_unit(text, code_point))
        return 0;
    uint32_t low;
    if (*code_point >> 10 != 0xD800 >> 10 || !read_code_unit(spf_text_after(text, 6), &low) ||
        low >> 10 != 0xDC00 >> 10)
        return 6;
    *code_point = 0x10000 + ((*code_point & 0x3FF) << 10 | (low & 0x3FF));
    return 12;
}

static char *put_utf8(char *at, uint32_t code_point)
{
    static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    int following = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    *at++ = (char)(leads[following] | code_point >> 6 * following);
    while (following--)
        *at++ = (char)(0x80 | (code_point >> 6 * following & 0x3F));
    return at;
}

char *spf_json_put_unescaped(char *at, spf_text *text)
{
    uint32_t code_point;
    size_t length = spf_json_read_escape(*text, &code_point);
    *text = spf_text_after(*text, length ? length : 1);
    /* A backslash that starts no escape is itself, as in a Windows path that nobody escaped. */
    if (length == 0)
        code_point = '\\';
    return put_utf8(at, spf_is_surrogate(code_point) ? 0xFFFD : code_point);
}

static const char *skip_escape(spf_json_scanner *scanner, const char *at)
{
    uint32_t code_point;
    size_t length = spf_json_read_escape(spf_text_between(at, scanner->end), &code_point);
    if (length == 0 || spf_is_surrogate(code_point))
        scanner->repairs |= 1U << SPF_REPAIRED_ESCAPE;
    return at + (length ? length : 1);
}

static bool precedes_punctuation(const char *quote, const char *end)
{
    const char *next = spf_json_skip_space(quote + 1, end);
    return next < end && (*next == ',' || *next == ':' || *next == '}' || *next == ']');
}

const char *spf_json_scan_any_string(spf_json_scanner *scanner, const char *at,
                                     spf_json_value *value)
{
    const char *start = ++at;
    bool has_control = false;
    *value = (spf_json_value){.type = SPF_JSON_STRING, .is_verbatim = true};
    for (;;) {
        uint32_t stops = spf_json_string_stops(at);
        at += __builtin_ctz(stops | 1U << 16);
        if (at >= scanner->end)
            return spf_json_run_out(scanner);
        if (!stops)
            continue;
        if (*at == '\\') {
            value->is_verbatim = false;
            at = skip_escape(scanner, at);
            continue;
        }
        if (*at == '"' && (!scanner->guesses_quotes || precedes_punctuation(at, scanner->end)))
            break;
        /* A guess must not run from an event that was cut short into the one after it. */
        if (scanner->guesses_quotes && (*at == '\n' || at[-1] == '{'))
            return spf_json_skip_space(at + 1, scanner->end) < scanner->end
                       ? NULL
                       : spf_json_run_out(scanner);
        has_control |= *at != '"';
        scanner->repairs |= 1U << (*at++ == '"' ? SPF_REPAIRED_QUOTE : SPF_REPAIRED_CONTROL);
    }
    value->text = spf_text_between(start, at);
    /* Garbage that begins in one event's string may end in another's. */
    if (has_control && (spf_has_hole(value->text) || spf_is_noise(value->text, CONTROLS_OF_NOISE)))
        return NULL;
    return at + 1;
}

const char *spf_json_scan_key(spf_json_scanner *scanner, const char *at, spf_json_value *key)
{
    at = spf_json_scan_string(scanner, at, key);
    if (!at)
        return NULL;
    at = spf_json_skip_space(at, scanner->end);
    if (at < scanner->end && *at != ':')
        return NULL;
    at = spf_json_skip_space(at + 1, scanner->end);
    return at < scanner->end ? at : spf_json_run_out(scanner);
}

static bool take_digits(spf_text *text)
{
    size_t count = 0;
    while (count < text->length && spf_is_digit(text->data[count]))
        count++;
    *text = spf_text_after(*text, count);
    return count > 0;
}

static bool is_json_number(spf_text text)
{
    spf_take_prefix(&text, SPF_TEXT("-"));
    if (!spf_take_prefix(&text, SPF_TEXT("0")) && !take_digits(&text))
        return false;
    if (spf_take_prefix(&text, SPF_TEXT(".")) && !take_digits(&text))
        return false;
    if (!spf_take_prefix(&text, SPF_TEXT("e")) && !spf_take_prefix(&text, SPF_TEXT("E")))
        return text.length == 0;
    (void)(spf_take_prefix(&text, SPF_TEXT("+")) || spf_take_prefix(&text, SPF_TEXT("-")));
    return take_digits(&text) && text.length == 0;
}

static bool read_constant(spf_json_scanner *scanner, spf_json_value *value)
{
    static const struct {
        spf_text text;
        uint8_t type;
        bool is_true;
        bool is_json;
    } constants[] = {
        {SPF_LITERAL("true"), SPF_JSON_BOOL, true, true},
        {SPF_LITERAL("false"), SPF_JSON_BOOL, false, true},
        {SPF_LITERAL("null"), SPF_JSON_NULL, false, true},
        {SPF_LITERAL("True"), SPF_JSON_BOOL, true, false},
        {SPF_LITERAL("False"), SPF_JSON_BOOL, false, false},
        {SPF_LITERAL("None"), SPF_JSON_NULL, false, false},
        {SPF_LITERAL("undefined"), SPF_JSON_NULL, false, false},
    };
    for (size_t i = 0; i < SPF_COUNT(constants); i++) {
        if (!spf_text_equals(value->text, constants[i].text))
            continue;
        value->type = constants[i].type;
        value->magnitude = constants[i].is_true;
        scanner->repairs |= (unsigned)!constants[i].is_json << SPF_REPAIRED_WORD;
        return true;
    }
    return false;
}

static bool is_word_character(char c)
{
    return spf_is_digit(c) || (unsigned char)((c | 0x20) - 'a') < 26 || c == '.' || c == '-' ||
           c == '+' || c == '(' || c == ')';
}

const char *spf_json_scan_word(spf_json_scanner *scanner, const char *at, spf_json_value *value)
{
    const char *stop = at;
    while (stop < scanner->end && is_word_character(*stop))
        stop++;
    if (stop >= scanner->end)
        return spf_json_run_out(scanner);
    *value = (spf_json_value){.text = spf_text_between(at, stop)};
    if (!spf_is_digit(*at) && read_constant(scanner, value))
        return stop;
    bool is_valid = is_json_number(value->text);
    scanner->repairs |= (unsigned)!is_valid << SPF_REPAIRED_WORD;
    if (spf_json_parse_integer(value->text, value))
        return stop;
    value->type = SPF_JSON_REAL;
    double real;
    return is_valid || spf_json_parse_real(value->text, &real) ? stop : NULL;
}
