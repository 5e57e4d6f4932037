#include "writers/plot/axis.h"

#include <math.h>

#define SLACK 1e-9 /* for rounding in sums of steps */

typedef struct unit {
    const char *name;
    double size;
    double least; /* of the values that read well in it */
} unit;

static unit unit_for(spf_range range)
{
    static const unit units[] = {
        {"h", 3600e9, 36000e9}, {"min", 60e9, 900e9},    {"s", 1e9, 2e9},
        {"ms", 1e6, 1e6},       {"\xc2\xb5s", 1e3, 1e3}, {"ns", 1, 0},
    };
    if (!range.is_time)
        return (unit){NULL, 1, 0};
    /* So that a short window late in a log is not told in fractions of an hour. */
    double typical = range.is_logarithmic ? range.low * 100
                                          : fmax(range.high - range.low, fmin(range.high, 2e9));
    size_t i = 0;
    while (typical < units[i].least)
        i++;
    return units[i];
}

/* 1, 2, 5, 10, 20 and so on from place 0, and 0.5, 0.2 and so on below it. */
static double round_number(int place)
{
    static const double digits[] = {1, 2, 5};
    int digit = (place % 3 + 3) % 3;
    int exponent = (place - digit) / 3;
    return digits[digit] * pow(10, exponent);
}

/* The place of the least round number that is not below the value. */
static int place_above(double value)
{
    int place = 3 * (int)floor(log10(value));
    while (round_number(place) < value * (1 - SLACK))
        place++;
    return place;
}

static int decimals_of(double step)
{
    return (int)fmin(fmax(ceil(-log10(step) - SLACK), 0), 9);
}

static void add_tick(spf_axis *axis, double value, unit in, int decimals)
{
    if (axis->tick_count < SPF_MAX_TICKS)
        axis->ticks[axis->tick_count++] =
            (spf_tick){value * in.size, spf_label_number(value, decimals)};
}

/* Nothing is finer than a nanosecond or a whole number. */
static int first_place(spf_range range, unit in, size_t steps)
{
    double least = fmax((range.high - range.low) / (double)steps, 1);
    return place_above(least / in.size);
}

static void add_linear_ticks(spf_axis *axis, double step, unit in)
{
    double first = ceil(axis->low / in.size / step - SLACK);
    double last = floor(axis->high / in.size / step + SLACK);
    for (int i = 0; first + i <= last; i++)
        add_tick(axis, fabs(first + i) * step, in, decimals_of(step));
}

static void choose_linear(spf_range range, unit in, size_t steps, spf_axis *axis)
{
    for (int place = first_place(range, in, steps);; place++) {
        double step = round_number(place) * in.size;
        if (!range.is_exact) {
            axis->low = floor(range.low / step + SLACK) * step;
            axis->high = fmax(ceil(range.high / step - SLACK) * step, axis->low + step);
        }
        if (axis->high - axis->low <= step * ((double)steps + 0.5)) {
            add_linear_ticks(axis, round_number(place), in);
            return;
        }
    }
}

static void choose_logarithmic(spf_range range, unit in, size_t steps, spf_axis *axis)
{
    int low = place_above(range.low / in.size * (1 + 2 * SLACK)) - 1;
    int high = place_above(range.high / in.size);
    if (!range.is_exact) {
        axis->low = round_number(low) * in.size;
        axis->high = round_number(high) * in.size;
    }
    /* Every round number, or else every power of ten, or every second one. */
    int stride = 1;
    while ((size_t)((high - low) / stride) > steps)
        stride = stride / 3 * 3 + 3;
    for (int place = low; place <= high; place++) {
        double value = round_number(place);
        double share = spf_axis_share(axis, value * in.size);
        bool is_possible = range.is_time || place >= 0;
        if (is_possible && place % stride == 0 && share > -SLACK && share < 1 + SLACK)
            add_tick(axis, value, in, decimals_of(value));
    }
}

static unit start_axis(spf_range *range, spf_axis *axis)
{
    if (range->high <= range->low)
        range->high = range->low + fmax(range->is_time ? 1e6 : 1, range->low * 1e-3);
    /* Any narrower, and a double could not tell the ticks apart. */
    range->high = fmax(range->high, range->low * (1 + 1e-9));
    unit in = unit_for(*range);
    const char *scale = range->is_logarithmic ? "log scale" : "";
    if (in.name || *scale)
        axis->title = spf_label_printf("%s (%s%s%s)", range->name, in.name ? in.name : "",
                                       in.name && *scale ? ", " : "", scale);
    else
        axis->title = spf_label_of(spf_text_of(range->name));
    axis->unit = in.name;
    axis->unit_size = in.size;
    axis->low = range->low;
    axis->high = range->high;
    axis->is_logarithmic = range->is_logarithmic;
    axis->tick_count = 0;
    return in;
}

void spf_choose_axis(spf_range range, size_t steps, spf_axis *axis)
{
    steps = SPF_MIN(SPF_MAX(steps, 2), SPF_MAX_TICKS - 2);
    unit in = start_axis(&range, axis);
    if (range.is_logarithmic)
        choose_logarithmic(range, in, steps, axis);
    else
        choose_linear(range, in, steps, axis);
}

void spf_match_axis(spf_range range, size_t steps, spf_axis *axis)
{
    unit in = start_axis(&range, axis);
    double step = round_number(first_place(range, in, steps));
    axis->high = step * (double)steps * in.size;
    add_linear_ticks(axis, step, in);
}

spf_label spf_axis_label(const spf_axis *axis, double value)
{
    double units = value / axis->unit_size;
    spf_label number = spf_label_number(units, SPF_MIN(decimals_of(units / 100), 5));
    return spf_label_printf("%s %s", number.text, axis->unit);
}

double spf_axis_share(const spf_axis *axis, double value)
{
    if (axis->is_logarithmic)
        return log(value / axis->low) / log(axis->high / axis->low);
    return (value - axis->low) / (axis->high - axis->low);
}
