#include "writers/plot/picture.h"

#include <zlib.h>

static uint32_t word_at(const uint8_t *at)
{
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static void unpack(picture *image, const uint8_t *packed, size_t length)
{
    size_t stride = 1 + 3 * image->width;
    uLongf size = stride * image->height;
    uint8_t *rows = (uint8_t *)format("%*s", (int)size, "");
    cr_assert_eq(uncompress(rows, &size, packed, length), Z_OK);
    cr_assert_eq(size, stride * image->height);
    for (size_t y = 0; y < image->height; y++) {
        uint8_t *row = rows + y * stride;
        cr_assert(row[0] == 0 || row[0] == 2, "a filter other than None or Up");
        for (size_t i = 1; y && *row && i < stride; i++)
            row[i] += (row - stride)[i];
    }
    image->rows = rows;
}

picture read_picture(const char *scratch_name)
{
    spf_text file = read_file(scratch_path(scratch_name));
    cr_assert(spf_take_prefix(&file, SPF_TEXT("\x89PNG\r\n\x1a\n")));
    picture image = {0};
    while (file.length) {
        const uint8_t *chunk = (const uint8_t *)file.data;
        size_t length = word_at(chunk);
        cr_assert(length + 12 <= file.length);
        cr_assert_eq(crc32(0, chunk + 4, (uInt)length + 4), word_at(chunk + 8 + length));
        if (memcmp(chunk + 4, "IHDR", 4) == 0)
            image = (picture){word_at(chunk + 8), word_at(chunk + 12)};
        if (memcmp(chunk + 4, "IDAT", 4) == 0)
            unpack(&image, chunk + 8, length);
        file = spf_text_after(file, length + 12);
    }
    cr_assert_not_null(image.rows);
    return image;
}

uint32_t pixel_at(const picture *image, size_t x, size_t y)
{
    const uint8_t *at = image->rows + y * (1 + 3 * image->width) + 1 + 3 * x;
    return (uint32_t)at[0] << 16 | (uint32_t)at[1] << 8 | at[2];
}

patch find_colour(const picture *image, uint32_t colour, size_t from_x, size_t from_y)
{
    patch found = {.left = SIZE_MAX, .top = SIZE_MAX};
    for (size_t y = from_y; y < image->height; y++)
        for (size_t x = from_x; x < image->width; x++)
            if (pixel_at(image, x, y) == colour)
                found = (patch){found.count + 1, SPF_MIN(found.left, x), SPF_MAX(found.right, x),
                                SPF_MIN(found.top, y), y};
    return found;
}
