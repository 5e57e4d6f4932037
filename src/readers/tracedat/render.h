/* A trace.dat's records as lines of ftrace text, whose payloads are their fields. */
#ifndef SPF_READERS_TRACEDAT_RENDER_H
#define SPF_READERS_TRACEDAT_RENDER_H

#include "base/buffer.h"
#include "base/map.h"
#include "readers/tracedat/libtracecmd.h"

/* It lives as long as its process, so nothing frees it. A failed allocation fails `out`. */
typedef struct spf_renderer {
    const spf_libtracecmd *library;
    struct tep_handle *tep;
    spf_buffer out;
    bool counts_ticks;
    bool is_big_endian;
    unsigned long_size;
    struct trace_seq printed;
    SPF_ARRAY(struct spf_event_plan *) plans; /* by event id */
    spf_buffer words;                         /* the columns of tasks, and symbols */
    spf_map words_by_number;
} spf_renderer;

/* Set the library, the handle and `counts_ticks` first, with the rest zero. */
void spf_renderer_start(spf_renderer *self);

/* Adds to `out`. False if the file has no format for the record. */
bool spf_render_record(spf_renderer *self, struct tep_record *record);

#endif
