#ifndef SPF_API_TARGET_H
#define SPF_API_TARGET_H

#include "spanfold/output.h"
#include "writers/writer.h"

struct spf_target {
    const spf_writer *writer;
    spf_output *output;
    spf_tallies damage;    /* of the traces behind a report, by kind */
    bool takes_no_warning; /* what has been written is for programs, or tells of damage itself */
};

/* Ends a report that people read with the damage that was noted, if any. */
spf_status spf_target_warn(spf_target *target, spf_error *error);

/* Fails unless the target takes this spf_content. */
spf_status spf_target_require(const spf_target *target, unsigned content, spf_error *error);

#endif
