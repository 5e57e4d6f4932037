#include "analyzers/sorted_table.h"

#include <math.h>

#include "base/stored_sort.h"

#define ROWS_PER_STAGE ((size_t)6) /* they take about as long to format as a cache miss lasts */

typedef struct sorted_table {
    spf_table table;
    spf_table *unsorted;
    spf_keyed *rows; /* each value is a row of the unsorted table */
} sorted_table;

spf_status spf_find_column(const spf_table *table, const char *name, size_t *column,
                           spf_error *error)
{
    spf_buffer choices = {0};
    for (*column = 0; *column < table->column_count; ++*column) {
        const spf_column *candidate = &table->columns[*column];
        spf_text title = spf_column_title(candidate);
        if (strcmp(name, candidate->name) == 0 || spf_text_equals(spf_text_of(name), title))
            break;
        spf_buffer_printf(&choices, "%s%.*s", *column ? ", " : "", SPF_TEXT_ARGS(title));
    }
    spf_status status = SPF_OK;
    if (*column == table->column_count)
        status = SPF_FAIL(error, SPF_ERR_USAGE, "there is no column '%s'; the columns are %.*s",
                          name, SPF_TEXT_ARGS(spf_buffer_text(&choices)));
    spf_buffer_free(&choices);
    return status;
}

static bool sort_by_integer(sorted_table *self, spf_row_order order)
{
    const spf_table *table = self->unsorted;
    size_t count = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        spf_store_touch(table->store, row);
        spf_cell cells[SPF_MAX_COLUMNS];
        if (!table->read_row(table, row, cells))
            continue;
        const spf_cell *cell = &cells[order.column];
        int64_t key = INT64_MAX;
        if (cell->kind == SPF_CELL_INTEGER)
            key = order.is_descending ? ~cell->integer : cell->integer;
        self->rows[count++] = (spf_keyed){key, row};
    }
    self->table.row_count = count;
    return spf_sort_stored(table->store, self->rows, count, SPF_BY_KEY);
}

typedef struct comparing {
    const spf_cell *cells; /* by row */
    int direction;
    spf_store *store;
} comparing;

/* Numbers come before text, and what has no order comes last. */
static int class_of(const spf_cell *cell)
{
    if (cell->kind == SPF_CELL_INTEGER || (cell->kind == SPF_CELL_REAL && !isnan(cell->real)))
        return 0;
    return cell->kind == SPF_CELL_TEXT ? 1 : 2;
}

static int compare_numbers(const spf_cell *a, const spf_cell *b)
{
    long double left = a->kind == SPF_CELL_REAL ? (long double)a->real : (long double)a->integer;
    long double right = b->kind == SPF_CELL_REAL ? (long double)b->real : (long double)b->integer;
    return (left > right) - (left < right);
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const comparing *self = context;
    uint64_t left_row = ((const spf_keyed *)left)->value;
    uint64_t right_row = ((const spf_keyed *)right)->value;
    spf_store_touch(self->store, left_row + right_row);
    const spf_cell *a = &self->cells[left_row];
    const spf_cell *b = &self->cells[right_row];
    int order = class_of(a) - class_of(b);
    if (order == 0 && class_of(a) < 2)
        order = self->direction * (a->kind == SPF_CELL_TEXT ? spf_text_compare(a->text, b->text)
                                                            : compare_numbers(a, b));
    return order ? order : (left_row > right_row) - (left_row < right_row);
}

static bool sort_by_comparison(sorted_table *self, spf_row_order order)
{
    const spf_table *table = self->unsorted;
    spf_cell *column = SPF_ALLOCATE(spf_cell, table->store, table->row_count);
    if (!column)
        return false;
    size_t count = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        spf_store_touch(table->store, row);
        spf_cell cells[SPF_MAX_COLUMNS];
        if (table->read_row(table, row, cells)) {
            column[row] = cells[order.column];
            self->rows[count++].value = row;
        }
    }
    self->table.row_count = count;
    comparing context = {column, order.is_descending ? -1 : 1, table->store};
    bool is_sorted =
        spf_sort_stored(table->store, self->rows, count, (spf_ordering){compare_rows, &context});
    spf_store_free(table->store, column);
    return is_sorted;
}

static bool read_sorted_row(const spf_table *table, size_t row, spf_cell *cells)
{
    const sorted_table *self = (const sorted_table *)table;
    const spf_table *unsorted = self->unsorted;
    spf_store_touch(table->store, row);
    bool prefetches = unsorted->prefetch_row && !spf_store_is_paging(table->store);
    for (unsigned stage = 0; prefetches && stage < SPF_PREFETCH_STAGES; stage++) {
        size_t ahead = row + (SPF_PREFETCH_STAGES - stage) * ROWS_PER_STAGE;
        if (ahead < table->row_count)
            unsorted->prefetch_row(unsorted, self->rows[ahead].value, stage);
    }
    return unsorted->read_row(unsorted, self->rows[row].value, cells);
}

static void release_sorted(spf_table *table)
{
    sorted_table *self = (sorted_table *)table;
    spf_table_free(self->unsorted);
    spf_store_free(table->store, self->rows);
}

spf_status spf_sort_table(spf_table **table, spf_row_order order, spf_error *error)
{
    sorted_table *self = malloc(sizeof *self);
    if (!self) {
        spf_table_free(*table);
        return spf_fail_memory(error);
    }
    *self = (sorted_table){**table, *table,
                           SPF_ALLOCATE(spf_keyed, (*table)->store, (*table)->row_count)};
    self->table.read_row = read_sorted_row;
    self->table.prefetch_row = NULL;
    self->table.release = release_sorted;
    spf_column_type type = self->table.columns[order.column].type;
    bool is_whole =
        type == SPF_COLUMN_INTEGER || type == SPF_COLUMN_DURATION || type == SPF_COLUMN_TIME;
    if (!self->rows || !(is_whole ? sort_by_integer : sort_by_comparison)(self, order)) {
        spf_table_free(&self->table);
        return spf_fail_memory(error);
    }
    if (order.top)
        self->table.row_count = SPF_MIN(self->table.row_count, order.top);
    *table = &self->table;
    return SPF_OK;
}
