/* The manual page and the shells' completions, made from the tables that subcommands declare. */
#ifndef MANUAL_MANUAL_H
#define MANUAL_MANUAL_H

#include <stdio.h>

#include "command/frame.h"

/* Each prints what goes in place of the marked line of its template. */
void print_man(void);
void print_bash(void);
void print_zsh(void);

/* Through all of the subcommand's groups; NULL past the last. */
const option_spec *option_at(const command *subject, size_t index);

bool takes_file(const option_spec *spec);

/* NULL if the option's values cannot be listed. */
name_lister *choices_of(const command *subject, const option_spec *spec);

/* With a space between each two. */
void print_names(name_lister *names);

#endif
