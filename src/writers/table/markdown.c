/* GitHub's Markdown tables, for review comments. */
#include "writers/table/readable.h"
#include "writers/table/rows.h"
#include "writers/writer.h"

#define WIDEST_CELL ((size_t)200) /* longer text loses its middle */

static size_t leading_run(spf_text text, char c)
{
    size_t length = 0;
    while (length < text.length && text.data[length] == c)
        length++;
    return length;
}

/* The shortest run of backticks that the text lacks: parsers ignore a very long fence. */
static size_t fence_length(spf_text text)
{
    uint64_t taken = 1;
    while (text.length) {
        size_t run = leading_run(text, '`');
        taken |= run < 63 ? (uint64_t)1 << run : 0;
        text = spf_text_after(text, SPF_MAX(run, 1));
    }
    return (size_t)__builtin_ctzll(~taken);
}

static void add_repeated(spf_buffer *out, char c, size_t count)
{
    while (count-- > 0)
        spf_buffer_add_char(out, c);
}

/* Parsers differ on whether a backslash escapes a backslash, so a bar gets an odd number. */
static void add_with_bars_escaped(spf_buffer *out, spf_text text)
{
    size_t backslashes = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '|')
            add_repeated(out, '\\', 1 + backslashes % 2);
        backslashes = text.data[i] == '\\' ? backslashes + 1 : 0;
        spf_buffer_add_char(out, text.data[i]);
    }
}

static bool needs_padding(char edge)
{
    return edge == '`' || edge == ' ';
}

/* Escapes do not stop a forge from linking addresses, mentions and issues. A code span does. */
static void add_code_span(spf_buffer *out, spf_text text)
{
    size_t fence = fence_length(text);
    size_t padding = needs_padding(text.data[0]) || needs_padding(text.data[text.length - 1]);
    add_repeated(out, '`', fence);
    add_repeated(out, ' ', padding);
    add_with_bars_escaped(out, text);
    add_repeated(out, ' ', padding);
    add_repeated(out, '`', fence);
}

static void add_cell(spf_buffer *out, spf_row *row, size_t column, bool is_plain)
{
    spf_render_cell(row, column, WIDEST_CELL);
    spf_text text = spf_buffer_text(&row->scratch);
    spf_buffer_add(out, SPF_TEXT("| "));
    if (is_plain)
        spf_buffer_add(out, text);
    else if (text.length)
        add_code_span(out, text);
    spf_buffer_add_char(out, ' ');
}

static void format_row(spf_row *row, spf_buffer *out)
{
    for (size_t i = 0; i < row->table->column_count; i++)
        add_cell(out, row, i,
                 row->cells[i].kind != SPF_CELL_TEXT && row->cells[i].kind != SPF_CELL_ARGS);
    spf_buffer_add(out, SPF_TEXT("|\n"));
}

/* Unlike a name that holds the user's own text, such as "arg:KEY". */
static bool is_our_own(const char *name)
{
    return name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")] == '\0';
}

static spf_status write_markdown(const spf_table *table, spf_output *output, spf_error *error)
{
    spf_buffer header = {0};
    spf_row headings = {.table = table};
    for (size_t i = 0; i < table->column_count; i++) {
        headings.cells[i] = spf_text_cell(spf_column_title(&table->columns[i]));
        add_cell(&header, &headings, i, is_our_own(table->columns[i].name));
    }
    spf_buffer_add(&header, SPF_TEXT("|\n"));
    for (size_t i = 0; i < table->column_count; i++)
        spf_buffer_printf(&header, spf_is_flush_left(&table->columns[i]) ? "|---" : "|--:");
    spf_buffer_add(&header, SPF_TEXT("|\n"));
    header.failed |= headings.scratch.failed;
    spf_buffer_free(&headings.scratch);
    SPF_TRY(spf_write_and_free(&header, output, error));
    return spf_write_rows(table, format_row, NULL, output, error);
}

const spf_writer spf_markdown_writer = {
    .name = "markdown",
    .description = "A table for a review comment, with rounded, readable units",
    .extensions = ".md .markdown",
    .write_table = write_markdown,
};
