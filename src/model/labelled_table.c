#include "model/labelled_table.h"

static bool read_row(const spf_table *table, size_t row, spf_cell *cells)
{
    const spf_labelled_table *self = (const spf_labelled_table *)table;
    const spf_table *original = self->original;
    cells[0] = self->label;
    return original->read_row(original, row, cells + table->column_count - original->column_count);
}

spf_status spf_label_table(spf_labelled_table *labelled, const spf_table *table, const char *label,
                           spf_error *error)
{
    *labelled = (spf_labelled_table){*table, table, spf_string_cell(label)};
    labelled->table.unordered = NULL;
    spf_table *made = &labelled->table;
    made->read_row = read_row;
    made->prefetch_row = NULL;
    if (!label)
        return SPF_OK;
    if (table->column_count == SPF_MAX_COLUMNS)
        return SPF_FAIL(error, SPF_ERR_LIMIT, "a table of %d columns has no room for `file`",
                        SPF_MAX_COLUMNS);
    made->columns[0] = (spf_column){"file", SPF_COLUMN_TEXT};
    made->column_count = 1;
    spf_table_add_columns(made, table->columns, table->column_count);
    for (size_t i = 1; i < made->column_count; i++)
        if (strcmp(made->columns[i].name, "file") == 0)
            made->columns[i].name = "own_file";
    return SPF_OK;
}
