/* Rows of the trace as the kernel would print them. */
#ifndef SPF_WRITERS_FTRACE_KERNEL_LINES_H
#define SPF_WRITERS_FTRACE_KERNEL_LINES_H

#include "writers/ftrace/lines.h"

void spf_ftrace_add_switch(spf_ftrace_pen *pen, const spf_sched *slice);
void spf_ftrace_add_wakeup(spf_ftrace_pen *pen, const spf_wakeup *wakeup);

/* Of a kernel counter: whether its event names it by its label, rather than by its CPU. */
static inline bool spf_ftrace_has_label(const spf_track *track)
{
    return track->role >= SPF_ROLE_CLOCK_RATE;
}

bool spf_ftrace_is_kernel_counter(const spf_track *track);
void spf_ftrace_add_kernel_counter(spf_ftrace_pen *pen, const spf_counter *sample);

/* A tracepoint or a log line. */
void spf_ftrace_add_event(spf_ftrace_pen *pen, const spf_event *event);

#endif
