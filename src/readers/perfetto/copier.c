#include "readers/perfetto/copier.h"

#include "model/findings.h"

/* Far above what recorders count up to, so that joining files causes no clash either. */
#define FIRST_SEQUENCE ((uint32_t)1 << 20)
#define FIRST_UUID_RANGE ((uint64_t)0x5350464C)

enum sequence_kind {
    THEIRS = 1,
    OURS,
};

typedef enum verdict {
    KEEP,
    DROP,
    DROP_PAYLOAD, /* later packets build on its time and its interned names */
} verdict;

static void note(spf_copier *self, spf_map *map, uint64_t key, uint64_t value)
{
    self->failed |= !spf_map_set(map, key, 0, value);
}

static bool describes_findings(const spf_copier *self, const spf_packet *packet)
{
    spf_text track = packet->payload;
    return packet->kind == PB_TRACE_PACKET_TRACK_DESCRIPTOR &&
           (spf_names_findings(spf_find_bytes(track, PB_TRACK_DESCRIPTOR_NAME)) ||
            spf_copier_dropped(self, spf_find_number(track, PB_TRACK_DESCRIPTOR_PARENT_UUID)));
}

/* A sequence that we appended is known by its id and its first packet together. */
static bool is_on_our_sequence(spf_copier *self, const spf_packet *packet)
{
    if (packet->sequence < FIRST_SEQUENCE)
        return false;
    if (packet->sequence == self->last_sequence)
        return self->last_is_ours;
    uint64_t kind = spf_map_get(&self->sequences, packet->sequence, 0);
    if (!kind) {
        kind = describes_findings(self, packet) ? OURS : THEIRS;
        note(self, &self->sequences, packet->sequence, kind);
    }
    self->last_sequence = packet->sequence;
    return self->last_is_ours = kind == OURS;
}

static verdict judge_descriptor(spf_copier *self, const spf_packet *packet, bool is_ours)
{
    uint64_t uuid = spf_find_number(packet->payload, PB_TRACK_DESCRIPTOR_UUID);
    if (uuid && (is_ours || describes_findings(self, packet))) {
        note(self, &self->dropped_tracks, uuid, true);
        return is_ours ? DROP : DROP_PAYLOAD;
    }
    note(self, &self->uuid_ranges, uuid >> 32, true);
    return KEEP;
}

/*
 * The end of a read, after two flushes, is a checkpoint. From its second checkpoint on, Perfetto
 * discards any event that is older than what it has sorted, as ours would be.
 */
static verdict judge_service_event(spf_copier *self, spf_text event)
{
    if (spf_find_number(event, PB_TRACING_SERVICE_EVENT_ALL_DATA_SOURCES_FLUSHED))
        self->flushes = SPF_MIN(self->flushes + 1, 2U);
    if (self->flushes < 2 ||
        !spf_find_number(event, PB_TRACING_SERVICE_EVENT_READ_TRACING_BUFFERS_COMPLETED))
        return KEEP;
    if (self->has_checkpoint)
        return DROP_PAYLOAD;
    self->has_checkpoint = true;
    self->flushes = 0;
    return KEEP;
}

static void follow_defaults(spf_copier *self, const spf_packet *packet)
{
    spf_text defaults = spf_find_bytes(packet->bytes, PB_TRACE_PACKET_TRACE_PACKET_DEFAULTS);
    spf_text events = spf_find_bytes(defaults, PB_TRACE_PACKET_DEFAULTS_TRACK_EVENT_DEFAULTS);
    if (spf_copier_dropped(self, spf_find_number(events, PB_TRACK_EVENT_DEFAULTS_TRACK_UUID)))
        note(self, &self->default_tracks, packet->sequence, true);
    else if (defaults.length || (packet->flags & SPF_PACKET_CLEARS))
        spf_map_remove(&self->default_tracks, packet->sequence, 0);
}

/* Findings that went through `convert` are among the capture's own events. */
static verdict judge_amid_findings(spf_copier *self, const spf_packet *packet)
{
    if (packet->flags & (SPF_PACKET_HAS_STATE | SPF_PACKET_CLEARS))
        follow_defaults(self, packet);
    if (packet->kind != PB_TRACE_PACKET_TRACK_EVENT)
        return KEEP;
    spf_fields fields = spf_fields_of(packet->payload);
    spf_field uuid;
    bool is_finding = spf_seek_field(&fields, SPF_VARINT_TAG(PB_TRACK_EVENT_TRACK_UUID), &uuid)
                          ? spf_copier_dropped(self, uuid.value)
                          : spf_map_get(&self->default_tracks, packet->sequence, 0) != 0;
    return is_finding ? DROP_PAYLOAD : KEEP;
}

static verdict judge(spf_copier *self, const spf_packet *packet)
{
    if (packet->flags & SPF_PACKET_IS_CUT)
        return DROP;
    bool is_ours = is_on_our_sequence(self, packet);
    if (packet->kind == PB_TRACE_PACKET_TRACK_DESCRIPTOR)
        return judge_descriptor(self, packet, is_ours);
    if (is_ours)
        return DROP;
    if (packet->kind == PB_TRACE_PACKET_SERVICE_EVENT)
        return judge_service_event(self, packet->payload);
    return self->dropped_tracks.count ? judge_amid_findings(self, packet) : KEEP;
}

static void rewrite(spf_copier *self, const spf_packet *packet, verdict choice)
{
    if (choice == DROP)
        return;
    spf_text before = packet->bytes;
    spf_text after = SPF_TEXT("");
    spf_fields fields = spf_fields_of(packet->bytes);
    spf_field field;
    for (const char *start = fields.at; choice == DROP_PAYLOAD && spf_next_field(&fields, &field);
         start = fields.at)
        if (field.data == packet->payload.data) {
            before = spf_text_between(packet->bytes.data, start);
            after = spf_text_between(fields.at, fields.end);
        }
    size_t length = before.length + after.length;
    char *at = spf_buffer_reserve(&self->rewritten, 1 + SPF_VARINT_ROOM + length);
    if (!at)
        return;
    *at++ = SPF_PACKET_TAG;
    at = spf_put_text(spf_put_text(spf_put_varint(at, length), before), after);
    spf_buffer_advance(&self->rewritten, at);
}

/* One block's copy. The bytes from `kept` up to the copier's `done` are still to be written. */
typedef struct copying {
    spf_copier *copier;
    spf_text bytes;
    uint64_t first; /* their offset in the stream */
    uint64_t kept;
    spf_error *error;
} copying;

static spf_text bytes_from(const copying *self, uint64_t offset)
{
    return spf_text_after(self->bytes, (size_t)(offset - self->first));
}

/* The size of the packet there, with its tag and length; 0 if it is not whole. */
static size_t frame_at(const copying *self, uint64_t offset, spf_field *field)
{
    spf_text rest = bytes_from(self, offset);
    spf_fields fields = spf_fields_of(rest);
    bool is_whole = spf_next_field(&fields, field) && field->tag == SPF_PACKET_TAG;
    return is_whole ? (size_t)(fields.at - rest.data) : 0;
}

/* Blocks do not list packets that say nothing. */
static void keep_empty_packets(const copying *self)
{
    spf_field field;
    spf_packet packet;
    for (size_t size; (size = frame_at(self, self->copier->done, &field)) &&
                      spf_decode_packet(spf_field_text(&field), &packet) && !packet.kind &&
                      !packet.flags;)
        self->copier->done += size;
}

/* Writes what is waiting, and goes on from `offset`. */
static spf_status skip_to(copying *self, uint64_t offset)
{
    spf_copier *copier = self->copier;
    spf_text waiting = {bytes_from(self, self->kept).data, (size_t)(copier->done - self->kept)};
    self->kept = copier->done = offset;
    SPF_TRY(spf_output_write(copier->output, waiting, self->error));
    spf_text rewritten = spf_buffer_text(&copier->rewritten);
    copier->rewritten.length = 0;
    return spf_output_write(copier->output, rewritten, self->error);
}

/* One packet, or all that one compressed packet held, which stays packed unless it must change. */
static spf_status copy_frame(copying *self, const spf_packet *packets, size_t count,
                             bool may_be_damaged)
{
    spf_copier *copier = self->copier;
    uint64_t offset = packets[0].offset;
    if (offset != copier->done)
        keep_empty_packets(self);
    if (offset != copier->done)
        SPF_TRY(skip_to(self, offset));

    spf_field field;
    size_t size = frame_at(self, offset, &field);
    bool is_intact = size && !may_be_damaged;
    for (size_t i = 0; i < count; i++) {
        verdict choice = judge(copier, &packets[i]);
        if (is_intact && choice == KEEP)
            continue;
        for (size_t earlier = 0; is_intact && earlier < i; earlier++)
            rewrite(copier, &packets[earlier], KEEP);
        is_intact = false;
        rewrite(copier, &packets[i], choice);
    }
    if (!is_intact)
        return skip_to(self, offset + size);
    copier->done += size;
    return SPF_OK;
}

spf_status spf_copier_take(spf_copier *copier, const spf_packet_stream *stream,
                           const spf_block *block, spf_error *error)
{
    copier->done = SPF_MAX(copier->done, stream->read_offset);
    copying self = {copier, stream->read, stream->read_offset, copier->done, error};
    bool may_be_damaged = block->damage.count && block->bytes.data != stream->read.data;
    const spf_packet *packets = block->packets.items;
    for (size_t first = 0, end = 0; first < block->packets.count; first = end) {
        while (end < block->packets.count && packets[end].offset == packets[first].offset)
            end++;
        SPF_TRY(copy_frame(&self, &packets[first], end - first, may_be_damaged));
    }
    keep_empty_packets(&self);
    SPF_TRY(skip_to(&self, copier->done));
    return copier->failed || copier->rewritten.failed ? spf_fail_memory(error) : SPF_OK;
}

uint32_t spf_copier_unused_sequence(const spf_copier *copier)
{
    uint32_t id = FIRST_SEQUENCE;
    while (spf_map_get(&copier->sequences, id, 0) == THEIRS)
        id++;
    return id;
}

uint64_t spf_copier_unused_uuids(const spf_copier *copier)
{
    uint64_t range = FIRST_UUID_RANGE;
    while (spf_map_get(&copier->uuid_ranges, range, 0))
        range++;
    return range << 32;
}

void spf_copier_free(spf_copier *copier)
{
    spf_buffer_free(&copier->rewritten);
    spf_map_free(&copier->sequences);
    spf_map_free(&copier->uuid_ranges);
    spf_map_free(&copier->dropped_tracks);
    spf_map_free(&copier->default_tracks);
}
