/* Arrows between spans, in the three ways that a file can give them. */
#ifndef SPF_READERS_CHROME_FLOWS_H
#define SPF_READERS_CHROME_FLOWS_H

#include "readers/chrome/decoder.h"

/* For an event of phase s, t or f. */
void spf_chrome_emit_flow(spf_chrome_decoder *decoder, int64_t ts, char phase);

/* For the keys of a span event. The span's record must be the last that was emitted. */
void spf_chrome_emit_bound_flows(spf_chrome_decoder *decoder, int64_t ts);

#endif
