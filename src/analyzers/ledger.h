/*
 * Time by run, layer and phase. An analysis decides which cell a stretch of a track belongs to;
 * the ledger adds it up, can keep it for drawing, and shows the cells as a result table.
 */
#ifndef SPF_ANALYZERS_LEDGER_H
#define SPF_ANALYZERS_LEDGER_H

#include "analyzers/thread_time.h"
#include "model/table.h"
#include "model/trace.h"

/* A time that the capture does not give. Tables leave it empty. */
#define SPF_LEDGER_UNKNOWN INT64_MIN

/* A total stops here, at 18 years, so that a few of them can be added without overflow. */
#define SPF_LEDGER_LIMIT (INT64_MAX / 16)

typedef struct spf_ledger_cell {
    int64_t count;
    int64_t total;
    int64_t self; /* what that means differs between analyses, so they set it */
} spf_ledger_cell;

/* A cell's self time by what its threads were doing. */
typedef struct spf_ledger_split {
    int64_t times[SPF_ACTIVITY_COUNT];
    bool is_known;
} spf_ledger_split;

typedef struct spf_ledger_run {
    int64_t start;
    int64_t end;
    spf_name name;
    uint32_t process; /* 0 if the run is not one process's */
    bool is_incomplete;
} spf_ledger_run;

typedef struct spf_booking {
    int64_t start;
    int64_t end;
    int64_t excluded; /* how much of the stretch counts elsewhere instead */
    uint32_t track;
    uint32_t run;
    uint32_t layer;
    uint32_t phase;
} spf_booking;

/* The names must outlast the ledger. */
typedef struct spf_ledger_shape {
    const char *const *layers; /* top down */
    size_t layer_count;
    const char *const *phases;
    size_t phase_count;
    bool keeps_bookings;
    bool keeps_splits;
    /*
     * May be NULL. Where most pairs of layer and phase are never booked, this gives the others a
     * place from 1 in each run, by layer and then phase. The rest share place 0, which stays zero.
     */
    const uint32_t *places;
    size_t place_count;
} spf_ledger_shape;

typedef struct spf_ledger {
    const spf_trace *trace;
    spf_ledger_shape shape;
    SPF_ARRAY(spf_ledger_run) runs;
    spf_rows cells;    /* by run, then place */
    spf_rows splits;   /* one for each cell, if they are kept */
    spf_rows bookings; /* in the order that they were made, if they are kept */
} spf_ledger;

spf_ledger spf_ledger_start(const spf_trace *trace, spf_ledger_shape shape);
void spf_ledger_free(spf_ledger *ledger);

/* Adds a run whose cells are zero. On failure, false, with the failure noted in the store. */
bool spf_ledger_add_run(spf_ledger *ledger, spf_ledger_run run);

/* The cell's row in `cells` and `splits`. */
static inline size_t spf_ledger_index(const spf_ledger *ledger, size_t run, size_t layer,
                                      size_t phase)
{
    const spf_ledger_shape *shape = &ledger->shape;
    size_t pair = layer * shape->phase_count + phase;
    return run * shape->place_count + (shape->places ? shape->places[pair] : pair);
}

static inline spf_ledger_cell *spf_ledger_cell_at(const spf_ledger *ledger, size_t run,
                                                  size_t layer, size_t phase)
{
    return SPF_ROW(spf_ledger_cell, &ledger->cells, spf_ledger_index(ledger, run, layer, phase));
}

static inline spf_ledger_split spf_ledger_split_at(const spf_ledger *ledger, size_t run,
                                                   size_t layer, size_t phase)
{
    if (!ledger->shape.keeps_splits)
        return (spf_ledger_split){0};
    return *SPF_ROW(spf_ledger_split, &ledger->splits, spf_ledger_index(ledger, run, layer, phase));
}

static inline spf_cell spf_split_cell(const spf_ledger_split *split, spf_activity activity)
{
    return split->is_known ? spf_integer_cell(split->times[activity]) : SPF_EMPTY_CELL;
}

/* Adds a time, or takes it off, and stays between 0 and the limit. */
static inline void spf_ledger_add(int64_t *sum, int64_t time)
{
    *sum += SPF_MAX(SPF_MIN(time, SPF_LEDGER_LIMIT - *sum), -*sum);
}

/* Adds to the count and total of the booking's cell. A failure is noted in the store. */
void spf_ledger_book(spf_ledger *ledger, const spf_booking *booking);

typedef enum spf_ledger_column {
    SPF_LEDGER_RUN,
    SPF_LEDGER_NAME,
    SPF_LEDGER_LAYER,
    SPF_LEDGER_PHASE,
    SPF_LEDGER_COUNT,
    SPF_LEDGER_TOTAL,
    SPF_LEDGER_SELF,
    SPF_LEDGER_PID,
    SPF_LEDGER_INCOMPLETE,
    SPF_LEDGER_RUNNING,
    SPF_LEDGER_RUNNABLE,
    SPF_LEDGER_SLEEPING,
} spf_ledger_column;

typedef struct spf_ledger_view {
    const spf_ledger_column *columns; /* must outlast the table */
    size_t column_count;
    int64_t first_run_number;
    /* NULL shows every cell. */
    bool (*shows)(const spf_ledger *ledger, size_t run, size_t layer, size_t phase);
} spf_ledger_view;

/* A row for each cell. The table borrows from the ledger. */
spf_status spf_ledger_table(const spf_ledger *ledger, spf_ledger_view view, spf_table **table,
                            spf_error *error);

#endif
