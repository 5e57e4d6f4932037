/* The files in a zip or tar archive, in one pass, so that it may come from a pipe. */
#ifndef SPF_IO_ARCHIVE_H
#define SPF_IO_ARCHIVE_H

#include "io/input.h"

typedef struct spf_archive spf_archive;

spf_status spf_archive_open(spf_input *outer, spf_archive **archive, spf_error *error);
void spf_archive_close(spf_archive *archive);

/*
 * Moves to the next file. Its name and bytes last until the next call; the name is NULL at the end.
 * SPF_ERR_FORMAT is damage that no file's bytes have reported: call again to go on past it.
 */
spf_status spf_archive_next(spf_archive *archive, const char **name, spf_byte_source *bytes,
                            spf_error *error);

#endif
