/* Making wrapped bytes with other implementations than ours, and unwrapping them from memory. */
#ifndef TESTS_IO_STREAMS_H
#define TESTS_IO_STREAMS_H

#include "io/unwrap.h"
#include "support/support.h"

/* Gives at most `piece` bytes a read, as a pipe may. */
spf_input *open_memory(spf_text bytes, size_t piece);

/* Lines that look like a capture's, about `size` bytes of them. */
spf_text sample_text(size_t size, uint64_t seed);

spf_text joined(spf_text first, spf_text second);
spf_text with_byte_flipped(spf_text bytes, size_t at);
spf_text gzipped(spf_text plain);
spf_text zlibbed(spf_text plain, int level);
spf_text zstded(spf_text plain);

/* All that zlib can get out of gzip or zlib data, whole or not. */
spf_text inflated_by_zlib(spf_text packed);

/* What a shell line, which must succeed, prints. */
spf_text made_by(const char *line);

typedef struct unwrapped {
    spf_status status;
    spf_error error;
    spf_text bytes;     /* of all the streams, end to end */
    const char *names;  /* a line for each stream */
    const char *damage; /* "NAME: CAUSE" lines */
} unwrapped;

/* The input is called "in". The result lasts until the next call. */
unwrapped unwrap_in_pieces(spf_text bytes, size_t piece);
unwrapped unwrap_bytes(spf_text bytes);

/* Expects these bytes and no damage, however the input is delivered. */
void expect_unwraps_to(spf_text wrapped, spf_text expected);

#endif
