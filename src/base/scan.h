/* Finding bytes with vector instructions. */
#ifndef SPF_BASE_SCAN_H
#define SPF_BASE_SCAN_H

#include <stdint.h>

#include "base/text.h"

#ifdef __SSE2__
#include <emmintrin.h>
#elif defined(__AARCH64EL__) && defined(__ARM_NEON)
#include <arm_neon.h>
#define SPF_NEON
#endif

/* Scanners may read this far past the end of their text, so their buffers are padded. */
#define SPF_SCAN_PADDING ((size_t)128)

#ifdef SPF_NEON
/* NEON cannot gather a bit from each lane, so lane i of a comparison keeps bit i % 8 for adding. */
static inline uint8x16_t spf_lane_bits(uint8x16_t compared)
{
    return vandq_u8(compared, vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201)));
}

/* Bit i is set where lane i of a comparison is. */
static inline uint32_t spf_lane_mask(uint8x16_t compared)
{
    uint8x16_t bits = spf_lane_bits(compared);
    return vaddvq_u16(vreinterpretq_u16_u8(vzip1q_u8(bits, vextq_u8(bits, bits, 8))));
}
#endif

static inline uint32_t spf_match16_portable(const char *at, char wanted)
{
    uint32_t mask = 0;
    for (unsigned i = 0; i < 16; i++)
        mask |= (uint32_t)(at[i] == wanted) << i;
    return mask;
}

/* Bit i is set where at[i] is `wanted`, for 16 bytes. It needs no check of the processor. */
static inline uint32_t spf_match16(const char *at, char wanted)
{
#ifdef __SSE2__
    __m128i bytes = _mm_loadu_si128((const void *)at);
    return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted)));
#elif defined(SPF_NEON)
    return spf_lane_mask(vceqq_u8(vld1q_u8((const void *)at), vdupq_n_u8((uint8_t)wanted)));
#else
    return spf_match16_portable(at, wanted);
#endif
}

/* The first `wanted` in padded text, or `end`. For short hops, where memchr's call costs most. */
static inline const char *spf_scan_to(const char *at, const char *end, char wanted)
{
    for (; at < end; at += 16) {
        uint32_t mask = spf_match16(at, wanted);
        if (mask)
            return SPF_MIN(at + __builtin_ctz(mask), end);
    }
    return end;
}

/*
 * Writes the offset of every `wanted` in padded text, and returns how many there are.
 * `offsets` has room for one more than the text's length.
 */
size_t spf_index_bytes(spf_text text, char wanted, uint32_t *offsets);
size_t spf_index_bytes_portable(spf_text text, char wanted, uint32_t *offsets);

#endif
