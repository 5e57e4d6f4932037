#include "base/text_sort.h"

#include <endian.h>

#include "base/allocation.h"

/* A key holds this many bytes of a text, and then how many it has left, up to one more. */
#define KEY_BYTES ((size_t)7)

/* Texts that agree for so long are compared whole, which also bounds the recursion. */
#define LONGEST_KEYED (12 * KEY_BYTES)

#define FEW_ITEMS 64

typedef struct sorting {
    spf_store *store;
    spf_text_ordering ordering;
    spf_keyed *scratch;
} sorting;

static spf_text text_of(const sorting *self, const spf_keyed *item)
{
    return self->ordering.text_of(self->ordering.context, item->value);
}

static int compare_items(const void *left, const void *right, void *context)
{
    const sorting *self = context;
    const spf_keyed *a = left;
    const spf_keyed *b = right;
    spf_store_touch(self->store);
    int order = self->ordering.is_descending ? spf_text_compare(text_of(self, b), text_of(self, a))
                                             : spf_text_compare(text_of(self, a), text_of(self, b));
    return order ? order : (a->value > b->value) - (a->value < b->value);
}

static bool sort_by_comparison(sorting *self, spf_keyed *items, size_t count)
{
    return spf_sort_stored(self->store, items, count, (spf_ordering){compare_items, self});
}

static uint64_t key_of(spf_text rest)
{
    uint64_t key = 0;
    if (rest.length > KEY_BYTES) {
        memcpy(&key, rest.data, sizeof key);
        return (be64toh(key) & ~(uint64_t)0xFF) | (KEY_BYTES + 1);
    }
    for (size_t i = 0; i < rest.length; i++)
        key |= (uint64_t)(uint8_t)rest.data[i] << 8 * (KEY_BYTES - i);
    return key | rest.length;
}

/* The texts agree in their first `known` bytes. */
static bool sort_from(sorting *self, spf_keyed *items, size_t count, size_t known)
{
    if (known >= LONGEST_KEYED)
        return sort_by_comparison(self, items, count);
    /* Keys are signed. */
    uint64_t flipped = self->ordering.is_descending ? INT64_MAX : (uint64_t)INT64_MIN;
    for (size_t i = 0; i < count; i++)
        items[i].key = (int64_t)(key_of(spf_text_after(text_of(self, &items[i]), known)) ^ flipped);
    if (spf_sort_keyed(items, self->scratch, count) != items)
        memcpy(items, self->scratch, count * sizeof *items);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && items[end].key == items[first].key;)
            end++;
        bool goes_on = (uint8_t)((uint64_t)items[first].key ^ flipped) > KEY_BYTES;
        if (goes_on && end - first > 1 &&
            !sort_from(self, items + first, end - first, known + KEY_BYTES))
            return false;
    }
    return true;
}

bool spf_sort_by_text(spf_store *store, spf_keyed *items, size_t count, spf_text_ordering ordering)
{
    spf_keyed room[FEW_ITEMS];
    sorting self = {store, ordering, room};
    if (count <= FEW_ITEMS)
        return count < 2 || sort_from(&self, items, count, 0);
    self.scratch = SPF_ALLOCATE(spf_keyed, store, count);
    /* Keys are fetched at random, which would cost a page each. */
    bool is_paging = spf_store_is_paging(store);
    bool is_sorted = self.scratch && !is_paging && sort_from(&self, items, count, 0);
    spf_store_free(store, self.scratch);
    return is_paging ? sort_by_comparison(&self, items, count) : is_sorted;
}
