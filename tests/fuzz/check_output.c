/* Output is judged by code that the writers do not share, and then by reading it back. */
#include <zlib.h>

#include "base/utf8.h"
#include "fuzz/checks.h"
#include "proto/trace.pb-c.h"

static bool take_one_of(spf_text *text, const char *set)
{
    bool is_there = text->length && *text->data && strchr(set, *text->data);
    *text = spf_text_after(*text, is_there);
    return is_there;
}

static size_t take_any_of(spf_text *text, const char *set)
{
    size_t count = 0;
    while (take_one_of(text, set))
        count++;
    return count;
}

static bool take_token(spf_text *text, const char *set)
{
    take_any_of(text, " \t\r\n");
    return take_one_of(text, set);
}

static void take_json_string(spf_text *text)
{
    while (!take_one_of(text, "\"")) {
        REQUIRE(text->length && (uint8_t)*text->data >= ' ');
        if (!take_one_of(text, "\\"))
            *text = spf_text_after(*text, 1);
        else if (!take_one_of(text, "u"))
            REQUIRE(take_one_of(text, "\"\\/bfnrt"));
        else
            REQUIRE(take_any_of(text, "0123456789abcdefABCDEF") >= 4);
    }
}

static void take_json_number(spf_text *text)
{
    const char *digits = "0123456789";
    take_one_of(text, "-");
    REQUIRE(take_one_of(text, "0") || take_any_of(text, digits));
    REQUIRE(!take_one_of(text, ".") || take_any_of(text, digits));
    if (take_one_of(text, "eE")) {
        take_one_of(text, "+-");
        REQUIRE(take_any_of(text, digits));
    }
}

static void take_json(spf_text *text)
{
    bool is_object = take_token(text, "{");
    if (is_object || take_token(text, "[")) {
        const char *closer = is_object ? "}" : "]";
        for (bool is_first = true; !take_token(text, closer); is_first = false) {
            REQUIRE(is_first || take_token(text, ","));
            if (is_object) {
                REQUIRE(take_token(text, "\""));
                take_json_string(text);
                REQUIRE(take_token(text, ":"));
            }
            take_json(text);
        }
    } else if (take_token(text, "\"")) {
        take_json_string(text);
    } else if (!spf_take_prefix(text, SPF_TEXT("true")) &&
               !spf_take_prefix(text, SPF_TEXT("false")) &&
               !spf_take_prefix(text, SPF_TEXT("null"))) {
        take_json_number(text);
    }
}

static void check_json(spf_text text)
{
    take_json(&text);
    REQUIRE(spf_trim(text).length == 0);
}

static void check_utf8(spf_text text)
{
    REQUIRE(spf_utf8_valid_length(text) == text.length);
}

static void check_strings(const ProtobufCMessage *message)
{
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        if (field->type != PROTOBUF_C_TYPE_STRING && field->type != PROTOBUF_C_TYPE_MESSAGE)
            continue;
        const void *const *values = (const void *)((const char *)message + field->offset);
        const void *quantifier = (const char *)message + field->quantifier_offset;
        size_t count = *values != NULL;
        if (field->label == PROTOBUF_C_LABEL_REPEATED) {
            count = *(const size_t *)quantifier;
            values = *values;
        } else if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) {
            count = *(const uint32_t *)quantifier == field->id;
        }
        for (size_t j = 0; j < count; j++) {
            REQUIRE(values && values[j]);
            if (field->type == PROTOBUF_C_TYPE_STRING)
                check_utf8(spf_text_of(values[j]));
            else
                check_strings(values[j]);
        }
    }
}

static void check_protobuf(spf_text bytes);

static void check_deflated(ProtobufCBinaryData deflated)
{
    uLongf size = 1 << 20;
    char *plain = malloc(size);
    int result = uncompress((Bytef *)plain, &size, deflated.data, deflated.len);
    REQUIRE(result == Z_OK || result == Z_BUF_ERROR);
    if (result == Z_OK)
        check_protobuf((spf_text){plain, size});
    free(plain);
}

static void check_protobuf(spf_text bytes)
{
    Spf__Trace *unpacked = spf__trace__unpack(NULL, bytes.length, (const uint8_t *)bytes.data);
    REQUIRE(unpacked);
    check_strings(&unpacked->base);
    for (size_t i = 0; i < unpacked->n_packet; i++)
        if (unpacked->packet[i]->has_compressed_packets)
            check_deflated(unpacked->packet[i]->compressed_packets);
    spf__trace__free_unpacked(unpacked, NULL);
}

/* Packets that mean nothing to us are copied unread, with whatever faults they have. */
static bool carries_packets(const spf_trace *trace)
{
    for (size_t i = 0; i < trace->attachments.count; i++)
        if (SPF_ROW(spf_attachment, &trace->attachments, i)->kind == SPF_ATTACHED_PERFETTO_PACKET)
            return true;
    return false;
}

static void check_reading_back(spf_text bytes, const spf_trace *trace)
{
    spf_load_options options = {.needs = SPF_NEED_ALL, .threads = 1};
    spf_trace *back;
    spf_error error;
    spf_status status =
        spf_trace_load_memory("output", bytes.data, bytes.length, &options, &back, &error);
    REQUIRE_THAT(status == SPF_OK, error.message);
    for (size_t i = 0; i < spf_trace_diagnostic_count(back); i++) {
        spf_diagnostic found = spf_trace_diagnostic(back, i);
        REQUIRE_THAT(found.severity != SPF_DAMAGE, found.name);
    }
    REQUIRE(back->spans.count == trace->spans.count);
    spf_trace_free(back);
}

void check_output(const char *format, spf_text bytes, const spf_trace *trace)
{
    bool is_perfetto = strcmp(format, "perfetto") == 0;
    bool is_chrome = strcmp(format, "chrome") == 0;
    if (strcmp(format, "png") == 0 || strcmp(format, "pdf") == 0)
        return;
    if (!is_perfetto)
        check_utf8(bytes);
    else if (trace && !carries_packets(trace))
        check_protobuf(bytes);
    if (is_chrome || strcmp(format, "json") == 0)
        check_json(bytes);
    for (spf_text rest = bytes; strcmp(format, "jsonl") == 0 && rest.length;)
        check_json(spf_take_until(&rest, '\n'));
    if (trace && (is_perfetto || is_chrome))
        check_reading_back(bytes, trace);
}
