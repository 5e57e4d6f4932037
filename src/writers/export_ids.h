/* Ids that a target format can hold: the real ones wherever possible, else fresh ones. */
#ifndef SPF_WRITERS_EXPORT_IDS_H
#define SPF_WRITERS_EXPORT_IDS_H

#include "base/map.h"
#include "base/sort.h"
#include "model/trace.h"

/*
 * In every format, pids differ, the tids of one process differ, and a thread that scheduling or a
 * kernel event refers to shares its tid with no other. The idle task and its process stay 0.
 */
typedef struct spf_id_rules {
    int64_t lowest;  /* 1 if 0 would be taken for the idle task */
    int64_t highest; /* at least INT32_MAX */
    bool wide_tids;  /* `highest` does not hold for a thread that the kernel's events leave out */
    bool distinct_tids; /* no two threads may share a tid */
    bool needs_pid;     /* a thread of no known process gets a pid: its own tid, if that is free */
} spf_id_rules;

typedef struct spf_thread_ids {
    int64_t pid; /* SPF_NO_ID if it has no process and needs none */
    int64_t tid;
} spf_thread_ids;

typedef struct spf_export_ids {
    int64_t *pids;           /* by process; for entry 0, a fresh one to put global things under */
    spf_thread_ids *threads; /* by thread; entry 0 is all zero */
    SPF_ARRAY(spf_keyed) stand_ins; /* each with the id that it is for, for reading back */
    spf_map taken;
    int64_t last_fresh;
} spf_export_ids;

/* Reports the ids that had to change. Call spf_export_ids_free even if this fails. */
spf_status spf_export_ids_assign(spf_export_ids *ids, spf_trace *trace, spf_id_rules rules,
                                 spf_error *error);
void spf_export_ids_free(spf_export_ids *ids);

#endif
