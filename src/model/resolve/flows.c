/* Joins the points of flows into arrows. */
#include "model/resolve/resolver.h"

static const spf_diagnostic_kind flow_without_span = {
    "flow_without_span", SPF_NOTE, "A flow event had no span to attach to. It was ignored."};

static const spf_diagnostic_kind flow_without_start = {
    "flow_without_start", SPF_NOTE,
    "A flow ended that had not begun, as happens when recording starts amid one. It was ignored."};

static void mark_span(const spf_resolver *resolver, spf_span_ref span)
{
    spf_span_at(resolver, span)->flags |= SPF_SPAN_HAS_FLOW;
}

void spf_add_flow_point(spf_resolver *resolver, spf_flow_point point)
{
    if (!(resolver->trace->needs & SPF_NEED_FLOWS))
        return;
    if (point.span)
        mark_span(resolver, point.span);
    spf_rows *points = &resolver->flows.points;
    if (!points->count && !(point.flags & (SPF_BIND_ENCLOSING | SPF_BIND_NEXT))) {
        spf_join_flow(resolver, &point, point.span);
        return;
    }
    spf_flow_point *row = SPF_APPEND(spf_flow_point, points);
    if (row)
        *row = point;
}

void spf_resolve_flow(spf_resolver *resolver, const spf_record *record)
{
    bool binds_by_time = record->flags & (SPF_BIND_ENCLOSING | SPF_BIND_NEXT);
    spf_add_flow_point(
        resolver,
        (spf_flow_point){
            .ts = record->ts,
            .scope = record->other | (uint64_t)record->source << 32,
            .id = (uint64_t)record->value,
            .span = binds_by_time ? 0 : resolver->last_span,
            .track = binds_by_time ? spf_track_of(resolver, record->subject, record->source) : 0,
            .args = record->args,
            .name = record->name,
            .category = record->category,
            .flags = record->flags,
        });
}

static void add_arrow(spf_resolver *resolver, spf_flow flow, spf_span_ref target)
{
    flow.to = target - 1;
    spf_flow *row = SPF_APPEND(spf_flow, &resolver->trace->flows);
    if (row)
        *row = flow;
}

static void await_span(spf_resolver *resolver, uint32_t track, spf_flow flow)
{
    spf_flow_joiner *joiner = &resolver->flows;
    spf_waiting_arrow arrow = {flow, spf_map_get(&joiner->waiting, track, 0)};
    spf_check_memory(resolver, SPF_PUSH(joiner->arrows, arrow) &&
                                   spf_map_set(&joiner->waiting, track, 0, joiner->arrows.count));
}

void spf_land_waiting_arrows(spf_resolver *resolver, uint32_t track, spf_span_ref span)
{
    spf_flow_joiner *joiner = &resolver->flows;
    size_t at = spf_map_remove(&joiner->waiting, track, 0);
    for (; at; at = joiner->arrows.items[at - 1].next_plus_one)
        add_arrow(resolver, joiner->arrows.items[at - 1].flow, span);
    if (!joiner->waiting.count)
        joiner->arrows.count = 0;
}

/* Returns whether the point was one end of an arrow whose target comes first. */
static bool join_backwards(spf_resolver *resolver, const spf_flow_point *point, spf_span_ref span)
{
    spf_flow_joiner *joiner = &resolver->flows;
    if (point->flags & SPF_FLOW_OUT) {
        size_t early = spf_map_remove(&joiner->early_ends, point->scope, point->id);
        if (!early)
            return false;
        spf_flow flow = joiner->early_arrows.items[early - 1];
        flow.from = span - 1;
        add_arrow(resolver, flow, flow.to + 1);
        return true;
    }
    if (spf_map_get(&joiner->chains, point->scope, point->id))
        return false;
    spf_check_memory(
        resolver,
        SPF_PUSH(joiner->early_arrows,
                 (spf_flow){0, span - 1, point->name, point->category, point->args}) &&
            spf_map_set(&joiner->early_ends, point->scope, point->id, joiner->early_arrows.count));
    return true;
}

static spf_args arrow_args(spf_resolver *resolver, const spf_flow_point *target)
{
    uint64_t source = spf_map_get(&resolver->flows.chain_args, target->scope, target->id);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a map holds numbers. */
    return spf_args_join(&resolver->args, (spf_args)(uintptr_t)source, target->args);
}

static void continue_chain(spf_resolver *resolver, const spf_flow_point *point, spf_span_ref span)
{
    spf_flow_joiner *joiner = &resolver->flows;
    spf_check_memory(resolver, spf_map_set(&joiner->chains, point->scope, point->id, span));
    if (point->args)
        spf_check_memory(resolver, spf_map_set(&joiner->chain_args, point->scope, point->id,
                                               (uintptr_t)point->args));
    else if (joiner->chain_args.count)
        spf_map_remove(&joiner->chain_args, point->scope, point->id);
}

void spf_join_flow(spf_resolver *resolver, const spf_flow_point *point, spf_span_ref span)
{
    spf_flow_joiner *joiner = &resolver->flows;
    spf_trace *trace = resolver->trace;
    if (!span && !(point->flags & SPF_BIND_NEXT)) {
        /* An id that starts afresh must not leave its next arrow to an older chain. */
        if (!(point->flags & SPF_FLOW_IN))
            spf_map_remove(&joiner->chains, point->scope, point->id);
        spf_trace_report(trace, &flow_without_span, SPF_NO_DETAIL, 1, SPF_AT_TIME(point->ts));
        return;
    }
    if (span && (point->flags & SPF_FLOW_PAIR) && join_backwards(resolver, point, span))
        return;
    bool goes_on = point->flags & SPF_FLOW_OUT;
    if (point->flags & SPF_FLOW_IN) {
        spf_span_ref from = goes_on || (point->flags & SPF_FLOW_FANS_OUT)
                                ? spf_map_get(&joiner->chains, point->scope, point->id)
                                : spf_map_remove(&joiner->chains, point->scope, point->id);
        spf_flow flow = {from - 1, 0, point->name, point->category,
                         from ? arrow_args(resolver, point) : NULL};
        if (from && span)
            add_arrow(resolver, flow, span);
        else if (from)
            await_span(resolver, point->track, flow);
        else if (!goes_on)
            spf_trace_report(trace, &flow_without_start, SPF_NO_DETAIL, 1, SPF_AT_TIME(point->ts));
    }
    if (goes_on && span)
        continue_chain(resolver, point, span);
}

static uint64_t final_row(const spf_resolver *resolver, uint64_t row)
{
    if (row & SPF_FINAL_ROW) {
        row &= ~SPF_FINAL_ROW;
        mark_span(resolver, row + 1);
        return row;
    }
    spf_span_ref moved = spf_map_get(&resolver->flows.moved, row + 1, 0);
    return moved ? moved - 1 : row;
}

void spf_finish_flows(spf_resolver *resolver)
{
    spf_flow_joiner *joiner = &resolver->flows;
    spf_cursor cursor = {.rows = &resolver->trace->flows};
    for (spf_flow *flow; (flow = SPF_NEXT(spf_flow, &cursor));) {
        flow->from = final_row(resolver, flow->from);
        flow->to = final_row(resolver, flow->to);
    }
    uint64_t stranded = 0;
    for (size_t i = 0; i < joiner->waiting.capacity; i++)
        for (size_t at = joiner->waiting.entries[i].value; at; stranded++)
            at = joiner->arrows.items[at - 1].next_plus_one;
    spf_trace_report(resolver->trace, &flow_without_span, SPF_NO_DETAIL, stranded, SPF_NOWHERE);
    spf_trace_report(resolver->trace, &flow_without_start, SPF_NO_DETAIL, joiner->early_ends.count,
                     SPF_NOWHERE);
}

spf_flow_joiner spf_start_flows(spf_store *store)
{
    return (spf_flow_joiner){.points.store = store,
                             .chains.store = store,
                             .chain_args.store = store,
                             .moved.store = store,
                             .waiting.store = store,
                             .arrows.store = store,
                             .early_ends.store = store,
                             .early_arrows.store = store};
}

void spf_free_flows(spf_flow_joiner *joiner)
{
    spf_rows_free(&joiner->points);
    spf_map_free(&joiner->early_ends);
    SPF_FREE(joiner->early_arrows);
    spf_map_free(&joiner->chains);
    spf_map_free(&joiner->chain_args);
    spf_map_free(&joiner->moved);
    spf_map_free(&joiner->waiting);
    SPF_FREE(joiner->arrows);
}
