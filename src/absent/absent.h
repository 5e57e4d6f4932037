/* Each file here takes the place of an optional part that the build has switched off. */
#ifndef SPF_ABSENT_ABSENT_H
#define SPF_ABSENT_ABSENT_H

#include "base/error.h"

/* The status is that of a library which cannot be loaded. `part` ends the CMake option's name. */
static inline spf_status spf_fail_absent(spf_error *error, const char *subject, const char *feature,
                                         const char *part)
{
    return SPF_FAIL(error, SPF_ERR_IO,
                    "%s: this spanfold was built without %s; build it with -DSPANFOLD_WITH_%s=ON",
                    subject, feature, part);
}

#endif
