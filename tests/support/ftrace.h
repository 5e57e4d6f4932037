/* Short ways to write ftrace text. Times are two digits of nanoseconds, to keep dumps short. */
#ifndef TESTS_SUPPORT_FTRACE_H
#define TESTS_SUPPORT_FTRACE_H

#include "support/support.h"

/* The lines as one string. */
#define LINES(...) join_lines((const char *[]){__VA_ARGS__, NULL})

static inline const char *join_lines(const char *const *lines)
{
    const char *joined = "";
    for (; *lines; lines++)
        joined = format("%s%s", joined, *lines);
    return joined;
}

#define EVENT(tid, ns, text) "t" #tid "-" #tid " [000] .... 0.0000000" #ns ": " text "\n"
#define MARK(tid, ns, text) EVENT(tid, ns, "tracing_mark_write: " text)
#define SWITCH(ns, prev, state, next)                                                             \
    EVENT(prev, ns,                                                                               \
          "sched_switch: prev_comm=t" #prev " prev_pid=" #prev " prev_prio=120 prev_state=" state \
          " ==> next_comm=t" #next " next_pid=" #next " next_prio=120")

#endif
