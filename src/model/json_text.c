#include "model/json_text.h"

#include <math.h>

#include "base/number.h"

static const char hex_digits[] = "0123456789abcdef";

static char *put_hex_byte(char *at, uint8_t byte)
{
    *at++ = hex_digits[byte >> 4];
    *at++ = hex_digits[byte & 15];
    return at;
}

char *spf_put_json_escaped(char *at, spf_text text)
{
    static const char escapes[256] = {
        ['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
        ['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't',
    };
    for (size_t i = 0; i < text.length; i++) {
        uint8_t c = (uint8_t)text.data[i];
        if (escapes[c]) {
            *at++ = '\\';
            *at++ = escapes[c];
        } else if (c < ' ' || c == 0x7F) {
            at = put_hex_byte(spf_put_text(at, SPF_TEXT("\\u00")), c);
        } else {
            *at++ = (char)c;
        }
    }
    return at;
}

char *spf_put_json_real(char *at, double value)
{
    if (isnan(value))
        return spf_put_text(at, SPF_TEXT("\"NaN\""));
    if (isinf(value))
        return spf_put_text(at, value > 0 ? SPF_TEXT("\"Infinity\"") : SPF_TEXT("\"-Infinity\""));
    char *end = spf_put_real(at, value);
    for (; at < end; at++)
        if (*at == '.' || *at == 'e')
            return end;
    return spf_put_text(end, SPF_TEXT(".0"));
}

static char *put_pointer(char *at, uint64_t value)
{
    *at = '"';
    return spf_put_text(spf_put_hex(at + 1, value), SPF_TEXT("\""));
}

static char *put_bytes(char *at, spf_text bytes)
{
    *at++ = '"';
    for (size_t i = 0; i < bytes.length; i++)
        at = put_hex_byte(at, (uint8_t)bytes.data[i]);
    *at++ = '"';
    return at;
}

static inline size_t value_room(const spf_arg *arg)
{
    switch (arg->type) {
    case SPF_ARG_STRING:
        return spf_json_string_room(arg->text, arg->traits);
    case SPF_ARG_JSON:
        return arg->text.length;
    case SPF_ARG_BYTES:
        return arg->text.length * 2 + 2;
    default:
        return SPF_NUMBER_ROOM;
    }
}

static inline char *put_value(char *at, const spf_arg *arg)
{
    switch (arg->type) {
    case SPF_ARG_BOOL:
        return spf_put_text(at, arg->integer ? SPF_TEXT("true") : SPF_TEXT("false"));
    case SPF_ARG_INT:
        return spf_put_int(at, arg->integer);
    case SPF_ARG_UINT:
        return spf_put_uint(at, arg->natural);
    case SPF_ARG_POINTER:
        return put_pointer(at, arg->natural);
    case SPF_ARG_REAL:
        return spf_put_json_real(at, arg->real);
    case SPF_ARG_STRING:
        return spf_put_json_string(at, arg->text, arg->traits);
    case SPF_ARG_JSON:
        return spf_put_text(at, arg->text);
    case SPF_ARG_BYTES:
        return put_bytes(at, arg->text);
    default:
        return spf_put_text(at, SPF_TEXT("null"));
    }
}

void spf_json_add_value(spf_buffer *out, const spf_arg *arg)
{
    char *at = spf_buffer_reserve(out, value_room(arg));
    if (at)
        spf_buffer_advance(out, put_value(at, arg));
}

void spf_json_add_member(spf_buffer *out, const spf_arg *arg, const spf_pool *strings)
{
    const spf_string *key = spf_pool_get(strings, arg->key);
    size_t key_room = spf_json_string_room(spf_string_text(key), key->traits);
    char *at = spf_buffer_reserve(out, key_room + 1 + value_room(arg));
    if (!at)
        return;
    at = spf_put_json_string(at, spf_string_text(key), key->traits);
    *at++ = ':';
    spf_buffer_advance(out, put_value(at, arg));
}

void spf_json_add_args(spf_buffer *out, spf_args args, const spf_pool *strings)
{
    spf_buffer_add_char(out, '{');
    spf_arg arg;
    for (bool is_first = true; spf_args_next(&args, strings, &arg); is_first = false) {
        if (!is_first)
            spf_buffer_add_char(out, ',');
        spf_json_add_member(out, &arg, strings);
    }
    spf_buffer_add_char(out, '}');
}
