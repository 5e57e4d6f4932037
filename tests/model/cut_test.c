/* Windows and parts of random traces, against what plain reasoning about the whole gives. */
#include <inttypes.h>

#include "model/splitter.h"
#include "round_trip/made_trace.h"

typedef SPF_ARRAY(const char *) lines;

static int compare_lines(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void expect_same_lines(lines *got, lines *wanted, const char *what)
{
    cr_assert(SPF_PUSH(*got, "~") && SPF_PUSH(*wanted, "~"));
    qsort(got->items, got->count, sizeof *got->items, compare_lines);
    qsort(wanted->items, wanted->count, sizeof *wanted->items, compare_lines);
    for (size_t i = 0; i < SPF_MIN(got->count, wanted->count); i++)
        cr_assert(strcmp(got->items[i], wanted->items[i]) == 0, "%s: got %.200s\nwanted %.200s",
                  what, got->items[i], wanted->items[i]);
    SPF_FREE(*got);
    SPF_FREE(*wanted);
}

static const char *name_in(const spf_trace *trace, spf_name name)
{
    return spf_trace_string(trace, name)->data;
}

static const char *owner_of(const spf_trace *trace, uint32_t index)
{
    const spf_track *track = &trace->tracks.items[index];
    const spf_process *process = &trace->processes.items[track->process];
    const spf_thread *thread = &trace->threads.items[track->thread];
    return format("%" PRId64 "/%" PRId64 " %.20s/%.20s/%.20s/%.20s", process->pid, thread->tid,
                  name_in(trace, process->name), name_in(trace, thread->name),
                  name_in(trace, trace->tracks.items[track->parent].name),
                  name_in(trace, track->name));
}

static bool overlaps(int64_t ts, int64_t dur, int64_t start, int64_t end)
{
    return ts < end && (ts >= start || dur == SPF_OPEN || ts + dur > start);
}

/* NULL if it is not in the window. */
static const char *span_line(const spf_trace *trace, size_t row, int64_t start, int64_t end)
{
    const spf_span *span = SPF_ROW(spf_span, &trace->spans, row);
    if (!overlaps(span->ts, span->dur, start, end))
        return NULL;
    return format("span %" PRId64 " %" PRId64 " %s %.20s", span->ts, span->dur,
                  owner_of(trace, span->track), name_in(trace, span->name));
}

static bool is_replaced_by(const spf_trace *trace, size_t row, int64_t start)
{
    uint32_t track = SPF_ROW(spf_counter, &trace->counters, row)->track;
    spf_cursor cursor = {&trace->counters, row + 1};
    for (spf_counter *later; (later = SPF_NEXT(spf_counter, &cursor)) && later->ts <= start;)
        if (later->track == track)
            return true;
    return false;
}

/* A slice whose end was lost lasts only until the next on its CPU. */
static bool is_over_by(const spf_trace *trace, size_t row, int64_t start)
{
    const spf_sched *slice = SPF_ROW(spf_sched, &trace->sched, row);
    spf_cursor cursor = {&trace->sched, row + 1};
    for (spf_sched *later; (later = SPF_NEXT(spf_sched, &cursor)) && later->ts <= start;)
        if (later->cpu == slice->cpu)
            return slice->ts < start;
    return false;
}

static lines list_spans(const spf_trace *trace, int64_t start, int64_t end)
{
    lines all = {0};
    for (size_t i = 0; i < trace->spans.count; i++) {
        const char *line = span_line(trace, i, start, end);
        cr_assert(!line || SPF_PUSH(all, line));
    }
    return all;
}

static lines list_window(const spf_trace *trace, int64_t start, int64_t end)
{
    lines all = list_spans(trace, start, end);
    for (size_t i = 0; i < trace->flows.count; i++) {
        const spf_flow *flow = SPF_ROW(spf_flow, &trace->flows, i);
        const char *from = span_line(trace, flow->from, start, end);
        const char *to = span_line(trace, flow->to, start, end);
        cr_assert(!from || !to || SPF_PUSH(all, format("flow %s > %s", from, to)));
    }
    for (size_t i = 0; i < trace->counters.count; i++) {
        const spf_counter *row = SPF_ROW(spf_counter, &trace->counters, i);
        if (row->ts < end && (row->ts >= start || !is_replaced_by(trace, i, start)))
            cr_assert(
                SPF_PUSH(all, format("counter %" PRId64 " %" PRId64 " %s", SPF_MAX(row->ts, start),
                                     row->integer, owner_of(trace, row->track))));
    }
    for (size_t i = 0; i < trace->sched.count; i++) {
        const spf_sched *row = SPF_ROW(spf_sched, &trace->sched, i);
        const spf_thread *thread = &trace->threads.items[row->thread];
        if (overlaps(row->ts, row->dur, start, end) && !is_over_by(trace, i, start))
            cr_assert(SPF_PUSH(all, format("sched %" PRId64 " %" PRId64 " %d %" PRId64, row->ts,
                                           row->dur, row->cpu, thread->tid)));
    }
    return all;
}

static void expect_window(const spf_trace *cut, const spf_trace *whole, int64_t start, int64_t end,
                          uint64_t seed)
{
    lines got = list_window(cut, INT64_MIN, INT64_MAX);
    lines wanted = list_window(whole, start, end);
    expect_same_lines(&got, &wanted, format("seed %" PRIu64 " from %" PRId64, seed, start));
}

static void expect_same_spans_in_file(const spf_writer *writer, spf_trace *cut, const char *what)
{
    lines got = list_spans(load_file(write_with(writer, cut, 1)), INT64_MIN, INT64_MAX);
    lines wanted = list_spans(cut, INT64_MIN, INT64_MAX);
    expect_same_lines(&got, &wanted, what);
}

Test(cut, a_window_holds_what_the_whole_has_there_and_opens_alone)
{
    for (uint64_t seed = 1; seed <= 12; seed++) {
        uint64_t state = seed;
        const spf_writer *writer = seed % 2 ? &spf_perfetto_writer : &spf_chrome_writer;
        const char *path = write_with(writer, random_trace(seed, 400), 1);
        const spf_trace *whole = load_file(path);
        uint64_t length = (uint64_t)(whole->end - whole->start);
        spf_filter filter = {.start_ns = (int64_t)random_below(&state, length), .has_end = true};
        filter.end_ns = filter.start_ns + 1 + (int64_t)random_below(&state, length / 4);
        spf_trace *cut =
            load_files(&path, 1, &(spf_load_options){.needs = SPF_NEED_ALL, .filter = filter});
        expect_window(cut, whole, whole->start + filter.start_ns, whole->start + filter.end_ns,
                      seed);
        expect_same_spans_in_file(writer, cut, format("seed %" PRIu64, seed));
    }
}

Test(cut, each_part_is_a_window_whatever_ends_were_tried)
{
    for (uint64_t seed = 1; seed <= 12; seed++) {
        uint64_t state = seed;
        spf_trace *whole = random_trace(seed, 300);
        spf_splitter splitter;
        spf_error error;
        cr_assert_eq(spf_splitter_start(&splitter, whole, true, &error), SPF_OK);
        size_t parts = 0;
        for (int64_t start = INT64_MIN, end = 0; end != INT64_MAX; start = end, parts++) {
            if (parts)
                cr_assert_eq(spf_splitter_advance(&splitter, start, &error), SPF_OK);
            size_t done = spf_splitter_rows_before(&splitter, start);
            for (int tries = 0; tries < 3; tries++) {
                end = spf_splitter_time_of_row(&splitter, done + random_below(&state, 80));
                end = SPF_MAX(end, spf_splitter_next_time(&splitter, start) + 1);
                cr_assert_eq(spf_splitter_fill(&splitter, end, &error), SPF_OK);
            }
            expect_window(splitter.part, whole, start, end, seed);
            if (parts == 2)
                expect_same_spans_in_file(seed % 2 ? &spf_perfetto_writer : &spf_chrome_writer,
                                          splitter.part, format("seed %" PRIu64, seed));
        }
        cr_expect_gt(parts, 2);
        spf_splitter_free(&splitter);
    }
}
