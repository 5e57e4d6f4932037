#include "readers/chrome/phases.h"

#include "model/chrome_keys.h"
#include "model/findings.h"
#include "readers/chrome/flows.h"
#include "readers/chrome/identity.h"
#include "readers/chrome/metadata.h"
#include "readers/json/values.h"

#define OWN_FIELDS (SPF_BIT(OF_DOCUMENT) - SPF_BIT(TRUE_PID))
#define PLACE_FIELDS (SPF_BIT(TS) | SPF_BIT(PID) | SPF_BIT(TID) | SPF_BIT(NAME) | OWN_FIELDS)
#define SPAN_FIELDS (PLACE_FIELDS | SPF_BIT(PH) | SPF_BIT(CAT))
#define ID_FIELDS (SPF_BIT(ID) | SPF_BIT(ID2) | SPF_BIT(ID_SCOPE))
#define BIND_FIELDS (SPF_BIT(FLOW_IN) | SPF_BIT(FLOW_OUT))

static void drop(spf_chrome_decoder *decoder, const char *cause)
{
    spf_chrome_report(decoder, &spf_json_event_unusable, cause);
}

static bool is_end(const spf_record *record)
{
    return record->kind == SPF_RECORD_END || record->kind == SPF_RECORD_ASYNC_END;
}

static bool field_is(const spf_chrome_decoder *decoder, spf_event_field field, char letter)
{
    const spf_json_value *value = spf_chrome_field(decoder, field);
    return value && value->text.length && value->text.data[0] == letter;
}

/* A begin and its end both have a thread time, and their args are joined. */
static spf_name marked_key(spf_chrome_decoder *decoder, const spf_event_member *member,
                           bool is_of_end)
{
    bool is_end_time = is_of_end && member->field == SPF_FIELD_TTS;
    spf_name marked = (spf_name)spf_map_get(&decoder->marked_keys, member->key, is_end_time);
    if (marked)
        return marked;
    marked = spf_chrome_join(
        decoder, 0, is_end_time ? SPF_EVENT_KEY_MARK "end_" : SPF_EVENT_KEY_MARK, member->key);
    if (marked && !spf_map_set(&decoder->marked_keys, member->key, is_end_time, marked))
        spf_sink_fail_memory(decoder->sink);
    return marked;
}

/* The event's args, then those of its own keys that are not among the `used` fields. */
static spf_args args_of(spf_chrome_decoder *decoder, uint32_t used, bool is_of_end)
{
    if (!spf_sink_wants(decoder->sink, SPF_NEED_ARGS))
        return NULL;
    const spf_chrome_event *event = &decoder->parser.event;
    spf_json_scanner *scanner = &decoder->parser.scanner;
    spf_args_builder *args = &decoder->sink->args;
    for (size_t i = 0; i < event->args.count; i++)
        spf_json_add_arg(scanner, args, event->args.items[i].key, &event->args.items[i].value);
    const spf_json_value *whole = spf_event_field_of(event, SPF_FIELD_ARGS);
    if (!whole || spf_json_is_object(whole))
        used |= SPF_BIT(ARGS);
    for (size_t i = 0; event->written & ~used && i < event->members.count; i++) {
        const spf_event_member *member = &event->members.items[i];
        if (!(used >> member->field & 1))
            spf_json_add_arg(scanner, args, marked_key(decoder, member, is_of_end), &member->value);
    }
    return spf_args_finish(args);
}

static void set_names(spf_chrome_decoder *decoder, spf_record *record)
{
    record->name = spf_chrome_name(decoder, spf_chrome_field(decoder, SPF_FIELD_NAME));
    record->category = spf_chrome_name(decoder, spf_chrome_field(decoder, SPF_FIELD_CAT));
}

static void emit_span(spf_chrome_decoder *decoder, spf_record *record, uint32_t used)
{
    uint32_t fields = decoder->parser.event.fields;
    if (!record->name && !is_end(record) && !(fields & SPF_BIT(NAMELESS)))
        record->name = spf_sink_name(decoder->sink, SPF_TEXT("[No name]"));
    bool is_bound = !is_end(record) && (fields & SPF_BIT(BIND_ID));
    record->args =
        args_of(decoder, SPAN_FIELDS | used | (is_bound ? BIND_FIELDS : 0), is_end(record));
    spf_emit(decoder->sink, *record);
    if (is_bound || (fields & (SPF_BIT(ARROWS_IN) | SPF_BIT(ARROWS_OUT))))
        spf_chrome_emit_bound_flows(decoder, record->ts);
}

/* The track that the event names, or else its thread. */
static spf_key stack_of(spf_chrome_decoder *decoder)
{
    const spf_json_value *number = spf_chrome_field(decoder, SPF_FIELD_TRACK);
    spf_key track = number ? spf_chrome_declared_track(decoder, number) : 0;
    return track ? track : spf_chrome_thread(decoder);
}

static uint32_t stated_depth_plus_one(const spf_chrome_decoder *decoder)
{
    const spf_json_value *depth = spf_chrome_field(decoder, SPF_FIELD_DEPTH);
    bool is_stated = depth && depth->type == SPF_JSON_INTEGER && depth->magnitude < UINT32_MAX;
    return is_stated ? (uint32_t)depth->magnitude + 1 : 0;
}

static void emit_on_stack(spf_chrome_decoder *decoder, spf_record *record, spf_record_kind kind,
                          uint32_t used)
{
    if (!spf_sink_wants(decoder->sink, SPF_NEED_SPANS))
        return;
    record->kind = (uint8_t)kind;
    if (!record->subject)
        record->subject = stack_of(decoder);
    if (kind == SPF_RECORD_COMPLETE || kind == SPF_RECORD_INSTANT)
        record->other = stated_depth_plus_one(decoder);
    set_names(decoder, record);
    emit_span(decoder, record, used);
}

static void emit_complete(spf_chrome_decoder *decoder, spf_record *record, int start_remainder)
{
    const spf_json_value *written = spf_chrome_field(decoder, SPF_FIELD_DUR);
    spf_json_time length;
    /* Chrome leaves out the duration of what had not ended, and other tools make it -1. */
    if (!written ||
        (written->type == SPF_JSON_INTEGER && written->is_negative && written->magnitude == 1)) {
        emit_on_stack(decoder, record, SPF_RECORD_BEGIN, SPF_BIT(DUR));
        return;
    }
    if (!spf_json_time_of(written, decoder->dialect.time_scale, &length) || length.ns < 0 ||
        !spf_time_is_in_range(length.ns) || !spf_time_is_in_range(record->ts + length.ns)) {
        drop(decoder, "bad dur");
        return;
    }
    /* It is the end that is rounded, not the duration, so that spans which nest still do. */
    int excess = start_remainder + length.remainder;
    record->value = SPF_MAX(length.ns + (excess >= 500) - (excess < -500), 0);
    spf_sink_note_time(decoder->sink, record->ts + record->value);
    emit_on_stack(decoder, record, SPF_RECORD_COMPLETE, SPF_BIT(DUR));
}

static void emit_log(spf_chrome_decoder *decoder, int64_t ts, const spf_json_value *tag)
{
    if (!spf_sink_wants(decoder->sink, SPF_NEED_EVENTS))
        return;
    bool has_thread = !field_is(decoder, SPF_FIELD_INSTANT_SCOPE, 'g');
    spf_record record = {
        .ts = ts, .kind = SPF_RECORD_EVENT, .other = SPF_EVENT_LOG, .cpu = SPF_NO_CPU};
    record.subject = has_thread ? spf_chrome_thread(decoder) : 0;
    record.name = spf_chrome_name(decoder, tag);
    record.args = args_of(decoder, UINT32_MAX, false);
    spf_emit(decoder->sink, record);
}

static void emit_instant(spf_chrome_decoder *decoder, spf_record *record)
{
    const spf_json_value *tag = spf_chrome_field(decoder, SPF_FIELD_LOG);
    if (tag) {
        emit_log(decoder, record->ts, tag);
        return;
    }
    bool is_global = field_is(decoder, SPF_FIELD_INSTANT_SCOPE, 'g');
    if ((is_global || field_is(decoder, SPF_FIELD_INSTANT_SCOPE, 'p')) &&
        !spf_chrome_field(decoder, SPF_FIELD_TRACK))
        record->subject = spf_track_key(decoder->sink, is_global ? 0 : spf_chrome_process(decoder),
                                        spf_sink_name(decoder->sink, SPF_TEXT("Instants")));
    emit_on_stack(decoder, record, SPF_RECORD_INSTANT, SPF_BIT(INSTANT_SCOPE));
}

static bool may_be_recorded_range(const spf_chrome_decoder *decoder)
{
    const spf_json_value *name = spf_chrome_field(decoder, SPF_FIELD_NAME);
    return name && spf_chrome_field(decoder, SPF_FIELD_TRACK) &&
           spf_text_equals(name->text, SPF_TEXT(SPF_RANGE_TITLE));
}

static void emit_async(spf_chrome_decoder *decoder, spf_record *record, spf_record_kind kind,
                       bool is_old)
{
    spf_chrome_id id;
    if (!spf_chrome_id_of(decoder, &id)) {
        drop(decoder, "no id");
        return;
    }
    if (!spf_sink_wants(decoder->sink, SPF_NEED_SPANS) && !may_be_recorded_range(decoder))
        return;
    record->kind = (uint8_t)kind;
    set_names(decoder, record);
    spf_chrome_set_id(decoder, record, is_old ? SPF_IDS_OLD_ASYNC : SPF_IDS_ASYNC, &id);
    record->subject =
        spf_chrome_declared_track(decoder, spf_chrome_field(decoder, SPF_FIELD_TRACK));
    if (record->subject) {
        record->other = record->subject;
    } else {
        bool has_process = !id.is_global && spf_chrome_field(decoder, SPF_FIELD_PID);
        spf_key owner = has_process ? spf_chrome_process(decoder) : 0;
        record->subject = spf_track_key(decoder->sink, owner, record->name);
    }
    if (is_old && kind == SPF_RECORD_ASYNC_INSTANT) {
        spf_name step = spf_chrome_name(decoder, spf_event_arg(&decoder->parser, "step"));
        record->name = spf_chrome_join(decoder, record->name, step ? ":" : ":step", step);
    }
    /* An id is often an address or a request's number, so it is kept, unless we made it up. */
    bool keeps_id = !is_end(record) && !spf_chrome_field(decoder, SPF_FIELD_TRACK);
    emit_span(decoder, record, keeps_id ? 0 : ID_FIELDS);
}

static bool set_counter_value(spf_record *record, const spf_json_value *value)
{
    spf_json_value number = *value;
    if (value->type == SPF_JSON_STRING)
        spf_json_parse_integer(value->text, &number);
    record->flags = 0;
    if (number.type == SPF_JSON_INTEGER &&
        number.magnitude <= (uint64_t)INT64_MAX + number.is_negative)
        return spf_json_integer(&number, &record->value);
    double real;
    if (!spf_json_real(&number, &real))
        return false;
    record->flags = SPF_REAL;
    memcpy(&record->value, &real, sizeof real);
    return true;
}

/* Named as Perfetto names it. */
static spf_key counter_key(spf_chrome_decoder *decoder, spf_name series)
{
    spf_key track = spf_chrome_declared_track(decoder, spf_chrome_field(decoder, SPF_FIELD_TRACK));
    if (track)
        return track;
    spf_name name = spf_chrome_name(decoder, spf_chrome_field(decoder, SPF_FIELD_NAME));
    const spf_json_value *id = spf_chrome_field(decoder, SPF_FIELD_ID);
    if (id && id->type == SPF_JSON_STRING && id->text.length)
        name = spf_chrome_join(decoder, name, " id: ", spf_chrome_name(decoder, id));
    if (series)
        name = spf_chrome_join(decoder, name, " ", series);
    spf_key_spec counter = {
        .type = SPF_KEY_COUNTER, .owner = spf_chrome_process(decoder), .name = name};
    if (spf_sink_wants(decoder->sink, SPF_NEED_ARGS))
        counter.category = spf_chrome_name(decoder, spf_chrome_field(decoder, SPF_FIELD_CAT));
    return spf_sink_key(decoder->sink, counter);
}

static void emit_counter(spf_chrome_decoder *decoder, int64_t ts)
{
    const spf_members *args = &decoder->parser.event.args;
    if (args->count == 0)
        spf_chrome_report(decoder, &spf_json_counter_not_number, "no args");
    for (size_t i = 0; i < args->count; i++) {
        spf_record record = {.ts = ts, .kind = SPF_RECORD_COUNTER};
        if (!set_counter_value(&record, &args->items[i].value)) {
            spf_chrome_report(decoder, &spf_json_counter_not_number, "");
        } else if (spf_sink_wants(decoder->sink, SPF_NEED_COUNTERS)) {
            record.subject = counter_key(decoder, args->items[i].key);
            spf_emit(decoder->sink, record);
        }
    }
}

static void emit_raw(spf_chrome_decoder *decoder, int64_t ts)
{
    spf_sink *sink = decoder->sink;
    if (!spf_sink_wants(sink, SPF_NEED_EVENTS))
        return;
    const spf_members *members = &decoder->parser.event.members;
    for (size_t i = 0; spf_wants_event_fields(sink) && i < members->count; i++)
        if (!(PLACE_FIELDS >> members->items[i].field & 1))
            spf_json_add_arg(&decoder->parser.scanner, &sink->args, members->items[i].key,
                             &members->items[i].value);
    spf_record record = {
        .ts = ts, .kind = SPF_RECORD_EVENT, .other = SPF_EVENT_CHROME, .cpu = SPF_NO_CPU};
    record.args = spf_args_finish(&sink->args);
    record.subject = spf_chrome_thread(decoder);
    record.name = spf_chrome_name(decoder, spf_chrome_field(decoder, SPF_FIELD_NAME));
    spf_emit(sink, record);
}

static void emit_timed(spf_chrome_decoder *decoder, char phase, spf_json_time time)
{
    int64_t ts = time.ns;
    spf_record span = {.ts = ts, .stretch = decoder->position.stretch};
    switch (phase) {
    case 'X':
        emit_complete(decoder, &span, time.remainder);
        break;
    case 'B':
    case 'E':
        emit_on_stack(decoder, &span, phase == 'B' ? SPF_RECORD_BEGIN : SPF_RECORD_END, 0);
        break;
    case 'i':
    case 'I':
    case 'R':
        if (decoder->dialect.see_instant)
            decoder->dialect.see_instant(decoder, ts);
        emit_instant(decoder, &span);
        break;
    case 'b':
    case 'S':
        emit_async(decoder, &span, SPF_RECORD_ASYNC_BEGIN, phase == 'S');
        break;
    case 'e':
    case 'F':
        emit_async(decoder, &span, SPF_RECORD_ASYNC_END, phase == 'F');
        break;
    case 'n':
    case 'T':
    case 'p':
        /* Without an id, "T" is Perfetto's own event for a thread's state. */
        if (phase == 'n' || (decoder->parser.event.fields & (SPF_BIT(ID) | SPF_BIT(ID2))))
            emit_async(decoder, &span, SPF_RECORD_ASYNC_INSTANT, phase != 'n');
        else
            emit_raw(decoder, ts);
        break;
    case 'C':
        emit_counter(decoder, ts);
        break;
    case 's':
    case 't':
    case 'f':
        spf_chrome_emit_flow(decoder, ts, phase);
        break;
    case 'c':
        spf_chrome_note_clock_sync(decoder, ts);
        emit_raw(decoder, ts);
        break;
    default:
        emit_raw(decoder, ts);
    }
}

void spf_chrome_emit_event(spf_chrome_decoder *decoder)
{
    const spf_json_value *written = spf_chrome_field(decoder, SPF_FIELD_PH);
    if (!written || written->type != SPF_JSON_STRING || written->text.length == 0) {
        drop(decoder, "no ph");
        return;
    }
    char phase = spf_json_text(&decoder->parser.scanner, written).data[0];
    const spf_json_value *ts = spf_chrome_field(decoder, SPF_FIELD_TS);
    spf_json_time time;
    if (phase == 'M') {
        spf_chrome_emit_metadata(decoder);
    } else if (!ts && !strchr("XBEiIRbenSTpFCstf", phase)) {
        spf_chrome_attach_event(decoder);
    } else if (!ts || !spf_json_time_of(ts, decoder->dialect.time_scale, &time) ||
               __builtin_add_overflow(time.ns, decoder->position.time_shift, &time.ns) ||
               !spf_time_is_in_range(time.ns)) {
        drop(decoder, ts ? "bad ts" : "no ts");
        decoder->position.has_skipped_event |= phase == 'B' || phase == 'E';
    } else if (!spf_chrome_field(decoder, SPF_FIELD_SKIP)) {
        spf_sink_note_time(decoder->sink, time.ns);
        emit_timed(decoder, phase, time);
    }
}
