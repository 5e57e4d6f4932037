/* Reporting what a writer could not express. */
#ifndef SPF_WRITERS_LOSSES_H
#define SPF_WRITERS_LOSSES_H

#include "model/trace.h"

static inline void spf_report_loss(spf_trace *trace, const spf_diagnostic_kind *kind,
                                   uint64_t count)
{
    spf_trace_report(trace, kind, SPF_NO_DETAIL, count, SPF_NOWHERE);
}

#endif
