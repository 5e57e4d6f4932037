/* How the parts of Chrome JSON that the model has no field for are carried as args. */
#ifndef SPF_MODEL_CHROME_KEYS_H
#define SPF_MODEL_CHROME_KEYS_H

#include "model/trace.h"

/* An arg whose key starts with this was a key of the event itself, such as "tts" or "cname". */
#define SPF_EVENT_KEY_MARK "@"

/* An attached top-level key of this name holds one whole event that has no time. */
#define SPF_TIMELESS_EVENT_KEY "traceEvents"

/* A part of V8's profile, of phase P, has its samples in this one member of its "args". */
#define SPF_PROFILE_DATA_KEY "data"
#define SPF_PROFILE_DATA_START "{\"" SPF_PROFILE_DATA_KEY "\":"

static inline bool spf_is_timeless_event(const spf_trace *trace, const spf_attachment *part,
                                         const spf_arg *arg)
{
    return part->kind == SPF_ATTACHED_CHROME_KEYS &&
           spf_text_equals(spf_trace_text(trace, arg->key), SPF_TEXT(SPF_TIMELESS_EVENT_KEY));
}

#endif
