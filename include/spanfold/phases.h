/* Time by layer and phase for any software, by rules that give each span a cell. */
#ifndef SPANFOLD_PHASES_H
#define SPANFOLD_PHASES_H

#include "spanfold/output.h"

SPF_BEGIN_PUBLIC

/* They serve any number of traces, on any number of threads at once. */
typedef struct spf_rules spf_rules;

/*
 * `choice` is a pack's name, "nnapi", or else a file's path. NULL leaves it to each analysis to
 * take the pack that fits its trace. A mistake in a file is SPF_ERR_USAGE, with its line.
 */
spf_status spf_rules_open(const char *choice, spf_rules **rules, spf_error *error);
void spf_rules_free(spf_rules *rules);

/* Of spf_need: what to load a trace with. Add SPF_NEED_STATES for running and waiting times. */
unsigned spf_rules_needs(const spf_rules *rules);

/* It borrows from its trace and its rules, so free it first. */
typedef struct spf_phases spf_phases;

/* All zero gives the defaults. */
typedef struct spf_phases_options {
    size_t size;
    bool keeps_intervals; /* each stretch that is counted, for drawing */
} spf_phases_options;

/* If a pack is to be chosen and none fits, it fails with SPF_ERR_FORMAT. `options` may be NULL. */
spf_status spf_phases_analyze(spf_trace *trace, spf_rules *rules, const spf_phases_options *options,
                              spf_phases **phases, spf_error *error);
void spf_phases_free(spf_phases *phases);

/* The pack or file that was used, as spf_rules_open takes it. It lasts as long as the rules. */
const char *spf_phases_rules_name(const spf_phases *phases);

/* What the rules left out. All zero for NNAPI. */
typedef struct spf_phases_coverage {
    int64_t claimed_ns;
    int64_t unclaimed_ns; /* covered by spans, but by none that matched */
} spf_phases_coverage;

spf_phases_coverage spf_phases_coverage_of(const spf_phases *phases);

typedef enum spf_phases_view {
    SPF_PHASES_CELLS,     /* a row for each run, layer and phase in which a span matched */
    SPF_PHASES_SUMMARY,   /* a row for each layer and phase: sums, and self time across runs */
    SPF_PHASES_RUNS,      /* when each was */
    SPF_PHASES_UNCLAIMED, /* unclaimed time by span name, largest first */
} spf_phases_view;

/* The table borrows from the analysis. */
spf_status spf_phases_table(const spf_phases *phases, spf_phases_view view, spf_table **table,
                            spf_error *error);

/* The report for people. Of many runs it shows the median and the busiest by default. */
spf_status spf_write_phases(spf_target *target, const spf_phases *phases, bool shows_every_run,
                            spf_error *error);

/* A built-in rules file. Its strings last for ever. */
typedef struct spf_pack {
    const char *name;
    const char *text;
} spf_pack;

/* By name; NULL past the last. */
const spf_pack *spf_pack_at(size_t index);

SPF_END_PUBLIC

#endif
