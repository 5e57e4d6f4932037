#include "analyzers/nnapi/results.h"

static const char *const small = "7/7: 0 [NN_LA_PO]model \"a\", 1 [NN_LR_PP]f, 3.001, 10";

Test(nnapi_report, csv_has_exact_times_for_each_layer_and_phase)
{
    write_marks(small);
    shell_result run = run_shell("spanfold nnapi marks.txt -o x.csv && tr -d '\\r' < x.csv");
    cr_expect(spf_starts_with(spf_text_of(run.out),
                              SPF_TEXT("run,name,layer,phase,total_ns,self_ns,pid,incomplete\n")));
    expect_contains(run.out, "\n1,\"model \"\"a\"\"\",Application,Overall,10000000,7999000,7,0\n");
    expect_contains(run.out, ",Runtime,Preparation,2001000,2001000,7,0\n");
    expect_contains(run.out, ",Application,Preparation,,,7,0\n");
    expect_text(run_shell("grep -c . x.csv").out, "51\n");
}

Test(nnapi_report, csv_has_warmup_and_benchmark_where_both_ran)
{
    const char *path = fixture_path("nnapi/rules/warmup-and-benchmark.txt");
    shell_result run = run_shell("spanfold nnapi '%s' --to csv", path);
    expect_contains(run.out, ",Runtime,Warmup Execution,2000000,2000000,");
    expect_contains(run.out, ",Runtime,Benchmark Execution,32000000,32000000,");
}

Test(nnapi_report, only_the_json_flag_gives_the_shape_of_aosp)
{
    write_marks(small);
    expect_contains(run_shell("spanfold nnapi marks.txt -o x.json && cat x.json").out,
                    "\"total_ns\"");
    expect_contains(run_shell("spanfold nnapi marks.txt --json -o x.json && cat x.json").out,
                    "\"starting_mark\": \"B|7|[NN_LA_PO]model \\\"a\\\"\",\n");
}

Test(nnapi_report, flags_that_rows_cannot_honour_are_refused)
{
    write_marks(small);
    shell_result run = run_shell("spanfold nnapi marks.txt --per-execution --to csv");
    cr_expect(run.status == 2);
    expect_contains(run.err, "--per-execution");
    cr_expect(run_shell("spanfold nnapi marks.txt --json -o x.csv").status == 2);
}

Test(nnapi_report, a_capture_without_marks_gets_a_message)
{
    write_marks("1/1: 0 draw, 1 HIDL::IMapper::importBuffer::passthrough, 2, 3\n"
                "2/2: 0 HIDL::IDevice::setMicMute::server, 1");
    shell_result run = run_shell("spanfold nnapi marks.txt");
    cr_expect(run.status == 1);
    expect_text(run.out, "");
    expect_contains(run.err, "marks.txt: no NNAPI marks");
}

Test(nnapi_report, driver_calls_alone_are_enough)
{
    results found = analyze_marks("2/2: 0 HIDL::IDevice::prepareModel::server, 4");
    expect_ms(found, "0.times.PC.LD", 4);
    expect_contains(found.diagnostics, "nnapi_no_runtime_marks");
}

Test(nnapi_report, five_flag_characters_and_a_wide_legend_are_read)
{
    const char *path = write_scratch(
        "new.txt",
        SPF_TEXT(
            "# tracer: nop\n"
            "#           TASK-PID       TGID    CPU#  |||||  TIMESTAMP  FUNCTION\n"
            "   app-10   (     10) [001] .....  5.001000: tracing_mark_write: B|10|[NN_LR_PP]f\n"
            "   app-10   (     10) [001] .....  5.004000: tracing_mark_write: E|10\n"));
    expect_ms(analyze_file(path, ""), "0.times.PP.LR", 3);
}

Test(nnapi_report, any_format_gives_the_same_report)
{
    shell_result run = run_shell("spanfold nnapi '%s' --json > text.out &&"
                                 "for file in x.pftrace x.json; do"
                                 "  spanfold convert '%s' -o $file &&"
                                 "  spanfold nnapi $file --json | cmp - text.out || exit;"
                                 "done",
                                 fixture_path("nnapi/android10-async.txt"),
                                 fixture_path("nnapi/android10-async.txt"));
    cr_expect(run.status == 0, "%s%s", run.out, run.err);
}
