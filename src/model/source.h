/* One stream of events with one clock: a file, an archive's member or a block of a report. */
#ifndef SPF_MODEL_SOURCE_H
#define SPF_MODEL_SOURCE_H

#include "base/sort.h"
#include "model/args.h"
#include "model/task_state.h"

typedef enum spf_clock {
    SPF_CLOCK_REALTIME,
    SPF_CLOCK_BOOTTIME,
    SPF_CLOCK_MONOTONIC,
    SPF_CLOCK_SYNC_MARK, /* a moment that another source may know by the same name */
} spf_clock;

/* At the source's own time `ts`, the clock read `value`. */
typedef struct spf_clock_reading {
    spf_clock clock;
    spf_name mark;
    int64_t ts;
    int64_t value;
} spf_clock_reading;

typedef struct spf_source {
    char *name;
    const char *format;
    uint32_t index;
    uint32_t input; /* which of the caller's inputs it came from */

    /* A reader may set these three at any time while it reads. */
    const struct spf_source *same_machine_as;
    spf_state_layout state_layout;
    /* Before this, not every CPU has data: kernel records name threads and give raw events only. */
    int64_t kernel_start;

    SPF_ARRAY(spf_clock_reading) clocks; /* the first reading of each clock, and the marks */
    int64_t first_ts;                    /* greater than last_ts if it has no event */
    int64_t last_ts;
    unsigned cpu_count;
    SPF_ARRAY(spf_keyed) true_ids; /* a pid or tid that stands in, and the one that it is for */

    /* Settled once every source has been read. */
    int64_t offset; /* trace time less its own */
    const char *aligned_by;
    uint16_t machine;
    uint16_t first_cpu; /* the CPUs of each machine are numbered after those of the one before */
} spf_source;

/* NULL on failure. */
spf_source *spf_source_create(const char *name, const char *format);
void spf_source_free(spf_source *source);

static inline bool spf_source_has_events(const spf_source *source)
{
    return source->first_ts <= source->last_ts;
}

/* NULL if the source has no such reading. */
const spf_clock_reading *spf_source_clock(const spf_source *source, spf_clock clock, spf_name mark);

#endif
