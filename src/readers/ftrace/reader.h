#ifndef SPF_READERS_FTRACE_READER_H
#define SPF_READERS_FTRACE_READER_H

#include "readers/reader.h"

/* As spf_ftrace_reader, for text that is a JavaScript string with a line for each event. */
spf_status spf_read_quoted_ftrace(const spf_reading *reading, spf_error *error);

#endif
