#include "command/captures.h"

#define FRAME_RULES "[App/Frame]\nname = frame\n[App/Draw]\nname = draw\n"

static const char *rows(const char *rules, const char *options, const char *fields)
{
    write_scratch("r.ini", spf_text_of(rules));
    return output_of(
        format("spanfold phases in.txt --rules r.ini %s -o p.csv && sed 1d p.csv | cut -d, -f%s",
               options, fields));
}

Test(phases_command, splits_self_time_by_scheduling_state)
{
    write_kernel_capture();
    expect_text(rows(FRAME_RULES, "", "1-9"),
                "0,App,Frame,1,700000000,200000000,200000000,0,0\n"
                "0,App,Draw,1,500000000,500000000,200000000,100000000,200000000\n");
    expect_contains(read_file(scratch_path("p.csv")).data,
                    "run,layer,phase,count,total_ns,self_ns,running_ns,runnable_ns,sleeping_ns");
    expect_text(rows(FRAME_RULES, "--end 400ms", "3,6-9"),
                "Frame,100000000,100000000,0,0\nDraw,200000000,100000000,0,100000000\n");
}

Test(phases_command, leaves_out_an_open_span_but_not_its_children)
{
    write_events("in.txt", "{'ph':'B','pid':1,'tid':2,'name':'frame','ts':0}," SPAN(
                               "draw", 1, 2) "," SPAN("idle", 5, 3));
    expect_text(rows(FRAME_RULES, "", "1-9"), "0,App,Draw,1,2000,2000,,,\n");
    shell_result result = run_shell("spanfold phases in.txt --rules r.ini --json");
    expect_contains(result.err, "open_spans_left_out (1;");
    expect_contains(result.err, "no rule claimed 3.000 us of the 5.000 us");
}

Test(phases_command, names_what_no_rule_claimed)
{
    write_events("in.txt", SPAN("main", 0, 20) "," SPAN("frame", 1, 5) "," SPAN(
                               "inner", 2, 1) "," SPAN("gc", 7, 4) "," SPAN("gc", 12, 5));
    expect_text(rows(FRAME_RULES, "--table unclaimed", "1-5"), "9000,45,2,,gc\n6000,30,1,,main\n");
    expect_text(rows("[ignore]\nname = gc\n" FRAME_RULES, "--table unclaimed", "1,5"),
                "15000,main\n");
    expect_contains(output_of("spanfold phases in.txt --rules r.ini"), "largest unclaimed:");
}

Test(phases_command, a_section_may_depend_on_the_cell_around_it)
{
    write_events("in.txt", SPAN("frame", 0,
                                9) "," SPAN("x", 1, 7) "," SPAN("op", 2, 1) "," SPAN("op", 10, 3));
    expect_text(rows("[Op/In]\nname = op\ninside = ^App/Frame$\n[Op/Out]\nname = op\ninside = "
                     "^$\n" FRAME_RULES,
                     "", "3,6"),
                "In,1000\nOut,3000\nFrame,8000\n");
}

Test(phases_command, a_run_has_a_subject)
{
    write_events("in.txt",
                 SPAN("start", 0,
                      10) ","
                          "{'ph':'M','pid':5,'name':'process_name','args':{'name':'org.app:ui'}},"
                          "{'ph':'X','pid':5,'tid':5,'name':'work','ts':2,'dur':20},"
                          "{'ph':'X','pid':5,'tid':6,'name':'work','ts':2,'dur':1},"
                          "{'ph':'X','pid':7,'tid':7,'name':'work','ts':3,'dur':2}," SPAN(
                              "done:org.app", 11, 0));
    const char *sections = "[A/Main]\nsubject = yes\nmain_thread = yes\n[A/Own]\nsubject = yes\n";
    const char *top = "run = start\nrun_ends = span\n";
    expect_text(rows(format("%srun_subject = ^done\n%s", top, sections), "", "1,3,6,10"),
                "1,Main,8000,org.app\n1,Own,1000,org.app\n");
    expect_text(rows(format("%s%s", top, sections), "", "1,3,6,10"), "1,Own,10000,start\n");
    expect_text(rows(format("%s%s", top, sections), "--table runs", "1-3"), "1,0,10000\n");
}

/* Run N lasts N us. */
static void write_runs(int count)
{
    spf_buffer events = {0};
    spf_buffer_printf(&events, SPAN("draw", 0, 500));
    for (int i = 1; i <= count; i++)
        spf_buffer_printf(&events,
                          ",{'ph':'X','pid':1,'tid':2,'name':'frame %d','ts':%d000,'dur':%d}", i, i,
                          i % 1000);
    write_events("in.txt", format("%.*s", SPF_TEXT_ARGS(spf_buffer_text(&events))));
    spf_buffer_free(&events);
}

Test(phases_command, sums_up_many_runs_in_a_screenful)
{
    write_runs(301);
    expect_text(rows("run = frame\n" FRAME_RULES, "--table summary", "2,3,9-14"),
                "Frame,301,1000,76000,151000,226000,286000,301000\nDraw,1,0,0,0,0,0,0\n");
    const char *report = output_of("spanfold phases in.txt --rules r.ini");
    expect_contains(report, "median self time of 301 runs");
    expect_contains(report, "self time in run 301, the busiest (frame 301, 301.000 us):");
    cr_expect(strlen(report) < 1500);
    expect_text(
        output_of("spanfold phases in.txt --rules r.ini --all-runs | grep -c 'time in run'"),
        "302\n");
}

Test(phases_command, many_names_give_the_same_at_any_thread_count)
{
    write_runs(40000);
    const char *rules = "[A/Seven]\nname = 7$\n[A/Rest]\nname = ^frame\n";
    expect_text(rows(rules, "--threads 1", "3,4"), "Seven,4000\nRest,36000\n");
    expect_text(rows(rules, "--threads 4", "3,4"), "Seven,4000\nRest,36000\n");
}

Test(phases_command, opens_rules_as_people_save_them)
{
    write_kernel_capture();
    const char *clean = rows(FRAME_RULES, "", "1-9");
    expect_text(
        rows("\xEF\xBB\xBF[App/Frame]\r\nname = frame\r\n\r\n[App/Draw]\r\nname = draw", "", "1-9"),
        clean);
    expect_text(output_of("iconv -f UTF-8 -t UTF-16 r.ini > wide.ini && spanfold phases in.txt "
                          "--rules wide.ini --to csv | sed 1d | cut -d, -f1-9"),
                clean);
    expect_text(rows(read_file(fixture_path("phases/every-key.ini")).data, "", "1-3"),
                "1,App,Frame\n1,Two words,Draw/Paint\n");
}

Test(phases_command, says_when_a_filter_has_removed_the_runs)
{
    write_kernel_capture();
    expect_text(rows("run = frame\n" FRAME_RULES, "--name draw", "1-3"), "1,App,Draw\n");
    expect_contains(run_shell("spanfold phases in.txt --rules r.ini --start 0.82s").err,
                    "all_in_run_0");
    cr_expect(!strstr(run_shell("spanfold phases in.txt --rules r.ini").err, "all_in_run_0"));
}

Test(phases_command, follows_the_app_that_draws_most)
{
    write_events("in.txt",
                 "{'ph':'X','pid':7,'tid':7,'name':'input','ts':0,'dur':1},"
                 "{'ph':'X','pid':8,'tid':8,'name':'Choreographer#doFrame','ts':2,'dur':4},"
                 "{'ph':'X','pid':7,'tid':7,'name':'Choreographer#doFrame','ts':3,'dur':2},"
                 "{'ph':'X','pid':9,'tid':9,'name':'composite 1','ts':6,'dur':4},"
                 "{'ph':'X','pid':7,'tid':7,'name':'Choreographer#doFrame','ts':20,'dur':3}");
    const char *pack = output_of("spanfold formats --pack android-frames");
    expect_text(rows(pack, "", "1-5"), "0,UI,Input,1,1000\n1,UI,Other,1,2000\n"
                                       "1,Compositor,Composite,1,4000\n2,UI,Other,1,3000\n");
    expect_contains(run_shell("spanfold phases in.txt").err, "runs_of_one_process (1: pid 7)");
    expect_text(rows(pack, "--pid 8", "1-5"), "1,UI,Other,1,4000\n");
}

Test(phases_command, says_what_is_wrong_before_it_reads)
{
    write_scratch("r.ini", SPF_TEXT("[A/B]\nname = (\n"));
    expect_failure("spanfold phases absent --rules r.ini", 2, "r.ini:2: missing closing");
    expect_failure("spanfold phases absent --rules torch", 2, "the packs are android-frames,");
    expect_failure("spanfold phases absent --rules absent.ini", 1, "absent.ini: no such rules");
    write_kernel_capture();
    expect_failure("spanfold phases in.txt", 1, "in.txt: no rule pack fits. Write a file");
}

Test(phases_command, does_not_write_over_its_rules)
{
    write_kernel_capture();
    write_scratch("r.txt", SPF_TEXT(FRAME_RULES));
    expect_failure("spanfold phases in.txt --rules r.txt -o r.txt", 2, "refusing to write over");
}

Test(phases_command, gives_up_on_a_pattern_that_takes_too_long)
{
    write_events("in.txt", SPAN("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!", 0, 1));
    write_scratch("r.ini", SPF_TEXT("[A/B]\nname = ^(a|aa)+$\n"));
    expect_failure("spanfold phases in.txt --rules r.ini", 1,
                   "r.ini:2: the pattern takes too many");
}

Test(phases_command, chooses_and_names_a_pack_that_formats_can_print)
{
    write_events("in.txt", SPAN("ExecuteCompiler", 0, 9) "," SPAN("ParseClass", 1, 2));
    shell_result chosen = run_shell("spanfold phases in.txt --to csv");
    expect_contains(chosen.err, "using the rule pack clang");
    expect_contains(chosen.out, "1,Frontend,Parse,1,2000,2000,");
    expect_text(run_shell("spanfold formats --pack clang -o mine.ini && spanfold phases in.txt "
                          "--rules mine.ini --to csv")
                    .out,
                chosen.out);
    expect_contains(output_of("spanfold formats --to csv"), "rule pack,clang,,\"Clang");
}

Test(phases_command, nnapi_is_one_of_the_packs)
{
    const char *path = fixture_path("nnapi/android9-cpu.txt");
    expect_text(output_of(format("spanfold phases %s", path)),
                output_of(format("spanfold nnapi %s", path)));
    expect_text(
        output_of(format("spanfold phases %s --rules nnapi --to csv | cut -d, -f1-3,5,6", path)),
        output_of(format("spanfold nnapi %s --to csv | cut -d, -f1,3-6", path)));
}

/* Android 11 has only the mark that names the app, and the kernel has only that name's end. */
Test(phases_command, finds_an_older_cold_start)
{
    /* clang-format off */
    write_scratch("in.txt", SPF_TEXT(
        KERNEL_LINE("server-5", 5, 1.000000,
                    "tracing_mark_write: S|5|launching: org.example.notebook|0")
        KERNEL_LINE("xample.notebook-7", 7, 1.100000, "tracing_mark_write: B|7|bindApplication")
        MARK(1.150000, "B|10|bindApplication")
        MARK(1.160000, "E|10")
        KERNEL_LINE("xample.notebook-7", 7, 1.300000, "tracing_mark_write: E|7")
        KERNEL_LINE("server-5", 5, 1.500000,
                    "tracing_mark_write: F|5|launching: org.example.notebook|0")));
    /* clang-format on */
    expect_text(output_of("spanfold phases in.txt --to csv | sed 1d | cut -d, -f1-5"),
                "1,System,Launch,1,500000000\n1,Main,Bind application,1,200000000\n");
}

static const char *real_rows(const char *capture, const char *pack)
{
    shell_result result =
        run_shell("spanfold phases %s --to csv", shared_path(format("corpus/%s", capture)));
    expect_contains(result.err, format("using the rule pack %s\n", pack));
    return result.out;
}

/* The figures are trace_processor's, from android_startups and its opinionated breakdown. */
Test(phases_command, breaks_down_a_real_warm_start)
{
    const char *found = real_rows("perfetto/android13-startup-warm.pftrace", "android-startup");
    expect_contains(found, "\n1,System,Launch,1,156515747,156515747,,,,androidx.benchmark.");
    expect_contains(found, ",102842489,");
    expect_contains(found, "\n1,Main,Binder,26,23843303,23843303,");
    cr_expect(!strstr(found, "\n2,") && !strstr(found, "\n0,"));
}

/* Each total is the duration of the spans that make it up. */
Test(phases_command, the_other_packs_fit_real_captures)
{
    expect_contains(real_rows("systrace-html/android-surfaceflinger.html.gz", "android-frames"),
                    "\n1,Render,Draw,1,10396000,");
    expect_contains(real_rows("chrome-json/kineto-cpu.json.gz", "pytorch"),
                    "\n1,Host,Backward,5,34160000,");
    expect_contains(real_rows("chrome-json/kineto-cuda-alexnet.json.gz", "pytorch"),
                    "\n0,GPU,Kernels,79,");
    expect_contains(real_rows("chrome-json/clang-19-time-trace.json", "clang"),
                    "\n1,Backend,Machine code,1,87224000,");
    expect_contains(real_rows("chrome-json/chrome-116-devtools.json.gz", "chrome"),
                    "\n0,GPU,Commands,37,48983000,");
}
