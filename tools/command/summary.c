#include "command.h"

static spf_status summarize(job *self, spf_summary *summary)
{
    for (size_t i = 0; i < self->input_count; i++) {
        show_count("tables", i, self->input_count);
        TRY(spf_summary_read(summary, self->inputs[i], &self->error));
    }
    show_activity("analysing");
    return spf_write_summary(self->target, summary, &self->error);
}

static spf_status run(job *self, const void *settings)
{
    (void)settings;
    TRY(list_inputs(self, false));
    if (!self->input_count)
        return fail(self, SPF_ERR_FORMAT, "there is no table to read");
    add_side_input(self, self->file_list);
    TRY(open_output(self, SPF_CONTENT_TABLE));
    self->summary.memory = self->load.memory;
    spf_summary *summary;
    TRY(spf_summary_create(&self->summary, &summary, &self->error));
    spf_status status = summarize(self, summary);
    spf_summary_free(summary);
    return status;
}

static const example examples[] = {
    {"summary tables/ --metric total", "See how total time is spread across files"},
    {"summary lab1.csv lab2.csv --outliers -o outliers.csv", "List the files that stand out"},
    {0},
};

const command summary_command = {
    .name = "summary",
    .arguments = "TABLE...",
    .summary = "Summarise tables that --each saved, and name the outliers",
    .description = "Reads CSV tables, or folders of them, and gives each figure's distribution "
                   "across the files that they name. The result is that of --each --summary on all "
                   "those files at once, in whatever order the tables come.",
    .examples = examples,
    .max_inputs = ANY_NUMBER,
    .reads_tables = true,
    .run = run,
};
