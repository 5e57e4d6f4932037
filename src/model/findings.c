#include "model/findings.h"

#include "base/sort.h"
#include "model/resolve/resolver.h"

spf_findings spf_findings_start(spf_trace *trace)
{
    return (spf_findings){.trace = trace,
                          .spans.store = trace->store,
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

static void sort_by_time(spf_rows *spans)
{
    size_t count = spans->count;
    spf_keyed *keys = calloc(2 * count + 1, sizeof *keys);
    if (!keys) {
        spf_store_fail_memory(spans->store);
        return;
    }
    for (size_t i = 0; i < count; i++)
        keys[i] = (spf_keyed){SPF_ROW(const spf_span, spans, i)->ts, i};
    const spf_keyed *order = spf_sort_keyed(keys, keys + count, count);
    spf_rows sorted = {.store = spans->store};
    spf_span *next;
    for (size_t i = 0; i < count && (next = SPF_APPEND(spf_span, &sorted)); i++)
        *next = *SPF_ROW(const spf_span, spans, order[i].value);
    swap_rows(spans, &sorted);
    spf_rows_free(&sorted);
    free(keys);
}

/* The resolver gives them depths and lanes, while they stand in for the trace's own spans. */
static void arrange(spf_findings *findings)
{
    spf_trace *trace = findings->trace;
    sort_by_time(&findings->spans);
    swap_rows(&trace->spans, &findings->spans);
    spf_resolver resolver = {.trace = trace, .flow_points.store = trace->store};
    spf_nest_spans(&resolver);
    free(resolver.tracks.items);
    swap_rows(&trace->spans, &findings->spans);
}

/* Where a span of the trace goes: after the findings that start before it. */
static uint64_t row_once_joined(const spf_findings *findings, uint64_t row)
{
    int64_t ts = SPF_ROW(const spf_span, &findings->trace->spans, row)->ts;
    return row + spf_first_span_from(&findings->spans, ts);
}

void spf_findings_join_trace(spf_findings *findings)
{
    spf_trace *trace = findings->trace;
    arrange(findings);
    size_t own = trace->spans.count;
    size_t added = findings->spans.count;
    spf_cursor cursor = {.rows = &trace->flows};
    for (spf_flow *flow; (flow = SPF_NEXT(spf_flow, &cursor));) {
        flow->from = row_once_joined(findings, flow->from);
        flow->to = row_once_joined(findings, flow->to);
    }
    for (size_t i = 0; i < added; i++)
        if (!SPF_APPEND(spf_span, &trace->spans))
            return;
    /* From the back, so that no row is written over before it has moved. */
    while (added) {
        const spf_span *finding = SPF_ROW(const spf_span, &findings->spans, added - 1);
        const spf_span *span = own ? SPF_ROW(const spf_span, &trace->spans, own - 1) : NULL;
        bool is_own = span && span->ts > finding->ts;
        *SPF_ROW(spf_span, &trace->spans, own + added - 1) = is_own ? *span : *finding;
        own -= is_own;
        added -= !is_own;
        if (!is_own) {
            trace->start = SPF_MIN(trace->start, finding->ts);
            trace->end = SPF_MAX(trace->end, spf_span_end(finding));
        }
        if ((own + added) % (SPF_SEGMENT_SIZE / sizeof(spf_span)) == 0)
            spf_store_relieve(trace->store);
    }
}

void spf_findings_replace_trace(spf_findings *findings)
{
    spf_trace_empty_tables(findings->trace);
    arrange(findings);
    swap_rows(&findings->trace->spans, &findings->spans);
}
