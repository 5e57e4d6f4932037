/* One figure for each row of each run, from spans, from phases or from a profiler's reports. */
#include <math.h>

#include "analyzers/diff/diff.h"
#include "analyzers/durations.h"
#include "analyzers/percentiles.h"
#include "analyzers/phases/phases.h"
#include "base/stored_sort.h"
#include "spanfold/profile.h"

static const spf_diagnostic_kind nothing_to_compare = {
    "nothing_to_compare", SPF_WARNING,
    "No span of this capture ends, passes the filters and matches any rules, so it has no rows."};
static const spf_diagnostic_kind incomplete_run = {
    "incomplete_run_left_out", SPF_WARNING,
    "A run that the capture holds only in part is not compared."};

/* The spans of one row in one run. */
typedef struct sample {
    size_t count;
    long double total; /* NaN if unknown, as `self` may be */
    long double self;
    const int64_t *durations; /* selected for the metric's percent */
} sample;

static unsigned percent_of(spf_diff_metric metric)
{
    static const unsigned percents[] = SPF_DURATION_PERCENTS;
    return percents[metric - SPF_DIFF_MIN];
}

static long double figure_of(const sample *spans, spf_diff_metric metric)
{
    switch (metric) {
    case SPF_DIFF_TOTAL:
        return spans->total;
    case SPF_DIFF_SELF:
        return spans->self;
    case SPF_DIFF_COUNT:
        return (long double)spans->count;
    case SPF_DIFF_MEAN:
        return spans->total / (long double)spans->count;
    default:
        if (!spans->durations || !spans->count)
            return NAN;
        return (long double)spf_percentile(spans->durations, spans->count, percent_of(metric));
    }
}

static bool add_figure(spf_diff *diff, spf_diff_side side, const spf_cell *keys, size_t key_count,
                       long double figure, uint64_t count)
{
    spf_series_row *row = spf_series_row_of(&diff->series, keys, key_count);
    if (row)
        spf_moments_add(&row->sides[side], figure, count);
    return row != NULL;
}

static void report_nothing(spf_trace *trace)
{
    const char *name = spf_trace_source_count(trace) ? spf_trace_source(trace, 0).name : "";
    spf_trace_report(trace, &nothing_to_compare, spf_text_of(name), 1, SPF_NOWHERE);
}

static long double known_sum(int64_t sum)
{
    return sum == SPF_NO_SUM ? NAN : (long double)sum;
}

spf_status spf_diff_add_spans(spf_diff *diff, spf_diff_side side, spf_trace *trace,
                              spf_error *error)
{
    spf_grouping grouping = {.trace = trace, .keys = &diff->keys};
    spf_durations durations = {0};
    spf_status status = spf_measure_spans(&grouping, NULL, &durations, error);
    for (size_t group = 0; group < durations.groups.count && status == SPF_OK; group++) {
        const spf_group_sums *sums = &durations.groups.items[group];
        sample spans = {sums->count, known_sum(sums->total), known_sum(sums->self),
                        durations.values + sums->first};
        spf_cell keys[SPF_MAX_KEYS];
        spf_put_group_keys(keys, &grouping, group);
        if (!add_figure(diff, side, keys, diff->keys.count, figure_of(&spans, diff->options.metric),
                        spans.count))
            status = spf_fail_memory(error);
    }
    if (durations.groups.count == 0)
        report_nothing(trace);
    spf_durations_free(&durations);
    spf_grouping_free(&grouping);
    diff->runs[side]++;
    return status == SPF_OK ? spf_store_status(trace->store, error) : status;
}

typedef struct phase_walk {
    spf_diff *diff;
    spf_diff_side side;
    const spf_phases *phases;
    const spf_ledger *ledger;
    bool has_rows;
    /* For a metric of single spans: the bookings by layer, phase and run, and their durations. */
    spf_keyed *places;
    int64_t *durations;
    size_t next;
} phase_walk;

static int64_t place_of(const spf_ledger *ledger, size_t layer, size_t phase, size_t run)
{
    return (int64_t)((layer * ledger->shape.phase_count + phase) * ledger->runs.count + run);
}

static bool sort_bookings(phase_walk *walk)
{
    const spf_rows *bookings = &walk->ledger->bookings;
    walk->places = SPF_ALLOCATE(spf_keyed, bookings->store, bookings->count);
    walk->durations = SPF_ALLOCATE(int64_t, bookings->store, bookings->count);
    if (!walk->places || !walk->durations)
        return false;
    spf_cursor cursor = {.rows = bookings};
    for (const spf_booking *booking; (booking = SPF_NEXT(spf_booking, &cursor));)
        walk->places[cursor.index - 1] =
            (spf_keyed){place_of(walk->ledger, booking->layer, booking->phase, booking->run),
                        (uint64_t)(booking->end - booking->start)};
    return spf_sort_stored(bookings->store, walk->places, bookings->count, SPF_BY_KEY);
}

/* The bookings from place `first` up to `end`. Each call's places are later than the last's. */
static sample take_bookings(phase_walk *walk, int64_t first, int64_t end)
{
    sample spans = {.durations = walk->durations};
    for (; walk->next < walk->ledger->bookings.count; walk->next++) {
        spf_keyed booking = walk->places[walk->next];
        if (booking.key >= end)
            break;
        if (booking.key >= first) {
            walk->durations[spans.count++] = (int64_t)booking.value;
            spans.total += (long double)booking.value;
        }
    }
    spf_diff_metric metric = walk->diff->options.metric;
    if (spans.count && metric != SPF_DIFF_MEAN)
        spf_select_percentiles(walk->ledger->trace->store, walk->durations, spans.count,
                               &(unsigned){percent_of(metric)}, 1);
    return spans;
}

/* False if none of the runs has the cell. */
static bool sum_cells(const phase_walk *walk, size_t layer, size_t phase, size_t first, size_t end,
                      sample *spans)
{
    *spans = (sample){0};
    for (size_t run = first; run < end; run++) {
        const spf_ledger_cell *cell = spf_ledger_cell_at(walk->ledger, run, layer, phase);
        if ((cell->count || cell->total) && cell->total != SPF_LEDGER_UNKNOWN &&
            spf_phases_has_cell(walk->phases, run, layer, phase)) {
            spans->count += (size_t)cell->count;
            spans->total += (long double)cell->total;
            spans->self += (long double)cell->self;
        }
    }
    return spans->count || spans->total > 0;
}

/* Adds the cell's time in the runs from `first` up to `end` as one figure. */
static bool add_cell(phase_walk *walk, size_t layer, size_t phase, size_t first, size_t end)
{
    const spf_ledger *ledger = walk->ledger;
    sample spans;
    if (!sum_cells(walk, layer, phase, first, end, &spans))
        return true;
    if (walk->durations)
        spans = take_bookings(walk, place_of(ledger, layer, phase, first),
                              place_of(ledger, layer, phase, end));
    walk->has_rows = true;
    spf_cell keys[] = {spf_string_cell(ledger->shape.layers[layer]),
                       spf_string_cell(ledger->shape.phases[phase])};
    return add_figure(walk->diff, walk->side, keys, SPF_COUNT(keys),
                      figure_of(&spans, walk->diff->options.metric), spans.count);
}

static bool is_whole_run(const phase_walk *walk, size_t run)
{
    return spf_phases_run_number(walk->phases, run) > 0 &&
           !walk->ledger->runs.items[run].is_incomplete;
}

static bool add_runs_of_cell(phase_walk *walk, size_t layer, size_t phase)
{
    const spf_ledger *ledger = walk->ledger;
    if (ledger->shape.places && spf_ledger_index(ledger, 0, layer, phase) == 0)
        return true;
    if (!walk->diff->options.per_run)
        return add_cell(walk, layer, phase, 0, ledger->runs.count);
    for (size_t run = 0; run < ledger->runs.count; run++)
        if (is_whole_run(walk, run) && !add_cell(walk, layer, phase, run, run + 1))
            return false;
    return true;
}

static spf_status count_runs(const phase_walk *walk, spf_trace *trace, spf_error *error)
{
    spf_diff *diff = walk->diff;
    size_t found = 0;
    size_t whole = 0;
    for (size_t run = 0; run < walk->ledger->runs.count; run++) {
        found += spf_phases_run_number(walk->phases, run) > 0;
        whole += is_whole_run(walk, run);
    }
    diff->inner_runs[walk->side] += found;
    diff->runs[walk->side] += diff->options.per_run ? whole : 1;
    if (diff->options.per_run && whole < found)
        spf_trace_report(trace, &incomplete_run, SPF_NO_DETAIL, found - whole, SPF_NOWHERE);
    if (diff->options.per_run && whole == 0)
        return SPF_FAIL(error, SPF_ERR_FORMAT,
                        "the rules find no whole run here, so --per-run has nothing to compare");
    return SPF_OK;
}

spf_status spf_diff_add_phases(spf_diff *diff, spf_diff_side side, spf_trace *trace,
                               const spf_phases *phases, spf_error *error)
{
    phase_walk walk = {
        .diff = diff, .side = side, .phases = phases, .ledger = spf_phases_ledger(phases)};
    SPF_TRY(count_runs(&walk, trace, error));
    bool is_added = spf_diff_is_sum(diff->options.metric) || sort_bookings(&walk);
    for (size_t layer = 0; layer < walk.ledger->shape.layer_count; layer++)
        for (size_t phase = 0; phase < walk.ledger->shape.phase_count; phase++)
            is_added = is_added && add_runs_of_cell(&walk, layer, phase);
    spf_store_free(trace->store, walk.places);
    spf_store_free(trace->store, walk.durations);
    if (!walk.has_rows)
        report_nothing(trace);
    return is_added ? SPF_OK : spf_fail_memory(error);
}

static long double counter_figure(const spf_profile_row *row, spf_diff_metric metric)
{
    switch (metric) {
    case SPF_DIFF_TOTAL:
        return row->has_total ? (long double)row->total : NAN;
    case SPF_DIFF_COUNT:
        return (long double)row->samples;
    case SPF_DIFF_MIN:
        return row->has_min ? (long double)row->min : NAN;
    case SPF_DIFF_MAX:
        return row->has_max ? (long double)row->max : NAN;
    default:
        return row->mean;
    }
}

spf_status spf_diff_add_profile(spf_diff *diff, spf_diff_side side, spf_trace *trace,
                                const spf_load_options *load, spf_error *error)
{
    spf_diff_metric metric = diff->options.metric;
    if (metric == SPF_DIFF_SELF || (metric >= SPF_DIFF_P50 && metric <= SPF_DIFF_P99))
        return SPF_FAIL(error, SPF_ERR_USAGE,
                        "a profiler log's metrics are mean, total, count, min and max");
    spf_profile *profile;
    SPF_TRY(spf_profile_analyze(trace, load, &profile, error));
    bool is_added = true;
    const spf_profile_row *row;
    for (size_t i = 0; is_added && (row = spf_profile_row_at(profile, i)); i++) {
        spf_cell keys[] = {spf_string_cell(row->region), spf_string_cell(row->counter),
                           spf_string_cell(row->unit)};
        is_added = add_figure(diff, side, keys, SPF_COUNT(keys), counter_figure(row, metric),
                              row->samples);
    }
    spf_profile_free(profile);
    diff->runs[side]++;
    return is_added ? SPF_OK : spf_fail_memory(error);
}
