/* Spans, arrows, counters and Chrome's other events, in time order on the block's step clock. */
#include "writers/perfetto/parts.h"

/* Perfetto numbers the arrows that have events of their own from 0, among the same ids. */
#define FIRST_FLOW_ID ((uint64_t)1 << 62)

/* Perfetto drops an event that has more. */
#define MOST_EXTRA_COUNTERS 8

/* What it would take for a span, an arrow or a name. */
#define PHASES_WITH_MEANING "BEXiIRbenSFTpstfM"

typedef struct open_event {
    size_t packet;
    size_t event;
} open_event;

/* `type` is 0 for an event that has a phase instead. */
static inline open_event start_event(spf_pf_block *block, int64_t ts, uint64_t uuid, unsigned type)
{
    spf_buffer *out = &block->packets;
    char *at = spf_buffer_reserve(out, 6 * SPF_PB_ROOM);
    if (!at)
        return (open_event){0};
    char *packet = spf_pb_put_open(at, PB_TRACE_PACKET);
    at = spf_pb_put_uint(packet, PB_TRACE_PACKET_TIMESTAMP, spf_pf_step_to(block, ts));
    at = spf_pb_put_uint(at, PB_TRACE_PACKET_TRUSTED_PACKET_SEQUENCE_ID, block->plan->sequence);
    char *event = at = spf_pb_put_open(at, PB_TRACE_PACKET_TRACK_EVENT);
    if (type)
        at = spf_pb_put_uint(at, PB_TRACK_EVENT_TYPE, type);
    if (uuid != block->default_uuid)
        at = spf_pb_put_uint(at, PB_TRACK_EVENT_TRACK_UUID, uuid);
    spf_buffer_advance(out, at);
    return (open_event){(size_t)(packet - out->data), (size_t)(event - out->data)};
}

static inline void finish_event(spf_pf_block *block, open_event open)
{
    spf_pb_close(&block->packets, open.event);
    spf_pb_close(&block->packets, open.packet);
}

static inline void add_names(spf_pf_block *block, spf_name name, spf_name category)
{
    spf_buffer *out = &block->packets;
    if (name)
        spf_pb_uint(out, PB_TRACK_EVENT_NAME_IID, spf_pf_intern(block, SPF_PF_NAMES, name));
    if (category)
        spf_pb_uint(out, PB_TRACK_EVENT_CATEGORY_IIDS,
                    spf_pf_intern(block, SPF_PF_CATEGORIES, category));
}

static void add_named_mark(spf_pf_block *block, const spf_span *span, uint64_t mark)
{
    spf_buffer *out = &block->packets;
    uint64_t row = mark >> SPF_PF_MARK_BITS;
    const spf_flow *flow = SPF_ROW(const spf_flow, &block->plan->trace->flows, row);
    open_event open = start_event(block, span->ts, span->track, 0);
    add_names(block, flow->name, flow->category);
    size_t legacy = spf_pb_open(out, PB_TRACK_EVENT_LEGACY_EVENT);
    spf_pb_uint(out, PB_LEGACY_EVENT_PHASE, mark & SPF_PF_MARK_FINISHES ? 'f' : 's');
    spf_pb_uint(out, PB_LEGACY_EVENT_UNSCOPED_ID, row + 1);
    if (mark & SPF_PF_MARK_FINISHES)
        spf_pb_uint(out, PB_LEGACY_EVENT_BIND_TO_ENCLOSING, true);
    spf_pb_close(out, legacy);
    finish_event(block, open);
}

static uint64_t flow_id(uint64_t mark)
{
    uint64_t first =
        mark & SPF_PF_MARK_BACKWARD ? (uint64_t)PB_FLOW_ID_BACKWARD << 32 : FIRST_FLOW_ID;
    return first + (mark >> SPF_PF_MARK_BITS);
}

/* The name of an arrow with no events of its own goes with its target. NULL if there is none. */
static const spf_flow *flow_to_label(const spf_pf_block *block, uint64_t mark)
{
    const spf_flow *flow =
        SPF_ROW(const spf_flow, &block->plan->trace->flows, mark >> SPF_PF_MARK_BITS);
    bool is_target = !(mark & SPF_PF_MARK_FINISHES) != !(mark & SPF_PF_MARK_BACKWARD);
    return is_target && !(mark & SPF_PF_MARK_NAMED) && (flow->name || flow->category) ? flow : NULL;
}

static void add_labels(spf_pf_block *block, size_t first, size_t end)
{
    spf_buffer *out = &block->packets;
    size_t legacy = 0;
    for (size_t i = first; i < end; i++) {
        uint64_t mark = block->plan->marks.items[i].value;
        const spf_flow *flow = flow_to_label(block, mark);
        if (!flow)
            continue;
        legacy = legacy ? legacy : spf_pb_open(out, PB_TRACK_EVENT_LEGACY_EVENT);
        size_t label =
            spf_pb_open(out, mark & SPF_PF_MARK_FINISHES ? PB_LEGACY_EVENT_TERMINATING_FLOW_LABELS
                                                         : PB_LEGACY_EVENT_FLOW_LABELS);
        spf_pb_fixed64(out, PB_FLOW_LABEL_ID, flow_id(mark));
        if (flow->name)
            spf_pb_uint(out, PB_FLOW_LABEL_NAME_IID,
                        spf_pf_intern(block, SPF_PF_NAMES, flow->name));
        if (flow->category)
            spf_pb_uint(out, PB_FLOW_LABEL_CATEGORY_IID,
                        spf_pf_intern(block, SPF_PF_CATEGORIES, flow->category));
        spf_pb_close(out, label);
    }
    if (legacy)
        spf_pb_close(out, legacy);
}

/* Closes the span's event, as some arrows are among its fields and some follow it. */
static void finish_with_marks(spf_pf_block *block, const spf_edge *edge, open_event open)
{
    const spf_keyed *marks = block->plan->marks.items;
    size_t first = block->next_mark;
    size_t end = first;
    for (; end < block->plan->marks.count && marks[end].key == (int64_t)edge->row; end++) {
        uint64_t mark = marks[end].value;
        if (!(mark & SPF_PF_MARK_NAMED))
            spf_pb_fixed64(&block->packets,
                           mark & SPF_PF_MARK_FINISHES ? PB_TRACK_EVENT_TERMINATING_FLOW_IDS
                                                       : PB_TRACK_EVENT_FLOW_IDS,
                           flow_id(mark));
    }
    add_labels(block, first, end);
    finish_event(block, open);
    for (size_t i = first; i < end; i++)
        if (marks[i].value & SPF_PF_MARK_NAMED)
            add_named_mark(block, edge->span, marks[i].value);
    block->next_mark = end;
}

/* The next counters and raw event to write. */
typedef struct pending {
    size_t counter;
    size_t event;
} pending;

/* A thread's counters of the same moment go with its span, which is how it gets its CPU time. */
static void add_extra_counters(spf_pf_block *block, const spf_edge *edge, pending *next)
{
    const spf_track *tracks = block->plan->trace->tracks.items;
    size_t end = SPF_MIN(block->track_counters.count, next->counter + MOST_EXTRA_COUNTERS);
    for (; next->counter < end; next->counter++) {
        const spf_counter *counter = block->track_counters.items[next->counter];
        /* Perfetto takes a 0 for the end of the list, and loses the values after it. */
        if (counter->ts != edge->ts || counter->is_real || !counter->integer ||
            !tracks[counter->track].thread ||
            tracks[counter->track].thread != tracks[edge->span->track].thread)
            break;
        spf_pb_uint(&block->packets, PB_TRACK_EVENT_EXTRA_COUNTER_TRACK_UUIDS, counter->track);
        spf_pb_int(&block->packets, PB_TRACK_EVENT_EXTRA_COUNTER_VALUES, counter->integer);
    }
}

static void describe_tier(spf_pf_block *block, const spf_span *span, uint64_t uuid)
{
    block->losses[SPF_PF_DEEP_SPAN]++;
    if (spf_map_get(&block->tiers, uuid, 0))
        return;
    block->failed |= !spf_map_set(&block->tiers, uuid, 0, true);
    spf_pf_add_tier_descriptor(block->plan, span, &block->packets);
}

static void add_edge(spf_pf_block *block, const spf_edge *edge, pending *next)
{
    static const uint8_t types[] = {[SPF_EDGE_BEGIN] = PB_TYPE_SLICE_BEGIN,
                                    [SPF_EDGE_END] = PB_TYPE_SLICE_END,
                                    [SPF_EDGE_INSTANT] = PB_TYPE_INSTANT};
    const spf_trace *trace = block->plan->trace;
    const spf_span *span = edge->span;
    if (trace->tracks.items[span->track].role && spf_pf_is_frame(block->plan, span)) {
        spf_pf_add_frame_edge(block, edge);
        return;
    }
    uint64_t uuid = spf_pf_span_uuid(block->plan, span);
    if (span->depth >= SPF_PF_TIER_DEPTH && edge->kind != SPF_EDGE_END)
        describe_tier(block, span, uuid);
    open_event open = start_event(block, edge->ts, uuid, types[edge->kind]);
    add_extra_counters(block, edge, next);
    if (edge->kind == SPF_EDGE_END) {
        finish_event(block, open);
        return;
    }
    add_names(block, span->name, span->category);
    if (span->args)
        spf_pf_add_annotations(block, span->args, NULL);
    finish_with_marks(block, edge, open);
}

static void add_counter(spf_pf_block *block, const spf_counter *counter)
{
    open_event open = start_event(block, counter->ts, counter->track, PB_TYPE_COUNTER);
    if (counter->is_real)
        spf_pb_fixed64(&block->packets, PB_TRACK_EVENT_DOUBLE_COUNTER_VALUE,
                       (uint64_t)counter->integer);
    else
        spf_pb_int(&block->packets, PB_TRACK_EVENT_COUNTER_VALUE, counter->integer);
    finish_event(block, open);
}

static void add_chrome_event(spf_pf_block *block, const spf_event *event)
{
    const spf_pf_plan *plan = block->plan;
    if (spf_pf_is_profile_part(plan, event))
        return;
    spf_arg phase;
    if (!event->thread ||
        !spf_args_find(event->args, plan->trace->strings, plan->words.phase, &phase) ||
        phase.type != SPF_ARG_STRING || phase.text.length != 1 ||
        strchr(PHASES_WITH_MEANING, phase.text.data[0])) {
        block->losses[SPF_PF_LOST_EVENT]++;
        return;
    }
    open_event open =
        start_event(block, event->ts, spf_pf_thread_uuid(plan->trace, event->thread), 0);
    add_names(block, event->name, 0);
    size_t legacy = spf_pb_open(&block->packets, PB_TRACK_EVENT_LEGACY_EVENT);
    spf_pb_uint(&block->packets, PB_LEGACY_EVENT_PHASE, (uint8_t)phase.text.data[0]);
    spf_pb_close(&block->packets, legacy);
    spf_pf_add_annotations(block, event->args, &plan->words.phase);
    finish_event(block, open);
}

/* Moves on to the next Chrome event from `row`; NULL if there is none. */
static const spf_event *chrome_event_from(const spf_pf_block *block, size_t *row)
{
    for (; *row < block->stretch.events.end; ++*row) {
        const spf_event *event = SPF_ROW(const spf_event, &block->plan->trace->events, *row);
        if (event->domain == SPF_EVENT_CHROME)
            return event;
    }
    return NULL;
}

static void add_all_before(spf_pf_block *block, pending *next, int64_t limit)
{
    for (;;) {
        const spf_event *event = chrome_event_from(block, &next->event);
        int64_t until = event ? SPF_MIN(event->ts, limit) : limit;
        while (next->counter < block->track_counters.count &&
               block->track_counters.items[next->counter]->ts < until)
            add_counter(block, block->track_counters.items[next->counter++]);
        if (!event || event->ts >= limit)
            return;
        add_chrome_event(block, event);
        next->event++;
    }
}

typedef struct survey {
    int64_t first_ts;
    bool has_fraction; /* of a microsecond */
    uint64_t favourite;
    size_t lead;
} survey;

/* Boyer and Moore's vote finds the track that has most of the events, if one has. */
static inline void take_in(survey *seen, const spf_pf_plan *plan, int64_t ts, uint64_t uuid)
{
    seen->first_ts = SPF_MIN(seen->first_ts, ts);
    seen->has_fraction = seen->has_fraction || spf_pf_time(plan, ts) % 1000;
    seen->favourite = seen->lead ? seen->favourite : uuid;
    seen->lead = seen->favourite == uuid ? seen->lead + 1 : seen->lead - 1;
}

static void choose_defaults(spf_pf_block *block)
{
    const spf_pf_plan *plan = block->plan;
    survey seen = {.first_ts = INT64_MAX};
    const spf_edge *edges = block->stretch.edges.items;
    for (size_t i = 0; i < block->stretch.edges.count; i++)
        take_in(&seen, plan, edges[i].ts, edges[i].span->track);
    const spf_counter **counters = block->track_counters.items;
    for (size_t i = 0; i < block->track_counters.count; i++)
        take_in(&seen, plan, counters[i]->ts, seen.favourite ? seen.favourite : counters[i]->track);
    size_t row = block->stretch.events.first;
    for (const spf_event *event; (event = chrome_event_from(block, &row)); row++)
        take_in(&seen, plan, event->ts, seen.favourite);
    block->has_steps = seen.first_ts < INT64_MAX;
    block->first_ts = block->last_ts = seen.first_ts;
    block->unit = seen.has_fraction ? 1 : 1000;
    block->default_uuid = plan->first_uuid + seen.favourite;
}

void spf_pf_add_track_events(spf_pf_block *block)
{
    choose_defaults(block);
    block->next_mark = spf_first_keyed_from(block->plan->marks.items, block->plan->marks.count,
                                            (int64_t)block->stretch.spans.first);
    pending next = {.event = block->stretch.events.first};
    for (size_t i = 0; i < block->stretch.edges.count; i++) {
        const spf_edge *edge = &block->stretch.edges.items[i];
        add_all_before(block, &next, edge->ts);
        add_edge(block, edge, &next);
    }
    add_all_before(block, &next, INT64_MAX);
}
