#ifndef SPF_API_PARTS_H
#define SPF_API_PARTS_H

#include "io/part_files.h"
#include "spanfold/parts.h"

/* For one input of many. Tables get the label, if there is one, as their `file`. */
spf_status spf_parts_open_among(const spf_target_options *target, const spf_split_options *split,
                                const spf_part_company *company, const char *label,
                                spf_parts **parts, spf_error *error);

#endif
