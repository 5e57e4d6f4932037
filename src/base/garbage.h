/* Signs that bytes amid text were never text. */
#ifndef SPF_BASE_GARBAGE_H
#define SPF_BASE_GARBAGE_H

#include "base/text.h"

/* More zeros in a row than pad any name: a block that never reached the disk. */
bool spf_has_hole(spf_text text);

/* A name may have control bytes or bad UTF-8, but hardly both, and this many of the former. */
bool spf_is_noise(spf_text text, size_t least_controls);

#endif
