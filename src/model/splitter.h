/*
 * Deals a trace out into parts, each of which has what a window over its time would keep. What a
 * part has on entry comes from the part before, so the work is in proportion to the parts' rows.
 */
#ifndef SPF_MODEL_SPLITTER_H
#define SPF_MODEL_SPLITTER_H

#include "model/carried.h"
#include "model/owners.h"
#include "model/window.h"

#define SPF_TIMED_TABLES 6

/* Failures are noted in the store. */
typedef struct spf_splitter {
    spf_trace *whole; /* it must not be used until the splitter is freed */
    spf_trace *part;
    size_t new_flows; /* in the part, and in none before it */

    spf_window window;
    spf_owners owners;
    bool is_installed;
    spf_carried carried;
    size_t entered[SPF_TIMED_TABLES]; /* how many of the part's rows it has on entry */
    /* The row of the whole that follows those; and last, the next of the carried moments. */
    size_t next[SPF_TIMED_TABLES + 1];
    SPF_ARRAY(size_t) origins; /* the rows in the whole of the spans that it has on entry */
    /* Lists of the whole's flows, by their later span. A link is a flow's row plus one. */
    size_t *first_flows;
    size_t *next_flows;
} spf_splitter;

/* The first part begins with it. Free it even if this fails. */
spf_status spf_splitter_start(spf_splitter *splitter, spf_trace *whole, bool keeps_packets,
                              spf_error *error);
void spf_splitter_free(spf_splitter *splitter);

/* Of the whole's first row at `ts` or later, or INT64_MAX if there is none. */
int64_t spf_splitter_next_time(const spf_splitter *splitter, int64_t ts);

size_t spf_splitter_rows_before(const spf_splitter *splitter, int64_t ts);

/* The time of the whole's row of that number, counting through all tables; or INT64_MAX. */
int64_t spf_splitter_time_of_row(const spf_splitter *splitter, size_t number);

/* Readies the part for writing, up to but without `end`. It may be tried with several ends. */
spf_status spf_splitter_fill(spf_splitter *splitter, int64_t end, spf_error *error);

/* Begins the next part. The last one must have reached every row before `start`. */
spf_status spf_splitter_advance(spf_splitter *splitter, int64_t start, spf_error *error);

#endif
