/* Getting a capture ready for the Perfetto UI, without converting one that it reads natively. */
#include "spanfold/serve.h"

#include "api/load.h"
#include "api/target.h"
#include "base/temporary.h"
#include "io/unwrap.h"
#include "readers/reader.h"

typedef struct unwrapping {
    const spf_registry *registry;
    const spf_input *file;
    spf_output *output;
    spf_perfetto_form *form;
} unwrapping;

spf_status spf_temporary_file(int *file, spf_error *error)
{
    *file = spf_open_temporary_file();
    return *file < 0 ? spf_fail_system(error, spf_temporary_folder()) : SPF_OK;
}

static spf_status copy_stream(spf_input *input, spf_output *output, spf_error *error)
{
    for (spf_text bytes; (bytes = spf_input_peek(input, SPF_PROBE_SIZE)).length;) {
        SPF_TRY(spf_output_write(output, bytes, error));
        spf_input_skip(input, bytes.length);
    }
    return spf_input_status(input, error);
}

/* SPF_ERR_CLOSED ends the walk at the first stream. */
static spf_status examine(void *context, spf_input *input, bool is_member, spf_error *error)
{
    const unwrapping *self = context;
    spf_text head = spf_peek_head(input);
    if (!is_member && head.length && spf_is_perfetto(self->registry, head)) {
        *self->form = input == self->file ? SPF_PLAIN_PERFETTO : SPF_UNWRAPPED_PERFETTO;
        if (*self->form == SPF_UNWRAPPED_PERFETTO)
            SPF_TRY(copy_stream(input, self->output, error));
    }
    return SPF_FAIL(error, SPF_ERR_CLOSED, "no more is wanted");
}

spf_status spf_unwrap_perfetto(const char *path, const spf_registry *registry, spf_target *target,
                               spf_perfetto_form *form, spf_error *error)
{
    spf_input *input;
    SPF_TRY(spf_input_open(path, &input, error));
    *form = SPF_NOT_PERFETTO;
    unwrapping self = {registry, input, target->output, form};
    spf_status status =
        spf_unwrap(input, &(spf_unwrap_visitor){.context = &self, .stream = examine}, error);
    spf_input_close(input);
    return status == SPF_ERR_CLOSED ? SPF_OK : status;
}
