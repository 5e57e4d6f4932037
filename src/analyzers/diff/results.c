/* From each row's figures to its change, the verdicts of the test and the gate, and the table. */
#include <math.h>
#include <stdio.h>

#include "analyzers/cells.h"
#include "analyzers/diff/diff.h"
#include "analyzers/diff/welch.h"
#include "analyzers/reordered_table.h"
#include "base/stored_sort.h"

typedef struct change {
    const spf_moments *sides;
    size_t runs[SPF_DIFF_SIDES];       /* that the mean is over */
    long double means[SPF_DIFF_SIDES]; /* NaN where there is no figure */
    long double difference;
    double percent; /* NaN unless the row is on both sides; infinite for growth from 0 */
} change;

typedef struct diff_table {
    spf_table table;
    const spf_diff *diff;
} diff_table;

static inline change change_of(const spf_diff *diff, size_t row)
{
    change found = {.sides = SPF_AT(diff->series.rows, row)->sides, .percent = NAN};
    bool is_sum = spf_diff_is_sum(diff->options.metric);
    for (size_t side = 0; side < SPF_DIFF_SIDES; side++) {
        size_t runs = found.runs[side] = is_sum ? diff->runs[side] : found.sides[side].runs;
        found.means[side] = runs ? found.sides[side].sum / (long double)runs : NAN;
    }
    found.difference = found.means[SPF_DIFF_NEW] - found.means[SPF_DIFF_BASE];
    if (found.sides[SPF_DIFF_BASE].runs && found.sides[SPF_DIFF_NEW].runs)
        found.percent = found.difference == 0
                            ? 0
                            : (double)(100 * found.difference / found.means[SPF_DIFF_BASE]);
    return found;
}

static spf_welch_sample spread_of(const change *found, size_t side)
{
    const spf_moments *moments = &found->sides[side];
    double count = (double)found->runs[side];
    double squares = moments->squares;
    if (moments->runs) {
        /* The runs that lack the row join as zeros. */
        double present = (double)moments->runs;
        double mean = (double)(moments->sum / present);
        squares += mean * mean * present * (count - present) / count;
    }
    return (spf_welch_sample){count, count > 1 ? squares / (count - 1) : NAN};
}

static double p_value_of(const change *found)
{
    return spf_welch_p_value((double)found->difference, spread_of(found, SPF_DIFF_BASE),
                             spread_of(found, SPF_DIFF_NEW));
}

/* A row that cannot be tested is not forgiven. */
static bool fails_gate(const spf_diff *diff, const change *found)
{
    const spf_diff_gate *gate = &diff->options.gate;
    return gate->is_set && found->percent > gate->percent &&
           found->difference >= gate->min_change &&
           !(gate->forgives_noise && p_value_of(found) >= diff->options.alpha);
}

/* A row on one side only counts as a change of its whole figure, but of no percentage. */
static double size_of(const spf_diff *diff, const change *found)
{
    if (diff->options.sorts_by_percent)
        return fabs(found->percent);
    if (!found->sides[SPF_DIFF_BASE].runs || !found->sides[SPF_DIFF_NEW].runs)
        return (double)found->means[found->sides[SPF_DIFF_NEW].runs > 0];
    return (double)fabsl(found->difference);
}

/* The bits of a double that is not negative are in the same order as its values. */
static int64_t descending_key(double size)
{
    int64_t bits;
    memcpy(&bits, &size, sizeof bits);
    return isnan(size) ? 0 : ~bits;
}

static bool order_rows(spf_diff *diff)
{
    size_t count = diff->series.rows.count;
    diff->order = SPF_ALLOCATE(spf_keyed, diff->series.store, count);
    for (size_t row = 0; diff->order && row < count; row++) {
        change found = change_of(diff, row);
        diff->order[row] = (spf_keyed){descending_key(size_of(diff, &found)), row};
    }
    return diff->order && spf_sort_stored(diff->series.store, diff->order, count, SPF_BY_KEY);
}

static bool find_failures(spf_diff *diff)
{
    diff->failures.store = diff->series.store;
    for (size_t i = 0; diff->options.gate.is_set && i < diff->series.rows.count; i++) {
        change found = change_of(diff, diff->order[i].value);
        if (fails_gate(diff, &found) && !SPF_PUSH(diff->failures, diff->order[i].value))
            return false;
    }
    return true;
}

spf_status spf_diff_finish(spf_diff *diff, spf_diff_summary *summary, spf_error *error)
{
    if (!diff->runs[SPF_DIFF_BASE] || !diff->runs[SPF_DIFF_NEW])
        return SPF_FAIL(error, SPF_ERR_USAGE, "each side needs at least one run");
    if (!order_rows(diff) || !find_failures(diff))
        return spf_fail_memory(error);
    SPF_TRY(spf_store_status(diff->series.store, error));
    *summary = (spf_diff_summary){.pack = *diff->pack ? diff->pack : NULL,
                                  .metric = diff->options.metric,
                                  .alpha = diff->options.alpha,
                                  .is_time = spf_diff_is_time(diff),
                                  .rows = diff->series.rows.count,
                                  .failures = diff->failures.count};
    memcpy(summary->runs, diff->runs, sizeof diff->runs);
    memcpy(summary->inner_runs, diff->inner_runs, sizeof diff->inner_runs);
    return SPF_OK;
}

static spf_cell real_cell(double value)
{
    return isfinite(value) ? spf_real_cell(value) : SPF_EMPTY_CELL;
}

/* Times are rounded to whole nanoseconds. Anything else is whole only if it is exactly so. */
static inline spf_cell figure_cell(long double figure, bool is_time)
{
    /* A double converts several times faster, and is exact in this range. */
    double near = (double)figure;
    if (fabs(near) < 0x1p50) {
        int64_t whole = (int64_t)(near + copysign(0.5, near));
        return is_time || (double)whole == near ? spf_integer_cell(whole) : spf_real_cell(near);
    }
    return fabsl(figure) < 0x1p63L ? spf_integer_cell(llroundl(figure)) : real_cell(near);
}

static inline spf_cell word_cell(spf_text word)
{
    spf_cell cell = spf_cell_of_kind(SPF_CELL_TEXT);
    cell.text = word;
    return cell;
}

static spf_cell status_cell(const change *found)
{
    if (!found->sides[SPF_DIFF_BASE].runs)
        return word_cell(SPF_TEXT("appeared"));
    if (!found->sides[SPF_DIFF_NEW].runs)
        return word_cell(SPF_TEXT("vanished"));
    if (isnan(found->percent))
        return SPF_EMPTY_CELL;
    if (found->percent == 0)
        return word_cell(SPF_TEXT("same"));
    return word_cell(found->percent > 0 ? SPF_TEXT("grew") : SPF_TEXT("shrank"));
}

static bool has_several_runs(const spf_diff *diff)
{
    return diff->runs[SPF_DIFF_BASE] > 1 || diff->runs[SPF_DIFF_NEW] > 1;
}

static spf_cell *put_noise(spf_cell *cell, const spf_diff *diff, const change *found)
{
    double p_value = p_value_of(found);
    *cell++ = isnan(p_value)
                  ? SPF_EMPTY_CELL
                  : word_cell(p_value < diff->options.alpha ? SPF_TEXT("yes") : SPF_TEXT("no"));
    *cell++ = real_cell(p_value);
    for (size_t side = 0; side < SPF_DIFF_SIDES; side++)
        *cell++ = figure_cell(sqrt(spread_of(found, side).variance), spf_diff_is_time(diff));
    for (size_t side = 0; side < SPF_DIFF_SIDES; side++)
        *cell++ = spf_integer_cell((int64_t)found->sides[side].runs);
    return cell;
}

static bool shows_counts(const spf_diff *diff)
{
    return !diff->has_no_counts && diff->options.metric != SPF_DIFF_COUNT;
}

static void prefetch_row(const spf_table *table, size_t row, unsigned stage)
{
    spf_series_prefetch(&((const diff_table *)table)->diff->series, row, stage);
}

static bool read_row(const spf_table *table, size_t row, spf_cell *cell)
{
    const spf_diff *diff = ((const diff_table *)table)->diff;
    change found = change_of(diff, row);
    bool is_time = spf_diff_is_time(diff);
    cell = spf_put_series_keys(cell, &diff->series, row);
    cell[0] = figure_cell(found.means[SPF_DIFF_BASE], is_time);
    cell[1] = figure_cell(found.means[SPF_DIFF_NEW], is_time);
    /* So that the three columns agree after rounding. */
    bool are_whole = cell[0].kind == SPF_CELL_INTEGER && cell[1].kind == SPF_CELL_INTEGER;
    cell[2] = are_whole ? spf_integer_cell(cell[1].integer - cell[0].integer)
                        : figure_cell(found.difference, is_time);
    cell += 3;
    *cell++ = real_cell(found.percent);
    *cell++ = status_cell(&found);
    if (diff->options.gate.is_set)
        *cell++ = fails_gate(diff, &found) ? word_cell(SPF_TEXT("failed")) : SPF_EMPTY_CELL;
    if (has_several_runs(diff))
        cell = put_noise(cell, diff, &found);
    for (size_t side = 0; shows_counts(diff) && side < SPF_DIFF_SIDES; side++)
        *cell++ = figure_cell((double)found.sides[side].count / (double)diff->runs[side], false);
    return true;
}

static void add_column(spf_table *table, const char *name, spf_column_type type)
{
    spf_table_add_columns(table, &(spf_column){name, type}, 1);
}

static void add_key_columns(spf_table *table, const spf_diff *diff)
{
    if (diff->subject == SPF_DIFF_PROFILES) {
        add_column(table, "region", SPF_COLUMN_TEXT);
        add_column(table, "counter", SPF_COLUMN_TEXT);
        add_column(table, "unit", SPF_COLUMN_TEXT);
    } else if (diff->subject == SPF_DIFF_PHASES) {
        add_column(table, "layer", SPF_COLUMN_TEXT);
        add_column(table, "phase", SPF_COLUMN_TEXT);
    } else {
        spf_keys_add_columns(&diff->keys, table);
    }
}

static void add_columns(spf_table *table, const spf_diff *diff)
{
    bool is_time = spf_diff_is_time(diff);
#define ADD_FIGURE(name)                             \
    add_column(table, is_time ? name "_ns" : (name), \
               is_time ? SPF_COLUMN_DURATION : SPF_COLUMN_REAL)
    add_key_columns(table, diff);
    ADD_FIGURE("base");
    ADD_FIGURE("new");
    ADD_FIGURE("change");
    add_column(table, "change_percent", SPF_COLUMN_PERCENT);
    add_column(table, "status", SPF_COLUMN_TEXT);
    if (diff->options.gate.is_set)
        add_column(table, "gate", SPF_COLUMN_TEXT);
    if (has_several_runs(diff)) {
        add_column(table, "exceeds_noise", SPF_COLUMN_TEXT);
        add_column(table, "p_value", SPF_COLUMN_REAL);
        ADD_FIGURE("base_stddev");
        ADD_FIGURE("new_stddev");
        add_column(table, "base_runs", SPF_COLUMN_INTEGER);
        add_column(table, "new_runs", SPF_COLUMN_INTEGER);
    }
#undef ADD_FIGURE
    if (shows_counts(diff)) {
        add_column(table, "base_count", SPF_COLUMN_REAL);
        add_column(table, "new_count", SPF_COLUMN_REAL);
    }
}

spf_status spf_diff_table(const spf_diff *diff, size_t top, spf_table **table, spf_error *error)
{
    diff_table *self = calloc(1, sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    self->diff = diff;
    add_columns(&self->table, diff);
    self->table.row_count = diff->series.rows.count;
    self->table.prefetch_row = prefetch_row;
    self->table.read_row = read_row;
    self->table.store = diff->series.store;
    *table = &self->table;
    size_t count = top ? SPF_MIN(top, self->table.row_count) : self->table.row_count;
    spf_keyed *order = SPF_ALLOCATE(spf_keyed, self->table.store, count);
    if (order)
        spf_store_copy(self->table.store, order, diff->order, count * sizeof *order);
    return spf_reorder_table(table, order, count, error);
}

spf_diff_failure spf_diff_failure_at(const spf_diff *diff, size_t index)
{
    size_t row = diff->failures.items[index];
    change found = change_of(diff, row);
    spf_diff_failure failure = {
        .figures = {(double)found.means[SPF_DIFF_BASE], (double)found.means[SPF_DIFF_NEW]},
        .percent = found.percent};
    spf_cell keys[SPF_MAX_KEYS];
    const spf_cell *end = spf_put_series_keys(keys, &diff->series, row);
    for (const spf_cell *key = keys; key < end; key++) {
        char room[SPF_NUMBER_ROOM];
        spf_text text = key->kind == SPF_CELL_EMPTY ? SPF_TEXT("-") : spf_cell_text(key, room);
        size_t used = strlen(failure.name);
        snprintf(failure.name + used, sizeof failure.name - used, "%s%.*s", used ? " / " : "",
                 SPF_TEXT_ARGS(text));
    }
    return failure;
}
