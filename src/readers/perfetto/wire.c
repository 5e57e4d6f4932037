#include "readers/perfetto/wire.h"

static bool next_in_column(spf_numbers *numbers, uint64_t *value)
{
    if ((numbers->tag & 7) == SPF_WIRE_VARINT)
        return spf_next_packed(&numbers->packed, value);
    if (numbers->packed.end - numbers->packed.at < 8)
        return false;
    *value = spf_load_le64(numbers->packed.at);
    numbers->packed.at += 8;
    return true;
}

bool spf_next_number(spf_numbers *numbers, uint64_t *value)
{
    while (!next_in_column(numbers, value)) {
        spf_field field;
        if (!spf_next_field(&numbers->fields, &field))
            return false;
        if (field.tag == numbers->tag) {
            *value = field.value;
            return true;
        }
        if (field.tag == SPF_BYTES_TAG(numbers->tag >> 3))
            numbers->packed = spf_fields_of(spf_field_text(&field));
    }
    return true;
}
