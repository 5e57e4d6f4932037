/* The args of a track event: debug annotations, and typed fields. */
#ifndef SPF_READERS_PERFETTO_ANNOTATIONS_H
#define SPF_READERS_PERFETTO_ANNOTATIONS_H

#include "readers/perfetto/worker.h"

/* Anything nested deeper becomes null. */
#define SPF_NESTING_LIMIT 200

#define SPF_REPEATED 0x100

/* The name under which TrackEvent's own fields are among the schemas. */
#define SPF_TRACK_EVENT_TYPE ".perfetto.protos.TrackEvent"

/* A debug annotation, decoded down to its own value. */
typedef struct spf_annotation {
    spf_arg arg;       /* the type is JSON for all that is nested, and then there is no text */
    spf_field nesting; /* the first field that makes it so */
} spf_annotation;

void spf_read_annotation(const spf_job *job, spf_text bytes, spf_annotation *annotation);

/* Adds all the event's args to the sink's builder. */
void spf_add_track_event_args(const spf_job *job);

/* A short string goes in the pool, and a long one is copied. */
void spf_add_string_arg(spf_sink *sink, spf_name key, spf_text value);

/* Text that should be JSON. If it is not, it is kept as a string. */
void spf_add_json_arg(spf_worker *worker, spf_name key, spf_text json);

spf_name spf_source_location_json(spf_worker *worker, spf_text location);

/* Adds the worker's `json` as an arg. Nested values repeat, so they go in the pool. */
void spf_add_written_json(spf_worker *worker, spf_name key);

/* These write to the worker's `json`. */
void spf_write_json_string(spf_worker *worker, spf_text text);
void spf_write_json_scalar(spf_worker *worker, const spf_arg *value);
/* A comma, unless an array or object has just begun; then the key, if there is one. */
void spf_write_json_key(spf_worker *worker, const spf_text *key);
void spf_write_json_named_key(spf_worker *worker, spf_name key);
void spf_write_typed_message(const spf_job *job, spf_name type, spf_text bytes, int depth);

/* Adds the fields that a track event has beyond those of proto/track_event.proto. */
void spf_add_typed_args(const spf_job *job);
bool spf_is_typed_arg(uint32_t number);

/* `type` is a PB_FIELD_ value. */
spf_arg spf_number_as_arg(unsigned type, uint64_t bits);
void spf_add_scalar_arg(spf_sink *sink, const spf_arg *arg);

static inline spf_text spf_worker_text(const spf_worker *worker, spf_name name)
{
    return spf_trace_text(worker->sink->ingest->trace, name);
}

#endif
