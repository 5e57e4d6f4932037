#include "writers/export_ids.h"

#include "writers/losses.h"

/* Above the largest id that Linux hands out, so that a fresh one is easy to tell. */
#define FIRST_FRESH_ID 5000000

static const spf_diagnostic_kind id_changed = {
    "id_changed", SPF_NOTE,
    "A process or thread got another id in the output, because the format cannot hold its own or "
    "another one has it too."};

/* `taken` gives an id's roles under this scope. Any other scope is a pid, for a tid within it. */
#define ROLES ((uint64_t)INT64_MIN + 1)

/* Linux's ids are below this. With many threads, a byte for each is quicker than the map. */
#define LOW_IDS ((uint64_t)1 << 22)
#define MANY_THREADS 8192

enum role {
    A_REAL_PID = 1 << 0,
    A_REAL_TID = 1 << 1,
    A_PID = 1 << 2,
    A_TID = 1 << 3,
    A_KERNEL_TID = 1 << 4,
};

/* Of those that want the same id, the one whose id is seen most gets it. */
enum use {
    UNUSED,
    HAS_TRACKS,
    IN_KERNEL,
    SCHEDULED
};

typedef struct assigner {
    spf_export_ids *ids;
    const spf_trace *trace;
    spf_id_rules rules;
    uint8_t *roles_of_low_ids; /* may be NULL */
    uint8_t *process_uses;
    uint8_t *thread_uses;
    uint64_t changed;
    bool is_contested; /* some id is too wide, or comes twice */
    bool failed;
} assigner;

static uint8_t *low_roles(const assigner *a, int64_t id)
{
    return a->roles_of_low_ids && (uint64_t)id < LOW_IDS ? &a->roles_of_low_ids[id] : NULL;
}

static uint64_t roles_of(const assigner *a, int64_t id)
{
    const uint8_t *low = low_roles(a, id);
    return low ? *low : spf_map_get(&a->ids->taken, (uint64_t)id, ROLES);
}

/* Returns the roles that it had before. */
static uint64_t take(assigner *a, int64_t id, uint64_t roles)
{
    uint64_t before = roles_of(a, id);
    uint8_t *low = low_roles(a, id);
    if (low)
        *low = (uint8_t)(before | roles);
    else
        a->failed |= !spf_map_set(&a->ids->taken, (uint64_t)id, ROLES, before | roles);
    return before;
}

/* An id that no process or thread has, and that no other call returns. */
static int64_t fresh_id(assigner *a)
{
    while (roles_of(a, ++a->ids->last_fresh) & (A_REAL_PID | A_REAL_TID))
        continue;
    return a->ids->last_fresh;
}

static bool fits(const assigner *a, int64_t id)
{
    return id != SPF_NO_ID && id >= a->rules.lowest && id <= a->rules.highest;
}

static void find_kernel_threads(assigner *a)
{
    uint8_t *uses = a->thread_uses;
    spf_cursor cursor = {.rows = &a->trace->wakeups};
    for (const spf_wakeup *wakeup; (wakeup = SPF_NEXT(const spf_wakeup, &cursor));)
        uses[wakeup->thread] = uses[wakeup->waker] = IN_KERNEL;
    cursor = (spf_cursor){.rows = &a->trace->events};
    for (const spf_event *event; (event = SPF_NEXT(const spf_event, &cursor));)
        if (event->domain == SPF_EVENT_KERNEL)
            uses[event->thread] = IN_KERNEL;
    cursor = (spf_cursor){.rows = &a->trace->sched};
    for (const spf_sched *slice; (slice = SPF_NEXT(const spf_sched, &cursor));)
        uses[slice->thread] = uses[slice->prev_thread] = SCHEDULED;
}

/* Keeps fresh ids clear of the real ones. */
static void note_real_ids(assigner *a)
{
    for (size_t i = 1; i < a->trace->threads.count; i++) {
        int64_t tid = a->trace->threads.items[i].tid;
        a->is_contested |= (take(a, tid, A_REAL_TID) & A_REAL_TID) || tid > a->rules.highest;
    }
    for (size_t i = 1; i < a->trace->processes.count; i++)
        a->is_contested |=
            (take(a, a->trace->processes.items[i].pid, A_REAL_PID) & A_REAL_PID) != 0;
}

static void find_uses(assigner *a)
{
    const spf_trace *trace = a->trace;
    for (size_t i = 1; i < trace->tracks.count; i++) {
        a->process_uses[SPF_AT(trace->tracks, i)->process] = HAS_TRACKS;
        a->thread_uses[SPF_AT(trace->tracks, i)->thread] = HAS_TRACKS;
    }
    if (a->is_contested)
        find_kernel_threads(a);
    for (size_t i = 1; i < trace->threads.count; i++) {
        const spf_thread *thread = &trace->threads.items[i];
        uint8_t *use = &a->process_uses[thread->process];
        *use = SPF_MAX(*use, a->thread_uses[i]);
        if (thread->is_idle && trace->processes.items[thread->process].pid == 0)
            a->ids->pids[thread->process] = 0;
    }
}

static int64_t claim_pid(assigner *a, int64_t wanted)
{
    if (!fits(a, wanted) || (take(a, wanted, A_PID) & A_PID))
        return fresh_id(a);
    return wanted;
}

static void note_stand_in(assigner *a, int64_t written, int64_t real)
{
    if (real != SPF_NO_ID && real != written)
        a->failed |= !SPF_PUSH(a->ids->stand_ins, (spf_keyed){written, (uint64_t)real});
}

static void assign_pid(assigner *a, size_t process)
{
    int64_t real = a->trace->processes.items[process].pid;
    a->ids->pids[process] = claim_pid(a, real);
    note_stand_in(a, a->ids->pids[process], real);
    a->changed += a->process_uses[process] && real != SPF_NO_ID && real != a->ids->pids[process];
}

static bool claim_tid(assigner *a, int64_t tid, int64_t pid, bool must_be_alone)
{
    bool can_hold = fits(a, tid) || (a->rules.wide_tids && !must_be_alone && tid > 0);
    if (!can_hold || (roles_of(a, tid) & (must_be_alone ? A_TID : A_KERNEL_TID)))
        return false;
    if (a->is_contested && !must_be_alone) {
        if (spf_map_get(&a->ids->taken, (uint64_t)tid, (uint64_t)pid))
            return false;
        a->failed |= !spf_map_set(&a->ids->taken, (uint64_t)tid, (uint64_t)pid, true);
    }
    take(a, tid, must_be_alone ? A_TID | A_KERNEL_TID : A_TID);
    return true;
}

static void assign_tid(assigner *a, size_t index)
{
    const spf_thread *thread = &a->trace->threads.items[index];
    if (thread->is_idle)
        return;
    int64_t pid = thread->process ? a->ids->pids[thread->process] : SPF_NO_ID;
    bool must_be_alone =
        a->rules.distinct_tids || a->thread_uses[index] >= IN_KERNEL || !thread->process;
    /* A main thread is known by having its process's id, so it follows that where it must move. */
    bool is_main = spf_is_main_thread(a->trace, thread);
    int64_t tid = is_main ? pid : thread->tid;
    if (!claim_tid(a, tid, pid, must_be_alone))
        tid = fresh_id(a);
    if (!thread->process && a->rules.needs_pid)
        pid = claim_pid(a, tid);
    if (!is_main || tid != pid)
        note_stand_in(a, tid, thread->tid);
    a->ids->threads[index] = (spf_thread_ids){pid, tid};
    a->changed += a->thread_uses[index] && thread->tid != SPF_NO_ID && thread->tid != tid;
}

static void assign(assigner *a)
{
    const spf_trace *trace = a->trace;
    for (size_t i = 0; i < trace->processes.count; i++)
        a->ids->pids[i] = SPF_NO_ID;
    note_real_ids(a);
    find_uses(a);
    a->ids->pids[0] = fresh_id(a);
    for (int use = SCHEDULED; use >= UNUSED; use--)
        for (size_t i = 1; i < trace->processes.count; i++)
            if (a->process_uses[i] == use && a->ids->pids[i] == SPF_NO_ID)
                assign_pid(a, i);
    for (int use = SCHEDULED; use >= UNUSED; use--)
        for (size_t i = 1; i < trace->threads.count; i++)
            if (a->thread_uses[i] == use)
                assign_tid(a, i);
}

spf_status spf_export_ids_assign(spf_export_ids *ids, spf_trace *trace, spf_id_rules rules,
                                 spf_error *error)
{
    *ids = (spf_export_ids){.pids = calloc(trace->processes.count, sizeof *ids->pids),
                            .threads = calloc(trace->threads.count, sizeof *ids->threads),
                            .taken.store = trace->store,
                            .last_fresh = FIRST_FRESH_ID - 1};
    assigner a = {.ids = ids,
                  .trace = trace,
                  .rules = rules,
                  .process_uses = calloc(trace->processes.count, 1),
                  .thread_uses = calloc(trace->threads.count, 1)};
    a.failed = !ids->pids || !ids->threads || !a.process_uses || !a.thread_uses;
    if (trace->threads.count > MANY_THREADS)
        a.roles_of_low_ids = SPF_ALLOCATE(uint8_t, trace->store, LOW_IDS);
    if (!a.failed)
        assign(&a);
    spf_store_free(trace->store, a.roles_of_low_ids);
    free(a.process_uses);
    free(a.thread_uses);
    spf_report_loss(trace, &id_changed, a.changed);
    return a.failed ? spf_fail_memory(error) : SPF_OK;
}

void spf_export_ids_free(spf_export_ids *ids)
{
    free(ids->pids);
    free(ids->threads);
    SPF_FREE(ids->stand_ins);
    spf_map_free(&ids->taken);
}
