/* A file that appears whole or not at all, or a pipe. */
#ifndef SPF_IO_OUTPUT_H
#define SPF_IO_OUTPUT_H

#include "base/buffer.h"
#include "spanfold/plugin.h"

typedef enum spf_compression {
    SPF_COMPRESS_NONE,
    SPF_COMPRESS_GZIP,
    SPF_COMPRESS_ZSTD,
} spf_compression;

/* "-" is standard output. */
spf_status spf_output_open(const char *path, spf_compression compression, unsigned threads,
                           spf_output **output, spf_error *error);

/* One that leads nowhere: every write is SPF_ERR_USAGE, for this reason. */
spf_status spf_output_open_refusing(const char *reason, spf_output **output, spf_error *error);

/* A terminal gets '?' for each control character but tab and newline, so text cannot drive it. */
bool spf_output_is_terminal(const spf_output *output);

void spf_output_watch(spf_output *output, spf_progress progress, spf_watcher watcher);

/* So that a watcher can be told how much is done. Any thread may count. */
void spf_output_expect_rows(spf_output *output, size_t count);
void spf_output_count_rows(spf_output *output, size_t count);

/* Before any write: a pipe then gets nothing until the commit. */
spf_status spf_output_hold_back(spf_output *output, spf_error *error);

/* The first failure of a write, which also fails the commit. */
spf_status spf_output_status(const spf_output *output, spf_error *error);

/*
 * A body that is formatted, and compressed, a block at a time on all threads and written in order.
 * Aim at blocks of about 256 KB, whose bounds do not depend on the thread count. `slot` is below
 * spf_output_slots, and is a block's own from `plan` until it is written.
 */
typedef struct spf_blocks {
    void *context;
    /* In order: notes in the slot what the next block holds, maybe nothing; true for the last. */
    bool (*plan)(void *context, unsigned slot);
    /* In parallel: adds the block to `out`. Set out->failed if memory runs out. */
    void (*format)(void *context, unsigned slot, spf_buffer *out);
} spf_blocks;

unsigned spf_output_slots(const spf_output *output);
spf_status spf_output_write_blocks(spf_output *output, const spf_blocks *blocks, spf_error *error);

/* Ends the writing, and frees its buffers. `size` is that of the file that a commit then makes. */
spf_status spf_output_finish(spf_output *output, uint64_t *size, spf_error *error);

/* Both free the output. Until a commit succeeds, an earlier file of that name is untouched. */
spf_status spf_output_commit(spf_output *output, spf_error *error);
void spf_output_abandon(spf_output *output);

#endif
