/* Finds the packets in a run of bytes, and finds them again after damage. */
#ifndef SPF_READERS_PERFETTO_FRAMING_H
#define SPF_READERS_PERFETTO_FRAMING_H

#include "model/diagnostics.h"
#include "readers/perfetto/wire.h"

#define SPF_PACKET_TAG SPF_BYTES_TAG(PB_TRACE_PACKET)

/* Perfetto's own limit. */
#define SPF_PACKET_LIMIT ((size_t)256 * 1024 * 1024)

enum spf_packet_flag {
    SPF_PACKET_CLEARS = PB_SEQUENCE_CLEARED,
    SPF_PACKET_NEEDS_STATE = PB_SEQUENCE_NEEDS_STATE,
    SPF_PACKET_FOLLOWS_LOSS = 1 << 2,
    SPF_PACKET_HAS_TIME = 1 << 3,
    SPF_PACKET_HAS_STATE = 1 << 4,    /* interned data or defaults */
    SPF_PACKET_IS_CUT = 1 << 5,       /* the payload is only its first part */
    SPF_PACKET_FOLLOWS_SKIP = 1 << 6, /* of damaged bytes, which may have been any sequence's */
};

/* A TracePacket with its envelope decoded. */
typedef struct spf_packet {
    spf_text bytes;
    spf_text payload;
    uint64_t timestamp;
    uint64_t offset; /* in the stream; for a compressed packet, that of its wrapper */
    uint32_t kind;   /* the payload's field number, or 0 */
    uint32_t sequence;
    uint32_t clock;
    uint32_t flags;
    uint32_t machine_id;
} spf_packet;

/* Packets, the bytes that they point into, and the damage met. It starts as all zero. */
typedef struct spf_block {
    spf_buffer bytes;
    SPF_ARRAY(spf_packet) packets;
    spf_tallies damage;
    bool has_wrappers;
    bool ends_in_skip; /* of one that was unpacked */
} spf_block;

void spf_block_clear(spf_block *block);
void spf_block_free(spf_block *block);

/* Pads the bytes, so that cursors may read them. False if memory has run out at any point. */
bool spf_block_pad(spf_block *block);

void spf_block_report(spf_block *block, const spf_diagnostic_kind *kind, spf_text detail,
                      uint64_t offset);

static inline bool spf_is_wrapper(const spf_packet *packet)
{
    return packet->kind == PB_TRACE_PACKET_COMPRESSED_PACKETS ||
           packet->kind == PB_TRACE_PACKET_ZSTD_COMPRESSED_PACKETS;
}

/* False if it is malformed. */
bool spf_decode_packet(spf_text bytes, spf_packet *packet);

typedef struct spf_framing {
    uint64_t offset;  /* of the text in the stream */
    bool is_last;     /* nothing follows the text */
    bool is_lost;     /* it starts in garbage; updated for the text that follows */
    bool has_skipped; /* since the last packet */
} spf_framing;

/* If bytes have been skipped and the block has this packet, it takes over that fact. */
void spf_pass_on_skip(spf_block *block, size_t index, bool *has_skipped);

/* Adds the packets of padded text to the block. Returns how many bytes it is done with. */
size_t spf_frame_packets(spf_block *block, spf_text text, spf_framing *framing);

/* Nested messages can look like a packet, but hardly like this many in a row. */
#define SPF_PACKETS_TO_TRUST 3

/* Whether that many follow each other anywhere in the text. */
bool spf_has_footing(spf_text text);

/* How many packets that could hardly be anything else start the text, up to `enough`. */
unsigned spf_count_sure_packets(spf_text text, unsigned enough, bool *reached_end);

/* Whether the text starts with a packet that runs on past its end, and is sound so far. */
bool spf_starts_long_packet(spf_text text, spf_packet *visible_part);

extern const spf_diagnostic_kind spf_packet_garbled;

#endif
