/* Small captures for the tests that run the command. */
#ifndef TESTS_COMMAND_CAPTURES_H
#define TESTS_COMMAND_CAPTURES_H

#include "support/support.h"

#define KERNEL_LINE(task, pid, time, event) task " (" #pid ") [000] ...1 " #time ": " event "\n"
#define MARK(time, text) KERNEL_LINE("app-10", 10, time, "tracing_mark_write: " text)
#define SWITCH(time, from, from_tid, state, to, to_tid)                                      \
    KERNEL_LINE(from "-" #from_tid, from_tid, time,                                          \
                "sched_switch: prev_comm=" from " prev_pid=" #from_tid                       \
                " prev_prio=120 prev_state=" state " ==> next_comm=" to " next_pid=" #to_tid \
                " next_prio=120")

/* In its one second, `app` runs for 300 ms, sleeps for 200, waits for 100 and runs for 300. */
static inline const char *write_kernel_capture(void)
{
    /* clang-format off */
    return write_scratch("in.txt", SPF_TEXT(
        "# tracer: nop\n"
        SWITCH(1.000000, "swapper", 0, "R", "app", 10)
        MARK(1.000000, "C|10|level|10")
        MARK(1.100000, "B|10|frame")
        MARK(1.200000, "B|10|draw")
        SWITCH(1.300000, "app", 10, "S", "other", 20)
        KERNEL_LINE("other-20", 20, 1.500000,
                    "sched_waking: comm=app pid=10 prio=120 target_cpu=000")
        SWITCH(1.600000, "other", 20, "S", "app", 10)
        MARK(1.700000, "E|10")
        MARK(1.750000, "C|10|level|50")
        MARK(1.800000, "E|10")
        MARK(1.850000, "B|10|unfinished")
        SWITCH(1.900000, "app", 10, "S", "swapper", 0)
        KERNEL_LINE("other-20", 20, 2.000000, "disk_read: sector=7 device=sda")));
    /* clang-format on */
}

/* `events` is JSON with ' for each ". */
static inline const char *write_events(const char *name, const char *events)
{
    char *json = strdup(format("[%s]", events));
    for (char *at = json; (at = strchr(at, '\''));)
        *at = '"';
    const char *path = write_scratch(name, spf_text_of(json));
    free(json);
    return path;
}

#define SPAN_WITH(name, ts, dur, rest) \
    "{'ph':'X','pid':1,'tid':2,'name':'" name "','ts':" #ts ",'dur':" #dur rest "}"
#define SPAN(name, ts, dur) SPAN_WITH(name, ts, dur, "")

/* What a command line that must succeed prints, with LF for CR LF. */
static inline const char *output_of(const char *line)
{
    shell_result result = run_shell("{ %s; } > printed && tr -d '\\r' < printed", line);
    cr_expect_eq(result.status, 0, "%s: %s", line, result.err);
    return result.out;
}

static inline void expect_failure(const char *line, int status, const char *message)
{
    shell_result result = run_shell("%s", line);
    cr_expect_eq(result.status, status, "%s: status %d: %s", line, result.status, result.err);
    expect_contains(result.err, message);
    expect_text(result.out, "");
}

#endif
