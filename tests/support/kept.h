/* What a test's helpers allocate is released when its process ends. */
#ifndef TESTS_SUPPORT_KEPT_H
#define TESTS_SUPPORT_KEPT_H

#include "base/buffer.h"

void *keep_until_exit(void *thing, void (*release)(void *thing));

/* Takes over the buffer's memory, and ends it with a NUL. */
const char *keep_text(spf_buffer *text);

#endif
