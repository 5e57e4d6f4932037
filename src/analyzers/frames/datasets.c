/* Compares the runs of one app in a dataset. */
#include <math.h>

#include "analyzers/frames/results.h"
#include "analyzers/percentiles.h"

#define NS_PER_MS 1e6

static const struct metric {
    const char *name;
    const char *unit;
} metrics[] = {
    {"mean", "ms"},
    {"p50", "ms"},
    {"p90", "ms"},
    {"p95", "ms"},
    {"p99", "ms"},
    {"missed", "%"},
    {"low_1_percent", "fps"},
    {"loading", "s"},
};

/* NaN if the run has no such figure. */
static double metric_of(const spf_frame_run *run, size_t metric)
{
    const spf_frames_run *figures = &run->figures;
    const spf_state_total *loading = spf_state_total_of(run, 0);
    double loading_seconds = loading ? (double)loading->duration / SPF_NS_PER_SECOND : 0;
    const double values[SPF_COUNT(metrics)] = {
        (double)figures->duration_ns / (double)figures->frames / NS_PER_MS,
        (double)figures->p50_ns / NS_PER_MS,
        (double)figures->p90_ns / NS_PER_MS,
        (double)figures->p95_ns / NS_PER_MS,
        (double)figures->p99_ns / NS_PER_MS,
        figures->missed_percent,
        figures->low_1_percent_fps,
        run->states.count ? loading_seconds : (double)NAN,
    };
    return values[metric];
}

static int compare_runs(const void *first, const void *second)
{
    const spf_frame_run *a = *(const spf_frame_run *const *)first;
    const spf_frame_run *b = *(const spf_frame_run *const *)second;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    if (a->figures.p50_ns != b->figures.p50_ns)
        return a->figures.p50_ns < b->figures.p50_ns ? -1 : 1;
    return (a > b) - (a < b);
}

bool spf_rank_runs(const spf_frames *frames, spf_ranked_runs *ranked)
{
    *ranked = (spf_ranked_runs){0};
    for (size_t i = 0; i < frames->runs.count; i++)
        if (frames->runs.items[i].figures.frames && !SPF_PUSH(*ranked, &frames->runs.items[i]))
            return false;
    if (ranked->count > 1)
        qsort(ranked->items, ranked->count, sizeof(const spf_frame_run *), compare_runs);
    return true;
}

size_t spf_group_size(const spf_ranked_runs *ranked, size_t first)
{
    size_t end = first + 1;
    while (end < ranked->count && ranked->items[end]->group == ranked->items[first]->group)
        end++;
    return end - first;
}

static int compare_reals(const void *first, const void *second)
{
    double a = *(const double *)first;
    double b = *(const double *)second;
    return (a > b) - (a < b);
}

/* Of the population, as numpy's is. */
static double standard_deviation(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i] - values[0];
    double mean = values[0] + sum / (double)count;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return sqrt(squares / (double)count);
}

static void add_spread(spf_table_builder *builder, const spf_frame_run *const *runs, size_t size,
                       size_t metric, double *values)
{
    size_t count = 0;
    for (size_t i = 0; i < size; i++) {
        values[count] = metric_of(runs[i], metric);
        count += isnan(values[count]) ? 0 : 1;
    }
    if (!count)
        return;
    qsort(values, count, sizeof *values, compare_reals);
    double low = spf_real_percentile(values, sizeof *values, count, 5);
    double high = spf_real_percentile(values, sizeof *values, count, 95);
    const spf_cell cells[] = {
        spf_string_cell(runs[0]->figures.dataset),
        spf_string_cell(runs[0]->figures.process),
        spf_string_cell(metrics[metric].name),
        spf_string_cell(metrics[metric].unit),
        spf_integer_cell((int64_t)count),
        spf_real_cell(low),
        spf_real_cell(spf_real_percentile(values, sizeof *values, count, 50)),
        spf_real_cell(high),
        spf_real_cell(standard_deviation(values, count)),
        low > 0 ? spf_real_cell((high - low) / low * 100) : SPF_EMPTY_CELL,
    };
    spf_table_add_row(builder, cells);
}

void spf_build_spread(const spf_frames *frames, size_t least_runs, spf_table_builder *builder)
{
    static const spf_column columns[] = {
        {"dataset", SPF_COLUMN_TEXT}, {"process", SPF_COLUMN_TEXT},
        {"metric", SPF_COLUMN_TEXT},  {"unit", SPF_COLUMN_TEXT},
        {"runs", SPF_COLUMN_INTEGER}, {"p5", SPF_COLUMN_REAL},
        {"median", SPF_COLUMN_REAL},  {"p95", SPF_COLUMN_REAL},
        {"std_dev", SPF_COLUMN_REAL}, {"noise_percent", SPF_COLUMN_PERCENT},
    };
    *builder = (spf_table_builder){.columns = columns, .column_count = SPF_COUNT(columns)};
    spf_ranked_runs ranked;
    double *values = calloc(frames->runs.count + 1, sizeof *values);
    bool ok = spf_rank_runs(frames, &ranked) && values;
    for (size_t first = 0, size; ok && first < ranked.count; first += size) {
        size = spf_group_size(&ranked, first);
        for (size_t metric = 0; size >= least_runs && metric < SPF_COUNT(metrics); metric++)
            add_spread(builder, ranked.items + first, size, metric, values);
    }
    builder->failed |= !ok;
    free(values);
    SPF_FREE(ranked);
}

/* Counts the frames that end in this second, and gives the state of the last. */
static void take_second(const spf_frame_run *run, size_t *next, int64_t second, spf_cell *cells)
{
    size_t first = *next;
    while (*next < run->picked.count &&
           SPF_AT(run->picked, *next)->played / SPF_NS_PER_SECOND == second)
        ++*next;
    cells[0] = spf_integer_cell((int64_t)(*next - first));
    cells[1] = spf_integer_cell_unless(
        *next > first ? run->picked.items[*next - 1].state : SPF_NO_STATE, SPF_NO_STATE);
}

/* Rows go on for as long as all three runs do. */
static void add_seconds(spf_table_builder *builder, const spf_frame_run *const *runs, size_t size)
{
    const spf_frame_run *chosen[] = {runs[size * 5 / 100], runs[size / 2], runs[size * 95 / 100]};
    int64_t last = INT64_MAX;
    for (size_t i = 0; i < SPF_COUNT(chosen); i++)
        last = SPF_MIN(last, SPF_LAST(chosen[i]->picked).played / SPF_NS_PER_SECOND);
    size_t next[SPF_COUNT(chosen)] = {0};
    for (int64_t second = 0; second <= last; second++) {
        spf_cell cells[3 + 2 * SPF_COUNT(chosen)] = {
            spf_string_cell(runs[0]->figures.dataset),
            spf_string_cell(runs[0]->figures.process),
            spf_integer_cell(second),
        };
        for (size_t i = 0; i < SPF_COUNT(chosen); i++)
            take_second(chosen[i], &next[i], second, cells + 3 + 2 * i);
        spf_table_add_row(builder, cells);
    }
}

void spf_build_seconds(const spf_frames *frames, spf_table_builder *builder)
{
    static const spf_column columns[] = {
        {"dataset", SPF_COLUMN_TEXT},         {"process", SPF_COLUMN_TEXT},
        {"second", SPF_COLUMN_INTEGER},       {"fast_fps", SPF_COLUMN_INTEGER},
        {"fast_state", SPF_COLUMN_INTEGER},   {"median_fps", SPF_COLUMN_INTEGER},
        {"median_state", SPF_COLUMN_INTEGER}, {"slow_fps", SPF_COLUMN_INTEGER},
        {"slow_state", SPF_COLUMN_INTEGER},
    };
    *builder = (spf_table_builder){.columns = columns, .column_count = SPF_COUNT(columns)};
    spf_ranked_runs ranked;
    builder->failed = !spf_rank_runs(frames, &ranked);
    for (size_t first = 0, size; !builder->failed && first < ranked.count; first += size) {
        size = spf_group_size(&ranked, first);
        add_seconds(builder, ranked.items + first, size);
    }
    SPF_FREE(ranked);
}
