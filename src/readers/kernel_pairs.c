/* Spans from one tracepoint to another, as the user pairs them. */
#include "readers/kernel_pairs.h"

#include <stdio.h>

#include "base/number.h"
#include "readers/kernel.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define NAME_ROOM (200 + 1)

static const spf_diagnostic_kind events_paired = {
    "pair_events", SPF_NOTE, "Events of this name were taken as the begins or ends of a pair."};

static const spf_diagnostic_kind key_missing = {
    "pair_key_missing", SPF_WARNING,
    "An event lacks a field of its pair's key, so it was not paired."};

static const spf_diagnostic_kind unmatched = {"pair_unmatched", SPF_WARNING,
                                              "A pair of tracepoints gave no finished span."};

/* People write "block:block_rq_issue" or "block/block_rq_issue" too. */
static spf_text without_system(const char *name)
{
    const char *separator = strpbrk(name, ":/");
    return spf_text_of(separator ? separator + 1 : name);
}

static spf_text track_name(const spf_pair *pair, char room[NAME_ROOM])
{
    snprintf(room, NAME_ROOM, "%s to %s", without_system(pair->begin).data,
             without_system(pair->end).data);
    return spf_text_of(room);
}

bool spf_kernel_is_paired(const spf_sink *sink, spf_text name)
{
    const spf_load_options *options = sink->ingest->options;
    for (size_t i = 0; i < options->pair_count; i++)
        if (spf_text_equals(name, without_system(options->pairs[i].begin)) ||
            spf_text_equals(name, without_system(options->pairs[i].end)))
            return true;
    return false;
}

/* Text may have a comma after a value, and two events may print one number in different bases. */
static uint64_t identity_of(const spf_arg *arg)
{
    if (arg->type < SPF_ARG_STRING)
        return arg->natural;
    spf_text text = spf_trim_end(arg->text);
    text.length -= spf_ends_with(text, SPF_TEXT(","));
    spf_text rest = text;
    uint64_t number;
    bool is_number = spf_starts_with(rest, SPF_TEXT("0x")) ? spf_take_hex(&rest, &number)
                                                           : spf_take_uint(&rest, &number);
    return is_number && !rest.length ? number : XXH3_64bits(text.data, text.length);
}

static bool find_value(const spf_kernel_event *event, spf_args fields, spf_text key,
                       uint64_t *value)
{
    spf_sink *sink = event->sink;
    spf_arg arg;
    if (spf_text_equals(key, SPF_TEXT("common_cpu")))
        *value = event->cpu;
    else if (spf_text_equals(key, SPF_TEXT("common_pid")) && event->task)
        *value = (uint64_t)spf_key_spec_of(sink->ingest, event->task)->id;
    else if (spf_args_find(fields, sink->ingest->trace->strings, spf_sink_name(sink, key), &arg))
        *value = identity_of(&arg);
    else
        return false;
    return true;
}

static void report_missing(const spf_kernel_event *event, spf_text name, spf_args fields,
                           spf_text key)
{
    const spf_trace *trace = event->sink->ingest->trace;
    spf_buffer detail = {0};
    spf_buffer_printf(&detail, "%.*s has no '%.*s', but common_pid, common_cpu",
                      SPF_TEXT_ARGS(name), SPF_TEXT_ARGS(key));
    for (spf_arg arg; spf_args_next(&fields, trace->strings, &arg);)
        spf_buffer_printf(&detail, ", %s", spf_trace_string(trace, arg.key)->data);
    spf_sink_report(event->sink, &key_missing, spf_buffer_text(&detail), 1, event->place);
    spf_buffer_free(&detail);
}

static void emit_edge(const spf_kernel_event *event, const spf_pair *pair, bool is_begin,
                      spf_args fields)
{
    spf_sink *sink = event->sink;
    spf_text name = without_system(is_begin ? pair->begin : pair->end);
    uint64_t id = 0;
    for (spf_text keys = spf_text_of(pair->key ? pair->key : "common_pid"); keys.length;) {
        spf_text of_end = spf_take_until(&keys, ',');
        spf_text of_begin = spf_take_until(&of_end, '=');
        spf_text key = spf_trim(is_begin || !of_end.length ? of_begin : of_end);
        uint64_t value;
        if (!find_value(event, fields, key, &value)) {
            report_missing(event, name, fields, key);
            return;
        }
        id = XXH3_64bits_withSeed(&value, sizeof value, id);
    }
    char room[NAME_ROOM];
    spf_key track =
        spf_sink_key(sink, (spf_key_spec){.type = SPF_KEY_TRACK,
                                          .name = spf_sink_name(sink, track_name(pair, room)),
                                          .id = pair - sink->ingest->options->pairs});
    spf_sink_report(sink, &events_paired, name, 1, event->place);
    spf_kernel_emit(event,
                    (spf_record){.kind = is_begin ? SPF_RECORD_ASYNC_BEGIN : SPF_RECORD_ASYNC_END,
                                 .subject = track,
                                 .other = track,
                                 .value = (int64_t)id,
                                 .name = is_begin ? spf_sink_name(sink, name) : 0,
                                 .args = spf_wants_span_args(sink) ? fields : NULL});
}

void spf_kernel_pair(const spf_kernel_event *event, spf_text name, spf_args fields)
{
    const spf_load_options *options = event->sink->ingest->options;
    for (const spf_pair *pair = options->pairs; pair < options->pairs + options->pair_count;
         pair++) {
        /* The end first, so that an event paired with itself gives the time between two. */
        if (spf_text_equals(name, without_system(pair->end)))
            emit_edge(event, pair, false, fields);
        if (spf_text_equals(name, without_system(pair->begin)))
            emit_edge(event, pair, true, fields);
    }
}

static bool was_reported(const spf_trace *trace, const spf_diagnostic_kind *kind, spf_text name)
{
    for (size_t i = 0; i < trace->diagnostics.count; i++) {
        spf_text detail = spf_text_of(trace->diagnostics.items[i].detail);
        if (trace->diagnostics.items[i].kind == kind &&
            spf_text_equals(spf_take_word(&detail), name))
            return true;
    }
    return false;
}

static bool has_finished_span(spf_trace *trace, spf_text track)
{
    spf_name name = spf_intern(&trace->names, track);
    spf_cursor cursor = {.rows = &trace->spans};
    for (const spf_span *span; (span = SPF_NEXT(const spf_span, &cursor));)
        if (span->dur != SPF_OPEN && trace->tracks.items[span->track].name == name)
            return true;
    return false;
}

static void explain(const spf_trace *trace, const spf_pair *pair, bool is_filtered,
                    spf_buffer *cause)
{
    spf_text begin = without_system(pair->begin);
    spf_text end = without_system(pair->end);
    spf_text absent = was_reported(trace, &events_paired, begin) ? end : begin;
    if (was_reported(trace, &events_paired, absent))
        spf_buffer_printf(cause, "no %s has the %s of an earlier %s%s", end.data,
                          pair->key ? pair->key : "thread", begin.data,
                          is_filtered ? ", or the filters left them out"
                          : pair->key ? ""
                                      : "; name what they share with --key");
    else if (was_reported(trace, &key_missing, absent))
        spf_buffer_printf(cause, "no %s has the fields of the key", absent.data);
    else
        spf_buffer_printf(cause, "the capture has no event named %s", absent.data);
}

void spf_explain_pairs(spf_trace *trace, const spf_load_options *options)
{
    for (size_t i = 0; i < options->pair_count && (trace->needs & SPF_NEED_SPANS); i++) {
        char room[NAME_ROOM];
        if (has_finished_span(trace, track_name(&options->pairs[i], room)))
            continue;
        spf_buffer cause = {0};
        explain(trace, &options->pairs[i], !spf_load_keeps_all(options), &cause);
        spf_trace_report(trace, &unmatched, spf_buffer_text(&cause), 1, SPF_NOWHERE);
        spf_buffer_free(&cause);
    }
}
