/* What the filters had to pick from, for an analysis that goes by spans which they leave out. */
#ifndef SPF_MODEL_UNFILTERED_H
#define SPF_MODEL_UNFILTERED_H

#include "model/trace.h"

typedef struct spf_unfiltered {
    spf_trace *trace; /* a borrower, with every owner, and the spans of the time window */
    bool *is_picked;  /* by track: whether the process and thread filters keep it */
    /* By the index here, that in the filtered trace, or 0. */
    uint32_t *new_processes;
    uint32_t *new_tracks;
} spf_unfiltered;

/* A copy of the trace's spans and owners, which the caller completes. NULL on failure. */
spf_unfiltered *spf_unfiltered_create(const spf_trace *trace);
void spf_unfiltered_free(spf_unfiltered *unfiltered);

#endif
