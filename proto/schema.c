#include "proto/schema.h"

#define DEFINE_FIELDS(name, number, message) \
    static const spf_schema_field fields_of_##name[] = {PB_##message##_FIELDS(SPF_SCHEMA_FIELD)};
PB_FTRACE_EVENT_MESSAGES(DEFINE_FIELDS)

typedef struct named_number {
    char name[62];
    uint16_t number;
} named_number;

#define TYPED_NAME(name, number, message) {#name, number},
#define OPAQUE_NAME(name, number) {#name, number},
static const named_number event_names[] = {PB_FTRACE_EVENT_MESSAGES(TYPED_NAME)
                                               PB_OPAQUE_EVENT_VALUES(OPAQUE_NAME)};

#define FIELDS_CASE(event, id, message)                    \
    case id:                                               \
        schema.fields = fields_of_##event;                 \
        schema.field_count = SPF_COUNT(fields_of_##event); \
        break;

static spf_schema schema_of(const named_number *event)
{
    spf_schema schema = {.name = event->name, .number = event->number};
    switch (event->number) {
        PB_FTRACE_EVENT_MESSAGES(FIELDS_CASE)
    default:
        break;
    }
    return schema;
}

spf_schema spf_ftrace_schema(uint32_t number)
{
    for (size_t i = 0; i < SPF_COUNT(event_names); i++)
        if (event_names[i].number == number)
            return schema_of(&event_names[i]);
    return (spf_schema){0};
}

spf_schema spf_ftrace_schema_named(spf_text name)
{
    for (size_t i = 0; i < SPF_COUNT(event_names); i++)
        if (spf_text_equals(spf_text_of(event_names[i].name), name))
            return schema_of(&event_names[i]);
    return (spf_schema){0};
}

const spf_schema_field *spf_schema_field_at(const spf_schema *schema, uint32_t number)
{
    for (size_t i = 0; i < schema->field_count; i++)
        if (schema->fields[i].number == number)
            return &schema->fields[i];
    return NULL;
}

const char *spf_packet_field_name(uint32_t number)
{
    static const spf_schema_field fields[] = {PB_TRACE_PACKET_FIELDS(SPF_SCHEMA_FIELD)};
    spf_schema packet = {.fields = fields, .field_count = SPF_COUNT(fields)};
    const spf_schema_field *field = spf_schema_field_at(&packet, number);
    return field ? field->name : NULL;
}
