#ifndef SPF_BASE_SORT_H
#define SPF_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

typedef struct spf_keyed {
    int64_t key;
    uint64_t value;
} spf_keyed;

/* A stable sort by key in linear time. Returns whichever of the two arrays holds the result. */
spf_keyed *spf_sort_keyed(spf_keyed *items, spf_keyed *scratch, size_t count);

/* Of items in order: the index of the first whose key is `key` or more, or else the count. */
size_t spf_first_keyed_from(const spf_keyed *items, size_t count, int64_t key);

/* A binary heap with the least (key, value) first. The caller provides the room. */
void spf_heap_push(spf_keyed *heap, size_t count_before, spf_keyed item);
void spf_heap_replace_top(spf_keyed *heap, size_t count, spf_keyed item);

static inline void spf_heap_pop(spf_keyed *heap, size_t count_before)
{
    spf_heap_replace_top(heap, count_before - 1, heap[count_before - 1]);
}

static inline int spf_keyed_precedes(spf_keyed a, spf_keyed b)
{
    return (a.key < b.key) | ((a.key == b.key) & (a.value < b.value));
}

#endif
