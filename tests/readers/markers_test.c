#include "support/ftrace.h"
#include "support/support.h"

Test(markers, begins_and_ends_nest_on_their_thread)
{
    const spf_trace *trace =
        load_text(LINES(MARK(5, 05, "E|4"), MARK(5, 10, "B|4|outer|with bar"), MARK(6, 11, "B|4|"),
                        MARK(5, 12, "B|4|inner"), MARK(5, 13, "I|4|tick|ignored"), MARK(5, 15, "E"),
                        MARK(5, 16, "Error: retry"), MARK(5, 20, "E|4|outer")));
    expect_text(dump_spans(trace), "10 10 7 d0 4/5 outer|with bar\n"
                                   "11 - - d0 4/6 [empty slice name]\n"
                                   "12 3 3 d1 4/5 inner\n"
                                   "13 0 0 d2 4/5 tick\n");
    expect_text(dump_events(trace), "16 cpu 0 5 trace_marker {text=Error: retry}\n");
    cr_expect_eq(diagnostic_count(trace, "end_without_begin"), 1);
    cr_expect_eq(diagnostic_count(trace, "span_left_open"), 1);
}

Test(markers, spans_of_no_length_keep_their_place)
{
    expect_text(
        dump_spans(load_text(LINES(MARK(1, 10, "B|1|before"), MARK(1, 10, "E"),
                                   MARK(1, 10, "B|1|long"), MARK(1, 20, "B|1|last"),
                                   MARK(1, 20, "E"), MARK(1, 20, "E"), MARK(1, 20, "I|1|after")))),
        "10 0 0 d0 1/1 before\n10 10 10 d0 1/1 long\n20 0 0 d1 1/1 last\n"
        "20 0 0 d0 1/1 after\n");
}

Test(markers, they_come_under_several_event_names)
{
    cr_expect_eq(load_text(LINES(EVENT(1, 10, "0: I|1|a"), EVENT(1, 11, "print: I|1|b"),
                                 EVENT(1, 12, "print:     tracing_mark_write: I|1|c"),
                                 EVENT(1, 13, "print:     0xffffff8008s: I|1|d"),
                                 EVENT(1, 14, "bprint:    tracing_mark_write: I|1|e"),
                                 EVENT(1, 15, "mali_tracing_mark_write: I|1|f")))
                     ->spans.count,
                 6);
}

Test(markers, counters_belong_to_the_named_process)
{
    expect_text(
        dump_counters(load_text(LINES(MARK(1, 10, "C|9|big|-9007199254740993"),
                                      MARK(1, 11, "C|9|load|1.5"), MARK(1, 12, "C|9|bytes|7|Blob"),
                                      MARK(1, 13, "C|9|a|b|3"), MARK(1, 14, "C|9|ScreenState|2")))),
        "10 big=-9007199254740993 pid 9\n11 load=1.5 pid 9\n12 bytes=7 pid 9\n"
        "13 a|b=3 pid 9\n14 ScreenState=2\n");
}

Test(markers, async_spans_overlap_and_end_on_any_thread)
{
    const spf_trace *trace = load_text(LINES(MARK(1, 10, "S|9|load|1"), MARK(1, 12, "S|9|load|-2"),
                                             MARK(1, 13, "S|9|load|1"), MARK(2, 15, "F|9|load|1"),
                                             MARK(1, 16, "S|9|load|3"), MARK(2, 20, "F|9|load|-2"),
                                             MARK(2, 21, "F|9|load|1")));
    expect_text(dump_spans(trace), "10 5 5 d0 9/- <load> load\n12 8 8 d0 9/- <load> load\n"
                                   "16 - - d0 9/- <load> load\n");
    uint32_t first_lane = SPF_ROW(spf_span, &trace->spans, 0)->track;
    cr_expect_neq(SPF_ROW(spf_span, &trace->spans, 1)->track, first_lane);
    cr_expect_eq(SPF_ROW(spf_span, &trace->spans, 2)->track, first_lane);
    cr_expect_eq(diagnostic_count(trace, "repeated_async_begin"), 1);
}

Test(markers, named_tracks_nest_by_cookie)
{
    expect_text(
        dump_spans(load_text(LINES(MARK(1, 10, "G|9|net|fetch|0"), MARK(1, 12, "G|9|net|dns|0"),
                                   MARK(1, 13, "N|9|net|retry"), MARK(1, 15, "H|9|net|0"),
                                   MARK(1, 20, "H|9|net|fetch|0"), MARK(1, 30, "T|9|net|old|4"),
                                   MARK(1, 31, "U|9|net|old|4")))),
        "10 10 7 d0 9/- <net> fetch\n12 3 3 d1 9/- <net> dns\n13 0 0 d0 9/- <net> retry\n"
        "30 1 1 d0 9/- <net> old\n");
}

Test(markers, a_broken_one_is_damage_and_stays_raw)
{
    const spf_trace *trace =
        load_text(LINES(MARK(1, 10, "B|x|a"), MARK(1, 11, "C|1|n"), MARK(1, 12, "S|1|n|z")));
    cr_expect_eq(diagnostic_count(trace, "marker_unreadable"), 3);
    cr_expect(trace->events.count == 3 && trace->spans.count == 0 && trace->counters.count == 0);
}

Test(markers, the_kernel_knows_a_thread_s_process_best)
{
    expect_text(
        dump_spans(load_text(LINES("a-5 (4) [0] 0.000000010: 0: I|1|in a container\n",
                                   MARK(6, 20, "I|7|first"), MARK(6, 30, "I|8|tid used again")))),
        "10 0 0 d0 4/5 in a container\n20 0 0 d0 7/6 first\n30 0 0 d0 8/6 tid used again\n");
}

Test(markers, kills_are_marked_on_the_victim)
{
    const spf_trace *trace =
        load_text(LINES(MARK(1, 10, "C|1|kill_one_process|77"),
                        MARK(1, 11, "C|1|kill_one_process|0"), MARK(1, 20, "B|1|lmk,88,3,900")));
    expect_contains(dump_spans(trace), "10 0 0 d0 77/- <LMK> mem.lmk\n");
    expect_contains(dump_spans(trace), "20 0 0 d0 88/- <LMK> mem.lmk\n");
    expect_contains(dump_counters(trace), "20 oom_score_adj=900 pid 88\n");
}

Test(markers, a_name_that_is_not_utf8_is_repaired)
{
    expect_text(dump_spans(load_text(MARK(1, 10, "I|1|caf\xE9"))), "10 0 0 d0 1/1 caf�\n");
}
