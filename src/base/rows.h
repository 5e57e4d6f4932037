/* A table of rows of one size, in a store's segments. Rows never move. */
#ifndef SPF_BASE_ROWS_H
#define SPF_BASE_ROWS_H

#include "base/buffer.h"
#include "base/store.h"

/* Starts as {.store = store}. */
typedef struct spf_rows {
    spf_store *store;
    SPF_ARRAY(spf_segment *) segments;
    SPF_ARRAY(char *) starts; /* each segment's data, one load nearer */
    size_t count;
} spf_rows;

bool spf_rows_add_segment(spf_rows *rows);
void spf_rows_truncate(spf_rows *rows, size_t count, size_t row_size);
void spf_rows_free(spf_rows *rows);

/* The macros pass a constant size, which turns these divisions into multiplications. */
static inline void *spf_row_address(const spf_rows *rows, size_t index, size_t row_size)
{
    size_t per_segment = SPF_SEGMENT_SIZE / row_size;
    return rows->starts.items[index / per_segment] + index % per_segment * row_size;
}

static inline void *spf_rows_at(const spf_rows *rows, size_t index, size_t row_size)
{
    spf_store_touch(rows->store);
    return spf_row_address(rows, index, row_size);
}

static inline void *spf_rows_append(spf_rows *rows, size_t row_size)
{
    if (rows->count == rows->starts.count * (SPF_SEGMENT_SIZE / row_size) &&
        !spf_rows_add_segment(rows))
        return NULL;
    void *row = spf_row_address(rows, rows->count++, row_size);
    SPF_UNPOISON(row, row_size);
    return row;
}

#define SPF_ROW(type, rows, index) ((type *)spf_rows_at(rows, index, sizeof(type)))

/* A new row with undefined contents, or NULL with the failure noted in the store. */
#define SPF_APPEND(type, rows) ((type *)spf_rows_append(rows, sizeof(type)))

/* Walks rows in order. Starts as {.rows = rows}. */
typedef struct spf_cursor {
    const spf_rows *rows;
    size_t index; /* of the next row */
} spf_cursor;

static inline void *spf_cursor_next(spf_cursor *cursor, size_t row_size)
{
    if (cursor->index >= cursor->rows->count)
        return NULL;
    return spf_rows_at(cursor->rows, cursor->index++, row_size);
}

/* The next row, or NULL at the end. */
#define SPF_NEXT(type, cursor) ((type *)spf_cursor_next(cursor, sizeof(type)))

#endif
