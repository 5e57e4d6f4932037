/* Adding plugins, and running their analyzers. */
#ifndef SPANFOLD_REGISTRY_H
#define SPANFOLD_REGISTRY_H

#include "spanfold/plugin.h"

SPF_BEGIN_PUBLIC

/*
 * It starts with the built-in formats, for which NULL also stands. Once nothing more is added, any
 * number of threads may use it at once. Free it after every trace, table and target that used it.
 */
spf_status spf_registry_create(spf_registry **registry, spf_error *error);
void spf_registry_free(spf_registry *registry);

/* Adds a plugin built into the program; `name` is for messages. One that fails adds nothing. */
spf_status spf_registry_add(spf_registry *registry, const char *name, spf_plugin_entry *entry,
                            spf_error *error);

/*
 * Adds a shared object, unless it has been added. A name with no '/' is looked for, with or without
 * ".so", in the folders below, and never in the working directory.
 */
spf_status spf_registry_load(spf_registry *registry, const char *path, spf_error *error);

/*
 * Adds every *.so in the folders of SPANFOLD_PLUGIN_PATH, and then in the installation's. Whatever
 * cannot be used is left out, and `warn`, unless it is NULL, is told why.
 */
spf_status spf_registry_load_all(spf_registry *registry,
                                 void (*warn)(void *context, const char *message), void *context,
                                 spf_error *error);

/* A row for each reader, writer, analyzer and rule pack. */
spf_status spf_list_formats(const spf_registry *registry, spf_table **table, spf_error *error);

/* NULL past the last. */
const spf_analyzer *spf_analyzer_at(const spf_registry *registry, size_t index);

/* The analyzer's table, from a trace that was loaded with its needs. */
spf_status spf_analyze(spf_trace *trace, const spf_analyzer *analyzer, spf_table **table,
                       spf_error *error);

SPF_END_PUBLIC

#endif
