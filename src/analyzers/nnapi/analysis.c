#include "analyzers/nnapi/analysis.h"

#include "base/sized.h"

static const spf_diagnostic_kind run_incomplete = {
    "nnapi_run_incomplete", SPF_WARNING,
    "Part of an NNAPI run is missing from the capture, so its times may be too low. The report "
    "says what. Trace from before the application starts until it ends."};
static const spf_diagnostic_kind no_runtime_marks = {
    "nnapi_no_runtime_marks", SPF_WARNING,
    "The capture has no marks from the NNAPI runtime, so that layer has no time. Record the "
    "atrace category nnapi, on Android 9 or later."};

static const char *const layer_names[SPF_NN_LAYERS] = {"Application", "Runtime", "IPC", "Driver",
                                                       "CPU"};

#define EXECUTION_NAMES(stage) \
    stage "Execution", stage "I/O", stage "Transformation", stage "Computation", stage "Results"

static const char *const column_names[SPF_NN_COLUMNS] = {"Initialization",
                                                         "Preparation",
                                                         "Compilation",
                                                         EXECUTION_NAMES(""),
                                                         "Termination",
                                                         "Overall",
                                                         EXECUTION_NAMES("Warmup "),
                                                         EXECUTION_NAMES("Benchmark ")};

bool spf_nn_add_gap(spf_nnapi *nnapi, uint32_t run, spf_nn_gap gap)
{
    if (!SPF_EXTEND(nnapi->gaps, 1) || !SPF_PUSH(nnapi->gaps, gap))
        return false;
    spf_nn_run *owner = &nnapi->runs.items[run];
    uint32_t *link = owner->last_gap ? &nnapi->gaps.items[owner->last_gap].next : &owner->first_gap;
    *link = owner->last_gap = (uint32_t)nnapi->gaps.count - 1;
    if (!nnapi->ledger.runs.items[run].is_incomplete)
        spf_trace_report(nnapi->trace, &run_incomplete, SPF_NO_DETAIL, 1, SPF_AT_TIME(gap.ts));
    nnapi->ledger.runs.items[run].is_incomplete = true;
    return true;
}

void spf_nn_book(spf_nnapi *nnapi, const spf_nn_node *node, unsigned phase, spf_booking stretch)
{
    stretch.track = nnapi->trace->threads.items[node->thread].track;
    stretch.run = node->run;
    stretch.layer = node->layer;
    stretch.phase = phase;
    spf_ledger_book(&nnapi->ledger, &stretch);
    if (node->stage != SPF_NN_WHOLE_RUN && spf_nn_is_executing(phase)) {
        stretch.phase = spf_nn_column(node->stage, phase);
        spf_ledger_book(&nnapi->ledger, &stretch);
    }
}

/* All of a span's time but Execution in the runtime and the driver, which needs more than it. */
static void book_span(spf_nnapi *nnapi, const spf_nn_node *node)
{
    spf_booking stretch = {
        .start = node->start, .end = node->end, .excluded = spf_nn_excluded(node)};
    if (node->phase != SPF_NN_EXECUTION && node->phase < SPF_NN_PHASES)
        spf_nn_book(nnapi, node, node->phase, stretch);
    if (node->adds_to_execution && node->layer != SPF_NN_RUNTIME && node->layer != SPF_NN_DRIVER)
        spf_nn_book(nnapi, node, SPF_NN_EXECUTION, stretch);
    if (node->implies_application) {
        spf_nn_node implied = *node;
        implied.layer = SPF_NN_APPLICATION;
        spf_nn_book(nnapi, &implied, SPF_NN_INITIALIZATION, stretch);
    }
}

static bool book_spans(spf_nnapi *nnapi)
{
    /* Until now, an open span made its run endless. */
    for (size_t i = 0; i < nnapi->runs.count; i++)
        nnapi->ledger.runs.items[i].end = nnapi->ledger.runs.items[i].start;

    spf_cursor cursor = {.rows = &nnapi->nodes};
    for (const spf_nn_node *node; (node = SPF_NEXT(spf_nn_node, &cursor));) {
        if (node->layer == SPF_NN_IGNORED)
            continue;
        spf_ledger_run *extent = &nnapi->ledger.runs.items[node->run];
        extent->end = SPF_MAX(extent->end, node->end);
        spf_nn_run *run = &nnapi->runs.items[node->run];
        run->created[node->stage] += node->role == SPF_NN_CREATES;
        run->application_executions[node->stage] +=
            node->layer == SPF_NN_APPLICATION && node->phase == SPF_NN_EXECUTION;
        if (node->layer < SPF_NN_LAYERS && !node->is_detail)
            book_span(nnapi, node);
        spf_nn_gap gap = {
            .kind = SPF_NN_NO_END, .ts = node->start, .name = node->name, .thread = node->thread};
        if (node->is_open && !spf_nn_add_gap(nnapi, node->run, gap))
            return false;
    }
    return true;
}

static spf_status analyze(spf_nnapi *nnapi, spf_error *error)
{
    spf_trace *trace = nnapi->trace;
    nnapi->process_traits = calloc(trace->processes.count, 1);
    if (!nnapi->process_traits || !spf_nn_build_tree(nnapi) || !book_spans(nnapi) ||
        !spf_nn_book_executions(nnapi))
        spf_store_fail_memory(trace->store);
    SPF_TRY(spf_store_status(trace->store, error));
    if (nnapi->runs.count == 0)
        return SPF_FAIL(error, SPF_ERR_FORMAT,
                        "%s: no NNAPI marks (names like [NN_LR_PE]...) among %zu spans; record "
                        "with the atrace categories nnapi and hal, or widen any filter",
                        spf_trace_name(trace), trace->spans.count);
    for (size_t run = 0; run < nnapi->runs.count; run++)
        spf_nn_settle_totals(nnapi, run);
    if (!nnapi->has_runtime_marks)
        spf_trace_report(trace, &no_runtime_marks, SPF_NO_DETAIL, 1, SPF_NOWHERE);
    return SPF_OK;
}

spf_status spf_nnapi_analyze(spf_trace *trace, const spf_nnapi_options *options, spf_nnapi **nnapi,
                             spf_error *error)
{
    spf_nnapi_options own;
    SPF_TRY(SPF_ADOPT(&own, options, error));
    options = &own;
    spf_nnapi *self = malloc(sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    spf_ledger_shape shape = {.layers = layer_names,
                              .layer_count = SPF_NN_LAYERS,
                              .phases = column_names,
                              .phase_count = SPF_NN_COLUMNS,
                              .keeps_bookings = options->keeps_intervals};
    *self = (spf_nnapi){.ledger = spf_ledger_start(trace, shape),
                        .trace = trace,
                        .nodes.store = trace->store,
                        .runs.store = trace->store,
                        .gaps.store = trace->store};
    spf_status status = analyze(self, error);
    if (status == SPF_OK)
        *nnapi = self;
    else
        spf_nnapi_free(self);
    return status;
}

void spf_nnapi_free(spf_nnapi *nnapi)
{
    if (!nnapi)
        return;
    spf_ledger_free(&nnapi->ledger);
    spf_rows_free(&nnapi->nodes);
    SPF_FREE(nnapi->runs);
    SPF_FREE(nnapi->gaps);
    free(nnapi->process_traits);
    free(nnapi);
}

bool spf_nn_is_reported(const spf_ledger *ledger, size_t run, size_t layer, size_t column)
{
    (void)layer;
    const spf_nnapi *nnapi = (const spf_nnapi *)ledger;
    return column < SPF_NN_PHASES || spf_nn_has_stages(&nnapi->runs.items[run]);
}

spf_status spf_nnapi_table(const spf_nnapi *nnapi, spf_table **table, spf_error *error)
{
    static const spf_ledger_column columns[] = {
        SPF_LEDGER_RUN,   SPF_LEDGER_NAME, SPF_LEDGER_LAYER, SPF_LEDGER_PHASE,
        SPF_LEDGER_TOTAL, SPF_LEDGER_SELF, SPF_LEDGER_PID,   SPF_LEDGER_INCOMPLETE};
    spf_ledger_view view = {.columns = columns,
                            .column_count = SPF_COUNT(columns),
                            .first_run_number = 1,
                            .shows = spf_nn_is_reported};
    return spf_ledger_table(&nnapi->ledger, view, table, error);
}
