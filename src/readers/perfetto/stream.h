/* The packets of an input, a block at a time, with compressed ones unpacked. */
#ifndef SPF_READERS_PERFETTO_STREAM_H
#define SPF_READERS_PERFETTO_STREAM_H

#include "io/input.h"
#include "readers/perfetto/framing.h"

#define SPF_STREAM_BATCH 16

/* Starts as {.input = input, .threads = threads}. Blocks do not depend on the thread count. */
typedef struct spf_packet_stream {
    spf_input *input;
    unsigned threads;
    spf_framing framing;
    spf_text read; /* the bytes that the latest block's packets came from, packed or not */
    uint64_t read_offset;
    spf_buffer leftover;
    bool has_skipped_packed; /* since the last packet that was handed out */
    bool has_seen_wrappers;

    /* A block with wrappers, and the batch of blocks that its next packets unpack to. */
    spf_block packed;
    size_t next_packed;
    spf_block batch[SPF_STREAM_BATCH];
    size_t starts[SPF_STREAM_BATCH + 1];
    size_t batch_count;
    size_t next_in_batch;
} spf_packet_stream;

/* Replaces the block's contents. It may be empty. Call spf_block_free on it after the last. */
spf_status spf_stream_next(spf_packet_stream *stream, spf_block *block, spf_error *error);
bool spf_stream_has_ended(const spf_packet_stream *stream);
void spf_stream_free(spf_packet_stream *stream);

/* Adds what zlib, gzip or zstd data unpacks to, to the bytes of the block. */
spf_status spf_block_decompress(spf_block *block, spf_text packed, uint64_t offset,
                                spf_error *error);

#endif
