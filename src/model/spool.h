/* A table of any length that holds its own rows, packed, in a store of its own. */
#ifndef SPF_MODEL_SPOOL_H
#define SPF_MODEL_SPOOL_H

#include "base/rows.h"
#include "model/table.h"

/* A failed allocation sticks in table.store. */
typedef struct spf_spool {
    spf_table table;
    spf_arena arena;
    spf_rows rows; /* where each starts */
    spf_buffer packed;
    spf_buffer json;
} spf_spool;

/* It starts with no columns. NULL on failure. */
spf_spool *spf_spool_create(uint64_t memory);

static inline void spf_spool_free(spf_spool *spool)
{
    spf_table_free(spool ? &spool->table : NULL);
}

/* The name is copied. The rows before it have an empty cell there. */
spf_status spf_spool_add_column(spf_spool *spool, spf_text name, spf_column_type type,
                                spf_error *error);

/* A cell for each column. Args need table.strings, and become JSON text. */
void spf_spool_add_row(spf_spool *spool, const spf_cell *cells);

/* Takes the table's columns if it has none yet, or else fails unless they are its own. */
spf_status spf_spool_match_columns(spf_spool *spool, const spf_table *table, spf_error *error);

/* The same, and then its rows. */
spf_status spf_spool_add_table(spf_spool *spool, const spf_table *table, spf_error *error);

#endif
