/* Time by layer and phase in Android's Neural Networks API. */
#ifndef SPANFOLD_NNAPI_H
#define SPANFOLD_NNAPI_H

#include "spanfold/output.h"

SPF_BEGIN_PUBLIC

/* It borrows from its trace, so free it first. */
typedef struct spf_nnapi spf_nnapi;

/* All zero gives the defaults. */
typedef struct spf_nnapi_options {
    size_t size;
    bool keeps_intervals; /* each stretch that is counted, for drawing */
} spf_nnapi_options;

/*
 * The trace needs SPF_NEED_SPANS. Nesting faults and incomplete runs are added to its diagnostics.
 * Without NNAPI marks it fails with SPF_ERR_FORMAT. `options` may be NULL.
 */
spf_status spf_nnapi_analyze(spf_trace *trace, const spf_nnapi_options *options, spf_nnapi **nnapi,
                             spf_error *error);
void spf_nnapi_free(spf_nnapi *nnapi);

/* A row for each run, layer and phase. The table borrows from the analysis. */
spf_status spf_nnapi_table(const spf_nnapi *nnapi, spf_table **table, spf_error *error);

/* The flags of AOSP's parse_systrace.py. */
typedef struct spf_nnapi_style {
    bool print_detail; /* text only */
    bool total_times;
    bool per_execution;
    bool json;
} spf_nnapi_style;

/* That script's table for each run, or its JSON. */
spf_status spf_write_nnapi(spf_target *target, const spf_nnapi *nnapi, spf_nnapi_style style,
                           spf_error *error);

SPF_END_PUBLIC

#endif
