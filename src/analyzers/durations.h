/* Sums and percentiles of the durations in each group of spans or of scheduling slices. */
#ifndef SPF_ANALYZERS_DURATIONS_H
#define SPF_ANALYZERS_DURATIONS_H

#include "analyzers/grouping.h"
#include "analyzers/thread_time.h"

extern const spf_diagnostic_kind spf_open_spans_left_out;

/* A sum past what an int64 holds, which is also reported. */
#define SPF_NO_SUM ((int64_t)-1)

/* The least, the median, p90, p95, p99 and the greatest. */
#define SPF_DURATION_PERCENTS  \
    {                          \
        0, 50, 90, 95, 99, 100 \
    }

typedef struct spf_group_sums {
    size_t count; /* never 0 */
    size_t first; /* where its durations start in `values` */
    int64_t total;
    int64_t self;
} spf_group_sums;

typedef struct spf_cpu_sum {
    int64_t running;
    bool is_known;
} spf_cpu_sum;

/* Starts as all zero; free it even after a failure. Rows that never end are only reported. */
typedef struct spf_durations {
    SPF_ARRAY(spf_group_sums) groups;
    SPF_ARRAY(spf_cpu_sum) cpu; /* by group, if asked for */
    int64_t *values;            /* each group's are selected for SPF_DURATION_PERCENTS */
} spf_durations;

/* With `times`, also how long the spans' threads were running in them. */
spf_status spf_measure_spans(spf_grouping *grouping, spf_thread_times *times,
                             spf_durations *durations, spf_error *error);

/* Without the idle task. */
spf_status spf_measure_sched(spf_grouping *grouping, spf_durations *durations, spf_error *error);

void spf_durations_free(spf_durations *durations);

#endif
