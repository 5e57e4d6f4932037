/* Numbered outputs that take the place of an earlier set together, so that the two never mix. */
#ifndef SPF_IO_PART_FILES_H
#define SPF_IO_PART_FILES_H

#include "io/output.h"

/* Of many sets that go to the same folders. Were each to list those, the time would be squared. */
typedef struct spf_part_company {
    size_t highest_earlier; /* from spf_survey_parts */
    unsigned at_once;
} spf_part_company;

typedef struct spf_part_files {
    spf_text stem; /* these three are pieces of the path */
    spf_text folder;
    spf_text extensions;
    size_t highest_earlier;
    size_t most_waiting;
    SPF_ARRAY(spf_output *) waiting;
    bool has_removed_earlier;
    spf_buffer name;
} spf_part_files;

typedef spf_status spf_part_visitor(void *context, const char *path, spf_error *error);

/* Raises `highest` to the number of any part of any set in the folder. False, with errno. */
bool spf_survey_parts(const char *folder, size_t *highest);

/* Visits each file that is a part of `path`, with a number up to `highest`. */
spf_status spf_visit_parts(const char *path, size_t highest, spf_part_visitor *visit, void *context,
                           spf_error *error);

/*
 * `company` may be NULL. `check` may refuse each earlier part that is to go. Free the files even if
 * this fails.
 */
spf_status spf_part_files_start(spf_part_files *files, const char *path,
                                const spf_part_company *company, spf_part_visitor *check,
                                void *context, spf_error *error);

/* It lasts until the next call of any of these. NULL when memory runs out. */
const char *spf_part_name(spf_part_files *files, size_t number);

/* Takes over a finished output, even if this fails. */
spf_status spf_part_files_add(spf_part_files *files, spf_output *output, spf_error *error);

spf_status spf_part_files_commit(spf_part_files *files, spf_error *error);
void spf_part_files_free(spf_part_files *files);

#endif
