/* Base-128 numbers, as protobuf has them. */
#ifndef SPF_BASE_VARINT_H
#define SPF_BASE_VARINT_H

#include <stddef.h>
#include <stdint.h>

#define SPF_VARINT_ROOM ((size_t)10)

static inline char *spf_put_varint(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at = (char)value;
    return at + 1;
}

static inline size_t spf_varint_size(uint64_t value)
{
    return (size_t)(70 - __builtin_clzll(value | 1)) / 7;
}

/* Reads at most SPF_VARINT_ROOM bytes; the caller sees that they are there. */
static inline uint64_t spf_take_varint(const char **at)
{
    const uint8_t *byte = (const uint8_t *)*at;
    uint64_t value = *byte & 0x7F;
    for (unsigned shift = 7; *byte++ >= 0x80 && shift < 64; shift += 7)
        value |= (uint64_t)(*byte & 0x7F) << shift;
    *at = (const char *)byte;
    return value;
}

#endif
