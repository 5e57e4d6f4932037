#include "model/prune.h"

/* New indexes by old, where 0 is for what is removed. */
typedef struct renumbering {
    uint32_t *processes;
    uint32_t *threads;
    uint32_t *tracks;
} renumbering;

/* Closes the gaps in an array, whose entry 0 always stays, and returns its new length. */
static size_t compact(void *items, size_t count, size_t item_size, const bool *is_kept,
                      uint32_t *new_indexes)
{
    char *bytes = items;
    uint32_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        if (!is_kept[i])
            continue;
        memmove(bytes + kept * item_size, bytes + i * item_size, item_size);
        new_indexes[i] = kept++;
    }
    return kept;
}

#define COMPACT(array, is_kept, new_indexes) \
    ((array).count =                         \
         compact((array).items, (array).count, sizeof *(array).items, is_kept, new_indexes))

static void renumber_owners(spf_trace *trace, const renumbering *to)
{
    for (size_t i = 1; i < trace->threads.count; i++) {
        spf_thread *thread = &trace->threads.items[i];
        thread->process = to->processes[thread->process];
        thread->track = to->tracks[thread->track];
    }
    for (size_t i = 1; i < trace->tracks.count; i++) {
        spf_track *track = &trace->tracks.items[i];
        track->process = to->processes[track->process];
        track->thread = to->threads[track->thread];
        track->parent = to->tracks[track->parent];
        track->first_lane = to->tracks[track->first_lane];
    }
}

static void renumber(spf_rows *rows, size_t row_size, size_t field, const uint32_t *new_indexes)
{
    spf_cursor cursor = {.rows = rows};
    for (char *row; (row = spf_cursor_next(&cursor, row_size));) {
        uint32_t *index = (void *)(row + field);
        *index = new_indexes[*index];
    }
}

#define RENUMBER(type, rows, field, new_indexes) \
    renumber(&(rows), sizeof(type), offsetof(type, field), new_indexes)

static void renumber_rows(spf_trace *trace, const renumbering *to)
{
    RENUMBER(spf_span, trace->spans, track, to->tracks);
    RENUMBER(spf_stray_end, trace->stray_ends, track, to->tracks);
    RENUMBER(spf_stray_end, trace->stray_ends, thread, to->threads);
    spf_cursor cursor = {.rows = &trace->counters};
    for (spf_counter *row; (row = SPF_NEXT(spf_counter, &cursor));)
        row->track = to->tracks[row->track] & INT32_MAX;
    RENUMBER(spf_sched, trace->sched, thread, to->threads);
    RENUMBER(spf_sched, trace->sched, prev_thread, to->threads);
    RENUMBER(spf_wakeup, trace->wakeups, thread, to->threads);
    RENUMBER(spf_wakeup, trace->wakeups, waker, to->threads);
    RENUMBER(spf_state, trace->states, thread, to->threads);
    RENUMBER(spf_state, trace->states, waker, to->threads);
    RENUMBER(spf_event, trace->events, thread, to->threads);
}

bool spf_prune(spf_trace *trace, const spf_selection *selection)
{
    uint32_t *indexes = calloc(trace->processes.count + trace->threads.count + trace->tracks.count,
                               sizeof *indexes);
    if (!indexes)
        return false;
    renumbering to = {indexes, indexes + trace->processes.count,
                      indexes + trace->processes.count + trace->threads.count};
    COMPACT(trace->processes, selection->processes, to.processes);
    COMPACT(trace->threads, selection->threads, to.threads);
    COMPACT(trace->tracks, selection->tracks, to.tracks);
    renumber_owners(trace, &to);
    renumber_rows(trace, &to);
    free(indexes);
    return true;
}
