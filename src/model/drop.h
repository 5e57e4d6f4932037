/* Leaving out whole tables, or the args of spans. */
#ifndef SPF_MODEL_DROP_H
#define SPF_MODEL_DROP_H

#include "model/trace.h"

/* Takes from the needs what readers may then skip. `drop` is of spf_drop. */
unsigned spf_needs_after_dropping(unsigned needs, unsigned drop);

/* Removes what came all the same. */
void spf_drop_from(spf_trace *trace, unsigned drop);

#endif
