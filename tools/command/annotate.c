#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "command.h"

enum {
    MAX_ANALYZERS = 32
};

typedef struct name_list {
    const char *items[MAX_ANALYZERS];
    size_t count;
} name_list;

typedef struct settings {
    spf_annotate_options options;
    name_list analyzers;
} settings;

static const char *parse_analyzer(const char *text, void *field)
{
    name_list *names = field;
    if (names->count == MAX_ANALYZERS)
        return "at most 32 names in all";
    return parse_text(text, &names->items[names->count++]);
}

void report_findings(const job *self, const spf_annotated *drawn)
{
    const struct {
        uint64_t count;
        const char *kind;
    } parts[] = {
        {drawn->runs, "run"},
        {drawn->phases, "phase span"},
        {drawn->slowest, "slowest instance"},
        {drawn->late_frames, "late frame"},
        {drawn->marks, "mark"},
        {drawn->from_analyzers, "analyzer span"},
    };
    char list[256] = "";
    for (size_t i = 0; i < COUNT(parts); i++) {
        size_t used = strlen(list);
        if (parts[i].count)
            (void)snprintf(list + used, sizeof list - used, "%s%" PRIu64 " %s%s", used ? ", " : "",
                           parts[i].count, parts[i].kind, parts[i].count == 1 ? "" : "s");
    }
    if (*list && !self->is_quiet)
        say("added %s%s%s", list, *drawn->pack ? "; by the pack " : "", drawn->pack);
}

spf_status annotate_inputs(job *self, spf_annotate_options options, spf_annotated *drawn)
{
    options.size = sizeof options;
    options.paths = self->inputs;
    options.path_count = self->input_count;
    options.load = &self->load;
    /* A Perfetto file is copied as it is read, so before its damage is known. */
    if (self->is_strict)
        TRY(spf_target_hold_back(self->target, &self->error));
    spf_status status = spf_annotate(&options, self->target, drawn, &self->error);
    self->trace = drawn->trace;
    return status == SPF_OK ? check_damage(self) : status;
}

static spf_status annotate(job *self, const void *options)
{
    spf_annotated drawn;
    TRY(annotate_inputs(self, *(const spf_annotate_options *)options, &drawn));
    report_findings(self, &drawn);
    return SPF_OK;
}

static spf_status run(job *self, const void *given)
{
    const settings *chosen = given;
    TRY(require_output(self));
    spf_annotate_options options = chosen->options;
    const spf_analyzer *analyzers[MAX_ANALYZERS];
    for (size_t i = 0; i < chosen->analyzers.count; i++)
        TRY(choose_analyzer(self, chosen->analyzers.items[i], &analyzers[i]));
    options.analyzers = analyzers;
    options.analyzer_count = chosen->analyzers.count;
    add_side_input(self, options.rules);
    add_side_input(self, options.marks);
    if (self->is_each && options.marks && strcmp(options.marks, "-") == 0)
        return fail(self, SPF_ERR_USAGE, "under --each, the marks must be in a file");
    TRY(spf_rules_open(options.rules, &options.opened_rules, &self->error));
    spf_status status = run_step(self, SPF_CONTENT_TRACE, annotate, &options);
    spf_rules_free(options.opened_rules);
    return status;
}

static const option_spec options[] = {
    {"rules", "FILE-OR-PACK",
     "A rules file, a pack's name, or nnapi. By default, the pack that fits", parse_text,
     offsetof(settings, options.rules), 0},
    {"marks", "FILE",
     "Your own notes, as CSV with the columns ts_ns,dur_ns,name, and maybe track and pid",
     parse_text, offsetof(settings, options.marks), 0},
    {"target-fps", "FPS", "Without a frame timeline, a frame slower than this is late (default 45)",
     parse_fps, offsetof(settings, options.target_fps), 0},
    {"analyzer", "NAME", "Also draw the tracks of this analyzer from a plugin; may be repeated",
     parse_analyzer, offsetof(settings, analyzers), 0},
    {0},
};

static const example examples[] = {
    {"annotate trace.pftrace -o annotated.pftrace", "Draw phases by the pack that fits"},
    {"annotate trace.html --rules nnapi -o annotated.pftrace", "Draw NNAPI's layers and phases"},
    {"annotate trace.json --marks marks.csv -o annotated.json", "Add your own notes"},
    {0},
};

const command annotate_command = {
    .name = "annotate",
    .arguments = "IN -o OUT",
    .summary = "Add tracks of findings to a capture, for the Perfetto UI",
    .description =
        "Writes the capture with new tracks, whose names start with 'spanfold: ': runs, layers and "
        "phases, the slowest instances of each, late frames, and your own marks.\n"
        "A Perfetto file that is written as Perfetto keeps all its packets. Annotating again "
        "replaces the new tracks. Analyses leave them out, and convert keeps them.",
    .options = options,
    .examples = examples,
    .max_inputs = 1,
    .takes_each = true,
    .settings_size = sizeof(settings),
    .run = run,
};
