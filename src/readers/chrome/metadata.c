#include "readers/chrome/metadata.h"

#include "model/chrome_keys.h"
#include "readers/chrome/identity.h"
#include "readers/json/nested.h"
#include "readers/json/values.h"

static void attach_key(spf_chrome_decoder *decoder, spf_name key, const spf_json_value *value)
{
    spf_sink *sink = decoder->sink;
    if (!spf_sink_wants(sink, SPF_NEED_ATTACHMENTS))
        return;
    spf_json_add_arg(&decoder->parser.scanner, &sink->args, key, value);
    spf_sink_attach(sink, SPF_ATTACHED_CHROME_KEYS, spf_args_finish(&sink->args));
}

void spf_chrome_attach_event(spf_chrome_decoder *decoder)
{
    attach_key(decoder, spf_sink_name(decoder->sink, SPF_TEXT(SPF_TIMELESS_EVENT_KEY)),
               &(spf_json_value){.text = decoder->parser.event.text, .type = SPF_JSON_NESTED});
}

static spf_name name_arg(spf_chrome_decoder *decoder, const char *key)
{
    return spf_chrome_name(decoder, spf_event_arg(&decoder->parser, key));
}

/* `absent` if it is no number. */
static int32_t number_arg(spf_chrome_decoder *decoder, const char *key, int32_t absent)
{
    const spf_json_value *value = spf_event_arg(&decoder->parser, key);
    double real;
    if (!value || !spf_json_real(value, &real) || __builtin_isnan(real))
        return absent;
    return (int32_t)SPF_MAX(SPF_MIN(real, (double)INT32_MAX), (double)INT32_MIN);
}

static spf_key owner_of_track(spf_chrome_decoder *decoder)
{
    const spf_json_value *owner = spf_event_arg(&decoder->parser, "owner");
    if (owner && spf_text_equals(owner->text, SPF_TEXT("process")))
        return spf_chrome_process(decoder);
    if (owner && spf_text_equals(owner->text, SPF_TEXT("thread")))
        return spf_chrome_thread(decoder);
    return spf_chrome_declared_track(decoder, owner);
}

/* Our own writer declares the tracks that Chrome's format has no way to tell apart. */
static bool declare_track(spf_chrome_decoder *decoder)
{
    const spf_json_value *number = spf_event_arg(&decoder->parser, "id");
    spf_key_spec spec = {.pid = SPF_NO_ID};
    if (!number || !spf_json_integer(number, &spec.id))
        return false;
    const spf_json_value *is_counter = spf_event_arg(&decoder->parser, "counter");
    int32_t cpu = number_arg(decoder, "cpu", -1);
    int32_t role = number_arg(decoder, "role", SPF_ROLE_PLAIN);
    spf_name label = name_arg(decoder, "label");
    spec.type = is_counter && spf_json_is_true(is_counter) ? SPF_KEY_COUNTER : SPF_KEY_TRACK;
    spec.owner = owner_of_track(decoder);
    spec.name = label ? label : name_arg(decoder, "name");
    spec.extra = name_arg(decoder, "unit");
    spec.order = number_arg(decoder, "order", 0);
    spec.role = role >= 0 && role <= SPF_ROLE_ACTUAL_FRAMES ? (uint32_t)role : SPF_ROLE_PLAIN;
    if (cpu >= 0 && cpu < SPF_MAX_CPUS) {
        spec.cpu_plus_one = (uint16_t)(cpu + 1);
        spf_sink_note_cpu(decoder->sink, (unsigned)cpu);
    }
    spf_sink_alias(decoder->sink, spf_chrome_declared_track(decoder, number),
                   spf_sink_key(decoder->sink, spec));
    return true;
}

/* Our own writer also says which id each of its stand-ins is for. */
static bool declare_id(spf_chrome_decoder *decoder)
{
    const spf_json_value *written = spf_event_arg(&decoder->parser, "stand_in");
    const spf_json_value *meant = spf_event_arg(&decoder->parser, "id");
    int64_t stand_in;
    int64_t id;
    if (!written || !meant || !spf_json_integer(written, &stand_in) ||
        !spf_json_integer(meant, &id))
        return false;
    spf_sink_true_id(decoder->sink, stand_in, id);
    return true;
}

/* False if the event says nothing that a process or a thread has a place for. */
static bool describe_task(spf_chrome_decoder *decoder, spf_text what)
{
    bool is_process = spf_take_prefix(&what, SPF_TEXT("process_"));
    if (!is_process && !spf_take_prefix(&what, SPF_TEXT("thread_")))
        return false;
    bool is_name = spf_text_equals(what, SPF_TEXT("name"));
    bool is_order = spf_text_equals(what, SPF_TEXT("sort_index"));
    if (!is_name && !is_order && !(is_process && spf_text_equals(what, SPF_TEXT("labels"))))
        return false;
    spf_key_spec spec =
        is_process ? spf_chrome_process_spec(decoder) : spf_chrome_thread_spec(decoder);
    if (is_name) {
        spec.name = name_arg(decoder, "name");
        spec.rank = SPF_RANK_DECLARED;
    } else if (is_order) {
        spec.order = number_arg(decoder, "sort_index", 0);
    } else {
        spec.extra = name_arg(decoder, "labels");
    }
    spf_emit_mention(decoder->sink, SPF_TIMELESS, spf_sink_key(decoder->sink, spec));
    return true;
}

void spf_chrome_emit_metadata(spf_chrome_decoder *decoder)
{
    spf_name name = spf_chrome_name(decoder, spf_chrome_field(decoder, SPF_FIELD_NAME));
    spf_text what = spf_sink_text(decoder->sink, name);
    bool is_understood = spf_text_equals(what, SPF_TEXT("spf_track")) ? declare_track(decoder)
                         : spf_text_equals(what, SPF_TEXT("spf_id"))  ? declare_id(decoder)
                                                                     : describe_task(decoder, what);
    if (!is_understood)
        spf_chrome_attach_event(decoder);
}

static bool read_time(const spf_json_value *value, int scale, int64_t *ns)
{
    spf_json_time time;
    if (!value || !spf_json_time_of(value, scale, &time) || !spf_time_is_in_range(time.ns))
        return false;
    *ns = time.ns;
    return true;
}

void spf_chrome_note_clock_sync(spf_chrome_decoder *decoder, int64_t ts)
{
    spf_clock_reading reading = {SPF_CLOCK_SYNC_MARK, name_arg(decoder, "sync_id"), ts, 0};
    /* The side that asked for the mark knows only that it fell between asking and the answer. */
    int64_t asked;
    if (read_time(spf_event_arg(&decoder->parser, "issue_ts"), decoder->dialect.time_scale, &asked))
        reading.ts = asked + (ts - asked) / 2;
    if (reading.mark)
        spf_sink_clock(decoder->sink, reading);
}

static void attach_metadata(spf_chrome_decoder *decoder, const spf_json_value *object)
{
    spf_sink *sink = decoder->sink;
    spf_json_scanner *scanner = &decoder->parser.scanner;
    if (!spf_sink_wants(sink, SPF_NEED_ATTACHMENTS))
        return;
    spf_text inside = spf_json_inside(object);
    spf_json_value key;
    spf_json_value value;
    while (spf_json_take_part(scanner, &inside, &key) &&
           spf_json_take_part(scanner, &inside, &value))
        spf_json_add_arg(scanner, &sink->args, spf_json_name(scanner, &key), &value);
    spf_args members = spf_args_finish(&sink->args);
    if (members)
        spf_sink_attach(sink, SPF_ATTACHED_METADATA, members);
}

/* PyTorch and clang count from a moment that they give in Unix time. */
static void note_origin(spf_chrome_decoder *decoder, spf_text key, const spf_json_value *value)
{
    spf_clock_reading reading = {.clock = SPF_CLOCK_REALTIME};
    if ((spf_text_equals(key, SPF_TEXT("baseTimeNanoseconds")) &&
         read_time(value, 0, &reading.value)) ||
        (spf_text_equals(key, SPF_TEXT("beginningOfTime")) && read_time(value, 3, &reading.value)))
        spf_sink_clock(decoder->sink, reading);
}

void spf_chrome_take_member(spf_chrome_decoder *decoder, spf_name key, const spf_json_value *value)
{
    spf_text text = spf_sink_text(decoder->sink, key);
    if (spf_text_equals(text, SPF_TEXT("spf_time_shift_ns")) &&
        read_time(value, 0, &decoder->position.time_shift))
        return;
    note_origin(decoder, text, value);
    if (spf_text_equals(text, SPF_TEXT("metadata")) && spf_json_is_object(value))
        attach_metadata(decoder, value);
    else
        attach_key(decoder, key, value);
}
