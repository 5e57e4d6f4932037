/* The parts of the frame that subcommands do not call. */
#ifndef COMMAND_FRAME_H
#define COMMAND_FRAME_H

#include "command.h"

typedef struct option_group {
    const char *title;
    const option_spec *options;
    bool is_common; /* its fields are the job's, not the subcommand's settings */
} option_group;

#define MAX_OPTION_GROUPS 8

/* All that the subcommand takes. Returns how many groups that is. */
size_t option_groups_of(const command *subject, option_group groups[MAX_OPTION_GROUPS]);

extern const option_choices common_choices[];

extern const option_spec filter_options[];
name_lister match_name_at;
name_lister drop_name_at;
spf_status check_filters(job *self);

/* Whether no log has followed the latest -d. */
bool has_empty_dataset(const job *self);

/* Returns the end of the number, or NULL. */
const char *take_integer(const char *text, int64_t *value);

/* `argv[0]` is the subcommand's name. */
spf_status parse_arguments(job *self, void *settings, int argc, char **argv);
void free_arguments(job *self);

/* Checks the common options against each other and the inputs, and completes self->load. */
spf_status check_common_options(job *self);

/* The same, and then loads the plugins. */
spf_status settle_common_options(job *self);

/* NULL past the last. */
const command *command_at(size_t index);
name_lister command_name_at;

void print_overview(void);
void print_help(const command *subject);

/* The index of the name that is the first `length` bytes of the text, or that of the NULL. */
size_t find_name(name_lister *names, const char *text, size_t length);

/* The name that `given` is most likely a slip for, or NULL. */
const char *nearest_name(const char *given, name_lister *names, const void *context);

/* False unless this thread is taking a step under --each, whose lines are said later, in order. */
bool hold_for_turn(const char *line);

void report_alignment(const job *self);
void report_diagnostics(const spf_trace *trace);

/* Returns the exit status. */
int report_outcome(const job *self, spf_status status);

/* Commits the output if all went well, reports, frees the job, and returns the exit status. */
int finish_job(job *self, spf_status status);

#endif
