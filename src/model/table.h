/* The result table that analyzers yield and table writers take. */
#ifndef SPF_MODEL_TABLE_H
#define SPF_MODEL_TABLE_H

#include "model/args.h"
#include "spanfold/table.h"

#define SPF_MAX_COLUMNS 40
#define SPF_PREFETCH_STAGES 3

/* Its name without the unit, for people, to whom cells show their own. */
spf_text spf_column_title(const spf_column *column);

typedef enum spf_cell_kind {
    SPF_CELL_EMPTY, /* unknown: nothing in CSV, null in JSON */
    SPF_CELL_INTEGER,
    SPF_CELL_REAL,
    SPF_CELL_TEXT, /* valid UTF-8 */
    SPF_CELL_ARGS,
} spf_cell_kind;

typedef struct spf_cell {
    spf_cell_kind kind;
    unsigned traits; /* of the text */
    union {
        int64_t integer;
        double real;
        spf_text text;
        spf_args args;
    };
} spf_cell;

/*
 * Cells are made a member at a time. From an initialiser that leaves part of the union to be
 * zeroed, GCC builds each on the stack and stalls to copy it, which doubles the cost of a row.
 */
static inline spf_cell spf_cell_of_kind(spf_cell_kind kind)
{
    spf_cell cell;
    cell.kind = kind;
    cell.traits = 0;
    cell.text.data = NULL;
    cell.text.length = 0;
    return cell;
}

#define SPF_EMPTY_CELL spf_cell_of_kind(SPF_CELL_EMPTY)

static inline spf_cell spf_integer_cell(int64_t value)
{
    spf_cell cell = spf_cell_of_kind(SPF_CELL_INTEGER);
    cell.integer = value;
    return cell;
}

/* Empty if the value is the one that stands for none, such as SPF_OPEN or SPF_NO_ID. */
static inline spf_cell spf_integer_cell_unless(int64_t value, int64_t none)
{
    spf_cell cell = spf_cell_of_kind(value == none ? SPF_CELL_EMPTY : SPF_CELL_INTEGER);
    cell.integer = value;
    return cell;
}

static inline spf_cell spf_real_cell(double value)
{
    spf_cell cell = spf_cell_of_kind(SPF_CELL_REAL);
    cell.real = value;
    return cell;
}

static inline spf_cell spf_text_cell(spf_text text)
{
    return (spf_cell){.kind = SPF_CELL_TEXT, .traits = spf_traits_of(text), .text = text};
}

/* Empty for NULL or "". */
static inline spf_cell spf_string_cell(const char *string)
{
    return string && *string ? spf_text_cell(spf_text_of(string)) : SPF_EMPTY_CELL;
}

/* Empty for name 0. */
static inline spf_cell spf_name_cell(const spf_pool *strings, spf_name name)
{
    const spf_string *string = spf_pool_get(strings, name);
    return (spf_cell){.kind = name ? SPF_CELL_TEXT : SPF_CELL_EMPTY,
                      .traits = string->traits,
                      .text = spf_string_text(string)};
}

static inline spf_cell spf_args_cell(spf_args args)
{
    spf_cell cell = spf_cell_of_kind(SPF_CELL_ARGS);
    cell.args = args;
    return cell;
}

#define SPF_ARG_CELL_ROOM ((size_t)32)

/* A number where one can hold the value, or else text, which may lie in `room`. Bytes are empty. */
spf_cell spf_arg_cell(const spf_arg *arg, char room[SPF_ARG_CELL_ROOM]);

/* A table with state of its own is a struct from malloc that has this as its first member. */
struct spf_table {
    spf_column columns[SPF_MAX_COLUMNS];
    size_t column_count;
    size_t row_count; /* with those that read_row leaves out */
    /*
     * Fills a cell for each column, or returns false for a row that is left out. Threads call it
     * at once, for rows in any order. Text lasts as long as the table.
     */
    bool (*read_row)(const spf_table *table, size_t row, spf_cell *cells);
    /*
     * May be NULL. Warns of a row that will be read out of order, once for each stage below
     * SPF_PREFETCH_STAGES. A stage may follow the pointers that the one before it asked for.
     */
    void (*prefetch_row)(const spf_table *table, size_t row, unsigned stage);
    /* May be NULL. The same rows in an order that is quicker to read. A copy must clear it. */
    const spf_table *unordered;
    void (*release)(spf_table *table); /* frees all but the struct itself; may be NULL */
    const spf_pool *strings;           /* for cells of args */
    spf_store *store;                  /* if rows come from one, so that writers can relieve it */
    bool is_continuation;              /* of one that was written just before, with the header */
};

/* Reads the rows in order, from *row = 0, and lets go of those that it paged in. */
static inline bool spf_table_next_row(const spf_table *table, size_t *row, spf_cell *cells)
{
    const size_t rows_per_relief = 4096; /* about a segment of the widest rows */
    do {
        if (*row == table->row_count)
            return false;
        if (table->store && *row % rows_per_relief == 0)
            spf_store_relieve(table->store);
    } while (!table->read_row(table, (*row)++, cells));
    return true;
}

static inline void spf_table_add_columns(spf_table *table, const spf_column *columns, size_t count)
{
    memcpy(table->columns + table->column_count, columns, count * sizeof *columns);
    table->column_count += count;
}

/* Builds a small table that holds its own cells. It starts as {.columns, .column_count}. */
typedef struct spf_table_builder {
    const spf_column *columns; /* copied at the end, but not their names */
    size_t column_count;
    SPF_ARRAY(spf_cell) cells;
    spf_buffer text;
    bool failed;
} spf_table_builder;

/* A cell for each column. Text is copied, and repaired to valid UTF-8. */
void spf_table_add_row(spf_table_builder *builder, const spf_cell *cells);

/* Reports any failure of the calls before it. The builder is used up either way. */
spf_status spf_table_finish(spf_table_builder *builder, spf_table **table, spf_error *error);

typedef enum spf_section_layout {
    SPF_SECTION_TABLE,
    SPF_SECTION_RECORD, /* one row, shown as a line for each column */
    SPF_SECTION_LIST,   /* rows too long for a line, each shown as a record */
} spf_section_layout;

typedef struct spf_section {
    const char *name;
    spf_section_layout layout;
    spf_table *table;
    /* These shorten the section for people. Programs get all of it. */
    size_t rows_shown; /* 0 for all */
    bool cuts_last_column;
} spf_section;

/* Tables that make one document. It starts as all zero, and owns them. */
typedef SPF_ARRAY(spf_section) spf_report;

/* Finishes the builder, and adds its table to the report. */
spf_status spf_report_add(spf_report *report, const char *name, spf_section_layout layout,
                          spf_table_builder *builder, spf_error *error);
void spf_report_free(spf_report *report);

#endif
