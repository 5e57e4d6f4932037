/* Protobuf fields, put at a pointer with room for them or added to a buffer. */
#ifndef SPF_PROTO_PUT_H
#define SPF_PROTO_PUT_H

#include <endian.h>

#include "base/buffer.h"
#include "base/varint.h"
#include "proto/schema.h"

/* The most that a number takes with its tag, or a string beyond its own length. */
#define SPF_PB_ROOM ((size_t)16)

static inline char *spf_pb_put_tag(char *at, uint32_t field, enum spf_wire_type type)
{
    return spf_put_varint(at, field << 3 | type);
}

static inline char *spf_pb_put_uint(char *at, uint32_t field, uint64_t value)
{
    return spf_put_varint(spf_pb_put_tag(at, field, SPF_WIRE_VARINT), value);
}

static inline char *spf_pb_put_fixed64(char *at, uint32_t field, uint64_t bits)
{
    bits = htole64(bits);
    return spf_put_text(spf_pb_put_tag(at, field, SPF_WIRE_FIXED64),
                        (spf_text){(const char *)&bits, sizeof bits});
}

static inline char *spf_pb_put_text(char *at, uint32_t field, spf_text text)
{
    return spf_put_text(spf_put_varint(spf_pb_put_tag(at, field, SPF_WIRE_BYTES), text.length),
                        text);
}

/* Starts a message that will be under 128 bytes long, and returns where its fields go. */
static inline char *spf_pb_put_open(char *at, uint32_t field)
{
    return spf_pb_put_tag(at, field, SPF_WIRE_BYTES) + 1;
}

static inline void spf_pb_put_close(char *fields, const char *end)
{
    fields[-1] = (char)(end - fields);
}

static inline void spf_pb_uint(spf_buffer *out, uint32_t field, uint64_t value)
{
    char *at = spf_buffer_reserve(out, SPF_PB_ROOM);
    if (at)
        spf_buffer_advance(out, spf_pb_put_uint(at, field, value));
}

static inline void spf_pb_int(spf_buffer *out, uint32_t field, int64_t value)
{
    spf_pb_uint(out, field, (uint64_t)value);
}

static inline void spf_pb_fixed64(spf_buffer *out, uint32_t field, uint64_t bits)
{
    char *at = spf_buffer_reserve(out, SPF_PB_ROOM);
    if (at)
        spf_buffer_advance(out, spf_pb_put_fixed64(at, field, bits));
}

static inline void spf_pb_text(spf_buffer *out, uint32_t field, spf_text text)
{
    char *at = spf_buffer_reserve(out, text.length + SPF_PB_ROOM);
    if (at)
        spf_buffer_advance(out, spf_pb_put_text(at, field, text));
}

void spf_pb_float(spf_buffer *out, uint32_t field, float value);

/* Starts a message of any length. Give the result to spf_pb_close after its fields. */
static inline size_t spf_pb_open(spf_buffer *out, uint32_t field)
{
    char *at = spf_buffer_reserve(out, SPF_PB_ROOM);
    if (at)
        spf_buffer_advance(out, spf_pb_put_open(at, field));
    return out->length;
}

void spf_pb_close_long(spf_buffer *out, size_t start);

static inline void spf_pb_close(spf_buffer *out, size_t start)
{
    if (out->length - start < 0x80 && !out->failed)
        spf_pb_put_close(out->data + start, out->data + out->length);
    else
        spf_pb_close_long(out, start);
}

#endif
