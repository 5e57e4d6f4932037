/* What a thread is doing, as the kernel's letters say it. */
#ifndef SPF_MODEL_TASK_STATE_H
#define SPF_MODEL_TASK_STATE_H

#include <stdint.h>

#include "base/text.h"

/* The kernel's bits changed with its versions; these do not. Sleep states combine, as in "DK". */
enum spf_task_state_bit {
    SPF_STATE_RUNNABLE = 0,             /* R */
    SPF_STATE_SLEEPING = 1 << 0,        /* S */
    SPF_STATE_UNINTERRUPTIBLE = 1 << 1, /* D */
    SPF_STATE_STOPPED = 1 << 2,         /* T */
    SPF_STATE_TRACED = 1 << 3,          /* t */
    SPF_STATE_DEAD = 1 << 4,            /* X */
    SPF_STATE_ZOMBIE = 1 << 5,          /* Z */
    SPF_STATE_PARKED = 1 << 6,          /* P */
    SPF_STATE_TASK_DEAD = 1 << 7,       /* x */
    SPF_STATE_WAKE_KILL = 1 << 8,       /* K */
    SPF_STATE_WAKING = 1 << 9,          /* W */
    SPF_STATE_NO_LOAD = 1 << 10,        /* N */
    SPF_STATE_IDLE = 1 << 11,           /* I */
    SPF_STATE_PREEMPTED = 1 << 12,      /* R+ */
    SPF_STATE_RUNNING = 1 << 13,
    /* In a record only: the low bits are the kernel's own, in the layout of its source. */
    SPF_STATE_RAW = 1 << 14,
    SPF_STATE_UNKNOWN = 1 << 15,
};

typedef uint16_t spf_task_state;

typedef enum spf_state_layout {
    SPF_LAYOUT_UNKNOWN,
    SPF_LAYOUT_BEFORE_3_9,
    SPF_LAYOUT_3_9,
    SPF_LAYOUT_4_2,
    SPF_LAYOUT_4_8,
    SPF_LAYOUT_4_14,
} spf_state_layout;

static inline bool spf_state_is_runnable(spf_task_state state)
{
    return state == SPF_STATE_RUNNABLE || state == SPF_STATE_PREEMPTED;
}

/* For a record: `prev_state` as a number, to be decoded once the kernel's version is known. */
static inline spf_task_state spf_state_raw(uint64_t bits)
{
    return bits < SPF_STATE_RAW ? (spf_task_state)(bits | SPF_STATE_RAW) : SPF_STATE_UNKNOWN;
}

/* From a release such as "5.10.66-android12". */
spf_state_layout spf_state_layout_of(spf_text release);

/* An unknown layout is taken as that of 4.2, in which 0x1000 can also only mean preempted. */
spf_task_state spf_state_from_bits(unsigned bits, spf_state_layout layout);

/* In the layout of 4.2, which has every letter and which Perfetto assumes unless told. */
unsigned spf_state_to_old_bits(spf_task_state state);

/* From "S", "R+", "D|K" or "DK". */
spf_task_state spf_state_from_letters(spf_text letters);

#define SPF_STATE_ROOM ((size_t)16)

/* As Perfetto shows it: "R+", "DK", "Running", or nothing if unknown. Returns the end. */
char *spf_put_state(char *at, spf_task_state state);

#endif
