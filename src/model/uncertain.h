/*
 * Spans whose end may be a stranger's. No trace format has a field for that, so outputs add a mark
 * to the name. That shows in any viewer, and keeps them out of other tools' figures for the name.
 */
#ifndef SPF_MODEL_UNCERTAIN_H
#define SPF_MODEL_UNCERTAIN_H

#include "model/trace.h"

#define SPF_UNCERTAIN_MARK " [uncertain end]"

extern const spf_diagnostic_kind spf_span_end_uncertain;

void spf_mark_uncertain(spf_trace *trace, spf_span *span);

/* These put the mark on the names of uncertain spans, for a writer, and take it off again. */
void spf_show_uncertain_marks(spf_trace *trace);
void spf_hide_uncertain_marks(spf_trace *trace);

/* Takes the mark off each name that has it, and makes that span uncertain. */
void spf_read_uncertain_marks(spf_trace *trace);

#endif
