/*
 * The tracks that uuids stand for. A descriptor may come after its events, or more than once, so
 * events use aliases, and those are given their meaning at the end of the file.
 */
#ifndef SPF_READERS_PERFETTO_TRACKS_H
#define SPF_READERS_PERFETTO_TRACKS_H

#include "readers/perfetto/worker.h"

typedef enum spf_track_use {
    SPF_USE_SPANS,
    SPF_USE_COUNTER,
    SPF_USE_THREAD, /* the thread's own stack, even if the track is a separate one */
    SPF_USE_COUNT,
} spf_track_use;

typedef struct spf_described_track {
    uint64_t uuid;
    uint64_t merge_key;
    int64_t multiplier; /* of a counter; 0 means 1 */
    uint32_t parent;    /* a track's number, or 0 */
    uint32_t owner;     /* of a process's or thread's own track: an index in `owners`, plus one */
    spf_key aliases[SPF_USE_COUNT];
    spf_name name;
    spf_name first_event; /* names a track that has no name */
    spf_name unit;
    int32_t order;
    uint32_t losses_seen;
    uint16_t stretch; /* as in a record */
    uint16_t cpu_plus_one;
    uint8_t role;
    uint8_t merging;
    bool is_described : 1;
    bool is_incremental : 1;
    bool is_separate : 1; /* from its thread's own stack */
    bool is_nameless : 1;
    bool continues_parent : 1;
    bool has_children : 1;
    bool has_events : 1;
    bool shares_lanes : 1;
    bool has_state : 1;
    bool is_defined : 1;
} spf_described_track;

typedef struct spf_track_owner {
    spf_key_spec spec;
    spf_key process;
    int64_t ts;
    int64_t local_pid; /* these two are as it was described, perhaps from inside a container */
    int64_t local_tid;
    uint32_t writer_pid; /* the kernel's pid of the process that described it, or 0 */
    bool is_system_tid;
} spf_track_owner;

/* Starts as all zero. Tracks are numbered from 1. */
typedef struct spf_tracks {
    spf_map numbers;
    spf_map incarnations;
    spf_map true_ids; /* the kernel's tid, by its pid and the tid in its namespace */
    SPF_ARRAY(spf_described_track) tracks;
    SPF_ARRAY(spf_track_owner) owners;
    spf_described_track spare; /* stands in once memory has run out */
} spf_tracks;

/* These add the track if it is new, and so move all tracks. 0 on failure. */
uint32_t spf_track_number(spf_tracks *tracks, spf_worker *worker, uint64_t uuid);
/* For a thread that has no uuid; or with SPF_NO_ID as the tid, for a process. */
uint32_t spf_track_number_of_ids(spf_tracks *tracks, spf_worker *worker, int32_t pid, int64_t tid);

static inline spf_described_track *spf_track_at(spf_tracks *tracks, uint32_t number)
{
    return number ? SPF_AT(tracks->tracks, number - 1) : &tracks->spare;
}

spf_key spf_make_track_alias(spf_worker *worker, uint32_t number, spf_track_use use);

static inline spf_key spf_track_alias(spf_tracks *tracks, spf_worker *worker, uint32_t number,
                                      spf_track_use use)
{
    spf_key *alias = &spf_track_at(tracks, number)->aliases[use];
    return *alias ? *alias : (*alias = spf_make_track_alias(worker, number, use));
}

/* The nearest of the track and its ancestors that is a process's or thread's own; or 0. */
uint32_t spf_track_root(spf_tracks *tracks, uint32_t number);

/* NULL unless the track is a process's or thread's own. */
static inline spf_track_owner *spf_track_owner_of(spf_tracks *tracks, uint32_t number)
{
    uint32_t owner = spf_track_at(tracks, number)->owner;
    return owner ? &tracks->owners.items[owner - 1] : NULL;
}

/* Gives the owner the kernel's ids, as far as they are known by now. */
void spf_leave_namespace(const spf_tracks *tracks, spf_worker *worker, spf_track_owner *owner);

void spf_tracks_finish(spf_tracks *tracks, spf_worker *worker, bool has_kernel_events);
void spf_tracks_free(spf_tracks *tracks);

/* The names that Perfetto gives to Chrome's kinds of process and thread, or NULL. */
const char *spf_chrome_process_name(int type);
const char *spf_chrome_thread_name(int type);

#endif
