#include "io/text_file.h"

#include <inttypes.h>

#include "io/unwrap.h"

#define ROW_LIMIT ((size_t)64 << 20)

typedef struct visit {
    spf_text_reader *read;
    void *context;
    const char *what;
    bool was_read;
} visit;

static spf_status refuse_archive(const visit *self, const spf_input *input, spf_error *error)
{
    return SPF_FAIL(error, SPF_ERR_FORMAT, "%s: expected %s, not a workbook or archive",
                    spf_input_name(input), self->what);
}

static spf_status read_stream(void *context, spf_input *input, bool is_member, spf_error *error)
{
    visit *self = context;
    if (is_member)
        return refuse_archive(self, input, error);
    self->was_read = true;
    spf_status status = self->read(self->context, input, error);
    /* An early end is the cause of whatever the reader made of it. */
    SPF_TRY(spf_input_status(input, error));
    if (spf_input_damage(input))
        return SPF_FAIL(error, SPF_ERR_FORMAT, "%s: %s", spf_input_name(input),
                        spf_input_damage(input));
    return status;
}

spf_status spf_read_text(spf_input *input, const char *what, spf_text_reader *read, void *context,
                         spf_error *error)
{
    visit self = {.read = read, .context = context, .what = what};
    spf_unwrap_visitor visitor = {.context = &self, .stream = read_stream};
    spf_status status = spf_unwrap(input, &visitor, error);
    if (status == SPF_OK && !self.was_read)
        status = refuse_archive(&self, input, error);
    return status;
}

spf_status spf_read_text_file(const char *path, const char *what, spf_text_reader *read,
                              void *context, spf_error *error)
{
    spf_input *input;
    SPF_TRY(spf_input_open(path, &input, error));
    spf_status status = spf_read_text(input, what, read, context, error);
    spf_input_close(input);
    return status;
}

/* A row that reaches the end of the text in view may go on, so it is taken again from more. */
spf_status spf_read_csv_row(spf_input *input, spf_csv *csv, bool *has_row, spf_error *error)
{
    uint64_t lines_before = csv->lines_taken;
    for (size_t wanted = 1;;) {
        spf_text view = csv->rest = spf_input_peek(input, wanted);
        csv->lines_taken = lines_before;
        spf_csv_result result = spf_csv_take_row(csv);
        bool may_go_on =
            view.length >= wanted && (result == SPF_CSV_OPEN_QUOTE || !csv->rest.length);
        size_t length = view.length - (may_go_on ? 0 : csv->rest.length);
        if (length > ROW_LIMIT)
            return SPF_FAIL(error, SPF_ERR_LIMIT,
                            "%s:%" PRIu64 ": a row is longer than the limit of %zu MB",
                            spf_input_name(input), csv->line, ROW_LIMIT >> 20);
        if (!may_go_on) {
            *has_row = result == SPF_CSV_ROW;
            spf_input_skip(input, length);
            return spf_csv_status(csv, result, spf_input_name(input), error);
        }
        wanted = 2 * view.length;
    }
}
