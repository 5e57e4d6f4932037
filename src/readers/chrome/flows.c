#include "readers/chrome/flows.h"

#include "model/chrome_keys.h"
#include "readers/chrome/identity.h"
#include "readers/json/nested.h"
#include "readers/json/values.h"

/* Several finishes may follow one start, as when a message has several receivers. */
static uint8_t direction(bool is_in, bool is_out)
{
    return (uint8_t)((is_in ? SPF_FLOW_IN : 0) | (is_out ? SPF_FLOW_OUT : SPF_FLOW_FANS_OUT));
}

/* Our writer gives each arrow a new id, so the first id travels among the args. */
static spf_args flow_args(spf_chrome_decoder *decoder, const spf_chrome_id *id, bool goes_on)
{
    const spf_members *members = &decoder->parser.event.args;
    spf_json_scanner *scanner = &decoder->parser.scanner;
    spf_args_builder *args = &decoder->sink->args;
    if (goes_on && !(members->count && spf_event_arg(&decoder->parser, SPF_EVENT_KEY_MARK "id")))
        spf_json_add_arg(scanner, args,
                         spf_sink_name(decoder->sink, SPF_TEXT(SPF_EVENT_KEY_MARK "id")),
                         &id->value);
    for (size_t i = 0; i < members->count; i++)
        spf_json_add_arg(scanner, args, members->items[i].key, &members->items[i].value);
    return spf_args_finish(args);
}

void spf_chrome_emit_flow(spf_chrome_decoder *decoder, int64_t ts, char phase)
{
    spf_chrome_id id;
    if (!spf_chrome_id_of(decoder, &id)) {
        spf_chrome_report(decoder, &spf_json_event_unusable, "no id");
        return;
    }
    if (decoder->parser.event.args.count >
        (spf_event_arg(&decoder->parser, SPF_EVENT_KEY_MARK "id") != NULL))
        spf_chrome_report(decoder, &spf_json_flow_args_dropped, "");
    if (!spf_sink_wants(decoder->sink, SPF_NEED_FLOWS))
        return;
    const spf_json_value *point = spf_chrome_field(decoder, SPF_FIELD_BINDING_POINT);
    bool binds_next = phase == 'f' && !(point && spf_text_equals(point->text, SPF_TEXT("e")));
    spf_record record = {.ts = ts, .kind = SPF_RECORD_FLOW, .subject = spf_chrome_thread(decoder)};
    record.flags =
        direction(phase != 's', phase != 'f') | (binds_next ? SPF_BIND_NEXT : SPF_BIND_ENCLOSING);
    record.name = spf_chrome_name(decoder, spf_chrome_field(decoder, SPF_FIELD_NAME));
    record.category = spf_chrome_name(decoder, spf_chrome_field(decoder, SPF_FIELD_CAT));
    spf_chrome_set_id(decoder, &record, SPF_IDS_FLOW, &id);
    if (spf_sink_wants(decoder->sink, SPF_NEED_ARGS))
        record.args = flow_args(decoder, &id, phase != 'f');
    spf_emit(decoder->sink, record);
}

static bool is_set(const spf_chrome_decoder *decoder, spf_event_field field)
{
    const spf_json_value *value = spf_chrome_field(decoder, field);
    return value && spf_json_is_true(value);
}

static void emit_bind_id(spf_chrome_decoder *decoder, int64_t ts)
{
    const spf_json_value *id = spf_chrome_field(decoder, SPF_FIELD_BIND_ID);
    bool is_in = is_set(decoder, SPF_FIELD_FLOW_IN);
    bool is_out = is_set(decoder, SPF_FIELD_FLOW_OUT);
    if (!id || !(is_in || is_out))
        return;
    spf_record record = {.ts = ts, .kind = SPF_RECORD_FLOW, .flags = direction(is_in, is_out)};
    spf_chrome_set_id(decoder, &record, SPF_IDS_BOUND_FLOW, &(spf_chrome_id){.value = *id});
    spf_emit(decoder->sink, record);
}

static spf_args listed_args(spf_chrome_decoder *decoder, const spf_json_value *object)
{
    spf_json_scanner *scanner = &decoder->parser.scanner;
    spf_text inside = spf_json_inside(object);
    for (spf_json_value key, value; spf_json_take_part(scanner, &inside, &key) &&
                                    spf_json_take_part(scanner, &inside, &value);)
        spf_json_add_arg(scanner, &decoder->sink->args, spf_chrome_name(decoder, &key), &value);
    return spf_args_finish(&decoder->sink->args);
}

/* Our own writer's list of ids, or of [id, name, category] and perhaps args. */
static void emit_arrows(spf_chrome_decoder *decoder, int64_t ts, spf_event_field field,
                        uint8_t flags)
{
    spf_json_scanner *scanner = &decoder->parser.scanner;
    const spf_json_value *list = spf_chrome_field(decoder, field);
    if (!list || list->type != SPF_JSON_NESTED)
        return;
    spf_text inside = spf_json_inside(list);
    for (spf_chrome_id id = {0}; spf_json_take_part(scanner, &inside, &id.value);) {
        spf_record record = {.ts = ts, .kind = SPF_RECORD_FLOW, .flags = flags};
        if (id.value.type == SPF_JSON_NESTED) {
            spf_text parts = spf_json_inside(&id.value);
            spf_json_value part;
            if (!spf_json_take_part(scanner, &parts, &id.value))
                continue;
            if (spf_json_take_part(scanner, &parts, &part))
                record.name = spf_chrome_name(decoder, &part);
            if (spf_json_take_part(scanner, &parts, &part))
                record.category = spf_chrome_name(decoder, &part);
            if (spf_json_take_part(scanner, &parts, &part) && spf_json_is_object(&part) &&
                spf_sink_wants(decoder->sink, SPF_NEED_ARGS))
                record.args = listed_args(decoder, &part);
        }
        spf_chrome_set_id(decoder, &record, SPF_IDS_ARROW, &id);
        spf_emit(decoder->sink, record);
    }
}

void spf_chrome_emit_bound_flows(spf_chrome_decoder *decoder, int64_t ts)
{
    if (!spf_sink_wants(decoder->sink, SPF_NEED_FLOWS))
        return;
    emit_bind_id(decoder, ts);
    emit_arrows(decoder, ts, SPF_FIELD_ARROWS_OUT, SPF_FLOW_OUT | SPF_FLOW_PAIR);
    emit_arrows(decoder, ts, SPF_FIELD_ARROWS_IN, SPF_FLOW_IN | SPF_FLOW_PAIR);
}
