/*
 * A walk over the sizes and offsets in a trace.dat, before libtracecmd sees it. That library does
 * not say when a file is cut, and has no public call for the facts below.
 */
#ifndef SPF_READERS_TRACEDAT_SURVEY_H
#define SPF_READERS_TRACEDAT_SURVEY_H

#include <stdint.h>

#include "base/error.h"
#include "base/text.h"
#include "model/ingest.h"

#define SPF_MAX_LINUX_CPUS 8192
#define SPF_TRACEDAT_MAGIC "\x17\x08\x44tracing"

typedef struct spf_survey {
    uint64_t size;
    unsigned cpu_count;
    bool has_bad_chunk;
    bool has_bad_page;
    bool ends_early[SPF_MAX_LINUX_CPUS]; /* a CPU's last events are in one of those */
    bool counts_ticks;                   /* its clock has no unit */
    uint64_t overwritten;                /* events, as the buffer wrapped */
    char release[64];                    /* these two are empty if the file has no uname */
    char machine[32];
    /* Where gpuvis put an option of its own under the id that later meant the CPU count, or 0. */
    uint64_t foreign_option;
} spf_survey;

/*
 * `mends` is for a copy of our own. The library stops or crashes at a bad page, so each is emptied,
 * and the next says that events were lost.
 */
spf_status spf_survey_tracedat(int descriptor, const char *name, bool mends, spf_survey *survey,
                               spf_error *error);

#endif
