#include "readers/perfetto/annotations.h"

#include <inttypes.h>

#include "readers/perfetto/callstacks.h"

static void report_too_deep(spf_worker *worker)
{
    static const spf_diagnostic_kind too_deep = {
        "args_too_deep", SPF_WARNING,
        "An arg is nested more than 200 deep. What lies deeper was left out."};
    spf_sink_report(worker->sink, &too_deep, SPF_NO_DETAIL, 1, SPF_NOWHERE);
}

static void set_value(spf_arg *arg, spf_arg_type type, uint64_t bits)
{
    arg->type = type;
    arg->natural = type == SPF_ARG_BOOL ? bits != 0 : bits;
}

void spf_read_annotation(const spf_job *job, spf_text bytes, spf_annotation *annotation)
{
    spf_fields fields = spf_fields_of(bytes);
    spf_field field;
    spf_arg *arg = &annotation->arg;
    *annotation = (spf_annotation){.arg = {.type = SPF_ARG_NULL, .text = SPF_TEXT("")}};
    while (spf_next_field(&fields, &field)) {
        switch (field.tag) {
        case SPF_VARINT_TAG(PB_DEBUG_ANNOTATION_NAME_IID):
            arg->key = spf_interned_name(job->interned, PB_INTERNED_DATA_DEBUG_ANNOTATION_NAMES,
                                         field.value);
            break;
        case SPF_BYTES_TAG(PB_DEBUG_ANNOTATION_NAME):
            arg->key = spf_sink_name(job->worker->sink, spf_field_text(&field));
            break;
        case SPF_VARINT_TAG(PB_DEBUG_ANNOTATION_BOOL_VALUE):
            set_value(arg, SPF_ARG_BOOL, field.value);
            break;
        case SPF_VARINT_TAG(PB_DEBUG_ANNOTATION_UINT_VALUE):
            set_value(arg, SPF_ARG_UINT, field.value);
            break;
        case SPF_VARINT_TAG(PB_DEBUG_ANNOTATION_INT_VALUE):
            set_value(arg, SPF_ARG_INT, field.value);
            break;
        case SPF_FIXED64_TAG(PB_DEBUG_ANNOTATION_DOUBLE_VALUE):
            set_value(arg, SPF_ARG_REAL, field.value);
            break;
        case SPF_VARINT_TAG(PB_DEBUG_ANNOTATION_POINTER_VALUE):
            set_value(arg, SPF_ARG_POINTER, field.value);
            break;
        case SPF_BYTES_TAG(PB_DEBUG_ANNOTATION_STRING_VALUE):
            arg->type = SPF_ARG_STRING;
            arg->text = spf_field_text(&field);
            break;
        case SPF_VARINT_TAG(PB_DEBUG_ANNOTATION_STRING_VALUE_IID):
            arg->type = SPF_ARG_STRING;
            arg->name = spf_interned_name(
                job->interned, PB_INTERNED_DATA_DEBUG_ANNOTATION_STRING_VALUES, field.value);
            break;
        case SPF_BYTES_TAG(PB_DEBUG_ANNOTATION_NESTED_VALUE):
        case SPF_BYTES_TAG(PB_DEBUG_ANNOTATION_LEGACY_JSON_VALUE):
        case SPF_BYTES_TAG(PB_DEBUG_ANNOTATION_DICT_ENTRIES):
        case SPF_BYTES_TAG(PB_DEBUG_ANNOTATION_ARRAY_VALUES):
        case SPF_BYTES_TAG(PB_DEBUG_ANNOTATION_PROTO_VALUE):
            arg->type = SPF_ARG_JSON;
            annotation->nesting = field;
            break;
        default:
            break;
        }
    }
}

static spf_arg nested_scalar(spf_text bytes)
{
    spf_arg value = {.type = SPF_ARG_NULL};
    spf_fields fields = spf_fields_of(bytes);
    spf_field field;
    while (spf_next_field(&fields, &field)) {
        if (field.tag == SPF_VARINT_TAG(PB_NESTED_VALUE_INT_VALUE))
            set_value(&value, SPF_ARG_INT, field.value);
        else if (field.tag == SPF_FIXED64_TAG(PB_NESTED_VALUE_DOUBLE_VALUE))
            set_value(&value, SPF_ARG_REAL, field.value);
        else if (field.tag == SPF_VARINT_TAG(PB_NESTED_VALUE_BOOL_VALUE))
            set_value(&value, SPF_ARG_BOOL, field.value);
        else if (field.tag == SPF_BYTES_TAG(PB_NESTED_VALUE_STRING_VALUE))
            value = (spf_arg){.type = SPF_ARG_STRING, .text = spf_field_text(&field)};
    }
    return value;
}

static void write_nested(spf_worker *worker, spf_text bytes, int depth)
{
    uint64_t type = spf_find_number(bytes, PB_NESTED_VALUE_NESTED_TYPE);
    bool is_dict = type == PB_NESTED_DICT;
    if ((!is_dict && type != PB_NESTED_ARRAY) || depth > SPF_NESTING_LIMIT) {
        if (is_dict || type == PB_NESTED_ARRAY)
            report_too_deep(worker);
        spf_arg value = nested_scalar(bytes);
        spf_write_json_scalar(worker, &value);
        return;
    }
    uint32_t tag = is_dict ? SPF_BYTES_TAG(PB_NESTED_VALUE_DICT_VALUES)
                           : SPF_BYTES_TAG(PB_NESTED_VALUE_ARRAY_VALUES);
    spf_fields keys = spf_fields_of(bytes);
    spf_fields values = keys;
    spf_field key = {0};
    spf_field value;
    spf_buffer_add_char(&worker->json, is_dict ? '{' : '[');
    while (spf_seek_field(&values, tag, &value) &&
           (!is_dict || spf_seek_field(&keys, SPF_BYTES_TAG(PB_NESTED_VALUE_DICT_KEYS), &key))) {
        spf_text name = spf_field_text(&key);
        spf_write_json_key(worker, is_dict ? &name : NULL);
        write_nested(worker, spf_field_text(&value), depth + 1);
    }
    spf_buffer_add_char(&worker->json, is_dict ? '}' : ']');
}

static spf_name proto_type_of(const spf_job *job, spf_text bytes)
{
    spf_text name = spf_find_bytes(bytes, PB_DEBUG_ANNOTATION_PROTO_TYPE_NAME);
    if (name.length)
        return spf_sink_name(job->worker->sink, name);
    return spf_interned_name(job->interned, PB_INTERNED_DATA_DEBUG_ANNOTATION_VALUE_TYPE_NAMES,
                             spf_find_number(bytes, PB_DEBUG_ANNOTATION_PROTO_TYPE_NAME_IID));
}

static void write_annotation(const spf_job *job, spf_text bytes, const spf_annotation *annotation,
                             int depth)
{
    spf_worker *worker = job->worker;
    uint32_t number = spf_field_number(&annotation->nesting);
    spf_text inner = spf_field_text(&annotation->nesting);
    if (annotation->arg.type != SPF_ARG_JSON) {
        spf_write_json_scalar(worker, &annotation->arg);
    } else if (depth > SPF_NESTING_LIMIT) {
        report_too_deep(worker);
        spf_buffer_add(&worker->json, SPF_TEXT("null"));
    } else if (number == PB_DEBUG_ANNOTATION_NESTED_VALUE) {
        write_nested(worker, inner, depth);
    } else if (number == PB_DEBUG_ANNOTATION_LEGACY_JSON_VALUE) {
        spf_write_embedded_json(worker, inner);
    } else if (number == PB_DEBUG_ANNOTATION_PROTO_VALUE) {
        spf_write_typed_message(job, proto_type_of(job, bytes), inner, depth);
    } else {
        bool is_dict = number == PB_DEBUG_ANNOTATION_DICT_ENTRIES;
        spf_fields fields = spf_fields_of(bytes);
        spf_field field;
        spf_buffer_add_char(&worker->json, is_dict ? '{' : '[');
        while (spf_seek_field(&fields, annotation->nesting.tag, &field)) {
            spf_annotation member;
            spf_read_annotation(job, spf_field_text(&field), &member);
            if (is_dict)
                spf_write_json_named_key(worker, member.arg.key);
            else
                spf_write_json_key(worker, NULL);
            write_annotation(job, spf_field_text(&field), &member, depth + 1);
        }
        spf_buffer_add_char(&worker->json, is_dict ? '}' : ']');
    }
}

static void add_annotation(const spf_job *job, spf_text bytes)
{
    spf_worker *worker = job->worker;
    spf_annotation annotation;
    spf_read_annotation(job, bytes, &annotation);
    spf_name key = annotation.arg.key;
    uint32_t number = spf_field_number(&annotation.nesting);
    spf_text inner = spf_field_text(&annotation.nesting);
    if (number == PB_DEBUG_ANNOTATION_NESTED_VALUE &&
        spf_find_number(inner, PB_NESTED_VALUE_NESTED_TYPE) - 1 >= PB_NESTED_ARRAY) {
        annotation.arg = nested_scalar(inner);
        annotation.arg.key = key;
    }
    if (annotation.arg.type != SPF_ARG_JSON) {
        spf_add_scalar_arg(worker->sink, &annotation.arg);
    } else if (number == PB_DEBUG_ANNOTATION_LEGACY_JSON_VALUE) {
        spf_add_json_arg(worker, key, inner);
    } else {
        worker->json.length = 0;
        write_annotation(job, bytes, &annotation, 0);
        spf_add_written_json(worker, key);
    }
}

static void write_member(spf_worker *worker, spf_text key, spf_arg value)
{
    if (value.type == SPF_ARG_STRING ? !value.text.length : !value.natural)
        return;
    spf_write_json_key(worker, &key);
    spf_write_json_scalar(worker, &value);
}

spf_name spf_source_location_json(spf_worker *worker, spf_text location)
{
    spf_text file = spf_find_bytes(location, PB_SOURCE_LOCATION_FILE_NAME);
    spf_text function = spf_find_bytes(location, PB_SOURCE_LOCATION_FUNCTION_NAME);
    uint64_t line = spf_find_number(location, PB_SOURCE_LOCATION_LINE_NUMBER);
    worker->json.length = 0;
    spf_buffer_add_char(&worker->json, '{');
    write_member(worker, SPF_TEXT("file_name"), (spf_arg){.type = SPF_ARG_STRING, .text = file});
    write_member(worker, SPF_TEXT("function_name"),
                 (spf_arg){.type = SPF_ARG_STRING, .text = function});
    write_member(worker, SPF_TEXT("line_number"), (spf_arg){.type = SPF_ARG_UINT, .natural = line});
    spf_buffer_add_char(&worker->json, '}');
    return spf_sink_name(worker->sink, spf_buffer_text(&worker->json));
}

static void add_named(const spf_job *job, const char *key, spf_arg_type type, spf_name value)
{
    if (value)
        spf_args_add_name(&job->worker->sink->args, spf_worker_name(job->worker, key), type, value);
}

static void add_location(const spf_job *job, const char *key, uint64_t iid)
{
    add_named(job, key, SPF_ARG_JSON,
              spf_interned_name(job->interned, PB_INTERNED_DATA_SOURCE_LOCATIONS, iid));
}

static void add_log_message(const spf_job *job, spf_text message)
{
    uint64_t priority = spf_find_number(message, PB_LOG_MESSAGE_PRIO);
    add_named(job, "log_message", SPF_ARG_STRING,
              spf_interned_name(job->interned, PB_INTERNED_DATA_LOG_MESSAGE_BODY,
                                spf_find_number(message, PB_LOG_MESSAGE_BODY_IID)));
    add_location(job, "log_source", spf_find_number(message, PB_LOG_MESSAGE_SOURCE_LOCATION_IID));
    if (priority)
        spf_args_add_int(&job->worker->sink->args, spf_worker_name(job->worker, "log_priority"),
                         (int32_t)priority);
}

void spf_add_track_event_args(const spf_job *job)
{
    spf_worker *worker = job->worker;
    spf_fields fields = spf_fields_of(job->packet->payload);
    spf_field field;
    while (spf_next_field(&fields, &field)) {
        spf_text bytes = spf_field_text(&field);
        switch (field.tag) {
        case SPF_BYTES_TAG(PB_TRACK_EVENT_DEBUG_ANNOTATIONS):
            add_annotation(job, bytes);
            break;
        case SPF_BYTES_TAG(PB_TRACK_EVENT_TASK_EXECUTION):
            add_location(job, "posted_from",
                         spf_find_number(bytes, PB_TASK_EXECUTION_POSTED_FROM_IID));
            break;
        case SPF_VARINT_TAG(PB_TRACK_EVENT_SOURCE_LOCATION_IID):
            add_location(job, "source", field.value);
            break;
        case SPF_BYTES_TAG(PB_TRACK_EVENT_SOURCE_LOCATION):
            add_named(job, "source", SPF_ARG_JSON, spf_source_location_json(worker, bytes));
            break;
        case SPF_BYTES_TAG(PB_TRACK_EVENT_LOG_MESSAGE):
            add_log_message(job, bytes);
            break;
        case SPF_BYTES_TAG(PB_TRACK_EVENT_CALLSTACK):
            spf_add_inline_callstack(job, bytes);
            break;
        case SPF_VARINT_TAG(PB_TRACK_EVENT_CALLSTACK_IID):
            spf_add_interned_callstack(job, field.value);
            break;
        case SPF_FIXED64_TAG(PB_TRACK_EVENT_CALLSTACK_WEIGHT):
            spf_args_add_real(&worker->sink->args, spf_worker_name(worker, "callstack_weight"),
                              spf_real_of_bits(field.value));
            break;
        case SPF_VARINT_TAG(PB_TRACK_EVENT_CORRELATION_ID):
            spf_args_add_natural(&worker->sink->args, spf_worker_name(worker, "correlation_id"),
                                 SPF_ARG_UINT, field.value);
            break;
        case SPF_BYTES_TAG(PB_TRACK_EVENT_CORRELATION_ID_STR):
            spf_add_string_arg(worker->sink, spf_worker_name(worker, "correlation_id"), bytes);
            break;
        case SPF_VARINT_TAG(PB_TRACK_EVENT_CORRELATION_ID_STR_IID):
            add_named(
                job, "correlation_id", SPF_ARG_STRING,
                spf_interned_name(job->interned, PB_INTERNED_DATA_CORRELATION_ID_STR, field.value));
            break;
        default:
            break;
        }
    }
}
