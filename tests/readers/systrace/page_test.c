#include "support/ftrace.h"
#include "support/support.h"

#define HEAD                                                                 \
    "<!DOCTYPE html>\n<html>\n<script>\n"                                    \
    "var tag = '<script class=\"trace-data\" type=\"application/text\">';\n" \
    "// TASK-PID\n x-1 [000] 9.0: tracing_mark_write: I|1|viewer\n</script>\n"
#define BLOCK(text) \
    "  <script class=\"trace-data\" type=\"application/text\">\n" text "  </script>\n"
#define CAPTURE "# tracer: nop\n" MARK(5, 10, "B|4|draw") MARK(5, 30, "E|4")
#define CAPTURE_SPANS "10 20 20 d0 4/5 draw\n"

Test(systrace, only_data_blocks_are_read_and_all_of_them)
{
    const spf_trace *trace =
        load_text(HEAD BLOCK("# tracer: \nCGROUP DUMP\ncpuset 3 5 1\n") BLOCK(CAPTURE)
                      BLOCK(MARK(5, 40, "I|4|a</script>b") "garbage\n")
                          BLOCK("# BattOr\n1.0 2.0 3.0\n") "</html>\n");
    expect_text(dump_spans(trace), CAPTURE_SPANS "40 0 0 d0 4/5 a</script>b\n");
    expect_contains(diagnostic_place(trace, "line_unreadable"), "capture:20");
    cr_expect_eq(diagnostic_count(trace, "line_unreadable"), 1);
    cr_expect_eq(diagnostic_count(trace, "member_skipped"), 1);
}

Test(systrace, lines_may_end_in_a_bare_carriage_return)
{
    char page[] = "\n" HEAD BLOCK(CAPTURE "garbage\n") "</html>\n";
    for (char *at = page; (at = strchr(at, '\n'));)
        *at = '\r';
    const spf_trace *trace = load_text(page);
    expect_text(dump_spans(trace), CAPTURE_SPANS);
    expect_contains(diagnostic_place(trace, "line_unreadable"), ":13");
}

Test(systrace, the_process_dump_names_processes_and_threads)
{
    const char *dump = "PROCESS DUMP\n"
                       "USER  PID PPID VSZ RSS WCHAN  PC S NAME COMM\n"
                       "u0_a1   4    1 100  10 poll   7f S com.example.gallery app_process\n"
                       "root    8    1 100  10         0 R running sh\n"
                       "USER  PID  TID CMD\n"
                       "u0_a1   4    5 listed name\n"
                       "u0_a1   4    6 Jit thread pool\n"
                       "root    8    8 sh\n";
    const char *expected = "4/5 com.example.gallery/t5\n4/6 com.example.gallery/Jit thread pool\n"
                           "8/8 running/sh\n";
    expect_text(dump_threads(load_text(format(HEAD BLOCK("%s") BLOCK(CAPTURE), dump))), expected);
    expect_text(dump_threads(load_text(format(HEAD BLOCK(CAPTURE) BLOCK("%s"), dump))), expected);
}

Test(systrace, old_devices_list_threads_as_processes)
{
    expect_text(dump_threads(load_text(HEAD BLOCK("PROCESS DUMP\n"
                                                  "USER PID PPID VSIZE RSS WCHAN PC NAME\n"
                                                  "u0 4 1 100 10 ffffffff 40 S com.example\n"
                                                  "USER PID PPID VSIZE RSS WCHAN PC NAME\n"
                                                  "u0 4 1 100 10 ffffffff 40 S com.example\n"
                                                  "u0 6 4 100 10 ffffffff 40 S Signal Catcher\n"))),
                "4/6 com.example/Signal Catcher\n");
}

Test(systrace, a_process_started_while_recording_keeps_its_listed_name)
{
    expect_contains(
        dump_threads(load_text(
            HEAD BLOCK("PROCESS DUMP\nUSER PID PPID VSZ RSS WCHAN PC S NAME COMM\n"
                       "u0 7 1 1 1 0 0 S com.example x\nUSER PID TID CMD\nu0 7 7 example\n")
                BLOCK(EVENT(1, 10,
                            "task_newtask: pid=7 comm=main clone_flags=1200011 oom_score_adj=0")
                          MARK(7, 20, "I|7|start")))),
        "7/7 com.example/t7\n");
}

Test(systrace, old_pages_hold_a_javascript_string)
{
    const spf_trace *trace =
        load_text("<html>\n<script>\n  var linuxPerfData = \"\\\r\n"
                  "# tracer: nop\\n\\\r\n"
                  "a-5 [000] 0.000000010: 0: B|4|say \\\"hi\\\"\\n\\\r\n"
                  "a-5 [000] 0.000000030: 0: E\\n\\\r\n"
                  "dummy-0000 [000] 0.0: 0: trace_event_clock_sync: parent_ts=0.0\\n\";\r\n"
                  "</script>\n");
    expect_text(dump_spans(trace), "10 20 20 d0 4/5 say \"hi\"\n");
    cr_expect_eq(trace->start, 10);
    cr_expect_eq(spf_trace_diagnostic_count(trace), 0);
}

Test(systrace, trace2html_holds_base64_of_gzip)
{
    write_scratch("plain.txt", SPF_TEXT(CAPTURE));
    cr_assert_eq(
        run_shell(
            "{ echo '<!DOCTYPE html>'; echo '<script id=\"viewer-data\" type=\"text/plain\">';"
            "gzip <plain.txt | base64; echo '</script>'; } >page.html")
            .status,
        0);
    expect_text(dump_spans(load_file(scratch_path("page.html"))), CAPTURE_SPANS);
}

Test(systrace, a_block_on_the_host_s_clock_does_not_stretch_the_capture)
{
    const char *host =
        "[{\"ph\":\"c\",\"name\":\"clock_sync\",\"ts\":9e9,\"args\":{\"sync_id\":\"x\"}}]\n";
    const spf_trace *trace = load_text(format(HEAD BLOCK(CAPTURE) BLOCK("%s"), host));
    cr_expect(trace->start == 10 && trace->end == 30);
}

Test(systrace, a_cut_page_gives_what_it_has)
{
    const spf_trace *trace = load_text(HEAD "<script class=\"trace-data\">\n" CAPTURE);
    expect_text(dump_spans(trace), CAPTURE_SPANS);
    cr_expect_eq(diagnostic_count(trace, "page_cut_short"), 1);
}

Test(systrace, a_page_without_data_is_refused)
{
    const char *path = write_scratch("page.html", SPF_TEXT(HEAD "</html>\n"));
    spf_trace *trace;
    spf_error error;
    cr_assert_eq(spf_trace_load(&path, 1, &(spf_load_options){0}, &trace, &error), SPF_ERR_FORMAT);
    expect_contains(error.message, "page.html: the page holds no trace data");
}
