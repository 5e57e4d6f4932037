/* Decodes a long run of events on all threads. */
#ifndef SPF_READERS_CHROME_PARALLEL_H
#define SPF_READERS_CHROME_PARALLEL_H

#include "readers/chrome/decoder.h"
#include "readers/chrome/stream.h"
#include "readers/reader.h"

/*
 * Goes on from the leader's position for as long as events follow one another. It leaves the stream
 * and that position at the first thing that must be read in order. The leader's sink must be empty.
 */
spf_status spf_chrome_decode_in_parallel(const spf_reading *reading, spf_chrome_stream *stream,
                                         spf_chrome_decoder *leader, bool *is_at_kernel_text,
                                         spf_error *error);

#endif
