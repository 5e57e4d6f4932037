/* The file's bytes, with a way to put back what was read ahead of need. */
#ifndef SPF_READERS_CHROME_STREAM_H
#define SPF_READERS_CHROME_STREAM_H

#include "base/buffer.h"
#include "io/input.h"

/* Starts as {.input = input}; free `held` when done, and check it for failure. */
typedef struct spf_chrome_stream {
    spf_input *input;
    spf_buffer held;
    size_t position; /* in `held` */
    uint64_t offset; /* of that position in the file */
    bool has_ended;  /* the input has, so all that is left is held */
} spf_chrome_stream;

/* The next `wanted` bytes, padded, or fewer at the end. They last until the next call. */
spf_text spf_chrome_stream_view(spf_chrome_stream *stream, size_t wanted);

static inline void spf_chrome_stream_skip(spf_chrome_stream *stream, size_t count)
{
    stream->position += count;
    stream->offset += count;
}

/* Consumes up to `capacity` bytes; none only at the end. */
size_t spf_chrome_stream_read(spf_chrome_stream *stream, char *out, size_t capacity);

/* The bytes must be the last that were consumed. The stream takes the buffer over. */
void spf_chrome_stream_put_back(spf_chrome_stream *stream, spf_buffer bytes);

#endif
