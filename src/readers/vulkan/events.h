/* The events that the layers log, and the records that they become. */
#ifndef SPF_READERS_VULKAN_EVENTS_H
#define SPF_READERS_VULKAN_EVENTS_H

#include "readers/lines.h"

#define SPF_VK_MAX_ATTRIBUTES 4

typedef enum spf_vk_type {
    SPF_VK_DURATION, /* nanoseconds, up to the event's time */
    SPF_VK_STATE,
    SPF_VK_COUNT,
    SPF_VK_BYTES, /* a counter */
    SPF_VK_HASH,
    SPF_VK_HASH_LIST,
} spf_vk_type;

typedef struct spf_vk_attribute {
    spf_text key;
    spf_vk_type type;
} spf_vk_attribute;

/* The most frequent come first. */
typedef enum spf_vk_kind {
    SPF_VK_PRESENT,
    SPF_VK_EXECUTION,
    SPF_VK_MEMORY,
    SPF_VK_GRAPHICS,
    SPF_VK_COMPUTE,
    SPF_VK_SHADER_MODULE,
    SPF_VK_SLACK,
    SPF_VK_FINAL_MEMORY,
    SPF_VK_CREATION,
    SPF_VK_KINDS,
} spf_vk_kind;

typedef struct spf_vk_schema {
    spf_text name;
    const char *track; /* NULL for counters */
    const char *category;
    unsigned required; /* how many attributes even the oldest logs have */
    unsigned count;
    spf_vk_attribute attributes[SPF_VK_MAX_ATTRIBUTES];
} spf_vk_schema;

extern const spf_vk_schema spf_vk_schemas[SPF_VK_KINDS];

/* SPF_VK_KINDS if it is none of them. It knows the older names too. */
spf_vk_kind spf_vk_kind_named(spf_text name);

typedef struct spf_vk_event {
    spf_vk_kind kind;
    unsigned present; /* a bit for each attribute */
    int64_t ts;
    int64_t duration;
    int64_t numbers[SPF_VK_MAX_ATTRIBUTES];
    spf_text hashes; /* one, or a list without its brackets */
} spf_vk_event;

/* Takes an attribute's value from the front of the text, or returns false. */
bool spf_vk_take_value(spf_text *text, spf_vk_event *event, unsigned attribute);

/* Starts as all zero, with a sink set before each use. */
typedef struct spf_vk_emitter {
    spf_sink *sink;
    struct spf_vk_names {
        spf_name name;
        spf_name category;
        spf_key track;
        uint32_t attributes[SPF_VK_MAX_ATTRIBUTES]; /* an arg's key, or a counter's */
    } known[SPF_VK_KINDS];
    spf_args states[2];
    spf_buffer text;
} spf_vk_emitter;

/* Args that are pending in the sink go with it. No two events of a source share an `id`. */
void spf_vk_emit(spf_vk_emitter *emitter, const spf_vk_event *event, int64_t id);
void spf_vk_emitter_free(void *emitter);

/* Says that the source's times are Unix time, so that it lines up with other captures. */
spf_status spf_vk_declare_clock(const spf_reading *reading, int64_t ts, spf_error *error);

/* Takes what precedes a separator that is not in quotes. False if a quote is left open. */
static inline bool spf_vk_take_field(spf_text *rest, char separator, spf_text *field)
{
    bool is_quoted = false;
    size_t length = 0;
    for (; length < rest->length && (is_quoted || rest->data[length] != separator); length++)
        is_quoted ^= rest->data[length] == '"';
    *field = spf_trim((spf_text){rest->data, length});
    if (field->length >= 2 && field->data[0] == '"' && field->data[field->length - 1] == '"')
        *field = spf_trim((spf_text){field->data + 1, field->length - 2});
    *rest = spf_text_after(*rest, length);
    return !is_quoted;
}

/* Counts the line last given as skipped. */
void spf_vk_report_line(const spf_lines *lines, spf_text line);

/* Warns that the line last given was kept, though its last number may not be whole. */
void spf_vk_report_unended(const spf_lines *lines);

/* Whether peak memory use, which ends its line, is less than the current. */
bool spf_vk_has_lost_digits(const spf_vk_event *event);

/* Whether no line ending follows this line, which the layers always write. */
static inline bool spf_vk_is_unended(const spf_lines *lines, spf_text line)
{
    return spf_text_end(line) == lines->text + lines->ends[lines->count - 1];
}

#endif
