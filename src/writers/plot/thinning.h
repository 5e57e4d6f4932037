/* Leaves out what no pixel would show, so that a picture's cost does not grow with its log. */
#ifndef SPF_WRITERS_PLOT_THINNING_H
#define SPF_WRITERS_PLOT_THINNING_H

#include "writers/plot/canvas.h"

/* All the points of a line that fall within one column of pixels. */
typedef struct spf_line_column {
    long number;
    spf_point first;
    spf_point last;
    double least; /* of y */
    double most;
    bool is_joined; /* to the column before */
} spf_line_column;

/* Starts as all zero. Free its columns when done. */
typedef struct spf_thin_line {
    SPF_ARRAY(spf_line_column) columns;
    bool failed;
} spf_thin_line;

/* Points come from left to right. */
static inline void spf_extend_line(spf_thin_line *line, spf_point point, bool is_joined)
{
    long number = (long)point.x;
    if (line->columns.count && SPF_LAST(line->columns).number == number) {
        spf_line_column *column = &SPF_LAST(line->columns);
        column->last = point;
        column->least = SPF_MIN(column->least, point.y);
        column->most = SPF_MAX(column->most, point.y);
        return;
    }
    is_joined = is_joined && line->columns.count;
    line->failed |= !SPF_PUSH(line->columns,
                              (spf_line_column){number, point, point, point.y, point.y, is_joined});
}

void spf_draw_thin_line(spf_canvas *canvas, const spf_thin_line *line, spf_style style);

/* Markers in an area, less those that another nearly covers. */
typedef struct spf_scatter {
    spf_canvas *canvas;
    spf_style style;
    spf_box area;
    size_t columns;
    size_t cell_count;
    bool *is_taken;
} spf_scatter;

/* False if memory ran out. Draw nothing else until it is finished. */
bool spf_scatter_start(spf_scatter *scatter, spf_canvas *canvas, spf_box area, spf_style style);
void spf_scatter_add(spf_scatter *scatter, spf_point point);
void spf_scatter_finish(spf_scatter *scatter);

#endif
