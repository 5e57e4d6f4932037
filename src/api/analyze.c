/* Running a plugin's analyzer, for its rows or for its spans. */
#include "api/analyze.h"

#include "base/sized.h"
#include "model/record.h"
#include "model/table.h"

static const spf_diagnostic_kind bad_span = {"finding_out_of_range", SPF_WARNING,
                                             "An analyzer gave a span a negative duration, or a "
                                             "time that the output cannot hold. It was dropped."};

struct spf_result {
    spf_table_builder rows; /* with no columns, if rows are not wanted */
    spf_findings *findings; /* NULL if spans are not */
    int64_t earliest;
    spf_map processes_by_pid;
};

static spf_cell cell_of(spf_value value)
{
    if (value.type == SPF_VALUE_INTEGER)
        return spf_integer_cell(value.integer);
    if (value.type == SPF_VALUE_REAL)
        return spf_real_cell(value.real);
    bool has_text = value.type == SPF_VALUE_TEXT && value.text.length;
    return has_text ? spf_text_cell(value.text) : SPF_EMPTY_CELL;
}

void spf_result_row(spf_result *result, const spf_value *values)
{
    spf_cell cells[SPF_MAX_COLUMNS];
    for (size_t i = 0; i < result->rows.column_count; i++)
        cells[i] = cell_of(values[i]);
    if (result->rows.column_count)
        spf_table_add_row(&result->rows, cells);
}

static spf_name name_of(const spf_findings *findings, spf_text text)
{
    return text.length ? spf_intern(&findings->trace->names, text) : 0;
}

void spf_result_arg(spf_result *result, spf_text key, spf_value value)
{
    if (result->findings)
        spf_args_add_value(&result->findings->args, name_of(result->findings, key), value);
}

static bool is_in_range(int64_t ts, int64_t dur)
{
    return ts > -SPF_TIME_LIMIT && dur >= 0 && dur < SPF_TIME_LIMIT && ts < SPF_TIME_LIMIT - dur;
}

void spf_result_span(spf_result *result, int64_t pid, spf_text track, spf_text name, int64_t ts,
                     int64_t dur)
{
    spf_findings *findings = result->findings;
    if (!findings)
        return;
    if (ts < result->earliest || !is_in_range(ts, dur)) {
        spf_args_discard(&findings->args);
        spf_trace_report(findings->trace, &bad_span, SPF_NO_DETAIL, 1, SPF_NOWHERE);
        return;
    }
    uint32_t process = (uint32_t)spf_map_get(&result->processes_by_pid, (uint64_t)pid, 0);
    uint32_t row = spf_findings_track(findings, process, track.length ? track : SPF_TEXT(""));
    spf_findings_add(findings, row, name_of(findings, name), ts, dur);
}

static spf_status run(spf_trace *trace, const spf_analyzer *analyzer, spf_result *result,
                      spf_error *error)
{
    spf_set_error(error, SPF_ERR_FORMAT, "the analyzer '%s' failed", analyzer->name);
    spf_status status = analyzer->analyze(trace, result, error);
    error->code = status;
    return status == SPF_OK ? spf_store_status(trace->store, error) : status;
}

spf_status spf_draw_analyzer(spf_findings *findings, const spf_analyzer *analyzer, int64_t earliest,
                             spf_error *error)
{
    spf_trace *trace = findings->trace;
    spf_result result = {.findings = findings, .earliest = earliest};
    /* From the back, so that a pid that was used again means its first holder. */
    bool is_indexed = true;
    for (size_t i = trace->processes.count - 1; i > 0 && is_indexed; i--) {
        int64_t pid = trace->processes.items[i].pid;
        is_indexed = pid == SPF_NO_ID || spf_map_set(&result.processes_by_pid, (uint64_t)pid, 0, i);
    }
    spf_status status = is_indexed ? run(trace, analyzer, &result, error) : spf_fail_memory(error);
    spf_args_discard(&findings->args);
    spf_map_free(&result.processes_by_pid);
    return status;
}

spf_status spf_analyze(spf_trace *trace, const spf_analyzer *analyzer, spf_table **table,
                       spf_error *error)
{
    spf_analyzer own;
    SPF_TRY(SPF_ADOPT(&own, analyzer, error));
    spf_result result = {.rows.columns = own.columns};
    while (own.columns && own.columns[result.rows.column_count].name)
        result.rows.column_count++;
    if (!result.rows.column_count)
        return SPF_FAIL(error, SPF_ERR_USAGE, "the analyzer '%s' has no table, only tracks",
                        own.name);
    if (result.rows.column_count > SPF_MAX_COLUMNS)
        return SPF_FAIL(error, SPF_ERR_LIMIT, "the analyzer '%s' has more than %d columns",
                        own.name, SPF_MAX_COLUMNS);
    spf_status status = run(trace, &own, &result, error);
    if (status == SPF_OK)
        return spf_table_finish(&result.rows, table, error);
    SPF_FREE(result.rows.cells);
    spf_buffer_free(&result.rows.text);
    return status;
}
