#include "support/ftrace.h"
#include "support/support.h"

Test(ftrace_events, switches_make_slices_and_states)
{
    const spf_trace *trace = load_text(
        LINES(SWITCH(10, 0, "R", 5), SWITCH(20, 5, "D|K", 6),
              EVENT(6, 25, "sched_waking: comm=t5 pid=5 prio=120 target_cpu=000"),
              EVENT(6, 26, "sched_wakeup: comm=t5 pid=5 prio=120 success=1 target_cpu=000"),
              EVENT(6, 26, "sched_blocked_reason: pid=5 iowait=1 caller=io_schedule+0x1c"),
              SWITCH(30, 6, "R+", 5), SWITCH(45, 5, "S", 0)));
    expect_text(dump_sched(trace),
                "10 10 cpu 0 5 DK\n20 10 cpu 0 6 R+\n30 15 cpu 0 5 S\n45 - cpu 0 0 -\n");
    expect_text(dump_wakeups(trace), "25 cpu 0 6 -> 5\n26 cpu 0 6 -> 5\n");
    expect_text(dump_states(trace), "10 10 5 Running\n20 5 5 DK\n20 10 6 Running\n25 5 5 R\n"
                                    "30 - 6 R+\n30 15 5 Running\n45 - 5 S\n");
    const spf_state *blocked = SPF_ROW(spf_state, &trace->states, 1);
    expect_text(spf_trace_string(trace, blocked->blocked_in)->data, "io_schedule+0x1c");
    cr_expect(blocked->io_wait);
}

Test(ftrace_events, a_slice_whose_end_is_missing_has_no_duration)
{
    const spf_trace *trace = load_text(LINES(SWITCH(10, 0, "R", 5), SWITCH(20, 6, "S", 7)));
    expect_text(dump_sched(trace), "10 - cpu 0 5 -\n20 - cpu 0 7 -\n");
    cr_expect_eq(diagnostic_count(trace, "sched_switch_missing"), 1);
}

Test(ftrace_events, trace_cmd_forms_of_scheduling)
{
    const spf_trace *trace = load_text(
        LINES(EVENT(0, 10, "sched_switch:   swapper/0:0 [120] R ==> kworker/0:2:58 [120]"),
              EVENT(58, 15, "sched_wakeup:   tile pool:640 [110] success=1 CPU:003"),
              EVENT(58, 20, "sched_switch:   kworker/0:2:58 [120] I ==> tile pool:640 [110]"),
              EVENT(640, 30,
                    "sched_switch:  prev_comm=tile pool prev_pid=640 prev_prio=110 prev_state=4096 "
                    "next_comm=a=b next_pid=9 next_prio=-1"),
              EVENT(9, 40,
                    "sched_switch:  prev_comm=a=b prev_pid=9 prev_prio=-1 prev_state=130 "
                    "next_comm=swapper/0 next_pid=0 next_prio=120")));
    expect_text(dump_sched(trace),
                "10 10 cpu 0 58 I\n20 10 cpu 0 640 R+\n30 10 cpu 0 9 DK\n40 - cpu 0 0 -\n");
    expect_text(dump_threads(trace),
                "-/0 -/swapper\n-/58 -/kworker/0:2\n-/640 -/tile pool\n-/9 -/a=b\n");
    cr_expect_eq(SPF_ROW(spf_wakeup, &trace->wakeups, 0)->target_cpu, 3);
}

Test(ftrace_events, a_long_field_means_the_same_in_hexadecimal)
{
#define WITH_LONGS(call, size, state)                                                  \
    LINES(EVENT(0, 10, "sched_switch: i:0 [120] R ==> a:5 [120]"),                     \
          EVENT(5, 11, "sys_enter: id=" call " args=[1]"),                             \
          EVENT(5, 12, "rss_stat: member=1 size=" size),                               \
          EVENT(5, 13, "sys_exit: id=" call " ret=0"),                                 \
          EVENT(5, 20,                                                                 \
                "sched_switch: prev_comm=a prev_pid=5 prev_prio=120 prev_state=" state \
                " next_comm=i next_pid=0 next_prio=120"))
    const spf_trace *decimal = load_text(WITH_LONGS("63", "4096", "130"));
    const spf_trace *hex = load_text(WITH_LONGS("0x3f", "0x1000", "0x82"));
    expect_contains(dump_sched(hex), "10 10 cpu 0 5 DK\n");
    expect_contains(dump_counters(hex), "4096");
    cr_assert_eq(decimal->spans.count, 1);
    expect_text(dump_spans(hex), dump_spans(decimal));
}

Test(ftrace_events, trace_cmds_w_is_the_idle_state)
{
    expect_text(
        dump_sched(load_text(LINES(EVENT(0, 10, "sched_switch: i:0 [120] R ==> a:5 [120]"),
                                   EVENT(5, 20, "sched_switch: a:5 [120] W ==> b:6 [120]"),
                                   EVENT(6, 30, "sched_switch: b:6 [120] D|W ==> i:0 [120]")))),
        "10 10 cpu 0 5 I\n20 10 cpu 0 6 DK\n30 - cpu 0 0 -\n");
}

Test(ftrace_events, a_name_may_hold_the_key_that_follows_it)
{
    const spf_trace *trace =
        load_text(LINES(EVENT(5, 10, "sched_waking: comm=job pid=5 pid=9 prio=120 target_cpu=000"),
                        EVENT(5, 20, "sched_process_free: comm=job pid=5 pid=9 prio=120"),
                        EVENT(5, 30, "sched_waking: comm=b pid=x pid=8 prio=120 target_cpu=000")));
    expect_text(dump_wakeups(trace), "10 cpu 0 5 -> 9\n30 cpu 0 5 -> 8\n");
    expect_text(dump_threads(trace), "-/5 -/t5\n-/9 -/job pid=5\n-/8 -/b pid=x\n");
}

Test(ftrace_events, markers_are_known_however_their_writer_is_spelled)
{
    const char *writers[] = {"tracing_mark_write+0x5c/0x1a0", "tracing_mark_write.llvm.77",
                             "tracing_mark_write <ffffffff8118b2a5>",
                             "tracing_mark_write+0x5c/0x1a0 <ffffffff8118b2a5>", "0xc00a41f8"};
    for (size_t i = 0; i < SPF_COUNT(writers); i++)
        expect_text(dump_spans(load_text(format(EVENT(5, 10, "%s: B|4|a: b") EVENT(5, 30, "%s: E"),
                                                writers[i], writers[i]))),
                    "10 20 20 d0 4/5 a: b\n");
}

Test(ftrace_events, counters_are_named_as_in_perfetto)
{
    expect_text(dump_counters(load_text(LINES(
                    EVENT(0, 10, "cpu_frequency: state=300000 cpu_id=4"),
                    EVENT(0, 11, "cpu_idle: state=4294967295 cpu_id=1"),
                    EVENT(0, 12, "cpu_frequency_limits: min=1 max=2 cpu_id=3"),
                    EVENT(0, 13, "cpu_frequency_limits: min_freq=3 max_freq=4 cpu_id=3"),
                    EVENT(0, 14, "clock_set_rate: bimc_clk state=5000000000 cpu_id=7"),
                    EVENT(0, 15, "clock_disable: bimc_clk state=0 cpu_id=7"),
                    EVENT(0, 16, "thermal_temperature: thermal_zone=soc id=0 temp_prev=1 temp=-2"),
                    EVENT(0, 17, "cdev_update: type=fan 1 target=3")))),
                "10 cpufreq=300000 cpu 4\n11 cpuidle=4294967295 cpu 1\n"
                "12 Cpu 3 Max Freq Limit=2 cpu 3\n12 Cpu 3 Min Freq Limit=1 cpu 3\n"
                "13 Cpu 3 Max Freq Limit=4 cpu 3\n13 Cpu 3 Min Freq Limit=3 cpu 3\n"
                "14 bimc_clk Frequency=5000000000\n15 bimc_clk State=0\n"
                "16 soc Temperature=-2\n17 fan 1 Cooling Device=3\n");
}

Test(ftrace_events, memory_goes_to_the_process_that_owns_it)
{
    const spf_trace *trace = load_text(
        LINES(EVENT(5, 10, "rss_stat: mm_id=77 curr=1 member=1 size=4096B"),
              EVENT(9, 11, "rss_stat: mm_id=77 curr=0 type=MM_ANONPAGES size=0B"),
              EVENT(9, 12, "rss_stat: mm_id=78 curr=0 member=0 size=1B"),
              MARK(5, 13, "I|4|now known"), EVENT(5, 14, "rss_stat: member=1 size=8192B")));
    expect_text(
        dump_counters(trace),
        "10 mem.rss.anon=4096 pid 4\n11 mem.rss.anon=0 pid 4\n14 mem.rss.anon=8192 pid 4\n");
    cr_expect_eq(SPF_ROW(spf_counter, &trace->counters, 0)->track,
                 SPF_ROW(spf_counter, &trace->counters, 2)->track);
    cr_expect_eq(diagnostic_count(trace, "memory_of_unknown_process"), 1);
}

Test(ftrace_events, work_items_are_spans)
{
    expect_text(
        dump_spans(load_text(LINES(
            EVENT(5, 05, "workqueue_execute_end: work struct 00ff"),
            EVENT(5, 10, "workqueue_execute_start: work struct 00ab: function vmstat_update"),
            EVENT(5, 30, "workqueue_execute_end: work struct 00ab: function vmstat_update")))),
        "10 20 20 d0 -/5 workqueue:vmstat_update\n");
}

#define SEND(tid, ns, id, reply, flags)                                                   \
    EVENT(tid, ns,                                                                        \
          "binder_transaction: transaction=" #id " dest_node=2 dest_proc=3 dest_thread=0" \
          " reply=" #reply " flags=" #flags " code=0x1f")
#define RECEIVE(tid, ns, id) EVENT(tid, ns, "binder_transaction_received: transaction=" #id)

static const spf_trace *load_without_args(const char *text)
{
    const char *path = write_scratch("capture", spf_text_of(text));
    return load_files(&path, 1, &(spf_load_options){.needs = SPF_NEED_FLOWS});
}

Test(ftrace_events, binder_calls_are_spans_joined_by_arrows)
{
    const spf_trace *trace = load_without_args(
        LINES(SEND(1, 10, 100, 0, 0x10), RECEIVE(2, 12, 100), SEND(2, 18, 101, 1, 0x0),
              RECEIVE(1, 20, 101), SEND(1, 30, 102, 0, 0x11), RECEIVE(2, 33, 102),
              SEND(1, 40, 103, 0, 0x10), EVENT(1, 44, "binder_return: cmd=0x7205 BR_DEAD_REPLY"),
              EVENT(1, 50, "binder_lock: tag=x"), EVENT(1, 52, "binder_locked: tag=x"),
              EVENT(1, 57, "binder_unlock: tag=x")));
    expect_text(dump_spans(trace), "10 10 10 d0 -/1 binder:binder transaction\n"
                                   "12 6 6 d0 -/2 binder:binder reply\n"
                                   "30 0 0 d0 -/1 binder:binder transaction async\n"
                                   "33 0 0 d0 -/2 binder:binder async rcv\n"
                                   "40 4 4 d0 -/1 binder:binder transaction\n"
                                   "50 2 2 d0 -/1 binder:binder lock waiting\n"
                                   "52 5 5 d0 -/1 binder:binder lock held\n");
    expect_text(dump_flows(trace), "binder transaction@10 -> binder reply@12\n"
                                   "binder transaction async@30 -> binder async rcv@33\n");
}

Test(ftrace_events, a_reply_to_a_call_from_before_the_capture_ends_no_marker)
{
    expect_text(dump_spans(load_without_args(
                    LINES(MARK(2, 10, "B|2|serve"), SEND(2, 18, 101, 1, 0x0), MARK(2, 25, "E|2")))),
                "10 15 15 d0 2/2 serve\n");
}

Test(ftrace_events, binder_calls_have_their_fields_as_args)
{
    expect_contains(
        dump_spans(load_text(LINES(
            SEND(1, 10, 100, 0, 0x10),
            EVENT(1, 11,
                  "binder_transaction_alloc_buf: transaction=100 data_size=64 offsets_size=8")))),
        "{transaction id=100, destination node=2, destination process=3, flags=16, code=31, "
        "data size=64, offsets size=8}");
}

Test(ftrace_events, a_tid_that_is_used_again_is_another_thread)
{
    const spf_trace *trace = load_text(
        LINES(MARK(7, 10, "B|3|never ends"),
              EVENT(1, 20, "sched_process_free: comm=t7 pid=7 prio=120"), MARK(1, 25, "I|1|parent"),
              EVENT(1, 30, "task_newtask: pid=7 comm=t1 clone_flags=3d0f00 oom_score_adj=0"),
              MARK(7, 40, "E"),
              EVENT(1, 50, "task_rename: pid=7 oldcomm=t1 newcomm=new name oom_score_adj=0")));
    expect_text(dump_spans(trace), "10 - - d0 3/7 never ends\n25 0 0 d0 1/1 parent\n");
    expect_text(dump_threads(trace), "3/7 -/t7\n1/1 t1/t1\n1/7 t1/new name\n");
}

#define RENAME "task_rename: oldcomm=t1 newcomm=worker oom_score_adj=0"

Test(ftrace_events, a_rename_with_no_pid_names_a_thread_that_has_no_other_name)
{
    expect_text(dump_threads(load_text("<...>-7 [000] .... 1.0: " RENAME "\n")), "-/7 -/worker\n");
    /* Text has a thread's latest name, so this one renamed another. */
    expect_text(dump_threads(load_text(EVENT(1, 10, RENAME))), "-/1 -/t1\n");
}
