/* convert --split. */
#ifndef COMMAND_SPLIT_H
#define COMMAND_SPLIT_H

#include "command.h"

const char *parse_split(const char *text, void *field); /* spf_split_options */

/* Sets self->split, if --split was given. */
void ask_for_parts(job *self, spf_split_options *split);

/* Of spf_need: what self->target is written from, whole or in parts. */
unsigned needs_of_conversion(const job *self, const spf_view_info *view, bool with_args);

/*
 * Loads the inputs and writes them as parts in place of self->target:
 * the view, if that takes no trace. Without --each, it then lists the parts.
 */
spf_status convert_to_parts(job *self, const spf_view_info *view, bool with_args);

#endif
