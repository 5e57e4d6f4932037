/* Packets inside a compressed one, as Perfetto's own recorder can write them. */
#include <isa-l/igzip_lib.h>

#include "writers/perfetto/parts.h"

/* Less than this gains too little. More is past what Perfetto takes in one field. */
#define LEAST_TO_DEFLATE ((size_t)512)
#define MOST_TO_DEFLATE ((size_t)128 << 20)

void spf_pf_deflate(const spf_pf_plan *plan, spf_compressor *compressor, spf_buffer *out,
                    size_t start)
{
    spf_text packets = spf_text_after(spf_buffer_text(out), start);
    if (!plan->deflates || packets.length < LEAST_TO_DEFLATE || packets.length > MOST_TO_DEFLATE)
        return;
    uint32_t checksum = htobe32(isal_adler32(1, (const uint8_t *)packets.data, packets.length));
    spf_compress_deflate(compressor, packets);
    out->failed |= compressor->packed.failed;

    out->length = start;
    size_t packet = spf_pb_open(out, PB_TRACE_PACKET);
    size_t stream = spf_pb_open(out, PB_TRACE_PACKET_COMPRESSED_PACKETS);
    spf_buffer_add(out, SPF_ZLIB_HEADER);
    spf_buffer_add(out, spf_buffer_text(&compressor->packed));
    spf_buffer_add(out, SPF_DEFLATE_END);
    spf_buffer_add(out, (spf_text){(const char *)&checksum, sizeof checksum});
    spf_pb_close(out, stream);
    spf_pb_close(out, packet);
}
