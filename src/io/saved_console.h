/* Text as a console showed it: with colours, or with a time before each line. */
#ifndef SPF_IO_SAVED_CONSOLE_H
#define SPF_IO_SAVED_CONSOLE_H

#include "io/input.h"

bool spf_is_saved_console(spf_text head);

/* The same lines without those additions. The input must outlive the source. */
spf_status spf_decode_saved_console(spf_input *outer, spf_byte_source *source, spf_error *error);

#endif
