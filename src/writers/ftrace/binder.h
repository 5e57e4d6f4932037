/* Whole binder calls as the kernel's events, which unlike markers keep their args and arrows. */
#ifndef SPF_WRITERS_FTRACE_BINDER_H
#define SPF_WRITERS_FTRACE_BINDER_H

#include "writers/ftrace/lines.h"
#include "writers/timeline.h"

/* Fills in the style's `binder_peers`, with two spans for each arrow that is kept. */
bool spf_ftrace_find_binder_calls(spf_ftrace_style *style);

/* False if the span is no part of such a call. */
bool spf_ftrace_add_binder_edge(spf_ftrace_pen *pen, uint32_t thread, const spf_edge *edge);

#endif
