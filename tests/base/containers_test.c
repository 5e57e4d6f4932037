#include "base/map.h"
#include "base/scan.h"
#include "base/sort.h"
#include "base/utf8.h"
#include "support/support.h"

Test(map, agrees_with_an_array_under_random_changes)
{
    enum {
        KEYS = 300
    };
    uint64_t oracle[KEYS] = {0};
    spf_map map = {0};
    uint64_t seed = 2;
    size_t mistakes = 0;
    for (uint64_t step = 1; step < 50000; step++) {
        uint64_t key = random_below(&seed, KEYS);
        mistakes += spf_map_get(&map, key / 7, key % 7) != oracle[key];
        if (random_below(&seed, 2)) {
            mistakes += !spf_map_set(&map, key / 7, key % 7, oracle[key] = step);
        } else {
            mistakes += spf_map_remove(&map, key / 7, key % 7) != oracle[key];
            oracle[key] = 0;
        }
    }
    cr_expect_eq(mistakes, 0);
    spf_map_free(&map);
}

static int by_key_then_value(const void *a, const void *b)
{
    return spf_keyed_precedes(*(const spf_keyed *)b, *(const spf_keyed *)a) -
           spf_keyed_precedes(*(const spf_keyed *)a, *(const spf_keyed *)b);
}

Test(sort, radix_sort_and_heap_agree_with_qsort)
{
    enum {
        MOST = 3000
    };
    static spf_keyed items[MOST];
    static spf_keyed scratch[MOST];
    static spf_keyed heap[MOST];
    static spf_keyed oracle[MOST];
    uint64_t seed = 3;
    for (unsigned bits = 1; bits <= 64; bits += 3) {
        size_t count = random_below(&seed, bits % 2 ? MOST : 100);
        for (size_t i = 0; i < count; i++) {
            oracle[i] = items[i] =
                (spf_keyed){(int64_t)((random_next(&seed) >> (64 - bits)) - 5), i};
            spf_heap_push(heap, i, items[i]);
        }
        qsort(oracle, count, sizeof *oracle, by_key_then_value);
        cr_expect(memcmp(spf_sort_keyed(items, scratch, count), oracle, count * sizeof *oracle) ==
                  0);
        for (size_t i = 0; i < count; i++) {
            scratch[i] = heap[0];
            spf_heap_pop(heap, count - i);
        }
        cr_expect(memcmp(scratch, oracle, count * sizeof *oracle) == 0);
    }
}

Test(scan, vector_code_agrees_with_its_portable_twin)
{
    enum {
        MOST = 400
    };
    char text[MOST + SPF_SCAN_PADDING];
    uint32_t found[MOST + 1];
    uint32_t expected[MOST + 1];
    uint64_t seed = 4;
    for (size_t length = 0; length <= MOST; length++) {
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = (char)(random_below(&seed, 1 + length % 90) ? random_next(&seed) : '\n');
        size_t count = spf_index_bytes_portable((spf_text){text, length}, '\n', expected);
        cr_assert(spf_index_bytes((spf_text){text, length}, '\n', found) == count &&
                  memcmp(found, expected, count * sizeof *found) == 0 &&
                  spf_match16(text, '\n') == spf_match16_portable(text, '\n') &&
                  spf_scan_to(text, text + length, '\n') == text + (count ? expected[0] : length));
    }
}

static const char *repaired(const char *text)
{
    char out[128];
    return format("%.*s", (int)spf_utf8_repair(spf_text_of(text), out), out);
}

Test(utf8, only_bad_bytes_are_replaced)
{
    expect_text(repaired("plain and long enough: é€😀"), "plain and long enough: é€😀");
    expect_text(repaired("cut \xE2\x82"), "cut ��");
    expect_text(repaired("overlong \xC0\xAF"), "overlong ��");
    expect_text(repaired("surrogate \xED\xA0\x80"), "surrogate ���");
    expect_text(repaired("too high \xF4\x90\x80\x80"), "too high ����");
}

Test(utf8, printable_text_cannot_drive_a_terminal)
{
    char text[] = "é\x1b[2J\n\xC2\x9B";
    spf_make_printable(text);
    expect_text(text, "é?[2J???");
}
