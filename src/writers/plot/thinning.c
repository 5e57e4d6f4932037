#include "writers/plot/thinning.h"

#include <math.h>

#define CELL_SIZE 2.0 /* half a marker */

static bool is_sliver(const spf_line_column *column)
{
    return column->most > column->least;
}

/* Whether the bars of two columns touch, so that they need no line between them. */
static bool is_bridged(const spf_line_column *before, const spf_line_column *column)
{
    return column->number == before->number + 1 && column->least <= before->most &&
           column->most >= before->least && column->most - column->least > 2 &&
           before->most - before->least > 2;
}

/* Each column's span is a bar, which is far cheaper to fill than a zigzag is to stroke. */
static void add_bars(spf_canvas *canvas, const spf_thin_line *line)
{
    for (size_t i = 0; i < line->columns.count; i++) {
        const spf_line_column *column = &line->columns.items[i];
        double top = round(column->least * 2) / 2 - 0.5;
        double bottom = round(column->most * 2) / 2 + 0.5;
        if (is_sliver(column))
            spf_add_box(canvas, (spf_box){(double)column->number, top, 1, bottom - top});
    }
}

void spf_draw_thin_line(spf_canvas *canvas, const spf_thin_line *line, spf_style style)
{
    const spf_line_column *columns = line->columns.items;
    size_t count = line->columns.count;
    if (count == 0)
        return;
    add_bars(canvas, line);
    spf_draw_path(canvas, (spf_style){SPF_SHAPE_SOLID, style.colour});

    bool is_pen_down = false;
    for (size_t i = 1; i < count; i++) {
        bool is_drawn = columns[i].is_joined && !is_bridged(&columns[i - 1], &columns[i]);
        if (is_drawn && (!is_pen_down || is_sliver(&columns[i - 1])))
            spf_move_to(canvas, columns[i - 1].last);
        if (is_drawn)
            spf_line_to(canvas, columns[i].first);
        is_pen_down = is_drawn;
    }
    spf_draw_path(canvas, style);

    for (size_t i = 0; i < count; i++)
        if (!columns[i].is_joined && (i + 1 == count || !columns[i + 1].is_joined))
            spf_add_marker(canvas, SPF_SHAPE_DOT, columns[i].last);
    spf_draw_path(canvas, (spf_style){SPF_SHAPE_DOT, style.colour});
}

bool spf_scatter_start(spf_scatter *scatter, spf_canvas *canvas, spf_box area, spf_style style)
{
    size_t columns = (size_t)(area.width / CELL_SIZE) + 1;
    size_t cell_count = columns * ((size_t)(area.height / CELL_SIZE) + 1);
    *scatter =
        (spf_scatter){canvas, style, area, columns, cell_count, calloc(cell_count, sizeof(bool))};
    return scatter->is_taken != NULL;
}

void spf_scatter_add(spf_scatter *scatter, spf_point point)
{
    size_t column = (size_t)fmax((point.x - scatter->area.x) / CELL_SIZE, 0);
    size_t row = (size_t)fmax((point.y - scatter->area.y) / CELL_SIZE, 0);
    size_t cell = row * scatter->columns + column;
    if (cell >= scatter->cell_count || scatter->is_taken[cell])
        return;
    scatter->is_taken[cell] = true;
    spf_add_marker(scatter->canvas, scatter->style.shape, point);
}

void spf_scatter_finish(spf_scatter *scatter)
{
    spf_draw_path(scatter->canvas, scatter->style);
    free(scatter->is_taken);
}
