/*
 * Which rules a span meets. Each distinct name, category and track is tried once, which gives the
 * set of rules that it allows. A span meets those that all three allow.
 */
#ifndef SPF_ANALYZERS_PHASES_MATCHER_H
#define SPF_ANALYZERS_PHASES_MATCHER_H

#include "analyzers/phases/rule_set.h"
#include "model/trace.h"

/* The part that a span plays in its run is a set of these. */
enum {
    SPF_OF_SUBJECT = 1 << 0,
    SPF_STARTS_RUN = 1 << 1,
    SPF_PARTS = 1 << 2,
};

typedef struct spf_matcher {
    const spf_rule_set *set;
    spf_store *store;
    size_t words;   /* in a set of rules */
    uint64_t *sets; /* few are distinct, so the arrays below hold their numbers */
    uint32_t *by_name;
    uint32_t *by_category;
    uint32_t *by_track;
    uint32_t *by_outer; /* by the section that the enclosing match met, or 0 without one */
    uint32_t by_part[SPF_PARTS];
} spf_matcher;

/* Free the matcher even if this fails. */
spf_status spf_matcher_start(spf_matcher *matcher, const spf_rule_set *set, const spf_trace *trace,
                             spf_error *error);
void spf_matcher_free(spf_matcher *matcher);

static inline uint64_t spf_rule_word(const spf_matcher *matcher, uint32_t set, size_t word)
{
    return matcher->sets[set * matcher->words + word];
}

static inline uint64_t spf_rules_met(const spf_matcher *matcher, const spf_span *span, size_t word)
{
    return spf_rule_word(matcher, matcher->by_name[span->name], word) &
           spf_rule_word(matcher, matcher->by_category[span->category], word) &
           spf_rule_word(matcher, matcher->by_track[span->track], word);
}

/* For a rule above the sections. One without keys is never met. */
static inline bool spf_meets(const spf_matcher *matcher, const spf_span *span, unsigned rule)
{
    return spf_rules_met(matcher, span, 0) >> rule & 1;
}

/* 0 if it meets none. */
static inline uint32_t spf_first_section(const spf_matcher *matcher, const spf_span *span,
                                         uint32_t outer_section, unsigned part)
{
    for (size_t word = 0; word < matcher->words; word++) {
        uint64_t met = spf_rules_met(matcher, span, word) &
                       spf_rule_word(matcher, matcher->by_outer[outer_section], word) &
                       spf_rule_word(matcher, matcher->by_part[part], word);
        if (met)
            return (uint32_t)(word * 64) + (uint32_t)__builtin_ctzll(met);
    }
    return 0;
}

#endif
