#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

typedef struct settings {
    const char *table;
    bool as_csv;
    bool as_json;
    bool is_verbose; /* unused, but scripts pass it */
    spf_frames_options frames;
} settings;

static const char *parse_state(const char *text, void *field)
{
    spf_frames_options *options = field;
    char *end;
    long state = strtol(text, &end, 10);
    options->has_state = true;
    options->state = (int32_t)state;
    return end == text || *end || state < 0 || state > INT32_MAX ? "a whole number from 0" : NULL;
}

static const char *parse_seconds(const char *text, void *field)
{
    char with_unit[64];
    bool fits = snprintf(with_unit, sizeof with_unit, "%ss", text) < (int)sizeof with_unit;
    bool is_bare = fits && text[strspn(text, "0123456789.")] == '\0';
    return parse_duration(is_bare ? with_unit : text, field) ? "seconds, or a time such as 500ms"
                                                             : NULL;
}

static const char *parse_length(const char *text, void *field)
{
    return parse_seconds(text, field) || *(int64_t *)field == 0
               ? "seconds above 0, or a time such as 500ms"
               : NULL;
}

static const char *view_name_at(const void *context, size_t index)
{
    (void)context;
    return spf_frames_view_name(index);
}

static spf_status choose_format(job *self, const settings *chosen)
{
    if (chosen->as_json)
        TRY(choose_json(self));
    if (!chosen->as_csv)
        return SPF_OK;
    if (self->format && strcmp(self->format, "csv") != 0)
        return fail(self, SPF_ERR_USAGE, "--print-csv writes CSV, but the output is to be %s",
                    self->format);
    self->format = "csv";
    return SPF_OK;
}

static spf_status analyse(job *self, spf_frames *frames, bool as_report, spf_frames_view view)
{
    for (size_t i = 0; i < self->input_count; i++) {
        TRY(load_one_input(self, i, SPF_FRAMES_NEEDS));
        const char *label = self->turn ? self->turn->file.label : self->inputs[i];
        TRY(spf_frames_add(frames, self->trace, self->datasets[i], label, &self->error));
    }
    if (as_report)
        return spf_write_frames(self->target, frames, &self->error);
    spf_table *table;
    TRY(spf_frames_table(frames, view, &table, &self->error));
    return write_table(self, table);
}

typedef struct plan {
    const settings *chosen;
    spf_frames_view view;
} plan;

static spf_status measure(job *self, const void *given)
{
    const settings *chosen = ((const plan *)given)->chosen;
    spf_frames_view view = ((const plan *)given)->view;
    bool as_report = !chosen->table && strcmp(spf_target_format(self->target), "text") == 0;

    spf_frames_options wanted = chosen->frames;
    wanted.keeps_frames = view == SPF_FRAMES_SECONDS || view == SPF_FRAMES_FPS;
    spf_frames *frames;
    TRY(spf_frames_create(&wanted, &frames, &self->error));
    spf_status status = analyse(self, frames, as_report, view);
    spf_frames_free(frames);
    return status;
}

static spf_status run(job *self, const void *given)
{
    const settings *chosen = given;
    size_t view = SPF_FRAMES_RUNS;
    if (chosen->table)
        TRY(choose_name(self, "table", chosen->table, view_name_at, NULL, &view));
    if (self->is_each && (view == SPF_FRAMES_SPREAD || view == SPF_FRAMES_SECONDS))
        return fail(self, SPF_ERR_USAGE, "the table '%s' compares logs, which --each keeps apart",
                    chosen->table);
    TRY(choose_format(self, chosen));
    return run_step(self, SPF_CONTENT_TABLE, measure, &(plan){chosen, (spf_frames_view)view});
}

static const option_spec options[] = {
    {"gameplay-state", "N", "Count only the frames in this state: 0 is loading, 1 the benchmark",
     parse_state, offsetof(settings, frames), 0},
    {"drop-front", "SECONDS", "Then leave out the first seconds of those", parse_seconds,
     offsetof(settings, frames.drop_front_ns), 0},
    {"duration", "SECONDS", "Then keep only this many seconds", parse_length,
     offsetof(settings, frames.duration_ns), 0},
    {"target-fps", "FPS", "Count a frame slower than this as missed (default 45)", parse_fps,
     offsetof(settings, frames.target_fps), 0},
    {"hitches", "N", "List the N worst frames of each run (default 5)", parse_count,
     offsetof(settings, frames.hitches), 0},
    {"table", "NAME",
     "Write one table: runs (the default for CSV and JSON), spread, states, jank, hitches, "
     "compilations, seconds or fps",
     parse_text, offsetof(settings, table), 0},
    {"print-csv", NULL, "The same as --to csv", parse_truth, offsetof(settings, as_csv), 0},
    {"verbose", NULL, "Changes nothing: every run is always listed", parse_truth,
     offsetof(settings, is_verbose), 0},
    {"json", NULL, "The same as --to json", parse_flag, offsetof(settings, as_json), 0},
    {0},
};

static const example examples[] = {
    {"frames events.log --target-fps 60", "See frame times, and what compiled during hitches"},
    {"frames -d base base/*.csv -d new new/*.csv --gameplay_state 1 --drop_front 5",
     "Compare two builds over several runs each"},
    {"frames trace.pftrace --process systemui", "See one Android app's jank and its causes"},
    {"frames events.log --table fps -o fps.csv", "Save frames per second over time"},
    {0},
};

const command frames_command = {
    .name = "frames",
    .arguments = "LOG... | -d NAME LOG...",
    .summary = "Frame time statistics, and the worst hitches",
    .description =
        "Reads each log of the Vulkan performance layers, or each Android capture, as a run of "
        "its own, with a row for each app. Shows percentiles, missed frames and 1% lows, their "
        "spread over a dataset's runs, and the longest frames with the pipeline compilations or "
        "jank causes behind them.\n"
        "It takes the options of the layers' analyze_frametimes.py, with their underscores too.",
    .options = options,
    .choices = (const option_choices[]){{"table", view_name_at}, {0}},
    .examples = examples,
    .max_inputs = ANY_NUMBER,
    .takes_each = true,
    .takes_datasets = true,
    .settings_size = sizeof(settings),
    .run = run,
};
