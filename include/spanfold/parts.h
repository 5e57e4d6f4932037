/* Writing a trace as several files, each of which opens alone. */
#ifndef SPANFOLD_PARTS_H
#define SPANFOLD_PARTS_H

#include "spanfold/output.h"

SPF_BEGIN_PUBLIC

#define SPF_MAX_PARTS 99999

/* The files of "a.json.gz" are "a.part00001.json.gz" and so on. */
typedef struct spf_parts spf_parts;

/* Set one bound, or both. */
typedef struct spf_split_options {
    size_t size;
    uint64_t most_bytes; /* in a file, after any compression */
    int64_t longest_ns;
    /* Where one moment is too large for a part: SPF_ERR_LIMIT, not a warning and a larger part. */
    bool is_strict;
} spf_split_options;

/* It fails if an input has a part's name. The options' strings must outlast the parts. */
spf_status spf_parts_open(const spf_target_options *target, const spf_split_options *split,
                          spf_parts **parts, spf_error *error);

/* Call one of these, once. Each part has what a time window over it would keep. */
spf_status spf_parts_write_trace(spf_parts *parts, spf_trace *trace, spf_error *error);
spf_status spf_parts_write_view(spf_parts *parts, spf_trace *trace, const spf_view_info *view,
                                bool with_args, spf_error *error);

/* A row for each part: `start_ns` from the trace's start, `duration_ns`, `bytes`, `file`. */
spf_status spf_parts_table(const spf_parts *parts, spf_table **table, spf_error *error);

/*
 * Both free the parts. A commit removes every earlier part of that name, and puts the new ones in
 * place. Until then each takes two descriptors; if those run short, it happens sooner.
 */
spf_status spf_parts_commit(spf_parts *parts, spf_error *error);
void spf_parts_abandon(spf_parts *parts);

SPF_END_PUBLIC

#endif
