/* A target's life: its format is chosen, its file is opened, and it is committed or abandoned. */
#include "api/target.h"

#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/registry.h"
#include "base/pipeline.h"
#include "base/sized.h"
#include "writers/table/report.h"

static bool can_write(const spf_writer *writer, unsigned contents)
{
    return ((contents & SPF_CONTENT_TRACE) && writer->write_trace) ||
           ((contents & SPF_CONTENT_TABLE) && writer->write_table) ||
           ((contents & SPF_CONTENT_PICTURE) && spf_picture_of(writer)) ||
           ((contents & SPF_CONTENT_REPORT) && spf_can_write_report(writer));
}

static bool has_extension(spf_text name, spf_text extension)
{
    return name.length >= extension.length && strncasecmp(spf_text_end(name) - extension.length,
                                                          extension.data, extension.length) == 0;
}

static bool take_extension(spf_text *name, spf_text extension)
{
    bool has_it = has_extension(*name, extension);
    name->length -= has_it ? extension.length : 0;
    return has_it;
}

static spf_compression take_compression(spf_text *name)
{
    if (take_extension(name, SPF_TEXT(".gz")))
        return SPF_COMPRESS_GZIP;
    return take_extension(name, SPF_TEXT(".zst")) ? SPF_COMPRESS_ZSTD : SPF_COMPRESS_NONE;
}

static bool claims_name(const spf_writer *writer, spf_text name)
{
    spf_text extensions = spf_text_of(writer->extensions ? writer->extensions : "");
    while (extensions.length)
        if (has_extension(name, spf_take_word(&extensions)))
            return true;
    return false;
}

/* Writers of traces come first in the registry, so they win a shared extension. */
static const spf_writer *find_writer(const spf_target_options *options, spf_text name)
{
    const char *format = options->format;
    if (!format && !(options->contents & SPF_CONTENT_TRACE) && !spf_contains(name, SPF_TEXT(".")))
        format = spf_text_writer.name;
    const spf_writer *writer;
    for (size_t i = 0; (writer = spf_registry_writer(options->registry, i)); i++)
        if (can_write(writer, options->contents) &&
            (format ? strcmp(format, writer->name) == 0 : claims_name(writer, name)))
            break;
    return writer;
}

static spf_status fail_no_writer(const spf_target_options *options, spf_error *error)
{
    spf_buffer names = {0};
    const spf_writer *writer;
    for (size_t i = 0; (writer = spf_registry_writer(options->registry, i)); i++)
        if (can_write(writer, options->contents))
            spf_buffer_printf(&names, "%s%s", names.length ? ", " : "", writer->name);
    spf_text list = spf_buffer_text(&names);
    if (options->format)
        spf_set_error(error, SPF_ERR_USAGE, "cannot write this as '%s'; the choices are %.*s",
                      options->format, SPF_TEXT_ARGS(list));
    else
        spf_set_error(error, SPF_ERR_USAGE,
                      "the name '%s' picks no format for this output; give --to with one of %.*s",
                      options->path, SPF_TEXT_ARGS(list));
    spf_buffer_free(&names);
    return SPF_ERR_USAGE;
}

bool spf_is_regular_file(const char *path, int standard_stream, struct stat *file)
{
    int result = strcmp(path, "-") == 0 ? fstat(standard_stream, file) : stat(path, file);
    return result == 0 && S_ISREG(file->st_mode);
}

spf_status spf_refuse_input(const char *path, spf_error *error)
{
    return SPF_FAIL(error, SPF_ERR_USAGE, "refusing to write over the input '%s'", path);
}

spf_status spf_protect_inputs(const spf_target_options *options, spf_error *error)
{
    struct stat output;
    if (!spf_is_regular_file(options->path, STDOUT_FILENO, &output))
        return SPF_OK;
    for (size_t i = 0; i < options->input_count; i++) {
        struct stat input;
        if (spf_is_regular_file(options->inputs[i], STDIN_FILENO, &input) &&
            input.st_dev == output.st_dev && input.st_ino == output.st_ino)
            return spf_refuse_input(options->inputs[i], error);
    }
    return SPF_OK;
}

spf_status spf_target_choose(const spf_target_options *options, const spf_writer **writer,
                             spf_error *error)
{
    spf_text name = spf_text_of(basename(options->path));
    take_compression(&name);
    *writer = find_writer(options, name);
    return *writer ? SPF_OK : fail_no_writer(options, error);
}

spf_status spf_target_gather(spf_spool *rows, spf_target **target, spf_error *error)
{
    static const spf_writer gatherer = {.name = "rows"};
    spf_target made = {.writer = &gatherer, .rows = rows};
    SPF_TRY(spf_output_open_refusing("an output that inputs share takes only tables", &made.output,
                                     error));
    *target = malloc(sizeof made);
    if (!*target) {
        spf_output_abandon(made.output);
        return spf_fail_memory(error);
    }
    **target = made;
    return SPF_OK;
}

spf_status spf_target_open(const spf_target_options *options, spf_target **target, spf_error *error)
{
    spf_target_options own;
    SPF_TRY(SPF_ADOPT_TARGET(&own, options, error));
    options = &own;
    spf_text name = spf_text_of(basename(options->path));
    spf_compression compression = take_compression(&name);
    SPF_TRY(spf_protect_inputs(options, error));
    const spf_writer *writer;
    SPF_TRY(spf_target_choose(options, &writer, error));

    spf_target *opened = calloc(1, sizeof *opened);
    if (!opened)
        return spf_fail_memory(error);
    opened->writer = writer;
    spf_status status = spf_output_open(options->path, compression,
                                        spf_thread_count(options->threads), &opened->output, error);
    if (status != SPF_OK) {
        free(opened);
        return status;
    }
    spf_output_watch(opened->output, options->progress, options->watcher);
    bool is_binary = compression != SPF_COMPRESS_NONE || writer->is_binary;
    if (is_binary && spf_output_is_terminal(opened->output)) {
        spf_target_abandon(opened);
        return SPF_FAIL(error, SPF_ERR_USAGE,
                        "refusing to write binary data to a terminal; give -o FILE");
    }
    *target = opened;
    return SPF_OK;
}

const char *spf_target_format(const spf_target *target)
{
    return target->writer->name;
}

bool spf_target_takes_trace(const spf_target *target)
{
    return target->writer->write_trace != NULL;
}

unsigned spf_target_needs(const spf_target *target)
{
    return target->writer->needs;
}

spf_status spf_target_require(const spf_target *target, unsigned content, spf_error *error)
{
    if (can_write(target->writer, content))
        return SPF_OK;
    return SPF_FAIL(error, SPF_ERR_USAGE, "cannot write this as '%s'", target->writer->name);
}

spf_status spf_target_hold_back(spf_target *target, spf_error *error)
{
    return spf_output_hold_back(target->output, error);
}

spf_status spf_target_commit(spf_target *target, spf_error *error)
{
    spf_status status = spf_target_warn(target, error);
    if (status == SPF_OK) {
        status = spf_output_commit(target->output, error);
        target->output = NULL;
    }
    spf_target_abandon(target);
    return status;
}

void spf_target_abandon(spf_target *target)
{
    if (!target)
        return;
    spf_output_abandon(target->output);
    SPF_FREE(target->damage);
    free(target);
}
