#include "command.h"

typedef struct settings {
    bool as_json;
} settings;

static spf_status describe(job *self, const void *plan)
{
    (void)plan;
    TRY(load_for_analysis(self, SPF_NEED_ALL & ~(unsigned)SPF_NEED_ARGS));
    if (!shares_output(self))
        return spf_write_info(self->target, self->trace, &self->error);
    spf_table *table;
    TRY(spf_info_table(self->trace, &table, &self->error));
    return write_table(self, table);
}

static spf_status run(job *self, const void *given)
{
    const settings *chosen = given;
    if (chosen->as_json)
        TRY(choose_json(self));
    return run_step(self, SPF_CONTENT_REPORT, describe, NULL);
}

static const option_spec options[] = {
    {"json", NULL, "Write one JSON object, with exact values and nothing left out", parse_flag,
     offsetof(settings, as_json), 0},
    {0},
};

static const example examples[] = {
    {"info trace.html", "See what a capture holds, and whether it is damaged"},
    {"info a.pftrace b.json --json", "See how two captures line up, in a form for scripts"},
    {"info --each runs/", "List a folder's captures, a row for each"},
    {0},
};

const command info_command = {
    .name = "info",
    .arguments = "IN...",
    .summary = "Say what a capture holds",
    .description = "Shows the format and alignment of each source, the time range, the number of "
                   "rows in each table, the processes, the capture's metadata, and all that was "
                   "forgiven or left out while reading it.",
    .options = options,
    .examples = examples,
    .max_inputs = ANY_NUMBER,
    .takes_each = true,
    .settings_size = sizeof(settings),
    .run = run,
};
