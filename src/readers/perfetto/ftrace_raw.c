/* Kernel events that stay raw: with named fields where there is a schema, and else with bytes. */
#include "readers/perfetto/annotations.h"
#include "readers/perfetto/ftrace.h"
#include "readers/perfetto/shapes.h"

/* Payloads from here on are explained by the capture itself. */
#define FIRST_GENERIC 65536

typedef struct spf_event_kind {
    spf_name name;
    spf_schema schema;
    const char *shape; /* NULL, or where its strings are if it has no schema */
    spf_name keys[];   /* of the schema's fields */
} event_kind;

/* NULL on failure. */
static const event_kind *kind_of(spf_worker *worker, uint32_t number)
{
    if (!spf_worker_check(worker, SPF_EXTEND(worker->event_kinds, (size_t)number + 1)))
        return NULL;
    if (worker->event_kinds.items[number])
        return worker->event_kinds.items[number];
    spf_schema schema = spf_ftrace_schema(number);
    event_kind *kind = malloc(sizeof *kind + schema.field_count * sizeof kind->keys[0]);
    spf_worker_check(worker, kind != NULL);
    if (!kind)
        return NULL;
    kind->schema = schema;
    kind->shape = spf_shape_of_opaque_event(number);
    kind->name = schema.name ? spf_worker_name(worker, schema.name)
                             : spf_worker_format(worker, "ftrace_event_%u", number);
    for (size_t i = 0; i < schema.field_count; i++)
        kind->keys[i] = spf_worker_name(worker, schema.fields[i].name);
    return worker->event_kinds.items[number] = kind;
}

static void add_list(const spf_ftrace_event *event, spf_name key, uint32_t number)
{
    spf_worker *worker = event->job->worker;
    spf_numbers numbers = spf_numbers_of(event->payload, SPF_VARINT_TAG(number));
    spf_arg value = {.type = SPF_ARG_UINT};
    worker->json.length = 0;
    spf_buffer_add_char(&worker->json, '[');
    while (spf_next_number(&numbers, &value.natural)) {
        spf_write_json_key(worker, NULL);
        spf_write_json_scalar(worker, &value);
    }
    spf_buffer_add_char(&worker->json, ']');
    spf_args_add_text(&worker->sink->args, key, SPF_ARG_JSON, spf_buffer_text(&worker->json));
}

static void add_field(const spf_ftrace_event *event, spf_name key, unsigned type,
                      const spf_field *field)
{
    spf_sink *sink = event->kernel.sink;
    spf_name symbol =
        type == PB_FIELD_SYMBOL
            ? spf_interned_name(event->job->interned, PB_INTERNED_DATA_KERNEL_SYMBOLS, field->value)
            : 0;
    if (spf_field_has_bytes(field))
        spf_add_string_arg(sink, key, spf_field_text(field));
    else if (symbol)
        spf_args_add_name(&sink->args, key, SPF_ARG_STRING, symbol);
    else if (type == PB_FIELD_INT32 || type == PB_FIELD_INT64)
        spf_args_add_int(&sink->args, key,
                         type == PB_FIELD_INT32 ? (int32_t)field->value : (int64_t)field->value);
    else
        spf_args_add_natural(&sink->args, key,
                             type == PB_FIELD_SYMBOL ? SPF_ARG_POINTER : SPF_ARG_UINT,
                             field->value);
}

static void add_typed_fields(const spf_ftrace_event *event, const event_kind *kind)
{
    spf_fields fields = spf_fields_of(event->payload);
    spf_field field;
    bool has_list = false;
    while (spf_next_field(&fields, &field)) {
        uint32_t number = spf_field_number(&field);
        const spf_schema_field *known = spf_schema_field_at(&kind->schema, number);
        if (!known) {
            add_field(event, spf_worker_format(event->job->worker, "field_%u", number), 0, &field);
        } else if (!known->is_repeated) {
            add_field(event, kind->keys[known - kind->schema.fields], known->type, &field);
        } else if (!has_list) {
            add_list(event, kind->keys[known - kind->schema.fields], number);
            has_list = true;
        }
    }
}

static void add_generic_fields(const spf_ftrace_event *event)
{
    spf_fields fields = spf_fields_of(event->payload);
    spf_field entry;
    while (spf_seek_field(&fields, SPF_BYTES_TAG(PB_GENERIC_EVENT_FIELD), &entry)) {
        spf_fields parts = spf_fields_of(spf_field_text(&entry));
        spf_field part;
        spf_field value = {.tag = SPF_WIRE_BYTES, .data = entry.data};
        spf_name key = 0;
        while (spf_next_field(&parts, &part)) {
            if (part.tag == SPF_BYTES_TAG(PB_GENERIC_FIELD_NAME))
                key = spf_sink_name(event->kernel.sink, spf_field_text(&part));
            else
                value = part;
        }
        bool is_signed = spf_field_number(&value) == PB_GENERIC_FIELD_INT_VALUE;
        add_field(event, key, is_signed ? PB_FIELD_INT64 : PB_FIELD_UINT64, &value);
    }
}

static void add_explained_fields(const spf_ftrace_event *event)
{
    spf_interned schemas = event->job->schemas;
    spf_fields fields = spf_fields_of(event->payload);
    spf_field field;
    while (spf_next_field(&fields, &field)) {
        uint64_t id = (uint64_t)event->number << 32 | spf_field_number(&field);
        spf_name key = spf_interned_name(schemas, SPF_INTERNED_GENERIC_FIELD, id);
        bool is_unsigned = spf_interned_find(schemas, SPF_INTERNED_GENERIC_UNSIGNED, id);
        add_field(event,
                  key ? key : spf_worker_format(event->job->worker, "field_%u", (uint32_t)id),
                  is_unsigned ? PB_FIELD_UINT64 : PB_FIELD_INT64, &field);
    }
}

spf_name spf_ftrace_event_name(const spf_ftrace_event *event)
{
    spf_worker *worker = event->job->worker;
    if (event->number == PB_FTRACE_EVENT_GENERIC)
        return spf_sink_name(worker->sink,
                             spf_find_bytes(event->payload, PB_GENERIC_EVENT_EVENT_NAME));
    if (event->number < FIRST_GENERIC) {
        const event_kind *kind = kind_of(worker, event->number);
        return kind ? kind->name : 0;
    }
    spf_name name =
        spf_interned_name(event->job->schemas, SPF_INTERNED_GENERIC_EVENT, event->number);
    return name ? name : spf_worker_format(worker, "ftrace_event_%u", event->number);
}

static void add_opaque_payload(const spf_ftrace_event *event, const char *shape)
{
    spf_worker *worker = event->job->worker;
    spf_args_builder *args = &worker->sink->args;
    spf_args_add_text(args, spf_worker_name(worker, SPF_FTRACE_PAYLOAD_KEY), SPF_ARG_BYTES,
                      event->whole_field);
    if (shape)
        spf_mend_strings(&args->pending, event->payload.length, shape);
}

spf_args spf_ftrace_event_fields(const spf_ftrace_event *event)
{
    spf_worker *worker = event->job->worker;
    const event_kind *kind;
    if (event->number == PB_FTRACE_EVENT_GENERIC)
        add_generic_fields(event);
    else if (event->number >= FIRST_GENERIC)
        add_explained_fields(event);
    else if ((kind = kind_of(worker, event->number)) && kind->schema.fields)
        add_typed_fields(event, kind);
    else
        add_opaque_payload(event, kind ? kind->shape : NULL);
    return spf_args_finish(&worker->sink->args);
}

/* The tracepoints of single system calls have no message of their own. */
static bool decode_named_syscall(const spf_ftrace_event *event, spf_name name)
{
    spf_sink *sink = event->kernel.sink;
    const spf_trace *trace = sink->ingest->trace;
    spf_text call = spf_trace_text(trace, name);
    if (spf_take_prefix(&call, SPF_TEXT("sys_enter_"))) {
        spf_kernel_syscall_enter(&event->kernel, call,
                                 spf_wants_span_args(sink) ? spf_ftrace_event_fields(event) : NULL);
        return true;
    }
    if (!spf_take_prefix(&call, SPF_TEXT("sys_exit_")))
        return false;
    spf_arg result;
    bool has_result =
        spf_wants_span_args(sink) && spf_args_find(spf_ftrace_event_fields(event), trace->strings,
                                                   spf_sink_name(sink, SPF_TEXT("ret")), &result);
    spf_kernel_syscall_exit(&event->kernel, call, has_result ? result.integer : 0);
    return true;
}

void spf_emit_raw_ftrace_event(const spf_ftrace_event *event)
{
    spf_sink *sink = event->kernel.sink;
    spf_name name = spf_ftrace_event_name(event);
    if (!decode_named_syscall(event, name))
        spf_kernel_raw(&event->kernel, name,
                       spf_wants_event_fields(sink) ? spf_ftrace_event_fields(event) : NULL);
}
