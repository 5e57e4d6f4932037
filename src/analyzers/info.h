#ifndef SPF_ANALYZERS_INFO_H
#define SPF_ANALYZERS_INFO_H

#include "model/table.h"

/* Adds sections that say what the trace holds. Free the report even if this fails. */
spf_status spf_describe_trace(const spf_trace *trace, spf_report *report, spf_error *error);

#endif
