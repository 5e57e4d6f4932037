/*
 * The loaded trace. Times are nanoseconds on one clock. Processes, threads and tracks are named by
 * their index, where 0 means none. Every table is in time order, and every string is valid UTF-8.
 */
#ifndef SPF_MODEL_TRACE_H
#define SPF_MODEL_TRACE_H

#include "base/rows.h"
#include "model/args.h"
#include "model/diagnostics.h"
#include "model/source.h"
#include "model/task_state.h"
#include "spanfold/trace.h"

#define SPF_OPEN ((int64_t)-1) /* the duration of what never ends */
#define SPF_NO_CPU UINT16_MAX

/* A name replaces one of the same or a lower rank. */
typedef enum spf_name_rank {
    SPF_RANK_LISTING = 1, /* a `ps` listing from before or after the recording */
    SPF_RANK_KERNEL,      /* the 15 characters that kernel events carry */
    SPF_RANK_TREE,
    SPF_RANK_DECLARED,
} spf_name_rank;

/* When an id is used again, or on another machine, that is another process or thread. */
typedef struct spf_process {
    int64_t pid;
    uint64_t uuid; /* by which a Perfetto source describes it, or 0 */
    spf_name name;
    spf_name labels;
    int32_t order; /* low first; 0 by default */
    uint16_t machine;
    uint8_t name_rank;
} spf_process;

typedef struct spf_thread {
    int64_t tid;
    uint32_t process;
    spf_name name;
    uint32_t track; /* of its own stack of spans, if it has any */
    int32_t order;
    uint16_t machine;
    uint8_t name_rank;
    bool is_idle; /* the kernel's task 0, which stands for every idle CPU */
} spf_thread;

typedef enum spf_track_kind {
    SPF_TRACK_THREAD, /* a thread's own stack; it has no name */
    SPF_TRACK_NAMED,  /* any other spans, async ones among them */
    SPF_TRACK_COUNTER,
} spf_track_kind;

/* What a track means, where formats have a form of their own for it. */
typedef enum spf_track_role {
    SPF_ROLE_PLAIN,
    SPF_ROLE_CPU_FREQUENCY,     /* "cpufreq", with a CPU */
    SPF_ROLE_CPU_IDLE,          /* "cpuidle", with a CPU */
    SPF_ROLE_CPU_MIN_FREQUENCY, /* "Cpu N Min Freq Limit" */
    SPF_ROLE_CPU_MAX_FREQUENCY, /* "Cpu N Max Freq Limit" */
    SPF_ROLE_CLOCK_RATE,        /* "LABEL Frequency" */
    SPF_ROLE_CLOCK_STATE,       /* "LABEL State" */
    SPF_ROLE_TEMPERATURE,       /* "LABEL Temperature" */
    SPF_ROLE_COOLING,           /* "LABEL Cooling Device" */
    SPF_ROLE_EXPECTED_FRAMES,   /* Android's frame timeline */
    SPF_ROLE_ACTUAL_FRAMES,
} spf_track_role;

/*
 * The spans of one track always nest. Spans that overlap without nesting go on further lanes:
 * tracks that are alike but for `first_lane`. A parent and a first lane have the lower index.
 */
typedef struct spf_track {
    spf_name name;  /* as Perfetto shows it */
    spf_name label; /* the name without what the role adds */
    spf_name unit;
    spf_name category;
    uint32_t process; /* set for a thread's track too, if the process is known */
    uint32_t thread;
    uint32_t parent;     /* a named track that this one is drawn under */
    uint32_t first_lane; /* its own index, unless it is a further lane */
    int32_t order;
    uint16_t cpu;
    uint8_t kind;
    uint8_t role;
} spf_track;

enum spf_span_flag {
    SPF_SPAN_INSTANT = 1 << 0,  /* recorded as an instant, not as a span of length 0 */
    SPF_SPAN_HAS_FLOW = 1 << 1, /* an arrow may start or end here */
    SPF_SPAN_PAIRED = 1 << 2,   /* its depth came from the order of begins and ends */
    SPF_SPAN_CLIPPED = 1 << 3,  /* cut at the edge of a time window */
    /* Events were lost while it was open. Its dur places it on its track, but is no measurement. */
    SPF_SPAN_UNCERTAIN = 1 << 4,
    SPF_SPAN_TOO_SHORT = 1 << 7, /* only while a filter is at work */
};

/* By start time; a parent precedes its children. A filter leaves depth and self as they were. */
typedef struct spf_span {
    int64_t ts;
    int64_t dur;  /* or SPF_OPEN */
    int64_t self; /* less the direct children; SPF_OPEN where dur is */
    spf_args args;
    uint32_t track;
    spf_name name;
    spf_name category;
    uint32_t depth : 24;
    uint32_t flags : 8;
} spf_span;

static inline int64_t spf_span_end(const spf_span *span)
{
    return span->dur == SPF_OPEN ? INT64_MAX : span->ts + span->dur;
}

/* Whether its duration may be shown and counted. */
static inline bool spf_span_is_timed(const spf_span *span)
{
    return span->dur != SPF_OPEN && !(span->flags & SPF_SPAN_UNCERTAIN);
}

/* For two spans of one track, in table order. This is how to rebuild a stack, filtered or not. */
static inline bool spf_span_encloses(const spf_span *earlier, const spf_span *later)
{
    return earlier->depth < later->depth && spf_span_end(later) <= spf_span_end(earlier);
}

/* An end that had no begin, for analyses that must say what was incomplete. */
typedef struct spf_stray_end {
    int64_t ts;
    uint32_t track;
    uint32_t thread;
} spf_stray_end;

/* An arrow between rows of the span table, in the order that their targets were met. */
typedef struct spf_flow {
    uint64_t from;
    uint64_t to;
    spf_name name;
    spf_name category;
    spf_args args; /* of the flow events at its two ends */
} spf_flow;

/* Packed to 20 bytes, as Android captures have more of these than of any other row. */
typedef struct __attribute__((packed, aligned(4))) spf_counter {
    int64_t ts;
    union {
        int64_t integer;
        double real;
    };
    uint32_t track : 31;
    uint32_t is_real : 1;
} spf_counter;

/* A context switch, and the slice that it starts. The idle task has slices too. */
typedef struct spf_sched {
    int64_t ts;
    int64_t dur; /* SPF_OPEN for a CPU's last, or if a switch may be missing */
    uint32_t thread;
    uint32_t prev_thread; /* 0 if a filter left it out */
    spf_name comm;        /* the thread's name at the time */
    uint16_t cpu;
    int16_t priority;
    int16_t prev_priority;
    spf_task_state prev_state; /* in which prev_thread was left */
    spf_task_state end_state;  /* in which `thread` was left; unknown for an open slice */
} spf_sched;

typedef enum spf_wakeup_kind {
    SPF_SCHED_WAKING,
    SPF_SCHED_WAKEUP,
    SPF_SCHED_WAKEUP_NEW,
} spf_wakeup_kind;

typedef struct spf_wakeup {
    int64_t ts;
    uint32_t thread;
    uint32_t waker; /* 0 if unknown */
    uint16_t cpu;
    uint16_t target_cpu;
    int16_t priority;
    uint8_t kind;
    bool follows_switch; /* it came after a switch of the same time and CPU */
} spf_wakeup;

/* A stretch that a thread spent in one state. */
typedef struct spf_state {
    int64_t ts;
    int64_t dur; /* or SPF_OPEN */
    uint32_t thread;
    uint32_t waker;      /* of a runnable stretch */
    spf_name blocked_in; /* the kernel function, where sched_blocked_reason gave it */
    spf_task_state state;
    uint16_t cpu : 15; /* while running */
    uint16_t io_wait : 1;
} spf_state;

typedef enum spf_event_domain {
    /* A tracepoint. Its args are its fields, or for one that we have no schema for, its bytes. */
    SPF_EVENT_KERNEL,
    /* An Android log line, named by its tag, with the args `message`, `priority` and `log_id`. */
    SPF_EVENT_LOG,
    /* A Chrome event of a phase that the model has no meaning for. Its args are its other keys. */
    SPF_EVENT_CHROME,
} spf_event_domain;

/* A raw event: one with no other place in the model. */
typedef struct spf_event {
    int64_t ts;
    spf_args args;
    uint32_t thread;
    spf_name name;
    uint16_t cpu;
    uint8_t domain;
} spf_event;

typedef enum spf_attachment_kind {
    SPF_ATTACHED_METADATA,        /* facts about the whole capture, as keys and values */
    SPF_ATTACHED_CHROME_KEYS,     /* other top-level keys of a JSON capture */
    SPF_ATTACHED_PERFETTO_PACKET, /* bytes that only a Perfetto output can hold */
    SPF_ATTACHED_PROFILE_REPORT,  /* see profile_report.h */
} spf_attachment_kind;

/* A part of a capture that has no time. They stay in file order. */
typedef struct spf_attachment {
    spf_args args;
    uint32_t source;
    uint8_t kind;
} spf_attachment;

struct spf_trace {
    spf_store *store;
    spf_pool *strings;
    spf_interner names; /* for whichever one thread is resolving or analysing */
    unsigned threads_to_use;
    unsigned needs;

    /* Of the first and last event of any kind, loaded or not, within the filter's window. */
    int64_t start;
    int64_t end;

    SPF_ARRAY(spf_source *) sources;
    SPF_ARRAY(spf_process) processes;
    SPF_ARRAY(spf_thread) threads;
    SPF_ARRAY(spf_track) tracks;
    unsigned cpu_count;
    bool has_uncertain_spans;

    spf_rows spans;
    spf_rows stray_ends;
    spf_rows flows;
    spf_rows counters;
    spf_rows sched;
    spf_rows wakeups;
    spf_rows states;
    spf_rows events;
    spf_rows attachments;

    spf_tallies diagnostics;
    struct spf_unfiltered *unfiltered; /* NULL unless a filter acted and SPF_NEED_CONTEXT was set */
};

/* Empty, but for entry 0 of its processes, threads and tracks. NULL on failure. */
spf_trace *spf_trace_create(const spf_load_options *options);

/* Returns the track's index, or 0 with the failure noted in the store. */
uint32_t spf_trace_add_track(spf_trace *trace, spf_track track);

void spf_trace_empty_tables(spf_trace *trace);

/* The row of the first span that starts at `ts` or later, or the count if none does. */
size_t spf_first_span_from(const spf_rows *spans, int64_t ts);

static inline const spf_string *spf_trace_string(const spf_trace *trace, spf_name name)
{
    return spf_pool_get(trace->strings, name);
}

static inline spf_text spf_trace_text(const spf_trace *trace, spf_name name)
{
    return spf_string_text(spf_trace_string(trace, name));
}

static inline int64_t spf_pid_of(const spf_trace *trace, uint32_t process)
{
    return process ? trace->processes.items[process].pid : SPF_NO_ID;
}

static inline int64_t spf_tid_of(const spf_trace *trace, uint32_t thread)
{
    return thread ? trace->threads.items[thread].tid : SPF_NO_ID;
}

static inline bool spf_is_main_thread(const spf_trace *trace, const spf_thread *thread)
{
    return thread->process && thread->tid == trace->processes.items[thread->process].pid;
}

/* For messages. */
static inline const char *spf_trace_name(const spf_trace *trace)
{
    return trace->sources.count ? trace->sources.items[0]->name : "capture";
}

#endif
