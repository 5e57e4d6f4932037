#ifndef SPF_ANALYZERS_VIEWS_H
#define SPF_ANALYZERS_VIEWS_H

#include "model/table.h"

/* As spf_trace_view, with every column that the table can have, so that any may be asked for. */
spf_status spf_trace_whole_view(spf_trace *trace, const spf_view_info *info, spf_table **table,
                                spf_error *error);

#endif
