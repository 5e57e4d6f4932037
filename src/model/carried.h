/* Perfetto packets that are only carried over, and which of them a cut or a part keeps. */
#ifndef SPF_MODEL_CARRIED_H
#define SPF_MODEL_CARRIED_H

#include "base/sort.h"
#include "model/trace.h"

/* The args of such a packet. */
#define SPF_CARRIED_FIELDS_KEY "fields"     /* bytes: all but its time, clock id and sequence id */
#define SPF_CARRIED_SEQUENCE_KEY "sequence" /* its sequence's id in the source */
#define SPF_CARRIED_TIME_KEY "ts"           /* in the source's own time; absent if it has none */
#define SPF_CARRIED_ROLE_KEY "role"
#define SPF_CARRIED_CLEARS_KEY "clears" /* present if its sequence's state starts anew with it */

typedef enum spf_carried_role {
    SPF_CARRIED_UNCUT,     /* it may build on others of its kind, so it is lost to a cut */
    SPF_CARRIED_RECORDING, /* about the recording, which a cut is not: its id, settings, buffers */
    SPF_CARRIED_FACT,      /* true at any time */
    SPF_CARRIED_MOMENT,    /* about its own time alone */
    SPF_CARRIED_STATE,     /* for the later packets of its sequence, until that is cleared */
} spf_carried_role;

/* A trace's attachments, sorted for picking. Failures are noted in the store. */
typedef struct spf_carried {
    const spf_rows *attachments;
    SPF_ARRAY(spf_keyed) moments; /* times and rows, in order of time */
    SPF_ARRAY(size_t) facts;      /* rows, with all attachments that are no packets */
    SPF_ARRAY(size_t) states;
    size_t *epochs;    /* by row: which stretch between two clears of a sequence it is in */
    size_t *last_uses; /* by epoch, while picking: the last row that is picked */
} spf_carried;

/* It reports what no pick will have. Without `keeps_packets`, that is every packet. */
void spf_carried_start(spf_carried *carried, spf_trace *trace, bool keeps_packets);
void spf_carried_free(spf_carried *carried);

/* Appends the attachments for the time from `start` up to, but without, `end`. */
void spf_carried_pick(spf_carried *carried, int64_t start, int64_t end, spf_rows *picked);

/* The same, in place of the trace's own. */
void spf_cut_attachments(spf_trace *trace, bool keeps_packets, int64_t start, int64_t end);

#endif
