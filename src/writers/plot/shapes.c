/* Drawing on a canvas. */
#include <math.h>

#include "writers/plot/canvas.h"

#define FONT_FAMILY "DejaVu Sans" /* fontconfig finds a stand-in where it is absent */
#define HALF_DIGIT_HEIGHT 0.36    /* of the font's size */
#define LINE_WIDTH 1.5
#define DOT_WIDTH 4.0
#define MARKER_REACH 3.0
#define STRIPE_PITCH 8
#define TINT 0.45

static void use_colour(spf_canvas *canvas, spf_colour colour, double opacity)
{
    canvas->cairo.set_source_rgba(canvas->context, (colour >> 16) / 255.0,
                                  (colour >> 8 & 0xff) / 255.0, (colour & 0xff) / 255.0, opacity);
}

double spf_text_width(spf_canvas *canvas, spf_type type, const char *text)
{
    canvas->cairo.select_font_face(canvas->context, FONT_FAMILY, CAIRO_FONT_SLANT_NORMAL,
                                   type.is_bold ? CAIRO_FONT_WEIGHT_BOLD
                                                : CAIRO_FONT_WEIGHT_NORMAL);
    canvas->cairo.set_font_size(canvas->context, type.size);
    cairo_text_extents_t extents;
    canvas->cairo.text_extents(canvas->context, text, &extents);
    return extents.x_advance;
}

spf_label spf_fit_text(spf_canvas *canvas, spf_type type, const spf_label *label, double room)
{
    spf_text whole = spf_text_of(label->text);
    spf_label fitted = *label;
    for (size_t kept = whole.length; kept > 0 && spf_text_width(canvas, type, fitted.text) > room;)
        fitted = spf_label_shortened(whole, --kept);
    return fitted;
}

void spf_draw_text(spf_canvas *canvas, spf_type type, const char *text, spf_point at, double anchor)
{
    const spf_libcairo *cairo = &canvas->cairo;
    cairo_t *context = canvas->context;
    cairo->save(context);
    double width = spf_text_width(canvas, type, text);
    use_colour(canvas, type.colour, 1);
    cairo->translate(context, round(at.x), round(at.y));
    if (type.is_upright)
        cairo->rotate(context, -M_PI_2);
    cairo->move_to(context, round(-anchor * width), round(HALF_DIGIT_HEIGHT * type.size));
    cairo->show_text(context, text);
    cairo->new_path(context);
    cairo->restore(context);
}

/* No eye sees the difference, and the numbers in a vector file are half as long. */
static double to_quarter(double length)
{
    return round(length * 4) / 4;
}

void spf_move_to(spf_canvas *canvas, spf_point point)
{
    canvas->cairo.move_to(canvas->context, to_quarter(point.x), to_quarter(point.y));
}

void spf_line_to(spf_canvas *canvas, spf_point point)
{
    canvas->cairo.line_to(canvas->context, to_quarter(point.x), to_quarter(point.y));
}

void spf_add_box(spf_canvas *canvas, spf_box box)
{
    canvas->cairo.rectangle(canvas->context, box.x, box.y, box.width, box.height);
}

void spf_add_marker(spf_canvas *canvas, spf_shape shape, spf_point centre)
{
    double x = centre.x;
    double y = centre.y;
    double reach = MARKER_REACH;
    if (shape == SPF_SHAPE_DIAMOND) {
        spf_move_to(canvas, (spf_point){x - reach, y});
        spf_line_to(canvas, (spf_point){x, y - reach});
        spf_line_to(canvas, (spf_point){x + reach, y});
        spf_line_to(canvas, (spf_point){x, y + reach});
    } else if (shape == SPF_SHAPE_CROSS) {
        spf_move_to(canvas, (spf_point){x - reach, y - reach});
        spf_line_to(canvas, (spf_point){x + reach, y + reach});
        spf_move_to(canvas, (spf_point){x - reach, y + reach});
        spf_line_to(canvas, (spf_point){x + reach, y - reach});
    } else {
        /* Round caps make the dot. Some viewers skip a line of no length. */
        spf_move_to(canvas, centre);
        spf_line_to(canvas, (spf_point){x + 0.25, y});
    }
}

static void stroke(spf_canvas *canvas, spf_shape shape)
{
    static const double dashes[] = {6, 4};
    static const double dots[] = {1, 4};
    const spf_libcairo *cairo = &canvas->cairo;
    cairo_t *context = canvas->context;
    cairo->set_line_width(context, shape == SPF_SHAPE_DOT ? DOT_WIDTH : LINE_WIDTH);
    cairo->set_line_cap(context, CAIRO_LINE_CAP_ROUND);
    cairo->set_line_join(context, CAIRO_LINE_JOIN_BEVEL);
    if (shape == SPF_SHAPE_DASHES || shape == SPF_SHAPE_DOTTED)
        cairo->set_dash(context, shape == SPF_SHAPE_DASHES ? dashes : dots, 2, 0);
    cairo->stroke(context);
}

static void fill_striped(spf_canvas *canvas)
{
    const spf_libcairo *cairo = &canvas->cairo;
    cairo->fill_preserve(canvas->context);
    cairo->clip(canvas->context);
    spf_point low;
    spf_point high;
    cairo->clip_extents(canvas->context, &low.x, &low.y, &high.x, &high.y);
    for (long sum = lround(low.x + low.y); (double)sum < high.x + high.y; sum += STRIPE_PITCH) {
        spf_move_to(canvas, (spf_point){(double)sum - low.y, low.y});
        spf_line_to(canvas, (spf_point){(double)sum - high.y, high.y});
    }
    use_colour(canvas, SPF_WHITE, 1);
    stroke(canvas, SPF_SHAPE_LINE);
}

void spf_draw_path(spf_canvas *canvas, spf_style style)
{
    const spf_libcairo *cairo = &canvas->cairo;
    cairo->save(canvas->context);
    if (style.shape == SPF_SHAPE_TINTED) {
        use_colour(canvas, style.colour, TINT);
        cairo->fill_preserve(canvas->context);
    }
    use_colour(canvas, style.colour, 1);
    if (style.shape == SPF_SHAPE_STRIPED)
        fill_striped(canvas);
    else if (style.shape == SPF_SHAPE_SOLID || style.shape == SPF_SHAPE_DIAMOND)
        cairo->fill(canvas->context);
    else
        stroke(canvas, style.shape);
    cairo->restore(canvas->context);
}

void spf_draw_rule(spf_canvas *canvas, spf_colour colour, spf_point from, spf_point to)
{
    spf_add_box(canvas, (spf_box){floor(from.x), floor(from.y), floor(to.x) - floor(from.x) + 1,
                                  floor(to.y) - floor(from.y) + 1});
    spf_draw_path(canvas, (spf_style){SPF_SHAPE_SOLID, colour});
}
