/* What the build makes for these tests. */
#ifndef TESTS_API_BUILT_H
#define TESTS_API_BUILT_H

#include "spanfold/spanfold.h"
#include "support/support.h"

const char *built_path(const char *name);

/* Such as "gaps". */
const char *example_plugin(const char *name);

/* Both last until the test ends. The second has every example plugin. */
spf_registry *empty_registry(void);
spf_registry *example_registry(void);

#endif
