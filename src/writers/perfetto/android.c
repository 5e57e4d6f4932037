/* Android's frame timeline and log. */
#include "writers/perfetto/parts.h"

/* Perfetto works the same out from the frame's own fields. */
#define DERIVED_FRAME_KEY "jank"

static const spf_schema_field display_fields[] = {PB_DISPLAY_FRAME_FIELDS(SPF_SCHEMA_FIELD)};
static const spf_schema_field surface_fields[] = {PB_SURFACE_FRAME_FIELDS(SPF_SCHEMA_FIELD)};

static const spf_schema_field log_fields[] = {
    {"log_id", PB_LOG_EVENT_LOG_ID, PB_FIELD_INT32, false},
    {"uid", PB_LOG_EVENT_UID, PB_FIELD_INT32, false},
    {"priority", PB_LOG_EVENT_PRIO, PB_FIELD_INT32, false},
    {"message", PB_LOG_EVENT_MESSAGE, PB_FIELD_STRING, false},
};

static bool has_integer(const spf_pf_plan *plan, const spf_span *span, spf_name key)
{
    spf_arg arg;
    return spf_args_find(span->args, plan->trace->strings, key, &arg) && arg.type == SPF_ARG_INT;
}

bool spf_pf_is_frame(const spf_pf_plan *plan, const spf_span *span)
{
    const spf_track *track = &plan->trace->tracks.items[span->track];
    return (track->role == SPF_ROLE_EXPECTED_FRAMES || track->role == SPF_ROLE_ACTUAL_FRAMES) &&
           track->process && !(span->flags & SPF_SPAN_INSTANT) &&
           has_integer(plan, span, plan->words.token);
}

static void add_fields(spf_pf_block *block, const spf_schema_field *fields, size_t field_count,
                       spf_args args)
{
    const spf_trace *trace = block->plan->trace;
    spf_schema schema = {.fields = fields, .field_count = field_count};
    for (spf_arg arg; spf_args_next(&args, trace->strings, &arg);)
        if (!spf_pf_add_typed_field(block, &schema, &arg) &&
            !spf_text_equals(spf_trace_text(trace, arg.key), SPF_TEXT(DERIVED_FRAME_KEY)))
            block->losses[SPF_PF_LOST_ARG]++;
}

static void add_frame_start(spf_pf_block *block, const spf_span *span, uint64_t cookie)
{
    const spf_pf_plan *plan = block->plan;
    spf_buffer *out = &block->packets;
    const spf_track *track = &plan->trace->tracks.items[span->track];
    bool is_actual = track->role == SPF_ROLE_ACTUAL_FRAMES;
    size_t frame;
    if (has_integer(plan, span, plan->words.display_frame_token)) {
        frame = spf_pb_open(out, is_actual ? PB_FRAME_TIMELINE_EVENT_ACTUAL_SURFACE_FRAME_START
                                           : PB_FRAME_TIMELINE_EVENT_EXPECTED_SURFACE_FRAME_START);
        spf_pb_uint(out, PB_SURFACE_FRAME_COOKIE, cookie);
        spf_pb_int(out, PB_SURFACE_FRAME_PID, plan->ids.pids[track->process]);
        add_fields(block, surface_fields, SPF_COUNT(surface_fields), span->args);
    } else {
        frame = spf_pb_open(out, is_actual ? PB_FRAME_TIMELINE_EVENT_ACTUAL_DISPLAY_FRAME_START
                                           : PB_FRAME_TIMELINE_EVENT_EXPECTED_DISPLAY_FRAME_START);
        spf_pb_uint(out, PB_DISPLAY_FRAME_COOKIE, cookie);
        spf_pb_int(out, PB_DISPLAY_FRAME_PID, plan->ids.pids[track->process]);
        add_fields(block, display_fields, SPF_COUNT(display_fields), span->args);
    }
    spf_pb_close(out, frame);
}

void spf_pf_add_frame_edge(spf_pf_block *block, const spf_edge *edge)
{
    spf_buffer *out = &block->packets;
    uint64_t cookie = (uint64_t)edge->row + 1;
    size_t packet = spf_pb_open_packet(out);
    spf_pb_uint(out, PB_TRACE_PACKET_TIMESTAMP, spf_pf_step_to(block, edge->ts));
    size_t event = spf_pb_open(out, PB_TRACE_PACKET_FRAME_TIMELINE_EVENT);
    if (edge->kind == SPF_EDGE_END) {
        size_t end = spf_pb_open(out, PB_FRAME_TIMELINE_EVENT_FRAME_END);
        spf_pb_uint(out, PB_FRAME_END_COOKIE, cookie);
        spf_pb_close(out, end);
    } else {
        add_frame_start(block, edge->span, cookie);
    }
    spf_pb_close(out, event);
    spf_pb_close(out, packet);
}

static void add_log_line(spf_pf_block *block, const spf_event *event)
{
    const spf_pf_plan *plan = block->plan;
    spf_buffer *out = &block->packets;
    size_t packet = spf_pb_open_packet(out);
    size_t log = spf_pb_open(out, PB_TRACE_PACKET_ANDROID_LOG);
    size_t line = spf_pb_open(out, PB_ANDROID_LOG_PACKET_EVENTS);
    spf_pb_uint(out, PB_LOG_EVENT_TIMESTAMP, spf_pf_time_on(plan, SPF_CLOCK_REALTIME, event->ts));
    spf_pb_int(out, PB_LOG_EVENT_PID, plan->ids.threads[event->thread].pid);
    spf_pb_int(out, PB_LOG_EVENT_TID, plan->ids.threads[event->thread].tid);
    spf_pb_text(out, PB_LOG_EVENT_TAG, spf_trace_text(plan->trace, event->name));
    add_fields(block, log_fields, SPF_COUNT(log_fields), event->args);
    spf_pb_close(out, line);
    spf_pb_close(out, log);
    spf_pb_close(out, packet);
}

void spf_pf_add_logs(spf_pf_block *block)
{
    for (size_t row = block->stretch.events.first; row < block->stretch.events.end; row++) {
        const spf_event *event = SPF_ROW(const spf_event, &block->plan->trace->events, row);
        if (event->domain == SPF_EVENT_LOG)
            add_log_line(block, event);
    }
}
