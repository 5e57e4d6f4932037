/* What one line of a UART log says, in any dialect of Arm's profiler and behind any prefix. */
#ifndef SPF_READERS_ARM_LINE_H
#define SPF_READERS_ARM_LINE_H

#include "model/profile_report.h"

/* Of a longer line, only this much of the end is looked at. */
#define SPF_ARM_LINE_ROOM ((size_t)8192)

typedef enum spf_arm_line_kind {
    SPF_ARM_OTHER,
    SPF_ARM_HEADING,        /* name: the region */
    SPF_ARM_BROKEN_HEADING, /* it starts as one, and does not end so */
    SPF_ARM_SAMPLES,        /* total: their number */
    SPF_ARM_LEGEND,
    SPF_ARM_VALUE,      /* the short form. total: the value */
    SPF_ARM_STATISTICS, /* the long form */
} spf_arm_line_kind;

/* How sure a counter's name makes it that the profiler printed the line. */
typedef enum spf_arm_evidence {
    SPF_ARM_UNKNOWN_NAME,
    SPF_ARM_LIKELY_NAME, /* enough within a report */
    SPF_ARM_SURE_NAME,   /* enough to start a report that has no heading */
} spf_arm_evidence;

typedef struct spf_arm_line {
    spf_arm_line_kind kind;
    spf_text name;
    spf_text unit;
    spf_figure_role role;
    spf_arm_evidence evidence;
    bool is_tagged;     /* it comes straight after "INFO - " or "[INFO] " */
    bool is_first_form; /* spelled as in March 2021 */
    uint64_t total;
    double mean;
    uint64_t min;
    uint64_t max;
} spf_arm_line;

/* The line less colours, other terminal codes and outer space. It may lie in `room`, which holds as
 * much as the line or SPF_ARM_LINE_ROOM. */
spf_text spf_arm_clean_line(spf_text line, char *room);

/* These take a clean line. */
spf_arm_line spf_arm_parse_line(spf_text line);
bool spf_arm_has_part_of_figure(spf_text line);

#endif
