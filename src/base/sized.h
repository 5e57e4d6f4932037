/* Taking in a struct that was built against an earlier or a later release. */
#ifndef SPF_BASE_SIZED_H
#define SPF_BASE_SIZED_H

#include <stddef.h>

#include "base/error.h"

/*
 * Copies a struct that starts with its size, or NULL, with zero for the fields that it lacks. It
 * fails if one that this release lacks is set. `first_size` is what a size of 0 stands for.
 */
spf_status spf_adopt(void *own, size_t own_size, const void *given, size_t first_size,
                     spf_error *error);

/* For a struct that has not grown since its first release. */
#define SPF_ADOPT(own, given, error) spf_adopt(own, sizeof *(own), given, sizeof *(given), error)

/* For one that has, given the first field that it gained. */
#define SPF_ADOPT_GROWN(own, given, field, error) \
    spf_adopt(own, sizeof *(own), given, offsetof(__typeof__(*(own)), field), error)

#define SPF_ADOPT_LOAD(own, given, error) SPF_ADOPT_GROWN(own, given, watcher, error)
#define SPF_ADOPT_TARGET(own, given, error) SPF_ADOPT_GROWN(own, given, watcher, error)

#endif
