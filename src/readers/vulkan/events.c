#include "readers/vulkan/events.h"

#include <ctype.h>

#include "base/console.h"
#include "base/number.h"
#include "model/vulkan_names.h"

static const spf_diagnostic_kind line_damaged = {
    "vulkan_line_damaged", SPF_DAMAGE,
    "A line was not a whole event or row, as when two processes write to one log. It was skipped."};

static const spf_diagnostic_kind line_cut = {"vulkan_line_cut", SPF_DAMAGE,
                                             "The log ends within a line, which was skipped."};

static const spf_diagnostic_kind line_unended = {
    "vulkan_line_unended", SPF_WARNING,
    "The log ends in a value with no line ending after it. It was taken as whole, but if the log "
    "was cut there, that value is short."};

// clang-format off
#define TEXT SPF_LITERAL
#define CREATION(name) {TEXT(name), "Pipeline creation", "compile_time_layer", 2, 2, \
    {{TEXT(SPF_VK_HASHES_KEY), SPF_VK_HASH_LIST}, {TEXT("duration"), SPF_VK_DURATION}}}
#define MEMORY(name) {TEXT(name), NULL, "memory_usage", 2, 2, \
    {{TEXT("current"), SPF_VK_BYTES}, {TEXT("peak"), SPF_VK_BYTES}}}

const spf_vk_schema spf_vk_schemas[SPF_VK_KINDS] = {
    [SPF_VK_PRESENT] = {TEXT(SPF_VK_FRAME), "Frames", "frame_time", 1, 2,
        {{TEXT("frame_time"), SPF_VK_DURATION}, {TEXT(SPF_VK_STATE_KEY), SPF_VK_STATE}}},
    [SPF_VK_EXECUTION] = {TEXT("pipeline_execution"), "Pipeline execution", "runtime_layer", 2, 4,
        {{TEXT("pipeline"), SPF_VK_HASH_LIST}, {TEXT("runtime"), SPF_VK_DURATION},
         {TEXT("fragment_shader_invocations"), SPF_VK_COUNT},
         {TEXT("compute_shader_invocations"), SPF_VK_COUNT}}},
    [SPF_VK_MEMORY] = MEMORY("memory_usage_present"),
    [SPF_VK_GRAPHICS] = CREATION(SPF_VK_GRAPHICS_PIPELINES),
    [SPF_VK_COMPUTE] = CREATION(SPF_VK_COMPUTE_PIPELINES),
    [SPF_VK_SHADER_MODULE] = {TEXT("create_shader_module_ns"), "Shader modules",
        "compile_time_layer", 2, 2,
        {{TEXT("shader_hash"), SPF_VK_HASH}, {TEXT("duration"), SPF_VK_DURATION}}},
    [SPF_VK_SLACK] = {TEXT("shader_module_first_use_slack_ns"), "Shader modules unused",
        "compile_time_layer", 2, 2,
        {{TEXT("shader_hash"), SPF_VK_HASH}, {TEXT("slack"), SPF_VK_DURATION}}},
    [SPF_VK_FINAL_MEMORY] = MEMORY("memory_usage_destroy_device"),
    [SPF_VK_CREATION] = CREATION(SPF_VK_ANY_PIPELINES),
};
// clang-format on

spf_vk_kind spf_vk_kind_named(spf_text name)
{
    for (spf_vk_kind kind = 0; kind < SPF_VK_KINDS; kind++)
        if (spf_text_equals(name, spf_vk_schemas[kind].name))
            return kind;
    if (spf_text_equals(name, SPF_TEXT("create_graphics_pipeline")))
        return SPF_VK_GRAPHICS;
    if (spf_text_equals(name, SPF_TEXT("create_compute_pipeline")))
        return SPF_VK_COMPUTE;
    if (spf_text_equals(name, SPF_TEXT("shader_module_first_use_delay_ns")))
        return SPF_VK_SLACK;
    return SPF_VK_KINDS;
}

/* A hash stays text, so only its form is checked. */
static bool take_hash(spf_text *text, spf_text *hash)
{
    const char *start = text->data;
    (void)(spf_take_prefix(text, SPF_TEXT("0x")) || spf_take_prefix(text, SPF_TEXT("0X")));
    size_t digits = 0;
    while (digits < text->length && isxdigit((unsigned char)text->data[digits]))
        digits++;
    *text = spf_text_after(*text, digits);
    *hash = spf_text_between(start, text->data);
    return digits >= 1 && digits <= 16;
}

static bool take_hash_list(spf_text *text, spf_text *hashes)
{
    bool is_quoted = spf_take_prefix(text, SPF_TEXT("\""));
    if (!spf_take_prefix(text, SPF_TEXT("[")))
        return false;
    const char *start = text->data;
    while (!spf_take_prefix(text, SPF_TEXT("]"))) {
        if (text->data != start && !spf_take_prefix(text, SPF_TEXT(",")))
            return false;
        *text = spf_trim_start(*text);
        if (!take_hash(text, hashes))
            return false;
    }
    *hashes = spf_text_between(start, text->data - 1);
    return !is_quoted || spf_take_prefix(text, SPF_TEXT("\""));
}

bool spf_vk_take_value(spf_text *text, spf_vk_event *event, unsigned attribute)
{
    spf_vk_type type = spf_vk_schemas[event->kind].attributes[attribute].type;
    event->present |= 1U << attribute;
    if (type == SPF_VK_HASH)
        return take_hash(text, &event->hashes);
    if (type == SPF_VK_HASH_LIST)
        return take_hash_list(text, &event->hashes);
    uint64_t value;
    if (!spf_take_uint(text, &value) ||
        value >= (uint64_t)(type == SPF_VK_STATE ? INT32_MAX : SPF_TIME_LIMIT))
        return false;
    *(type == SPF_VK_DURATION ? &event->duration : &event->numbers[attribute]) = (int64_t)value;
    return true;
}

static spf_key memory_counter(spf_vk_emitter *self, spf_text key)
{
    self->text.length = 0;
    spf_buffer_printf(&self->text, "Vulkan memory %.*s", SPF_TEXT_ARGS(key));
    return spf_sink_key(self->sink,
                        (spf_key_spec){
                            .type = SPF_KEY_COUNTER,
                            .name = spf_sink_name(self->sink, spf_buffer_text(&self->text)),
                            .extra = spf_sink_name(self->sink, SPF_TEXT("bytes")),
                        });
}

static void learn_names(spf_vk_emitter *self, spf_vk_kind kind)
{
    spf_sink *sink = self->sink;
    const spf_vk_schema *schema = &spf_vk_schemas[kind];
    struct spf_vk_names *names = &self->known[kind];
    names->name = spf_sink_name(sink, schema->name);
    names->category = spf_sink_name(sink, spf_text_of(schema->category));
    if (schema->track)
        names->track = spf_track_key(sink, 0, spf_sink_name(sink, spf_text_of(schema->track)));
    for (unsigned i = 0; i < schema->count; i++) {
        spf_text key = schema->attributes[i].key;
        names->attributes[i] = schema->track ? spf_sink_name(sink, key) : memory_counter(self, key);
    }
}

/* As the trace event log has it. */
static spf_text as_json_array(spf_vk_emitter *self, spf_text hashes)
{
    self->text.length = 0;
    spf_buffer_add_char(&self->text, '[');
    while (hashes.length) {
        spf_buffer_add(&self->text, self->text.length > 1 ? SPF_TEXT(",\"") : SPF_TEXT("\""));
        spf_buffer_add(&self->text, spf_trim_start(spf_take_until(&hashes, ',')));
        spf_buffer_add_char(&self->text, '"');
    }
    spf_buffer_add_char(&self->text, ']');
    return spf_buffer_text(&self->text);
}

static spf_args make_args(spf_vk_emitter *self, const spf_vk_event *event)
{
    spf_sink *sink = self->sink;
    const spf_vk_schema *schema = &spf_vk_schemas[event->kind];
    for (unsigned i = 0; i < schema->count; i++) {
        spf_name key = self->known[event->kind].attributes[i];
        spf_vk_type type = schema->attributes[i].type;
        if (!(event->present >> i & 1) || type == SPF_VK_DURATION)
            continue;
        if (type == SPF_VK_HASH)
            spf_args_add_text(&sink->args, key, SPF_ARG_STRING, event->hashes);
        else if (type == SPF_VK_HASH_LIST)
            spf_args_add_name(&sink->args, key, SPF_ARG_JSON,
                              spf_sink_name(sink, as_json_array(self, event->hashes)));
        else
            spf_args_add_int(&sink->args, key, event->numbers[i]);
    }
    return spf_args_finish(&sink->args);
}

/* All frames of one state share a list. */
static spf_args args_of(spf_vk_emitter *self, const spf_vk_event *event)
{
    if (!spf_sink_wants(self->sink, SPF_NEED_ARGS))
        return NULL;
    int64_t state = event->numbers[1];
    if (event->kind != SPF_VK_PRESENT || event->present != 3 || state > 1 ||
        self->sink->args.pending.length)
        return make_args(self, event);
    if (!self->states[state])
        self->states[state] = make_args(self, event);
    return self->states[state];
}

/* All but frames come from several threads or queues, so one within another is not its child. */
static void emit_span(spf_vk_emitter *self, const spf_vk_event *event, int64_t id)
{
    const struct spf_vk_names *names = &self->known[event->kind];
    bool is_frame = event->kind == SPF_VK_PRESENT;
    spf_emit(self->sink,
             (spf_record){.kind = is_frame ? SPF_RECORD_COMPLETE : SPF_RECORD_ASYNC_BEGIN,
                          .ts = event->ts - event->duration,
                          .value = is_frame ? event->duration : id,
                          .subject = names->track,
                          .name = names->name,
                          .category = names->category,
                          .args = args_of(self, event),
                          .other = is_frame ? 0 : names->track});
    if (!is_frame)
        spf_emit(self->sink, (spf_record){.kind = SPF_RECORD_ASYNC_END,
                                          .ts = event->ts,
                                          .value = id,
                                          .other = names->track});
}

static void emit_counters(spf_vk_emitter *self, const spf_vk_event *event)
{
    for (unsigned i = 0; i < spf_vk_schemas[event->kind].count; i++)
        spf_emit(self->sink, (spf_record){.kind = SPF_RECORD_COUNTER,
                                          .ts = event->ts,
                                          .value = event->numbers[i],
                                          .subject = self->known[event->kind].attributes[i]});
}

void spf_vk_emit(spf_vk_emitter *emitter, const spf_vk_event *event, int64_t id)
{
    spf_sink *sink = emitter->sink;
    const spf_vk_schema *schema = &spf_vk_schemas[event->kind];
    if (!emitter->known[event->kind].name)
        learn_names(emitter, event->kind);
    if (!spf_sink_wants(sink, schema->track ? SPF_NEED_SPANS : SPF_NEED_COUNTERS)) {
        spf_sink_note_time(sink, event->ts - event->duration);
        spf_sink_note_time(sink, event->ts);
    } else if (schema->track) {
        emit_span(emitter, event, id);
    } else {
        emit_counters(emitter, event);
    }
    spf_args_discard(&sink->args);
    if (emitter->text.failed)
        spf_sink_fail_memory(sink);
}

void spf_vk_emitter_free(void *emitter)
{
    spf_buffer_free(&((spf_vk_emitter *)emitter)->text);
}

void spf_vk_report_line(const spf_lines *lines, spf_text line)
{
    spf_args_discard(&lines->sink->args);
    const spf_diagnostic_kind *kind = spf_vk_is_unended(lines, line) ? &line_cut : &line_damaged;
    spf_sink_report(lines->sink, spf_is_console_line(line) ? &spf_console_line : kind,
                    SPF_NO_DETAIL, 1, SPF_AT_LINE(lines->number));
}

void spf_vk_report_unended(const spf_lines *lines)
{
    spf_sink_report(lines->sink, &line_unended, SPF_NO_DETAIL, 1, SPF_AT_LINE(lines->number));
}

bool spf_vk_has_lost_digits(const spf_vk_event *event)
{
    return !spf_vk_schemas[event->kind].track && event->numbers[1] < event->numbers[0];
}

spf_status spf_vk_declare_clock(const spf_reading *reading, int64_t ts, spf_error *error)
{
    spf_sink *sink = spf_sink_create(reading->ingest, reading->source);
    if (!sink)
        return spf_fail_memory(error);
    spf_sink_clock(sink, (spf_clock_reading){.clock = SPF_CLOCK_REALTIME, .ts = ts, .value = ts});
    spf_sink_commit(sink, reading->lines_before);
    spf_sink_destroy(sink);
    return SPF_OK;
}
