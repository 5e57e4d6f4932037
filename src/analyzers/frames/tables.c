/* The tables that have rows for each run. */
#include "analyzers/frames/results.h"

enum {
    COMPILATIONS_IN_BRIEF = 3, /* for each hitch */
    LABELS = 4,
    MAX_SECONDS = 1000000, /* eleven days, at a row each */
};

/* A table of details starts with these. */
#define LABEL_COLUMNS                                                                      \
    {"dataset", SPF_COLUMN_TEXT}, {"file", SPF_COLUMN_TEXT}, {"process", SPF_COLUMN_TEXT}, \
    {                                                                                      \
        "pid", SPF_COLUMN_INTEGER                                                          \
    }

typedef struct listing {
    spf_table_builder builder;
    const spf_frame_run *run;
    bool is_brief;
    bool is_median;
    spf_buffer text;
} listing;

static void add_details(listing *self, const spf_cell *details)
{
    const spf_frames_run *figures = &self->run->figures;
    spf_cell cells[SPF_MAX_COLUMNS];
    cells[0] = spf_string_cell(figures->dataset);
    cells[1] = spf_string_cell(figures->file);
    cells[2] = spf_string_cell(figures->process);
    cells[3] = spf_integer_cell_unless(self->run->pid, SPF_NO_ID);
    memcpy(cells + LABELS, details, (self->builder.column_count - LABELS) * sizeof *cells);
    spf_table_add_row(&self->builder, cells);
    self->text.length = 0;
}

static spf_cell only_if(bool is_known, spf_cell cell)
{
    return is_known ? cell : SPF_EMPTY_CELL;
}

static spf_cell share_cell(const spf_frame_run *run, uint64_t count)
{
    if (run->origin != SPF_FRAMES_TIMELINE || !run->figures.frames)
        return SPF_EMPTY_CELL;
    return spf_real_cell(100.0 * (double)count / (double)run->figures.frames);
}

static const spf_column run_columns[] = {
    {"dataset", SPF_COLUMN_TEXT},
    {"file", SPF_COLUMN_TEXT},
    {"frames", SPF_COLUMN_INTEGER},
    {"duration_ns", SPF_COLUMN_DURATION},
    {"mean_ns", SPF_COLUMN_DURATION},
    {"p50_ns", SPF_COLUMN_DURATION},
    {"p90_ns", SPF_COLUMN_DURATION},
    {"p95_ns", SPF_COLUMN_DURATION},
    {"p99_ns", SPF_COLUMN_DURATION},
    {"missed_percent", SPF_COLUMN_PERCENT},
    {"max_ns", SPF_COLUMN_DURATION},
    {"mean_fps", SPF_COLUMN_REAL},
    {"low_1_percent_fps", SPF_COLUMN_REAL},
    {"late_percent", SPF_COLUMN_PERCENT},
    {"janky_percent", SPF_COLUMN_PERCENT},
    {"process", SPF_COLUMN_TEXT},
    {"pid", SPF_COLUMN_INTEGER},
    {"source", SPF_COLUMN_TEXT},
    {"standing", SPF_COLUMN_TEXT},
};

static void list_run(listing *self)
{
    static const char *const origins[] = {"vulkan", "frame timeline", "Choreographer#doFrame"};
    const spf_frame_run *run = self->run;
    const spf_frames_run *figures = &run->figures;
    bool has_frames = figures->frames > 0;
    /* An Android app draws only when something changes, so its frame times are not a rate. */
    bool has_rate = figures->duration_ns > 0 && run->origin == SPF_FRAMES_VULKAN;
    double seconds = (double)SPF_MAX(figures->duration_ns, 1) / SPF_NS_PER_SECOND;
    const spf_cell cells[] = {
        spf_string_cell(figures->dataset),
        spf_string_cell(figures->file),
        spf_integer_cell((int64_t)figures->frames),
        spf_integer_cell(figures->duration_ns),
        only_if(has_frames, spf_integer_cell(figures->mean_ns)),
        only_if(has_frames, spf_integer_cell(figures->p50_ns)),
        only_if(has_frames, spf_integer_cell(figures->p90_ns)),
        only_if(has_frames, spf_integer_cell(figures->p95_ns)),
        only_if(has_frames, spf_integer_cell(figures->p99_ns)),
        only_if(has_frames, spf_real_cell(figures->missed_percent)),
        only_if(has_frames, spf_integer_cell(figures->max_ns)),
        only_if(has_rate, spf_real_cell((double)figures->frames / seconds)),
        only_if(figures->duration_ns > 0, spf_real_cell(figures->low_1_percent_fps)),
        share_cell(run, run->late),
        share_cell(run, run->janky),
        spf_string_cell(figures->process),
        spf_integer_cell_unless(run->pid, SPF_NO_ID),
        spf_string_cell(origins[run->origin]),
        spf_string_cell(self->is_median ? "median" : ""),
    };
    spf_table_add_row(&self->builder, cells);
}

static const spf_column state_columns[] = {
    LABEL_COLUMNS,
    {"state", SPF_COLUMN_INTEGER},
    {"frames", SPF_COLUMN_INTEGER},
    {"duration_ns", SPF_COLUMN_DURATION},
};

static void list_states(listing *self)
{
    for (size_t i = 0; i < self->run->states.count; i++) {
        const spf_state_total *total = &self->run->states.items[i];
        add_details(self, (spf_cell[]){spf_integer_cell(total->state),
                                       spf_integer_cell((int64_t)total->frames),
                                       spf_integer_cell(total->duration)});
    }
}

static spf_cell text_since(const listing *self, size_t start, size_t end)
{
    spf_text text = {spf_buffer_text(&self->text).data + start, end - start};
    return only_if(text.length > 0, spf_text_cell(text));
}

static const spf_column jank_columns[] = {
    LABEL_COLUMNS,
    {"cause", SPF_COLUMN_TEXT},
    {"frames", SPF_COLUMN_INTEGER},
    {"share_percent", SPF_COLUMN_PERCENT},
};

static void list_jank(listing *self)
{
    for (unsigned cause = 0; cause < SPF_JANK_CAUSES; cause++) {
        uint64_t count = self->run->by_cause[cause];
        if (!count)
            continue;
        spf_describe_jank(1U << cause, &self->text);
        if (!self->text.length)
            spf_buffer_printf(&self->text, "Cause %#x", 1U << cause);
        add_details(self,
                    (spf_cell[]){text_since(self, 0, self->text.length),
                                 spf_integer_cell((int64_t)count), share_cell(self->run, count)});
    }
}

static const spf_column hitch_columns[] = {
    LABEL_COLUMNS,
    {"hitch", SPF_COLUMN_INTEGER},
    {"start_ns", SPF_COLUMN_DURATION},
    {"ts_ns", SPF_COLUMN_TIME},
    {"dur_ns", SPF_COLUMN_DURATION},
    {"state", SPF_COLUMN_INTEGER},
    {"compilations", SPF_COLUMN_INTEGER},
    {"compiling_ns", SPF_COLUMN_DURATION},
    {"jank", SPF_COLUMN_TEXT},
    {"pipelines", SPF_COLUMN_TEXT},
};

static void list_hitches(listing *self)
{
    const spf_frame_run *run = self->run;
    spf_overlaps found;
    self->builder.failed |= !spf_find_overlaps(run, self->is_brief ? 1 : SIZE_MAX, &found);
    for (size_t i = 0; !self->builder.failed && i < run->hitches.count; i++) {
        const spf_frame *hitch = &run->hitches.items[i];
        spf_hitch_overlaps own = found.by_hitch[i];
        spf_describe_jank(hitch->jank, &self->text);
        size_t jank_end = self->text.length;
        for (size_t j = 0; j < own.count && !self->is_brief; j++) {
            size_t index = found.listed.items[own.first + j].value;
            if (j)
                spf_buffer_add_char(&self->text, ' ');
            spf_buffer_add(&self->text, spf_text_of(run->compilations.items[index].hashes));
        }
        add_details(self, (spf_cell[]){
                              spf_integer_cell((int64_t)i + 1),
                              spf_integer_cell(hitch->ts - run->start_ts),
                              only_if(!self->is_brief, spf_integer_cell(hitch->ts)),
                              spf_integer_cell(hitch->dur),
                              spf_integer_cell_unless(hitch->state, SPF_NO_STATE),
                              only_if(own.count > 0, spf_integer_cell((int64_t)own.count)),
                              only_if(own.count > 0, spf_integer_cell(own.compiling)),
                              text_since(self, 0, jank_end),
                              text_since(self, jank_end, self->text.length),
                          });
    }
    spf_overlaps_free(&found);
}

static const spf_column compilation_columns[] = {
    LABEL_COLUMNS,
    {"hitch", SPF_COLUMN_INTEGER},
    {"start_ns", SPF_COLUMN_DURATION},
    {"dur_ns", SPF_COLUMN_DURATION},
    {"overlap_ns", SPF_COLUMN_DURATION},
    {"kind", SPF_COLUMN_TEXT},
    {"hashes", SPF_COLUMN_TEXT},
};

static void list_compilations(listing *self)
{
    static const char *const kinds[] = {"graphics", "compute", ""};
    size_t most = self->is_brief ? COMPILATIONS_IN_BRIEF : SIZE_MAX;
    spf_overlaps found;
    self->builder.failed |= !spf_find_overlaps(self->run, most, &found);
    for (size_t i = 0; !self->builder.failed && i < self->run->hitches.count; i++) {
        for (size_t j = 0; j < SPF_MIN(found.by_hitch[i].count, most); j++) {
            spf_keyed overlap = found.listed.items[found.by_hitch[i].first + j];
            const spf_compilation *compilation = &self->run->compilations.items[overlap.value];
            add_details(self, (spf_cell[]){
                                  spf_integer_cell((int64_t)i + 1),
                                  spf_integer_cell(compilation->ts - self->run->start_ts),
                                  spf_integer_cell(compilation->dur),
                                  spf_integer_cell(-overlap.key),
                                  spf_string_cell(kinds[compilation->kind]),
                                  spf_string_cell(compilation->hashes),
                              });
        }
    }
    spf_overlaps_free(&found);
}

static const spf_column fps_columns[] = {
    LABEL_COLUMNS,
    {"end_ns", SPF_COLUMN_DURATION},
    {"dur_ns", SPF_COLUMN_DURATION},
    {"state", SPF_COLUMN_INTEGER},
    {"fps", SPF_COLUMN_INTEGER},
};

static void list_fps(listing *self)
{
    for (size_t i = 0; i < self->run->picked.count; i++) {
        const spf_picked_frame *frame = SPF_AT(self->run->picked, i);
        add_details(self, (spf_cell[]){spf_integer_cell(frame->end), spf_integer_cell(frame->dur),
                                       spf_integer_cell_unless(frame->state, SPF_NO_STATE),
                                       spf_integer_cell(frame->fps)});
    }
}

static const struct view {
    const char *name;
    const spf_column *columns;
    size_t column_count;
    void (*list)(listing *self);
} views[] = {
    [SPF_FRAMES_RUNS] = {"runs", run_columns, SPF_COUNT(run_columns), list_run},
    [SPF_FRAMES_SPREAD] = {.name = "spread"},
    [SPF_FRAMES_STATES] = {"states", state_columns, SPF_COUNT(state_columns), list_states},
    [SPF_FRAMES_JANK] = {"jank", jank_columns, SPF_COUNT(jank_columns), list_jank},
    [SPF_FRAMES_HITCHES] = {"hitches", hitch_columns, SPF_COUNT(hitch_columns), list_hitches},
    [SPF_FRAMES_COMPILATIONS] = {"compilations", compilation_columns,
                                 SPF_COUNT(compilation_columns), list_compilations},
    [SPF_FRAMES_SECONDS] = {.name = "seconds"},
    [SPF_FRAMES_FPS] = {"fps", fps_columns, SPF_COUNT(fps_columns), list_fps},
};

const char *spf_frames_view_name(size_t view)
{
    return view < SPF_COUNT(views) ? views[view].name : NULL;
}

/* For each run, whether it is the median of several. NULL when memory runs out. */
static bool *find_medians(const spf_frames *frames)
{
    spf_ranked_runs ranked;
    bool *medians = spf_rank_runs(frames, &ranked) ? calloc(frames->runs.count + 1, 1) : NULL;
    for (size_t first = 0, size; medians && first < ranked.count; first += size) {
        size = spf_group_size(&ranked, first);
        medians[ranked.items[first + size / 2] - frames->runs.items] = size > 1;
    }
    SPF_FREE(ranked);
    return medians;
}

static spf_table_builder list_runs(const spf_frames *frames, const struct view *view, bool is_brief)
{
    listing self = {.builder = {.columns = view->columns, .column_count = view->column_count},
                    .is_brief = is_brief};
    self.builder.cells.store = self.builder.text.store = frames->store;
    bool *medians = find_medians(frames);
    for (size_t i = 0; medians && i < frames->runs.count; i++) {
        self.run = &frames->runs.items[i];
        self.is_median = medians[i];
        view->list(&self);
    }
    self.builder.failed |= !medians || self.text.failed;
    spf_buffer_free(&self.text);
    free(medians);
    return self.builder;
}

spf_status spf_make_frames_table(const spf_frames *frames, spf_frames_view view, bool is_brief,
                                 spf_table **table, spf_error *error)
{
    if (view >= SPF_COUNT(views) || (view >= SPF_FRAMES_SECONDS && !frames->options.keeps_frames))
        return SPF_FAIL(error, SPF_ERR_USAGE, "no such table, or it needs `keeps_frames`");
    for (size_t i = 0; view == SPF_FRAMES_SECONDS && i < frames->runs.count; i++) {
        const spf_frame_run *run = &frames->runs.items[i];
        if (run->picked.count && SPF_LAST(run->picked).played / SPF_NS_PER_SECOND > MAX_SECONDS)
            return SPF_FAIL(error, SPF_ERR_LIMIT, "%s: more than %d seconds to list",
                            run->figures.file, MAX_SECONDS);
    }
    spf_table_builder builder;
    if (view == SPF_FRAMES_SPREAD)
        spf_build_spread(frames, is_brief ? 2 : 1, &builder);
    else if (view == SPF_FRAMES_SECONDS)
        spf_build_seconds(frames, &builder);
    else
        builder = list_runs(frames, &views[view], is_brief);
    return spf_table_finish(&builder, table, error);
}

spf_status spf_frames_table(const spf_frames *frames, spf_frames_view view, spf_table **table,
                            spf_error *error)
{
    return spf_make_frames_table(frames, view, false, table, error);
}
