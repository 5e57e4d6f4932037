/* What proto/ says of packets and kernel events, as tables that readers and writers share. */
#ifndef SPF_PROTO_SCHEMA_H
#define SPF_PROTO_SCHEMA_H

#include <stdint.h>

#include "base/text.h"
#include "proto/numbers.h"

enum spf_wire_type {
    SPF_WIRE_VARINT = 0,
    SPF_WIRE_FIXED64 = 1,
    SPF_WIRE_BYTES = 2,
    SPF_WIRE_FIXED32 = 5,
};

/* A type beside protobuf's own: an id from the sequence's kernel symbols, or else an address. */
#define PB_FIELD_SYMBOL 32

/* The arg of a raw event that has no schema: its payload as it was on the wire, tag included. */
#define SPF_FTRACE_PAYLOAD_KEY "payload"

/* The tables hold no pointers, which would have to be relocated at every start. */
typedef struct spf_schema_field {
    char name[36];
    uint16_t number;
    uint8_t type; /* a PB_FIELD_ value */
    bool is_repeated;
} spf_schema_field;

typedef struct spf_schema {
    const char *name;
    uint32_t number;
    const spf_schema_field *fields; /* NULL if only the name is known */
    size_t field_count;
} spf_schema;

/* For a list from numbers.h: `{PB_CLOCK_FIELDS(SPF_SCHEMA_FIELD)}`. */
#define SPF_SCHEMA_FIELD(name, number, type, is_repeated) \
    {#name, number, PB_FIELD_##type, is_repeated},

/* A payload of FtraceEvent; all zero if it is unknown. These search, so remember the answer. */
spf_schema spf_ftrace_schema(uint32_t number);
spf_schema spf_ftrace_schema_named(spf_text name);

/* NULL if the schema has no such field. */
const spf_schema_field *spf_schema_field_at(const spf_schema *schema, uint32_t number);

/* The name of a field of TracePacket, or NULL. */
const char *spf_packet_field_name(uint32_t number);

#endif
