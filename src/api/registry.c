#include "api/registry.h"

#include <dlfcn.h>

#include "base/sized.h"
#include "readers/reader.h"
#include "writers/writer.h"

#define HOST_FUNCTION(name) .name = spf_##name,

static const spf_host host = {.size = sizeof host, SPF_HOST_FUNCTIONS(HOST_FUNCTION)};

static const char *const kind_names[] = {"reader", "analyzer", "writer"};

spf_status spf_registry_create(spf_registry **registry, spf_error *error)
{
    *registry = calloc(1, sizeof **registry);
    return *registry ? SPF_OK : spf_fail_memory(error);
}

static void drop_parts(spf_registry *registry, size_t kept)
{
    while (registry->parts.count > kept)
        free(registry->parts.items[--registry->parts.count]);
}

void spf_registry_free(spf_registry *registry)
{
    if (!registry)
        return;
    drop_parts(registry, 0);
    for (size_t i = 0; i < registry->handles.count; i++)
        dlclose(registry->handles.items[i]);
    SPF_FREE(registry->parts);
    SPF_FREE(registry->handles);
    free(registry);
}

static const void *built_in(spf_part_kind kind, size_t index)
{
    if (kind == SPF_PART_READER)
        return spf_reader_at(index);
    return kind == SPF_PART_WRITER ? spf_writer_at(index) : NULL;
}

const void *spf_registry_part(const spf_registry *registry, spf_part_kind kind, size_t index,
                              const char **plugin)
{
    if (plugin)
        *plugin = NULL;
    for (size_t i = 0; built_in(kind, i); i++)
        if (index-- == 0)
            return built_in(kind, i);
    for (size_t i = 0; registry && i < registry->parts.count; i++) {
        const spf_part *part = registry->parts.items[i];
        if (part->kind != kind || index-- > 0)
            continue;
        if (plugin)
            *plugin = part->plugin;
        return part;
    }
    return NULL;
}

const spf_analyzer *spf_analyzer_at(const spf_registry *registry, size_t index)
{
    return spf_registry_part(registry, SPF_PART_ANALYZER, index, NULL);
}

/* NULL if it has all that it needs. */
static const char *missing_functions(const spf_part *part)
{
    if (part->kind == SPF_PART_ANALYZER)
        return part->analyzer.analyze ? NULL : "`analyze`";
    if (part->kind == SPF_PART_WRITER)
        return !part->writer.write_trace != !part->writer.write_table
                   ? NULL
                   : "either `write_trace` or `write_table`";
    return part->reader.probe && !part->reader.read != !part->reader.read_line
               ? NULL
               : "`probe`, and either `read` or `read_line`";
}

static spf_status check_part(const spf_registry *registry, const spf_part *part, spf_error *error)
{
    const char *kind = kind_names[part->kind];
    const char *name = part->head.name;
    if (!name || !*name || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_")])
        return SPF_FAIL(error, SPF_ERR_USAGE,
                        "the %s '%s' needs a name of lower-case letters, digits, '-' and '_'", kind,
                        name ? name : "");
    if (missing_functions(part))
        return SPF_FAIL(error, SPF_ERR_USAGE, "the %s '%s' needs %s", kind, name,
                        missing_functions(part));
    const void *other;
    const char *plugin;
    for (size_t i = 0; (other = spf_registry_part(registry, part->kind, i, &plugin)); i++) {
        spf_part_head head;
        memcpy(&head, other, sizeof head);
        if (strcmp(head.name, name) == 0)
            return SPF_FAIL(error, SPF_ERR_USAGE, "the %s '%s' has the name of one %s%s", kind,
                            name, plugin ? "from " : "that is built in", plugin ? plugin : "");
    }
    return SPF_OK;
}

static spf_status add_part(spf_registry *registry, const char *plugin, spf_part_kind kind,
                           const void *given, size_t size, spf_error *error)
{
    size_t name_size = strlen(plugin) + 1;
    spf_part *part = calloc(1, sizeof *part + name_size);
    if (!part)
        return spf_fail_memory(error);
    part->kind = kind;
    memcpy(part->plugin, plugin, name_size);
    spf_status status = spf_adopt(part, size, given, size, error);
    if (status == SPF_OK)
        status = check_part(registry, part, error);
    if (status == SPF_OK && !SPF_PUSH(registry->parts, part))
        status = spf_fail_memory(error);
    if (status != SPF_OK)
        free(part);
    return status;
}

static spf_status add_parts(spf_registry *registry, const char *name, const spf_plugin *given,
                            spf_error *error)
{
    if (!given)
        return SPF_FAIL(error, SPF_ERR_USAGE, "it declined to start");
    if (given->abi != SPF_PLUGIN_ABI)
        return SPF_FAIL(error, SPF_ERR_USAGE,
                        "it was built for version %u of the plugin interface, and spanfold %s has "
                        "version %d; build it again",
                        (unsigned)given->abi, SPF_VERSION, SPF_PLUGIN_ABI);
    spf_plugin plugin;
    SPF_TRY(SPF_ADOPT(&plugin, given, error));
    if (plugin.host_size > sizeof host)
        return SPF_FAIL(error, SPF_ERR_USAGE,
                        "it was built for a later spanfold than " SPF_VERSION "; build it again");
    for (const spf_reader *const *at = plugin.readers; at && *at; at++)
        SPF_TRY(add_part(registry, name, SPF_PART_READER, *at, sizeof **at, error));
    for (const spf_analyzer *const *at = plugin.analyzers; at && *at; at++)
        SPF_TRY(add_part(registry, name, SPF_PART_ANALYZER, *at, sizeof **at, error));
    for (const spf_writer *const *at = plugin.writers; at && *at; at++)
        SPF_TRY(add_part(registry, name, SPF_PART_WRITER, *at, sizeof **at, error));
    return SPF_OK;
}

spf_status spf_registry_add(spf_registry *registry, const char *name, spf_plugin_entry *entry,
                            spf_error *error)
{
    size_t earlier = registry->parts.count;
    spf_error cause;
    spf_status status = add_parts(registry, name, entry(&host), &cause);
    if (status == SPF_OK)
        return SPF_OK;
    drop_parts(registry, earlier);
    return SPF_FAIL(error, status == SPF_ERR_USAGE ? SPF_ERR_FORMAT : status, "plugin %s: %s", name,
                    cause.message);
}
