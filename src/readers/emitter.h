/* The public face of a sink: it takes text where a sink takes names. */
#ifndef SPF_READERS_EMITTER_H
#define SPF_READERS_EMITTER_H

#include "model/sink.h"
#include "spanfold/emit.h"

/* It starts as {sink}. Free `line` when done. */
struct spf_emitter {
    spf_sink *sink;
    spf_place place;
    int64_t span_ts; /* of the last span, to which a flow binds */
    bool has_span;

    /* For a reader of lines. */
    spf_buffer line;
    uint64_t line_count;
    char line_ending;
    bool is_line_too_long;
};

#endif
