/* Removes the processes, threads and tracks that a filter left out, so that no output names them.
 */
#ifndef SPF_MODEL_PRUNE_H
#define SPF_MODEL_PRUNE_H

#include "model/selection.h"

/* Their rows must be gone already. False when memory runs out. */
bool spf_prune(spf_trace *trace, const spf_selection *selection);

#endif
