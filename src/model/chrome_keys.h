/* How the parts of Chrome JSON that the model has no field for are carried as args. */
#ifndef SPF_MODEL_CHROME_KEYS_H
#define SPF_MODEL_CHROME_KEYS_H

/* An arg whose key starts with this was a key of the event itself, such as "tts" or "cname". */
#define SPF_EVENT_KEY_MARK "@"

/* An attached top-level key of this name holds one whole event that has no time. */
#define SPF_TIMELESS_EVENT_KEY "traceEvents"

#endif
