/* What the commands do with a capture, through the public calls. */
#include "fuzz/checks.h"
#include "fuzz/harness.h"
#include "fuzz/memory_file.h"
#include "spanfold/spanfold.h"

typedef struct job {
    fuzz_input input;
    const char *variant;
    const char *marks;
    spf_load_options load;
    spf_trace *trace;
    memory_file file;
    spf_target *target;
    spf_error error;
} job;

static bool succeeds(job *self, spf_status status)
{
    return check_status(status, &self->error);
}

static const int64_t pids[] = {1};
static const int64_t offsets[] = {-1000000000};
static const spf_pair pairs[] = {{"a", "b", NULL}, {"c", "d", "dev,pid=next_pid"}};

#define LOAD(...) (&(const spf_load_options){__VA_ARGS__})

/* Half are the defaults. */
static const spf_load_options *const load_choices[24] = {
    [12] = LOAD(.filter = {.start_ns = 2, .end_ns = 20000, .has_end = true}),
    LOAD(.filter = {.start_ns = 1000, .end_ns = 2000000, .has_end = true, .clip = true}),
    LOAD(.filter = {.pids = pids, .pid_count = 1}),
    LOAD(.filter.name = "^[a-m]"),
    LOAD(.filter.thread = "[a-m]", .one_machine = true),
    LOAD(.offsets_ns = offsets, .alignment = SPF_ALIGN_START),
    LOAD(.pairs = pairs, .pair_count = SPF_COUNT(pairs)),
    LOAD(.clock_hz = 3, .alignment = SPF_ALIGN_NONE),
    LOAD(.around = {.name = "[a-m]", .match = SPF_MATCH_LONGEST}),
    LOAD(.around = {.name = ".", .match = SPF_MATCH_LAST, .has_margin = true}, .filter.clip = true),
    LOAD(.category = "^$|[a-m]", .min_duration_ns = 2),
    LOAD(.drop = SPF_DROP_WAKEUPS | SPF_DROP_FLOWS | SPF_DROP_ARGS | SPF_DROP_METADATA),
};

static void choose_load_options(job *self)
{
    const spf_load_options *chosen = FUZZ_PICK(&self->input, load_choices);
    self->load = chosen ? *chosen : (spf_load_options){0};
    self->load.size = sizeof self->load;
    self->load.threads = 1;
}

static bool load(job *self, unsigned needs)
{
    self->load.needs = needs;
    spf_text bytes = self->input.bytes;
    if (!succeeds(self, spf_trace_load_memory("input", bytes.data, bytes.length, &self->load,
                                              &self->trace, &self->error)))
        return false;
    check_model(self->trace);
    return true;
}

static void open_target(job *self, const char *format, unsigned contents)
{
    self->file = memory_file_of(SPF_TEXT(""));
    spf_target_options options = {
        .path = self->file.path, .format = format, .contents = contents, .threads = 1};
    REQUIRE_THAT(spf_target_open(&options, &self->target, &self->error) == SPF_OK,
                 self->error.message);
}

/* `status` is that of writing. `trace` is as for check_output. */
static void close_target(job *self, spf_status status, const spf_trace *trace)
{
    const char *format = spf_target_format(self->target);
    bool is_written = succeeds(self, status);
    if (is_written)
        REQUIRE(spf_target_commit(self->target, &self->error) == SPF_OK);
    else
        spf_target_abandon(self->target);
    spf_buffer bytes = {0};
    memory_file_close(&self->file, &bytes);
    if (is_written)
        check_output(format, spf_buffer_text(&bytes), trace);
    spf_buffer_free(&bytes);
}

static void open_table(job *self)
{
    static const char *const formats[] = {"json", "text", "csv", "jsonl", "markdown"};
    open_target(self, FUZZ_PICK(&self->input, formats), SPF_CONTENT_TABLE);
}

/* `status` is that of making the table. */
static void write_table(job *self, spf_status status, spf_table **table)
{
    if (!succeeds(self, status))
        return;
    open_table(self);
    close_target(self, spf_write_table(self->target, *table, &self->error), NULL);
    spf_table_free(*table);
}

static void open_report(job *self)
{
    open_target(self, fuzz_choose(&self->input, 2) ? "json" : "text", SPF_CONTENT_REPORT);
}

static void info(job *self)
{
    if (!load(self, SPF_NEED_ALL | SPF_NEED_STATES))
        return;
    open_report(self);
    close_target(self, spf_write_info(self->target, self->trace, &self->error), NULL);
}

static void convert(job *self)
{
    open_target(self, self->variant, SPF_CONTENT_TRACE);
    bool is_loaded = load(self, spf_target_needs(self->target));
    close_target(self,
                 is_loaded ? spf_write_trace(self->target, self->trace, &self->error)
                           : self->error.code,
                 self->trace);
}

static void view(job *self)
{
    size_t count = 1;
    while (spf_view_at(count))
        count++;
    const spf_view_info *chosen = spf_view_at(fuzz_choose(&self->input, count));
    spf_table *table;
    if (load(self, chosen->needs | SPF_NEED_ARGS))
        write_table(self,
                    spf_trace_view(self->trace, chosen, chosen->has_args, &table, &self->error),
                    &table);
}

static void stats(job *self)
{
    static const spf_stats_options choices[] = {
        {0},
        {.by = "process,thread,category", .sort = "p99", .cpu_time = true},
        {.by = "track,arg:a", .top = 3, .reverse = true},
        {.subject = SPF_STATS_COUNTERS},
        {.subject = SPF_STATS_SCHED},
        {.subject = SPF_STATS_SCHED, .by = "cpu"},
    };
    const spf_stats_options *options = &FUZZ_PICK(&self->input, choices);
    unsigned needs;
    spf_table *table;
    REQUIRE_THAT(spf_stats_needs(options, &needs, &self->error) == SPF_OK, self->error.message);
    if (load(self, needs))
        write_table(self, spf_stats(self->trace, options, &table, &self->error), &table);
}

/* Drawing is slow, so the jobs that can have a picture go on to one only now and then. */
static void plot(job *self, spf_plot_options options)
{
    static const char *const formats[] = {"svg", "svg", "png", "pdf"};
    if (fuzz_choose(&self->input, 8) != 1)
        return;
    spf_plot *picture;
    spf_plot_added added;
    options.width = 400;
    REQUIRE_THAT(spf_plot_create(&options, &picture, &self->error) == SPF_OK, self->error.message);
    if (succeeds(self, spf_plot_add(picture, "input", self->trace, &added, &self->error))) {
        open_target(self, FUZZ_PICK(&self->input, formats), SPF_CONTENT_PICTURE);
        close_target(self, spf_write_plot(self->target, picture, &self->error), NULL);
    }
    spf_plot_free(picture);
}

static void phases(job *self)
{
    spf_rules *rules = NULL;
    spf_phases *found = NULL;
    spf_table *table;
    if (succeeds(self, spf_rules_open(self->variant, &rules, &self->error)) &&
        load(self, spf_rules_needs(rules) | SPF_NEED_STATES) &&
        succeeds(self, spf_phases_analyze(self->trace, rules, NULL, &found, &self->error))) {
        spf_phases_view chosen = fuzz_choose(&self->input, SPF_PHASES_UNCLAIMED + 1);
        write_table(self, spf_phases_table(found, chosen, &table, &self->error), &table);
        open_target(self, "text", SPF_CONTENT_REPORT);
        close_target(self, spf_write_phases(self->target, found, false, &self->error), NULL);
        plot(self, (spf_plot_options){.kind = SPF_PLOT_PHASES, .rules = rules});
    }
    spf_phases_free(found);
    spf_rules_free(rules);
}

static void nnapi(job *self)
{
    static const spf_nnapi_style styles[] = {{.print_detail = true},
                                             {.total_times = true},
                                             {.per_execution = true},
                                             {.json = true},
                                             {.per_execution = true, .json = true}};
    spf_nnapi *found;
    if (!load(self, SPF_NEED_SPANS) ||
        !succeeds(self, spf_nnapi_analyze(self->trace, NULL, &found, &self->error)))
        return;
    spf_nnapi_style style = FUZZ_PICK(&self->input, styles);
    open_target(self, "text", SPF_CONTENT_REPORT);
    close_target(self, spf_write_nnapi(self->target, found, style, &self->error), NULL);
    spf_nnapi_free(found);
}

static void frames(job *self)
{
    static const spf_frames_options choices[] = {
        {.keeps_frames = true},
        {.keeps_frames = true, .has_state = true, .state = 1},
        {.keeps_frames = true, .drop_front_ns = 1000, .duration_ns = 100000000},
    };
    static const spf_plot_options pictures[] = {
        {.kind = SPF_PLOT_TIMELINE},
        {.kind = SPF_PLOT_TIMELINE, .start_ns = 1000, .end_ns = 100000000},
        {.kind = SPF_PLOT_HISTOGRAM},
    };
    spf_frames *found;
    spf_table *table;
    REQUIRE(spf_frames_create(&FUZZ_PICK(&self->input, choices), &found, &self->error) == SPF_OK);
    if (load(self, SPF_FRAMES_NEEDS) &&
        succeeds(self, spf_frames_add(found, self->trace, NULL, "input", &self->error))) {
        spf_frames_view chosen = fuzz_choose(&self->input, SPF_FRAMES_FPS + 1);
        write_table(self, spf_frames_table(found, chosen, &table, &self->error), &table);
        open_report(self);
        close_target(self, spf_write_frames(self->target, found, &self->error), NULL);
        plot(self, FUZZ_PICK(&self->input, pictures));
    }
    spf_frames_free(found);
}

static void profile(job *self)
{
    spf_profile *found;
    spf_table *table;
    if (!load(self, SPF_PROFILE_NEEDS) ||
        !succeeds(self, spf_profile_analyze(self->trace, &self->load, &found, &self->error)))
        return;
    write_table(self, spf_profile_table(found, &table, &self->error), &table);
    spf_profile_free(found);
}

static void diff(job *self)
{
    static const spf_diff_options choices[] = {
        {0}, {.metric = SPF_DIFF_P90, .gate = {.is_set = true}}, {.by = "phase", .per_run = true}};
    spf_diff *found;
    spf_diff_summary summary;
    spf_table *table;
    REQUIRE(spf_diff_start(&FUZZ_PICK(&self->input, choices), &found, &self->error) == SPF_OK);
    bool is_good = true;
    /* The new side is the first half of the capture. */
    for (spf_diff_side side = 0; is_good && side < SPF_DIFF_SIDES; side++) {
        spf_trace_free(self->trace);
        self->trace = NULL;
        is_good = load(self, spf_diff_needs(found)) &&
                  succeeds(self, spf_diff_add(found, side, self->trace, &self->load, &self->error));
        self->input.bytes.length /= 2;
    }
    if (is_good && succeeds(self, spf_diff_finish(found, &summary, &self->error)))
        write_table(self, spf_diff_table(found, 0, &table, &self->error), &table);
    spf_diff_free(found);
}

static void annotate(job *self)
{
    memory_file capture = memory_file_of(self->input.bytes);
    const char *path = capture.path;
    spf_annotate_options options = {.paths = &path,
                                    .path_count = 1,
                                    .load = &self->load,
                                    .rules = self->variant,
                                    .marks = self->marks};
    spf_annotated result;
    open_target(self, fuzz_choose(&self->input, 2) ? "chrome" : "perfetto", SPF_CONTENT_TRACE);
    close_target(self, spf_annotate(&options, self->target, &result, &self->error), NULL);
    self->trace = result.trace;
    memory_file_close(&capture, NULL);
}

static const struct {
    void (*run)(job *self);
    const char *variant;
} jobs[] = {
    {info, NULL},          {convert, "perfetto"}, {convert, "chrome"}, {convert, "ftrace"},
    {convert, "systrace"}, {convert, "folded"},   {view, NULL},        {stats, NULL},
    {phases, NULL},        {nnapi, NULL},         {frames, NULL},      {profile, NULL},
    {diff, NULL},          {annotate, NULL},
};

size_t fuzz_job_count(void)
{
    return SPF_COUNT(jobs);
}

static void run_job(void (*run)(job *), job *self)
{
    choose_load_options(self);
    run(self);
    spf_trace_free(self->trace);
}

void fuzz_capture(fuzz_input input)
{
    unsigned chosen = fuzz_choose(&input, SPF_COUNT(jobs));
    run_job(jobs[chosen].run, &(job){.input = input, .variant = jobs[chosen].variant});
}

void fuzz_phases(fuzz_input capture, const char *rules)
{
    run_job(phases, &(job){.input = capture, .variant = rules});
}

void fuzz_annotate(fuzz_input capture, const char *rules, const char *marks)
{
    run_job(annotate, &(job){.input = capture, .variant = rules, .marks = marks});
}

void fuzz_summary(fuzz_input choices, const char *table)
{
    static const spf_summary_options options[] = {
        {0}, {.lists_outliers = true}, {.keys = "name,pid", .metrics = "total,count"}};
    job self = {.input = choices};
    spf_summary *summary;
    REQUIRE(spf_summary_create(&FUZZ_PICK(&self.input, options), &summary, &self.error) == SPF_OK);
    if (succeeds(&self, spf_summary_read(summary, table, &self.error))) {
        open_table(&self);
        close_target(&self, spf_write_summary(self.target, summary, &self.error), NULL);
    }
    spf_summary_free(summary);
}
