/*
 * Copies a file's packets to an output while the reader reads them, in a form that others can be
 * appended to. Earlier findings are left out.
 */
#ifndef SPF_READERS_PERFETTO_COPIER_H
#define SPF_READERS_PERFETTO_COPIER_H

#include "base/map.h"
#include "io/output.h"
#include "model/trace.h"
#include "readers/perfetto/stream.h"

/* Starts with its first two fields set. */
typedef struct spf_copier {
    spf_output *output;
    unsigned needs; /* they replace the load's, as nothing is written from the model */

    bool has_started;     /* the input was a Perfetto file */
    uint32_t trace_clock; /* 0 if no snapshot picked one */

    uint64_t done; /* the offset in the stream up to which packets have been dealt with */
    spf_buffer rewritten;
    spf_map sequences;      /* their kinds, by id */
    spf_map uuid_ranges;    /* the upper halves of those in use */
    spf_map dropped_tracks; /* by uuid */
    spf_map default_tracks; /* the sequences whose default track is a dropped one */
    uint32_t last_sequence;
    bool last_is_ours;
    unsigned flushes;
    bool has_checkpoint;
    bool failed;
} spf_copier;

/* Before any sink is made. */
static inline void spf_copier_start(spf_copier *copier, spf_trace *trace)
{
    copier->has_started = true;
    trace->needs = copier->needs;
}

/* For each block, in order, straight after spf_stream_next. */
spf_status spf_copier_take(spf_copier *copier, const spf_packet_stream *stream,
                           const spf_block *block, spf_error *error);

/* What the copy does not use: a sequence id, and the first of 2^32 uuids. */
uint32_t spf_copier_unused_sequence(const spf_copier *copier);
uint64_t spf_copier_unused_uuids(const spf_copier *copier);

static inline bool spf_copier_dropped(const spf_copier *copier, uint64_t uuid)
{
    return spf_map_get(&copier->dropped_tracks, uuid, 0) != 0;
}

void spf_copier_free(spf_copier *copier);

#endif
