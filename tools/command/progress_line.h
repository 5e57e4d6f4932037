/* The words of the line of progress. */
#ifndef COMMAND_PROGRESS_LINE_H
#define COMMAND_PROGRESS_LINE_H

#include <stdint.h>

typedef struct progress_state {
    const char *activity; /* a verb, or with a total the things that are counted */
    uint64_t done;        /* bytes, or with a total those things */
    uint64_t total;
    double share; /* less than 0 if unknown */
} progress_state;

typedef struct progress_line {
    char text[128];
} progress_line;

/* `elapsed` is the seconds that the activity has taken. */
progress_line describe_progress(const progress_state *state, double elapsed);

#endif
