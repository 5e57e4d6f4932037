#include "command/captures.h"

#define OURS "spanfold convert %s --to csv | grep 'spanfold: ' | cut -d, -f1,2,5,9,11"

static const char *findings_in(const char *file)
{
    return output_of(format(OURS, file));
}

static void write_job(void)
{
    /* clang-format off */
    write_events("in.json",
        SPAN("step", 10, 40) "," SPAN("conv", 12, 10) "," SPAN("conv inner", 13, 2) ","
        SPAN("conv", 30, 15) "," SPAN("step", 60, 20) "," SPAN("conv", 61, 3) ","
        SPAN("conv", 70, 4) ","
        "{'ph':'s','pid':1,'tid':2,'id':1,'cat':'c','name':'f','ts':31},"
        "{'ph':'f','bp':'e','pid':1,'tid':2,'id':1,'cat':'c','name':'f','ts':71}");
    /* clang-format on */
    write_scratch("r.ini", SPF_TEXT("layers = App, Lib\nrun = ^step\n[App/Step]\nname = ^step\n"
                                    "[Lib/Conv]\nname = ^conv\n"));
    write_scratch("m.csv", SPF_TEXT("ts_ns,dur_ns,name,track,pid\n20000,9000,first,,\n"
                                    "25000,9000,crossing,,\n40000,,moment,mine,1\n"));
}

#define ANNOTATE "spanfold annotate --rules r.ini --marks m.csv "

Test(annotate, draws_runs_phases_slowest_and_marks_in_every_format)
{
    write_job();
    const char *const outputs[] = {"o.json", "o.pftrace", "o.pftrace.gz", "o.txt", "o.html"};
    for (size_t i = 0; i < SPF_COUNT(outputs); i++) {
        output_of(format(ANNOTATE "in.json -o %s", outputs[i]));
        expect_text(output_of(format(OURS " | sed 's/,0,spanfold/,,spanfold/' | LC_ALL=C sort",
                                     outputs[i])),
                    "10000,40000,1,spanfold: Thread 2 / 1 App,App/Step\n"
                    "10000,40000,1,spanfold: slowest,#1 slowest App/Step\n"
                    "10000,50000,,spanfold: runs,Run 1: step\n"
                    "12000,10000,1,spanfold: Thread 2 / 2 Lib,Lib/Conv\n"
                    "12000,10000,1,spanfold: slowest,#2 slowest Lib/Conv\n"
                    "20000,9000,,spanfold: marks,first\n"
                    "25000,9000,,spanfold: marks,crossing\n"
                    "30000,15000,1,spanfold: Thread 2 / 2 Lib,Lib/Conv\n"
                    "30000,15000,1,spanfold: slowest,#1 slowest Lib/Conv\n"
                    "40000,0,1,spanfold: mine,moment\n"
                    "60000,20000,,spanfold: runs,Run 2: step\n"
                    "60000,20000,1,spanfold: Thread 2 / 1 App,App/Step\n"
                    "60000,20000,1,spanfold: slowest,#2 slowest App/Step\n"
                    "61000,3000,1,spanfold: Thread 2 / 2 Lib,Lib/Conv\n"
                    "70000,4000,1,spanfold: Thread 2 / 2 Lib,Lib/Conv\n"
                    "70000,4000,1,spanfold: slowest,#3 slowest Lib/Conv\n");
    }
}

Test(annotate, a_copy_gets_the_findings_of_a_conversion)
{
    write_job();
    output_of("spanfold convert in.json -o in.pftrace && " ANNOTATE "in.json -o converted.json && "
              "cat in.pftrace | gzip | " ANNOTATE "- -o copied.pftrace");
    expect_text(findings_in("copied.pftrace"), findings_in("converted.json"));
    cr_expect(spf_starts_with(read_file(scratch_path("copied.pftrace")),
                              read_file(scratch_path("in.pftrace"))));
}

Test(annotate, analyses_and_flows_are_as_before)
{
    write_job();
    output_of(ANNOTATE "in.json -o o.json && " ANNOTATE "in.json -o o.pftrace");
    const char *const jobs[] = {"stats", "phases --rules r.ini", "convert --table flows"};
    for (size_t i = 0; i < SPF_COUNT(jobs); i++) {
        const char *before = output_of(format("spanfold %s in.json --to csv", jobs[i]));
        expect_contains(before, "onv");
        expect_text(output_of(format("spanfold %s o.json --to csv", jobs[i])), before);
        expect_text(output_of(format("spanfold %s o.pftrace --to csv", jobs[i])), before);
    }
}

Test(annotate, again_replaces_whatever_the_file_went_through)
{
    write_job();
    write_scratch("new.csv", SPF_TEXT("ts_ns,dur_ns,name\n15000,5,new\n"));
    const char *own = output_of("spanfold stats in.json --to csv");
    output_of("spanfold convert in.json -o in.pftrace && " ANNOTATE "in.pftrace -o a.pftrace && "
              "spanfold convert a.pftrace -o b.json && spanfold convert b.json -o c.pftrace && "
              "spanfold convert a.pftrace -o d.pftrace && spanfold convert a.pftrace -o e.txt");
    const char *const inputs[] = {"a.pftrace", "b.json", "c.pftrace", "d.pftrace", "e.txt"};
    for (size_t i = 0; i < 2 * SPF_COUNT(inputs); i++) {
        const char *output = i % 2 ? "o.json" : "o.pftrace";
        output_of(format("spanfold annotate %s --marks new.csv -o %s", inputs[i / 2], output));
        expect_text(findings_in(output), "15000,5,,spanfold: marks,new\n");
        expect_text(output_of(format("spanfold stats %s --to csv", output)), own);
    }
}

Test(annotate, many_marks_in_any_order_at_any_thread_count)
{
    write_events("in.json", SPAN("a", 0, 100000));
    spf_buffer marks = {0};
    uint64_t seed = 1;
    spf_buffer_printf(&marks, "ts_ns,dur_ns,name\n");
    for (int i = 0; i < 20000; i++)
        spf_buffer_printf(&marks, "%d,%d,m%d\n", (int)random_below(&seed, 100000) * 1000,
                          (int)random_below(&seed, 20) * 1000, i);
    /* Deeper than Perfetto stacks spans. */
    for (int i = 0; i < 600; i++)
        spf_buffer_printf(&marks, "%d,%d,deep\n", 200000000 + i, 2000 - 2 * i);
    write_scratch("m.csv", spf_buffer_text(&marks));
    spf_buffer_free(&marks);
    output_of("spanfold convert in.json -o in.pftrace && tail -n +2 m.csv | sort > wanted");
    const char *const inputs[] = {"in.json", "in.pftrace"};
    for (size_t i = 0; i < SPF_COUNT(inputs); i++)
        output_of(format(
            "for n in 1 4; do spanfold annotate %s --marks m.csv --threads $n -o "
            "$n.pftrace; done && cmp 1.pftrace 4.pftrace && " OURS
            " | grep -v 'time recorded' | tr -d '\\r' | cut -d, -f1,2,5 | sort | cmp - wanted",
            inputs[i], "1.pftrace"));
}

Test(annotate, takes_our_own_table_as_marks)
{
    write_events("in.json", SPAN("=a", 10, 40) "," SPAN("b", 12, 10));
    output_of("spanfold convert in.json -o m.csv && "
              "spanfold annotate in.json --marks m.csv -o o.json");
    expect_text(findings_in("o.json"),
                "10000,40000,1,spanfold: marks,'=a\n12000,10000,1,spanfold: marks,b\n");
}

Test(annotate, draws_late_frames)
{
    write_events("in.json", SPAN("Choreographer#doFrame", 0, 9000) "," SPAN("Choreographer#doFrame",
                                                                            20000, 30000));
    write_scratch("r.ini", SPF_TEXT("layers = A\n[A/B]\nname = ^none\n"));
    output_of("spanfold annotate in.json --rules r.ini -o o.json");
    expect_text(findings_in("o.json"), "20000000,30000000,1,spanfold: late frames,Late frame\n");
    expect_contains(
        run_shell("spanfold annotate in.json --rules r.ini --target-fps 120 -o o.json").err,
        "added 2 late frames");
}

Test(annotate, draws_nnapi)
{
    output_of(format("spanfold annotate %s --rules nnapi -o o.json",
                     fixture_path("nnapi/android9-cpu.txt")));
    expect_contains(findings_in("o.json"), "Runtime/Compilation");
    expect_text(
        output_of("spanfold nnapi o.json --to csv"),
        output_of(format("spanfold nnapi %s --to csv", fixture_path("nnapi/android9-cpu.txt"))));
}

Test(annotate, a_mark_before_the_capture_moves_no_window)
{
    write_events("in.json", SPAN("a", 100, 10) "," SPAN("b", 120, 10));
    write_scratch("m.csv", SPF_TEXT("ts_ns,dur_ns,name\n5,1,early\n"));
    const char *window = "--start 5us --end 22us --to csv | sed 1d | cut -d, -f1,3";
    output_of("spanfold annotate in.json --marks m.csv -o o.json && "
              "spanfold annotate o.json --marks m.csv -o o.pftrace");
    expect_text(output_of(format("spanfold stats o.json %s", window)), "a,5000\nb,2000\n");
    expect_text(output_of(format("spanfold stats o.pftrace %s", window)), "a,5000\nb,2000\n");
}

Test(annotate, a_mark_after_the_capture_changes_no_figure)
{
    const char *capture = fixture_path("nnapi/android9-cpu.txt");
    write_scratch("m.csv", SPF_TEXT("ts_ns,dur_ns,name\n9000000000000,1,late\n"));
    output_of(format("head -n 200 %s >in.txt && spanfold annotate in.txt --marks m.csv -o o.json",
                     capture));
    expect_text(output_of("spanfold nnapi o.json --to csv"),
                output_of("spanfold nnapi in.txt --to csv"));
}

Test(annotate, marks_outside_the_capture_change_no_table_without_spans)
{
    write_scratch(
        "in.txt",
        SPF_TEXT(
            "b-8 (8) [000] 1.0: sched_switch: prev_comm=b prev_pid=8 prev_prio=1 prev_state=S ==> "
            "next_comm=a next_pid=7 next_prio=1\n"
            "a-7 (7) [000] 1.1: tracing_mark_write: C|7|n|5\n"
            "a-7 (7) [000] 1.5: tracing_mark_write: C|7|n|9\n"
            "a-7 (7) [000] 2.0: sched_switch: prev_comm=a prev_pid=7 prev_prio=1 prev_state=S ==> "
            "next_comm=b next_pid=8 next_prio=1\n"));
    write_scratch("m.csv", SPF_TEXT("ts_ns,dur_ns,name\n5000,0,early\n9000000000,1,late\n"));
    const char *tables = "for t in sched counters 'counters --start 200ms'; do "
                         "spanfold stats -q --to csv --table $t";
    const char *clean = output_of(format("%s in.txt; done", tables));
    expect_contains(clean, ",1000000000,100,");
    output_of("spanfold convert in.txt -o in.pftrace");
    const char *const jobs[][2] = {{"txt", "json"},
                                   {"txt", "txt"},
                                   {"txt", "html"},
                                   {"txt", "pftrace"},
                                   {"pftrace", "pftrace"}};
    for (size_t i = 0; i < SPF_COUNT(jobs); i++) {
        output_of(format("spanfold annotate in.%s --marks m.csv -o o.%s", jobs[i][0], jobs[i][1]));
        expect_text(output_of(format("%s o.%s; done", tables, jobs[i][1])), clean);
    }
}

Test(annotate, says_what_is_amiss)
{
    write_job();
    expect_contains(run_shell("spanfold annotate in.json -o o.json").err, "nothing_to_annotate");
    write_scratch("far.csv", SPF_TEXT("ts_ns,dur_ns,name\n20000,1,in\n-5,1,out\n"));
    expect_contains(run_shell("spanfold annotate in.json --marks far.csv -o o.pftrace").err,
                    "mark_outside_capture (1: the first is on line 3)");
    expect_contains(run_shell("spanfold convert in.json -o in.pftrace && "
                              "spanfold annotate in.pftrace --marks far.csv -o o.pftrace")
                        .err,
                    "mark_left_out (1");
    expect_failure("spanfold annotate in.json", 2, "no output given");
    expect_failure("spanfold annotate in.json -o o.csv", 2, "picks no format");
    expect_failure("spanfold annotate - --marks - -o o.json", 2, "both come from standard input");
    expect_failure("spanfold annotate in.json --marks r.ini -o bad.json", 1, "r.ini:1: no column");
    expect_failure("spanfold annotate in.json --marks m.csv --to chrome -o m.csv", 2, "refusing");
    cr_expect_neq(run_shell("test -e bad.json").status, 0);
}
