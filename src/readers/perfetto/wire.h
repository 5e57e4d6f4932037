/* A cursor over the fields of a protobuf message. It copies nothing, and needs padded text. */
#ifndef SPF_READERS_PERFETTO_WIRE_H
#define SPF_READERS_PERFETTO_WIRE_H

#include <endian.h>

#include "base/text.h"
#include "base/varint.h"
#include "proto/schema.h"

/* Matching the whole tag, not just the number, rules out a field of the wrong type. */
#define SPF_VARINT_TAG(number) ((number) << 3 | SPF_WIRE_VARINT)
#define SPF_FIXED64_TAG(number) ((number) << 3 | SPF_WIRE_FIXED64)
#define SPF_BYTES_TAG(number) ((number) << 3 | SPF_WIRE_BYTES)

typedef struct spf_field {
    uint32_t tag;
    uint64_t value;   /* a number's bits, or the length of bytes */
    const char *data; /* what follows the tag and any length */
} spf_field;

typedef struct spf_fields {
    const char *at;
    const char *end;
} spf_fields;

static inline spf_fields spf_fields_of(spf_text message)
{
    return (spf_fields){message.data, spf_text_end(message)};
}

static inline uint32_t spf_field_number(const spf_field *field)
{
    return field->tag >> 3;
}

static inline bool spf_field_has_bytes(const spf_field *field)
{
    return (field->tag & 7) == SPF_WIRE_BYTES;
}

/* Only for a field that has bytes. */
static inline spf_text spf_field_text(const spf_field *field)
{
    return (spf_text){field->data, (size_t)field->value};
}

static inline uint64_t spf_load_le64(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return le64toh(word);
}

static inline double spf_real_of_bits(uint64_t bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* As spf_take_varint. Lengths vary too much to predict, so up to eight bytes go without a loop. */
__attribute__((always_inline)) static inline uint64_t spf_wire_varint(const char **at)
{
    uint64_t word = spf_load_le64(*at);
    if (!(word & 0x80)) {
        ++*at;
        return word & 0x7F;
    }
    uint32_t half = (uint32_t)word;
    uint32_t half_stops = ~half & 0x80808080;
    if (half_stops) {
        *at += (unsigned)__builtin_ctz(half_stops) / 8 + 1;
        half &= half_stops ^ (half_stops - 1);
        half = (half & 0x007F007F) | (half & 0x7F007F00) >> 1;
        return (half & 0x3FFF) | (half >> 16) << 14;
    }
    uint64_t stops = ~word & 0x8080808080808080;
    if (!stops)
        return spf_take_varint(at);
    *at += (unsigned)__builtin_ctzll(stops) / 8 + 1;
    word &= (stops ^ (stops - 1)) & 0x7F7F7F7F7F7F7F7F;
    word = (word & 0x007F007F007F007F) | (word & 0x7F007F007F007F00) >> 1;
    word = (word & 0x00003FFF00003FFF) | (word & 0x3FFF00003FFF0000) >> 2;
    return (word & 0x000000000FFFFFFF) | (word & 0x0FFFFFFF00000000) >> 4;
}

/* Perfetto's own writer pads the length of a message to four bytes, and most need only one. */
__attribute__((always_inline)) static inline uint64_t spf_wire_length(const char **at)
{
    uint32_t half = (uint32_t)spf_load_le64(*at);
    if ((half & ~0x7FU) != 0x00808080)
        return spf_wire_varint(at);
    *at += sizeof half;
    return half & 0x7F;
}

/* Returns what follows the tag, or NULL if no field has such a tag. */
__attribute__((always_inline)) static inline const char *spf_wire_long_tag(const char *at,
                                                                           uint32_t *tag)
{
    uint32_t second = (uint8_t)at[1];
    if (*tag >= 0x80 && second - 1 < 0x7F) {
        *tag += (second - 1) << 7;
        return at + 2;
    }
    uint64_t whole = spf_take_varint(&at);
    *tag = (uint32_t)whole;
    return whole - 8 > UINT32_MAX - 8 ? NULL : at;
}

/*
 * False at the end, and at a field that is malformed or cut off. The cursor stays before such a
 * field, so spf_fields_ended tells the two apart.
 */
__attribute__((always_inline)) static inline bool spf_next_field(spf_fields *fields,
                                                                 spf_field *field)
{
    const char *at = fields->at;
    if (at >= fields->end)
        return false;
    uint32_t tag = (uint8_t)*at++;
    if (tag - 8 >= 0x80 - 8 && !(at = spf_wire_long_tag(at - 1, &tag)))
        return false;
    const char *next;
    if ((tag & 7) == SPF_WIRE_VARINT) {
        field->value = spf_wire_varint(&at);
        next = at;
    } else if ((tag & 7) == SPF_WIRE_BYTES) {
        field->value = spf_wire_length(&at);
        if (at > fields->end || field->value > (uint64_t)(fields->end - at))
            return false;
        next = at + field->value;
    } else if ((tag & 3) == 1) {
        field->value = tag & 4 ? (uint32_t)spf_load_le64(at) : spf_load_le64(at);
        next = at + (tag & 4 ? 4 : 8);
    } else {
        return false;
    }
    if ((tag & 7) != SPF_WIRE_BYTES && next > fields->end)
        return false;
    field->tag = tag;
    field->data = at;
    fields->at = next;
    return true;
}

static inline bool spf_fields_ended(const spf_fields *fields)
{
    return fields->at == fields->end;
}

/* For fields that mostly come in one order: takes the next if it is this number, below 16. */
static inline void spf_take_expected(spf_fields *fields, uint32_t number, uint64_t *value)
{
    if (fields->at < fields->end && (uint8_t)*fields->at == SPF_VARINT_TAG(number)) {
        fields->at++;
        *value = spf_wire_varint(&fields->at);
    }
}

/* Goes on to the next field with this tag. */
static inline bool spf_seek_field(spf_fields *fields, uint32_t tag, spf_field *field)
{
    while (spf_next_field(fields, field))
        if (field->tag == tag)
            return true;
    return false;
}

/* The first such field of a message; 0 or empty if it has none. */
static inline uint64_t spf_find_number(spf_text message, uint32_t number)
{
    spf_fields fields = spf_fields_of(message);
    spf_field field;
    return spf_seek_field(&fields, SPF_VARINT_TAG(number), &field) ? field.value : 0;
}

static inline spf_text spf_find_bytes(spf_text message, uint32_t number)
{
    spf_fields fields = spf_fields_of(message);
    spf_field field;
    return spf_seek_field(&fields, SPF_BYTES_TAG(number), &field) ? spf_field_text(&field)
                                                                  : (spf_text){message.data, 0};
}

/* Takes the next number of a packed column. */
static inline bool spf_next_packed(spf_fields *column, uint64_t *value)
{
    if (column->at >= column->end)
        return false;
    *value = spf_wire_varint(&column->at);
    return column->at <= column->end;
}

/* Walks one repeated number field of a message, packed or not. */
typedef struct spf_numbers {
    spf_fields fields;
    spf_fields packed;
    uint32_t tag; /* of one number that is not packed */
} spf_numbers;

static inline spf_numbers spf_numbers_of(spf_text message, uint32_t tag)
{
    return (spf_numbers){spf_fields_of(message), {message.data, message.data}, tag};
}

bool spf_next_number(spf_numbers *numbers, uint64_t *value);

#endif
