/* The times that a writer meets. No format holds negative ones, so it may have to move them all. */
#ifndef SPF_WRITERS_TIME_RANGE_H
#define SPF_WRITERS_TIME_RANGE_H

#include "model/trace.h"

/* 0 if there is no row. A span that a filter kept whole may start before the trace does. */
int64_t spf_first_row_time(const spf_trace *trace);

/* Fails if times that are moved to start at 0 would pass SPF_TIME_LIMIT. */
spf_status spf_check_time_range(const spf_trace *trace, spf_error *error);

#endif
