#include "model/unfiltered.h"

#include "model/tables.h"

#define COPY(to, from)                                                                           \
    (SPF_EXTEND(to, (from).count) &&                                                             \
     (spf_store_copy((to).store, (to).items, (from).items, (from).count * sizeof *(from).items), \
      true))

spf_unfiltered *spf_unfiltered_create(const spf_trace *trace)
{
    spf_unfiltered *self = calloc(1, sizeof *self);
    spf_trace *copy = self ? spf_trace_borrow(trace) : NULL;
    if (!copy) {
        free(self);
        return NULL;
    }
    self->trace = copy;
    spf_copy_rows(&copy->spans, &trace->spans, 0, trace->spans.count, sizeof(spf_span));
    if (COPY(copy->processes, trace->processes) && COPY(copy->threads, trace->threads) &&
        COPY(copy->tracks, trace->tracks))
        return self;
    spf_unfiltered_free(self);
    return NULL;
}

void spf_unfiltered_free(spf_unfiltered *unfiltered)
{
    if (!unfiltered)
        return;
    spf_store *store = unfiltered->trace->store;
    spf_store_free(store, unfiltered->is_picked);
    spf_store_free(store, unfiltered->new_processes);
    spf_store_free(store, unfiltered->new_tracks);
    spf_trace_free_borrower(unfiltered->trace);
    free(unfiltered);
}
