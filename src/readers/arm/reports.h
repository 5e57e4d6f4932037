/* Gathers the lines of each report from among other output, and checks them against each other. */
#ifndef SPF_READERS_ARM_REPORTS_H
#define SPF_READERS_ARM_REPORTS_H

#include "readers/arm/line.h"
#include "readers/arm/log.h"

/* Starts as all zero but for `log`. */
typedef struct spf_arm_reports {
    spf_arm_log *log;
    bool is_open;
    bool is_tagged;
    bool is_long;
    bool follows_garbled;   /* the line before was reported, and this may be its other half */
    unsigned lines_between; /* of other output, since the report's latest line */
    uint64_t first_line;
    uint64_t stated_samples;      /* 0 if the line is missing */
    uint64_t samples_just_before; /* what the line before stated, in a report or not */
    spf_profile_report report;
    struct {
        double mean;
        uint64_t line;
    } printed[SPF_MAX_FIGURES];
} spf_arm_reports;

/* Takes a clean line and what it says. `may_be_cut` if the log ends with its last character. */
void spf_arm_read_report_line(spf_arm_reports *self, spf_text text, const spf_arm_line *line,
                              bool may_be_cut);

/* Hands over the open report, if there is one. */
void spf_arm_finish_report(spf_arm_reports *self);

#endif
