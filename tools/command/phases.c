#include <string.h>

#include "command.h"

typedef struct settings {
    const char *rules;
    const char *table;
    bool shows_every_run;
    bool as_json;
} settings;

typedef struct plan {
    const settings *chosen;
    spf_phases_view view;
    spf_rules *rules;
} plan;

static const char *view_name_at(const void *context, size_t index)
{
    static const char *const names[] = {
        [SPF_PHASES_CELLS] = "cells",
        [SPF_PHASES_SUMMARY] = "summary",
        [SPF_PHASES_RUNS] = "runs",
        [SPF_PHASES_UNCLAIMED] = "unclaimed",
    };
    (void)context;
    return index < COUNT(names) ? names[index] : NULL;
}

/* What the report would have said, where only rows are written. */
static void say_coverage(const spf_phases *phases)
{
    spf_phases_coverage coverage = spf_phases_coverage_of(phases);
    if (coverage.unclaimed_ns)
        say("no rule claimed %s of the %s that spans cover; --table unclaimed names them",
            spf_format_duration(coverage.unclaimed_ns).text,
            spf_format_duration(coverage.unclaimed_ns + coverage.claimed_ns).text);
}

static spf_status write_results(job *self, const settings *chosen, spf_phases_view view,
                                const spf_phases *phases)
{
    if (!chosen->rules && !self->is_quiet)
        say("using the rule pack %s", spf_phases_rules_name(phases));
    if (!chosen->table && strcmp(spf_target_format(self->target), "text") == 0)
        return spf_write_phases(self->target, phases, chosen->shows_every_run, &self->error);
    if (!self->is_quiet && view != SPF_PHASES_UNCLAIMED)
        say_coverage(phases);
    spf_table *table;
    TRY(spf_phases_table(phases, view, &table, &self->error));
    return write_table(self, table);
}

static spf_status analyze(job *self, const void *given)
{
    const plan *wanted = given;
    spf_rules *rules = wanted->rules;
    TRY(load_for_analysis(self, spf_rules_needs(rules) | SPF_NEED_STATES));
    spf_phases *phases;
    TRY(spf_phases_analyze(self->trace, rules, NULL, &phases, &self->error));
    spf_status status = check_damage(self);
    if (status == SPF_OK)
        status = write_results(self, wanted->chosen, wanted->view, phases);
    spf_phases_free(phases);
    return status;
}

static spf_status run(job *self, const void *given)
{
    const settings *chosen = given;
    size_t view = SPF_PHASES_CELLS;
    if (chosen->table)
        TRY(choose_name(self, "table", chosen->table, view_name_at, NULL, &view));
    if (chosen->as_json)
        TRY(choose_json(self));
    spf_rules *rules;
    TRY(spf_rules_open(chosen->rules, &rules, &self->error));
    add_side_input(self, chosen->rules);
    spf_status status =
        run_step(self, SPF_CONTENT_TABLE, analyze, &(plan){chosen, (spf_phases_view)view, rules});
    spf_rules_free(rules);
    return status;
}

static const option_spec options[] = {
    {"rules", "FILE-OR-PACK",
     "A rules file, or a pack that `formats` lists; by default, the pack that fits", parse_text,
     offsetof(settings, rules), 0},
    {"all-runs", NULL, "In the report, show each run however many there are", parse_flag,
     offsetof(settings, shows_every_run), 0},
    {"table", "NAME",
     "Write only this: cells (the default for CSV and JSON), summary, runs or unclaimed",
     parse_text, offsetof(settings, table), 0},
    {"json", NULL, "The same as --to json", parse_flag, offsetof(settings, as_json), 0},
    {0},
};

static const example examples[] = {
    {"phases launch.pftrace", "See where the time went, by the pack that fits"},
    {"formats --pack pytorch > mine.ini", "Start rules of your own from a pack"},
    {"phases train.json --rules mine.ini -o phases.csv", "Get a row for each run, layer and phase"},
    {"phases --each runs/ --rules mine.ini -o all.csv", "The same for every capture in a folder"},
    {0},
};

const command phases_command = {
    .name = "phases",
    .arguments = "IN...",
    .summary = "Show time by layer and phase, for any software",
    .description = "Rules give each span a layer and a phase, and may cut the capture into runs. "
                   "The report has a table for each run, the median and spread across runs, and "
                   "the largest spans that no rule claimed.\n"
                   "A rules file has sections such as [Runtime/Forward], each with patterns such "
                   "as name = ^aten::conv. The first section whose keys all match gives a span its "
                   "cell, and a span that matches none belongs to its parent's.",
    .options = options,
    .choices = (const option_choices[]){{"table", view_name_at}, {0}},
    .examples = examples,
    .max_inputs = ANY_NUMBER,
    .takes_each = true,
    .settings_size = sizeof(settings),
    .run = run,
};
