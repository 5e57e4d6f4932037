/*
 * Rules out most patterns for a name without running them. A text's sieve has a bit for each pair
 * of neighbouring letters. A pattern has a sieve for each way to match, with the pairs it needs.
 */
#ifndef SPF_ANALYZERS_PHASES_SIEVE_H
#define SPF_ANALYZERS_PHASES_SIEVE_H

#include <stdint.h>

#include "base/text.h"

#define SPF_MOST_WAYS 8

typedef struct spf_sieve {
    uint64_t words[2];
} spf_sieve;

typedef struct spf_pattern_sieves {
    size_t count;
    spf_sieve ways[SPF_MOST_WAYS];
} spf_pattern_sieves;

spf_sieve spf_sieve_of_text(spf_text text);

/* The pattern is a valid one. Unless all its syntax is of the plainest kind, every text passes. */
spf_pattern_sieves spf_sieves_of_pattern(spf_text source);

/* False only if the pattern cannot match the text. */
static inline bool spf_sieve_passes(const spf_pattern_sieves *pattern, spf_sieve text)
{
    bool passes = false;
    for (const spf_sieve *way = pattern->ways; way < pattern->ways + pattern->count; way++)
        passes |= !((way->words[0] & ~text.words[0]) | (way->words[1] & ~text.words[1]));
    return passes;
}

#endif
