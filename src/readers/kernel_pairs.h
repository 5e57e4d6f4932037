#ifndef SPF_READERS_KERNEL_PAIRS_H
#define SPF_READERS_KERNEL_PAIRS_H

#include "spanfold/trace.h"

/* Warns of each pair of tracepoints that gave the loaded trace no finished span, with the cause. */
void spf_explain_pairs(spf_trace *trace, const spf_load_options *options);

#endif
