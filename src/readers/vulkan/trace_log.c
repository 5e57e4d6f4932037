/* The trace event log: Chrome's JSON, but in milliseconds. */
#include "base/number.h"
#include "readers/chrome/decoder.h"
#include "readers/json/values.h"
#include "readers/vulkan/events.h"

enum {
    MILLISECONDS = 6, /* as a power of ten nanoseconds */
};

static bool find_value(spf_text event, spf_text quoted_key, spf_text *value)
{
    const char *key = spf_text_find(event, quoted_key);
    if (!key)
        return false;
    *value = spf_trim_start(spf_text_between(key + quoted_key.length, spf_text_end(event)));
    bool has_colon = spf_take_prefix(value, SPF_TEXT(":"));
    *value = spf_trim_start(*value);
    return has_colon;
}

static bool is_args(spf_text before_brace)
{
    return spf_ends_with(before_brace, SPF_TEXT(" : "));
}

/* Console output above the log may have braces too, as may what is left of a damaged event. */
static const char *first_object(spf_text head)
{
    for (spf_text rest = head; spf_take_until(&rest, '{'), rest.length;)
        if (spf_starts_with(spf_trim_start(rest), SPF_TEXT("\"")) &&
            !is_args(spf_text_between(head.data, rest.data - 1)))
            return rest.data - 1;
    return NULL;
}

/*
 * A log that has been converted has the same names, in microseconds. Its events are inside a
 * document, or its Unix times are too large to be milliseconds.
 */
static bool starts_with_layer_event(spf_text head, int64_t *ts)
{
    const char *start = first_object(head);
    if (!start)
        return false;
    spf_text rest = spf_text_between(start + 1, spf_text_end(head));
    spf_text event = spf_take_until(&rest, '{');
    spf_text name;
    spf_text time;
    if (!find_value(event, SPF_TEXT("\"name\""), &name) ||
        !spf_take_prefix(&name, SPF_TEXT("\"")) || !find_value(event, SPF_TEXT("\"ts\""), &time) ||
        !spf_take_scaled(&time, MILLISECONDS, ts) || *ts >= SPF_TIME_LIMIT)
        return false;
    name = spf_take_until(&name, '"');
    bool is_in_layers_style = spf_starts_with(event, SPF_TEXT(" \"name\" : \""));
    return spf_ends_with(name, SPF_TEXT("_layer_init")) ||
           (is_in_layers_style && spf_vk_kind_named(name) != SPF_VK_KINDS);
}

/* It just outbids the Chrome reader, and so yields to whatever that does. */
static int probe(spf_text head)
{
    int64_t ts;
    int bid = starts_with_layer_event(head, &ts) ? spf_chrome_reader.probe(head) : SPF_BID_NONE;
    return bid == SPF_BID_NONE ? bid : bid + 1;
}

static void count_memory(spf_chrome_decoder *decoder, int64_t ts)
{
    const spf_json_value *name = spf_chrome_field(decoder, SPF_FIELD_NAME);
    if (!name || name->type != SPF_JSON_STRING)
        return;
    spf_vk_event event = {.kind = spf_vk_kind_named(name->text), .ts = ts};
    if (event.kind != SPF_VK_MEMORY && event.kind != SPF_VK_FINAL_MEMORY)
        return;
    const spf_vk_schema *schema = &spf_vk_schemas[event.kind];
    for (unsigned i = 0; i < schema->count; i++) {
        const spf_json_value *bytes =
            spf_event_arg(&decoder->parser, schema->attributes[i].key.data);
        if (!bytes || !spf_json_integer(bytes, &event.numbers[i]))
            return;
    }
    spf_vk_emitter emitter = {.sink = decoder->sink};
    spf_vk_emit(&emitter, &event, 0);
    spf_vk_emitter_free(&emitter);
}

static spf_status read_log(const spf_reading *reading, spf_error *error)
{
    int64_t ts;
    if (starts_with_layer_event(spf_input_peek(reading->input, SPF_PROBE_SIZE), &ts))
        SPF_TRY(spf_vk_declare_clock(reading, ts, error));
    return spf_read_chrome_json(reading, (spf_chrome_dialect){MILLISECONDS, count_memory}, error);
}

const spf_reader spf_vulkan_trace_reader = {
    .name = "vulkan-trace",
    .description = "The trace event log of the Vulkan performance layers",
    .probe = probe,
    .read = read_log,
};
