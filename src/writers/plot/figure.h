/* What every picture has: a title, a legend, and panels one below another on shared axes. */
#ifndef SPF_WRITERS_PLOT_FIGURE_H
#define SPF_WRITERS_PLOT_FIGURE_H

#include "spanfold/plot.h"
#include "writers/plot/axis.h"
#include "writers/plot/canvas.h"

#define SPF_MAX_LEGEND_ENTRIES 16

#define SPF_TITLE_TYPE ((spf_type){.size = 17, .colour = SPF_BLACK, .is_bold = true})
#define SPF_HEADING_TYPE ((spf_type){.size = 13, .colour = SPF_BLACK, .is_bold = true})
#define SPF_BODY_TYPE ((spf_type){.size = 12, .colour = SPF_BLACK})
#define SPF_REMARK_TYPE ((spf_type){.size = 12, .colour = SPF_DARK_GREY})

typedef struct spf_legend_entry {
    spf_style style;
    spf_label label;
} spf_legend_entry;

typedef struct spf_panel_text {
    spf_label heading;
    spf_label remark;
    bool is_empty; /* the remark then goes in its middle */
} spf_panel_text;

typedef struct spf_layout {
    spf_page page;
    spf_box legend[SPF_MAX_LEGEND_ENTRIES]; /* each holds a sample, then a label */
    spf_box first_panel;                    /* the area inside its axes */
    double panel_pitch;
    spf_axis x;
    spf_axis left;
    spf_axis right;
} spf_layout;

/* A panel that is being drawn. */
typedef struct spf_panel {
    spf_canvas *canvas;
    const spf_layout *layout;
    size_t index;
    spf_box area;
} spf_panel;

typedef struct spf_figure {
    const char *title; /* unless the options give one */
    spf_legend_entry legend[SPF_MAX_LEGEND_ENTRIES];
    size_t legend_count;
    spf_panel_text panels[SPF_PLOT_MAX_PANELS];
    size_t panel_count;
    spf_range x; /* without a name, the panels label what is along it */
    spf_range left;
    spf_range right;
    const void *context;
    /* False if memory ran out. */
    bool (*draw)(const void *context, const spf_panel *panel);
} spf_figure;

/* Where a picture goes, and how the user wants it. */
typedef struct spf_easel {
    spf_canvas *canvas;
    const spf_plot_options *options;
    spf_picture_format format;
    spf_output *output;
} spf_easel;

enum {
    SPF_PAGE_MARGIN = 14,
    SPF_TITLE_HEIGHT = 28,
    SPF_HEADING_HEIGHT = 26,
    SPF_SAMPLE_WIDTH = 26, /* in the legend, with the gap after it */
    SPF_TICK_LENGTH = 4,
    SPF_TICK_LABEL_GAP = 8,
    SPF_TICK_ROW_HEIGHT = 24,
    SPF_AXIS_TITLE_HEIGHT = 20,
};

/* It fails if the size asked for is too large, or leaves the panels no room. */
spf_status spf_lay_out(const spf_figure *figure, const spf_easel *easel, spf_layout *layout,
                       spf_error *error);

spf_status spf_write_figure(const spf_figure *figure, const spf_easel *easel, spf_error *error);

static inline void spf_add_legend_entry(spf_figure *figure, spf_style style, const char *label)
{
    figure->legend[figure->legend_count++] =
        (spf_legend_entry){style, spf_label_of(spf_text_of(label))};
}

static inline double spf_panel_x(const spf_panel *panel, double value)
{
    return panel->area.x + spf_axis_share(&panel->layout->x, value) * panel->area.width;
}

static inline double spf_panel_y(const spf_panel *panel, const spf_axis *axis, double value)
{
    return panel->area.y + (1 - spf_axis_share(axis, value)) * panel->area.height;
}

/* Under the panel, in the row of the ticks' labels. */
void spf_label_place(const spf_panel *panel, double x, const char *text);

#endif
