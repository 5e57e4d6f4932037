#include "writers/timeline.h"

#include <inttypes.h>

#include "round_trip/made_trace.h"

/* As "+a@1 -a@2 !b@2", with a bar after each stretch. */
static const char *dump_edges(const spf_trace *trace, size_t rows)
{
    spf_timeline timeline = {.trace = trace, .rows = rows};
    spf_stretch stretch = {0};
    const char *dump = "";
    for (bool is_last = false; !is_last; dump = format("%s|", dump)) {
        is_last = spf_timeline_next(&timeline, &stretch);
        for (size_t i = 0; i < stretch.edges.count; i++) {
            const spf_edge *edge = &stretch.edges.items[i];
            dump = format("%s%c%s@%" PRId64 " ", dump, "+-!"[edge->kind],
                          spf_trace_string(trace, edge->span->name) -> data, edge -> ts);
        }
    }
    spf_stretch_free(&stretch);
    spf_timeline_free(&timeline);
    return dump;
}

Test(timeline, an_empty_trace_is_one_empty_stretch)
{
    expect_text(dump_edges(finish_trace(start_trace()), 4), "|");
}

Test(timeline, ends_come_inner_first_and_before_begins)
{
    spf_sink *sink = start_trace();
    spf_key thread = thread_of(sink, 1, 1);
    emit_span(sink, thread, 0, 10, "outer");
    emit_span(sink, thread, 5, 5, "inner");
    emit_span(sink, thread, 10, 5, "next");
    emit_span(sink, thread, 20, SPF_OPEN, "open");
    spf_trace *trace = finish_trace(sink);
    expect_text(dump_edges(trace, 9),
                "+outer@0 +inner@5 -inner@10 -outer@10 +next@10 -next@15 +open@20 |");
    expect_text(dump_edges(trace, 2),
                "+outer@0 +inner@5 |-inner@10 -outer@10 +next@10 -next@15 +open@20 |");
}

Test(timeline, an_empty_span_stays_inside_the_parent_that_ends_with_it)
{
    spf_sink *sink = start_trace();
    spf_key thread = thread_of(sink, 1, 1);
    spf_record end = {.kind = SPF_RECORD_END, .ts = 10, .subject = thread};
    emit_span(sink, thread, 0, SPF_OPEN, "parent");
    emit_span(sink, thread, 10, SPF_OPEN, "inside");
    spf_emit(sink, end);
    spf_emit(sink, end);
    spf_emit(sink, (spf_record){.kind = SPF_RECORD_INSTANT,
                                .ts = 10,
                                .subject = thread,
                                .name = name_of(sink, "after")});
    expect_text(dump_edges(finish_trace(sink), 9),
                "+parent@0 +inside@10 -inside@10 -parent@10 !after@10 |");
}

typedef struct replay {
    int64_t now;
    uint32_t *depths; /* by track */
    size_t faults;
} replay;

static void replay_edges(replay *state, const spf_stretch *stretch)
{
    for (size_t i = 0; i < stretch->edges.count; i++) {
        const spf_edge *edge = &stretch->edges.items[i];
        uint32_t *depth = &state->depths[edge->span->track];
        *depth -= edge->kind == SPF_EDGE_END;
        state->faults += *depth != edge->span->depth || edge->ts < state->now;
        *depth += edge->kind == SPF_EDGE_BEGIN;
        state->now = edge->ts;
    }
}

Test(timeline, any_cut_gives_every_row_once_and_replays_every_stack)
{
    for (size_t rows = 1; rows < 30; rows += 4) {
        const spf_trace *trace = random_trace(rows, 1000);
        replay state = {.now = INT64_MIN,
                        .depths = calloc(trace->tracks.count, sizeof *state.depths)};
        spf_timeline timeline = {.trace = trace, .rows = rows};
        spf_stretch stretch = {0};
        const spf_row_range *ranges[] = {&stretch.spans, &stretch.counters, &stretch.sched};
        size_t taken[SPF_COUNT(ranges)] = {0};
        for (bool is_last = false; !is_last; replay_edges(&state, &stretch)) {
            is_last = spf_timeline_next(&timeline, &stretch);
            for (size_t i = 0; i < SPF_COUNT(ranges); i++) {
                state.faults += ranges[i]->first != taken[i] || ranges[i]->end > taken[i] + rows;
                taken[i] = ranges[i]->end;
            }
        }
        cr_expect(state.faults == 0, "%zu faults at %zu rows", state.faults, rows);
        cr_expect(taken[0] == trace->spans.count && taken[1] == trace->counters.count &&
                  taken[2] == trace->sched.count);
        free(state.depths);
        spf_stretch_free(&stretch);
        spf_timeline_free(&timeline);
    }
}
