#include "fuzz/engine/mutate.h"

#include <inttypes.h>

#include "base/varint.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static uint64_t below(mutation *self, uint64_t bound)
{
    return random_below(&self->random, bound);
}

/* Small, so that ids and times coincide, or near a power of two, whatever the unit. */
static uint64_t telling_number(mutation *self)
{
    static const unsigned powers[] = {7, 8, 13, 15, 16, 24, 31, 32, 53, 61, 62, 62, 63, 63, 64};
    static const uint64_t units[] = {1, 1, 1000, 1000000000};
    if (below(self, 2))
        return below(self, below(self, 2) ? 8 : 128);
    uint64_t edge = UINT64_MAX >> (64 - powers[below(self, SPF_COUNT(powers))]);
    uint64_t number = edge / units[below(self, SPF_COUNT(units))] + below(self, 4) - 1;
    return below(self, 4) ? number : 0 - number;
}

static void mutate_bytes(mutation *self, spf_text input)
{
    size_t room = SPF_MAX(SPF_MIN(input.length + 64, self->room), input.length + 1);
    char *at = spf_buffer_reserve(&self->out, room);
    spf_put_text(at, input);
    spf_buffer_advance(&self->out, at + LLVMFuzzerMutate((uint8_t *)at, input.length, room));
}

/* The length of the field that starts the text, or 0. `head` is that of its tag and any size. */
static size_t measure_field(spf_text text, uint64_t *tag, size_t *head)
{
    uint64_t values[2] = {0};
    size_t at = 0;
    for (size_t i = 0; i < SPF_COUNT(values) && (!i || *values % 8 == 0 || *values % 8 == 2); i++) {
        unsigned shift = 0;
        do {
            if (at == text.length || shift > 63)
                return 0;
            values[i] |= (uint64_t)(text.data[at] & 0x7F) << shift;
            shift += 7;
        } while (text.data[at++] & 0x80);
    }
    const uint64_t sizes[8] = {0, 8, values[1], UINT64_MAX, UINT64_MAX, 4, UINT64_MAX, UINT64_MAX};
    *tag = values[0];
    *head = at;
    return *tag >= 8 && sizes[*tag % 8] <= text.length - at ? at + sizes[*tag % 8] : 0;
}

/* A field, a line, or a JSON object with its comma. */
static size_t measure_unit(const mutation *self, spf_text text)
{
    uint64_t tag;
    size_t head;
    if (self->is_protobuf)
        return measure_field(text, &tag, &head);
    for (size_t i = 1; i < text.length; i++)
        if (text.data[i - 1] == '\n' || (text.data[i] == '{' && strchr(",[", text.data[i - 1])))
            return i;
    return text.length;
}

/* Empty if there is none. */
static spf_text pick_unit(mutation *self, spf_text text)
{
    spf_text picked = {text.data, 0};
    for (size_t count = 1, length; (length = measure_unit(self, text)); count++) {
        if (below(self, count) == 0)
            picked = (spf_text){text.data, length};
        text = spf_text_after(text, length);
    }
    return picked;
}

static void add_varint(mutation *self, uint64_t value)
{
    char room[SPF_VARINT_ROOM];
    spf_buffer_add(&self->out, spf_text_between(room, spf_put_varint(room, value)));
}

static void change_field(mutation *self, spf_text field, const spf_text *donor)
{
    uint64_t tag = 8;
    size_t head = 0;
    measure_field(field, &tag, &head);
    if (!donor && below(self, 8) == 0) {
        spf_buffer_add(&self->out, field);
        tag = (1 + below(self, UINT64_C(8) << below(self, 7))) * 8 + (below(self, 2) ? tag % 8 : 0);
    }
    add_varint(self, tag);
    if (tag % 8 == 0) {
        add_varint(self, telling_number(self));
        return;
    }
    mutation inner = *self;
    inner.out = (spf_buffer){0};
    spf_text contents = spf_text_after(field, head);
    if (donor)
        cross(&inner, contents, *donor);
    else
        mutate(&inner, contents);
    self->random = inner.random;
    if (tag % 8 == 2)
        add_varint(self, inner.out.length);
    spf_buffer_add(&self->out, spf_buffer_text(&inner.out));
    spf_buffer_free(&inner.out);
}

static void change_number(mutation *self, spf_text line)
{
    size_t start = below(self, line.length);
    while (start < line.length && !spf_is_digit(line.data[start]))
        start++;
    size_t end = start;
    while (end < line.length && spf_is_digit(line.data[end]))
        end++;
    while (start && spf_is_digit(line.data[start - 1]))
        start--;
    uint64_t number = telling_number(self);
    spf_buffer_add(&self->out, (spf_text){line.data, start});
    if (below(self, 8))
        spf_buffer_printf(&self->out, "%" PRId64, (int64_t)number);
    else
        spf_buffer_printf(&self->out, "%" PRIu64, number);
    spf_buffer_add(&self->out, spf_text_after(line, end));
}

void mutate(mutation *self, spf_text input)
{
    spf_text unit = pick_unit(self, input);
    uint64_t way = below(self, self->is_protobuf ? 24 : 12);
    if (!unit.length || way == 0 || (!self->is_protobuf && way > 6)) {
        mutate_bytes(self, input);
        return;
    }
    spf_buffer_add(&self->out, spf_text_between(input.data, unit.data));
    if (way <= 2) {
        /* The unit goes, or another comes before it. */
        spf_buffer_add(&self->out, way == 1 ? SPF_TEXT("") : pick_unit(self, input));
        spf_buffer_add(&self->out, way == 1 ? SPF_TEXT("") : unit);
    } else if (self->is_protobuf) {
        change_field(self, unit, NULL);
    } else {
        change_number(self, unit);
    }
    spf_buffer_add(&self->out, spf_text_between(spf_text_end(unit), spf_text_end(input)));
}

void cross(mutation *self, spf_text input, spf_text donor)
{
    spf_text place = pick_unit(self, input);
    spf_text gift = pick_unit(self, donor);
    uint64_t tags[2];
    size_t heads[2];
    spf_buffer_add(&self->out, spf_text_between(input.data, place.data));
    if (self->is_protobuf && measure_field(place, &tags[0], &heads[0]) &&
        measure_field(gift, &tags[1], &heads[1]) && tags[0] == tags[1] && tags[0] % 8 == 2 &&
        below(self, 2)) {
        gift = spf_text_after(gift, heads[1]);
        change_field(self, place, &gift);
    } else {
        spf_buffer_add(&self->out, gift);
        spf_buffer_add(&self->out, place);
    }
    spf_buffer_add(&self->out, spf_text_between(spf_text_end(place), spf_text_end(input)));
}
