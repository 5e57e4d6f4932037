/* Numbers to and from text. Whole numbers never pass through floating point. */
#ifndef SPF_BASE_NUMBER_H
#define SPF_BASE_NUMBER_H

#include <stdint.h>

#include "base/text.h"

/* Each spf_take_ reads a number from the front of the text, or returns false and leaves it. */

static inline bool spf_take_uint(spf_text *text, uint64_t *value)
{
    uint64_t sum = 0;
    size_t length = 0;
    for (; length < text->length && spf_is_digit(text->data[length]); length++) {
        uint64_t digit = (uint64_t)(text->data[length] - '0');
        if (length >= 19 && sum > (UINT64_MAX - digit) / 10)
            return false;
        sum = sum * 10 + digit;
    }
    *text = spf_text_after(*text, length);
    *value = sum;
    return length > 0;
}

static inline bool spf_take_int(spf_text *text, int64_t *value)
{
    spf_text rest = *text;
    bool negative = spf_take_prefix(&rest, SPF_TEXT("-"));
    uint64_t magnitude;
    if (!spf_take_uint(&rest, &magnitude) || magnitude > (uint64_t)INT64_MAX + negative)
        return false;
    *text = rest;
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return true;
}

/* With or without "0x". */
bool spf_take_hex(spf_text *text, uint64_t *value);

/* A decimal, with sign, fraction and exponent, times 10^scale, rounded half away from zero. */
bool spf_take_scaled(spf_text *text, int scale, int64_t *value);

/* Each spf_parse_ succeeds only if the number is the whole text. */

static inline bool spf_parse_int(spf_text text, int64_t *value)
{
    return spf_take_int(&text, value) && text.length == 0;
}

bool spf_parse_real(spf_text text, double *value);

/* Each spf_put_ may touch this many bytes, and returns the end of the number. */
#define SPF_NUMBER_ROOM ((size_t)32)

char *spf_put_uint(char *at, uint64_t value);

static inline char *spf_put_int(char *at, int64_t value)
{
    *at = '-';
    return spf_put_uint(at + (value < 0), value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

/* As "0x7f00". */
char *spf_put_hex(char *at, uint64_t value);

/* Exactly `digits` digits, at most nine, with leading zeros. */
char *spf_put_padded(char *at, uint32_t value, int digits);

/* value / 10^scale with no trailing zeros, for a scale of at most nine. */
char *spf_put_scaled(char *at, int64_t value, int scale);

/* The fewest digits that read back as the same double; "nan" or "inf" if it is not finite. */
char *spf_put_real(char *at, double value);

#endif
