#include "analyzers/sorted_table.h"
#include "analyzers/reordered_table.h"

#include <math.h>

#include "base/text_sort.h"

typedef struct sorting {
    const spf_table *unsorted;
    spf_keyed *rows; /* each value is a row of that table */
    size_t count;
} sorting;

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

static bool sort_by_integer(sorting *self, spf_row_order order)
{
    const spf_table *table = self->unsorted;
    size_t count = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        spf_store_touch(table->store);
        spf_cell cells[SPF_MAX_COLUMNS];
        if (!table->read_row(table, row, cells))
            continue;
        const spf_cell *cell = &cells[order.column];
        int64_t key = INT64_MAX;
        if (cell->kind == SPF_CELL_INTEGER)
            key = order.is_descending ? ~cell->integer : cell->integer;
        self->rows[count++] = (spf_keyed){key, row};
    }
    self->count = count;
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
    spf_store_touch(self->store);
    const spf_cell *a = &self->cells[left_row];
    const spf_cell *b = &self->cells[right_row];
    int order = class_of(a) - class_of(b);
    if (order == 0 && class_of(a) < 2)
        order = self->direction * (a->kind == SPF_CELL_TEXT ? spf_text_compare(a->text, b->text)
                                                            : compare_numbers(a, b));
    return order ? order : (left_row > right_row) - (left_row < right_row);
}

static spf_text text_in_row(const void *cells, uint64_t row)
{
    return ((const spf_cell *)cells)[row].text;
}

/* For a column with no numbers. */
static bool sort_by_text(sorting *self, const spf_cell *column, bool is_descending)
{
    spf_store *store = self->unsorted->store;
    size_t text_count = 0;
    for (size_t i = 0; i < self->count; i++) {
        spf_store_touch(store);
        self->rows[i].key = column[self->rows[i].value].kind != SPF_CELL_TEXT;
        text_count += !self->rows[i].key;
    }
    return (text_count == self->count ||
            spf_sort_stored(store, self->rows, self->count, SPF_BY_KEY)) &&
           spf_sort_by_text(store, self->rows, text_count,
                            (spf_text_ordering){text_in_row, column, is_descending});
}

static bool sort_by_comparison(sorting *self, spf_row_order order)
{
    const spf_table *table = self->unsorted;
    spf_cell *column = SPF_ALLOCATE(spf_cell, table->store, table->row_count);
    if (!column)
        return false;
    size_t count = 0;
    bool has_numbers = false;
    for (size_t row = 0; row < table->row_count; row++) {
        spf_store_touch(table->store);
        spf_cell cells[SPF_MAX_COLUMNS];
        if (table->read_row(table, row, cells)) {
            column[row] = cells[order.column];
            has_numbers |= class_of(&column[row]) == 0;
            self->rows[count++].value = row;
        }
    }
    self->count = count;
    comparing context = {column, order.is_descending ? -1 : 1, table->store};
    bool is_sorted = has_numbers ? spf_sort_stored(table->store, self->rows, count,
                                                   (spf_ordering){compare_rows, &context})
                                 : sort_by_text(self, column, order.is_descending);
    spf_store_free(table->store, column);
    return is_sorted;
}

spf_status spf_sort_table(spf_table **table, spf_row_order order, spf_error *error)
{
    spf_store *store = (*table)->store;
    sorting self = {*table, SPF_ALLOCATE(spf_keyed, store, (*table)->row_count), 0};
    spf_column_type type = (*table)->columns[order.column].type;
    bool is_whole =
        type == SPF_COLUMN_INTEGER || type == SPF_COLUMN_DURATION || type == SPF_COLUMN_TIME;
    if (self.rows && !(is_whole ? sort_by_integer : sort_by_comparison)(&self, order)) {
        spf_store_free(store, self.rows);
        self.rows = NULL;
    }
    return spf_reorder_table(table, self.rows,
                             order.top ? SPF_MIN(self.count, order.top) : self.count, error);
}
