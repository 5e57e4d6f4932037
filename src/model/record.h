/*
 * What readers emit. A record says one thing that happened, in the capture's own terms. What it
 * means, such as which begin an end belongs to, is settled later, in time order, for all formats.
 */
#ifndef SPF_MODEL_RECORD_H
#define SPF_MODEL_RECORD_H

#include "model/trace.h"
#include "spanfold/emit.h"

typedef enum spf_key_type {
    SPF_KEY_PROCESS = 1,
    SPF_KEY_THREAD,
    SPF_KEY_TRACK,   /* a named track of spans */
    SPF_KEY_COUNTER, /* a counter track */
    SPF_KEY_ALIAS,   /* an id whose meaning may be given later in the file */
} spf_key_type;

enum spf_key_flag {
    /* The tid is the kernel's: unique on its machine, and 0 is the idle task. */
    SPF_KEY_KERNEL_TID = 1 << 0,
    /* The counter belongs to the process of the owning thread, whenever that becomes known. */
    SPF_KEY_OF_PROCESS = 1 << 1,
};

/* An spf_key is one of these, interned by its bytes, so it has no padding. */
typedef struct spf_key_spec {
    int64_t pid; /* or SPF_NO_ID */
    /* A tid; a process's uuid; an alias's id; or what tells apart tracks alike in all else. */
    int64_t id;
    spf_key owner;  /* of a track: its process, thread or parent track; 0 if it is global */
    spf_name name;  /* each use of a process or thread key gives it this name, unless 0 */
    spf_name extra; /* a counter's unit; a process's labels */
    int32_t order;
    uint32_t source;       /* set by the sink */
    uint16_t cpu_plus_one; /* 0 unless the track belongs to a CPU */
    uint8_t type;
    uint8_t flags;
    /*
     * Of a track, its spf_track_role. Of a process or thread, 0, or which holder of its id it is,
     * from 1: a key with such a number stays with the one that it first means.
     */
    uint32_t role;
    union {
        uint32_t rank;     /* of a process's or thread's name */
        spf_name category; /* of a track, which keeps the first; it does not tell tracks apart */
    };
} spf_key_spec;

/* The time of a record that holds from the start, such as a name. */
#define SPF_TIMELESS INT64_MIN

/* Times and durations lie strictly within this of zero, about 146 years, so that sums fit. */
#define SPF_TIME_LIMIT ((int64_t)1 << 62)

/* Fields that a kind does not list are 0. */
typedef enum spf_record_kind {
    /* subject: a process or thread key, for its name, order and process. value: as below. */
    SPF_RECORD_MENTION,

    /*
     * subject: a thread key, for the thread's own stack, or a track key. name, category, args.
     * value: the pid that an atrace marker claims, or 0. It counts only if the key has no pid.
     * An end closes the innermost open span that matches whichever of name and category it has.
     */
    SPF_RECORD_BEGIN,
    SPF_RECORD_END,
    SPF_RECORD_INSTANT, /* other: as below */
    /* As a begin, but value: the duration. other: 0, or its depth plus one if the format has it. */
    SPF_RECORD_COMPLETE,

    /*
     * other: any key, as the scope of the id. value: the id. Spans with one scope and id nest, on a
     * free lane of the track key `subject`, which only the outermost begin needs.
     */
    SPF_RECORD_ASYNC_BEGIN,
    SPF_RECORD_ASYNC_END,
    SPF_RECORD_ASYNC_INSTANT,

    /* subject: a counter key. value: an integer, or with SPF_REAL a double's bits. */
    SPF_RECORD_COUNTER,

    /*
     * A point of a chain of arrows. other: any key or 0, as the scope of the id. value: the id.
     * name, category, args. flags: where it binds, and SPF_FLOW_IN, SPF_FLOW_OUT or both.
     */
    SPF_RECORD_FLOW,

    /* subject: a thread key or 0. cpu, name, args. other: its spf_event_domain. */
    SPF_RECORD_EVENT,

    /* The rest come from the kernel: see kernel_records.h. */
    SPF_RECORD_SWITCH,
    SPF_RECORD_WAKEUP,
    SPF_RECORD_BLOCKED,
    SPF_RECORD_NEW_TASK,
    SPF_RECORD_TASK_FREED,
    SPF_RECORD_RSS,
    SPF_RECORD_BINDER_SEND,
    SPF_RECORD_BINDER_RECEIVE,
    SPF_RECORD_BINDER_BUFFER,
    SPF_RECORD_BINDER_FAILURE,
    SPF_RECORD_BINDER_LOCK,
    SPF_RECORD_BEGIN_LOST, /* subject: a thread key. A span began here, but could not be read */

    /*
     * Kernel events of `cpu`, or of all for SPF_NO_CPU, are missing from just before the close.
     * Where other CPUs went on meanwhile, the gap also opens, with the time of its close as value.
     */
    SPF_RECORD_GAP_OPENS,
    SPF_RECORD_GAP_CLOSES,
} spf_record_kind;

/* Flags share bits where their kinds differ. */
enum spf_record_flag {
    SPF_FROM_KERNEL = 1 << 7, /* any kind: subject to the source's kernel_start */

    SPF_REAL = 1 << 0,       /* a counter */
    SPF_NO_NESTING = 1 << 0, /* an async begin: it is absorbed if its id is open */

    SPF_STAYS_ON_CPU = 1 << 1,  /* a kernel's begin or end: only gaps of its `cpu` concern it */
    SPF_END_UNCERTAIN = 1 << 1, /* a complete span */

    /* An arrow ends here, if the id's chain has begun. Alone, it also closes the chain. */
    SPF_FLOW_IN = 1 << 0,
    /* The chain goes on from here. Alone, it starts the chain afresh. */
    SPF_FLOW_OUT = 1 << 1,
    /* With SPF_FLOW_IN alone: the chain stays, so that more arrows may leave the same span. */
    SPF_FLOW_FANS_OUT = 1 << 2,
    /*
     * By default a flow record binds to the span of the span record before it, which must have the
     * same time. These bind it to a span on the track or thread `subject` instead.
     */
    SPF_BIND_ENCLOSING = 1 << 3,
    SPF_BIND_NEXT = 1 << 4,
    /* The id has one SPF_FLOW_OUT and one SPF_FLOW_IN, which may come in either order. */
    SPF_FLOW_PAIR = 1 << 5,
};

typedef struct spf_record {
    int64_t ts;
    int64_t value;
    spf_args args;
    spf_key subject;
    spf_name name;
    spf_name category;
    uint32_t other;
    union {
        uint16_t cpu;
        /*
         * Of a span's record that is not the kernel's. It rises, and may wrap, where events are
         * missing from the file. A begin does not pair with an end of a later stretch.
         */
        uint16_t stretch;
    };
    uint8_t kind;
    uint8_t flags;
    uint32_t source; /* set when records are merged */
} spf_record;

/* The others say nothing of when the capture ran, and may be SPF_TIMELESS. */
static inline bool spf_record_is_event(const spf_record *record)
{
    return record->kind != SPF_RECORD_MENTION && record->kind < SPF_RECORD_GAP_OPENS;
}

/* 0 is only for a file that has lost nothing so far. */
static inline uint16_t spf_next_stretch(uint16_t stretch)
{
    return stretch == UINT16_MAX ? 1 : (uint16_t)(stretch + 1);
}

#endif
