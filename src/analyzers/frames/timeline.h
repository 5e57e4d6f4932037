/* The frames of each app in a trace, and the pipeline creations that may have held them up. */
#ifndef SPF_ANALYZERS_FRAMES_TIMELINE_H
#define SPF_ANALYZERS_FRAMES_TIMELINE_H

#include "model/jank.h"
#include "model/trace.h"
#include "spanfold/frames.h"

#define SPF_NO_STATE (-1)

typedef enum spf_frame_origin {
    SPF_FRAMES_VULKAN,        /* from one present to the next, so they are back to back */
    SPF_FRAMES_TIMELINE,      /* Android's frame timeline */
    SPF_FRAMES_CHOREOGRAPHER, /* used only if the trace has no frame timeline */
} spf_frame_origin;

typedef struct spf_frame {
    int64_t ts; /* its start */
    int64_t dur;
    int32_t state;      /* 0 loading, 1 benchmark, or SPF_NO_STATE */
    uint32_t jank : 31; /* for spf_describe_jank; 0 for none */
    uint32_t is_late : 1;
} spf_frame;

static inline int64_t spf_frame_end(const spf_frame *frame)
{
    return frame->ts + frame->dur;
}

/* The frames of one app. A frame that it drew on several layers counts once. */
typedef struct spf_frame_series {
    spf_frame_origin origin;
    uint32_t process;            /* 0 if unknown */
    SPF_ARRAY(spf_frame) frames; /* at least one, by their ends */
} spf_frame_series;

typedef enum spf_pipeline_kind {
    SPF_PIPELINE_GRAPHICS,
    SPF_PIPELINE_COMPUTE,
    SPF_PIPELINE_UNSTATED,
} spf_pipeline_kind;

typedef struct spf_pipeline_creation {
    int64_t ts; /* its start */
    int64_t dur;
    spf_text hashes; /* as "0x1f+0x2e"; it lasts as long as the trace */
    uint32_t process;
    spf_pipeline_kind kind;
} spf_pipeline_creation;

typedef struct spf_frame_timeline {
    SPF_ARRAY(spf_frame_series) series;         /* the one with most frames first */
    SPF_ARRAY(spf_pipeline_creation) creations; /* by their starts */
} spf_frame_timeline;

/* Of a trace loaded with SPF_FRAMES_NEEDS. Either list may be empty. Free it only on success. */
spf_status spf_find_frames(spf_trace *trace, spf_store *store, spf_frame_timeline *timeline,
                           spf_error *error);
void spf_frame_timeline_free(spf_frame_timeline *timeline);

/* Walks a series, from {series}. */
typedef struct spf_fps_cursor {
    const spf_frame_series *series;
    size_t index; /* of the next frame */
    size_t oldest;
} spf_fps_cursor;

/* The next frame, or NULL. `fps` counts the frames so far that end in (its end - 1 s, its end]. */
static inline const spf_frame *spf_next_fps(spf_fps_cursor *cursor, size_t *fps)
{
    const spf_frame *frames = cursor->series->frames.items;
    if (cursor->index == cursor->series->frames.count)
        return NULL;
    const spf_frame *frame = SPF_AT(cursor->series->frames, cursor->index);
    cursor->index++;
    while (spf_frame_end(&frames[cursor->oldest]) <= spf_frame_end(frame) - 1000000000)
        cursor->oldest++;
    *fps = cursor->index - cursor->oldest;
    return frame;
}

#endif
