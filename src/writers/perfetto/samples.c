/*
 * V8's sampled profiles, which are Chrome events of one phase. Perfetto finds the samples only in
 * an annotation called "data", and takes their profile from the event's id, their thread from the
 * sequence's, and their times from the monotonic clock. A sequence cannot forget its thread, so
 * they come last in a block.
 */
#include "base/number.h"
#include "model/chrome_keys.h"
#include "writers/perfetto/parts.h"

/* Whether it is one JSON object, and not several members. */
static bool is_one_object(spf_text json)
{
    size_t depth = 0;
    bool is_in_string = false;
    for (size_t i = 0; i < json.length && (i ? depth > 0 : json.data[0] == '{'); i++) {
        char c = json.data[i];
        is_in_string ^= c == '"';
        if (is_in_string)
            i += c == '\\';
        else if (c == '{')
            depth++;
        else if (c == '}' && --depth == 0)
            return i + 1 == json.length;
    }
    return false;
}

typedef struct profile_part {
    uint64_t id;
    spf_arg args;
    spf_text data;
} profile_part;

static bool take_apart(const spf_pf_plan *plan, const spf_event *event, profile_part *part)
{
    const spf_pool *strings = plan->trace->strings;
    spf_arg arg;
    if (event->domain != SPF_EVENT_CHROME || !event->thread ||
        !spf_args_find(event->args, strings, plan->words.phase, &arg) ||
        arg.type != SPF_ARG_STRING || !spf_text_equals(arg.text, SPF_TEXT("P")) ||
        !spf_args_find(event->args, strings, plan->words.args, &part->args) ||
        part->args.type != SPF_ARG_JSON ||
        !spf_args_find(event->args, strings, plan->words.id, &arg))
        return false;
    part->id = arg.natural;
    if (arg.type == SPF_ARG_STRING) {
        spf_take_prefix(&arg.text, SPF_TEXT("0x"));
        if (!spf_take_hex(&arg.text, &part->id))
            return false;
    }
    part->data = part->args.text;
    part->data.length--;
    return spf_take_prefix(&part->data, SPF_TEXT(SPF_PROFILE_DATA_START)) &&
           is_one_object(part->data);
}

bool spf_pf_is_profile_part(const spf_pf_plan *plan, const spf_event *event)
{
    return take_apart(plan, event, &(profile_part){0});
}

static void set_thread(spf_pf_block *block, uint32_t thread)
{
    spf_buffer *out = &block->packets;
    size_t packet = spf_pb_open_packet(out);
    size_t descriptor = spf_pb_open(out, PB_TRACE_PACKET_THREAD_DESCRIPTOR);
    spf_pb_int(out, PB_THREAD_DESCRIPTOR_PID, block->plan->ids.threads[thread].pid);
    spf_pb_int(out, PB_THREAD_DESCRIPTOR_TID, block->plan->ids.threads[thread].tid);
    spf_pb_close(out, descriptor);
    spf_pb_close(out, packet);
}

static void add_data(spf_pf_block *block, spf_text data)
{
    spf_buffer *out = &block->packets;
    size_t annotation = spf_pb_open(out, PB_TRACK_EVENT_DEBUG_ANNOTATIONS);
    spf_pb_uint(out, PB_DEBUG_ANNOTATION_NAME_IID,
                spf_pf_intern_text(block, SPF_PF_ARG_NAMES, SPF_TEXT(SPF_PROFILE_DATA_KEY)));
    spf_pb_text(out, PB_DEBUG_ANNOTATION_LEGACY_JSON_VALUE, data);
    spf_pb_close(out, annotation);
}

static void add_part(spf_pf_block *block, const spf_event *event, const profile_part *part,
                     bool shows_samples)
{
    const spf_pf_plan *plan = block->plan;
    spf_buffer *out = &block->packets;
    size_t packet = spf_pb_open_packet(out);
    spf_pb_uint(out, PB_TRACE_PACKET_TIMESTAMP, spf_pf_time(plan, event->ts));
    spf_pb_uint(out, PB_TRACE_PACKET_TIMESTAMP_CLOCK_ID, plan->trace_clock);
    size_t fields = spf_pb_open(out, PB_TRACE_PACKET_TRACK_EVENT);
    spf_pb_uint(out, PB_TRACK_EVENT_TRACK_UUID, spf_pf_thread_uuid(plan->trace, event->thread));
    if (event->name)
        spf_pb_uint(out, PB_TRACK_EVENT_NAME_IID, spf_pf_intern(block, SPF_PF_NAMES, event->name));
    size_t legacy = spf_pb_open(out, PB_TRACK_EVENT_LEGACY_EVENT);
    spf_pb_uint(out, PB_LEGACY_EVENT_PHASE, 'P');
    spf_pb_uint(out, PB_LEGACY_EVENT_UNSCOPED_ID, part->id);
    spf_pb_close(out, legacy);
    spf_args rest = event->args;
    for (spf_arg arg; spf_args_next(&rest, plan->trace->strings, &arg);) {
        if (shows_samples && arg.text.data == part->args.text.data && arg.key == part->args.key)
            add_data(block, part->data);
        else if (arg.key != plan->words.phase)
            spf_pf_add_annotation(block, &arg);
    }
    spf_pb_close(out, fields);
    spf_pb_close(out, packet);
}

void spf_pf_add_profiles(spf_pf_block *block)
{
    const spf_pf_plan *plan = block->plan;
    uint32_t thread = 0;
    bool shows_samples = false;
    for (size_t row = block->stretch.events.first; row < block->stretch.events.end; row++) {
        const spf_event *event = SPF_ROW(const spf_event, &plan->trace->events, row);
        profile_part part;
        if (!take_apart(plan, event, &part))
            continue;
        if (!thread)
            shows_samples = spf_pf_can_time_samples(plan);
        if (event->thread != thread)
            set_thread(block, thread = event->thread);
        add_part(block, event, &part, shows_samples);
    }
}
