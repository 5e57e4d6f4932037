#include "writers/plot/thinning.h"

#include <math.h>

#define CELL_SIZE 2.0 /* half a marker */
#define LEAST_BAND_HEIGHT 6.0

static bool is_tall(const spf_line_column *column)
{
    return column->most - column->least > LEAST_BAND_HEIGHT;
}

/* Whether the column and the one before it are side by side in a solid band of zigzags. */
static bool continues_band(const spf_thin_line *line, size_t index)
{
    if (index == 0 || index >= line->columns.count)
        return false;
    const spf_line_column *column = &line->columns.items[index];
    const spf_line_column *before = column - 1;
    return column->number == before->number + 1 && is_tall(column) && is_tall(before) &&
           column->least < before->most && column->most > before->least;
}

static bool is_in_band(const spf_thin_line *line, size_t index)
{
    return continues_band(line, index) || continues_band(line, index + 1);
}

/* A bar for each column is far cheaper to fill than the zigzag is to stroke. */
static void add_bands(spf_canvas *canvas, const spf_thin_line *line)
{
    for (size_t i = 0; i < line->columns.count; i++) {
        const spf_line_column *column = &line->columns.items[i];
        double top = round(column->least * 2) / 2 - 0.5;
        double bottom = round(column->most * 2) / 2 + 0.5;
        if (is_in_band(line, i))
            spf_add_box(canvas, (spf_box){(double)column->number, top, 1, bottom - top});
    }
}

/* From its first point to its last, by way of any extreme that lies beyond those. */
static void cross_column(spf_canvas *canvas, const spf_line_column *column)
{
    spf_point first = column->first;
    spf_point last = column->last;
    double middle = (first.x + last.x) / 2;
    if (column->least < fmin(first.y, last.y))
        spf_line_to(canvas, (spf_point){middle, column->least});
    if (column->most > fmax(first.y, last.y))
        spf_line_to(canvas, (spf_point){middle, column->most});
    if (column->most > column->least)
        spf_line_to(canvas, last);
}

static void add_strokes(spf_canvas *canvas, const spf_thin_line *line)
{
    for (size_t i = 0; i < line->columns.count; i++) {
        const spf_line_column *column = &line->columns.items[i];
        if (continues_band(line, i))
            continue;
        if (column->is_joined && is_in_band(line, i - 1))
            spf_move_to(canvas, column[-1].last);
        (column->is_joined ? spf_line_to : spf_move_to)(canvas, column->first);
        if (!is_in_band(line, i))
            cross_column(canvas, column);
    }
}

static void add_lone_points(spf_canvas *canvas, const spf_thin_line *line)
{
    const spf_line_column *columns = line->columns.items;
    size_t count = line->columns.count;
    for (size_t i = 0; i < count; i++)
        if (!columns[i].is_joined && (i + 1 == count || !columns[i + 1].is_joined) &&
            !is_tall(&columns[i]))
            spf_add_marker(canvas, SPF_SHAPE_DOT, columns[i].last);
}

void spf_draw_thin_line(spf_canvas *canvas, const spf_thin_line *line, spf_style style)
{
    add_bands(canvas, line);
    spf_draw_path(canvas, (spf_style){SPF_SHAPE_SOLID, style.colour});
    add_strokes(canvas, line);
    spf_draw_path(canvas, style);
    add_lone_points(canvas, line);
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
