/* Chrome's JSON trace events, for readers of formats that are built on them. */
#ifndef SPF_READERS_CHROME_CHROME_H
#define SPF_READERS_CHROME_CHROME_H

#include "readers/reader.h"

struct spf_chrome_decoder;

typedef struct spf_chrome_dialect {
    int time_scale; /* times are in units of 10^this ns. Chrome's is 3, and the most is 6 */
    /* May add records for the instant that is being decoded. It may be NULL. */
    void (*see_instant)(struct spf_chrome_decoder *decoder, int64_t ts);
} spf_chrome_dialect;

spf_status spf_read_chrome_json(const spf_reading *reading, spf_chrome_dialect dialect,
                                spf_error *error);

#endif
