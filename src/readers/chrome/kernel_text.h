/* The ftrace text that a document may hold as one string, under "systemTraceEvents". */
#ifndef SPF_READERS_CHROME_KERNEL_TEXT_H
#define SPF_READERS_CHROME_KERNEL_TEXT_H

#include "readers/chrome/stream.h"
#include "readers/reader.h"

/* Streams it to the ftrace reader, from just inside its opening quote to past the closing one. */
spf_status spf_chrome_read_kernel_text(const spf_reading *reading, spf_chrome_stream *stream,
                                       bool *had_stray_quote, spf_error *error);

#endif
