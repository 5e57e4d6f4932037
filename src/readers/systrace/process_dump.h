/* The `ps` listings that systrace records beside a capture, for the names of its processes. */
#ifndef SPF_READERS_SYSTRACE_PROCESS_DUMP_H
#define SPF_READERS_SYSTRACE_PROCESS_DUMP_H

#include "model/sink.h"

void spf_read_process_dump(spf_sink *sink, spf_text dump);

#endif
