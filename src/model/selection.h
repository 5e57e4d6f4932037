/* Which threads, tracks, names and spans a load's filters pick, at whatever time. */
#ifndef SPF_MODEL_SELECTION_H
#define SPF_MODEL_SELECTION_H

#include "base/pattern.h"
#include "model/trace.h"

typedef struct spf_selection {
    const spf_trace *trace;
    spf_pattern *process_pattern;
    spf_pattern *thread_pattern;
    spf_pattern *name_pattern;
    spf_pattern *category_pattern;
    bool *processes; /* these three are by index */
    bool *threads;
    bool *tracks;
    uint8_t *names;      /* by name: 0 until it has been tried, then 1 plus whether it matched */
    uint8_t *categories; /* the same */
} spf_selection;

/*
 * It flags the spans that are too short. Without a trace, it only compiles the patterns. Free the
 * selection even if this fails.
 */
spf_status spf_selection_start(spf_selection *selection, const spf_trace *trace,
                               const spf_load_options *options, spf_error *error);
bool spf_selection_has_name(spf_selection *selection, spf_name name);
bool spf_selection_has_span(spf_selection *selection, const spf_span *span);
spf_status spf_selection_status(const spf_selection *selection, spf_error *error);
void spf_selection_free(spf_selection *selection);

#endif
