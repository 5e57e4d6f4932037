/* The causes of jank in Android's frame timeline, which are a bit each. */
#ifndef SPF_MODEL_JANK_H
#define SPF_MODEL_JANK_H

#include "base/buffer.h"

/* Adds them in Perfetto's words, such as "App Deadline Missed, Buffer Stuffing". */
void spf_describe_jank(uint64_t bits, spf_buffer *out);

#endif
