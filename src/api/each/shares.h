/* How threads and memory are shared between files that are worked on at once. */
#ifndef SPF_API_EACH_SHARES_H
#define SPF_API_EACH_SHARES_H

#include "spanfold/files.h"

typedef struct spf_share {
    unsigned threads;
    uint64_t memory;
} spf_share;

/* How many files to work on at once: fewer than the threads, if memory is short. */
unsigned spf_count_workers(spf_share whole, size_t file_count);

/*
 * A file's part goes by its size beside those around it, so a lone large file gets nearly all. The
 * memory of any `at_once` files in a row adds up to no more than the whole.
 */
spf_share spf_share_of(spf_share whole, const spf_files *files, size_t index, size_t at_once);

#endif
