#include "analyzers/phases/analysis.h"

#include "analyzers/nnapi/analysis.h"
#include "base/sized.h"

static const spf_diagnostic_kind no_runs = {
    "no_runs", SPF_WARNING,
    "No span matches the rules' run key, and they count only what lies in runs."};

static const spf_diagnostic_kind all_in_run_0 = {
    "all_in_run_0", SPF_WARNING,
    "No span matches the rules' run key, so the capture is not cut into runs."};

static bool start_ledger(spf_phases *self, bool keeps_bookings)
{
    const spf_rule_set *set = self->set;
    self->places = calloc(set->layers.count * set->phases.count, sizeof *self->places);
    if (!self->places)
        return false;
    uint32_t place_count = 1;
    for (size_t i = SPF_FIRST_SECTION; i < set->rules.count; i++) {
        const spf_rule *rule = &set->rules.items[i];
        uint32_t *place = &self->places[rule->layer * set->phases.count + rule->phase];
        if (!rule->ignores && !*place)
            *place = place_count++;
    }
    spf_ledger_shape shape = {.layers = set->layers.items,
                              .layer_count = set->layers.count,
                              .phases = set->phases.items,
                              .phase_count = set->phases.count,
                              .keeps_bookings = keeps_bookings,
                              .keeps_splits = self->trace->states.count > 0,
                              .places = self->places,
                              .place_count = place_count};
    self->ledger = spf_ledger_start(self->trace, shape);
    return true;
}

static spf_status find_runs(spf_phases *self, const spf_matcher *of_trace, spf_error *error)
{
    const spf_trace *source = spf_run_source(self);
    spf_matcher own = {0};
    bool is_apart = source != self->trace;
    spf_status status = is_apart ? spf_matcher_start(&own, self->set, source, error) : SPF_OK;
    if (status == SPF_OK && !spf_find_runs(self, is_apart ? &own : of_trace))
        status = spf_fail_memory(error);
    if (is_apart)
        spf_matcher_free(&own);
    return status;
}

static spf_status apply_rules(spf_phases *self, bool keeps_bookings, spf_error *error)
{
    spf_trace *trace = self->trace;
    if (!start_ledger(self, keeps_bookings))
        return spf_fail_memory(error);
    spf_thread_times *times = NULL;
    if (self->ledger.shape.keeps_splits)
        SPF_TRY(spf_thread_times_create(trace, &times, error));
    spf_matcher matcher;
    spf_status status = spf_matcher_start(&matcher, self->set, trace, error);
    if (status == SPF_OK)
        status = find_runs(self, &matcher, error);
    if (status == SPF_OK && !spf_book_spans(self, &matcher, times))
        spf_store_fail_memory(trace->store);
    spf_matcher_free(&matcher);
    spf_thread_times_free(times);
    SPF_TRY(status);
    if (self->set->rules.items[SPF_RULE_RUN].keys && self->ledger.runs.count == 1)
        spf_trace_report(trace, self->set->runs_end_with_span ? &no_runs : &all_in_run_0,
                         SPF_NO_DETAIL, 1, SPF_NOWHERE);
    return spf_store_status(trace->store, error);
}

spf_status spf_phases_analyze(spf_trace *trace, spf_rules *rules, const spf_phases_options *options,
                              spf_phases **phases, spf_error *error)
{
    spf_phases_options own;
    SPF_TRY(SPF_ADOPT(&own, options, error));
    options = &own;
    const spf_rule_set *set;
    SPF_TRY(spf_rules_for(rules, trace, &set, error));
    spf_phases *self = malloc(sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    *self = (spf_phases){.trace = trace,
                         .set = set,
                         .run_spans.store = trace->store,
                         .unclaimed.store = trace->store};
    bool keeps_intervals = options->keeps_intervals;
    spf_status status =
        set->rules.count == SPF_FIRST_SECTION
            ? spf_nnapi_analyze(trace, &(spf_nnapi_options){.keeps_intervals = keeps_intervals},
                                &self->nnapi, error)
            : apply_rules(self, keeps_intervals, error);
    if (status == SPF_OK)
        *phases = self;
    else
        spf_phases_free(self);
    return status;
}

void spf_phases_free(spf_phases *phases)
{
    if (!phases)
        return;
    spf_nnapi_free(phases->nnapi);
    spf_ledger_free(&phases->ledger);
    free(phases->places);
    SPF_FREE(phases->run_spans);
    SPF_FREE(phases->unclaimed);
    free(phases);
}

const char *spf_phases_rules_name(const spf_phases *phases)
{
    return phases->set->name;
}

spf_phases_coverage spf_phases_coverage_of(const spf_phases *phases)
{
    return phases->coverage;
}

const spf_ledger *spf_phases_ledger(const spf_phases *phases)
{
    return phases->nnapi ? &phases->nnapi->ledger : &phases->ledger;
}

int64_t spf_phases_run_number(const spf_phases *phases, size_t run)
{
    return (int64_t)run + (phases->nnapi != NULL);
}

static bool has_match(const spf_ledger *ledger, size_t run, size_t layer, size_t phase)
{
    return spf_ledger_cell_at(ledger, run, layer, phase)->count > 0;
}

spf_ledger_view spf_phases_ledger_view(const spf_phases *phases)
{
    static const spf_ledger_column columns[] = {
        SPF_LEDGER_RUN,      SPF_LEDGER_LAYER, SPF_LEDGER_PHASE,   SPF_LEDGER_COUNT,
        SPF_LEDGER_TOTAL,    SPF_LEDGER_SELF,  SPF_LEDGER_RUNNING, SPF_LEDGER_RUNNABLE,
        SPF_LEDGER_SLEEPING, SPF_LEDGER_NAME};
    return (spf_ledger_view){.columns = columns,
                             .column_count = SPF_COUNT(columns),
                             .first_run_number = spf_phases_run_number(phases, 0),
                             .shows = phases->nnapi ? spf_nn_is_reported : has_match};
}

bool spf_phases_has_cell(const spf_phases *phases, size_t run, size_t layer, size_t phase)
{
    return spf_phases_ledger_view(phases).shows(spf_phases_ledger(phases), run, layer, phase);
}

bool spf_phases_is_repeat(const spf_phases *phases, size_t phase)
{
    return phases->nnapi && (phase >= SPF_NN_OVERALL || spf_nn_is_subphase((unsigned)phase));
}
