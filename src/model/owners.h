/*
 * Some of a trace's processes, threads and tracks, so that an output names no others. Once it has
 * started, its work is in proportion to its members and their rows, not to the whole trace.
 */
#ifndef SPF_MODEL_OWNERS_H
#define SPF_MODEL_OWNERS_H

#include "base/sort.h"
#include "model/trace.h"

typedef enum spf_owner_kind {
    SPF_PROCESSES,
    SPF_THREADS,
    SPF_TRACKS,
    SPF_OWNER_KINDS,
} spf_owner_kind;

typedef struct spf_owner_set {
    const bool *is_allowed; /* by index in the whole trace; NULL allows all */
    uint32_t *places;       /* by the same: 0 unless a member; once installed, its new index */
    SPF_ARRAY(spf_keyed) members; /* the keys are those indexes */
} spf_owner_set;

/* Failures are noted in the store. */
typedef struct spf_owners {
    const spf_trace *whole;
    spf_owner_set sets[SPF_OWNER_KINDS];
    uint32_t *main_threads; /* by process */
} spf_owners;

/* It starts empty. Free it even if this fails. */
bool spf_owners_start(spf_owners *owners, const spf_trace *whole);
void spf_owners_free(spf_owners *owners);

void spf_owners_add_all(spf_owners *owners, spf_owner_kind kind);

/* Adds those that the part's rows name, and those that members belong to or are named after. */
void spf_owners_add_used(spf_owners *owners, const spf_trace *part);

/* Makes the members the part's owners, and renumbers its rows. The part may be the whole. */
void spf_owners_install(spf_owners *owners, spf_trace *part);

/* Gives the rows back the numbers of the whole trace, and empties the sets. */
void spf_owners_uninstall(spf_owners *owners, spf_trace *part);

#endif
