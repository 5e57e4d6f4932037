#include "readers/perfetto/packets.h"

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
