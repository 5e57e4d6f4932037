#ifndef SPF_ANALYZERS_REORDERED_TABLE_H
#define SPF_ANALYZERS_REORDERED_TABLE_H

#include "base/sort.h"
#include "model/table.h"

/*
 * Wraps the table in one that has the rows that the values of `order` name. It owns the table, and
 * `order`, which is a block of the table's store. A failure frees both; a NULL `order` is one.
 */
spf_status spf_reorder_table(spf_table **table, spf_keyed *order, size_t count, spf_error *error);

#endif
