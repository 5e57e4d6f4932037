/* libarchive, loaded on first use: with all that it links, it takes milliseconds to start. */
#ifndef SPF_IO_LIBARCHIVE_H
#define SPF_IO_LIBARCHIVE_H

#include <archive.h>
#include <archive_entry.h>

#include "base/error.h"

#define SPF_LIBARCHIVE_FUNCTIONS(X)       \
    X(read_new)                           \
    X(read_support_format_tar)            \
    X(read_support_format_zip_streamable) \
    X(read_open)                          \
    X(read_next_header)                   \
    X(read_header_position)               \
    X(read_data_block)                    \
    X(read_data_skip)                     \
    X(read_free)                          \
    X(filter_bytes)                       \
    X(error_string)                       \
    X(entry_pathname)                     \
    X(entry_filetype)                     \
    X(entry_hardlink)                     \
    X(entry_is_encrypted)

typedef struct spf_libarchive {
#define SPF_AS_POINTER(name) __typeof__(archive_##name) *(name);
    SPF_LIBARCHIVE_FUNCTIONS(SPF_AS_POINTER)
#undef SPF_AS_POINTER
    int (*error_number)(struct archive *); /* archive_errno, whose last word is a macro */
} spf_libarchive;

/* `subject` names the input that needs it. */
spf_status spf_libarchive_load(spf_libarchive *library, const char *subject, spf_error *error);

#endif
