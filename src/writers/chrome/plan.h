/* What the Chrome JSON writer decides before it formats any row. Blocks only read it. */
#ifndef SPF_WRITERS_CHROME_PLAN_H
#define SPF_WRITERS_CHROME_PLAN_H

#include "base/sort.h"
#include "writers/export_ids.h"

typedef enum spf_chrome_form {
    SPF_CHROME_UNUSED,
    SPF_CHROME_STACK,    /* X, B and i on a thread */
    SPF_CHROME_ASYNC,    /* b, e and n */
    SPF_CHROME_INSTANTS, /* i, for a process or for the whole trace */
    SPF_CHROME_COUNTER,  /* C */
    SPF_CHROME_KERNEL,   /* a kernel event in systemTraceEvents */
} spf_chrome_form;

/* Text in the plan's `heads`. */
typedef struct spf_chrome_head {
    size_t start;
    size_t length;
} spf_chrome_head;

typedef struct spf_chrome_track {
    spf_chrome_head head; /* how its events start, from the comma before them on */
    uint8_t form;
    bool is_declared; /* its events name it with spf_track */
    bool has_open_spans;
} spf_chrome_track;

typedef struct spf_chrome_plan {
    const spf_trace *trace;
    spf_export_ids ids;
    int64_t shift; /* taken from every time */
    bool has_async_spans;
    bool has_kernel_counters;
    spf_chrome_track *tracks;
    spf_map open_starts; /* the track and time of each open span on a thread's stack */

    /* These hold the ids of a process or thread: ,\n{"pid":1,"tid":2 */
    spf_chrome_head *process_heads;
    spf_chrome_head *thread_heads;
    spf_buffer heads;

    /* By span row, the arrows that spans list: twice the flow's row, plus one at its target. */
    spf_keyed *listed_arrows;
    size_t listed_arrow_count;
} spf_chrome_plan;

/* Free the plan even if this fails. */
spf_status spf_chrome_plan_make(spf_chrome_plan *plan, spf_trace *trace, spf_error *error);
void spf_chrome_plan_free(spf_chrome_plan *plan);

static inline spf_text spf_chrome_head_text(const spf_chrome_plan *plan, spf_chrome_head head)
{
    return (spf_text){plan->heads.data + head.start, head.length};
}

static inline spf_chrome_head spf_chrome_owner_head(const spf_chrome_plan *plan,
                                                    const spf_track *track)
{
    return track->thread ? plan->thread_heads[track->thread] : plan->process_heads[track->process];
}

/* The track that a lane's events name. A thread's further lanes cannot name its own stack. */
static inline uint32_t spf_chrome_named_lane(const spf_trace *trace, uint32_t index)
{
    const spf_track *track = &trace->tracks.items[index];
    return track->kind == SPF_TRACK_THREAD ? index : track->first_lane;
}

#endif
