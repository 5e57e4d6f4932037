/* The `key=value` payloads of kernel events. Values may hold spaces, and nothing is quoted. */
#ifndef SPF_READERS_FTRACE_FIELDS_H
#define SPF_READERS_FTRACE_FIELDS_H

#include "base/number.h"
#include "base/scan.h"
#include "model/sink.h"

/* Moves past the next `key`, which ends in '=', and gives what came before it. */
static inline bool spf_take_through(spf_text *rest, spf_text key, spf_text *before)
{
    const char *end = spf_text_end(*rest);
    const char *at = rest->data + key.length - 1;
    for (; at < end && (at = spf_scan_to(at, end, '=')) < end; at++) {
        const char *start = at + 1 - key.length;
        if (memcmp(start, key.data, key.length) == 0) {
            *before = spf_text_between(rest->data, start);
            *rest = spf_text_between(at + 1, end);
            return true;
        }
    }
    return false;
}

/* The same for a key that is likely to come next, followed by its number. */
static inline bool spf_take_int_field(spf_text *rest, spf_text key, int64_t *value)
{
    spf_text skipped;
    return (spf_take_prefix(rest, key) || spf_take_through(rest, key, &skipped)) &&
           spf_take_int(rest, value);
}

/* A `long` may be in hexadecimal, as in the raw form of trace-cmd. */
static inline bool spf_take_long(spf_text *text, int64_t *value)
{
    uint64_t bits;
    if (!spf_starts_with(*text, SPF_TEXT("0x")))
        return spf_take_int(text, value);
    if (!spf_take_hex(text, &bits))
        return false;
    *value = (int64_t)bits;
    return true;
}

/* These find a key anywhere in the payload. It is given as " key=". */
bool spf_word_field(spf_text payload, spf_text key, spf_text *word);
bool spf_int_field(spf_text payload, spf_text key, int64_t *value);
bool spf_hex_field(spf_text payload, spf_text key, uint64_t *value);

/* Every field. Joined by spaces they are the payload again, to the letter. */
spf_args spf_fields_to_args(spf_sink *sink, spf_text payload);

#endif
