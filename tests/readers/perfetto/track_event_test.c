#include "readers/perfetto/packets.h"

#define STRING(id, text) MESSAGE(InternedString, interned_string, SET(iid, id), .str = (text))
#define NAMES(...)                                        \
    .interned_data = MESSAGE(InternedData, interned_data, \
                             LIST(event_names, Spf__InternedString *, __VA_ARGS__))
#define CLOCK(id, value, ...) \
    MESSAGE(Clock, clock, SET(clock_id, id), SET(timestamp, value), __VA_ARGS__)
#define SNAPSHOT(...) \
    .clock_snapshot = \
        MESSAGE(ClockSnapshot, clock_snapshot, LIST(clocks, Spf__Clock *, __VA_ARGS__))
#define INSTANT(...) EVENT(SET(type, PB_TYPE_INSTANT), SET(track_uuid, 1), __VA_ARGS__)
#define ARG(...) MESSAGE(DebugAnnotation, debug_annotation, __VA_ARGS__)
#define LEGACY(letter, ...) \
    .legacy_event = MESSAGE(LegacyEvent, legacy_event, SET(phase, letter), __VA_ARGS__)

static void add_thread(void)
{
    ADD(SET(sequence_flags, PB_SEQUENCE_CLEARED), TRACK(1, THREAD(10, 11, "main")));
}

Test(perfetto_events, interned_names_last_until_the_state_is_cleared)
{
    add_thread();
    ADD(AT(1), NAMES(STRING(1, "first")), INSTANT(SET(name_iid, 1)));
    ADD(AT(2), NAMES(STRING(1, "ignored")), INSTANT(SET(name_iid, 1)));
    ADD_TO(3, AT(3), NAMES(STRING(1, "other")), INSTANT(SET(name_iid, 1)));
    ADD(AT(4), SET(sequence_flags, PB_SEQUENCE_CLEARED), NAMES(STRING(1, "second")),
        INSTANT(SET(name_iid, 1)));
    expect_text(dump_spans(load_built()), "1 0 0 d0 10/11 first\n2 0 0 d0 10/11 first\n"
                                          "3 0 0 d0 10/11 other\n4 0 0 d0 10/11 second\n");
}

Test(perfetto_events, loss_drops_what_needs_the_lost_state)
{
    add_thread();
    ADD(AT(1), SET(previous_packet_dropped, 1), SET(sequence_flags, PB_SEQUENCE_NEEDS_STATE),
        INSTANT(.name = "dropped"));
    ADD(AT(2), INSTANT(.name = "kept"));
    spf_trace *trace = load_built();
    expect_text(dump_spans(trace), "2 0 0 d0 10/11 kept\n");
    cr_expect_eq(diagnostic_count(trace, "packets_lost"), 1);
    cr_expect_eq(diagnostic_count(trace, "packet_without_state"), 1);
}

Test(perfetto_events, an_incremental_clock_converts_through_a_later_snapshot)
{
    add_thread();
    ADD(SNAPSHOT(CLOCK(64, 5, SET(is_incremental, 1), SET(unit_multiplier_ns, 1000)),
                 CLOCK(3, 100)),
        .trace_packet_defaults =
            MESSAGE(TracePacketDefaults, trace_packet_defaults, SET(timestamp_clock_id, 64)));
    ADD(AT(2), INSTANT(.name = "a"));
    ADD(AT(3), INSTANT(.name = "b"));
    ADD_TO(1, SNAPSHOT(CLOCK(6, 1000000), CLOCK(3, 0)));
    expect_text(dump_spans(load_built()), "1002100 0 0 d0 10/11 a\n1005100 0 0 d0 10/11 b\n");
}

Test(perfetto_events, each_time_takes_the_last_snapshot_before_it)
{
    add_thread();
    for (uint64_t i = 1; i <= 4; i++)
        ADD(SNAPSHOT(CLOCK(6, 1000 * i), CLOCK(3, 100 * i)));
    for (uint64_t ts = 50; ts <= 450; ts += 200)
        ADD(AT(ts), SET(timestamp_clock_id, 3), INSTANT(.name = "x"));
    expect_text(dump_spans(load_built()),
                "950 0 0 d0 10/11 x\n2050 0 0 d0 10/11 x\n4050 0 0 d0 10/11 x\n");
}

Test(perfetto_events, annotations_keep_their_names_and_nesting)
{
    add_thread();
    Spf__DebugAnnotation *list =
        ARG(.name = "l", LIST(array_values, Spf__DebugAnnotation *, ARG(SET(int_value, -1)),
                              ARG(.string_value = "q\"")));
    ADD(AT(1), INSTANT(.name = "x",
                       LIST(debug_annotations, Spf__DebugAnnotation *,
                            ARG(.name = "a.b", SET(uint_value, 7)),
                            ARG(.name = "d", LIST(dict_entries, Spf__DebugAnnotation *, list)),
                            ARG(.name = "j", .legacy_json_value = "{ \"k\": [1, 2] }"),
                            ARG(.name = "n", .legacy_json_value = "12"))));
    expect_contains(dump_spans(load_built()),
                    "{a.b=7, d={\"l\":[-1,\"q\\\"\"]}, j={\"k\":[1,2]}, n=12}");
}

Test(perfetto_events, tracks_of_one_name_each_keep_a_stack)
{
    ADD(TRACK(1, .process = MESSAGE(ProcessDescriptor, process_descriptor, SET(pid, 10))));
    ADD(TRACK(2, SET(parent_uuid, 1), .name = "io"));
    ADD(TRACK(3, SET(parent_uuid, 1), .name = "io"));
    add_begin(10, 2, "read");
    add_begin(20, 3, "write");
    add_end(30, 2);
    add_end(45, 3);
    expect_text(dump_spans(load_built()),
                "10 20 20 d0 10/- <io> read\n20 25 25 d0 10/- <io> write\n");
}

Test(perfetto_events, a_second_uuid_for_an_id_is_a_new_thread)
{
    ADD(AT(1), TRACK(1, THREAD(10, 11, "old")));
    add_begin(2, 1, "a");
    ADD(AT(5), TRACK(2, THREAD(10, 11, "new")));
    add_begin(6, 2, "b");
    spf_trace *trace = load_built();
    expect_contains(dump_spans(trace), "6 - - d0 10/11 b");
    expect_contains(dump_threads(trace), "/old");
    expect_contains(dump_threads(trace), "/new");
}

Test(perfetto_events, counters_are_scaled_summed_and_exact)
{
    add_thread();
    ADD(TRACK(2, .name = "sum",
              .counter = MESSAGE(CounterDescriptor, counter_descriptor, SET(is_incremental, 1),
                                 SET(unit_multiplier, 10))));
    ADD(TRACK(3, .name = "big",
              .counter = MESSAGE(CounterDescriptor, counter_descriptor, .unit_name = "B")));
    ADD(AT(1), EVENT(SET(type, PB_TYPE_COUNTER), SET(track_uuid, 2), SET(counter_value, 3)));
    ADD(AT(2), INSTANT(LIST(extra_counter_track_uuids, uint64_t, 2, 3),
                       LIST(extra_counter_values, int64_t, 4, 9007199254740993)));
    expect_text(dump_counters(load_built()), "1 sum=30\n2 sum=70\n2 big=9007199254740993\n");
}

Test(perfetto_events, flow_ids_chain_spans)
{
    add_thread();
    ADD(AT(1), INSTANT(.name = "a", LIST(flow_ids, uint64_t, 9)));
    ADD(AT(2), INSTANT(.name = "b", LIST(flow_ids, uint64_t, 9)));
    ADD(AT(3), INSTANT(.name = "c", LIST(terminating_flow_ids, uint64_t, 9)));
    ADD(AT(4), INSTANT(.name = "d", LIST(flow_ids, uint64_t, 9)));
    expect_text(dump_flows(load_built()), "a@1 -> b@2\nb@2 -> c@3\n");
}

Test(perfetto_events, old_style_times_count_on_from_the_thread_descriptor)
{
    ADD(SET(incremental_state_cleared, 1),
        .thread_descriptor = MESSAGE(ThreadDescriptor, thread_descriptor, SET(pid, 10),
                                     SET(tid, 11), SET(reference_timestamp_us, 100)));
    ADD(EVENT(SET(timestamp_delta_us, 1), .name = "x", LEGACY('X', SET(duration_us, 5))));
    ADD(EVENT(SET(timestamp_delta_us, 9), .name = "y", LEGACY('i', SET(tid_override, 12))));
    expect_text(dump_spans(load_built()), "101000 5000 5000 d0 10/11 x\n110000 0 0 d0 10/12 y\n");
}

Test(perfetto_events, an_async_end_with_an_empty_name_closes_the_innermost_span)
{
    add_thread();
    ADD(AT(1), EVENT(.name = "outer", LEGACY('b', SET(unscoped_id, 6))));
    ADD(AT(2), EVENT(.name = "inner", LEGACY('b', SET(unscoped_id, 6))));
    ADD(AT(4), EVENT(.name = "", LEGACY('e', SET(unscoped_id, 6))));
    ADD(AT(9), EVENT(.name = "outer", LEGACY('e', SET(unscoped_id, 6))));
    expect_text(dump_spans(load_built()),
                "1 8 6 d0 -/- <outer> outer\n2 2 2 d1 -/- <outer> inner\n");
}

Test(perfetto_events, a_step_does_not_end_an_old_async_span)
{
    add_thread();
    ADD(AT(1), EVENT(.name = "swap", LEGACY('S', SET(unscoped_id, 1))));
    ADD(AT(2), EVENT(.name = "swap", LEGACY('T', SET(unscoped_id, 1))));
    ADD(AT(3), EVENT(.name = "swap", LEGACY('S', SET(unscoped_id, 2))));
    ADD(AT(5), EVENT(.name = "swap", LEGACY('F', SET(unscoped_id, 1))));
    ADD(AT(9), EVENT(.name = "swap", LEGACY('F', SET(unscoped_id, 2))));
    expect_text(dump_spans(load_built()),
                "1 4 4 d0 -/- <swap> swap\n2 0 0 d1 -/- <swap> swap\n3 6 6 d0 -/- <swap> swap\n");
}

Test(perfetto_events, a_guest_has_its_own_uuids)
{
    add_thread();
    ADD(SET(machine_id, 7), TRACK(1, THREAD(20, 21, "guest")));
    ADD(AT(1), INSTANT(.name = "host"));
    ADD(AT(2), SET(machine_id, 7), INSTANT(.name = "guest"));
    spf_trace *trace = load_built();
    cr_expect_eq(spf_trace_source_count(trace), 2);
    expect_text(dump_spans(trace), "1 0 0 d0 10/11 host\n2 0 0 d0 20/21 guest\n");
}

#define BOOT(value)                        \
    MESSAGE(ClockSnapshot, clock_snapshot, \
            LIST(clocks, Spf__Clock *, CLOCK(PB_CLOCK_BOOTTIME, value, )))
#define EXCHANGE(guest, host) \
    MESSAGE(SyncedClocks, synced_clocks, .client_clocks = BOOT(guest), .host_clocks = BOOT(host))

Test(perfetto_events, a_guest_is_aligned_by_its_exchanges_with_the_host)
{
    add_thread();
    ADD(SET(machine_id, 7), TRACK(1, THREAD(20, 21, "guest")));
    ADD(AT(300), INSTANT(.name = "host"));
    ADD(AT(9400), SET(machine_id, 7), INSTANT(.name = "guest"));
    /* The guest is 9000 ahead, and a message takes 10. */
    ADD(SET(machine_id, 7),
        .remote_clock_sync = MESSAGE(
            RemoteClockSync, remote_clock_sync,
            LIST(synced_clocks, Spf__SyncedClocks *, EXCHANGE(9100, 110), EXCHANGE(9120, 130))));
    expect_text(dump_spans(load_built()), "300 0 0 d0 10/11 host\n400 0 0 d0 20/21 guest\n");
}

#define CONTAINED(process, thread)                                                          \
    .process_tree =                                                                         \
        MESSAGE(ProcessTree, process_tree,                                                  \
                LIST(processes, Spf__TreeProcess *,                                         \
                     MESSAGE(TreeProcess, tree_process, SET(pid, process),                  \
                             LIST(cmdline, char *, "job"), LIST(nspid, int32_t, 40, 1))),   \
                LIST(threads, Spf__TreeThread *,                                            \
                     MESSAGE(TreeThread, tree_thread, SET(tid, thread), SET(tgid, process), \
                             LIST(nstid, int32_t, 41, 2))))

Test(perfetto_events, ids_from_inside_a_container_become_the_kernels)
{
    ADD(CONTAINED(500, 501));
    ADD(SET(trusted_pid, 500), TRACK(1, THREAD(1, 2, "listed before")));
    ADD(SET(trusted_pid, 600), TRACK(2, THREAD(1, 2, "listed after")));
    ADD(CONTAINED(600, 607));
    add_begin(10, 1, "a");
    add_begin(20, 2, "b");
    const spf_trace *trace = load_built();
    expect_text(dump_spans(trace), "10 - - d0 500/501 a\n20 - - d0 600/607 b\n");
    expect_text(dump_threads(trace), "500/501 job/listed before\n600/607 job/listed after\n"
                                     "500/500 job/-\n600/600 job/-\n");
}

#define INLINE_FRAME(...) MESSAGE(InlineFrame, inline_frame, __VA_ARGS__)
#define STACK_FRAME(id, ...) MESSAGE(StackFrame, stack_frame, SET(iid, id), __VA_ARGS__)

Test(perfetto_events, call_stacks_become_args)
{
    add_thread();
    const Spf__InternedStacks *stacks =
        MESSAGE(InternedStacks, interned_stacks,
                LIST(function_names, Spf__InternedString *, STRING(4, "run")),
                LIST(frames, Spf__StackFrame *, STACK_FRAME(1, SET(function_name_id, 4)),
                     STACK_FRAME(2, SET(rel_pc, 0xAB))),
                LIST(callstacks, Spf__Callstack *,
                     MESSAGE(Callstack, callstack, SET(iid, 9), LIST(frame_ids, uint64_t, 1, 2))));
    ADD(.interned_data = (Spf__InternedData *)stacks);
    ADD(AT(10), EVENT(SET(type, PB_TYPE_SLICE_BEGIN), SET(track_uuid, 1), .name = "a",
                      .callstack = MESSAGE(
                          InlineCallstack, inline_callstack,
                          LIST(frames, Spf__InlineFrame *, INLINE_FRAME(.function_name = "main"),
                               INLINE_FRAME(.function_name = "f", .source_file = "f.c",
                                            SET(line_number, 3))))));
    ADD(AT(15), EVENT(SET(type, PB_TYPE_SLICE_END), SET(track_uuid, 1), SET(callstack_iid, 9)));
    expect_text(dump_spans(load_built()),
                "10 5 5 d0 10/11 a {callstack=f (f.c:3)<-main, end_callstack=0xab<-run}\n");
}

Test(perfetto_events, a_track_that_is_too_deep_stands_alone)
{
    for (uint64_t uuid = 1; uuid <= 150; uuid++) {
        ADD(TRACK(uuid, SET(parent_uuid, uuid - 1), .name = "t"));
        add_begin(uuid, uuid, "a");
    }
    spf_trace *trace = load_built();
    cr_expect_eq(trace->spans.count, 150);
    cr_expect_eq(diagnostic_count(trace, "track_too_deep"), 50);
    cr_expect_leq(trace->tracks.count, 151);
}
