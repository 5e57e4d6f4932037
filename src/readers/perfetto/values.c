#include "readers/perfetto/values.h"

#include <inttypes.h>

#include "model/json_text.h"
#include "readers/json/values.h"

/* Longer strings seldom repeat. */
#define INTERNED_STRING_LIMIT 40

void spf_add_string_arg(spf_sink *sink, spf_name key, spf_text value)
{
    if (value.length <= INTERNED_STRING_LIMIT)
        spf_args_add_name(&sink->args, key, SPF_ARG_STRING, spf_sink_name(sink, value));
    else
        spf_args_add_text(&sink->args, key, SPF_ARG_STRING, value);
}

void spf_add_scalar_arg(spf_sink *sink, const spf_arg *arg)
{
    if (arg->type == SPF_ARG_INT)
        spf_args_add_int(&sink->args, arg->key, arg->integer);
    else if (arg->type == SPF_ARG_REAL)
        spf_args_add_real(&sink->args, arg->key, arg->real);
    else if (arg->type == SPF_ARG_STRING && arg->name)
        spf_args_add_name(&sink->args, arg->key, SPF_ARG_STRING, arg->name);
    else if (arg->type == SPF_ARG_STRING)
        spf_add_string_arg(sink, arg->key, arg->text);
    else
        spf_args_add_natural(&sink->args, arg->key, arg->type, arg->natural);
}

void spf_add_written_json(spf_worker *worker, spf_name key)
{
    spf_sink *sink = worker->sink;
    spf_args_add_name(&sink->args, key, SPF_ARG_JSON,
                      spf_sink_name(sink, spf_buffer_text(&worker->json)));
}

static void write_string(spf_worker *worker, spf_text text)
{
    spf_json_add_string(&worker->json, text, SPF_JSON_ESCAPED);
}

void spf_write_json_scalar(spf_worker *worker, const spf_arg *value)
{
    if (value->type == SPF_ARG_STRING && value->name)
        spf_json_add_name(&worker->json,
                          spf_trace_string(worker->sink->ingest->trace, value->name));
    else if (value->type == SPF_ARG_STRING)
        write_string(worker, value->text);
    else
        spf_json_add_value(&worker->json, value);
}

void spf_write_json_key(spf_worker *worker, const spf_text *key)
{
    spf_buffer *out = &worker->json;
    if (out->length && out->data[out->length - 1] != '{' && out->data[out->length - 1] != '[')
        spf_buffer_add_char(out, ',');
    if (key) {
        write_string(worker, *key);
        spf_buffer_add_char(out, ':');
    }
}

void spf_write_json_named_key(spf_worker *worker, spf_name key)
{
    spf_write_json_key(worker, NULL);
    spf_json_add_name(&worker->json, spf_trace_string(worker->sink->ingest->trace, key));
    spf_buffer_add_char(&worker->json, ':');
}

/* False unless the text is one JSON value. */
static bool scan_json(spf_worker *worker, spf_text json, spf_json_value *value)
{
    if (!worker->scanner && !(worker->scanner = calloc(1, sizeof *worker->scanner))) {
        spf_worker_check(worker, false);
        return false;
    }
    /* The scanner needs to see that a number has ended. */
    spf_buffer *copy = &worker->text;
    copy->length = 0;
    json = spf_trim(json);
    spf_buffer_add(copy, json);
    char *padding = spf_buffer_reserve(copy, SPF_SCAN_PADDING + 1);
    if (!padding || copy->failed || !json.length)
        return false;
    memset(padding, 0, SPF_SCAN_PADDING + 1);
    *padding = ',';
    worker->scanner->names = &worker->sink->names;
    spf_json_start(worker->scanner, padding + 1);
    *value = (spf_json_value){0};
    return spf_json_scan_value(worker->scanner, copy->data, value) == padding;
}

void spf_write_embedded_json(spf_worker *worker, spf_text json)
{
    spf_json_value value;
    double real;
    if (!scan_json(worker, json, &value))
        write_string(worker, json);
    else if (value.type == SPF_JSON_NESTED)
        spf_buffer_add(&worker->json,
                       spf_worker_text(worker, spf_json_name(worker->scanner, &value)));
    else if (value.type == SPF_JSON_STRING)
        write_string(worker, spf_json_text(worker->scanner, &value));
    else if (value.type == SPF_JSON_BOOL)
        spf_write_json_scalar(worker, &(spf_arg){.type = SPF_ARG_BOOL, .natural = value.magnitude});
    else if (value.type == SPF_JSON_INTEGER)
        spf_buffer_printf(&worker->json, "%s%" PRIu64, value.is_negative ? "-" : "",
                          value.magnitude);
    else if (spf_json_real(&value, &real))
        spf_write_json_scalar(worker, &(spf_arg){.type = SPF_ARG_REAL, .real = real});
    else
        spf_write_json_scalar(worker, &(spf_arg){.type = SPF_ARG_NULL});
}

void spf_add_json_arg(spf_worker *worker, spf_name key, spf_text json)
{
    spf_json_value value;
    if (scan_json(worker, json, &value))
        spf_json_add_arg(worker->scanner, &worker->sink->args, key, &value);
    else
        spf_add_string_arg(worker->sink, key, json);
}
