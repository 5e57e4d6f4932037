#include "base/csv.h"

#include <inttypes.h>

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static bool is_at_cell_end(spf_text rest, char separator)
{
    return !rest.length || rest.data[0] == separator || is_line_end(rest.data[0]);
}

static spf_text without_spaces(spf_text text, char separator)
{
    while (!is_at_cell_end(text, separator) && spf_is_space(text.data[0]))
        text = spf_text_after(text, 1);
    return text;
}

/* What is between the quotes. Those within are still doubled. */
static spf_csv_result take_quoted(spf_text *rest, char separator, spf_text *cell)
{
    const char *start = rest->data;
    do {
        const char *quote = memchr(rest->data, '"', rest->length);
        if (!quote)
            return SPF_CSV_OPEN_QUOTE;
        *cell = spf_text_between(start, quote);
        *rest = spf_text_between(quote + 1, spf_text_end(*rest));
    } while (spf_take_prefix(rest, SPF_TEXT("\"")));
    *rest = without_spaces(*rest, separator);
    return is_at_cell_end(*rest, separator) ? SPF_CSV_ROW : SPF_CSV_TEXT_AFTER_QUOTE;
}

static spf_text take_bare(spf_text *rest, char separator)
{
    const char *start = rest->data;
    while (!is_at_cell_end(*rest, separator))
        *rest = spf_text_after(*rest, 1);
    return spf_text_between(start, rest->data);
}

static void take_line_end(spf_text *rest)
{
    spf_take_prefix(rest, SPF_TEXT("\r"));
    spf_take_prefix(rest, SPF_TEXT("\n"));
}

/* Counts the lines within the row's quoted cells, and copies out those with doubled quotes. */
static bool unquote(spf_csv *csv, spf_text row)
{
    char *out = spf_buffer_reserve(&csv->unquoted, row.length);
    for (size_t i = 0; out && i < csv->cells.count; i++) {
        spf_text cell = csv->cells.items[i];
        if (cell.data == row.data || cell.data[-1] != '"')
            continue;
        const char *start = out;
        for (size_t at = 0; at < cell.length; at += cell.data[at] == '"' ? 2 : 1) {
            *out++ = cell.data[at];
            csv->lines_taken += cell.data[at] == '\n';
        }
        if (out != start + cell.length)
            csv->cells.items[i] = spf_text_between(start, out);
    }
    return out != NULL;
}

static spf_csv_result take_any_row(spf_csv *csv)
{
    spf_text rest = csv->rest;
    bool has_quotes = false;
    csv->line = csv->lines_taken + 1;
    spf_take_prefix(&rest, SPF_TEXT("\xEF\xBB\xBF")); /* where files were joined */
    do {
        spf_text cell;
        rest = csv->keeps_spaces ? rest : without_spaces(rest, csv->separator);
        if (spf_take_prefix(&rest, SPF_TEXT("\""))) {
            spf_csv_result result = take_quoted(&rest, csv->separator, &cell);
            if (result != SPF_CSV_ROW)
                return result;
            has_quotes = true;
        } else {
            cell = take_bare(&rest, csv->separator);
            cell = csv->keeps_spaces ? cell : spf_trim_end(cell);
        }
        if (csv->cells.count == (csv->is_fixed ? csv->cells.capacity : SPF_CSV_MAX_CELLS))
            return SPF_CSV_TOO_WIDE;
        if (!SPF_PUSH(csv->cells, cell))
            return SPF_CSV_NO_MEMORY;
        csv->filled = spf_trim_end(cell).length ? csv->cells.count : csv->filled;
    } while (spf_take_prefix(&rest, (spf_text){&csv->separator, 1}));
    if (has_quotes && !csv->is_fixed && !unquote(csv, spf_text_between(csv->rest.data, rest.data)))
        return SPF_CSV_NO_MEMORY;
    take_line_end(&rest);
    csv->rest = rest;
    csv->lines_taken++;
    return SPF_CSV_ROW;
}

spf_csv_result spf_csv_take_row(spf_csv *csv)
{
    for (csv->filled = 0; !csv->filled;) {
        csv->cells.count = 0;
        if (!csv->rest.length)
            return SPF_CSV_END;
        spf_csv_result result = take_any_row(csv);
        if (result != SPF_CSV_ROW)
            return result;
    }
    return SPF_CSV_ROW;
}

/* A lone heading gets the semicolon, as its rows may have decimal commas. */
static spf_csv_result try_header(spf_csv *csv, spf_text line, spf_csv_header_test *test,
                                 void *context)
{
    uint64_t lines_above = csv->lines_taken;
    spf_csv_result result = SPF_CSV_END;
    for (const char *separator = ";\t|,;"; *separator && result == SPF_CSV_END; separator++) {
        if (separator[1] && !memchr(line.data, *separator, line.length))
            continue;
        csv->rest = line;
        csv->separator = *separator;
        result = spf_csv_take_row(csv);
        csv->lines_taken = lines_above;
        if (result != SPF_CSV_NO_MEMORY && (result != SPF_CSV_ROW || !test(context, csv)))
            result = SPF_CSV_END;
    }
    return result;
}

spf_csv_result spf_csv_take_header(spf_csv *csv, spf_csv_header_test *test, void *context)
{
    spf_csv_result result = SPF_CSV_END;
    for (int above = 0;
         csv->rest.length && result == SPF_CSV_END && above <= SPF_CSV_MAX_LINES_ABOVE;) {
        spf_text rest = csv->rest;
        spf_text line = take_bare(&rest, '\n');
        above += spf_trim(line).length > 0;
        result = try_header(csv, line, test, context);
        take_line_end(&rest);
        csv->rest = rest;
        csv->lines_taken++;
    }
    return result;
}

size_t spf_csv_find_column(const spf_csv *csv, const char *heading, size_t from)
{
    for (size_t column = from; column < csv->filled; column++)
        if (spf_is_word(spf_trim(csv->cells.items[column]), heading))
            return column;
    return SPF_CSV_NO_COLUMN;
}

spf_status spf_csv_status(const spf_csv *csv, spf_csv_result result, const char *name,
                          spf_error *error)
{
    if (result == SPF_CSV_ROW || result == SPF_CSV_END)
        return SPF_OK;
    if (result == SPF_CSV_NO_MEMORY)
        return spf_fail_memory(error);
    if (result == SPF_CSV_TOO_WIDE)
        return SPF_FAIL(error, SPF_ERR_LIMIT,
                        "%s:%" PRIu64 ": a row has more cells than the limit of %zu", name,
                        csv->line, SPF_CSV_MAX_CELLS);
    return SPF_FAIL(error, SPF_ERR_FORMAT, "%s:%" PRIu64 ": %s", name, csv->line,
                    result == SPF_CSV_OPEN_QUOTE
                        ? "a quote is never closed"
                        : "text follows a closing quote; write \"\" for a quote");
}

void spf_csv_free(spf_csv *csv)
{
    SPF_FREE(csv->cells);
    spf_buffer_free(&csv->unquoted);
}

spf_text spf_csv_without_guard(spf_text cell)
{
    spf_text rest = cell;
    return spf_take_prefix(&rest, SPF_TEXT("'")) && spf_csv_starts_formula(rest) ? rest : cell;
}

static spf_text take_digits(spf_text *text)
{
    spf_text digits = {text->data, 0};
    while (digits.length < text->length && spf_is_digit(text->data[digits.length]))
        digits.length++;
    *text = spf_text_after(*text, digits.length);
    return digits;
}

/* What parts the thousands of a number, given what follows its first digits. Empty for nothing. */
static spf_text group_mark(spf_text rest, bool is_whole)
{
    static const spf_text marks[] = {
        SPF_LITERAL(","),
        SPF_LITERAL("."),
        SPF_LITERAL(" "),
        SPF_LITERAL("'"),
        SPF_LITERAL("\xC2\xA0"),
        SPF_LITERAL("\xE2\x80\xAF"),
        SPF_LITERAL("\xE2\x80\x99"),
    };
    for (size_t i = 0; i < SPF_COUNT(marks); i++) {
        if (!spf_take_prefix(&rest, marks[i]))
            continue;
        bool is_group = take_digits(&rest).length == 3;
        bool may_be_decimal = i < 2;
        if (may_be_decimal)
            is_group &= rest.length ? rest.data[0] == ',' || rest.data[0] == '.' : is_whole;
        return is_group ? marks[i] : SPF_TEXT("");
    }
    return SPF_TEXT("");
}

spf_text spf_csv_plain_number(spf_text cell, bool is_whole, char room[SPF_NUMBER_ROOM])
{
    spf_text rest = cell;
    spf_take_prefix(&rest, SPF_TEXT("-"));
    spf_text lead = take_digits(&rest);
    if (!lead.length || cell.length > SPF_NUMBER_ROOM)
        return cell;
    char *end = spf_put_text(room, spf_text_between(cell.data, rest.data));
    bool may_be_grouped = lead.length <= 3 && lead.data[0] != '0';
    spf_text mark = may_be_grouped ? group_mark(rest, is_whole) : SPF_TEXT("");
    while (mark.length && spf_take_prefix(&rest, mark)) {
        spf_text group = take_digits(&rest);
        if (group.length != 3)
            return cell;
        end = spf_put_text(end, group);
    }
    if (spf_take_prefix(&rest, SPF_TEXT(",")))
        *end++ = '.';
    return spf_text_between(room, spf_put_text(end, rest));
}
