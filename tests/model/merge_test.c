#include "support/ftrace.h"
#include "support/support.h"

#define SYNC(ns, fields) MARK(1, ns, "trace_event_clock_sync: " fields)

static const spf_trace *merged(const char *first, const char *second, spf_load_options options)
{
    const char *paths[] = {write_scratch("a.txt", spf_text_of(first)),
                           write_scratch("b.txt", spf_text_of(second))};
    options.needs = SPF_NEED_ALL;
    return load_files(paths, 2, &options);
}

static const char *how(const spf_trace *trace)
{
    return spf_trace_source(trace, 1).aligned_by;
}

Test(merge, ids_and_cpus_of_different_machines_do_not_collide)
{
    const spf_trace *trace =
        merged(LINES(MARK(5, 10, "B|4|a"), SWITCH(11, 0, "R", 5)),
               LINES(MARK(5, 12, "B|4|b"), SWITCH(13, 0, "R", 6)), (spf_load_options){0});
    expect_text(dump_spans(trace), "10 - - d0 4/5 a\n12 - - d0 10000004/10000005 b\n");
    expect_text(dump_sched(trace), "11 - cpu 0 5 -\n13 - cpu 1 6 -\n");
    expect_text(spf_trace_string(trace, trace->processes.items[2].labels)->data, "b.txt");
    expect_contains(how(trace), "as recorded");
}

Test(merge, on_one_machine_a_span_may_end_in_the_next_file)
{
    expect_text(dump_spans(merged(LINES(MARK(5, 10, "B|4|a"), MARK(5, 11, "S|4|s|1")),
                                  LINES(MARK(5, 20, "E"), MARK(5, 21, "F|4|s|1")),
                                  (spf_load_options){.one_machine = true})),
                "10 10 10 d0 4/5 a\n11 10 10 d0 4/- <s> s\n");
}

Test(merge, a_shared_sync_mark_aligns)
{
    const spf_trace *trace =
        merged(LINES(SYNC(50, "name=abc"), MARK(2, 55, "I|2|a")),
               LINES(SYNC(10, "name=abc"), MARK(3, 12, "I|3|b")), (spf_load_options){0});
    expect_text(dump_spans(trace), "52 0 0 d0 3/3 b\n55 0 0 d0 2/2 a\n");
    expect_text(how(trace), "a sync mark");
}

Test(merge, wall_clocks_align_different_machines)
{
    const char *first = LINES(SYNC(10, "realtime_ts=1700000000000"), MARK(2, 20, "I|2|a"));
    const char *second = LINES(SYNC(10, "realtime_ts=1700000001000"), MARK(2, 30, "I|2|b"));
    const spf_trace *trace = merged(first, second, (spf_load_options){0});
    expect_text(dump_spans(trace), "20 0 0 d0 2/2 a\n1000000030 0 0 d0 10000002/10000002 b\n");
    expect_text(how(trace), "wall clock time");
    cr_expect_eq(merged(first, second, (spf_load_options){.alignment = SPF_ALIGN_NONE})->end, 30);
}

Test(merge, captures_of_one_boot_share_their_clock_and_ids)
{
    expect_text(
        dump_spans(merged(LINES(SYNC(10, "realtime_ts=1700000000000"), MARK(2, 20, "I|2|a")),
                          LINES(SYNC(25, "realtime_ts=1700000000001"), MARK(2, 30, "I|2|b")),
                          (spf_load_options){0})),
        "20 0 0 d0 2/2 a\n30 0 0 d0 2/2 b\n");
}

#define JSON_FROM(origin, name)                                                               \
    "{" origin                                                                                \
    ",\"traceEvents\":[{\"ph\":\"X\",\"pid\":1,\"tid\":7,\"ts\":1,\"dur\":2,\"name\":\"" name \
    "\"}]}"
#define RANK(name) JSON_FROM("\"baseTimeNanoseconds\":1727743122000000000", name)

Test(merge, ranks_with_one_base_time_stay_apart)
{
    const spf_trace *trace = merged(RANK("a"), RANK("b"), (spf_load_options){0});
    expect_text(dump_spans(trace),
                "1000 2000 2000 d0 1/7 a\n1000 2000 2000 d0 10000001/10000007 b\n");
    expect_text(how(trace), "wall clock time");
    shell_result converted = run_shell("spanfold convert a.txt -o a.pftrace && "
                                       "spanfold convert b.txt -o b.pftrace && "
                                       "spanfold convert a.pftrace b.pftrace --to csv");
    expect_contains(converted.out, "1000,2000,2000,0,10000001,10000007,");
}

Test(merge, programs_that_start_close_together_keep_their_distance)
{
    expect_text(dump_spans(merged(JSON_FROM("\"beginningOfTime\":1700000000000000", "a"),
                                  JSON_FROM("\"beginningOfTime\":1700000000004000", "b"),
                                  (spf_load_options){0})),
                "1000 2000 2000 d0 1/7 a\n4001000 2000 2000 d0 10000001/10000007 b\n");
}

Test(merge, two_kernel_captures_of_the_same_moments_stay_apart)
{
    const char *capture =
        LINES(SYNC(10, "realtime_ts=1700000000000"), MARK(2, 20, "B|2|a"), MARK(2, 30, "E|2"));
    expect_text(dump_spans(merged(capture, capture, (spf_load_options){0})),
                "20 10 10 d0 2/2 a\n20 10 10 d0 10000002/10000002 a\n");
}

/* A budget that is passed would make the load fail, as there is nowhere to spill to. */
Test(merge, many_small_captures_share_their_segments)
{
    const char *paths[500];
    for (size_t i = 0; i < SPF_COUNT(paths); i++)
        paths[i] =
            write_scratch(format("%zu.txt", i), spf_text_of(format(MARK(2, 20, "I|2|f%zu"), i)));
    setenv("TMPDIR", scratch_path("absent"), 1);
    spf_load_options options = {.needs = SPF_NEED_ALL, .memory = 48 << 20};
    cr_expect_eq(load_files(paths, SPF_COUNT(paths), &options)->spans.count, SPF_COUNT(paths));
}

Test(merge, starts_and_offsets_align_on_request)
{
    const char *first = MARK(2, 50, "I|2|a");
    const char *second = LINES(MARK(3, 10, "I|3|b"), MARK(3, 15, "I|3|c"));
    expect_text(dump_spans(merged(first, second, (spf_load_options){.alignment = SPF_ALIGN_START})),
                "50 0 0 d0 2/2 a\n50 0 0 d0 3/3 b\n55 0 0 d0 3/3 c\n");
    expect_text(
        dump_spans(merged(first, second, (spf_load_options){.offsets_ns = (int64_t[]){0, 38}})),
        "48 0 0 d0 3/3 b\n50 0 0 d0 2/2 a\n53 0 0 d0 3/3 c\n");
}
