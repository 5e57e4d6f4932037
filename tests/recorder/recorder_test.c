#include <inttypes.h>

#include "readers/arm/profiles.h"
#include "recorder/spf_recorder.h"

enum {
    REGIONS = 3,
    MOST_EVENTS = 8,
};

static uint64_t cpu;
static uint64_t npu_total;
static uint64_t npu_active;
static char output[8192];
static size_t output_length;

/* The bits above a counter's own hold rubbish. */
static uint64_t read_cpu(void)
{
    return (cpu & 0xFFFFFF) | 0xAB000000;
}

static uint64_t read_npu_total(void)
{
    return npu_total;
}

static uint64_t read_npu_active(void)
{
    return (uint32_t)npu_active;
}

static void put(char c)
{
    cr_assert(output_length + 1 < sizeof output);
    output[output_length++] = c;
}

static spf_recorder_counter counters[] = {
    SPF_RECORDER_COUNTER("CPU TOTAL", "cycles", read_cpu, 24),
    SPF_RECORDER_COUNTER("NPU TOTAL", "cycles", read_npu_total, 64),
    SPF_RECORDER_COUNTER("NPU ACTIVE", "cycles", read_npu_active, 32),
    SPF_RECORDER_NPU_IDLE(1, 2),
    SPF_RECORDER_CPU_ACTIVE(0, 2),
};
static spf_recorder_region regions[REGIONS];
static uint64_t memory[SPF_RECORDER_WORDS(SPF_COUNT(counters), REGIONS, MOST_EVENTS)];
static spf_recorder_setup setup;
static spf_recorder recorder;

static void set_up(size_t counter_count, size_t events)
{
    size_t words = SPF_RECORDER_WORDS(counter_count, REGIONS, events);
    memset(memory, 0xA5, sizeof memory);
    memset(regions, 0xA5, sizeof regions);
    /* At the array's end, a sanitizer sees any word too many. */
    setup = (spf_recorder_setup){
        counters, counter_count, regions, REGIONS, memory + SPF_COUNT(memory) - words,
        words,    1000000000,    put};
    cr_assert(spf_recorder_init(&recorder, &setup) == SPF_RECORDER_OK);
}

static void start(const char *name)
{
    cr_assert(spf_recorder_start(&recorder, name) == SPF_RECORDER_OK, "%s", name);
}

static void stop(const char *name)
{
    cr_assert(spf_recorder_stop(&recorder, name) == SPF_RECORDER_OK, "%s", name);
}

static void sample(const char *name, uint64_t cpu_cycles, uint64_t total, uint64_t active)
{
    start(name);
    cpu += cpu_cycles;
    npu_total += total;
    npu_active += active;
    stop(name);
}

static const char *report(spf_recorder_status wanted)
{
    output_length = 0;
    cr_expect(spf_recorder_report(&recorder) == wanted);
    return format("%.*s", (int)output_length, output);
}

Test(recorder, prints_the_report_of_the_kit_with_differences_taken_in_each_sample)
{
    set_up(5, 0);
    sample("Inference", 1000, 950, 900);
    sample("Inference", 120, 400, 100);
    sample("Inference", 500, 500, 501);
    expect_text(report(SPF_RECORDER_OK), "INFO - Profile for Inference:\n"
                                         "INFO - Number of samples: 3\n"
                                         "INFO - Total / Avg./ Min / Max\n"
                                         "INFO - CPU TOTAL cycles: 1620 / 540 / 120 / 1000\n"
                                         "INFO - NPU TOTAL cycles: 1850 / 617 / 400 / 950\n"
                                         "INFO - NPU ACTIVE cycles: 1501 / 500 / 100 / 900\n"
                                         "INFO - NPU IDLE cycles: 350 / 117 / 0 / 300\n"
                                         "INFO - CPU ACTIVE cycles: 120 / 40 / 0 / 100\n");
}

Test(recorder, a_report_forgets_every_region)
{
    set_up(1, 0);
    sample("a", 100, 0, 0);
    sample("b", 1, 0, 0);
    sample("c", 1, 0, 0);
    report(SPF_RECORDER_OK);
    expect_text(report(SPF_RECORDER_OK), "");
    sample("d", 7, 0, 0);
    sample("a", 5, 0, 0);
    expect_text(dump_profile(load_text(report(SPF_RECORDER_OK))),
                "d|CPU TOTAL|cycles 1 7 7 7\na|CPU TOTAL|cycles 1 5 5 5\n");
}

Test(recorder, counts_past_wraps_to_64_bits)
{
    cpu = 0xFFFFF0;
    npu_total = UINT64_MAX - 5;
    set_up(3, 0);
    start("long");
    for (int i = 0; i < 1000; i++) {
        cpu += 0xFFFFFF;
        npu_active += UINT32_MAX;
        spf_recorder_poll(&recorder);
    }
    npu_total += UINT64_MAX;
    stop("long");
    expect_text(dump_profile(load_text(report(SPF_RECORDER_OK))),
                "long|CPU TOTAL|cycles 1 16777215000 16777215000 16777215000\n"
                "long|NPU TOTAL|cycles 1 18446744073709551615 18446744073709551615 "
                "18446744073709551615\n"
                "long|NPU ACTIVE|cycles 1 4294967295000 4294967295000 4294967295000\n");
}

Test(recorder, agrees_with_plain_arithmetic_on_random_samples)
{
    uint64_t seed = 5;
    set_up(2, 0);
    for (int round = 0; round < 200; round++) {
        uint64_t count = 1 + (uint64_t)round % 20;
        uint64_t total = 0;
        uint64_t min = UINT64_MAX;
        uint64_t max = 0;
        for (uint64_t i = 0; i < count; i++) {
            uint64_t value = random_next(&seed) >> (5 + round % 58);
            sample("a", 0, value, 0);
            total += value;
            min = SPF_MIN(min, value);
            max = SPF_MAX(max, value);
        }
        expect_contains(report(SPF_RECORDER_OK),
                        format("NPU TOTAL cycles: %" PRIu64 " / %" PRIu64 " / %" PRIu64
                               " / %" PRIu64 "\n",
                               total, (total + count / 2) / count, min, max));
    }
}

Test(recorder, names_match_by_spelling_and_cannot_break_a_line)
{
    set_up(1, 0);
    start("a\nb");
    cpu += 2;
    stop(format("a\n%c", 'b'));
    sample(format("a\n%c", 'b'), 3, 0, 0);
    sample("a", 1, 0, 0);
    expect_text(dump_profile(load_text(report(SPF_RECORDER_OK))),
                "a?b|CPU TOTAL|cycles 2 5 2 3\na|CPU TOTAL|cycles 1 1 1 1\n");
}

Test(recorder, refuses_unbalanced_calls_and_a_full_table_and_says_so)
{
    set_up(1, 0);
    cr_expect(spf_recorder_stop(&recorder, "a") == SPF_RECORDER_NOT_STARTED);
    start("a");
    cpu += 1;
    start("b");
    cr_expect(spf_recorder_start(&recorder, "a") == SPF_RECORDER_ALREADY_STARTED);
    cr_expect(spf_recorder_stop(&recorder, "a") == SPF_RECORDER_INNER_OPEN);
    sample("c", 2, 0, 0);
    cr_expect(spf_recorder_stop(&recorder, "c") == SPF_RECORDER_NOT_STARTED);
    cr_expect(spf_recorder_start(&recorder, "d") == SPF_RECORDER_TABLE_FULL);
    stop("b");
    stop("a");
    spf_trace *trace = load_text(report(SPF_RECORDER_OK));
    expect_text(dump_profile(trace), "a|CPU TOTAL|cycles 1 3 3 3\nb|CPU TOTAL|cycles 1 2 2 2\n"
                                     "c|CPU TOTAL|cycles 1 2 2 2\n");
    cr_expect(diagnostic_count(trace, "recorder_calls_unbalanced") == 4);
    cr_expect(diagnostic_count(trace, "recorder_table_full") == 1);
}

Test(recorder, its_timeline_nests_and_counts_what_it_drops)
{
    cpu = 0xFFFFFE;
    set_up(1, 3);
    start("outer");
    for (int i = 0; i < 4; i++) {
        cpu += 1;
        sample("inner", 10, 0, 0);
    }
    stop("outer");
    const char *first = report(SPF_RECORDER_OK);
    sample("next", 5, 0, 0);
    spf_trace *trace = load_text(format("%s%s", first, report(SPF_RECORDER_OK)));
    expect_text(dump_spans(trace), "16777214 44 24 d0 1/1 outer {CPU TOTAL cycles=44}\n"
                                   "16777215 10 10 d1 1/1 inner {CPU TOTAL cycles=10}\n"
                                   "16777226 10 10 d1 1/1 inner {CPU TOTAL cycles=10}\n"
                                   "16777258 5 5 d0 1/1 next {CPU TOTAL cycles=5}\n");
    cr_expect(diagnostic_count(trace, "timeline_events_dropped") == 2);
    expect_contains(dump_profile(trace), "inner|CPU TOTAL|cycles 4 40 10 10\n");
}

Test(recorder, a_region_left_open_loses_only_its_own_sample)
{
    set_up(1, 4);
    sample("a", 3, 0, 0);
    start("a");
    cpu += 1;
    sample("b", 2, 0, 0);
    spf_trace *trace = load_text(report(SPF_RECORDER_LEFT_OPEN));
    expect_text(dump_profile(trace), "a|CPU TOTAL|cycles 1 3 3 3\nb|CPU TOTAL|cycles 1 2 2 2\n");
    expect_text(dump_spans(trace), "0 3 3 d0 1/1 a {CPU TOTAL cycles=3}\n3 0 0 d0 1/1 a\n"
                                   "4 2 2 d0 1/1 b {CPU TOTAL cycles=2}\n");
    cr_expect(diagnostic_count(trace, "recorder_calls_unbalanced") == 1);
    sample("a", 1, 0, 0);
}

Test(recorder, counters_of_any_name_and_unit_are_read_back)
{
    counters[0].name = "Cache misses (L1)";
    counters[0].unit = "lines";
    set_up(1, 0);
    sample("ns::f(x): y", 3, 0, 0);
    expect_text(dump_profile(load_text(report(SPF_RECORDER_OK))),
                "ns::f(x): y|Cache misses (L1)|lines 1 3 3 3\n");
}

static void expect_refused(void)
{
    cr_expect(spf_recorder_start(&recorder, "a") == SPF_RECORDER_BAD_SETUP);
    cr_expect(spf_recorder_stop(&recorder, "a") == SPF_RECORDER_BAD_SETUP);
    expect_text(report(SPF_RECORDER_BAD_SETUP), "");
}

Test(recorder, refuses_every_call_without_a_good_setup)
{
    expect_refused();
    set_up(5, 0);
    spf_recorder_setup bad[] = {setup, setup, setup, setup, setup};
    bad[0].word_count--;
    bad[1].counter_count = 0;
    bad[2].put = NULL;
    bad[3].region_count = 0;
    bad[4].counters = counters + 3; /* a difference of counters that do not come before it */
    bad[4].counter_count = 1;
    for (size_t i = 0; i < SPF_COUNT(bad); i++) {
        cr_expect(spf_recorder_init(&recorder, &bad[i]) == SPF_RECORDER_BAD_SETUP, "%zu", i);
        expect_refused();
    }
}
