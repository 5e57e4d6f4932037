/* One event object, taken apart into its members and those of its args. */
#ifndef SPF_READERS_CHROME_EVENT_H
#define SPF_READERS_CHROME_EVENT_H

#include "readers/json/scanner.h"

/* The keys that mean something. Those that start with "spf_" are from our own writer. */
#define SPF_CHROME_FIELDS(X)    \
    X(PH, "ph")                 \
    X(TS, "ts")                 \
    X(DUR, "dur")               \
    X(PID, "pid")               \
    X(TID, "tid")               \
    X(NAME, "name")             \
    X(CAT, "cat")               \
    X(ARGS, "args")             \
    X(TTS, "tts")               \
    X(ID, "id")                 \
    X(ID2, "id2")               \
    X(ID_SCOPE, "scope")        \
    X(INSTANT_SCOPE, "s")       \
    X(BINDING_POINT, "bp")      \
    X(BIND_ID, "bind_id")       \
    X(FLOW_IN, "flow_in")       \
    X(FLOW_OUT, "flow_out")     \
    X(TRUE_PID, "spf_pid")      \
    X(TRUE_TID, "spf_tid")      \
    X(DEPTH, "spf_depth")       \
    X(NAMELESS, "spf_nameless") \
    X(TRACK, "spf_track")       \
    X(ARROWS_OUT, "spf_out")    \
    X(ARROWS_IN, "spf_in")      \
    X(SKIP, "spf_skip")         \
    X(LOG, "spf_log")

#define SPF_AS_FIELD(id, key) SPF_FIELD_##id,
typedef enum spf_event_field {
    SPF_FIELD_OTHER,
    SPF_CHROME_FIELDS(SPF_AS_FIELD)
    SPF_FIELD_OF_DOCUMENT, /* a key that shows the object to be a whole trace, and no event */
    SPF_FIELD_CLOSER,      /* not a key, but the end of the object */
} spf_event_field;

#define SPF_BIT(field) (1U << SPF_FIELD_##field)

typedef struct spf_event_member {
    spf_json_value value;
    spf_name key;
    uint8_t field;
} spf_event_member;

typedef SPF_ARRAY(spf_event_member) spf_members;

/* An event may have this many keys, and as many args. */
#define SPF_CHROME_MAX_MEMBERS ((size_t)1 << 20)

typedef struct spf_chrome_event {
    spf_text text;
    spf_members members;
    spf_members args; /* empty unless "args" is an object */
    uint32_t written; /* a bit for each field that is there */
    uint32_t fields;  /* the same, but for those that are null */
    uint32_t places[SPF_FIELD_OF_DOCUMENT];
} spf_chrome_event;

/* NULL if it is absent or null. */
static inline const spf_json_value *spf_event_field_of(const spf_chrome_event *event,
                                                       spf_event_field field)
{
    return event->fields >> field & 1 ? &event->members.items[event->places[field]].value : NULL;
}

/*
 * What lies between one value and the next: a comma, a key, a colon and any white space. Events
 * repeat their layout, so each lead-in knows which came after it, and one comparison reads a key.
 */
typedef struct spf_lead_in {
    char text[48];
    spf_name key;
    uint8_t length; /* 0 in entry 0, which stands for none */
    uint8_t field;
    bool is_in_args;
    uint16_t followers[4]; /* the latest first */
} spf_lead_in;

#define SPF_LEAD_IN_COUNT 4096

/* Starts as all zero but for the scanner's `names`. */
typedef struct spf_event_parser {
    spf_chrome_event event;
    bool is_document; /* why the last parse failed, if the scanner does not say */
    bool is_too_wide;
    bool is_out_of_memory;
    size_t lead_ins_used;
    spf_lead_in event_start;
    spf_lead_in args_start;
    spf_lead_in irregular[2]; /* not worth learning; of the event, and of its args */
    spf_json_scanner scanner;
    uint16_t lead_ins_by_hash[2 * SPF_LEAD_IN_COUNT];
    spf_lead_in lead_ins[1 + SPF_LEAD_IN_COUNT]; /* as they are met, so few pages are touched */
} spf_event_parser;

/* `at` is the opening brace. Returns the end of the event, or NULL. */
const char *spf_parse_event(spf_event_parser *parser, const char *at, const char *end);

void spf_event_parser_free(spf_event_parser *parser);

/* The last of the event's args with this key; NULL if there is none. */
const spf_json_value *spf_event_arg(spf_event_parser *parser, const char *key);

/* Whether the key is one under which a document holds its data. */
bool spf_is_data_key(spf_text key);

#endif
