#include "analyzers/reordered_table.h"

#include "base/stored_sort.h"
#include "model/packed_row.h"

#define ROWS_PER_STAGE ((size_t)6) /* they take about as long to format as a cache miss lasts */

/* A row is taken to draw on 200 bytes, and a fifth of the store may be paged in. */
#define SHARE_FOR_A_ROW 1024
#define LEAST_PIECE_ROWS ((size_t)4096)
#define PIECE_BITS 24

typedef struct reordered_table {
    spf_table table;
    spf_table *source;
    spf_keyed *order;
    spf_buffer copies; /* if there are any, each value of `order` is an offset here */
} reordered_table;

static bool read_from_source(const spf_table *table, size_t row, spf_cell *cells)
{
    const reordered_table *self = (const reordered_table *)table;
    const spf_table *source = self->source;
    spf_store_touch(table->store);
    for (unsigned stage = 0; source->prefetch_row && stage < SPF_PREFETCH_STAGES; stage++) {
        size_t ahead = row + (SPF_PREFETCH_STAGES - stage) * ROWS_PER_STAGE;
        if (ahead < table->row_count)
            source->prefetch_row(source, self->order[ahead].value, stage);
    }
    return source->read_row(source, self->order[row].value, cells);
}

static bool read_copy(const spf_table *table, size_t row, spf_cell *cells)
{
    const reordered_table *self = (const reordered_table *)table;
    spf_store_touch(table->store);
    return spf_unpack_row(self->copies.data + self->order[row].value, cells) > cells;
}

/*
 * Reading rows at random would fetch several pages of the temporary file for each. So each piece of
 * the source is copied while it is paged in, in the new order. Then a few places are read in turn.
 */
static bool copy_rows(reordered_table *self, size_t piece_rows)
{
    spf_store *store = self->table.store;
    spf_keyed *order = self->order;
    size_t count = self->table.row_count;
    for (size_t rank = 0; rank < count; rank++) {
        spf_store_touch(store);
        uint64_t row = order[rank].value;
        order[rank] =
            (spf_keyed){(int64_t)(row / piece_rows), rank << PIECE_BITS | row % piece_rows};
    }
    if (!spf_sort_stored(store, order, count, SPF_BY_KEY))
        return false;
    for (size_t i = 0; i < count; i++) {
        spf_store_touch(store);
        size_t row = (size_t)order[i].key * piece_rows + order[i].value % (1U << PIECE_BITS);
        order[i] = (spf_keyed){(int64_t)(order[i].value >> PIECE_BITS), self->copies.length};
        spf_cell cells[SPF_MAX_COLUMNS];
        bool is_kept = self->source->read_row(self->source, row, cells);
        spf_pack_row(&self->copies, cells, is_kept ? self->table.column_count : 0);
    }
    self->table.read_row = read_copy;
    return !self->copies.failed && spf_sort_stored(store, order, count, SPF_BY_KEY);
}

static bool copy_if_paged(reordered_table *self)
{
    const spf_store *store = self->table.store;
    if (!spf_store_is_paging(store))
        return true;
    size_t piece_rows = SPF_MAX(store->share / SHARE_FOR_A_ROW, LEAST_PIECE_ROWS);
    piece_rows = SPF_MIN(piece_rows, (size_t)1 << PIECE_BITS);
    return self->table.row_count <= piece_rows || copy_rows(self, piece_rows);
}

static void release(spf_table *table)
{
    reordered_table *self = (reordered_table *)table;
    spf_buffer_free(&self->copies);
    spf_store_free(table->store, self->order);
    spf_table_free(self->source);
}

spf_status spf_reorder_table(spf_table **table, spf_keyed *order, size_t count, spf_error *error)
{
    reordered_table made = {**table, *table, order, {.store = (*table)->store}};
    made.table.row_count = count;
    made.table.read_row = read_from_source;
    made.table.prefetch_row = NULL;
    made.table.unordered = count == (*table)->row_count ? *table : NULL;
    made.table.release = release;
    reordered_table *self = order && copy_if_paged(&made) ? malloc(sizeof *self) : NULL;
    if (!self) {
        release(&made.table);
        return spf_fail_memory(error);
    }
    *self = made;
    *table = &self->table;
    return SPF_OK;
}
