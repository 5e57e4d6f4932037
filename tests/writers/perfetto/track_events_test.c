#include "writers/perfetto/packets.h"

Test(perfetto_writer, an_empty_trace_is_a_valid_file)
{
    expect_contains(dump_packets(finish_trace(start_trace())), "primary_trace_clock=6}");
}

Test(perfetto_writer, spans_are_interned_and_timed_by_steps)
{
    spf_sink *sink = start_trace();
    spf_key thread = spf_thread_key(sink, 5, 6, name_of(sink, "worker"), SPF_RANK_DECLARED);
    emit_span(sink, thread, 7000, 5000, "draw");
    emit_span(sink, thread, 8000, 0, "empty");
    emit_span(sink, thread, 20000, SPF_OPEN, "draw");
    const char *dump = dump_packets(finish_trace(sink));
    expect_contains(dump, "track_descriptor{uuid=1 thread{pid=5 tid=6 thread_name='worker'}");
    expect_contains(dump, "clocks{clock_id=6 timestamp=7000} clocks{clock_id=65 timestamp=7 "
                          "is_incremental=1 unit_multiplier_ns=1000}");
    expect_text(strstr(dump, "interned_data"),
                "interned_data{event_names{iid=1 str='draw'} event_names{iid=2 str='empty'}} "
                "sequence_flags=1 "
                "trace_packet_defaults{track_event_defaults{track_uuid=1} timestamp_clock_id=65}\n"
                "timestamp=0 track_event{type=1 name_iid=1}\n"
                "timestamp=1 track_event{type=1 name_iid=2}\n"
                "timestamp=0 track_event{type=2}\n"
                "timestamp=4 track_event{type=2}\n"
                "timestamp=8 track_event{type=1 name_iid=1}\n");
}

Test(perfetto_writer, negative_times_move_up_to_zero)
{
    spf_sink *sink = start_trace();
    emit_span(sink, thread_of(sink, 1, 1), -25, 30, "early");
    spf_trace *trace = finish_trace(sink);
    const char *dump = dump_packets(trace);
    expect_contains(dump, "clocks{clock_id=64 timestamp=0 is_incremental=1 unit_multiplier_ns=1}");
    expect_contains(dump, "timestamp=30 track_event{type=2}");
    cr_expect(diagnostic_count(trace, "times_shifted") == 1);
}

Test(perfetto_writer, args_keep_their_types)
{
    spf_sink *sink = start_trace();
    spf_args_builder *args = &sink->args;
    spf_args_add_int(args, name_of(sink, "int"), -3);
    spf_args_add_natural(args, name_of(sink, "pointer"), SPF_ARG_POINTER, 255);
    spf_args_add_real(args, name_of(sink, "real"), 0.5);
    spf_args_add_text(args, name_of(sink, "json"), SPF_ARG_JSON, SPF_TEXT("[1]"));
    spf_args_add_text(args, name_of(sink, "copied"), SPF_ARG_STRING, SPF_TEXT("twice"));
    spf_args_add_name(args, name_of(sink, "pooled"), SPF_ARG_STRING, name_of(sink, "twice"));
    spf_emit(sink, (spf_record){.kind = SPF_RECORD_INSTANT,
                                .subject = thread_of(sink, 1, 1),
                                .args = spf_args_finish(args)});
    expect_contains(dump_packets(finish_trace(sink)),
                    "track_event{debug_annotations{name_iid=1 int_value=-3} "
                    "debug_annotations{name_iid=2 pointer_value=255} "
                    "debug_annotations{name_iid=3 double_value=0.5} "
                    "debug_annotations{name_iid=4 legacy_json_value='[1]'} "
                    "debug_annotations{name_iid=5 string_value_iid=1} "
                    "debug_annotations{name_iid=6 string_value_iid=1} type=3}");
}

Test(perfetto_writer, lanes_share_a_merge_key)
{
    spf_sink *sink = start_trace();
    spf_key track = spf_track_key(sink, 0, name_of(sink, "loads"));
    emit_span(sink, track, 0, 10, "first");
    emit_span(sink, track, 5, 10, "crossing");
    const char *dump = dump_packets(finish_trace(sink));
    expect_contains(dump, "{uuid=1 name='loads' sibling_merge_behavior=3 sibling_merge_key_int=1}");
    expect_contains(dump, "{uuid=2 name='loads' sibling_merge_behavior=3 sibling_merge_key_int=1}");
}

Test(perfetto_writer, pid_zero_gets_a_stand_in_and_order_is_kept)
{
    spf_sink *sink = start_trace();
    spf_key_spec process = {.type = SPF_KEY_PROCESS, .pid = 0, .id = SPF_NO_ID, .order = 4};
    spf_emit(sink, (spf_record){.ts = SPF_TIMELESS, .subject = spf_sink_key(sink, process)});
    emit_span(sink, thread_of(sink, 0, 7), 0, 1, "kernel");
    const char *dump = dump_packets(finish_trace(sink));
    expect_contains(dump, "process_ordering=1");
    expect_contains(dump, "process{pid=5000001} sibling_order_rank=4");
    expect_contains(dump, "origin{stand_ins=5000001 true_ids=0}");
    expect_contains(dump, "thread{pid=5000001 tid=7}");
}

Test(perfetto_writer, counters_are_exact_and_have_units)
{
    spf_sink *sink = start_trace();
    spf_key_spec memory = {.type = SPF_KEY_COUNTER,
                           .pid = SPF_NO_ID,
                           .name = name_of(sink, "heap"),
                           .extra = name_of(sink, "bytes")};
    spf_emit(sink, (spf_record){.kind = SPF_RECORD_COUNTER,
                                .subject = spf_sink_key(sink, memory),
                                .value = INT64_MAX});
    const char *dump = dump_packets(finish_trace(sink));
    expect_contains(dump, "name='heap' counter{unit_name='bytes'}");
    expect_contains(dump, "track_event{type=4 counter_value=9223372036854775807}");
}

Test(perfetto_writer, a_threads_counter_rides_on_its_span_unless_it_is_zero)
{
    spf_sink *sink = start_trace();
    spf_key thread = thread_of(sink, 1, 1);
    emit_span(sink, thread, 1, 5, "work");
    spf_record sample = {.kind = SPF_RECORD_COUNTER, .ts = 6, .value = 42};
    sample.subject = spf_counter_key(sink, thread, name_of(sink, "cycles"));
    spf_emit(sink, sample);
    sample.value = 0;
    spf_emit(sink, sample);
    expect_contains(dump_packets(finish_trace(sink)),
                    "track_event{type=2 extra_counter_values=42 extra_counter_track_uuids=2}\n"
                    "timestamp=0 track_event{type=4 track_uuid=2 counter_value=0}");
}

static spf_trace *arrow_between(spf_sink *sink, spf_key subject, spf_name name)
{
    for (int64_t ts = 0; ts < 4; ts += 2) {
        emit_span(sink, subject, ts, 1, "task");
        spf_emit(sink, (spf_record){.kind = SPF_RECORD_FLOW,
                                    .ts = ts,
                                    .name = name,
                                    .flags = ts ? SPF_FLOW_IN : SPF_FLOW_OUT});
    }
    return finish_trace(sink);
}

Test(perfetto_writer, an_arrow_keeps_its_name_where_it_can)
{
    spf_sink *sink = start_trace();
    const char *dump =
        dump_packets(arrow_between(sink, thread_of(sink, 1, 1), name_of(sink, "post")));
    expect_contains(dump, "{legacy_event{phase=115 unscoped_id=1} name_iid=2}");
    expect_contains(dump, "{legacy_event{phase=102 unscoped_id=1 bind_to_enclosing=1} name_iid=2}");

    sink = start_trace();
    spf_key track = spf_track_key(sink, 0, name_of(sink, "queue"));
    spf_trace *trace = arrow_between(sink, track, name_of(sink, "post"));
    dump = dump_packets(trace);
    expect_contains(dump, "name_iid=1 flow_ids=4611686018427387904}");
    expect_contains(dump,
                    "legacy_event{terminating_flow_labels{id=4611686018427387904 "
                    "name_iid=2}} type=1 name_iid=1 terminating_flow_ids=4611686018427387904}");
    cr_expect(diagnostic_count(trace, "flow_unnamed") == 1);
}

Test(perfetto_writer, spans_past_512_levels_go_on_a_further_track)
{
    spf_sink *sink = start_trace();
    for (int64_t depth = 0; depth < 514; depth++)
        emit_span(sink, thread_of(sink, 1, 2), depth, 4000 - 2 * depth, "recurse");
    spf_trace *trace = finish_trace(sink);
    expect_contains(dump_packets(trace),
                    "name='From depth 512' parent_uuid=1 origin{continues_parent=1}");
    cr_expect(diagnostic_count(trace, "span_too_deep") == 2);
}

Test(perfetto_writer, no_name_is_in_the_bytes_that_tell_the_format)
{
    spf_sink *sink = start_trace();
    spf_key process = spf_process_key(sink, 1, name_of(sink, "# tracer"), SPF_RANK_DECLARED);
    spf_emit(sink, (spf_record){.ts = SPF_TIMELESS, .subject = process});
    spf_text file = read_file(write_with(&spf_perfetto_writer, finish_trace(sink), 1));
    cr_expect(spf_text_find(file, SPF_TEXT("# tracer")) >= file.data + 128);
}

#define PROFILE_CHUNK                                                               \
    "[{\"ph\":\"P\",\"name\":\"ProfileChunk\",\"id\":\"0x1f\",\"pid\":5,\"tid\":6," \
    "\"ts\":2000,\"args\":{\"data\":{\"url\":\"\\\"}\",\"timeDeltas\":[10]}},\"tts\":7}]"

Test(perfetto_writer, v8_samples_have_their_profile_thread_and_clock)
{
    spf_trace *trace = load_text(PROFILE_CHUNK);
    const char *dump = dump_packets(trace);
    expect_contains(dump,
                    "clocks{clock_id=6 timestamp=2000000} clocks{clock_id=3 timestamp=2000000}");
    expect_contains(dump, "thread_descriptor{pid=5 tid=6}");
    expect_contains(dump, "str='data'");
    expect_contains(dump, "legacy_json_value='{\"url\":");
    expect_contains(dump, "legacy_event{phase=80 unscoped_id=31}");
    expect_text(dump_events(load_file(write_with(&spf_perfetto_writer, trace, 1))),
                dump_events(trace));
}

Test(perfetto_writer, v8_samples_are_not_shown_at_wrong_times)
{
    const char *path = write_scratch("profile.json", SPF_TEXT(PROFILE_CHUNK));
    const int64_t offsets[] = {500, 900};
    spf_load_options options = {
        .size = sizeof options, .needs = SPF_NEED_ALL, .offsets_ns = offsets};
    expect_contains(dump_packets(load_files(&path, 1, &options)),
                    "clocks{clock_id=6 timestamp=2000500} clocks{clock_id=3 timestamp=2000000}");

    spf_trace *merged = load_files((const char *[]){path, path}, 2, &options);
    const char *dump = dump_packets(merged);
    expect_lacks(dump, "str='data'");
    cr_expect_eq(diagnostic_count(merged, "samples_hidden"), 1);
}
