#include "model/uncertain.h"

#define MARK SPF_TEXT(SPF_UNCERTAIN_MARK)

const spf_diagnostic_kind spf_span_end_uncertain = {
    "span_end_uncertain", SPF_WARNING,
    "Events are missing from while these spans were open, so an end may be another span's. They "
    "are marked as uncertain, and stay out of statistics."};

void spf_mark_uncertain(spf_trace *trace, spf_span *span)
{
    span->flags &= ~SPF_SPAN_SHOWN_AS_PAIRED & 0xFF;
    if (span->flags & SPF_SPAN_UNCERTAIN)
        return;
    span->flags |= SPF_SPAN_UNCERTAIN;
    trace->has_uncertain_spans = true;
    spf_trace_report(trace, &spf_span_end_uncertain, SPF_NO_DETAIL, 1, SPF_AT_TIME(span->ts));
}

void spf_show_uncertain_marks(spf_trace *trace)
{
    spf_buffer name = {0};
    spf_cursor cursor = {.rows = &trace->spans};
    for (spf_span *span; trace->has_uncertain_spans && (span = SPF_NEXT(spf_span, &cursor));) {
        if (!spf_span_has_lost_end(span))
            continue;
        name.length = 0;
        spf_buffer_add(&name, spf_trace_text(trace, span->name));
        spf_buffer_add(&name, MARK);
        if (name.failed)
            spf_store_fail_memory(trace->store);
        else
            span->name = spf_intern(&trace->names, spf_buffer_text(&name));
    }
    spf_buffer_free(&name);
}

/* There are far fewer names than spans. */
static bool has_marked_name(const spf_trace *trace)
{
    for (uint32_t name = trace->strings->count; name-- > 1;)
        if (spf_ends_with(spf_trace_text(trace, name), MARK))
            return true;
    return false;
}

static void take_marks(spf_trace *trace)
{
    spf_cursor cursor = {.rows = &trace->spans};
    for (spf_span *span; (span = SPF_NEXT(spf_span, &cursor));) {
        spf_text name = spf_trace_text(trace, span->name);
        if (!spf_ends_with(name, MARK))
            continue;
        name.length -= MARK.length;
        span->name = spf_intern(&trace->names, name);
        spf_mark_uncertain(trace, span);
    }
}

void spf_hide_uncertain_marks(spf_trace *trace)
{
    if (trace->has_uncertain_spans)
        take_marks(trace);
}

void spf_read_uncertain_marks(spf_trace *trace)
{
    if (trace->spans.count && has_marked_name(trace))
        take_marks(trace);
}
