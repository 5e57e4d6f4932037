/* The steps that subcommands share: open, load, write and finish. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "frame.h"

spf_status choose_json(job *self)
{
    if (self->format && strcmp(self->format, "json") != 0)
        return fail(self, SPF_ERR_USAGE, "--json and --to %s ask for different formats",
                    self->format);
    self->format = "json";
    return SPF_OK;
}

spf_status require_output(job *self)
{
    if (self->output_path || self->format)
        return SPF_OK;
    return fail(self, SPF_ERR_USAGE, "no output given; use -o FILE, or --to FORMAT");
}

/* The list has room for every argument. */
void add_side_input(job *self, const char *path)
{
    if (path)
        self->inputs[self->input_count + self->side_input_count++] = path;
}

spf_target_options target_options_of(const job *self, unsigned contents)
{
    return (spf_target_options){
        .size = sizeof(spf_target_options),
        .path = self->output_path ? self->output_path : "-",
        .format = self->format,
        .contents = contents,
        .threads = self->load.threads,
        .registry = self->registry,
        .inputs = self->inputs,
        .input_count = self->input_count + self->side_input_count,
        .watcher = self->load.watcher,
    };
}

spf_status open_output(job *self, unsigned contents)
{
    spf_target_options options = target_options_of(self, contents);
    if (may_reach_terminal(options.path))
        options.watcher = (spf_watcher){end_progress_at_output, NULL};
    return spf_target_open(&options, &self->target, &self->error);
}

spf_status check_damage(job *self)
{
    size_t count = self->is_strict && self->trace ? spf_trace_diagnostic_count(self->trace) : 0;
    for (size_t i = 0; i < count; i++) {
        spf_diagnostic found = spf_trace_diagnostic(self->trace, i);
        if (found.severity == SPF_DAMAGE)
            return fail(self, SPF_ERR_FORMAT, "%s%sdamage (%s) is an error under --strict",
                        found.place, *found.place ? ": " : "", found.name);
    }
    return SPF_OK;
}

/* The library does the same for inputs that it loads together. */
static spf_status check_readable(job *self)
{
    for (size_t i = 1; i < self->input_count; i++)
        if (strcmp(self->inputs[i], "-") != 0 && access(self->inputs[i], R_OK) != 0)
            return fail(self, SPF_ERR_IO, "%s: %s", self->inputs[i], strerror(errno));
    return SPF_OK;
}

static void note_analysis(const job *self)
{
    if (self->load.watcher.report)
        show_activity("analysing");
}

/* Once for each trace. */
static spf_status note_damage(job *self)
{
    TRY(check_damage(self));
    return self->target ? spf_target_note_damage(self->target, self->trace, &self->error) : SPF_OK;
}

spf_status load_whole_spans(job *self, unsigned needs)
{
    self->load.needs = needs;
    TRY(spf_trace_load(self->inputs, self->input_count, &self->load, &self->trace, &self->error));
    note_analysis(self);
    if (self->input_count > 1 && !self->is_quiet)
        report_alignment(self);
    return note_damage(self);
}

spf_status load_for_analysis(job *self, unsigned needs)
{
    self->load.filter.clip = true;
    return load_whole_spans(self, needs);
}

spf_status write_table(job *self, spf_table *table)
{
    spf_status status = check_damage(self);
    if (status == SPF_OK)
        status = spf_write_table(self->target, table, &self->error);
    spf_table_free(table);
    return status;
}

spf_status release_trace(job *self)
{
    TRY(check_damage(self));
    if (self->trace && !self->is_quiet)
        report_diagnostics(self->trace);
    spf_trace_free(self->trace);
    self->trace = NULL;
    return SPF_OK;
}

spf_status load_one_input(job *self, size_t input, unsigned needs)
{
    /* A slip in the last name should not wait for the others to be read. */
    if (input == 0)
        TRY(check_readable(self));
    TRY(release_trace(self));
    spf_load_options options = self->load;
    options.needs = needs;
    /* The rest is for the result that these captures are added to. */
    options.memory = spf_memory_budget(options.memory) / 4 * 3;
    options.offsets_ns = options.offsets_ns ? options.offsets_ns + input : NULL;
    TRY(spf_trace_load(self->inputs + input, 1, &options, &self->trace, &self->error));
    note_analysis(self);
    return note_damage(self);
}

spf_status commit_output(job *self)
{
    if (self->load.watcher.report)
        end_progress();
    TRY(check_damage(self));
    spf_target *target = self->target;
    self->target = NULL;
    if (target)
        return spf_target_commit(target, &self->error);
    if (fflush(stdout) == 0)
        return SPF_OK;
    return fail(self, errno == EPIPE ? SPF_ERR_CLOSED : SPF_ERR_IO, "standard output: %s",
                strerror(errno));
}

int finish_job(job *self, spf_status status)
{
    if (self->load.watcher.report)
        end_progress();
    if (status == SPF_OK)
        status = commit_output(self);
    spf_target_abandon(self->target);
    int exit_status = report_outcome(self, status);
    spf_trace_free(self->trace);
    spf_registry_free(self->registry);
    spf_files_free(self->files);
    free_arguments(self);
    return exit_status;
}
