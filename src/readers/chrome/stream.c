#include "readers/chrome/stream.h"

#include "base/scan.h"

/* Reading this much more than is wanted keeps small steps from each moving the held bytes. */
#define READ_AHEAD ((size_t)64 * 1024)

static spf_text unconsumed(const spf_chrome_stream *stream)
{
    return spf_text_after(spf_buffer_text(&stream->held), stream->position);
}

static void pad(spf_chrome_stream *stream)
{
    char *padding = spf_buffer_reserve(&stream->held, SPF_SCAN_PADDING);
    if (padding)
        memset(padding, 0, SPF_SCAN_PADDING);
}

static void fill(spf_chrome_stream *stream, size_t wanted)
{
    spf_buffer *held = &stream->held;
    spf_text kept = unconsumed(stream);
    if (stream->position)
        memmove(held->data, kept.data, kept.length);
    held->length = kept.length;
    stream->position = 0;
    size_t missing = wanted - kept.length + READ_AHEAD;
    char *room = spf_buffer_reserve(held, missing + SPF_SCAN_PADDING);
    size_t length = room ? spf_input_read(stream->input, room, missing) : 0;
    held->length += length;
    stream->has_ended = length < missing;
    pad(stream);
}

spf_text spf_chrome_stream_view(spf_chrome_stream *stream, size_t wanted)
{
    if (unconsumed(stream).length < wanted && !stream->has_ended)
        fill(stream, wanted);
    spf_text text = unconsumed(stream);
    return (spf_text){text.data, stream->held.failed ? 0 : SPF_MIN(text.length, wanted)};
}

size_t spf_chrome_stream_read(spf_chrome_stream *stream, char *out, size_t capacity)
{
    spf_text text = unconsumed(stream);
    size_t length = SPF_MIN(text.length, capacity);
    memcpy(out, text.data, length);
    stream->position += length;
    if (length == 0)
        length = spf_input_read(stream->input, out, capacity);
    stream->offset += length;
    return length;
}

void spf_chrome_stream_put_back(spf_chrome_stream *stream, spf_buffer bytes)
{
    stream->offset -= bytes.length;
    spf_buffer_add(&bytes, unconsumed(stream));
    spf_buffer_free(&stream->held);
    stream->held = bytes;
    stream->position = 0;
    pad(stream);
}
