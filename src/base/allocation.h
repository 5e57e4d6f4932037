/*
 * Like calloc, realloc and free, within a store's budget: past it, a block lies in the temporary
 * file. With a NULL store they are just those functions. A block is freed before its store.
 */
#ifndef SPF_BASE_ALLOCATION_H
#define SPF_BASE_ALLOCATION_H

#include "base/store.h"

/* All zero. NULL when memory runs out; a failure of the temporary file is noted in the store. */
void *spf_store_allocate(spf_store *store, size_t count, size_t item_size);

/* The same for a hash table, all of whose pages will soon be used. */
void *spf_store_allocate_table(spf_store *store, size_t count, size_t item_size);

/* The block may be NULL. On failure it stays as it was. */
void *spf_store_reallocate(spf_store *store, void *block, size_t count, size_t item_size);
void spf_store_free(spf_store *store, void *block);

#define SPF_ALLOCATE(type, store, count) ((type *)spf_store_allocate(store, count, sizeof(type)))

/* memcpy and memset for any number of a store's bytes. */
void spf_store_copy(spf_store *store, void *to, const void *from, size_t size);
void spf_store_clear(spf_store *store, void *start, size_t size);

/* For spf_store_destroy. */
void spf_free_quarries(spf_store *store);

#endif
