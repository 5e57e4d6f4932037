/* Records at rest: sorted runs, packed to about a third of their size, and their merge. */
#ifndef SPF_MODEL_RUNS_H
#define SPF_MODEL_RUNS_H

#include "base/sort.h"
#include "model/record.h"

typedef struct spf_run {
    spf_segment *segment; /* shared with other runs, and given back after the last */
    const uint32_t *next;
    const uint32_t *end;
    int64_t ts; /* of the record at `next` */
    uint32_t source;
} spf_run;

typedef SPF_ARRAY(spf_run) spf_runs;

/* Starts as {.store = store}. */
typedef struct spf_run_packer {
    spf_store *store;
    spf_segment *segment;
    uint32_t *next;
    SPF_ARRAY(spf_keyed) order;
    spf_runs runs;
} spf_run_packer;

/* Adds the records, stably sorted by time, to the packer's runs. */
void spf_pack_runs(spf_run_packer *packer, const spf_record *records, size_t count,
                   uint32_t source);
void spf_drop_runs(spf_run_packer *packer);
void spf_run_packer_free(spf_run_packer *packer);

typedef struct spf_merge {
    spf_store *store;
    spf_source *const *sources;
    spf_run *runs;
    spf_keyed *memory;
    const spf_keyed *waiting; /* runs not yet begun, by their first time */
    size_t waiting_count;
    spf_keyed *heap;
    size_t heap_count;
} spf_merge;

/* The runs are used up. Records come by (trace time, run), with their source's offset added. */
bool spf_merge_start(spf_merge *merge, spf_trace *trace, spf_runs *runs);

/* Fewer than `capacity` only at the end. */
size_t spf_merge_take(spf_merge *merge, spf_record *records, size_t capacity);
void spf_merge_free(spf_merge *merge);

#endif
