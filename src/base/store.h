/*
 * The memory of a trace and of all that grows with it. Past the budget, data lives in a temporary
 * file that is mapped, so every pointer to it stays good. Any thread may call these functions.
 *
 * It comes as segments, for what is written once and mostly read in order, and as blocks
 * (base/allocation.h), for arrays and hash tables.
 */
#ifndef SPF_BASE_STORE_H
#define SPF_BASE_STORE_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/pager.h"
#include "base/poison.h"

typedef struct spf_segment {
    char *data;
    struct spf_segment *next_free;
    struct spf_slab *slab;
    uint32_t users; /* for an owner that shares the segment out */
    bool has_space; /* in the file */
} spf_segment;

#define SPF_BLOCK_CLASSES 21

/* Only src/base looks inside. */
typedef struct spf_store {
    atomic_bool is_paging;
    atomic_bool has_failed;
    uint64_t budget;
    uint64_t share; /* of the budget, for what is counted below and what is paged in */
    char apart[64]; /* so that writes to the rest do not evict the above from other cores */

    _Atomic uint64_t in_segments; /* bytes that are in memory, not in the file */
    _Atomic uint64_t in_blocks;
    _Atomic int64_t next_check;
    pthread_mutex_t lock;
    spf_pager pager;
    struct spf_slab *newest;
    spf_segment *free_resident;
    spf_segment *free_paged;
    void *free_blocks[SPF_BLOCK_CLASSES]; /* in the file, by the logarithm of their size */
    struct spf_quarry *quarry;
    struct spf_spare_memory *spare; /* NULL, or where its first slab comes from and goes */
    spf_error failure;
} spf_store;

/* For a budget of 0, see spf_memory_budget. NULL on failure. */
spf_store *spf_store_create(uint64_t budget);

/*
 * For a result that outlasts traces: its own store may hold a third of the budget of the trace that
 * is being added. Whoever loads those gives them three quarters of the whole.
 */
static inline void spf_store_follow(spf_store *store, const spf_store *of_trace)
{
    store->share = of_trace->budget / 3;
}

/* Its blocks must have been freed. */
void spf_store_destroy(spf_store *store);

/* The contents are undefined. NULL on failure. */
spf_segment *spf_store_take(spf_store *store);

/* For a thread with time to spare: fetches the memory that another is about to take. */
void spf_store_prepare(spf_store *store);

void spf_store_give_back(spf_store *store, spf_segment *segment);

/* Says that the segment is full and may leave memory. No other thread may be writing to it. */
void spf_store_seal(spf_store *store, spf_segment *segment);
bool spf_segment_is_paged(const spf_segment *segment);

static inline bool spf_store_is_paging(const spf_store *store)
{
    return store && atomic_load_explicit(&store->is_paging, memory_order_relaxed);
}

/* Whether `size` more bytes may stay in memory. */
static inline bool spf_store_has_room(const spf_store *store, size_t size)
{
    return store->in_segments + store->in_blocks + size <= store->share / 4 * 3;
}

/* For the two below. */
__attribute__((cold)) void spf_store_check_pages(spf_store *store);
extern _Thread_local uint32_t spf_touches;

/* Lets go of what was paged in, if that has grown too large. The store may be NULL. */
static inline void spf_store_relieve(spf_store *store)
{
    if (spf_store_is_paging(store))
        spf_store_check_pages(store);
}

/*
 * The same, more cheaply, for one item. Every loop over the store's data must pass here. Rows,
 * pools and maps do so themselves, which covers most loops.
 */
static inline void spf_store_touch(spf_store *store)
{
    /*
     * An access can page in a whole segment, so only about 16 pass unchecked. The count steps by
     * the golden ratio, as with a fixed period a loop over two stores might check only one of them.
     */
    if (__builtin_expect(spf_store_is_paging(store), 0) &&
        (spf_touches += 0x9E3779B9U) < UINT32_MAX / 16)
        spf_store_check_pages(store);
}

/*
 * The first failure sticks. So hot code may skip a row that it cannot store, and check here once.
 * spf_store_fail_memory adds the failure of any other allocation for the trace.
 */
spf_status spf_store_status(spf_store *store, spf_error *error);
void spf_store_fail(spf_store *store, const spf_error *failure);
void spf_store_fail_memory(spf_store *store);

/* Hands out bytes that last as long as the store. One thread uses an arena at a time. */
typedef struct spf_arena {
    spf_store *store;
    spf_segment *segment;
    size_t segment_count;
    char *next;
    size_t room;
} spf_arena;

char *spf_arena_refill(spf_arena *arena, size_t size);

/* Not aligned, unless every size is. Fill the bytes before the next call. NULL on failure. */
static inline char *spf_arena_take(spf_arena *arena, size_t size)
{
    if (size >= arena->room)
        return spf_arena_refill(arena, size);
    char *taken = arena->next;
    arena->next += size;
    arena->room -= size;
    SPF_UNPOISON(taken, size);
    return taken;
}

#endif
