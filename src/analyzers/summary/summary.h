/*
 * Every cell is kept as the text that CSV has for it, and columns are told apart by their names and
 * that text alone. So a table gives the same summary whether or not it was saved on the way.
 */
#ifndef SPF_ANALYZERS_SUMMARY_SUMMARY_H
#define SPF_ANALYZERS_SUMMARY_SUMMARY_H

#include "model/spool.h"
#include "spanfold/summary.h"

typedef enum spf_summary_role {
    SPF_SUMMARY_OPEN,   /* a metric, unless some cell is no number: then a key */
    SPF_SUMMARY_METRIC, /* a cell that is no number is an error */
    SPF_SUMMARY_KEY,
    SPF_SUMMARY_ID,     /* a key that holds numbers */
    SPF_SUMMARY_DETAIL, /* nothing to compare across files, such as a timestamp */
} spf_summary_role;

struct spf_summary {
    spf_summary_options options;
    spf_spool *rows; /* column 0 is the file's number in `files` */
    spf_summary_role roles[SPF_MAX_COLUMNS];
    bool has_fraction[SPF_MAX_COLUMNS];
    spf_interner files;
    SPF_ARRAY(const char *) tables; /* by file: the saved table that had it */
    spf_buffer scratch;
};

/* The source of some rows: which column of the summary each of their cells goes to. */
typedef struct spf_summary_source {
    size_t columns[SPF_MAX_COLUMNS];
    size_t count;
    const char *file;  /* for rows that name none */
    const char *table; /* NULL unless it is a saved one; it lasts as long as the summary */
} spf_summary_source;

spf_status spf_summary_add_heading(spf_summary *summary, spf_summary_source *source,
                                   spf_text heading, spf_error *error);

/* A cell for each heading. */
spf_status spf_summary_add_row(spf_summary *summary, const spf_summary_source *source,
                               const spf_text *cells, spf_error *error);

/* False if it is no number. What is empty, or not finite, gives NaN. */
bool spf_summary_number(const spf_column *column, spf_text cell, double *number);

typedef struct spf_column_list {
    size_t items[SPF_MAX_COLUMNS];
    size_t count;
} spf_column_list;

spf_status spf_summary_choose(const spf_summary *summary, spf_column_list *keys,
                              spf_column_list *metrics, spf_error *error);

/* `show_time` is NULL for exact values. It needs SPF_SHOWN_TIME_ROOM, and returns the end. */
#define SPF_SHOWN_TIME_ROOM 40
typedef char *spf_time_shower(char *at, int64_t nanoseconds);
spf_status spf_summarize(const spf_summary *summary, spf_time_shower *show_time, spf_table **table,
                         spf_error *error);

#endif
