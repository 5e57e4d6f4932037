/* The promises of model/trace.h. */
#include <stdio.h>

#include "base/utf8.h"
#include "fuzz/checks.h"

void fuzz_fail(const char *promise, const char *detail)
{
    fprintf(stderr, "broken promise: %s (%s)\n", promise, detail);
    abort();
}

bool check_status(spf_status status, const spf_error *error)
{
    if (status == SPF_OK)
        return true;
    REQUIRE_THAT(status == SPF_ERR_FORMAT || status == SPF_ERR_LIMIT || status == SPF_ERR_USAGE,
                 error->message);
    REQUIRE_THAT(error->code == status && *error->message, error->message);
    return false;
}

static void check_name(const spf_trace *trace, spf_name name)
{
    spf_text text = spf_trace_text(trace, name);
    REQUIRE(spf_utf8_valid_length(text) == text.length);
}

static void check_owners(const spf_trace *trace)
{
    for (size_t i = 1; i < trace->processes.count; i++)
        check_name(trace, trace->processes.items[i].name);
    for (size_t i = 1; i < trace->threads.count; i++) {
        const spf_thread *thread = &trace->threads.items[i];
        REQUIRE(thread->process < trace->processes.count && thread->track < trace->tracks.count);
        check_name(trace, thread->name);
    }
    for (size_t i = 1; i < trace->tracks.count; i++) {
        const spf_track *track = &trace->tracks.items[i];
        REQUIRE(track->process < trace->processes.count && track->thread < trace->threads.count);
        REQUIRE(track->parent < i && track->first_lane <= i);
        check_name(trace, track->name);
    }
}

/* `outer` leads from a row (from 1) to the one around it; `top` from a track to its last. */
static void check_nesting(const spf_trace *trace, size_t row, size_t *top, size_t *outer)
{
    const spf_span *span = SPF_ROW(spf_span, &trace->spans, row);
    size_t around = top[span->track];
    for (; around; around = outer[around]) {
        const spf_span *earlier = SPF_ROW(spf_span, &trace->spans, around - 1);
        if (spf_span_encloses(earlier, span))
            break;
        REQUIRE(spf_span_end(earlier) <= span->ts);
    }
    outer[row + 1] = around;
    top[span->track] = row + 1;
}

static void check_spans(const spf_trace *trace)
{
    size_t *top = calloc(trace->tracks.count, sizeof *top);
    size_t *outer = calloc(trace->spans.count + 1, sizeof *outer);
    for (size_t i = 0; i < trace->spans.count; i++) {
        const spf_span *span = SPF_ROW(spf_span, &trace->spans, i);
        REQUIRE(span->track && span->track < trace->tracks.count);
        REQUIRE(trace->tracks.items[span->track].kind != SPF_TRACK_COUNTER);
        REQUIRE(span->dur == SPF_OPEN || (span->self >= 0 && span->self <= span->dur));
        check_name(trace, span->name);
        check_name(trace, span->category);
        check_nesting(trace, i, top, outer);
    }
    free(top);
    free(outer);
}

#define CHECK_ROWS(type, table, condition)                                     \
    do {                                                                       \
        int64_t last = INT64_MIN;                                              \
        spf_cursor cursor = {.rows = &(table)};                                \
        for (const type *row; (row = SPF_NEXT(type, &cursor)); last = row->ts) \
            REQUIRE_THAT(row->ts >= last && (condition), #table);              \
    } while (0)

void check_model(const spf_trace *trace)
{
    size_t threads = trace->threads.count;
    REQUIRE(trace->start <= trace->end);
    check_owners(trace);
    check_spans(trace);
    CHECK_ROWS(spf_span, trace->spans, row->dur >= SPF_OPEN);
    CHECK_ROWS(spf_counter, trace->counters,
               row->track < trace->tracks.count &&
                   trace->tracks.items[row->track].kind == SPF_TRACK_COUNTER);
    CHECK_ROWS(spf_sched, trace->sched,
               row->dur >= SPF_OPEN && row->thread < threads && row->cpu < trace->cpu_count);
    CHECK_ROWS(spf_wakeup, trace->wakeups, row->thread < threads && row->waker < threads);
    CHECK_ROWS(spf_state, trace->states, row->dur >= SPF_OPEN && row->thread < threads);
    CHECK_ROWS(spf_event, trace->events, row->thread < threads);
    for (size_t i = 0; i < trace->flows.count; i++) {
        const spf_flow *flow = SPF_ROW(spf_flow, &trace->flows, i);
        REQUIRE(flow->from < trace->spans.count && flow->to < trace->spans.count);
    }
}
