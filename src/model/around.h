/* Finds the span that a window is to lie around. */
#ifndef SPF_MODEL_AROUND_H
#define SPF_MODEL_AROUND_H

#include "model/selection.h"
#include "model/window.h"

/* Narrows the window. Spans that the selection keeps are preferred to those that it does not. */
spf_status spf_narrow_around(spf_window *window, spf_trace *trace, spf_selection *selection,
                             const spf_around *around, spf_error *error);

#endif
