#include "command/captures.h"
#include "readers/perfetto/packets.h"

#define PROCESS(id) .process = MESSAGE(ProcessDescriptor, process_descriptor, SET(pid, id))
#define SERVICE(field) \
    ADD_TO(1, .service_event = MESSAGE(TracingServiceEvent, tracing_service_event, SET(field, 1)))

static void add_work(void)
{
    ADD(TRACK(1, THREAD(7, 8, "main")));
    add_begin(100, 1, "work");
    add_end(900, 1);
}

/* With one mark in process 7. */
static spf_text annotated(spf_text input)
{
    write_scratch("in.pftrace", input);
    write_scratch("m.csv", SPF_TEXT("ts_ns,dur_ns,name,pid\n200,50,note,7\n"));
    output_of("spanfold annotate in.pftrace --marks m.csv -o out.pftrace");
    expect_contains(dump_spans(load_file(scratch_path("out.pftrace"))),
                    "200 50 50 d0 7/- <spanfold: marks> spanfold:note\n");
    return read_file(scratch_path("out.pftrace"));
}

static Spf__Trace *decoded(spf_text bytes)
{
    Spf__Trace *trace = spf__trace__unpack(NULL, bytes.length, (const uint8_t *)bytes.data);
    cr_assert(trace, "protobuf-c refuses the file");
    return trace;
}

/* The input must be there unchanged. */
static Spf__Trace *appended_to_built(void)
{
    spf_text output = annotated(spf_buffer_text(&built));
    cr_assert(spf_starts_with(output, spf_buffer_text(&built)));
    return decoded(spf_text_after(output, built.length));
}

Test(copier, keeps_every_byte_and_is_idempotent)
{
    add_work();
    compress_from(0, false);
    /* An empty packet, one with only a sequence, and an unknown kind with a padded length. */
    spf_buffer_add(&built, SPF_TEXT("\x0a\0\x0a\x02\x50\x05\x0a\x86\x80\x80\0\x50\x05\xa2\x38\x01x"
                                    "\x0a\x02\x50\x06"));
    spf__trace__free_unpacked(appended_to_built(), NULL);
    spf_text once = annotated(spf_buffer_text(&built));
    cr_expect(spf_text_equals(annotated(once), once));
}

Test(copier, keeps_a_file_of_many_blocks)
{
    add_work();
    for (uint64_t ts = 1000; built.length < 3000000; ts += 2) {
        add_begin(ts, 1, "more");
        add_end(ts + 1, 1);
        spf_buffer_add(&built, SPF_TEXT("\x0a\0"));
    }
    spf__trace__free_unpacked(appended_to_built(), NULL);
}

Test(copier, leaves_out_what_would_swallow_the_new_packets)
{
    add_work();
    size_t length = built.length;
    add_begin(950, 1, "cut short");
    for (size_t cut = length + 1; cut < built.length; cut += 3) {
        spf_text output = annotated((spf_text){built.data, cut});
        cr_expect(spf_starts_with(output, (spf_text){built.data, length}), "at %zu", cut);
        spf__trace__free_unpacked(decoded(output), NULL);
        /* A packet's first byte alone is a line ending, which is no damage. */
        if (cut > length + 1)
            expect_contains(dump_spans(load_bytes(output)),
                            "<spanfold: damage> spanfold:packet_cut");
    }
}

static void expect_ends_of_reads(size_t wanted)
{
    Spf__Trace *trace = decoded(annotated(spf_buffer_text(&built)));
    size_t count = 0;
    for (size_t i = 0; i < trace->n_packet; i++)
        count += trace->packet[i]->service_event &&
                 trace->packet[i]->service_event->read_tracing_buffers_completed;
    cr_expect_eq(count, wanted);
    spf__trace__free_unpacked(trace, NULL);
    expect_contains(dump_spans(load_file(scratch_path("out.pftrace"))), "100 800 800 d0 7/8 work");
}

Test(copier, leaves_out_checkpoints_after_the_first)
{
    add_work();
    for (int i = 0; i < 4; i++) {
        SERVICE(all_data_sources_flushed);
        SERVICE(all_data_sources_flushed);
        SERVICE(read_tracing_buffers_completed);
    }
    expect_ends_of_reads(1);
    compress_from(0, true);
    expect_ends_of_reads(1);
}

Test(copier, hangs_tracks_from_the_files_own_descriptor)
{
    ADD(TRACK(99, PROCESS(7)));
    add_work();
    Spf__Trace *added = appended_to_built();
    cr_expect_eq(added->packet[0]->track_descriptor->parent_uuid, 99);
    for (size_t i = 0; i < added->n_packet; i++) {
        const Spf__TrackDescriptor *track = added->packet[i]->track_descriptor;
        cr_expect(!added->packet[i]->clock_snapshot && !(track && track->process));
        cr_expect(!added->packet[i]->has_timestamp_clock_id);
    }
    spf__trace__free_unpacked(added, NULL);
}

Test(copier, avoids_ids_that_are_in_use)
{
    add_work();
    Spf__Trace *first = appended_to_built();
    uint32_t sequence = first->packet[0]->trusted_packet_sequence_id;
    uint64_t uuid = first->packet[0]->track_descriptor->uuid;
    ADD_TO(sequence, TRACK(uuid, .name = "theirs"));
    Spf__Trace *second = appended_to_built();
    cr_expect_neq(second->packet[0]->trusted_packet_sequence_id, sequence);
    cr_expect_neq(second->packet[0]->track_descriptor->uuid >> 32, uuid >> 32);
    spf__trace__free_unpacked(first, NULL);
    spf__trace__free_unpacked(second, NULL);
}

#define CLOCK(id, ns) MESSAGE(Clock, clock, SET(clock_id, id), SET(timestamp, ns))
#define SNAPSHOT(primary)                                                             \
    ADD(.clock_snapshot =                                                             \
            MESSAGE(ClockSnapshot, clock_snapshot, SET(primary_trace_clock, primary), \
                    LIST(clocks, Spf__Clock *, CLOCK(PB_CLOCK_MONOTONIC, 10),         \
                         CLOCK(PB_CLOCK_BOOTTIME, 40))))

Test(copier, uses_the_traces_clock_and_not_the_latest_default)
{
    SNAPSHOT(PB_CLOCK_MONOTONIC);
    add_work();
    SNAPSHOT(PB_CLOCK_BOOTTIME);
    Spf__Trace *added = appended_to_built();
    cr_expect_eq(added->packet[0]->timestamp_clock_id, PB_CLOCK_MONOTONIC);
    spf__trace__free_unpacked(added, NULL);
}
