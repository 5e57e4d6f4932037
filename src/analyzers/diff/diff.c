/* Settles what is compared, and passes each capture to the analysis that gives its figures. */
#include "analyzers/diff/diff.h"

#include <stdio.h>

#include "base/sized.h"
#include "spanfold/profile.h"

#define ANY_KEY (~0U)
#define USUAL_ALPHA 0.05

static spf_status choose_rules(spf_diff *diff, const spf_diff_options *options, spf_error *error)
{
    diff->subject = SPF_DIFF_PHASES;
    diff->must_choose_pack = !options->rules;
    return spf_rules_open(options->rules, &diff->rules, error);
}

static spf_status choose_subject(spf_diff *diff, const spf_diff_options *options, spf_error *error)
{
    if (options->metric > SPF_DIFF_MAX)
        return SPF_FAIL(error, SPF_ERR_USAGE, "there is no such metric");
    const char *by = options->by;
    if (by ? strcmp(by, "phase") == 0 || strcmp(by, "layer,phase") == 0 : options->rules != NULL)
        return choose_rules(diff, options, error);
    if (options->rules)
        return SPF_FAIL(error, SPF_ERR_USAGE,
                        "rules compare by layer and phase, so they cannot go with --by %s", by);
    if (options->per_run)
        return SPF_FAIL(error, SPF_ERR_USAGE, "--per-run needs --rules, which say what a run is");
    diff->subject = by ? SPF_DIFF_SPANS : SPF_DIFF_UNDECIDED;
    return spf_keys_parse(by ? by : "name", ANY_KEY, &diff->keys, error);
}

spf_status spf_diff_start(const spf_diff_options *options, spf_diff **diff, spf_error *error)
{
    spf_diff_options own;
    SPF_TRY(SPF_ADOPT(&own, options, error));
    options = &own;
    spf_diff *self = calloc(1, sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    self->options = *options;
    self->options.by = self->options.rules = NULL;
    self->options.alpha = options->alpha > 0 ? options->alpha : USUAL_ALPHA;
    spf_status status = spf_series_start(&self->series) ? choose_subject(self, options, error)
                                                        : spf_fail_memory(error);
    if (status == SPF_OK)
        *diff = self;
    else
        spf_diff_free(self);
    return status;
}

void spf_diff_free(spf_diff *diff)
{
    if (!diff)
        return;
    spf_rules_free(diff->rules);
    spf_store_free(diff->series.store, diff->order);
    SPF_FREE(diff->failures);
    spf_series_free(&diff->series);
    free(diff);
}

unsigned spf_diff_needs(const spf_diff *diff)
{
    switch (diff->subject) {
    case SPF_DIFF_UNDECIDED:
        return SPF_NEED_SPANS | SPF_PROFILE_NEEDS;
    case SPF_DIFF_SPANS:
        return SPF_NEED_SPANS | spf_keys_needs(&diff->keys);
    case SPF_DIFF_PHASES:
        return spf_rules_needs(diff->rules);
    default:
        return SPF_PROFILE_NEEDS;
    }
}

/* Spans were asked for only in case there were no reports, so their absence is no loss. */
static void withdraw_missing_clock(spf_trace *trace)
{
    for (size_t i = 0; i < trace->diagnostics.count; i++) {
        static const spf_diagnostic_kind unused_clock = {
            "clock_rate_unused", SPF_NOTE, "Counters are compared as the log has them."};
        spf_tally *tally = &trace->diagnostics.items[i];
        if (strcmp(tally->kind->name, "clock_rate_unknown") == 0)
            tally->kind = &unused_clock;
    }
}

static void decide(spf_diff *diff, spf_trace *trace)
{
    if (diff->subject == SPF_DIFF_UNDECIDED) {
        diff->subject = spf_trace_has_profile(trace) ? SPF_DIFF_PROFILES : SPF_DIFF_SPANS;
        if (diff->subject == SPF_DIFF_PROFILES)
            withdraw_missing_clock(trace);
    }
    if (diff->options.metric == SPF_DIFF_USUAL)
        diff->options.metric = diff->subject == SPF_DIFF_PROFILES ? SPF_DIFF_MEAN : SPF_DIFF_TOTAL;
}

/* The first capture's pack serves for all, or else their rows could not be matched. */
static spf_status keep_pack(spf_diff *diff, spf_error *error)
{
    diff->must_choose_pack = false;
    spf_rules_free(diff->rules);
    diff->rules = NULL;
    return spf_rules_open(diff->pack, &diff->rules, error);
}

static spf_status add_by_rules(spf_diff *diff, spf_diff_side side, spf_trace *trace,
                               spf_error *error)
{
    spf_diff_metric metric = diff->options.metric;
    spf_phases_options options = {.keeps_intervals = !spf_diff_is_sum(metric)};
    spf_phases *phases;
    SPF_TRY(spf_phases_analyze(trace, diff->rules, &options, &phases, error));
    if (diff->must_choose_pack)
        snprintf(diff->pack, sizeof diff->pack, "%s", spf_phases_rules_name(phases));
    diff->has_no_counts = strcmp(spf_phases_rules_name(phases), "nnapi") == 0;
    spf_status status;
    if (diff->has_no_counts && metric != SPF_DIFF_TOTAL && metric != SPF_DIFF_SELF)
        status = SPF_FAIL(error, SPF_ERR_USAGE, "NNAPI's metrics are total and self");
    else
        status = spf_diff_add_phases(diff, side, trace, phases, error);
    spf_phases_free(phases);
    return status == SPF_OK && diff->must_choose_pack ? keep_pack(diff, error) : status;
}

spf_status spf_diff_add(spf_diff *diff, spf_diff_side side, spf_trace *trace,
                        const spf_load_options *load, spf_error *error)
{
    spf_store_follow(diff->series.store, trace->store);
    decide(diff, trace);
    if (diff->subject == SPF_DIFF_PROFILES)
        return spf_diff_add_profile(diff, side, trace, load, error);
    if (diff->subject == SPF_DIFF_PHASES)
        return add_by_rules(diff, side, trace, error);
    return spf_diff_add_spans(diff, side, trace, error);
}
