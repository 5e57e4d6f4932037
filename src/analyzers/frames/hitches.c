/* The longest frames, and the pipeline compilations that ran during each. */
#include "analyzers/frames/results.h"

typedef struct search {
    spf_frames *frames;
    const spf_frame_timeline *timeline;
    uint32_t process;
    int64_t start_ts;
    SPF_ARRAY(int64_t) reach; /* for each creation, the latest end so far */
} search;

static size_t first_to_end_after(const search *self, int64_t ts)
{
    size_t low = 0;
    for (size_t high = self->reach.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (self->reach.items[middle] > ts)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static int compare_overlaps(const void *first, const void *second)
{
    const spf_compilation *a = first;
    const spf_compilation *b = second;
    if (a->overlap != b->overlap)
        return a->overlap > b->overlap ? -1 : 1;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return strcmp(a->hashes, b->hashes);
}

static bool find_compilations(const search *self, spf_hitch *hitch)
{
    int64_t covered_to = hitch->frame.ts;
    int64_t end = spf_frame_end(&hitch->frame);
    for (size_t i = first_to_end_after(self, hitch->frame.ts);
         i < self->reach.count && self->timeline->creations.items[i].ts < end; i++) {
        const spf_pipeline_creation *creation = &self->timeline->creations.items[i];
        int64_t from = SPF_MAX(creation->ts, hitch->frame.ts);
        int64_t to = SPF_MIN(creation->ts + creation->dur, end);
        if (to <= hitch->frame.ts || creation->process != self->process)
            continue;
        hitch->compiling += SPF_MAX(to, covered_to) - SPF_MAX(from, covered_to);
        covered_to = SPF_MAX(to, covered_to);
        spf_compilation found = {spf_frames_keep(self->frames, creation->hashes), creation->kind,
                                 creation->ts - self->start_ts, creation->dur, to - from};
        if (!SPF_PUSH(hitch->compilations, found))
            return false;
    }
    if (hitch->compilations.count > 1)
        qsort(hitch->compilations.items, hitch->compilations.count, sizeof(spf_compilation),
              compare_overlaps);
    return true;
}

bool spf_list_hitches(spf_frames *frames, const spf_frame_timeline *timeline,
                      const spf_frame_series *series, spf_keyed *candidates, size_t count,
                      spf_frame_run *run)
{
    if (!count)
        return true;
    search self = {frames, timeline, series->process, run->start_ts, {0}};
    bool ok = true;
    int64_t reach = INT64_MIN;
    for (size_t i = 0; ok && i < timeline->creations.count; i++) {
        const spf_pipeline_creation *creation = &timeline->creations.items[i];
        reach = SPF_MAX(reach, creation->ts + creation->dur);
        ok = SPF_PUSH(self.reach, reach);
    }
    const spf_keyed *worst = spf_sort_keyed(candidates, candidates + count, count);
    for (size_t i = 0; ok && i < SPF_MIN(count, frames->options.hitches); i++)
        ok = SPF_PUSH(run->hitches, (spf_hitch){.frame = series->frames.items[worst[i].value]}) &&
             find_compilations(&self, &SPF_LAST(run->hitches));
    free(self.reach.items);
    return ok;
}
