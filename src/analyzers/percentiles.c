#include "analyzers/percentiles.h"

#include <stdlib.h>

#include "base/text.h"

#define FEW_VALUES 16
#define VALUES_PER_TOUCH (SPF_SEGMENT_SIZE / sizeof(int64_t))

static void sort_few(int64_t *values, size_t count)
{
    for (size_t sorted = 1; sorted < count; sorted++) {
        int64_t added = values[sorted];
        /* Every pair is compared, which costs less than the branches that would skip some. */
        for (size_t i = 0; i < sorted; i++) {
            int64_t held = values[i];
            values[i] = SPF_MIN(held, added);
            added = SPF_MAX(held, added);
        }
        values[sorted] = added;
    }
}

static int compare_values(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* Moves the values up to `limit` to the front, without branching on them. Returns their count. */
static size_t partition(spf_store *store, int64_t *values, size_t count, int64_t limit)
{
    size_t low = 0;
    for (size_t i = 0; i < count; spf_store_relieve(store)) {
        for (size_t end = SPF_MIN(i + VALUES_PER_TOUCH, count); i < end; i++) {
            int64_t value = values[i];
            values[i] = values[low];
            values[low] = value;
            low += value <= limit;
        }
    }
    return low;
}

static int64_t choose_pivot(const int64_t *values, size_t count)
{
    int64_t a = values[count / 4];
    int64_t b = values[count / 2];
    int64_t c = values[count / 4 * 3];
    int64_t lesser = SPF_MIN(a, b);
    int64_t capped = SPF_MIN(SPF_MAX(a, b), c);
    return SPF_MAX(lesser, capped);
}

/* The part of the values that is still unordered, and the ascending ranks wanted in it. */
typedef struct part {
    size_t start;
    size_t end;
    const size_t *ranks;
    const size_t *ranks_end;
} part;

static const size_t *first_rank_from(part range, size_t position)
{
    while (range.ranks < range.ranks_end && *range.ranks < position)
        range.ranks++;
    return range.ranks;
}

static void select_ranks(spf_store *store, int64_t *all, part range, int splits_left)
{
    int64_t *values = all + range.start;
    size_t count = range.end - range.start;
    if (range.ranks == range.ranks_end)
        return;
    if (count <= FEW_VALUES) {
        sort_few(values, count);
        return;
    }
    if (splits_left == 0) {
        qsort(values, count, sizeof *values, compare_values);
        return;
    }
    int64_t pivot = choose_pivot(values, count);
    size_t high = range.start + partition(store, values, count, pivot);
    /* With nothing above the pivot, set its equals aside, or repeated values would never split. */
    size_t low = high < range.end ? high : range.start + partition(store, values, count, pivot - 1);
    select_ranks(store, all, (part){range.start, low, range.ranks, first_rank_from(range, low)},
                 splits_left - 1);
    select_ranks(store, all, (part){high, range.end, first_rank_from(range, high), range.ranks_end},
                 splits_left - 1);
}

void spf_select_percentiles(spf_store *store, int64_t *values, size_t count,
                            const unsigned *percents, size_t percent_count)
{
    if (count <= FEW_VALUES) {
        sort_few(values, count);
        return;
    }
    size_t ranks[2 * SPF_MAX_PERCENTILES];
    size_t *end = ranks;
    for (size_t i = 0; i < percent_count; i++) {
        size_t hundredths = (count - 1) * percents[i];
        for (size_t rank = hundredths / 100; rank <= (hundredths + 99) / 100; rank++)
            if (end == ranks || rank > end[-1])
                *end++ = rank;
    }
    select_ranks(store, values, (part){0, count, ranks, end}, 3 * (64 - __builtin_clzll(count)));
}
