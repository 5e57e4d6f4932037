/* Tables and reports for people, in aligned columns. */
#include "writers/table/text.h"

#include "writers/table/readable.h"
#include "writers/writer.h"

#define WIDEST_CELL ((size_t)64) /* longer text loses its middle */
#define GAP ((size_t)2)

typedef struct widths {
    size_t of[SPF_MAX_COLUMNS];
} widths;

typedef struct layout {
    size_t indent;
    size_t columns_cut; /* how many, from the left, may lose their middle */
    widths columns;
    widths *by_slot; /* while measuring */
} layout;

typedef struct first_rows {
    spf_table table;
    const spf_table *original;
} first_rows;

static size_t render_cell(spf_row *row, size_t column, bool may_cut)
{
    return spf_render_cell(row, column, may_cut ? WIDEST_CELL : SIZE_MAX);
}

static void add_spaces(spf_buffer *out, size_t count)
{
    char *at = spf_buffer_reserve(out, count);
    if (at)
        spf_buffer_advance(out, (char *)memset(at, ' ', count) + count);
}

/* Most cells are durations, and a column of them soon has room for any usual one. */
static bool surely_fits(const spf_row *row, size_t column, size_t width)
{
    const spf_cell *cell = &row->cells[column];
    return row->table->columns[column].type == SPF_COLUMN_DURATION &&
           cell->kind == SPF_CELL_INTEGER && (uint64_t)cell->integer < 1000000000000 &&
           width >= SPF_TEXT("999.999 ms").length;
}

static void widen_to_fit(widths *columns, spf_row *row)
{
    const layout *self = row->context;
    for (size_t i = 0; i < row->table->column_count; i++) {
        if (surely_fits(row, i, columns->of[i]) ||
            (i < self->columns_cut && columns->of[i] == WIDEST_CELL))
            continue;
        size_t width = render_cell(row, i, i < self->columns_cut);
        columns->of[i] = SPF_MAX(columns->of[i], width);
    }
}

static void measure_row(spf_row *row, spf_buffer *out)
{
    (void)out;
    const layout *self = row->context;
    widen_to_fit(&self->by_slot[row->slot], row);
}

/* A group of one has the same figure in every column. */
static bool repeats_number(const spf_row *row, size_t column)
{
    const spf_cell *cell = &row->cells[column];
    return column > 0 && cell[0].kind == SPF_CELL_INTEGER && cell[-1].kind == SPF_CELL_INTEGER &&
           cell[0].integer == cell[-1].integer &&
           row->table->columns[column].type == row->table->columns[column - 1].type;
}

/* Spaces are owed until some text follows them, so that no line ends in any. */
static void format_row(spf_row *row, spf_buffer *out)
{
    const layout *self = row->context;
    size_t count = row->table->column_count;
    size_t owed = self->indent;
    for (size_t i = 0, width = 0; i < count; i++) {
        if (!repeats_number(row, i))
            width = render_cell(row, i, i < self->columns_cut);
        size_t padding = SPF_MAX(self->columns.of[i], width) - width;
        bool is_left = spf_is_flush_left(&row->table->columns[i]);
        owed += is_left ? 0 : padding;
        if (row->scratch.length) {
            add_spaces(out, owed);
            spf_buffer_add(out, spf_buffer_text(&row->scratch));
            owed = 0;
        }
        owed += (is_left ? padding : 0) + GAP;
    }
    spf_buffer_add_char(out, '\n');
}

static spf_status measure_rows(layout *self, const spf_table *table, spf_output *output,
                               spf_error *error)
{
    unsigned slots = spf_output_slots(output);
    self->by_slot = calloc(slots, sizeof *self->by_slot);
    if (!self->by_slot)
        return spf_fail_memory(error);
    spf_status status = spf_write_rows(table, measure_row, self, output, error);
    for (unsigned slot = 0; slot < slots; slot++)
        for (size_t i = 0; i < table->column_count; i++)
            self->columns.of[i] = SPF_MAX(self->columns.of[i], self->by_slot[slot].of[i]);
    free(self->by_slot);
    return status;
}

static spf_status write_aligned(const spf_table *table, layout self, spf_output *output,
                                spf_error *error)
{
    SPF_TRY(measure_rows(&self, table->unordered ? table->unordered : table, output, error));
    spf_row headings = {.table = table, .context = &self};
    for (size_t i = 0; i < table->column_count; i++)
        headings.cells[i] = spf_text_cell(spf_column_title(&table->columns[i]));
    widen_to_fit(&self.columns, &headings);
    spf_buffer header = {0};
    format_row(&headings, &header);
    header.failed |= headings.scratch.failed;
    spf_buffer_free(&headings.scratch);
    SPF_TRY(spf_write_and_free(&header, output, error));
    return spf_write_rows(table, format_row, &self, output, error);
}

static void format_record(spf_row *row, spf_buffer *out)
{
    const spf_table *table = row->table;
    size_t widest = 0;
    for (size_t i = 0; i < table->column_count; i++)
        widest = SPF_MAX(widest, spf_column_title(&table->columns[i]).length);
    if (row->index > 0)
        spf_buffer_add_char(out, '\n');
    for (size_t i = 0; i < table->column_count; i++) {
        if (render_cell(row, i, false) == 0)
            continue;
        spf_text heading = spf_column_title(&table->columns[i]);
        add_spaces(out, GAP);
        spf_buffer_add(out, heading);
        add_spaces(out, widest - heading.length + GAP);
        spf_buffer_add(out, spf_buffer_text(&row->scratch));
        spf_buffer_add_char(out, '\n');
    }
}

static bool read_original_row(const spf_table *table, size_t row, spf_cell *cells)
{
    const spf_table *original = ((const first_rows *)table)->original;
    return original->read_row(original, row, cells);
}

static spf_status write_section(const spf_section *section, spf_output *output, spf_error *error)
{
    if (section->layout != SPF_SECTION_TABLE)
        return spf_write_rows(section->table, format_record, NULL, output, error);
    first_rows shown = {*section->table, section->table};
    shown.table.read_row = read_original_row;
    shown.table.unordered = NULL;
    if (section->rows_shown)
        shown.table.row_count = SPF_MIN(section->rows_shown, section->table->row_count);
    layout self = {.indent = GAP,
                   .columns_cut = shown.table.column_count - !section->cuts_last_column};
    SPF_TRY(write_aligned(&shown.table, self, output, error));
    spf_buffer rest = {0};
    if (shown.table.row_count < section->table->row_count)
        spf_buffer_printf(&rest, "  and %zu more, which the JSON form lists\n",
                          section->table->row_count - shown.table.row_count);
    return spf_write_and_free(&rest, output, error);
}

spf_status spf_write_text_report(const spf_report *report, spf_output *output, spf_error *error)
{
    for (size_t i = 0; i < report->count; i++) {
        const spf_section *section = &report->items[i];
        if (section->table->row_count == 0)
            continue;
        spf_buffer title = {0};
        spf_buffer_printf(&title, "%s%s:\n", i ? "\n" : "", section->name);
        SPF_TRY(spf_write_and_free(&title, output, error));
        SPF_TRY(write_section(section, output, error));
    }
    return SPF_OK;
}

static spf_status write_text(const spf_table *table, spf_output *output, spf_error *error)
{
    return write_aligned(table, (layout){.columns_cut = table->column_count - 1}, output, error);
}

const spf_writer spf_text_writer = {
    .name = "text",
    .description = "An aligned table with rounded, readable units",
    .extensions = ".txt",
    .write_table = write_text,
};
