/* Drops the rows that a filter leaves out. */
#ifndef SPF_MODEL_FILTER_H
#define SPF_MODEL_FILTER_H

#include "model/trace.h"

/* Finds mistakes before anything is read. */
spf_status spf_filter_check(const spf_filter *filter, spf_error *error);

/* It also drops the findings of an earlier `annotate`, unless the trace's needs have them. */
spf_status spf_filter_apply(spf_trace *trace, const spf_filter *filter, spf_error *error);

#endif
