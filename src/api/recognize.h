/* Which reader a stream is for, and where in it the capture starts. */
#ifndef SPF_API_RECOGNIZE_H
#define SPF_API_RECOGNIZE_H

#include "readers/reader.h"

typedef struct spf_recognized {
    const spf_reader *reader; /* NULL if there is none */
    spf_input *cleaned;       /* if not NULL, it is read in the input's place, and then closed */
    uint64_t lines_skipped;
} spf_recognized;

/* The one that bids highest, or NULL. */
const spf_reader *spf_choose_reader(const spf_registry *registry, spf_text head);

/* It consumes text that is far above the capture. After a failure there is nothing to close. */
spf_status spf_recognize(const spf_registry *registry, spf_input *input, spf_recognized *found,
                         spf_error *error);

#endif
