#include "base/number.h"

#include <math.h>
#include <stdlib.h>

#include "base/plain.h"

static const uint64_t powers_of_ten[] = {
    1,
    10,
    100,
    1000,
    10000,
    100000,
    1000000,
    10000000,
    100000000,
    1000000000,
    10000000000,
    100000000000,
    1000000000000,
    10000000000000,
    100000000000000,
    1000000000000000,
    10000000000000000,
    100000000000000000,
    1000000000000000000,
    10000000000000000000U,
};

bool spf_take_hex(spf_text *text, uint64_t *value)
{
    spf_text rest = *text;
    (void)(spf_take_prefix(&rest, SPF_TEXT("0x")) || spf_take_prefix(&rest, SPF_TEXT("0X")));
    uint64_t sum = 0;
    size_t length = 0;
    for (; length < rest.length; length++) {
        char c = rest.data[length];
        unsigned letter = (unsigned)(c | 0x20) - 'a';
        if (!spf_is_digit(c) && letter >= 6)
            break;
        if (sum >> 60)
            return false;
        sum = sum << 4 | (spf_is_digit(c) ? (unsigned)(c - '0') : letter + 10);
    }
    if (length == 0)
        return false;
    *text = spf_text_after(rest, length);
    *value = sum;
    return true;
}

/* A decimal's first 19 significant digits, and the power of ten that they stand at. */
typedef struct decimal {
    uint64_t digits;
    int64_t exponent;
    int first_dropped; /* -1 if every digit fitted */
    bool negative;
} decimal;

static size_t take_digits(spf_text *text, decimal *number, bool is_fraction)
{
    size_t length = 0;
    for (; length < text->length && spf_is_digit(text->data[length]); length++) {
        int digit = text->data[length] - '0';
        if (number->digits < powers_of_ten[18]) {
            number->digits = number->digits * 10 + (uint64_t)digit;
            number->exponent -= is_fraction;
        } else {
            number->exponent += !is_fraction;
            if (number->first_dropped < 0)
                number->first_dropped = digit;
        }
    }
    *text = spf_text_after(*text, length);
    return length;
}

static bool take_sign(spf_text *text)
{
    return !spf_take_prefix(text, SPF_TEXT("+")) && spf_take_prefix(text, SPF_TEXT("-"));
}

static inline bool take_decimal(spf_text *text, decimal *number)
{
    spf_text rest = *text;
    *number = (decimal){.first_dropped = -1, .negative = take_sign(&rest)};
    size_t length = take_digits(&rest, number, false);
    if (spf_take_prefix(&rest, SPF_TEXT(".")))
        length += take_digits(&rest, number, true);
    if (length == 0)
        return false;
    if (rest.length && (rest.data[0] | 0x20) == 'e') {
        spf_text power = spf_text_after(rest, 1);
        bool negative = take_sign(&power);
        uint64_t magnitude;
        if (spf_take_uint(&power, &magnitude)) {
            int64_t bounded = (int64_t)SPF_MIN(magnitude, (uint64_t)INT32_MAX);
            number->exponent += negative ? -bounded : bounded;
            rest = power;
        }
    }
    *text = rest;
    return true;
}

bool spf_take_scaled(spf_text *text, int scale, int64_t *value)
{
    spf_text rest = *text;
    decimal number;
    if (!take_decimal(&rest, &number))
        return false;
    int64_t shift = number.exponent + scale;
    uint64_t magnitude = 0;
    if (shift == 0) {
        magnitude = number.digits + (number.first_dropped >= 5);
    } else if (shift > 0 && number.digits) {
        if (shift > 18 || __builtin_mul_overflow(number.digits, powers_of_ten[shift], &magnitude))
            return false;
    } else if (shift < 0 && shift >= -19) {
        uint64_t unit = powers_of_ten[-shift];
        magnitude = number.digits / unit + (number.digits % unit >= unit / 2);
    }
    if (magnitude > INT64_MAX)
        return false;
    *value = number.negative ? -(int64_t)magnitude : (int64_t)magnitude;
    *text = rest;
    return true;
}

bool spf_parse_real(spf_text text, double *value)
{
    spf_text rest = text;
    decimal number;
    if (!take_decimal(&rest, &number) || rest.length)
        return false;
    /* Both operands are exact doubles here, so the one division rounds rightly. */
    if (number.digits < (uint64_t)1 << 53 && number.exponent <= 0 && number.exponent >= -19) {
        double magnitude = (double)number.digits / (double)powers_of_ten[-number.exponent];
        *value = number.negative ? -magnitude : magnitude;
        return true;
    }
    char terminated[400];
    if (text.length >= sizeof terminated)
        return false;
    *(char *)mempcpy(terminated, text.data, text.length) = '\0';
    *value = spf_strtod(terminated);
    return true;
}

/* The eight digits of a value below 10^8, one a byte, the first in the lowest byte. */
static inline uint64_t spread_digits(uint32_t value)
{
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007F;
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000F;
    return tens | (twos - tens * 10) << 8;
}

static inline char *put_last_digits(char *at, uint64_t spread, int count)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are stored as text");
    uint64_t characters = (spread | 0x3030303030303030) >> (64 - 8 * count);
    memcpy(at, &characters, sizeof characters);
    return at + count;
}

static inline char *put_below_1e8(char *at, uint32_t value)
{
    uint64_t spread = spread_digits(value);
    return put_last_digits(at, spread, 8 - __builtin_ctzll(spread | (uint64_t)1 << 56) / 8);
}

char *spf_put_uint(char *at, uint64_t value)
{
    const uint64_t group = 100000000;
    if (value < group)
        return put_below_1e8(at, (uint32_t)value);
    uint64_t high = value / group;
    if (high < group) {
        at = put_below_1e8(at, (uint32_t)high);
    } else {
        at = put_below_1e8(at, (uint32_t)(high / group));
        at = put_last_digits(at, spread_digits((uint32_t)(high % group)), 8);
    }
    return put_last_digits(at, spread_digits((uint32_t)(value % group)), 8);
}

char *spf_put_hex(char *at, uint64_t value)
{
    *at++ = '0';
    *at++ = 'x';
    for (int shift = (63 - __builtin_clzll(value | 1)) / 4 * 4; shift >= 0; shift -= 4)
        *at++ = "0123456789abcdef"[value >> shift & 0xF];
    return at;
}

char *spf_put_padded(char *at, uint32_t value, int digits)
{
    if (digits > 8)
        *at++ = (char)('0' + value / 100000000 % 10);
    return put_last_digits(at, spread_digits(value % 100000000), SPF_MIN(digits, 8));
}

char *spf_put_scaled(char *at, int64_t value, int scale)
{
    uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    /* Microseconds are the hot case, and a constant divisor is a multiplication. */
    uint64_t whole = scale == 3 ? magnitude / 1000 : magnitude / powers_of_ten[scale];
    uint32_t fraction = (uint32_t)(magnitude - whole * powers_of_ten[scale]);
    *at = '-';
    at = spf_put_uint(at + (value < 0), whole);
    if (fraction == 0)
        return at;
    *at = '.';
    at = spf_put_padded(at + 1, fraction, scale);
    while (at[-1] == '0')
        at--;
    return at;
}

char *spf_put_real(char *at, double value)
{
    /* Most values in traces have few decimals, and printf takes ten times as long. */
    for (int scale = 0; scale <= 6; scale += 3) {
        double unit = (double)powers_of_ten[scale];
        double scaled = nearbyint(value * unit);
        if (fabs(scaled) < 1e15 && scaled / unit == value)
            return spf_put_scaled(at, (int64_t)scaled, scale);
    }
    int length = 0;
    for (int digits = 15; digits <= 17; digits++) {
        length = spf_snprintf(at, SPF_NUMBER_ROOM, "%.*g", digits, isnan(value) ? NAN : value);
        if (spf_strtod(at) == value)
            break;
    }
    return at + length;
}
