#include "proto/put.h"

void spf_pb_float(spf_buffer *out, uint32_t field, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = htole32(bits);
    char *at = spf_buffer_reserve(out, SPF_PB_ROOM);
    if (at)
        spf_buffer_advance(out, spf_put_text(spf_pb_put_tag(at, field, SPF_WIRE_FIXED32),
                                             (spf_text){(const char *)&bits, sizeof bits}));
}

/* One byte was left for the length, so the fields move up to make room for the rest of it. */
void spf_pb_close_long(spf_buffer *out, size_t start)
{
    size_t length = out->length - start;
    size_t extra = spf_varint_size(length) - 1;
    if (out->failed || !spf_buffer_reserve(out, extra))
        return;
    memmove(out->data + start + extra, out->data + start, length);
    spf_put_varint(out->data + start - 1, length);
    out->length += extra;
}
