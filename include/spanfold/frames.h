/* Frame time statistics, from logs of the Vulkan performance layers and from Android captures. */
#ifndef SPANFOLD_FRAMES_H
#define SPANFOLD_FRAMES_H

#include "spanfold/output.h"

SPF_BEGIN_PUBLIC

/* What a trace must be loaded with. Do not clip it: part of a frame would pass for a fast one. */
#define SPF_FRAMES_NEEDS (SPF_NEED_SPANS | SPF_NEED_ARGS | SPF_NEED_THREAD_NAMES)

#define SPF_DEFAULT_TARGET_FPS 45

/* The results for any number of captures. It borrows nothing from them. */
typedef struct spf_frames spf_frames;

/* All zero gives the defaults. The state, the front and the duration pick frames in turn. */
typedef struct spf_frames_options {
    size_t size;
    bool has_state;
    int32_t state;
    int64_t drop_front_ns; /* both keep the frame that crosses the limit */
    int64_t duration_ns;   /* 0 for no limit */
    double target_fps;     /* 0 for the default */
    unsigned hitches;      /* how many to list for each run; 0 for 5 */
    bool keeps_frames;     /* for SPF_FRAMES_SECONDS and SPF_FRAMES_FPS */
} spf_frames_options;

/* The picked frames of one app in one capture. If there are none, its figures are 0. */
typedef struct spf_frames_run {
    const char *dataset; /* these three may be empty */
    const char *file;
    const char *process;
    uint64_t frames;
    int64_t duration_ns; /* the sum of their times */
    int64_t mean_ns;
    int64_t p50_ns;
    int64_t p90_ns;
    int64_t p95_ns;
    int64_t p99_ns;
    int64_t max_ns;
    double missed_percent;    /* of frames slower than the target */
    double low_1_percent_fps; /* the rate of the slowest hundredth of frames */
} spf_frames_run;

typedef enum spf_frames_view {
    SPF_FRAMES_RUNS,
    SPF_FRAMES_SPREAD, /* of each figure over a dataset's runs of one app */
    SPF_FRAMES_STATES, /* of all frames, picked or not */
    SPF_FRAMES_JANK,   /* frames by cause */
    SPF_FRAMES_HITCHES,
    SPF_FRAMES_COMPILATIONS, /* those that overlap the hitches */
    SPF_FRAMES_SECONDS,      /* frames in each second of a dataset's fast, median and slow run */
    SPF_FRAMES_FPS,          /* each frame, with the frames of the second before it */
} spf_frames_view;

/* Such as "runs". NULL past the last. */
const char *spf_frames_view_name(size_t view);

spf_status spf_frames_create(const spf_frames_options *options, spf_frames **frames,
                             spf_error *error);
void spf_frames_free(spf_frames *frames);

/* Adds a run for each app. `dataset` may be NULL. With no frames it fails with SPF_ERR_FORMAT. */
spf_status spf_frames_add(spf_frames *frames, spf_trace *trace, const char *dataset,
                          const char *file, spf_error *error);

/* It lasts until the next spf_frames_add. NULL past the last. */
const spf_frames_run *spf_frames_run_at(const spf_frames *frames, size_t index);

/* The table holds its own copy of the rows. */
spf_status spf_frames_table(const spf_frames *frames, spf_frames_view view, spf_table **table,
                            spf_error *error);

/* All but the last two views, shortened for people. */
spf_status spf_write_frames(spf_target *target, const spf_frames *frames, spf_error *error);

SPF_END_PUBLIC

#endif
