#include "command.h"

typedef struct settings {
    bool as_json;
} settings;

static spf_status run(job *self, const void *given)
{
    const settings *chosen = given;
    if (chosen->as_json)
        TRY(choose_json(self));
    TRY(open_output(self, SPF_CONTENT_REPORT));
    TRY(load_for_analysis(self, SPF_NEED_ALL & ~(unsigned)SPF_NEED_ARGS));
    return spf_write_info(self->target, self->trace, &self->error);
}

static const option_spec options[] = {
    {"json", NULL, "Write one JSON object, with exact values and nothing left out", parse_flag,
     offsetof(settings, as_json), 0},
    {0},
};

static const example examples[] = {
    {"info trace.html", "See what a capture holds, and whether it is damaged"},
    {"info a.pftrace b.json --json", "See how two captures line up, in a form for scripts"},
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
    .settings_size = sizeof(settings),
    .run = run,
};
