/* CSV as RFC 4180 has it, and as spreadsheets save it. */
#ifndef SPF_BASE_CSV_H
#define SPF_BASE_CSV_H

#include "base/buffer.h"
#include "base/number.h"

#define SPF_CSV_MAX_CELLS ((size_t)65536)
#define SPF_CSV_MAX_LINES_ABOVE 200
#define SPF_CSV_NO_COLUMN SIZE_MAX

/* Starts as all zero but for `rest`. */
typedef struct spf_csv {
    spf_text rest;
    char separator;
    bool keeps_spaces; /* at the ends of cells with no quotes */
    /* The caller gave `cells` its room, so nothing is allocated, and doubled quotes stay. */
    bool is_fixed;
    uint64_t lines_taken;
    uint64_t line; /* where the last row began, from 1 */
    /* The last row, without quotes or the spaces outside them. It lasts until the next is taken. */
    SPF_ARRAY(spf_text) cells;
    size_t filled; /* how many cells there are up to the last that is not empty */
    spf_buffer unquoted;
} spf_csv;

typedef enum spf_csv_result {
    SPF_CSV_ROW,
    SPF_CSV_END,
    SPF_CSV_OPEN_QUOTE,
    SPF_CSV_TEXT_AFTER_QUOTE,
    SPF_CSV_TOO_WIDE,
    SPF_CSV_NO_MEMORY,
} spf_csv_result;

/* The next row that has anything in it. After a fault, `rest` still starts with that row. */
spf_csv_result spf_csv_take_row(spf_csv *csv);

/* Whether the last row is the header that is sought. */
typedef bool spf_csv_header_test(void *context, const spf_csv *csv);

/*
 * Takes lines up to the first that passes the test when split at semicolons, tabs, bars or commas,
 * and keeps that separator. So it skips titles, and Excel's "sep=;". SPF_CSV_END if there is none.
 */
spf_csv_result spf_csv_take_header(spf_csv *csv, spf_csv_header_test *test, void *context);

/* The first cell of the last row, from `from` on, that is this heading in any letter case. */
size_t spf_csv_find_column(const spf_csv *csv, const char *heading, size_t from);

/* Empty if the last row has no such column. */
static inline spf_text spf_csv_cell(const spf_csv *csv, size_t column)
{
    return column < csv->cells.count ? csv->cells.items[column] : SPF_TEXT("");
}

/* SPF_OK for a row or the end; otherwise "name:line: the fault". */
spf_status spf_csv_status(const spf_csv *csv, spf_csv_result result, const char *name,
                          spf_error *error);
void spf_csv_free(spf_csv *csv);

/* Whether a spreadsheet would run it. Our own CSV puts a ' before such a cell. */
static inline bool spf_csv_starts_formula(spf_text text)
{
    static const bool starters[256] = {
        ['='] = true, ['+'] = true, ['-'] = true, ['@'] = true, ['\t'] = true, ['\r'] = true,
    };
    return text.length && starters[(uint8_t)text.data[0]];
}

spf_text spf_csv_without_guard(spf_text cell);

/*
 * Undoes a number format: "1.234,5" and "1 234.5" become "1234.5". A lone point or comma before
 * three digits parts thousands only if `is_whole`. What is no such number comes back as it is.
 */
spf_text spf_csv_plain_number(spf_text cell, bool is_whole, char room[SPF_NUMBER_ROOM]);

#endif
