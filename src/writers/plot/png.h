/* Pixels to PNG. cairo's own encoder would take longer than reading a million frames. */
#ifndef SPF_WRITERS_PLOT_PNG_H
#define SPF_WRITERS_PLOT_PNG_H

#include "io/output.h"

typedef struct spf_image {
    const uint32_t *pixels; /* as 0xRRGGBB */
    size_t width;
    size_t height;
    size_t stride; /* in pixels */
    double dots_per_inch;
} spf_image;

spf_status spf_write_png(const spf_image *image, spf_output *output, spf_error *error);

#endif
