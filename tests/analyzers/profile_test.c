#include "spanfold/profile.h"

#include "readers/arm/profiles.h"
#include "spanfold/text.h"

#define COLUMNS "region,counter,unit,samples,total,mean,min,max,npu_utilisation_percent,basis"

static const char *csv_of(const char *log, const char *options)
{
    write_scratch("a.log", spf_text_of(log));
    shell_result result = run_shell("spanfold profile a.log --to csv %s | tr -d '\\r'", options);
    cr_expect(!strstr(result.err, "clock"), "%s", result.err);
    return result.out;
}

static const char two_reports[] = "Profile for a:\nNumber of samples: 3\n"
                                  "NPU ACTIVE cycles: 300 / 100 / 90 / 120\n"
                                  "NPU TOTAL cycles: 600 / 200 / 200 / 200\n"
                                  "Profile for b:\nCPU TOTAL: 7 cycles\n"
                                  "Profile for a:\nNumber of samples: 1\n"
                                  "NPU ACTIVE cycles: 450 / 450 / 450 / 450\n"
                                  "NPU TOTAL cycles: 600 / 600 / 600 / 600\n"
                                  "NPU READS beats: 2 / 2 / 2 / 2\n";

Test(profile, weights_reports_by_their_samples)
{
    expect_text(csv_of(two_reports, ""),
                COLUMNS "\n"
                        "a,NPU ACTIVE,cycles,4,750,187.5,90,450,62.5,samples\n"
                        "a,NPU TOTAL,cycles,4,1200,300,200,600,,samples\n"
                        "a,NPU READS,beats,1,2,2,2,2,,samples\n"
                        "b,CPU TOTAL,cycles,1,7,7,7,7,,means\n");
}

Test(profile, combines_logs_and_picks_regions_by_name)
{
    expect_text(csv_of(two_reports, "a.log --name '^b$'"),
                COLUMNS "\nb,CPU TOTAL,cycles,2,14,7,7,7,,means\n");
}

Test(profile, a_clock_rate_adds_times_to_cycles)
{
    const char *csv = csv_of(two_reports, "--clock-hz 25MHz");
    expect_contains(csv, COLUMNS ",total_ns,mean_ns,min_ns,max_ns\n");
    expect_contains(csv, "62.5,samples,30000,7500,3600,18000\n");
    expect_contains(csv, "beats,1,2,2,2,2,,samples,,,,\n");
}

Test(profile, utilisation_comes_from_reports_that_have_both_counts)
{
    expect_contains(csv_of("Profile for a:\nNPU ACTIVE: 30 cycles\nNPU IDLE: 10 cycles\n"
                           "Profile for a:\nNPU ACTIVE: 50 cycles\n",
                           ""),
                    "a,NPU ACTIVE,cycles,2,80,40,30,50,75");
}

Test(profile, is_exact_to_64_bits_and_says_when_that_is_too_few)
{
    const char *log = "Profile for a:\nNPU TOTAL: 9223372036854775807 cycles\n"
                      "Profile for a:\nNPU TOTAL: 9223372036854775805 cycles\n";
    expect_contains(csv_of(log, ""), ",2,18446744073709551612,9223372036854775806,"
                                     "9223372036854775805,9223372036854775807,");
    spf_trace *trace = load_text(format("%sProfile for a:\nNPU TOTAL: 4 cycles\n", log));
    expect_text(dump_profile(trace), "a|NPU TOTAL|cycles 3 - 4 9223372036854775807\n");
    cr_expect(diagnostic_count(trace, "profile_total_too_large") == 1);
}

Test(profile, warns_if_the_first_profiler_may_have_kept_its_samples)
{
    const char *log = "Profile for a: \n\tActive NPU cycles: %d\n"
                      "Profile for a: \n\tSamples: 2\n\tActive NPU cycles: 30 / 15 / 10 / 20\n";
    for (int first = 9; first <= 10; first++) {
        spf_trace *trace = load_text(format(log, first));
        expect_contains(dump_profile(trace), format("cycles 3 %d ", 30 + first));
        cr_expect(diagnostic_count(trace, "profile_may_repeat_samples") == (first == 10));
    }
}

Test(profile, refuses_a_capture_with_no_report_and_filters_that_cannot_apply)
{
    const char *other = fixture_path("nnapi/rules/baseline.txt");
    cr_expect(!spf_trace_has_profile(load_file(other)));
    shell_result result = run_shell("spanfold profile '%s'", other);
    cr_expect(result.status == 1);
    expect_contains(result.err, "no profiler report");
    result = run_shell("spanfold profile '%s' --start 1s", fixture_path("arm/dialects.log"));
    cr_expect(result.status == 2);
    expect_contains(result.err, "only --name applies");
}

Test(profile, parses_clock_rates)
{
    static const char *const good[] = {"25000000", "25e6",   "2.5E7",    "25MHz",  "25 mhz",
                                       "25M",      "25000k", "0.025GHz", "25e6 Hz"};
    static const char *const bad[] = {"", "0", "-5", "0.1", "MHz", "25MB", "1e30", "25MHz!"};
    uint64_t hertz;
    for (size_t i = 0; i < SPF_COUNT(good); i++)
        cr_expect(spf_parse_frequency(good[i], &hertz) && hertz == 25000000, "%s", good[i]);
    for (size_t i = 0; i < SPF_COUNT(bad); i++)
        cr_expect(!spf_parse_frequency(bad[i], &hertz), "%s", bad[i]);
}
