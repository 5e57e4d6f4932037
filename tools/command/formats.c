#include <string.h>

#include "command.h"

typedef struct settings {
    const char *pack;
} settings;

static spf_status write_pack(job *self, const char *name)
{
    size_t index;
    TRY(choose_name(self, "pack", name, pack_name_at, NULL, &index));
    if (self->format && strcmp(self->format, "text") != 0)
        return fail(self, SPF_ERR_USAGE, "a pack is text, and cannot be written as %s",
                    self->format);
    self->format = "text";
    TRY(open_output(self, SPF_CONTENT_TABLE));
    const char *text = spf_pack_at(index)->text;
    return spf_write_bytes(self->target, text, strlen(text), &self->error);
}

static spf_status run(job *self, const void *given)
{
    const settings *chosen = given;
    if (chosen->pack)
        return write_pack(self, chosen->pack);
    TRY(open_output(self, SPF_CONTENT_TABLE));
    spf_table *table;
    TRY(spf_list_formats(self->registry, &table, &self->error));
    return write_table(self, table);
}

static const option_spec options[] = {
    {"pack", "PACK", "Print this rule pack, as a start for rules of your own", parse_text,
     offsetof(settings, pack), 0},
    {0},
};

static const example examples[] = {
    {"formats", "List what can be read and written"},
    {"formats --to json", "The same, for a script"},
    {"formats --pack clang -o mine.ini", "Copy a rule pack to edit it"},
    {0},
};

const command formats_command = {
    .name = "formats",
    .arguments = "",
    .summary = "List the readers, writers, analyzers and rule packs",
    .description = "Lists the formats that can be read and written. A writer's name is what --to "
                   "takes. Any input may also be compressed or in an archive. A rule pack's name "
                   "is what --rules takes.",
    .options = options,
    .examples = examples,
    .settings_size = sizeof(settings),
    .run = run,
};
