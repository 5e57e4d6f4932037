/* Reads our PNG files back with zlib, which shares no code with the writer. */
#ifndef TESTS_WRITERS_PLOT_PICTURE_H
#define TESTS_WRITERS_PLOT_PICTURE_H

#include "support/support.h"

typedef struct picture {
    size_t width;
    size_t height;
    const uint8_t *rows;
} picture;

/* It fails the test unless every checksum is right. */
picture read_picture(const char *scratch_name);
uint32_t pixel_at(const picture *image, size_t x, size_t y);

/* The pixels of one colour: how many, and the box around them. */
typedef struct patch {
    size_t count;
    size_t left;
    size_t right;
    size_t top;
    size_t bottom;
} patch;

patch find_colour(const picture *image, uint32_t colour, size_t from_x, size_t from_y);

#endif
