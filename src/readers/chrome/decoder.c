#include "readers/chrome/decoder.h"

#include "readers/json/values.h"

const spf_diagnostic_kind spf_json_damaged = {
    "json_damaged", SPF_DAMAGE,
    "Some text was not JSON. It was skipped, up to the next whole event."};
const spf_diagnostic_kind spf_json_cut_short = {
    "json_cut_short", SPF_DAMAGE,
    "The JSON stops before its end, as when a program is killed while it writes. Every whole event "
    "was read."};
const spf_diagnostic_kind spf_json_past_limit = {
    "json_past_limit", SPF_DAMAGE,
    "An event or a top-level value was past a limit on size or nesting, and was skipped."};
const spf_diagnostic_kind spf_json_other_text = {
    "json_other_text", SPF_WARNING,
    "Text before or after the JSON, such as a program's other output, was skipped."};
const spf_diagnostic_kind spf_json_event_unusable = {
    "json_event_unusable", SPF_DAMAGE,
    "An event lacked a field that its phase needs, or had one that makes no sense. It was "
    "dropped."};
const spf_diagnostic_kind spf_json_counter_not_number = {
    "json_counter_not_number", SPF_WARNING,
    "A counter event had a value that is not a number. That value was left out."};
const spf_diagnostic_kind spf_json_flow_args_dropped = {
    "json_flow_args_dropped", SPF_NOTE,
    "A flow event had args. Only Chrome JSON output keeps them."};
static const spf_diagnostic_kind repaired = {
    "json_repaired", SPF_WARNING,
    "The text was not strict JSON, but its meaning was plain, and nothing was lost. Other tools "
    "may refuse the file."};

void spf_chrome_decoder_start(spf_chrome_decoder *decoder, spf_sink *sink,
                              spf_label_numbers *labels, spf_chrome_dialect dialect)
{
    decoder->sink = sink;
    decoder->labels = labels;
    decoder->dialect = dialect;
    decoder->parser.scanner.names = &sink->names;
}

void spf_chrome_decoder_check(spf_chrome_decoder *decoder)
{
    if (decoder->parser.is_out_of_memory || decoder->parser.scanner.scratch.failed ||
        decoder->text.failed)
        spf_sink_fail_memory(decoder->sink);
}

void spf_chrome_decoder_free(spf_chrome_decoder *decoder)
{
    spf_map_free(&decoder->known_labels);
    spf_map_free(&decoder->marked_keys);
    spf_buffer_free(&decoder->text);
    spf_event_parser_free(&decoder->parser);
}

void spf_chrome_report(spf_chrome_decoder *decoder, const spf_diagnostic_kind *kind,
                       const char *detail)
{
    spf_sink_report(decoder->sink, kind, spf_text_of(detail), 1, SPF_AT_BYTE(decoder->offset));
}

void spf_chrome_report_repairs(spf_chrome_decoder *decoder, unsigned repairs)
{
    static const char *const details[SPF_REPAIR_COUNT] = {
        [SPF_REPAIRED_COMMA] = "a missing or extra comma",
        [SPF_REPAIRED_CONTROL] = "a control character in a string",
        [SPF_REPAIRED_ESCAPE] = "a bad escape in a string",
        [SPF_REPAIRED_QUOTE] = "a quote in a string",
        [SPF_REPAIRED_WORD] = "a number or word such as NaN",
    };
    for (unsigned left = repairs; left; left &= left - 1)
        spf_chrome_report(decoder, &repaired, details[__builtin_ctz(left)]);
}

spf_name spf_chrome_name(spf_chrome_decoder *decoder, const spf_json_value *value)
{
    return value ? spf_json_name(&decoder->parser.scanner, value) : 0;
}

spf_name spf_chrome_join(spf_chrome_decoder *decoder, spf_name first, const char *separator,
                         spf_name second)
{
    const spf_trace *trace = decoder->sink->ingest->trace;
    decoder->text.length = 0;
    spf_buffer_add(&decoder->text, spf_trace_text(trace, first));
    spf_buffer_add(&decoder->text, spf_text_of(separator));
    spf_buffer_add(&decoder->text, spf_trace_text(trace, second));
    return spf_sink_name(decoder->sink, spf_buffer_text(&decoder->text));
}
