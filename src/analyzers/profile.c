#include "spanfold/profile.h"

#include <math.h>

#include "base/sized.h"
#include "model/profile_report.h"
#include "model/selection.h"
#include "model/table.h"

static const spf_diagnostic_kind may_repeat = {
    "profile_may_repeat_samples", SPF_WARNING,
    "The profiler of March 2021 keeps its samples when it resets, and these reports could include "
    "the one before. They were added up; if one Profiler object printed them, use the last alone."};

static const spf_diagnostic_kind too_large = {"profile_total_too_large", SPF_WARNING,
                                              "A counter's total needs more than 64 bits, as when "
                                              "one has gone below zero. It is left empty."};

typedef struct series {
    spf_profile_row row;
    size_t region_rank;
    size_t rank;
    __uint128_t sum;
    /* From the reports that give both, so that a lost line does not skew their ratio. */
    double active_cycles;
    double npu_cycles;
    spf_profile_figure latest;
    uint64_t latest_samples;
} series;

struct spf_profile {
    SPF_ARRAY(series) series;
    uint64_t clock_hz;
};

typedef struct analysis {
    spf_trace *trace;
    spf_profile *profile;
    spf_selection selection;
    spf_map region_ranks;
    spf_map series_numbers;
} analysis;

bool spf_trace_has_profile(const spf_trace *trace)
{
    spf_cursor cursor = {.rows = &trace->attachments};
    spf_profile_report report;
    return spf_next_profile_report(trace, &cursor, &report);
}

/* NULL when memory runs out. */
static series *series_of(analysis *self, spf_name region, const spf_profile_figure *figure)
{
    spf_profile *profile = self->profile;
    uint64_t counter = (uint64_t)figure->counter << 32 | figure->unit;
    uint64_t number = spf_map_get(&self->series_numbers, region, counter);
    if (number)
        return &profile->series.items[number - 1];
    uint64_t region_rank = spf_map_get(&self->region_ranks, region, 0);
    series added = {
        .row = {.region = spf_trace_string(self->trace, region)->data,
                .counter = spf_trace_string(self->trace, figure->counter)->data,
                .unit = spf_trace_string(self->trace, figure->unit)->data,
                .min = UINT64_MAX,
                .has_min = true,
                .has_max = true},
        .region_rank = region_rank ? region_rank : self->region_ranks.count + 1,
        .rank = profile->series.count,
    };
    bool is_added = spf_map_set(&self->region_ranks, region, 0, added.region_rank) &&
                    SPF_PUSH(profile->series, added) &&
                    spf_map_set(&self->series_numbers, region, counter, profile->series.count);
    return is_added ? &SPF_LAST(profile->series) : NULL;
}

static bool could_include_latest(const series *into, const spf_profile_figure *figure,
                                 uint64_t samples)
{
    const spf_profile_figure *latest = &into->latest;
    if (!into->latest_samples || samples <= into->latest_samples || figure->total < latest->total ||
        figure->min > latest->min || figure->max < latest->max)
        return false;
    uint64_t mean_of_rest = (figure->total - latest->total) / (samples - into->latest_samples);
    return mean_of_rest >= figure->min && mean_of_rest <= figure->max;
}

static void add_npu_activity(analysis *self, series *into, const spf_profile_report *report,
                             const spf_profile_figure *active)
{
    uint64_t cycles;
    if (spf_npu_cycles(report, &cycles)) {
        into->active_cycles += (double)active->total;
        into->npu_cycles += (double)cycles;
    }
    if (report->is_first_form && could_include_latest(into, active, report->samples))
        spf_trace_report(self->trace, &may_repeat, spf_text_of(into->row.region), 1, SPF_NOWHERE);
    into->latest = *active;
    into->latest_samples = report->samples;
}

static bool add_report(analysis *self, const spf_profile_report *report)
{
    for (size_t i = 0; i < report->count; i++) {
        const spf_profile_figure *figure = &report->figures[i];
        series *into = series_of(self, report->region, figure);
        if (!into)
            return false;
        spf_profile_row *row = &into->row;
        into->sum += figure->total;
        row->samples += SPF_MIN(report->samples, UINT64_MAX - row->samples);
        row->min = SPF_MIN(row->min, figure->min);
        row->max = SPF_MAX(row->max, figure->max);
        row->has_min &= figure->has_min;
        row->has_max &= figure->has_max;
        row->is_of_means |= report->is_mean;
        if (figure->role == SPF_FIGURE_NPU_ACTIVE)
            add_npu_activity(self, into, report, figure);
    }
    return true;
}

static void settle(spf_trace *trace, series *whole)
{
    spf_profile_row *row = &whole->row;
    row->total = (uint64_t)whole->sum;
    row->has_total = whole->sum <= UINT64_MAX;
    row->mean = (double)((long double)whole->sum / row->samples);
    row->npu_utilisation =
        whole->npu_cycles > 0 ? 100 * whole->active_cycles / whole->npu_cycles : NAN;
    if (!row->has_total)
        spf_trace_report(trace, &too_large, spf_text_of(row->counter), 1, SPF_NOWHERE);
}

static int by_first_mention(const void *left, const void *right)
{
    const series *a = left;
    const series *b = right;
    if (a->region_rank != b->region_rank)
        return a->region_rank < b->region_rank ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

static spf_status combine(analysis *self, const spf_load_options *options, spf_error *error)
{
    SPF_TRY(spf_selection_start(&self->selection, self->trace, options, error));
    spf_cursor cursor = {.rows = &self->trace->attachments};
    for (spf_profile_report report; spf_next_profile_report(self->trace, &cursor, &report);)
        if (spf_selection_has_name(&self->selection, report.region) && !add_report(self, &report))
            return spf_fail_memory(error);
    series *all = self->profile->series.items;
    size_t count = self->profile->series.count;
    for (size_t i = 0; i < count; i++)
        settle(self->trace, &all[i]);
    if (count)
        qsort(all, count, sizeof *all, by_first_mention);
    return spf_selection_status(&self->selection, error);
}

spf_status spf_profile_analyze(spf_trace *trace, const spf_load_options *options,
                               spf_profile **profile, spf_error *error)
{
    spf_load_options own;
    SPF_TRY(SPF_ADOPT_LOAD(&own, options, error));
    options = &own;
    const spf_filter *filter = &options->filter;
    if (filter->start_ns || filter->has_end || filter->pid_count || filter->process ||
        filter->thread || options->around.name || options->category || options->min_duration_ns)
        return SPF_FAIL(error, SPF_ERR_USAGE,
                        "profiler reports have no times, processes or threads, so of the filters "
                        "only --name applies");
    if (!spf_trace_has_profile(trace))
        return SPF_FAIL(error, SPF_ERR_FORMAT,
                        "no profiler report was found; give the UART log itself, with its "
                        "\"Profile for NAME:\" lines");
    analysis self = {.trace = trace, .profile = calloc(1, sizeof(spf_profile))};
    if (!self.profile)
        return spf_fail_memory(error);
    self.profile->clock_hz = options->clock_hz;
    spf_status status = combine(&self, options, error);
    spf_selection_free(&self.selection);
    spf_map_free(&self.region_ranks);
    spf_map_free(&self.series_numbers);
    if (status == SPF_OK)
        *profile = self.profile;
    else
        spf_profile_free(self.profile);
    return status;
}

void spf_profile_free(spf_profile *profile)
{
    if (profile)
        SPF_FREE(profile->series);
    free(profile);
}

const spf_profile_row *spf_profile_row_at(const spf_profile *profile, size_t index)
{
    return index < profile->series.count ? &profile->series.items[index].row : NULL;
}

static spf_cell count_cell(uint64_t count, bool is_known, char room[SPF_ARG_CELL_ROOM])
{
    return is_known ? spf_arg_cell(&(spf_arg){.type = SPF_ARG_UINT, .natural = count}, room)
                    : SPF_EMPTY_CELL;
}

/* The time of `count` ticks, shared among `samples`. */
static spf_cell time_cell(uint64_t count, bool is_known, uint64_t rate, uint64_t samples)
{
    int64_t time;
    return is_known && !__builtin_mul_overflow(rate, samples, &rate) &&
                   spf_ticks_to_ns(count, rate, &time)
               ? spf_integer_cell(time)
               : SPF_EMPTY_CELL;
}

static void add_row(spf_table_builder *builder, const spf_profile_row *row, uint64_t clock_hz)
{
    char rooms[5][SPF_ARG_CELL_ROOM];
    uint64_t rate = spf_unit_rate(spf_text_of(row->unit), clock_hz);
    bool is_mean_whole = row->has_total && row->total % row->samples == 0;
    spf_cell cells[] = {
        spf_string_cell(row->region),
        spf_string_cell(row->counter),
        spf_string_cell(row->unit),
        count_cell(row->samples, true, rooms[0]),
        count_cell(row->total, row->has_total, rooms[1]),
        is_mean_whole ? count_cell(row->total / row->samples, true, rooms[2])
                      : spf_real_cell(row->mean),
        count_cell(row->min, row->has_min, rooms[3]),
        count_cell(row->max, row->has_max, rooms[4]),
        isnan(row->npu_utilisation) ? SPF_EMPTY_CELL : spf_real_cell(row->npu_utilisation),
        spf_string_cell(row->is_of_means ? "means" : "samples"),
        time_cell(row->total, row->has_total, rate, 1),
        time_cell(row->total, row->has_total, rate, row->samples),
        time_cell(row->min, row->has_min, rate, 1),
        time_cell(row->max, row->has_max, rate, 1),
    };
    spf_table_add_row(builder, cells);
}

static spf_status make_table(const spf_profile *profile, bool has_times, spf_table **table,
                             spf_error *error)
{
    enum {
        TIME_COLUMNS = 4
    };
    static const spf_column columns[] = {
        {"region", SPF_COLUMN_TEXT},
        {"counter", SPF_COLUMN_TEXT},
        {"unit", SPF_COLUMN_TEXT},
        {"samples", SPF_COLUMN_INTEGER},
        {"total", SPF_COLUMN_INTEGER},
        {"mean", SPF_COLUMN_REAL},
        {"min", SPF_COLUMN_INTEGER},
        {"max", SPF_COLUMN_INTEGER},
        {"npu_utilisation_percent", SPF_COLUMN_PERCENT},
        {"basis", SPF_COLUMN_TEXT},
        {"total_ns", SPF_COLUMN_DURATION},
        {"mean_ns", SPF_COLUMN_DURATION},
        {"min_ns", SPF_COLUMN_DURATION},
        {"max_ns", SPF_COLUMN_DURATION},
    };
    spf_table_builder builder = {
        .columns = columns,
        .column_count = SPF_COUNT(columns) - (has_times ? 0 : TIME_COLUMNS),
    };
    for (size_t i = 0; i < profile->series.count; i++)
        add_row(&builder, &profile->series.items[i].row, profile->clock_hz);
    return spf_table_finish(&builder, table, error);
}

spf_status spf_profile_table(const spf_profile *profile, spf_table **table, spf_error *error)
{
    return make_table(profile, profile->clock_hz != 0, table, error);
}

spf_status spf_profile_full_table(const spf_profile *profile, spf_table **table, spf_error *error)
{
    return make_table(profile, true, table, error);
}
