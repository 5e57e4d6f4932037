/* Writing traces and tables. */
#ifndef SPANFOLD_OUTPUT_H
#define SPANFOLD_OUTPUT_H

#include "spanfold/table.h"

SPF_BEGIN_PUBLIC

/* An output and its format. A file appears whole or not at all. */
typedef struct spf_target spf_target;

enum spf_content {
    SPF_CONTENT_TRACE = 1 << 0,
    SPF_CONTENT_TABLE = 1 << 1,
    SPF_CONTENT_REPORT = 1 << 2, /* several tables in one document */
    SPF_CONTENT_PICTURE = 1 << 3,
};

typedef struct spf_target_options {
    size_t size;
    const char *path;   /* "-" is standard output; a last ".gz" or ".zst" compresses */
    const char *format; /* NULL to go by the extension */
    /* Of spf_content: what the caller can write. A trace wins an extension that a table shares. */
    unsigned contents;
    unsigned threads;
    const char *const *inputs; /* which must not be written over */
    size_t input_count;
    const spf_registry *registry; /* NULL for the built-in formats. It must outlast the target. */
    spf_progress progress;
    spf_watcher watcher; /* needs `size` to be set */
} spf_target_options;

/* With no format and no extension, a caller that has no trace to write gets "text". */
spf_status spf_target_open(const spf_target_options *options, spf_target **target,
                           spf_error *error);

/* Such as "csv". */
const char *spf_target_format(const spf_target *target);
bool spf_target_takes_trace(const spf_target *target);

/* Of spf_need: what spf_write_trace will use. */
unsigned spf_target_needs(const spf_target *target);

spf_status spf_write_trace(spf_target *target, spf_trace *trace, spf_error *error);
spf_status spf_write_table(spf_target *target, const spf_table *table, spf_error *error);

/* What a trace holds, as a report. Load it with SPF_NEED_ALL for the counts to be whole. */
spf_status spf_write_info(spf_target *target, const spf_trace *trace, spf_error *error);

/*
 * Call it for each trace behind a table or report, once loaded. If any is damaged, text and
 * Markdown end with a warning that says so. Other formats are for programs, and stay as they are.
 */
spf_status spf_target_note_damage(spf_target *target, const spf_trace *trace, spf_error *error);

/* Before any write: a pipe then gets nothing until the commit. It waits in a temporary file. */
spf_status spf_target_hold_back(spf_target *target, spf_error *error);

/* For a caller that lays out a document of its own. */
spf_status spf_write_bytes(spf_target *target, const char *bytes, size_t length, spf_error *error);

/* Both free the target. Until a commit succeeds, an earlier file of its name is untouched. */
spf_status spf_target_commit(spf_target *target, spf_error *error);
void spf_target_abandon(spf_target *target);

SPF_END_PUBLIC

#endif
