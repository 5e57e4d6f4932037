/*
 * libtracecmd runs in a child process. On a damaged file it may print, crash or never finish, and
 * it has global state; none of that may reach the program that called us.
 */
#ifndef SPF_READERS_TRACEDAT_CHILD_H
#define SPF_READERS_TRACEDAT_CHILD_H

#include "io/input.h"
#include "readers/tracedat/survey.h"

typedef struct spf_child_outcome {
    bool has_opened;
    bool has_finished;
    bool lacked_memory;
    bool met_bad_page;
    uint64_t unknown_records;
} spf_child_outcome;

/* The file's events as ftrace text, in time order. Closing the input fills in the outcome. */
spf_status spf_start_tracedat_child(int descriptor, const char *name, const spf_survey *survey,
                                    spf_child_outcome *outcome, spf_input **text, spf_error *error);

#endif
