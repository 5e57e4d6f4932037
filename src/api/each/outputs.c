#include "api/each/outputs.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "api/target.h"
#include "base/map.h"
#include "base/sized.h"

static bool is_folder(const char *path, struct stat *facts)
{
    return strcmp(path, "-") != 0 && stat(path, facts) == 0 && S_ISDIR(facts->st_mode);
}

static spf_status share(spf_outputs *self, spf_error *error)
{
    self->is_shared = true;
    if (self->options.contents & SPF_CONTENT_REPORT)
        self->options.contents = SPF_CONTENT_TABLE;
    const spf_writer *writer;
    spf_status status = spf_target_choose(&self->options, &writer, error);
    if (status == SPF_OK ? !writer->write_trace : !(self->options.contents & SPF_CONTENT_TRACE))
        return status;
    return SPF_FAIL(error, SPF_ERR_USAGE,
                    "a trace needs an output for each input: give -o 'out/{}.pftrace', or -o out/ "
                    "with --to");
}

static spf_status name_in_folder(spf_outputs *self, spf_text folder, spf_error *error)
{
    if (!self->options.format)
        return SPF_FAIL(error, SPF_ERR_USAGE,
                        "a folder picks no format; add --to, or give a name such as 'out/{}.json'");
    const spf_writer *writer;
    SPF_TRY(spf_target_choose(&self->options, &writer, error));
    spf_buffer_add(&self->before, folder);
    if (!spf_ends_with(folder, SPF_TEXT("/")))
        spf_buffer_add_char(&self->before, '/');
    spf_text extensions = spf_text_of(writer->extensions ? writer->extensions : "");
    spf_buffer_add(&self->after, spf_take_word(&extensions));
    if (!self->after.length)
        spf_buffer_printf(&self->after, ".%s", writer->name);
    return SPF_OK;
}

/* The format goes by what follows the braces, and never by an input's own extension. */
static spf_status name_by_pattern(spf_outputs *self, const char *braces, spf_error *error)
{
    if (strstr(braces + 2, "{}"))
        return SPF_FAIL(error, SPF_ERR_USAGE, "the output's name may hold {} only once");
    spf_buffer_add(&self->before, spf_text_between(self->options.path, braces));
    spf_buffer_add(&self->after, spf_text_of(braces + 2));
    const spf_writer *writer;
    SPF_TRY(spf_target_choose(&self->options, &writer, error));
    self->options.format = writer->name;
    return SPF_OK;
}

spf_status spf_outputs_start(spf_outputs *outputs, const spf_target_options *options,
                             spf_error *error)
{
    SPF_TRY(SPF_ADOPT_TARGET(&outputs->options, options, error));
    const char *path = outputs->options.path = outputs->options.path ? outputs->options.path : "-";
    const char *braces = strstr(path, "{}");
    struct stat facts;
    if (braces)
        SPF_TRY(name_by_pattern(outputs, braces, error));
    else if (spf_ends_with(spf_text_of(path), SPF_TEXT("/")) || is_folder(path, &facts))
        SPF_TRY(name_in_folder(outputs, spf_text_of(path), error));
    else
        return share(outputs, error);
    return outputs->before.failed || outputs->after.failed ? spf_fail_memory(error) : SPF_OK;
}

void spf_outputs_free(spf_outputs *outputs)
{
    spf_buffer_free(&outputs->before);
    spf_buffer_free(&outputs->after);
    spf_buffer_free(&outputs->base);
}

/* The real path of the start of `path` that is a folder's, with a slash. Empty, with errno. */
static spf_text real_folder(const char *path, size_t length, char real[PATH_MAX + 1])
{
    char folder[PATH_MAX];
    errno = ENAMETOOLONG;
    if (length + 2 > sizeof folder)
        return SPF_TEXT("");
    memcpy(spf_put_text(folder, (spf_text){path, length}), ".", 2);
    if (!realpath(folder, real))
        return SPF_TEXT("");
    char *end = strchr(real, '\0');
    *end = '/';
    return spf_text_between(real, end + (end[-1] != '/'));
}

/* The deepest folder that holds all that was named. Paths from it differ for different files. */
static spf_status find_base(spf_outputs *self, const spf_files *files, spf_error *error)
{
    spf_buffer *base = &self->base;
    for (size_t i = 0; i < spf_files_count(files) && !base->failed; i++) {
        const char *path = spf_files_at(files, i).path;
        if (strcmp(path, "-") == 0)
            return SPF_FAIL(error, SPF_ERR_USAGE, "standard input has no name to give an output");
        char room[PATH_MAX + 1];
        spf_text root = real_folder(path, spf_listed_at(files, i)->root_length, room);
        if (!base->length)
            spf_buffer_add(base, root);
        while (root.length && !spf_starts_with(root, spf_buffer_text(base)))
            base->length =
                (size_t)((char *)memrchr(base->data, '/', base->length - 1) - base->data) + 1;
    }
    return base->failed ? spf_fail_memory(error) : SPF_OK;
}

static spf_status name_output(const spf_outputs *self, const spf_listed *input, spf_buffer *path,
                              spf_error *error)
{
    char room[PATH_MAX + 1];
    spf_text root = real_folder(input->file.path, input->root_length, room);
    if (!root.length)
        return spf_fail_system(error, input->file.path);
    if (!spf_take_prefix(&root, spf_buffer_text(&self->base)))
        return SPF_FAIL(error, SPF_ERR_IO, "%s: its folder has moved", input->file.path);
    path->length = 0;
    spf_buffer_add(path, spf_buffer_text(&self->before));
    spf_buffer_add(path, root);
    spf_buffer_add(path, spf_text_of(input->file.path + input->root_length));
    spf_buffer_add(path, spf_buffer_text(&self->after));
    spf_buffer_add_char(path, '\0');
    return path->failed ? spf_fail_memory(error) : SPF_OK;
}

static spf_status note_if_there(void *taken, const char *path, spf_error *error)
{
    struct stat facts;
    bool is_there = spf_is_regular_file(path, STDOUT_FILENO, &facts);
    return !is_there || spf_map_set(taken, facts.st_dev, facts.st_ino, 1) ? SPF_OK
                                                                          : spf_fail_memory(error);
}

/* Lists the output's folder, unless that has been done. One that is not there has no parts. */
static spf_status survey_folder(spf_outputs *self, const char *path, spf_map *surveyed,
                                spf_error *error)
{
    char real[PATH_MAX + 1];
    real[real_folder(path, (size_t)(basename(path) - path), real).length] = '\0';
    struct stat facts;
    if (!is_folder(real, &facts) || spf_map_get(surveyed, facts.st_dev, facts.st_ino))
        return SPF_OK;
    if (!spf_survey_parts(real, &self->company.highest_earlier))
        return spf_fail_system(error, path);
    return spf_map_set(surveyed, facts.st_dev, facts.st_ino, 1) ? SPF_OK : spf_fail_memory(error);
}

static spf_status note_parts(spf_outputs *self, const char *path, spf_map *surveyed, spf_map *taken,
                             spf_error *error)
{
    SPF_TRY(survey_folder(self, path, surveyed, error));
    return spf_visit_parts(path, self->company.highest_earlier, note_if_there, taken, error);
}

/* The files that the outputs would replace. */
static spf_status find_replaced(spf_outputs *self, const spf_files *files, spf_map *taken,
                                spf_error *error)
{
    if (self->is_shared)
        return note_if_there(taken, self->options.path, error);
    spf_buffer path = {0};
    spf_map surveyed = {.store = taken->store};
    spf_status status = SPF_OK;
    for (size_t i = 0; status == SPF_OK && i < spf_files_count(files); i++) {
        status = name_output(self, spf_listed_at(files, i), &path, error);
        if (status == SPF_OK)
            status = self->split ? note_parts(self, path.data, &surveyed, taken, error)
                                 : note_if_there(taken, path.data, error);
        else if (status != SPF_ERR_MEMORY)
            status = SPF_OK; /* it is told in the file's turn */
    }
    spf_map_free(&surveyed);
    spf_buffer_free(&path);
    return status;
}

/* Whether it has no event, as a table from an earlier run has none. */
static bool is_no_capture(const spf_outputs *self, const char *path)
{
    spf_load_options options = {.size = sizeof options, .registry = self->options.registry};
    spf_trace *trace = NULL;
    spf_error failure;
    spf_status status = spf_trace_load(&path, 1, &options, &trace, &failure);
    spf_trace_free(trace);
    return status == SPF_ERR_FORMAT;
}

static spf_status drop_replaced(const spf_outputs *self, spf_files *files, const spf_map *taken,
                                spf_error *error)
{
    size_t kept = 0;
    for (size_t i = 0; i < spf_files_count(files); i++) {
        spf_listed input = *spf_listed_at(files, i);
        if (!spf_map_get(taken, input.device, input.inode))
            *spf_listed_at(files, kept++) = input;
        else if (!input.file.is_from_folder || !is_no_capture(self, input.file.path))
            return spf_refuse_input(input.file.path, error);
    }
    spf_rows_truncate(&files->entries, kept, sizeof(spf_listed));
    return SPF_OK;
}

static spf_status spare_list(const char *path, const spf_map *taken, spf_error *error)
{
    struct stat facts;
    bool is_taken = path && spf_is_regular_file(path, STDIN_FILENO, &facts) &&
                    spf_map_get(taken, facts.st_dev, facts.st_ino);
    return is_taken ? spf_refuse_input(path, error) : SPF_OK;
}

static spf_status spare_inputs(spf_outputs *self, const spf_files_options *options,
                               spf_files *files, spf_error *error)
{
    if (!self->is_shared)
        SPF_TRY(find_base(self, files, error));
    spf_map taken = {.store = files->names.store};
    spf_status status = find_replaced(self, files, &taken, error);
    if (status == SPF_OK)
        status = spare_list(options->list, &taken, error);
    if (status == SPF_OK)
        status = spare_list(options->labels, &taken, error);
    if (status == SPF_OK && taken.count)
        status = drop_replaced(self, files, &taken, error);
    spf_map_free(&taken);
    return status;
}

spf_status spf_outputs_list_inputs(spf_outputs *outputs, const spf_files_options *options,
                                   spf_files **files, spf_error *error)
{
    spf_text before = spf_buffer_text(&outputs->before);
    const char *slash = memrchr(before.data, '/', before.length);
    char real[PATH_MAX + 1];
    spf_text folder = real_folder(before.data, slash ? (size_t)(slash - before.data) + 1 : 0, real);
    real[folder.length] = '\0';
    struct stat facts;
    bool has_folder = !outputs->is_shared && is_folder(real, &facts);
    SPF_TRY(spf_files_find(options, has_folder ? &facts : NULL, files, error));
    SPF_TRY(spare_inputs(outputs, options, *files, error));
    return spf_files_label(*files, options->labels, error);
}

/* What cannot be made shows when the file is opened. */
static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

static spf_target_options options_for(const spf_outputs *self, const char *path, unsigned threads)
{
    spf_target_options options = self->options;
    options.path = path;
    options.threads = threads;
    options.progress = (spf_progress){0};
    options.watcher = (spf_watcher){0};
    return options;
}

spf_status spf_outputs_open(const spf_outputs *outputs, const spf_listed *input, unsigned threads,
                            spf_buffer *path, spf_target **target, spf_error *error)
{
    SPF_TRY(name_output(outputs, input, path, error));
    make_folders(path->data);
    spf_target_options options = options_for(outputs, path->data, threads);
    return spf_target_open(&options, target, error);
}

spf_status spf_outputs_open_parts(const spf_outputs *outputs, const char *path, unsigned threads,
                                  const char *label, spf_parts **parts, spf_error *error)
{
    spf_target_options options = options_for(outputs, path, threads);
    return spf_parts_open_among(&options, outputs->split, &outputs->company, label, parts, error);
}
