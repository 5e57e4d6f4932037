/*
 * The members of a zip whose data we read ourselves, after libarchive has read their headers. ISA-L
 * inflates far faster than it does, and it may miss the end of a stored member of unknown size.
 */
#ifndef SPF_IO_ZIP_H
#define SPF_IO_ZIP_H

#include "io/input.h"

#define SPF_ZIP_HEADER_SIZE 30 /* less its two strings */

typedef struct spf_zip_member {
    bool is_ours;
    bool is_stored;
    bool has_descriptor; /* then these two come after the data */
    uint32_t checksum;
    uint32_t packed_size; /* that is left in `outer` */

    spf_input *outer;
    spf_input *packed; /* if its size is known, so that a fault cannot run into the next member */
    spf_byte_source bytes;
    uint64_t size_so_far;
    uint32_t checksum_so_far;
    bool has_ended;
} spf_zip_member;

/* What a local header says, which libarchive does not pass on. */
spf_zip_member spf_zip_member_of(spf_text header);

/* `outer` is at the member's data. After success, close the member. */
spf_status spf_zip_member_open(spf_zip_member *member, spf_input *outer, spf_error *error);

/* As a byte source's `read`. */
spf_status spf_zip_member_read(spf_zip_member *member, char *out, size_t capacity, size_t *length,
                               spf_error *error);

/* Consumes whatever has not been read. */
spf_status spf_zip_member_skip(spf_zip_member *member, spf_error *error);
void spf_zip_member_close(spf_zip_member *member);

#endif
