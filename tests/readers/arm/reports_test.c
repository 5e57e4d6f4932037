#include "base/number.h"
#include "readers/arm/profiles.h"
#include "readers/chunks.h"

static const char dialect_rows[] =
    "first|NPU ACTIVE|cycles 1 900 900 900\n"
    "first|NPU IDLE|cycles 1 100 100 100\n"
    "first|CPU ACTIVE|cycles 1 70 70 70\n"
    "first|Time|ms 1 3 3 3\n"
    "first-full|NPU ACTIVE|cycles 4 115697203 28924290 28924320\n"
    "first-full|NPU IDLE|cycles 4 26 5 8\n"
    "first-full|CPU ACTIVE|cycles 4 280 60 80\n"
    "first-full|Time|ms 4 13 3 4\n"
    "april|NPU AXI0_RD_DATA_BEAT_RECEIVED|beats 1 12 12 12\n"
    "april|NPU ACTIVE|cycles 1 600 600 600\n"
    "april|NPU IDLE|cycles 1 200 200 200\n"
    "april|NPU TOTAL|cycles 1 800 800 800\n"
    "april|CPU ACTIVE|cycles 1 70 70 70\n"
    "april|Time|ms 1 3 3 3\n"
    "april-full|NPU ACTIVE|cycles 4 3600 880 930\n"
    "april-full|NPU TOTAL|cycles 4 4000 990 1020\n"
    "later|NPU ACTIVE|cycles 1 450 450 450\n"
    "later|NPU ETHOSU_PMU_SRAM_RD_DATA_BEAT_RECEIVED|beats 1 12 12 12\n"
    "later|NPU TOTAL|cycles 1 500 500 500\n"
    "later|CPU TOTAL|cycles 1 2000 2000 2000\n"
    "later|DURATION|milliseconds 1 5 5 5\n";

static spf_text dialects(void)
{
    return read_file(fixture_path("arm/dialects.log"));
}

static const char *dialects_between(const char *before, const char *after)
{
    const char *log = "";
    for (spf_text rest = dialects(); rest.length;) {
        spf_text line = spf_take_until(&rest, '\n');
        log = format("%s%s%.*s%s", log, before, SPF_TEXT_ARGS(line), after);
    }
    return log;
}

static void expect_rows(const char *log, const char *rows, uint64_t damage)
{
    spf_trace *trace = load_text(log);
    expect_text(dump_profile(trace), rows);
    cr_expect(damage_count(trace) == damage, "damage %d in:\n%.600s", (int)damage_count(trace),
              log);
}

Test(arm_reports, reads_every_dialect)
{
    expect_rows(dialects().data, dialect_rows, 0);
}

Test(arm_reports, reads_behind_prefixes_and_colours)
{
    static const char *const wrappings[][2] = {
        {"", "\r\n"},
        {"", "\n\r"},
        {"", "\r"},
        {"", "\n\n"},
        {"[2025-03-01 12:00:01.123] ", "\r\n"},
        {"12:00:01.123 -> ", "\n"},
        {"2025-03-01T12:00:01.123456Z ", "\n"},
        {"[    0.123456 0.000100] ", "\n"},
        {"00> ", "\n"},
        {"uart0: ", "\n"},
        {"\x1B[1;32m", "\x1B[0m\r\n"},
        {"\x1B(B\x1B[m\x1B[K", "\n"},
        {"50%\r", "\n"},
    };
    for (size_t i = 0; i < SPF_COUNT(wrappings); i++)
        expect_rows(dialects_between(wrappings[i][0], wrappings[i][1]), dialect_rows, 0);
}

Test(arm_reports, reads_among_whole_lines_of_other_output)
{
    expect_rows(dialects_between("irq 5: 12 pending\n", "\n"), dialect_rows, 0);
}

Test(arm_reports, finds_a_report_after_much_other_output_and_across_chunks)
{
    /* Each round moves the end of the first chunk on by a line or so. */
    for (size_t back = 20; back < dialects().length; back += 45) {
        spf_buffer log = {0};
        while (log.length < SPF_CHUNK_SIZE - back)
            spf_buffer_printf(&log, "boot %d\n", 1000);
        spf_buffer_add(&log, dialects());
        expect_text(dump_profile(load_file(write_scratch("late.log", spf_buffer_text(&log)))),
                    dialect_rows);
        spf_buffer_free(&log);
    }
}

Test(arm_reports, refuses_long_text_with_no_report)
{
    shell_result result = run_shell("seq 100000 >numbers.txt && spanfold info numbers.txt");
    cr_expect(result.status == 1);
    expect_contains(result.err, "numbers.txt: not a capture in any known format");
}

Test(arm_reports, ignores_other_output_that_has_numbers)
{
    expect_rows("INFO - Samples: 16000\n"
                "INFO - Profile for a:\n"
                "INFO - NPU ACTIVE: 5 cycles\n"
                "INFO - CPU clock: 400 MHz\n"
                "INFO - Decoding: 300 cycles\n"
                "INFO - Number of samples: 16000\n"
                "INFO - Votes cast: 10 / 5 / 2 / 8\n"
                "INFO - Saved Profile for later use\n",
                "a|NPU ACTIVE|cycles 1 5 5 5\n", 0);
}

Test(arm_reports, an_interrupted_line_costs_only_itself)
{
    const char *line = "INFO - NPU IDLE cycles: 1234";
    for (int at = 1; at < (int)strlen(line); at++) {
        const char *log = format("INFO - Profile for a:\nINFO - NPU ACTIVE cycles: 7\n"
                                 "%.*sWARN - late frame\n%s\nINFO - NPU TOTAL cycles: 1241\n",
                                 at, line, line + at);
        bool is_only_tag_hit = at <= (int)strlen("INFO - ");
        expect_rows(log,
                    format("a|NPU ACTIVE|cycles 1 7 7 7\n%sa|NPU TOTAL|cycles 1 1241 1241 1241\n",
                           is_only_tag_hit ? "a|NPU IDLE|cycles 1 1234 1234 1234\n" : ""),
                    !is_only_tag_hit);
    }
}

Test(arm_reports, a_cut_at_any_byte_gives_only_true_rows_or_a_warning)
{
    spf_text whole = dialects();
    size_t first_figure = (size_t)(strstr(whole.data, "\tIdle") - whole.data);
    size_t length_before = 0;
    for (size_t length = first_figure; length <= whole.length; length++) {
        const char *path = write_scratch("cut.log", (spf_text){whole.data, length});
        spf_trace *trace = load_file(path);
        const char *rows = dump_profile(trace);
        bool is_in_doubt = diagnostic_count(trace, "profile_line_unended") > 0;
        cr_assert(!is_in_doubt || spf_is_digit(whole.data[length - 1]));
        cr_assert(is_in_doubt || strncmp(rows, dialect_rows, strlen(rows)) == 0, "at %zu:\n%s",
                  length, rows);
        if (whole.data[length - 1] == '\n') {
            cr_assert(strlen(rows) >= length_before);
            length_before = strlen(rows);
        }
    }
    cr_expect(length_before == strlen(dialect_rows));
}

Test(arm_reports, a_last_number_with_no_line_end_counts_unless_provably_cut)
{
    const char *start = "Profile for a:\nNPU ACTIVE cycles: 900\nNPU IDLE cycles: 15";
    spf_trace *doubtful = load_text(start);
    expect_text(dump_profile(doubtful), dump_profile(load_text(format("%s\n", start))));
    cr_expect(!strstr(dump_profile(load_text(format("%s\nNPU TOTAL cycles: 91", start))), "TOTAL"));
    expect_contains(diagnostic_place(doubtful, "profile_line_unended"), ":3");
    expect_contains(dump_profile(load_text(format("%s\nNPU TOTAL cycles: 915", start))),
                    "NPU TOTAL|cycles 1 915");
    expect_rows("Profile for a:\nNumber of samples: 4\nNPU ACTIVE cycles: 3600 / 900 / 880 / 930",
                "a|NPU ACTIVE|cycles 4 3600 880 930\n", 0);
}

Test(arm_reports, works_out_a_lost_number_of_samples)
{
    expect_rows("INFO - Profile for a:\n"
                "INFO - Number of samples: 1WARN - late\n"
                "2\n"
                "INFO - Total / Avg./ Min / Max\n"
                "INFO - NPU IDLE cycles: 0 / 0 / 0 / 0\n"
                "INFO - NPU ACTIVE cycles: 10800 / 900 / 880 / 930\n",
                "a|NPU IDLE|cycles 12 0 0 0\na|NPU ACTIVE|cycles 12 10800 880 930\n", 1);
}

Test(arm_reports, skips_a_line_that_has_lost_a_digit)
{
    expect_rows("Profile for a:\nNumber of samples: 4\n"
                "NPU ACTIVE cycles: 3600 / 90 / 88 / 930\n"
                "NPU IDLE cycles: 400 / 100 / 90 / 11\n"
                "NPU TOTAL cycles: 4000 / 1000 / 990 / 1020\n",
                "a|NPU TOTAL|cycles 4 4000 990 1020\n", 2);
}

Test(arm_reports, figures_with_a_lost_heading_do_not_join_the_region_before)
{
    expect_rows("INFO - Profile for a:\nINFO - NPU ACTIVE: 1 cycles\n"
                "INFO - Profile for WARN - late\nb:\nINFO - NPU ACTIVE: 2 cycles\n"
                "INFO - NPU ACTIVE: 4 cycles\n",
                "a|NPU ACTIVE|cycles 1 1 1 1\n|NPU ACTIVE|cycles 2 6 2 4\n", 1);
}

Test(arm_reports, leaves_out_an_extreme_that_the_first_profiler_wrapped)
{
    spf_trace *trace = load_text("Profile for a: \n\tSamples: 2\n"
                                 "\tIdle NPU cycles: 12 / 6 / 5 / 18446744073709551600\n");
    expect_text(dump_profile(trace), "a|NPU IDLE|cycles 2 12 5 -\n");
    cr_expect(diagnostic_count(trace, "profile_extreme_impossible") == 1);
}

Test(arm_reports, lays_regions_end_to_end_at_the_given_rate)
{
    spf_trace *trace = load_at_rate(dialects().data, 1000000);
    expect_contains(dump_spans(trace),
                    "0 1000000 1000000 d0 1/1 first {samples=1, NPU ACTIVE cycles=900, "
                    "NPU IDLE cycles=100, CPU ACTIVE cycles=70, Time ms=3}\n"
                    "1000000 115697483000 115697483000 d0 1/1 first-full {samples=4, ");
    expect_contains(dump_spans(trace), "\n115698483000 800000 800000 d0 1/1 april {NPU AXI0");
    expect_contains(dump_spans(trace), "\n115703283000 2000000 2000000 d0 1/1 later {");
    cr_expect(diagnostic_count(trace, "clock_rate_unknown") == 0);
}

Test(arm_reports, without_a_rate_lays_out_only_what_has_a_time)
{
    spf_trace *trace = load_text("Profile for a:\nNPU TOTAL: 5 cycles\n"
                                 "Profile for b:\nNPU TOTAL: 5 cycles\nTime ms: 2\n");
    expect_text(dump_spans(trace), "0 2000000 2000000 d0 1/1 b {NPU TOTAL cycles=5, Time ms=2}\n");
    cr_expect(diagnostic_count(trace, "clock_rate_unknown") == 1);
}

Test(arm_reports, reads_the_logs_of_the_kit)
{
    static const struct {
        const char *name;
        const char *rows;
    } logs[] = {
        {"2021-03-anomaly-detection", "Inference|NPU ACTIVE|cycles 13 14053102 1080718 1081332\n"
                                      "Inference|NPU IDLE|cycles 13 8056 232 1032\n"},
        {"2021-03-asr-two-regions", "pre-processing|NPU IDLE|cycles 2 12 6 6\n"
                                    "Inference|NPU ACTIVE|cycles 2 57848640 28924298 28924342\n"},
        {"2021-03-inference-runner", "Inference|NPU IDLE|cycles 1 196 196 196\n"},
        {"2021-03-kws-asr", "Inference|NPU ACTIVE|cycles 3 57849482 0 28924742\n"},
        {"2021-03-no-heading-cpu",
         "\n|CPU ACTIVE|cycles 1 993553 993553 993553\n|Time|ms 1 210 210 210\n"},
        {"2021-03-no-heading", "\n|NPU IDLE|cycles 1 702 702 702\n"},
        {"2021-04-asr", "Inference|NPU TOTAL|cycles 1 28451172 28451172 28451172\n"},
        {"2021-08-fpga-cpu-time", "Inference|CPU ACTIVE|cycles 1 993553 993553 993553\n"},
        {"2025-kws-asr", "Inference|NPU IDLE|cycles 2 700 342 358\n"},
        {"2025-noise-reduction", "|NPU AXI1_RD_DATA_BEAT_RECEIVED|beats 1 13911 13911 13911\n"},
        {"alif-kws-value-then-unit", "Inference|NPU TOTAL|cycles 1 405608 405608 405608\n"},
    };
    for (size_t i = 0; i < SPF_COUNT(logs); i++) {
        spf_trace *trace = load_file(shared_path(format("corpus/mlek/%s.log", logs[i].name)));
        expect_contains(dump_profile(trace), logs[i].rows);
        cr_expect(damage_count(trace) == 0, "%s", logs[i].name);
    }
}

Test(arm_reports, garbled_logs_load_and_never_give_a_row_with_no_samples)
{
    static const char bytes[] = "0123456789/:;\" \n\r\x1B@e.-\xFF";
    spf_text dump = read_file(fixture_path("arm/recorder-version-1.log"));
    const char *clean = format("%s%s", dialects().data, dump.data);
    uint64_t seed = 11;
    for (int round = 0; round < 100; round++) {
        char *log = strdup(clean);
        cr_assert(log != NULL);
        for (int i = 0; i < 150; i++)
            log[random_below(&seed, strlen(clean))] = bytes[random_below(&seed, sizeof bytes - 1)];
        spf_trace *trace = load_at_rate(log, 1 + random_below(&seed, 1000));
        free(log);
        cr_expect(damage_count(trace) > 1);
        cr_expect(!strstr(dump_profile(trace), "|cycles 0 "));
    }
}
