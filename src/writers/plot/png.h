/* Pixels to PNG. cairo's own encoder would take longer than reading a million frames. */
#ifndef SPF_WRITERS_PLOT_PNG_H
#define SPF_WRITERS_PLOT_PNG_H

#include "io/output.h"

/* It comes a band of rows at a time. */
typedef struct spf_image {
    void (*draw_band)(void *context, size_t top); /* fills `pixels`; NULL if they hold it all */
    void *context;
    size_t band_height;
    const uint32_t *pixels; /* as 0xRRGGBB */
    size_t width;
    size_t height;
    size_t stride; /* in pixels */
    double dots_per_inch;
} spf_image;

spf_status spf_write_png(const spf_image *image, spf_output *output, spf_error *error);

#endif
