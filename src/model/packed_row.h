/* A row of cells as bytes that hold their own text. Equal rows give equal bytes. */
#ifndef SPF_MODEL_PACKED_ROW_H
#define SPF_MODEL_PACKED_ROW_H

#include "model/table.h"

/* Args stay where they are, and are pointed to. */
void spf_pack_row(spf_buffer *out, const spf_cell *cells, size_t count);

/* Returns the cell after the last. Their text lies in the packed bytes. */
spf_cell *spf_unpack_row(const char *packed, spf_cell *cells);

#endif
