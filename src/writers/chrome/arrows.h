/*
 * Flow events bind by thread and time, which cannot name every span. Where they would be
 * ambiguous, the spans themselves list their arrows, and the events are only for other tools.
 */
#ifndef SPF_WRITERS_CHROME_ARROWS_H
#define SPF_WRITERS_CHROME_ARROWS_H

#include "writers/chrome/plan.h"

/* Fills in `listed_arrows`, and reports those that no flow event can stand for. */
bool spf_chrome_list_arrows(spf_chrome_plan *plan, spf_trace *trace);

/* The keys spf_out and spf_in of a span's event, if it lists any arrow. */
void spf_chrome_add_listed_arrows(const spf_chrome_plan *plan, size_t span_row, spf_buffer *out);

/* The s and f events of an arrow. They must follow the events of all spans. */
void spf_chrome_add_flow(const spf_chrome_plan *plan, size_t flow_row, spf_buffer *out);

#endif
