/* The records of every CPU of a trace.dat's buffers, in order of time. */
#ifndef SPF_READERS_TRACEDAT_MERGE_H
#define SPF_READERS_TRACEDAT_MERGE_H

#include "base/buffer.h"
#include "base/sort.h"
#include "readers/tracedat/libtracecmd.h"

/* One CPU of one buffer. */
typedef struct spf_cpu_stream {
    struct tracecmd_input *buffer;
    struct tep_record *next;
    int cpu;
} spf_cpu_stream;

/* Starts with its library set. */
typedef struct spf_cpu_merge {
    const spf_libtracecmd *library;
    SPF_ARRAY(spf_cpu_stream) streams;
    SPF_ARRAY(spf_keyed) heap;
} spf_cpu_merge;

/* False if memory ran out. */
bool spf_cpu_merge_add(spf_cpu_merge *self, struct tracecmd_input *buffer, unsigned cpu_count);

/* The earliest record, or NULL if none is left. */
static inline struct tep_record *spf_cpu_merge_first(const spf_cpu_merge *self)
{
    return self->heap.count ? self->streams.items[self->heap.items[0].value].next : NULL;
}

/* Frees that record. */
void spf_cpu_merge_advance(spf_cpu_merge *self);

#endif
