/* Text that is safe to draw: one short line of valid UTF-8. */
#ifndef SPF_WRITERS_PLOT_LABEL_H
#define SPF_WRITERS_PLOT_LABEL_H

#include "base/error.h"
#include "base/text.h"

#define SPF_LABEL_ROOM 256

typedef struct spf_label {
    char text[SPF_LABEL_ROOM];
} spf_label;

/* Bad bytes, control characters and noncharacters become '?', and a long text loses its middle. */
spf_label spf_label_of(spf_text text);
SPF_PRINTF(1) spf_label spf_label_printf(const char *format, ...);

/* Keeps at most `kept` bytes from the two ends, where names tend to differ, around an ellipsis. */
spf_label spf_label_shortened(spf_text text, size_t kept);

/* Of a value from 0, with commas between thousands and at most nine decimals. */
spf_label spf_label_number(double value, int decimals);

#endif
