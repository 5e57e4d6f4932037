#include "model/ingest.h"

#include "model/align.h"
#include "model/filter.h"
#include "model/machines.h"
#include "model/resolve/resolver.h"
#include "model/sink.h"

spf_status spf_ingest_start(spf_ingest *ingest, const spf_load_options *options, spf_error *error)
{
    *ingest = (spf_ingest){.options = options,
                           .meter = {.progress = options->progress, .watcher = options->watcher},
                           .idle_lock = PTHREAD_MUTEX_INITIALIZER};
    SPF_TRY(spf_filter_check(options, error));
    ingest->trace = spf_trace_create(options);
    ingest->keys = ingest->trace ? spf_pool_create(ingest->trace->store, false) : NULL;
    ingest->aliases.store = ingest->keys ? ingest->trace->store : NULL;
    return ingest->keys ? SPF_OK : spf_fail_memory(error);
}

spf_status spf_ingest_add_source(spf_ingest *ingest, const char *name, const char *format,
                                 uint32_t input, spf_source **source, spf_error *error)
{
    spf_trace *trace = ingest->trace;
    if (trace->sources.count == SPF_MAX_SOURCES)
        return SPF_FAIL(error, SPF_ERR_LIMIT, "%s: more than %d captures in one trace", name,
                        SPF_MAX_SOURCES);
    spf_source *added = SPF_RESERVE(trace->sources, trace->sources.count + 1)
                            ? spf_source_create(name, format)
                            : NULL;
    if (!added)
        return spf_fail_memory(error);
    added->index = (uint32_t)trace->sources.count;
    added->input = input;
    *source = trace->sources.items[trace->sources.count++] = added;
    return SPF_OK;
}

spf_status spf_ingest_finish(spf_ingest *ingest, spf_trace **trace, spf_error *error)
{
    spf_store *store = ingest->trace->store;
    spf_free_idle_sinks(ingest);
    SPF_TRY(spf_store_status(store, error));
    SPF_TRY(spf_align_sources(ingest->trace, ingest->options, error));
    SPF_TRY(spf_number_machines(ingest->trace, ingest->options->one_machine, error));
    SPF_TRY(spf_resolve(ingest, error));
    spf_restore_true_ids(ingest->trace);
    spf_separate_machines(ingest->trace);
    SPF_TRY(spf_filter_apply(ingest->trace, ingest->options, error));
    SPF_TRY(spf_store_status(store, error));
    *trace = ingest->trace;
    ingest->trace = NULL;
    return SPF_OK;
}

void spf_ingest_free(spf_ingest *ingest)
{
    spf_free_idle_sinks(ingest);
    spf_pool_destroy(ingest->keys);
    spf_map_free(&ingest->aliases);
    SPF_FREE(ingest->runs);
    spf_trace_free(ingest->trace);
}
