/* What can be done alike to any of a trace's tables. */
#ifndef SPF_MODEL_TABLES_H
#define SPF_MODEL_TABLES_H

#include "model/trace.h"

/* Of spans, counters, switches, wakeups and raw events. */
static inline size_t spf_trace_row_count(const spf_trace *trace)
{
    return trace->spans.count + trace->counters.count + trace->sched.count + trace->wakeups.count +
           trace->events.count;
}

#endif
