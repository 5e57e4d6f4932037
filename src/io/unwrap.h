/* Takes compression, archives and text encodings off an input, going by content. */
#ifndef SPF_IO_UNWRAP_H
#define SPF_IO_UNWRAP_H

#include "io/input.h"

typedef struct spf_unwrap_visitor {
    void *context;
    /*
     * Called for each innermost stream, in order. It need not read to the end. Damage to any layer
     * around the stream shows as the stream's own spf_input_damage.
     */
    spf_status (*stream)(void *context, spf_input *input, bool is_member, spf_error *error);
    /* For damage that belongs to no stream, such as an archive cut between members. May be NULL. */
    void (*damage)(void *context, const char *name, const char *cause);
    uint64_t memory; /* the user's own budget, or 0 */
} spf_unwrap_visitor;

spf_status spf_unwrap(spf_input *input, const spf_unwrap_visitor *visitor, spf_error *error);

#endif
