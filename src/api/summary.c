/* Saved tables into a summary, and the summary to an output. */
#include "analyzers/summary/summary.h"

#include <inttypes.h>
#include <strings.h>

#include "api/target.h"
#include "base/csv.h"
#include "base/utf8.h"
#include "io/text_file.h"
#include "writers/table/readable.h"

#define HEAD ((size_t)256 << 10) /* the header is sought in this much */

typedef struct reading {
    spf_summary *summary;
    spf_summary_source source;
    spf_csv csv;
    spf_buffer first_headings; /* to know the header again, where tables were joined by `cat` */
} reading;

static bool is_header(void *context, const spf_csv *csv)
{
    (void)context;
    bool has_time = false;
    for (size_t i = 0; i < csv->filled; i++) {
        spf_text heading = spf_trim(csv->cells.items[i]);
        has_time |= heading.length > 3 && strncasecmp(spf_text_end(heading) - 3, "_ns", 3) == 0;
    }
    return csv->filled > 1 && (has_time || spf_csv_find_column(csv, "file", 0) < csv->filled ||
                               spf_csv_find_column(csv, "samples", 0) < csv->filled);
}

static spf_status take_header(reading *self, spf_error *error)
{
    self->source.count = 0;
    self->first_headings.length = 0;
    self->csv.keeps_spaces = true;
    for (size_t i = 0; i < self->csv.filled; i++) {
        spf_text heading = self->csv.cells.items[i];
        /* Spaces may be part of a name, unless the headings show them to be padding. */
        self->csv.keeps_spaces &= spf_trim(heading).length == heading.length;
        SPF_TRY(spf_summary_add_heading(self->summary, &self->source, heading, error));
        spf_buffer_add(&self->first_headings, i < 2 ? heading : SPF_TEXT(""));
    }
    return self->first_headings.failed ? spf_fail_memory(error) : SPF_OK;
}

/* As added under a table in a spreadsheet: such a word for the file, and no first key. */
static bool is_row_of_totals(const spf_csv *csv)
{
    static const char *const words[] = {"total", "grand total", "sum", "average", "mean"};
    bool has_word = false;
    for (size_t i = 0; i < SPF_COUNT(words); i++)
        has_word |= spf_is_word(spf_csv_cell(csv, 0), words[i]);
    return has_word && !spf_csv_cell(csv, 1).length;
}

static spf_status take_row(reading *self, spf_error *error)
{
    const spf_csv *csv = &self->csv;
    spf_text headings = spf_buffer_text(&self->first_headings);
    if (spf_take_prefix(&headings, spf_csv_cell(csv, 0)) &&
        spf_text_equals(headings, spf_csv_cell(csv, 1)) && is_header(NULL, csv))
        return take_header(self, error);
    if (self->source.columns[0] == 0 && is_row_of_totals(csv))
        return SPF_FAIL(error, SPF_ERR_FORMAT, "a row of totals would count as a file; delete it");
    if (csv->cells.count < self->source.count || csv->filled > self->source.count)
        return SPF_FAIL(error, SPF_ERR_FORMAT, "the row has %zu cells, but the header has %zu",
                        csv->cells.count, self->source.count);
    for (size_t i = 0; i < self->source.count; i++)
        if (spf_utf8_valid_length(csv->cells.items[i]) < csv->cells.items[i].length)
            return SPF_FAIL(error, SPF_ERR_FORMAT, "the text is not UTF-8; save it as CSV UTF-8");
    return spf_summary_add_row(self->summary, &self->source, csv->cells.items, error);
}

static spf_status place_fault(const reading *self, spf_status status, spf_error *error)
{
    if (status == SPF_OK)
        return SPF_OK;
    char cause[sizeof error->message];
    memcpy(cause, error->message, sizeof cause);
    return SPF_FAIL(error, status, "%s:%" PRIu64 ": %s", self->source.table, self->csv.line, cause);
}

static spf_status read_rows(reading *self, spf_input *input, spf_error *error)
{
    spf_csv *csv = &self->csv;
    spf_text head = csv->rest = spf_input_peek(input, HEAD);
    spf_csv_result result = spf_csv_take_header(csv, is_header, NULL);
    if (result == SPF_CSV_END)
        return SPF_FAIL(error, SPF_ERR_FORMAT,
                        "%s: not a CSV table with a `file` column, as --each writes",
                        self->source.table);
    SPF_TRY(spf_csv_status(csv, result, self->source.table, error));
    SPF_TRY(place_fault(self, take_header(self, error), error));
    spf_input_skip(input, head.length - csv->rest.length);
    for (;;) {
        bool has_row;
        SPF_TRY(spf_read_csv_row(input, csv, &has_row, error));
        if (!has_row)
            return SPF_OK;
        SPF_TRY(place_fault(self, take_row(self, error), error));
    }
}

static spf_status read_stream(void *context, spf_input *input, spf_error *error)
{
    reading self = {.summary = context, .csv.keeps_spaces = true};
    const char *name = spf_input_name(input);
    char *kept = spf_arena_take(&self.summary->rows->arena, strlen(name) + 1);
    if (!kept)
        return spf_store_status(self.summary->rows->table.store, error);
    self.source.file = self.source.table = memcpy(kept, name, strlen(name) + 1);
    spf_status status = read_rows(&self, input, error);
    spf_csv_free(&self.csv);
    spf_buffer_free(&self.first_headings);
    return status;
}

spf_status spf_summary_read(spf_summary *summary, const char *path, spf_error *error)
{
    return spf_read_text_file(path, "a table as CSV", read_stream, summary, error);
}

spf_status spf_write_summary(spf_target *target, const spf_summary *summary, spf_error *error)
{
    bool is_for_people =
        target->writer == &spf_text_writer || target->writer == &spf_markdown_writer;
    spf_table *table;
    SPF_TRY(spf_summarize(summary, is_for_people ? spf_put_duration : NULL, &table, error));
    spf_status status = spf_write_table(target, table, error);
    spf_table_free(table);
    return status;
}
