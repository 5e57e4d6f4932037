/*
 * Walks the finished spans by start time and gives each its depth, self time and lane. Times alone
 * decide, but for a span of length 0 at the very end of another: there the order of begins and
 * ends, or a stated depth, says whether it is inside.
 */
#include "base/stored_sort.h"
#include "model/resolve/resolver.h"

#define MAX_DEPTH ((1U << 24) - 1)

static const spf_diagnostic_kind span_left_open = {
    "span_left_open", SPF_NOTE,
    "A span never ended, as happens when recording stops amid one. It has no duration."};

static const spf_diagnostic_kind spans_cross = {
    "spans_cross", SPF_NOTE,
    "A span overlapped another on its track without nesting. It was kept, on a further lane."};

typedef struct enclosing {
    uint32_t below;
    uint32_t paired_depth; /* UINT32_MAX if it was not paired */
    int64_t end;
    spf_span_ref span;
    int64_t *self;
} enclosing;

typedef struct lane {
    spf_stack stack;
    uint32_t overflow; /* the heap of its further lanes, by when each is empty again */
    uint32_t last_overflow;
    spf_span_ref first_of_latest; /* the outermost of the spans that started last */
    int64_t latest_start;
    int64_t longest_later; /* these two serve the ordering of ties */
    int64_t longest_later_paired;
} lane;

typedef struct nester {
    spf_resolver *resolver;
    spf_cursor points;
    const spf_flow_point *next_point;
    SPF_ARRAY(lane) lanes; /* by track */
    spf_stacks stacks;
    SPF_ARRAY(spf_keyed) order;
    SPF_ARRAY(spf_span) copies;
} nester;

static inline const enclosing *top_of(const nester *self, const lane *home)
{
    return SPF_STACK_ENTRY(enclosing, &self->stacks, home->stack.top);
}

static inline void pop(nester *self, lane *home)
{
    SPF_STACK_POP(enclosing, &self->stacks, &home->stack);
}

static bool is_inside_at_end(const nester *self, const lane *home, const spf_span *span)
{
    if (span->dur != 0)
        return false;
    if (span->flags & SPF_SPAN_STATED_DEPTH)
        return home->stack.count <= span->depth;
    return (span->flags & SPF_SPAN_PAIRED) && top_of(self, home)->paired_depth < span->depth;
}

/* Drops the spans that are over, and says whether this one nests in what is left. */
static inline bool fits(nester *self, lane *home, const spf_span *span)
{
    for (; home->stack.count; pop(self, home)) {
        int64_t end = top_of(self, home)->end;
        if (end > span->ts || (end == span->ts && is_inside_at_end(self, home, span)))
            return spf_span_end(span) <= end;
    }
    return true;
}

static uint32_t overflow_lane(nester *self, const spf_span *span)
{
    spf_resolver *resolver = self->resolver;
    spf_trace_report(resolver->trace, &spans_cross, SPF_NO_DETAIL, 1, SPF_AT_TIME(span->ts));
    lane *home = &self->lanes.items[span->track];
    lane *recent = &self->lanes.items[home->last_overflow];
    if (home->last_overflow && fits(self, recent, span) && recent->stack.count)
        return home->last_overflow;

    spf_lane_heap *heap = spf_lane_heap_at(resolver, home->overflow);
    if (heap && heap->items[0].key <= span->ts) {
        home->last_overflow = (uint32_t)heap->items[0].value;
        for (lane *reused = &self->lanes.items[home->last_overflow]; reused->stack.count;)
            pop(self, reused);
        spf_heap_replace_top(heap->items, heap->count,
                             (spf_keyed){spf_span_end(span), home->last_overflow});
        return home->last_overflow;
    }
    uint32_t added = spf_add_lane(resolver, span->track);
    if (!spf_check_memory(resolver, SPF_EXTEND(self->lanes, (size_t)added + 1)))
        return 0;
    home = &self->lanes.items[span->track]; /* the lanes may have moved */
    spf_push_lane(resolver, &home->overflow, (spf_keyed){spf_span_end(span), added});
    return home->last_overflow = added;
}

static void place(nester *self, spf_span *span, spf_span_ref ref)
{
    lane *home = &self->lanes.items[span->track];
    ref |= SPF_FINAL_ROW;
    if (self->resolver->flows.waiting.count)
        spf_land_waiting_arrows(self->resolver, span->track, ref);
    if (home->latest_start != span->ts || !home->first_of_latest) {
        home->latest_start = span->ts;
        home->first_of_latest = ref;
    }
    if (!fits(self, home, span)) {
        span->track = overflow_lane(self, span);
        home = &self->lanes.items[span->track];
    }
    if (span->dur == SPF_OPEN)
        spf_trace_report(self->resolver->trace, &span_left_open, SPF_NO_DETAIL, 1,
                         SPF_AT_TIME(span->ts));
    else if (home->stack.count && top_of(self, home)->end != INT64_MAX)
        *top_of(self, home)->self -= span->dur;

    uint32_t paired_depth = span->flags & SPF_SPAN_PAIRED ? span->depth : UINT32_MAX;
    span->self = span->dur;
    span->depth = SPF_MIN(home->stack.count, MAX_DEPTH) & MAX_DEPTH;
    span->flags &= ~SPF_SPAN_STATED_DEPTH & 0xFF;
    enclosing *entry = SPF_STACK_PUSH(enclosing, &self->stacks, &home->stack);
    if (spf_check_memory(self->resolver, entry))
        *entry = (enclosing){entry->below, paired_depth, spf_span_end(span), ref, &span->self};
}

/*
 * Longer spans go first. One whose place is known counts as no shorter than those that must stay
 * after it. Returns whether the order changes on any track.
 */
static bool rank_ties(nester *self, spf_span_ref first, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        lane *home = &self->lanes.items[spf_span_at(self->resolver, first + i)->track];
        home->longest_later = home->longest_later_paired = 0;
    }
    bool is_misordered = false;
    for (size_t i = count; i-- > 0;) {
        const spf_span *span = spf_span_at(self->resolver, first + i);
        lane *home = &self->lanes.items[span->track];
        int64_t length = span->dur == SPF_OPEN ? INT64_MAX : span->dur;
        if (span->flags & SPF_SPAN_STATED_DEPTH)
            length = SPF_MAX(length, home->longest_later);
        else if (span->flags & SPF_SPAN_PAIRED)
            length = home->longest_later_paired = SPF_MAX(length, home->longest_later_paired);
        is_misordered |= length < home->longest_later;
        home->longest_later = SPF_MAX(home->longest_later, length);
        self->order.items[i] = (spf_keyed){-length, i};
    }
    return is_misordered;
}

/* Many writers list a span when it ends, so a child comes before a parent of the same start. */
static void order_ties(nester *self, spf_span_ref first, size_t count)
{
    spf_resolver *resolver = self->resolver;
    if (!spf_check_memory(resolver, SPF_RESERVE(self->order, count)) ||
        !rank_ties(self, first, count) ||
        !spf_check_memory(
            resolver, SPF_RESERVE(self->copies, count) &&
                          spf_sort_stored(self->order.store, self->order.items, count, SPF_BY_KEY)))
        return;
    const spf_keyed *order = self->order.items;
    for (size_t i = 0; i < count; i++)
        self->copies.items[i] = *spf_span_at(resolver, first + order[i].value);
    for (size_t i = 0; i < count; i++) {
        *spf_span_at(resolver, first + i) = self->copies.items[i];
        if ((self->copies.items[i].flags & SPF_SPAN_HAS_FLOW) && order[i].value != i)
            spf_check_memory(resolver, spf_map_set(&resolver->flows.moved, first + order[i].value,
                                                   0, first + i));
    }
}

static spf_span_ref innermost_at(nester *self, lane *home, int64_t ts)
{
    while (home->stack.count && top_of(self, home)->end < ts)
        pop(self, home);
    return home->stack.count ? top_of(self, home)->span : 0;
}

static spf_span_ref span_for_point(nester *self, const spf_flow_point *point)
{
    lane *home = &self->lanes.items[point->track];
    if (point->flags & SPF_BIND_NEXT)
        return home->latest_start == point->ts ? home->first_of_latest : 0;
    if (!(point->flags & SPF_BIND_ENCLOSING))
        return point->span;
    spf_span_ref aside =
        home->last_overflow ? innermost_at(self, &self->lanes.items[home->last_overflow], point->ts)
                            : 0;
    spf_span_ref own = innermost_at(self, home, point->ts);
    return SPF_MAX(own, aside);
}

static void join_flows_before(nester *self, int64_t ts)
{
    for (; self->next_point && self->next_point->ts < ts;
         self->next_point = SPF_NEXT(spf_flow_point, &self->points))
        spf_join_flow(self->resolver, self->next_point, span_for_point(self, self->next_point));
}

static void walk(nester *self)
{
    spf_cursor ahead = {.rows = &self->resolver->trace->spans};
    spf_span *next = SPF_NEXT(spf_span, &ahead);
    for (spf_span_ref first = 1; next;) {
        spf_span *leader = next;
        size_t count = 1;
        while ((next = SPF_NEXT(spf_span, &ahead)) && next->ts == leader->ts)
            count++;
        join_flows_before(self, leader->ts);
        if (count > 1)
            order_ties(self, first, count);
        place(self, leader, first);
        for (size_t i = 1; i < count; i++)
            place(self, spf_span_at(self->resolver, first + i), first + i);
        first += count;
    }
    join_flows_before(self, INT64_MAX);
}

void spf_nest_spans(spf_resolver *resolver)
{
    if (!resolver->trace->spans.count && !resolver->flows.points.count)
        return;
    nester self = {
        .resolver = resolver,
        .lanes.store = resolver->trace->store,
        .stacks.store = resolver->trace->store,
        .order.store = resolver->trace->store,
        .copies.store = resolver->trace->store,
        .points.rows = &resolver->flows.points,
    };
    self.next_point = SPF_NEXT(spf_flow_point, &self.points);
    if (spf_check_memory(resolver,
                         SPF_EXTEND(self.lanes, resolver->trace->tracks.count) && self.lanes.items))
        walk(&self);
    SPF_FREE(self.stacks);
    SPF_FREE(self.lanes);
    SPF_FREE(self.order);
    SPF_FREE(self.copies);
}
