/*
 * The line of progress on standard error. There is one, as there is one terminal, and any thread
 * may call these. All but print_above_progress do nothing unless it has been started.
 */
#ifndef COMMAND_PROGRESS_H
#define COMMAND_PROGRESS_H

#include "spanfold/spanfold.h"

/* Returns what tells it of loads and writes: all zero if standard error is no terminal. */
spf_watcher start_progress(void);

/* Erases it for good. */
void end_progress(void);

/* These replace what it shows. The words must last: "analysing", or "files" for "3 of 8 files". */
void show_activity(const char *verb);
void show_count(const char *noun, size_t done, size_t total);

void print_above_progress(const char *message);

/* What goes to a terminal, or to a pipe whose reader may print, would land on the line. */
bool may_reach_terminal(const char *output_path);

/* The watcher for such an output. */
void end_progress_at_output(void *context, spf_stage stage, uint64_t bytes, double share);

#endif
