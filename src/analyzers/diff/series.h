/* For each combination of keys, what its figures over the runs of each side add up to. */
#ifndef SPF_ANALYZERS_DIFF_SERIES_H
#define SPF_ANALYZERS_DIFF_SERIES_H

#include "model/table.h"
#include "spanfold/diff.h"

typedef struct spf_moments {
    long double sum; /* exact for 64-bit integers; NaN if a figure was unknown */
    double squares;  /* of the deviations from the mean */
    uint64_t count;  /* of spans or samples, in all the runs */
    size_t runs;     /* that have the row */
} spf_moments;

typedef struct spf_series_row {
    spf_moments sides[SPF_DIFF_SIDES];
} spf_series_row;

/* It holds its own copy of the keys, so that it outlasts traces. It starts as all zero. */
typedef struct spf_series {
    spf_store *store;
    spf_pool *keys; /* packed cells; only one thread adds, so row N has number N + 1 */
    spf_interner interner;
    spf_buffer packed;
    SPF_ARRAY(spf_series_row) rows;
} spf_series;

bool spf_series_start(spf_series *series);
void spf_series_free(spf_series *series);

/* Finds or adds the row, which may move at the next call. NULL when memory runs out. */
spf_series_row *spf_series_row_of(spf_series *series, const spf_cell *keys, size_t key_count);

/* Fills a cell for each of the row's keys, and returns the cell after them. */
spf_cell *spf_put_series_keys(spf_cell *cells, const spf_series *series, size_t row);

/* As a table's prefetch_row does. */
void spf_series_prefetch(const spf_series *series, size_t row, unsigned stage);

/* Adds one run, by Welford's method. */
static inline void spf_moments_add(spf_moments *moments, long double figure, uint64_t count)
{
    long double runs = (long double)moments->runs++;
    if (runs > 0) {
        long double deviation = figure - moments->sum / runs;
        moments->squares += (double)(deviation * deviation * runs / (runs + 1));
    }
    moments->sum += figure;
    moments->count += count;
}

#endif
