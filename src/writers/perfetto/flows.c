/* Turns the table of arrows into marks on their spans. */
#include "base/stored_sort.h"
#include "writers/perfetto/plan.h"

#include "writers/timeline.h"

static const spf_diagnostic_kind flow_reversed = {
    "flow_reversed", SPF_NOTE,
    "Perfetto draws an arrow from the span that starts first, so it shows this one turned round. "
    "Spanfold reads it back as it was."};

static const spf_diagnostic_kind flow_unnamed = {
    "flow_unnamed", SPF_NOTE,
    "Perfetto shows an arrow's name and category only if it runs forwards between the innermost "
    "spans of threads. Spanfold reads this one back as it was."};

static const spf_diagnostic_kind flow_left_out = {
    "flow_left_out", SPF_WARNING,
    "An arrow was left out, as Perfetto's frames can be linked only with one another."};

/* An event of its own finds its span by the top of a thread's stack. */
static bool can_bind(const spf_trace *trace, uint64_t row)
{
    const spf_span *span = SPF_ROW(const spf_span, &trace->spans, row);
    return trace->threads.items[trace->tracks.items[span->track].thread].track == span->track &&
           span->depth < SPF_PF_TIER_DEPTH && spf_is_innermost_at_start(trace, row);
}

static void mark(spf_pf_plan *plan, const spf_flow *flow, uint64_t row)
{
    spf_trace *trace = plan->trace;
    const spf_span *from = SPF_ROW(const spf_span, &trace->spans, flow->from);
    const spf_span *to = SPF_ROW(const spf_span, &trace->spans, flow->to);
    int frames = spf_pf_is_frame(plan, from) + spf_pf_is_frame(plan, to);
    if (frames == 1)
        spf_trace_report(trace, &flow_left_out, SPF_NO_DETAIL, 1, SPF_AT_TIME(from->ts));
    /* Perfetto links frames by their tokens. */
    if (frames)
        return;

    uint64_t value = row << SPF_PF_MARK_BITS;
    if (flow->name || flow->category) {
        if (flow->from <= flow->to && can_bind(trace, flow->from) && can_bind(trace, flow->to))
            value |= SPF_PF_MARK_NAMED;
        else
            spf_trace_report(trace, &flow_unnamed, SPF_NO_DETAIL, 1, SPF_AT_TIME(from->ts));
    }
    if (flow->to < flow->from) {
        value |= SPF_PF_MARK_BACKWARD;
        spf_trace_report(trace, &flow_reversed, SPF_NO_DETAIL, 1, SPF_AT_TIME(from->ts));
    }
    spf_keyed *marks = plan->marks.items;
    marks[plan->marks.count++] = (spf_keyed){(int64_t)SPF_MIN(flow->from, flow->to), value};
    marks[plan->marks.count++] =
        (spf_keyed){(int64_t)SPF_MAX(flow->from, flow->to), value | SPF_PF_MARK_FINISHES};
}

bool spf_pf_plan_flows(spf_pf_plan *plan)
{
    spf_store *store = plan->marks.store = plan->trace->store;
    if (!SPF_RESERVE(plan->marks, 2 * plan->trace->flows.count))
        return false;
    spf_cursor cursor = {.rows = &plan->trace->flows};
    for (const spf_flow *flow; (flow = SPF_NEXT(const spf_flow, &cursor));)
        mark(plan, flow, cursor.index - 1);
    return spf_sort_stored(store, plan->marks.items, plan->marks.count, SPF_BY_KEY);
}
