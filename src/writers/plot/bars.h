/* Self time by layer and phase, as a stacked bar for each run. */
#ifndef SPF_WRITERS_PLOT_BARS_H
#define SPF_WRITERS_PLOT_BARS_H

#include "writers/plot/figure.h"

/* A layer's phase, in all the traces that have it. */
typedef struct spf_bar_part {
    spf_label name;
    double total;
} spf_bar_part;

typedef struct spf_bar_piece {
    size_t part;
    double time;
} spf_bar_piece;

typedef struct spf_bar {
    int64_t run;
    double total;
    size_t first_piece;
    size_t piece_count;
} spf_bar;

/* The bars of one trace, by rising run. */
typedef struct spf_bar_set {
    spf_label name;
    size_t first_bar;
    size_t bar_count;
} spf_bar_set;

/* Starts as all zero. */
typedef struct spf_bar_chart {
    SPF_ARRAY(spf_bar_part) parts;
    SPF_ARRAY(spf_bar_piece) pieces;
    SPF_ARRAY(spf_bar) bars;
    SPF_ARRAY(spf_bar_set) sets;
} spf_bar_chart;

/* Adds a set, which has no bar for a run without time. False if memory ran out. */
bool spf_bar_chart_add(spf_bar_chart *chart, spf_label name, const spf_phases *phases);
void spf_bar_chart_free(spf_bar_chart *chart);

/* Of one to SPF_PLOT_MAX_PANELS sets. */
spf_status spf_plot_bars(const spf_bar_chart *chart, const spf_easel *easel, spf_error *error);

#endif
