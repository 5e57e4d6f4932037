/* Where the outputs of many inputs go, and how they keep off those inputs. */
#ifndef SPF_API_EACH_OUTPUTS_H
#define SPF_API_EACH_OUTPUTS_H

#include "api/parts.h"
#include "io/files.h"
#include "spanfold/output.h"

/* It starts as all zero. Free it even after a failure. */
typedef struct spf_outputs {
    spf_target_options options;
    const spf_split_options *split; /* NULL for whole outputs */
    spf_part_company company;
    bool is_shared; /* one table for all inputs */
    /* Otherwise a path is `before`, the input's path from `base`, and `after`. */
    spf_buffer before;
    spf_buffer after;
    spf_buffer base;
} spf_outputs;

spf_status spf_outputs_start(spf_outputs *outputs, const spf_target_options *options,
                             spf_error *error);
void spf_outputs_free(spf_outputs *outputs);

/* Lists the inputs, less earlier outputs. It fails if an output would replace a capture of them. */
spf_status spf_outputs_list_inputs(spf_outputs *outputs, const spf_files_options *options,
                                   spf_files **files, spf_error *error);

/* For one input's own output: makes its folders, and leaves its path, with a NUL, in `path`. */
spf_status spf_outputs_open(const spf_outputs *outputs, const spf_listed *input, unsigned threads,
                            spf_buffer *path, spf_target **target, spf_error *error);

/* Opens the parts that take the place of such an output. `path` must outlast them. */
spf_status spf_outputs_open_parts(const spf_outputs *outputs, const char *path, unsigned threads,
                                  const char *label, spf_parts **parts, spf_error *error);

#endif
