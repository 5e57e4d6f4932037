#include "support/ftrace.h"
#include "support/support.h"

static const char *one_event(const char *line)
{
    const spf_trace *trace = load_text(line);
    return format("%s%s", dump_events(trace), dump_threads(trace));
}

Test(ftrace_lines, every_layout_of_columns)
{
    const char *plain = "41500120000 cpu 2 812 ping {a=1}\n-/812 -/render\n";
    expect_text(one_event("  render-812 [002] d..1 41.500120: ping: a=1\n"), plain);
    expect_text(one_event("  render-812 [002] d..1. 41.500120: ping: a=1\n"), plain);
    expect_text(one_event("  render-812 [002] dN..211 41.500120: ping: a=1"), plain);
    expect_text(one_event("\trender-812 [2] 41.50012: ping:        a=1\r\r\n"), plain);
    expect_text(one_event("  render-812 (-------) [002] .... 41.500120000: ping: a=1\n"), plain);
    expect_text(one_event("  render-812 [002] .... 41500120000: ping: a=1\n"), plain);
    expect_text(one_event("  render-812   2d..1 41500120us+: ping: a=1\n"), plain);
    expect_text(one_event("  render-812   2d..1 41500120us : ping: a=1\n"), plain);
    expect_text(one_event("  render-812   2d..1.  41.500120: ping: a=1\n"), plain);
    expect_text(one_event("  render-812   2d..1. 41500120000: ping: a=1\n"), plain);
    expect_text(one_event("  render-812 [002] d..141.500120: ping: a=1\n"), plain);
    expect_text(one_event("  render-812 [002] 41.500120: (+22)    ping: a=1\n"), plain);
    expect_text(one_event("audio:           render-812 [002] 41.500120: ping: a=1\n"), plain);
    expect_text(one_event("  render-812 (  790) [002] d..1 41.500120: ping: a=1\n"),
                "41500120000 cpu 2 812 ping {a=1}\n790/812 -/render\n");
}

Test(ftrace_lines, a_task_name_may_hold_anything)
{
    const char *names[] = {"Jit thread pool", "a-1 [2] b", "irq/9-x:y", "#hash", "(sd-pam)", "[x]"};
    for (size_t i = 0; i < SPF_COUNT(names); i++)
        expect_text(dump_threads(load_text(format("%s-7 (5) [001] .... 1.5: e: x\n", names[i]))),
                    format("5/7 -/%s\n", names[i]));
}

Test(ftrace_lines, an_unknown_name_does_not_replace_a_known_one)
{
    expect_text(dump_threads(load_text("real-7 [0] 1.0: e: x\n"
                                       "<...>-7 [0] 2.0: e: x\n"
                                       "<7>-7 [0] 3.0: e: x\n")),
                "-/7 -/real\n");
}

Test(ftrace_lines, a_name_that_the_latency_layout_cut_does_not_replace_a_whole_one)
{
    expect_text(dump_threads(load_text(
                    "migratio-7  0d..3. 1.0: sched_waking: comm=kworker/u8:0 pid=9 prio=1\n"
                    "kworker/-9  0d..3. 2.0: e: x\n")),
                "-/7 -/migratio\n-/9 -/kworker/u8:0\n");
}

Test(ftrace_lines, lines_are_ordered_by_time_and_then_by_place)
{
    expect_text(
        dump_events(load_text(LINES(EVENT(1, 30, "c:"), EVENT(1, 10, "a:"), EVENT(1, 10, "b:")))),
        "10 cpu 0 1 a\n10 cpu 0 1 b\n30 cpu 0 1 c\n");
}

Test(ftrace_lines, a_damaged_line_costs_only_itself)
{
    const spf_trace *trace =
        load_text(LINES("# tracer: nop\n", MARK(1, 10, "B|1|a"), "\n", "%$# garbage\n",
                        EVENT(1, 12, "sched_switch: prev_comm=t1 prev_pi"), "t1-1 [000] .... 0.00",
                        MARK(1, 14, "I|1|run together"), MARK(1, 20, "E|1")));
    expect_text(dump_spans(trace), "10 4 4 d0 1/1 a?\n14 0 0 d0 1/1 run together\n");
    cr_expect_eq(diagnostic_count(trace, "line_unreadable"), 3);
    expect_contains(diagnostic_place(trace, "line_unreadable"), "capture:4");
}

Test(ftrace_lines, what_tools_print_around_a_capture_is_no_damage)
{
    const spf_trace *trace =
        load_text(LINES("$ adb shell atrace gfx\ncapturing trace... done\nTRACE:\n",
                        "version = 6\nCPU 1 is empty\ncpus=2\n", MARK(1, 10, "I|1|a"),
                        "##### CPU 1 buffer started ####\nTRACE:\n", MARK(1, 11, "I|1|b")));
    cr_expect_eq(trace->spans.count, 2);
    cr_expect_eq(diagnostic_count(trace, "line_unreadable"), 0);
    cr_expect_eq(diagnostic_count(trace, "text_before_capture"), 1);
}

Test(ftrace_lines, lines_may_end_in_a_lone_carriage_return)
{
    expect_text(dump_events(load_text("# tracer: nop\ra-1 [0] 1.0: e: x=1\ra-1 [0] 2.0: f: x=2\r")),
                "1000000000 cpu 0 1 e {x=1}\n2000000000 cpu 0 1 f {x=2}\n");
}

Test(ftrace_lines, lost_events_are_counted)
{
    const spf_trace *trace = load_text(LINES(
        "# tracer: nop\n# entries-in-buffer/entries-written: 5/12   #P:4\n", EVENT(1, 10, "e:"),
        "CPU:2 [LOST 57 EVENTS]\nCPU:2 [3 EVENTS DROPPED]\nCPU:1 [LOST EVENTS]\n"));
    cr_expect_eq(diagnostic_count(trace, "kernel_events_lost"), 61);
    cr_expect_eq(diagnostic_count(trace, "kernel_events_overwritten"), 7);
    cr_expect_eq(diagnostic_count(trace, "line_unreadable"), 0);
}

Test(ftrace_lines, raw_events_keep_their_fields)
{
    expect_text(dump_events(load_text(
                    LINES(EVENT(1, 10, "a: comm=Jit pool pid=-4 reg=0x81 cpu=002 e= f=x=y"),
                          EVENT(1, 11, "b: dev 8,13 ino 5"), EVENT(1, 12, "c: lead text=1  k=v")))),
                "10 cpu 0 1 a {comm=Jit pool, pid=-4, reg=0x81, cpu=002, e=, f=x=y}\n"
                "11 cpu 0 1 b {text=dev 8,13 ino 5}\n"
                "12 cpu 0 1 c {text=lead text=1 , k=v}\n");
}

/* Several chunks of spans, with each CPU's lines late by a different amount. */
static const char *write_long_capture(void)
{
    spf_buffer text = {0};
    for (unsigned i = 0; i < 30000; i++) {
        unsigned tid = 1 + i % 5;
        unsigned ts = 100000 + i - tid * 9000;
        spf_buffer_printf(&text, "worker-%u [%03u] .... 1.%06u: tracing_mark_write: %s%u\n", tid,
                          tid, ts, i / 5 % 2 ? "E|" : "B|9|job ", i % 1000);
        if (i == 20000)
            spf_buffer_printf(&text, "garbage\n");
    }
    const char *path = write_scratch("long.txt", spf_buffer_text(&text));
    spf_buffer_free(&text);
    return path;
}

Test(ftrace_lines, threads_and_memory_do_not_change_the_result)
{
    const char *path = write_long_capture();
    const spf_trace *alone =
        load_files(&path, 1, &(spf_load_options){.needs = SPF_NEED_ALL, .threads = 1});
    cr_expect_eq(alone->spans.count, 15000);
    cr_expect_eq(diagnostic_count(alone, "span_left_open"), 0);
    const spf_load_options others[] = {{.needs = SPF_NEED_ALL, .threads = 2},
                                       {.needs = SPF_NEED_ALL, .threads = 8},
                                       {.needs = SPF_NEED_ALL, .threads = 3, .memory = 1}};
    for (size_t i = 0; i < SPF_COUNT(others); i++) {
        const spf_trace *trace = load_files(&path, 1, &others[i]);
        expect_text(dump_spans(trace), dump_spans(alone));
        expect_contains(diagnostic_place(trace, "line_unreadable"), "long.txt:20002");
    }
}

Test(ftrace_lines, a_capture_cut_anywhere_gives_its_whole_lines)
{
    spf_text whole =
        spf_text_of(LINES("# tracer: nop\n", MARK(1, 10, "I|1|a"), SWITCH(11, 1, "S", 2),
                          MARK(2, 12, "C|1|n|5"), MARK(2, 13, "I|1|b")));
    size_t lines = 0;
    for (size_t length = strlen("# tracer:"); length <= whole.length; length++) {
        lines += whole.data[length - 1] == '\n';
        const spf_trace *trace = load_file(write_scratch("cut", (spf_text){whole.data, length}));
        size_t rows = trace->spans.count + trace->sched.count + trace->counters.count;
        if (rows + 1 < lines || rows > lines)
            cr_assert_fail("%zu rows from %zu bytes", rows, length);
    }
    cr_expect_eq(lines, 5);
}

Test(ftrace_lines, a_message_of_several_lines_is_no_damage)
{
    const spf_trace *trace =
        load_text(LINES(MARK(1, 10, "B|1|SELECT a\n  FROM b\n\n  WHERE c = 1"),
                        EVENT(1, 12, "my_probe: first\nsecond"), MARK(1, 20, "E|1")));
    expect_text(dump_spans(trace), "10 10 10 d0 1/1 SELECT a\n");
    cr_expect_eq(diagnostic_count(trace, "message_has_more_lines"), 3);
    cr_expect_eq(diagnostic_count(trace, "line_unreadable"), 0);
}

Test(ftrace_lines, only_whole_lines_of_words_go_on_from_only_free_text)
{
    const char *const damaged[] = {
        MARK(1, 10, "E|1") "words\n",
        MARK(1, 10, "C|1|n|5") "words\n",
        SWITCH(10, 1, "S", 2) "words\n",
        MARK(1, 10, "B|1|a") "words\n",
        EVENT(1, 10, "my_probe: a") "ite: E|1\n",
        EVENT(1, 10, "my_probe: a") "2 next_prio=120\n",
        MARK(1, 10, "B|1|a") "  t1",
        MARK(1, 10, "B|1|a") "  t1-1 [0\n",
        MARK(1, 10, "B|1|a") "  t# tracer: nop\n",
    };
    for (size_t i = 0; i < SPF_COUNT(damaged); i++)
        cr_expect_eq(diagnostic_count(load_text(damaged[i]), "line_unreadable"), 1, "%s",
                     damaged[i]);
}

Test(ftrace_lines, a_message_stays_whole_across_chunks)
{
    run_shell("yes '%s' | head -n 60000 >in", "t1-1 [000] 1.0: my_probe: a\nb\nc\nd\ne\nf");
    const spf_trace *trace = load_file(scratch_path("in"));
    cr_expect_eq(diagnostic_count(trace, "message_has_more_lines"), 50000);
    cr_expect_eq(diagnostic_count(trace, "line_unreadable"), 0);
}

Test(ftrace_lines, a_cut_last_line_is_reported_once)
{
    const spf_trace *trace =
        load_text(MARK(1, 10, "I|1|a") "t1-1 [000] .... 1.0: sched_switch: prev_comm=t1 prev_pi");
    cr_expect_eq(diagnostic_count(trace, "line_unreadable"), 1);
    cr_expect_eq(diagnostic_count(trace, "last_line_unended"), 0);
}

Test(ftrace_lines, a_task_that_is_named_like_a_prompt_may_be_cut_too)
{
    const spf_trace *trace = load_text("  C# pool-7 [000] 1.0: tracing_mark_write: I|7|cu");
    cr_expect_eq(diagnostic_count(trace, "last_line_unended"), 1);
}

/* Reading the first line again for each of the others would take minutes. */
Test(ftrace_lines, a_long_name_may_have_many_more_lines)
{
    run_shell("{ printf 't1-1 [000] 1.0: tracing_mark_write: B|1|%%03000000d\\n' 0; "
              "yes ' a' | head -n 100000; } >in");
    cr_expect_eq(diagnostic_count(load_file(scratch_path("in")), "message_has_more_lines"), 100000);
}
