/* What can be done alike to any of a trace's tables. */
#ifndef SPF_MODEL_TABLES_H
#define SPF_MODEL_TABLES_H

#include "model/trace.h"

/* Of spans, counters, switches, wakeups and raw events. */
static inline size_t spf_trace_row_count(const spf_trace *trace)
{
    return trace->spans.count + trace->counters.count + trace->sched.count + trace->wakeups.count +
           trace->events.count;
}

bool spf_trace_has_events(const spf_trace *trace, spf_event_domain domain);

/* Says if the row stays, and may change it. `index` is its place before any row was dropped. */
typedef bool spf_row_test(void *context, void *row, size_t index);

static inline void spf_keep_rows(spf_rows *rows, size_t row_size, spf_row_test *keeps,
                                 void *context)
{
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        void *row = spf_rows_at(rows, i, row_size);
        if (keeps(context, row, i))
            memmove(spf_rows_at(rows, kept++, row_size), row, row_size);
    }
    spf_rows_truncate(rows, kept, row_size);
}

#define SPF_KEEP_ROWS(type, rows, keeps, context) spf_keep_rows(rows, sizeof(type), keeps, context)

/* The same, and a flow stays if both its ends do. A failure is noted in the store. */
void spf_keep_spans(spf_trace *trace, spf_row_test *keeps, void *context);

/* Appends the rows from `first` up to, but without, `end`. A failure is noted in the store. */
void spf_copy_rows(spf_rows *to, const spf_rows *from, size_t first, size_t end, size_t row_size);

/*
 * A trace with no rows, owners or diagnostics, which borrows the store, strings and sources of the
 * lender. Only one of the two may intern. NULL on failure.
 */
spf_trace *spf_trace_borrow(const spf_trace *lender);
void spf_trace_free_borrower(spf_trace *borrower);

#endif
