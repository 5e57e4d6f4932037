/* Draws the results of analyses as findings. Each adds to its counts in `drawn`. */
#ifndef SPF_ANALYZERS_FINDINGS_FINDINGS_H
#define SPF_ANALYZERS_FINDINGS_FINDINGS_H

#include "model/findings.h"
#include "spanfold/annotate.h"
#include "spanfold/phases.h"

/* Runs, layers and phases, and the slowest of each. The analysis must have kept its intervals. */
void spf_draw_phases(spf_findings *findings, const spf_phases *phases, spf_annotated *drawn);

/* An instant for each kind of damage, so that whoever opens the output knows of it. */
void spf_draw_damage(spf_findings *findings, int64_t earliest);

/* The rate is for frames that the capture does not judge. */
spf_status spf_draw_late_frames(spf_findings *findings, double target_fps, spf_annotated *drawn,
                                spf_error *error);

#endif
