#include "base/store.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#include "base/allocation.h"
#include "base/budget.h"
#include "base/spare_memory.h"
#include "base/text.h"

#define HUGE_PAGE_SIZE ((size_t)2 << 20)
#define SMALL_PAGED_SEGMENTS (2 * HUGE_PAGE_SIZE / SPF_SEGMENT_SIZE)
#define FIRST_SLAB_SEGMENTS ((size_t)32)
#define MOST_SLAB_SEGMENTS ((size_t)256)
#define BLOCK_GROWTH 3
#define LEAST_ALLOWANCE ((uint64_t)2 << 20)

/* A thread can page in some megabytes in this time, and a check takes a fiftieth of it. */
#define CHECK_INTERVAL_NS 50000

/* Its segments lie in the file as they do in memory, so that the kernel merges their mappings. */
typedef struct spf_slab {
    struct spf_slab *older;
    void *mapping;
    spf_extent extent;
    size_t count;
    size_t used;
    bool *is_paged;
    spf_segment segments[];
} slab;

spf_store *spf_store_create(uint64_t budget)
{
    spf_store *store = malloc(sizeof *store);
    budget = spf_memory_budget(budget);
    if (store)
        *store = (spf_store){.lock = PTHREAD_MUTEX_INITIALIZER,
                             .budget = budget,
                             .share = spf_budget_for_store(budget)};
    return store;
}

void spf_store_destroy(spf_store *store)
{
    if (!store)
        return;
    while (store->newest) {
        slab *doomed = store->newest;
        store->newest = doomed->older;
        SPF_UNPOISON(doomed->extent.start, doomed->used * SPF_SEGMENT_SIZE);
        bool is_reusable = !doomed->older && doomed->count == FIRST_SLAB_SEGMENTS &&
                           !store->is_paging && !store->has_failed;
        spf_spare_unmap(is_reusable ? store->spare : NULL, doomed->mapping,
                        doomed->extent.size + HUGE_PAGE_SIZE);
        free(doomed);
    }
    spf_free_quarries(store);
    spf_pager_close(&store->pager);
    free(store);
}

void spf_store_fail(spf_store *store, const spf_error *failure)
{
    pthread_mutex_lock(&store->lock);
    if (!store->has_failed)
        store->failure = *failure;
    store->has_failed = true;
    pthread_mutex_unlock(&store->lock);
}

void spf_store_fail_memory(spf_store *store)
{
    spf_error failure;
    spf_fail_memory(&failure);
    spf_store_fail(store, &failure);
}

spf_status spf_store_status(spf_store *store, spf_error *error)
{
    if (!store->has_failed)
        return SPF_OK;
    *error = store->failure;
    return error->code;
}

static bool add_slab(spf_store *store, size_t least_count)
{
    size_t usual =
        store->newest ? SPF_MIN(2 * store->newest->count, MOST_SLAB_SEGMENTS) : FIRST_SLAB_SEGMENTS;
    size_t count = SPF_MAX(usual, least_count);
    size_t size = count * SPF_SEGMENT_SIZE;
    slab *added = calloc(1, sizeof *added + count * (sizeof(spf_segment) + sizeof(bool)));
    if (!added)
        return false;
    added->mapping = spf_spare_map(store->spare, size + HUGE_PAGE_SIZE);
    if (!added->mapping) {
        free(added);
        return false;
    }
    char *start = (char *)added->mapping + (-(uintptr_t)added->mapping & (HUGE_PAGE_SIZE - 1));
    /* Huge pages save most page faults, but a small capture would wait for them to be cleared. */
    size_t small_pages = store->newest ? 0 : SMALL_PAGED_SEGMENTS * SPF_SEGMENT_SIZE;
    /* One that is partly moved out is kept whole for a while, so they end where paging begins. */
    size_t kept = SPF_MIN(size, store->share / 2 - SPF_MIN(store->in_segments, store->share / 2));
    if (kept >= small_pages + HUGE_PAGE_SIZE && !store->is_paging)
        madvise(start + small_pages, (kept - small_pages) & ~(HUGE_PAGE_SIZE - 1), MADV_HUGEPAGE);
    added->older = store->newest;
    added->count = count;
    added->is_paged = (bool *)(added->segments + count);
    added->extent = (spf_extent){.start = start, .size = size, .is_paged = added->is_paged};
    for (size_t i = 0; i < count; i++)
        added->segments[i] = (spf_segment){.data = start + i * SPF_SEGMENT_SIZE, .slab = added};
    spf_pager_add(&store->pager, &added->extent);
    store->newest = added;
    return true;
}

static bool *paged_flag(const spf_segment *segment)
{
    return &segment->slab->is_paged[segment - segment->slab->segments];
}

bool spf_segment_is_paged(const spf_segment *segment)
{
    return *paged_flag(segment);
}

static spf_segment *pop(spf_segment **list)
{
    spf_segment *segment = *list;
    if (segment)
        *list = segment->next_free;
    return segment;
}

static spf_segment *take_unused_locked(spf_store *store, size_t count)
{
    if ((!store->newest || store->newest->count - store->newest->used < count) &&
        !add_slab(store, count))
        return NULL;
    store->in_segments += count * SPF_SEGMENT_SIZE;
    store->newest->used += count;
    return &store->newest->segments[store->newest->used - count];
}

/* Filling memory and writing it out at once costs less than a fault for each page of the file. */
static spf_segment *bring_back(spf_store *store, spf_segment *segment)
{
    store->in_segments += SPF_SEGMENT_SIZE;
    void *mapped = mmap(segment->data, SPF_SEGMENT_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_POPULATE, -1, 0);
    return mapped == MAP_FAILED ? NULL : segment;
}

static spf_segment *hand_out(spf_store *store, spf_segment *segment)
{
    if (segment)
        segment->users = 0;
    else
        spf_store_fail_memory(store);
    return segment;
}

static spf_segment *take(spf_store *store, bool takes_resident)
{
    pthread_mutex_lock(&store->lock);
    spf_segment *resident = takes_resident ? pop(&store->free_resident) : NULL;
    spf_segment *paged = resident ? NULL : pop(&store->free_paged);
    spf_segment *unused = resident || paged ? NULL : take_unused_locked(store, 1);
    if (paged)
        *paged_flag(paged) = false;
    pthread_mutex_unlock(&store->lock);
    if (unused && spf_store_is_paging(store))
        madvise(unused->data, SPF_SEGMENT_SIZE, MADV_POPULATE_WRITE);
    return hand_out(store, paged ? bring_back(store, paged) : resident ? resident : unused);
}

spf_segment *spf_store_take(spf_store *store)
{
    return take(store, true);
}

void spf_store_prepare(spf_store *store)
{
    if (!spf_store_is_paging(store))
        return;
    pthread_mutex_lock(&store->lock);
    bool has_two = store->free_resident && store->free_resident->next_free;
    pthread_mutex_unlock(&store->lock);
    spf_segment *fresh = has_two ? NULL : take(store, false);
    if (fresh)
        spf_store_give_back(store, fresh);
}

/* The first of `count` segments whose bytes are adjacent, as are they themselves. */
static spf_segment *take_adjacent(spf_store *store, size_t count)
{
    pthread_mutex_lock(&store->lock);
    spf_segment *first = take_unused_locked(store, count);
    pthread_mutex_unlock(&store->lock);
    return hand_out(store, first);
}

void spf_store_give_back(spf_store *store, spf_segment *segment)
{
    SPF_UNPOISON(segment->data, SPF_SEGMENT_SIZE);
    pthread_mutex_lock(&store->lock);
    spf_segment **list = *paged_flag(segment) ? &store->free_paged : &store->free_resident;
    segment->next_free = *list;
    *list = segment;
    pthread_mutex_unlock(&store->lock);
}

static spf_status move_out(spf_store *store, spf_segment *segment, spf_error *error)
{
    pthread_mutex_lock(&store->lock);
    spf_status status =
        segment->has_space ? SPF_OK : spf_pager_claim(&store->pager, SPF_SEGMENT_SIZE, error);
    pthread_mutex_unlock(&store->lock);
    SPF_TRY(status);
    segment->has_space = true;
    SPF_UNPOISON(segment->data, SPF_SEGMENT_SIZE);
    const spf_extent *extent = &segment->slab->extent;
    SPF_TRY(spf_pager_move_out(&store->pager, segment->data, SPF_SEGMENT_SIZE,
                               extent->offset + (segment->data - extent->start), error));
    pthread_mutex_lock(&store->lock);
    *paged_flag(segment) = true;
    pthread_mutex_unlock(&store->lock);
    store->in_segments -= SPF_SEGMENT_SIZE;
    store->is_paging = true;
    spf_store_relieve(store);
    return SPF_OK;
}

/* A capture that fills a segment is not a small one, so it goes on to the huge pages. */
static void leave_small_pages(spf_store *store, slab *first)
{
    pthread_mutex_lock(&store->lock);
    first->used = SPF_MAX(first->used, SMALL_PAGED_SEGMENTS);
    pthread_mutex_unlock(&store->lock);
}

/* Blocks are used at random and gain more from staying, so room is left for them to grow. */
void spf_store_seal(spf_store *store, spf_segment *segment)
{
    if (!segment->slab->older)
        leave_small_pages(store, segment->slab);
    bool may_stay = store->in_segments + BLOCK_GROWTH * store->in_blocks <= store->share / 2;
    spf_error failure;
    if (!may_stay && !*paged_flag(segment) && !store->has_failed &&
        move_out(store, segment, &failure) != SPF_OK)
        spf_store_fail(store, &failure);
}

_Thread_local uint32_t spf_touches;

void spf_store_check_pages(spf_store *store)
{
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    int64_t now = clock.tv_sec * 1000000000 + clock.tv_nsec;
    if (now < atomic_load_explicit(&store->next_check, memory_order_relaxed))
        return;
    /* A thread waits here while another sweeps, or it could page in faster than that lets go. */
    pthread_mutex_lock(&store->lock);
    uint64_t unused = store->share - SPF_MIN(store->in_segments + store->in_blocks, store->share);
    spf_pager_sweep(&store->pager, SPF_MAX(unused / 4 * 3, LEAST_ALLOWANCE));
    store->next_check = now + CHECK_INTERVAL_NS;
    pthread_mutex_unlock(&store->lock);
}

char *spf_arena_refill(spf_arena *arena, size_t size)
{
    /* Room for several, so that the unused end is a small part. */
    size_t count = size <= SPF_SEGMENT_SIZE / 4 ? 1 : size / SPF_SEGMENT_SIZE + 4;
    spf_segment *fresh =
        count == 1 ? spf_store_take(arena->store) : take_adjacent(arena->store, count);
    if (!fresh)
        return NULL;
    for (size_t i = 0; i < arena->segment_count; i++)
        spf_store_seal(arena->store, arena->segment + i);
    *arena = (spf_arena){arena->store, fresh, count, fresh->data + size,
                         count * SPF_SEGMENT_SIZE - size};
    SPF_POISON(arena->next, arena->room);
    return fresh->data;
}
