#include "analyzers/percentiles.h"
#include "model/table.h"
#include "spanfold/stats.h"
#include "support/support.h"

enum {
    MAX_SPANS = 1500,
    THREADS = 3,
};

static const unsigned percents[] = {0, 50, 90, 95, 99, 100};

static int compare_values(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static int64_t naive_percentile(const int64_t *sorted, size_t count, unsigned percent)
{
    size_t below = (count - 1) * percent / 100;
    size_t weight = (count - 1) * percent % 100;
    __int128 hundredths = (__int128)sorted[below] * (100 - weight);
    if (weight)
        hundredths += (__int128)sorted[below + 1] * weight;
    return (int64_t)((hundredths + 50) / 100);
}

Test(percentiles, match_numpy)
{
    const int64_t values[] = {100, 200, 400, 1000};
    cr_expect_eq(spf_percentile(values, 4, 50), 300);
    cr_expect_eq(spf_percentile(values, 4, 90), 820);
    cr_expect_eq(spf_percentile(values, 4, 99), 982);
    cr_expect_eq(spf_percentile((int64_t[]){1, 2}, 2, 50), 2);
}

Test(percentiles, selection_equals_sorting)
{
    static int64_t values[5000];
    static int64_t sorted[5000];
    static const uint64_t ranges[] = {1, 2, 50, 1000000, INT64_MAX};
    uint64_t seed = 1;
    for (size_t round = 0; round < 400; round++) {
        size_t count = 1 + random_below(&seed, round % 8 ? 200 : SPF_COUNT(values));
        for (size_t i = 0; i < count; i++)
            values[i] = (int64_t)(round % 7 ? random_below(&seed, ranges[round % 5])
                                            : SPF_MIN(i, count - i));
        qsort(memcpy(sorted, values, count * sizeof *values), count, sizeof *sorted,
              compare_values);
        spf_select_percentiles(NULL, values, count, percents, SPF_COUNT(percents));
        for (size_t i = 0; i < SPF_COUNT(percents); i++)
            if (spf_percentile(values, count, percents[i]) !=
                naive_percentile(sorted, count, percents[i]))
                cr_assert_fail("round %zu, p%u", round, percents[i]);
    }
}

typedef struct made_span {
    int64_t dur;
    int64_t self;
    int64_t keys[3]; /* name, tid, and the arg */
} made_span;

typedef struct forest {
    uint64_t seed;
    uint64_t name_count;
    spf_buffer json;
    made_span spans[MAX_SPANS];
    size_t count;
} forest;

/* Fills part of a stretch with spans, and returns the time that they cover. */
static int64_t grow(forest *made, int64_t tid, int64_t start, int64_t end, size_t limit)
{
    int64_t covered = 0;
    while (end - start > 4 && made->count < limit && random_below(&made->seed, 4)) {
        int64_t ts = start + 1 + (int64_t)random_below(&made->seed, (uint64_t)(end - start) / 4);
        int64_t dur = (int64_t)random_below(&made->seed, (uint64_t)(end - ts));
        made_span *span = &made->spans[made->count++];
        *span = (made_span){dur,
                            0,
                            {(int64_t)random_below(&made->seed, made->name_count), tid,
                             (int64_t)random_below(&made->seed, 3)}};
        spf_buffer_printf(
            &made->json,
            "%c{\"ph\":\"X\",\"pid\":1,\"name\":\"%ld\",\"tid\":%ld,\"args\":{\"k\":%ld},"
            "\"ts\":%ld.%03ld,\"dur\":%ld.%03ld}\n",
            made->count == 1 ? '[' : ',', span->keys[0], tid, span->keys[2], ts / 1000, ts % 1000,
            dur / 1000, dur % 1000);
        span->self = dur - grow(made, tid, ts, ts + dur, limit);
        covered += dur;
        start = ts + dur;
    }
    return covered;
}

static bool is_in_group(const made_span *span, const spf_cell *keys, size_t key_count)
{
    bool matches = span->keys[0] == strtol(keys[0].text.data, NULL, 10);
    for (size_t i = 1; i < key_count; i++)
        matches &= span->keys[i] == keys[i].integer;
    return matches;
}

static void expect_naive_row(const forest *made, const spf_cell *cells, size_t key_count)
{
    int64_t durations[MAX_SPANS];
    int64_t wanted[4 + SPF_COUNT(percents)] = {0};
    for (const made_span *span = made->spans; span < made->spans + made->count; span++) {
        if (is_in_group(span, cells, key_count)) {
            durations[wanted[0]++] = span->dur;
            wanted[1] += span->dur;
            wanted[2] += span->self;
        }
    }
    if (wanted[0] == 0) {
        cr_expect_fail("a group has no spans");
        return;
    }
    wanted[3] = (2 * wanted[1] + wanted[0]) / (2 * wanted[0]);
    qsort(durations, (size_t)wanted[0], sizeof *durations, compare_values);
    for (size_t i = 0; i < SPF_COUNT(percents); i++)
        wanted[4 + i] = naive_percentile(durations, (size_t)wanted[0], percents[i]);
    for (size_t i = 0; i < SPF_COUNT(wanted); i++)
        if (cells[key_count + i].integer != wanted[i])
            cr_assert_fail("column %zu is %ld, not %ld", i, cells[key_count + i].integer,
                           wanted[i]);
}

static void expect_naive_table(const forest *made, spf_trace *trace, size_t key_count,
                               int64_t covered)
{
    static const char *const keys[] = {"name", "name,tid", "name,tid,arg:k"};
    spf_table *table;
    spf_error error;
    cr_assert_eq(spf_stats(trace, &(spf_stats_options){.by = keys[key_count - 1]}, &table, &error),
                 SPF_OK);
    int64_t count = 0;
    int64_t self = 0;
    int64_t last_total = INT64_MAX;
    bool is_sorted = true;
    for (size_t row = 0; row < table->row_count; row++) {
        spf_cell cells[SPF_MAX_COLUMNS];
        table->read_row(table, row, cells);
        expect_naive_row(made, cells, key_count);
        count += cells[key_count].integer;
        is_sorted &= cells[key_count + 1].integer <= last_total;
        last_total = cells[key_count + 1].integer;
        self += cells[key_count + 2].integer;
    }
    cr_expect(is_sorted);
    cr_expect_eq(count, (int64_t)made->count);
    cr_expect_eq(self, covered);
    spf_table_free(table);
}

Test(stats, equal_a_naive_oracle_on_random_trees)
{
    static forest made;
    for (uint64_t seed = 1; seed <= 12; seed++) {
        made = (forest){.seed = seed, .name_count = 1 + seed * seed % 50};
        int64_t covered = 0;
        for (int64_t tid = 1; tid <= THREADS; tid++)
            for (int64_t start = 0; start < 100000000; start += 1000000)
                covered +=
                    grow(&made, tid, start, start + 1000000, (size_t)tid * MAX_SPANS / THREADS);
        spf_trace *trace = load_text(format("%.*s]", SPF_TEXT_ARGS(spf_buffer_text(&made.json))));
        spf_buffer_free(&made.json);
        for (size_t key_count = 1; key_count <= 3; key_count++)
            expect_naive_table(&made, trace, key_count, covered);
    }
}
