/* Pictures of frames and phases, as PNG, SVG or PDF. */
#ifndef SPANFOLD_PLOT_H
#define SPANFOLD_PLOT_H

#include "spanfold/phases.h"

SPF_BEGIN_PUBLIC

typedef enum spf_plot_kind {
    SPF_PLOT_TIMELINE,  /* frames per second, and pipeline creation times */
    SPF_PLOT_HISTOGRAM, /* of frame times */
    SPF_PLOT_PHASES,    /* stacked bars by run */
} spf_plot_kind;

#define SPF_PLOT_MAX_PANELS 64
#define SPF_PLOT_MAX_APPS 4 /* from one trace */

/* All zero gives the defaults. What it points to must outlast the plot. */
typedef struct spf_plot_options {
    size_t size;
    spf_plot_kind kind;
    const char *title;
    /* In pixels of 1/96 inch. The default is 1200 wide, and as high as the panels need. */
    unsigned width;
    unsigned height;
    unsigned scale; /* multiplies a PNG's pixels; by default 2, or 1 if a width is given */
    /*
     * The stretch of a timeline to show, from each trace's start; an end of 0 is its end. Unlike a
     * load filter, this leaves the frames of the second before to be counted.
     */
    int64_t start_ns;
    int64_t end_ns;
    spf_rules *rules; /* needed for phases */
} spf_plot_options;

typedef struct spf_plot spf_plot;

/* It fails if cairo or a font is missing. */
spf_status spf_plot_create(const spf_plot_options *options, spf_plot **plot, spf_error *error);
void spf_plot_free(spf_plot *plot);

/* Of spf_need: what to load each trace with. Clip it only for phases. */
unsigned spf_plot_needs(const spf_plot *plot);

typedef struct spf_plot_added {
    bool is_empty;        /* its panel says so */
    size_t apps_left_out; /* those with the fewest frames */
} spf_plot_added;

/* Adds a panel, or one for each app with frames. The plot keeps neither the name nor the trace. */
spf_status spf_plot_add(spf_plot *plot, const char *name, spf_trace *trace, spf_plot_added *added,
                        spf_error *error);

/* To a target opened for SPF_CONTENT_PICTURE. */
spf_status spf_write_plot(spf_target *target, spf_plot *plot, spf_error *error);

SPF_END_PUBLIC

#endif
