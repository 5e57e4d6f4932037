#include "readers/perfetto/framing.h"

#include "base/scan.h"

/* No real packet has more. The limit keeps the search for a footing linear. */
enum {
    FIELD_LIMIT = 64
};

const spf_diagnostic_kind spf_packet_garbled = {
    "packet_garbled", SPF_DAMAGE,
    "Bytes that are not a well-formed Perfetto packet, or part of one, were skipped."};

static const spf_diagnostic_kind packet_cut_short = {
    "packet_cut_short", SPF_DAMAGE,
    "The data ends inside a Perfetto packet. Everything before the cut was read."};

void spf_block_clear(spf_block *block)
{
    block->bytes.length = 0;
    block->packets.count = 0;
    block->damage.count = 0;
    block->has_wrappers = block->ends_in_skip = false;
}

void spf_block_free(spf_block *block)
{
    spf_buffer_free(&block->bytes);
    SPF_FREE(block->packets);
    SPF_FREE(block->damage);
}

bool spf_block_pad(spf_block *block)
{
    char *padding = spf_buffer_reserve(&block->bytes, SPF_SCAN_PADDING);
    if (padding)
        memset(padding, 0, SPF_SCAN_PADDING);
    return !block->bytes.failed;
}

void spf_block_report(spf_block *block, const spf_diagnostic_kind *kind, spf_text detail,
                      uint64_t offset)
{
    if (!spf_tally_add(&block->damage, kind, detail, 1, SPF_AT_BYTE(offset)))
        block->bytes.failed = true;
}

/* Those that we read, then those that we only carry over, then what may be an extension. */
static int rank_of(uint32_t number)
{
#define AS_CASE(name, id, message) case id:
    switch (number) {
        PB_TRACE_PACKET_MESSAGES(AS_CASE)
        return 2;
    default:
        return spf_packet_field_name(number) != NULL;
    }
#undef AS_CASE
}

/* The first of the highest rank counts. Chrome has put both its kinds of metadata in one packet. */
static bool is_payload(const spf_packet *packet, uint32_t number)
{
    return !packet->kind || rank_of(number) > rank_of(packet->kind);
}

/* False for a field that no packet has. */
static inline bool take_field(spf_packet *packet, const spf_field *field)
{
    switch (field->tag) {
    case SPF_VARINT_TAG(PB_TRACE_PACKET_TIMESTAMP):
        packet->timestamp = field->value;
        packet->flags |= SPF_PACKET_HAS_TIME;
        return true;
    case SPF_VARINT_TAG(PB_TRACE_PACKET_TRUSTED_PACKET_SEQUENCE_ID):
        packet->sequence = (uint32_t)field->value;
        return true;
    case SPF_VARINT_TAG(PB_TRACE_PACKET_SEQUENCE_FLAGS):
        packet->flags |= field->value & (SPF_PACKET_CLEARS | SPF_PACKET_NEEDS_STATE);
        return true;
    case SPF_VARINT_TAG(PB_TRACE_PACKET_INCREMENTAL_STATE_CLEARED):
        packet->flags |= field->value ? SPF_PACKET_CLEARS : 0;
        return true;
    case SPF_VARINT_TAG(PB_TRACE_PACKET_PREVIOUS_PACKET_DROPPED):
        packet->flags |= field->value ? SPF_PACKET_FOLLOWS_LOSS : 0;
        return true;
    case SPF_VARINT_TAG(PB_TRACE_PACKET_TIMESTAMP_CLOCK_ID):
        packet->clock = (uint32_t)field->value;
        return true;
    case SPF_VARINT_TAG(PB_TRACE_PACKET_MACHINE_ID):
        packet->machine_id = (uint32_t)field->value;
        return true;
    case SPF_BYTES_TAG(PB_TRACE_PACKET_INTERNED_DATA):
    case SPF_BYTES_TAG(PB_TRACE_PACKET_TRACE_PACKET_DEFAULTS):
        packet->flags |= SPF_PACKET_HAS_STATE;
        return true;
    case SPF_VARINT_TAG(PB_TRACE_PACKET_FTRACE_EVENTS):
    case SPF_VARINT_TAG(PB_TRACE_PACKET_PROCESS_TREE):
    case SPF_VARINT_TAG(PB_TRACE_PACKET_TRACK_EVENT):
    case SPF_BYTES_TAG(PB_TRACE_PACKET_TIMESTAMP):
    case SPF_BYTES_TAG(PB_TRACE_PACKET_TRUSTED_PACKET_SEQUENCE_ID):
    case SPF_BYTES_TAG(PB_TRACE_PACKET_SEQUENCE_FLAGS):
    case SPF_BYTES_TAG(PB_TRACE_PACKET_INCREMENTAL_STATE_CLEARED):
    case SPF_BYTES_TAG(PB_TRACE_PACKET_PREVIOUS_PACKET_DROPPED):
    case SPF_BYTES_TAG(PB_TRACE_PACKET_TIMESTAMP_CLOCK_ID):
    case SPF_BYTES_TAG(PB_TRACE_PACKET_MACHINE_ID):
        return false;
    default:
        if (spf_field_has_bytes(field) && is_payload(packet, spf_field_number(field))) {
            packet->kind = spf_field_number(field);
            packet->payload = spf_field_text(field);
        }
        return true;
    }
}

/* Returns where the well-formed fields end. */
static inline const char *take_fields(spf_text bytes, spf_packet *packet)
{
    *packet = (spf_packet){.bytes = bytes, .payload = {bytes.data, 0}};
    spf_fields fields = spf_fields_of(bytes);
    spf_field field;
    for (unsigned count = 0; count < FIELD_LIMIT && spf_next_field(&fields, &field); count++)
        if (!take_field(packet, &field))
            return bytes.data;
    return fields.at;
}

bool spf_decode_packet(spf_text bytes, spf_packet *packet)
{
    return take_fields(bytes, packet) == spf_text_end(bytes);
}

static bool is_sure(const spf_packet *packet)
{
    const char *name = spf_packet_field_name(packet->kind);
    bool has_envelope = packet->sequence || packet->flags;
    if (has_envelope || !name)
        return has_envelope && (packet->kind || (packet->flags & SPF_PACKET_HAS_STATE));
    spf_fields fields = spf_fields_of(packet->payload);
    spf_field first;
    return spf_is_wrapper(packet) || spf_next_field(&fields, &first);
}

bool spf_starts_long_packet(spf_text text, spf_packet *visible_part)
{
    const char *end = spf_text_end(text);
    const char *at = text.data + 1;
    *visible_part = (spf_packet){0};
    if (!text.length || text.data[0] != SPF_PACKET_TAG)
        return false;
    uint64_t length = spf_wire_varint(&at);
    if (at >= end)
        return true;
    if (length <= (uint64_t)(end - at) || length >= SPF_PACKET_LIMIT)
        return false;
    const char *last = take_fields(spf_text_between(at, end), visible_part);
    length -= (uint64_t)(last - at);
    uint64_t tag = spf_wire_varint(&last);
    uint64_t size = spf_wire_varint(&last);
    if (last > end || (tag & 7) != SPF_WIRE_BYTES)
        return end - last < (ptrdiff_t)SPF_VARINT_ROOM;
    visible_part->kind = (uint32_t)(tag >> 3);
    visible_part->payload = spf_text_between(last, end);
    return size < length && size > visible_part->payload.length;
}

unsigned spf_count_sure_packets(spf_text text, unsigned enough, bool *reached_end)
{
    spf_fields fields = spf_fields_of(text);
    spf_fields before = fields;
    spf_field field;
    spf_packet packet;
    unsigned count = 0;
    for (unsigned seen = 0; count < enough && seen < 4 * enough; seen++, before = fields) {
        if (!spf_next_field(&fields, &field) || field.tag != SPF_PACKET_TAG ||
            !spf_decode_packet(spf_field_text(&field), &packet))
            break;
        count += is_sure(&packet);
    }
    *reached_end = spf_fields_ended(&before) ||
                   spf_starts_long_packet(spf_text_between(before.at, before.end), &packet);
    return count;
}

static bool starts_with_sure_packet(spf_text text)
{
    spf_fields fields = spf_fields_of(text);
    spf_field field;
    spf_packet packet;
    return spf_next_field(&fields, &field) && spf_decode_packet(spf_field_text(&field), &packet) &&
           is_sure(&packet);
}

/*
 * Where packets start again, which clears `is_lost`. Failing that, the earliest place that more
 * text could show to be a start, or the end.
 */
static const char *find_footing(spf_text text, spf_framing *framing)
{
    const char *end = spf_text_end(text);
    const char *undecided = end;
    for (const char *at = text.data; (at = memchr(at, SPF_PACKET_TAG, (size_t)(end - at))); at++) {
        spf_text rest = spf_text_between(at, end);
        spf_packet part;
        bool reached_end = false;
        if (starts_with_sure_packet(rest)) {
            unsigned count = spf_count_sure_packets(rest, SPF_PACKETS_TO_TRUST, &reached_end);
            if (count == SPF_PACKETS_TO_TRUST || (reached_end && framing->is_last)) {
                framing->is_lost = false;
                return at;
            }
        } else if (spf_starts_long_packet(rest, &part)) {
            reached_end = !part.kind || spf_packet_field_name(part.kind);
        }
        if (reached_end && !framing->is_last)
            undecided = SPF_MIN(undecided, at);
    }
    return undecided;
}

bool spf_has_footing(spf_text text)
{
    spf_framing framing = {.is_lost = true};
    find_footing(text, &framing);
    return !framing.is_lost;
}

static void add_packet(spf_block *block, const spf_packet *packet)
{
    block->has_wrappers |= spf_is_wrapper(packet);
    if (!SPF_PUSH(block->packets, *packet))
        block->bytes.failed = true;
}

/* The hot loop. It stops at anything but a whole and well-formed packet. */
static const char *take_packets(spf_block *block, spf_text text, uint64_t offset)
{
    spf_fields fields = spf_fields_of(text);
    spf_field field;
    const char *start = text.data;
    for (; spf_next_field(&fields, &field) && field.tag == SPF_PACKET_TAG; start = fields.at) {
        if (!SPF_RESERVE(block->packets, block->packets.count + 1)) {
            block->bytes.failed = true;
            return fields.end;
        }
        spf_packet *packet = &block->packets.items[block->packets.count];
        if (take_fields(spf_field_text(&field), packet) != fields.at)
            break;
        packet->offset = offset + (uint64_t)(start - text.data);
        block->has_wrappers |= spf_is_wrapper(packet);
        block->packets.count += packet->kind || packet->flags;
    }
    return start;
}

/* A later version of the format may have other fields beside packets. NULL if this is not one. */
static const char *skip_other_field(spf_text text)
{
    spf_fields fields = spf_fields_of(text);
    spf_field field;
    if (!spf_next_field(&fields, &field) || field.tag == SPF_PACKET_TAG || field.tag > INT8_MAX)
        return NULL;
    bool is_followed = fields.at < fields.end && *fields.at == SPF_PACKET_TAG &&
                       starts_with_sure_packet(spf_text_between(fields.at, fields.end));
    return is_followed ? fields.at : NULL;
}

/* The first part of a bundle or of compressed packets still has whole events. */
static void salvage(spf_block *block, spf_packet *part, uint64_t offset)
{
    spf_block_report(block, &packet_cut_short, SPF_NO_DETAIL, offset);
    part->offset = offset;
    part->flags |= SPF_PACKET_IS_CUT;
    if (part->kind == PB_TRACE_PACKET_FTRACE_EVENTS || spf_is_wrapper(part))
        add_packet(block, part);
}

void spf_pass_on_skip(spf_block *block, size_t index, bool *has_skipped)
{
    if (*has_skipped && index < block->packets.count) {
        block->packets.items[index].flags |= SPF_PACKET_FOLLOWS_SKIP;
        *has_skipped = false;
    }
}

size_t spf_frame_packets(spf_block *block, spf_text text, spf_framing *framing)
{
    const char *end = spf_text_end(text);
    const char *at = framing->is_lost ? find_footing(text, framing) : text.data;
    while (!framing->is_lost) {
        size_t first = block->packets.count;
        at = take_packets(block, spf_text_between(at, end),
                          framing->offset + (uint64_t)(at - text.data));
        spf_pass_on_skip(block, first, &framing->has_skipped);
        spf_text rest = spf_text_between(at, end);
        uint64_t offset = framing->offset + (uint64_t)(at - text.data);
        spf_packet part;
        bool is_long = spf_starts_long_packet(rest, &part);
        if (!rest.length || (is_long && !framing->is_last))
            break;
        /* Some editors and shells add a line ending. */
        if (framing->is_last && !spf_trim_start(rest).length)
            return text.length;
        if ((at = skip_other_field(rest)))
            continue;
        framing->is_lost = framing->has_skipped = true;
        at = find_footing(spf_text_after(rest, 1), framing);

        if (is_long && framing->is_lost)
            salvage(block, &part, offset);
        else
            spf_block_report(block, &spf_packet_garbled, SPF_NO_DETAIL, offset);
    }
    return (size_t)(at - text.data);
}
