#include "model/sink.h"
#include "support/kept.h"
#include "support/support.h"

/* Records are put on one thread, and named by a letter. */
typedef struct step {
    int64_t ts;
    int64_t value;
    spf_record_kind kind;
    char name;
    uint8_t flags;
} step;

static void release_trace(void *trace)
{
    spf_trace_free(trace);
}

static const spf_trace *resolve(const step *steps, size_t count)
{
    spf_load_options options = {.needs = SPF_NEED_ALL};
    spf_ingest ingest;
    spf_source *source = NULL;
    spf_trace *trace = NULL;
    spf_error error;
    cr_assert(spf_ingest_start(&ingest, &options, &error) == SPF_OK &&
              spf_ingest_add_source(&ingest, "steps", "test", 0, &source, &error) == SPF_OK);
    spf_sink *sink = spf_sink_create(&ingest, source);
    for (size_t i = 0; i < count; i++)
        spf_emit(sink, (spf_record){
                           .kind = steps[i].kind,
                           .ts = steps[i].ts,
                           .value = steps[i].value,
                           .flags = steps[i].flags,
                           .name = spf_sink_name(sink, (spf_text){&steps[i].name, !!steps[i].name}),
                           .subject = spf_thread_key(sink, 1, 1, 0, 0)});
    spf_sink_commit(sink, 0);
    spf_sink_destroy(sink);
    cr_assert_eq(spf_ingest_finish(&ingest, &trace, &error), SPF_OK);
    spf_ingest_free(&ingest);
    return keep_until_exit(trace, release_trace);
}

#define RESOLVE(...) resolve((step[]){__VA_ARGS__}, SPF_COUNT(((step[]){__VA_ARGS__})))
#define WHOLE(name, ts, dur) ((step){ts, dur, SPF_RECORD_COMPLETE, name, 0})
#define BEGIN(name, ts) ((step){ts, 0, SPF_RECORD_BEGIN, name, 0})
#define END(name, ts) ((step){ts, 0, SPF_RECORD_END, name, 0})
#define FLOW(ts, id, flags) ((step){ts, id, SPF_RECORD_FLOW, 0, flags})

Test(nesting, the_longer_of_two_that_start_together_is_the_parent)
{
    expect_text(dump_spans(RESOLVE(WHOLE('c', 0, 2), BEGIN('b', 0), END(0, 5), WHOLE('a', 0, 9))),
                "0 9 4 d0 1/1 a\n0 5 3 d1 1/1 b\n0 2 2 d2 1/1 c\n");
}

Test(nesting, spans_that_cross_are_all_kept)
{
    const spf_trace *trace = RESOLVE(WHOLE('a', 0, 10), WHOLE('b', 5, 10), WHOLE('c', 10, 1));
    expect_text(dump_spans(trace), "0 10 10 d0 1/1 a\n5 10 10 d0 1/1 b\n10 1 1 d0 1/1 c\n");
    uint32_t lane = SPF_ROW(spf_span, &trace->spans, 1)->track;
    cr_expect(lane != trace->threads.items[1].track &&
              trace->tracks.items[lane].first_lane == trace->threads.items[1].track);
}

Test(nesting, a_named_end_closes_its_own_begin)
{
    expect_text(
        dump_spans(RESOLVE(BEGIN('a', 0), BEGIN('b', 2), END('x', 3), END('a', 4), END('b', 7))),
        "0 4 4 d0 1/1 a\n2 5 5 d0 1/1 b\n");
}

Test(nesting, times_out_of_range_are_damage)
{
    const spf_trace *trace =
        RESOLVE(WHOLE('a', 0, -1), WHOLE('b', INT64_MAX, 1), WHOLE('c', -5, 1));
    expect_text(dump_spans(trace), "-5 1 1 d0 1/1 c\n");
    cr_expect_eq(diagnostic_count(trace, "time_out_of_range"), 2);
}

Test(nesting, arrows_follow_their_spans_when_ties_are_reordered)
{
    expect_text(dump_flows(RESOLVE(WHOLE('c', 0, 2), FLOW(0, 7, SPF_FLOW_OUT), WHOLE('a', 0, 9),
                                   WHOLE('s', 10, 1), FLOW(10, 7, SPF_FLOW_IN | SPF_FLOW_OUT),
                                   WHOLE('e', 20, 1), FLOW(20, 7, SPF_FLOW_IN), WHOLE('x', 30, 1),
                                   FLOW(30, 7, SPF_FLOW_IN))),
                "c@0 -> s@10\ns@10 -> e@20\n");
}

Test(nesting, arrows_bind_by_time_or_point_backwards)
{
    expect_text(dump_flows(RESOLVE(WHOLE('a', 0, 9), WHOLE('b', 1, 2),
                                   FLOW(5, 1, SPF_FLOW_OUT | SPF_BIND_ENCLOSING),
                                   FLOW(12, 1, SPF_FLOW_IN | SPF_BIND_NEXT), WHOLE('n', 15, 1),
                                   FLOW(15, 2, SPF_FLOW_IN | SPF_FLOW_PAIR), WHOLE('p', 20, 1),
                                   FLOW(20, 2, SPF_FLOW_OUT | SPF_FLOW_PAIR))),
                "a@0 -> n@15\np@20 -> n@15\n");
}

Test(nesting, a_start_with_no_span_ends_an_older_chain_of_its_id)
{
    const uint8_t start = SPF_FLOW_OUT | SPF_BIND_ENCLOSING;
    expect_text(dump_flows(RESOLVE(WHOLE('a', 0, 2), FLOW(1, 7, start), FLOW(5, 7, start),
                                   WHOLE('b', 8, 2), FLOW(8, 7, SPF_FLOW_IN))),
                "");
}

/* Checks one span against every other of its lane, from times alone. */
static bool is_consistent(const spf_trace *trace, size_t index)
{
    const spf_span *span = SPF_ROW(spf_span, &trace->spans, index);
    unsigned ancestors = 0;
    int64_t self = span->dur;
    for (size_t i = 0; i < trace->spans.count; i++) {
        const spf_span *other = SPF_ROW(spf_span, &trace->spans, i);
        const spf_span *earlier = i < index ? other : span;
        const spf_span *later = i < index ? span : other;
        if (i == index || other->track != span->track || later->ts >= spf_span_end(earlier))
            continue;
        if (earlier->ts > later->ts || spf_span_end(later) > spf_span_end(earlier))
            return false;
        ancestors += i < index;
        self -= i > index && other->depth == span->depth + 1 ? other->dur : 0;
    }
    return span->depth == ancestors && span->self == self && self >= 0;
}

Test(nesting, random_spans_end_up_on_lanes_that_nest)
{
    enum {
        COUNT = 120
    };
    for (uint64_t round = 0; round < 40; round++) {
        uint64_t seed = round;
        step steps[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            steps[i] = WHOLE('a', (int64_t)random_below(&seed, 10 + round * 5),
                             1 + (int64_t)random_below(&seed, 30));
        const spf_trace *trace = resolve(steps, COUNT);
        size_t consistent = 0;
        for (size_t i = 0; i < trace->spans.count; i++)
            consistent += is_consistent(trace, i);
        cr_assert_eq(consistent, COUNT, "seed %d", (int)round);
    }
}
