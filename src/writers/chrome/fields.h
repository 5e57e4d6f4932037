/* A value of an event, after the text that leads up to it. */
#ifndef SPF_WRITERS_CHROME_FIELDS_H
#define SPF_WRITERS_CHROME_FIELDS_H

#include "base/number.h"
#include "model/json_text.h"
#include "writers/chrome/plan.h"

static inline void spf_chrome_add_number(spf_buffer *out, spf_text lead, int64_t value)
{
    char *at = spf_buffer_reserve(out, lead.length + SPF_NUMBER_ROOM);
    if (at)
        spf_buffer_advance(out, spf_put_int(spf_put_text(at, lead), value));
}

static inline void spf_chrome_add_name(const spf_chrome_plan *plan, spf_buffer *out, spf_text lead,
                                       spf_name name)
{
    spf_buffer_add(out, lead);
    spf_json_add_name(out, spf_trace_string(plan->trace, name));
}

static inline char *spf_chrome_put_time(const spf_chrome_plan *plan, char *at, int64_t ts)
{
    return spf_put_scaled(spf_put_text(at, SPF_TEXT(",\"ts\":")), ts - plan->shift, 3);
}

static inline void spf_chrome_add_time(const spf_chrome_plan *plan, spf_buffer *out, int64_t ts)
{
    char *at = spf_buffer_reserve(out, 2 * SPF_NUMBER_ROOM);
    if (at)
        spf_buffer_advance(out, spf_chrome_put_time(plan, at, ts));
}

#endif
