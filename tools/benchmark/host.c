/*
 * usage: host CAPTURE [--plugin FILE] [--threads N]
 * Does what `spanfold stats` does, through the shared library. Without a plugin, it uses the copy
 * of the example line reader that is linked into it.
 */
#include <stdio.h>
#include <stdlib.h>

#include "spanfold/spanfold.h"

int main(int argc, char **argv)
{
    spf_stats_options stats = {.size = sizeof stats};
    spf_load_options load = {.size = sizeof load, .filter.clip = true};
    const char *plugin = NULL;
    for (int i = 2; i + 1 < argc; i += 2)
        if (strcmp(argv[i], "--plugin") == 0)
            plugin = argv[i + 1];
        else
            load.threads = (unsigned)strtoul(argv[i + 1], NULL, 10);
    spf_target_options output = {
        .size = sizeof output, .path = "-", .contents = SPF_CONTENT_TABLE, .threads = load.threads};

    spf_error error = {.message = "no capture was given"};
    spf_registry *registry = NULL;
    spf_trace *trace = NULL;
    spf_table *table = NULL;
    spf_target *target = NULL;
    bool has_failed = argc < 2 || spf_registry_create(&registry, &error);
    load.registry = registry;
    has_failed = has_failed ||
                 (plugin ? spf_registry_load(registry, plugin, &error)
                         : spf_registry_add(registry, "linked", spanfold_plugin, &error)) ||
                 spf_stats_needs(&stats, &load.needs, &error) ||
                 spf_trace_load((const char *const *)argv + 1, 1, &load, &trace, &error) ||
                 spf_stats(trace, &stats, &table, &error) ||
                 spf_target_open(&output, &target, &error) ||
                 spf_write_table(target, table, &error);
    if (has_failed)
        spf_target_abandon(target);
    else
        has_failed = spf_target_commit(target, &error) != SPF_OK;
    if (has_failed)
        (void)fprintf(stderr, "%s\n", error.message);
    spf_table_free(table);
    spf_trace_free(trace);
    spf_registry_free(registry);
    return has_failed;
}
