#ifndef SPF_API_TARGET_H
#define SPF_API_TARGET_H

#include "spanfold/output.h"
#include "writers/writer.h"

struct spf_target {
    const spf_writer *writer;
    spf_output *output;
};

/* Fails unless the target takes this spf_content. */
spf_status spf_target_require(const spf_target *target, unsigned content, spf_error *error);

#endif
