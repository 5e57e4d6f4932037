#include "readers/json/nested.h"

#include <math.h>

#include "base/number.h"
#include "readers/json/values.h"

/* An event and its args may be rewritten whole, around a value that is as deep as can be. */
#define REWRITE_DEPTH (SPF_JSON_MAX_DEPTH + 2)

/* The search after a failure may scan the same text once for each of this many open brackets. */
#define DEEP_FAILURE 48

/* One pass over a value. With `out`, it also writes the value as valid and compact JSON. */
typedef struct walk {
    spf_json_scanner *scanner;
    spf_buffer *out;
    bool has_space;
    unsigned left_open; /* brackets, counted while a failure unwinds */
} walk;

static inline void write_char(const walk *self, char c)
{
    if (self->out)
        spf_buffer_add_char(self->out, c);
}

static void write_repaired_string(spf_buffer *out, spf_text text)
{
    spf_buffer_add_char(out, '"');
    while (text.length) {
        uint32_t code_point = (uint8_t)text.data[0];
        size_t escape = code_point == '\\' ? spf_json_read_escape(text, &code_point) : 0;
        spf_text piece = {text.data, escape ? escape : 1};
        if (escape)
            spf_buffer_add(out, spf_is_surrogate(code_point) ? SPF_TEXT("\\ufffd") : piece);
        else if (text.data[0] == '"' || text.data[0] == '\\')
            spf_buffer_printf(out, "\\%c", text.data[0]);
        else if (code_point < ' ')
            spf_buffer_printf(out, "\\u%04x", (unsigned)code_point);
        else
            spf_buffer_add(out, piece);
        text = spf_text_after(text, piece.length);
    }
    spf_buffer_add_char(out, '"');
}

static void write_repaired_real(spf_buffer *out, double real)
{
    char digits[SPF_NUMBER_ROOM];
    if (isnan(real))
        spf_buffer_add(out, SPF_TEXT("\"NaN\""));
    else if (isinf(real))
        spf_buffer_add(out, real < 0 ? SPF_TEXT("\"-Infinity\"") : SPF_TEXT("\"Infinity\""));
    else
        spf_buffer_add(out, spf_text_between(digits, spf_put_real(digits, real)));
}

static void write_repaired(spf_buffer *out, const spf_json_value *value)
{
    double real;
    if (value->type == SPF_JSON_STRING)
        write_repaired_string(out, value->text);
    else if (value->type == SPF_JSON_INTEGER)
        spf_buffer_printf(out, "%s%ju", value->is_negative ? "-" : "", (uintmax_t)value->magnitude);
    else if (value->type == SPF_JSON_BOOL)
        spf_buffer_add(out, value->magnitude ? SPF_TEXT("true") : SPF_TEXT("false"));
    else if (spf_json_real(value, &real))
        write_repaired_real(out, real);
    else
        spf_buffer_add(out, SPF_TEXT("null"));
}

static inline const char *walk_scalar(const walk *self, const char *at)
{
    spf_json_scanner *scanner = self->scanner;
    spf_json_value value;
    if (!self->out)
        return spf_json_scan_value(scanner, at, &value);
    scanner->repairs = 0;
    const char *stop = spf_json_scan_value(scanner, at, &value);
    if (stop && scanner->repairs)
        write_repaired(self->out, &value);
    else if (stop)
        spf_buffer_add(self->out, spf_text_between(at, stop));
    return stop;
}

/* NULL at the end of the text. */
static inline const char *next_token(walk *self, const char *at)
{
    if (at < self->scanner->end && spf_is_space(*at)) {
        self->has_space = true;
        at = spf_json_skip_space(at, self->scanner->end);
    }
    return at < self->scanner->end ? at : spf_json_run_out(self->scanner);
}

static inline const char *walk_key(walk *self, const char *at)
{
    if (*at != '"' || !(at = walk_scalar(self, at)) || !(at = next_token(self, at)) || *at != ':')
        return NULL;
    write_char(self, ':');
    return next_token(self, at + 1);
}

static const char *walk_nested(walk *self, const char *at, unsigned depth_left);

static inline const char *walk_elements(walk *self, const char *at, unsigned depth_left)
{
    if (depth_left == 0) {
        self->scanner->too_deep = true;
        return NULL;
    }
    char closer = *at == '[' ? ']' : '}';
    write_char(self, *at++);
    for (bool is_first = true;; is_first = false) {
        size_t commas = 0;
        for (; (at = next_token(self, at)) && *at == ','; at++)
            commas++;
        if (!at)
            return NULL;
        if (commas != (size_t)(!is_first && *at != closer))
            self->scanner->repairs |= 1U << SPF_REPAIRED_COMMA;
        if (*at == closer)
            break;
        if (!is_first)
            write_char(self, ',');
        if (closer == '}' && !(at = walk_key(self, at)))
            return NULL;
        at = *at == '[' || *at == '{' ? walk_nested(self, at, depth_left - 1)
                                      : walk_scalar(self, at);
        if (!at)
            return NULL;
    }
    write_char(self, closer);
    return at + 1;
}

/* `at` is the opening bracket. */
static const char *walk_nested(walk *self, const char *at, unsigned depth_left)
{
    const char *stop = walk_elements(self, at, depth_left);
    if (!stop && ++self->left_open == DEEP_FAILURE)
        self->scanner->deep_failure = at;
    return stop;
}

/* The bytes after a short value count too. That is harmless, as they are mostly the next key. */
static spf_json_memo *memo_for(spf_json_scanner *scanner, const char *at)
{
    uint64_t words[4];
    memcpy(words, at, sizeof words);
    uint64_t hash = (words[0] * 0x9E3779B97F4A7C15 ^ words[1]) * 0xD6E8FEB86659FD93 +
                    (words[2] * 0xC2B2AE3D27D4EB4F ^ words[3]) * 0xFF51AFD7ED558CCD;
    return &scanner->memos[hash >> (64 - SPF_JSON_MEMO_BITS) & ~(uint64_t)1];
}

static spf_json_memo *recall(spf_json_scanner *scanner, spf_json_memo ways[2], const char *at)
{
    for (size_t i = 0; i < 2; i++)
        if (spf_json_repeats(at, scanner->end, (const char *)&ways[i], ways[i].length))
            return &ways[i];
    return NULL;
}

static void remember(spf_json_memo ways[2], const spf_json_value *value)
{
    ways[1] = ways[0];
    memcpy(ways[0].text, value->text.data, value->text.length);
    ways[0].length = (uint8_t)value->text.length;
    ways[0].is_verbatim = value->is_verbatim;
    ways[0].name = 0;
}

const char *spf_json_scan_nested(spf_json_scanner *scanner, const char *at, spf_json_value *value)
{
    spf_json_memo *ways = memo_for(scanner, at);
    const spf_json_memo *known = recall(scanner, ways, at);
    value->type = SPF_JSON_NESTED;
    if (known) {
        value->text = (spf_text){at, known->length};
        value->name = known->name;
        value->is_verbatim = known->is_verbatim;
        return at + known->length;
    }
    unsigned earlier_repairs = scanner->repairs;
    scanner->repairs = 0;
    walk check = {.scanner = scanner};
    const char *stop = walk_nested(&check, at, SPF_JSON_MAX_DEPTH);
    if (!stop)
        return NULL;
    value->text = spf_text_between(at, stop);
    value->name = 0;
    value->is_verbatim = !check.has_space && !scanner->repairs;
    if (!scanner->repairs && value->text.length <= sizeof ways->text)
        remember(ways, value);
    scanner->repairs |= earlier_repairs;
    return stop;
}

spf_name spf_json_intern_nested(spf_json_scanner *scanner, const spf_json_value *value)
{
    spf_text text = value->text;
    if (!value->is_verbatim) {
        scanner->scratch.length = 0;
        walk rewrite = {.scanner = scanner, .out = &scanner->scratch};
        bool is_whole = walk_nested(&rewrite, text.data, REWRITE_DEPTH) && !scanner->scratch.failed;
        text = is_whole ? spf_buffer_text(&scanner->scratch) : SPF_TEXT("{}");
    }
    spf_name name = spf_intern(scanner->names, text);
    spf_json_memo *known = recall(scanner, memo_for(scanner, value->text.data), value->text.data);
    if (known)
        known->name = name;
    return name;
}

bool spf_json_take_part(spf_json_scanner *scanner, spf_text *inside, spf_json_value *part)
{
    const char *at = inside->data;
    const char *end = spf_text_end(*inside);
    while (at < end && (spf_is_space(*at) || *at == ',' || *at == ':'))
        at++;
    if (at == end || !(at = spf_json_scan_value(scanner, at, part)) || at > end)
        return false;
    *inside = spf_text_between(at, end);
    return true;
}
