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
