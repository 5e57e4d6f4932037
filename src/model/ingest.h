/* A trace while it is being read: sources and their records go in, and tables come out. */
#ifndef SPF_MODEL_INGEST_H
#define SPF_MODEL_INGEST_H

#include <pthread.h>

#include "base/map.h"
#include "base/meter.h"
#include "model/runs.h"

#define SPF_MAX_SOURCES 65535
#define SPF_MAX_CPUS 32767 /* in all: the output of a merge numbers them through, and must open */

typedef struct spf_ingest {
    spf_trace *trace;
    const spf_load_options *options;
    spf_pool *keys;
    spf_map aliases;
    spf_runs runs;
    spf_meter meter;
    /* Sinks that are done with. Each has segments part full, which the next source goes on with. */
    struct spf_sink *idle_sinks;
    pthread_mutex_t idle_lock;
} spf_ingest;

/* Call spf_ingest_free even if this fails. The options must last until then. */
spf_status spf_ingest_start(spf_ingest *ingest, const spf_load_options *options, spf_error *error);

/* The trace owns the source. The name is copied, and the format is not. */
spf_status spf_ingest_add_source(spf_ingest *ingest, const char *name, const char *format,
                                 uint32_t input, spf_source **source, spf_error *error);

/* Aligns, merges, resolves and filters. Every sink must have been destroyed. */
spf_status spf_ingest_finish(spf_ingest *ingest, spf_trace **trace, spf_error *error);
void spf_ingest_free(spf_ingest *ingest);

static inline const spf_key_spec *spf_key_spec_of(const spf_ingest *ingest, spf_key key)
{
    return (const void *)spf_pool_get(ingest->keys, key)->data;
}

#endif
