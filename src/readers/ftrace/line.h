/* The columns of an event line: TASK-TID [(TGID)] [CPU] [FLAGS] TIME: EVENT: PAYLOAD. */
#ifndef SPF_READERS_FTRACE_LINE_H
#define SPF_READERS_FTRACE_LINE_H

#include <stdint.h>

#include "base/text.h"

typedef struct spf_ftrace_task {
    spf_text comm; /* empty where the kernel did not know it */
    int64_t tid;
    int64_t pid;           /* or SPF_NO_ID */
    bool follows_cut_line; /* the start of another line runs into its name */
} spf_ftrace_task;

typedef struct spf_ftrace_line {
    spf_text task; /* the columns before the CPU, which repeat and so are worth remembering */
    int64_t ts;
    uint16_t cpu;
    bool counts_ticks; /* the time has no unit: it is from a counter or TSC clock */
    spf_text event;    /* empty if the line has no `EVENT:`, as function tracers print */
    spf_text payload;
} spf_ftrace_line;

/* The line must be padded for scanning. */
bool spf_split_ftrace_line(spf_text text, spf_ftrace_line *line);
/* Sets only the event and the payload, from what follows the time. */
void spf_split_ftrace_event(spf_text text, spf_ftrace_line *line);
bool spf_parse_ftrace_task(spf_text columns, spf_ftrace_task *task);

#endif
