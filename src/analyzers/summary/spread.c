#include "analyzers/summary/spread.h"

#include <math.h>
#include <stdlib.h>

#include "analyzers/percentiles.h"

#define FEWEST_FILES 5
#define FENCE 3.0           /* Tukey's for "far out", in interquartile ranges */
#define FENCE_FOR_FEW 30.0  /* over the count, and added: few files give loose quartiles */
#define LEAST_DEPARTURE 0.1 /* of the median, for values so alike that the range is about 0 */
#define RATIO_FENCE 2.0     /* the same two on a log scale, as times have a long tail upwards */
#define RATIO_FENCE_FOR_FEW 10.0

static int compare_values(const void *left, const void *right)
{
    const spf_file_value *a = left;
    const spf_file_value *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return strcmp(a->file->data, b->file->data);
}

double spf_spread_percentile(const spf_spread *spread, unsigned percent)
{
    return spf_real_percentile(&spread->values->value, sizeof *spread->values, spread->count,
                               percent);
}

spf_spread spf_spread_of(spf_file_value *values, size_t count, double resolution)
{
    qsort(values, count, sizeof *values, compare_values);
    spf_spread self = {.values = values, .count = count, .high = count};
    self.median = spf_spread_percentile(&self, 50);
    /* Summed from the median, equal values have themselves as their mean. */
    for (size_t i = 0; i < count; i++)
        self.mean += values[i].value - self.median;
    self.mean = self.median + self.mean / (double)count;
    if (count < FEWEST_FILES)
        return self;

    double lower = spf_spread_percentile(&self, 25);
    double upper = spf_spread_percentile(&self, 75);
    double reach = (FENCE + FENCE_FOR_FEW / (double)count) * (upper - lower);
    double least = fmax(LEAST_DEPARTURE * fabs(self.median), resolution);
    double ratios = RATIO_FENCE + RATIO_FENCE_FOR_FEW / (double)count;
    double top = fmax(upper + reach, lower > 0 ? upper * pow(upper / lower, ratios) : upper);
    while (values[self.low].value < fmin(lower - reach, self.median - least))
        self.low++;
    while (values[self.high - 1].value > fmax(top, self.median + least))
        self.high--;
    return self;
}

const spf_file_value *spf_next_outlier(const spf_spread *spread, size_t taken[2])
{
    const spf_file_value *low = taken[0] < spread->low ? &spread->values[taken[0]] : NULL;
    size_t end = spread->count - taken[1];
    const spf_file_value *high = end > spread->high ? &spread->values[end - 1] : NULL;
    bool takes_high = high && (!low || high->value - spread->median >= spread->median - low->value);
    taken[takes_high]++;
    return takes_high ? high : low;
}
