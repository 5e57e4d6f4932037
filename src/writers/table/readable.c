#include "writers/table/readable.h"

#include <math.h>
#include <wchar.h>

#include "base/number.h"
#include "base/plain.h"
#include "base/utf8.h"
#include "model/json_text.h"

#define MOST_CHARACTER_BYTES ((size_t)4)
#define ELLIPSIS SPF_TEXT("...")
#define NUMBER_ROOM (SPF_NUMBER_ROOM + 8)

static char *put_fixed(char *at, bool is_negative, uint64_t whole, uint64_t fraction, int digits)
{
    *at = '-';
    at = spf_put_uint(at + is_negative, whole);
    *at = '.';
    return spf_put_padded(at + 1, (uint32_t)fraction, digits);
}

static uint64_t magnitude_of(int64_t value)
{
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

char *spf_put_duration(char *at, int64_t nanoseconds)
{
    uint64_t thousandths = magnitude_of(nanoseconds);
    if (thousandths < 1000)
        return spf_put_text(spf_put_int(at, nanoseconds), SPF_TEXT(" ns"));
    spf_text unit = SPF_TEXT(" us");
    if (thousandths >= 999999500) {
        thousandths = (thousandths + 500000) / 1000000;
        unit = SPF_TEXT(" s");
    } else if (thousandths >= 1000000) {
        thousandths = (thousandths + 500) / 1000;
        unit = SPF_TEXT(" ms");
    }
    at = put_fixed(at, nanoseconds < 0, thousandths / 1000, thousandths % 1000, 3);
    return spf_put_text(at, unit);
}

static char *put_integer(char *at, int64_t value, spf_column_type type)
{
    const uint64_t second = 1000000000;
    if (type == SPF_COLUMN_DURATION)
        return spf_put_duration(at, value);
    if (type != SPF_COLUMN_TIME)
        return spf_put_int(at, value);
    at = put_fixed(at, value < 0, magnitude_of(value) / second, magnitude_of(value) % second, 9);
    return spf_put_text(at, SPF_TEXT(" s"));
}

static char *put_real(char *at, double value, spf_column_type type)
{
    bool is_ordinary = fabs(value) < 1e12;
    if (type == SPF_COLUMN_PERCENT && is_ordinary) {
        uint64_t tenths = (uint64_t)llround(fabs(value) * 10);
        at = put_fixed(at, value < 0 && tenths, tenths / 10, tenths % 10, 1);
        return spf_put_text(at, SPF_TEXT("%"));
    }
    if (type == SPF_COLUMN_REAL && is_ordinary && fabs(value) >= 0.1)
        return spf_put_scaled(at, llround(value * 1000), 3);
    return at + spf_snprintf(at, NUMBER_ROOM, "%.4g", value);
}

/* Takes a character off the text, and returns how many columns it fills in this locale. */
static size_t take_character(spf_text *text)
{
    mbstate_t state = {0};
    wchar_t character;
    size_t length = 1;
    while (length < text->length && spf_continues_character(text->data[length]))
        length++;
    int width = length > 1 && mbrtowc(&character, text->data, length, &state) == length
                    ? wcwidth(character)
                    : 1;
    *text = spf_text_after(*text, length);
    return width < 0 ? 1 : (size_t)width;
}

static size_t width_of(spf_text text)
{
    size_t width = 0;
    while (text.length)
        width += take_character(&text);
    return width;
}

/* Returns the new width. */
static size_t cut_middle(spf_buffer *cell, size_t width, size_t widest)
{
    spf_text rest = spf_buffer_text(cell);
    size_t head_width = 0;
    while (head_width < widest * 2 / 3)
        head_width += take_character(&rest);
    char *cut = cell->data + (rest.data - cell->data);
    width += ELLIPSIS.length;
    while (width > widest)
        width -= take_character(&rest);
    cut = spf_put_text(cut, ELLIPSIS);
    memmove(cut, rest.data, rest.length);
    spf_buffer_advance(cell, cut + rest.length);
    return width;
}

/* Leaves out a middle that is sure to be cut, so that long text costs no more than short. */
static void add_ends(spf_buffer *cell, spf_text text, size_t widest)
{
    if (text.length / (4 * MOST_CHARACTER_BYTES) > widest) {
        spf_text head = {text.data, MOST_CHARACTER_BYTES * widest};
        spf_text tail = spf_text_after(text, text.length - head.length);
        while (head.length && spf_continues_character(*spf_text_end(head)))
            head.length--;
        while (tail.length && spf_continues_character(tail.data[0]))
            tail = spf_text_after(tail, 1);
        if (width_of(head) >= widest && width_of(tail) >= widest) {
            spf_buffer_add(cell, head);
            text = tail;
        }
    }
    spf_buffer_add(cell, text);
}

size_t spf_render_cell(spf_row *row, size_t column, size_t widest)
{
    const spf_cell *cell = &row->cells[column];
    spf_column_type type = row->table->columns[column].type;
    spf_buffer *text = &row->scratch;
    text->length = 0;
    char *at = spf_buffer_reserve(text, NUMBER_ROOM);
    if (!at || cell->kind == SPF_CELL_EMPTY)
        return 0;
    if (cell->kind == SPF_CELL_INTEGER || cell->kind == SPF_CELL_REAL) {
        spf_buffer_advance(text, cell->kind == SPF_CELL_REAL
                                     ? put_real(at, cell->real, type)
                                     : put_integer(at, cell->integer, type));
        return text->length;
    }
    if (cell->kind == SPF_CELL_ARGS)
        spf_json_add_args(text, cell->args, row->table->strings);
    else
        add_ends(text, cell->text, widest);
    size_t width = text->length;
    if (cell->kind == SPF_CELL_ARGS || (cell->traits & (SPF_HAS_CONTROL | SPF_HAS_NON_ASCII))) {
        spf_make_printable_up_to(text->data, text->data + text->length);
        width = width_of(spf_buffer_text(text));
    }
    return width > widest ? cut_middle(text, width, widest) : width;
}
