/* Joins flow points into arrows, while nesting.c walks the spans. */
#ifndef SPF_MODEL_RESOLVE_FLOWS_H
#define SPF_MODEL_RESOLVE_FLOWS_H

#include "model/resolve/resolver.h"

/* An arrow that ends at whichever span next starts on a track. */
typedef struct spf_waiting_arrow {
    spf_flow flow;
    size_t next_plus_one;
} spf_waiting_arrow;

typedef struct spf_flow_joiner {
    spf_resolver *resolver;
    spf_map chains;  /* scope, id: the span that the next arrow leaves */
    spf_map moved;   /* a span with a flow that ordering moved: where to */
    spf_map waiting; /* track: its latest waiting arrow, plus one */
    SPF_ARRAY(spf_waiting_arrow) arrows;
    spf_map early_ends; /* scope, id: the arrow, plus one, whose target came before its source */
    SPF_ARRAY(spf_flow) early_arrows;
} spf_flow_joiner;

/* `found` is the span for a point that binds by time, or 0 if there is none as yet. */
void spf_join_flow(spf_flow_joiner *joiner, const spf_flow_point *point, spf_span_ref found);
void spf_land_waiting_arrows(spf_flow_joiner *joiner, uint32_t track, spf_span_ref span);
void spf_finish_flows(spf_flow_joiner *joiner);

#endif
