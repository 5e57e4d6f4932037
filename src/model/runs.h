/* Records at rest: sorted runs, packed to about a third of their size, and their merge. */
#ifndef SPF_MODEL_RUNS_H
#define SPF_MODEL_RUNS_H

#include "model/draft.h"

typedef struct spf_run {
    spf_segment *segment; /* shared with other runs, and given back after the last */
    const char *next;
    const char *end;
    int64_t ts; /* of the record at `next`; a run is timeless throughout or not at all */
    int64_t last_ts;
    uint32_t source;
} spf_run;

typedef SPF_ARRAY(spf_run) spf_runs;

/* Starts as {.store = store}. */
typedef struct spf_run_packer {
    spf_store *store;
    spf_segment *segment;
    char *next;
    spf_draft timed;
    spf_draft timeless;
    SPF_ARRAY(spf_keyed) scratch;
    spf_runs runs;
} spf_run_packer;

/* False, with the failure noted in the store, when memory runs out. */
bool spf_widen_draft(spf_run_packer *packer, spf_draft *draft);

/* Turns the drafts, stably sorted by time, into runs. */
void spf_pack_runs(spf_run_packer *packer, uint32_t source);

/* Forgets the drafts too. */
void spf_drop_runs(spf_run_packer *packer);
void spf_run_packer_free(spf_run_packer *packer);

/* How to unpack records of one shape. */
typedef struct spf_unpacking {
    uint8_t offsets[SPF_RECORD_WORDS]; /* where in an spf_record each packed word goes */
    uint8_t size;
} spf_unpacking;

typedef struct spf_merge {
    spf_store *store;
    spf_source *const *sources;
    spf_run *runs;
    spf_keyed *memory;
    const spf_keyed *waiting; /* runs not yet begun, by their first time */
    size_t waiting_count;
    spf_keyed *heap;
    size_t heap_count;
    spf_unpacking unpackings[1 << SPF_RECORD_WORDS];
} spf_merge;

/* The runs are used up. Records come by (trace time, run), with their source's offset added. */
bool spf_merge_start(spf_merge *merge, spf_trace *trace, spf_runs *runs);

/* Fewer than `capacity` only at the end. */
size_t spf_merge_take(spf_merge *merge, spf_record *records, size_t capacity);
void spf_merge_free(spf_merge *merge);

#endif
