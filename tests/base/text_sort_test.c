#include "base/text_sort.h"
#include "support/support.h"

enum {
    COUNT = 3000,
    LONGEST = 120
};

typedef struct sample {
    char bytes[LONGEST];
    size_t length;
} sample;

static spf_text text_of(const void *samples, uint64_t index)
{
    const sample *found = (const sample *)samples + index;
    return (spf_text){found->bytes, found->length};
}

static size_t count_misplaced(const sample *samples, size_t count, bool is_descending)
{
    static spf_keyed items[COUNT];
    for (size_t i = 0; i < count; i++)
        items[i].value = i;
    cr_assert(
        spf_sort_by_text(NULL, items, count, (spf_text_ordering){text_of, samples, is_descending}));
    size_t misplaced = 0;
    for (size_t i = 1; i < count; i++) {
        int order = spf_text_compare(text_of(samples, items[i - 1].value),
                                     text_of(samples, items[i].value));
        misplaced += order ? (order > 0) != is_descending : items[i - 1].value >= items[i].value;
    }
    return misplaced;
}

Test(text_sort, orders_shared_prefixes_zeros_high_bytes_and_ties)
{
    static sample samples[COUNT];
    uint64_t seed = 5;
    for (sample *each = samples; each < samples + COUNT; each++) {
        each->length = (size_t)random_below(&seed, LONGEST);
        each->bytes[random_below(&seed, LONGEST)] = "\0a\xFF"[random_below(&seed, 3)];
    }
    for (size_t count = 3; count <= COUNT; count *= 10) {
        cr_expect_eq(count_misplaced(samples, count, false), 0);
        cr_expect_eq(count_misplaced(samples, count, true), 0);
    }
}
