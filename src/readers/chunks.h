/* Cuts a stream into chunks, decodes them on all threads, and commits them in order. */
#ifndef SPF_READERS_CHUNKS_H
#define SPF_READERS_CHUNKS_H

#include "readers/reader.h"

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
/* So that a small input has several. */
#define SPF_CHUNK_SIZE ((size_t)1024)
#else
/* Small enough that a chunk is still in the processor's cache when it is decoded. */
#define SPF_CHUNK_SIZE ((size_t)256 * 1024)
#endif

typedef struct spf_chunk {
    spf_text text;   /* followed by SPF_SCAN_PADDING readable bytes */
    uint64_t offset; /* of its first byte in the stream */
    bool is_last;
    bool is_cut; /* it is the last, and the stream is known to end early */
    spf_sink *sink;
    void *state; /* the decoder's own, kept from chunk to chunk of one slot; first all zero */
    uint64_t line_count; /* set it, and line numbers given to the sink count from this chunk */
} spf_chunk;

typedef struct spf_decoder {
    void *context;
    size_t state_size;
    const char *unit; /* for the message when one is too long, such as "line" */
    size_t unit_limit;
    /*
     * In order: how much of the text is whole units. The rest starts the next chunk, or is dropped
     * from the last. For 0, unless it is the last, it is asked again with twice as much text.
     */
    size_t (*split)(void *context, spf_chunk *chunk);
    /* In parallel. */
    void (*decode)(void *context, spf_chunk *chunk);
    /* In order, just before the sink's commit. It may emit more, or discard. May be NULL. */
    spf_status (*settle)(void *context, spf_chunk *chunk, spf_error *error);
    void (*free_state)(void *state); /* may be NULL */
} spf_decoder;

spf_status spf_read_chunks(const spf_reading *reading, const spf_decoder *decoder,
                           spf_error *error);

#endif
