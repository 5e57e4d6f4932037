#include "command/captures.h"

#define SPANS " --to csv | sed 1d | sed 's/cc,bench//' | cut -d, -f11 | tr -d '\\r' | xargs"

static const char *spans(const char *options)
{
    return output_of(format("spanfold convert in.json -q %s" SPANS, options));
}

static void write_steps(void)
{
    write_events("in.json",
                 "{'ph':'X','pid':1,'tid':1,'name':'step 2','cat':'cc,bench','ts':0,'dur':1000},"
                 "{'ph':'X','pid':1,'tid':1,'name':'step','cat':'accel','ts':100000,'dur':1000},"
                 "{'ph':'X','pid':1,'tid':1,'name':'near','ts':110000,'dur':5,'args':{'a':1}},"
                 "{'ph':'X','pid':2,'tid':2,'name':'step','ts':200000,'dur':9000},"
                 "{'ph':'X','pid':1,'tid':1,'name':'beside','ts':205000,'dur':5},"
                 "{'ph':'i','pid':1,'tid':1,'name':'f(','ts':250000},"
                 "{'ph':'X','pid':1,'tid':1,'name':'step','ts':300000,'dur':2000}");
}

Test(cutting, around_prefers_whole_names_and_says_when_it_had_a_choice)
{
    write_steps();
    expect_text(spans("--around step"), "step near\n");
    expect_contains(run_shell("spanfold stats in.json --around step").err, "match 1 of 3 at 0.1");
    expect_text(run_shell("spanfold stats in.json --around step --which 1").err, "");
    expect_text(spans("--around step --margin 9ms"), "step\n");
    expect_text(spans("--around 'p \\d'"), "step 2\n");
    expect_text(spans("--around 'f(' --margin 0"), "f(\n");
    expect_text(spans("--around step --which longest"), "step beside\n");
    expect_text(spans("--around step --which last"), "step\n");
    expect_text(spans("--around step --which all"), "step near step beside f( step\n");
    expect_text(spans("--around step --start 150ms"), "step beside\n");
    expect_text(spans("--around step --pid 2"), "step\n");
    expect_text(spans("--around beside --pid 2"), "step\n");
}

Test(cutting, around_nothing_fails_and_writes_nothing)
{
    write_steps();
    shell_result result =
        run_shell("spanfold convert in.json --around absent -o o.json; echo $?; ls o*");
    expect_text(result.out, "1\n");
    expect_contains(result.err, "no span named 'absent'");
    expect_contains(run_shell("spanfold stats in.json --around step --which 4").err, "only 3");
    cr_expect_eq(run_shell("spanfold stats in.json --margin 1s").status, 2);
}

Test(cutting, around_serves_a_table_that_has_no_spans)
{
    write_kernel_capture();
    expect_text(
        output_of("spanfold convert in.txt --around draw --margin 0 --table counters --to csv"
                  " | cut -d, -f1,3"),
        "ts_ns,value\n1200000000,10\n");
}

Test(cutting, categories_and_whole_lengths_pick_spans)
{
    write_steps();
    expect_text(spans("--category cc"), "step 2 step\n");
    expect_text(spans("--category '^cc$'"), "step 2\n");
    expect_text(spans("--min-dur 2ms"), "step step\n");
    expect_text(output_of("spanfold stats in.json --min-dur 5ms --start 208ms --to csv"
                          " | sed 1d | cut -d, -f1-3"),
                "step,1,1000000\n");
}

Test(cutting, a_span_whose_end_is_uncertain_is_not_judged_by_it)
{
    write_events("in.json", SPAN("lost [uncertain end]", 0,
                                 5) "," SPAN("short", 10, 5) "," SPAN("long", 20, 5000));
    expect_text(spans("--min-dur 1ms"), "lost long\n");
}

static const char *counts_without(const char *dropped)
{
    return output_of(format(
        "spanfold convert in.txt --drop %s -o o.pftrace && for t in spans counters sched wakeups "
        "events; do spanfold convert o.pftrace --table $t --to jsonl | wc -l; done | xargs",
        dropped));
}

Test(cutting, what_is_dropped_goes_and_the_rest_stays)
{
    write_kernel_capture();
    expect_text(counts_without("sched,raw"), "3 2 0 0 0\n");
    expect_text(counts_without("spans --drop counters,wakeups"), "0 0 3 0 1\n");
    expect_text(counts_without("args"), "3 2 3 1 1\n");
    expect_contains(output_of("spanfold convert o.pftrace --table events --to csv"), "sda");
    write_steps();
    expect_text(
        output_of("spanfold convert in.json --drop args --args --to csv | grep -c '\"a\"' || :"),
        "0\n");
    cr_expect_eq(run_shell("spanfold stats in.json --drop sched,").status, 2);
}

Test(cutting, dropping_args_leaves_chrome_events_whole_in_either_format)
{
    write_scratch("in.json",
                  SPF_TEXT("[{\"ph\":\"O\",\"pid\":1,\"tid\":1,\"ts\":1,\"name\":\"heap\","
                           "\"args\":{\"size\":7}}]"));
    output_of("spanfold convert in.json -o in.pftrace");
    for (const char *const *in = (const char *[]){"in.json", "in.pftrace", NULL}; *in; in++) {
        const char *json = output_of(format("spanfold convert %s --drop args --to chrome", *in));
        expect_contains(json, "\"ph\":\"O\"");
        expect_contains(json, "\"size\":7");
    }
}

Test(cutting, a_cut_names_only_the_threads_that_it_uses)
{
    write_steps();
    expect_text(output_of("spanfold convert in.json --end 150ms -o o.pftrace && "
                          "spanfold convert o.pftrace --table threads --to csv | cut -d, -f1"),
                "pid\n1\n");
}

/* Distinct names and args of uneven sizes, inside one long span. */
static void write_many(int count)
{
    output_of(format(
        "awk 'BEGIN { srand(1); print \"[{\\\"ph\\\":\\\"X\\\",\\\"pid\\\":1,\\\"tid\\\":1,"
        "\\\"name\\\":\\\"all\\\",\\\"ts\\\":0,\\\"dur\\\":%d0}\"; for (i = 0; i < %d; i++) "
        "printf \",{\\\"ph\\\":\\\"X\\\",\\\"pid\\\":1,\\\"tid\\\":1,\\\"name\\\":\\\"n%%d\\\","
        "\\\"ts\\\":%%d,\\\"dur\\\":5,\\\"args\\\":{\\\"a\\\":\\\"%%0*d\\\"}}\\n\", rand() * 1e9, "
        "i * 10 + 1, i %% 500 < 20 ? 900 : 1, i; print \"]\" }' > in.json",
        count, count));
}

Test(cutting, parts_keep_to_their_size_and_hold_every_span_in_each_format)
{
    static const char *const endings[] = {"pftrace", "json.gz", "txt", "html.zst"};
    write_many(3000);
    for (size_t i = 0; i < SPF_COUNT(endings); i++) {
        const char *parts = format("o.part*.%s", endings[i]);
        output_of(format("cat in.json | spanfold convert - -q --split 12KB -o o.%s", endings[i]));
        expect_text(output_of(format("find %s -size +12000c", parts)), "");
        expect_text(
            output_of(format("for p in %s; do spanfold convert $p --strict --to csv; done | "
                             "cut -d, -f1,2,11 | sort -u > got; spanfold convert in.json --to "
                             "csv | cut -d, -f1,2,11 | sort -u | cmp - got && "
                             "[ $(find %s -size -6000c | wc -l) -le 1 ] && ls o.part00002.%s",
                             parts, parts, endings[i])),
            format("o.part00002.%s\n", endings[i]));
    }
}

Test(cutting, parts_do_not_depend_on_threads_or_memory)
{
    write_many(3000);
    expect_text(
        output_of("spanfold convert in.json -q --split 30K --threads 1 -o a.json && "
                  "spanfold convert in.json -q --split 30K --threads 4 --memory 1M -o b.json"
                  " && cat a.part* > a && cat b.part* | cmp - a && echo same"),
        "same\n");
}

Test(cutting, a_duration_gives_tables_by_period_and_lists_them)
{
    write_steps();
    expect_contains(output_of("spanfold convert in.json --split 50ms -o o.csv"), "o.part00005.csv");
    expect_text(output_of("for p in o.part*; do sed 1d $p | sed 's/cc,bench//' | cut -d, -f11 | tr "
                          "-d '\\r' | xargs; done"),
                "step 2\nstep near\nstep beside\nf(\nstep\n");
}

Test(cutting, earlier_parts_go_only_once_the_new_ones_are_whole)
{
    write_steps();
    output_of(
        "spanfold convert in.json --split 50ms -o o.json && touch o.part00009.csv o.part7.json");
    cr_expect_eq(run_shell("spanfold convert in.json --split 1s --around absent -o o.json").status,
                 1);
    expect_text(output_of("ls o.part0*.json | wc -l"), "5\n");
    expect_contains(run_shell("spanfold convert o.part00004.json --split 1s -o o.json").err,
                    "refusing to write over the input");
    expect_text(
        output_of("spanfold convert in.json -q --split 1s -o o.json && ls -A | grep -v ^in | "
                  "grep -e ^o -e spanfold- | grep -v ^out | xargs"),
        "o.part00001.json o.part00009.csv o.part7.json\n");
}

Test(cutting, more_parts_than_descriptors_are_all_written)
{
    write_many(100);
    expect_text(output_of("ulimit -n 40; spanfold convert in.json -q --split 10us -o o.json && "
                          "ls o.part* | wc -l"),
                "100\n");
}

Test(cutting, a_moment_that_is_too_large_is_a_part_alone_and_is_reported)
{
    write_events("in.json", format("{'ph':'i','pid':1,'tid':1,'name':'a','ts':0},"
                                   "{'ph':'i','pid':1,'tid':1,'name':'b%05000d','ts':1},"
                                   "{'ph':'i','pid':1,'tid':1,'name':'c','ts':2}",
                                   0));
    cr_expect_eq(run_shell("spanfold convert in.json --strict --split 2K -o o.json").status, 1);
    expect_text(output_of("find . -name 'o.*'"), "");
    expect_contains(run_shell("spanfold convert in.json --split 2K -o o.json").err, "part 2 needs");
    expect_text(output_of("find . -name 'o.*' -size -2049c | sort | xargs"),
                "./o.part00001.json ./o.part00003.json\n");
}

Test(cutting, a_size_that_leaves_no_room_is_refused_before_any_part_appears)
{
    write_events("head",
                 format("{'ph':'X','pid':1,'tid':1,'name':'%099000d','ts':0,'dur':99999}", 0));
    output_of("{ tr -d ] < head; seq -f ',{\"ph\":\"i\",\"pid\":1,\"name\":\"a\",\"ts\":%g}' "
              "60000; echo ]; } > in.json");
    expect_failure("spanfold convert in.json --split 100KB -o o.json", 1, "there would be about");
    expect_text(output_of("find . -name 'o.*'"), "");
    output_of("spanfold convert in.json --split 100KB --end 1ms -o o.json && ls o.part00040.json");
}

Test(cutting, a_split_that_makes_no_sense_is_refused)
{
    static const char *const options[] = {"10m -o o.json", "4 -o o.json", "0s -o o.json",
                                          "1s --to chrome", "1s --to chrome -o /dev/null"};
    write_steps();
    for (size_t i = 0; i < SPF_COUNT(options); i++)
        cr_expect_eq(run_shell("spanfold convert in.json --split %s", options[i]).status, 2, "%s",
                     options[i]);
}

Test(cutting, a_reader_that_stops_early_ends_it_quietly)
{
    static const char *const lines[] = {"convert --to perfetto",
                                        "convert --to chrome",
                                        "convert --to ftrace",
                                        "convert --to systrace",
                                        "convert --to folded",
                                        "convert --to csv",
                                        "convert --to jsonl",
                                        "convert --to text",
                                        "convert --to markdown",
                                        "convert --split 1s -o o.csv",
                                        "info",
                                        "stats",
                                        "phases --rules rules.ini",
                                        "diff in.json",
                                        "annotate --to chrome",
                                        "info --each",
                                        "stats --each --to csv",
                                        "stats --each --summary",
                                        "nnapi nn",
                                        "frames log",
                                        "plot --to svg log",
                                        "profile uart",
                                        "summary table.csv",
                                        "formats",
                                        "--help"};
    const size_t with_own_input = 7;
    write_many(3000);
    write_scratch("rules.ini", SPF_TEXT("[App/All]\nname = .\n"));
    write_scratch("table.csv", SPF_TEXT("file,total_ns\na,1\n"));
    output_of(format("cp %s nn && cp %s log && cat %s/*.log > uart",
                     fixture_path("nnapi/android9-cpu.txt"), fixture_path("vulkan/events.log"),
                     fixture_path("arm")));
    for (size_t i = 0; i < SPF_COUNT(lines); i++) {
        /* `yes` ends only once the reader has gone. */
        shell_result result =
            run_shell("{ yes 2>/dev/null; spanfold %s %s 2>said; echo $? >&2; } | head -c 1; grep "
                      "-i -e pipe -e output said",
                      lines[i], i + with_own_input < SPF_COUNT(lines) ? "in.json" : "");
        cr_expect(!strcmp(result.err, "0\n") && !strcmp(result.out, "y"), "%s: %s%s", lines[i],
                  result.err, result.out);
    }
}
