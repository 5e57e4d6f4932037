/*
 * A nameless temporary file, parts of which are mapped. The kernel brings their pages in as they
 * are used, and the pager lets go of them all whenever they pass an allowance. It takes no lock
 * itself.
 */
#ifndef SPF_BASE_PAGER_H
#define SPF_BASE_PAGER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define SPF_SEGMENT_SIZE ((size_t)256 * 1024)

/* Addresses that have a place in the file, whether or not they are mapped to it at present. */
typedef struct spf_extent {
    char *start;
    size_t size;
    int64_t offset;
    const bool *is_paged; /* by segment; NULL if the whole is */
    struct spf_extent *previous;
    struct spf_extent *next;
} spf_extent;

/* Starts as all zero. */
typedef struct spf_pager {
    bool is_open;
    int file;
    int usage; /* /proc/self/statm */
    int64_t length;
    uint64_t room; /* of disk space */
    uint64_t mapped_after_sweep;
    spf_extent *extents;
} spf_pager;

void spf_pager_close(spf_pager *pager);

/* Gives the extent its offset. It takes no space yet. */
void spf_pager_add(spf_pager *pager, spf_extent *extent);

/* Gives back the space of an extent that was claimed whole. */
void spf_pager_remove(spf_pager *pager, spf_extent *extent);

/* Comes before so many bytes are first written. It makes the file, and holds it to its limit. */
spf_status spf_pager_claim(spf_pager *pager, size_t size, spf_error *error);

/* These two may run beside other calls, on space that was claimed. */

/* Writes the bytes to the file, and maps that at their address. */
spf_status spf_pager_move_out(const spf_pager *pager, char *start, size_t size, int64_t offset,
                              spf_error *error);

/* Maps zeros from the file over the whole extent. */
spf_status spf_pager_map_blank(const spf_pager *pager, const spf_extent *extent, spf_error *error);

/* Lets go of the file's pages if more than `allowance` bytes have come in since it last did. */
void spf_pager_sweep(spf_pager *pager, uint64_t allowance);

#endif
