/*
 * Spans whose end may be a stranger's. No trace format has a field for that, so outputs add a mark
 * to the name. That shows in any viewer, and keeps them out of other tools' figures for the name.
 */
#ifndef SPF_MODEL_UNCERTAIN_H
#define SPF_MODEL_UNCERTAIN_H

#include "model/trace.h"

#define SPF_UNCERTAIN_MARK " [uncertain end]"

/*
 * After a buffer has wrapped, the time before every CPU has data is one long gap. Its spans are
 * uncertain too, but pair, show in tables and go to outputs as in Perfetto. The first is a flag of
 * the record that opens such a gap, which nothing closes; the second, of its spans.
 */
#define SPF_GAP_OF_WRAP (1U << 0)
#define SPF_SPAN_SHOWN_AS_PAIRED (1U << 6)

/* Whether its duration is withheld, and its name marked in outputs. */
static inline bool spf_span_has_lost_end(const spf_span *span)
{
    return (span->flags & (SPF_SPAN_UNCERTAIN | SPF_SPAN_SHOWN_AS_PAIRED)) == SPF_SPAN_UNCERTAIN;
}

extern const spf_diagnostic_kind spf_span_end_uncertain;

void spf_mark_uncertain(spf_trace *trace, spf_span *span);

/* These put the mark on the names of uncertain spans, for a writer, and take it off again. */
void spf_show_uncertain_marks(spf_trace *trace);
void spf_hide_uncertain_marks(spf_trace *trace);

/* Takes the mark off each name that has it, and makes that span uncertain. */
void spf_read_uncertain_marks(spf_trace *trace);

#endif
