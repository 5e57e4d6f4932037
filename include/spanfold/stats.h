/* Statistics by group. */
#ifndef SPANFOLD_STATS_H
#define SPANFOLD_STATS_H

#include "spanfold/table.h"

SPF_BEGIN_PUBLIC

typedef enum spf_stats_subject {
    SPF_STATS_SPANS,
    SPF_STATS_COUNTERS, /* weighted by the time that each value held */
    SPF_STATS_SCHED,    /* CPU use */
} spf_stats_subject;

/* All zero gives spans by name, the largest total first. */
typedef struct spf_stats_options {
    size_t size;
    const char *by;   /* keys parted by commas, such as "process,arg:step" */
    const char *sort; /* a column, with or without its unit, such as "p99" */
    size_t top;       /* rows to keep; 0 for all */
    spf_stats_subject subject;
    bool reverse;
    bool cpu_time; /* for spans: how long their threads were running */
} spf_stats_options;

/* Checks the options, and says what to load: a set of spf_need. */
spf_status spf_stats_needs(const spf_stats_options *options, unsigned *needs, spf_error *error);

spf_status spf_stats(spf_trace *trace, const spf_stats_options *options, spf_table **table,
                     spf_error *error);

SPF_END_PUBLIC

#endif
