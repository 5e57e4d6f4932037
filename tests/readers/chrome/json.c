#include "readers/chrome/json.h"

#include "model/json_text.h"

static const char *replaced(spf_text text, char from, char to)
{
    char *copy = (char *)format("%.*s", SPF_TEXT_ARGS(text));
    for (char *at = copy; (at = strchr(at, from));)
        *at = to;
    return copy;
}

const char *json(const char *quoted)
{
    return replaced(spf_text_of(quoted), '\'', '"');
}

spf_trace *load_json(const char *quoted)
{
    return load_text(json(quoted));
}

static const char *single_quoted(spf_buffer *buffer)
{
    const char *text = replaced(spf_buffer_text(buffer), '"', '\'');
    spf_buffer_free(buffer);
    return text;
}

const char *dump_json_diagnostics(const spf_trace *trace)
{
    spf_buffer out = {0};
    for (size_t i = 0; i < spf_trace_diagnostic_count(trace); i++) {
        spf_diagnostic found = spf_trace_diagnostic(trace, i);
        if (spf_starts_with(spf_text_of(found.name), SPF_TEXT("json_")))
            spf_buffer_printf(&out, "%s%s x%ju\n", found.name,
                              *found.detail ? format(" (%s)", found.detail) : "",
                              (uintmax_t)found.count);
    }
    return single_quoted(&out);
}

const char *dump_attachments(const spf_trace *trace)
{
    spf_buffer out = {0};
    for (uint64_t i = 0; i < trace->attachments.count; i++) {
        const spf_attachment *row = SPF_ROW(spf_attachment, &trace->attachments, i);
        spf_buffer_printf(&out, "%s ", row->kind == SPF_ATTACHED_METADATA ? "metadata" : "keys");
        spf_json_add_args(&out, row->args, trace->strings);
        spf_buffer_add_char(&out, '\n');
    }
    return single_quoted(&out);
}

const char *args_of_span(const spf_trace *trace, uint64_t row)
{
    cr_assert(row < trace->spans.count);
    spf_buffer out = {0};
    spf_json_add_args(&out, SPF_ROW(spf_span, &trace->spans, row)->args, trace->strings);
    return single_quoted(&out);
}
