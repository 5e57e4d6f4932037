/* Keeps text from driving a terminal: controls but tab and line ends, and bad bytes, become '?'. */
#ifndef SPF_IO_TERMINAL_H
#define SPF_IO_TERMINAL_H

#include "base/buffer.h"

/* Starts as all zero. It holds a CR or a part of a character, until what follows is known. */
typedef struct spf_terminal {
    char held[4];
    size_t held_count;
} spf_terminal;

void spf_terminal_show(spf_terminal *terminal, spf_text text, spf_buffer *shown);

#endif
