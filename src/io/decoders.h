/* Byte sources that take one wrapping off an input. The input must outlive them. */
#ifndef SPF_IO_DECODERS_H
#define SPF_IO_DECODERS_H

#include "io/input.h"

/* Each `spf_is_` function looks at a stream's first bytes. */
bool spf_is_gzip(spf_text head);
spf_status spf_decode_gzip(spf_input *outer, spf_byte_source *source, spf_error *error);

bool spf_is_zlib(spf_text head);
spf_status spf_decode_zlib(spf_input *outer, spf_byte_source *source, spf_error *error);

/* Leaves what follows the stream in `outer`, where spf_decode_zlib would report it. */
spf_status spf_decode_leading_zlib(spf_input *outer, spf_byte_source *source, spf_error *error);

/* The same for a zip member's data, which has no header or checksum of its own. */
spf_status spf_decode_zip_deflate(spf_input *outer, spf_byte_source *source, spf_error *error);

bool spf_is_zstd(spf_text head);
spf_status spf_decode_zstd(spf_input *outer, spf_byte_source *source, spf_error *error);

/* Makes a zstd source refuse a window that is over both `memory` and zstd's usual limit. */
void spf_zstd_limit_window(spf_byte_source source, uint64_t memory);

/* Text, or a control character that programs print to a console. */
static inline bool spf_is_console_character(char c)
{
    return (unsigned char)c >= ' ' || spf_is_space(c) || c == '\a' || c == '\b' || c == '\033';
}

static inline bool spf_is_console_text(spf_text text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!spf_is_console_character(text.data[i]))
            return false;
    return true;
}

/* What `atrace -z` prints. */
bool spf_is_compressed_atrace(spf_text head);
spf_status spf_decode_atrace(spf_input *outer, spf_byte_source *source, spf_error *error);

bool spf_is_utf16(spf_text head);
spf_status spf_decode_utf16(spf_input *outer, spf_byte_source *source, spf_error *error);

#endif
