/* The result of an analysis, or a view of a trace as rows. */
#ifndef SPANFOLD_TABLE_H
#define SPANFOLD_TABLE_H

#include "spanfold/trace.h"

SPF_BEGIN_PUBLIC

/* A table borrows from the trace that it was made from, so free it first. */
typedef struct spf_table spf_table;

void spf_table_free(spf_table *table);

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

SPF_END_PUBLIC

#endif
