/* Loading captures into a trace. */
#ifndef SPANFOLD_TRACE_H
#define SPANFOLD_TRACE_H

#include "spanfold/error.h"

SPF_BEGIN_PUBLIC

/*
 * Analysing it, writing it and making tables of it all change it, so one thread does those at a
 * time. While none does, any number may walk its tables.
 */
typedef struct spf_trace spf_trace;

#define SPF_NO_ID INT64_MIN /* an unknown pid or tid */

/* What the caller will use. Readers skip the rest, and its tables stay empty. */
enum spf_need {
    SPF_NEED_SPANS = 1 << 0,
    SPF_NEED_COUNTERS = 1 << 1,
    SPF_NEED_SCHED = 1 << 2,        /* context switches and wakeups */
    SPF_NEED_EVENTS = 1 << 3,       /* raw events and log lines */
    SPF_NEED_FLOWS = 1 << 4,        /* implies spans */
    SPF_NEED_ARGS = 1 << 5,         /* of spans and events */
    SPF_NEED_THREAD_NAMES = 1 << 6, /* also those that only kernel events give */
    SPF_NEED_ATTACHMENTS = 1 << 7,  /* parts that only the input's own format can hold */
    SPF_NEED_FINDINGS = 1 << 8,     /* the spans that annotating added: not the program's work */
    SPF_NEED_ALL = (1 << 9) - 1,
    SPF_NEED_STATES = 1 << 9,   /* thread states; they need not come with SPF_NEED_SCHED */
    SPF_NEED_JANK = 1 << 10,    /* the args of Android's frames, even if no others are needed */
    SPF_NEED_FIELDS = 1 << 11,  /* the same for the args of raw events and log lines */
    SPF_NEED_CONTEXT = 1 << 12, /* what a filter leaves out, for rules to find their runs in */
};

/* What to leave out, whatever the needs. */
enum spf_drop {
    SPF_DROP_SPANS = 1 << 0, /* and their flows */
    SPF_DROP_COUNTERS = 1 << 1,
    SPF_DROP_SCHED = 1 << 2, /* context switches, wakeups and thread states */
    SPF_DROP_WAKEUPS = 1 << 3,
    SPF_DROP_RAW = 1 << 4, /* raw events and log lines */
    SPF_DROP_LOGS = 1 << 5,
    SPF_DROP_FLOWS = 1 << 6,
    SPF_DROP_ARGS = 1 << 7,     /* of spans */
    SPF_DROP_METADATA = 1 << 8, /* all that has no time, and packets that are only carried over */
};

/* The part of a trace to keep. All zero keeps everything. */
typedef struct spf_filter {
    int64_t start_ns; /* from the capture's start */
    int64_t end_ns;
    bool has_end;
    bool clip; /* cut spans at the window's edges instead of keeping them whole */
    const int64_t *pids;
    size_t pid_count;
    const char *process; /* PCRE2 patterns, which may match any part of a name */
    const char *thread;
    const char *name;
} spf_filter;

typedef enum spf_match {
    SPF_MATCH_NTH, /* by start time */
    SPF_MATCH_LAST,
    SPF_MATCH_LONGEST,
    SPF_MATCH_ALL, /* from the first one's start to the latest end */
} spf_match;

/*
 * Narrows the filter's window to a span in it and a margin on each side. If no span matches, the
 * load fails with SPF_ERR_FORMAT.
 */
typedef struct spf_around {
    const char *name; /* a span's whole name, or failing that a pattern. NULL for no narrowing. */
    spf_match match;
    uint64_t nth;    /* from 1. With 0 it is the first, and a warning says if there are more. */
    bool has_margin; /* if not, it is a tenth of the span's length, and at least 10 ms */
    int64_t margin_ns;
} spf_around;

typedef enum spf_alignment {
    SPF_ALIGN_AUTO,  /* by clock snapshots and sync marks, where the inputs have them */
    SPF_ALIGN_START, /* every input starts when the first does */
    SPF_ALIGN_NONE,  /* times stay as recorded */
} spf_alignment;

/* Two kernel tracepoints that become spans. */
typedef struct spf_pair {
    const char *begin;
    const char *end;
    /* The fields that must be equal, such as "dev,sector" or "pid=next_pid". NULL: the thread. */
    const char *key;
} spf_pair;

/* All zero gives the defaults, and no table. */
typedef struct spf_load_options {
    size_t size;
    unsigned needs;   /* of spf_need */
    unsigned threads; /* 0: one for each processor that this process may use */
    uint64_t memory;  /* the bound in bytes, past which a temporary file is used; see below */
    const spf_registry *registry; /* NULL for the built-in formats. It must outlast the trace. */
    spf_progress progress;
    spf_filter filter;
    spf_alignment alignment;
    const int64_t *offsets_ns; /* NULL, or one for each input; added after alignment */
    bool one_machine;          /* equal ids in different inputs mean the same process or thread */
    uint64_t clock_hz;         /* the rate of the cycles in a firmware log; 0 if unknown */
    const spf_pair *pairs;
    size_t pair_count;

    /* These need `size` to be set. */
    spf_watcher watcher;
    spf_around around;
    const char *category;    /* keeps the spans whose category has a match for this pattern */
    int64_t min_duration_ns; /* keeps the spans that last at least so long, before any clipping */
    unsigned drop;           /* of spf_drop */
    struct spf_spare_memory *spare; /* spf_each sets it, so that traces reuse memory */
} spf_load_options;

/*
 * `requested`, or for 0 the lesser of 1 GB and half of what the machine or the cgroup allows. A
 * diff, a plot or an spf_frames keeps up to a third as much again as the trace that is added to it.
 */
uint64_t spf_memory_budget(uint64_t requested);

/* False if they have a filter of any kind, or drop anything. */
bool spf_load_keeps_all(const spf_load_options *options);

/* Reads the files, or standard input for "-", into one timeline. */
spf_status spf_trace_load(const char *const *paths, size_t path_count,
                          const spf_load_options *options, spf_trace **trace, spf_error *error);

/* The same for one capture in memory, which is not kept. `name` is for messages. */
spf_status spf_trace_load_memory(const char *name, const void *bytes, size_t length,
                                 const spf_load_options *options, spf_trace **trace,
                                 spf_error *error);

/* Gives from 1 to `capacity` bytes, or none at the end. It runs on any thread, one at a time. */
typedef spf_status spf_read_callback(void *context, char *out, size_t capacity, size_t *length,
                                     spf_error *error);

/* The same for one capture from a callback, whose SPF_ERR_FORMAT means that it is cut short. */
spf_status spf_trace_load_stream(const char *name, spf_read_callback *read, void *context,
                                 const spf_load_options *options, spf_trace **trace,
                                 spf_error *error);
void spf_trace_free(spf_trace *trace);

typedef enum spf_severity {
    SPF_NOTE,    /* usual in a healthy capture */
    SPF_WARNING, /* something was left out or changed on purpose */
    SPF_DAMAGE,  /* the capture has lost or garbled data */
} spf_severity;

typedef struct spf_diagnostic_kind {
    const char *name; /* in snake case; users' scripts may depend on it */
    spf_severity severity;
    const char *help; /* what happened to the data, and how to avoid it, in plain sentences */
} spf_diagnostic_kind;

/* Something forgiven or left out, with the number of times. The trace owns the strings. */
typedef struct spf_diagnostic {
    const char *name;
    const char *help;
    const char *detail; /* such as a member's name; may be empty */
    const char *place;  /* of the first, such as "boot.txt:812"; may be empty */
    spf_severity severity;
    uint64_t count;
} spf_diagnostic;

/* Analyses and writers add to the list, so read it last. */
size_t spf_trace_diagnostic_count(const spf_trace *trace);
spf_diagnostic spf_trace_diagnostic(const spf_trace *trace, size_t index);

/* One stream of events: a file, an archive's member, or a block of an HTML report. */
typedef struct spf_source_info {
    const char *name;
    const char *format;
    const char *aligned_by; /* in words; empty for the source whose clock the trace uses */
    int64_t offset_ns;      /* what was added to its times */
} spf_source_info;

size_t spf_trace_source_count(const spf_trace *trace);
spf_source_info spf_trace_source(const spf_trace *trace, size_t index);

SPF_END_PUBLIC

#endif
