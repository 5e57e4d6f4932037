#include "writers/table/rows.h"

#include "base/pipeline.h"

#define ROWS_PER_BLOCK ((size_t)2048)

typedef struct walk {
    const spf_table *table;
    spf_output *output;
    spf_row_formatter *format;
    void *context;
    size_t next_row;
    struct {
        size_t first;
        size_t end;
    } blocks[SPF_MAX_SLOTS]; /* by slot */
} walk;

static size_t weigh_row(const void *context, size_t row)
{
    const spf_table *table = context;
    spf_cell cells[SPF_MAX_COLUMNS];
    size_t weight = 0;
    for (size_t left = table->read_row(table, row, cells) ? table->column_count : 0; left--;) {
        if (cells[left].kind == SPF_CELL_TEXT)
            weight += cells[left].text.length;
        else if (cells[left].kind == SPF_CELL_ARGS)
            weight += spf_weigh_args(cells[left].args, table->strings);
    }
    return weight;
}

static bool plan_block(void *context, unsigned slot)
{
    walk *self = context;
    size_t left = self->table->row_count - self->next_row;
    size_t count = spf_rows_in_block((spf_scale){weigh_row, self->table}, self->next_row,
                                     SPF_MIN(left, ROWS_PER_BLOCK));
    self->blocks[slot].first = self->next_row;
    self->blocks[slot].end = self->next_row += count;
    spf_output_count_rows(self->output, count);
    return count == left;
}

static void format_block(void *context, unsigned slot, spf_buffer *out)
{
    const walk *self = context;
    const spf_table *table = self->table;
    spf_row_formatter *format = self->format;
    spf_row row = {.table = table, .context = self->context, .slot = slot};
    size_t end = self->blocks[slot].end;
    for (row.index = self->blocks[slot].first; row.index < end; row.index++)
        if (table->read_row(table, row.index, row.cells))
            format(&row, out);
    out->failed |= row.scratch.failed;
    spf_buffer_free(&row.scratch);
}

spf_status spf_write_rows(const spf_table *table, spf_row_formatter *format, void *context,
                          spf_output *output, spf_error *error)
{
    walk self = {.table = table, .output = output, .format = format, .context = context};
    spf_output_expect_rows(output, table->row_count);
    return spf_output_write_blocks(output, &(spf_blocks){&self, plan_block, format_block}, error);
}
