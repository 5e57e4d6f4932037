/*
 * Packets that only a Perfetto output can hold. They are cut loose from the clocks and sequences
 * that we interpret, and keep the interned data and defaults that we do not.
 */
#include <stdio.h>

#include "model/carried.h"
#include "proto/put.h"
#include "readers/perfetto/scan.h"
#include "readers/perfetto/shapes.h"

#define MOST_RAIL_NAME_BYTES 8192 /* a phone has some hundreds */

static const spf_diagnostic_kind packet_not_interpreted = {
    "packet_not_interpreted", SPF_NOTE,
    "Packets of this kind have no place in the tables. A Perfetto output keeps them."};

static void copy_fields_except(spf_buffer *out, spf_text message, const spf_schema_field *left_out,
                               size_t count)
{
    spf_schema schema = {.fields = left_out, .field_count = count};
    spf_fields fields = spf_fields_of(message);
    spf_field field;
    for (const char *start = fields.at; spf_next_field(&fields, &field); start = fields.at)
        if (!spf_schema_field_at(&schema, spf_field_number(&field)))
            spf_buffer_add(out, spf_text_between(start, fields.at));
}

/* Adds the message as a field, unless nothing is left of it. */
static void put_remainder(spf_buffer *out, uint32_t number, spf_text message,
                          const spf_schema_field *left_out, size_t count)
{
    size_t before = out->length;
    size_t start = spf_pb_open(out, number);
    copy_fields_except(out, message, left_out, count);
    if (out->length > start)
        spf_pb_close(out, start);
    else
        out->length = before;
}

/* The packet is built in the worker's `text`. Room is made once, as doubling is costly. */
static spf_buffer *start_packet(spf_scan *scan)
{
    spf_worker *worker = scan->job.worker;
    if (!spf_sink_wants(worker->sink, SPF_NEED_ATTACHMENTS))
        return NULL;
    worker->text.length = 0;
    spf_buffer_reserve(&worker->text, scan->job.packet->bytes.length + MOST_RAIL_NAME_BYTES);
    return &worker->text;
}

static spf_carried_role role_of(const spf_packet *packet)
{
    switch (packet->kind) {
    case PB_TRACE_PACKET_FTRACE_STATS:
    case PB_TRACE_PACKET_TRACE_CONFIG:
    case PB_TRACE_PACKET_TRACE_PROVENANCE:
    case PB_TRACE_PACKET_TRACE_STATS:
    case PB_TRACE_PACKET_TRACE_UUID:
    case PB_TRACE_PACKET_UI_STATE:
        return SPF_CARRIED_RECORDING;
    case PB_TRACE_PACKET_ANDROID_GAME_INTERVENTION_LIST:
    case PB_TRACE_PACKET_CHROME_BENCHMARK_METADATA:
    case PB_TRACE_PACKET_CHROME_METADATA:
    case PB_TRACE_PACKET_CPU_INFO:
    case PB_TRACE_PACKET_DEOBFUSCATION_MAPPING:
    case PB_TRACE_PACKET_EXTENSION_DESCRIPTOR:
    case PB_TRACE_PACKET_GPU_INFO:
    case PB_TRACE_PACKET_INODE_FILE_MAP:
    case PB_TRACE_PACKET_INTERRUPT_INFO:
    case PB_TRACE_PACKET_MODULE_SYMBOLS:
    case PB_TRACE_PACKET_PACKAGES_LIST:
    case PB_TRACE_PACKET_SYSTEM_INFO:
    case PB_TRACE_PACKET_TRANSLATION_TABLE:
    case PB_TRACE_PACKET_USER_LIST:
        return SPF_CARRIED_FACT;
    case PB_TRACE_PACKET_ANDROID_SYSTEM_PROPERTY:
    case PB_TRACE_PACKET_CHROME_TRIGGER:
    case PB_TRACE_PACKET_GPU_LOG:
    case PB_TRACE_PACKET_INITIAL_DISPLAY_STATE:
    case PB_TRACE_PACKET_PERF_SAMPLE:
    case PB_TRACE_PACKET_POWER_RAILS:
    case PB_TRACE_PACKET_SMAPS_PACKET:
    case PB_TRACE_PACKET_SYS_STATS:
    case PB_TRACE_PACKET_TRIGGER:
        return packet->flags & SPF_PACKET_HAS_TIME ? SPF_CARRIED_MOMENT : SPF_CARRIED_UNCUT;
    default:
        return SPF_CARRIED_UNCUT;
    }
}

static void attach_fields(spf_scan *scan, spf_text fields, spf_carried_role role, bool has_time)
{
    spf_worker *worker = scan->job.worker;
    spf_args_builder *args = &worker->sink->args;
    spf_args_add_natural(args, spf_worker_name(worker, SPF_CARRIED_SEQUENCE_KEY), SPF_ARG_UINT,
                         scan->job.packet->sequence);
    if (has_time)
        spf_args_add_int(args, spf_worker_name(worker, SPF_CARRIED_TIME_KEY), scan->job.ts);
    spf_args_add_int(args, spf_worker_name(worker, SPF_CARRIED_ROLE_KEY), role);
    if (!scan->sequence->carried_since_clear)
        spf_args_add_int(args, spf_worker_name(worker, SPF_CARRIED_CLEARS_KEY), 1);
    scan->sequence->carried_since_clear = true;
    spf_name key = spf_worker_name(worker, SPF_CARRIED_FIELDS_KEY);
    spf_sink_attach(worker->sink, SPF_ATTACHED_PERFETTO_PACKET,
                    spf_args_finish_after_bytes(args, key, fields));
}

/* A cut needs the clear whatever it keeps of the sequence, so that is never on what it may lose. */
static void attach(spf_scan *scan, spf_carried_role role, bool has_time)
{
    spf_buffer *text = &scan->job.worker->text;
    spf_mend_packet_strings(text);
    size_t length = text->length;
    if (!scan->sequence->carried_since_clear && scan->job.packet->sequence)
        spf_pb_uint(text, PB_TRACE_PACKET_SEQUENCE_FLAGS, PB_SEQUENCE_CLEARED);
    if (text->length > length && role != SPF_CARRIED_STATE && role != SPF_CARRIED_FACT) {
        attach_fields(scan, spf_text_after(spf_buffer_text(text), length), SPF_CARRIED_STATE,
                      false);
        text->length = length;
    }
    attach_fields(scan, spf_buffer_text(text), role, has_time);
}

/* Chrome's stack samples belong to their sequence's thread, and count on from its time. */
static void carry_thread(spf_scan *scan)
{
    spf_sequence *sequence = scan->sequence;
    const spf_track_owner *owner = spf_track_owner_of(&scan->machine->tracks, sequence->thread);
    spf_buffer *out = owner && !sequence->carried_thread ? start_packet(scan) : NULL;
    if (!out)
        return;
    sequence->carried_thread = true;
    size_t thread = spf_pb_open(out, PB_TRACE_PACKET_THREAD_DESCRIPTOR);
    spf_pb_int(out, PB_THREAD_DESCRIPTOR_PID, owner->spec.pid);
    spf_pb_int(out, PB_THREAD_DESCRIPTOR_TID, owner->spec.id);
    spf_pb_uint(out, PB_THREAD_DESCRIPTOR_REFERENCE_TIMESTAMP_US, sequence->base_us);
    spf_pb_close(out, thread);
    attach(scan, SPF_CARRIED_STATE, false);
}

static void report_kind(spf_scan *scan, const char *prefix)
{
    const spf_packet *packet = scan->job.packet;
    const char *name = spf_packet_field_name(packet->kind);
    char detail[64];
    if (name)
        snprintf(detail, sizeof detail, "%s%s", prefix, name);
    else
        snprintf(detail, sizeof detail, "field %u", packet->kind);
    spf_worker_report(scan->job.worker, &packet_not_interpreted, detail, packet);
}

/* The names come only with the first readings. Each packet gets them, as a cut may start there. */
static void put_named_rails(spf_scan *scan, spf_buffer *out)
{
    spf_text payload = scan->job.packet->payload;
    spf_fields fields = spf_fields_of(payload);
    spf_field name;
    size_t start = spf_pb_open(out, PB_TRACE_PACKET_POWER_RAILS);
    while (spf_seek_field(&fields, SPF_BYTES_TAG(PB_POWER_RAILS_RAIL_DESCRIPTOR), &name))
        spf_pb_text(out, PB_POWER_RAILS_RAIL_DESCRIPTOR, spf_field_text(&name));
    spf_text own = spf_text_after(spf_buffer_text(out), start);
    spf_buffer *names = &scan->machine->rail_names;
    out->length = start;
    if (own.length) {
        names->length = 0;
        spf_buffer_add(names, own.length <= MOST_RAIL_NAME_BYTES ? own : SPF_TEXT(""));
        out->failed |= names->failed;
    } else if (spf_find_bytes(payload, PB_POWER_RAILS_ENERGY_DATA).length) {
        spf_buffer_add(out, spf_buffer_text(names));
    }
    spf_buffer_add(out, payload);
    spf_pb_close(out, start);
}

void spf_carry_packet(spf_scan *scan)
{
    static const spf_schema_field envelope[] = {
        {.number = PB_TRACE_PACKET_TIMESTAMP},
        {.number = PB_TRACE_PACKET_TIMESTAMP_CLOCK_ID},
        {.number = PB_TRACE_PACKET_TRUSTED_PACKET_SEQUENCE_ID},
        {.number = PB_TRACE_PACKET_MACHINE_ID},
        {.number = PB_TRACE_PACKET_SEQUENCE_FLAGS},
        {.number = PB_TRACE_PACKET_INCREMENTAL_STATE_CLEARED},
        {.number = PB_TRACE_PACKET_PREVIOUS_PACKET_DROPPED},
        {.number = PB_TRACE_PACKET_INTERNED_DATA},
        {.number = PB_TRACE_PACKET_TRACE_PACKET_DEFAULTS},
    };
    const spf_packet *packet = scan->job.packet;
    report_kind(scan, "");
    if (packet->kind == PB_TRACE_PACKET_STREAMING_PROFILE_PACKET)
        carry_thread(scan);
    spf_buffer *out = start_packet(scan);
    if (!out)
        return;
    if (packet->kind == PB_TRACE_PACKET_POWER_RAILS)
        put_named_rails(scan, out);
    else
        copy_fields_except(out, packet->bytes, envelope, SPF_COUNT(envelope));
    attach(scan, role_of(packet), packet->flags & SPF_PACKET_HAS_TIME);
}

static void attach_payload(spf_scan *scan)
{
    const spf_packet *packet = scan->job.packet;
    attach(scan, role_of(packet),
           packet->kind == PB_TRACE_PACKET_SYS_STATS && (packet->flags & SPF_PACKET_HAS_TIME));
}

void spf_carry_payload(spf_scan *scan)
{
    spf_buffer *out = start_packet(scan);
    if (!out)
        return;
    spf_pb_text(out, scan->job.packet->kind, scan->job.packet->payload);
    attach_payload(scan);
}

void spf_carry_other_fields(spf_scan *scan, const spf_schema_field *known, size_t count)
{
    const spf_packet *packet = scan->job.packet;
    spf_schema schema = {.fields = known, .field_count = count};
    spf_fields fields = spf_fields_of(packet->payload);
    bool has_other = false;
    for (spf_field field; !has_other && spf_next_field(&fields, &field);)
        has_other = !spf_schema_field_at(&schema, spf_field_number(&field));
    if (!has_other)
        return;
    report_kind(scan, "part of ");
    spf_buffer *out = start_packet(scan);
    if (!out)
        return;
    put_remainder(out, packet->kind, packet->payload, known, count);
    attach_payload(scan);
}

/* Task states are written in the layout of an unknown kernel, so the release must go. */
void spf_carry_system_info(spf_scan *scan)
{
    static const spf_schema_field release = {.number = PB_UTSNAME_RELEASE};
    static const spf_schema_field utsname = {.number = PB_SYSTEM_INFO_UTSNAME};
    spf_text payload = scan->job.packet->payload;
    spf_buffer *out = start_packet(scan);
    if (!out)
        return;
    size_t start = spf_pb_open(out, PB_TRACE_PACKET_SYSTEM_INFO);
    put_remainder(out, utsname.number, spf_find_bytes(payload, utsname.number), &release, 1);
    copy_fields_except(out, payload, &utsname, 1);
    spf_pb_close(out, start);
    attach_payload(scan);
}

void spf_carry_state(spf_scan *scan)
{
    static const spf_schema_field tables[] = {PB_INTERNED_DATA_FIELDS(SPF_SCHEMA_FIELD)};
    static const spf_schema_field defaults[] = {PB_TRACE_PACKET_DEFAULTS_FIELDS(SPF_SCHEMA_FIELD)};
    spf_fields fields = spf_fields_of(scan->job.packet->bytes);
    spf_field field;
    spf_buffer *out = start_packet(scan);
    if (!out)
        return;
    while (spf_next_field(&fields, &field)) {
        uint32_t number = spf_field_number(&field);
        if (field.tag == SPF_BYTES_TAG(PB_TRACE_PACKET_INTERNED_DATA))
            put_remainder(out, number, spf_field_text(&field), tables, SPF_COUNT(tables));
        else if (field.tag == SPF_BYTES_TAG(PB_TRACE_PACKET_TRACE_PACKET_DEFAULTS))
            put_remainder(out, number, spf_field_text(&field), defaults, SPF_COUNT(defaults));
    }
    if (out->length)
        attach(scan, SPF_CARRIED_STATE, false);
}
