#ifndef SPF_ANALYZERS_SORTED_TABLE_H
#define SPF_ANALYZERS_SORTED_TABLE_H

#include "model/table.h"

typedef struct spf_row_order {
    size_t column;
    bool is_descending;
    size_t top; /* rows to keep; 0 for all */
} spf_row_order;

/* By its name, with or without its unit. A wrong one is SPF_ERR_USAGE. */
spf_status spf_find_column(const spf_table *table, const char *name, size_t *column,
                           spf_error *error);

/*
 * Wraps the table in a sorted one, which owns it; a failure frees it. Equal rows keep their order,
 * and empty cells come last.
 */
spf_status spf_sort_table(spf_table **table, spf_row_order order, spf_error *error);

#endif
