/* The lines that our recorder prints besides its reports. docs/firmware.md defines them. */
#ifndef SPF_READERS_ARM_TIMELINE_H
#define SPF_READERS_ARM_TIMELINE_H

#include "model/profile_report.h"
#include "readers/arm/log.h"

/* Starts as all zero but for `log`. */
typedef struct spf_arm_timeline {
    spf_arm_log *log;
    spf_name labels[SPF_MAX_FIGURES]; /* of the counters; 0 where the line is lost */
    uint64_t spans_due;               /* announced, and not yet met */
    uint64_t dropped;
    int64_t shift; /* added to every time since the board last restarted */
    int64_t latest_start;
} spf_arm_timeline;

bool spf_arm_is_timeline_line(spf_text line);

/* Takes a clean line for which the above holds. */
void spf_arm_read_timeline_line(spf_arm_timeline *self, spf_text line);

/* Reports the spans that were announced and never came. */
void spf_arm_finish_timeline(spf_arm_timeline *self);

#endif
