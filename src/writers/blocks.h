/* Keeps what a writer holds in memory small. */
#ifndef SPF_WRITERS_BLOCKS_H
#define SPF_WRITERS_BLOCKS_H

#include "io/output.h"
#include "model/args.h"

/* About how many bytes of text a row holds. */
typedef struct spf_scale {
    size_t (*weigh)(const void *context, size_t row);
    const void *context;
} spf_scale;

/* How many of `count` rows from `first` make a block: all unless they are heavy; at least one. */
size_t spf_rows_in_block(spf_scale scale, size_t first, size_t count);

size_t spf_weigh_args(spf_args args, const spf_pool *strings);

/* These report the buffer's own failure too. It may lie in a store. */
spf_status spf_write_buffer(const spf_buffer *buffer, spf_output *output, spf_error *error);
spf_status spf_write_and_free(spf_buffer *buffer, spf_output *output, spf_error *error);

#endif
