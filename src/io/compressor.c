#include "io/compressor.h"

#include <endian.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

enum {
    DEFLATE_LEVEL = 1,
    ZSTD_LEVEL = 1,
    LARGEST_DEFLATE_STEP = 1 << 30, /* ISA-L counts in 32 bits */
};

typedef struct spf_deflater {
    struct isal_zstream stream;
    _Alignas(max_align_t) uint8_t workspace[ISAL_DEF_LVL1_DEFAULT];
} spf_deflater;

/*
 * With no history, ISA-L 2.30 hashes the stream's own address into its table, and about one block
 * in 3,000 then packs differently from run to run. So the first byte is stored, to be the history.
 */
static void start_stream(spf_deflater *deflater, spf_text plain, spf_buffer *packed)
{
    const spf_text stored_block_of_one = SPF_TEXT("\0\x01\0\xfe\xff");
    spf_buffer_add(packed, stored_block_of_one);
    spf_buffer_add_char(packed, plain.data[0]);
    struct isal_zstream *stream = &deflater->stream;
    isal_deflate_init(stream);
    stream->level = DEFLATE_LEVEL;
    stream->level_buf = deflater->workspace;
    stream->level_buf_size = sizeof deflater->workspace;
    stream->flush = FULL_FLUSH;
    isal_deflate_set_dict(stream, (uint8_t *)plain.data, 1);
    stream->next_in = (uint8_t *)plain.data + 1;
    stream->avail_in = (uint32_t)plain.length - 1;
}

static bool deflate_step(spf_deflater *deflater, spf_text plain, spf_buffer *packed)
{
    start_stream(deflater, plain, packed);
    struct isal_zstream *stream = &deflater->stream;
    do {
        /* Nearly always enough, as what does not shrink is stored. */
        size_t room = (size_t)stream->avail_in + stream->avail_in / 64 + 1024;
        stream->next_out = (uint8_t *)spf_buffer_reserve(packed, room);
        stream->avail_out = (uint32_t)room;
        if (!stream->next_out || isal_deflate(stream) != COMP_OK)
            return false;
        spf_buffer_advance(packed, (char *)stream->next_out);
    } while (stream->avail_in || stream->internal_state.state != ZSTATE_NEW_HDR);
    return !packed->failed;
}

void spf_compress_deflate(spf_compressor *compressor, spf_text block)
{
    spf_buffer *packed = &compressor->packed;
    packed->length = 0;
    if (!compressor->deflater)
        compressor->deflater = calloc(1, sizeof *compressor->deflater);
    while (block.length > 0 && !packed->failed) {
        spf_text step = {block.data, SPF_MIN(block.length, LARGEST_DEFLATE_STEP)};
        packed->failed = !compressor->deflater || !deflate_step(compressor->deflater, step, packed);
        block = spf_text_after(block, step.length);
    }
}

void spf_compress_zstd(spf_compressor *compressor, spf_text block)
{
    spf_buffer *packed = &compressor->packed;
    packed->length = 0;
    if (!compressor->zstd)
        compressor->zstd = ZSTD_createCCtx();
    size_t room = ZSTD_compressBound(block.length);
    char *at = spf_buffer_reserve(packed, room);
    if (!at || !compressor->zstd) {
        packed->failed = true;
        return;
    }
    ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
    ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_checksumFlag, 1);
    size_t length = ZSTD_compress2(compressor->zstd, at, room, block.data, block.length);
    if (ZSTD_isError(length))
        packed->failed = true;
    else
        packed->length = length;
}

void spf_compressor_free(spf_compressor *compressor)
{
    spf_buffer_free(&compressor->packed);
    free(compressor->deflater);
    ZSTD_freeCCtx(compressor->zstd);
}

/* No name and no time, so that the same content gives the same file. */
spf_text spf_gzip_header(void)
{
    return SPF_TEXT("\x1f\x8b\x08\0\0\0\0\0\0\x03");
}

void spf_gzip_count(spf_gzip_frame *frame, spf_text plain)
{
    frame->checksum = crc32_gzip_refl(frame->checksum, (const uint8_t *)plain.data, plain.length);
    frame->length += (uint32_t)plain.length;
}

spf_text spf_gzip_trailer(spf_gzip_frame *frame)
{
    uint32_t totals[] = {htole32(frame->checksum), htole32(frame->length)};
    memcpy(spf_put_text(frame->trailer, SPF_DEFLATE_END), totals, sizeof totals);
    return (spf_text){frame->trailer, sizeof frame->trailer};
}
