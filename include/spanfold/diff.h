/* What changed between two sets of runs. Captures are added one at a time, and need not be kept. */
#ifndef SPANFOLD_DIFF_H
#define SPANFOLD_DIFF_H

#include "spanfold/table.h"

SPF_BEGIN_PUBLIC

typedef struct spf_diff spf_diff;

typedef enum spf_diff_side {
    SPF_DIFF_BASE,
    SPF_DIFF_NEW,
} spf_diff_side;

#define SPF_DIFF_SIDES 2

/* The figure that each run gives for a row. */
typedef enum spf_diff_metric {
    SPF_DIFF_USUAL, /* total time, or the mean of a profiler's counter */
    SPF_DIFF_TOTAL,
    SPF_DIFF_SELF,
    SPF_DIFF_COUNT,
    SPF_DIFF_MEAN,
    SPF_DIFF_MIN,
    SPF_DIFF_P50,
    SPF_DIFF_P90,
    SPF_DIFF_P95,
    SPF_DIFF_P99,
    SPF_DIFF_MAX,
} spf_diff_metric;

/* A row fails if it is on both sides, and grew by more than `percent`. */
typedef struct spf_diff_gate {
    bool is_set;
    double percent;
    double min_change;   /* smaller growth passes; in the figure's unit */
    bool forgives_noise; /* so does growth that the test finds to be within the noise */
} spf_diff_gate;

/* All zero compares total time by name, or profiler logs by region and counter. */
typedef struct spf_diff_options {
    size_t size;
    const char *by;    /* keys as for spf_stats, or "phase" for the pack that fits */
    const char *rules; /* as for spf_rules_open; compares by layer and phase */
    spf_diff_metric metric;
    bool per_run; /* the runs are those that the rules find, rather than whole captures */
    double alpha; /* the level of the test; 0 for 0.05 */
    spf_diff_gate gate;
    bool sorts_by_percent;
} spf_diff_options;

spf_status spf_diff_start(const spf_diff_options *options, spf_diff **diff, spf_error *error);
void spf_diff_free(spf_diff *diff);

/* Of spf_need: what to load the next capture with. */
unsigned spf_diff_needs(const spf_diff *diff);

/* `load` are the options of the load, or NULL. After a failure the diff can only be freed. */
spf_status spf_diff_add(spf_diff *diff, spf_diff_side side, spf_trace *trace,
                        const spf_load_options *load, spf_error *error);

typedef struct spf_diff_summary {
    const char *pack; /* the one that was chosen, or NULL; it lasts as long as the diff */
    spf_diff_metric metric;
    double alpha;
    bool is_time; /* the figures are nanoseconds */
    size_t runs[SPF_DIFF_SIDES];
    size_t inner_runs[SPF_DIFF_SIDES]; /* that the rules found in all of a side's captures */
    size_t rows;
    size_t failures;
} spf_diff_summary;

/* Orders the rows, largest change first. Call it once, when each side has a run. */
spf_status spf_diff_finish(spf_diff *diff, spf_diff_summary *summary, spf_error *error);

/* The first `top` rows, or all for 0. The table borrows from the finished diff. */
spf_status spf_diff_table(const spf_diff *diff, size_t top, spf_table **table, spf_error *error);

typedef struct spf_diff_failure {
    char name[200]; /* the row's keys, which may be cut short */
    double figures[SPF_DIFF_SIDES];
    double percent; /* infinite for growth from 0 */
} spf_diff_failure;

/* In the table's order. `index` is below the summary's `failures`. */
spf_diff_failure spf_diff_failure_at(const spf_diff *diff, size_t index);

SPF_END_PUBLIC

#endif
