/* CSV as RFC 4180 has it. */
#include "base/csv.h"
#include "model/json_text.h"
#include "writers/table/rows.h"
#include "writers/writer.h"

#define NEEDS_QUOTES (SPF_HAS_CONTROL | SPF_HAS_QUOTE | SPF_HAS_COMMA)

static char *put_doubling_quotes(char *at, spf_text text)
{
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        at[0] = c;
        at[1] = '"';
        at += 1 + (c == '"');
    }
    return at;
}

/*
 * A semicolon is quoted too: many spreadsheets split on it, and would run what follows.
 * So is a leading space, which some trim.
 */
static inline char *put_field(char *at, spf_text text, unsigned traits)
{
    bool is_quoted =
        traits & (NEEDS_QUOTES | SPF_HAS_SEMICOLON) || (text.length && text.data[0] == ' ');
    *at = '"';
    at += is_quoted;
    *at = '\'';
    at += spf_csv_starts_formula(text);
    at = traits & SPF_HAS_QUOTE ? put_doubling_quotes(at, text) : spf_put_text(at, text);
    *at = '"';
    return at + is_quoted;
}

static spf_cell args_as_text(spf_row *row, spf_args args)
{
    row->scratch.length = 0;
    spf_json_add_args(&row->scratch, args, row->table->strings);
    return (spf_cell){.kind = SPF_CELL_TEXT,
                      .traits = args ? SPF_HAS_QUOTE : 0,
                      .text = spf_buffer_text(&row->scratch)};
}

static void format_row(spf_row *row, spf_buffer *out)
{
    size_t count = row->table->column_count;
    size_t fixed_room = count * (SPF_NUMBER_ROOM + 1) + 2;
    char *at = spf_buffer_reserve(out, fixed_room);
    for (spf_cell *cell = row->cells; at && cell < row->cells + count; cell++) {
        if (cell->kind == SPF_CELL_ARGS)
            *cell = args_as_text(row, cell->args);
        if (cell->kind == SPF_CELL_INTEGER) {
            at = spf_put_int(at, cell->integer);
        } else if (cell->kind == SPF_CELL_TEXT) {
            spf_buffer_advance(out, at);
            at = spf_buffer_reserve(out, cell->text.length * 2 + fixed_room);
            if (!at)
                return;
            at = put_field(at, cell->text, cell->traits);
        } else if (cell->kind == SPF_CELL_REAL) {
            at = spf_put_real(at, cell->real);
        }
        *at++ = ',';
    }
    if (at)
        spf_buffer_advance(out, spf_put_text(at - 1, SPF_TEXT("\r\n")));
}

static spf_status write_csv(const spf_table *table, spf_output *output, spf_error *error)
{
    spf_row names = {.table = table};
    for (size_t i = 0; i < table->column_count; i++)
        names.cells[i] = spf_string_cell(table->columns[i].name);
    spf_buffer header = {0};
    if (!table->is_continuation)
        format_row(&names, &header);
    SPF_TRY(spf_write_and_free(&header, output, error));
    return spf_write_rows(table, format_row, NULL, output, error);
}

const spf_writer spf_csv_writer = {
    .name = "csv",
    .description = "Comma-separated values with a header, for spreadsheets and data frames",
    .extensions = ".csv",
    .write_table = write_csv,
};
