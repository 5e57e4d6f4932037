#include "analyzers/ledger.h"

spf_ledger spf_ledger_start(const spf_trace *trace, spf_ledger_shape shape)
{
    if (!shape.places)
        shape.place_count = shape.layer_count * shape.phase_count;
    return (spf_ledger){.trace = trace,
                        .shape = shape,
                        .runs = {.store = trace->store},
                        .cells = {.store = trace->store},
                        .splits = {.store = trace->store},
                        .bookings = {.store = trace->store}};
}

void spf_ledger_free(spf_ledger *ledger)
{
    SPF_FREE(ledger->runs);
    spf_rows_free(&ledger->cells);
    spf_rows_free(&ledger->splits);
    spf_rows_free(&ledger->bookings);
}

bool spf_ledger_add_run(spf_ledger *ledger, spf_ledger_run run)
{
    for (size_t left = ledger->shape.place_count; left; left--) {
        spf_ledger_cell *cell = SPF_APPEND(spf_ledger_cell, &ledger->cells);
        if (!cell)
            return false;
        *cell = (spf_ledger_cell){0};
        if (!ledger->shape.keeps_splits)
            continue;
        spf_ledger_split *split = SPF_APPEND(spf_ledger_split, &ledger->splits);
        if (!split)
            return false;
        *split = (spf_ledger_split){0};
    }
    if (SPF_PUSH(ledger->runs, run))
        return true;
    spf_store_fail_memory(ledger->trace->store);
    return false;
}

void spf_ledger_book(spf_ledger *ledger, const spf_booking *booking)
{
    spf_ledger_cell *cell =
        spf_ledger_cell_at(ledger, booking->run, booking->layer, booking->phase);
    int64_t time = booking->end - booking->start - booking->excluded;
    cell->count++;
    cell->total += SPF_MIN(time, SPF_LEDGER_LIMIT - cell->total);
    if (!ledger->shape.keeps_bookings)
        return;
    spf_booking *kept = SPF_APPEND(spf_booking, &ledger->bookings);
    if (kept)
        *kept = *booking;
}

typedef struct ledger_table {
    spf_table table;
    const spf_ledger *ledger;
    spf_ledger_view view;
} ledger_table;

static const spf_column known_columns[] = {
    [SPF_LEDGER_RUN] = {"run", SPF_COLUMN_INTEGER},
    [SPF_LEDGER_NAME] = {"name", SPF_COLUMN_TEXT},
    [SPF_LEDGER_LAYER] = {"layer", SPF_COLUMN_TEXT},
    [SPF_LEDGER_PHASE] = {"phase", SPF_COLUMN_TEXT},
    [SPF_LEDGER_COUNT] = {"count", SPF_COLUMN_INTEGER},
    [SPF_LEDGER_TOTAL] = {"total_ns", SPF_COLUMN_DURATION},
    [SPF_LEDGER_SELF] = {"self_ns", SPF_COLUMN_DURATION},
    [SPF_LEDGER_PID] = {"pid", SPF_COLUMN_INTEGER},
    [SPF_LEDGER_INCOMPLETE] = {"incomplete", SPF_COLUMN_INTEGER},
    [SPF_LEDGER_RUNNING] = {"running_ns", SPF_COLUMN_DURATION},
    [SPF_LEDGER_RUNNABLE] = {"runnable_ns", SPF_COLUMN_DURATION},
    [SPF_LEDGER_SLEEPING] = {"sleeping_ns", SPF_COLUMN_DURATION},
};

static bool read_row(const spf_table *table, size_t row, spf_cell *cells)
{
    const ledger_table *self = (const ledger_table *)table;
    const spf_ledger *ledger = self->ledger;
    size_t phase = row % ledger->shape.phase_count;
    size_t layer = row / ledger->shape.phase_count % ledger->shape.layer_count;
    size_t index = row / ledger->shape.phase_count / ledger->shape.layer_count;
    if (self->view.shows && !self->view.shows(ledger, index, layer, phase))
        return false;

    const spf_ledger_run *run = &ledger->runs.items[index];
    const spf_ledger_cell *cell = spf_ledger_cell_at(ledger, index, layer, phase);
    int64_t pid = spf_pid_of(ledger->trace, run->process);
    spf_ledger_split split = spf_ledger_split_at(ledger, index, layer, phase);
    const spf_cell known[] = {
        [SPF_LEDGER_RUN] = spf_integer_cell(self->view.first_run_number + (int64_t)index),
        [SPF_LEDGER_NAME] = spf_name_cell(ledger->trace->strings, run->name),
        [SPF_LEDGER_LAYER] = spf_text_cell(spf_text_of(ledger->shape.layers[layer])),
        [SPF_LEDGER_PHASE] = spf_text_cell(spf_text_of(ledger->shape.phases[phase])),
        [SPF_LEDGER_COUNT] = spf_integer_cell(cell->count),
        [SPF_LEDGER_TOTAL] = spf_integer_cell_unless(cell->total, SPF_LEDGER_UNKNOWN),
        [SPF_LEDGER_SELF] = spf_integer_cell_unless(cell->self, SPF_LEDGER_UNKNOWN),
        [SPF_LEDGER_PID] = spf_integer_cell_unless(pid, SPF_NO_ID),
        [SPF_LEDGER_INCOMPLETE] = spf_integer_cell(run->is_incomplete),
        [SPF_LEDGER_RUNNING] = spf_split_cell(&split, SPF_RUNNING),
        [SPF_LEDGER_RUNNABLE] = spf_split_cell(&split, SPF_RUNNABLE),
        [SPF_LEDGER_SLEEPING] = spf_split_cell(&split, SPF_SLEEPING),
    };
    for (size_t i = 0; i < self->view.column_count; i++)
        cells[i] = known[self->view.columns[i]];
    return true;
}

spf_status spf_ledger_table(const spf_ledger *ledger, spf_ledger_view view, spf_table **table,
                            spf_error *error)
{
    ledger_table *self = malloc(sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    *self = (ledger_table){.table = {.row_count = ledger->runs.count * ledger->shape.layer_count *
                                                  ledger->shape.phase_count,
                                     .read_row = read_row,
                                     .store = ledger->trace->store},
                           .ledger = ledger,
                           .view = view};
    for (size_t i = 0; i < view.column_count; i++)
        spf_table_add_columns(&self->table, &known_columns[view.columns[i]], 1);
    *table = &self->table;
    return SPF_OK;
}
