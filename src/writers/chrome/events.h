/* The members of traceEvents. Each is written with a comma before it. */
#ifndef SPF_WRITERS_CHROME_EVENTS_H
#define SPF_WRITERS_CHROME_EVENTS_H

#include "io/output.h"
#include "writers/chrome/plan.h"

/* The M events that name and order processes, threads and tracks. */
void spf_chrome_add_metadata(const spf_chrome_plan *plan, spf_buffer *out);

/* Spans, counters, logs and Chrome's own events by time, and then flows. */
spf_status spf_chrome_write_events(const spf_chrome_plan *plan, spf_output *output,
                                   spf_error *error);

#endif
