/* Decoded values on their way into args: plain ones as they are, and nested ones as JSON. */
#ifndef SPF_READERS_PERFETTO_VALUES_H
#define SPF_READERS_PERFETTO_VALUES_H

#include "readers/perfetto/worker.h"

/* A short string goes in the pool, and a long one is copied. */
void spf_add_string_arg(spf_sink *sink, spf_name key, spf_text value);

void spf_add_scalar_arg(spf_sink *sink, const spf_arg *arg);

/* Text that should be JSON. If it is not, it is kept as a string. */
void spf_add_json_arg(spf_worker *worker, spf_name key, spf_text json);

/* Adds the worker's `json` as an arg. Nested values repeat, so they go in the pool. */
void spf_add_written_json(spf_worker *worker, spf_name key);

/* These write to the worker's `json`. */
void spf_write_json_scalar(spf_worker *worker, const spf_arg *value);
/* A comma, unless an array or object has just begun; then the key, if there is one. */
void spf_write_json_key(spf_worker *worker, const spf_text *key);
void spf_write_json_named_key(spf_worker *worker, spf_name key);
/* Text that should be JSON, or else as a string. */
void spf_write_embedded_json(spf_worker *worker, spf_text json);

static inline spf_text spf_worker_text(const spf_worker *worker, spf_name name)
{
    return spf_sink_text(worker->sink, name);
}

#endif
