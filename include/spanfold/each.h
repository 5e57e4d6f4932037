/* The same work on many captures, several at a time. */
#ifndef SPANFOLD_EACH_H
#define SPANFOLD_EACH_H

#include "spanfold/files.h"
#include "spanfold/parts.h"
#include "spanfold/summary.h"

SPF_BEGIN_PUBLIC

/* One input's turn. The library makes it, and may add fields at its end. */
typedef struct spf_turn {
    spf_file file;
    size_t index;
    size_t count;                 /* of all the inputs */
    const spf_load_options *load; /* the caller's, with this file's share of threads and memory */
    /*
     * The library commits it. If all inputs share one output, its format is "rows", and it takes
     * only tables, which have the same columns for every input.
     */
    spf_target *target;
    const char *output; /* the target's path, or NULL if it is shared */
    /* NULL, or write to these, which the library commits. The target then only tells the format. */
    spf_parts *parts;
} spf_turn;

typedef struct spf_each_options {
    size_t size;
    const spf_files_options *files;
    const spf_load_options *load; /* its threads and memory are for the whole run */
    /*
     * A path that holds "{}", ends in '/' or is a folder's gives one output for each input. Any
     * other gives one table. Tables gain a first column, `file`. The inputs that are named here
     * are those besides the files, such as rules.
     */
    const spf_target_options *output;
    const spf_summary_options *summary; /* NULL, or write this in place of the one table */
    bool tables_name_their_file;        /* they have that column already, as those of frames do */

    /*
     * Loads turn->file.path, writes to turn->target, and frees the trace. It runs on several
     * threads at once.
     */
    spf_status (*work)(void *context, const spf_turn *turn, spf_error *error);
    /*
     * May be NULL. Called for each input in order, on one thread at a time. `failure` is NULL if
     * all went well. `notes` has a line for each spf_turn_note. False cancels the run.
     */
    bool (*report)(void *context, const spf_turn *turn, const spf_error *failure,
                   const char *notes);
    void *context;
    const spf_split_options *split; /* NULL, or each input's output is written as parts */
} spf_each_options;

typedef struct spf_each_result {
    size_t files;
    size_t failures;
} spf_each_result;

/*
 * An input that fails adds nothing to the output, and the rest go on: the call still succeeds,
 * unless the failure is SPF_ERR_USAGE or SPF_ERR_CANCELLED. If all fail, nothing is written.
 */
spf_status spf_each(const spf_each_options *options, spf_each_result *result, spf_error *error);

/* What a trace holds, as one row. Load it with SPF_NEED_ALL for the counts to be whole. */
spf_status spf_info_table(const spf_trace *trace, spf_table **table, spf_error *error);

/* For `work`: keeps a line for `report`, so that messages come in order. */
void spf_turn_note(const spf_turn *shown, const char *line);

SPF_END_PUBLIC

#endif
