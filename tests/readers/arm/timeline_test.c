#include "readers/arm/profiles.h"

#define HEAD(events) \
    "@spanfold1 timeline events=" #events " dropped=0;\n@spanfold1 counter 0 \"T c\"\n"

/* The fixture is a stored dump. It must open in every release, so it is never made again. */
Test(arm_timeline, reads_a_dump_of_version_1)
{
    spf_trace *trace = load_file(fixture_path("arm/recorder-version-1.log"));
    cr_expect(trace->spans.count == 44);
    cr_expect(diagnostic_count(trace, "timeline_events_dropped") == 1);
    cr_expect(damage_count(trace) == 1);
    expect_contains(
        dump_spans(trace),
        "21281 76636375 27281 d0 1/1 Frame {CPU TOTAL cycles=2452364, NPU TOTAL cycles=1650000, ");
    expect_contains(dump_profile(trace), "Convolution|NPU IDLE|cycles 9 630000 50000 90000\n");
}

Test(arm_timeline, rounds_ends_so_that_spans_still_nest)
{
    spf_trace *trace = load_text(HEAD(3) "@spanfold1 span 3 0 0 2 \"outer\"\n"
                                         "@spanfold1 span 3 1 1 1 \"in \"ner\"\"\n"
                                         "@spanfold1 span 3 1 2 0 \"last\"\n");
    expect_text(dump_spans(trace), "0 666666667 333333333 d0 1/1 outer {T c=2}\n"
                                   "333333333 333333334 333333334 d1 1/1 in \"ner\" {T c=1}\n"
                                   "666666667 0 0 d1 1/1 last {T c=0}\n");
}

Test(arm_timeline, a_given_rate_supplies_or_replaces_the_recorded_one)
{
    const char *unknown = HEAD(1) "@spanfold1 span 0 0 4 2 \"a\"\n";
    const char *known = HEAD(1) "@spanfold1 span 5 0 4 2 \"a\"\n";
    spf_trace *trace = load_text(unknown);
    cr_expect(trace->spans.count == 0 && diagnostic_count(trace, "clock_rate_unknown") == 1);
    expect_text(dump_spans(load_at_rate(unknown, 1000000)), "4000 2000 2000 d0 1/1 a {T c=2}\n");
    expect_text(dump_spans(load_at_rate(known, 1000000)), "4000 2000 2000 d0 1/1 a {T c=2}\n");
}

Test(arm_timeline, a_damaged_line_costs_only_itself)
{
    spf_trace *trace = load_text("@spanfold1 timeline events=5 dropped=0;\n"
                                 "@spanfold1 counter 0 \"T WARN - late\n"
                                 "[12:00] @spanfold1 span 1000000000 0 0 5 \"a\"\n"
                                 "@spanfold1 span 1000000000 0 1WARN - late\n"
                                 "0 5 \"b\"\n"
                                 "@spanfold1 span 1000000000 0 20 5 \"c\"\n"
                                 "@spanfold1 span 1000000000 0 30 5 \"d");
    expect_text(dump_spans(trace), "0 5 5 d0 1/1 a {counter 0=5}\n20 5 5 d0 1/1 c {counter 0=5}\n");
    cr_expect(diagnostic_count(trace, "profile_line_garbled") == 3);
    cr_expect(diagnostic_count(trace, "timeline_lines_missing") == 1);
}

Test(arm_timeline, what_follows_a_restart_comes_after_what_came_before)
{
    const char *run = HEAD(2) "@spanfold1 span 1000000000 0 10 5 \"a\"\n"
                              "@spanfold1 span 1000000000 1 11 2 \"b\"\n";
    spf_trace *trace = load_text(format("%s%s", run, run));
    expect_text(dump_spans(trace), "10 5 3 d0 1/1 a {T c=5}\n11 2 2 d1 1/1 b {T c=2}\n"
                                   "25 5 3 d0 1/1 a {T c=5}\n26 2 2 d1 1/1 b {T c=2}\n");
    cr_expect(diagnostic_count(trace, "timeline_restarted") == 1);
}

Test(arm_timeline, a_later_version_is_named_and_its_reports_are_read)
{
    spf_trace *trace = load_text("@spanfold2 span ???\nProfile for a:\nNPU TOTAL: 5 cycles\n");
    cr_expect(diagnostic_count(trace, "timeline_version_unknown") == 1);
    expect_text(dump_profile(trace), "a|NPU TOTAL|cycles 1 5 5 5\n");
}
