/* --each: a subcommand's step for one input after another, each with a job of its own. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "frame.h"

enum {
    TOPICS = 64,
    FILES_PER_TOPIC = 3,
    LARGEST_REUSED = 2 << 20,
    HEAP_KEPT = 8 << 20,
    SIDE_INPUTS = 2, /* rules and marks */
};

/* How a remark starts, up to its first figure. */
typedef struct topic {
    char text[80];
    size_t files;
} topic;

typedef struct batch {
    job model; /* for each input's job */
    job_step *step;
    const void *plan;
    topic topics[TOPICS];
    size_t topic_count;
} batch;

static _Thread_local const spf_turn *present_turn;

bool hold_for_turn(const char *line)
{
    if (present_turn)
        spf_turn_note(present_turn, line);
    return present_turn != NULL;
}

static spf_status work(void *context, const spf_turn *turn, spf_error *error)
{
    const batch *self = context;
    const job *model = &self->model;
    const char *path = turn->file.path;
    size_t argument = turn->file.argument;
    bool is_named = argument < model->input_count;
    const char *dataset = is_named ? model->datasets[argument] : NULL;
    job one = *model;
    one.inputs = &path;
    one.input_count = 1;
    one.side_input_count = 0;
    one.datasets = &dataset;
    one.turn = turn;
    one.target = turn->target;
    one.load = *turn->load;
    one.load.offsets_ns = is_named && one.load.offsets_ns ? one.load.offsets_ns + argument : NULL;

    present_turn = turn;
    spf_status status = self->step(&one, self->plan);
    if (status == SPF_OK)
        status = release_trace(&one);
    present_turn = NULL;
    spf_trace_free(one.trace);
    *error = one.error;
    return status;
}

/* The same remark on a thousand files would hide the few that matter. Damage is always told. */
static bool is_worth_saying(batch *self, const char *line)
{
    if (strncmp(line, "damage", strlen("damage")) == 0)
        return true;
    topic wanted = {0};
    int length = (int)strcspn(line, "0123456789(\n");
    length -= length && line[length - 1] == ' ';
    (void)snprintf(wanted.text, sizeof wanted.text, "%.*s", length, line);
    size_t index = 0;
    while (index < self->topic_count && strcmp(self->topics[index].text, wanted.text) != 0)
        index++;
    if (index == TOPICS)
        return true;
    if (index == self->topic_count)
        self->topics[self->topic_count++] = wanted;
    return ++self->topics[index].files <= FILES_PER_TOPIC;
}

static bool report(void *context, const spf_turn *turn, const spf_error *failure, const char *notes)
{
    batch *self = context;
    for (const char *end; (end = strchr(notes, '\n')); notes = end + 1)
        if (is_worth_saying(self, notes))
            say("%s: %.*s", turn->file.label, (int)(end - notes), notes);
    if (failure && strcmp(turn->file.label, turn->file.path) != 0)
        say("%s: %s", turn->file.label, failure->message);
    else if (failure)
        say("%s", failure->message);
    show_count("files", turn->index + 1, turn->count);
    return true;
}

static void warn_unless_quiet(void *context, const char *message)
{
    if (!((const job *)context)->is_quiet)
        say("warning: %s", message);
}

static spf_files_options files_of(job *self)
{
    return (spf_files_options){
        .size = sizeof(spf_files_options),
        .paths = self->inputs,
        .path_count = self->input_count,
        .list = self->file_list,
        .labels = self->label_list,
        .warn = warn_unless_quiet,
        .context = self,
    };
}

static spf_status run_each(job *self, unsigned contents, job_step *step, const void *plan)
{
    /* Or each file's buffers would go back to the system, and be faulted in again for the next. */
    mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED);
    mallopt(M_TRIM_THRESHOLD, HEAP_KEPT);
    batch all = {.model = *self, .step = step, .plan = plan};
    spf_files_options files = files_of(self);
    spf_target_options output = target_options_of(self, contents);
    output.inputs += self->input_count;
    output.input_count -= self->input_count;
    spf_each_options options = {
        .size = sizeof options,
        .files = &files,
        .load = &self->load,
        .output = &output,
        .summary = self->wants_summary ? &self->summary : NULL,
        .tables_name_their_file = self->command->takes_datasets,
        .work = work,
        .report = report,
        .context = &all,
        .split = self->split,
    };
    spf_each_result result;
    if (may_reach_terminal(output.path))
        output.watcher = (spf_watcher){end_progress_at_output, NULL};
    else
        output.watcher = (spf_watcher){0};
    TRY(spf_each(&options, &result, &self->error));
    for (const topic *told = all.topics; told < all.topics + all.topic_count; told++)
        if (told->files > FILES_PER_TOPIC)
            say("and for %zu more: %s ...", told->files - FILES_PER_TOPIC, told->text);
    if (!result.failures)
        return SPF_OK;
    return fail(self, SPF_ERR_IO, "%zu of %zu files failed%s", result.failures, result.files,
                result.failures < result.files ? "; the rest are written" : "");
}

spf_status run_step(job *self, unsigned contents, job_step *step, const void *plan)
{
    if (self->is_each)
        return run_each(self, contents, step, plan);
    TRY(open_output(self, contents));
    return step(self, plan);
}

spf_status list_inputs(job *self, bool is_shallow)
{
    spf_files_options options = files_of(self);
    options.is_shallow = is_shallow;
    TRY(spf_files_list(&options, &self->files, &self->error));
    size_t count = spf_files_count(self->files);
    const char **inputs = reallocarray(self->inputs, count + SIDE_INPUTS, sizeof *inputs);
    if (!inputs)
        return fail(self, SPF_ERR_MEMORY, "out of memory");
    for (size_t i = 0; i < count; i++)
        inputs[i] = spf_files_at(self->files, i).path;
    self->inputs = inputs;
    self->input_count = count;
    return SPF_OK;
}
