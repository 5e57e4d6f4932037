/* Sorting arrays that may lie in a store's temporary file, where access at random is slow. */
#ifndef SPF_BASE_STORED_SORT_H
#define SPF_BASE_STORED_SORT_H

#include "base/sort.h"
#include "base/store.h"

/* A total order, as for qsort_r. */
typedef struct spf_ordering {
    int (*compare)(const void *left, const void *right, void *context);
    void *context;
} spf_ordering;

#define SPF_BY_KEY ((spf_ordering){0}) /* and stably */

/* False when memory runs out. */
bool spf_sort_stored(spf_store *store, spf_keyed *items, size_t count, spf_ordering ordering);

#endif
