#include "readers/chrome/identity.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/number.h"
#include "readers/json/nested.h"
#include "readers/json/values.h"

/* Above any id that a kernel gives, and within the 31 bits that other tools can hold. */
#define FIRST_LABEL_NUMBER ((uint64_t)1 << 30)

static uint64_t hash_of(spf_text text)
{
    return XXH3_64bits(text.data, text.length);
}

/* A label starts from its hash, so that it has the same number in every file but for a clash. */
static uint64_t number_label(spf_chrome_decoder *decoder, spf_name label, spf_key_type type)
{
    spf_label_numbers *numbers = decoder->labels;
    uint64_t hash = hash_of(spf_sink_text(decoder->sink, label));
    while (spf_map_get(&numbers->taken, FIRST_LABEL_NUMBER + hash % FIRST_LABEL_NUMBER, type))
        hash++;
    uint64_t number = FIRST_LABEL_NUMBER + hash % FIRST_LABEL_NUMBER;
    if (!spf_map_set(&numbers->taken, number, type, 1) ||
        !spf_map_set(&numbers->by_label, label, type, number))
        spf_sink_fail_memory(decoder->sink);
    if (type == SPF_KEY_PROCESS) {
        spf_key named = spf_process_key(decoder->sink, (int64_t)number, label, SPF_RANK_TREE);
        spf_emit_mention(decoder->sink, SPF_TIMELESS, named);
    }
    return number;
}

static int64_t label_number(spf_chrome_decoder *decoder, spf_name label, spf_key_type type)
{
    uint64_t number = spf_map_get(&decoder->known_labels, label, type);
    if (number)
        return (int64_t)number;
    pthread_mutex_lock(&decoder->labels->lock);
    number = spf_map_get(&decoder->labels->by_label, label, type);
    /* Which of two labels that clash keeps its number must not depend on timing. */
    if (!number && decoder->is_in_order)
        number = number_label(decoder, label, type);
    pthread_mutex_unlock(&decoder->labels->lock);
    if (!number)
        decoder->needs_order = true;
    else if (!spf_map_set(&decoder->known_labels, label, type, number))
        spf_sink_fail_memory(decoder->sink);
    return (int64_t)number;
}

typedef struct task_id {
    int64_t number;
    spf_name label;
} task_id;

static __attribute__((noinline)) task_id unusual_id(spf_chrome_decoder *decoder,
                                                    const spf_json_value *value, spf_key_type type,
                                                    int64_t absent)
{
    task_id id = {0};
    if (spf_json_integer(value, &id.number) && id.number != SPF_NO_ID)
        return id;
    id.label = spf_chrome_name(decoder, value);
    id.number = id.label ? label_number(decoder, id.label, type) : absent;
    return id;
}

static inline task_id id_in(spf_chrome_decoder *decoder, spf_event_field field, spf_key_type type,
                            int64_t absent)
{
    const spf_json_value *value = spf_chrome_field(decoder, field);
    if (!value)
        return (task_id){.number = absent};
    if (value->type == SPF_JSON_INTEGER && !value->is_negative && value->magnitude <= INT64_MAX)
        return (task_id){.number = (int64_t)value->magnitude};
    return unusual_id(decoder, value, type, absent);
}

/* Our writer gives the true id where it had to show another. Null means that there is none. */
static inline void take_true_id(const spf_chrome_event *event, spf_event_field field, task_id *id)
{
    if (!(event->written >> field & 1))
        return;
    const spf_json_value *value = spf_event_field_of(event, field);
    if (!value || !spf_json_integer(value, &id->number))
        id->number = SPF_NO_ID;
}

static inline void find_ids(spf_chrome_decoder *decoder, task_id *pid, task_id *tid)
{
    *pid = id_in(decoder, SPF_FIELD_PID, SPF_KEY_PROCESS, 0);
    *tid = id_in(decoder, SPF_FIELD_TID, SPF_KEY_THREAD, pid->number);
    take_true_id(&decoder->parser.event, SPF_FIELD_TRUE_PID, pid);
    take_true_id(&decoder->parser.event, SPF_FIELD_TRUE_TID, tid);
}

spf_key_spec spf_chrome_process_spec(spf_chrome_decoder *decoder)
{
    task_id pid;
    task_id tid;
    find_ids(decoder, &pid, &tid);
    return (spf_key_spec){.type = SPF_KEY_PROCESS, .pid = pid.number};
}

static spf_key_spec thread_spec(task_id pid, task_id tid)
{
    return (spf_key_spec){.type = SPF_KEY_THREAD,
                          .pid = pid.number,
                          .id = tid.number,
                          .name = tid.label,
                          .rank = tid.label ? SPF_RANK_TREE : 0};
}

spf_key_spec spf_chrome_thread_spec(spf_chrome_decoder *decoder)
{
    task_id pid;
    task_id tid;
    find_ids(decoder, &pid, &tid);
    return thread_spec(pid, tid);
}

spf_key spf_chrome_process(spf_chrome_decoder *decoder)
{
    spf_key_spec spec = spf_chrome_process_spec(decoder);
    return spec.pid == SPF_NO_ID ? 0 : spf_sink_key(decoder->sink, spec);
}

spf_key spf_chrome_thread(spf_chrome_decoder *decoder)
{
    task_id pid;
    task_id tid;
    find_ids(decoder, &pid, &tid);
    uint64_t hash = ((uint64_t)pid.number * 31 + (uint64_t)tid.number) * 0x9E3779B97F4A7C15;
    spf_known_thread *known = &decoder->threads[(hash >> 56) % SPF_COUNT(decoder->threads)];
    if (!known->key || known->pid != pid.number || known->tid != tid.number ||
        known->name != tid.label)
        *known = (spf_known_thread){pid.number, tid.number, tid.label,
                                    spf_sink_key(decoder->sink, thread_spec(pid, tid))};
    return known->key;
}

spf_key spf_chrome_declared_track(spf_chrome_decoder *decoder, const spf_json_value *number)
{
    spf_key_spec spec = {.type = SPF_KEY_ALIAS, .pid = SPF_NO_ID};
    return number && spf_json_integer(number, &spec.id) ? spf_sink_key(decoder->sink, spec) : 0;
}

bool spf_chrome_id_of(spf_chrome_decoder *decoder, spf_chrome_id *id)
{
    const spf_json_value *plain = spf_chrome_field(decoder, SPF_FIELD_ID);
    const spf_json_value *scoped = spf_chrome_field(decoder, SPF_FIELD_ID2);
    *id = (spf_chrome_id){0};
    if (plain)
        id->value = *plain;
    if (plain || !scoped || !spf_json_is_object(scoped))
        return plain != NULL;
    spf_text inside = spf_json_inside(scoped);
    spf_json_value key;
    spf_json_value value;
    while (!id->is_global && spf_json_take_part(&decoder->parser.scanner, &inside, &key) &&
           spf_json_take_part(&decoder->parser.scanner, &inside, &value)) {
        bool is_global = spf_text_equals(key.text, SPF_TEXT("global"));
        if (is_global || spf_text_equals(key.text, SPF_TEXT("local")))
            *id = (spf_chrome_id){value, !is_global, is_global};
    }
    return id->value.type != SPF_JSON_NULL;
}

/* As Perfetto has it, the string id of a flow is hexadecimal, and any other is compared as text. */
static bool read_number(const spf_json_value *value, spf_id_family family, int64_t *number)
{
    if (value->type != SPF_JSON_STRING)
        return spf_json_integer(value, number);
    spf_text text = value->text;
    uint64_t natural;
    if (family < SPF_IDS_FLOW || !spf_take_hex(&text, &natural) || text.length)
        return false;
    *number = (int64_t)natural;
    return true;
}

void spf_chrome_set_id(spf_chrome_decoder *decoder, spf_record *record, spf_id_family family,
                       const spf_chrome_id *id)
{
    bool is_number = read_number(&id->value, family, &record->value);
    if (!is_number)
        record->value = (int64_t)hash_of(spf_json_text(&decoder->parser.scanner, &id->value));
    spf_key_spec scope = {
        .type = SPF_KEY_TRACK,
        .pid = id->is_local ? spf_chrome_process_spec(decoder).pid : SPF_NO_ID,
        .order = (int32_t)family * 2 + is_number,
    };
    if (family <= SPF_IDS_FLOW) {
        scope.name = family == SPF_IDS_ASYNC ? 0 : record->name;
        scope.extra = record->category;
        scope.id = spf_chrome_name(decoder, spf_chrome_field(decoder, SPF_FIELD_ID_SCOPE));
    }
    record->other = spf_sink_key(decoder->sink, scope);
}
