/* What the parts of the Chrome JSON reader share while they turn events into records. */
#ifndef SPF_READERS_CHROME_DECODER_H
#define SPF_READERS_CHROME_DECODER_H

#include <pthread.h>

#include "model/sink.h"
#include "readers/chrome/chrome.h"
#include "readers/chrome/event.h"

/* The numbers that stand for a file's pids and tids that are strings. All decoders share it. */
typedef struct spf_label_numbers {
    pthread_mutex_t lock;
    spf_map by_label;
    spf_map taken;
} spf_label_numbers;

/* Where in the file's structure a decoder is. Nothing else passes from one event to the next. */
typedef struct spf_chrome_position {
    int64_t time_shift;
    uint16_t stretch; /* as in a record */
    bool is_trace;    /* an event or a data key has been met */
    bool has_begun;   /* so has one since the last document or array ended */
    bool in_document; /* an object that holds the events under a key */
    bool in_array;
    bool is_lost;           /* after damage, until something is recognised again */
    bool has_skipped_event; /* so it seems, since the last whole one */
    bool is_in_other_text;  /* it is lost in what has so far been no damage */
} spf_chrome_position;

typedef struct spf_known_thread {
    int64_t pid;
    int64_t tid;
    spf_name name;
    spf_key key;
} spf_known_thread;

/* Starts as all zero, then spf_chrome_decoder_start. One thread uses it at a time. */
typedef struct spf_chrome_decoder {
    spf_sink *sink;
    spf_label_numbers *labels;
    spf_chrome_dialect dialect;
    spf_chrome_position position;
    uint64_t offset;  /* of what is being decoded, for messages */
    bool is_in_order; /* all earlier text has been decoded */
    bool needs_order; /* it met something that can be decoded only then, and its work is void */

    spf_map known_labels;
    spf_map marked_keys;
    spf_buffer text;
    spf_known_thread threads[256];
    spf_event_parser parser;
} spf_chrome_decoder;

void spf_chrome_decoder_start(spf_chrome_decoder *decoder, spf_sink *sink,
                              spf_label_numbers *labels, spf_chrome_dialect dialect);

/* Notes in the store any allocation that has failed. */
void spf_chrome_decoder_check(spf_chrome_decoder *decoder);
void spf_chrome_decoder_free(spf_chrome_decoder *decoder);

extern const spf_diagnostic_kind spf_json_damaged;
extern const spf_diagnostic_kind spf_json_cut_short;
extern const spf_diagnostic_kind spf_json_past_limit;
extern const spf_diagnostic_kind spf_json_other_text;
extern const spf_diagnostic_kind spf_json_event_unusable;
extern const spf_diagnostic_kind spf_json_counter_not_number;
extern const spf_diagnostic_kind spf_json_flow_args_dropped;

void spf_chrome_report(spf_chrome_decoder *decoder, const spf_diagnostic_kind *kind,
                       const char *detail);

/* `repairs` has a bit for each spf_json_repair. */
void spf_chrome_report_repairs(spf_chrome_decoder *decoder, unsigned repairs);

/* The name of a string or of any other value's text; 0 for NULL. */
spf_name spf_chrome_name(spf_chrome_decoder *decoder, const spf_json_value *value);

/* Two texts and what goes between them, as one name. */
spf_name spf_chrome_join(spf_chrome_decoder *decoder, spf_name first, const char *separator,
                         spf_name second);

static inline const spf_json_value *spf_chrome_field(const spf_chrome_decoder *decoder,
                                                     spf_event_field field)
{
    return spf_event_field_of(&decoder->parser.event, field);
}

#endif
