/* Compresses blocks apart from each other, so that many threads can share one output. */
#ifndef SPF_IO_COMPRESSOR_H
#define SPF_IO_COMPRESSOR_H

#include "base/buffer.h"

/* Starts as all zero. One thread uses it at a time. */
typedef struct spf_compressor {
    spf_buffer packed; /* the last block; `failed` if memory ran out */
    struct spf_deflater *deflater;
    struct ZSTD_CCtx_s *zstd;
} spf_compressor;

#define SPF_ZLIB_HEADER SPF_TEXT("\x78\x01")
#define SPF_DEFLATE_END SPF_TEXT("\x03\0") /* an empty last block */

/* Deflate blocks that end on a byte, none of them marked as the last. */
void spf_compress_deflate(spf_compressor *compressor, spf_text block);

/* A whole frame. */
void spf_compress_zstd(spf_compressor *compressor, spf_text block);

void spf_compressor_free(spf_compressor *compressor);

/* What makes one gzip member of deflated blocks. It starts as all zero. */
typedef struct spf_gzip_frame {
    uint32_t checksum;
    uint32_t length; /* modulo 2^32, as the format has it */
    char trailer[10];
} spf_gzip_frame;

spf_text spf_gzip_header(void);
void spf_gzip_count(spf_gzip_frame *frame, spf_text plain);
spf_text spf_gzip_trailer(spf_gzip_frame *frame);

#endif
