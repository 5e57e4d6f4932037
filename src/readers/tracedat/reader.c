/* trace-cmd's trace.dat. Its events go through the text reader, so they mean the same as there. */
#include <unistd.h>

#include "base/temporary.h"
#include "io/destination.h"
#include "readers/chunks.h"
#include "readers/ftrace/reader.h"
#include "readers/tracedat/child.h"

static const spf_diagnostic_kind damaged = {
    "trace_dat_damaged", SPF_DAMAGE,
    "Part of a trace.dat is corrupt. Such a page was skipped; such a compressed chunk ends its "
    "CPU's events."};

static const spf_diagnostic_kind no_format = {
    "event_without_format", SPF_DAMAGE,
    "A trace.dat has no readable format for an event. It was skipped."};

static spf_status copy_input(spf_input *input, int *copy, spf_error *error)
{
    *copy = spf_open_temporary_file();
    if (*copy < 0)
        return spf_fail_system(error, spf_temporary_folder());
    for (spf_text part; (part = spf_input_peek(input, SPF_CHUNK_SIZE)).length;) {
        if (!spf_write_all(*copy, part))
            return spf_fail_system(error, spf_temporary_folder());
        spf_input_skip(input, part.length);
    }
    return spf_input_status(input, error);
}

/* The library reads a file by offsets. `copy` stays -1 if the input's own file will do. */
static spf_status prepare(spf_input *input, int *descriptor, int *copy, spf_survey *survey,
                          spf_error *error)
{
    *descriptor = spf_input_offset(input) ? -1 : spf_input_descriptor(input);
    if (*descriptor < 0) {
        SPF_TRY(copy_input(input, copy, error));
        *descriptor = *copy;
    }
    SPF_TRY(spf_survey_tracedat(*descriptor, spf_input_name(input), false, survey, error));
    if (!survey->foreign_option && !survey->has_bad_page)
        return SPF_OK;
    if (*copy < 0)
        SPF_TRY(copy_input(input, copy, error));
    *descriptor = *copy;
    SPF_TRY(spf_survey_tracedat(*copy, spf_input_name(input), true, survey, error));
    /* The library skips an option whose id it does not know. */
    if (survey->foreign_option && pwrite(*copy, "\x7F\x7F", 2, (off_t)survey->foreign_option) != 2)
        return spf_fail_system(error, spf_temporary_folder());
    return SPF_OK;
}

static spf_status judge(const spf_reading *reading, const spf_survey *survey,
                        const spf_child_outcome *outcome, spf_error *error)
{
    spf_trace *trace = reading->ingest->trace;
    spf_place place = {.file = reading->source->name};
    bool is_whole = outcome->has_finished && !outcome->met_bad_page && !survey->has_bad_chunk &&
                    !survey->has_bad_page;
    if (outcome->lacked_memory)
        return spf_fail_memory(error);
    if (!is_whole && !spf_source_has_events(reading->source))
        return SPF_FAIL(error, SPF_ERR_FORMAT,
                        "%s: the trace.dat is damaged: libtracecmd could not read its %s",
                        place.file, outcome->has_opened ? "events" : "headers or first pages");
    if (!is_whole)
        spf_trace_report(trace, &damaged, SPF_NO_DETAIL, 1, place);
    if (outcome->unknown_records)
        spf_trace_report(trace, &no_format, SPF_NO_DETAIL, outcome->unknown_records, place);
    if (survey->overwritten)
        spf_trace_report(trace, &spf_kernel_events_overwritten, SPF_NO_DETAIL, survey->overwritten,
                         place);
    return SPF_OK;
}

static spf_status read_file(const spf_reading *reading, int descriptor, const spf_survey *survey,
                            spf_error *error)
{
    spf_child_outcome outcome = {0};
    spf_reading rendered = *reading;
    SPF_TRY(spf_start_tracedat_child(descriptor, spf_input_name(reading->input), survey, &outcome,
                                     &rendered.input, error));
    reading->source->state_layout = spf_state_layout_of(spf_text_of(survey->release));
    spf_status status = spf_read_rendered_ftrace(&rendered, survey->machine, error);
    if (status == SPF_OK)
        status = spf_input_status(rendered.input, error);
    spf_input_close(rendered.input);
    return status == SPF_OK ? judge(reading, survey, &outcome, error) : status;
}

static spf_status read_tracedat(const spf_reading *reading, spf_error *error)
{
    int descriptor;
    int copy = -1;
    spf_survey survey;
    spf_status status = prepare(reading->input, &descriptor, &copy, &survey, error);
    if (status == SPF_OK)
        status = read_file(reading, descriptor, &survey, error);
    if (copy >= 0)
        close(copy);
    SPF_TRY(spf_input_check_size(reading->input, error));
    return status;
}

static int probe(spf_text head)
{
    return spf_starts_with(head, SPF_TEXT(SPF_TRACEDAT_MAGIC)) ? SPF_BID_SIGNATURE : SPF_BID_NONE;
}

const spf_reader spf_tracedat_reader = {
    .name = "trace-dat",
    .description = "trace-cmd's binary trace.dat, versions 6 and 7",
    .probe = probe,
    .read = read_tracedat,
};
