/* Makes spans of begins and ends. Their depth here is only the pairing's; nesting.c settles it. */
#include "model/resolve/resolver.h"
#include "model/uncertain.h"

/* How many open spans a named end looks through, so that stray ends cannot cost without bound. */
#define MAX_SEARCH ((size_t)512)
#define SHORT_SEARCH ((size_t)32)
#define MAX_DEPTH ((1U << 24) - 1)

static const spf_diagnostic_kind end_without_begin = {
    "end_without_begin", SPF_NOTE,
    "An end had no open span, as happens when recording starts amid one. It was ignored."};

static const spf_diagnostic_kind repeated_begin = {
    "repeated_async_begin", SPF_NOTE,
    "An async span began again before it had ended. The first begin counts."};

static spf_span_ref add_span(spf_resolver *resolver, uint32_t track, const spf_record *record,
                             int64_t dur, size_t depth, unsigned flags)
{
    spf_rows *spans = &resolver->trace->spans;
    spf_span *span = SPF_APPEND(spf_span, spans);
    if (!span)
        return resolver->last_span = 0;
    *span = (spf_span){
        .ts = record->ts,
        .dur = dur,
        .args = record->args,
        .track = track,
        .name = record->name,
        .category = record->category,
        .depth = SPF_MIN(depth, MAX_DEPTH) & MAX_DEPTH,
        .flags = flags & 0xFF,
    };
    return resolver->last_span = spans->count;
}

static void count_name(spf_resolver *resolver, uint32_t track, spf_name name, int change)
{
    uint64_t count = spf_map_get(&resolver->open_names, track, name) + (uint64_t)change;
    if (count)
        spf_check_memory(resolver, spf_map_set(&resolver->open_names, track, name, count));
    else
        spf_map_remove(&resolver->open_names, track, name);
}

spf_span_ref spf_begin_span(spf_resolver *resolver, uint32_t track, const spf_record *record)
{
    spf_track_progress *progress = &resolver->tracks.items[track];
    spf_span_ref span =
        add_span(resolver, track, record, SPF_OPEN, progress->open.count, SPF_SPAN_PAIRED);
    spf_open_span *open =
        span ? SPF_STACK_PUSH(spf_open_span, &resolver->open_spans, &progress->open) : NULL;
    if (!spf_check_memory(resolver, open))
        return span;
    open->name = record->name;
    open->span = span;
    if (progress->is_counted)
        count_name(resolver, track, record->name, 1);
    return span;
}

spf_span_ref spf_close_span(spf_resolver *resolver, uint32_t track, uint32_t *link)
{
    spf_track_progress *progress = &resolver->tracks.items[track];
    spf_open_span closed = *spf_open_at(resolver, *link);
    spf_stack_remove(&resolver->open_spans, &progress->open, link, sizeof closed);
    if (progress->is_counted) {
        count_name(resolver, track, closed.name, -1);
        progress->is_counted = progress->open.count > 0;
    }
    return closed.span;
}

spf_span_ref spf_add_instant(spf_resolver *resolver, uint32_t track, const spf_record *record)
{
    return add_span(resolver, track, record, 0, resolver->tracks.items[track].open.count,
                    SPF_SPAN_PAIRED | SPF_SPAN_INSTANT);
}

/* From now until its stack is empty, an end that names nothing on it needs no search. */
static void start_counting(spf_resolver *resolver, uint32_t track)
{
    spf_track_progress *progress = &resolver->tracks.items[track];
    progress->is_counted = true;
    for (uint32_t i = progress->open.top; i; i = spf_open_at(resolver, i)->below)
        count_name(resolver, track, spf_open_at(resolver, i)->name, 1);
}

static uint32_t *search(spf_resolver *resolver, uint32_t track, spf_name category, spf_name name)
{
    spf_track_progress *progress = &resolver->tracks.items[track];
    if (progress->is_counted && name && !spf_map_get(&resolver->open_names, track, name) &&
        !spf_map_get(&resolver->open_names, track, 0))
        return NULL;
    size_t tried = 0;
    for (uint32_t *link = &progress->open.top; *link && tried < MAX_SEARCH; tried++) {
        spf_open_span *open = spf_open_at(resolver, *link);
        if ((!name || !open->name || open->name == name) &&
            (!category || spf_span_at(resolver, open->span)->category == category))
            return link;
        link = &open->below;
    }
    if (tried > SHORT_SEARCH && name && !progress->is_counted)
        start_counting(resolver, track);
    return NULL;
}

uint32_t *spf_find_open(spf_resolver *resolver, uint32_t track, spf_name category, spf_name name)
{
    if (category || name)
        return search(resolver, track, category, name);
    uint32_t *top = &resolver->tracks.items[track].open.top;
    return *top ? top : NULL;
}

static void report_stray_end(spf_resolver *resolver, const spf_record *record)
{
    resolver->last_span = 0;
    spf_trace_report(resolver->trace, &end_without_begin, SPF_NO_DETAIL, 1,
                     SPF_AT_TIME(record->ts));
}

spf_span_ref spf_end_span(spf_resolver *resolver, uint32_t track, const spf_record *record)
{
    uint32_t *found = spf_find_open(resolver, track, record->category, record->name);
    if (!found) {
        report_stray_end(resolver, record);
        spf_stray_end *row = SPF_APPEND(spf_stray_end, &resolver->trace->stray_ends);
        if (row)
            *row = (spf_stray_end){record->ts, track, resolver->trace->tracks.items[track].thread};
        return 0;
    }
    resolver->last_span = spf_close_span(resolver, track, found);
    spf_span *span = spf_span_at(resolver, resolver->last_span);
    span->dur = record->ts - span->ts;
    if (record->args)
        span->args = spf_args_join(&resolver->args, span->args, record->args);
    return resolver->last_span;
}

/* A capture can put a span on a counter's track; it then goes on the global one. */
static uint32_t span_track(spf_resolver *resolver, const spf_record *record)
{
    uint32_t track = spf_track_of(resolver, record->subject, record->source);
    return resolver->trace->tracks.items[track].kind == SPF_TRACK_COUNTER
               ? spf_track_of(resolver, 0, record->source)
               : track;
}

static void add_complete(spf_resolver *resolver, uint32_t track, const spf_record *record)
{
    spf_span_ref span =
        add_span(resolver, track, record, record->value, record->other ? record->other - 1 : 0,
                 record->other ? SPF_SPAN_STATED_DEPTH : 0);
    if (span && (record->flags & SPF_END_UNCERTAIN))
        spf_mark_uncertain(resolver->trace, spf_span_at(resolver, span));
}

void spf_resolve_span(spf_resolver *resolver, const spf_record *record)
{
    bool claims_pid = record->kind != SPF_RECORD_COMPLETE && record->value;
    uint32_t thread = claims_pid ? spf_thread_with_pid(resolver, record)
                                 : spf_thread_of(resolver, record->subject);
    uint32_t track = thread ? spf_thread_track(resolver, thread) : span_track(resolver, record);
    if (record->kind == SPF_RECORD_COMPLETE) {
        add_complete(resolver, track, record);
        return;
    }
    spf_heed_losses(resolver, track, record);
    if (record->kind == SPF_RECORD_BEGIN)
        spf_begin_span(resolver, track, record);
    else if (record->kind == SPF_RECORD_END)
        spf_end_span(resolver, track, record);
    else if (record->other)
        add_span(resolver, track, record, 0, record->other - 1,
                 SPF_SPAN_STATED_DEPTH | SPF_SPAN_INSTANT);
    else
        spf_add_instant(resolver, track, record);
}

/* The lowest free lane, so that the picture stays compact. */
static uint32_t take_lane(spf_resolver *resolver, uint32_t first_lane)
{
    spf_track_progress *group = &resolver->tracks.items[first_lane];
    if (!group->is_taken) {
        group->is_taken = true;
        return first_lane;
    }
    spf_lane_heap *heap = spf_lane_heap_at(resolver, group->free_lanes);
    if (!heap)
        return spf_add_lane(resolver, first_lane);
    uint32_t lane = (uint32_t)heap->items[0].key;
    spf_heap_pop(heap->items, heap->count--);
    return lane;
}

static void free_lane(spf_resolver *resolver, uint32_t lane)
{
    uint32_t first_lane = resolver->trace->tracks.items[lane].first_lane;
    spf_track_progress *group = &resolver->tracks.items[first_lane];
    if (lane == first_lane)
        group->is_taken = false;
    else
        spf_push_lane(resolver, &group->free_lanes, (spf_keyed){lane, 0});
}

static void release_id(spf_resolver *resolver, const spf_record *record, uint32_t lane)
{
    spf_map_remove(&resolver->async_lanes, record->other, (uint64_t)record->value);
    free_lane(resolver, lane);
}

/* 0 if the id has no open span. */
static uint32_t lane_of_id(spf_resolver *resolver, const spf_record *record)
{
    uint32_t lane =
        (uint32_t)spf_map_get(&resolver->async_lanes, record->other, (uint64_t)record->value);
    if (!lane)
        return 0;
    spf_heed_losses(resolver, lane, record);
    if (resolver->tracks.items[lane].open.count)
        return lane;
    release_id(resolver, record, lane);
    return 0;
}

void spf_resolve_async(spf_resolver *resolver, const spf_record *record)
{
    uint64_t id = (uint64_t)record->value;
    uint32_t held = lane_of_id(resolver, record);
    if (!held && record->kind == SPF_RECORD_ASYNC_END) {
        report_stray_end(resolver, record);
        return;
    }
    if (held && record->kind == SPF_RECORD_ASYNC_BEGIN && (record->flags & SPF_NO_NESTING)) {
        resolver->last_span = 0;
        spf_trace_report(resolver->trace, &repeated_begin, SPF_NO_DETAIL, 1,
                         SPF_AT_TIME(record->ts));
        return;
    }
    uint32_t lane = held ? held : take_lane(resolver, span_track(resolver, record));
    if (record->kind == SPF_RECORD_ASYNC_BEGIN)
        spf_begin_span(resolver, lane, record);
    else if (record->kind == SPF_RECORD_ASYNC_END)
        spf_end_span(resolver, lane, record);
    else
        spf_add_instant(resolver, lane, record);

    bool is_open =
        held ? resolver->tracks.items[lane].open.count > 0 : record->kind == SPF_RECORD_ASYNC_BEGIN;
    if (!is_open) {
        release_id(resolver, record, lane);
    } else if (!held && lane) {
        resolver->tracks.items[lane].stretch = record->stretch;
        spf_check_memory(resolver, spf_map_set(&resolver->async_lanes, record->other, id, lane));
    }
}
