/* cairo, loaded on first use: with all that it links, it takes milliseconds to start. */
#ifndef SPF_WRITERS_PLOT_LIBCAIRO_H
#define SPF_WRITERS_PLOT_LIBCAIRO_H

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <cairo.h>

#include "base/error.h"

#define SPF_CAIRO_FUNCTIONS(X)       \
    X(image_surface_create)          \
    X(image_surface_get_data)        \
    X(image_surface_get_height)      \
    X(image_surface_get_stride)      \
    X(svg_surface_create_for_stream) \
    X(svg_surface_set_document_unit) \
    X(pdf_surface_create_for_stream) \
    X(pdf_surface_set_metadata)      \
    X(recording_surface_create)      \
    X(set_source_surface)            \
    X(surface_reference)             \
    X(surface_flush)                 \
    X(surface_finish)                \
    X(surface_status)                \
    X(surface_destroy)               \
    X(create)                        \
    X(destroy)                       \
    X(status)                        \
    X(status_to_string)              \
    X(save)                          \
    X(restore)                       \
    X(scale)                         \
    X(translate)                     \
    X(rotate)                        \
    X(clip)                          \
    X(clip_extents)                  \
    X(set_source_rgba)               \
    X(set_line_width)                \
    X(set_line_cap)                  \
    X(set_line_join)                 \
    X(set_dash)                      \
    X(new_path)                      \
    X(move_to)                       \
    X(line_to)                       \
    X(rectangle)                     \
    X(paint)                         \
    X(fill)                          \
    X(fill_preserve)                 \
    X(stroke)                        \
    X(font_options_create)           \
    X(font_options_set_antialias)    \
    X(font_options_set_hint_style)   \
    X(font_options_set_hint_metrics) \
    X(font_options_destroy)          \
    X(set_font_options)              \
    X(select_font_face)              \
    X(set_font_size)                 \
    X(get_scaled_font)               \
    X(scaled_font_get_type)          \
    X(text_extents)                  \
    X(show_text)

typedef struct spf_libcairo {
#define SPF_AS_POINTER(name) __typeof__(cairo_##name) *(name);
    SPF_CAIRO_FUNCTIONS(SPF_AS_POINTER)
#undef SPF_AS_POINTER
} spf_libcairo;

spf_status spf_libcairo_load(spf_libcairo *library, spf_error *error);

#endif
