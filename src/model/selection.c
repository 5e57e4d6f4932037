#include "model/selection.h"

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
        const spf_process *process = &trace->processes.items[i];
        selection->processes[i] = has_pid(filter, process->pid) &&
                                  matches(selection, selection->process_pattern, process->name);
    }
    selection->threads[0] = selection->processes[0] && !filter->thread;
    for (size_t i = 1; i < trace->threads.count; i++) {
        const spf_thread *thread = &trace->threads.items[i];
        /* Where no process is known, a thread can still be asked for by its own id. */
        bool is_own_process = !thread->process && !filter->process && has_pid(filter, thread->tid);
        selection->threads[i] = (selection->processes[thread->process] || is_own_process) &&
                                matches(selection, selection->thread_pattern, thread->name);
    }
    /* A process is wanted for a thread's sake only if it has such a thread. */
    if (filter->thread) {
        memset(selection->processes, 0, trace->processes.count * sizeof(bool));
        for (size_t i = 1; i < trace->threads.count; i++)
            selection->processes[trace->threads.items[i].process] |= selection->threads[i];
    }
    for (size_t i = 0; i < trace->tracks.count; i++) {
        const spf_track *track = &trace->tracks.items[i];
        selection->tracks[i] = track->thread
                                   ? selection->threads[track->thread]
                                   : selection->processes[track->process] && !filter->thread;
    }
}

spf_status spf_selection_start(spf_selection *selection, const spf_trace *trace,
                               const spf_filter *filter, spf_error *error)
{
    *selection = (spf_selection){.trace = trace};
    SPF_TRY(compile(filter->process, "the process filter", &selection->process_pattern, error));
    SPF_TRY(compile(filter->thread, "the thread filter", &selection->thread_pattern, error));
    SPF_TRY(compile(filter->name, "the name filter", &selection->name_pattern, error));
    if (!trace)
        return SPF_OK;
    selection->processes = calloc(trace->processes.count, sizeof(bool));
    selection->threads = calloc(trace->threads.count, sizeof(bool));
    selection->tracks = calloc(trace->tracks.count, sizeof(bool));
    selection->names = calloc(trace->strings->count, 1);
    if (!selection->processes || !selection->threads || !selection->tracks || !selection->names)
        return spf_fail_memory(error);
    pick(selection, filter);
    return SPF_OK;
}

bool spf_selection_has_name(spf_selection *selection, spf_name name)
{
    if (!selection->names[name])
        selection->names[name] = 1 + matches(selection, selection->name_pattern, name);
    return selection->names[name] > 1;
}

spf_status spf_selection_status(const spf_selection *selection, spf_error *error)
{
    SPF_TRY(spf_pattern_status(selection->process_pattern, error));
    SPF_TRY(spf_pattern_status(selection->thread_pattern, error));
    return spf_pattern_status(selection->name_pattern, error);
}

void spf_selection_free(spf_selection *selection)
{
    spf_pattern_free(selection->process_pattern);
    spf_pattern_free(selection->thread_pattern);
    spf_pattern_free(selection->name_pattern);
    free(selection->processes);
    free(selection->threads);
    free(selection->tracks);
    free(selection->names);
}
