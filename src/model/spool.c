#include "model/spool.h"

#include "model/json_text.h"
#include "model/packed_row.h"

static bool read_row(const spf_table *table, size_t row, spf_cell *cells)
{
    const char *packed = *SPF_ROW(const char *, &((const spf_spool *)table)->rows, row);
    for (spf_cell *cell = spf_unpack_row(packed, cells); cell < cells + table->column_count; cell++)
        *cell = SPF_EMPTY_CELL;
    return true;
}

static void release(spf_table *table)
{
    spf_spool *self = (spf_spool *)table;
    for (size_t i = 0; i < table->column_count; i++)
        free((char *)table->columns[i].name);
    spf_buffer_free(&self->packed);
    spf_buffer_free(&self->json);
    spf_rows_free(&self->rows);
    spf_store_destroy(table->store);
}

spf_spool *spf_spool_create(uint64_t memory)
{
    spf_spool *self = calloc(1, sizeof *self);
    spf_store *store = self ? spf_store_create(memory) : NULL;
    if (!store) {
        free(self);
        return NULL;
    }
    self->table.store = self->arena.store = self->rows.store = store;
    self->table.read_row = read_row;
    self->table.release = release;
    return self;
}

spf_status spf_spool_add_column(spf_spool *spool, spf_text name, spf_column_type type,
                                spf_error *error)
{
    if (spool->table.column_count == SPF_MAX_COLUMNS)
        return SPF_FAIL(error, SPF_ERR_LIMIT, "a table has at most %d columns", SPF_MAX_COLUMNS);
    spf_column column = {strndup(name.data, name.length), type};
    if (!column.name)
        return spf_fail_memory(error);
    spf_table_add_columns(&spool->table, &column, 1);
    return SPF_OK;
}

/* A table has at most one column of args. */
static spf_cell without_args(spf_spool *self, spf_cell cell)
{
    if (cell.kind != SPF_CELL_ARGS)
        return cell;
    self->json.length = 0;
    spf_json_add_args(&self->json, cell.args, self->table.strings);
    return spf_text_cell(spf_buffer_text(&self->json));
}

void spf_spool_add_row(spf_spool *spool, const spf_cell *cells)
{
    spool->packed.length = 0;
    spf_cell own[SPF_MAX_COLUMNS];
    for (size_t i = 0; i < spool->table.column_count; i++)
        own[i] = without_args(spool, cells[i]);
    spf_pack_row(&spool->packed, own, spool->table.column_count);
    if (spool->packed.failed || spool->json.failed) {
        spf_store_fail_memory(spool->table.store);
        return;
    }
    char *kept = spf_arena_take(&spool->arena, spool->packed.length);
    char **start = kept ? SPF_APPEND(char *, &spool->rows) : NULL;
    if (!start)
        return;
    *start = memcpy(kept, spool->packed.data, spool->packed.length);
    spool->table.row_count++;
}

spf_status spf_spool_match_columns(spf_spool *spool, const spf_table *table, spf_error *error)
{
    const spf_table *own = &spool->table;
    for (size_t i = own->column_count ? table->column_count : 0; i < table->column_count; i++)
        SPF_TRY(spf_spool_add_column(spool, spf_text_of(table->columns[i].name),
                                     table->columns[i].type, error));
    bool is_same = own->column_count == table->column_count;
    for (size_t i = 0; is_same && i < own->column_count; i++)
        is_same = strcmp(own->columns[i].name, table->columns[i].name) == 0;
    return is_same ? SPF_OK
                   : SPF_FAIL(error, SPF_ERR_USAGE, "tables with different columns cannot join");
}

spf_status spf_spool_add_table(spf_spool *spool, const spf_table *table, spf_error *error)
{
    SPF_TRY(spf_spool_match_columns(spool, table, error));
    spool->table.strings = table->strings;
    spf_cell cells[SPF_MAX_COLUMNS];
    for (size_t row = 0; spf_table_next_row(table, &row, cells);)
        spf_spool_add_row(spool, cells);
    spool->table.strings = NULL;
    return spf_store_status(spool->table.store, error);
}
