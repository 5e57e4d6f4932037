#include "readers/chrome/event.h"

#include "readers/json/values.h"

bool spf_is_data_key(spf_text key)
{
    return spf_text_equals(key, SPF_TEXT("traceEvents")) ||
           spf_text_equals(key, SPF_TEXT("systemTraceEvents")) ||
           spf_text_equals(key, SPF_TEXT("androidProcessDump"));
}

static spf_event_field field_named(spf_text key)
{
#define AS_KEY(id, key) [SPF_FIELD_##id] = SPF_LITERAL(key),
    static const spf_text keys[] = {SPF_CHROME_FIELDS(AS_KEY)};
    for (size_t field = SPF_FIELD_OTHER + 1; field < SPF_COUNT(keys); field++)
        if (spf_text_equals(key, keys[field]))
            return (spf_event_field)field;
    return spf_is_data_key(key) ? SPF_FIELD_OF_DOCUMENT : SPF_FIELD_OTHER;
}

static void describe(spf_event_parser *parser, spf_lead_in *lead_in, const spf_json_value *key)
{
    lead_in->field = SPF_FIELD_CLOSER;
    if (key->type != SPF_JSON_STRING)
        return;
    spf_text text = spf_json_text(&parser->scanner, key);
    lead_in->field = (uint8_t)(lead_in->is_in_args ? SPF_FIELD_OTHER : field_named(text));
    lead_in->key = spf_intern(parser->scanner.names, text);
}

/* The table is emptied when it fills, which only files with ever new keys bring about. */
static void forget_lead_ins(spf_event_parser *parser)
{
    memset(parser->lead_ins_by_hash, 0, sizeof parser->lead_ins_by_hash);
    parser->lead_ins[0] = (spf_lead_in){0};
    parser->event_start = parser->args_start = (spf_lead_in){0};
    parser->lead_ins_used = 0;
}

/* The place of the lead-in's number, which is 0 if it is new. */
static uint16_t *find_lead_in(spf_event_parser *parser, spf_text text, bool is_in_args)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < text.length; i++)
        hash = hash * 33 + (uint8_t)text.data[i];
    for (size_t at = hash * 0x9E3779B1 >> 16;; at++) {
        uint16_t *number = &parser->lead_ins_by_hash[at % SPF_COUNT(parser->lead_ins_by_hash)];
        const spf_lead_in *entry = &parser->lead_ins[*number];
        if (!*number || (entry->is_in_args == is_in_args &&
                         spf_text_equals((spf_text){entry->text, entry->length}, text)))
            return number;
    }
}

static spf_lead_in *learn(spf_event_parser *parser, spf_lead_in *previous, spf_text text,
                          const spf_json_value *key, bool is_in_args)
{
    uint16_t *number = find_lead_in(parser, text, is_in_args);
    bool is_new = !*number;
    if (is_new)
        *number = (uint16_t)++parser->lead_ins_used;
    spf_lead_in *entry = &parser->lead_ins[*number];
    if (is_new) {
        *entry = (spf_lead_in){.length = (uint8_t)text.length, .is_in_args = is_in_args};
        memcpy(entry->text, text.data, text.length);
        describe(parser, entry, key);
    }
    uint16_t *followers = previous->followers;
    memmove(followers + 1, followers, sizeof previous->followers - sizeof *followers);
    followers[0] = *number;
    return entry;
}

/* Reads up to the next value or past the closing brace, and moves `*at` there. NULL on failure. */
static __attribute__((noinline)) spf_lead_in *
read_lead_in(spf_event_parser *parser, spf_lead_in *previous, const char **at, bool is_in_args)
{
    spf_json_scanner *scanner = &parser->scanner;
    bool is_first = previous == &parser->event_start || previous == &parser->args_start;
    const char *next = *at;
    size_t commas = 0;
    for (; (next = spf_json_skip_space(next, scanner->end)) < scanner->end && *next == ','; next++)
        commas++;
    if (next == scanner->end) {
        scanner->ran_out = true;
        return NULL;
    }
    unsigned earlier_repairs = scanner->repairs;
    scanner->repairs = (unsigned)(commas != (size_t)(!is_first && *next != '}'))
                       << SPF_REPAIRED_COMMA;
    spf_json_value key = {0};
    if (*next == '}')
        next++;
    else if (*next != '"' || !(next = spf_json_scan_key(scanner, next, &key)))
        return NULL;
    spf_text text = spf_text_between(*at, next);
    bool is_regular = !scanner->repairs && text.length <= sizeof previous->text &&
                      parser->lead_ins_used < SPF_LEAD_IN_COUNT;
    scanner->repairs |= earlier_repairs;
    *at = next;
    if (is_regular)
        return learn(parser, previous, text, &key, is_in_args);
    spf_lead_in *irregular = &parser->irregular[is_in_args];
    *irregular = (spf_lead_in){.is_in_args = is_in_args};
    describe(parser, irregular, &key);
    return irregular;
}

static inline __attribute__((always_inline)) spf_lead_in *
next_lead_in(spf_event_parser *parser, spf_lead_in *previous, const char **at, bool is_in_args)
{
    for (size_t i = 0; i < SPF_COUNT(previous->followers); i++) {
        spf_lead_in *guess = &parser->lead_ins[previous->followers[i]];
        if (spf_json_repeats(*at, parser->scanner.end, guess->text, guess->length)) {
            *at += guess->length;
            return guess;
        }
    }
    const char *next = *at;
    spf_lead_in *found = read_lead_in(parser, previous, &next, is_in_args);
    *at = next;
    return found;
}

static __attribute__((noinline)) bool make_room(spf_event_parser *parser, spf_members *members)
{
    parser->is_too_wide = members->count >= SPF_CHROME_MAX_MEMBERS;
    if (parser->is_too_wide)
        return false;
    parser->is_out_of_memory |= !SPF_RESERVE(*members, members->count + 1);
    members->capacity = SPF_MIN(members->capacity, SPF_CHROME_MAX_MEMBERS);
    return !parser->is_out_of_memory;
}

/* Adds a member, and moves `*at` to the first byte of its value. NULL on failure. */
static inline spf_event_member *start_member(spf_event_parser *parser, spf_members *members,
                                             const spf_lead_in *lead_in, const char **at)
{
    const char *end = parser->scanner.end;
    /* A lead-in that was guessed may lack some of the white space here. */
    if (*at == end || (uint8_t) * *at <= ' ') {
        *at = spf_json_skip_space(*at, end);
        parser->scanner.ran_out = *at == end;
        if (*at == end)
            return NULL;
    }
    if (members->count == members->capacity && !make_room(parser, members))
        return NULL;
    spf_event_member *member = &members->items[members->count++];
    member->key = lead_in->key;
    member->field = lead_in->field;
    return member;
}

static const char *parse_args(spf_event_parser *parser, const char *start, spf_json_value *whole)
{
    const char *at = start + 1;
    parser->event.args.count = 0;
    for (spf_lead_in *lead_in = &parser->args_start;;) {
        if (!(lead_in = next_lead_in(parser, lead_in, &at, true)))
            return NULL;
        if (lead_in->field == SPF_FIELD_CLOSER)
            break;
        spf_event_member *arg = start_member(parser, &parser->event.args, lead_in, &at);
        if (!arg || !(at = spf_json_scan_value(&parser->scanner, at, &arg->value)))
            return NULL;
    }
    *whole = (spf_json_value){.text = spf_text_between(start, at), .type = SPF_JSON_NESTED};
    return at;
}

static const char *parse_members(spf_event_parser *parser, const char *start)
{
    spf_chrome_event *event = &parser->event;
    const char *at = start + 1;
    uint32_t written = 0;
    uint32_t nulls = 0;
    event->members.count = event->args.count = 0;
    for (spf_lead_in *lead_in = &parser->event_start;;) {
        if (!(lead_in = next_lead_in(parser, lead_in, &at, false)))
            return NULL;
        unsigned field = lead_in->field;
        if (field >= SPF_FIELD_OF_DOCUMENT) {
            parser->is_document = field == SPF_FIELD_OF_DOCUMENT;
            break;
        }
        event->places[field] = (uint32_t)event->members.count;
        spf_event_member *member = start_member(parser, &event->members, lead_in, &at);
        if (!member)
            return NULL;
        at = field == SPF_FIELD_ARGS && *at == '{'
                 ? parse_args(parser, at, &member->value)
                 : spf_json_scan_value(&parser->scanner, at, &member->value);
        if (!at)
            return NULL;
        written |= 1U << field;
        nulls |= (uint32_t)(member->value.type == SPF_JSON_NULL) << field;
    }
    event->written = written;
    event->fields = written & ~nulls;
    event->text = spf_text_between(start, at);
    return parser->is_document ? NULL : at;
}

const char *spf_parse_event(spf_event_parser *parser, const char *at, const char *end)
{
    spf_json_scanner *scanner = &parser->scanner;
    if (parser->lead_ins_used >= SPF_LEAD_IN_COUNT)
        forget_lead_ins(parser);
    parser->is_document = parser->is_too_wide = false;
    spf_json_start(scanner, end);
    const char *stop = parse_members(parser, at);
    if (stop || scanner->ran_out || scanner->too_deep || parser->is_document || parser->is_too_wide)
        return stop;
    spf_json_start(scanner, end);
    scanner->guesses_quotes = true;
    return parse_members(parser, at);
}

void spf_event_parser_free(spf_event_parser *parser)
{
    SPF_FREE(parser->event.members);
    SPF_FREE(parser->event.args);
    spf_buffer_free(&parser->scanner.scratch);
}

const spf_json_value *spf_event_arg(spf_event_parser *parser, const char *key)
{
    const spf_members *args = &parser->event.args;
    spf_name wanted = spf_intern(parser->scanner.names, spf_text_of(key));
    for (size_t i = args->count; i-- > 0;)
        if (args->items[i].key == wanted)
            return args->items[i].value.type == SPF_JSON_NULL ? NULL : &args->items[i].value;
    return NULL;
}
