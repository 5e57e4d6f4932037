/* Shapes and text on a page of any of the three formats. Lengths are in pixels of 1/96 inch. */
#ifndef SPF_WRITERS_PLOT_CANVAS_H
#define SPF_WRITERS_PLOT_CANVAS_H

#include "writers/plot/label.h"
#include "writers/plot/libcairo.h"
#include "writers/writer.h"

typedef uint32_t spf_colour; /* as 0xRRGGBB */

/* Okabe and Ito's palette, which readers with any common colour blindness can tell apart. */
enum {
    SPF_BLUE = 0x0072b2,
    SPF_ORANGE = 0xe69f00,
    SPF_GREEN = 0x009e73,
    SPF_PURPLE = 0xcc79a7,
    SPF_SKY = 0x56b4e9,
    SPF_VERMILION = 0xd55e00,
    SPF_YELLOW = 0xf0e442,
    SPF_BLACK = 0x1a1a1a,
    SPF_DARK_GREY = 0x595959,
    SPF_GREY = 0x999999,
    SPF_LIGHT_GREY = 0xe4e4e4,
    SPF_WHITE = 0xffffff,
};

typedef struct spf_point {
    double x;
    double y;
} spf_point;

typedef struct spf_box {
    double x;
    double y;
    double width;
    double height;
} spf_box;

typedef struct spf_page {
    spf_picture_format format;
    unsigned width;
    unsigned height;
    unsigned scale; /* a PNG's pixels to each of the page's */
} spf_page;

/* Starts as all zero. Drawing cannot fail: a fault shows when the page is finished. */
typedef struct spf_canvas {
    spf_libcairo cairo;
    cairo_surface_t *surface;
    cairo_t *context;
    spf_page page;
    spf_buffer document; /* an SVG or a PDF */
} spf_canvas;

/* It can then measure text. Close it after a failure too. */
spf_status spf_canvas_open(spf_canvas *canvas, spf_error *error);
void spf_canvas_close(spf_canvas *canvas);

spf_status spf_canvas_start_page(spf_canvas *canvas, spf_page page, spf_error *error);
spf_status spf_canvas_finish_page(spf_canvas *canvas, spf_output *output, spf_error *error);

typedef struct spf_type {
    double size;
    spf_colour colour;
    bool is_bold;
    bool is_upright; /* it reads from bottom to top */
} spf_type;

/* Which part of a text lies at its place, as a share of its width. */
#define SPF_AT_START 0.0
#define SPF_AT_MIDDLE 0.5
#define SPF_AT_END 1.0

double spf_text_width(spf_canvas *canvas, spf_type type, const char *text);
spf_label spf_fit_text(spf_canvas *canvas, spf_type type, const spf_label *label, double room);

/* Across the line of text, `at` is the middle of a digit. */
void spf_draw_text(spf_canvas *canvas, spf_type type, const char *text, spf_point at,
                   double anchor);

typedef enum spf_shape {
    SPF_SHAPE_LINE,
    SPF_SHAPE_DASHES,
    SPF_SHAPE_DOTTED,
    SPF_SHAPE_DOT,
    SPF_SHAPE_DIAMOND,
    SPF_SHAPE_CROSS,
    SPF_SHAPE_SOLID,
    SPF_SHAPE_STRIPED,
    SPF_SHAPE_TINTED, /* an outline that lets what is under it show */
} spf_shape;

/* Shapes differ as well as colours, so that a grey print can be read. */
typedef struct spf_style {
    spf_shape shape;
    spf_colour colour;
} spf_style;

/* These add to a path, which spf_draw_path draws and clears. */
void spf_move_to(spf_canvas *canvas, spf_point point);
void spf_line_to(spf_canvas *canvas, spf_point point);
void spf_add_box(spf_canvas *canvas, spf_box box);
void spf_add_marker(spf_canvas *canvas, spf_shape shape, spf_point centre);
void spf_draw_path(spf_canvas *canvas, spf_style style);

/* A crisp hairline, level or upright. */
void spf_draw_rule(spf_canvas *canvas, spf_colour colour, spf_point from, spf_point to);

#endif
