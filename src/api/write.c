/* Writing traces, tables and reports to a target. */
#include "analyzers/frames/results.h"
#include "analyzers/info.h"
#include "analyzers/phases/tables.h"
#include "api/target.h"
#include "model/labelled_table.h"
#include "model/tables.h"
#include "model/uncertain.h"
#include "writers/nnapi/report.h"
#include "writers/table/report.h"
#include "writers/time_range.h"

/* A plugin's writer may fail and give no reason. */
static void expect_failure(const spf_target *target, spf_error *error)
{
    spf_set_error(error, SPF_ERR_FORMAT, "the writer '%s' failed", target->writer->name);
}

/* It may also have gone on after a write that failed. */
static spf_status settle(const spf_target *target, spf_status status, spf_error *error)
{
    error->code = status;
    SPF_TRY(spf_output_status(target->output, error));
    return status;
}

spf_status spf_write_trace(spf_target *target, spf_trace *trace, spf_error *error)
{
    SPF_TRY(spf_target_require(target, SPF_CONTENT_TRACE, error));
    SPF_TRY(spf_check_time_range(trace, error));
    expect_failure(target, error);
    spf_output_expect_rows(target->output, spf_trace_row_count(trace));
    spf_show_uncertain_marks(trace);
    spf_status status = target->writer->write_trace(trace, target->output, error);
    if (status == SPF_OK)
        status = spf_store_status(trace->store, error);
    spf_hide_uncertain_marks(trace);
    SPF_TRY(settle(target, status, error));
    return spf_store_status(trace->store, error);
}

spf_status spf_write_table(spf_target *target, const spf_table *table, spf_error *error)
{
    if (target->rows)
        return spf_spool_add_table(target->rows, table, error);
    spf_labelled_table labelled;
    if (target->label) {
        SPF_TRY(spf_label_table(&labelled, table, target->label, error));
        table = &labelled.table;
    }
    SPF_TRY(spf_target_require(target, SPF_CONTENT_TABLE, error));
    expect_failure(target, error);
    spf_status status = target->writer->write_table(table, target->output, error);
    if (status == SPF_OK && table->store)
        status = spf_store_status(table->store, error);
    return settle(target, status, error);
}

/* `status` is that of making the report. */
static spf_status write_and_free_report(spf_target *target, spf_report *report, spf_status status,
                                        spf_error *error)
{
    if (status == SPF_OK)
        status = spf_write_report(target->writer, report, target->output, error);
    spf_report_free(report);
    return status;
}

spf_status spf_write_frames(spf_target *target, const spf_frames *frames, spf_error *error)
{
    SPF_TRY(spf_target_require(target, SPF_CONTENT_REPORT, error));
    spf_report report = {0};
    return write_and_free_report(target, &report, spf_describe_frames(frames, &report, error),
                                 error);
}

spf_status spf_write_info(spf_target *target, const spf_trace *trace, spf_error *error)
{
    SPF_TRY(spf_target_require(target, SPF_CONTENT_REPORT, error));
    spf_report report = {0};
    target->takes_no_warning = true;
    return write_and_free_report(target, &report, spf_describe_trace(trace, &report, error), error);
}

spf_status spf_write_nnapi(spf_target *target, const spf_nnapi *nnapi, spf_nnapi_style style,
                           spf_error *error)
{
    target->takes_no_warning = style.json;
    return spf_nn_write_report(target->output, nnapi, style, error);
}

spf_status spf_write_phases(spf_target *target, const spf_phases *phases, bool shows_every_run,
                            spf_error *error)
{
    if (phases->nnapi)
        return spf_write_nnapi(target, phases->nnapi, (spf_nnapi_style){0}, error);
    spf_report report = {0};
    spf_status status = spf_report_phases(phases, shows_every_run, &report, error);
    if (status == SPF_OK)
        status = spf_write_text_report(&report, target->output, error);
    spf_report_free(&report);
    return status;
}

spf_status spf_write_bytes(spf_target *target, const char *bytes, size_t length, spf_error *error)
{
    return spf_output_write(target->output, (spf_text){bytes, length}, error);
}
