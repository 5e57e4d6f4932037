#include "writers/perfetto/packets.h"

#include <inttypes.h>

#include "proto/trace.pb-c.h"
#include "support/kept.h"
#include "writers/perfetto/plan.h"

static void add_message(spf_buffer *out, const ProtobufCMessage *message);

#define VALUE(type) (((const type *)values)[index])

static void add_value(spf_buffer *out, const ProtobufCFieldDescriptor *field, const void *values,
                      size_t index)
{
    if (out->length && !strchr("{\n", out->data[out->length - 1]))
        spf_buffer_add_char(out, ' ');
    spf_buffer_add(out, spf_text_of(field->name));
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        spf_buffer_add_char(out, '{');
        add_message(out, VALUE(ProtobufCMessage *const));
        spf_buffer_add_char(out, '}');
        break;
    case PROTOBUF_C_TYPE_STRING:
        spf_buffer_printf(out, "='%s'", VALUE(char *const));
        break;
    case PROTOBUF_C_TYPE_BYTES:
        spf_buffer_printf(out, "=<%zu bytes>", VALUE(ProtobufCBinaryData).len);
        break;
    case PROTOBUF_C_TYPE_DOUBLE:
        spf_buffer_printf(out, "=%g", VALUE(double));
        break;
    case PROTOBUF_C_TYPE_FLOAT:
        spf_buffer_printf(out, "=%g", VALUE(float));
        break;
    case PROTOBUF_C_TYPE_INT64:
        spf_buffer_printf(out, "=%" PRId64, VALUE(int64_t));
        break;
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
        spf_buffer_printf(out, "=%" PRIu64, VALUE(uint64_t));
        break;
    case PROTOBUF_C_TYPE_UINT32:
        spf_buffer_printf(out, "=%" PRIu32, VALUE(uint32_t));
        break;
    default:
        spf_buffer_printf(out, "=%" PRId32, VALUE(int32_t));
    }
}

static void add_message(spf_buffer *out, const ProtobufCMessage *message)
{
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        const void *member = (const char *)message + field->offset;
        const void *quantifier = (const char *)message + field->quantifier_offset;
        if (field->label == PROTOBUF_C_LABEL_REPEATED) {
            for (size_t j = 0; j < *(const size_t *)quantifier; j++)
                add_value(out, field, *(const void *const *)member, j);
        } else if (field->quantifier_offset ? *(const protobuf_c_boolean *)quantifier
                                            : *(const void *const *)member != NULL) {
            add_value(out, field, member, 0);
        }
    }
    for (unsigned i = 0; i < message->n_unknown_fields; i++)
        spf_buffer_printf(out, " unknown#%" PRIu32, message->unknown_fields[i].tag);
}

const char *dump_packets(spf_trace *trace)
{
    spf_text file = read_file(write_with(&spf_perfetto_writer, trace, 1));
    Spf__Trace *decoded = spf__trace__unpack(NULL, file.length, (const uint8_t *)file.data);
    cr_assert(decoded, "protobuf-c refuses the file");
    spf_buffer out = {0};
    for (size_t i = 0; i < decoded->n_packet; i++) {
        Spf__TracePacket *packet = decoded->packet[i];
        cr_assert(packet->has_trusted_packet_sequence_id || packet->has_compressed_packets);
        if (packet->trusted_packet_sequence_id == SPF_PB_SEQUENCE)
            packet->has_trusted_packet_sequence_id = false;
        add_message(&out, &packet->base);
        spf_buffer_add_char(&out, '\n');
    }
    spf__trace__free_unpacked(decoded, NULL);
    return keep_text(&out);
}
