/* What the frame analysis keeps of each capture. Times are from its start, unless named `ts`. */
#ifndef SPF_ANALYZERS_FRAMES_RESULTS_H
#define SPF_ANALYZERS_FRAMES_RESULTS_H

#include "analyzers/frames/timeline.h"
#include "base/map.h"
#include "base/sort.h"
#include "model/table.h"

#define SPF_JANK_CAUSES 31
#define SPF_NS_PER_SECOND 1000000000

typedef struct spf_state_total {
    int32_t state;
    uint64_t frames;
    int64_t duration;
} spf_state_total;

typedef struct spf_compilation {
    const char *hashes;
    spf_pipeline_kind kind;
    int64_t ts;
    int64_t dur;
} spf_compilation;

typedef struct spf_hitch_overlaps {
    size_t count;      /* of the compilations that overlap it */
    int64_t compiling; /* how much of it any of them overlaps */
    size_t first;      /* where its own start in `listed` */
} spf_hitch_overlaps;

typedef struct spf_overlaps {
    spf_hitch_overlaps *by_hitch;
    SPF_ARRAY(spf_keyed) listed; /* a negated overlap, and an index of the run's compilations */
} spf_overlaps;

typedef struct spf_picked_frame {
    int64_t end;
    int64_t dur;
    int64_t played; /* up to its end, from the start of the first that was picked */
    int32_t state;
    uint32_t fps;
} spf_picked_frame;

typedef struct spf_frame_run {
    spf_frames_run figures;
    spf_frame_origin origin;
    int64_t pid;
    int64_t start_ts; /* of its capture */
    size_t group;     /* the runs of one app in one dataset share it; numbered as first met */
    uint64_t late;
    uint64_t janky;
    uint64_t by_cause[SPF_JANK_CAUSES];
    SPF_ARRAY(spf_state_total) states;       /* in order of first use */
    SPF_ARRAY(spf_frame) hitches;            /* the worst first */
    SPF_ARRAY(spf_compilation) compilations; /* those that overlap any, by their starts */
    SPF_ARRAY(spf_picked_frame) picked;
} spf_frame_run;

struct spf_frames {
    spf_frames_options options; /* with the defaults filled in */
    SPF_ARRAY(spf_frame_run) runs;
    spf_map groups;
    spf_store *store;
    spf_pool *strings;
    spf_interner names;
};

/* A copy that lasts as long as the results. A failure is noted in their store. */
static inline const char *spf_frames_keep(spf_frames *frames, spf_text text)
{
    return spf_pool_get(frames->strings, spf_intern(&frames->names, text))->data;
}

/* NULL if the run never was in that state. */
const spf_state_total *spf_state_total_of(const spf_frame_run *run, int32_t state);

/*
 * Fills run->hitches from the candidates, whose keys are negated durations and values indexes
 * into the series, in ascending order. It uses twice `count` entries. False when memory runs out.
 */
bool spf_list_hitches(spf_frames *frames, const spf_frame_timeline *timeline,
                      const spf_frame_series *series, spf_keyed *candidates, size_t count,
                      spf_frame_run *run);

/*
 * Lists up to `most` compilations for each hitch, the greatest overlap first. False when memory
 * runs out; free the result even then.
 */
bool spf_find_overlaps(const spf_frame_run *run, size_t most, spf_overlaps *found);
void spf_overlaps_free(spf_overlaps *overlaps);

/* The runs that have frames, by group and then by median frame time. Free it. */
typedef SPF_ARRAY(const spf_frame_run *) spf_ranked_runs;
bool spf_rank_runs(const spf_frames *frames, spf_ranked_runs *ranked);

/* How many runs, from this one on, are of its group. */
size_t spf_group_size(const spf_ranked_runs *ranked, size_t first);

/* These start the builder, and note any failure in it. */
void spf_build_spread(const spf_frames *frames, size_t least_runs, spf_table_builder *builder);
void spf_build_seconds(const spf_frames *frames, spf_table_builder *builder);

/* For people: rows and columns that say little are left out. Free it even on failure. */
spf_status spf_describe_frames(const spf_frames *frames, spf_report *report, spf_error *error);

/* The same as spf_frames_table, but with fewer rows if it is to be brief. */
spf_status spf_make_frames_table(const spf_frames *frames, spf_frames_view view, bool is_brief,
                                 spf_table **table, spf_error *error);

#endif
