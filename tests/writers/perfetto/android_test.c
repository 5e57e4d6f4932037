/* Frames, logs, clocks and attachments. */
#include "model/carried.h"
#include "proto/schema.h"
#include "writers/perfetto/packets.h"

Test(perfetto_writer, frames_with_a_token_are_frame_timeline_events)
{
    spf_sink *sink = start_trace();
    spf_key track = spf_sink_key(sink, (spf_key_spec){
                                           .type = SPF_KEY_TRACK,
                                           .pid = SPF_NO_ID,
                                           .owner = spf_process_key(sink, 9, 0, SPF_RANK_TREE),
                                           .name = name_of(sink, "Actual Timeline"),
                                           .role = SPF_ROLE_ACTUAL_FRAMES,
                                       });
    spf_args_add_int(&sink->args, name_of(sink, "token"), 77);
    spf_args_add_int(&sink->args, name_of(sink, "display_frame_token"), 78);
    spf_args_add_int(&sink->args, name_of(sink, "jank_type"), 64);
    spf_args_add_int(&sink->args, name_of(sink, "unheard_of"), 1);
    spf_emit(sink, (spf_record){.kind = SPF_RECORD_COMPLETE,
                                .value = 16,
                                .subject = track,
                                .args = spf_args_finish(&sink->args)});
    emit_span(sink, track, 20, 1, "no token");
    spf_trace *trace = finish_trace(sink);
    const char *dump = dump_packets(trace);
    expect_contains(dump, "timestamp=0 frame_timeline_event{actual_surface_frame_start{cookie=1 "
                          "token=77 display_frame_token=78 pid=9 jank_type=64}}\n"
                          "timestamp=16 frame_timeline_event{frame_end{cookie=1}}\n"
                          "timestamp=4 track_event{type=1 name_iid=1}\n");
    cr_expect(diagnostic_count(trace, "arg_left_out") == 1);
}

static void emit_log_line(spf_sink *sink, int64_t ts)
{
    spf_args_add_text(&sink->args, name_of(sink, "message"), SPF_ARG_STRING, SPF_TEXT("hello"));
    spf_args_add_int(&sink->args, name_of(sink, "priority"), 4);
    spf_emit(sink, (spf_record){.kind = SPF_RECORD_EVENT,
                                .ts = ts,
                                .subject = thread_of(sink, 3, 4),
                                .name = name_of(sink, "Tag"),
                                .other = SPF_EVENT_LOG,
                                .args = spf_args_finish(&sink->args)});
}

Test(perfetto_writer, logs_are_in_real_time)
{
    spf_sink *sink = start_trace();
    spf_sink_clock(sink, (spf_clock_reading){.clock = SPF_CLOCK_REALTIME, .ts = 10, .value = 5010});
    emit_log_line(sink, 25);
    const char *dump = dump_packets(finish_trace(sink));
    expect_contains(dump, "clocks{clock_id=6 timestamp=25} clocks{clock_id=1 timestamp=5025}");
    expect_contains(dump, "events{pid=3 tid=4 timestamp=5025 tag='Tag' prio=4 message='hello'}");

    sink = start_trace();
    emit_log_line(sink, 25);
    expect_contains(dump_packets(finish_trace(sink)), "clocks{clock_id=1 timestamp=25}");
}

Test(perfetto_writer, kernel_events_stay_in_boot_time_on_another_trace_clock)
{
    spf_sink *sink = start_trace();
    spf_sink_clock(sink, (spf_clock_reading){.clock = SPF_CLOCK_MONOTONIC, .ts = 5, .value = 5});
    spf_sink_clock(sink, (spf_clock_reading){.clock = SPF_CLOCK_BOOTTIME, .ts = 5, .value = 105});
    spf_emit(sink, (spf_record){.kind = SPF_RECORD_EVENT, .ts = 20, .name = name_of(sink, "tick")});
    const char *dump = dump_packets(finish_trace(sink));
    expect_contains(dump, "clocks{clock_id=3 timestamp=20} clocks{clock_id=6 timestamp=120} "
                          "primary_trace_clock=3}");
    expect_contains(dump, "event{timestamp=120 pid=0 generic{event_name='tick'}}");
}

Test(perfetto_writer, metadata_and_foreign_packets_are_carried_over)
{
    spf_sink *sink = start_trace();
    spf_args_builder *args = &sink->args;
    spf_args_add_text(args, name_of(sink, "gpus"), SPF_ARG_JSON, SPF_TEXT("[0]"));
    spf_sink_attach(sink, SPF_ATTACHED_METADATA, spf_args_finish(args));
    spf_args_add_natural(args, name_of(sink, SPF_CARRIED_SEQUENCE_KEY), SPF_ARG_UINT, 2);
    spf_args_add_int(args, name_of(sink, SPF_CARRIED_TIME_KEY), 50);
    spf_args_add_text(args, name_of(sink, SPF_CARRIED_FIELDS_KEY), SPF_ARG_BYTES,
                      SPF_TEXT("\x92\x04\x02\x08\x01"));
    spf_sink_attach(sink, SPF_ATTACHED_PERFETTO_PACKET, spf_args_finish(args));
    spf_args_add_text(args, name_of(sink, SPF_FTRACE_PAYLOAD_KEY), SPF_ARG_BYTES,
                      SPF_TEXT("\xA2\x06\x02\x08\x01"));
    spf_emit(sink, (spf_record){.kind = SPF_RECORD_EVENT, .ts = 7, .args = spf_args_finish(args)});
    const char *dump = dump_packets(finish_trace(sink));
    expect_contains(dump, "chrome_events{metadata{name='gpus' json_value='[0]'}}");
    expect_contains(dump, "timestamp=50 trusted_packet_sequence_id=3 perf_sample=<2 bytes>");
    expect_contains(dump, "event{timestamp=7 pid=0 unknown#100}");
}
