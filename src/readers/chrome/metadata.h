/* Events that describe the capture, and not something that happened in it. */
#ifndef SPF_READERS_CHROME_METADATA_H
#define SPF_READERS_CHROME_METADATA_H

#include "readers/chrome/decoder.h"

/* For an event of phase M. */
void spf_chrome_emit_metadata(spf_chrome_decoder *decoder);

/* Keeps the event whole, outside the timeline. */
void spf_chrome_attach_event(spf_chrome_decoder *decoder);

/* For an event of phase c. */
void spf_chrome_note_clock_sync(spf_chrome_decoder *decoder, int64_t ts);

/* For a key of the document that holds no events. */
void spf_chrome_take_member(spf_chrome_decoder *decoder, spf_name key, const spf_json_value *value);

#endif
