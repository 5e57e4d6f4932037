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

static bool deflate_step(spf_deflater *deflater, spf_text plain, spf_buffer *packed)
{
    /* At worst the bytes are stored, with five more for every 64 KB. */
    size_t room = plain.length + plain.length / 1024 + 1024;
    char *at = spf_buffer_reserve(packed, room);
    if (!at)
        return false;
    struct isal_zstream *stream = &deflater->stream;
    isal_deflate_stateless_init(stream);
    stream->level = DEFLATE_LEVEL;
    stream->level_buf = deflater->workspace;
    stream->level_buf_size = sizeof deflater->workspace;
    stream->flush = FULL_FLUSH;
    stream->next_in = (uint8_t *)plain.data;
    stream->avail_in = (uint32_t)plain.length;
    stream->next_out = (uint8_t *)at;
    stream->avail_out = (uint32_t)room;
    int result = isal_deflate_stateless(stream);
    spf_buffer_advance(packed, (char *)stream->next_out);
    return result == COMP_OK;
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
