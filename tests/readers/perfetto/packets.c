#include "readers/perfetto/packets.h"

#include <zlib.h>
#include <zstd.h>

spf_buffer built;

void add_packet(const Spf__TracePacket *packet)
{
    Spf__Trace *trace =
        MESSAGE(Trace, trace, LIST(packet, Spf__TracePacket *, (Spf__TracePacket *)packet));
    char *at = spf_buffer_reserve(&built, spf__trace__get_packed_size(trace));
    spf_buffer_advance(&built, at + spf__trace__pack(trace, (uint8_t *)at));
}

void add_begin(uint64_t ts, uint64_t uuid, const char *name)
{
    ADD(AT(ts), EVENT(SET(type, PB_TYPE_SLICE_BEGIN), SET(track_uuid, uuid), .name = (char *)name));
}

void add_end(uint64_t ts, uint64_t uuid)
{
    ADD(AT(ts), EVENT(SET(type, PB_TYPE_SLICE_END), SET(track_uuid, uuid)));
}

spf_trace *load_bytes(spf_text bytes)
{
    return load_file(write_scratch("input", bytes));
}

spf_trace *load_built(void)
{
    return load_bytes(spf_buffer_text(&built));
}

void compress_from(size_t start, bool uses_zstd)
{
    size_t length = built.length - start;
    uLongf size = 2 * length + 100;
    uint8_t *packed = malloc(size);
    if (uses_zstd)
        size = ZSTD_compress(packed, size, built.data + start, length, 1);
    else
        cr_assert_eq(compress(packed, &size, (uint8_t *)built.data + start, length), Z_OK);
    built.length = start;
    ProtobufCBinaryData data = {size, packed};
    if (uses_zstd)
        ADD(SET(zstd_compressed_packets, data));
    else
        ADD(SET(compressed_packets, data));
    free(packed);
}
