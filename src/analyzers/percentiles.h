/* Exact percentiles, by selection. They interpolate linearly, as numpy's do. */
#ifndef SPF_ANALYZERS_PERCENTILES_H
#define SPF_ANALYZERS_PERCENTILES_H

#include "base/store.h"

#define SPF_MAX_PERCENTILES 16

/* Reorders the values just enough for spf_percentile to give these percents, which ascend. */
void spf_select_percentiles(spf_store *store, int64_t *values, size_t count,
                            const unsigned *percents, size_t percent_count);

/* Of at least one value, sorted or selected, and none negative. A half rounds up. */
static inline int64_t spf_percentile(const int64_t *values, size_t count, unsigned percent)
{
    size_t hundredths = (count - 1) * percent;
    const int64_t *below = values + hundredths / 100;
    int64_t fraction = (int64_t)(hundredths % 100);
    if (fraction == 0)
        return below[0];
    int64_t step = below[1] - below[0];
    return below[0] + step / 100 * fraction + (step % 100 * fraction + 50) / 100;
}

/* Of at least one real value, sorted, each `stride` bytes after the one before. */
static inline double spf_real_percentile(const double *first, size_t stride, size_t count,
                                         unsigned percent)
{
    size_t hundredths = (count - 1) * percent;
    const char *below = (const char *)first + hundredths / 100 * stride;
    double low = *(const double *)below;
    double fraction = (double)(hundredths % 100);
    return fraction > 0 ? low + (*(const double *)(below + stride) - low) * fraction / 100 : low;
}

#endif
