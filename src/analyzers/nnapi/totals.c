/* From booked time to a run's results: Overall, self times, and which cells are unknown. */
#include "analyzers/nnapi/analysis.h"

#define ALL_LAYERS ((1U << SPF_NN_LAYERS) - 1)
#define REMOTE_LAYERS (1U << SPF_NN_IPC | 1U << SPF_NN_DRIVER)

typedef spf_ledger_cell *run_cells[SPF_NN_LAYERS][SPF_NN_COLUMNS];

static const unsigned main_phases[] = {SPF_NN_INITIALIZATION, SPF_NN_PREPARATION,
                                       SPF_NN_COMPILATION, SPF_NN_EXECUTION, SPF_NN_TERMINATION};

/* A layer lasts at least as long as those below it, even where it left no marks around them. */
static int64_t take_self(int64_t total, int64_t *below)
{
    int64_t self = SPF_MAX(total - *below, 0);
    *below += self;
    return self;
}

/* Works up a stack of layers. One with no Overall span has the sums of its phases. */
static void settle_overall(run_cells cells, unsigned layers)
{
    int64_t below_in_phase[SPF_COUNT(main_phases)] = {0};
    int64_t below = 0;
    for (unsigned layer = SPF_NN_LAYERS; layer-- > 0;) {
        if (!(layers >> layer & 1))
            continue;
        spf_ledger_cell sums = {0};
        for (size_t i = 0; i < SPF_COUNT(main_phases); i++) {
            int64_t total = cells[layer][main_phases[i]]->total;
            sums.total += total;
            sums.self += take_self(total, &below_in_phase[i]);
        }
        spf_ledger_cell *overall = cells[layer][SPF_NN_OVERALL];
        if (overall->total || layer == SPF_NN_APPLICATION) {
            overall->self = take_self(overall->total, &below);
        } else {
            *overall = sums;
            below += sums.self;
        }
    }
}

/* Applications and drivers need not trace, so zero there says nothing. */
static void mark_unknown(run_cells cells, unsigned column, bool is_subphase)
{
    for (unsigned layer = 0; layer < SPF_NN_LAYERS; layer++) {
        spf_ledger_cell *cell = cells[layer][column];
        if (!cell->total &&
            (layer == SPF_NN_APPLICATION || (layer == SPF_NN_DRIVER && is_subphase)))
            cell->total = cell->self = SPF_LEDGER_UNKNOWN;
    }
}

static void settle_column(run_cells cells, unsigned stage, unsigned phase)
{
    unsigned column = spf_nn_column(stage, phase);
    int64_t below = 0;
    for (unsigned layer = SPF_NN_LAYERS; layer-- > 0;)
        cells[layer][column]->self = take_self(cells[layer][column]->total, &below);
    mark_unknown(cells, column, spf_nn_is_subphase(phase));
}

/* In Overall, a driver that executed nothing stands beside the other layers, as AOSP has it. */
static unsigned layers_set_aside(const spf_ledger *ledger, size_t run)
{
    return spf_ledger_cell_at(ledger, run, SPF_NN_DRIVER, SPF_NN_EXECUTION)->total ? 0
                                                                                   : REMOTE_LAYERS;
}

void spf_nn_settle_totals(spf_nnapi *nnapi, size_t run)
{
    run_cells cells;
    for (unsigned layer = 0; layer < SPF_NN_LAYERS; layer++)
        for (unsigned column = 0; column < SPF_NN_COLUMNS; column++)
            cells[layer][column] = spf_ledger_cell_at(&nnapi->ledger, run, layer, column);

    unsigned aside = layers_set_aside(&nnapi->ledger, run);
    settle_overall(cells, aside);
    settle_overall(cells, ALL_LAYERS & ~aside);
    mark_unknown(cells, SPF_NN_OVERALL, false);
    for (unsigned phase = 0; phase < SPF_NN_OVERALL; phase++)
        settle_column(cells, SPF_NN_WHOLE_RUN, phase);
    for (unsigned stage = SPF_NN_IN_WARMUP; stage < SPF_NN_STAGES; stage++)
        for (unsigned phase = SPF_NN_EXECUTION; phase <= SPF_NN_RESULTS; phase++)
            settle_column(cells, stage, phase);
}

spf_ledger_cell spf_nn_all_layers(const spf_nnapi *nnapi, size_t run, unsigned column)
{
    unsigned aside = column == SPF_NN_OVERALL ? layers_set_aside(&nnapi->ledger, run) : 0;
    int64_t largest = 0;
    int64_t sums[2] = {0};
    for (unsigned layer = 0; layer < SPF_NN_LAYERS; layer++) {
        const spf_ledger_cell *cell = spf_ledger_cell_at(&nnapi->ledger, run, layer, column);
        largest = SPF_MAX(largest, cell->total);
        sums[aside >> layer & 1] += SPF_MAX(cell->self, 0);
    }
    return (spf_ledger_cell){.total = largest, .self = SPF_MAX(sums[0], sums[1])};
}
