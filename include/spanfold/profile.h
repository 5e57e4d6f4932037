/* Counters by region, from the reports of Arm's profiler or of our recorder. */
#ifndef SPANFOLD_PROFILE_H
#define SPANFOLD_PROFILE_H

#include "spanfold/table.h"

SPF_BEGIN_PUBLIC

/* What a trace must be loaded with for these calls. */
#define SPF_PROFILE_NEEDS SPF_NEED_ATTACHMENTS

/* It borrows from its trace, so free it first. */
typedef struct spf_profile spf_profile;

/* One counter of one region, over all reports. */
typedef struct spf_profile_row {
    const char *region;  /* empty for reports with no heading */
    const char *counter; /* the same in every dialect, such as "NPU ACTIVE" */
    const char *unit;
    uint64_t samples;
    uint64_t total;
    uint64_t min;
    uint64_t max;
    double mean;
    double npu_utilisation; /* in percent, on the row of NPU ACTIVE; otherwise NaN */
    bool has_total;         /* false if it needs more than 64 bits */
    bool has_min;           /* false if a report's was impossible */
    bool has_max;
    bool is_of_means; /* some samples are means of several, as the kit's short form prints */
} spf_profile_row;

bool spf_trace_has_profile(const spf_trace *trace);

/*
 * `options` are those of the load, or NULL. Their name filter picks regions, and their clock rate
 * adds times to the table. Reports have no time or thread, so other filters are SPF_ERR_USAGE.
 * Without reports it fails with SPF_ERR_FORMAT.
 */
spf_status spf_profile_analyze(spf_trace *trace, const spf_load_options *options,
                               spf_profile **profile, spf_error *error);
void spf_profile_free(spf_profile *profile);

/* Regions, and the counters of each, come in order of first mention. NULL past the last. */
const spf_profile_row *spf_profile_row_at(const spf_profile *profile, size_t index);

/* The table holds its own copy of the rows. */
spf_status spf_profile_table(const spf_profile *profile, spf_table **table, spf_error *error);

/* The same, with the columns of times even if there is no clock rate, so that tables can join. */
spf_status spf_profile_full_table(const spf_profile *profile, spf_table **table, spf_error *error);

SPF_END_PUBLIC

#endif
