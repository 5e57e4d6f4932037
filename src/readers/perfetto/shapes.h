/* Where Perfetto's messages hold strings, so that those that we only carry over are UTF-8 too. */
#ifndef SPF_READERS_PERFETTO_SHAPES_H
#define SPF_READERS_PERFETTO_SHAPES_H

#include "base/buffer.h"

/*
 * A shape lists a message's fields that lead to strings, in rising order. "2" is a string, "3(1 4)"
 * a message of that shape, and "5^" a message of the same shape as the one that holds it.
 */

/* That of the payload of a kernel event for which we have no schema; NULL if it has no string. */
const char *spf_shape_of_opaque_event(uint32_t number);

/*
 * These overwrite each byte of a string that is not UTF-8 with '?', so that no length changes. The
 * message is the last `length` bytes of the buffer.
 */
void spf_mend_strings(spf_buffer *buffer, size_t length, const char *shape);
void spf_mend_packet_strings(spf_buffer *packet);

#endif
