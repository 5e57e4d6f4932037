/* What a terminal and its shell put around the text that is shown in them. */
#ifndef SPF_BASE_CONSOLE_H
#define SPF_BASE_CONSOLE_H

#include "base/text.h"

#define SPF_ESCAPE '\x1B'

/* Takes what follows an escape: a colour or other command, a window's title, or a short code. */
void spf_take_terminal_code(spf_text *text);

/* Takes the time that the kernel, a serial terminal or a CI job put before a line. */
bool spf_take_log_time(spf_text *line);

/* Whether it is a prompt, with or without a command, or is printed as a session ends. */
bool spf_is_console_line(spf_text line);

#endif
