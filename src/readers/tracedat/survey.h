/*
 * A walk over the sizes and offsets in a trace.dat, before libtracecmd sees it. That library does
 * not say when a file is cut, and has no public call for the facts below.
 */
#ifndef SPF_READERS_TRACEDAT_SURVEY_H
#define SPF_READERS_TRACEDAT_SURVEY_H

#include <stdint.h>

#include "base/error.h"
#include "base/text.h"

#define SPF_TRACEDAT_MAGIC "\x17\x08\x44tracing"

typedef struct spf_survey {
    uint64_t size;
    unsigned cpu_count;
    bool has_bad_chunk;
    bool counts_ticks;    /* its clock has no unit */
    uint64_t overwritten; /* events, as the buffer wrapped */
    char release[64];     /* these two are empty if the file has no uname */
    char machine[32];
    /* Where gpuvis put an option of its own under the id that later meant the CPU count, or 0. */
    uint64_t foreign_option;
} spf_survey;

spf_status spf_survey_tracedat(int descriptor, const char *name, spf_survey *survey,
                               spf_error *error);

#endif
