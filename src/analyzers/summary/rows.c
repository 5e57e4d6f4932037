/* Gathering rows, and telling their keys from their figures. */
#include <math.h>

#include "analyzers/cells.h"
#include "analyzers/sorted_table.h"
#include "analyzers/summary/summary.h"
#include "base/budget.h"
#include "base/csv.h"
#include "base/sized.h"
#include "base/utf8.h"

static bool is_among(spf_text name, const char *words)
{
    for (spf_text rest = spf_text_of(words); rest.length;)
        if (spf_text_equals(name, spf_take_word(&rest)))
            return true;
    return false;
}

static spf_column_type type_of(spf_text name)
{
    if (spf_ends_with(name, SPF_TEXT("_ns")))
        return SPF_COLUMN_DURATION;
    if (is_among(name, "count samples frames"))
        return SPF_COLUMN_INTEGER;
    return spf_ends_with(name, SPF_TEXT("_percent")) ? SPF_COLUMN_PERCENT : SPF_COLUMN_REAL;
}

static spf_summary_role role_of(spf_text name)
{
    if (is_among(name, "name category process thread track layer phase region counter unit "
                       "dataset source cause kind"))
        return SPF_SUMMARY_KEY;
    if (is_among(name, "run pid tid cpu state hitch") || spf_starts_with(name, SPF_TEXT("arg:")))
        return SPF_SUMMARY_ID;
    if (is_among(name, "ts_ns start_ns end_ns depth args format standing basis jank pipelines "
                       "hashes uncertain"))
        return SPF_SUMMARY_DETAIL;
    return type_of(name) == SPF_COLUMN_REAL ? SPF_SUMMARY_OPEN : SPF_SUMMARY_METRIC;
}

spf_status spf_summary_create(const spf_summary_options *options, spf_summary **summary,
                              spf_error *error)
{
    spf_summary_options own;
    SPF_TRY(SPF_ADOPT(&own, options, error));
    own.memory = spf_memory_budget(own.memory);
    spf_summary *self = calloc(1, sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    self->options = own;
    self->rows = spf_spool_create(own.memory / 2 + 1);
    spf_pool *files = self->rows ? spf_pool_create(self->rows->table.store, true) : NULL;
    if (files)
        spf_interner_start(&self->files, files);
    if (!files || spf_spool_add_column(self->rows, SPF_TEXT("file"), SPF_COLUMN_INTEGER, error)) {
        spf_summary_free(self);
        return spf_fail_memory(error);
    }
    self->roles[0] = SPF_SUMMARY_DETAIL;
    *summary = self;
    return SPF_OK;
}

void spf_summary_free(spf_summary *summary)
{
    if (!summary)
        return;
    spf_pool_destroy(summary->files.pool);
    spf_spool_free(summary->rows);
    SPF_FREE(summary->tables);
    spf_buffer_free(&summary->scratch);
    free(summary);
}

/* 0 if there is none, as that is the file's. */
static size_t find_column(const spf_summary *self, spf_text name)
{
    size_t column = self->rows->table.column_count - 1;
    while (column && !spf_text_equals(name, spf_text_of(self->rows->table.columns[column].name)))
        column--;
    return column;
}

/* An arg's key keeps its letter case. */
static spf_text in_lower_case(spf_text heading, spf_buffer *room)
{
    char *lower = spf_buffer_reserve(room, heading.length * 3);
    size_t length = lower ? spf_utf8_repair(heading, lower) : 0;
    for (size_t i = 0; i < length && lower[i] != ':'; i++)
        if (lower[i] >= 'A' && lower[i] <= 'Z')
            lower[i] += 'a' - 'A';
    return lower ? (spf_text){lower, length} : SPF_TEXT("");
}

spf_status spf_summary_add_heading(spf_summary *summary, spf_summary_source *source,
                                   spf_text heading, spf_error *error)
{
    spf_text name = in_lower_case(spf_csv_without_guard(spf_trim(heading)), &summary->scratch);
    if (summary->scratch.failed)
        return spf_fail_memory(error);
    size_t column = find_column(summary, name);
    if (!column && !spf_text_equals(name, SPF_TEXT("file"))) {
        column = summary->rows->table.column_count;
        SPF_TRY(spf_spool_add_column(summary->rows, name, type_of(name), error));
        /* Data frames save their row numbers under no heading. */
        summary->roles[column] = name.length ? role_of(name) : SPF_SUMMARY_DETAIL;
    }
    if (source->count == SPF_MAX_COLUMNS)
        return SPF_FAIL(error, SPF_ERR_LIMIT, "a table has at most %d columns", SPF_MAX_COLUMNS);
    source->columns[source->count++] = column;
    return SPF_OK;
}

bool spf_summary_number(const spf_column *column, spf_text cell, double *number)
{
    int64_t whole;
    *number = NAN;
    if (spf_parse_int(cell, &whole)) {
        *number = (double)whole;
        return true;
    }
    cell = spf_trim(cell);
    if (!cell.length || is_among(cell, "nan -nan inf -inf"))
        return true;
    char room[SPF_NUMBER_ROOM];
    bool is_whole = column->type == SPF_COLUMN_DURATION || column->type == SPF_COLUMN_INTEGER;
    double real;
    if (!spf_parse_real(spf_csv_plain_number(cell, is_whole, room), &real))
        return false;
    *number = isfinite(real) ? real : NAN;
    return true;
}

static spf_status check_figure(spf_summary *self, size_t column, spf_text cell, spf_error *error)
{
    const spf_column *heading = &self->rows->table.columns[column];
    double number;
    if (spf_summary_number(heading, cell, &number))
        self->has_fraction[column] |= floor(number) < number;
    else if (self->roles[column] == SPF_SUMMARY_OPEN)
        self->roles[column] = SPF_SUMMARY_KEY;
    else
        return SPF_FAIL(error, SPF_ERR_FORMAT, "%s is '%.*s', which is no number", heading->name,
                        SPF_TEXT_ARGS(cell));
    return SPF_OK;
}

/* The same name from two machines may be two captures, and from one it would count twice. */
static spf_status claim_file(spf_summary *self, uint32_t file, const char *table, spf_error *error)
{
    if (!SPF_EXTEND(self->tables, (size_t)file + 1))
        return spf_fail_memory(error);
    const char **holder = &self->tables.items[file];
    if (*holder && *holder != table)
        return SPF_FAIL(error, SPF_ERR_FORMAT, "the file '%s' is in %s too",
                        spf_pool_get(self->files.pool, file)->data, *holder);
    *holder = table;
    return SPF_OK;
}

spf_status spf_summary_add_row(spf_summary *summary, const spf_summary_source *source,
                               const spf_text *cells, spf_error *error)
{
    spf_cell row[SPF_MAX_COLUMNS];
    for (size_t i = 0; i < summary->rows->table.column_count; i++)
        row[i] = SPF_EMPTY_CELL;
    spf_text file = spf_text_of(source->file);
    for (size_t i = 0; i < source->count; i++) {
        size_t column = source->columns[i];
        spf_text cell = spf_csv_without_guard(cells[i]);
        spf_summary_role role = summary->roles[column];
        if (role == SPF_SUMMARY_OPEN || role == SPF_SUMMARY_METRIC)
            SPF_TRY(check_figure(summary, column, cell, error));
        if (column == 0)
            file = cell;
        row[column].kind = SPF_CELL_TEXT;
        row[column].text = cell;
    }
    uint32_t number = spf_intern(&summary->files, file);
    if (source->table)
        SPF_TRY(claim_file(summary, number, source->table, error));
    row[0] = spf_integer_cell(number);
    spf_spool_add_row(summary->rows, row);
    return spf_store_status(summary->rows->table.store, error);
}

spf_status spf_summary_add(spf_summary *summary, const spf_table *table, const char *file,
                           spf_error *error)
{
    spf_summary_source source = {.file = file ? file : ""};
    for (size_t i = 0; i < table->column_count; i++)
        SPF_TRY(
            spf_summary_add_heading(summary, &source, spf_text_of(table->columns[i].name), error));
    spf_cell cells[SPF_MAX_COLUMNS];
    for (size_t row = 0; spf_table_next_row(table, &row, cells);) {
        char rooms[SPF_MAX_COLUMNS][SPF_NUMBER_ROOM];
        spf_text texts[SPF_MAX_COLUMNS];
        for (size_t i = 0; i < source.count; i++)
            texts[i] = spf_cell_text(&cells[i], rooms[i]);
        SPF_TRY(spf_summary_add_row(summary, &source, texts, error));
    }
    return SPF_OK;
}

static bool is_listed(const spf_column_list *list, size_t column)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == column)
            return true;
    return false;
}

static spf_status list_named(const spf_summary *self, const char *names, spf_column_list *list,
                             spf_error *error)
{
    for (spf_text rest = spf_text_of(names); rest.length;) {
        spf_text given = spf_trim(spf_take_until(&rest, ','));
        char name[256];
        *spf_put_text(name, (spf_text){given.data, SPF_MIN(given.length, sizeof name - 1)}) = '\0';
        size_t column = find_column(self, given);
        if (!column)
            SPF_TRY(spf_find_column(&self->rows->table, name, &column, error));
        if (!column)
            return SPF_FAIL(error, SPF_ERR_USAGE, "a summary is across files, so `file` is no key");
        if (!is_listed(list, column))
            list->items[list->count++] = column;
    }
    return SPF_OK;
}

/* Ids, and the names of runs, differ from one capture to the next: another column serves better. */
static bool is_outdone(const spf_summary *self, size_t column)
{
    static const char *const pairs[][2] = {{"pid", "process"}, {"tid", "thread"}, {"name", "run"}};
    for (size_t i = 0; i < SPF_COUNT(pairs); i++)
        if (strcmp(self->rows->table.columns[column].name, pairs[i][0]) == 0)
            return find_column(self, spf_text_of(pairs[i][1])) != 0;
    return false;
}

spf_status spf_summary_choose(const spf_summary *summary, spf_column_list *keys,
                              spf_column_list *metrics, spf_error *error)
{
    const spf_summary_options *options = &summary->options;
    SPF_TRY(list_named(summary, options->keys ? options->keys : "", keys, error));
    SPF_TRY(list_named(summary, options->metrics ? options->metrics : "", metrics, error));
    for (size_t i = 1; i < summary->rows->table.column_count; i++) {
        spf_summary_role role = summary->roles[i];
        bool is_figure = role == SPF_SUMMARY_OPEN || role == SPF_SUMMARY_METRIC;
        if (role == SPF_SUMMARY_KEY && is_listed(metrics, i))
            return SPF_FAIL(error, SPF_ERR_USAGE, "the column '%s' holds text, so it is no metric",
                            summary->rows->table.columns[i].name);
        if (is_listed(keys, i) || is_listed(metrics, i) || role == SPF_SUMMARY_DETAIL)
            continue;
        if (is_figure && !options->metrics)
            metrics->items[metrics->count++] = i;
        if (!is_figure && !options->keys && !is_outdone(summary, i))
            keys->items[keys->count++] = i;
    }
    return metrics->count ? SPF_OK
                          : SPF_FAIL(error, SPF_ERR_FORMAT, "the table has no column of figures");
}
