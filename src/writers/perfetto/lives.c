/*
 * Perfetto starts a thread at a typed task_newtask, and ends one at sched_process_free. That is
 * wanted, as long as it then has the same threads as we do. So only events about a tid of one
 * thread are typed, and that thread is described just after its birth, lest it appear twice.
 */
#include "writers/perfetto/plan.h"

#define CLONE_THREAD_FLAG 0x10000
#define SEVERAL_THREADS UINT64_MAX

static bool find_number(const spf_pf_plan *plan, const spf_event *event, spf_name key,
                        uint64_t *number)
{
    spf_arg arg;
    if (!spf_args_find(event->args, plan->trace->strings, key, &arg))
        return false;
    spf_pf_retype_field(plan, &arg);
    *number = arg.natural;
    return arg.type == SPF_ARG_INT || arg.type == SPF_ARG_UINT || arg.type == SPF_ARG_POINTER;
}

/* The thread that the event is about, or 0 if that is in any doubt. */
static uint32_t subject_of(const spf_pf_plan *plan, const spf_event *event)
{
    uint64_t tid;
    if (!find_number(plan, event, plan->words.pid, &tid))
        return 0;
    uint64_t thread = spf_map_get(&plan->lone_threads, tid, 0);
    if (thread == SEVERAL_THREADS || plan->ids.threads[thread].tid != (int64_t)tid)
        return 0;
    return (uint32_t)thread;
}

bool spf_pf_is_plain_life_event(const spf_pf_plan *plan, const spf_event *event)
{
    uint32_t thread = subject_of(plan, event);
    return thread &&
           (event->name != plan->words.task_newtask || plan->thread_births[thread] == event->ts);
}

static void note_birth(spf_pf_plan *plan, const spf_event *event)
{
    const spf_thread *threads = plan->trace->threads.items;
    uint32_t child = subject_of(plan, event);
    uint64_t flags;
    if (!child || plan->thread_births[child] != SPF_PF_UNBORN ||
        !find_number(plan, event, plan->words.clone_flags, &flags))
        return;
    uint32_t process = threads[child].process;
    if (flags & CLONE_THREAD_FLAG) {
        if (process == threads[event->thread].process)
            plan->thread_births[child] = event->ts;
    } else if (process && plan->ids.pids[process] == threads[child].tid) {
        plan->thread_births[child] = plan->process_births[process] = event->ts;
    }
}

static int64_t *all_unborn(size_t count)
{
    int64_t *births = malloc(count * sizeof *births);
    for (size_t i = 0; births && i < count; i++)
        births[i] = SPF_PF_UNBORN;
    return births;
}

bool spf_pf_plan_lives(spf_pf_plan *plan)
{
    const spf_trace *trace = plan->trace;
    plan->thread_births = all_unborn(trace->threads.count);
    plan->process_births = all_unborn(trace->processes.count);
    if (!plan->thread_births || !plan->process_births)
        return false;
    for (size_t i = 1; trace->events.count && i < trace->threads.count; i++) {
        uint64_t tid = (uint64_t)trace->threads.items[i].tid;
        bool is_shared =
            spf_map_get(&plan->lone_threads, tid, 0) || trace->threads.items[i].is_idle;
        if (!spf_map_set(&plan->lone_threads, tid, 0, is_shared ? SEVERAL_THREADS : i))
            return false;
    }
    spf_cursor cursor = {.rows = &trace->events};
    for (const spf_event *event; (event = SPF_NEXT(const spf_event, &cursor));)
        if (event->name == plan->words.task_newtask && event->domain == SPF_EVENT_KERNEL)
            note_birth(plan, event);
    return true;
}
