#include <math.h>

#include "support/support.h"
#include "writers/plot/axis.h"

static const char *dump(const spf_axis *axis)
{
    const char *text = format("%s:", axis->title.text);
    for (size_t i = 0; i < axis->tick_count; i++)
        text = format("%s %s", text, axis->ticks[i].label.text);
    return text;
}

static const char *ticks(spf_range range, size_t steps)
{
    spf_axis axis;
    spf_choose_axis(range, steps, &axis);
    return dump(&axis);
}

Test(plot_axis, ticks_are_round_and_counts_are_whole)
{
    expect_text(ticks((spf_range){"N", 0, 63}, 7), "N: 0 10 20 30 40 50 60 70");
    expect_text(ticks((spf_range){"N", 0, 63}, 6), "N: 0 20 40 60 80");
    expect_text(ticks((spf_range){"N", 0, 2}, 10), "N: 0 1 2");
    expect_text(ticks((spf_range){"N", 0, 0}, 10), "N: 0 1");
    expect_text(ticks((spf_range){"N", 0, 1.2e6}, 3), "N: 0 500,000 1,000,000 1,500,000");
    expect_text(ticks((spf_range){"Run", -0.5, 2.5, .is_exact = true}, 9), "Run: 0 1 2");
}

Test(plot_axis, times_take_the_unit_that_reads_best)
{
    spf_range time = {"T", .is_time = true, .is_exact = true};
    const struct {
        double low, high;
        const char *expected;
    } cases[] = {
        {0, 33e6, "T (ms): 0 10 20 30"},
        {0, 2.1e9, "T (s): 0 1 2"},
        {0, 3600e9, "T (min): 0 20 40 60"},
        {0, 86400e9, "T (h): 0 10 20"},
        {0, 3, "T (ns): 0 1 2 3"},
        {7200e9, 7200.3e9, "T (s): 7,200.0 7,200.1 7,200.2 7,200.3"},
    };
    for (size_t i = 0; i < SPF_COUNT(cases); i++) {
        time.low = cases[i].low;
        time.high = cases[i].high;
        expect_text(ticks(time, 4), cases[i].expected);
    }
}

Test(plot_axis, a_log_scale_thins_its_ticks_to_fit)
{
    spf_range time = {"T", 0.7e6, 45e6, .is_time = true, .is_logarithmic = true};
    expect_text(ticks(time, 8), "T (ms, log scale): 0.5 1 2 5 10 20 50");
    expect_text(ticks(time, 3), "T (ms, log scale): 1 10");
    spf_range count = {"N", 0.5, 2e6, .is_logarithmic = true, .is_exact = true};
    expect_text(ticks(count, 3), "N (log scale): 1 100 10,000 1,000,000");
}

Test(plot_axis, a_second_axis_has_the_steps_of_the_first)
{
    spf_axis axis;
    spf_match_axis((spf_range){"T", 0, 410e6, .is_time = true}, 3, &axis);
    expect_text(dump(&axis), "T (ms): 0 200 400 600");
    expect_text(spf_axis_label(&axis, 75479000).text, "75.5 ms");
    expect_text(spf_axis_label(&axis, 19000).text, "0.0190 ms");
}

Test(plot_axis, any_range_is_covered_by_distinct_ticks)
{
    uint64_t seed = 1;
    for (int i = 0; i < 3000; i++) {
        double width = (double)(random_next(&seed) >> (1 + random_below(&seed, 63)));
        double low = i % 3 ? 0 : (double)(random_next(&seed) >> (1 + random_below(&seed, 63)));
        spf_range range = {"V", low, low + width, .is_time = i % 2, .is_exact = i % 5 == 0};
        size_t steps = 3 + random_below(&seed, 15);
        spf_axis axis;
        spf_choose_axis(range, steps, &axis);
        cr_assert(axis.low <= range.low * (1 + 1e-9) && axis.high >= range.high * (1 - 1e-9));
        cr_assert(axis.tick_count >= 1 && axis.tick_count <= steps + 1, "%g+%g", low, width);
        for (size_t at = 0; at < axis.tick_count; at++) {
            cr_assert(fabs(spf_axis_share(&axis, axis.ticks[at].value) - 0.5) < 0.501);
            cr_assert(!at || strcmp(axis.ticks[at].label.text, axis.ticks[at - 1].label.text) != 0);
        }
    }
}
