/* Which diagnostics put in doubt a report that is built on a trace. */
#ifndef SPF_MODEL_DAMAGE_H
#define SPF_MODEL_DAMAGE_H

#include "model/uncertain.h"

/* A buffer that has wrapped is no damage, unless it leaves spans uncertain. */
static inline bool spf_casts_doubt(const spf_diagnostic_kind *kind)
{
    return kind->severity == SPF_DAMAGE || kind == &spf_span_end_uncertain;
}

static inline bool spf_trace_is_damaged(const spf_trace *trace)
{
    for (size_t i = 0; i < trace->diagnostics.count; i++)
        if (spf_casts_doubt(trace->diagnostics.items[i].kind))
            return true;
    return false;
}

#endif
