/* How each figure of a table is spread across files, and which files stand out. */
#ifndef SPANFOLD_SUMMARY_H
#define SPANFOLD_SUMMARY_H

#include "spanfold/output.h"

SPF_BEGIN_PUBLIC

/* The result depends neither on the order of the files nor on whether their rows came as CSV. */
typedef struct spf_summary spf_summary;

/* All zero gives the defaults. Its strings must outlast the summary. */
typedef struct spf_summary_options {
    size_t size;
    const char *keys;    /* the columns by which rows match, parted by commas; NULL to choose */
    const char *metrics; /* the columns to summarise; NULL for every figure */
    bool lists_outliers; /* a row for each outlier, and not for each key and metric */
    uint64_t memory;     /* as in spf_load_options */
} spf_summary_options;

spf_status spf_summary_create(const spf_summary_options *options, spf_summary **summary,
                              spf_error *error);
void spf_summary_free(spf_summary *summary);

/* Copies the rows. `file` says whose they are, unless the table has a column of that name. */
spf_status spf_summary_add(spf_summary *summary, const spf_table *table, const char *file,
                           spf_error *error);

/* The same for a table saved as CSV, or "-". It fails if an earlier one had any of its files. */
spf_status spf_summary_read(spf_summary *summary, const char *path, spf_error *error);

/* The table holds its own copy of the rows. */
spf_status spf_summary_result(const spf_summary *summary, spf_table **table, spf_error *error);

/* Writes that table, with readable times in the formats that are for people. */
spf_status spf_write_summary(spf_target *target, const spf_summary *summary, spf_error *error);

SPF_END_PUBLIC

#endif
