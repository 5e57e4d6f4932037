#include "io/text_file.h"

#include "io/unwrap.h"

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

/* Only an archive has such damage. */
static void ignore_damage(void *context, const char *name, const char *cause)
{
    (void)context, (void)name, (void)cause;
}

spf_status spf_read_text_file(const char *path, const char *what, spf_text_reader *read,
                              void *context, spf_error *error)
{
    spf_input *input;
    SPF_TRY(spf_input_open(path, &input, error));
    visit self = {.read = read, .context = context, .what = what};
    spf_unwrap_visitor visitor = {.context = &self, .stream = read_stream, .damage = ignore_damage};
    spf_status status = spf_unwrap(input, &visitor, error);
    if (status == SPF_OK && !self.was_read)
        status = refuse_archive(&self, input, error);
    spf_input_close(input);
    return status;
}
