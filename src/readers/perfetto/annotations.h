/* The args of a track event: debug annotations, and typed fields. */
#ifndef SPF_READERS_PERFETTO_ANNOTATIONS_H
#define SPF_READERS_PERFETTO_ANNOTATIONS_H

#include "readers/perfetto/values.h"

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

spf_name spf_source_location_json(spf_worker *worker, spf_text location);

/* Writes to the worker's `json`. */
void spf_write_typed_message(const spf_job *job, spf_name type, spf_text bytes, int depth);

/* Adds the fields that a track event has beyond those of proto/track_event.proto. */
void spf_add_typed_args(const spf_job *job);
bool spf_is_typed_arg(uint32_t number);

/* `type` is a PB_FIELD_ value. */
spf_arg spf_number_as_arg(unsigned type, uint64_t bits);

#endif
