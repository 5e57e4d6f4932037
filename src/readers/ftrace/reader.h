#ifndef SPF_READERS_FTRACE_READER_H
#define SPF_READERS_FTRACE_READER_H

#include "readers/reader.h"

extern const spf_diagnostic_kind spf_kernel_events_overwritten;

/* As spf_ftrace_reader, for text that is a JavaScript string with a line for each event. */
spf_status spf_read_quoted_ftrace(const spf_reading *reading, spf_error *error);

/* For text that was made from a binary capture of this machine type, such as "x86_64" or "". */
spf_status spf_read_rendered_ftrace(const spf_reading *reading, const char *machine,
                                    spf_error *error);

#endif
