/* Statistics of groups of counters. A value holds until its track's next or the trace's end. */
#ifndef SPF_ANALYZERS_LEVELS_H
#define SPF_ANALYZERS_LEVELS_H

#include "analyzers/grouping.h"

/* Samples that are not a number only end the value before them. */
typedef struct spf_level_sums {
    uint64_t count;
    long double duration; /* that its values held, over all its tracks */
    long double integral; /* of the value over that time */
    const spf_counter *first;
    const spf_counter *last;
    const spf_counter *least;
    const spf_counter *greatest;
} spf_level_sums;

/* By group. Starts as all zero; free it even after a failure. */
typedef SPF_ARRAY(spf_level_sums) spf_levels;

spf_status spf_measure_counters(spf_grouping *grouping, spf_levels *levels, spf_error *error);

#endif
