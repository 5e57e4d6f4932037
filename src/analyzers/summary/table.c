/* Matches rows by their keys, and lays out each metric's spread or its outliers. */
#include <math.h>

#include "analyzers/summary/spread.h"
#include "analyzers/summary/summary.h"
#include "base/number.h"
#include "base/stored_sort.h"
#include "base/varint.h"

#define FILES_NAMED 5

typedef struct tally {
    double sum;
    uint64_t count;
} tally;

typedef struct summarizing {
    const spf_summary *summary;
    const spf_table *source;
    spf_time_shower *show_time;
    spf_column_list keys;
    spf_column_list metrics;
    spf_spool *result;

    spf_interner groups; /* each is its keys, with their lengths before them */
    spf_rows last_rows;  /* by group; rows count from 1 here */
    spf_rows rows_before;
    SPF_ARRAY(spf_keyed) order; /* the values are groups */
    spf_buffer text;

    /* For the group at hand. */
    SPF_ARRAY(uint32_t) place_of_file; /* in `files`, from 1 */
    SPF_ARRAY(uint32_t) files;
    SPF_ARRAY(tally) tallies; /* by place, and then metric */
    SPF_ARRAY(spf_file_value) values;
    spf_cell cells[SPF_MAX_COLUMNS];
    char rooms[SPF_MAX_COLUMNS][SPF_SHOWN_TIME_ROOM];
} summarizing;

static const unsigned percents[] = {0, 25, 50, 75, 90, 95, 99, 100};

static const spf_column spread_columns[] = {
    {"metric", SPF_COLUMN_TEXT},        {"files", SPF_COLUMN_INTEGER},
    {"mean", SPF_COLUMN_REAL},          {"min", SPF_COLUMN_REAL},
    {"p25", SPF_COLUMN_REAL},           {"p50", SPF_COLUMN_REAL},
    {"p75", SPF_COLUMN_REAL},           {"p90", SPF_COLUMN_REAL},
    {"p95", SPF_COLUMN_REAL},           {"p99", SPF_COLUMN_REAL},
    {"max", SPF_COLUMN_REAL},           {"outliers", SPF_COLUMN_INTEGER},
    {"outlier_files", SPF_COLUMN_TEXT}, {0},
};

static const spf_column outlier_columns[] = {
    {"metric", SPF_COLUMN_TEXT}, {"value", SPF_COLUMN_REAL},
    {"p50", SPF_COLUMN_REAL},    {"change_percent", SPF_COLUMN_PERCENT},
    {"file", SPF_COLUMN_TEXT},   {0},
};

static spf_text text_in(const spf_cell *cell)
{
    return cell->kind == SPF_CELL_TEXT ? cell->text : SPF_TEXT("");
}

static bool link_row(summarizing *self, const spf_cell *cells, size_t row)
{
    self->text.length = 0;
    for (size_t i = 0; i < self->keys.count; i++) {
        spf_text key = text_in(&cells[self->keys.items[i]]);
        char *at = spf_buffer_reserve(&self->text, SPF_VARINT_ROOM + key.length);
        if (!at)
            return false;
        spf_buffer_advance(&self->text, spf_put_text(spf_put_varint(at, key.length), key));
    }
    uint32_t group = spf_intern(&self->groups, spf_buffer_text(&self->text));
    while (self->last_rows.count <= group) {
        size_t *added = SPF_APPEND(size_t, &self->last_rows);
        if (!added)
            return false;
        *added = 0;
    }
    size_t *last = SPF_ROW(size_t, &self->last_rows, group);
    size_t *before = SPF_APPEND(size_t, &self->rows_before);
    if (!before || (!*last && !SPF_PUSH(self->order, (spf_keyed){0, group})))
        return false;
    *before = *last;
    *last = row;
    return true;
}

static spf_text take_key(const char **at)
{
    size_t length = spf_take_varint(at);
    *at += length;
    return (spf_text){*at - length, length};
}

/* Whole numbers go by value, and before text. */
static int compare_keys(spf_text a, spf_text b)
{
    int64_t left = 0;
    int64_t right = 0;
    bool is_left_whole = spf_parse_int(a, &left);
    if (is_left_whole != spf_parse_int(b, &right))
        return is_left_whole ? -1 : 1;
    if (is_left_whole && left != right)
        return left < right ? -1 : 1;
    return spf_text_compare(a, b);
}

static int compare_groups(const void *left, const void *right, void *context)
{
    const summarizing *self = context;
    const char *a =
        spf_pool_get(self->groups.pool, (uint32_t)((const spf_keyed *)left)->value)->data;
    const char *b =
        spf_pool_get(self->groups.pool, (uint32_t)((const spf_keyed *)right)->value)->data;
    int order = 0;
    for (size_t i = 0; !order && i < self->keys.count; i++)
        order = compare_keys(take_key(&a), take_key(&b));
    return order;
}

static bool tally_row(summarizing *self, const spf_cell *cells)
{
    uint32_t file = (uint32_t)cells[0].integer;
    uint32_t *place = &self->place_of_file.items[file];
    size_t width = self->metrics.count;
    if (!*place) {
        if (!SPF_PUSH(self->files, file) || !SPF_EXTEND(self->tallies, self->files.count * width))
            return false;
        *place = (uint32_t)self->files.count;
    }
    for (size_t i = 0; i < width; i++) {
        size_t column = self->metrics.items[i];
        double number;
        spf_summary_number(&self->source->columns[column], text_in(&cells[column]), &number);
        tally *total = &self->tallies.items[(*place - 1) * width + i];
        total->sum += isnan(number) ? 0 : number;
        total->count += isnan(number) ? 0 : 1;
    }
    return true;
}

static bool tally_group(summarizing *self, uint32_t group)
{
    for (size_t i = 0; i < self->files.count; i++)
        self->place_of_file.items[self->files.items[i]] = 0;
    self->files.count = self->tallies.count = 0;
    for (size_t row = *SPF_ROW(size_t, &self->last_rows, group); row;
         row = *SPF_ROW(size_t, &self->rows_before, row - 1)) {
        spf_cell cells[SPF_MAX_COLUMNS];
        self->source->read_row(self->source, row - 1, cells);
        if (!tally_row(self, cells))
            return false;
    }
    return SPF_RESERVE(self->values, self->files.count);
}

static void put_keys(summarizing *self, uint32_t group)
{
    const char *at = spf_pool_get(self->groups.pool, group)->data;
    for (size_t i = 0; i < self->keys.count; i++) {
        spf_text key = take_key(&at);
        char *room = self->rooms[i];
        int64_t id = 0;
        bool is_id = self->summary->roles[self->keys.items[i]] != SPF_SUMMARY_KEY &&
                     spf_parse_int(key, &id) &&
                     spf_text_equals(key, spf_text_between(room, spf_put_int(room, id)));
        self->cells[i] = key.length ? spf_text_cell(key) : SPF_EMPTY_CELL;
        if (is_id)
            self->cells[i] = spf_integer_cell(id);
    }
}

/* Returns the cell after it. Times are rounded to the nanosecond. */
static spf_cell *put_figure(summarizing *self, spf_cell *cell, double figure, bool is_time)
{
    char *room = self->rooms[cell - self->cells];
    if (!(fabs(figure) < 0x1p63) || (!is_time && floor(figure) < figure))
        *cell = spf_real_cell(figure);
    else if (is_time && self->show_time)
        *cell = spf_text_cell(spf_text_between(room, self->show_time(room, llround(figure))));
    else
        *cell = spf_integer_cell(llround(figure));
    return cell + 1;
}

static void add_spread(summarizing *self, spf_cell *cell, const spf_spread *spread, bool is_time)
{
    *cell++ = spf_integer_cell((int64_t)spread->count);
    cell = put_figure(self, cell, spread->mean, is_time);
    for (size_t i = 0; i < SPF_COUNT(percents); i++)
        cell = put_figure(self, cell, spf_spread_percentile(spread, percents[i]), is_time);
    size_t outliers = spread->low + spread->count - spread->high;
    *cell++ = spf_integer_cell((int64_t)outliers);
    self->text.length = 0;
    size_t taken[2] = {0};
    for (size_t i = 0; i < outliers && i <= FILES_NAMED; i++)
        spf_buffer_printf(&self->text, "%s%s", i ? ", " : "",
                          i < FILES_NAMED ? spf_next_outlier(spread, taken)->file->data : "...");
    *cell = outliers ? spf_text_cell(spf_buffer_text(&self->text)) : SPF_EMPTY_CELL;
    spf_spool_add_row(self->result, self->cells);
}

static void add_outliers(summarizing *self, spf_cell *first, const spf_spread *spread, bool is_time)
{
    size_t taken[2] = {0};
    for (const spf_file_value *outlier; (outlier = spf_next_outlier(spread, taken));) {
        spf_cell *cell = put_figure(self, first, outlier->value, is_time);
        cell = put_figure(self, cell, spread->median, is_time);
        double change = 100 * (outlier->value - spread->median) / fabs(spread->median);
        *cell++ = isfinite(change) ? spf_real_cell(change) : SPF_EMPTY_CELL;
        *cell = spf_text_cell(spf_string_text(outlier->file));
        spf_spool_add_row(self->result, self->cells);
    }
}

/* A difference that clocks or counting alone can make. */
static double resolution_of(const summarizing *self, size_t column)
{
    spf_column_type type = self->source->columns[column].type;
    if (type == SPF_COLUMN_DURATION)
        return 1000;
    return type == SPF_COLUMN_PERCENT || !self->summary->has_fraction[column] ? 1 : 0;
}

static void add_metric(summarizing *self, size_t metric)
{
    size_t count = 0;
    for (size_t i = 0; i < self->files.count; i++) {
        tally total = self->tallies.items[i * self->metrics.count + metric];
        if (total.count)
            self->values.items[count++] =
                (spf_file_value){total.sum / (double)total.count,
                                 spf_pool_get(self->summary->files.pool, self->files.items[i])};
    }
    if (!count)
        return;
    size_t column = self->metrics.items[metric];
    const spf_column *heading = &self->source->columns[column];
    spf_spread spread = spf_spread_of(self->values.items, count, resolution_of(self, column));
    spf_cell *cell = &self->cells[self->keys.count];
    *cell++ = spf_text_cell(self->show_time && heading->type == SPF_COLUMN_DURATION
                                ? spf_column_title(heading)
                                : spf_text_of(heading->name));
    (self->summary->options.lists_outliers ? add_outliers : add_spread)(
        self, cell, &spread, heading->type == SPF_COLUMN_DURATION);
}

static bool add_rows(summarizing *self)
{
    spf_cell cells[SPF_MAX_COLUMNS];
    for (size_t row = 0; spf_table_next_row(self->source, &row, cells);)
        if (!link_row(self, cells, row))
            return false;
    if (!spf_sort_stored(self->order.store, self->order.items, self->order.count,
                         (spf_ordering){compare_groups, self}) ||
        !SPF_EXTEND(self->place_of_file, self->summary->files.pool->count))
        return false;
    for (size_t i = 0; i < self->order.count; i++) {
        uint32_t group = (uint32_t)self->order.items[i].value;
        if (!tally_group(self, group))
            return false;
        put_keys(self, group);
        for (size_t metric = 0; metric < self->metrics.count; metric++)
            add_metric(self, metric);
    }
    return !self->text.failed;
}

static spf_status add_columns(summarizing *self, spf_error *error)
{
    for (size_t i = 0; i < self->keys.count; i++)
        SPF_TRY(spf_spool_add_column(self->result,
                                     spf_text_of(self->source->columns[self->keys.items[i]].name),
                                     SPF_COLUMN_TEXT, error));
    const spf_column *own =
        self->summary->options.lists_outliers ? outlier_columns : spread_columns;
    for (; own->name; own++)
        SPF_TRY(spf_spool_add_column(self->result, spf_text_of(own->name), own->type, error));
    return SPF_OK;
}

static spf_status fill(summarizing *self, spf_error *error)
{
    SPF_TRY(spf_summary_choose(self->summary, &self->keys, &self->metrics, error));
    uint64_t memory = self->summary->options.memory / 4 + 1;
    spf_store *store = self->last_rows.store = self->rows_before.store = spf_store_create(memory);
    self->order.store = self->tallies.store = store;
    spf_pool *groups = store ? spf_pool_create(store, false) : NULL;
    if (!groups)
        return spf_fail_memory(error);
    spf_interner_start(&self->groups, groups);
    self->result = spf_spool_create(memory);
    if (!self->result)
        return spf_fail_memory(error);
    SPF_TRY(add_columns(self, error));
    if (!add_rows(self))
        spf_store_fail_memory(store);
    SPF_TRY(spf_store_status(store, error));
    return spf_store_status(self->result->table.store, error);
}

spf_status spf_summarize(const spf_summary *summary, spf_time_shower *show_time, spf_table **table,
                         spf_error *error)
{
    summarizing *self = calloc(1, sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    self->summary = summary;
    self->source = &summary->rows->table;
    self->show_time = show_time;
    spf_status status = fill(self, error);
    if (status == SPF_OK)
        *table = &self->result->table;
    else
        spf_spool_free(self->result);
    SPF_FREE(self->order);
    SPF_FREE(self->place_of_file);
    SPF_FREE(self->files);
    SPF_FREE(self->tallies);
    SPF_FREE(self->values);
    spf_buffer_free(&self->text);
    spf_rows_free(&self->last_rows);
    spf_rows_free(&self->rows_before);
    spf_pool_destroy(self->groups.pool);
    spf_store_destroy(self->last_rows.store);
    free(self);
    return status;
}

spf_status spf_summary_result(const spf_summary *summary, spf_table **table, spf_error *error)
{
    return spf_summarize(summary, NULL, table, error);
}
