/*
 * Time by run, layer and phase. An analysis decides which cell a stretch of a track belongs to;
 * the ledger adds it up, can keep it for drawing, and shows the cells as a result table.
 */
#ifndef SPF_ANALYZERS_LEDGER_H
#define SPF_ANALYZERS_LEDGER_H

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
} spf_ledger_shape;

typedef struct spf_ledger {
    const spf_trace *trace;
    spf_ledger_shape shape;
    SPF_ARRAY(spf_ledger_run) runs;
    spf_rows cells;    /* by run, then layer, then phase */
    spf_rows bookings; /* in the order that they were made, if they are kept */
} spf_ledger;

spf_ledger spf_ledger_start(const spf_trace *trace, spf_ledger_shape shape);
void spf_ledger_free(spf_ledger *ledger);

/* Adds a run whose cells are zero. On failure, false, with the failure noted in the store. */
bool spf_ledger_add_run(spf_ledger *ledger, spf_ledger_run run);

static inline spf_ledger_cell *spf_ledger_cell_at(const spf_ledger *ledger, size_t run,
                                                  size_t layer, size_t phase)
{
    size_t index = (run * ledger->shape.layer_count + layer) * ledger->shape.phase_count + phase;
    return SPF_ROW(spf_ledger_cell, &ledger->cells, index);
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
