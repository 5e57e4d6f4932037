#include "base/number.h"
#include "base/utf8.h"
#include "writers/nnapi/report.h"

typedef int64_t column_figures[SPF_NN_ROWS];

static void read_column(const spf_nnapi *nnapi, size_t run, unsigned column,
                        spf_nn_figures *figures)
{
    for (unsigned row = 0; row < SPF_NN_ROWS; row++) {
        spf_ledger_cell cell = row == SPF_NN_TOTAL_ROW
                                   ? spf_nn_all_layers(nnapi, run, column)
                                   : *spf_ledger_cell_at(&nnapi->ledger, run, row, column);
        figures->totals[column][row] = cell.total;
        figures->selves[column][row] = cell.self;
    }
}

/* I/O or Results may enclose a lower layer's computation, and so outweigh Execution. */
static void derive_compute(column_figures *shown, bool rows_add_up)
{
    int64_t raised = 0;
    for (unsigned row = 0; row < SPF_NN_ROWS; row++) {
        int64_t execution = shown[SPF_NN_EXECUTION][row];
        int64_t io = shown[SPF_NN_IO][row];
        int64_t results = shown[SPF_NN_RESULTS][row];
        shown[SPF_NN_COMPUTE][row] = SPF_LEDGER_UNKNOWN;
        if (execution < 0 || io < 0 || results < 0)
            continue;
        int64_t rest = execution - io - results;
        if (row == SPF_NN_TOTAL_ROW && rows_add_up)
            rest += raised;
        raised += SPF_MAX(-rest, 0);
        shown[SPF_NN_COMPUTE][row] = SPF_MAX(rest, 0);
    }
}

static void derive_percentages(column_figures *shown)
{
    const int64_t *execution = shown[SPF_NN_EXECUTION];
    int64_t whole = execution[SPF_NN_TOTAL_ROW];
    for (unsigned row = 0; row < SPF_NN_ROWS; row++)
        shown[SPF_NN_PERCENTAGE][row] =
            whole && execution[row] >= 0
                ? (int64_t)((double)execution[row] * 1e8 / (double)whole + 0.5)
                : SPF_LEDGER_UNKNOWN;
}

static void divide_by_executions(const spf_nn_run *run, spf_nn_figures *figures)
{
    static const unsigned columns[] = {SPF_NN_IO, SPF_NN_COMPUTE, SPF_NN_RESULTS, SPF_NN_EXECUTION};
    int64_t count = spf_nn_execution_count(run, SPF_NN_IN_BENCHMARK);
    if (!figures->has_stages)
        count += spf_nn_execution_count(run, SPF_NN_WHOLE_RUN) +
                 spf_nn_execution_count(run, SPF_NN_IN_WARMUP);
    for (size_t i = 0; i < SPF_COUNT(columns); i++) {
        for (unsigned row = 0; row < SPF_NN_ROWS; row++) {
            int64_t *figure = &figures->shown[columns[i]][row];
            *figure = count && *figure >= 0 ? (*figure + count / 2) / count : SPF_LEDGER_UNKNOWN;
        }
    }
}

void spf_nn_gather_figures(const spf_nn_report *report, size_t run, spf_nn_figures *figures)
{
    const spf_nn_run *counts = &report->nnapi->runs.items[run];
    for (unsigned column = 0; column < SPF_NN_COLUMNS; column++)
        read_column(report->nnapi, run, column, figures);
    figures->has_stages = spf_nn_has_stages(counts);

    column_figures *chosen = report->style.total_times ? figures->totals : figures->selves;
    if (report->style.per_execution && figures->has_stages)
        memcpy(chosen + SPF_NN_EXECUTION,
               chosen + spf_nn_column(SPF_NN_IN_BENCHMARK, SPF_NN_EXECUTION),
               SPF_NN_STAGE_PHASES * sizeof *chosen);
    memcpy(figures->shown, chosen, SPF_NN_PHASES * sizeof *chosen);
    figures->uses_cpu = false;
    for (unsigned phase = 0; phase < SPF_NN_OVERALL; phase++)
        figures->uses_cpu |= chosen[phase][SPF_NN_CPU] > 0;

    derive_compute(figures->shown, !report->style.total_times);
    derive_percentages(figures->shown);
    if (report->style.per_execution)
        divide_by_executions(counts, figures);
}

char *spf_nn_put_figure(char *at, int64_t millionths)
{
    if (millionths == 0)
        return spf_put_text(at, SPF_TEXT("0.0"));
    at = spf_put_scaled(at, millionths, 6);
    return millionths % 1000000 ? at : spf_put_text(at, SPF_TEXT(".0"));
}

void spf_nn_add_mark(spf_buffer *out, const spf_trace *trace, uint32_t process, spf_name name)
{
    spf_text text = spf_trace_text(trace, name);
    char *at = spf_buffer_reserve(out, SPF_NUMBER_ROOM + 3 + text.length);
    if (!at)
        return;
    int64_t pid = spf_pid_of(trace, process);
    at = spf_put_int(spf_put_text(at, SPF_TEXT("B|")), pid == SPF_NO_ID ? 0 : pid);
    *at++ = '|';
    spf_buffer_advance(out, spf_put_text(at, text));
}

void spf_nn_add_heading(spf_buffer *out, const spf_nn_report *report, size_t run)
{
    const spf_nnapi *nnapi = report->nnapi;
    const spf_nn_node *mark = nnapi->runs.items[run].mark;
    if (mark || report->has_several_clients)
        spf_nn_add_mark(out, nnapi->trace, nnapi->ledger.runs.items[run].process,
                        mark ? mark->name : 0);
}

void spf_nn_disarm(spf_buffer *out, size_t start)
{
    if (out->length > start)
        spf_make_printable_up_to(out->data + start, out->data + out->length);
}
