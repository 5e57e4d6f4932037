/* Where the parts of a figure go. */
#include <math.h>

#include "writers/plot/figure.h"

enum {
    DEFAULT_WIDTH = 1200,
    LEGEND_ROW_HEIGHT = 20,
    LEGEND_GAP = 22,
    LEAST_PANEL_WIDTH = 120,
    LEAST_PANEL_HEIGHT = 40,
    Y_TICK_PITCH = 30,
    X_TICK_PITCH = 75,
    MOST_PIXELS_A_SIDE = 32767, /* cairo's limit */
    MOST_PIXELS = 1 << 28,
};

/* Entries flow like words. Returns the height of their rows. */
static double lay_out_legend(const spf_figure *figure, spf_canvas *canvas, double top,
                             spf_layout *layout)
{
    double room = layout->page.width - 2.0 * SPF_PAGE_MARGIN;
    double widest = fmin(room, fmax((room - LEGEND_GAP) / 2, 300));
    double used = 0;
    double height = 0;
    for (size_t i = 0; i < figure->legend_count; i++) {
        double text_width = spf_text_width(canvas, SPF_BODY_TYPE, figure->legend[i].label.text);
        double width = fmin(SPF_SAMPLE_WIDTH + ceil(text_width), widest);
        if (i == 0 || used + width > room) {
            used = 0;
            height += LEGEND_ROW_HEIGHT;
        }
        layout->legend[i] = (spf_box){SPF_PAGE_MARGIN + used, top + height - LEGEND_ROW_HEIGHT,
                                      width, LEGEND_ROW_HEIGHT};
        used += width + LEGEND_GAP;
    }
    return height;
}

static void lay_out_rows(const spf_figure *figure, const spf_easel *easel, spf_layout *layout)
{
    double top = SPF_PAGE_MARGIN + SPF_TITLE_HEIGHT;
    top += lay_out_legend(figure, easel->canvas, top, layout);
    double bottom = SPF_PAGE_MARGIN + (figure->x.name ? SPF_AXIS_TITLE_HEIGHT : 0);
    double count = (double)figure->panel_count;
    double usual_pitch = count == 1 ? 370 : count <= 4 ? 280 : 230;
    if (!layout->page.height)
        layout->page.height = (unsigned)(top + count * usual_pitch + bottom);
    layout->panel_pitch = floor((layout->page.height - top - bottom) / count);
    layout->first_panel.y = top + SPF_HEADING_HEIGHT;
    layout->first_panel.height = layout->panel_pitch - SPF_HEADING_HEIGHT - SPF_TICK_ROW_HEIGHT;
}

static double widest_label(spf_canvas *canvas, const spf_axis *axis)
{
    double widest = 0;
    for (size_t i = 0; i < axis->tick_count; i++)
        widest = fmax(widest, spf_text_width(canvas, SPF_BODY_TYPE, axis->ticks[i].label.text));
    return ceil(widest);
}

static double side_width(spf_canvas *canvas, const spf_axis *axis)
{
    return SPF_PAGE_MARGIN + SPF_AXIS_TITLE_HEIGHT + widest_label(canvas, axis) +
           SPF_TICK_LABEL_GAP;
}

static void lay_out_columns(const spf_figure *figure, spf_canvas *canvas, spf_layout *layout)
{
    spf_box *panel = &layout->first_panel;
    spf_choose_axis(figure->left, (size_t)fmin(fmax(panel->height / Y_TICK_PITCH, 0), 12),
                    &layout->left);
    panel->x = side_width(canvas, &layout->left);
    double right = 2.0 * SPF_PAGE_MARGIN;
    if (figure->right.name) {
        spf_match_axis(figure->right, layout->left.tick_count - 1, &layout->right);
        right = side_width(canvas, &layout->right);
    }
    panel->width = fmax(layout->page.width - panel->x - right, 0);
    if (!figure->x.name)
        return;
    spf_choose_axis(figure->x, (size_t)(panel->width / X_TICK_PITCH), &layout->x);
    double label_width = widest_label(canvas, &layout->x);
    /* The last label may stand out by half its width. */
    panel->width -= fmax(ceil(label_width / 2) + 2 - right, 0);
    if (1.5 * label_width > X_TICK_PITCH && panel->width > 0)
        spf_choose_axis(figure->x, (size_t)(panel->width / (1.5 * label_width)), &layout->x);
}

static spf_status check_size(spf_page page, spf_error *error)
{
    double scale = page.format == SPF_PICTURE_PNG ? page.scale : 1;
    double width = page.width * scale;
    double height = page.height * scale;
    if (fmax(width, height) <= MOST_PIXELS_A_SIDE && width * height <= MOST_PIXELS)
        return SPF_OK;
    return SPF_FAIL(error, SPF_ERR_USAGE,
                    "a picture of %.0fx%.0f pixels is too large; the limits are %d a side and %d "
                    "million in all",
                    width, height, MOST_PIXELS_A_SIDE, MOST_PIXELS / 1000000);
}

spf_status spf_lay_out(const spf_figure *figure, const spf_easel *easel, spf_layout *layout,
                       spf_error *error)
{
    const spf_plot_options *options = easel->options;
    unsigned default_scale = options->width ? 1 : 2;
    *layout = (spf_layout){.page = {
                               .format = easel->format,
                               .width = options->width ? options->width : DEFAULT_WIDTH,
                               .height = options->height,
                               .scale = options->scale ? options->scale : default_scale,
                           }};
    lay_out_rows(figure, easel, layout);
    SPF_TRY(check_size(layout->page, error));
    lay_out_columns(figure, easel->canvas, layout);
    if (layout->first_panel.width < LEAST_PANEL_WIDTH ||
        layout->first_panel.height < LEAST_PANEL_HEIGHT)
        return SPF_FAIL(error, SPF_ERR_USAGE, "a size of %ux%u leaves too little room for %zu %s",
                        layout->page.width, layout->page.height, figure->panel_count,
                        figure->panel_count == 1 ? "panel" : "panels");
    return SPF_OK;
}
