/* A row is its number of cells, and for each its kind and then its value. */
#include "model/packed_row.h"

#include "base/varint.h"

void spf_pack_row(spf_buffer *out, const spf_cell *cells, size_t count)
{
    spf_buffer_add_char(out, (char)count);
    for (const spf_cell *cell = cells; cell < cells + count; cell++) {
        size_t text_length = cell->kind == SPF_CELL_TEXT ? cell->text.length : 0;
        char *at = spf_buffer_reserve(out, 1 + 2 * SPF_VARINT_ROOM + text_length);
        if (!at)
            return;
        *at++ = (char)cell->kind;
        if (cell->kind == SPF_CELL_TEXT)
            at = spf_put_varint(spf_put_varint(at, cell->traits), text_length);
        else if (cell->kind != SPF_CELL_EMPTY) /* any other value, through the cell's union */
            at = spf_put_varint(at, (uint64_t)cell->integer);
        spf_buffer_advance(out, text_length ? spf_put_text(at, cell->text) : at);
    }
}

spf_cell *spf_unpack_row(const char *packed, spf_cell *cells)
{
    for (size_t left = (size_t)*packed++; left; left--, cells++) {
        *cells = spf_cell_of_kind((spf_cell_kind)*packed++);
        if (cells->kind == SPF_CELL_TEXT) {
            cells->traits = (unsigned)spf_take_varint(&packed);
            cells->text.length = spf_take_varint(&packed);
            cells->text.data = packed;
            packed += cells->text.length;
        } else if (cells->kind != SPF_CELL_EMPTY) {
            cells->integer = (int64_t)spf_take_varint(&packed);
        }
    }
    return cells;
}
