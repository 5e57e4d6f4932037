#include <string.h>

#include "command.h"

/* Sets whether the output takes rows, and not the report. */
static spf_status choose_form(job *self, const spf_nnapi_style *style, bool *as_rows)
{
    const char *format = spf_target_format(self->target);
    if (shares_output(self) && (style->json || style->per_execution || style->print_detail))
        return fail(self, SPF_ERR_USAGE,
                    "that option shapes a report, so --each needs an output for each input, as "
                    "-o 'out/{}.%s' gives",
                    style->json ? "json" : "txt");
    *as_rows = strcmp(format, "text") != 0 && !style->json;
    if (style->json && strcmp(format, "text") != 0 && strcmp(format, "json") != 0)
        return fail(self, SPF_ERR_USAGE, "--json writes JSON, but the output is to be %s", format);
    if (*as_rows && (style->per_execution || style->print_detail))
        return fail(self, SPF_ERR_USAGE, "%s shapes the report, and does not apply to %s rows",
                    style->per_execution ? "--per-execution" : "--print-detail", format);
    return SPF_OK;
}

static spf_status write_results(job *self, const spf_nnapi *nnapi, const spf_nnapi_style *style,
                                bool as_rows)
{
    TRY(check_damage(self));
    if (!as_rows)
        return spf_write_nnapi(self->target, nnapi, *style, &self->error);
    spf_table *table;
    TRY(spf_nnapi_table(nnapi, &table, &self->error));
    return write_table(self, table);
}

static spf_status analyze(job *self, const void *given)
{
    const spf_nnapi_style *style = given;
    bool as_rows = false;
    TRY(choose_form(self, style, &as_rows));
    TRY(load_for_analysis(self, SPF_NEED_SPANS));
    spf_nnapi *nnapi;
    TRY(spf_nnapi_analyze(self->trace, NULL, &nnapi, &self->error));
    spf_status status = write_results(self, nnapi, style, as_rows);
    spf_nnapi_free(nnapi);
    return status;
}

static spf_status run(job *self, const void *given)
{
    const spf_nnapi_style *style = given;
    if (style->json && self->format)
        TRY(choose_json(self));
    return run_step(self, SPF_CONTENT_TABLE, analyze, style);
}

static const option_spec options[] = {
    {"total-times", NULL, "Show each layer's whole time, not its self time", parse_flag,
     offsetof(spf_nnapi_style, total_times), 0},
    {"per-execution", NULL, "Show Execution alone, divided by the number of executions", parse_flag,
     offsetof(spf_nnapi_style, per_execution), 0},
    {"print-detail", NULL, "After each table, list the spans behind it and each thread's calls",
     parse_flag, offsetof(spf_nnapi_style, print_detail), 0},
    {"json", NULL, "Write the JSON of AOSP's parse_systrace.py, in ms", parse_flag,
     offsetof(spf_nnapi_style, json), 0},
    {0},
};

static const example examples[] = {
    {"nnapi trace.html", "See where each run's time went"},
    {"nnapi trace.html --per-execution", "See what one inference costs in each layer"},
    {"nnapi trace.pftrace -o phases.csv", "Get a row for each run, layer and phase, in ns"},
    {0},
};

const command nnapi_command = {
    .name = "nnapi",
    .arguments = "IN...",
    .summary = "Show NNAPI time by layer and phase",
    .description = "Turns the marks of Android's Neural Networks API into a table for each run: "
                   "time in the application, runtime, IPC, driver and CPU, from initialization to "
                   "termination. The flags, table and JSON are those of AOSP's parse_systrace.py.\n"
                   "With -o or --to, CSV and JSON have a row for each run, layer and phase, with "
                   "total and self time.",
    .options = options,
    .examples = examples,
    .max_inputs = ANY_NUMBER,
    .takes_each = true,
    .settings_size = sizeof(spf_nnapi_style),
    .run = run,
};
