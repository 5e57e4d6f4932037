#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

typedef struct settings {
    const char *kind;
    const char *rules;
    spf_plot_options plot;
} settings;

static const char *kind_name_at(const void *context, size_t index)
{
    static const char *const names[] = {
        [SPF_PLOT_TIMELINE] = "timeline",
        [SPF_PLOT_HISTOGRAM] = "histogram",
        [SPF_PLOT_PHASES] = "phases",
    };
    (void)context;
    return index < COUNT(names) ? names[index] : NULL;
}

static const char *parse_size(const char *text, void *field)
{
    spf_plot_options *plot = field;
    char width[16];
    size_t length = strcspn(text, "xX");
    (void)snprintf(width, sizeof width, "%.*s", (int)length, text);
    plot->height = 0;
    if (parse_count(width, &plot->width) ||
        (text[length] && parse_count(text + length + 1, &plot->height)))
        return "pixels, such as 1600x900, or a width alone";
    return NULL;
}

/* The file's name, with its folder only if another input has the same name. */
static const char *file_name(const job *self, size_t input)
{
    const char *path = self->inputs[input];
    for (size_t i = 0; i < self->input_count; i++)
        if (i != input && strcmp(basename(self->inputs[i]), basename(path)) == 0)
            return path;
    return strcmp(path, "-") == 0 ? "standard input" : basename(path);
}

static bool shares_dataset(const job *self, size_t input)
{
    const char **datasets = self->datasets;
    return (input > 0 && datasets[input - 1] == datasets[input]) ||
           (input + 1 < self->input_count && datasets[input + 1] == datasets[input]);
}

static spf_status add_input(job *self, spf_plot *plot, size_t input, spf_plot_kind kind)
{
    const char *dataset = self->datasets[input];
    const char *path = file_name(self, input);
    char joined[8192];
    const char *name = dataset ? dataset : path;
    if (dataset && shares_dataset(self, input)) {
        (void)snprintf(joined, sizeof joined, "%s: %s", dataset, path);
        name = joined;
    }
    TRY(load_one_input(self, input, spf_plot_needs(plot)));
    spf_plot_added added;
    TRY(spf_plot_add(plot, name, self->trace, &added, &self->error));
    if (added.is_empty && !self->is_quiet)
        say("%s: %s", path,
            kind == SPF_PLOT_PHASES ? "no span matches a rule"
                                    : "no frames; --kind phases draws other captures");
    if (added.apps_left_out && !self->is_quiet)
        say("%s: only the %d apps with most frames are drawn, of %zu; choose with --pid or "
            "--process",
            path, SPF_PLOT_MAX_APPS, SPF_PLOT_MAX_APPS + added.apps_left_out);
    return SPF_OK;
}

static spf_status draw(job *self, const spf_plot_options *wanted)
{
    TRY(open_output(self, SPF_CONTENT_PICTURE));
    spf_plot *plot;
    TRY(spf_plot_create(wanted, &plot, &self->error));
    spf_status status = SPF_OK;
    for (size_t i = 0; i < self->input_count && status == SPF_OK; i++)
        status = add_input(self, plot, i, wanted->kind);
    if (status == SPF_OK)
        status = check_damage(self);
    if (status == SPF_OK)
        status = spf_write_plot(self->target, plot, &self->error);
    spf_plot_free(plot);
    return status;
}

static void settle_window(spf_filter *filter, spf_plot_options *wanted)
{
    filter->clip = wanted->kind == SPF_PLOT_PHASES;
    if (wanted->kind != SPF_PLOT_TIMELINE)
        return;
    wanted->start_ns = filter->start_ns;
    wanted->end_ns = filter->has_end ? filter->end_ns : 0;
    filter->start_ns = 0;
}

static spf_status run(job *self, const void *given)
{
    const settings *chosen = given;
    size_t kind = chosen->rules ? SPF_PLOT_PHASES : SPF_PLOT_TIMELINE;
    if (chosen->kind)
        TRY(choose_name(self, "kind", chosen->kind, kind_name_at, NULL, &kind));
    if (chosen->rules && kind != SPF_PLOT_PHASES)
        return fail(self, SPF_ERR_USAGE, "--rules goes only with --kind phases");
    if (self->input_count > SPF_PLOT_MAX_PANELS)
        return fail(self, SPF_ERR_USAGE, "a picture holds at most %d logs", SPF_PLOT_MAX_PANELS);
    spf_plot_options wanted = chosen->plot;
    wanted.size = sizeof wanted;
    wanted.kind = (spf_plot_kind)kind;
    add_side_input(self, chosen->rules);
    settle_window(&self->load.filter, &wanted);
    if (kind == SPF_PLOT_PHASES)
        TRY(spf_rules_open(chosen->rules, &wanted.rules, &self->error));

    char default_path[32];
    const char *given_path = self->output_path;
    (void)snprintf(default_path, sizeof default_path, "%s.%s", kind_name_at(NULL, kind),
                   self->format ? self->format : "png");
    self->output_path = given_path ? given_path : default_path;
    spf_status status = draw(self, &wanted);
    self->output_path = given_path;
    if (status == SPF_OK && !given_path && !self->is_quiet)
        say("writing %s", default_path);
    spf_rules_free(wanted.rules);
    return status;
}

static const option_spec options[] = {
    {"kind", "KIND", "What to draw: timeline (the default), histogram or phases", parse_text,
     offsetof(settings, kind), 0},
    {"rules", "FILE-OR-PACK", "The rules for --kind phases; by default, the pack that fits",
     parse_text, offsetof(settings, rules), 0},
    {"title", "TEXT", "The picture's title", parse_text, offsetof(settings, plot.title), 0},
    {"size", "WxH", "In pixels; by default 1200 wide, and as high as the panels need", parse_size,
     offsetof(settings, plot), 0},
    {"scale", "N", "Multiplies a PNG's pixels, for sharpness; by default 2, or 1 with --size",
     parse_count, offsetof(settings, plot.scale), 0},
    {0},
};

static const example examples[] = {
    {"plot -d before old.log -d after new.log", "Compare two runs of a game, in timeline.png"},
    {"plot events.log --start 60s --end 90s -o hitch.svg", "Look closer at half a minute"},
    {"plot trace.pftrace --kind histogram --process launcher", "See an Android app's frame times"},
    {"plot steps.json --kind phases -o steps.pdf", "See where each run's time went"},
    {0},
};

const command plot_command = {
    .name = "plot",
    .arguments = "[-d NAME] LOG...",
    .summary = "Draw frame rates, frame times or phases as PNG, SVG or PDF",
    .description =
        "Draws a panel for each log, all on the same scales. A timeline has frames per second, "
        "coloured by state, and pipeline creation times on a second axis. A histogram counts "
        "frames by their times. Both take logs of the Vulkan performance layers and Android "
        "captures. Phases, for any capture, are a stacked bar of self times for each run.\n"
        "Without -o, the picture goes to a file named for its kind, such as timeline.png.",
    .options = options,
    .choices = (const option_choices[]){{"kind", kind_name_at}, {0}},
    .examples = examples,
    .max_inputs = ANY_NUMBER,
    .takes_datasets = true,
    .settings_size = sizeof(settings),
    .run = run,
};
