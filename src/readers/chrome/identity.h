/* Which process, thread or chain of events the parsed event belongs to. */
#ifndef SPF_READERS_CHROME_IDENTITY_H
#define SPF_READERS_CHROME_IDENTITY_H

#include "readers/chrome/decoder.h"

/* Specs for the event's process and thread, for a caller that has more to say about them. */
spf_key_spec spf_chrome_process_spec(spf_chrome_decoder *decoder);
spf_key_spec spf_chrome_thread_spec(spf_chrome_decoder *decoder);

spf_key spf_chrome_process(spf_chrome_decoder *decoder);
spf_key spf_chrome_thread(spf_chrome_decoder *decoder);

/* A track that our own writer declared, by its number; 0 if the value is not one. */
spf_key spf_chrome_declared_track(spf_chrome_decoder *decoder, const spf_json_value *number);

/* Ids of different families never match. */
typedef enum spf_id_family {
    SPF_IDS_ASYNC,
    SPF_IDS_OLD_ASYNC,
    SPF_IDS_FLOW,
    SPF_IDS_BOUND_FLOW,
    SPF_IDS_ARROW,
} spf_id_family;

typedef struct spf_chrome_id {
    spf_json_value value;
    bool is_local;  /* to its process */
    bool is_global; /* said to be, which a plain "id" is by default */
} spf_chrome_id;

/* From "id" or "id2". False if there is none. */
bool spf_chrome_id_of(spf_chrome_decoder *decoder, spf_chrome_id *id);

/* Sets the record's `value` and `other`. Its name and category must be set. */
void spf_chrome_set_id(spf_chrome_decoder *decoder, spf_record *record, spf_id_family family,
                       const spf_chrome_id *id);

#endif
