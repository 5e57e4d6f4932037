/* A span's time is first all its own. Each span that then starts inside it takes its part away. */
#include "analyzers/durations.h"
#include "analyzers/phases/analysis.h"
#include "base/map.h"

/* A match, or a span that is under none. Others change nothing, so they are not stacked. */
typedef struct frame {
    const spf_span *span;
    size_t entry;     /* its cell's index, or its place among the unclaimed */
    uint32_t section; /* 0 if it is unclaimed */
} frame;

typedef SPF_ARRAY(frame) stack;

typedef struct process_facts {
    spf_name main_thread;
    uint32_t run; /* that is_subject is for, plus one */
    bool is_subject;
} process_facts;

typedef struct accounting {
    spf_phases *phases;
    const spf_matcher *matcher;
    spf_thread_times *times; /* NULL without scheduling */
    stack *stacks;           /* by track */
    process_facts *processes;
    uint32_t *unclaimed_by_name; /* the place plus one */
    spf_map outermost;           /* by track and cell: the height of the last match in no other */
    uint32_t run;
    uint64_t open_count;
    int64_t first_open;
} accounting;

static bool is_of_subject(accounting *self, const spf_span *span)
{
    uint32_t process = self->phases->trace->tracks.items[span->track].process;
    process_facts *facts = &self->processes[process];
    if (facts->run != self->run + 1)
        facts->is_subject =
            spf_is_run_subject(self->phases, self->run, process, facts->main_thread);
    facts->run = self->run + 1;
    return facts->is_subject;
}

static void take_from_unclaimed(spf_phases *phases, const frame *parent, int64_t time)
{
    spf_ledger_add(&phases->unclaimed.items[parent->entry].time, -time);
}

static bool add_unclaimed(accounting *self, const spf_span *span, int64_t time, const frame *parent)
{
    spf_phases *phases = self->phases;
    uint32_t *place = &self->unclaimed_by_name[span->name];
    if (!*place) {
        if (!SPF_PUSH(phases->unclaimed,
                      (spf_unclaimed){.name = span->name, .category = span->category}))
            return false;
        *place = (uint32_t)phases->unclaimed.count;
    }
    if (parent)
        take_from_unclaimed(phases, parent, time);
    spf_unclaimed *entry = &phases->unclaimed.items[*place - 1];
    entry->count++;
    spf_ledger_add(&entry->time, time);
    return SPF_PUSH_IN(self->outermost.store, self->stacks[span->track],
                       (frame){span, *place - 1, 0});
}

static void split_time(accounting *self, const spf_booking *booking, size_t cell,
                       const frame *outer)
{
    const spf_track *track = &self->phases->trace->tracks.items[booking->track];
    if (track->kind != SPF_TRACK_THREAD || !spf_thread_is_scheduled(self->times, track->thread))
        return;
    const spf_rows *splits = &self->phases->ledger.splits;
    spf_ledger_split *split = SPF_ROW(spf_ledger_split, splits, cell);
    split->is_known = true;
    for (spf_activity activity = 0; activity < SPF_ACTIVITY_COUNT; activity++) {
        int64_t time =
            spf_thread_time(self->times, track->thread, activity, booking->start, booking->end);
        if (outer)
            spf_ledger_add(&SPF_ROW(spf_ledger_split, splits, outer->entry)->times[activity],
                           -time);
        spf_ledger_add(&split->times[activity], time);
    }
}

static bool add_match(accounting *self, const spf_span *span, int64_t end, uint32_t section,
                      const frame *parent)
{
    spf_ledger *ledger = &self->phases->ledger;
    const spf_rule *rule = &self->phases->set->rules.items[section];
    spf_booking booking = {.start = span->ts,
                           .end = end,
                           .track = span->track,
                           .run = self->run,
                           .layer = rule->layer,
                           .phase = rule->phase};
    stack *frames = &self->stacks[span->track];
    size_t cell = spf_ledger_index(ledger, booking.run, booking.layer, booking.phase);
    size_t place = spf_ledger_index(ledger, 0, booking.layer, booking.phase);
    int64_t time = booking.end - booking.start;

    uint64_t height = spf_map_get(&self->outermost, span->track, place);
    const frame *same = height && height <= frames->count ? &frames->items[height - 1] : NULL;
    if (same && same->section && same->entry == cell)
        booking.excluded = time;
    else if (height != frames->count + 1 &&
             !spf_map_set(&self->outermost, span->track, place, frames->count + 1))
        return false;
    spf_ledger_book(ledger, &booking);

    const frame *outer = parent && parent->section ? parent : NULL;
    if (outer)
        spf_ledger_add(&SPF_ROW(spf_ledger_cell, &ledger->cells, outer->entry)->self, -time);
    else
        spf_ledger_add(&self->phases->coverage.claimed_ns, time);
    if (parent && !outer)
        take_from_unclaimed(self->phases, parent, time);
    spf_ledger_add(&SPF_ROW(spf_ledger_cell, &ledger->cells, cell)->self, time);
    if (self->times)
        split_time(self, &booking, cell, outer);
    return SPF_PUSH_IN(self->outermost.store, *frames, (frame){span, cell, section});
}

/* Moves on to the span's run, and says if it has one. */
static bool enter_run(accounting *self, const spf_span *span)
{
    const spf_ledger *ledger = &self->phases->ledger;
    bool are_apart = self->phases->set->runs_end_with_span;
    while (self->run + 1 < ledger->runs.count &&
           ledger->runs.items[self->run + 1].start <= span->ts)
        self->run++;
    return !are_apart || (self->run && span->ts < ledger->runs.items[self->run].end);
}

/* NULL if there is none. Leaves it on top of the track's stack. */
static const frame *find_parent(accounting *self, const spf_span *span)
{
    stack *frames = &self->stacks[span->track];
    while (frames->count && !spf_span_encloses(SPF_LAST(*frames).span, span))
        frames->count--;
    /* Those of an earlier run were cut at its end. */
    if (frames->count && self->phases->set->runs_end_with_span &&
        SPF_LAST(*frames).span->ts < self->phases->ledger.runs.items[self->run].start)
        frames->count = 0;
    return frames->count ? &SPF_LAST(*frames) : NULL;
}

static bool book_span(accounting *self, const spf_span *span)
{
    spf_phases *phases = self->phases;
    const frame *parent = find_parent(self, span);
    uint32_t outer_section = parent ? parent->section : 0;
    unsigned part = (is_of_subject(self, span) ? SPF_OF_SUBJECT : 0U) |
                    (spf_starts_run(phases, span, self->run) ? SPF_STARTS_RUN : 0U);
    uint32_t section = spf_first_section(self->matcher, span, outer_section, part);
    if (section && phases->set->rules.items[section].ignores)
        return true;
    if (!spf_span_is_timed(span)) {
        self->first_open = self->open_count++ ? self->first_open : span->ts;
        return true;
    }
    int64_t end = spf_span_end(span);
    if (phases->set->runs_end_with_span)
        end = SPF_MIN(end, phases->ledger.runs.items[self->run].end);
    if (section)
        return add_match(self, span, end, section, parent);
    return outer_section || add_unclaimed(self, span, end - span->ts, parent);
}

static bool book_all(accounting *self)
{
    const spf_trace *trace = self->phases->trace;
    for (size_t i = 1; i < trace->threads.count; i++) {
        const spf_thread *thread = &trace->threads.items[i];
        if (spf_is_main_thread(trace, thread))
            self->processes[thread->process].main_thread = thread->name;
    }
    spf_cursor cursor = {.rows = &trace->spans};
    for (const spf_span *span; (span = SPF_NEXT(spf_span, &cursor));)
        if (enter_run(self, span) && !book_span(self, span))
            return false;
    for (size_t i = 0; i < self->phases->unclaimed.count; i++)
        spf_ledger_add(&self->phases->coverage.unclaimed_ns,
                       SPF_AT(self->phases->unclaimed, i)->time);
    return true;
}

bool spf_book_spans(spf_phases *phases, const spf_matcher *matcher, spf_thread_times *times)
{
    const spf_trace *trace = phases->trace;
    accounting self = {
        .phases = phases,
        .matcher = matcher,
        .times = times,
        .outermost.store = trace->store,
        .stacks = spf_store_allocate(trace->store, trace->tracks.count, sizeof(stack)),
        .processes = calloc(trace->processes.count, sizeof(process_facts)),
        .unclaimed_by_name =
            spf_store_allocate(trace->store, trace->strings->count, sizeof(uint32_t))};
    bool is_good = self.stacks && self.processes && self.unclaimed_by_name && book_all(&self);
    spf_trace_report(phases->trace, &spf_open_spans_left_out, SPF_NO_DETAIL, self.open_count,
                     SPF_AT_TIME(self.first_open));
    for (size_t i = 0; self.stacks && i < trace->tracks.count; i++) {
        spf_store_touch(trace->store);
        SPF_FREE(self.stacks[i]);
    }
    spf_store_free(trace->store, self.stacks);
    free(self.processes);
    spf_store_free(trace->store, self.unclaimed_by_name);
    spf_map_free(&self.outermost);
    return is_good;
}
