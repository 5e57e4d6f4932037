/* Finds the events and keys in a passage of the file, and its way back to them after damage. */
#ifndef SPF_READERS_CHROME_STRUCTURE_H
#define SPF_READERS_CHROME_STRUCTURE_H

#include "readers/chrome/decoder.h"

/* The most text that one event, or one key of the document with its value, may take. */
#define SPF_CHROME_MAX_ITEM ((size_t)256 << 20)

typedef struct spf_chrome_progress {
    size_t length;
    bool is_at_kernel_text; /* it ends with the opening quote of systemTraceEvents */
} spf_chrome_progress;

/*
 * Decodes padded text from the decoder's position, and stops before the first thing that more text
 * could change, unless the text `is_final`. So the result does not depend on where text is cut.
 */
spf_chrome_progress spf_chrome_decode(spf_chrome_decoder *decoder, spf_text text, uint64_t offset,
                                      bool is_final);

#endif
