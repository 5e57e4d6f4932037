#include "base/allocation.h"

#include <signal.h>
#include <sys/resource.h>

#include "base/map.h"
#include "base/stored_sort.h"
#include "support/support.h"

#define MEGABYTE ((uint64_t)1 << 20)

static void fill_and_check(uint64_t budget, bool pages)
{
    enum {
        COUNT = 600000
    };
    spf_store *store = spf_store_create(budget);
    SPF_ARRAY(uint64_t) squares = {.store = store};
    spf_map roots = {.store = store};
    size_t wrong = 0;
    for (uint64_t i = 1; i <= COUNT; i++)
        wrong += !SPF_PUSH(squares, i * i) || (i % 16 == 0 && !spf_map_set(&roots, i * i, 0, i));
    for (uint64_t i = 1; i <= COUNT; i++)
        wrong +=
            *SPF_AT(squares, i - 1) != i * i || (i % 16 == 0 && spf_map_get(&roots, i * i, 0) != i);
    cr_expect_eq(wrong, 0);
    cr_expect_eq(spf_store_is_paging(store), pages);
    SPF_FREE(squares);
    spf_map_free(&roots);
    cr_expect_eq(store->in_blocks, 0);
    spf_store_destroy(store);
}

Test(allocation, arrays_and_maps_keep_their_contents_wherever_they_grow)
{
    fill_and_check(256 * MEGABYTE, false);
    fill_and_check(16 * MEGABYTE, true);
    fill_and_check(1, true);
}

Test(allocation, a_block_that_is_used_again_is_zero)
{
    spf_store *store = spf_store_create(1);
    for (size_t size = 1; size < 4 * MEGABYTE; size = size * 3 + 1) {
        for (int round = 0; round < 2; round++) {
            char *block = SPF_ALLOCATE(char, store, size);
            cr_assert(block);
            cr_expect(block[0] == 0 && memcmp(block, block + 1, size - 1) == 0, "%zu bytes", size);
            memset(block, 0xFF, size);
            spf_store_free(store, block);
        }
    }
    spf_store_destroy(store);
}

Test(allocation, a_loop_over_several_stores_checks_each_of_them)
{
    spf_store *stores[8];
    for (size_t count = 1; count <= SPF_COUNT(stores); count++) {
        for (size_t i = 0; i < count; i++) {
            stores[i] = spf_store_create(1);
            spf_store_free(stores[i], SPF_ALLOCATE(char, stores[i], MEGABYTE));
            stores[i]->next_check = 0;
        }
        for (size_t touch = 0; touch < 64 * count; touch++)
            spf_store_touch(stores[touch % count]);
        for (size_t i = 0; i < count; i++) {
            cr_expect(stores[i]->next_check != 0, "store %zu of %zu", i, count);
            spf_store_destroy(stores[i]);
        }
    }
}

Test(allocation, a_full_disk_is_an_error_and_not_a_crash)
{
    signal(SIGXFSZ, SIG_IGN);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){MEGABYTE, MEGABYTE}), 0);
    spf_store *store = spf_store_create(1);
    char *block = SPF_ALLOCATE(char, store, 2 * MEGABYTE);
    cr_assert(block);
    memset(block, 1, 2 * MEGABYTE);
    spf_error error;
    cr_assert_eq(spf_store_status(store, &error), SPF_ERR_IO);
    expect_contains(error.message, "temporary file in ");
    spf_store_free(store, block);
    spf_store_destroy(store);
}

Test(allocation, the_temporary_file_has_a_limit)
{
    spf_pager pager = {0};
    spf_error error;
    cr_expect_eq(spf_pager_claim(&pager, MEGABYTE, &error), SPF_OK);
    cr_assert_eq(spf_pager_claim(&pager, (size_t)1 << 40, &error), SPF_ERR_LIMIT);
    expect_contains(error.message, "set TMPDIR");
    spf_pager_close(&pager);
}

static int by_key_then_value(const void *left, const void *right, void *context)
{
    (void)context;
    const spf_keyed *a = left;
    const spf_keyed *b = right;
    return spf_keyed_precedes(*b, *a) - spf_keyed_precedes(*a, *b);
}

static void sort_and_check(uint64_t budget, size_t count, spf_ordering ordering)
{
    spf_store *store = spf_store_create(budget);
    spf_keyed *items = SPF_ALLOCATE(spf_keyed, store, count);
    cr_assert(items);
    for (size_t i = 0; i < count; i++)
        items[i] = (spf_keyed){(int64_t)(i * 2654435761U % 1000) - 500, i};
    cr_assert(spf_sort_stored(store, items, count, ordering));
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++)
        wrong += (i > 0 && !spf_keyed_precedes(items[i - 1], items[i])) ||
                 items[i].value >= count ||
                 items[i].key != (int64_t)(items[i].value * 2654435761U % 1000) - 500;
    cr_expect_eq(wrong, 0, "%zu items", count);
    spf_store_free(store, items);
    spf_store_destroy(store);
}

Test(allocation, sorting_is_stable_in_memory_and_in_the_file)
{
    const size_t counts[] = {0, 1, 2, 16384, 16385, 50000};
    for (size_t i = 0; i < SPF_COUNT(counts); i++) {
        sort_and_check(0, counts[i], SPF_BY_KEY);
        sort_and_check(1, counts[i], SPF_BY_KEY);
        sort_and_check(1, counts[i], (spf_ordering){by_key_then_value, NULL});
    }
    sort_and_check(1, 32 * 16384 + 5, SPF_BY_KEY);
}
