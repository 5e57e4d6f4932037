/* Cuts a trace into consecutive stretches of time, which a writer formats in parallel. */
#ifndef SPF_WRITERS_TIMELINE_H
#define SPF_WRITERS_TIMELINE_H

#include "base/sort.h"
#include "io/output.h"
#include "model/trace.h"

typedef enum spf_edge_kind {
    SPF_EDGE_BEGIN, /* an open span has no other edge */
    SPF_EDGE_END,
    SPF_EDGE_INSTANT,
} spf_edge_kind;

typedef struct spf_edge {
    int64_t ts;
    const spf_span *span;
    uint64_t row : 62; /* of the span */
    uint64_t kind : 2;
} spf_edge;

/* The rows from `first` up to, but without, `end`. */
typedef struct spf_row_range {
    size_t first;
    size_t end;
} spf_row_range;

/*
 * Nothing in a stretch is later than anything in the next. Rows of one time stay in one stretch,
 * unless a table has more of them than a stretch takes. It starts as all zero, and can be refilled.
 */
typedef struct spf_stretch {
    size_t index;
    /* By time. Begins keep their table order, and a track's edges replay its stack exactly. */
    SPF_ARRAY(spf_edge) edges;
    spf_row_range spans; /* those that begin here */
    spf_row_range counters;
    spf_row_range sched;
    spf_row_range wakeups;
    spf_row_range events;
    bool failed; /* memory ran out, so edges are missing */
} spf_stretch;

typedef SPF_ARRAY(uint64_t) spf_span_stack; /* of rows */

/* Starts as {.trace = trace, .rows = n}, and maybe with .without_edges. */
typedef struct spf_timeline {
    const spf_trace *trace;
    size_t rows;        /* the most that a stretch takes from each table */
    bool without_edges; /* for a writer that needs only the ranges */
    /* May be NULL. It is told of the rows taken, but for those that another walk will write. */
    spf_output *output;
    bool skips_tracks; /* spans and counters */
    bool skips_kernel; /* the other tables */

    spf_stretch done;                 /* the ranges of the last stretch, and the next index */
    SPF_ARRAY(spf_span_stack) stacks; /* by track: the spans whose ends are still to come */
    SPF_ARRAY(spf_keyed) ends;        /* a heap of the same */
} spf_timeline;

/* For the `plan` of spf_blocks. True for the last stretch, which may be empty. */
bool spf_timeline_next(spf_timeline *timeline, spf_stretch *stretch);

/* True only if an arrow's end at the span's start, bound by its time, is sure to find that span. */
bool spf_is_innermost_at_start(const spf_trace *trace, size_t row);

void spf_timeline_free(spf_timeline *timeline);
void spf_stretch_free(spf_stretch *stretch);

#endif
