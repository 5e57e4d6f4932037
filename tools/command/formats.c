#include "command.h"

static spf_status run(job *self, const void *settings)
{
    (void)settings;
    TRY(open_output(self, SPF_CONTENT_TABLE));
    spf_table *table;
    TRY(spf_list_formats(&table, &self->error));
    return write_table(self, table);
}

static const example examples[] = {
    {"formats", "List what can be read and written"},
    {"formats --to json", "The same, for a script"},
    {0},
};

const command formats_command = {
    .name = "formats",
    .arguments = "",
    .summary = "List the readers and writers",
    .description = "Lists the formats that can be read and written. A writer's name is what --to "
                   "takes. Any input may also be compressed or in an archive.",
    .examples = examples,
    .run = run,
};
