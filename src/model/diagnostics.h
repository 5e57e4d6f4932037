/* Counts of what was forgiven or left out. Each module defines its own kinds, as constants. */
#ifndef SPF_MODEL_DIAGNOSTICS_H
#define SPF_MODEL_DIAGNOSTICS_H

#include "base/buffer.h"
#include "spanfold/trace.h"

/* Where something was first met. The first of line, offset and time that is known is shown. */
typedef struct spf_place {
    const char *file; /* lasts as long as the trace; may be NULL */
    uint64_t line;    /* from 1; 0 if unknown */
    uint64_t offset;  /* in bytes, after decompression */
    int64_t ts;
    bool has_offset;
    bool has_ts;
} spf_place;

typedef struct spf_tally {
    const spf_diagnostic_kind *kind;
    uint64_t count;
    spf_place place;
    char detail[200];
    char *place_text; /* in a trace's list only */
} spf_tally;

typedef SPF_ARRAY(spf_tally) spf_tallies;

/*
 * Adds to the tally for this kind and detail, and returns it; NULL when memory runs out. Past 100
 * tallies, new details are counted together.
 */
spf_tally *spf_tally_add(spf_tallies *tallies, const spf_diagnostic_kind *kind, spf_text detail,
                         uint64_t count, spf_place place);

/* The same for the trace's own list, from one thread at a time. A count of 0 adds nothing. */
void spf_trace_report(spf_trace *trace, const spf_diagnostic_kind *kind, spf_text detail,
                      uint64_t count, spf_place place);

/* Leaves the list empty and usable. */
void spf_tallies_free(spf_tallies *tallies);

#define SPF_NO_DETAIL SPF_TEXT("")
#define SPF_NOWHERE ((spf_place){0})
#define SPF_AT_TIME(time) ((spf_place){.ts = (time), .has_ts = true})
#define SPF_AT_BYTE(byte) ((spf_place){.offset = (byte), .has_offset = true})
#define SPF_AT_LINE(number) ((spf_place){.line = (number)})

#endif
