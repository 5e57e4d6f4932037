#include "api/allocations.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    MAX_HELD = 1 << 16,
    DESCRIPTORS_SEEN = 64,
};

static atomic_bool is_watching;
static atomic_size_t requests, refused_from, refused_to;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *held[MAX_HELD];
static size_t held_count;
static size_t descriptors_before;

static size_t count_descriptors(void)
{
    size_t count = 0;
    for (int descriptor = 0; descriptor < DESCRIPTORS_SEEN; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

void watch_allocations(void)
{
    held_count = 0;
    descriptors_before = count_descriptors();
    is_watching = true;
}

void refuse_allocation(size_t nth, bool and_the_rest)
{
    requests = 0;
    refused_to = and_the_rest ? (size_t)-1 : nth;
    refused_from = nth;
}

bool stop_refusing(void)
{
    size_t first = atomic_exchange(&refused_from, 0);
    return first && requests >= first;
}

size_t stop_watching(void)
{
    is_watching = false;
    return held_count + count_descriptors() - descriptors_before;
}

static bool is_refused(void)
{
    if (!refused_from)
        return false;
    size_t number = ++requests;
    if (number < refused_from || number > refused_to)
        return false;
    errno = ENOMEM;
    return true;
}

static void *hold(void *block)
{
    if (block && is_watching) {
        pthread_mutex_lock(&lock);
        if (held_count == MAX_HELD)
            abort();
        held[held_count++] = block;
        pthread_mutex_unlock(&lock);
    }
    return block;
}

static void let_go(const void *block)
{
    if (!block || !is_watching)
        return;
    pthread_mutex_lock(&lock);
    size_t at = held_count;
    while (at && held[at - 1] != block)
        at--;
    if (at)
        held[at - 1] = held[--held_count];
    pthread_mutex_unlock(&lock);
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
#define WRAP(type, name, parameters) \
    type __real_##name parameters;   \
    type __wrap_##name parameters

#define WRAP_TAKER(name, parameters, arguments)                     \
    WRAP(void *, name, parameters)                                  \
    {                                                               \
        return is_refused() ? NULL : hold(__real_##name arguments); \
    }

WRAP_TAKER(malloc, (size_t size), (size))
WRAP_TAKER(calloc, (size_t count, size_t size), (count, size))
WRAP_TAKER(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP_TAKER(strdup, (const char *text), (text))
WRAP_TAKER(strndup, (const char *text, size_t length), (text, length))

WRAP(void *, reallocarray, (void *block, size_t count, size_t size))
{
    if (is_refused())
        return NULL;
    let_go(block);
    return hold(__real_reallocarray(block, count, size));
}

WRAP(void *, realloc, (void *block, size_t size))
{
    return __wrap_reallocarray(block, 1, size);
}

WRAP(void, free, (void *block))
{
    let_go(block);
    __real_free(block);
}

WRAP(int, vasprintf, (char **text, const char *pattern, va_list arguments))
{
    int length = is_refused() ? -1 : __real_vasprintf(text, pattern, arguments);
    hold(length < 0 ? NULL : *text);
    return length;
}

WRAP(void *, mmap64, (void *at, size_t size, int protection, int flags, int file, off_t offset))
{
    void *mapping =
        is_refused() ? MAP_FAILED : __real_mmap64(at, size, protection, flags, file, offset);
    return mapping == MAP_FAILED || (flags & MAP_FIXED) ? mapping : hold(mapping);
}

WRAP(void *, mremap, (void *mapping, size_t size, size_t new_size, int flags))
{
    if (is_refused())
        return MAP_FAILED;
    let_go(mapping);
    return hold(__real_mremap(mapping, size, new_size, flags));
}

WRAP(int, munmap, (void *mapping, size_t size))
{
    let_go(mapping);
    return __real_munmap(mapping, size);
}

WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *context))
{
    return is_refused() ? EAGAIN : __real_pthread_create(thread, attributes, run, context);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
