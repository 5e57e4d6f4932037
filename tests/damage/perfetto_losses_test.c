#include "readers/perfetto/packets.h"

#define MARKER(ts, text)                                    \
    MESSAGE(FtraceEvent, ftrace_event, AT(ts), SET(pid, 5), \
            .print = MESSAGE(FtracePrint, ftrace_print, .buf = (text)))
#define BUNDLE(number, ...) \
    .ftrace_events = MESSAGE(FtraceEventBundle, ftrace_event_bundle, SET(cpu, number), __VA_ARGS__)
#define EVENTS(...) LIST(event, Spf__FtraceEvent *, __VA_ARGS__)
#define AFTER_GAP EVENTS(MARKER(30, "E|5"), MARKER(31, "B|5|after"), MARKER(34, "E|5"))
#define WITH_GAP "10 2 2 d0 5/5 before\n13 17 17 d0 5/5 across?\n31 3 3 d0 5/5 after\n"

static void add_first_bundle(void)
{
    ADD(BUNDLE(0, EVENTS(MARKER(10, "B|5|before"), MARKER(12, "E|5"), MARKER(13, "B|5|across"))));
}

Test(perfetto_losses, the_kernel_lost_events)
{
    add_first_bundle();
    ADD(BUNDLE(0, SET(lost_events, true), AFTER_GAP));
    expect_text(dump_spans(load_built()), WITH_GAP);
}

Test(perfetto_losses, a_bundle_was_dropped)
{
    add_first_bundle();
    ADD(SET(previous_packet_dropped, 1), BUNDLE(0, AFTER_GAP));
    expect_text(dump_spans(load_built()), WITH_GAP);
}

Test(perfetto_losses, a_bundle_that_follows_on_shows_that_its_cpu_lost_nothing)
{
    add_first_bundle();
    ADD(SET(previous_packet_dropped, 1),
        BUNDLE(0, SET(previous_bundle_end_timestamp, 13), AFTER_GAP));
    expect_contains(dump_spans(load_built()), " across\n");
}

Test(perfetto_losses, dropped_packets_concern_the_tracks_of_their_sequence)
{
    ADD(TRACK(1, THREAD(10, 11, "a")));
    ADD_TO(3, TRACK(2, THREAD(10, 12, "b")));
    add_begin(10, 1, "across");
    ADD_TO(3, AT(11), EVENT(SET(type, PB_TYPE_SLICE_BEGIN), SET(track_uuid, 2), .name = "other"));
    ADD(SET(previous_packet_dropped, 1), AT(20),
        EVENT(SET(type, PB_TYPE_SLICE_END), SET(track_uuid, 1)));
    ADD_TO(3, AT(21), EVENT(SET(type, PB_TYPE_SLICE_END), SET(track_uuid, 2)));
    add_begin(30, 1, "after");
    add_end(33, 1);
    expect_text(dump_spans(load_built()),
                "10 10 10 d0 10/11 across?\n11 10 10 d0 10/12 other\n30 3 3 d0 10/11 after\n");
}

Test(perfetto_losses, a_quiet_cpu_does_not_widen_a_gap_past_the_rounds_around_it)
{
    ADD(BUNDLE(2, EVENTS(MARKER(1, "I|5|quiet"))));
    for (uint64_t ts = 100; ts <= 2000; ts += 100) {
        ADD(SET(previous_packet_dropped, ts == 1000),
            BUNDLE(0, EVENTS(MARKER(ts, "B|5|busy"), MARKER(ts + 10, "E|5"))));
        ADD(BUNDLE(1, EVENTS(MARKER(ts + 20, "I|5|tick"))));
    }
    ADD(BUNDLE(2, EVENTS(MARKER(3000, "I|5|quiet"))));
    const spf_trace *trace = load_built();
    expect_contains(dump_spans(trace), "\n1000 10 10 d0 5/5 busy?\n");
    cr_expect_leq(diagnostic_count(trace, "span_end_uncertain"), 3);
}

#define ASYNC(letter, id)                                                                        \
    EVENT(.name = "load", .legacy_event = MESSAGE(LegacyEvent, legacy_event, SET(phase, letter), \
                                                  SET(unscoped_id, id)))

Test(perfetto_losses, dropped_packets_concern_legacy_async_spans_of_any_sequence)
{
    ADD(AT(1), ASYNC('b', 9));
    ADD(AT(2), ASYNC('e', 9));
    ADD_TO(3, AT(10), ASYNC('b', 9));
    ADD(SET(previous_packet_dropped, 1), AT(20), ASYNC('b', 8));
    ADD_TO(3, AT(30), ASYNC('e', 9));
    ADD_TO(3, AT(31), ASYNC('e', 8));
    expect_text(dump_spans(load_built()), "1 1 1 d0 -/- <load> load\n10 20 20 d0 -/- <load> load?\n"
                                          "20 11 11 d0 -/- <load> load\n");
}
