/* One region's figures from a firmware profiler. They have no time, so they are an attachment. */
#ifndef SPF_MODEL_PROFILE_REPORT_H
#define SPF_MODEL_PROFILE_REPORT_H

#include "model/sink.h"

#define SPF_MAX_FIGURES 256

/* The counters that have a meaning of their own, however a log spells them. */
typedef enum spf_figure_role {
    SPF_FIGURE_OTHER,
    SPF_FIGURE_NPU_ACTIVE,
    SPF_FIGURE_NPU_IDLE,
    SPF_FIGURE_NPU_TOTAL,
    SPF_FIGURE_CPU_ACTIVE,
    SPF_FIGURE_CPU_TOTAL,
} spf_figure_role;

typedef struct spf_profile_figure {
    uint64_t total;
    uint64_t min;
    uint64_t max;
    spf_name counter;
    spf_name unit;
    spf_figure_role role;
    bool has_min;
    bool has_max;
} spf_profile_figure;

typedef struct spf_profile_report {
    uint64_t samples;
    spf_name region; /* 0 if the heading is missing */
    uint32_t count;
    bool is_mean;       /* its one sample is the mean of a number that the log does not give */
    bool is_first_form; /* from the profiler of March 2021, whose reset keeps old samples */
    spf_profile_figure figures[SPF_MAX_FIGURES];
} spf_profile_report;

void spf_attach_profile_report(spf_sink *sink, const spf_profile_report *report);

/* The next report among the attachments; false at their end. */
bool spf_next_profile_report(const spf_trace *trace, spf_cursor *attachments,
                             spf_profile_report *report);

/* NULL if the report lacks it. */
const spf_profile_figure *spf_figure_in_role(const spf_profile_report *report,
                                             spf_figure_role role);

/* The NPU's total, or else its active and idle cycles together; false if neither is there. */
bool spf_npu_cycles(const spf_profile_report *report, uint64_t *cycles);

/* How many of the unit make a second: `clock_hz` for cycles, and 0 if it is not of time. */
uint64_t spf_unit_rate(spf_text unit, uint64_t clock_hz);

/* `count` ticks of that rate, rounded; false for a rate of 0, or past SPF_TIME_LIMIT. */
bool spf_ticks_to_ns(uint64_t count, uint64_t rate, int64_t *nanoseconds);

#endif
