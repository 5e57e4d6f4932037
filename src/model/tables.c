#include "model/tables.h"

/* Which of 64 spans stay. That gives each its new row, in a 200th of the table's room. */
typedef struct tally {
    uint64_t kept_before;
    uint64_t bits;
} tally;

typedef struct sifting {
    spf_row_test *keeps;
    void *context;
    tally *tallies;
    size_t kept;
} sifting;

static bool keeps_and_tallies(void *context, void *row, size_t index)
{
    sifting *self = context;
    bool is_kept = self->keeps(self->context, row, index);
    if (index % 64 == 0)
        self->tallies[index / 64].kept_before = self->kept;
    self->tallies[index / 64].bits |= (uint64_t)is_kept << index % 64;
    self->kept += is_kept;
    return is_kept;
}

static bool follow_span(const sifting *self, uint64_t *row)
{
    tally of_span = self->tallies[*row / 64];
    uint64_t bit = (uint64_t)1 << *row % 64;
    *row = of_span.kept_before + (uint64_t)__builtin_popcountll(of_span.bits & (bit - 1));
    return of_span.bits & bit;
}

static bool keeps_flow(void *context, void *row, size_t index)
{
    (void)index;
    spf_flow *flow = row;
    return follow_span(context, &flow->from) && follow_span(context, &flow->to);
}

void spf_keep_spans(spf_trace *trace, spf_row_test *keeps, void *context)
{
    sifting self = {keeps, context, SPF_ALLOCATE(tally, trace->store, trace->spans.count / 64 + 1),
                    0};
    if (!self.tallies) {
        spf_store_fail_memory(trace->store);
        return;
    }
    SPF_KEEP_ROWS(spf_span, &trace->spans, keeps_and_tallies, &self);
    SPF_KEEP_ROWS(spf_flow, &trace->flows, keeps_flow, &self);
    spf_store_free(trace->store, self.tallies);
}

bool spf_trace_has_events(const spf_trace *trace, spf_event_domain domain)
{
    spf_cursor cursor = {.rows = &trace->events};
    for (const spf_event *event; (event = SPF_NEXT(const spf_event, &cursor));)
        if (event->domain == domain)
            return true;
    return false;
}

void spf_copy_rows(spf_rows *to, const spf_rows *from, size_t first, size_t end, size_t row_size)
{
    size_t per_segment = SPF_SEGMENT_SIZE / row_size;
    while (first < end) {
        size_t room = per_segment - SPF_MAX(to->count % per_segment, first % per_segment);
        size_t count = SPF_MIN(end - first, room);
        void *start = spf_rows_append(to, row_size);
        if (!start)
            return;
        SPF_UNPOISON(start, count * row_size);
        spf_store_copy(to->store, start, spf_rows_at(from, first, row_size), count * row_size);
        to->count += count - 1;
        first += count;
    }
}

#define FORGET(array, its_store) ((array) = (__typeof__(array)){.store = (its_store)})

spf_trace *spf_trace_borrow(const spf_trace *lender)
{
    spf_trace *trace = malloc(sizeof *trace);
    if (!trace)
        return NULL;
    *trace = *lender;
    spf_rows none = {.store = trace->store};
    trace->spans = trace->stray_ends = trace->flows = trace->counters = trace->sched = none;
    trace->wakeups = trace->states = trace->events = trace->attachments = none;
    FORGET(trace->processes, trace->store);
    FORGET(trace->threads, trace->store);
    FORGET(trace->tracks, trace->store);
    FORGET(trace->diagnostics, NULL);
    trace->unfiltered = NULL;
    return trace;
}

void spf_trace_free_borrower(spf_trace *borrower)
{
    if (!borrower)
        return;
    spf_trace_empty_tables(borrower);
    spf_tallies_free(&borrower->diagnostics);
    SPF_FREE(borrower->processes);
    SPF_FREE(borrower->threads);
    SPF_FREE(borrower->tracks);
    free(borrower);
}
