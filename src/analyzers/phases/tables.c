#include "analyzers/phases/tables.h"

#include "analyzers/percentiles.h"
#include "base/sort.h"

static const unsigned spread_percents[SPF_SPREAD_COUNT] = {0, 25, 50, 75, 95, 100};

/* Says whether any run has the cell. `selves` has room for a value for each run. */
static bool summarize(const spf_phases *phases, spf_cell_summary *summary, int64_t *selves)
{
    const spf_ledger *ledger = spf_phases_ledger(phases);
    bool is_present = false;
    for (size_t run = 0; run < ledger->runs.count; run++) {
        selves[run] = 0;
        const spf_ledger_cell *cell =
            spf_ledger_cell_at(ledger, run, summary->layer, summary->phase);
        if (!spf_phases_has_cell(phases, run, summary->layer, summary->phase) ||
            cell->total == SPF_LEDGER_UNKNOWN)
            continue;
        is_present = true;
        selves[run] = cell->self;
        summary->sums.count += cell->count;
        spf_ledger_add(&summary->sums.total, cell->total);
        spf_ledger_add(&summary->sums.self, cell->self);
        spf_ledger_split split = spf_ledger_split_at(ledger, run, summary->layer, summary->phase);
        summary->split.is_known |= split.is_known;
        for (size_t i = 0; i < SPF_ACTIVITY_COUNT; i++)
            spf_ledger_add(&summary->split.times[i], split.times[i]);
    }
    size_t first = spf_first_compared_run(phases);
    size_t count = ledger->runs.count - first;
    spf_select_percentiles(phases->trace->store, selves + first, count, spread_percents,
                           SPF_SPREAD_COUNT);
    for (size_t i = 0; i < SPF_SPREAD_COUNT; i++)
        summary->spread[i] = spf_percentile(selves + first, count, spread_percents[i]);
    return is_present;
}

spf_status spf_summarize_cells(const spf_phases *phases, spf_cell_summaries *summaries,
                               spf_error *error)
{
    const spf_ledger *ledger = spf_phases_ledger(phases);
    const spf_ledger_shape *shape = &ledger->shape;
    int64_t *selves = SPF_ALLOCATE(int64_t, phases->trace->store, ledger->runs.count);
    bool is_good = selves != NULL;
    for (size_t pair = 0; is_good && pair < shape->layer_count * shape->phase_count; pair++) {
        spf_cell_summary summary = {.layer = pair / shape->phase_count,
                                    .phase = pair % shape->phase_count};
        if ((!shape->places || shape->places[pair]) && summarize(phases, &summary, selves))
            is_good = SPF_PUSH(*summaries, summary);
    }
    spf_store_free(phases->trace->store, selves);
    return is_good ? SPF_OK : spf_fail_memory(error);
}

static const struct {
    spf_column column;
    unsigned part; /* 0 if it is in all */
} summary_columns[] = {
    {{"layer", SPF_COLUMN_TEXT}, 0},
    {{"phase", SPF_COLUMN_TEXT}, 0},
    {{"count", SPF_COLUMN_INTEGER}, SPF_SHOWS_SUMS},
    {{"total_ns", SPF_COLUMN_DURATION}, SPF_SHOWS_SUMS},
    {{"self_ns", SPF_COLUMN_DURATION}, SPF_SHOWS_SUMS},
    {{"running_ns", SPF_COLUMN_DURATION}, SPF_SHOWS_SPLIT},
    {{"runnable_ns", SPF_COLUMN_DURATION}, SPF_SHOWS_SPLIT},
    {{"sleeping_ns", SPF_COLUMN_DURATION}, SPF_SHOWS_SPLIT},
    {{"min_ns", SPF_COLUMN_DURATION}, SPF_SHOWS_SPREAD},
    {{"p25_ns", SPF_COLUMN_DURATION}, SPF_SHOWS_SPREAD},
    {{"median_ns", SPF_COLUMN_DURATION}, SPF_SHOWS_SPREAD},
    {{"p75_ns", SPF_COLUMN_DURATION}, SPF_SHOWS_SPREAD},
    {{"p95_ns", SPF_COLUMN_DURATION}, SPF_SHOWS_SPREAD},
    {{"max_ns", SPF_COLUMN_DURATION}, SPF_SHOWS_SPREAD},
};

static void fill_summary_row(const spf_ledger_shape *shape, const spf_cell_summary *summary,
                             spf_cell *cells)
{
    *cells++ = spf_string_cell(shape->layers[summary->layer]);
    *cells++ = spf_string_cell(shape->phases[summary->phase]);
    *cells++ = spf_integer_cell(summary->sums.count);
    *cells++ = spf_integer_cell(summary->sums.total);
    *cells++ = spf_integer_cell(summary->sums.self);
    for (spf_activity activity = 0; activity < SPF_ACTIVITY_COUNT; activity++)
        *cells++ = spf_split_cell(&summary->split, activity);
    for (size_t i = 0; i < SPF_SPREAD_COUNT; i++)
        *cells++ = spf_integer_cell(summary->spread[i]);
}

spf_status spf_cell_summary_table(const spf_phases *phases, const spf_cell_summaries *summaries,
                                  unsigned parts, spf_table **table, spf_error *error)
{
    spf_column columns[SPF_COUNT(summary_columns)];
    size_t picked[SPF_COUNT(summary_columns)];
    size_t count = 0;
    for (size_t i = 0; i < SPF_COUNT(summary_columns); i++) {
        columns[count] = summary_columns[i].column;
        picked[count] = i;
        count += !(summary_columns[i].part & ~parts);
    }
    spf_table_builder builder = {.columns = columns, .column_count = count};
    for (size_t row = 0; row < summaries->count; row++) {
        spf_cell cells[SPF_COUNT(summary_columns)];
        fill_summary_row(&spf_phases_ledger(phases)->shape, &summaries->items[row], cells);
        for (size_t i = 0; i < count; i++)
            cells[i] = cells[picked[i]];
        spf_table_add_row(&builder, cells);
    }
    return spf_table_finish(&builder, table, error);
}

/* Keeps the largest in a heap, then sorts them. Of equal times, the name met first wins. */
static void pick_largest(const spf_phases *phases, spf_keyed *largest, size_t count)
{
    for (size_t i = 0; i < phases->unclaimed.count; i++) {
        spf_keyed entry = {SPF_AT(phases->unclaimed, i)->time, ~i};
        if (i < count)
            spf_heap_push(largest, i, entry);
        else if (spf_keyed_precedes(largest[0], entry))
            spf_heap_replace_top(largest, count, entry);
    }
    for (; count > 1; count--) {
        spf_keyed least = largest[0];
        spf_heap_pop(largest, count);
        largest[count - 1] = least;
    }
}

spf_status spf_unclaimed_table(const spf_phases *phases, size_t most_rows, spf_table **table,
                               spf_error *error)
{
    static const spf_column columns[] = {
        {"self_ns", SPF_COLUMN_DURATION}, {"share_percent", SPF_COLUMN_PERCENT},
        {"count", SPF_COLUMN_INTEGER},    {"category", SPF_COLUMN_TEXT},
        {"name", SPF_COLUMN_TEXT},
    };
    size_t count = SPF_MIN(most_rows, phases->unclaimed.count);
    spf_keyed *largest = calloc(count + 1, sizeof *largest);
    if (!largest)
        return spf_fail_memory(error);
    pick_largest(phases, largest, count);
    const spf_pool *strings = phases->trace->strings;
    spf_table_builder builder = {.columns = columns, .column_count = SPF_COUNT(columns)};
    for (size_t i = 0; i < count && largest[i].key > 0; i++) {
        const spf_unclaimed *entry = &phases->unclaimed.items[~largest[i].value];
        spf_cell cells[] = {spf_integer_cell(entry->time), spf_share_cell(phases, entry->time),
                            spf_integer_cell(entry->count), spf_name_cell(strings, entry->category),
                            spf_name_cell(strings, entry->name)};
        spf_table_add_row(&builder, cells);
    }
    free(largest);
    return spf_table_finish(&builder, table, error);
}

static spf_status runs_table(const spf_phases *phases, spf_table **table, spf_error *error)
{
    static const spf_column columns[] = {
        {"run", SPF_COLUMN_INTEGER},     {"ts_ns", SPF_COLUMN_TIME},
        {"dur_ns", SPF_COLUMN_DURATION}, {"incomplete", SPF_COLUMN_INTEGER},
        {"name", SPF_COLUMN_TEXT},
    };
    const spf_ledger *ledger = spf_phases_ledger(phases);
    spf_table_builder builder = {.columns = columns, .column_count = SPF_COUNT(columns)};
    for (size_t i = phases->set->runs_end_with_span; i < ledger->runs.count; i++) {
        const spf_ledger_run *run = &ledger->runs.items[i];
        spf_cell cells[] = {spf_integer_cell(spf_phases_run_number(phases, i)),
                            spf_integer_cell(run->start), spf_integer_cell(spf_run_length(run)),
                            spf_integer_cell(run->is_incomplete),
                            spf_name_cell(phases->trace->strings, run->name)};
        spf_table_add_row(&builder, cells);
    }
    return spf_table_finish(&builder, table, error);
}

spf_status spf_phases_table(const spf_phases *phases, spf_phases_view view, spf_table **table,
                            spf_error *error)
{
    if (view == SPF_PHASES_CELLS)
        return spf_ledger_table(spf_phases_ledger(phases), spf_phases_ledger_view(phases), table,
                                error);
    if (view == SPF_PHASES_RUNS)
        return runs_table(phases, table, error);
    if (view == SPF_PHASES_UNCLAIMED)
        return spf_unclaimed_table(phases, SIZE_MAX, table, error);
    spf_cell_summaries summaries = {0};
    spf_status status = spf_summarize_cells(phases, &summaries, error);
    if (status == SPF_OK)
        status = spf_cell_summary_table(phases, &summaries, ~0U, table, error);
    SPF_FREE(summaries);
    return status;
}
