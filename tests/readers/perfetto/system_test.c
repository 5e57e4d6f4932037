#include "readers/perfetto/packets.h"

#define PRINT(text) .print = MESSAGE(FtracePrint, ftrace_print, .buf = (text))
#define FRAME(...) \
    .frame_timeline_event = MESSAGE(FrameTimelineEvent, frame_timeline_event, __VA_ARGS__)

Test(perfetto_system, compact_switches_use_the_state_bits_of_the_kernel)
{
    ADD(BUNDLE(1, .compact_sched =
                      MESSAGE(CompactSched, compact_sched, LIST(intern_table, char *, "a", "b"),
                              LIST(switch_timestamp, uint64_t, 100, 10, 20),
                              LIST(switch_prev_state, int64_t, 0, 0x100, 0x80),
                              LIST(switch_next_pid, int32_t, 5, 6, 5),
                              LIST(switch_next_prio, int32_t, 120, 120, 120),
                              LIST(switch_next_comm_index, uint32_t, 0, 1, 0))));
    ADD(.system_info =
            MESSAGE(SystemInfo, system_info,
                    .utsname = MESSAGE(Utsname, utsname, .sysname = "Linux", .release = "5.10.1")));
    expect_contains(dump_sched(load_built()), "110 20 cpu 1 6 I\n");
}

#define GLOBAL_CLOCK(own, boot) \
    SET(ftrace_clock, PB_FTRACE_CLOCK_GLOBAL), SET(ftrace_timestamp, own), SET(boot_timestamp, boot)

Test(perfetto_system, each_kernel_event_goes_by_the_snapshot_before_it)
{
    ADD(BUNDLE(0, GLOBAL_CLOCK(100, 1100), EVENTS(KERNEL(90, 5, PRINT("I|4|first\n")))));
    ADD(BUNDLE(0, GLOBAL_CLOCK(200, 5200),
               EVENTS(KERNEL(150, 5, PRINT("B|4|work\n")), KERNEL(200, 5, PRINT("I|4|last\n")))));
    ADD(BUNDLE(
        1, GLOBAL_CLOCK(200, 5200), EVENTS(KERNEL(160, 5, PRINT("E|4\n"))),
        .compact_sched = MESSAGE(
            CompactSched, compact_sched, LIST(intern_table, char *, "a"),
            LIST(switch_timestamp, uint64_t, 152, 3, 55), LIST(switch_prev_state, int64_t, 0, 0, 1),
            LIST(switch_next_pid, int32_t, 6, 5, 6), LIST(switch_next_prio, int32_t, 120, 120, 120),
            LIST(switch_next_comm_index, uint32_t, 0, 0, 0))));
    const spf_trace *trace = load_built();
    expect_text(dump_spans(trace),
                "1090 0 0 d0 4/5 first\n1150 10 10 d0 4/5 work\n5200 0 0 d0 4/5 last\n");
    expect_contains(dump_sched(trace), "1155 4055 cpu 1 5 S\n");
}

Test(perfetto_system, markers_count_from_when_every_cpu_has_data)
{
    ADD(BUNDLE(0, EVENTS(KERNEL(10, 5, PRINT("I|4|early\n")), KERNEL(60, 5, PRINT("B|4|work\n")),
                         KERNEL(90, 5, PRINT("E|4\n")))));
    ADD(BUNDLE(1, SET(previous_bundle_end_timestamp, 50)));
    expect_text(dump_spans(load_built()), "60 30 30 d0 4/5 work\n");
}

Test(perfetto_system, other_kernel_events_stay_raw_with_their_fields)
{
    ADD(BUNDLE(2, EVENTS(KERNEL(10, 5,
                                .block_rq_complete =
                                    MESSAGE(FtraceBlockRqComplete, ftrace_block_rq_complete,
                                            SET(sector, 7), SET(error, -1))))));
    expect_text(dump_events(load_built()), "10 cpu 2 5 block_rq_complete {sector=7, error=-1}\n");
}

Test(perfetto_system, system_calls_interrupts_and_function_graphs_are_spans)
{
    ADD(.system_info = MESSAGE(SystemInfo, system_info,
                               .utsname = MESSAGE(Utsname, utsname, .machine = "aarch64")));
    ADD(BUNDLE(
        2,
        EVENTS(KERNEL(10, 5, .sys_enter = MESSAGE(FtraceSysEnter, ftrace_sys_enter, SET(id, 63))),
               KERNEL(11, 5,
                      .irq_handler_entry = MESSAGE(FtraceIrqHandlerEntry, ftrace_irq_handler_entry,
                                                   SET(irq, 7), .name = "eth0")),
               KERNEL(12, 5,
                      .irq_handler_exit =
                          MESSAGE(FtraceIrqHandlerExit, ftrace_irq_handler_exit, SET(ret, 1))))));
    ADD(BUNDLE(2, EVENTS(KERNEL(13, 5,
                                .funcgraph_entry = MESSAGE(
                                    FtraceFuncgraphEntry, ftrace_funcgraph_entry, SET(func, 0xAB))),
                         KERNEL(15, 5,
                                .funcgraph_exit = MESSAGE(FtraceFuncgraphExit,
                                                          ftrace_funcgraph_exit, SET(func, 0xAB))),
                         KERNEL(20, 5,
                                .sys_exit = MESSAGE(FtraceSysExit, ftrace_sys_exit, SET(id, 63),
                                                    SET(ret, -11))))));
    expect_text(dump_spans(load_built()),
                "10 10 10 d0 -/5 <System calls> sys_read {id=63, ret=-11}\n"
                "11 1 1 d0 -/- <Irq Cpu 2> irq:IRQ (eth0) {irq=7, ret=handled}\n"
                "13 2 2 d0 -/5 <Funcgraph> 0xab\n");
}

Test(perfetto_system, tracepoints_are_paired)
{
    ADD(BUNDLE(
        0, EVENTS(KERNEL(10, 5,
                         .block_rq_issue =
                             MESSAGE(FtraceBlockRequest, ftrace_block_request, SET(sector, 7))),
                  KERNEL(25, 0,
                         .block_rq_complete = MESSAGE(FtraceBlockRqComplete,
                                                      ftrace_block_rq_complete, SET(sector, 7))))));
    write_scratch("in", spf_buffer_text(&built));
    shell_result result = run_shell(
        "spanfold stats in --to csv --pair block_rq_issue block_rq_complete --key sector");
    expect_contains(result.out, "block_rq_issue,1,15,");
}

Test(perfetto_system, a_cut_bundle_gives_its_whole_events)
{
    ADD(BUNDLE(0, EVENTS(KERNEL(5, 5, PRINT("I|4|first")))));
    ADD(BUNDLE(
        0, EVENTS(KERNEL(10, 5, PRINT("I|4|whole")), KERNEL(20, 5, PRINT("I|4|cut off here")))));
    built.length -= 8;
    spf_trace *trace = load_built();
    expect_text(dump_spans(trace), "5 0 0 d0 4/5 first\n10 0 0 d0 4/5 whole\n");
    cr_expect_eq(diagnostic_count(trace, "packet_cut_short"), 1);
}

Test(perfetto_system, the_process_tree_names_processes_and_threads)
{
    ADD(.process_tree = MESSAGE(
            ProcessTree, process_tree,
            LIST(processes, Spf__TreeProcess *,
                 MESSAGE(TreeProcess, tree_process, SET(pid, 4),
                         LIST(cmdline, char *, "app --flag"))),
            LIST(threads, Spf__TreeThread *,
                 MESSAGE(TreeThread, tree_thread, SET(tid, 5), SET(tgid, 4), .name = "render"))));
    expect_contains(dump_threads(load_built()), "4/5 app/render\n");
}

Test(perfetto_system, a_surface_frame_leads_to_its_display_frame)
{
    ADD(AT(50),
        FRAME(.actual_display_frame_start = MESSAGE(DisplayFrame, display_frame, SET(cookie, 1),
                                                    SET(token, 900), SET(pid, 3))));
    ADD(AT(70), FRAME(.frame_end = MESSAGE(FrameEnd, frame_end, SET(cookie, 1))));
    ADD(AT(10), FRAME(.actual_surface_frame_start =
                          MESSAGE(SurfaceFrame, surface_frame, SET(cookie, 2), SET(token, 800),
                                  SET(display_frame_token, 900), SET(pid, 4), SET(jank_type, 64))));
    ADD(AT(40), FRAME(.frame_end = MESSAGE(FrameEnd, frame_end, SET(cookie, 2))));
    spf_trace *trace = load_built();
    expect_contains(dump_spans(trace), "10 30 30 d0 4/- <Actual Timeline> 800 {token=800, ");
    expect_contains(dump_spans(trace), "jank=App Deadline Missed}");
    expect_text(dump_flows(trace), "800@10 -> 900@50\n");
}

Test(perfetto_system, log_lines_move_from_the_wall_clock)
{
    ADD(.android_log = MESSAGE(AndroidLogPacket, android_log_packet,
                               LIST(events, Spf__LogEvent *,
                                    MESSAGE(LogEvent, log_event, SET(tid, 5), AT(9010),
                                            .tag = "Tag", .message = "hello"))));
    ADD(.clock_snapshot =
            MESSAGE(ClockSnapshot, clock_snapshot,
                    LIST(clocks, Spf__Clock *, MESSAGE(Clock, clock, SET(clock_id, 1), AT(9000)),
                         MESSAGE(Clock, clock, SET(clock_id, 6), AT(100)))));
    const char *events = dump_events(load_built());
    expect_contains(events, "110 cpu");
    expect_contains(events, "5 Tag {message=hello, priority=4, log_id=0}");
}

Test(perfetto_system, polled_counters_have_the_names_and_units_of_perfetto)
{
    ADD(AT(1),
        .sys_stats = MESSAGE(SysStats, sys_stats,
                             LIST(meminfo, Spf__KeyedValue *,
                                  MESSAGE(KeyedValue, keyed_value, SET(key, 2), SET(value, 3)))));
    ADD(AT(2), .process_stats = MESSAGE(
                   ProcessStats, process_stats,
                   LIST(processes, Spf__ProcessSample *,
                        MESSAGE(ProcessSample, process_sample, SET(pid, 4), SET(vm_rss_kb, 2)))));
    ADD(AT(3), .battery = MESSAGE(BatteryCounters, battery_counters, SET(current_ua, -5)));
    expect_text(dump_counters(load_built()),
                "1 MemFree=3072\n2 mem.rss=2048 pid 4\n3 batt.current_ua=-5\n");
}

Test(perfetto_system, other_packets_are_counted_and_carried_over)
{
    ADD(AT(5), SET(perf_sample, ((ProtobufCBinaryData){2, (uint8_t *)"\x08\x01"})));
    spf_trace *trace = load_built();
    cr_expect_eq(diagnostic_count(trace, "packet_not_interpreted"), 1);
    cr_assert_eq(trace->attachments.count, 2);
    spf_args args = SPF_ROW(spf_attachment, &trace->attachments, 1)->args;
    spf_arg fields;
    cr_assert(spf_args_next(&args, trace->strings, &fields));
    Spf__TracePacket *packet =
        spf__trace_packet__unpack(NULL, fields.text.length, (const uint8_t *)fields.text.data);
    cr_expect(packet->perf_sample.len == 2 && !packet->has_timestamp);
    spf__trace_packet__free_unpacked(packet, NULL);
}

Test(perfetto_system, a_payload_that_is_only_carried_hides_none_that_is_read)
{
    add_begin(1, 1, "a");
    /* chrome_metadata, and then chrome_events with one fact. */
    spf_buffer_add(&built, SPF_TEXT("\x0A\x11\x9A\x03\x02\x10\x01\x2A\x0A\x12\x08\x0A\x03"
                                    "fac\x12\x01v"));
    write_scratch("in", spf_buffer_text(&built));
    expect_contains(run_shell("spanfold info in --json").out, "\"fac\"");
}
