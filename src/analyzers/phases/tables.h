/* The results by rules as tables, and as a report for people. */
#ifndef SPF_ANALYZERS_PHASES_TABLES_H
#define SPF_ANALYZERS_PHASES_TABLES_H

#include "analyzers/phases/analysis.h"

enum {
    SPF_SPREAD_MIN,
    SPF_SPREAD_P25,
    SPF_SPREAD_MEDIAN,
    SPF_SPREAD_P75,
    SPF_SPREAD_P95,
    SPF_SPREAD_MAX,
    SPF_SPREAD_COUNT,
};

/* One layer and phase, over all runs. */
typedef struct spf_cell_summary {
    size_t layer;
    size_t phase;
    spf_ledger_cell sums;
    spf_ledger_split split;
    int64_t spread[SPF_SPREAD_COUNT]; /* of self time; a run without the cell counts as 0 */
} spf_cell_summary;

/* Those that some run has, by layer and then phase. */
typedef SPF_ARRAY(spf_cell_summary) spf_cell_summaries;

/* Run 0 is compared with the others only if there are none. */
static inline size_t spf_first_compared_run(const spf_phases *phases)
{
    return !phases->nnapi && phases->ledger.runs.count > 1;
}

static inline int64_t spf_run_length(const spf_ledger_run *run)
{
    int64_t length;
    return __builtin_sub_overflow(run->end, run->start, &length) ? INT64_MAX : SPF_MAX(length, 0);
}

/* Of all the time that spans cover. */
static inline spf_cell spf_share_cell(const spf_phases *phases, int64_t time)
{
    int64_t covered = phases->coverage.claimed_ns + phases->coverage.unclaimed_ns;
    return covered ? spf_real_cell(100 * (double)time / (double)covered) : SPF_EMPTY_CELL;
}

/* The list starts as all zero. Free it even if this fails. */
spf_status spf_summarize_cells(const spf_phases *phases, spf_cell_summaries *summaries,
                               spf_error *error);

enum spf_cell_summary_part {
    SPF_SHOWS_SUMS = 1 << 0,
    SPF_SHOWS_SPLIT = 1 << 1,
    SPF_SHOWS_SPREAD = 1 << 2,
};

spf_status spf_cell_summary_table(const spf_phases *phases, const spf_cell_summaries *summaries,
                                  unsigned parts, spf_table **table, spf_error *error);
spf_status spf_unclaimed_table(const spf_phases *phases, size_t most_rows, spf_table **table,
                               spf_error *error);

/* The report starts as all zero. Free it even if this fails. */
spf_status spf_report_phases(const spf_phases *phases, bool shows_every_run, spf_report *report,
                             spf_error *error);

#endif
