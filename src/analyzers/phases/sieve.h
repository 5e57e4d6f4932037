/*
 * Rules out most patterns for a name at the cost of two ANDs each. A text's sieve has a bit for
 * each pair of neighbouring bytes. A pattern's has those of the plain text that it starts with.
 */
#ifndef SPF_ANALYZERS_PHASES_SIEVE_H
#define SPF_ANALYZERS_PHASES_SIEVE_H

#include <stdint.h>

#include "base/text.h"

typedef struct spf_sieve {
    uint64_t words[2];
} spf_sieve;

spf_sieve spf_sieve_of_text(spf_text text);
spf_sieve spf_sieve_of_pattern(spf_text source);

/* False only if the pattern cannot match the text. */
static inline bool spf_sieve_passes(spf_sieve pattern, spf_sieve text)
{
    return !((pattern.words[0] & ~text.words[0]) | (pattern.words[1] & ~text.words[1]));
}

#endif
