#include "support/support.h"

#define HEADER "# tracer: function_graph\n#\n"

Test(function_graph, the_default_columns_give_made_up_times_and_tasks_from_notices)
{
    const spf_trace *trace = load_text(" 0)               |  outer() {\n"
                                       " 0)   0.500 us    |    inner [ext4]();\n"
                                       " ------------------------------------------\n"
                                       " 0)    cat-7    =>    <idle>-0   \n"
                                       " ------------------------------------------\n\n"
                                       " 0)   ==========> |\n"
                                       " 0)   1.000 us    |  tick();\n"
                                       " 0)   <========== |\n"
                                       " 0)    <idle>-0    =>    cat-7   \n"
                                       " 0) + 12.250 us   |  }\n");
    expect_text(dump_spans(trace), "0 12250 11750 d0 -/7 <Funcgraph> outer\n"
                                   "0 500 500 d1 -/7 <Funcgraph> inner [ext4]\n"
                                   "500 1000 1000 d0 -/- <Funcgraph Cpu 0> tick\n");
    cr_expect_gt(diagnostic_count(trace, "times_made_up"), 0);
    cr_expect_eq(diagnostic_count(trace, "line_unreadable"), 0);
}

Test(function_graph, every_choice_of_columns_gives_the_printed_durations)
{
    static const char *const times[] = {"", "    0.000000 |  ", "        0 us |  "};
    static const char *const flags[] = {"", " d..1. | ", " dNh1 "};
    for (unsigned choice = 0; choice < 36; choice++) {
        const char *columns = format("%s%s%s%s", times[choice % 3], choice / 3 % 2 ? " 1) " : "",
                                     choice / 6 % 2 ? "  a b-7   | " : "", flags[choice / 12]);
        const spf_trace *trace = load_text(format(HEADER "%s              |  f() {\n"
                                                         "%s# 1234.567 us |    g();\n"
                                                         "%s$ 2000000 us  |  } /* f */\n",
                                                  columns, columns, columns));
        expect_contains(dump_spans(trace), "0 2000000000 1998765433 d0 ");
        expect_contains(dump_spans(trace), "0 1234567 1234567 d1 ");
        cr_expect_eq(diagnostic_count(trace, "line_unreadable"), 0, "%s", columns);
        cr_expect_eq(diagnostic_count(trace, "times_made_up") > 0, choice % 3 == 0);
    }
}

Test(function_graph, callees_move_to_fit_their_caller)
{
    expect_text(dump_spans(load_text("0.000010 | 0) a-7 |          |  f() {\n"
                                     "0.000010 | 0) a-7 | 0.700 us |    g();\n"
                                     "0.000010 | 0) a-7 | 0.200 us |    h();\n"
                                     "0.000012 | 0) a-7 | 0.900 us |    i();\n"
                                     "0.000012 | 0) a-7 | 2.100 us |  }\n")),
                "10000 2100 300 d0 -/7 <Funcgraph> f\n10000 700 700 d1 -/7 <Funcgraph> g\n"
                "10700 200 200 d1 -/7 <Funcgraph> h\n11200 900 900 d1 -/7 <Funcgraph> i\n");
}

Test(function_graph, calls_may_lack_an_entry_or_an_exit)
{
    const spf_trace *trace = load_text("0.000010 | 0) a-7 | 1.000 us |    g();\n"
                                       "0.000012 | 0) a-7 | 5.000 us |  } /* begun */\n"
                                       "0.000020 | 0) a-7 |          |  lost() {\n"
                                       "0.000021 | 0) a-7 | 1.000 us |    h();\n"
                                       "0.000030 | 0) a-7 |          |  open() {\n"
                                       "0.000031 | 0) a-7 | 1.000 us |    i();\n");
    expect_text(dump_spans(trace),
                "7000 5000 4000 d0 -/7 <Funcgraph> begun\n10000 1000 1000 d1 -/7 <Funcgraph> g\n"
                "20000 2000 1000 d0 -/7 <Funcgraph> lost\n21000 1000 1000 d1 -/7 <Funcgraph> h\n"
                "30000 - - d0 -/7 <Funcgraph> open\n31000 1000 1000 d1 -/7 <Funcgraph> i\n");
    cr_expect_eq(diagnostic_count(trace, "call_duration_estimated"), 1);
}

Test(function_graph, a_return_may_be_printed_after_the_calls_that_follow_it)
{
    expect_text(dump_spans(load_text("0.000010 | 0) a-7 |          |  f() {\n"
                                     "0.000011 | 0) a-7 | 1.000 us |    g();\n"
                                     "0.000013 | 0) a-7 |          |  schedule() {\n"
                                     "0.000020 | 0) a-7 | 7.000 us |  }\n"
                                     "0.000021 | 0) a-7 | 2.000 us |  }\n")),
                "10000 2000 1000 d0 -/7 <Funcgraph> f\n11000 1000 1000 d1 -/7 <Funcgraph> g\n"
                "13000 7000 7000 d0 -/7 <Funcgraph> schedule\n");
}

Test(function_graph, without_durations_the_times_give_them)
{
    expect_text(dump_spans(load_text(HEADER "0.000010 |  1) f() {\n0.000011 |  1)   g();\n"
                                            "0.000014 |  1) }\n")),
                "10000 4000 4000 d0 -/- <Funcgraph Cpu 1> f\n"
                "11000 0 0 d1 -/- <Funcgraph Cpu 1> g\n");
}

Test(function_graph, comments_hold_values_events_and_markers)
{
    const spf_trace *trace =
        load_text("0.000010 | 0) a-7 |          |  f(x=0x1) { /* <-e+0x1/0x9 */\n"
                  "0.000011 | 0) a-7 | 1.000 us |    g(); /* = -22 */\n"
                  "0.000012 | 0) a-7 |          |    /* I|7|mark */\n"
                  "0.000012 | 0) a-7 |          |    /* kfree: ptr=5 */\n"
                  "0.000013 | 0) a-7 | 3.000 us |  } /* f ret=0x0 */\n");
    expect_text(dump_spans(trace),
                "10000 3000 2000 d0 7/7 <Funcgraph> f {args=x=0x1, caller=e+0x1/0x9, ret=0x0}\n"
                "11000 1000 1000 d1 7/7 <Funcgraph> g {ret=-22}\n12000 0 0 d0 7/7 mark\n");
    expect_text(dump_events(trace), "12000 cpu 0 7 kfree {ptr=5}\n");
}

Test(function_graph, a_report_follows_a_task_between_cpus)
{
    expect_text(dump_spans(load_text("a-7 [000] 0.000010: funcgraph_entry:            |  f() {\n"
                                     "a-7 [000] 0.000011: funcgraph_entry:   0.250 us |    g();\n"
                                     "a-7 [001] 0.000030: funcgraph_exit: + 20.125 us |  }\n")),
                "10000 20125 19875 d0 -/7 <Funcgraph> f\n11000 250 250 d1 -/7 <Funcgraph> g\n");
}

Test(function_graph, a_deep_graph_spans_many_chunks)
{
    enum {
        DEPTH = 10000
    };
    spf_buffer text = {0};
    for (int i = 0; i < DEPTH; i++)
        spf_buffer_printf(&text, "a-7 [000] 1.0: funcgraph_entry: func=f depth=%d\n", i);
    for (int i = DEPTH - 1; i >= 0; i--)
        spf_buffer_printf(&text,
                          "a-7 [000] 1.0: funcgraph_exit: func=f depth=%d calltime=%d rettime=%d\n",
                          i, i, DEPTH);
    const spf_trace *trace = load_file(write_scratch("deep", spf_buffer_text(&text)));
    spf_buffer_free(&text);
    cr_assert_eq(trace->spans.count, DEPTH);
    const spf_span *last = SPF_ROW(const spf_span, &trace->spans, DEPTH - 1);
    cr_expect(last->depth == DEPTH - 1 && last->dur == 1);
}

Test(function_graph, real_captures_keep_every_printed_duration)
{
    static const char *const names[] = {"events.txt", "latency.txt.gz"};
    for (size_t i = 0; i < SPF_COUNT(names); i++) {
        const char *path =
            shared_path(format("corpus/ftrace-text/linux5.10-function-graph-%s", names[i]));
        shell_result result = run_shell(
            "zcat -f %s | grep -oE '[0-9.]+ us +[|]' | awk '{printf \"%%.0f\\n\", $1 * 1000}' |"
            "sort > printed; spanfold convert %s --to csv -o - |"
            "awk -F, '$9 ~ /Funcgraph/ && $2 != \"\" {print $2}' | sort > found;"
            "test -s found && cmp printed found",
            path, path);
        cr_expect_eq(result.status, 0, "%s", names[i]);
        cr_expect_eq(diagnostic_count(load_file(path), "spans_cross"), 0);
    }
}
