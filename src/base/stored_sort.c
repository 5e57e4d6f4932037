#include "base/stored_sort.h"

#include <stdlib.h>

#include "base/allocation.h"
#include "base/text.h"

/* A piece, with whatever its items refer to, fits in the least that a store pages in. */
#define PIECE_ITEMS ((size_t)16 * 1024)
#define WAYS 32

typedef struct sorting {
    spf_store *store;
    spf_ordering ordering;
} sorting;

/* What is left of a sorted piece. */
typedef struct way {
    const spf_keyed *next;
    const spf_keyed *end;
} way;

static bool precedes(const sorting *self, way a, way b)
{
    if (self->ordering.compare)
        return self->ordering.compare(a.next, b.next, self->ordering.context) < 0;
    return a.next->key != b.next->key ? a.next->key < b.next->key : a.next < b.next;
}

static void sift_down(const sorting *self, way *heap, size_t count, size_t at)
{
    way moved = heap[at];
    for (size_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && precedes(self, heap[child + 1], heap[child]);
        if (!precedes(self, heap[child], moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

/* Merges at most WAYS pieces of that width. */
static void merge(const sorting *self, const spf_keyed *from, spf_keyed *to, size_t count,
                  size_t width)
{
    way heap[WAYS];
    size_t ways = 0;
    for (size_t first = 0; first < count; first += width)
        heap[ways++] = (way){from + first, from + SPF_MIN(first + width, count)};
    for (size_t at = ways / 2; at-- > 0;)
        sift_down(self, heap, ways, at);
    for (size_t done = 0; ways; done++) {
        spf_store_touch(self->store);
        to[done] = *heap[0].next++;
        if (heap[0].next == heap[0].end)
            heap[0] = heap[--ways];
        sift_down(self, heap, ways, 0);
    }
}

static void sort_piece(const sorting *self, spf_keyed *items, spf_keyed *scratch, size_t count)
{
    if (self->ordering.compare)
        qsort_r(items, count, sizeof *items, self->ordering.compare, self->ordering.context);
    else if (spf_sort_keyed(items, scratch, count) == scratch)
        memcpy(items, scratch, count * sizeof *items);
    spf_store_relieve(self->store);
}

bool spf_sort_stored(spf_store *store, spf_keyed *items, size_t count, spf_ordering ordering)
{
    if (count < 2)
        return true;
    sorting self = {store, ordering};
    spf_keyed *scratch = SPF_ALLOCATE(spf_keyed, store, count);
    if (!scratch)
        return false;
    /* qsort_r takes memory of its own, as much as it sorts. */
    size_t width = spf_store_is_paging(store) || ordering.compare ? PIECE_ITEMS : count;
    for (size_t first = 0; first < count; first += width)
        sort_piece(&self, items + first, scratch, SPF_MIN(width, count - first));

    spf_keyed *from = items;
    for (; width < count; width *= WAYS) {
        spf_keyed *to = from == items ? scratch : items;
        for (size_t first = 0; first < count; first += width * WAYS)
            merge(&self, from + first, to + first, SPF_MIN(width * WAYS, count - first), width);
        from = to;
    }
    if (from != items)
        spf_store_copy(store, items, from, count * sizeof *items);
    spf_store_free(store, scratch);
    return true;
}
