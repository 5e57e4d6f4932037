/* The walk over a table's rows that every table writer shares. */
#ifndef SPF_WRITERS_TABLE_ROWS_H
#define SPF_WRITERS_TABLE_ROWS_H

#include "io/output.h"
#include "model/table.h"
#include "writers/blocks.h"

typedef struct spf_row {
    const spf_table *table;
    void *context;
    unsigned slot; /* below spf_output_slots, and no other thread's for now */
    size_t index;
    spf_buffer scratch; /* for the formatter's own use */
    spf_cell cells[SPF_MAX_COLUMNS];
} spf_row;

typedef void spf_row_formatter(spf_row *row, spf_buffer *out);

/* Formats the rows in parallel, and writes them in order. */
spf_status spf_write_rows(const spf_table *table, spf_row_formatter *format, void *context,
                          spf_output *output, spf_error *error);

#endif
