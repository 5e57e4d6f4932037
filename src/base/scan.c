#include "base/scan.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

size_t spf_index_bytes_portable(spf_text text, char wanted, uint32_t *offsets)
{
    size_t count = 0;
    const char *end = spf_text_end(text);
    for (const char *at = text.data; (at = memchr(at, wanted, (size_t)(end - at))); at++)
        offsets[count++] = (uint32_t)(at - text.data);
    return count;
}

#ifdef __x86_64__
#define VECTOR_CODE __attribute__((target("avx2,bmi")))

static bool can_run_vector_code(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
}

VECTOR_CODE static inline uint64_t match64(const char *at, char wanted)
{
    const __m256i pattern = _mm256_set1_epi8(wanted);
    __m256i low = _mm256_loadu_si256((const void *)at);
    __m256i high = _mm256_loadu_si256((const void *)(at + 32));
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(low, pattern)) |
           (uint64_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(high, pattern)) << 32;
}
#elif defined(SPF_NEON)
#define VECTOR_CODE

static bool can_run_vector_code(void)
{
    return true;
}

static inline uint8x16_t match_bits(const char *at, char wanted)
{
    return spf_lane_bits(vceqq_u8(vld1q_u8((const void *)at), vdupq_n_u8((uint8_t)wanted)));
}

/* Three rounds of adding neighbours bring the bits of each eight lanes into one byte. */
static inline uint64_t match64(const char *at, char wanted)
{
    uint8x16_t low = vpaddq_u8(match_bits(at, wanted), match_bits(at + 16, wanted));
    uint8x16_t high = vpaddq_u8(match_bits(at + 32, wanted), match_bits(at + 48, wanted));
    uint8x16_t all = vpaddq_u8(low, high);
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(all, all)), 0);
}
#endif

#ifdef VECTOR_CODE
VECTOR_CODE static size_t index_blocks(spf_text text, char wanted, uint32_t *offsets)
{
    size_t count = 0;
    for (size_t at = 0; at < text.length; at += 64) {
        uint64_t mask = match64(text.data + at, wanted);
        if (text.length - at < 64)
            mask &= ((uint64_t)1 << (text.length - at)) - 1;
        /* Whether a block has one match or none cannot be predicted, so neither branches. */
        do {
            /* The top bit keeps the count of zeros defined, and changes only an unused offset. */
            offsets[count] = (uint32_t)at + (uint32_t)__builtin_ctzll(mask | (uint64_t)1 << 63);
            count += mask != 0;
            mask &= mask - 1;
        } while (mask);
    }
    return count;
}
#endif

size_t spf_index_bytes(spf_text text, char wanted, uint32_t *offsets)
{
#ifdef VECTOR_CODE
    if (can_run_vector_code())
        return index_blocks(text, wanted, offsets);
#endif
    return spf_index_bytes_portable(text, wanted, offsets);
}
