#ifndef SPF_BASE_UTF8_H
#define SPF_BASE_UTF8_H

#include "base/text.h"

/* The length of the longest prefix that is valid UTF-8. */
size_t spf_utf8_valid_length(spf_text text);

/* Copies the text with U+FFFD for each bad byte. `out` has room for three times its length. */
size_t spf_utf8_repair(spf_text text, char *out);

/* Overwrites bad bytes and control characters, which could drive a terminal, with '?'. */
void spf_make_printable(char *string);

#endif
