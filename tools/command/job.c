/* The steps that subcommands share: open, load, write, and report how it went. */
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "frame.h"

enum {
    EXIT_USAGE = 2,
    EXIT_GATE = 3,
    DETAILS_SHOWN = 3,
};

spf_status fail(job *self, spf_status code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(self->error.message, sizeof self->error.message, format, arguments);
    va_end(arguments);
    self->error.code = code;
    return code;
}

void say(const char *format, ...)
{
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    spf_disarm_text(line);
    if (!hold_for_turn(line))
        print_above_progress(line);
}

spf_status choose_json(job *self)
{
    if (self->format && strcmp(self->format, "json") != 0)
        return fail(self, SPF_ERR_USAGE, "--json and --to %s ask for different formats",
                    self->format);
    self->format = "json";
    return SPF_OK;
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

static void report_alignment(const job *self)
{
    for (size_t i = 0; i < spf_trace_source_count(self->trace); i++) {
        spf_source_info source = spf_trace_source(self->trace, i);
        if (*source.aligned_by)
            say("%s: aligned by %s%s%s", source.name, source.aligned_by,
                source.offset_ns ? "; moved by " : "",
                source.offset_ns ? spf_format_duration(source.offset_ns).text : "");
    }
}

/* So that a slip in the last name is not found only after reading all the others. */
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
    TRY(check_readable(self));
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

static bool is_first_of_its_name(const spf_trace *trace, size_t index)
{
    const char *name = spf_trace_diagnostic(trace, index).name;
    while (index-- > 0)
        if (strcmp(spf_trace_diagnostic(trace, index).name, name) == 0)
            return false;
    return true;
}

/* One line for all the diagnostics that share the name of this one. */
static void report_diagnostic(const spf_trace *trace, size_t index)
{
    spf_diagnostic first = spf_trace_diagnostic(trace, index);
    uint64_t count = 0;
    size_t detail_count = 0;
    char details[800] = "";
    for (size_t i = index; i < spf_trace_diagnostic_count(trace); i++) {
        spf_diagnostic found = spf_trace_diagnostic(trace, i);
        if (strcmp(found.name, first.name) != 0)
            continue;
        count += found.count;
        size_t used = strlen(details);
        if (*found.detail && detail_count++ <= DETAILS_SHOWN)
            (void)snprintf(details + used, sizeof details - used, "%s%s", used ? ", " : ": ",
                           detail_count > DETAILS_SHOWN ? "..." : found.detail);
    }
    say("%s: %s (%" PRIu64 "%s%s%s): %s", spf_severity_name(first.severity), first.name, count,
        details, *first.place ? "; first at " : "", first.place, first.help);
}

static void report_diagnostics(const spf_trace *trace)
{
    for (size_t i = 0; i < spf_trace_diagnostic_count(trace); i++)
        if (spf_trace_diagnostic(trace, i).severity != SPF_NOTE && is_first_of_its_name(trace, i))
            report_diagnostic(trace, i);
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

static int report_outcome(const job *self, spf_status status)
{
    int done = self->has_failed_gate ? EXIT_GATE : EXIT_SUCCESS;
    if (status == SPF_ERR_CLOSED)
        return done;
    bool is_due = status == SPF_OK || status == SPF_ERR_FORMAT;
    if (self->trace && is_due && !self->is_quiet)
        report_diagnostics(self->trace);
    if (status == SPF_OK)
        return done;
    say("%s", self->error.message);
    if (status != SPF_ERR_USAGE)
        return EXIT_FAILURE;
    say("see `spanfold %s%s--help`", self->command ? self->command->name : "",
        self->command ? " " : "");
    return EXIT_USAGE;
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
    free(self->plugins);
    free(self->inputs);
    free(self->datasets);
    free(self->pids);
    free(self->offsets);
    free(self->offsets_ns);
    free(self->pairs);
    return exit_status;
}
