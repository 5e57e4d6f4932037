#ifndef SPF_BASE_UTF8_H
#define SPF_BASE_UTF8_H

#include <stdint.h>

#include "base/text.h"

static inline bool spf_continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

/* The length of the longest prefix that is valid UTF-8. */
size_t spf_utf8_valid_length(spf_text text);

/* Copies the text with U+FFFD for each bad byte. `out` has room for three times its length. */
size_t spf_utf8_repair(spf_text text, char *out);

size_t spf_wide_control_length(spf_text text);

/*
 * The length of the control character that starts the text, which is not empty; 0 if none does.
 * Beside C0, DEL and C1, they are those that end a line or change its direction.
 */
static inline size_t spf_control_length(spf_text text)
{
    uint8_t lead = (uint8_t)text.data[0];
    return lead < 0x80 ? lead < ' ' || lead == 0x7F : spf_wide_control_length(text);
}

/* Overwrites bad bytes and control characters, which could drive a terminal, with '?'. */
void spf_make_printable(char *string);
void spf_make_printable_up_to(char *at, const char *end);

#endif
