/* Chrome's JSON trace events, for readers of formats that are built on them. */
#ifndef SPF_READERS_CHROME_CHROME_H
#define SPF_READERS_CHROME_CHROME_H

#include "readers/reader.h"

/* Times in the file are in units of 10^time_scale ns. Chrome's is 3, and the most is 6. */
spf_status spf_read_chrome_json(const spf_reading *reading, int time_scale, spf_error *error);

#endif
