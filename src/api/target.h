#ifndef SPF_API_TARGET_H
#define SPF_API_TARGET_H

#include <sys/stat.h>

#include "model/spool.h"
#include "spanfold/output.h"
#include "writers/writer.h"

struct spf_target {
    const spf_writer *writer;
    spf_output *output;
    const char *label;     /* NULL, or what tables get as a first column, `file` */
    spf_spool *rows;       /* NULL, or where tables go in place of the output */
    spf_tallies damage;    /* of the traces behind a report, by kind */
    bool takes_no_warning; /* what has been written is for programs, or tells of damage itself */
};

/* Notes those of the tallies that cast doubt on a report. */
spf_status spf_target_add_damage(spf_target *target, const spf_tallies *tallies, spf_error *error);

/* Ends a report that people read with the damage that was noted, if any. */
spf_status spf_target_warn(spf_target *target, spf_error *error);

/* The writer that spf_target_open would take. The options are adopted ones. */
spf_status spf_target_choose(const spf_target_options *options, const spf_writer **writer,
                             spf_error *error);

/* A target that adds tables to `rows`, which it borrows, and refuses all else. */
spf_status spf_target_gather(spf_spool *rows, spf_target **target, spf_error *error);

/* "-" is the standard stream. */
bool spf_is_regular_file(const char *path, int standard_stream, struct stat *file);
spf_status spf_refuse_input(const char *path, spf_error *error);

/* Fails if the path leads to one of the inputs. */
spf_status spf_protect_inputs(const spf_target_options *options, spf_error *error);

/* Fails unless the target takes this spf_content. */
spf_status spf_target_require(const spf_target *target, unsigned content, spf_error *error);

#endif
