/* From the command line to the fields that option tables name. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "frame.h"

enum {
    MAX_OPTIONS = 64,
    AN_INPUT = 1, /* what getopt returns for an argument that is no option */
    FIRST_LONG_CODE = 256,
};

typedef struct parser {
    size_t count;
    const option_spec *specs[MAX_OPTIONS];
    void *fields[MAX_OPTIONS];
    struct option long_options[MAX_OPTIONS + 1];
    char letters[2 * MAX_OPTIONS + 3];
} parser;

static void add_option(parser *known, const option_spec *spec, char *owner)
{
    size_t index = known->count++;
    known->specs[index] = spec;
    known->fields[index] = owner + spec->field;
    known->long_options[index] = (struct option){
        .name = spec->name,
        .has_arg = spec->value_name ? required_argument : no_argument,
        .val = spec->letter ? spec->letter : FIRST_LONG_CODE + (int)index,
    };
    if (spec->letter) {
        char *end = strchr(known->letters, '\0');
        end[0] = spec->letter;
        end[1] = spec->value_name ? ':' : '\0';
    }
}

/* known->count if there is none. */
static size_t index_of_code(const parser *known, int code)
{
    size_t index = 0;
    while (index < known->count && known->long_options[index].val != code)
        index++;
    return index;
}

static const char *option_name_at(const void *context, size_t index)
{
    return ((const parser *)context)->long_options[index].name;
}

static spf_status fail_unknown(job *self, const parser *known, const char *argument)
{
    if (optopt)
        return fail(self, SPF_ERR_USAGE, "unknown option '-%c'", optopt);
    char name[64];
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(argument + 2, "="), argument + 2);
    const char *nearest = nearest_name(name, option_name_at, known);
    if (nearest)
        return fail(self, SPF_ERR_USAGE, "unknown option '--%s'; did you mean '--%s'?", name,
                    nearest);
    return fail(self, SPF_ERR_USAGE, "unknown option '--%s'", name);
}

static spf_status take_option(job *self, const parser *known, int code, const char *argument)
{
    bool is_misused = code == '?' || code == ':';
    size_t index = index_of_code(known, is_misused ? optopt : code);
    if (index == known->count)
        return fail_unknown(self, known, argument);
    const option_spec *spec = known->specs[index];
    if (is_misused)
        return fail(self, SPF_ERR_USAGE, "--%s %s", spec->name,
                    spec->value_name ? "needs a value" : "takes no value");
    const char *earlier = spec->parse == parse_text ? *(const char **)known->fields[index] : NULL;
    if (earlier && strcmp(earlier, optarg) != 0)
        return fail(self, SPF_ERR_USAGE, "--%s takes one value, but was given '%s' and '%s'",
                    spec->name, earlier, optarg);
    const char *wanted = spec->parse(optarg, known->fields[index]);
    if (wanted)
        return fail(self, SPF_ERR_USAGE, "--%s takes %s, not '%s'", spec->name, wanted, optarg);
    return SPF_OK;
}

static void add_input(job *self, const char *path)
{
    if (self->command->takes_subject && !self->subject) {
        self->subject = path;
        return;
    }
    self->datasets[self->input_count] = self->dataset;
    self->inputs[self->input_count++] = path;
}

/* The scripts that some commands replace have underscores in their options' names. */
static int next_code(const parser *known, int argc, char **argv)
{
    if (optind < argc && strncmp(argv[optind], "--", 2) == 0)
        for (char *at = argv[optind]; *at && *at != '='; at++)
            if (*at == '_')
                *at = '-';
    return getopt_long(argc, argv, known->letters, known->long_options, NULL);
}

/* Takes the word after an option of parse_truth, if it is a truth value. */
static void take_truth(const parser *known, int code, const char *word)
{
    size_t index = index_of_code(known, code);
    bool value;
    if (word && index < known->count && known->specs[index]->parse == parse_truth &&
        !parse_truth(word, &value)) {
        *(bool *)known->fields[index] = value;
        optind++;
    }
}

/* getopt gives an option one value, and --pair has two. */
static spf_status take_pair_end(job *self, const char *word)
{
    spf_pair *last = self->load.pair_count ? &self->pairs[self->load.pair_count - 1] : NULL;
    if (!last || last->end)
        return SPF_OK;
    if (!word || !*word || *word == '-')
        return fail(self, SPF_ERR_USAGE, "--pair needs two events: --pair BEGIN END --key FIELD");
    last->end = word;
    optind++;
    return SPF_OK;
}

spf_status parse_arguments(job *self, void *settings, int argc, char **argv)
{
    self->inputs = calloc((size_t)argc, sizeof *self->inputs);
    self->datasets = calloc((size_t)argc, sizeof *self->datasets);
    self->offsets = calloc((size_t)argc, sizeof *self->offsets);
    self->offsets_ns = calloc((size_t)argc, sizeof *self->offsets_ns);
    self->plugins = calloc((size_t)argc, sizeof *self->plugins);
    self->load.pairs = self->pairs = calloc((size_t)argc, sizeof *self->pairs);
    if (!self->plugins || !self->pairs || !self->inputs || !self->datasets || !self->offsets ||
        !self->offsets_ns)
        return fail(self, SPF_ERR_MEMORY, "out of memory");

    parser known = {.letters = "-:"};
    option_group groups[MAX_OPTION_GROUPS];
    size_t group_count = option_groups_of(self->command, groups);
    for (size_t i = 0; i < group_count; i++)
        for (const option_spec *spec = groups[i].options; spec->name; spec++)
            add_option(&known, spec, groups[i].is_common ? (void *)self : settings);

    for (int code; (code = next_code(&known, argc, argv)) != -1;) {
        if (code == AN_INPUT) {
            add_input(self, optarg);
        } else {
            TRY(take_option(self, &known, code, argv[optind - 1]));
            take_truth(&known, code, argv[optind]);
            TRY(take_pair_end(self, argv[optind]));
        }
    }
    while (optind < argc)
        add_input(self, argv[optind++]);
    return SPF_OK;
}

void free_arguments(job *self)
{
    free(self->plugins);
    free(self->inputs);
    free(self->datasets);
    free(self->pids);
    free(self->offsets);
    free(self->offsets_ns);
    free(self->pairs);
}
