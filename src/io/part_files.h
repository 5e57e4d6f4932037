/* Numbered outputs that take the place of an earlier set together, so that the two never mix. */
#ifndef SPF_IO_PART_FILES_H
#define SPF_IO_PART_FILES_H

#include "io/output.h"

typedef struct spf_part_files {
    spf_text stem; /* these three are pieces of the path */
    spf_text folder;
    spf_text extensions;
    size_t most_waiting;
    SPF_ARRAY(spf_output *) waiting;
    bool has_removed_earlier;
    spf_buffer name;
} spf_part_files;

typedef spf_status spf_part_visitor(const void *context, const char *path, spf_error *error);

/* `check` may refuse each earlier part that is to go. Free the files even if this fails. */
spf_status spf_part_files_start(spf_part_files *files, const char *path, spf_part_visitor *check,
                                const void *context, spf_error *error);

/* It lasts until the next call of any of these. NULL when memory runs out. */
const char *spf_part_name(spf_part_files *files, size_t number);

/* Takes over a finished output, even if this fails. */
spf_status spf_part_files_add(spf_part_files *files, spf_output *output, spf_error *error);

spf_status spf_part_files_commit(spf_part_files *files, spf_error *error);
void spf_part_files_free(spf_part_files *files);

#endif
