/* What each phase of event means, as records. */
#ifndef SPF_READERS_CHROME_PHASES_H
#define SPF_READERS_CHROME_PHASES_H

#include "readers/chrome/decoder.h"

/* Emits the event that the decoder's parser holds. */
void spf_chrome_emit_event(spf_chrome_decoder *decoder);

#endif
