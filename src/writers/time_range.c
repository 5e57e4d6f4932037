#include "writers/time_range.h"

#include "model/record.h"

/* A writer may move times by whole seconds. */
#define MOST_ROUNDING 1000000000

int64_t spf_first_row_time(const spf_trace *trace)
{
    const spf_rows *tables[] = {&trace->spans, &trace->counters, &trace->sched, &trace->wakeups,
                                &trace->events};
    int64_t first = INT64_MAX;
    /* Every row type starts with its time. */
    for (size_t i = 0; i < SPF_COUNT(tables); i++)
        if (tables[i]->count)
            first = SPF_MIN(first, *SPF_ROW(const int64_t, tables[i], 0));
    return first == INT64_MAX ? 0 : first;
}

static int64_t last_time(const spf_trace *trace)
{
    int64_t last = trace->end;
    spf_cursor spans = {.rows = &trace->spans};
    for (const spf_span *span; (span = SPF_NEXT(const spf_span, &spans));)
        last = SPF_MAX(last, span->ts + span->dur);
    spf_cursor slices = {.rows = &trace->sched};
    for (const spf_sched *slice; (slice = SPF_NEXT(const spf_sched, &slices));)
        last = SPF_MAX(last, slice->ts + slice->dur);
    return last;
}

spf_status spf_check_time_range(const spf_trace *trace, spf_error *error)
{
    int64_t first = spf_first_row_time(trace);
    if (first >= 0 || last_time(trace) - first < SPF_TIME_LIMIT - MOST_ROUNDING)
        return SPF_OK;
    return SPF_FAIL(error, SPF_ERR_LIMIT,
                    "%s: its events are further apart than the limit of 146 years, so one has a "
                    "garbled time; leave it out with --start or --end",
                    spf_trace_name(trace));
}
