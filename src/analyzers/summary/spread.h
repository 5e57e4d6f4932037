/* One metric's values across files, and the rule for outliers. */
#ifndef SPF_ANALYZERS_SUMMARY_SPREAD_H
#define SPF_ANALYZERS_SUMMARY_SPREAD_H

#include "base/pool.h"

typedef struct spf_file_value {
    double value;
    const spf_string *file;
} spf_file_value;

/* The values ascend, so the outliers are those before `low` and those from `high` on. */
typedef struct spf_spread {
    const spf_file_value *values;
    size_t count;
    double mean;
    double median;
    size_t low;
    size_t high;
} spf_spread;

/* Sorts at least one value. None within `resolution` of the median is an outlier. */
spf_spread spf_spread_of(spf_file_value *values, size_t count, double resolution);

double spf_spread_percentile(const spf_spread *spread, unsigned percent);

/* Takes the outlier that is farthest from the median; NULL if none is left. `taken` starts at 0. */
const spf_file_value *spf_next_outlier(const spf_spread *spread, size_t taken[2]);

#endif
