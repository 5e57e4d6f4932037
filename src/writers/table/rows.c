#include "writers/table/rows.h"

#include "base/pipeline.h"

#define ROWS_PER_BLOCK ((size_t)2048)

typedef struct walk {
    const spf_table *table;
    spf_output *output;
    spf_row_formatter *format;
    void *context;
    size_t next_row;
    size_t first_rows[SPF_MAX_THREADS + 2]; /* by slot */
} walk;

static bool plan_block(void *context, unsigned slot)
{
    walk *self = context;
    if (self->table->store)
        spf_store_relieve(self->table->store);
    self->first_rows[slot] = self->next_row;
    self->next_row += ROWS_PER_BLOCK;
    spf_output_count_rows(self->output, ROWS_PER_BLOCK);
    return self->next_row >= self->table->row_count;
}

static void format_block(void *context, unsigned slot, spf_buffer *out)
{
    const walk *self = context;
    const spf_table *table = self->table;
    spf_row_formatter *format = self->format;
    spf_row row = {.table = table, .context = self->context, .slot = slot};
    size_t end = SPF_MIN(self->first_rows[slot] + ROWS_PER_BLOCK, table->row_count);
    for (row.index = self->first_rows[slot]; row.index < end; row.index++)
        if (table->read_row(table, row.index, row.cells))
            format(&row, out);
    out->failed |= row.scratch.failed;
    spf_buffer_free(&row.scratch);
}

spf_status spf_write_rows(const spf_table *table, spf_row_formatter *format, void *context,
                          spf_output *output, spf_error *error)
{
    walk self = {.table = table, .output = output, .format = format, .context = context};
    spf_output_expect_rows(output, table->row_count);
    return spf_output_write_blocks(output, &(spf_blocks){&self, plan_block, format_block}, error);
}

spf_status spf_write_and_free(spf_buffer *buffer, spf_output *output, spf_error *error)
{
    spf_status status = buffer->failed ? spf_fail_memory(error)
                                       : spf_output_write(output, spf_buffer_text(buffer), error);
    spf_buffer_free(buffer);
    return status;
}
