#ifndef SPF_API_TARGET_H
#define SPF_API_TARGET_H

#include "spanfold/output.h"
#include "writers/writer.h"

struct spf_target {
    const spf_writer *writer;
    spf_output *output;
};

#endif
