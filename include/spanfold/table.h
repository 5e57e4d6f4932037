/* The result of an analysis, or a view of a trace as rows. */
#ifndef SPANFOLD_TABLE_H
#define SPANFOLD_TABLE_H

#include "spanfold/trace.h"

SPF_BEGIN_PUBLIC

/* A table borrows from the trace that it was made from, so free it first. */
typedef struct spf_table spf_table;

void spf_table_free(spf_table *table);

/* What a column means, which decides how it is shown to people. Files get exact values. */
typedef enum spf_column_type {
    SPF_COLUMN_TEXT,
    SPF_COLUMN_INTEGER,
    SPF_COLUMN_DURATION, /* integer nanoseconds; the name ends in "_ns" */
    SPF_COLUMN_TIME,     /* the same, on the trace's clock */
    SPF_COLUMN_REAL,     /* its cells may also be integers, which stay exact */
    SPF_COLUMN_PERCENT,  /* 12.5 is an eighth; the name ends in "_percent" */
    SPF_COLUMN_JSON,     /* args, or text that is valid JSON */
} spf_column_type;

typedef struct spf_column {
    const char *name;
    spf_column_type type;
} spf_column;

/* NULL past the last. */
const spf_column *spf_table_column(const spf_table *table, size_t index);

/* One of the trace's own tables, such as "spans". */
typedef struct spf_view_info {
    const char *name;
    const char *description;
    unsigned needs; /* of spf_need */
    bool has_args;  /* it can take an `args` column, which also needs SPF_NEED_ARGS */
} spf_view_info;

/* NULL past the last. */
const spf_view_info *spf_view_at(size_t index);

/* It copies nothing. `info` comes from spf_view_at. */
spf_status spf_trace_view(spf_trace *trace, const spf_view_info *info, bool with_args,
                          spf_table **table, spf_error *error);

/* The same, with the columns that only some traces need, so that tables can join. */
spf_status spf_trace_full_view(spf_trace *trace, const spf_view_info *info, bool with_args,
                               spf_table **table, spf_error *error);

typedef enum spf_value_type {
    SPF_VALUE_EMPTY, /* unknown, such as the duration of a span that never ends */
    SPF_VALUE_INTEGER,
    SPF_VALUE_REAL,
    SPF_VALUE_TEXT,
    SPF_VALUE_ARGS, /* see spf_walk_arg */
} spf_value_type;

/* In one from the library, `real` also holds an integer, and what does not apply is 0 or empty. */
typedef struct spf_value {
    spf_value_type type;
    int64_t integer;
    double real;
    spf_text text;
} spf_value;

static inline spf_value spf_integer_value(int64_t integer)
{
    spf_value value = {SPF_VALUE_INTEGER, integer, (double)integer, {"", 0}};
    return value;
}

static inline spf_value spf_real_value(double real)
{
    spf_value value = {SPF_VALUE_REAL, 0, real, {"", 0}};
    return value;
}

static inline spf_value spf_text_value(spf_text text)
{
    spf_value value = {SPF_VALUE_TEXT, 0, 0, text};
    return value;
}

/* A cursor over a table's rows. It borrows from the table or trace, so free it first. */
typedef struct spf_walk spf_walk;

/* `columns` names those that are wanted, such as "name,dur_ns", or is NULL for all. */
spf_status spf_table_walk(const spf_table *table, const char *columns, spf_walk **walk,
                          spf_error *error);

/* The same for the view of that name, with its args. */
spf_status spf_trace_walk(spf_trace *trace, const char *view, const char *columns, spf_walk **walk,
                          spf_error *error);
void spf_walk_free(spf_walk *walk);

/* The next row's values, until the next call; NULL past the last. Text lasts as the walk does. */
const spf_value *spf_walk_row(spf_walk *walk);

/*
 * The row's next arg, whatever the columns, until the next call; false past the last. A truth
 * value, a pointer, an integer past INT64_MAX, an array or an object is text, as in JSON.
 */
bool spf_walk_arg(spf_walk *walk, spf_text *key, spf_value *value);

SPF_END_PUBLIC

#endif
