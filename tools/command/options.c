/* The options that subcommands share. */
#include <string.h>

#include "frame.h"

static const char *parse_memory(const char *text, void *field)
{
    bool is_good = spf_parse_size(text, field) && *(uint64_t *)field >= 1 << 20;
    return is_good ? NULL : "a size from 1M, such as 512M or 2G";
}

static const char *parse_frequency(const char *text, void *field)
{
    return spf_parse_frequency(text, field) ? NULL : "a rate such as 400MHz or 25e6";
}

static const char *alignment_name_at(const void *context, size_t index)
{
    static const char *const names[] = {
        [SPF_ALIGN_AUTO] = "auto",
        [SPF_ALIGN_START] = "start",
        [SPF_ALIGN_NONE] = "none",
    };
    (void)context;
    return index < COUNT(names) ? names[index] : NULL;
}

static const char *parse_alignment(const char *text, void *field)
{
    size_t index = find_name(alignment_name_at, text, strlen(text));
    if (!alignment_name_at(NULL, index))
        return "auto, start or none";
    *(spf_alignment *)field = (spf_alignment)index;
    return NULL;
}

/* Which input it means is known only once they have all been seen. */
static const char *parse_offset(const char *text, void *field)
{
    job *self = field;
    input_offset *offset = &self->offsets[self->offset_count++];
    const char *equals = strrchr(text, '=');
    *offset = (input_offset){.text = text, .inputs_before = self->input_count};
    offset->name_length = equals ? (size_t)(equals - text) : 0;
    if (equals != text && spf_parse_duration(equals ? equals + 1 : text, &offset->nanoseconds))
        return NULL;
    return "a time such as -1.5ms, or an input and a time such as b.json=2s";
}

bool has_empty_dataset(const job *self)
{
    return self->dataset && self->dataset_start == self->input_count;
}

static const char *parse_dataset(const char *text, void *field)
{
    job *self = field;
    if (has_empty_dataset(self))
        return "a name and its logs before the next dataset";
    self->dataset_start = self->input_count;
    return parse_text(text, &self->dataset);
}

static const char *parse_plugin(const char *text, void *field)
{
    job *self = field;
    return parse_text(text, &self->plugins[self->plugin_count++]);
}

static const char *parse_pair(const char *text, void *field)
{
    job *self = field;
    return parse_text(text, &self->pairs[self->load.pair_count++].begin);
}

static const char *parse_key(const char *text, void *field)
{
    job *self = field;
    spf_pair *last = self->load.pair_count ? &self->pairs[self->load.pair_count - 1] : NULL;
    if (!last || last->key)
        return "one list of fields, such as dev,sector, after each --pair BEGIN END";
    return parse_text(text, &last->key);
}

#define FIELD(name) offsetof(job, name)
#define WHOLE_JOB 0
#define HELP_OPTION                                                        \
    {                                                                      \
        "help", NULL, "Show this help", parse_flag, FIELD(wants_help), 'h' \
    }

static const option_spec general_options[] = {
    {"output", "FILE",
     "Where to write; the extension picks the format. The default, -, is standard output",
     parse_text, FIELD(output_path), 'o'},
    {"to", "FORMAT", "The format to write, whatever the name; `spanfold formats` lists them",
     parse_text, FIELD(format), 0},
    HELP_OPTION,
    {0},
};

static const option_spec help_options[] = {HELP_OPTION, {0}};

static const option_spec reading_options[] = {
    {"align", "HOW",
     "How several inputs line up: auto (by their clocks and sync marks), start or none",
     parse_alignment, FIELD(load.alignment), 0},
    {"offset", "[IN=]TIME",
     "Then shift input IN (a path, or a place from 1), or else the next or last one", parse_offset,
     WHOLE_JOB, 0},
    {"one-machine", NULL, "Equal ids in different inputs are the same process or thread",
     parse_flag, FIELD(load.one_machine), 0},
    {"pair", "BEGIN END", "Make spans from one kernel tracepoint to another; may be repeated",
     parse_pair, WHOLE_JOB, 0},
    {"key", "FIELDS", "What the two events of the last pair share, such as dev,sector", parse_key,
     WHOLE_JOB, 0},
    {"clock-hz", "RATE", "Turns the cycles in a firmware log into time, such as 400MHz or 25e6",
     parse_frequency, FIELD(load.clock_hz), 0},
    {"threads", "N", "Threads to use; by default one for each processor", parse_count,
     FIELD(load.threads), 0},
    {"memory", "SIZE", "Past this, such as 512M, tables go to a temporary file", parse_memory,
     FIELD(load.memory), 0},
    {"strict", NULL, "Fail, and write nothing, if a capture is damaged", parse_flag,
     FIELD(is_strict), 0},
    {"quiet", NULL, "Print only errors on standard error", parse_flag, FIELD(is_quiet), 'q'},
    {0},
};

#define LIST_OPTION                                                                                \
    {                                                                                              \
        "files-from", "FILE", "Also take the inputs in this list, or -: one a line, or NUL-ended", \
            parse_text, FIELD(file_list), 0                                                        \
    }

static const option_spec each_options[] = {
    {"each", NULL,
     "Keep the inputs apart, and take folders too. It writes one table with a file column, or with "
     "-o 'out/{}.json' or -o out/ an output for each",
     parse_flag, FIELD(is_each), 0},
    LIST_OPTION,
    {"labels-from", "FILE", "What the file column calls each input, as such a list", parse_text,
     FIELD(label_list), 0},
    {"summary", NULL, "With --each, give each figure's distribution across the files", parse_flag,
     FIELD(wants_summary), 0},
    {0},
};

static const option_spec summary_options[] = {
    {"outliers", NULL, "List the files that stand out, a row for each figure", parse_flag,
     FIELD(summary.lists_outliers), 0},
    {"metric", "COLUMNS", "Summarise only these, such as total,p99", parse_text,
     FIELD(summary.metrics), 0},
    {"match", "COLUMNS", "Match the files' rows by these, such as layer,phase", parse_text,
     FIELD(summary.keys), 0},
    {0},
};

static const option_spec table_options[] = {
    LIST_OPTION,
    {"memory", "SIZE", "Past this, such as 512M, rows go to a temporary file", parse_memory,
     FIELD(load.memory), 0},
    {"quiet", NULL, "Print only errors on standard error", parse_flag, FIELD(is_quiet), 'q'},
    {0},
};

static const option_spec dataset_options[] = {
    {"dataset", "NAME", "Give this name to the logs that follow, up to the next -d", parse_dataset,
     WHOLE_JOB, 'd'},
    {0},
};

static const option_spec plugin_options[] = {
    {"plugin", "FILE", "Load this plugin, such as ./mine.so, beside those that are installed",
     parse_plugin, WHOLE_JOB, 0},
    {0},
};

const option_choices common_choices[] = {
    {"align", alignment_name_at}, {"which", match_name_at}, {"drop", drop_name_at}, {0}};

size_t option_groups_of(const command *subject, option_group groups[MAX_OPTION_GROUPS])
{
    size_t count = 0;
    if (subject->takes_datasets)
        groups[count++] = (option_group){"Datasets", dataset_options, true};
    if (subject->options)
        groups[count++] = (option_group){"Options", subject->options, false};
    groups[count++] = subject->has_no_output ? (option_group){"General", help_options, true}
                                             : (option_group){"Output", general_options, true};
    if (subject->takes_each)
        groups[count++] = (option_group){"Many captures", each_options, true};
    if (subject->takes_each || subject->reads_tables)
        groups[count++] = (option_group){"Summary", summary_options, true};
    if (subject->reads_tables) {
        groups[count++] = (option_group){"Reading", table_options, true};
    } else if (subject->max_inputs) {
        groups[count++] = (option_group){"Filters", filter_options, true};
        groups[count++] = (option_group){"Reading", reading_options, true};
    }
    groups[count++] = (option_group){"Plugins", plugin_options, true};
    return count;
}
