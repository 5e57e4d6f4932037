/* How much of a stretch of time a thread spent running, runnable or sleeping. */
#ifndef SPF_ANALYZERS_THREAD_TIME_H
#define SPF_ANALYZERS_THREAD_TIME_H

#include "model/trace.h"

typedef enum spf_activity {
    SPF_RUNNING,
    SPF_RUNNABLE,
    SPF_SLEEPING, /* in any other known state, as long as it lives */
    SPF_ACTIVITY_COUNT,
} spf_activity;

typedef struct spf_thread_times spf_thread_times;

/*
 * For the threads that have spans. From thread states if the trace has them; else from scheduling,
 * which gives only running.
 */
spf_status spf_thread_times_create(const spf_trace *trace, spf_thread_times **times,
                                   spf_error *error);
void spf_thread_times_free(spf_thread_times *times);

/* Whether the capture says anything of when this thread ran. */
bool spf_thread_is_scheduled(const spf_thread_times *times, uint32_t thread);

/* Within [start, end). For one caller at a time; quickest when each thread's starts ascend. */
int64_t spf_thread_time(spf_thread_times *times, uint32_t thread, spf_activity activity,
                        int64_t start, int64_t end);

#endif
