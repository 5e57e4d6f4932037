/* A table with a first column, `file`, that says whose rows they are. */
#ifndef SPF_MODEL_LABELLED_TABLE_H
#define SPF_MODEL_LABELLED_TABLE_H

#include "model/table.h"

/* It borrows the table and the label, and needs no freeing. */
typedef struct spf_labelled_table {
    spf_table table;
    const spf_table *original;
    spf_cell label;
} spf_labelled_table;

/* A NULL label adds no column. Otherwise one that is already called `file` becomes `own_file`. */
spf_status spf_label_table(spf_labelled_table *labelled, const spf_table *table, const char *label,
                           spf_error *error);

#endif
