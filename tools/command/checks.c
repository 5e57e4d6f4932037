/* Checks the common options against each other, once all the arguments are known. */
#include <string.h>
#include <sys/stat.h>

#include "frame.h"

static spf_status settle_each(job *self)
{
    if (!self->command->takes_each)
        return SPF_OK;
    self->wants_summary |= self->summary.lists_outliers;
    if (!self->wants_summary && (self->summary.keys || self->summary.metrics))
        return fail(self, SPF_ERR_USAGE, "--match and --metric need --summary or --outliers");
    if (!self->is_each && (self->wants_summary || self->file_list || self->label_list))
        return fail(self, SPF_ERR_USAGE, "%s needs --each",
                    self->wants_summary ? "a summary" : "a list");
    return SPF_OK;
}

static bool is_standard_input(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

static spf_status check_inputs(job *self)
{
    size_t most = self->is_each ? ANY_NUMBER : self->command->max_inputs;
    bool has_input = self->input_count || self->file_list;
    if (has_empty_dataset(self))
        return fail(self, SPF_ERR_USAGE, "the dataset '%s' has no log; usage: -d NAME LOG...",
                    self->dataset);
    if (self->command->takes_subject && !(self->subject && has_input))
        return fail(self, SPF_ERR_USAGE, "too few arguments; usage: spanfold %s %s",
                    self->command->name, self->command->arguments);
    if (most && !has_input)
        return fail(self, SPF_ERR_USAGE, "no input given; name a capture, or - for standard input");
    if (self->input_count > most)
        return fail(self, SPF_ERR_USAGE, "unexpected argument '%s'; usage: spanfold %s %s",
                    self->inputs[most], self->command->name, self->command->arguments);
    size_t from_standard_input =
        (size_t)is_standard_input(self->file_list) + is_standard_input(self->label_list);
    for (size_t i = 0; i < self->input_count; i++)
        from_standard_input += is_standard_input(self->inputs[i]);
    if (from_standard_input > 1)
        return fail(self, SPF_ERR_USAGE, "standard input can be read only once");
    return SPF_OK;
}

/* self->input_count if it names none. */
static size_t input_of_offset(const job *self, const input_offset *offset)
{
    size_t count = self->input_count;
    if (!offset->name_length && count)
        return offset->inputs_before < count ? offset->inputs_before : count - 1;
    for (size_t i = 0; i < count; i++)
        if (strlen(self->inputs[i]) == offset->name_length &&
            memcmp(self->inputs[i], offset->text, offset->name_length) == 0)
            return i;
    int64_t place;
    bool is_place = take_integer(offset->text, &place) == offset->text + offset->name_length;
    return is_place && place >= 1 && (uint64_t)place <= count ? (size_t)place - 1 : count;
}

static spf_status settle_offsets(job *self)
{
    for (size_t i = 0; i < self->offset_count; i++) {
        const input_offset *offset = &self->offsets[i];
        size_t input = input_of_offset(self, offset);
        if (input == self->input_count)
            return fail(self, SPF_ERR_USAGE, "--offset %s names none of the inputs", offset->text);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (input_of_offset(self, &self->offsets[earlier]) == input)
                return fail(self, SPF_ERR_USAGE,
                            "'%s' has two offsets; put each --offset before its input",
                            self->inputs[input]);
        self->offsets_ns[input] = offset->nanoseconds;
        self->load.offsets_ns = self->offsets_ns;
    }
    return SPF_OK;
}

static spf_status check_for_folders(job *self)
{
    struct stat facts;
    for (size_t i = 0; self->command->takes_each && !self->is_each && i < self->input_count; i++)
        if (!is_standard_input(self->inputs[i]) && stat(self->inputs[i], &facts) == 0 &&
            S_ISDIR(facts.st_mode))
            return fail(self, SPF_ERR_IO,
                        "%s: Is a directory; add --each to take its captures one by one, or name "
                        "them to merge them",
                        self->inputs[i]);
    return SPF_OK;
}

static void warn_of_plugin(void *context, const char *message)
{
    if (!((const job *)context)->is_quiet)
        say("warning: left out: %s", message);
}

/* Those that are named come first, so that one under development wins over its installed self. */
static spf_status load_plugins(job *self)
{
    TRY(spf_registry_create(&self->registry, &self->error));
    self->load.registry = self->registry;
    for (size_t i = 0; i < self->plugin_count; i++)
        TRY(spf_registry_load(self->registry, self->plugins[i], &self->error));
    return spf_registry_load_all(self->registry, warn_of_plugin, self, &self->error);
}

spf_status check_common_options(job *self)
{
    TRY(settle_each(self));
    TRY(check_inputs(self));
    TRY(check_filters(self));
    return settle_offsets(self);
}

spf_status settle_common_options(job *self)
{
    TRY(check_common_options(self));
    TRY(check_for_folders(self));
    return load_plugins(self);
}
