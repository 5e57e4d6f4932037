/*
 * Keeps a stretch of time: the rows in it, the spans and slices that reach into it, and each
 * counter's value on entry.
 */
#ifndef SPF_MODEL_WINDOW_H
#define SPF_MODEL_WINDOW_H

#include "model/trace.h"

typedef struct spf_window {
    int64_t start; /* it includes its start and not its end */
    int64_t end;
    bool clip;
    int64_t capture_end; /* what never ends is known to last only until then */
    spf_store *store;
    /* By track, thread and CPU: the row, plus one, of the last to start by the window's start. */
    size_t *last_counters;
    size_t *last_states;
    size_t *last_slices;
} spf_window;

/* For rows that name the owners of this trace. False when memory runs out. */
bool spf_window_prepare(spf_window *window, const spf_trace *trace);
void spf_window_free(spf_window *window);

bool spf_window_reaches(const spf_window *window, int64_t ts, int64_t dur);

/* It can be applied again, if no row is then later than its start. A failure is in the store. */
void spf_window_apply(spf_window *window, spf_trace *trace);

#endif
