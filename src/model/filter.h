/* Drops the rows, and the owners, that a load's options leave out. */
#ifndef SPF_MODEL_FILTER_H
#define SPF_MODEL_FILTER_H

#include "model/trace.h"

/* Finds mistakes before anything is read. */
spf_status spf_filter_check(const spf_load_options *options, spf_error *error);

/* What to read, given what the caller needs. */
unsigned spf_filter_needs(const spf_load_options *options, unsigned needs);

/* It also drops the findings of an earlier `annotate`, unless the trace's needs have them. */
spf_status spf_filter_apply(spf_trace *trace, const spf_load_options *options, spf_error *error);

#endif
