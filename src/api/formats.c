#include "analyzers/phases/analysis.h"
#include "api/registry.h"
#include "model/table.h"
#include "spanfold/spanfold.h"
#include "writers/writer.h"

const char *spf_version(void)
{
    return SPF_VERSION;
}

static const char *role_of(const spf_writer *writer)
{
    if (spf_picture_of(writer))
        return "plot writer";
    return writer->write_trace ? "trace writer" : "table writer";
}

static void add_format(spf_table_builder *builder, const char *role, const char *name,
                       const char *extensions, const char *description, const char *plugin)
{
    spf_cell cells[] = {spf_string_cell(role), spf_string_cell(name), spf_string_cell(extensions),
                        spf_string_cell(description), spf_string_cell(plugin)};
    spf_table_add_row(builder, cells);
}

static void add_pack(void *builder, const char *name, const char *description)
{
    add_format(builder, "rule pack", name, NULL, description, NULL);
}

spf_status spf_list_formats(const spf_registry *registry, spf_table **table, spf_error *error)
{
    static const spf_column columns[] = {
        {"kind", SPF_COLUMN_TEXT},       {"name", SPF_COLUMN_TEXT},
        {"extensions", SPF_COLUMN_TEXT}, {"description", SPF_COLUMN_TEXT},
        {"plugin", SPF_COLUMN_TEXT},
    };
    bool has_plugins = registry && registry->parts.count;
    spf_table_builder builder = {.columns = columns,
                                 .column_count = SPF_COUNT(columns) - !has_plugins};
    const char *plugin;
    const spf_reader *reader;
    for (size_t i = 0; (reader = spf_registry_part(registry, SPF_PART_READER, i, &plugin)); i++)
        add_format(&builder, "reader", reader->name, NULL, reader->description, plugin);
    const spf_writer *writer;
    for (size_t i = 0; (writer = spf_registry_part(registry, SPF_PART_WRITER, i, &plugin)); i++)
        add_format(&builder, role_of(writer), writer->name, writer->extensions, writer->description,
                   plugin);
    const spf_analyzer *analyzer;
    for (size_t i = 0; (analyzer = spf_registry_part(registry, SPF_PART_ANALYZER, i, &plugin)); i++)
        add_format(&builder, "analyzer", analyzer->name, NULL, analyzer->description, plugin);
    builder.failed |= spf_describe_packs(add_pack, &builder, error) != SPF_OK;
    return spf_table_finish(&builder, table, error);
}
