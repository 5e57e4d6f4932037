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
__attribute__((target("avx2,bmi"))) static size_t index_bytes_avx2(spf_text text, char wanted,
                                                                   uint32_t *offsets)
{
    const __m256i pattern = _mm256_set1_epi8(wanted);
    size_t count = 0;
    for (size_t at = 0; at < text.length; at += 64) {
        __m256i low = _mm256_loadu_si256((const void *)(text.data + at));
        __m256i high = _mm256_loadu_si256((const void *)(text.data + at + 32));
        uint64_t mask = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(low, pattern)) |
                        (uint64_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(high, pattern)) << 32;
        if (text.length - at < 64)
            mask &= ((uint64_t)1 << (text.length - at)) - 1;
        /* Whether a block has one match or none cannot be predicted, so neither branches. */
        do {
            offsets[count] = (uint32_t)(at + _tzcnt_u64(mask));
            count += mask != 0;
            mask &= mask - 1;
        } while (mask);
    }
    return count;
}
#endif

size_t spf_index_bytes(spf_text text, char wanted, uint32_t *offsets)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"))
        return index_bytes_avx2(text, wanted, offsets);
#endif
    return spf_index_bytes_portable(text, wanted, offsets);
}
