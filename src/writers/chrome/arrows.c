#include "writers/chrome/arrows.h"
#include "base/stored_sort.h"

#include "writers/chrome/fields.h"
#include "writers/losses.h"
#include "writers/timeline.h"

static const spf_diagnostic_kind arrow_hidden = {
    "chrome_flow_hidden", SPF_WARNING,
    "Chrome's flow events join only spans on threads, and only forwards in time. Spanfold reads "
    "this arrow back, but other tools will not show it; Perfetto output does."};

static const spf_span *span_at(const spf_chrome_plan *plan, size_t row)
{
    return SPF_ROW(const spf_span, &plan->trace->spans, row);
}

static const spf_flow *flow_at(const spf_chrome_plan *plan, size_t row)
{
    return SPF_ROW(const spf_flow, &plan->trace->flows, row);
}

static bool has_flow_events(const spf_chrome_plan *plan, const spf_flow *flow)
{
    const spf_span *from = span_at(plan, flow->from);
    const spf_span *to = span_at(plan, flow->to);
    return plan->tracks[from->track].form == SPF_CHROME_STACK &&
           plan->tracks[to->track].form == SPF_CHROME_STACK &&
           (from->ts <= to->ts || from->ts < spf_span_end(to));
}

static bool is_listed(const spf_chrome_plan *plan, const spf_flow *flow)
{
    return !has_flow_events(plan, flow) ||
           span_at(plan, flow->from)->ts >= span_at(plan, flow->to)->ts ||
           !spf_is_innermost_at_start(plan->trace, flow->from) ||
           !spf_is_innermost_at_start(plan->trace, flow->to);
}

bool spf_chrome_list_arrows(spf_chrome_plan *plan, spf_trace *trace)
{
    SPF_ARRAY(spf_keyed) ends = {.store = trace->store};
    uint64_t hidden = 0;
    bool succeeded = true;
    spf_cursor cursor = {.rows = &trace->flows};
    for (const spf_flow *flow; succeeded && (flow = SPF_NEXT(const spf_flow, &cursor));) {
        if (!is_listed(plan, flow))
            continue;
        uint64_t twice = 2 * (cursor.index - 1);
        hidden += !has_flow_events(plan, flow);
        succeeded = SPF_PUSH(ends, (spf_keyed){(int64_t)flow->from, twice}) &&
                    SPF_PUSH(ends, (spf_keyed){(int64_t)flow->to, twice + 1});
    }
    spf_report_loss(trace, &arrow_hidden, hidden);
    plan->listed_arrows = ends.items;
    plan->listed_arrow_count = ends.count;
    return succeeded && spf_sort_stored(trace->store, ends.items, ends.count, SPF_BY_KEY);
}

static void add_args(const spf_chrome_plan *plan, const spf_flow *flow, spf_text lead,
                     spf_buffer *out)
{
    if (!flow->args)
        return;
    spf_buffer_add(out, lead);
    spf_json_add_args(out, flow->args, plan->trace->strings);
}

static void add_target(const spf_chrome_plan *plan, size_t flow_row, spf_buffer *out)
{
    const spf_flow *flow = flow_at(plan, flow_row);
    spf_chrome_add_number(out, SPF_TEXT("["), (int64_t)flow_row + 1);
    spf_chrome_add_name(plan, out, SPF_TEXT(","), flow->name);
    spf_chrome_add_name(plan, out, SPF_TEXT(","), flow->category);
    add_args(plan, flow, SPF_TEXT(","), out);
    spf_buffer_add_char(out, ']');
}

static void add_list(const spf_chrome_plan *plan, size_t first, size_t span_row, bool of_targets,
                     spf_buffer *out)
{
    bool is_empty = true;
    const spf_keyed *ends = plan->listed_arrows;
    for (size_t i = first; i < plan->listed_arrow_count && (size_t)ends[i].key == span_row; i++) {
        if (ends[i].value % 2 != of_targets)
            continue;
        if (is_empty)
            spf_buffer_add(out, spf_text_of(of_targets ? ",\"spf_in\":" : ",\"spf_out\":"));
        spf_buffer_add_char(out, is_empty ? '[' : ',');
        is_empty = false;
        if (of_targets)
            add_target(plan, ends[i].value / 2, out);
        else
            spf_chrome_add_number(out, SPF_TEXT(""), (int64_t)(ends[i].value / 2 + 1));
    }
    if (!is_empty)
        spf_buffer_add_char(out, ']');
}

void spf_chrome_add_listed_arrows(const spf_chrome_plan *plan, size_t span_row, spf_buffer *out)
{
    size_t first =
        spf_first_keyed_from(plan->listed_arrows, plan->listed_arrow_count, (int64_t)span_row);
    add_list(plan, first, span_row, false, out);
    add_list(plan, first, span_row, true, out);
}

static void add_flow_event(const spf_chrome_plan *plan, size_t flow_row, spf_text phase,
                           const spf_span *span, int64_t ts, spf_buffer *out)
{
    const spf_flow *flow = flow_at(plan, flow_row);
    spf_buffer_add(out, spf_chrome_head_text(plan, plan->tracks[span->track].head));
    spf_buffer_add(out, phase);
    spf_chrome_add_time(plan, out, ts);
    spf_chrome_add_number(out, SPF_TEXT(",\"id\":"), (int64_t)flow_row + 1);
    if (flow->name)
        spf_chrome_add_name(plan, out, SPF_TEXT(",\"name\":"), flow->name);
    if (flow->category)
        spf_chrome_add_name(plan, out, SPF_TEXT(",\"cat\":"), flow->category);
}

void spf_chrome_add_flow(const spf_chrome_plan *plan, size_t flow_row, spf_buffer *out)
{
    const spf_flow *flow = flow_at(plan, flow_row);
    if (!has_flow_events(plan, flow))
        return;
    const spf_span *from = span_at(plan, flow->from);
    const spf_span *to = span_at(plan, flow->to);
    spf_text end = is_listed(plan, flow) ? SPF_TEXT(",\"spf_skip\":true}") : SPF_TEXT("}");
    add_flow_event(plan, flow_row, SPF_TEXT(",\"ph\":\"s\""), from, from->ts, out);
    add_args(plan, flow, SPF_TEXT(",\"args\":"), out);
    spf_buffer_add(out, end);
    add_flow_event(plan, flow_row, SPF_TEXT(",\"ph\":\"f\",\"bp\":\"e\""), to,
                   SPF_MAX(from->ts, to->ts), out);
    spf_buffer_add(out, end);
}
