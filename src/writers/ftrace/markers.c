#include "writers/ftrace/markers.h"

#include "writers/ftrace/binder.h"
#include "writers/ftrace/kernel_lines.h"
#include "writers/losses.h"

static const spf_diagnostic_kind track_flattened = {
    "ftrace_track_flattened", SPF_WARNING,
    "A marker places a track by process and name alone, so a track lost its thread, CPU, parent or "
    "unit. Perfetto and Chrome JSON outputs keep them."};

/* By process; 0 where it has none. */
static uint32_t *find_main_threads(const spf_trace *trace)
{
    uint32_t *mains = calloc(trace->processes.count, sizeof *mains);
    for (uint32_t i = 1; mains && i < trace->threads.count; i++) {
        const spf_thread *thread = &trace->threads.items[i];
        if (spf_is_main_thread(trace, thread))
            mains[thread->process] = i;
    }
    return mains;
}

static spf_marker_form first_form(const spf_track *track, size_t index)
{
    if (track->kind == SPF_TRACK_COUNTER)
        return spf_ftrace_is_kernel_counter(track) ? SPF_MARK_KERNEL_COUNTER : SPF_MARK_COUNTER;
    if (track->kind == SPF_TRACK_THREAD && track->first_lane == index)
        return SPF_MARK_THREAD;
    return SPF_MARK_ASYNC;
}

/* The lanes of a track stay together only if they all have one form. */
static void choose_async_forms(const spf_trace *trace, spf_marker_track *plans)
{
    spf_cursor cursor = {.rows = &trace->spans};
    for (const spf_span *span; (span = SPF_NEXT(const spf_span, &cursor));) {
        const spf_track *track = &trace->tracks.items[span->track];
        if (plans[span->track].form == SPF_MARK_THREAD ||
            (span->name == track->name && !span->depth && !(span->flags & SPF_SPAN_INSTANT)))
            continue;
        plans[span->track].form = SPF_MARK_NAMED_TRACK;
        if (plans[track->first_lane].form == SPF_MARK_ASYNC)
            plans[track->first_lane].form = SPF_MARK_NAMED_TRACK;
    }
    for (size_t i = 1; i < trace->tracks.count; i++)
        if (plans[SPF_AT(trace->tracks, i)->first_lane].form == SPF_MARK_NAMED_TRACK)
            plans[i].form = SPF_MARK_NAMED_TRACK;
}

spf_marker_track *spf_plan_markers(spf_trace *trace, const spf_export_ids *ids)
{
    uint32_t *mains = find_main_threads(trace);
    spf_marker_track *plans =
        mains ? spf_store_allocate(trace->store, trace->tracks.count, sizeof *plans) : NULL;
    uint64_t flattened = 0;
    for (size_t i = 1; plans && i < trace->tracks.count; i++) {
        const spf_track *track = SPF_AT(trace->tracks, i);
        plans[i] = (spf_marker_track){
            .pid = track->process ? ids->pids[track->process] : 0,
            .writer = track->thread ? track->thread : mains[track->process],
            .name = track->name ? track->name : trace->threads.items[track->thread].name,
            .form = first_form(track, i),
        };
        if (plans[i].form != SPF_MARK_THREAD && plans[i].form != SPF_MARK_KERNEL_COUNTER)
            flattened += track->thread || track->parent || track->unit || track->cpu != SPF_NO_CPU;
    }
    free(mains);
    if (plans)
        choose_async_forms(trace, plans);
    spf_report_loss(trace, &track_flattened, flattened);
    return plans;
}

static inline char *put_start(char *at, char letter, int64_t pid)
{
    at = spf_put_text(at, SPF_TEXT("tracing_mark_write: "));
    *at++ = letter;
    *at++ = '|';
    return spf_put_int(at, pid);
}

/* A marker with an empty name is refused, so it gets the one that readers give an empty B. */
static inline char *put_name(spf_ftrace_pen *pen, char *at, const spf_string *name,
                             spf_ftrace_place place)
{
    *at++ = '|';
    char *end = spf_ftrace_put_name(pen, at, name, place);
    if (spf_trim_end(spf_text_between(at, end)).length)
        return end;
    return spf_put_text(at, SPF_TEXT("[empty slice name]"));
}

static char *put_thread_edge(spf_ftrace_pen *pen, char *at, const spf_marker_track *track,
                             const spf_edge *edge, const spf_string *name)
{
    if (edge->kind == SPF_EDGE_END)
        return put_start(at, 'E', track->pid);
    if (edge->kind == SPF_EDGE_BEGIN)
        return put_name(pen, put_start(at, 'B', track->pid), name, SPF_IN_PAYLOAD);
    return put_name(pen, put_start(at, 'I', track->pid), name, SPF_IN_MARKER_FIELD);
}

/* The spans of a lane nest, so its index serves them all as a cookie. */
static char *put_track_edge(spf_ftrace_pen *pen, char *at, const spf_marker_track *track,
                            const spf_edge *edge, const spf_string *name)
{
    bool is_async = track->form == SPF_MARK_ASYNC;
    const char *letters = is_async ? "SF" : "GHN";
    at = put_start(at, letters[edge->kind], track->pid);
    const spf_string *track_name = spf_trace_string(pen->style->trace, track->name);
    at = put_name(pen, at, is_async ? name : track_name, SPF_IN_MARKER_FIELD);
    if (!is_async && edge->kind != SPF_EDGE_END)
        at = put_name(pen, at, name, SPF_IN_MARKER_FIELD);
    if (edge->kind == SPF_EDGE_INSTANT)
        return at;
    *at++ = '|';
    return spf_put_uint(at, edge->span->track);
}

static bool is_kernel_work(const spf_trace *trace, const spf_edge *edge)
{
    const spf_span *span = edge->span;
    return span->category && span->name && edge->kind != SPF_EDGE_INSTANT &&
           spf_text_equals(spf_trace_text(trace, span->category), SPF_TEXT("workqueue"));
}

static char *put_work_edge(spf_ftrace_pen *pen, char *at, const spf_edge *edge,
                           const spf_string *name)
{
    if (edge->kind == SPF_EDGE_END)
        return spf_put_text(at, SPF_TEXT("workqueue_execute_end: work struct 0"));
    at = spf_put_text(at, SPF_TEXT("workqueue_execute_start: work struct 0: function "));
    return spf_ftrace_put_name(pen, at, name, SPF_IN_WORD);
}

static inline void add_edge(spf_ftrace_pen *pen, const spf_marker_track *track,
                            const spf_edge *edge)
{
    const spf_trace *trace = pen->style->trace;
    const spf_span *span = edge->span;
    const spf_string *name = spf_trace_string(trace, span->name);
    size_t text_length = (size_t)name->length + spf_trace_string(trace, track->name)->length;
    char *at = spf_ftrace_begin_line(pen, edge->ts, track->writer, 0, text_length);
    if (!at)
        return;
    bool is_work = track->form == SPF_MARK_THREAD && is_kernel_work(trace, edge);
    if (edge->kind != SPF_EDGE_END) {
        pen->losses[SPF_LOST_ARGS] += span->args != NULL;
        pen->losses[SPF_LOST_CATEGORY] += span->category && !is_work;
    }
    if (is_work)
        at = put_work_edge(pen, at, edge, name);
    else if (track->form == SPF_MARK_THREAD)
        at = put_thread_edge(pen, at, track, edge, name);
    else
        at = put_track_edge(pen, at, track, edge, name);
    spf_ftrace_end_line(pen, at);
}

void spf_ftrace_add_edge(spf_ftrace_pen *pen, const spf_marker_track *track, const spf_edge *edge)
{
    if (edge->span->category && spf_ftrace_add_binder_edge(pen, track->writer, edge))
        return;
    spf_edge written = *edge;
    /* An N has no cookie, so it cannot be inside a span. */
    if (edge->kind == SPF_EDGE_INSTANT && track->form != SPF_MARK_THREAD && edge->span->depth) {
        written.kind = SPF_EDGE_BEGIN;
        add_edge(pen, track, &written);
        written.kind = SPF_EDGE_END;
    }
    add_edge(pen, track, &written);
}

void spf_ftrace_add_counter(spf_ftrace_pen *pen, const spf_marker_track *track,
                            const spf_counter *sample)
{
    const spf_string *name = spf_trace_string(pen->style->trace, track->name);
    int64_t value;
    if (!spf_ftrace_whole_value(pen, sample, &value))
        return;
    char *at = spf_ftrace_begin_line(pen, sample->ts, track->writer, 0, name->length);
    if (!at)
        return;
    at = put_name(pen, put_start(at, 'C', track->pid), name, SPF_IN_MARKER_FIELD);
    *at++ = '|';
    spf_ftrace_end_line(pen, spf_put_int(at, value));
}
