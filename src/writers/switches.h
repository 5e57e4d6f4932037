/*
 * Formats give scheduling as context switches, so a slice lasts until the next on its CPU. Where a
 * filter has left a gap between slices, this fills it with the idle task.
 */
#ifndef SPF_WRITERS_SWITCHES_H
#define SPF_WRITERS_SWITCHES_H

#include "writers/timeline.h"

/* Thread 0 stands for the idle task. At one time, `to_idle` comes after `slices`. */
typedef struct spf_switches {
    SPF_ARRAY(spf_sched) slices;
    SPF_ARRAY(spf_sched) to_idle;
} spf_switches;

/* Starts as {.trace = trace}. */
typedef struct spf_switch_chain {
    const spf_trace *trace;
    SPF_ARRAY(struct spf_cpu_link) cpus;
} spf_switch_chain;

/* Refills the switches, by time. Call it for each stretch in order; false if memory runs out. */
bool spf_switch_chain_next(spf_switch_chain *chain, const spf_stretch *stretch, bool is_last,
                           spf_switches *switches);

void spf_switch_chain_free(spf_switch_chain *chain);
void spf_switches_free(spf_switches *switches);

#endif
