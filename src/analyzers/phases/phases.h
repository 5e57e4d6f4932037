/* The results of spf_phases_analyze, by rules or for NNAPI, for whatever compares or draws them. */
#ifndef SPF_ANALYZERS_PHASES_PHASES_H
#define SPF_ANALYZERS_PHASES_PHASES_H

#include "analyzers/ledger.h"
#include "spanfold/phases.h"

/*
 * By rules, there is a booking for each span that matched, in the order of the span table, so
 * those of one track nest. One inside another of the same run and cell has all its time excluded.
 */
const spf_ledger *spf_phases_ledger(const spf_phases *phases);

/* What users call the ledger's run of this index. Run 0 is the time outside runs, or all of it. */
int64_t spf_phases_run_number(const spf_phases *phases, size_t run);

/* Whether the cell is a row of the results. For NNAPI its times may be SPF_LEDGER_UNKNOWN. */
bool spf_phases_has_cell(const spf_phases *phases, size_t run, size_t layer, size_t phase);

/* Whether the phase only repeats time that others have, as NNAPI's Overall does. */
bool spf_phases_is_repeat(const spf_phases *phases, size_t phase);

#endif
