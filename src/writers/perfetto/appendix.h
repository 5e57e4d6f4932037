/* Spans, written after the packets of the Perfetto file that their trace was read from. */
#ifndef SPF_WRITERS_PERFETTO_APPENDIX_H
#define SPF_WRITERS_PERFETTO_APPENDIX_H

#include "io/output.h"
#include "model/trace.h"

typedef struct spf_pf_appendix {
    uint32_t sequence;    /* one that the file does not use */
    uint64_t first_uuid;  /* of 2^32 that it does not use */
    uint32_t trace_clock; /* 0 if the file picks none */
} spf_pf_appendix;

/*
 * The trace has no rows but spans, on named tracks that are global or a process's. A process's
 * uuid is 0 unless the file still has its descriptor.
 */
spf_status spf_pf_append(spf_trace *trace, const spf_pf_appendix *appendix, spf_output *output,
                         spf_error *error);

#endif
