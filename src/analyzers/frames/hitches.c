/*
 * The longest frames, and the pipeline compilations that ran during each. Thousands of those may
 * overlap thousands of frames, so a run keeps each once, and pairs are found only for a table.
 */
#include "analyzers/frames/results.h"

/* Passes over a run's hitches in order of time. */
typedef struct search {
    const spf_frame_run *run;
    size_t most;
    size_t *next; /* links the compilations that have not been seen to end; the last is the head */
    spf_keyed *ends; /* theirs, in order */
    size_t ended;
    spf_overlaps *found;
} search;

static int compare_starts(const void *first, const void *second)
{
    const spf_compilation *a = first;
    const spf_compilation *b = second;
    if (a->ts != b->ts)
        return a->ts < b->ts ? -1 : 1;
    int by_hashes = strcmp(a->hashes, b->hashes);
    if (by_hashes)
        return by_hashes;
    return a->dur != b->dur ? (a->dur < b->dur ? -1 : 1) : (int)a->kind - (int)b->kind;
}

/* The hitches' starts and indexes. `*room` is to be freed; NULL when memory runs out. */
static const spf_keyed *hitches_by_time(const spf_frame_run *run, spf_keyed **room)
{
    size_t count = run->hitches.count;
    *room = calloc(2 * count + 1, sizeof **room);
    if (!*room)
        return NULL;
    for (size_t i = 0; i < count; i++)
        (*room)[i] = (spf_keyed){run->hitches.items[i].ts, i};
    return spf_sort_keyed(*room, *room + count, count);
}

static bool keep_compilations(spf_frames *frames, const spf_frame_timeline *timeline,
                              uint32_t process, spf_frame_run *run)
{
    spf_keyed *room;
    const spf_keyed *hitch = hitches_by_time(run, &room);
    bool ok = hitch != NULL;
    size_t passed = 0;
    for (size_t i = 0; ok && i < timeline->creations.count; i++) {
        const spf_pipeline_creation *creation = &timeline->creations.items[i];
        while (passed < run->hitches.count &&
               spf_frame_end(&run->hitches.items[hitch[passed].value]) <= creation->ts)
            passed++;
        if (passed < run->hitches.count && hitch[passed].key < creation->ts + creation->dur &&
            creation->process == process)
            ok = SPF_PUSH(run->compilations,
                          (spf_compilation){spf_frames_keep(frames, creation->hashes),
                                            creation->kind, creation->ts, creation->dur});
    }
    free(room);
    if (run->compilations.count > 1)
        qsort(run->compilations.items, run->compilations.count, sizeof(spf_compilation),
              compare_starts);
    return ok;
}

bool spf_list_hitches(spf_frames *frames, const spf_frame_timeline *timeline,
                      const spf_frame_series *series, spf_keyed *candidates, size_t count,
                      spf_frame_run *run)
{
    if (!count)
        return true;
    const spf_keyed *worst = spf_sort_keyed(candidates, candidates + count, count);
    for (size_t i = 0; i < SPF_MIN(count, frames->options.hitches); i++)
        if (!SPF_PUSH(run->hitches, series->frames.items[worst[i].value]))
            return false;
    return keep_compilations(frames, timeline, series->process, run);
}

static size_t count_started_before(const spf_frame_run *run, int64_t ts)
{
    size_t low = 0;
    for (size_t high = run->compilations.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (run->compilations.items[middle].ts < ts)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Leaves the greatest `most` of the overlaps from `first` on. */
static bool keep_greatest(const search *self, size_t first)
{
    spf_overlaps *found = self->found;
    size_t count = found->listed.count - first;
    if (count < 2)
        return true;
    if (!SPF_RESERVE(found->listed, first + 2 * count))
        return false;
    spf_keyed *own = found->listed.items + first;
    memmove(own, spf_sort_keyed(own, own + count, count), count * sizeof *own);
    found->listed.count = first + SPF_MIN(count, self->most);
    return true;
}

/* No later compilation can rank above one that covers the whole frame. */
static bool visit(search *self, const spf_frame *hitch, spf_hitch_overlaps *result)
{
    const spf_frame_run *run = self->run;
    int64_t end = spf_frame_end(hitch);
    while (self->ended < run->compilations.count && self->ends[self->ended].key <= hitch->ts)
        self->ended++;
    size_t started = count_started_before(run, end);
    result->count = started - self->ended;
    result->first = self->found->listed.count;
    int64_t covered_to = hitch->ts;
    size_t *link = &self->next[run->compilations.count];
    for (size_t covering = 0; *link < started && covering < self->most;) {
        const spf_compilation *compilation = &run->compilations.items[*link];
        int64_t from = SPF_MAX(compilation->ts, hitch->ts);
        int64_t to = SPF_MIN(compilation->ts + compilation->dur, end);
        if (to <= hitch->ts) {
            *link = self->next[*link];
            continue;
        }
        result->compiling += SPF_MAX(to, covered_to) - SPF_MAX(from, covered_to);
        covered_to = SPF_MAX(to, covered_to);
        covering += to - from == hitch->dur;
        if (!SPF_PUSH(self->found->listed, (spf_keyed){from - to, *link}))
            return false;
        link = &self->next[*link];
    }
    return keep_greatest(self, result->first);
}

bool spf_find_overlaps(const spf_frame_run *run, size_t most, spf_overlaps *found)
{
    size_t count = run->compilations.count;
    *found = (spf_overlaps){.by_hitch = calloc(run->hitches.count + 1, sizeof *found->by_hitch)};
    search self = {run, most, calloc(count + 1, sizeof *self.next), .found = found};
    spf_keyed *ends = calloc(2 * count + 1, sizeof *ends);
    spf_keyed *room;
    const spf_keyed *order = hitches_by_time(run, &room);
    bool ok = found->by_hitch && self.next && ends && order;
    for (size_t i = 0; ok && i < count; i++) {
        self.next[i] = i + 1;
        ends[i].key = run->compilations.items[i].ts + run->compilations.items[i].dur;
    }
    if (ok)
        self.ends = spf_sort_keyed(ends, ends + count, count);
    for (size_t i = 0; ok && count && i < run->hitches.count; i++) {
        const spf_frame *hitch = &run->hitches.items[order[i].value];
        ok = hitch->dur <= 0 || visit(&self, hitch, &found->by_hitch[order[i].value]);
    }
    free(self.next);
    free(ends);
    free(room);
    return ok;
}

void spf_overlaps_free(spf_overlaps *overlaps)
{
    free(overlaps->by_hitch);
    SPF_FREE(overlaps->listed);
}
