/* What a span's place under its parent means for its time. */
#ifndef SPF_ANALYZERS_NNAPI_NESTING_H
#define SPF_ANALYZERS_NNAPI_NESTING_H

#include "analyzers/nnapi/analysis.h"

/* Sets how the node counts. False for a nesting fault, which counts as if it were marked [SUB]. */
bool spf_nn_nest(spf_nn_node *node, bool is_marked_sub);

#endif
