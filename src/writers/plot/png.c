#include "writers/plot/png.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <math.h>

#include "io/compressor.h"
#include "writers/blocks.h"

enum {
    STRIP_BYTES = 256 << 10, /* stays in the cache between filtering and packing */
    FILTER_NONE = 0,
    FILTER_UP = 2,
};

#define METRES_PER_INCH 0.0254

typedef struct encoder {
    const spf_image *image;
    spf_buffer file;
    spf_buffer strip;
    spf_compressor compressor;
} encoder;

static void add_word(spf_buffer *file, size_t value)
{
    uint32_t word = htobe32((uint32_t)value);
    spf_buffer_add(file, (spf_text){(const char *)&word, sizeof word});
}

/* Returns where its type is, for close_chunk. */
static size_t open_chunk(spf_buffer *file, const char *type)
{
    add_word(file, 0);
    size_t start = file->length;
    spf_buffer_add(file, spf_text_of(type));
    return start;
}

static void close_chunk(spf_buffer *file, size_t start)
{
    if (file->failed)
        return;
    size_t checked = file->length - start;
    uint32_t length = htobe32((uint32_t)checked - 4);
    memcpy(file->data + start - sizeof length, &length, sizeof length);
    add_word(file, crc32_gzip_refl(0, (const uint8_t *)file->data + start, checked));
}

static void add_header(spf_buffer *file, const spf_image *image)
{
    spf_buffer_add(file, SPF_TEXT("\x89PNG\r\n\x1a\n"));
    size_t chunk = open_chunk(file, "IHDR");
    add_word(file, image->width);
    add_word(file, image->height);
    const spf_text eight_bit_rgb = SPF_TEXT("\x08\x02\0\0\0");
    spf_buffer_add(file, eight_bit_rgb);
    close_chunk(file, chunk);

    chunk = open_chunk(file, "pHYs");
    size_t dots_per_metre = (size_t)lround(image->dots_per_inch / METRES_PER_INCH);
    add_word(file, dots_per_metre);
    add_word(file, dots_per_metre);
    spf_buffer_add_char(file, 1);
    close_chunk(file, chunk);
}

/* Each byte less the one above it, which in a chart is nearly always zero. */
static void add_row(spf_buffer *strip, const spf_image *image, size_t y)
{
    size_t width = image->width;
    size_t length = 1 + 3 * width;
    uint8_t *out = (uint8_t *)spf_buffer_reserve(strip, length);
    if (!out)
        return;
    strip->length += length;
    memset(out, 0, length);
    size_t place = y % image->band_height;
    if (!place && image->draw_band)
        image->draw_band(image->context, y);
    *out++ = y && !place ? FILTER_NONE : FILTER_UP;
    const uint32_t *row = image->pixels + place * image->stride;
    const uint32_t *row_above = place ? row - image->stride : NULL;
    for (size_t x = 0; x < width; x++) {
        uint32_t pixel = row[x];
        uint32_t above = row_above ? row_above[x] : 0;
        if (pixel == above)
            continue;
        out[3 * x] = (uint8_t)((pixel >> 16) - (above >> 16));
        out[3 * x + 1] = (uint8_t)((pixel >> 8) - (above >> 8));
        out[3 * x + 2] = (uint8_t)(pixel - above);
    }
}

static void add_pixels(encoder *self)
{
    size_t chunk = open_chunk(&self->file, "IDAT");
    spf_buffer_add(&self->file, SPF_ZLIB_HEADER);
    uint32_t checksum = 1;
    for (size_t y = 0; y < self->image->height;) {
        self->strip.length = 0;
        while (y < self->image->height && self->strip.length < STRIP_BYTES)
            add_row(&self->strip, self->image, y++);
        spf_text strip = spf_buffer_text(&self->strip);
        checksum = isal_adler32(checksum, (const uint8_t *)strip.data, strip.length);
        spf_compress_deflate(&self->compressor, strip);
        spf_buffer_add(&self->file, spf_buffer_text(&self->compressor.packed));
    }
    spf_buffer_add(&self->file, SPF_DEFLATE_END);
    add_word(&self->file, checksum);
    close_chunk(&self->file, chunk);
}

spf_status spf_write_png(const spf_image *image, spf_output *output, spf_error *error)
{
    encoder self = {.image = image};
    add_header(&self.file, image);
    add_pixels(&self);
    close_chunk(&self.file, open_chunk(&self.file, "IEND"));
    self.file.failed |= self.strip.failed || self.compressor.packed.failed;
    spf_buffer_free(&self.strip);
    spf_compressor_free(&self.compressor);
    return spf_write_and_free(&self.file, output, error);
}
