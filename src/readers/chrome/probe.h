/* Telling a JSON trace from other JSON, and from other text. */
#ifndef SPF_READERS_CHROME_PROBE_H
#define SPF_READERS_CHROME_PROBE_H

#include "base/text.h"

int spf_probe_chrome_json(spf_text head);

/* "[]", which is a trace with no events. */
bool spf_is_empty_json_array(spf_text head);

#endif
