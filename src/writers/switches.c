#include "writers/switches.h"

static const spf_sched idle = {.priority = 120, .end_state = SPF_STATE_RUNNABLE};

typedef struct spf_cpu_link {
    const spf_sched *running; /* NULL unless its end is known and still to be written */
    const spf_sched *unended;
    bool is_in_gap;
} cpu_link;

static void set_previous(spf_sched *next, const spf_sched *previous)
{
    if (next->prev_thread != previous->thread)
        next->prev_priority = previous->priority;
    next->prev_thread = previous->thread;
    next->prev_state = previous->end_state;
}

static bool end_before(cpu_link *cpu, int64_t limit, spf_switches *switches)
{
    const spf_sched *slice = cpu->running;
    if (!slice || slice->ts + slice->dur >= limit)
        return true;
    *cpu = (cpu_link){.is_in_gap = true};
    spf_sched gap = {.ts = slice->ts + slice->dur, .cpu = slice->cpu, .priority = idle.priority};
    set_previous(&gap, slice);
    return SPF_PUSH(switches->to_idle, gap);
}

static bool add_slice(spf_switch_chain *chain, const spf_sched *slice, spf_switches *switches)
{
    if (!SPF_EXTEND(chain->cpus, (size_t)slice->cpu + 1))
        return false;
    cpu_link *cpu = &chain->cpus.items[slice->cpu];
    if (!end_before(cpu, slice->ts, switches) || !SPF_PUSH(switches->slices, *slice))
        return false;
    /* Even with no gap, a slice of length 0 may have been left out. */
    if (cpu->running || cpu->is_in_gap)
        set_previous(&SPF_LAST(switches->slices), cpu->running ? cpu->running : &idle);
    /* Switches were lost between the two, so this one must not seem to end the last. */
    if (cpu->unended && cpu->unended->thread == slice->prev_thread)
        set_previous(&SPF_LAST(switches->slices), &idle);
    *cpu = slice->dur == SPF_OPEN ? (cpu_link){.unended = slice} : (cpu_link){.running = slice};
    return true;
}

#define LAST_TIME(type, table) \
    (stretch->table.end ? SPF_ROW(type, &trace->table, stretch->table.end - 1)->ts : INT64_MIN)

/* Of all that is in the stretch or before it. */
static int64_t latest_time(const spf_trace *trace, const spf_stretch *stretch)
{
    const int64_t times[] = {
        stretch->edges.count ? SPF_LAST(stretch->edges).ts : INT64_MIN,
        LAST_TIME(spf_counter, counters),
        LAST_TIME(spf_sched, sched),
        LAST_TIME(spf_wakeup, wakeups),
        LAST_TIME(spf_event, events),
    };
    int64_t latest = INT64_MIN;
    for (size_t i = 0; i < SPF_COUNT(times); i++)
        latest = SPF_MAX(latest, times[i]);
    return latest;
}

static int compare_switches(const void *left, const void *right)
{
    const spf_sched *a = left;
    const spf_sched *b = right;
    return a->ts != b->ts ? (a->ts > b->ts) - (a->ts < b->ts) : a->cpu - b->cpu;
}

bool spf_switch_chain_next(spf_switch_chain *chain, const spf_stretch *stretch, bool is_last,
                           spf_switches *switches)
{
    switches->slices.count = switches->to_idle.count = 0;
    for (size_t row = stretch->sched.first; row < stretch->sched.end; row++)
        if (!add_slice(chain, SPF_ROW(const spf_sched, &chain->trace->sched, row), switches))
            return false;
    int64_t limit = is_last ? INT64_MAX : latest_time(chain->trace, stretch);
    for (size_t i = 0; i < chain->cpus.count; i++)
        if (!end_before(&chain->cpus.items[i], limit, switches))
            return false;
    if (switches->to_idle.count)
        qsort(switches->to_idle.items, switches->to_idle.count, sizeof(spf_sched),
              compare_switches);
    return true;
}

void spf_switch_chain_free(spf_switch_chain *chain)
{
    SPF_FREE(chain->cpus);
}

void spf_switches_free(spf_switches *switches)
{
    SPF_FREE(switches->slices);
    SPF_FREE(switches->to_idle);
}
