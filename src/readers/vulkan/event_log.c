/* The event log: `name,timestamp:T,key:value,...`, or in older logs the values alone. */
#include "base/digits.h"
#include "base/garbage.h"
#include "base/number.h"
#include "readers/vulkan/events.h"

/* September 2001. In a log of Unix times, an earlier one has lost digits. */
#define LEAST_UNIX_TIME 1000000000000000000

#define TRACE_ATTR SPF_TEXT("trace_attr:")

typedef struct log_reader {
    int64_t least_ts;
    size_t first_event_line;
    bool has_trace_attr;
    bool has_frames_without_state;
    _Atomic int64_t next_id;
} log_reader;

typedef struct line_start {
    spf_text name;
    int64_t ts;
    bool is_keyed;
} line_start;

static bool is_letter(char c)
{
    return (unsigned char)((c | 0x20) - 'a') < 26;
}

static size_t identifier_length(spf_text text)
{
    size_t length = 0;
    while (length < text.length && (is_letter(text.data[length]) || text.data[length] == '_' ||
                                    (length && spf_is_digit(text.data[length]))))
        length++;
    return length;
}

static bool is_at_field_end(spf_text rest)
{
    return !rest.length || rest.data[0] == ',';
}

/* A Unix time has 19 digits, and is the most costly part of a line. */
static bool take_timestamp(spf_text *text, uint64_t *ts)
{
    uint64_t sum = 0;
    if (text->length < 24 || spf_add_digits(text->data, &sum) != 8 ||
        spf_add_digits(text->data + 8, &sum) != 8 || spf_add_digits(text->data + 16, &sum) != 3)
        return spf_take_uint(text, ts);
    *text = spf_text_after(*text, 19);
    *ts = sum;
    return true;
}

/* Leaves the line at the comma before its first attribute. */
static bool take_start(spf_text *line, line_start *start)
{
    *line = spf_trim_start(*line);
    spf_take_prefix(line, SPF_TEXT("\xEF\xBB\xBF")); /* where files were joined */
    start->name = spf_take_until(line, ',');
    start->is_keyed = spf_take_prefix(line, SPF_TEXT("timestamp:"));
    uint64_t ts;
    if (!take_timestamp(line, &ts) || ts >= (uint64_t)SPF_TIME_LIMIT)
        return false;
    start->ts = (int64_t)ts;
    return is_at_field_end(*line);
}

static void add_arg(spf_sink *sink, spf_text key, spf_text value)
{
    spf_name name = spf_sink_name(sink, key);
    int64_t number;
    if (spf_parse_int(value, &number))
        spf_args_add_int(&sink->args, name, number);
    else
        spf_args_add_text(&sink->args, name, SPF_ARG_STRING, value);
}

static bool take_key(spf_text *rest, spf_text key)
{
    if (rest->length <= key.length || rest->data[key.length] != ':' || !spf_starts_with(*rest, key))
        return false;
    *rest = spf_text_after(*rest, key.length + 1);
    return true;
}

/* One that no schema has. Without a key it is named by its place, from 1. */
static bool take_other_attribute(spf_sink *sink, spf_text *rest, unsigned place, bool needs_key)
{
    spf_text key = {rest->data, identifier_length(*rest)};
    bool has_key = key.length && take_key(rest, key);
    char room[SPF_NUMBER_ROOM + 3] = "arg";
    if (!has_key)
        key = spf_text_between(room, spf_put_uint(room + 3, place));
    spf_text value;
    if (!spf_vk_take_field(rest, ',', &value))
        return false;
    if (!has_key && (needs_key || !value.length))
        return !value.length;
    if (spf_text_equals(key, SPF_TEXT("timestamp")))
        return false;
    if (spf_text_equals(key, SPF_TEXT("trace_attr")))
        return !value.length;
    if (spf_sink_wants(sink, SPF_NEED_ARGS))
        add_arg(sink, key, value);
    return true;
}

/* Which attribute the field is, after taking its key; the schema's count if none. */
static unsigned take_known_key(spf_text *rest, const spf_vk_schema *schema, unsigned place,
                               bool is_keyed)
{
    if (!is_keyed)
        return SPF_MIN(place, schema->count);
    if (place < schema->count && take_key(rest, schema->attributes[place].key))
        return place;
    unsigned index = 0;
    while (index < schema->count && !take_key(rest, schema->attributes[index].key))
        index++;
    return index;
}

static bool parse_attributes(spf_sink *sink, spf_text rest, bool is_keyed, spf_vk_event *event)
{
    const spf_vk_schema *schema = &spf_vk_schemas[event->kind];
    for (unsigned place = 0; spf_take_prefix(&rest, SPF_TEXT(",")); place++) {
        if (spf_text_equals(rest, TRACE_ATTR))
            rest.length = 0;
        if (!rest.length)
            break;
        unsigned index = take_known_key(&rest, schema, place, is_keyed);
        if (index == schema->count ? !take_other_attribute(sink, &rest, place + 1, true)
                                   : !spf_vk_take_value(&rest, event, index))
            return false;
    }
    unsigned required = (1U << (is_keyed ? schema->count : schema->required)) - 1;
    return !rest.length && (event->present & required) == required;
}

/* Where one write broke into another, a known name gains a prefix, or loses one. */
static bool is_spliced(spf_text name)
{
    for (size_t kind = 0; kind < SPF_VK_KINDS; kind++)
        if (spf_ends_with(name, spf_vk_schemas[kind].name) ||
            spf_ends_with(spf_vk_schemas[kind].name, name))
            return true;
    return false;
}

static bool read_instant(spf_sink *sink, const line_start *start, spf_text rest)
{
    if (identifier_length(start->name) < start->name.length || is_spliced(start->name))
        return false;
    for (unsigned place = 1; spf_take_prefix(&rest, SPF_TEXT(",")); place++)
        if (!take_other_attribute(sink, &rest, place, false))
            return false;
    spf_key track = spf_track_key(sink, 0, spf_sink_name(sink, SPF_TEXT("Layer events")));
    spf_emit(sink, (spf_record){.kind = SPF_RECORD_INSTANT,
                                .ts = start->ts,
                                .subject = track,
                                .name = spf_sink_name(sink, start->name),
                                .args = spf_args_finish(&sink->args)});
    return true;
}

/* Whether a last line with no line ending lacks something that the log's other lines have. */
static bool is_cut(const log_reader *self, spf_text line, const spf_vk_event *event)
{
    if (spf_ends_with(line, SPF_TEXT(",")))
        return true;
    if (event->kind == SPF_VK_KINDS)
        return false;
    if (self->has_trace_attr)
        return !spf_ends_with(line, TRACE_ATTR);
    if (event->kind == SPF_VK_PRESENT)
        return event->present != 3 && !self->has_frames_without_state;
    return spf_vk_has_lost_digits(event);
}

/* A state has one digit, and no longer number starts with 0. */
static bool may_go_on(spf_text line, const spf_vk_event *event)
{
    if (event->kind == SPF_VK_KINDS)
        return !spf_ends_with(line, TRACE_ATTR);
    bool ends_with_state = event->kind == SPF_VK_PRESENT && event->present == 3;
    return spf_is_digit(line.data[line.length - 1]) && !ends_with_state &&
           !spf_ends_with(line, SPF_TEXT(":0")) && !spf_ends_with(line, SPF_TEXT(",0"));
}

static bool read_line(const log_reader *self, spf_lines *lines, spf_text line, int64_t id)
{
    spf_text rest = line;
    line_start start;
    if (!take_start(&rest, &start) || start.ts < self->least_ts)
        return false;
    spf_vk_event event = {.kind = spf_vk_kind_named(start.name), .ts = start.ts};
    bool is_known = event.kind != SPF_VK_KINDS;
    if (is_known && !parse_attributes(lines->sink, rest, start.is_keyed, &event))
        return false;
    if (spf_vk_is_unended(lines, line)) {
        if (is_cut(self, line, &event))
            return false;
        if (may_go_on(line, &event))
            spf_vk_report_unended(lines);
    }
    if (!is_known)
        return read_instant(lines->sink, &start, rest);
    spf_vk_emit(lines->state, &event, id);
    return true;
}

static void decode(void *context, spf_lines *lines)
{
    log_reader *self = context;
    spf_vk_emitter *emitter = lines->state;
    emitter->sink = lines->sink;
    int64_t id = atomic_fetch_add(&self->next_id, (int64_t)lines->count);
    for (spf_text line; spf_next_line(lines, &line);) {
        if (read_line(self, lines, line, id++))
            continue;
        if (lines->is_first && lines->number < self->first_event_line && !spf_has_hole(line))
            spf_sink_report(lines->sink, &spf_text_before_capture, SPF_NO_DETAIL, 1,
                            SPF_AT_LINE(lines->number));
        else
            spf_vk_report_line(lines, line);
    }
}

/* The first line that only the layers would write. Returns its number, or 0. */
static size_t find_first_event(spf_text head, line_start *start)
{
    char ending = spf_line_ending(head);
    for (size_t number = 1; head.length; number++) {
        spf_text line = spf_trim_end(spf_take_until(&head, ending));
        if (take_start(&line, start) && (spf_vk_kind_named(start->name) != SPF_VK_KINDS ||
                                         spf_ends_with(start->name, SPF_TEXT("_layer_init"))))
            return number;
    }
    return 0;
}

static int probe(spf_text head)
{
    line_start start;
    size_t number = find_first_event(head, &start);
    return number == 1 ? SPF_BID_SIGNATURE : number ? SPF_BID_PLAUSIBLE - 1 : SPF_BID_NONE;
}

/* The first frame that has a line ending shows what a whole line looks like. */
static void learn_dialect(log_reader *self, spf_text head)
{
    char ending = spf_line_ending(head);
    while (memchr(head.data, ending, head.length)) {
        spf_text line = spf_trim_end(spf_take_until(&head, ending));
        line_start start;
        if (take_start(&line, &start) && spf_vk_kind_named(start.name) == SPF_VK_PRESENT) {
            self->has_trace_attr = spf_ends_with(line, TRACE_ATTR);
            self->has_frames_without_state = memrchr(line.data, ',', line.length) == line.data;
            return;
        }
    }
}

static spf_status read_log(const spf_reading *reading, spf_error *error)
{
    line_start first;
    log_reader self = {0};
    spf_text head = spf_input_peek(reading->input, SPF_PROBE_SIZE);
    learn_dialect(&self, head);
    self.first_event_line = find_first_event(head, &first);
    if (self.first_event_line && first.ts >= LEAST_UNIX_TIME) {
        self.least_ts = LEAST_UNIX_TIME;
        SPF_TRY(spf_vk_declare_clock(reading, first.ts, error));
    }
    spf_line_decoder decoder = {&self, sizeof(spf_vk_emitter), decode, spf_vk_emitter_free, NULL};
    return spf_read_lines(reading, &decoder, error);
}

const spf_reader spf_vulkan_log_reader = {
    .name = "vulkan-log",
    .description = "The event log of the Vulkan performance layers",
    .probe = probe,
    .read = read_log,
};
