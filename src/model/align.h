/* Puts sources on one clock. */
#ifndef SPF_MODEL_ALIGN_H
#define SPF_MODEL_ALIGN_H

#include "model/trace.h"

/* Sets each source's offset and the trace's time range, and notes sources that share a boot. */
spf_status spf_align_sources(spf_trace *trace, const spf_load_options *options, spf_error *error);

#endif
