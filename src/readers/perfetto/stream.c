#include "readers/perfetto/stream.h"

#include "base/pipeline.h"
#include "base/scan.h"
#include "io/decoders.h"
#include "readers/chunks.h"

/* This much packed data makes a block, and a read brings enough for a batch of them. */
#define PACKED_BLOCK_SIZE ((size_t)48 * 1024)
#define PACKED_READ_SIZE (PACKED_BLOCK_SIZE * SPF_STREAM_BATCH)

static const spf_diagnostic_kind compressed_packets_damaged = {
    "compressed_packets_damaged", SPF_DAMAGE,
    "A batch of compressed Perfetto packets could be unpacked only in part."};

static void swap_blocks(spf_block *a, spf_block *b)
{
    spf_block kept = *a;
    *a = *b;
    *b = kept;
}

/* A long packet comes in one read. If its length is in doubt, doubling keeps the cost linear. */
static size_t size_to_read(const spf_packet_stream *stream)
{
    size_t usual = stream->has_seen_wrappers ? PACKED_READ_SIZE : SPF_CHUNK_SIZE;
    spf_text held = spf_buffer_text(&stream->leftover);
    if (held.length < usual || stream->framing.is_lost)
        return SPF_MAX(usual, held.length);
    const char *length = held.data + 1;
    return usual + (size_t)spf_take_varint(&length) - held.length;
}

static spf_status read_block(spf_packet_stream *stream, spf_block *block, spf_error *error)
{
    spf_block_clear(block);
    size_t wanted = size_to_read(stream);
    spf_buffer_add(&block->bytes, spf_buffer_text(&stream->leftover));
    char *at = spf_buffer_reserve(&block->bytes, wanted + SPF_SCAN_PADDING);
    if (!at)
        return spf_fail_memory(error);
    size_t length = spf_input_read(stream->input, at, wanted);
    spf_buffer_advance(&block->bytes, at + length);
    stream->framing.is_last = length < wanted;
    if (!spf_block_pad(block))
        return spf_fail_memory(error);

    spf_text text = spf_buffer_text(&block->bytes);
    size_t used = spf_frame_packets(block, text, &stream->framing);
    stream->read = (spf_text){text.data, used};
    stream->read_offset = stream->framing.offset;
    stream->framing.offset += used;
    stream->leftover.length = 0;
    spf_buffer_add(&stream->leftover, spf_text_after(text, used));
    return block->bytes.failed || stream->leftover.failed ? spf_fail_memory(error) : SPF_OK;
}

static spf_status drain(spf_input *input, spf_buffer *out, const char **damage, spf_error *error)
{
    for (size_t length = SPF_CHUNK_SIZE; length == SPF_CHUNK_SIZE;) {
        if (out->length > SPF_PACKET_LIMIT) {
            *damage = "it unpacks to more than 256 MiB";
            return SPF_OK;
        }
        char *at = spf_buffer_reserve(out, SPF_CHUNK_SIZE);
        if (!at)
            return spf_fail_memory(error);
        length = spf_input_read(input, at, SPF_CHUNK_SIZE);
        spf_buffer_advance(out, at + length);
    }
    *damage = spf_input_damage(input);
    return spf_input_status(input, error);
}

static spf_status open_decoder(spf_input *outer, spf_text head, spf_input **inner, spf_error *error)
{
    spf_byte_source source;
    if (spf_is_zstd(head))
        SPF_TRY(spf_decode_zstd(outer, &source, error));
    else if (spf_is_gzip(head))
        SPF_TRY(spf_decode_gzip(outer, &source, error));
    else
        SPF_TRY(spf_decode_zlib(outer, &source, error));
    return spf_input_create("packets", source, inner, error);
}

spf_status spf_block_decompress(spf_block *block, spf_text packed, uint64_t offset,
                                spf_error *error)
{
    spf_text rest = packed;
    spf_input *outer = NULL;
    spf_input *inner = NULL;
    const char *damage = NULL;
    SPF_TRY(spf_input_create("packet", spf_memory_source(&rest), &outer, error));
    spf_status status = open_decoder(outer, packed, &inner, error);
    if (status == SPF_OK) {
        status = drain(inner, &block->bytes, &damage, error);
        if (damage)
            spf_block_report(block, &compressed_packets_damaged, spf_text_of(damage), offset);
        block->ends_in_skip = damage != NULL;
        spf_input_close(inner);
    }
    spf_input_close(outer);
    return status;
}

/* What one packet of a packed block became. */
typedef struct piece {
    size_t end;
    const spf_packet *origin;
    bool is_damaged;
} piece;

static void frame_wrapped(spf_block *block, spf_text text, uint64_t offset)
{
    size_t first = block->packets.count;
    size_t first_damage = block->damage.count;
    spf_framing framing = {.is_last = true, .has_skipped = block->ends_in_skip};
    spf_frame_packets(block, text, &framing);
    block->ends_in_skip = framing.has_skipped;
    for (size_t i = first_damage; i < block->damage.count; i++)
        block->damage.items[i].place.offset = offset;
    size_t kept = first;
    for (size_t i = first; i < block->packets.count; i++) {
        block->packets.items[i].offset = offset;
        if (spf_is_wrapper(&block->packets.items[i]))
            spf_block_report(block, &compressed_packets_damaged,
                             SPF_TEXT("it holds compressed packets itself"), offset);
        else
            block->packets.items[kept++] = block->packets.items[i];
    }
    block->packets.count = kept;
}

static void frame_pieces(spf_block *block, const piece *pieces, size_t count)
{
    const char *start = block->bytes.data;
    for (size_t i = 0; i < count; i++) {
        spf_text text = spf_text_between(start, block->bytes.data + pieces[i].end);
        spf_packet packet = *pieces[i].origin;
        start = spf_text_end(text);
        if (spf_is_wrapper(&packet)) {
            block->ends_in_skip |= (packet.flags & SPF_PACKET_FOLLOWS_SKIP) != 0;
            frame_wrapped(block, text, packet.offset);
            block->ends_in_skip |= pieces[i].is_damaged;
            continue;
        }
        packet.payload.data = text.data + (packet.payload.data - packet.bytes.data);
        packet.bytes = text;
        if (!SPF_PUSH(block->packets, packet))
            block->bytes.failed = true;
        spf_pass_on_skip(block, block->packets.count - 1, &block->ends_in_skip);
    }
}

/* The bytes may move as they grow, so packets are found only once all are there. */
static spf_status unpack(spf_block *block, const spf_packet *packets, size_t count,
                         spf_error *error)
{
    spf_block_clear(block);
    piece *pieces = calloc(count, sizeof *pieces);
    spf_status status = pieces ? SPF_OK : spf_fail_memory(error);
    for (size_t i = 0; i < count && status == SPF_OK; i++) {
        if (spf_is_wrapper(&packets[i]))
            status = spf_block_decompress(block, packets[i].payload, packets[i].offset, error);
        else
            spf_buffer_add(&block->bytes, packets[i].bytes);
        pieces[i] = (piece){block->bytes.length, &packets[i], block->ends_in_skip};
        block->ends_in_skip = false;
    }
    if (status == SPF_OK && spf_block_pad(block))
        frame_pieces(block, pieces, count);
    free(pieces);
    return status == SPF_OK && block->bytes.failed ? spf_fail_memory(error) : status;
}

typedef struct batch_work {
    spf_packet_stream *stream;
    size_t taken;
    size_t index_in_slot[SPF_MAX_SLOTS];
} batch_work;

static spf_status take_of_batch(void *context, unsigned slot, bool *is_last, spf_error *error)
{
    (void)error;
    batch_work *work = context;
    work->index_in_slot[slot] = work->taken++;
    *is_last = work->taken == work->stream->batch_count;
    return SPF_OK;
}

static spf_status unpack_of_batch(void *context, unsigned slot, spf_error *error)
{
    batch_work *work = context;
    spf_packet_stream *stream = work->stream;
    size_t index = work->index_in_slot[slot];
    const size_t *starts = &stream->starts[index];
    return unpack(&stream->batch[index], &stream->packed.packets.items[starts[0]],
                  starts[1] - starts[0], error);
}

static spf_status unpack_batch(spf_packet_stream *stream, spf_error *error)
{
    const spf_block *packed = &stream->packed;
    /* Unpacked blocks are large, so no more are held than keeps the threads busy. */
    size_t most = SPF_MIN(2 * (size_t)stream->threads, SPF_STREAM_BATCH);
    stream->next_in_batch = stream->batch_count = 0;
    stream->starts[0] = stream->next_packed;
    while (stream->batch_count < most && stream->next_packed < packed->packets.count) {
        for (size_t size = 0;
             size < PACKED_BLOCK_SIZE && stream->next_packed < packed->packets.count;)
            size += packed->packets.items[stream->next_packed++].bytes.length;
        stream->starts[++stream->batch_count] = stream->next_packed;
    }
    batch_work work = {.stream = stream};
    spf_pipeline pipeline = {&work, stream->threads, take_of_batch, unpack_of_batch, NULL};
    return spf_pipeline_run(&pipeline, error);
}

static bool has_packed(const spf_packet_stream *stream)
{
    return stream->next_in_batch < stream->batch_count ||
           stream->next_packed < stream->packed.packets.count;
}

spf_status spf_stream_next(spf_packet_stream *stream, spf_block *block, spf_error *error)
{
    if (has_packed(stream)) {
        if (stream->next_in_batch == stream->batch_count)
            SPF_TRY(unpack_batch(stream, error));
        swap_blocks(block, &stream->batch[stream->next_in_batch++]);
        spf_pass_on_skip(block, 0, &stream->has_skipped_packed);
        stream->has_skipped_packed |= block->ends_in_skip;
        return SPF_OK;
    }
    SPF_TRY(read_block(stream, block, error));
    spf_pass_on_skip(block, 0, &stream->has_skipped_packed);
    if (!block->has_wrappers)
        return SPF_OK;
    /* This block brings only the damage, and the next ones the packets. */
    stream->has_seen_wrappers = true;
    stream->next_packed = 0;
    spf_block_clear(&stream->packed);
    swap_blocks(block, &stream->packed);
    spf_tallies none = block->damage;
    block->damage = stream->packed.damage;
    stream->packed.damage = none;
    return SPF_OK;
}

bool spf_stream_has_ended(const spf_packet_stream *stream)
{
    return stream->framing.is_last && !has_packed(stream);
}

void spf_stream_free(spf_packet_stream *stream)
{
    spf_buffer_free(&stream->leftover);
    spf_block_free(&stream->packed);
    for (size_t i = 0; i < SPF_STREAM_BATCH; i++)
        spf_block_free(&stream->batch[i]);
}
