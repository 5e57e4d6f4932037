/* Findings: the spans that `annotate` adds to a capture, on tracks of their own. */
#ifndef SPF_MODEL_FINDINGS_H
#define SPF_MODEL_FINDINGS_H

#include "base/map.h"
#include "model/trace.h"

/* A name is all that every format keeps of a track. Users' files hold this, so it never changes. */
#define SPF_FINDINGS_PREFIX "spanfold: "

/* The track and name of the span that keeps a capture's time range, if a mark lies outside it. */
#define SPF_RANGE_TITLE "time recorded"

/* Its span is read even when no others are needed. */
static inline bool spf_names_range(spf_text track_name)
{
    return spf_text_equals(track_name, SPF_TEXT(SPF_FINDINGS_PREFIX SPF_RANGE_TITLE));
}

static inline bool spf_names_findings(spf_text track_name)
{
    return spf_starts_with(track_name, SPF_TEXT(SPF_FINDINGS_PREFIX));
}

/* New findings, in any order. Their tracks are the trace's at once. Failures go to its store. */
typedef struct spf_findings {
    spf_trace *trace;
    spf_rows spans;
    spf_args_builder args; /* what is pending goes to the next finding */
    spf_buffer text;
    spf_map tracks;
    spf_name category;
} spf_findings;

spf_findings spf_findings_start(spf_trace *trace);
void spf_findings_free(spf_findings *findings);

/* Interns what has been put in `text`, and empties that. */
spf_name spf_findings_take_text(spf_findings *findings);

/* The track of this title, which gets the prefix. Process 0 makes it global. */
uint32_t spf_findings_track(spf_findings *findings, uint32_t process, spf_text title);

/* A length of 0 makes an instant. */
void spf_findings_add(spf_findings *findings, uint32_t track, spf_name name, int64_t ts,
                      int64_t dur);

/* Call one of these two, last. The second empties every other table of the trace. */
void spf_findings_join_trace(spf_findings *findings);
void spf_findings_replace_trace(spf_findings *findings);

#endif
