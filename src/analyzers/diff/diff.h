/* What the parts of a comparison share. */
#ifndef SPF_ANALYZERS_DIFF_DIFF_H
#define SPF_ANALYZERS_DIFF_DIFF_H

#include "analyzers/diff/series.h"
#include "analyzers/grouping.h"
#include "base/sort.h"
#include "spanfold/phases.h"

typedef enum spf_diff_subject {
    SPF_DIFF_UNDECIDED, /* the first capture says whether it is spans or profiles */
    SPF_DIFF_SPANS,
    SPF_DIFF_PHASES,
    SPF_DIFF_PROFILES,
} spf_diff_subject;

struct spf_diff {
    spf_diff_options options; /* without its strings */
    spf_diff_subject subject;
    spf_keys keys;
    spf_rules *rules;
    bool must_choose_pack;
    bool has_no_counts; /* NNAPI's cells are not made of whole spans */
    char pack[64];
    spf_series series;
    size_t runs[SPF_DIFF_SIDES];
    size_t inner_runs[SPF_DIFF_SIDES];

    spf_keyed *order; /* once finished; each value is a row of the series */
    SPF_ARRAY(size_t) failures;
};

/* Whether a run that lacks a row has the figure 0 there, rather than none. */
static inline bool spf_diff_is_sum(spf_diff_metric metric)
{
    return metric == SPF_DIFF_TOTAL || metric == SPF_DIFF_SELF || metric == SPF_DIFF_COUNT;
}

static inline bool spf_diff_is_time(const spf_diff *diff)
{
    return diff->subject != SPF_DIFF_PROFILES && diff->options.metric != SPF_DIFF_COUNT;
}

/* Each adds a capture's runs to one side. */
spf_status spf_diff_add_spans(spf_diff *diff, spf_diff_side side, spf_trace *trace,
                              spf_error *error);
spf_status spf_diff_add_phases(spf_diff *diff, spf_diff_side side, spf_trace *trace,
                               const spf_phases *phases, spf_error *error);
spf_status spf_diff_add_profile(spf_diff *diff, spf_diff_side side, spf_trace *trace,
                                const spf_load_options *load, spf_error *error);

#endif
