/* Each allocation fails in turn. A job must then say so or give its usual result, and not leak. */
#include <unistd.h>

#include "api/allocations.h"
#include "api/built.h"
#include "io/streams.h"
#include "readers/tracedat/files.h"
#include "round_trip/made_trace.h"

typedef struct job job;
typedef spf_status step(const job *self, spf_trace *trace, spf_target *target, spf_error *error);

struct job {
    const char *inputs[2];
    spf_load_options load;
    step *write; /* NULL to try the load, and then see what it gave */
    const char *format;
    const char *output;
    const char *choice; /* of a step's own */
};

#define TRY_THEN(making, using, freeing) \
    spf_status status = (making);        \
    if (status != SPF_OK)                \
        return status;                   \
    status = (using);                    \
    freeing;                             \
    return status

static spf_status write_and_free(spf_status made, spf_table **table, spf_target *target,
                                 spf_error *error)
{
    TRY_THEN(made, spf_write_table(target, *table, error), spf_table_free(*table));
}

/* The call makes `table`. */
#define WRITE_TABLE(call) write_and_free(call, &table, target, error)
#define MAYBE_UNUSED __attribute__((unused))
#define STEP(name)                                                                      \
    static spf_status name(MAYBE_UNUSED const job *self, MAYBE_UNUSED spf_trace *trace, \
                           spf_target *target, spf_error *error)

STEP(convert)
{
    return spf_write_trace(target, trace, error);
}

STEP(info)
{
    return spf_write_info(target, trace, error);
}

STEP(views)
{
    spf_table *table;
    for (size_t i = 0; spf_view_at(i); i++)
        SPF_TRY(WRITE_TABLE(spf_trace_view(trace, spf_view_at(i), true, &table, error)));
    return SPF_OK;
}

STEP(stats)
{
    const spf_stats_options kinds[] = {{.by = "process,name,arg:step", .cpu_time = true},
                                       {.subject = SPF_STATS_COUNTERS, .top = 3},
                                       {.subject = SPF_STATS_SCHED, .sort = "thread"}};
    spf_table *table;
    for (size_t i = 0; i < SPF_COUNT(kinds); i++)
        SPF_TRY(WRITE_TABLE(spf_stats(trace, &kinds[i], &table, error)));
    return SPF_OK;
}

static spf_status report_nnapi(const spf_nnapi *analysis, spf_target *target, spf_error *error)
{
    SPF_TRY(spf_write_nnapi(target, analysis, (spf_nnapi_style){.print_detail = true}, error));
    SPF_TRY(spf_write_nnapi(target, analysis, (spf_nnapi_style){.json = true}, error));
    SPF_TRY(spf_write_nnapi(target, analysis, (spf_nnapi_style){.per_execution = true}, error));
    spf_table *table;
    return WRITE_TABLE(spf_nnapi_table(analysis, &table, error));
}

STEP(nnapi)
{
    spf_nnapi *analysis;
    TRY_THEN(spf_nnapi_analyze(trace, NULL, &analysis, error),
             report_nnapi(analysis, target, error), spf_nnapi_free(analysis));
}

static spf_status report_phases(const spf_phases *analysis, spf_target *target, spf_error *error)
{
    spf_table *table;
    for (spf_phases_view view = 0; view <= SPF_PHASES_UNCLAIMED; view++)
        SPF_TRY(WRITE_TABLE(spf_phases_table(analysis, view, &table, error)));
    return spf_write_phases(target, analysis, false, error);
}

static spf_status apply_rules(spf_rules *rules, spf_trace *trace, spf_target *target,
                              spf_error *error)
{
    spf_phases *analysis;
    TRY_THEN(spf_phases_analyze(trace, rules, NULL, &analysis, error),
             report_phases(analysis, target, error), spf_phases_free(analysis));
}

STEP(phases)
{
    spf_rules *rules;
    TRY_THEN(spf_rules_open(self->choice, &rules, error), apply_rules(rules, trace, target, error),
             spf_rules_free(rules));
}

static spf_status report_frames(spf_frames *all, spf_trace *trace, spf_target *target,
                                spf_error *error)
{
    SPF_TRY(spf_frames_add(all, trace, "set", "one", error));
    SPF_TRY(spf_frames_add(all, trace, "set", "two", error));
    spf_table *table;
    for (spf_frames_view view = 0; spf_frames_view_name(view); view++)
        SPF_TRY(WRITE_TABLE(spf_frames_table(all, view, &table, error)));
    return spf_write_frames(target, all, error);
}

STEP(frames)
{
    spf_frames *all;
    TRY_THEN(spf_frames_create(&(spf_frames_options){.keeps_frames = true}, &all, error),
             report_frames(all, trace, target, error), spf_frames_free(all));
}

STEP(profile)
{
    spf_profile *analysis;
    spf_table *table;
    TRY_THEN(spf_profile_analyze(trace, NULL, &analysis, error),
             WRITE_TABLE(spf_profile_table(analysis, &table, error)), spf_profile_free(analysis));
}

static spf_status draw(spf_plot *picture, spf_trace *trace, spf_target *target, spf_error *error)
{
    SPF_TRY(spf_plot_add(picture, "run", trace, &(spf_plot_added){0}, error));
    return spf_write_plot(target, picture, error);
}

static spf_status plot_with(spf_plot_options options, spf_trace *trace, spf_target *target,
                            spf_error *error)
{
    spf_plot *picture;
    options.width = 400;
    TRY_THEN(spf_plot_create(&options, &picture, error), draw(picture, trace, target, error),
             spf_plot_free(picture));
}

STEP(plot_frames)
{
    SPF_TRY(plot_with((spf_plot_options){.kind = SPF_PLOT_TIMELINE}, trace, target, error));
    return plot_with((spf_plot_options){.kind = SPF_PLOT_HISTOGRAM}, trace, target, error);
}

STEP(plot_phases)
{
    spf_plot_options options = {.kind = SPF_PLOT_PHASES};
    TRY_THEN(spf_rules_open(self->choice, &options.rules, error),
             plot_with(options, trace, target, error), spf_rules_free(options.rules));
}

static spf_status compare(spf_diff *sides, spf_trace *trace, spf_target *target, spf_error *error)
{
    for (int run = 0; run < 4; run++)
        SPF_TRY(spf_diff_add(sides, run % 2, trace, NULL, error));
    SPF_TRY(spf_diff_finish(sides, &(spf_diff_summary){0}, error));
    spf_table *table;
    return WRITE_TABLE(spf_diff_table(sides, 0, &table, error));
}

STEP(diff)
{
    spf_diff *sides;
    TRY_THEN(spf_diff_start(&(spf_diff_options){.rules = self->choice}, &sides, error),
             compare(sides, trace, target, error), spf_diff_free(sides));
}

STEP(annotate)
{
    const spf_analyzer *gaps = spf_analyzer_at(self->load.registry, 0);
    spf_annotate_options options = {.paths = self->inputs,
                                    .path_count = 1,
                                    .load = &self->load,
                                    .rules = "nnapi",
                                    .marks = self->choice,
                                    .analyzers = &gaps,
                                    .analyzer_count = 1};
    spf_annotated result;
    spf_status status = spf_annotate(&options, target, &result, error);
    spf_trace_free(result.trace);
    return status;
}

STEP(analyze)
{
    spf_table *table;
    SPF_TRY(WRITE_TABLE(spf_list_formats(self->load.registry, &table, error)));
    return WRITE_TABLE(spf_analyze(trace, spf_analyzer_at(self->load.registry, 0), &table, error));
}

STEP(show_everything)
{
    SPF_TRY(views(self, trace, target, error));
    return spf_write_info(target, trace, error);
}

static spf_status write_output(const job *self, spf_trace *trace, spf_error *error)
{
    spf_target_options options = {.path = self->output,
                                  .format = self->format ? self->format : "json",
                                  .contents = ~0U,
                                  .threads = self->load.threads,
                                  .registry = self->load.registry};
    spf_target *target;
    SPF_TRY(spf_target_open(&options, &target, error));
    spf_status status = (self->write ? self->write : show_everything)(self, trace, target, error);
    if (status == SPF_OK)
        return spf_target_commit(target, error);
    spf_target_abandon(target);
    return status;
}

typedef struct outcome {
    spf_status status;
    spf_error error;
    bool was_refused;
    size_t leaks;
    uint64_t diagnostics;
} outcome;

static outcome attempt(const job *self, size_t nth, bool and_the_rest)
{
    outcome result = {0};
    spf_trace *trace = NULL;
    unlink(self->output);
    watch_allocations();
    refuse_allocation(self->write ? 0 : nth, and_the_rest);
    result.status =
        spf_trace_load(self->inputs, self->inputs[1] ? 2 : 1, &self->load, &trace, &result.error);
    result.was_refused = stop_refusing();
    refuse_allocation(self->write ? nth : 0, and_the_rest);
    if (result.status == SPF_OK)
        result.status = write_output(self, trace, &result.error);
    result.was_refused |= stop_refusing();
    for (size_t i = 0; trace && i < spf_trace_diagnostic_count(trace); i++)
        result.diagnostics += spf_trace_diagnostic(trace, i).count;
    spf_trace_free(trace);
    result.leaks = stop_watching();
    return result;
}

/* NULL if all is well. */
static const char *fault_of(const job *self, outcome got, outcome usual, spf_text expected)
{
    if (got.leaks)
        return "it leaked";
    if (got.status == SPF_OK) {
        bool is_same = spf_text_equals(read_file(self->output), expected);
        return is_same && got.diagnostics == usual.diagnostics ? NULL : "its result was wrong";
    }
    if (access(self->output, F_OK) == 0)
        return "it failed but left an output";
    return got.status == SPF_ERR_MEMORY && got.error.code == SPF_ERR_MEMORY
               ? NULL
               : format("%s", got.error.message);
}

static void fail_each(job self)
{
    self.output = scratch_path(self.output ? self.output : "out");
    self.load.needs = SPF_NEED_ALL | SPF_NEED_STATES;
    self.load.threads = self.load.threads ? self.load.threads : 1;
    /* The first run may load a library, which keeps its files open. */
    attempt(&self, 0, false);
    outcome usual = attempt(&self, 0, false);
    cr_assert_eq(usual.status, SPF_OK, "%s", usual.error.message);
    cr_assert_eq(usual.leaks, 0);
    spf_text expected = read_file(self.output);
    size_t failures = 0;
    for (int and_the_rest = 0; and_the_rest < 2; and_the_rest++) {
        outcome got = {.was_refused = true};
        for (size_t nth = 1; got.was_refused; nth += and_the_rest ? 5 : 1) {
            got = attempt(&self, nth, and_the_rest);
            failures += got.status != SPF_OK;
            const char *fault = fault_of(&self, got, usual, expected);
            if (fault)
                cr_expect_fail("%s to %s, without allocation %zu%s: %s", self.inputs[0],
                               self.format ? self.format : "json", nth,
                               and_the_rest ? " and the rest" : "", fault);
        }
    }
    cr_expect_gt(failures, 4);
}

static const char *made_as(const spf_writer *writer)
{
    return write_scratch(writer->name, read_file(write_with(writer, random_trace(7, 150), 1)));
}

static const char *nnapi_capture(void)
{
    return fixture_path("nnapi/android9-driver.txt");
}

#define FAIL_EACH(name, ...)           \
    Test(memory, name)                 \
    {                                  \
        fail_each((job){__VA_ARGS__}); \
    }

#define MADE made_as(&spf_perfetto_writer)
#define PLUGINS .load.registry = example_registry()
#define FRAMES fixture_path("vulkan/events.log")

FAIL_EACH(loading_perfetto, {MADE})
FAIL_EACH(loading_chrome, {made_as(&spf_chrome_writer)})
FAIL_EACH(loading_ftrace, {made_as(&spf_ftrace_writer)})
FAIL_EACH(loading_trace_dat, {write_dat("in", (dat_form){.version = 7})})
FAIL_EACH(loading_a_function_graph,
          {write_scratch("in", SPF_TEXT(" 0)               |  outer() {\n"
                                        " 0)   0.500 us    |    inner();\n"
                                        " 0) + 12.250 us   |  }\n"))})
FAIL_EACH(loading_systrace, {fixture_path("nnapi-systrace.html")})
FAIL_EACH(loading_arm_reports, {fixture_path("arm/dialects.log")})
FAIL_EACH(loading_a_recorder_log, {fixture_path("arm/recorder-version-1.log")})
FAIL_EACH(loading_a_vulkan_log, {FRAMES})
FAIL_EACH(loading_with_a_stream_plugin, {fixture_path("ninja/two-builds.ninja_log")}, PLUGINS)
FAIL_EACH(loading_with_a_line_plugin, {write_scratch("in", SPF_TEXT("TIMING 1 2 3 a\nbad\n"))},
          PLUGINS)
FAIL_EACH(loading_gzip, {write_scratch("in", gzipped(read_file(nnapi_capture())))})
FAIL_EACH(loading_zstd, {write_scratch("in", zstded(read_file(nnapi_capture())))})
FAIL_EACH(loading_an_archive,
          {write_scratch("in", made_by(format("tar cz -C %s arm vulkan", fixture_path(""))))})
FAIL_EACH(merging_and_filtering, {MADE, nnapi_capture()},
          .load = {.alignment = SPF_ALIGN_START,
                   .filter = {.start_ns = 9, .clip = true, .process = ".", .name = "."}})

Test(memory, loading_on_threads)
{
    spf_text lines = read_file(nnapi_capture());
    for (int i = 0; i < 4; i++)
        lines = joined(lines, lines);
    fail_each((job){{write_scratch("in", lines)}, .load = {.threads = 3, .filter.name = "none"}});
}

Test(memory, loading_real_captures)
{
    static const char *const names[] = {"atrace/atrace-z-compressed.ctrace",
                                        "chrome-json/chromeos-system.json",
                                        "chrome-json/node-async-hooks.json",
                                        "perfetto/linux-v53-no-events.pftrace",
                                        "perfetto/rust-tracing-tiny.pftrace",
                                        "systrace-html/android-legacy-eas.html",
                                        "vulkan/trace-event.log",
                                        "vulkan/run-time.csv",
                                        "ftrace-text/android-missing-tgids.txt"};
    for (size_t i = 0; i < SPF_COUNT(names); i++)
        fail_each((job){{shared_path(format("corpus/%s", names[i]))}});
}

Test(memory, every_writer)
{
    const spf_writer *writer;
    for (size_t i = 0; (writer = spf_writer_at(i)); i++)
        if (!spf_picture_of(writer))
            fail_each((job){
                {MADE}, .write = writer->write_trace ? convert : views, .format = writer->name});
}

FAIL_EACH(writing_gzip, {MADE}, .write = views, .output = "out.gz")
FAIL_EACH(writing_zstd_on_threads, {MADE}, .load.threads = 2, .write = views, .output = "out.zst")
FAIL_EACH(info_as_text, {MADE}, .write = info, .format = "text")
FAIL_EACH(info_as_json, {MADE}, .write = info)
FAIL_EACH(statistics, {MADE}, .write = stats)
FAIL_EACH(nnapi_reports, {nnapi_capture()}, .write = nnapi)
FAIL_EACH(phases_by_rules, {nnapi_capture()}, .write = phases,
          .choice = fixture_path("phases/every-key.ini"))
FAIL_EACH(phases_by_the_pack_that_fits, {FRAMES}, .write = phases)
FAIL_EACH(diff_by_name, {nnapi_capture()}, .write = diff)
FAIL_EACH(diff_by_phase, {nnapi_capture()}, .write = diff, .choice = "nnapi")
FAIL_EACH(frame_statistics, {FRAMES}, .write = frames)
FAIL_EACH(profiles, {fixture_path("arm/dialects.log")}, .write = profile)
FAIL_EACH(plots_of_frames, {FRAMES}, .write = plot_frames, .format = "png")
FAIL_EACH(plots_of_phases, {nnapi_capture()}, .write = plot_phases, .format = "png",
          .choice = "nnapi")
FAIL_EACH(analyzing_and_writing_with_plugins, {nnapi_capture()}, PLUGINS, .write = analyze,
          .format = "html-table")

Test(memory, annotating)
{
    const char *marks = write_scratch("marks", SPF_TEXT("ts_ns,dur_ns,name\n5,6,note\n"));
    const char *copied = write_with(&spf_perfetto_writer, load_file(nnapi_capture()), 1);
    fail_each((job){{copied}, PLUGINS, .write = annotate, .format = "perfetto", .choice = marks});
    fail_each((job){{nnapi_capture()}, PLUGINS, .write = annotate, .format = "chrome"});
}

static spf_status add_plugins_and_build(const char *plugin, spf_registry **registry,
                                        spf_trace **trace, spf_error *error)
{
    SPF_TRY(spf_registry_create(registry, error));
    SPF_TRY(spf_registry_load(*registry, plugin, error));
    SPF_TRY(spf_registry_load_all(*registry, NULL, NULL, error));
    spf_builder *builder;
    SPF_TRY(spf_builder_create("b", &(spf_load_options){.needs = SPF_NEED_ALL}, &builder, error));
    spf_emitter *out = spf_builder_emitter(builder);
    spf_emit_arg(out, SPF_TEXT("key"), spf_integer_value(1));
    spf_emit_span(out, spf_emit_thread(out, 1, 2), SPF_TEXT("c"), SPF_TEXT("n"), 3, 4);
    return spf_builder_finish(builder, trace, error);
}

Test(memory, adding_plugins_and_building_a_trace)
{
    const char *plugin = example_plugin("gaps");
    setenv("SPANFOLD_PLUGIN_PATH", built_path("examples"), true);
    bool was_refused = true;
    for (size_t nth = 1; was_refused; nth++) {
        spf_registry *registry = NULL;
        spf_trace *trace = NULL;
        spf_error error;
        watch_allocations();
        refuse_allocation(nth, false);
        spf_status status = add_plugins_and_build(plugin, &registry, &trace, &error);
        was_refused = stop_refusing();
        spf_registry_free(registry);
        spf_trace_free(trace);
        cr_assert_eq(stop_watching(), 0, "allocation %zu", nth);
        cr_assert_eq(status, was_refused ? SPF_ERR_MEMORY : SPF_OK, "allocation %zu", nth);
    }
}
