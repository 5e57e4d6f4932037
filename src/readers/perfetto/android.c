/* Android's log and frame timeline. */
#include <inttypes.h>

#include "model/jank.h"
#include "proto/android.pb-c.h"
#include "readers/kernel.h"
#include "readers/perfetto/annotations.h"
#include "readers/perfetto/scan.h"

enum {
    LOG_PRIORITY_INFO = 4
};

static void add_int(spf_worker *worker, const char *key, int64_t value)
{
    spf_args_add_int(&worker->sink->args, spf_worker_name(worker, key), value);
}

/* A binary log has values in place of text. They are written as logcat does. */
static spf_text message_of(spf_worker *worker, const Spf__LogEvent *event)
{
    spf_buffer *out = &worker->text;
    out->length = 0;
    spf_buffer_add(out, spf_text_of(event->message ? event->message : ""));
    for (size_t i = 0; i < event->n_args; i++) {
        const Spf__LogArg *arg = event->args[i];
        spf_buffer_printf(out, "%s%s=", out->length ? " " : "", arg->name ? arg->name : "");
        if (arg->string_value)
            spf_buffer_printf(out, "\"%s\"", arg->string_value);
        else if (arg->has_float_value)
            spf_buffer_printf(out, "%f", arg->float_value);
        else
            spf_buffer_printf(out, "%" PRId64, arg->int_value);
    }
    return spf_buffer_text(out);
}

static void emit_log_line(spf_worker *worker, const Spf__LogEvent *event, int64_t ts)
{
    spf_sink *sink = worker->sink;
    spf_record record = {
        .kind = SPF_RECORD_EVENT, .ts = ts, .other = SPF_EVENT_LOG, .cpu = SPF_NO_CPU};
    if (event->tid > 0)
        record.subject = spf_task_key(sink, event->pid > 0 ? event->pid : SPF_NO_ID, event->tid, 0);
    if (!spf_sink_wants(sink, SPF_NEED_EVENTS)) {
        spf_sink_note_time(sink, ts);
        if (record.subject)
            spf_emit_mention(sink, ts, record.subject);
        return;
    }
    record.name = spf_worker_name(worker, event->tag);
    if (spf_sink_wants(sink, SPF_NEED_ARGS | SPF_NEED_FIELDS)) {
        spf_add_string_arg(sink, spf_worker_name(worker, "message"), message_of(worker, event));
        add_int(worker, "priority", event->prio ? event->prio : LOG_PRIORITY_INFO);
        add_int(worker, "log_id", event->log_id);
        if (event->has_uid)
            add_int(worker, "uid", event->uid);
        record.args = spf_args_finish(&sink->args);
    }
    spf_emit(sink, record);
}

spf_scan_result spf_scan_log(spf_scan *scan)
{
    const spf_packet *packet = scan->job.packet;
    const Spf__AndroidLogPacket *log = spf_worker_unpack(
        scan->job.worker, &spf__android_log_packet__descriptor, packet->payload, packet);
    for (size_t i = 0; log && i < log->n_events; i++) {
        int64_t ts;
        if (!spf_scan_convert_from(scan, PB_CLOCK_REALTIME, log->events[i]->timestamp, &ts))
            return SPF_SCAN_WAIT;
        emit_log_line(scan->job.worker, log->events[i], ts);
    }
    return SPF_SCAN_DONE;
}

static void add_jank(spf_worker *worker, uint64_t bits)
{
    spf_buffer *out = &worker->text;
    out->length = 0;
    spf_describe_jank(bits, out);
    if (out->length)
        spf_add_string_arg(worker->sink, spf_worker_name(worker, "jank"), spf_buffer_text(out));
}

static spf_args frame_args(spf_worker *worker, spf_text frame, bool is_surface)
{
    static const spf_schema_field display[] = {PB_DISPLAY_FRAME_FIELDS(SPF_SCHEMA_FIELD)};
    static const spf_schema_field surface[] = {PB_SURFACE_FRAME_FIELDS(SPF_SCHEMA_FIELD)};
    spf_schema schema = {.fields = is_surface ? surface : display,
                         .field_count = is_surface ? SPF_COUNT(surface) : SPF_COUNT(display)};
    spf_fields fields = spf_fields_of(frame);
    spf_field field;
    while (spf_next_field(&fields, &field)) {
        const spf_schema_field *known = spf_schema_field_at(&schema, spf_field_number(&field));
        if (!known || strcmp(known->name, "cookie") == 0 || strcmp(known->name, "pid") == 0)
            continue;
        spf_arg arg = {.type = SPF_ARG_STRING, .text = spf_field_text(&field)};
        if (!spf_field_has_bytes(&field))
            arg = spf_number_as_arg(known->type, field.value);
        arg.key = spf_worker_name(worker, known->name);
        spf_add_scalar_arg(worker->sink, &arg);
    }
    add_jank(worker, spf_find_number(frame, is_surface ? PB_SURFACE_FRAME_JANK_TYPE
                                                       : PB_DISPLAY_FRAME_JANK_TYPE));
    return spf_args_finish(&worker->sink->args);
}

static void emit_arrow_point(spf_sink *sink, int64_t ts, int64_t token, uint64_t surface,
                             uint8_t flags)
{
    spf_key scope =
        spf_scope_key(sink, (spf_scope_kind)(SPF_SCOPE_FIRST_SURFACE + surface), 0, 0, 0);
    if (spf_sink_wants(sink, SPF_NEED_FLOWS))
        spf_emit(
            sink,
            (spf_record){
                .kind = SPF_RECORD_FLOW, .ts = ts, .other = scope, .value = token, .flags = flags});
}

void spf_finish_frames(spf_frame_timeline *frames, spf_sink *sink)
{
    if (!frames->display_count)
        return;
    spf_emit(sink, frames->display[0]);
    uint64_t count = spf_map_remove(&frames->surfaces, (uint64_t)frames->display_token, 0);
    for (uint64_t i = 0; i < count; i++)
        emit_arrow_point(sink, frames->display[0].ts, frames->display_token, i, SPF_FLOW_IN);
    if (frames->display_count == 2)
        spf_emit(sink, frames->display[1]);
    frames->display_count = 0;
}

/* Each layer of a process repeats its expected frame. */
static bool is_repeat(spf_scan *scan, uint64_t pid, uint64_t token, uint64_t cookie)
{
    spf_frame_timeline *frames = &scan->machine->frames;
    bool was_seen = spf_map_get(&frames->expected, pid, token);
    spf_worker_check(scan->job.worker, was_seen ? spf_map_set(&frames->skipped, cookie, 0, 1)
                                                : spf_map_set(&frames->expected, pid, token, 1));
    return was_seen;
}

static spf_key frame_track(spf_worker *worker, int32_t pid, bool is_actual)
{
    spf_key_spec spec = {
        .type = SPF_KEY_TRACK,
        .pid = SPF_NO_ID,
        .owner = spf_process_key(worker->sink, pid, 0, 0),
        .name = spf_worker_name(worker, is_actual ? "Actual Timeline" : "Expected Timeline"),
        .role = is_actual ? SPF_ROLE_ACTUAL_FRAMES : SPF_ROLE_EXPECTED_FRAMES};
    return spf_sink_key(worker->sink, spec);
}

static void start_frame(spf_scan *scan, spf_record record, uint32_t kind, spf_text frame)
{
    spf_worker *worker = scan->job.worker;
    spf_frame_timeline *frames = &scan->machine->frames;
    bool is_surface = kind >= PB_FRAME_TIMELINE_EVENT_EXPECTED_SURFACE_FRAME_START;
    bool is_actual = kind == PB_FRAME_TIMELINE_EVENT_ACTUAL_DISPLAY_FRAME_START ||
                     kind == PB_FRAME_TIMELINE_EVENT_ACTUAL_SURFACE_FRAME_START;
    uint64_t pid = spf_find_number(frame, is_surface ? PB_SURFACE_FRAME_PID : PB_DISPLAY_FRAME_PID);
    uint64_t token = spf_find_number(frame, PB_DISPLAY_FRAME_TOKEN);
    if (is_surface && !is_actual && is_repeat(scan, pid, token, (uint64_t)record.value))
        return;
    record.kind = SPF_RECORD_ASYNC_BEGIN;
    record.subject = frame_track(worker, (int32_t)pid, is_actual);
    record.name = spf_worker_format(worker, "%" PRId64, (int64_t)token);
    if (spf_sink_wants(worker->sink, SPF_NEED_ARGS | SPF_NEED_JANK))
        record.args = frame_args(worker, frame, is_surface);
    if (is_actual && !is_surface) {
        spf_finish_frames(frames, worker->sink);
        frames->display[frames->display_count++] = record;
        frames->display_token = (int64_t)token;
        return;
    }
    spf_emit(worker->sink, record);
    if (is_actual) {
        uint64_t display = spf_find_number(frame, PB_SURFACE_FRAME_DISPLAY_FRAME_TOKEN);
        uint64_t count = spf_map_get(&frames->surfaces, display, 0);
        emit_arrow_point(worker->sink, record.ts, (int64_t)display, count, SPF_FLOW_OUT);
        spf_worker_check(worker, spf_map_set(&frames->surfaces, display, 0, count + 1));
    }
}

void spf_scan_frame(spf_scan *scan)
{
    spf_sink *sink = scan->job.worker->sink;
    spf_frame_timeline *frames = &scan->machine->frames;
    spf_fields fields = spf_fields_of(scan->job.packet->payload);
    spf_field field;
    if (!spf_next_field(&fields, &field) || !spf_field_has_bytes(&field) ||
        spf_field_number(&field) > PB_FRAME_TIMELINE_EVENT_FRAME_END) {
        spf_worker_report(scan->job.worker, &spf_packet_garbled, "", scan->job.packet);
        return;
    }
    uint64_t cookie = spf_find_number(spf_field_text(&field), PB_FRAME_END_COOKIE);
    spf_record record = {.kind = SPF_RECORD_ASYNC_END,
                         .ts = scan->job.ts,
                         .other = spf_scope_key(sink, SPF_SCOPE_FRAMES, 0, 0, 0),
                         .value = (int64_t)cookie};
    if (spf_field_number(&field) != PB_FRAME_TIMELINE_EVENT_FRAME_END)
        start_frame(scan, record, spf_field_number(&field), spf_field_text(&field));
    else if (frames->display_count == 1 && frames->display[0].value == record.value)
        frames->display[frames->display_count++] = record;
    else if (!spf_map_remove(&frames->skipped, cookie, 0))
        spf_emit(sink, record);
}
