/* The one way that work is spread over threads: taken in order, done at once, finished in order. */
#ifndef SPF_BASE_PIPELINE_H
#define SPF_BASE_PIPELINE_H

#include <stdbool.h>

#include "base/error.h"

#define SPF_MAX_THREADS 64
/* These let a thread go on while an earlier item is still being worked on. */
#define SPF_SPARE_SLOTS 2
#define SPF_MAX_SLOTS (SPF_MAX_THREADS + SPF_SPARE_SLOTS)

/*
 * An item lives in a slot, a number below spf_pipeline_slots(threads), from `take` to `finish`.
 * Keep its buffers and caches in an array by slot. `take` for one item may run beside `finish` for
 * an earlier one. `work` and `finish` may be NULL. The first failure, in item order, ends the run.
 */
typedef struct spf_pipeline {
    void *context;
    unsigned threads;
    /* Fills the slot with the next item, which may be an empty one, and says if it is the last. */
    spf_status (*take)(void *context, unsigned slot, bool *is_last, spf_error *error);
    spf_status (*work)(void *context, unsigned slot, spf_error *error);
    spf_status (*finish)(void *context, unsigned slot, spf_error *error);
} spf_pipeline;

static inline unsigned spf_pipeline_slots(unsigned threads)
{
    return threads == 1 ? 1 : threads + SPF_SPARE_SLOTS;
}

/* Threads start only once there is a second item, so a small job pays for none. */
spf_status spf_pipeline_run(const spf_pipeline *pipeline, spf_error *error);

/*
 * The same, with a second step in order between `take` and `work`, for when `take` alone would hold
 * up the threads. It may run beside `take` for a later item, and never runs after one has failed.
 */
typedef spf_status spf_pipeline_step(void *context, unsigned slot, spf_error *error);
spf_status spf_pipeline_run_scanning(const spf_pipeline *pipeline, spf_pipeline_step *scan,
                                     spf_error *error);

/* `requested` within limits, or for 0 the number of processors that this process may use. */
unsigned spf_thread_count(unsigned requested);

#endif
