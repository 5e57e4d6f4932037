/*
 * Mappings of one size that a store leaves for the next, which then has no page to fault in. Any
 * thread may call these functions.
 */
#ifndef SPF_BASE_SPARE_MEMORY_H
#define SPF_BASE_SPARE_MEMORY_H

#include <pthread.h>
#include <stddef.h>

/* Starts as {.lock = PTHREAD_MUTEX_INITIALIZER}. */
typedef struct spf_spare_memory {
    pthread_mutex_t lock;
    void *newest; /* each starts with the address of the next */
    size_t size;
} spf_spare_memory;

/* The contents are undefined. `spare` may be NULL. NULL on failure. */
void *spf_spare_map(spf_spare_memory *spare, size_t size);
void spf_spare_unmap(spf_spare_memory *spare, void *mapping, size_t size);

void spf_spare_free(spf_spare_memory *spare);

#endif
