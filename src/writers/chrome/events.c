#include "writers/chrome/events.h"

#include <math.h>

#include "model/chrome_keys.h"
#include "writers/chrome/arrows.h"
#include "writers/chrome/fields.h"
#include "writers/timeline.h"

#define ROWS_IN_BLOCK 2048

/* More than the fixed words and the numbers of any event take. */
#define EVENT_ROOM ((size_t)256)

typedef struct block {
    spf_stretch stretch;
    SPF_ARRAY(uint64_t) async_ids; /* for each edge of an async span */
    spf_row_range flows;           /* a block has either these or the rest */
} block;

/* Viewers nest the spans of one id, and name their row after the outermost. */
typedef struct async_lane {
    uint64_t id;
    size_t open_count;
} async_lane;

typedef struct event_writer {
    const spf_chrome_plan *plan;
    spf_timeline timeline;
    bool timeline_is_done;
    size_t flows_done;
    async_lane *lanes; /* by track */
    block *blocks;
} event_writer;

/* Up to the time, with room for the rest of the event but for its args; NULL on failure. */
static inline char *begin_span_event(const spf_chrome_plan *plan, const spf_span *span, char phase,
                                     int64_t ts, spf_buffer *out)
{
    const spf_string *name = spf_trace_string(plan->trace, span->name);
    const spf_string *category = spf_trace_string(plan->trace, span->category);
    spf_text head = spf_chrome_head_text(plan, plan->tracks[span->track].head);
    char *at = spf_buffer_reserve(
        out, EVENT_ROOM + head.length + spf_json_string_room(spf_string_text(name), name->traits) +
                 spf_json_string_room(spf_string_text(category), category->traits));
    if (!at)
        return NULL;
    at = spf_put_text(spf_put_text(at, head), SPF_TEXT(",\"ph\":\""));
    *at++ = phase;
    at = spf_put_text(at, SPF_TEXT("\",\"name\":"));
    at = spf_put_json_string(at, spf_string_text(name), name->traits);
    if (!span->name)
        at = spf_put_text(at, SPF_TEXT(",\"spf_nameless\":true"));
    if (span->category) {
        at = spf_put_text(at, SPF_TEXT(",\"cat\":"));
        at = spf_put_json_string(at, spf_string_text(category), category->traits);
    }
    return spf_chrome_put_time(plan, at, ts);
}

/* Keys that this writer gives a meaning, and those on which Perfetto stalls unless numeric. */
static bool must_stay_an_arg(spf_text key, const spf_arg *arg, bool is_async)
{
    static const char *const taken[] = {"args",     "bind_id", "cat",  "dur", "flow_in",
                                        "flow_out", "id2",     "name", "ph",  "pid",
                                        "s",        "tid",     "ts"};
    if (spf_text_equals(key, SPF_TEXT("tts")) || spf_text_equals(key, SPF_TEXT("tdur")))
        return arg->type != SPF_ARG_INT && (arg->type != SPF_ARG_REAL || !isfinite(arg->real));
    for (size_t i = 0; i < SPF_COUNT(taken); i++)
        if (spf_text_equals(key, spf_text_of(taken[i])))
            return true;
    return spf_starts_with(key, SPF_TEXT("spf_")) ||
           (is_async &&
            (spf_text_equals(key, SPF_TEXT("id")) || spf_text_equals(key, SPF_TEXT("scope"))));
}

static inline bool is_event_key(const spf_chrome_plan *plan, const spf_span *span,
                                const spf_arg *arg)
{
    spf_text key = spf_trace_text(plan->trace, arg->key);
    return spf_take_prefix(&key, SPF_TEXT(SPF_EVENT_KEY_MARK)) &&
           !must_stay_an_arg(key, arg, plan->tracks[span->track].form == SPF_CHROME_ASYNC);
}

static void add_event_keys(const spf_chrome_plan *plan, const spf_span *span, spf_args args,
                           spf_buffer *out)
{
    for (spf_arg arg; spf_args_next(&args, plan->trace->strings, &arg);) {
        if (!is_event_key(plan, span, &arg))
            continue;
        const spf_string *key = spf_trace_string(plan->trace, arg.key);
        spf_buffer_add_char(out, ',');
        spf_json_add_string(out, spf_text_after(spf_string_text(key), strlen(SPF_EVENT_KEY_MARK)),
                            key->traits);
        spf_buffer_add_char(out, ':');
        spf_json_add_value(out, &arg);
    }
}

/* Args that came from the event's own keys, such as "tts", go back there. */
static void add_span_args(const spf_chrome_plan *plan, const spf_span *span, spf_buffer *out)
{
    spf_args event_keys = NULL;
    bool has_args = false;
    spf_args rest = span->args;
    spf_arg arg;
    for (spf_args here = rest; spf_args_next(&rest, plan->trace->strings, &arg); here = rest) {
        if (is_event_key(plan, span, &arg)) {
            event_keys = event_keys ? event_keys : here;
            continue;
        }
        if (has_args)
            spf_buffer_add_char(out, ',');
        else
            spf_buffer_add(out, SPF_TEXT(",\"args\":{"));
        has_args = true;
        spf_json_add_member(out, &arg, plan->trace->strings);
    }
    if (has_args)
        spf_buffer_add_char(out, '}');
    add_event_keys(plan, span, event_keys, out);
}

static inline void end_span_event(const spf_chrome_plan *plan, const spf_span *span, size_t row,
                                  spf_buffer *out)
{
    if (span->flags & SPF_SPAN_HAS_FLOW)
        spf_chrome_add_listed_arrows(plan, row, out);
    if (span->args)
        add_span_args(plan, span, out);
    spf_buffer_add_char(out, '}');
}

/* Perfetto sorts an X before a B of the same time, which would turn child into parent. */
static bool starts_with_open_span(const spf_chrome_plan *plan, const spf_span *span)
{
    return plan->tracks[span->track].has_open_spans && span->dur > 0 &&
           spf_map_get(&plan->open_starts, span->track, (uint64_t)span->ts);
}

static void add_stack_span(const spf_chrome_plan *plan, const spf_span *span, size_t row,
                           spf_buffer *out)
{
    bool is_pair = starts_with_open_span(plan, span);
    char phase = 'X';
    if (span->flags & SPF_SPAN_INSTANT)
        phase = 'i';
    else if (is_pair || span->dur == SPF_OPEN)
        phase = 'B';
    char *at = begin_span_event(plan, span, phase, span->ts, out);
    if (!at)
        return;
    if (phase == 'X')
        at = spf_put_scaled(spf_put_text(at, SPF_TEXT(",\"dur\":")), span->dur, 3);
    if (span->dur == 0 && plan->tracks[span->track].form == SPF_CHROME_STACK)
        at = spf_put_uint(spf_put_text(at, SPF_TEXT(",\"spf_depth\":")), span->depth);
    spf_buffer_advance(out, at);
    end_span_event(plan, span, row, out);
    if (!is_pair)
        return;
    spf_buffer_add(out, spf_chrome_head_text(plan, plan->tracks[span->track].head));
    spf_buffer_add(out, SPF_TEXT(",\"ph\":\"E\""));
    spf_chrome_add_time(plan, out, span->ts + span->dur);
    spf_buffer_add_char(out, '}');
}

static void add_async_edge(const spf_chrome_plan *plan, const spf_edge *edge, uint64_t id,
                           spf_buffer *out)
{
    static const char phases[] = {
        [SPF_EDGE_BEGIN] = 'b', [SPF_EDGE_END] = 'e', [SPF_EDGE_INSTANT] = 'n'};
    char *at = begin_span_event(plan, edge->span, phases[edge->kind], edge->ts, out);
    if (!at)
        return;
    at = spf_put_uint(spf_put_text(at, SPF_TEXT(",\"id2\":{\"local\":")), id);
    spf_buffer_advance(out, spf_put_text(at, SPF_TEXT("}")));
    if (edge->kind == SPF_EDGE_END)
        spf_buffer_add_char(out, '}');
    else
        end_span_event(plan, edge->span, edge->row, out);
}

static void add_counter(const spf_chrome_plan *plan, const spf_counter *sample, spf_buffer *out)
{
    const spf_chrome_track *track = &plan->tracks[sample->track];
    if (track->form != SPF_CHROME_COUNTER)
        return;
    char *at = spf_buffer_reserve(out, EVENT_ROOM + track->head.length);
    if (!at)
        return;
    at = spf_put_text(at, spf_chrome_head_text(plan, track->head));
    at = sample->is_real ? spf_put_json_real(at, sample->real) : spf_put_int(at, sample->integer);
    *at++ = '}';
    at = spf_chrome_put_time(plan, at, sample->ts);
    *at++ = '}';
    spf_buffer_advance(out, at);
}

/* An instant, whose name cannot be taken for that of a span. */
static void add_log(const spf_chrome_plan *plan, const spf_event *log, spf_buffer *out)
{
    spf_text tag = spf_trace_text(plan->trace, log->name);
    spf_buffer_add(out, spf_chrome_head_text(plan, plan->thread_heads[log->thread]));
    if (!log->thread)
        spf_buffer_add(out, SPF_TEXT(",\"s\":\"g\""));
    spf_buffer_add(out, SPF_TEXT(",\"ph\":\"i\",\"cat\":\"android.log\",\"name\":\"log: "));
    char *at = spf_buffer_reserve(out, spf_json_string_room(tag, SPF_JSON_ESCAPED));
    if (at)
        spf_buffer_advance(out, spf_put_json_escaped(at, tag));
    spf_chrome_add_name(plan, out, SPF_TEXT("\",\"spf_log\":"), log->name);
    spf_chrome_add_time(plan, out, log->ts);
    spf_buffer_add(out, SPF_TEXT(",\"args\":"));
    spf_json_add_args(out, log->args, plan->trace->strings);
    spf_buffer_add_char(out, '}');
}

static void add_chrome_event(const spf_chrome_plan *plan, const spf_event *event, spf_buffer *out)
{
    spf_buffer_add(out, spf_chrome_head_text(plan, plan->thread_heads[event->thread]));
    if (event->name)
        spf_chrome_add_name(plan, out, SPF_TEXT(",\"name\":"), event->name);
    spf_chrome_add_time(plan, out, event->ts);
    spf_arg arg;
    for (spf_args args = event->args; spf_args_next(&args, plan->trace->strings, &arg);) {
        spf_buffer_add_char(out, ',');
        spf_json_add_member(out, &arg, plan->trace->strings);
    }
    spf_buffer_add_char(out, '}');
}

/* Spans keep their order, so that those of one time are read back in it. */
static void add_spans(const spf_chrome_plan *plan, const block *b, spf_buffer *out)
{
    const spf_stretch *stretch = &b->stretch;
    if (!plan->has_async_spans) {
        for (size_t row = stretch->spans.first; row < stretch->spans.end; row++)
            add_stack_span(plan, SPF_ROW(const spf_span, &plan->trace->spans, row), row, out);
        return;
    }
    const uint64_t *id = b->async_ids.items;
    for (size_t i = 0; i < stretch->edges.count; i++) {
        const spf_edge *edge = &stretch->edges.items[i];
        if (plan->tracks[edge->span->track].form == SPF_CHROME_ASYNC)
            add_async_edge(plan, edge, *id++, out);
        else if (edge->kind != SPF_EDGE_END)
            add_stack_span(plan, edge->span, edge->row, out);
    }
}

static void format_stretch(const spf_chrome_plan *plan, const block *b, spf_buffer *out)
{
    const spf_trace *trace = plan->trace;
    const spf_stretch *stretch = &b->stretch;
    if (stretch->failed) {
        out->failed = true;
        return;
    }
    add_spans(plan, b, out);
    for (size_t row = stretch->counters.first; row < stretch->counters.end; row++)
        add_counter(plan, SPF_ROW(const spf_counter, &trace->counters, row), out);
    for (size_t row = stretch->events.first; row < stretch->events.end; row++) {
        const spf_event *event = SPF_ROW(const spf_event, &trace->events, row);
        if (event->domain == SPF_EVENT_LOG)
            add_log(plan, event, out);
        else if (event->domain == SPF_EVENT_CHROME)
            add_chrome_event(plan, event, out);
    }
}

static void format_block(void *context, unsigned slot, spf_buffer *out)
{
    const event_writer *w = context;
    const block *b = &w->blocks[slot];
    if (b->flows.first == b->flows.end)
        format_stretch(w->plan, b, out);
    for (size_t row = b->flows.first; row < b->flows.end; row++)
        spf_chrome_add_flow(w->plan, row, out);
}

static void number_async_edges(event_writer *w, block *b)
{
    b->async_ids.count = 0;
    for (size_t i = 0; i < b->stretch.edges.count; i++) {
        const spf_edge *edge = &b->stretch.edges.items[i];
        if (w->plan->tracks[edge->span->track].form != SPF_CHROME_ASYNC)
            continue;
        async_lane *lane = &w->lanes[edge->span->track];
        if (!lane->open_count)
            lane->id = (uint64_t)edge->row + 1;
        lane->open_count += edge->kind == SPF_EDGE_BEGIN;
        lane->open_count -= edge->kind == SPF_EDGE_END;
        b->stretch.failed |= !SPF_PUSH(b->async_ids, lane->id);
    }
}

static bool plan_block(void *context, unsigned slot)
{
    event_writer *w = context;
    block *b = &w->blocks[slot];
    const spf_trace *trace = w->plan->trace;
    if (w->timeline_is_done) {
        b->flows.first = w->flows_done;
        b->flows.end = w->flows_done = SPF_MIN(w->flows_done + ROWS_IN_BLOCK, trace->flows.count);
    } else {
        w->timeline_is_done = spf_timeline_next(&w->timeline, &b->stretch);
        number_async_edges(w, b);
    }
    return w->timeline_is_done && w->flows_done == trace->flows.count;
}

spf_status spf_chrome_write_events(const spf_chrome_plan *plan, spf_output *output,
                                   spf_error *error)
{
    unsigned slots = spf_output_slots(output);
    event_writer w = {
        .plan = plan,
        .timeline = {.trace = plan->trace,
                     .rows = ROWS_IN_BLOCK,
                     .without_edges = !plan->has_async_spans,
                     .output = output,
                     .skips_kernel = true},
        .lanes = spf_store_allocate(plan->trace->store, plan->trace->tracks.count, sizeof *w.lanes),
        .blocks = calloc(slots, sizeof *w.blocks),
    };
    spf_blocks blocks = {&w, plan_block, format_block};
    spf_status status = w.lanes && w.blocks ? spf_output_write_blocks(output, &blocks, error)
                                            : spf_fail_memory(error);
    for (unsigned slot = 0; w.blocks && slot < slots; slot++) {
        spf_stretch_free(&w.blocks[slot].stretch);
        SPF_FREE(w.blocks[slot].async_ids);
    }
    free(w.blocks);
    spf_store_free(plan->trace->store, w.lanes);
    spf_timeline_free(&w.timeline);
    return status;
}
