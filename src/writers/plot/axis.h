/* From a range of values to an axis with round ticks and a unit. */
#ifndef SPF_WRITERS_PLOT_AXIS_H
#define SPF_WRITERS_PLOT_AXIS_H

#include "writers/plot/label.h"

#define SPF_MAX_TICKS 24

/* No tick may be negative, and a logarithmic range is above 0. */
typedef struct spf_range {
    const char *name; /* NULL for no axis */
    double low;
    double high;
    bool is_time; /* in nanoseconds; otherwise the values are whole numbers */
    bool is_logarithmic;
    bool is_exact; /* the axis ends where the range does, not at the next ticks */
} spf_range;

typedef struct spf_tick {
    double value;
    spf_label label;
} spf_tick;

typedef struct spf_axis {
    spf_label title;  /* with its unit */
    const char *unit; /* NULL for whole numbers */
    double unit_size;
    double low;
    double high;
    bool is_logarithmic;
    size_t tick_count;
    spf_tick ticks[SPF_MAX_TICKS];
} spf_axis;

/* With at most `steps` steps between ticks, or two if that is more. */
void spf_choose_axis(spf_range range, size_t steps, spf_axis *axis);

/* For a linear range from 0: exactly `steps` steps, so that it shares another axis's grid. */
void spf_match_axis(spf_range range, size_t steps, spf_axis *axis);

/* To three figures or so, in the unit of an axis of times. */
spf_label spf_axis_label(const spf_axis *axis, double value);

/* 0 at the axis's low end and 1 at its high end. */
double spf_axis_share(const spf_axis *axis, double value);

#endif
