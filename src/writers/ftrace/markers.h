/* Spans and counters as the markers that atrace writes. */
#ifndef SPF_WRITERS_FTRACE_MARKERS_H
#define SPF_WRITERS_FTRACE_MARKERS_H

#include "writers/ftrace/lines.h"
#include "writers/timeline.h"

typedef enum spf_marker_form {
    SPF_MARK_THREAD,         /* B, E and I */
    SPF_MARK_ASYNC,          /* S and F: the spans have the track's name, and none nests */
    SPF_MARK_NAMED_TRACK,    /* G, H and N */
    SPF_MARK_COUNTER,        /* C */
    SPF_MARK_KERNEL_COUNTER, /* a kernel event instead */
} spf_marker_form;

/* How a track is written. */
typedef struct spf_marker_track {
    int64_t pid;     /* 0 if it has no process */
    uint32_t writer; /* the thread whose lines carry its markers */
    spf_name name;
    spf_marker_form form;
} spf_marker_track;

/* By track, in the trace's store; NULL on failure. It reports the tracks that lose their place. */
spf_marker_track *spf_plan_markers(spf_trace *trace, const spf_export_ids *ids);

void spf_ftrace_add_edge(spf_ftrace_pen *pen, const spf_marker_track *track, const spf_edge *edge);
void spf_ftrace_add_counter(spf_ftrace_pen *pen, const spf_marker_track *track,
                            const spf_counter *sample);

#endif
