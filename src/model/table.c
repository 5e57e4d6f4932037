#include "model/table.h"

#include "base/utf8.h"

typedef struct held_table {
    spf_table table;
    spf_cell *cells;
    char *text;
} held_table;

void spf_table_free(spf_table *table)
{
    if (table && table->release)
        table->release(table);
    free(table);
}

void spf_table_add_row(spf_table_builder *builder, const spf_cell *cells)
{
    for (size_t i = 0; i < builder->column_count; i++) {
        spf_cell cell = cells[i];
        if (cell.kind == SPF_CELL_TEXT) {
            char *at = spf_buffer_reserve(&builder->text, cell.text.length * 3);
            cell.text.length = at ? spf_utf8_repair(cell.text, at) : 0;
            builder->text.length += cell.text.length;
        }
        builder->failed |= !SPF_PUSH(builder->cells, cell);
    }
}

static bool read_held_row(const spf_table *table, size_t row, spf_cell *cells)
{
    const held_table *held = (const held_table *)table;
    memcpy(cells, held->cells + row * table->column_count, table->column_count * sizeof *cells);
    return true;
}

static void release_held(spf_table *table)
{
    held_table *held = (held_table *)table;
    free(held->cells);
    free(held->text);
}

/* The text may move while it grows, so cells learn its address only at the end. */
static void point_cells_at_text(spf_table_builder *builder)
{
    const char *next = builder->text.data;
    for (size_t i = 0; i < builder->cells.count; i++) {
        spf_cell *cell = &builder->cells.items[i];
        if (cell->kind == SPF_CELL_TEXT) {
            cell->text.data = next;
            next += cell->text.length;
        }
    }
}

spf_status spf_table_finish(spf_table_builder *builder, spf_table **table, spf_error *error)
{
    held_table *held = builder->failed || builder->text.failed ? NULL : calloc(1, sizeof *held);
    if (!held) {
        free(builder->cells.items);
        spf_buffer_free(&builder->text);
        return spf_fail_memory(error);
    }
    point_cells_at_text(builder);
    held->cells = builder->cells.items;
    held->text = builder->text.data;
    held->table.row_count = builder->cells.count / builder->column_count;
    held->table.read_row = read_held_row;
    held->table.release = release_held;
    spf_table_add_columns(&held->table, builder->columns, builder->column_count);
    *table = &held->table;
    return SPF_OK;
}
