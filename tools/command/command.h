/* What a subcommand declares, and what the frame does for it. */
#ifndef COMMAND_COMMAND_H
#define COMMAND_COMMAND_H

#include <stddef.h>

#include "progress.h"
#include "spanfold/spanfold.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Returns from the calling function if the call fails. */
#define TRY(call)                  \
    do {                           \
        spf_status tried = (call); \
        if (tried != SPF_OK)       \
            return tried;          \
    } while (0)

/* Stores an option's value in its field. Returns NULL, or what it takes, such as "a number". */
typedef const char *option_parser(const char *text, void *field);

const char *parse_flag(const char *text, void *field);     /* bool */
const char *parse_text(const char *text, void *field);     /* const char * */
const char *parse_count(const char *text, void *field);    /* unsigned, from 1 */
const char *parse_duration(const char *text, void *field); /* int64_t nanoseconds, from 0 */
const char *parse_fps(const char *text, void *field);      /* double, above 0 */

/* A flag that may have True or False after it, as in the Python scripts that a command replaces. */
const char *parse_truth(const char *text, void *field); /* bool */

/* The names to choose from, one for each index from 0, and then NULL. */
typedef const char *name_lister(const void *context, size_t index);

/* Lists of options, of choices and of examples end with one that is all zero. */
typedef struct option_spec {
    const char *name;
    const char *value_name; /* NULL for a flag; FILE, FORMAT or PACK in it guides completion */
    const char *help;
    option_parser *parse;
    size_t field; /* its offset in the settings */
    char letter;  /* 0 for none */
} option_spec;

/* The values that shells offer for an option. `names` gets no context. */
typedef struct option_choices {
    const char *option;
    name_lister *names;
} option_choices;

typedef struct example {
    const char *arguments; /* all that follows "spanfold " */
    const char *purpose;
} example;

typedef struct input_offset {
    const char *text;
    size_t name_length; /* of the input that the text starts with; 0 for none */
    size_t inputs_before;
    int64_t nanoseconds;
} input_offset;

/* One run of a subcommand. The frame frees all that it holds. */
typedef struct job {
    const struct command *command;
    const char *subject; /* the first argument, if the command takes one before its inputs */
    const char **inputs;
    size_t input_count;
    size_t side_input_count; /* these follow the inputs */
    const char **datasets;   /* for each input, the name that -d gave it, or NULL */
    const char *dataset;     /* the latest -d */
    size_t dataset_start;    /* how many inputs came before it */

    /* From the common options. A subcommand may change them before it opens or loads. */
    const char *output_path; /* NULL for standard output */
    const char *format;      /* NULL to go by the output's name */
    spf_load_options load;
    bool is_strict;
    bool is_quiet;
    bool wants_help;
    int64_t *pids;
    input_offset *offsets;
    size_t offset_count;
    int64_t *offsets_ns;
    const char **plugins;
    size_t plugin_count;
    spf_pair *pairs;

    bool is_each;
    bool wants_summary;
    const char *file_list;
    const char *label_list;
    spf_summary_options summary;
    const spf_split_options *split; /* NULL for whole outputs */

    const spf_turn *turn; /* under --each, in the job of one input */
    spf_files *files;     /* from list_inputs */
    spf_registry *registry;
    spf_target *target;
    spf_trace *trace;
    spf_error error;
    bool has_failed_gate; /* the exit status is then 3, if all else goes well */
} job;

typedef struct command {
    const char *name;
    const char *arguments;      /* such as "IN... -o OUT" */
    const char *summary;        /* one line */
    const char *description;    /* sentences, with a line break after each paragraph but the last */
    const option_spec *options; /* its own; may be NULL */
    const option_choices *choices; /* may be NULL */
    const example *examples;
    size_t max_inputs;   /* 0 if it reads no capture; ANY_NUMBER for no limit */
    bool takes_datasets; /* -d NAME names the inputs that follow it */
    bool takes_subject;
    bool takes_each;      /* it works through run_step */
    bool reads_tables;    /* and no captures */
    bool has_no_output;   /* it takes neither -o nor --to */
    size_t settings_size; /* of the struct that its options fill, which starts as all zero */
    /* On failure it fills self->error. On success the frame commits the output. */
    spf_status (*run)(job *self, const void *settings);
} command;

#define ANY_NUMBER SIZE_MAX

extern const command info_command;
extern const command convert_command;
extern const command stats_command;
extern const command nnapi_command;
extern const command phases_command;
extern const command diff_command;
extern const command summary_command;
extern const command frames_command;
extern const command plot_command;
extern const command profile_command;
extern const command annotate_command;
extern const command analyze_command;
extern const command open_command;
extern const command formats_command;

/* Keeps open_output off a file that an option names, such as rules. NULL is allowed. */
void add_side_input(job *self, const char *path);

spf_target_options target_options_of(const job *self, unsigned contents);

/* Sets self->target. Call it first, so that a bad output is found before a long read. */
spf_status open_output(job *self, unsigned contents);

/* Loads, analyses and writes to self->target. Threads share the plan. */
typedef spf_status job_step(job *self, const void *plan);

/* Opens the output and takes the step: once, or under --each with a job for every input. */
spf_status run_step(job *self, unsigned contents, job_step *step, const void *plan);

/* Whether the step must write a table, as all inputs share the output. */
static inline bool shares_output(const job *self)
{
    return self->turn && !self->turn->output;
}

/* Replaces folders among the inputs by their files, and sets self->files. Add side inputs later. */
spf_status list_inputs(job *self, bool is_shallow);

/* Sets self->trace. For an analysis, spans are cut at the edges of the time window. */
spf_status load_whole_spans(job *self, unsigned needs);
spf_status load_for_analysis(job *self, unsigned needs);

/* Sets self->trace to one input alone, with whole spans. It reports on the last, and frees it. */
spf_status load_one_input(job *self, size_t input, unsigned needs);

/* Reports on self->trace and frees it, for a subcommand that goes on without it. */
spf_status release_trace(job *self);

/* The frame calls it last. Call it sooner to say something after the output. */
spf_status commit_output(job *self);

/* Fails under --strict if the trace has damage. Loading and write_table call it themselves. */
spf_status check_damage(job *self);

/* Writes the table to the output, and frees it. */
spf_status write_table(job *self, spf_table *table);

/* Loads the inputs and writes them to the output with their findings; then says what was drawn. */
spf_status annotate_inputs(job *self, spf_annotate_options options, spf_annotated *drawn);
void report_findings(const job *self, const spf_annotated *drawn);

/* For a subcommand that has no format of its own: fails without -o or --to. */
spf_status require_output(job *self);

/* For a --json flag: the same as `--to json`. */
spf_status choose_json(job *self);

/* Fills self->error, and returns the code. */
PRINTF(3) spf_status fail(job *self, spf_status code, const char *format, ...);

name_lister pack_name_at;

/* Finds the name, or fails with the nearest one or the choices. `kind` is such as "table". */
spf_status choose_name(job *self, const char *kind, const char *given, name_lister *names,
                       const void *context, size_t *index);

spf_status choose_analyzer(job *self, const char *name, const spf_analyzer **analyzer);

/* A line on standard error that no text can turn into commands for a terminal. */
PRINTF(1) void say(const char *format, ...);

#endif
