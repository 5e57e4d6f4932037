#include "writers/converted.h"
#include "writers/writer.h"

#define MAIN "            main-7     (    7) [000] .... "
#define WORKER "     pool worker-8     (    7) [000] .... "
#define IDLE(cpu) "          <idle>-0     (-----) [" cpu "] .... "
#define MARK ": tracing_mark_write: "

static const char *without_header(const char *text)
{
    while (*text == '#')
        text = strchr(text, '\n') + 1;
    return text;
}

static conversion to_text(const char *lines)
{
    conversion out = convert_text(format("# tracer: nop\n%s", lines), "out.txt", "");
    cr_expect(spf_starts_with(spf_text_of(out.text), SPF_TEXT("# tracer: nop\n")));
    out.text = without_header(out.text);
    return out;
}

static void expect_unchanged(const char *lines)
{
    expect_text(to_text(lines).text, lines);
}

/* clang-format off */
Test(ftrace_writer, keeps_thread_markers_and_nanoseconds)
{
    expect_unchanged(MAIN "1.000001" MARK "B|7|outer|with|bars\n"
                     WORKER "1.000001500" MARK "I|7|tick\n"
                     MAIN "1.000002" MARK "B|7|empty\n"
                     MAIN "1.000002" MARK "E|7\n"
                     MAIN "1.000002" MARK "E|7\n"
                     MAIN "1.000002" MARK "B|7|never ends\n"
                     MAIN "1.000003" MARK "C|7|queue depth|-9223372036854775807\n");
}

Test(ftrace_writer, keeps_wakeups_on_their_side_of_a_switch)
{
    expect_unchanged(
        MAIN "2.000000: sched_waking: comm=pool worker pid=8 prio=110 target_cpu=000\n"
        MAIN "2.000000: sched_switch: prev_comm=main prev_pid=7 prev_prio=120 prev_state=R+ ==> "
             "next_comm=pool worker next_pid=8 next_prio=110\n"
        WORKER "2.000000: sched_wakeup: comm=main pid=7 prio=120 target_cpu=001\n"
        WORKER "2.000005: sched_switch: prev_comm=pool worker prev_pid=8 prev_prio=110 "
               "prev_state=D ==> next_comm=swapper/0 next_pid=0 next_prio=120\n");
}

Test(ftrace_writer, gives_no_name_to_a_thread_that_has_none)
{
    expect_unchanged("           <...>-9     (-----) [000] .... 2.000000: sched_switch: prev_comm= "
                     "prev_pid=9 prev_prio=1 prev_state=S ==> next_comm= next_pid=5 next_prio=1\n");
}

Test(ftrace_writer, writes_kernel_counters_as_their_events)
{
    expect_unchanged(IDLE("001") "1.000001: cpu_frequency: state=300000 cpu_id=1\n"
                     IDLE("002") "1.000002: cpu_idle: state=4294967295 cpu_id=2\n"
                     IDLE("000") "1.000003: clock_set_rate: bus state=5000000000 cpu_id=0\n"
                     IDLE("000") "1.000004: clock_enable: bus state=1 cpu_id=0\n"
                     IDLE("000") "1.000005: clock_disable: bus state=0 cpu_id=0\n"
                     IDLE("000") "1.000006: thermal_temperature: thermal_zone=skin temp=-5\n"
                     IDLE("000") "1.000007: cdev_update: type=fan target=2\n"
                     IDLE("003") "1.000008: cpu_frequency_limits: min=1 cpu_id=3\n");
}

Test(ftrace_writer, keeps_raw_events_and_work_items)
{
    expect_unchanged(MAIN "1.000001: softirq_raise: vec=1 [action=TIMER]\n"
                     MAIN "1.000002: ext4_sync: dev 8,1 ino 12 wait=1\n"
                     MAIN "1.000003" MARK "trace_event_clock_sync: parent_ts=1.5\n"
                     MAIN "1.000004: workqueue_execute_start: work struct 0: function flush\n"
                     MAIN "1.000005: workqueue_execute_end: work struct 0\n");
}

#define SEND(id, reply, flags) ": binder_transaction: transaction=" id " dest_node=3 dest_proc=7 " \
                               "dest_thread=0 reply=" reply " flags=" flags " code=0x1f\n"
#define RECEIVE(id) ": binder_transaction_received: transaction=" id "\n"

Test(ftrace_writer, keeps_whole_binder_calls)
{
    const char *lines = MAIN "1.000001" SEND("5", "0", "0x10")
                        MAIN "1.000001: binder_transaction_alloc_buf: transaction=5 data_size=64 "
                             "offsets_size=8\n"
                        WORKER "1.000002" RECEIVE("5")
                        WORKER "1.000003" SEND("6", "1", "0x0")
                        MAIN "1.000004" RECEIVE("6")
                        MAIN "1.000005" SEND("7", "0", "0x11")
                        WORKER "1.000005" RECEIVE("7");
    conversion out = to_text(lines);
    expect_text(out.text, lines);
    expect_text(out.messages, "");
}

Test(ftrace_writer, writes_an_unanswered_binder_call_as_a_marker)
{
    expect_text(to_text(MAIN "1.000001" SEND("5", "0", "0x10")).text,
                MAIN "1.000001" MARK "B|7|binder transaction\n");
}

Test(ftrace_writer, keeps_async_spans_and_their_tracks)
{
    const char *lines = MAIN "1.000001" MARK "S|7|load|11\n"
                        WORKER "1.000002" MARK "S|7|load|12\n"
                        WORKER "1.000003" MARK "F|7|load|11\n"
                        MAIN "1.000004" MARK "G|7|net|get|5\n"
                        MAIN "1.000005" MARK "G|7|net|dns|5\n"
                        MAIN "1.000006" MARK "H|7|net|5\n"
                        MAIN "1.000007" MARK "H|7|net|5\n"
                        MAIN "1.000008" MARK "N|7|net|idle\n";
    conversion out = to_text(lines);
    expect_contains(out.text, "1.000001" MARK "S|7|load|");
    expect_contains(out.text, "1.000005" MARK "G|7|net|dns|");
    expect_text(dump_spans(load_file(out.path)), dump_spans(load_file(scratch_path("capture"))));
}

Test(ftrace_writer, keeps_an_async_instant_inside_its_span)
{
    conversion out = convert_text("[{\"ph\":\"b\",\"pid\":1,\"id\":1,\"ts\":1,\"name\":\"a\"},"
                                  "{\"ph\":\"n\",\"pid\":1,\"id\":1,\"ts\":2,\"name\":\"b\"}]",
                                  "out.txt", "");
    expect_contains(dump_spans(load_file(out.path)), "2000 0 0 d1 ");
}

Test(ftrace_writer, keeps_free_text_from_ending_a_span_in_perfetto)
{
    expect_text(to_text(MAIN "1.000001" MARK "Error: retry\n").text,
                MAIN "1.000001: trace_marker: Error: retry\n");
}

Test(ftrace_writer, fills_the_gaps_that_a_filter_leaves_with_the_idle_task)
{
    spf_buffer lines = {0};
    for (int i = 0; i < 9000; i++)
        spf_buffer_printf(&lines, " t%d-%d [00%d] .... 1.%06d: sched_switch: prev_comm=t%d "
                          "prev_pid=%d prev_prio=1 prev_state=D ==> next_comm=t%d next_pid=%d "
                          "next_prio=1\n", i % 6, i % 6 + 1, i % 2, i, i % 6, i % 6 + 1,
                          (i + 2) % 6, (i + 2) % 6 + 1);
    convert_text(format("%.*s", SPF_TEXT_ARGS(spf_buffer_text(&lines))), "out.txt",
                 "--thread 't[01]'");
    spf_buffer_free(&lines);
    const char *wanted = run_shell("spanfold convert capture --thread 't[01]' --table sched "
                                   "--to csv -o -").out;
    expect_contains(wanted, "1008992000,2000,0,1,t0,D");
    expect_text(run_shell("spanfold convert out.txt --table sched --to csv -o -").out, wanted);
    expect_text(run_shell("grep -o ' 1[.][0-9]*:' out.txt | sort -c && echo sorted").out,
                "sorted\n");
}

Test(ftrace_writer, bridges_an_empty_slice_that_a_filter_removed)
{
    conversion out = convert_text(
        " a-1 [000] .... 1.000001: sched_switch: a:1 [1] S ==> keep:2 [2]\n"
        " keep-2 [000] .... 1.000002: sched_switch: keep:2 [2] D ==> a:1 [1]\n"
        " a-1 [000] .... 1.000002: sched_switch: a:1 [1] S ==> keep:3 [3]\n",
        "out.txt", "--thread keep");
    expect_contains(out.text, "prev_pid=2 prev_prio=2 prev_state=D ==> next_comm=keep next_pid=3");
}

/* Only binary captures give such events, so these are made by changing one from text. */
static const char *write_raw_event(const char *name, const char *key, uint64_t value)
{
    spf_trace *trace = load_text("# tracer: nop\n" MAIN "1.000001: other: a=1\n");
    spf_args_builder args = {.arena.store = trace->store};
    spf_args_add_natural(&args, spf_intern(&trace->names, spf_text_of(key)), SPF_ARG_UINT, value);
    spf_event *event = SPF_ROW(spf_event, &trace->events, 0);
    event->name = spf_intern(&trace->names, spf_text_of(name));
    event->args = spf_args_finish(&args);
    spf_buffer_free(&args.pending);

    spf_output *output;
    spf_error error;
    const char *path = scratch_path("out.txt");
    cr_assert_eq(spf_output_open(path, SPF_COMPRESS_NONE, 1, &output, &error), SPF_OK);
    cr_assert_eq(spf_ftrace_writer.write_trace(trace, output, &error), SPF_OK);
    cr_assert_eq(spf_output_commit(output, &error), SPF_OK);
    return without_header(read_file(path).data);
}

Test(ftrace_writer, prints_binary_fields_as_readers_of_text_expect)
{
    expect_text(write_raw_event("task_newtask", "clone_flags", 0x10000),
                MAIN "1.000001: task_newtask: clone_flags=0x10000\n");
    expect_text(write_raw_event("sched_blocked_reason", "io_wait", 1),
                MAIN "1.000001: sched_blocked_reason: iowait=1\n");
}

Test(ftrace_writer, keeps_a_raw_event_raw)
{
    expect_text(write_raw_event("sched_switch", "next_pid", 9),
                MAIN "1.000001: raw_sched_switch: next_pid=9\n");
    expect_text(write_raw_event("sched switch:", "next_pid", 9),
                MAIN "1.000001: raw_sched_switch:: next_pid=9\n");
    expect_text(write_raw_event("tracing_mark\nwrite", "a", 1),
                MAIN "1.000001: raw_tracing_mark_write_: a=1\n");
}

static const char hostile[] =
    "[{\"ph\":\"M\",\"pid\":1,\"tid\":2,\"name\":\"thread_name\","
    "\"args\":{\"name\":\"#a-9 [001] 5.0: x: next_pid=3\\n\"}},"
    "{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"my </script> app\"}},"
    "{\"ph\":\"X\",\"pid\":1,\"tid\":2,\"ts\":1,\"dur\":5,\"name\":\"a\\n</ScRiPt><!--<T>\"},"
    "{\"ph\":\"i\",\"pid\":1,\"tid\":2,\"ts\":2,\"name\":\"x|y\"},"
    "{\"ph\":\"i\",\"pid\":1,\"tid\":2,\"ts\":3,\"name\":\" \"}]";

Test(ftrace_writer, makes_hostile_names_harmless)
{
    conversion out = convert_text(hostile, "out.txt", "");
    expect_text(dump_spans(load_file(out.path)), "1000 5000 5000 d0 1/2 a {/ScRiPt>{!--<T>\n"
                                                 "2000 0 0 d1 1/2 x:y\n"
                                                 "3000 0 0 d1 1/2 [empty slice name]\n");
    expect_contains(out.text, " #a-9 {001] 5.0: x: next_pid_3-2 ");
    expect_contains(out.messages, "ftrace_text_changed");
}

Test(ftrace_writer, names_processes_in_a_page)
{
    conversion out = convert_text(hostile, "out.html", "");
    expect_contains(dump_threads(load_file(out.path)), "1/2 my_{/script>_app/#a-9");
    expect_text(run_shell("grep -ci '</script' out.html").out, "2\n");
}

Test(ftrace_writer, reports_what_text_cannot_hold)
{
    conversion out = convert_text(
        "[{\"ph\":\"X\",\"pid\":1,\"ts\":-5,\"dur\":1,\"name\":\"a\",\"cat\":\"c\","
        "\"args\":{\"n\":1},\"bind_id\":1,\"flow_out\":true},"
        "{\"ph\":\"X\",\"pid\":1,\"ts\":0,\"dur\":1,\"name\":\"b\",\"bind_id\":1,\"flow_in\":true},"
        "{\"ph\":\"C\",\"pid\":1,\"ts\":1,\"name\":\"load\",\"args\":{\"a\":1.6,\"b\":1e300}},"
        "{\"ph\":\"O\",\"pid\":1,\"ts\":2,\"name\":\"object\",\"id\":1}]",
        "out.txt", "");
    expect_contains(out.text, "0.000000" MARK "B|1|a\n");
    expect_contains(out.text, "0.000006" MARK "C|1|load a|2\n");
    expect_lacks(out.text, "load b");
    const char *names[] = {"args_dropped", "category_dropped", "flow_dropped", "counter_rounded",
                           "counter_dropped", "chrome_event_dropped", "time_shifted"};
    for (size_t i = 0; i < SPF_COUNT(names); i++)
        expect_contains(out.messages, format("ftrace_%s", names[i]));
}
/* clang-format on */
