#include "analyzers/thread_time.h"

typedef struct stretch {
    int64_t end;
    uint64_t total; /* of it and of those before it */
} stretch;

/* One thread's stretches of one activity, in order and apart. */
typedef struct history {
    SPF_ARRAY(stretch) stretches;
    size_t last_found;
} history;

typedef struct thread_history {
    history of[SPF_ACTIVITY_COUNT];
    bool has_spans; /* most threads have none, and nobody asks about those */
} thread_history;

struct spf_thread_times {
    spf_store *store;
    size_t thread_count;
    thread_history threads[];
};

/* In a damaged capture stretches may overlap. No moment counts twice. */
static bool add_stretch(history *self, int64_t start, int64_t end)
{
    stretch last = self->stretches.count ? SPF_LAST(self->stretches) : (stretch){INT64_MIN, 0};
    start = SPF_MAX(start, last.end);
    return end <= start || SPF_PUSH(self->stretches,
                                    (stretch){end, last.total + ((uint64_t)end - (uint64_t)start)});
}

/* A row with no end lasts to the trace's end, unless a later one shows that its end was lost. */
typedef struct unended {
    history *owner;
    int64_t start;
} unended;

static bool add_row(unended *place, history *owner, int64_t ts, int64_t dur)
{
    *place = (unended){dur == SPF_OPEN ? owner : NULL, ts};
    return !owner || dur == SPF_OPEN || add_stretch(owner, ts, ts + dur);
}

static bool add_sched(spf_thread_times *times, const spf_trace *trace, unended *by_cpu)
{
    spf_cursor cursor = {.rows = &trace->sched};
    for (const spf_sched *slice; (slice = SPF_NEXT(spf_sched, &cursor));) {
        thread_history *thread = &times->threads[slice->thread];
        history *owner = thread->has_spans ? &thread->of[SPF_RUNNING] : NULL;
        if (!add_row(&by_cpu[slice->cpu], owner, slice->ts, slice->dur))
            return false;
    }
    return true;
}

static history *history_for(spf_thread_times *times, const spf_state *row)
{
    const unsigned gone = SPF_STATE_DEAD | SPF_STATE_ZOMBIE | SPF_STATE_TASK_DEAD;
    history *thread = times->threads[row->thread].of;
    if (row->state & (gone | SPF_STATE_UNKNOWN))
        return NULL;
    if (row->state == SPF_STATE_RUNNING)
        return &thread[SPF_RUNNING];
    return &thread[spf_state_is_runnable(row->state) ? SPF_RUNNABLE : SPF_SLEEPING];
}

static bool add_states(spf_thread_times *times, const spf_trace *trace, unended *by_thread)
{
    spf_cursor cursor = {.rows = &trace->states};
    for (const spf_state *row; (row = SPF_NEXT(spf_state, &cursor));)
        if (times->threads[row->thread].has_spans &&
            !add_row(&by_thread[row->thread], history_for(times, row), row->ts, row->dur))
            return false;
    return true;
}

static bool add_all(spf_thread_times *times, const spf_trace *trace)
{
    bool has_states = trace->states.count > 0;
    size_t places = has_states ? trace->threads.count : (size_t)SPF_NO_CPU + 1;
    unended *last = SPF_ALLOCATE(unended, trace->store, places);
    bool is_good = last && (has_states ? add_states : add_sched)(times, trace, last);
    for (size_t i = 0; is_good && i < places; i++)
        is_good = !last[i].owner || add_stretch(last[i].owner, last[i].start, trace->end);
    spf_store_free(trace->store, last);
    return is_good;
}

spf_status spf_thread_times_create(const spf_trace *trace, spf_thread_times **times,
                                   spf_error *error)
{
    spf_thread_times *made = spf_store_allocate(
        trace->store, 1, sizeof *made + trace->threads.count * sizeof made->threads[0]);
    if (!made)
        return spf_fail_memory(error);
    made->store = trace->store;
    made->thread_count = trace->threads.count;
    for (size_t thread = 0; thread < made->thread_count; thread++)
        for (size_t activity = 0; activity < SPF_ACTIVITY_COUNT; activity++)
            made->threads[thread].of[activity].stretches.store = trace->store;
    for (size_t i = 1; i < trace->tracks.count; i++) {
        const spf_track *track = SPF_AT(trace->tracks, i);
        if (track->kind == SPF_TRACK_THREAD && track->thread)
            made->threads[track->thread].has_spans = !trace->threads.items[track->thread].is_idle;
    }
    if (!add_all(made, trace)) {
        spf_thread_times_free(made);
        return spf_fail_memory(error);
    }
    *times = made;
    return SPF_OK;
}

void spf_thread_times_free(spf_thread_times *times)
{
    if (!times)
        return;
    for (size_t thread = 0; thread < times->thread_count; thread++)
        for (size_t activity = 0; activity < SPF_ACTIVITY_COUNT; activity++)
            SPF_FREE(times->threads[thread].of[activity].stretches);
    spf_store_free(times->store, times);
}

bool spf_thread_is_scheduled(const spf_thread_times *times, uint32_t thread)
{
    return times->threads[thread].of[SPF_RUNNING].stretches.count > 0;
}

/* The first stretch that ends after the time. It gallops from a guess, if that is not too late. */
static size_t find_stretch(const history *self, size_t guess, int64_t time)
{
    const stretch *stretches = self->stretches.items;
    size_t count = self->stretches.count;
    size_t low = guess && stretches[guess - 1].end <= time ? guess : 0;
    size_t high = low;
    for (size_t step = 1; high < count && stretches[high].end <= time; step *= 2) {
        low = high + 1;
        high = SPF_MIN(high + step, count);
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (stretches[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint64_t total_before(const history *self, size_t found, int64_t time)
{
    uint64_t ended = found ? self->stretches.items[found - 1].total : 0;
    if (found == self->stretches.count)
        return ended;
    const stretch *next = &self->stretches.items[found];
    uint64_t to_come = (uint64_t)next->end - (uint64_t)time;
    return next->total - SPF_MIN(to_come, next->total - ended);
}

int64_t spf_thread_time(spf_thread_times *times, uint32_t thread, spf_activity activity,
                        int64_t start, int64_t end)
{
    history *self = &times->threads[thread].of[activity];
    size_t first = self->last_found = find_stretch(self, self->last_found, start);
    size_t last = find_stretch(self, first, end);
    return (int64_t)(total_before(self, last, end) - total_before(self, first, start));
}
