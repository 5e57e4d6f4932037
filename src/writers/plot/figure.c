#include "writers/plot/figure.h"

#include <math.h>

static void draw_fitted(spf_canvas *canvas, spf_type type, const spf_label *label, double room,
                        spf_point at, double anchor)
{
    spf_label fitted = spf_fit_text(canvas, type, label, room);
    spf_draw_text(canvas, type, fitted.text, at, anchor);
}

static void draw_legend_entry(spf_canvas *canvas, const spf_legend_entry *entry, spf_box box)
{
    double y = box.y + box.height / 2;
    double sample_width = SPF_SAMPLE_WIDTH - 6;
    spf_shape shape = entry->style.shape;
    if (shape >= SPF_SHAPE_SOLID) {
        spf_add_box(canvas, (spf_box){box.x, y - 6, sample_width, 12});
    } else if (shape >= SPF_SHAPE_DOT) {
        spf_add_marker(canvas, shape, (spf_point){box.x + sample_width - 5, y});
    } else {
        spf_move_to(canvas, (spf_point){box.x, y});
        spf_line_to(canvas, (spf_point){box.x + sample_width, y});
    }
    spf_draw_path(canvas, entry->style);
    draw_fitted(canvas, SPF_BODY_TYPE, &entry->label, box.width - SPF_SAMPLE_WIDTH,
                (spf_point){box.x + SPF_SAMPLE_WIDTH, y}, SPF_AT_START);
}

void spf_label_place(const spf_panel *panel, double x, const char *text)
{
    double bottom = panel->area.y + panel->area.height;
    spf_draw_rule(panel->canvas, SPF_DARK_GREY, (spf_point){x, bottom},
                  (spf_point){x, bottom + SPF_TICK_LENGTH});
    spf_draw_text(panel->canvas, SPF_BODY_TYPE, text, (spf_point){x, bottom + 14}, SPF_AT_MIDDLE);
}

/* `outward` is -1 for the left side and 1 for the right. */
static void draw_side(const spf_panel *panel, const spf_axis *axis, double edge, double outward)
{
    spf_canvas *canvas = panel->canvas;
    spf_draw_rule(canvas, SPF_DARK_GREY, (spf_point){edge, panel->area.y},
                  (spf_point){edge, panel->area.y + panel->area.height});
    for (size_t i = 0; i < axis->tick_count; i++) {
        double y = round(spf_panel_y(panel, axis, axis->ticks[i].value));
        double tip = edge + outward * SPF_TICK_LENGTH;
        spf_draw_rule(canvas, SPF_DARK_GREY, (spf_point){fmin(edge, tip), y},
                      (spf_point){fmax(edge, tip), y});
        spf_draw_text(canvas, SPF_BODY_TYPE, axis->ticks[i].label.text,
                      (spf_point){edge + outward * SPF_TICK_LABEL_GAP, y},
                      outward < 0 ? SPF_AT_END : SPF_AT_START);
    }
}

static void draw_axes(const spf_panel *panel)
{
    const spf_layout *layout = panel->layout;
    spf_point low = {panel->area.x, panel->area.y};
    spf_point high = {low.x + panel->area.width, low.y + panel->area.height};
    for (size_t i = 0; i < layout->left.tick_count; i++) {
        double y = round(spf_panel_y(panel, &layout->left, layout->left.ticks[i].value));
        spf_draw_rule(panel->canvas, SPF_LIGHT_GREY, (spf_point){low.x, y}, (spf_point){high.x, y});
    }
    for (size_t i = 0; i < layout->x.tick_count; i++) {
        double x = spf_panel_x(panel, layout->x.ticks[i].value);
        spf_draw_rule(panel->canvas, SPF_LIGHT_GREY, (spf_point){x, low.y}, (spf_point){x, high.y});
        spf_label_place(panel, x, layout->x.ticks[i].label.text);
    }
    spf_draw_rule(panel->canvas, SPF_DARK_GREY, (spf_point){low.x, high.y}, high);
    draw_side(panel, &layout->left, low.x, -1);
    if (layout->right.tick_count)
        draw_side(panel, &layout->right, high.x, 1);
}

/* A remark is shown whole or not at all, and takes no room that a short heading needs. */
static void draw_panel_text(const spf_panel *panel, const spf_panel_text *text)
{
    spf_canvas *canvas = panel->canvas;
    spf_box area = panel->area;
    double y = area.y - 12;
    double room = area.width;
    double beside = room - spf_text_width(canvas, SPF_REMARK_TYPE, text->remark.text) - 20;
    double needed = spf_text_width(canvas, SPF_HEADING_TYPE, text->heading.text);
    if (text->is_empty) {
        draw_fitted(canvas, SPF_REMARK_TYPE, &text->remark, room,
                    (spf_point){area.x + room / 2, area.y + area.height * 0.45}, SPF_AT_MIDDLE);
    } else if (beside >= fmin(needed, room / 2)) {
        spf_draw_text(canvas, SPF_REMARK_TYPE, text->remark.text, (spf_point){area.x + room, y},
                      SPF_AT_END);
        room = beside;
    }
    draw_fitted(canvas, SPF_HEADING_TYPE, &text->heading, room, (spf_point){area.x, y},
                SPF_AT_START);
}

/* Beside each panel if it fits there, and otherwise once for all. */
static void draw_side_titles(spf_canvas *canvas, const spf_layout *layout, size_t panel_count,
                             const spf_axis *axis, double x)
{
    spf_type type = SPF_BODY_TYPE;
    type.is_upright = true;
    double pitch = layout->panel_pitch;
    bool fits_each = spf_text_width(canvas, type, axis->title.text) < pitch - 20;
    double spread = fits_each ? 0 : pitch * (double)(panel_count - 1);
    double y = layout->first_panel.y + (layout->first_panel.height + spread) / 2;
    for (size_t i = 0; i < (fits_each ? panel_count : 1); i++)
        draw_fitted(canvas, type, &axis->title, pitch + spread,
                    (spf_point){x, y + pitch * (double)i}, SPF_AT_MIDDLE);
}

static void draw_titles(const spf_figure *figure, const spf_easel *easel, const spf_layout *layout)
{
    spf_canvas *canvas = easel->canvas;
    double width = layout->page.width;
    double room = width - 2.0 * SPF_PAGE_MARGIN;
    const char *chosen = easel->options->title;
    spf_label title = spf_label_of(spf_text_of(chosen ? chosen : figure->title));
    draw_fitted(canvas, SPF_TITLE_TYPE, &title, room,
                (spf_point){SPF_PAGE_MARGIN, SPF_PAGE_MARGIN + 10}, SPF_AT_START);
    double inset = SPF_PAGE_MARGIN + 6;
    draw_side_titles(canvas, layout, figure->panel_count, &layout->left, inset);
    if (figure->right.name)
        draw_side_titles(canvas, layout, figure->panel_count, &layout->right, width - inset);
    spf_box panel = layout->first_panel;
    if (figure->x.name)
        draw_fitted(canvas, SPF_BODY_TYPE, &layout->x.title, panel.width,
                    (spf_point){panel.x + panel.width / 2, layout->page.height - inset - 2},
                    SPF_AT_MIDDLE);
}

spf_status spf_write_figure(const spf_figure *figure, const spf_easel *easel, spf_error *error)
{
    spf_layout layout;
    SPF_TRY(spf_lay_out(figure, easel, &layout, error));
    SPF_TRY(spf_canvas_start_page(easel->canvas, layout.page, error));
    draw_titles(figure, easel, &layout);
    for (size_t i = 0; i < figure->legend_count; i++)
        draw_legend_entry(easel->canvas, &figure->legend[i], layout.legend[i]);
    spf_panel panel = {easel->canvas, &layout, 0, layout.first_panel};
    for (; panel.index < figure->panel_count; panel.index++) {
        draw_axes(&panel);
        draw_panel_text(&panel, &figure->panels[panel.index]);
        if (!figure->draw(figure->context, &panel))
            return spf_fail_memory(error);
        panel.area.y += layout.panel_pitch;
    }
    return spf_canvas_finish_page(easel->canvas, easel->output, error);
}
