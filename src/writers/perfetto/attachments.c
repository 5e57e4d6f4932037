/* Metadata, and the packets that are carried over from a Perfetto input. */
#include "model/chrome_keys.h"
#include "model/json_text.h"
#include "writers/blocks.h"
#include "writers/perfetto/parts.h"

static const spf_diagnostic_kind timeless_event_left_out = {
    "timeless_event_left_out", SPF_NOTE,
    "A Chrome event with no time, such as a metadata event that names no process or thread, has no "
    "place in a Perfetto trace. Chrome JSON keeps it."};

typedef struct attacher {
    const spf_pf_plan *plan;
    spf_buffer out;
    spf_compressor compressor;
    spf_map sequences; /* ours, by source and its own */
} attacher;

static void add_metadata_value(spf_buffer *out, const spf_arg *arg)
{
    if (arg->type == SPF_ARG_STRING) {
        spf_pb_text(out, PB_CHROME_METADATA_STRING_VALUE, arg->text);
    } else if (arg->type == SPF_ARG_BOOL) {
        spf_pb_int(out, PB_CHROME_METADATA_BOOL_VALUE, arg->integer);
    } else if (arg->type == SPF_ARG_INT) {
        spf_pb_int(out, PB_CHROME_METADATA_INT_VALUE, arg->integer);
    } else {
        size_t json = spf_pb_open(out, PB_CHROME_METADATA_JSON_VALUE);
        spf_json_add_value(out, arg);
        spf_pb_close(out, json);
    }
}

static void add_metadata(attacher *self, const spf_attachment *attachment)
{
    spf_trace *trace = self->plan->trace;
    spf_buffer *out = &self->out;
    size_t before = out->length;
    size_t packet = spf_pb_open_packet(out);
    size_t bundle = spf_pb_open(out, PB_TRACE_PACKET_CHROME_EVENTS);
    spf_args rest = attachment->args;
    for (spf_arg arg; spf_args_next(&rest, trace->strings, &arg);) {
        if (spf_is_timeless_event(trace, attachment, &arg)) {
            spf_trace_report(trace, &timeless_event_left_out, SPF_NO_DETAIL, 1, SPF_NOWHERE);
            continue;
        }
        size_t entry = spf_pb_open(out, PB_CHROME_EVENT_BUNDLE_METADATA);
        spf_pb_text(out, PB_CHROME_METADATA_NAME, spf_trace_text(trace, arg.key));
        add_metadata_value(out, &arg);
        spf_pb_close(out, entry);
    }
    if (out->length == bundle) {
        out->length = before;
        return;
    }
    spf_pb_close(out, bundle);
    spf_pb_close(out, packet);
    spf_pf_deflate(self->plan, &self->compressor, out, before);
}

static uint64_t sequence_for(attacher *self, uint32_t source, uint64_t original)
{
    uint64_t sequence = spf_map_get(&self->sequences, source, original);
    if (!sequence) {
        sequence = SPF_PB_SEQUENCE + 1 + self->sequences.count;
        self->out.failed |= !spf_map_set(&self->sequences, source, original, sequence);
    }
    return sequence;
}

static void add_carried(attacher *self, const spf_attachment *attachment)
{
    const spf_pf_plan *plan = self->plan;
    int64_t offset = plan->trace->sources.items[attachment->source]->offset + plan->shift;
    spf_buffer *out = &self->out;
    size_t packet = spf_pb_open(out, PB_TRACE_PACKET);
    spf_args rest = attachment->args;
    for (spf_arg arg; spf_args_next(&rest, plan->trace->strings, &arg);) {
        if (arg.key == plan->words.carried_fields)
            spf_buffer_add(out, arg.text);
        else if (arg.key == plan->words.carried_sequence)
            spf_pb_uint(out, PB_TRACE_PACKET_TRUSTED_PACKET_SEQUENCE_ID,
                        sequence_for(self, attachment->source, arg.natural));
        else if (arg.key == plan->words.carried_time)
            spf_pb_int(out, PB_TRACE_PACKET_TIMESTAMP,
                       SPF_MAX((int64_t)(arg.natural + (uint64_t)offset), 0));
    }
    spf_pb_close(out, packet);
}

spf_status spf_pf_write_attachments(const spf_pf_plan *plan, spf_output *output, spf_error *error)
{
    attacher self = {.plan = plan};
    spf_status status = SPF_OK;
    spf_cursor cursor = {.rows = &plan->trace->attachments};
    for (const spf_attachment *attachment;
         status == SPF_OK && (attachment = SPF_NEXT(const spf_attachment, &cursor));) {
        self.out.length = 0;
        if (attachment->kind == SPF_ATTACHED_PERFETTO_PACKET)
            add_carried(&self, attachment);
        else
            add_metadata(&self, attachment);
        status = spf_write_buffer(&self.out, output, error);
    }
    spf_buffer_free(&self.out);
    spf_compressor_free(&self.compressor);
    spf_map_free(&self.sequences);
    return status;
}
