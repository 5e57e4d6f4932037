/* How many frames took each time. Counts are on a log scale, so that one slow frame shows. */
#include <math.h>

#include "analyzers/percentiles.h"
#include "spanfold/text.h"
#include "writers/plot/frames.h"

enum {
    MOST_BINS = 120,
    WIDEST_LINEAR = 8, /* the slowest frame over the median */
    DEEPEST_LOG = 100, /* the median over the shortest time that is told apart */
};

#define FLOOR_COUNT 0.5 /* where bars start, so that a count of 1 has a height */

static const struct {
    unsigned percent;
    const char *name;
    spf_style style;
} marks[] = {
    {50, "Median", {SPF_SHAPE_DASHES, SPF_BLACK}},
    {99, "99th percentile", {SPF_SHAPE_DOTTED, SPF_BLACK}},
};

typedef struct tally {
    int64_t marked[SPF_COUNT(marks)];
    int64_t least;
    int64_t most;
    size_t counts[SPF_CLASS_COUNT][MOST_BINS];
} tally;

typedef struct histogram {
    const spf_frame_set *sets;
    tally *tallies;
    spf_axis bins; /* its range is cut into equal shares */
    size_t bin_count;
    bool has_class[SPF_CLASS_COUNT];
    spf_style styles[SPF_CLASS_COUNT];
} histogram;

static bool measure(const spf_frame_series *series, tally *found)
{
    size_t count = series->frames.count;
    spf_store *store = series->frames.store;
    int64_t *times = SPF_ALLOCATE(int64_t, store, count);
    if (!times)
        return false;
    for (size_t i = 0; i < count; i++)
        times[i] = SPF_AT(series->frames, i)->dur;
    const unsigned percents[] = {0, marks[0].percent, marks[1].percent, 100};
    spf_select_percentiles(store, times, count, percents, SPF_COUNT(percents));
    found->least = spf_percentile(times, count, 0);
    found->most = spf_percentile(times, count, 100);
    for (size_t i = 0; i < SPF_COUNT(marks); i++)
        found->marked[i] = spf_percentile(times, count, marks[i].percent);
    spf_store_free(store, times);
    return true;
}

/* A long tail would squeeze the usual frames into a bin or two, so it gets a log scale. */
static void choose_bins(histogram *self, size_t count, spf_range *range)
{
    double least = INFINITY;
    double median = INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (!self->sets[i].series.frames.count)
            continue;
        least = fmin(least, (double)self->tallies[i].least);
        median = fmin(median, fmax((double)self->tallies[i].marked[0], 1));
        range->high = fmax(range->high, (double)self->tallies[i].most * 1.02);
    }
    range->is_logarithmic = range->high > WIDEST_LINEAR * median;
    if (range->is_logarithmic)
        range->low = fmax(fmax(least, median / DEEPEST_LOG), 1);
    spf_choose_axis(*range, MOST_BINS / 10, &self->bins);
    self->bin_count = range->is_logarithmic ? MOST_BINS : 10 * (self->bins.tick_count - 1);
    range->low = self->bins.low;
    range->high = self->bins.high;
    range->is_exact = true;
}

/* Returns the highest count. */
static size_t fill_bins(histogram *self, const spf_frame_series *series, tally *found)
{
    size_t highest = 0;
    for (size_t i = 0; i < series->frames.count; i++) {
        const spf_frame *frame = SPF_AT(series->frames, i);
        double share = spf_axis_share(&self->bins, fmax((double)frame->dur, self->bins.low));
        /* A time right on an edge belongs above it, whichever way the division rounded. */
        size_t bin = (size_t)(share * (double)self->bin_count + 1e-9);
        spf_frame_class class = spf_class_of(frame);
        size_t count = ++found->counts[class][SPF_MIN(bin, self->bin_count - 1)];
        highest = SPF_MAX(highest, count);
        self->has_class[class] = true;
    }
    return highest;
}

/* One outline for each stretch of bins that hold something. */
static void add_steps(const spf_panel *panel, const size_t *counts, size_t bin_count)
{
    double floor_y = panel->area.y + panel->area.height;
    double y = floor_y;
    for (size_t bin = 0; bin <= bin_count; bin++) {
        size_t before = bin ? counts[bin - 1] : 0;
        size_t count = bin < bin_count ? counts[bin] : 0;
        if (count == before)
            continue;
        double x = panel->area.x + panel->area.width * (double)bin / (double)bin_count;
        (before ? spf_line_to : spf_move_to)(panel->canvas, (spf_point){x, y});
        y = count ? spf_panel_y(panel, &panel->layout->left, (double)count) : floor_y;
        spf_line_to(panel->canvas, (spf_point){x, y});
    }
}

static bool draw_panel(const void *context, const spf_panel *panel)
{
    const histogram *self = context;
    const tally *found = &self->tallies[panel->index];
    if (!self->sets[panel->index].series.frames.count)
        return true;
    for (size_t i = SPF_CLASS_COUNT; i-- > 0;) {
        add_steps(panel, found->counts[i], self->bin_count);
        spf_draw_path(panel->canvas, self->styles[i]);
    }
    for (size_t i = 0; i < SPF_COUNT(marks); i++) {
        double x = spf_panel_x(panel, fmax((double)found->marked[i], self->bins.low));
        spf_move_to(panel->canvas, (spf_point){x, panel->area.y});
        spf_line_to(panel->canvas, (spf_point){x, panel->area.y + panel->area.height});
        spf_draw_path(panel->canvas, marks[i].style);
    }
    return true;
}

static spf_panel_text describe(const spf_frame_set *set, const tally *found)
{
    size_t count = set->series.frames.count;
    spf_panel_text text = {set->name, spf_label_frame_count(count), count == 0};
    spf_duration_text median = spf_format_duration(found->marked[0]);
    spf_duration_text slow = spf_format_duration(found->marked[1]);
    spf_duration_text slowest = spf_format_duration(found->most);
    if (count)
        text.remark = spf_label_printf("%s, median %s, p99 %s, slowest %s", text.remark.text,
                                       median.text, slow.text, slowest.text);
    return text;
}

static spf_status plot(histogram *self, size_t count, const spf_easel *easel, spf_error *error)
{
    spf_figure figure = {
        .title = "Frame times",
        .panel_count = count,
        .x = {.name = "Frame time", .is_time = true},
        .left = {"Frames", FLOOR_COUNT, 10, .is_logarithmic = true, .is_exact = true},
        .context = self,
        .draw = draw_panel,
    };
    for (size_t i = 0; i < count; i++)
        if (self->sets[i].series.frames.count && !measure(&self->sets[i].series, &self->tallies[i]))
            return spf_fail_memory(error);
    choose_bins(self, count, &figure.x);
    for (size_t i = 0; i < count; i++) {
        size_t highest = fill_bins(self, &self->sets[i].series, &self->tallies[i]);
        figure.left.high = fmax(figure.left.high, 1.5 * (double)highest);
        figure.panels[i] = describe(&self->sets[i], &self->tallies[i]);
    }
    spf_style_classes(&figure, self->has_class, SPF_SHAPE_TINTED, self->styles);
    for (size_t i = 0; figure.legend_count && i < SPF_COUNT(marks); i++)
        spf_add_legend_entry(&figure, marks[i].style, marks[i].name);
    return spf_write_figure(&figure, easel, error);
}

spf_status spf_plot_histogram(const spf_frame_set *sets, size_t count, const spf_easel *easel,
                              spf_error *error)
{
    histogram self = {.sets = sets, .tallies = calloc(count, sizeof(tally))};
    spf_status status = self.tallies ? plot(&self, count, easel, error) : spf_fail_memory(error);
    free(self.tallies);
    return status;
}
