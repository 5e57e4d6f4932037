/* Cells for people: rounded units, and nothing that could drive a terminal. */
#ifndef SPF_WRITERS_TABLE_READABLE_H
#define SPF_WRITERS_TABLE_READABLE_H

#include "writers/table/rows.h"

/* In the largest unit up to seconds that it fills, such as "1.250 ms". It needs 40 bytes. */
char *spf_put_duration(char *at, int64_t nanoseconds);

/* Puts the cell's text in the row's scratch, without its middle if too wide. Returns the width. */
size_t spf_render_cell(spf_row *row, size_t column, size_t widest);

static inline bool spf_is_flush_left(const spf_column *column)
{
    return column->type == SPF_COLUMN_TEXT || column->type == SPF_COLUMN_JSON;
}

#endif
