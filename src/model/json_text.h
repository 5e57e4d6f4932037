/* Strings, numbers and args as JSON. The text given is valid UTF-8. */
#ifndef SPF_MODEL_JSON_TEXT_H
#define SPF_MODEL_JSON_TEXT_H

#include "model/args.h"

#define SPF_JSON_ESCAPED (SPF_HAS_CONTROL | SPF_HAS_QUOTE | SPF_HAS_BACKSLASH)

/* The most that a string of these traits takes, with its quotes. */
static inline size_t spf_json_string_room(spf_text text, unsigned traits)
{
    return text.length * (traits & SPF_JSON_ESCAPED ? 6 : 1) + 2;
}

/* The inside of a string, without quotes. It takes at most six bytes for each. */
char *spf_put_json_escaped(char *at, spf_text text);

static inline char *spf_put_json_string(char *at, spf_text text, unsigned traits)
{
    *at++ = '"';
    at = traits & SPF_JSON_ESCAPED ? spf_put_json_escaped(at, text) : spf_put_text(at, text);
    *at++ = '"';
    return at;
}

/*
 * A whole value gets ".0", so that it reads back as a real. JSON has no number that is not finite,
 * so those are the strings "NaN", "Infinity" and "-Infinity". It needs SPF_NUMBER_ROOM.
 */
char *spf_put_json_real(char *at, double value);

static inline void spf_json_add_string(spf_buffer *out, spf_text text, unsigned traits)
{
    char *at = spf_buffer_reserve(out, spf_json_string_room(text, traits));
    if (at)
        spf_buffer_advance(out, spf_put_json_string(at, text, traits));
}

static inline void spf_json_add_name(spf_buffer *out, const spf_string *name)
{
    spf_json_add_string(out, spf_string_text(name), name->traits);
}

/* A pointer is a string such as "0x7f00", and bytes are a string of hex digits. */
void spf_json_add_value(spf_buffer *out, const spf_arg *arg);

/* "key":value */
void spf_json_add_member(spf_buffer *out, const spf_arg *arg, const spf_pool *strings);

/* An object, which is {} for the empty list. */
void spf_json_add_args(spf_buffer *out, spf_args args, const spf_pool *strings);

#endif
