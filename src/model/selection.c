#include "model/selection.h"

#include "model/uncertain.h"

static spf_status compile(const char *source, const char *origin, spf_pattern **pattern,
                          spf_error *error)
{
    return source ? spf_pattern_compile(spf_text_of(source), origin, pattern, error) : SPF_OK;
}

static bool matches(const spf_selection *selection, spf_pattern *pattern, spf_name name)
{
    return !pattern || spf_pattern_matches(pattern, spf_trace_text(selection->trace, name));
}

static bool has_pid(const spf_filter *filter, int64_t pid)
{
    for (size_t i = 0; i < filter->pid_count; i++)
        if (filter->pids[i] == pid)
            return true;
    return filter->pid_count == 0;
}

static void pick(spf_selection *selection, const spf_filter *filter)
{
    const spf_trace *trace = selection->trace;
    selection->processes[0] = !filter->pid_count && !filter->process;
    for (size_t i = 1; i < trace->processes.count; i++) {
        const spf_process *process = SPF_AT(trace->processes, i);
        selection->processes[i] = has_pid(filter, process->pid) &&
                                  matches(selection, selection->process_pattern, process->name);
    }
    selection->threads[0] = selection->processes[0] && !filter->thread;
    for (size_t i = 1; i < trace->threads.count; i++) {
        const spf_thread *thread = SPF_AT(trace->threads, i);
        /* Where no process is known, a thread can still be asked for by its own id. */
        bool is_own_process = !thread->process && !filter->process && has_pid(filter, thread->tid);
        selection->threads[i] = (selection->processes[thread->process] || is_own_process) &&
                                matches(selection, selection->thread_pattern, thread->name);
    }
    /* A process is wanted for a thread's sake only if it has such a thread. */
    if (filter->thread) {
        memset(selection->processes, 0, trace->processes.count * sizeof(bool));
        for (size_t i = 1; i < trace->threads.count; i++)
            selection->processes[SPF_AT(trace->threads, i)->process] |= selection->threads[i];
    }
    for (size_t i = 0; i < trace->tracks.count; i++) {
        const spf_track *track = SPF_AT(trace->tracks, i);
        selection->tracks[i] = track->thread
                                   ? selection->threads[track->thread]
                                   : selection->processes[track->process] && !filter->thread;
    }
}

/* A flag, as clipping hides how long a span was. With no known end it may last to the capture's. */
static void flag_short_spans(const spf_trace *trace, int64_t least)
{
    spf_cursor cursor = {.rows = &trace->spans};
    for (spf_span *span; least && (span = SPF_NEXT(spf_span, &cursor));) {
        bool has_end = span->dur != SPF_OPEN && !spf_span_has_lost_end(span);
        if ((has_end ? span->dur : trace->end - span->ts) < least)
            span->flags |= SPF_SPAN_TOO_SHORT;
    }
}

spf_status spf_selection_start(spf_selection *selection, const spf_trace *trace,
                               const spf_load_options *options, spf_error *error)
{
    const spf_filter *filter = &options->filter;
    *selection = (spf_selection){.trace = trace};
    SPF_TRY(compile(filter->process, "the process filter", &selection->process_pattern, error));
    SPF_TRY(compile(filter->thread, "the thread filter", &selection->thread_pattern, error));
    SPF_TRY(compile(filter->name, "the name filter", &selection->name_pattern, error));
    SPF_TRY(compile(options->category, "the category filter", &selection->category_pattern, error));
    if (!trace)
        return SPF_OK;
    spf_store *store = trace->store;
    size_t strings = trace->strings->count;
    selection->processes = SPF_ALLOCATE(bool, store, trace->processes.count);
    selection->threads = SPF_ALLOCATE(bool, store, trace->threads.count);
    selection->tracks = SPF_ALLOCATE(bool, store, trace->tracks.count);
    selection->names = SPF_ALLOCATE(uint8_t, store, filter->name ? strings : 1);
    selection->categories = SPF_ALLOCATE(uint8_t, store, options->category ? strings : 1);
    if (!selection->processes || !selection->threads || !selection->tracks || !selection->names ||
        !selection->categories)
        return spf_fail_memory(error);
    pick(selection, filter);
    flag_short_spans(trace, options->min_duration_ns);
    return SPF_OK;
}

bool spf_selection_has_name(spf_selection *selection, spf_name name)
{
    spf_pattern *pattern = selection->name_pattern;
    if (pattern && !selection->names[name])
        selection->names[name] = 1 + matches(selection, pattern, name);
    return !pattern || selection->names[name] > 1;
}

/* Chrome gives a span several categories as "a,b", so ^a$ is tried on each as well. */
static bool has_category(spf_selection *selection, spf_name category)
{
    spf_pattern *pattern = selection->category_pattern;
    if (!pattern || selection->categories[category])
        return !pattern || selection->categories[category] > 1;
    spf_text rest = spf_trace_text(selection->trace, category);
    bool is_found = spf_pattern_matches(pattern, rest);
    while (!is_found && rest.length)
        is_found = spf_pattern_matches(pattern, spf_take_until(&rest, ','));
    selection->categories[category] = 1 + is_found;
    return is_found;
}

bool spf_selection_has_span(spf_selection *selection, const spf_span *span)
{
    return selection->tracks[span->track] && !(span->flags & SPF_SPAN_TOO_SHORT) &&
           spf_selection_has_name(selection, span->name) && has_category(selection, span->category);
}

spf_status spf_selection_status(const spf_selection *selection, spf_error *error)
{
    SPF_TRY(spf_pattern_status(selection->process_pattern, error));
    SPF_TRY(spf_pattern_status(selection->thread_pattern, error));
    SPF_TRY(spf_pattern_status(selection->category_pattern, error));
    return spf_pattern_status(selection->name_pattern, error);
}

void spf_selection_free(spf_selection *selection)
{
    spf_pattern_free(selection->process_pattern);
    spf_pattern_free(selection->thread_pattern);
    spf_pattern_free(selection->name_pattern);
    spf_pattern_free(selection->category_pattern);
    void *blocks[] = {selection->processes, selection->threads, selection->tracks, selection->names,
                      selection->categories};
    for (size_t i = 0; selection->trace && i < SPF_COUNT(blocks); i++)
        spf_store_free(selection->trace->store, blocks[i]);
}
