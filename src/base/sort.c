#include "base/sort.h"

#include "base/text.h"

enum {
    FREE_MOVES = 1024,
    MOVES_PER_ITEM = 3,
    MAX_DIGIT_BITS = 11,
    FEW_ITEMS = 1 << 15,
};

/* Gives up, with ties still in order, once the items prove to be far from sorted. */
static bool sort_by_insertion(spf_keyed *items, size_t count)
{
    size_t moves = 0;
    for (size_t i = 1; i < count; i++) {
        if (items[i - 1].key <= items[i].key)
            continue;
        spf_keyed item = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
        moves += i - at;
        if (moves > FREE_MOVES + MOVES_PER_ITEM * i)
            return false;
    }
    return true;
}

static void sort_by_digit(const spf_keyed *from, spf_keyed *to, size_t count, uint64_t least,
                          int shift, int bits)
{
    size_t starts[1 << MAX_DIGIT_BITS];
    uint64_t mask = ((uint64_t)1 << bits) - 1;
    memset(starts, 0, (mask + 1) * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[((uint64_t)from[i].key - least) >> shift & mask]++;
    size_t total = 0;
    for (size_t digit = 0; digit <= mask; digit++) {
        size_t these = starts[digit];
        starts[digit] = total;
        total += these;
    }
    for (size_t i = 0; i < count; i++)
        to[starts[((uint64_t)from[i].key - least) >> shift & mask]++] = from[i];
}

spf_keyed *spf_sort_keyed(spf_keyed *items, spf_keyed *scratch, size_t count)
{
    if (sort_by_insertion(items, count))
        return items;
    int64_t least = INT64_MAX;
    int64_t greatest = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        least = SPF_MIN(least, items[i].key);
        greatest = SPF_MAX(greatest, items[i].key);
    }
    int range_bits = 64 - __builtin_clzll(((uint64_t)greatest - (uint64_t)least) | 1);
    int widest = count < 1024 ? 8 : MAX_DIGIT_BITS;
    /* Few items mostly differ in their two leading digits, which then leave little to do. */
    if (range_bits > 2 * widest && count <= FEW_ITEMS) {
        sort_by_digit(items, scratch, count, (uint64_t)least, range_bits - 2 * widest, widest);
        sort_by_digit(scratch, items, count, (uint64_t)least, range_bits - widest, widest);
        if (sort_by_insertion(items, count))
            return items;
    }
    int passes = (range_bits + widest - 1) / widest;
    int bits = (range_bits + passes - 1) / passes;
    for (int shift = 0; shift < range_bits; shift += bits) {
        sort_by_digit(items, scratch, count, (uint64_t)least, shift, bits);
        spf_keyed *sorted = scratch;
        scratch = items;
        items = sorted;
    }
    return items;
}

size_t spf_first_keyed_from(const spf_keyed *items, size_t count, int64_t key)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (items[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void spf_heap_push(spf_keyed *heap, size_t count_before, spf_keyed item)
{
    size_t at = count_before;
    for (; at > 0 && spf_keyed_precedes(item, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = item;
}

void spf_heap_replace_top(spf_keyed *heap, size_t count, spf_keyed item)
{
    size_t at = 0;
    for (size_t child = 1; child < count; child = 2 * at + 1) {
        if (child + 1 < count)
            child += (size_t)spf_keyed_precedes(heap[child + 1], heap[child]);
        if (!spf_keyed_precedes(heap[child], item))
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = item;
}
