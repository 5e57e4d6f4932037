/* A capture, written again with tracks that show what was found in it. */
#ifndef SPANFOLD_ANNOTATE_H
#define SPANFOLD_ANNOTATE_H

#include "spanfold/phases.h"
#include "spanfold/plugin.h"

SPF_BEGIN_PUBLIC

typedef struct spf_annotate_options {
    size_t size;
    const char *const *paths; /* as for spf_trace_load */
    size_t path_count;
    const spf_load_options *load; /* its needs are ignored */
    const char *rules; /* as for spf_rules_open; NULL takes the pack that fits, if one does */
    const char *marks; /* the path of a CSV of the user's notes, or NULL */
    double target_fps; /* for frames that the capture does not judge itself; 0 is the default */
    const spf_analyzer *const *analyzers; /* from spf_analyzer_at, to draw their spans */
    size_t analyzer_count;
    spf_rules *opened_rules; /* NULL, or `rules` opened once for many calls; needs `size` */
} spf_annotate_options;

/* What was drawn. */
typedef struct spf_annotated {
    char pack[32]; /* the one that was chosen; empty if rules were given or none fits */
    uint64_t runs;
    uint64_t phases;
    uint64_t slowest;
    uint64_t late_frames;
    uint64_t marks;
    uint64_t from_analyzers;
    /* For its diagnostics and sources only. Free it, even after a failure; it may be NULL. */
    spf_trace *trace;
} spf_annotated;

/*
 * Loads, analyses and writes to a target that takes a trace, which the caller then commits. Tracks
 * from an earlier call are replaced. One unfiltered Perfetto file, written as Perfetto, is copied
 * packet by packet; anything else is converted.
 */
spf_status spf_annotate(const spf_annotate_options *options, spf_target *target,
                        spf_annotated *result, spf_error *error);

SPF_END_PUBLIC

#endif
