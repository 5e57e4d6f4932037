/* The payloads of the kernel events that mean something to the model. */
#ifndef SPF_READERS_FTRACE_EVENTS_H
#define SPF_READERS_FTRACE_EVENTS_H

#include "readers/ftrace/task_memo.h"
#include "readers/kernel.h"
#include "readers/syscalls.h"

typedef struct spf_text_event {
    spf_kernel_event kernel;
    spf_text name; /* empty for the lines of the function and system call tracers */
    spf_text payload;
    spf_text frames; /* the lines after a stack trace's heading */
    spf_syscalls *syscalls;
    spf_task_memo *tasks; /* of those that payloads name */
    unsigned variant;     /* tells apart events that one function reads */
} spf_text_event;

/* False, with nothing emitted, if the event is a known one whose fields cannot be read. */
bool spf_read_text_event(spf_text_event *event);

/* Which lines may be more of an event's free text, whose breaks the kernel prints as they are. */
typedef enum spf_sequel {
    SPF_SEQUEL_NONE,
    SPF_SEQUEL_INDENTED,
    SPF_SEQUEL_ANY,
} spf_sequel;

spf_sequel spf_sequel_of(spf_text name, spf_text payload);

/* System calls, interrupts, the function tracer and stack traces. False for anything else. */
bool spf_read_tracer_event(const spf_text_event *event);

void spf_pair_text_event(const spf_text_event *event);

#endif
