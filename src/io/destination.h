/* Where an output's bytes go: a file that is put in place at the end, or a pipe or device. */
#ifndef SPF_IO_DESTINATION_H
#define SPF_IO_DESTINATION_H

#include "base/error.h"
#include "base/text.h"

typedef struct spf_destination spf_destination;

/* "-" is standard output. */
spf_status spf_destination_open(const char *path, spf_destination **destination, spf_error *error);
bool spf_destination_is_terminal(const spf_destination *destination);
spf_status spf_destination_hold_back(spf_destination *destination, spf_error *error);
spf_status spf_destination_write(spf_destination *destination, spf_text bytes, spf_error *error);

/* After the last write, if the commit is to wait. */
spf_status spf_destination_trim(spf_destination *destination, spf_error *error);
spf_status spf_destination_commit(spf_destination *destination, spf_error *error);

/* Without a commit, this leaves no file behind. */
void spf_destination_close(spf_destination *destination);

/* False, with errno, on failure. */
bool spf_write_all(int descriptor, spf_text bytes);

#endif
