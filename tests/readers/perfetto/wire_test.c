#include "readers/perfetto/wire.h"

#include "support/support.h"

/* Padded with empty groups, as the format allows, to at least `width` bytes. */
static char *put_wide(char *at, uint64_t value, size_t width)
{
    char *end = spf_put_varint(at, value);
    for (; end < at + width; *end++ = 0)
        end[-1] = (char)(end[-1] | 0x80);
    return end;
}

Test(perfetto_wire, a_field_reads_the_same_at_any_width_and_not_when_cut)
{
    uint64_t seed = 1;
    size_t wrong = 0;
    for (int round = 0; round < 20000; round++) {
        char bytes[512] = {0};
        bool has_bytes = round % 2;
        uint32_t number = 1 + (uint32_t)random_below(&seed, 1U << random_below(&seed, 29));
        uint32_t tag = has_bytes ? SPF_BYTES_TAG(number) : SPF_VARINT_TAG(number);
        uint64_t value = random_next(&seed);
        value = has_bytes ? value % 300 : value >> random_below(&seed, 64);
        char *end = put_wide(bytes, tag, random_below(&seed, 5));
        end = put_wide(end, value, random_below(&seed, 10)) + (has_bytes ? value : 0);

        spf_field field;
        spf_fields whole = {bytes, end};
        wrong += !spf_next_field(&whole, &field) || field.tag != tag || field.value != value ||
                 !spf_fields_ended(&whole);
        spf_fields cut = {bytes, bytes + random_below(&seed, (uint64_t)(end - bytes))};
        wrong += spf_next_field(&cut, &field) || cut.at != bytes;
    }
    cr_expect_eq(wrong, 0);
}

Test(perfetto_wire, no_field_has_the_number_zero_or_a_tag_past_32_bits)
{
    const uint64_t tags[] = {0, SPF_WIRE_BYTES, (uint64_t)1 << 32 | 8};
    for (size_t i = 0; i < SPF_COUNT(tags); i++) {
        for (size_t width = 1; width < 4; width++) {
            char bytes[32] = {0};
            spf_field field;
            spf_fields fields = {bytes, put_wide(bytes, tags[i], width) + 1};
            cr_expect_not(spf_next_field(&fields, &field), "tag %zu, width %zu", i, width);
        }
    }
}
