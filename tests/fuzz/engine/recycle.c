/*
 * A load asks for a few large blocks, whose page faults would be most of a small execution. So the
 * linker sends the library's requests here, and such blocks are used again, poisoned in between.
 */
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include "base/buffer.h"

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void __real_free(void *block);
void *__real_mmap64(void *at, size_t size, int protection, int flags, int file, off_t offset);
int __real_munmap(void *at, size_t size);

enum {
    LARGE = 60 * 1024,
    SLAB = 8 * 1024 * 1024,
    HUGE = 16 * 1024 * 1024,
};

typedef struct block {
    void *start;
    size_t size;
    bool is_mapping;
    bool is_idle;
} block;

/* An execution has one thread. */
static block blocks[48];

static block *find(const void *start)
{
    for (size_t i = 0; i < SPF_COUNT(blocks); i++)
        if (blocks[i].start == start)
            return &blocks[i];
    return NULL;
}

static void *reuse(size_t size, bool is_mapping)
{
    for (block *each = blocks; size >= LARGE && each < blocks + SPF_COUNT(blocks); each++) {
        if (each->is_idle && each->size == size && each->is_mapping == is_mapping) {
            each->is_idle = false;
            ASAN_UNPOISON_MEMORY_REGION(each->start, is_mapping ? 0 : size);
            return each->start;
        }
    }
    return NULL;
}

static void *note(void *start, size_t size, bool is_mapping)
{
    block *vacant = size >= LARGE && size <= HUGE ? find(NULL) : NULL;
    if (vacant)
        *vacant = (block){start, size, is_mapping, false};
    return start;
}

/* A block that is freed twice is passed on, for ASan to report. */
static bool shelve(void *start)
{
    block *known = start ? find(start) : NULL;
    if (!known || known->is_idle)
        return false;
    ASAN_POISON_MEMORY_REGION(start, known->is_mapping ? 0 : known->size);
    return known->is_idle = true;
}

void *__wrap_realloc(void *old, size_t size)
{
    block *known = old ? find(old) : NULL;
    if (known)
        *known = (block){0};
    void *reused = old ? NULL : reuse(size, false);
    return reused ? reused : note(__real_realloc(old, size), old ? 0 : size, false);
}

void *__wrap_malloc(size_t size)
{
    return __wrap_realloc(NULL, size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    void *reused = count == 1 ? reuse(size, false) : NULL;
    return reused ? memset(reused, 0, size)
                  : note(__real_calloc(count, size), count == 1 ? size : 0, false);
}

void __wrap_free(void *start)
{
    if (!shelve(start))
        __real_free(start);
}

/* The store's slabs need no zeros, and a small input asks for nothing else that is as large. */
void *__wrap_mmap64(void *at, size_t size, int protection, int flags, int file, off_t offset)
{
    bool is_plain = !at && size >= SLAB && flags == (MAP_PRIVATE | MAP_ANONYMOUS);
    void *reused = is_plain ? reuse(size, true) : NULL;
    return reused ? reused
                  : note(__real_mmap64(at, size, protection, flags, file, offset),
                         is_plain ? size : 0, true);
}

int __wrap_munmap(void *at, size_t size)
{
    return shelve(at) ? 0 : __real_munmap(at, size);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
