#include "model/table.h"

#include "base/number.h"
#include "base/utf8.h"

typedef struct held_table {
    spf_table table;
    spf_cell *cells;
    char *text;
} held_table;

spf_text spf_column_title(const spf_column *column)
{
    spf_text name = spf_text_of(column->name);
    bool is_time = column->type == SPF_COLUMN_DURATION || column->type == SPF_COLUMN_TIME;
    spf_text unit = is_time ? SPF_TEXT("_ns") : SPF_TEXT("_percent");
    if ((is_time || column->type == SPF_COLUMN_PERCENT) && spf_ends_with(name, unit))
        name.length -= unit.length;
    return name;
}

spf_cell spf_arg_cell(const spf_arg *arg, char room[SPF_ARG_CELL_ROOM])
{
    switch (arg->type) {
    case SPF_ARG_BOOL:
        return spf_string_cell(arg->integer ? "true" : "false");
    case SPF_ARG_INT:
        return spf_integer_cell(arg->integer);
    case SPF_ARG_UINT:
        if (arg->natural <= INT64_MAX)
            return spf_integer_cell(arg->integer);
        return spf_text_cell(spf_text_between(room, spf_put_uint(room, arg->natural)));
    case SPF_ARG_POINTER:
        return spf_text_cell(spf_text_between(room, spf_put_hex(room, arg->natural)));
    case SPF_ARG_REAL:
        return spf_real_cell(arg->real);
    case SPF_ARG_STRING:
    case SPF_ARG_JSON:
        return (spf_cell){.kind = SPF_CELL_TEXT, .traits = arg->traits, .text = arg->text};
    default:
        return SPF_EMPTY_CELL;
    }
}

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
        spf_store_touch(builder->cells.store);
    }
}

static bool read_held_row(const spf_table *table, size_t row, spf_cell *cells)
{
    const held_table *held = (const held_table *)table;
    spf_store_touch(table->store);
    memcpy(cells, held->cells + row * table->column_count, table->column_count * sizeof *cells);
    return true;
}

static void release_held(spf_table *table)
{
    held_table *held = (held_table *)table;
    spf_store_free(table->store, held->cells);
    spf_store_free(table->store, held->text);
}

/* The text may move while it grows, so cells learn its address only at the end. */
static void point_cells_at_text(spf_table_builder *builder)
{
    const char *next = builder->text.data;
    for (size_t i = 0; i < builder->cells.count; i++) {
        spf_cell *cell = SPF_AT(builder->cells, i);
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
        SPF_FREE(builder->cells);
        spf_buffer_free(&builder->text);
        return spf_fail_memory(error);
    }
    point_cells_at_text(builder);
    held->cells = builder->cells.items;
    held->text = builder->text.data;
    held->table.row_count = builder->cells.count / builder->column_count;
    held->table.read_row = read_held_row;
    held->table.store = builder->cells.store;
    held->table.release = release_held;
    spf_table_add_columns(&held->table, builder->columns, builder->column_count);
    *table = &held->table;
    return SPF_OK;
}

spf_status spf_report_add(spf_report *report, const char *name, spf_section_layout layout,
                          spf_table_builder *builder, spf_error *error)
{
    spf_table *table;
    SPF_TRY(spf_table_finish(builder, &table, error));
    if (SPF_PUSH(*report, (spf_section){.name = name, .layout = layout, .table = table}))
        return SPF_OK;
    spf_table_free(table);
    return spf_fail_memory(error);
}

void spf_report_free(spf_report *report)
{
    for (size_t i = 0; i < report->count; i++)
        spf_table_free(report->items[i].table);
    SPF_FREE(*report);
}
