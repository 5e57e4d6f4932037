#ifndef SPF_API_ANALYZE_H
#define SPF_API_ANALYZE_H

#include "model/findings.h"
#include "spanfold/registry.h"

/* Runs an analyzer from a registry for its spans, of which none may start before `earliest`. */
spf_status spf_draw_analyzer(spf_findings *findings, const spf_analyzer *analyzer, int64_t earliest,
                             spf_error *error);

#endif
