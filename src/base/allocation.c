#include "base/allocation.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"

/* Larger blocks are mappings of their own, so that freeing one always gives the memory back. */
#define MOST_SMALL ((size_t)1 << (SPF_BLOCK_CLASSES - 1))
#define QUARRY_SIZE (8 * MOST_SMALL)
#define LEAST_FOR_HUGE_PAGES ((size_t)4 << 20)
#define LEAST_TO_POPULATE ((size_t)64 << 10)
#define MALLOC_OVERHEAD 16

typedef enum place {
    IN_HEAP,
    IN_MAPPING,
    IN_QUARRY,
    IN_FILE,
} place;

/* Comes before a block's bytes. */
typedef struct header {
    size_t size : 62; /* with the header */
    size_t place : 2;
    spf_extent *extent; /* if IN_FILE */
} header;

/* A part of the file from which small blocks are cut, each a power of two in size. */
typedef struct spf_quarry {
    struct spf_quarry *older;
    spf_extent extent;
    size_t used;
} quarry;

static void *map_memory(size_t size)
{
    void *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return mapped == MAP_FAILED ? NULL : mapped;
}

static void *remap_memory(void *start, size_t size, size_t new_size)
{
    void *mapped = mremap(start, size, new_size, MREMAP_MAYMOVE);
    return mapped == MAP_FAILED ? NULL : mapped;
}

static spf_status map_file_locked(spf_store *store, spf_extent *extent, size_t size,
                                  spf_error *error)
{
    SPF_TRY(spf_pager_claim(&store->pager, size, error));
    *extent = (spf_extent){.start = map_memory(size), .size = size};
    if (!extent->start)
        return spf_fail_memory(error);
    spf_pager_add(&store->pager, extent);
    spf_status status = spf_pager_map_blank(&store->pager, extent, error);
    if (status == SPF_OK) {
        store->is_paging = true;
    } else {
        spf_pager_remove(&store->pager, extent);
        munmap(extent->start, size);
    }
    return status;
}

static unsigned class_of(size_t size)
{
    return (unsigned)(64 - __builtin_clzll(size - 1));
}

static spf_status cut_locked(spf_store *store, size_t size, header **made, spf_error *error)
{
    void **spare = &store->free_blocks[class_of(size)];
    if (*spare) {
        *made = *spare;
        memcpy(spare, *made, sizeof *spare);
        memset(*made, 0, size);
        return SPF_OK;
    }
    if (!store->quarry || store->quarry->used + size > QUARRY_SIZE) {
        quarry *added = calloc(1, sizeof *added);
        spf_status status = added ? map_file_locked(store, &added->extent, QUARRY_SIZE, error)
                                  : spf_fail_memory(error);
        if (status != SPF_OK) {
            free(added);
            return status;
        }
        added->older = store->quarry;
        store->quarry = added;
    }
    *made = (void *)(store->quarry->extent.start + store->quarry->used);
    store->quarry->used += size;
    return SPF_OK;
}

static spf_status create_paged_locked(spf_store *store, size_t size, header **made,
                                      spf_error *error)
{
    if (size <= MOST_SMALL) {
        size = (size_t)1 << class_of(size);
        SPF_TRY(cut_locked(store, size, made, error));
        **made = (header){.size = size & SIZE_MAX >> 2, .place = IN_QUARRY};
        return SPF_OK;
    }
    size = (size + SPF_SEGMENT_SIZE - 1) & ~(SPF_SEGMENT_SIZE - 1);
    spf_extent *extent = malloc(sizeof *extent);
    spf_status status =
        extent ? map_file_locked(store, extent, size, error) : spf_fail_memory(error);
    if (status != SPF_OK) {
        free(extent);
        return status;
    }
    *made = (void *)extent->start;
    **made = (header){size & SIZE_MAX >> 2, IN_FILE, extent};
    return SPF_OK;
}

static header *create_paged(spf_store *store, size_t size)
{
    header *made = NULL;
    spf_error failure;
    pthread_mutex_lock(&store->lock);
    spf_status status = create_paged_locked(store, size, &made, &failure);
    pthread_mutex_unlock(&store->lock);
    if (status != SPF_OK)
        spf_store_fail(store, &failure);
    spf_store_relieve(store);
    return made;
}

static header *note_resident(spf_store *store, header *made, size_t size)
{
    if (!made)
        return NULL;
    *made =
        (header){.size = size & SIZE_MAX >> 2, .place = size <= MOST_SMALL ? IN_HEAP : IN_MAPPING};
    if (size >= LEAST_FOR_HUGE_PAGES)
        madvise(made, size, MADV_HUGEPAGE);
    store->in_blocks += size + MALLOC_OVERHEAD;
    return made;
}

static bool total_size(size_t count, size_t item_size, size_t *size)
{
    if (__builtin_mul_overflow(count, item_size, size) || *size > SIZE_MAX / 8)
        return false;
    *size += sizeof(header);
    return true;
}

void *spf_store_allocate(spf_store *store, size_t count, size_t item_size)
{
    size_t size;
    if (!total_size(count, item_size, &size))
        return NULL;
    if (!store)
        return calloc(SPF_MAX(count, (size_t)1), item_size);
    header *made =
        spf_store_has_room(store, size) || store->has_failed ? NULL : create_paged(store, size);
    /* If the file failed, memory serves until the caller next checks the store and learns why. */
    if (!made)
        made = note_resident(store, size <= MOST_SMALL ? calloc(1, size) : map_memory(size), size);
    return made ? made + 1 : NULL;
}

/* A page that is read before it is written would otherwise fault twice. */
void *spf_store_allocate_table(spf_store *store, size_t count, size_t item_size)
{
    char *block = spf_store_allocate(store, count, item_size);
    if (!block || count * item_size < LEAST_TO_POPULATE || (store && spf_store_is_paging(store)))
        return block;
    size_t into_page = (uintptr_t)block % (uintptr_t)getpagesize();
    madvise(block - into_page, into_page + count * item_size, MADV_POPULATE_WRITE);
    return block;
}

/* Without copying, if it is to stay in the same kind of memory. */
static header *grow_resident(spf_store *store, header *old, size_t size)
{
    size_t old_size = old->size;
    if (old->place != (size <= MOST_SMALL ? IN_HEAP : IN_MAPPING) ||
        !spf_store_has_room(store, size - old_size))
        return NULL;
    void *moved = old->place == IN_HEAP ? realloc(old, size) : remap_memory(old, old_size, size);
    if (!moved)
        return NULL;
    store->in_blocks -= old_size + MALLOC_OVERHEAD;
    return note_resident(store, moved, size);
}

void *spf_store_reallocate(spf_store *store, void *block, size_t count, size_t item_size)
{
    size_t size;
    if (!store)
        return reallocarray(block, count, item_size);
    if (!block)
        return spf_store_allocate(store, count, item_size);
    header *old = (header *)block - 1;
    if (!total_size(count, item_size, &size))
        return NULL;
    if (size <= old->size)
        return block;
    header *grown = grow_resident(store, old, size);
    if (grown)
        return grown + 1;
    void *larger = spf_store_allocate(store, count, item_size);
    if (larger) {
        spf_store_copy(store, larger, block, old->size - sizeof *old);
        spf_store_free(store, block);
    }
    return larger;
}

static void free_paged(spf_store *store, header *doomed)
{
    header was = *doomed;
    pthread_mutex_lock(&store->lock);
    if (was.place == IN_QUARRY) {
        void **spare = &store->free_blocks[class_of(was.size)];
        memcpy(doomed, spare, sizeof *spare);
        *spare = doomed;
    } else {
        munmap(doomed, was.size);
        spf_pager_remove(&store->pager, was.extent);
        free(was.extent);
    }
    pthread_mutex_unlock(&store->lock);
    spf_store_relieve(store);
}

void spf_store_free(spf_store *store, void *block)
{
    if (!store || !block) {
        free(block);
        return;
    }
    header *doomed = (header *)block - 1;
    if (doomed->place == IN_QUARRY || doomed->place == IN_FILE) {
        free_paged(store, doomed);
        return;
    }
    store->in_blocks -= (size_t)doomed->size + MALLOC_OVERHEAD;
    if (doomed->place == IN_HEAP)
        free(doomed);
    else
        munmap(doomed, doomed->size);
}

void spf_store_copy(spf_store *store, void *to, const void *from, size_t size)
{
    for (size_t done = 0; done < size; done += SPF_SEGMENT_SIZE) {
        memcpy((char *)to + done, (const char *)from + done,
               SPF_MIN(size - done, SPF_SEGMENT_SIZE));
        spf_store_relieve(store);
    }
}

void spf_store_clear(spf_store *store, void *start, size_t size)
{
    for (size_t done = 0; done < size; done += SPF_SEGMENT_SIZE) {
        memset((char *)start + done, 0, SPF_MIN(size - done, SPF_SEGMENT_SIZE));
        spf_store_relieve(store);
    }
}

void spf_free_quarries(spf_store *store)
{
    while (store->quarry) {
        quarry *doomed = store->quarry;
        store->quarry = doomed->older;
        munmap(doomed->extent.start, doomed->extent.size);
        free(doomed);
    }
}
