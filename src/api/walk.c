/* A table's rows, one at a time, as public values. */
#include "model/table.h"

struct spf_walk {
    const spf_table *table;
    spf_table *own_table;
    size_t next_row;
    size_t count;
    size_t columns[SPF_MAX_COLUMNS];
    spf_value values[SPF_MAX_COLUMNS];
    spf_args args;
    char room[SPF_ARG_CELL_ROOM];
};

const spf_column *spf_table_column(const spf_table *table, size_t index)
{
    return index < table->column_count ? &table->columns[index] : NULL;
}

static spf_status choose_column(spf_walk *self, spf_text name, spf_error *error)
{
    if (self->count == SPF_MAX_COLUMNS)
        return SPF_FAIL(error, SPF_ERR_LIMIT, "more than %d columns were chosen", SPF_MAX_COLUMNS);
    for (size_t i = 0; i < self->table->column_count; i++) {
        if (spf_text_equals(name, spf_text_of(self->table->columns[i].name))) {
            self->columns[self->count++] = i;
            return SPF_OK;
        }
    }
    return SPF_FAIL(error, SPF_ERR_USAGE, "the table has no column '%.*s'", SPF_TEXT_ARGS(name));
}

static spf_status choose_columns(spf_walk *self, const char *names, spf_error *error)
{
    for (; !names && self->count < self->table->column_count; self->count++)
        self->columns[self->count] = self->count;
    while (names && *names) {
        size_t length = strcspn(names, ",");
        SPF_TRY(choose_column(self, spf_trim((spf_text){names, length}), error));
        names += length + (names[length] == ',');
    }
    return SPF_OK;
}

spf_status spf_table_walk(const spf_table *table, const char *columns, spf_walk **walk,
                          spf_error *error)
{
    spf_walk *self = calloc(1, sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    self->table = table;
    spf_status status = choose_columns(self, columns, error);
    if (status == SPF_OK)
        *walk = self;
    else
        free(self);
    return status;
}

spf_status spf_trace_walk(spf_trace *trace, const char *view, const char *columns, spf_walk **walk,
                          spf_error *error)
{
    const spf_view_info *info = spf_view_at(0);
    for (size_t i = 1; info && strcmp(info->name, view) != 0; i++)
        info = spf_view_at(i);
    if (!info)
        return SPF_FAIL(error, SPF_ERR_USAGE, "a trace has no table '%s'", view);
    spf_table *table;
    SPF_TRY(spf_trace_full_view(trace, info, true, &table, error));
    spf_status status = spf_table_walk(table, columns, walk, error);
    if (status == SPF_OK)
        (*walk)->own_table = table;
    else
        spf_table_free(table);
    return status;
}

void spf_walk_free(spf_walk *walk)
{
    if (walk)
        spf_table_free(walk->own_table);
    free(walk);
}

static void put_value(spf_value *value, const spf_cell *cell)
{
    *value = (spf_value){.text = SPF_TEXT("")};
    if (cell->kind == SPF_CELL_INTEGER) {
        value->type = SPF_VALUE_INTEGER;
        value->integer = cell->integer;
        value->real = (double)cell->integer;
    } else if (cell->kind == SPF_CELL_REAL) {
        value->type = SPF_VALUE_REAL;
        value->real = cell->real;
    } else if (cell->kind == SPF_CELL_TEXT) {
        value->type = SPF_VALUE_TEXT;
        value->text = cell->text;
    } else if (cell->kind == SPF_CELL_ARGS) {
        value->type = SPF_VALUE_ARGS;
    }
}

const spf_value *spf_walk_row(spf_walk *walk)
{
    const spf_table *table = walk->table;
    spf_cell cells[SPF_MAX_COLUMNS];
    walk->args = NULL;
    if (!spf_table_next_row(table, &walk->next_row, cells))
        return NULL;

    for (size_t i = 0; i < walk->count; i++)
        put_value(&walk->values[i], &cells[walk->columns[i]]);
    for (size_t i = 0; i < table->column_count; i++)
        if (cells[i].kind == SPF_CELL_ARGS)
            walk->args = cells[i].args;
    return walk->values;
}

bool spf_walk_arg(spf_walk *walk, spf_text *key, spf_value *value)
{
    spf_arg arg;
    if (!spf_args_next(&walk->args, walk->table->strings, &arg))
        return false;
    *key = spf_string_text(spf_pool_get(walk->table->strings, arg.key));
    spf_cell cell = spf_arg_cell(&arg, walk->room);
    put_value(value, &cell);
    return true;
}
