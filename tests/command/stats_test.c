#include "command/captures.h"

static const char *stats(const char *options, const char *fields)
{
    return output_of(format("spanfold stats in.txt %s -o s.csv && sed 1d s.csv | cut -d, -f%s",
                            options, fields));
}

Test(stats_command, leaves_open_spans_out_and_says_so)
{
    write_kernel_capture();
    shell_result result = run_shell("spanfold stats in.txt --to csv");
    expect_contains(
        result.out,
        "name,count,total_ns,self_ns,mean_ns,min_ns,p50_ns,p90_ns,p95_ns,p99_ns,max_ns\r\n");
    expect_contains(result.err, "open_spans_left_out (1;");
    expect_text(stats("", "1-4"), "frame,1,700000000,200000000\ndraw,1,500000000,500000000\n");
}

Test(stats_command, sorts_and_keeps_the_top)
{
    write_events("in.txt",
                 SPAN("b", 0, 10) "," SPAN("c", 1, 8) "," SPAN("a", 20, 3) "," SPAN("a", 30, 5));
    expect_text(stats("", "1"), "b\nc\na\n");
    expect_text(stats("--sort self", "1"), "c\na\nb\n");
    expect_text(stats("--sort max_ns --reverse", "1"), "a\nc\nb\n");
    expect_text(stats("--sort name --top 2", "1"), "a\nb\n");
    expect_text(stats("--sort count -n 9", "1"), "a\nb\nc\n");
}

Test(stats_command, groups_by_an_arg_of_any_type)
{
    write_events(
        "in.txt",
        SPAN_WITH("a", 0, 1, ",'args':{'k':10}") "," SPAN_WITH(
            "a", 2, 1,
            ",'args':{'k':10.0}") "," SPAN_WITH("a", 4, 1,
                                                ",'args':{'k':'x'}") "," SPAN("a", 6,
                                                                              1) "," SPAN_WITH("a",
                                                                                               8, 1,
                                                                                               ",'"
                                                                                               "arg"
                                                                                               "s':"
                                                                                               "{'"
                                                                                               "k':"
                                                                                               "-2."
                                                                                               "5"
                                                                                               "}"));
    expect_text(stats("--by arg:k --sort arg:k", "1,2"), "-2.5,1\n10,2\nx,1\n,1\n");
}

Test(stats_command, gives_the_time_that_the_thread_ran)
{
    write_kernel_capture();
    expect_text(stats("--cpu-time", "1,12"), "frame,400000000\ndraw,200000000\n");
    write_events("in.txt", SPAN("a", 0, 1));
    expect_text(stats("--cpu-time", "1,12"), "a,\n");
    expect_contains(run_shell("spanfold stats in.txt --cpu-time").err, "no_scheduling");
}

Test(stats_command, gives_cpu_use)
{
    write_kernel_capture();
    expect_text(stats("--table sched", "1-7"),
                "10,10,app,app,2,600000000,60\n20,20,other,other,1,300000000,30\n");
    expect_text(stats("--table sched --by cpu --end 500ms", "1-4"), "0,2,500000000,100\n");
}

Test(stats_command, weights_counters_by_time)
{
    write_kernel_capture();
    expect_text(stats("--table counters", "1-"), "level,10,,2,1000000000,20,10,50,10,50\n");
    expect_text(stats("--table counters --start 500ms", "5,6"), "500000000,30\n");
}

Test(stats_command, a_sum_that_overflows_is_empty_and_reported)
{
    const char *span = "{'ph':'X','pid':1,'name':'a','ts':0,'dur':4000000000000000,'tid':";
    write_events("in.txt", format("%s1},%s2},%s3}", span, span, span));
    expect_text(stats("", "1-5,7"), "a,3,,,,4000000000000000000\n");
    expect_contains(run_shell("spanfold stats in.txt").err, "sum_too_large");
}
