/* Typed fields of track events, decoded by the schemas that proto/ or the capture gives. */
#include "readers/perfetto/annotations.h"
#include "readers/perfetto/scan.h"
#include "readers/perfetto/stream.h"

static uint64_t member_id(spf_name type, uint64_t number)
{
    return (uint64_t)type << 32 | (uint32_t)number;
}

static void learn(spf_scan *scan, uint32_t kind, uint64_t id, spf_name value)
{
    spf_worker_check(scan->job.worker, spf_interned_add(spf_scan_store(scan), scan->schemas, kind,
                                                        id, value, scan->retired));
}

static void learn_builtin(spf_scan *scan, const char *type, const spf_schema_field *fields,
                          size_t count)
{
    spf_name name = spf_worker_name(scan->job.worker, type);
    for (size_t i = 0; i < count; i++) {
        uint64_t id = member_id(name, fields[i].number);
        learn(scan, SPF_INTERNED_FIELD_NAME, id, spf_worker_name(scan->job.worker, fields[i].name));
        learn(scan, SPF_INTERNED_FIELD_TYPE, id,
              fields[i].type | (fields[i].is_repeated ? SPF_REPEATED : 0U));
    }
}

static void learn_link(spf_scan *scan, const char *type, uint32_t number, const char *field_type)
{
    spf_worker *worker = scan->job.worker;
    learn(scan, SPF_INTERNED_FIELD_TYPE_NAME, member_id(spf_worker_name(worker, type), number),
          spf_worker_name(worker, field_type));
}

#define FIELDS_OF(field, number, message) \
    static const spf_schema_field field##_fields[] = {PB_##message##_FIELDS(SPF_SCHEMA_FIELD)};
PB_CHROME_ARGS_MESSAGES(FIELDS_OF)
PB_CHROME_LATENCY_INFO_MESSAGES(FIELDS_OF)
FIELDS_OF(chrome_args, 0, CHROME_ARGS)

#define LEARN_MESSAGE(field, number, message)  \
    learn_link(scan, owner, number, #message); \
    learn_builtin(scan, #message, field##_fields, SPF_COUNT(field##_fields));

void spf_learn_builtin_schemas(spf_scan *scan)
{
    const char *owner = SPF_TRACK_EVENT_TYPE;
    learn_builtin(scan, owner, chrome_args_fields, SPF_COUNT(chrome_args_fields));
    PB_CHROME_ARGS_MESSAGES(LEARN_MESSAGE)
    owner = "CHROME_LATENCY_INFO";
    PB_CHROME_LATENCY_INFO_MESSAGES(LEARN_MESSAGE)
}

static spf_name find_name(spf_scan *scan, spf_text message, uint32_t number)
{
    return spf_sink_name(scan->job.worker->sink, spf_find_bytes(message, number));
}

static void learn_field(spf_scan *scan, spf_name owner, spf_text field)
{
    uint64_t id = member_id(owner, spf_find_number(field, PB_FIELD_SCHEMA_NUMBER));
    bool is_repeated = spf_find_number(field, PB_FIELD_SCHEMA_LABEL) == PB_LABEL_REPEATED;
    learn(scan, SPF_INTERNED_FIELD_NAME, id, find_name(scan, field, PB_FIELD_SCHEMA_NAME));
    learn(scan, SPF_INTERNED_FIELD_TYPE_NAME, id,
          find_name(scan, field, PB_FIELD_SCHEMA_TYPE_NAME));
    learn(scan, SPF_INTERNED_FIELD_TYPE, id,
          (uint8_t)spf_find_number(field, PB_FIELD_SCHEMA_TYPE) |
              (is_repeated ? SPF_REPEATED : 0U));
}

static spf_name qualified(spf_scan *scan, spf_name scope, spf_text name)
{
    spf_worker *worker = scan->job.worker;
    /* The limit keeps deep nesting from making ever longer names. */
    int scope_length = (int)SPF_MIN(spf_worker_text(worker, scope).length, 1024);
    return name.length ? spf_worker_format(worker, "%.*s.%.*s", scope_length,
                                           spf_worker_text(worker, scope).data, SPF_TEXT_ARGS(name))
                       : scope;
}

static void learn_enum(spf_scan *scan, spf_name scope, spf_text bytes)
{
    spf_name name = qualified(scan, scope, spf_find_bytes(bytes, PB_ENUM_SCHEMA_NAME));
    spf_fields fields = spf_fields_of(bytes);
    spf_field field;
    while (spf_seek_field(&fields, SPF_BYTES_TAG(PB_ENUM_SCHEMA_VALUE), &field)) {
        spf_text value = spf_field_text(&field);
        learn(scan, SPF_INTERNED_ENUM_VALUE,
              member_id(name, spf_find_number(value, PB_ENUM_VALUE_SCHEMA_NUMBER)),
              find_name(scan, value, PB_ENUM_VALUE_SCHEMA_NAME));
    }
}

/* Files and messages hold the same things, under other numbers. */
typedef struct scope_layout {
    uint32_t name, field, message, enumeration, extension;
} scope_layout;

static const scope_layout file_layout = {PB_FILE_SCHEMA_PACKAGE, 0, PB_FILE_SCHEMA_MESSAGE_TYPE,
                                         PB_FILE_SCHEMA_ENUM_TYPE, PB_FILE_SCHEMA_EXTENSION};
static const scope_layout message_layout = {
    PB_MESSAGE_SCHEMA_NAME, PB_MESSAGE_SCHEMA_FIELD, PB_MESSAGE_SCHEMA_NESTED_TYPE,
    PB_MESSAGE_SCHEMA_ENUM_TYPE, PB_MESSAGE_SCHEMA_EXTENSION};

static void learn_scope(spf_scan *scan, spf_name outer, spf_text bytes, const scope_layout *layout,
                        int depth)
{
    spf_name name = qualified(scan, outer, spf_find_bytes(bytes, layout->name));
    spf_fields fields = spf_fields_of(bytes);
    spf_field field;
    while (depth < SPF_NESTING_LIMIT && spf_next_field(&fields, &field)) {
        spf_text inner = spf_field_text(&field);
        if (field.tag == SPF_BYTES_TAG(layout->field))
            learn_field(scan, name, inner);
        else if (field.tag == SPF_BYTES_TAG(layout->extension))
            learn_field(scan, find_name(scan, inner, PB_FIELD_SCHEMA_EXTENDEE), inner);
        else if (field.tag == SPF_BYTES_TAG(layout->enumeration))
            learn_enum(scan, name, inner);
        else if (field.tag == SPF_BYTES_TAG(layout->message))
            learn_scope(scan, name, inner, &message_layout, depth + 1);
    }
}

static void learn_set(spf_scan *scan, spf_text set)
{
    spf_fields files = spf_fields_of(set);
    spf_field file;
    while (spf_seek_field(&files, SPF_BYTES_TAG(PB_SCHEMA_SET_FILE), &file))
        learn_scope(scan, 0, spf_field_text(&file), &file_layout, 0);
}

void spf_scan_extensions(spf_scan *scan)
{
    spf_text payload = scan->job.packet->payload;
    spf_text packed = spf_find_bytes(payload, PB_EXTENSION_DESCRIPTOR_EXTENSION_SET_GZIP);
    spf_scan_start_schemas(scan);
    if (!spf_sink_wants(scan->job.worker->sink, SPF_NEED_ARGS | SPF_NEED_FIELDS))
        return;
    learn_set(scan, spf_find_bytes(payload, PB_EXTENSION_DESCRIPTOR_EXTENSION_SET));
    if (!packed.length)
        return;
    spf_block block = {0};
    spf_error error;
    if (spf_worker_check(scan->job.worker,
                         spf_block_decompress(&block, packed, 0, &error) == SPF_OK &&
                             spf_block_pad(&block)))
        learn_set(scan, spf_buffer_text(&block.bytes));
    spf_block_free(&block);
}

typedef struct member {
    spf_name name; /* 0 if the schema lacks the field */
    spf_name type_name;
    unsigned type;
    bool is_repeated;
} member;

static member member_of(const spf_job *job, spf_name type, const spf_field *field)
{
    uint64_t id = member_id(type, spf_field_number(field));
    unsigned bits = spf_interned_name(job->schemas, SPF_INTERNED_FIELD_TYPE, id);
    member found = {.name = spf_interned_name(job->schemas, SPF_INTERNED_FIELD_NAME, id),
                    .type = bits & ~(unsigned)SPF_REPEATED,
                    .is_repeated = (bits & SPF_REPEATED) != 0};
    if (found.type == PB_FIELD_MESSAGE || found.type == PB_FIELD_ENUM)
        found.type_name = spf_interned_name(job->schemas, SPF_INTERNED_FIELD_TYPE_NAME, id);
    if (!found.name)
        found.name = spf_worker_format(job->worker, "field_%u", spf_field_number(field));
    return found;
}

spf_arg spf_number_as_arg(unsigned type, uint64_t bits)
{
    uint32_t low = (uint32_t)bits;
    float single;
    switch (type) {
    case PB_FIELD_BOOL:
        return (spf_arg){.type = SPF_ARG_BOOL, .natural = bits != 0};
    case PB_FIELD_DOUBLE:
        return (spf_arg){.type = SPF_ARG_REAL, .natural = bits};
    case PB_FIELD_FLOAT:
        memcpy(&single, &low, sizeof single);
        return (spf_arg){.type = SPF_ARG_REAL, .real = single};
    case PB_FIELD_SINT32:
    case PB_FIELD_SINT64:
        return (spf_arg){.type = SPF_ARG_INT, .natural = bits >> 1 ^ (0 - (bits & 1))};
    case PB_FIELD_INT64:
    case PB_FIELD_SFIXED64:
        return (spf_arg){.type = SPF_ARG_INT, .natural = bits};
    case PB_FIELD_ENUM:
    case PB_FIELD_INT32:
    case PB_FIELD_SFIXED32:
        return (spf_arg){.type = SPF_ARG_INT, .integer = (int32_t)low};
    default:
        return (spf_arg){.type = SPF_ARG_UINT, .natural = bits};
    }
}

static spf_arg number_of(const spf_job *job, const member *of, uint64_t bits)
{
    spf_name name = of->type_name ? spf_interned_name(job->schemas, SPF_INTERNED_ENUM_VALUE,
                                                      member_id(of->type_name, bits))
                                  : 0;
    return name ? (spf_arg){.type = SPF_ARG_STRING, .name = name}
                : spf_number_as_arg(of->type, bits);
}

/* Bytes of no known meaning are written in hex. */
static void write_value(const spf_job *job, const member *of, const spf_field *field, int depth)
{
    spf_arg value = {.type = of->type == PB_FIELD_STRING ? SPF_ARG_STRING : SPF_ARG_BYTES,
                     .text = spf_field_text(field)};
    if (!spf_field_has_bytes(field))
        value = number_of(job, of, field->value);
    if (value.type == SPF_ARG_BYTES && of->type == PB_FIELD_MESSAGE)
        spf_write_typed_message(job, of->type_name, value.text, depth + 1);
    else
        spf_write_json_scalar(job->worker, &value);
}

/* The values of a repeated field come together, and all are taken. */
static void write_field(const spf_job *job, const member *of, spf_field field, spf_fields *rest,
                        int depth)
{
    if (!of->is_repeated) {
        write_value(job, of, &field, depth);
        return;
    }
    uint32_t tag = field.tag;
    spf_fields ahead = *rest;
    spf_buffer_add_char(&job->worker->json, '[');
    do {
        *rest = ahead;
        spf_write_json_key(job->worker, NULL);
        write_value(job, of, &field, depth);
    } while (spf_next_field(&ahead, &field) && field.tag == tag);
    spf_buffer_add_char(&job->worker->json, ']');
}

void spf_write_typed_message(const spf_job *job, spf_name type, spf_text bytes, int depth)
{
    spf_worker *worker = job->worker;
    spf_fields fields = spf_fields_of(bytes);
    spf_field field;
    spf_buffer_add_char(&worker->json, '{');
    while (depth < SPF_NESTING_LIMIT && spf_next_field(&fields, &field)) {
        member of = member_of(job, type, &field);
        spf_text key = spf_worker_text(worker, of.name);
        spf_name location = 0;
        if (spf_ends_with(key, SPF_TEXT("_iid")) &&
            (spf_contains(key, SPF_TEXT("location")) || spf_contains(key, SPF_TEXT("method"))))
            location =
                spf_interned_name(job->interned, PB_INTERNED_DATA_SOURCE_LOCATIONS, field.value);
        if (location) {
            key.length -= sizeof "_iid" - 1;
            spf_write_json_key(worker, &key);
            spf_buffer_add(&worker->json, spf_worker_text(worker, location));
        } else {
            spf_write_json_named_key(worker, of.name);
            write_field(job, &of, field, &fields, depth);
        }
    }
    spf_buffer_add_char(&worker->json, '}');
}

#define AS_BIT(name, number, type, is_repeated) | (uint64_t)1 << (number)

bool spf_is_typed_arg(uint32_t number)
{
    return number >= 64 || !((0 PB_TRACK_EVENT_FIELDS(AS_BIT)) >> number & 1);
}

void spf_add_typed_args(const spf_job *job)
{
    spf_worker *worker = job->worker;
    spf_name type = spf_sink_name(worker->sink, SPF_TEXT(SPF_TRACK_EVENT_TYPE));
    spf_fields fields = spf_fields_of(job->packet->payload);
    spf_field field;
    while (spf_next_field(&fields, &field)) {
        if (!spf_is_typed_arg(spf_field_number(&field)))
            continue;
        member of = member_of(job, type, &field);
        bool has_bytes = spf_field_has_bytes(&field);
        if (!of.is_repeated && !has_bytes) {
            spf_arg arg = number_of(job, &of, field.value);
            arg.key = of.name;
            spf_add_scalar_arg(worker->sink, &arg);
            continue;
        }
        if (!of.is_repeated && of.type == PB_FIELD_STRING) {
            spf_add_string_arg(worker->sink, of.name, spf_field_text(&field));
            continue;
        }
        of.type = has_bytes && !of.type ? PB_FIELD_MESSAGE : of.type;
        /* Plain bytes go in an array too, as a JSON arg cannot be a bare string. */
        of.is_repeated |= of.type != PB_FIELD_MESSAGE;
        worker->json.length = 0;
        write_field(job, &of, field, &fields, 0);
        spf_add_written_json(worker, of.name);
    }
}
