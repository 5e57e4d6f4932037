#include "base/store.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/temporary.h"

#define HUGE_PAGE_SIZE ((size_t)2 << 20)
#define SLAB_SEGMENTS ((size_t)32)
#define SLAB_SIZE (SLAB_SEGMENTS * SPF_SEGMENT_SIZE)
#define MAPPING_SIZE (SLAB_SIZE + HUGE_PAGE_SIZE)
#define RELIEFS_PER_SWEEP 32U

typedef struct slab {
    struct slab *older;
    void *mapping;
    size_t used;
    spf_segment segments[SLAB_SEGMENTS];
} slab;

struct spf_store {
    pthread_mutex_t lock;
    uint64_t budget;
    uint64_t resident;
    slab *newest;
    spf_segment *free_resident;
    spf_segment *free_spilled;
    SPF_ARRAY(char *) large_blocks;
    int file;
    int64_t file_size;
    atomic_bool has_spilled;
    atomic_uint reliefs;
    atomic_bool has_failed;
    spf_error failure;
};

static uint64_t default_budget(void)
{
    uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return SPF_MIN(machine / 2, (uint64_t)1000000000);
}

spf_store *spf_store_create(uint64_t budget)
{
    spf_store *store = malloc(sizeof *store);
    if (store) {
        /* The other half is for buffers, indexes and the rows being paged back in. */
        *store = (spf_store){.lock = PTHREAD_MUTEX_INITIALIZER,
                             .budget = (budget ? budget : default_budget()) / 2,
                             .file = -1};
    }
    return store;
}

void spf_store_destroy(spf_store *store)
{
    if (!store)
        return;
    while (store->newest) {
        slab *doomed = store->newest;
        store->newest = doomed->older;
        munmap(doomed->mapping, MAPPING_SIZE);
        free(doomed);
    }
    for (size_t i = 0; i < store->large_blocks.count; i++)
        free(store->large_blocks.items[i]);
    free(store->large_blocks.items);
    if (store->file >= 0)
        close(store->file);
    free(store);
}

static void fail_locked(spf_store *store, const spf_error *failure)
{
    if (!store->has_failed)
        store->failure = *failure;
    store->has_failed = true;
}

void spf_store_fail_memory(spf_store *store)
{
    spf_error failure;
    spf_fail_memory(&failure);
    pthread_mutex_lock(&store->lock);
    fail_locked(store, &failure);
    pthread_mutex_unlock(&store->lock);
}

spf_status spf_store_status(spf_store *store, spf_error *error)
{
    if (!store->has_failed)
        return SPF_OK;
    *error = store->failure;
    return error->code;
}

static bool add_slab(spf_store *store)
{
    slab *added = malloc(sizeof *added);
    if (!added)
        return false;
    char *mapping =
        mmap(NULL, MAPPING_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) {
        free(added);
        return false;
    }
    char *start = mapping + (-(uintptr_t)mapping & (HUGE_PAGE_SIZE - 1));
    /* Huge pages save most page faults, but a small capture would wait for them to be cleared. */
    size_t small_pages = store->newest ? 0 : 2 * HUGE_PAGE_SIZE;
    if (!store->has_spilled)
        madvise(start + small_pages, SLAB_SIZE - small_pages, MADV_HUGEPAGE);
    *added = (slab){.older = store->newest, .mapping = mapping};
    for (size_t i = 0; i < SLAB_SEGMENTS; i++)
        added->segments[i] = (spf_segment){.data = start + i * SPF_SEGMENT_SIZE, .file_offset = -1};
    store->newest = added;
    return true;
}

static spf_segment *pop(spf_segment **list)
{
    spf_segment *segment = *list;
    *list = segment->next_free;
    return segment;
}

static spf_segment *take_locked(spf_store *store)
{
    if (store->free_resident)
        return pop(&store->free_resident);
    /* Its place in the file is already paid for, so writing through the mapping cannot fail. */
    if (store->free_spilled)
        return pop(&store->free_spilled);
    if ((!store->newest || store->newest->used == SLAB_SEGMENTS) && !add_slab(store))
        return NULL;
    store->resident += SPF_SEGMENT_SIZE;
    return &store->newest->segments[store->newest->used++];
}

spf_segment *spf_store_take(spf_store *store)
{
    pthread_mutex_lock(&store->lock);
    spf_segment *segment = take_locked(store);
    pthread_mutex_unlock(&store->lock);
    if (segment)
        segment->users = 0;
    else
        spf_store_fail_memory(store);
    return segment;
}

void spf_store_give_back(spf_store *store, spf_segment *segment)
{
    pthread_mutex_lock(&store->lock);
    spf_segment **list = segment->file_offset < 0 ? &store->free_resident : &store->free_spilled;
    segment->next_free = *list;
    *list = segment;
    pthread_mutex_unlock(&store->lock);
}

static bool spill_locked(spf_store *store, spf_segment *segment)
{
    if (store->file < 0 && (store->file = spf_open_temporary_file()) < 0)
        return false;
    for (size_t done = 0; done < SPF_SEGMENT_SIZE;) {
        ssize_t written = pwrite(store->file, segment->data + done, SPF_SEGMENT_SIZE - done,
                                 store->file_size + (off_t)done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    if (mmap(segment->data, SPF_SEGMENT_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
             store->file, store->file_size) == MAP_FAILED)
        return false;
    segment->file_offset = store->file_size;
    store->file_size += (int64_t)SPF_SEGMENT_SIZE;
    store->resident -= SPF_SEGMENT_SIZE;
    store->has_spilled = true;
    return true;
}

void spf_store_seal(spf_store *store, spf_segment *segment)
{
    pthread_mutex_lock(&store->lock);
    if (store->resident > store->budget && segment->file_offset < 0 && !store->has_failed &&
        !spill_locked(store, segment)) {
        int cause = errno;
        char subject[PATH_MAX];
        snprintf(subject, sizeof subject, "temporary file in %s", spf_temporary_folder());
        spf_error failure;
        errno = cause;
        spf_set_system_error(&failure, subject);
        fail_locked(store, &failure);
    }
    pthread_mutex_unlock(&store->lock);
    spf_store_relieve(store);
}

static void drop_spilled_pages(const slab *swept)
{
    for (size_t first = 0; first < swept->used; first++) {
        size_t end = first;
        while (end < swept->used && swept->segments[end].file_offset >= 0)
            end++;
        if (end > first)
            madvise(swept->segments[first].data, (end - first) * SPF_SEGMENT_SIZE, MADV_DONTNEED);
        first = end;
    }
}

void spf_store_relieve(spf_store *store)
{
    if (!store->has_spilled || ++store->reliefs % RELIEFS_PER_SWEEP != 0)
        return;
    pthread_mutex_lock(&store->lock);
    for (const slab *swept = store->newest; swept; swept = swept->older)
        drop_spilled_pages(swept);
    pthread_mutex_unlock(&store->lock);
}

char *spf_store_take_large(spf_store *store, size_t size)
{
    char *block = malloc(size);
    pthread_mutex_lock(&store->lock);
    bool is_kept = block && SPF_PUSH(store->large_blocks, block);
    store->resident += is_kept ? size : 0;
    pthread_mutex_unlock(&store->lock);
    if (is_kept)
        return block;
    free(block);
    spf_store_fail_memory(store);
    return NULL;
}

char *spf_arena_refill(spf_arena *arena, size_t size)
{
    if (size > SPF_SEGMENT_SIZE / 2)
        return spf_store_take_large(arena->store, size);
    spf_segment *fresh = spf_store_take(arena->store);
    if (!fresh)
        return NULL;
    if (arena->segment)
        spf_store_seal(arena->store, arena->segment);
    arena->segment = fresh;
    arena->next = fresh->data + size;
    arena->room = SPF_SEGMENT_SIZE - size;
    return fresh->data;
}
