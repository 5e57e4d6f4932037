/* The two pictures of frames. */
#ifndef SPF_WRITERS_PLOT_FRAMES_H
#define SPF_WRITERS_PLOT_FRAMES_H

#include "analyzers/frames/timeline.h"
#include "writers/plot/figure.h"

/* What one panel shows: an app's frames and pipeline creations, of which there may be none. */
typedef struct spf_frame_set {
    spf_label name;
    spf_frame_series series;
    SPF_ARRAY(spf_pipeline_creation) creations; /* without their hashes */
    int64_t start;                              /* of its trace */
    int64_t end;
} spf_frame_set;

typedef enum spf_frame_class {
    SPF_CLASS_STATELESS,
    SPF_CLASS_LOADING,
    SPF_CLASS_BENCHMARK,
    SPF_CLASS_OTHER,
    SPF_CLASS_COUNT,
} spf_frame_class;

static inline spf_frame_class spf_class_of(const spf_frame *frame)
{
    return frame->state < 0   ? SPF_CLASS_STATELESS
           : frame->state < 2 ? (spf_frame_class)(SPF_CLASS_LOADING + frame->state)
                              : SPF_CLASS_OTHER;
}

/* Adds the classes that are in use to the legend, and gives each its style. */
void spf_style_classes(spf_figure *figure, const bool is_used[SPF_CLASS_COUNT], spf_shape shape,
                       spf_style styles[SPF_CLASS_COUNT]);

/* Such as "1,200 frames". */
spf_label spf_label_frame_count(size_t count);

/* Of one to SPF_PLOT_MAX_PANELS sets. */
spf_status spf_plot_timeline(const spf_frame_set *sets, size_t count, const spf_easel *easel,
                             spf_error *error);
spf_status spf_plot_histogram(const spf_frame_set *sets, size_t count, const spf_easel *easel,
                              spf_error *error);

#endif
