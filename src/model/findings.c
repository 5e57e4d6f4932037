#include "model/findings.h"
#include "base/stored_sort.h"

#include "base/sort.h"
#include "model/resolve/resolver.h"

spf_findings spf_findings_start(spf_trace *trace)
{
    return (spf_findings){.trace = trace,
                          .spans.store = trace->store,
                          .tracks.store = trace->store,
                          .args.arena.store = trace->store,
                          .category = spf_intern(&trace->names, SPF_TEXT("spanfold"))};
}

void spf_findings_free(spf_findings *findings)
{
    spf_rows_free(&findings->spans);
    spf_buffer_free(&findings->args.pending);
    spf_buffer_free(&findings->text);
    spf_map_free(&findings->tracks);
}

spf_name spf_findings_take_text(spf_findings *findings)
{
    if (findings->text.failed)
        spf_store_fail_memory(findings->trace->store);
    spf_name name = spf_intern(&findings->trace->names, spf_buffer_text(&findings->text));
    findings->text.length = 0;
    return name;
}

uint32_t spf_findings_track(spf_findings *findings, uint32_t process, spf_text title)
{
    if (!spf_names_findings(title))
        spf_buffer_add(&findings->text, SPF_TEXT(SPF_FINDINGS_PREFIX));
    spf_buffer_add(&findings->text, title);
    spf_name name = spf_findings_take_text(findings);
    uint32_t track = (uint32_t)spf_map_get(&findings->tracks, process, name);
    if (track)
        return track;
    track = spf_trace_add_track(findings->trace, (spf_track){.name = name,
                                                             .label = name,
                                                             .process = process,
                                                             .cpu = SPF_NO_CPU,
                                                             .kind = SPF_TRACK_NAMED});
    if (track && !spf_map_set(&findings->tracks, process, name, track))
        spf_store_fail_memory(findings->trace->store);
    return track;
}

void spf_findings_add(spf_findings *findings, uint32_t track, spf_name name, int64_t ts,
                      int64_t dur)
{
    spf_span *span = SPF_APPEND(spf_span, &findings->spans);
    if (span)
        *span = (spf_span){.ts = ts,
                           .dur = dur,
                           .args = spf_args_finish(&findings->args),
                           .track = track,
                           .name = name,
                           .category = findings->category,
                           .flags = dur ? 0 : SPF_SPAN_INSTANT};
}

static void swap_rows(spf_rows *a, spf_rows *b)
{
    spf_rows kept = *a;
    *a = *b;
    *b = kept;
}

/* Both are in time order, and at one time the added rows go last. */
static void merge_into(spf_rows *spans, const spf_rows *added)
{
    size_t own = spans->count;
    size_t left = added->count;
    for (size_t i = 0; i < left; i++)
        if (!SPF_APPEND(spf_span, spans))
            return;
    /* From the back, so that no row is written over before it has moved. */
    while (left) {
        const spf_span *extra = SPF_ROW(const spf_span, added, left - 1);
        const spf_span *span = own ? SPF_ROW(const spf_span, spans, own - 1) : NULL;
        bool is_own = span && span->ts > extra->ts;
        *SPF_ROW(spf_span, spans, own + left - 1) = is_own ? *span : *extra;
        own -= is_own;
        left -= !is_own;
    }
}

static int64_t start_of(const spf_rows *spans, size_t row)
{
    return SPF_ROW(const spf_span, spans, row)->ts;
}

/* Most findings come first and in order, so only the rest are sorted. */
static void sort_by_time(spf_rows *spans)
{
    size_t first = SPF_MIN(spans->count, 1);
    while (first < spans->count && start_of(spans, first - 1) <= start_of(spans, first))
        first++;
    size_t count = spans->count - first;
    spf_keyed *keys = SPF_ALLOCATE(spf_keyed, spans->store, count);
    for (size_t i = 0; keys && i < count; i++)
        keys[i] = (spf_keyed){start_of(spans, first + i), first + i};
    if (!keys || !spf_sort_stored(spans->store, keys, count, SPF_BY_KEY)) {
        spf_store_free(spans->store, keys);
        spf_store_fail_memory(spans->store);
        return;
    }
    spf_rows rest = {.store = spans->store};
    spf_span *next;
    for (size_t i = 0; i < count && (next = SPF_APPEND(spf_span, &rest)); i++)
        *next = *SPF_ROW(const spf_span, spans, keys[i].value);
    spf_rows_truncate(spans, first, sizeof(spf_span));
    merge_into(spans, &rest);
    spf_rows_free(&rest);
    spf_store_free(spans->store, keys);
}

/* The resolver gives them depths and lanes, while they stand in for the trace's own spans. */
static void arrange(spf_findings *findings)
{
    spf_trace *trace = findings->trace;
    sort_by_time(&findings->spans);
    swap_rows(&trace->spans, &findings->spans);
    spf_resolver resolver = {.trace = trace};
    spf_nest_spans(&resolver);
    spf_free_tracks(&resolver);
    swap_rows(&trace->spans, &findings->spans);
}

/* Where a span of the trace goes: after the findings that start before it. */
static uint64_t row_once_joined(const spf_findings *findings, uint64_t row)
{
    return row + spf_first_span_from(&findings->spans, start_of(&findings->trace->spans, row));
}

void spf_findings_join_trace(spf_findings *findings)
{
    spf_trace *trace = findings->trace;
    arrange(findings);
    spf_cursor flows = {.rows = &trace->flows};
    for (spf_flow *flow; (flow = SPF_NEXT(spf_flow, &flows));) {
        flow->from = row_once_joined(findings, flow->from);
        flow->to = row_once_joined(findings, flow->to);
    }
    spf_cursor added = {.rows = &findings->spans};
    for (const spf_span *span; (span = SPF_NEXT(const spf_span, &added));) {
        trace->start = SPF_MIN(trace->start, span->ts);
        trace->end = SPF_MAX(trace->end, spf_span_end(span));
    }
    merge_into(&trace->spans, &findings->spans);
}

void spf_findings_replace_trace(spf_findings *findings)
{
    spf_trace_empty_tables(findings->trace);
    arrange(findings);
    swap_rows(&findings->trace->spans, &findings->spans);
}
