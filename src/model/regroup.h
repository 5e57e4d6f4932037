/*
 * A capture far out of time order has thousands of runs that overlap. Merging those at once would
 * fetch a page of the temporary file for each record, and again later for its args. So neighbouring
 * runs are first merged into longer sequences, a few at a time, with their args in the same order.
 */
#ifndef SPF_MODEL_REGROUP_H
#define SPF_MODEL_REGROUP_H

#include "model/runs.h"

/* The runs give the same records afterwards. A failure is noted in the store. */
void spf_regroup_runs(spf_trace *trace, spf_runs *runs);

#endif
