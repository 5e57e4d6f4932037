/* Statistics by group, laid out as tables. */
#include "spanfold/stats.h"

#include "analyzers/cells.h"
#include "analyzers/durations.h"
#include "analyzers/levels.h"
#include "analyzers/percentiles.h"
#include "analyzers/sorted_table.h"
#include "base/sized.h"

static const spf_diagnostic_kind no_scheduling = {
    "no_scheduling", SPF_WARNING,
    "The capture has no context switches, so CPU time is unknown. Record the sched category."};

typedef struct stats {
    spf_table table;
    spf_keys keys;
    spf_row_order order;
    bool has_cpu_time;
    spf_grouping grouping;
    spf_durations durations;
    spf_levels levels;
} stats;

#define DURATION(name)            \
    {                             \
        name, SPF_COLUMN_DURATION \
    }
#define SPREAD_COLUMNS                                                               \
    DURATION("mean_ns"), DURATION("min_ns"), DURATION("p50_ns"), DURATION("p90_ns"), \
        DURATION("p95_ns"), DURATION("p99_ns"), DURATION("max_ns")

static spf_cell sum_cell(int64_t sum)
{
    return spf_integer_cell_unless(sum, SPF_NO_SUM);
}

/* Fills SPREAD_COLUMNS, and returns the cell after them. */
static inline spf_cell *put_spread(spf_cell *cell, const stats *self, const spf_group_sums *sums)
{
    static const unsigned percents[] = SPF_DURATION_PERCENTS;
    uint64_t mean = ((uint64_t)sums->total + sums->count / 2) / sums->count;
    *cell++ = sums->total == SPF_NO_SUM ? SPF_EMPTY_CELL : spf_integer_cell((int64_t)mean);
    const int64_t *values = self->durations.values + sums->first;
    for (size_t i = 0; i < SPF_COUNT(percents); i++)
        *cell++ = spf_integer_cell(
            sums->count == 1 ? *values : spf_percentile(values, sums->count, percents[i]));
    return cell;
}

static void prefetch_durations(const spf_table *table, size_t group, unsigned stage)
{
    const stats *self = (const stats *)table;
    const spf_group_sums *sums = &self->durations.groups.items[group];
    spf_prefetch_group_keys(&self->grouping, group, stage);
    if (stage == 0) {
        __builtin_prefetch(&sums->count);
        __builtin_prefetch(&sums->self);
    } else if (stage == 1) {
        __builtin_prefetch(self->durations.values + sums->first);
    }
}

static const spf_column span_columns[] = {
    {"count", SPF_COLUMN_INTEGER}, DURATION("total_ns"), DURATION("self_ns"), SPREAD_COLUMNS};

static spf_status measure_spans(stats *self, spf_error *error)
{
    spf_thread_times *times = NULL;
    if (self->has_cpu_time)
        SPF_TRY(spf_thread_times_create(self->grouping.trace, &times, error));
    spf_status status = spf_measure_spans(&self->grouping, times, &self->durations, error);
    spf_thread_times_free(times);
    return status;
}

static bool read_span_group(const spf_table *table, size_t group, spf_cell *cell)
{
    const stats *self = (const stats *)table;
    const spf_group_sums *sums = &self->durations.groups.items[group];
    cell = spf_put_group_keys(cell, &self->grouping, group);
    *cell++ = spf_integer_cell((int64_t)sums->count);
    *cell++ = sum_cell(sums->total);
    *cell++ = sum_cell(sums->self);
    cell = put_spread(cell, self, sums);
    if (self->has_cpu_time) {
        const spf_cpu_sum *cpu = &self->durations.cpu.items[group];
        *cell = cpu->is_known ? sum_cell(cpu->running) : SPF_EMPTY_CELL;
    }
    return true;
}

static const spf_column sched_columns[] = {{"count", SPF_COLUMN_INTEGER},
                                           DURATION("total_ns"),
                                           {"load_percent", SPF_COLUMN_PERCENT},
                                           SPREAD_COLUMNS};

static spf_status measure_sched(stats *self, spf_error *error)
{
    return spf_measure_sched(&self->grouping, &self->durations, error);
}

static bool read_sched_group(const spf_table *table, size_t group, spf_cell *cell)
{
    const stats *self = (const stats *)table;
    const spf_trace *trace = self->grouping.trace;
    const spf_group_sums *sums = &self->durations.groups.items[group];
    uint64_t length = (uint64_t)trace->end - (uint64_t)trace->start;
    cell = spf_put_group_keys(cell, &self->grouping, group);
    *cell++ = spf_integer_cell((int64_t)sums->count);
    *cell++ = sum_cell(sums->total);
    *cell++ = length && sums->total != SPF_NO_SUM
                  ? spf_real_cell(100 * (double)sums->total / (double)length)
                  : SPF_EMPTY_CELL;
    put_spread(cell, self, sums);
    return true;
}

static const spf_column counter_columns[] = {
    {"count", SPF_COLUMN_INTEGER}, DURATION("duration_ns"),  {"mean", SPF_COLUMN_REAL},
    {"min", SPF_COLUMN_REAL},      {"max", SPF_COLUMN_REAL}, {"first", SPF_COLUMN_REAL},
    {"last", SPF_COLUMN_REAL},
};

static spf_status measure_counters(stats *self, spf_error *error)
{
    return spf_measure_counters(&self->grouping, &self->levels, error);
}

static void prefetch_levels(const spf_table *table, size_t group, unsigned stage)
{
    const stats *self = (const stats *)table;
    const spf_level_sums *sums = &self->levels.items[group];
    spf_prefetch_group_keys(&self->grouping, group, stage);
    if (stage == 0) {
        __builtin_prefetch(sums);
        __builtin_prefetch((const char *)(sums + 1) - 1);
    } else if (stage == 1) {
        __builtin_prefetch(sums->least);
        __builtin_prefetch(sums->greatest);
        __builtin_prefetch(sums->first);
        __builtin_prefetch(sums->last);
    }
}

static bool read_counter_group(const spf_table *table, size_t group, spf_cell *cell)
{
    const stats *self = (const stats *)table;
    const spf_level_sums *sums = &self->levels.items[group];
    cell = spf_put_group_keys(cell, &self->grouping, group);
    *cell++ = spf_integer_cell((int64_t)sums->count);
    *cell++ = sums->duration < 0x1p63L ? spf_integer_cell((int64_t)sums->duration) : SPF_EMPTY_CELL;
    *cell++ = sums->duration > 0 ? spf_real_cell((double)(sums->integral / sums->duration))
                                 : SPF_EMPTY_CELL;
    *cell++ = spf_sample_cell(sums->least);
    *cell++ = spf_sample_cell(sums->greatest);
    *cell++ = spf_sample_cell(sums->first);
    *cell = spf_sample_cell(sums->last);
    return true;
}

typedef struct subject {
    unsigned needs;
    unsigned allowed_keys;
    const char *default_keys;
    const char *default_sort; /* NULL for the first key */
    const spf_column *columns;
    size_t column_count;
    spf_status (*measure)(stats *self, spf_error *error);
    bool (*read_row)(const spf_table *table, size_t row, spf_cell *cells);
} subject;

#define KEY(name) SPF_KEY_BIT(SPF_KEY_##name)
#define OWNER_KEYS (KEY(THREAD) | KEY(PROCESS) | KEY(PID) | KEY(TID) | KEY(CPU))

static const subject subjects[] = {
    [SPF_STATS_SPANS] = {SPF_NEED_SPANS,
                         OWNER_KEYS | KEY(NAME) | KEY(CATEGORY) | KEY(TRACK) | KEY(ARG), "name",
                         "total", span_columns, SPF_COUNT(span_columns), measure_spans,
                         read_span_group},
    [SPF_STATS_COUNTERS] = {SPF_NEED_COUNTERS, OWNER_KEYS | KEY(NAME), "name,pid,cpu", NULL,
                            counter_columns, SPF_COUNT(counter_columns), measure_counters,
                            read_counter_group},
    [SPF_STATS_SCHED] = {SPF_NEED_SCHED, OWNER_KEYS, "pid,tid,process,thread", "total",
                         sched_columns, SPF_COUNT(sched_columns), measure_sched, read_sched_group},
};

/* All that can be settled without a trace. */
static spf_status lay_out(stats *self, const spf_stats_options *options, spf_error *error)
{
    if (options->subject >= SPF_COUNT(subjects))
        return SPF_FAIL(error, SPF_ERR_USAGE, "there is no such subject of statistics");
    const subject *kind = &subjects[options->subject];
    if (options->cpu_time && options->subject != SPF_STATS_SPANS)
        return SPF_FAIL(error, SPF_ERR_USAGE, "only spans can be given a CPU time");
    SPF_TRY(spf_keys_parse(options->by ? options->by : kind->default_keys, kind->allowed_keys,
                           &self->keys, error));
    spf_keys_add_columns(&self->keys, &self->table);
    spf_table_add_columns(&self->table, kind->columns, kind->column_count);
    self->has_cpu_time = options->cpu_time;
    if (options->cpu_time)
        spf_table_add_columns(&self->table, &(spf_column)DURATION("running_ns"), 1);
    self->table.read_row = kind->read_row;

    const char *sort = options->sort ? options->sort : kind->default_sort;
    if (sort)
        SPF_TRY(spf_find_column(&self->table, sort, &self->order.column, error));
    self->order.is_descending = (self->order.column >= self->keys.count) != options->reverse;
    self->order.top = options->top;
    return SPF_OK;
}

spf_status spf_stats_needs(const spf_stats_options *options, unsigned *needs, spf_error *error)
{
    spf_stats_options own;
    SPF_TRY(SPF_ADOPT(&own, options, error));
    options = &own;
    stats planned = {0};
    SPF_TRY(lay_out(&planned, options, error));
    *needs = subjects[options->subject].needs | spf_keys_needs(&planned.keys) |
             (options->cpu_time ? SPF_NEED_SCHED : 0);
    return SPF_OK;
}

static spf_status fill(stats *self, const spf_stats_options *options, spf_error *error)
{
    spf_trace *trace = self->grouping.trace;
    SPF_TRY(lay_out(self, options, error));
    if ((options->cpu_time || options->subject == SPF_STATS_SCHED) && trace->sched.count == 0)
        spf_trace_report(trace, &no_scheduling, SPF_NO_DETAIL, 1, SPF_NOWHERE);
    SPF_TRY(subjects[options->subject].measure(self, error));
    self->table.row_count = spf_group_count(&self->grouping);
    self->table.prefetch_row = options->subject == SPF_STATS_COUNTERS ? prefetch_levels
                               : self->durations.values               ? prefetch_durations
                                                                      : NULL;
    return spf_store_status(trace->store, error);
}

static void release_stats(spf_table *table)
{
    stats *self = (stats *)table;
    spf_grouping_free(&self->grouping);
    spf_durations_free(&self->durations);
    SPF_FREE(self->levels);
}

spf_status spf_stats(spf_trace *trace, const spf_stats_options *options, spf_table **table,
                     spf_error *error)
{
    spf_stats_options own;
    SPF_TRY(SPF_ADOPT(&own, options, error));
    options = &own;
    stats *self = calloc(1, sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    self->table.release = release_stats;
    self->table.store = trace->store;
    self->grouping.trace = trace;
    self->grouping.keys = &self->keys;
    spf_status status = fill(self, options, error);
    if (status != SPF_OK) {
        spf_table_free(&self->table);
        return status;
    }
    *table = &self->table;
    return spf_sort_table(table, self->order, error);
}
