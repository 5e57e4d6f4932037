/* Reading eight digits at once. All eight bytes must be readable, whatever they hold. */
#ifndef SPF_BASE_DIGITS_H
#define SPF_BASE_DIGITS_H

#include <stdint.h>
#include <string.h>

/* Up to the eighth. */
static inline uint64_t spf_power_of_ten(unsigned exponent)
{
    static const uint32_t powers[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    return powers[exponent];
}

/* Appends up to eight digits to the sum, and returns how many there were. */
static inline unsigned spf_add_digits(const char *at, uint64_t *sum)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word ^= 0x3030303030303030;
    uint64_t others = (word | (word + 0x7676767676767676)) & 0x8080808080808080;
    unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
    word = word << (32 - 4 * count) << (32 - 4 * count);
    word = (word * (10 << 8 | 1)) >> 8 & 0x00FF00FF00FF00FF;
    word = (word * (100 << 16 | 1)) >> 16 & 0x0000FFFF0000FFFF;
    *sum = *sum * spf_power_of_ten(count) + ((word * ((uint64_t)10000 << 32 | 1)) >> 32);
    return count;
}

#endif
