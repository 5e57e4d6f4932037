/* Streams that are recognised only to say why they cannot be read. Each gives that, or NULL. */
#ifndef SPF_IO_UNREADABLE_H
#define SPF_IO_UNREADABLE_H

#include "base/text.h"

/* What may well hold a capture: other compression, other encodings, and mangled binary data. */
const char *spf_why_undecodable(spf_text head);

/* What people have in hand by mistake, in place of their file. */
const char *spf_why_mistaken(spf_text head);

#endif
