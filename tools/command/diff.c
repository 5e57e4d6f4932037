#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

enum {
    FAILURES_NAMED = 20,
    MARKDOWN_ROWS = 100, /* so that it fits in a review comment */
};

typedef struct settings {
    spf_diff_options diff;
    const char *metric;
    const char *sort;
    unsigned top;
    bool as_json;
    bool min_change_is_time;
} settings;

typedef struct comparison {
    spf_diff_options options;
    bool min_change_is_time;
    size_t top;
    const char *given[SPF_DIFF_SIDES];
    spf_diff *diff;
    spf_diff_summary summary;
} comparison;

static const char *metric_name_at(const void *context, size_t index)
{
    static const char *const names[] = {"total", "self", "count", "mean", "min",
                                        "p50",   "p90",  "p95",   "p99",  "max"};
    (void)context;
    return index < COUNT(names) ? names[index] : NULL;
}

static const char *order_name_at(const void *context, size_t index)
{
    static const char *const names[] = {"change", "percent"};
    (void)context;
    return index < COUNT(names) ? names[index] : NULL;
}

static spf_status add_capture(job *self, comparison *work, spf_diff_side side, const char *path)
{
    spf_status status = spf_diff_add(work->diff, side, self->trace, &self->load, &self->error);
    spf_error cause = self->error;
    if (status == SPF_ERR_FORMAT && strncmp(cause.message, path, strlen(path)) != 0)
        return fail(self, status, "%s: %s", path, cause.message);
    return status;
}

static spf_status read_side(job *self, comparison *work, spf_diff_side side)
{
    size_t captures = 0;
    for (size_t i = 0; i < self->input_count; i++) {
        spf_file file = spf_files_at(self->files, i);
        if (file.argument != side)
            continue;
        spf_status status = load_one_input(self, i, spf_diff_needs(work->diff));
        if (status == SPF_ERR_FORMAT && file.is_from_folder && !self->is_strict) {
            if (!self->is_quiet)
                say("warning: %s; it is left out", self->error.message);
            continue;
        }
        TRY(status);
        TRY(add_capture(self, work, side, self->inputs[i]));
        captures++;
    }
    return captures
               ? SPF_OK
               : fail(self, SPF_ERR_FORMAT, "%s: the folder holds no capture", work->given[side]);
}

static bool has_several_runs(const spf_diff_summary *summary)
{
    return summary->runs[SPF_DIFF_BASE] > 1 || summary->runs[SPF_DIFF_NEW] > 1;
}

static bool can_test(const spf_diff_summary *summary)
{
    return summary->runs[SPF_DIFF_BASE] > 1 && summary->runs[SPF_DIFF_NEW] > 1;
}

static void describe_runs(const comparison *work, char *text, size_t size)
{
    const size_t *runs = work->summary.runs;
    int used = snprintf(text, size, "figures are means of %zu and %zu runs; ", runs[SPF_DIFF_BASE],
                        runs[SPF_DIFF_NEW]);
    if (can_test(&work->summary))
        snprintf(text + used, size - (size_t)used,
                 "a change exceeds the noise if Welch's t-test gives p below %g",
                 work->summary.alpha);
    else
        snprintf(text + used, size - (size_t)used, "a test for noise needs two runs a side");
}

static void explain(const comparison *work)
{
    const spf_diff_summary *summary = &work->summary;
    const size_t *inner = summary->inner_runs;
    if (summary->pack)
        say("using the rule pack %s", summary->pack);
    if (!work->options.per_run && (inner[SPF_DIFF_BASE] > summary->runs[SPF_DIFF_BASE] ||
                                   inner[SPF_DIFF_NEW] > summary->runs[SPF_DIFF_NEW]))
        say("whole captures are compared, though the rules find %zu and %zu runs in them; "
            "--per-run compares the mean run",
            inner[SPF_DIFF_BASE], inner[SPF_DIFF_NEW]);
    char runs[200];
    describe_runs(work, runs, sizeof runs);
    if (has_several_runs(summary))
        say("%s", runs);
    else if (work->options.gate.forgives_noise)
        say("warning: --ignore-noise does nothing with one run a side");
}

/* It holds no text from a capture, so nothing in it needs escaping. */
static spf_status write_markdown_heading(job *self, const comparison *work)
{
    const spf_diff_summary *summary = &work->summary;
    char verdict[100] = "";
    if (work->options.gate.is_set)
        snprintf(verdict, sizeof verdict, "**%s: %zu of %zu rows grew by more than %g%%.** ",
                 summary->failures ? "Failed" : "Passed", summary->failures, summary->rows,
                 work->options.gate.percent);
    char runs[200] = "";
    if (has_several_runs(summary))
        describe_runs(work, runs, sizeof runs);
    char shown[100] = "";
    if (work->top < summary->rows)
        snprintf(shown, sizeof shown, " The first %zu of %zu rows are shown.", work->top,
                 summary->rows);
    char text[600];
    int length = snprintf(text, sizeof text, "%sThe metric is `%s`%s%s.%s\n\n", verdict,
                          metric_name_at(NULL, summary->metric - SPF_DIFF_TOTAL), *runs ? "; " : "",
                          runs, shown);
    return spf_write_bytes(self->target, text, (size_t)length, &self->error);
}

static spf_status write_results(job *self, comparison *work)
{
    TRY(check_damage(self));
    if (strcmp(spf_target_format(self->target), "markdown") == 0) {
        work->top = work->top ? work->top : MARKDOWN_ROWS;
        TRY(write_markdown_heading(self, work));
    }
    spf_table *table;
    TRY(spf_diff_table(work->diff, work->top, &table, &self->error));
    TRY(write_table(self, table));
    return commit_output(self);
}

static spf_duration_text figure_text(double figure, bool is_time)
{
    if (is_time && figure < 0x1p63)
        return spf_format_duration(llround(figure));
    spf_duration_text shown;
    snprintf(shown.text, sizeof shown.text, "%.12g", figure);
    return shown;
}

static void name_failures(const comparison *work)
{
    const spf_diff_summary *summary = &work->summary;
    for (size_t i = 0; i < summary->failures && i < FAILURES_NAMED; i++) {
        spf_diff_failure row = spf_diff_failure_at(work->diff, i);
        char percent[40] = "";
        if (isfinite(row.percent))
            snprintf(percent, sizeof percent, " (+%.5g%%)", row.percent);
        say("grew by more than %g%%: %s: %s to %s%s", work->options.gate.percent, row.name,
            figure_text(row.figures[SPF_DIFF_BASE], summary->is_time).text,
            figure_text(row.figures[SPF_DIFF_NEW], summary->is_time).text, percent);
    }
    if (summary->failures > FAILURES_NAMED)
        say("and %zu more, which the gate column marks", summary->failures - FAILURES_NAMED);
}

static spf_status compare(job *self, comparison *work)
{
    TRY(spf_diff_start(&work->options, &work->diff, &self->error));
    memcpy(work->given, self->inputs, sizeof work->given);
    TRY(list_inputs(self, true));
    add_side_input(self, work->options.rules);
    TRY(open_output(self, SPF_CONTENT_TABLE));
    self->load.filter.clip = true;
    self->load.offsets_ns = NULL;
    TRY(read_side(self, work, SPF_DIFF_BASE));
    TRY(read_side(self, work, SPF_DIFF_NEW));
    TRY(release_trace(self));
    TRY(spf_diff_finish(work->diff, &work->summary, &self->error));
    if (work->options.gate.min_change > 0 && work->min_change_is_time != work->summary.is_time)
        return fail(self, SPF_ERR_USAGE, "these figures are %s",
                    work->summary.is_time ? "times, so --min-change needs a unit, as in 2ms"
                                          : "not times, so --min-change takes a plain number");

    self->has_failed_gate = work->summary.failures > 0;
    spf_status status = write_results(self, work);
    if (status != SPF_OK && status != SPF_ERR_CLOSED)
        return status;
    if (!self->is_quiet)
        explain(work);
    name_failures(work);
    return status;
}

static spf_status settle_options(job *self, const settings *chosen, spf_diff_options *options)
{
    if (self->input_count != SPF_DIFF_SIDES)
        return fail(self, SPF_ERR_USAGE, "nothing to compare with; usage: spanfold diff BASE NEW");
    const spf_diff_gate *gate = &options->gate;
    if (!gate->is_set && (gate->forgives_noise || gate->min_change > 0))
        return fail(self, SPF_ERR_USAGE, "--min-change and --ignore-noise need --fail-over");
    size_t index = 0;
    if (chosen->sort)
        TRY(choose_name(self, "order", chosen->sort, order_name_at, NULL, &index));
    options->sorts_by_percent = index == 1;
    if (chosen->metric) {
        TRY(choose_name(self, "metric", chosen->metric, metric_name_at, NULL, &index));
        options->metric = (spf_diff_metric)(SPF_DIFF_TOTAL + index);
    }
    return chosen->as_json ? choose_json(self) : SPF_OK;
}

static spf_status run(job *self, const void *given)
{
    const settings *chosen = given;
    comparison work = {.options = chosen->diff,
                       .min_change_is_time = chosen->min_change_is_time,
                       .top = chosen->top};
    work.options.size = sizeof work.options;
    TRY(settle_options(self, chosen, &work.options));
    spf_status status = compare(self, &work);
    spf_diff_free(work.diff);
    return status;
}

/* A finite number from 0, then nothing or the suffix. */
static bool read_number(const char *text, const char *suffix, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end != text && (!*end || strcmp(end, suffix) == 0) && isfinite(*number) && *number >= 0;
}

static const char *parse_limit(const char *text, void *field)
{
    spf_diff_gate *gate = field;
    gate->is_set = true;
    return read_number(text, "%", &gate->percent) ? NULL : "a percentage from 0, such as 5 or 2.5";
}

static const char *parse_min_change(const char *text, void *field)
{
    settings *chosen = field;
    int64_t time;
    chosen->min_change_is_time = !parse_duration(text, &time);
    if (chosen->min_change_is_time)
        chosen->diff.gate.min_change = (double)time;
    else if (!read_number(text, "", &chosen->diff.gate.min_change))
        return "a time such as 2ms, or a number for counts and counters";
    return NULL;
}

static const char *parse_alpha(const char *text, void *field)
{
    double *alpha = field;
    bool is_good = read_number(text, "", alpha) && *alpha > 0 && *alpha < 1;
    return is_good ? NULL : "a number between 0 and 1, such as 0.01";
}

#define FIELD(name) offsetof(settings, name)

static const option_spec options[] = {
    {"by", "KEYS",
     "Match rows by these, as in stats: name (the default), category, thread, process, track, "
     "pid, tid, cpu or arg:KEY; or by phase, with the rule pack that fits",
     parse_text, FIELD(diff.by), 0},
    {"rules", "FILE-OR-PACK", "Match rows by the layers and phases of these rules, or of nnapi",
     parse_text, FIELD(diff.rules), 0},
    {"per-run", NULL, "Each run that the rules find is a run, rather than each capture", parse_flag,
     FIELD(diff.per_run), 0},
    {"metric", "NAME",
     "What to compare: total (the default), self, count, mean, min, p50, p90, p95, p99 or max",
     parse_text, FIELD(metric), 0},
    {"fail-over", "PERCENT", "Exit with status 3 if a row on both sides grew by more than this",
     parse_limit, FIELD(diff.gate), 0},
    {"min-change", "AMOUNT", "Let growth of less than this, such as 2ms, pass --fail-over",
     parse_min_change, 0, 0},
    {"ignore-noise", NULL, "Let growth that is within the noise pass --fail-over", parse_flag,
     FIELD(diff.gate.forgives_noise), 0},
    {"alpha", "LEVEL", "A change exceeds the noise if its p-value is below this; 0.05 by default",
     parse_alpha, FIELD(diff.alpha), 0},
    {"sort", "ORDER", "Largest first by change (the default) or by percent", parse_text,
     FIELD(sort), 0},
    {"top", "N", "Show the first N rows; the gate still sees them all", parse_count, FIELD(top),
     'n'},
    {"json", NULL, "The same as --to json", parse_flag, FIELD(as_json), 0},
    {0},
};

static const example examples[] = {
    {"diff before.pftrace after.pftrace --top 20", "See which spans changed most"},
    {"diff old.json new.json --rules pytorch --per-run", "Compare the mean step, phase by phase"},
    {"diff main/ branch/ --fail-over 5 --min-change 1ms --ignore-noise -o comment.md",
     "Gate a change on two folders of runs, and write the review comment"},
    {"diff before.log after.log", "Compare two firmware profiler logs"},
    {0},
};

const command diff_command = {
    .name = "diff",
    .arguments = "BASE NEW",
    .summary = "What got slower or faster between two captures or sets of runs",
    .description =
        "Compares total time by name, or by layer and phase, largest change first, with what "
        "appeared and vanished. Profiler logs are compared by the mean of each region's counters.\n"
        "Either side may be a folder, in which each file is a run. Its figure is then the mean "
        "over its runs, and with two or more a side, Welch's t-test says whether a change exceeds "
        "the noise.",
    .options = options,
    .choices = (const option_choices[]){{"metric", metric_name_at}, {"sort", order_name_at}, {0}},
    .examples = examples,
    .max_inputs = SPF_DIFF_SIDES,
    .settings_size = sizeof(settings),
    .run = run,
};
