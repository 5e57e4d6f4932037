/* The canvas's life: cairo, its font, and a page on its way to the output. */
#include "writers/plot/canvas.h"

#include "writers/plot/png.h"

#define PIXELS_PER_INCH 96.0
#define POINTS_PER_PIXEL 0.75

/* A larger PNG is recorded, and then drawn a band at a time. */
#define PIXELS_IN_BAND (1 << 24)

static spf_status check(const spf_canvas *canvas, spf_error *error)
{
    cairo_status_t status = canvas->cairo.status(canvas->context);
    if (status == CAIRO_STATUS_SUCCESS)
        status = canvas->cairo.surface_status(canvas->surface);
    if (status == CAIRO_STATUS_NO_MEMORY || canvas->document.failed)
        return spf_fail_memory(error);
    if (status != CAIRO_STATUS_SUCCESS)
        return SPF_FAIL(error, SPF_ERR_IO, "cairo could not draw the picture: %s",
                        canvas->cairo.status_to_string(status));
    return SPF_OK;
}

static void drop_surface(spf_canvas *canvas)
{
    if (!canvas->surface)
        return;
    canvas->cairo.destroy(canvas->context);
    canvas->cairo.surface_destroy(canvas->surface);
}

static void use_surface(spf_canvas *canvas, cairo_surface_t *surface)
{
    const spf_libcairo *cairo = &canvas->cairo;
    drop_surface(canvas);
    canvas->surface = surface;
    canvas->context = cairo->create(surface);
    /* Without hints, text is as wide in one format and scale as in another. */
    cairo_font_options_t *options = cairo->font_options_create();
    cairo->font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo->font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo->font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo->set_font_options(canvas->context, options);
    cairo->font_options_destroy(options);
}

spf_status spf_canvas_open(spf_canvas *canvas, spf_error *error)
{
    const spf_libcairo *cairo = &canvas->cairo;
    SPF_TRY(spf_libcairo_load(&canvas->cairo, error));
    use_surface(canvas, cairo->image_surface_create(CAIRO_FORMAT_RGB24, 1, 1));
    SPF_TRY(check(canvas, error));
    /* With no font installed, cairo falls back on a crude one of its own, for ASCII alone. */
    if (spf_text_width(canvas, (spf_type){.size = 12}, "0") <= 0 ||
        cairo->scaled_font_get_type(cairo->get_scaled_font(canvas->context)) ==
            CAIRO_FONT_TYPE_USER)
        return SPF_FAIL(error, SPF_ERR_IO,
                        "drawing needs a font, and none was found; install one, such as "
                        "Debian's fonts-dejavu-core");
    return SPF_OK;
}

void spf_canvas_close(spf_canvas *canvas)
{
    drop_surface(canvas);
    spf_buffer_free(&canvas->document);
}

static cairo_status_t add_to_document(void *document, const unsigned char *bytes, unsigned length)
{
    spf_buffer_add(document, (spf_text){(const char *)bytes, length});
    return CAIRO_STATUS_SUCCESS;
}

static bool is_in_bands(spf_page page)
{
    return page.width * page.scale * page.height * page.scale > PIXELS_IN_BAND;
}

spf_status spf_canvas_start_page(spf_canvas *canvas, spf_page page, spf_error *error)
{
    const spf_libcairo *cairo = &canvas->cairo;
    double zoom = page.format == SPF_PICTURE_PNG   ? page.scale
                  : page.format == SPF_PICTURE_PDF ? POINTS_PER_PIXEL
                                                   : 1;
    double width = page.width * zoom;
    double height = page.height * zoom;
    spf_buffer *document = &canvas->document;
    cairo_surface_t *surface;
    if (page.format == SPF_PICTURE_PNG && is_in_bands(page)) {
        surface = cairo->recording_surface_create(CAIRO_CONTENT_COLOR,
                                                  &(cairo_rectangle_t){0, 0, width, height});
    } else if (page.format == SPF_PICTURE_PNG) {
        surface = cairo->image_surface_create(CAIRO_FORMAT_RGB24, (int)width, (int)height);
    } else if (page.format == SPF_PICTURE_SVG) {
        surface = cairo->svg_surface_create_for_stream(add_to_document, document, width, height);
        cairo->svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
    } else {
        surface = cairo->pdf_surface_create_for_stream(add_to_document, document, width, height);
        /* A date would make each run's bytes differ. */
        cairo->pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATE_DATE, "");
    }
    use_surface(canvas, surface);
    document->length = 0;
    canvas->page = page;
    cairo->scale(canvas->context, zoom, zoom);
    cairo->set_source_rgba(canvas->context, 1, 1, 1, 1);
    cairo->paint(canvas->context);
    return check(canvas, error);
}

typedef struct banding {
    spf_canvas *canvas; /* its surface is the band */
    cairo_surface_t *recording;
} banding;

static void draw_band(void *context, size_t top)
{
    const banding *self = context;
    const spf_canvas *canvas = self->canvas;
    canvas->cairo.set_source_surface(canvas->context, self->recording, 0, -(double)top);
    canvas->cairo.paint(canvas->context);
    canvas->cairo.surface_flush(canvas->surface);
}

static spf_status write_pixels(spf_canvas *canvas, spf_image image, spf_output *output,
                               spf_error *error)
{
    const spf_libcairo *cairo = &canvas->cairo;
    cairo_surface_t *surface = canvas->surface;
    SPF_TRY(check(canvas, error));
    cairo->surface_flush(surface);
    image.pixels = (const uint32_t *)cairo->image_surface_get_data(surface);
    image.band_height = (size_t)cairo->image_surface_get_height(surface);
    image.stride = (size_t)cairo->image_surface_get_stride(surface) / sizeof(uint32_t);
    SPF_TRY(spf_write_png(&image, output, error));
    return check(canvas, error);
}

static spf_status write_png(spf_canvas *canvas, spf_output *output, spf_error *error)
{
    const spf_libcairo *cairo = &canvas->cairo;
    spf_page page = canvas->page;
    int width = (int)(page.width * page.scale);
    spf_image image = {.width = (size_t)width,
                       .height = (size_t)(page.height * page.scale),
                       .dots_per_inch = PIXELS_PER_INCH * page.scale};
    if (!is_in_bands(page))
        return write_pixels(canvas, image, output, error);
    banding bands = {canvas, cairo->surface_reference(canvas->surface)};
    int band_height = SPF_MIN(PIXELS_IN_BAND / width, (int)image.height);
    use_surface(canvas, cairo->image_surface_create(CAIRO_FORMAT_RGB24, width, band_height));
    image.draw_band = draw_band;
    image.context = &bands;
    spf_status status = write_pixels(canvas, image, output, error);
    cairo->surface_destroy(bands.recording);
    return status;
}

static spf_status write_page(spf_canvas *canvas, spf_output *output, spf_error *error)
{
    SPF_TRY(check(canvas, error));
    if (canvas->page.format == SPF_PICTURE_PNG)
        return write_png(canvas, output, error);
    canvas->cairo.surface_finish(canvas->surface);
    SPF_TRY(check(canvas, error));
    return spf_output_write(output, spf_buffer_text(&canvas->document), error);
}

spf_status spf_canvas_finish_page(spf_canvas *canvas, spf_output *output, spf_error *error)
{
    spf_status status = write_page(canvas, output, error);
    use_surface(canvas, canvas->cairo.image_surface_create(CAIRO_FORMAT_RGB24, 1, 1));
    return status;
}
