/* All the lines of a trace, in time order. */
#ifndef SPF_WRITERS_FTRACE_STREAM_H
#define SPF_WRITERS_FTRACE_STREAM_H

#include "io/output.h"
#include "writers/ftrace/markers.h"

/*
 * The header and the lines. For a JSON string, there is only what Chrome's events cannot hold: no
 * spans or logs, and of the counters those whose form is SPF_MARK_KERNEL_COUNTER.
 */
spf_status spf_ftrace_write_lines(spf_trace *trace, const spf_ftrace_style *style,
                                  const spf_marker_track *tracks, spf_output *output,
                                  spf_error *error);

#endif
