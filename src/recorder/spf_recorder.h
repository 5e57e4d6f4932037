/*
 * A profiler for microcontrollers: C99, with no heap, no C library and no floating point.
 * Copy this file and spf_recorder.c into the firmware. A recorder takes no lock, so calls on one
 * must not interrupt each other.
 */
#ifndef SPF_RECORDER_H
#define SPF_RECORDER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum spf_recorder_status {
    SPF_RECORDER_OK,
    SPF_RECORDER_BAD_SETUP,
    SPF_RECORDER_ALREADY_STARTED,
    SPF_RECORDER_NOT_STARTED,
    SPF_RECORDER_INNER_OPEN, /* a region that started later has to stop first */
    SPF_RECORDER_TABLE_FULL,
    SPF_RECORDER_LEFT_OPEN /* the report was printed, without the samples still under way */
} spf_recorder_status;

/* Make these with the macros below. */
typedef struct spf_recorder_counter {
    const char *name;
    const char *unit;
    uint64_t (*read)(void); /* NULL for a difference */
    uint16_t whole;         /* of a difference: the places of its two counters in the list */
    uint16_t part;
    uint64_t mask;
    uint64_t value;  /* the count, carried on past each wrap */
    uint64_t sample; /* of the region that stopped last */
    struct spf_recorder_counter *next;
} spf_recorder_counter;

/* `read` counts up, and wraps at `bits` bits, from 1 to 64; it may leave anything in the others. */
#define SPF_RECORDER_COUNTER(name, unit, read, bits)                    \
    {                                                                   \
        name, unit, read, 0, 0, UINT64_MAX >> (64 - (bits)), 0, 0, NULL \
    }

/* In each sample, one counter less another, and at least 0. Both come earlier in the list. */
#define SPF_RECORDER_DIFFERENCE(name, unit, whole, part) \
    {                                                    \
        name, unit, NULL, whole, part, 0, 0, 0, NULL     \
    }

#define SPF_RECORDER_NPU_IDLE(npu_total, npu_active) \
    SPF_RECORDER_DIFFERENCE("NPU IDLE", "cycles", npu_total, npu_active)
#define SPF_RECORDER_CPU_ACTIVE(cpu_total, npu_active) \
    SPF_RECORDER_DIFFERENCE("CPU ACTIVE", "cycles", cpu_total, npu_active)

#define SPF_RECORDER_MAX_COUNTERS 256

/* The recorder's own. */
typedef struct spf_recorder_region {
    const char *name;
    struct spf_recorder_region *outer; /* while it is open */
    uint64_t *words;
    uint64_t *event; /* NULL if the timeline had no room */
    uint16_t depth;  /* from 1 while it is open, and otherwise 0 */
    uint16_t index;
} spf_recorder_region;

/* How long `memory` must be. With 0 events there is no timeline. */
#define SPF_RECORDER_WORDS(counters, regions, events) \
    ((regions) * (1 + 4 * (counters)) + (events) * (2 + (counters)))

/* It, and all that it points to, must last as long as the recorder. */
typedef struct spf_recorder_setup {
    spf_recorder_counter *counters; /* the first is the timeline's clock */
    size_t counter_count;
    spf_recorder_region *regions;
    size_t region_count;
    uint64_t *memory; /* what the regions leave of it holds the timeline */
    size_t word_count;
    uint32_t clock_hz; /* the first counter's rate; 0 leaves it to `spanfold --clock-hz` */
    void (*put)(char c);
} spf_recorder_setup;

typedef struct spf_recorder {
    const spf_recorder_setup *setup;
    spf_recorder_counter *counters;
    spf_recorder_region *regions;
    spf_recorder_region *regions_end; /* of those in use */
    spf_recorder_region *innermost;
    uint64_t *timeline;
    uint64_t *next_event;
    uint64_t *last_place; /* an event that starts later would not fit */
    size_t event_words;
    /* Since the last report. These stop at their largest value. */
    uint32_t dropped;
    uint32_t unbalanced;
    uint32_t refused;
} spf_recorder;

/* After SPF_RECORDER_BAD_SETUP, or while it is all zero, a recorder refuses every call. */
spf_recorder_status spf_recorder_init(spf_recorder *recorder, const spf_recorder_setup *setup);

/*
 * A name is not copied, and must stay as it is until the next report. A call that fails changes
 * no figure, and the report counts it. A full timeline is no failure.
 */
spf_recorder_status spf_recorder_start(spf_recorder *recorder, const char *name);
spf_recorder_status spf_recorder_stop(spf_recorder *recorder, const char *name);

/* Reads the counters, as a start and a stop do. A wrap is missed unless one comes in each. */
void spf_recorder_poll(spf_recorder *recorder);

/* Prints the timeline, if there is one, and the report. Then it forgets every region. */
spf_recorder_status spf_recorder_report(spf_recorder *recorder);

#ifdef __cplusplus
}
#endif

#endif
