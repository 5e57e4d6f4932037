#include "analyzers/diff/series.h"

#include "model/packed_row.h"

bool spf_series_start(spf_series *series)
{
    series->rows.store = series->store = spf_store_create(0);
    series->keys = series->store ? spf_pool_create(series->store, false) : NULL;
    if (series->keys)
        spf_interner_start(&series->interner, series->keys);
    return series->keys != NULL;
}

void spf_series_free(spf_series *series)
{
    SPF_FREE(series->rows);
    spf_buffer_free(&series->packed);
    spf_pool_destroy(series->keys);
    spf_store_destroy(series->store);
}

spf_series_row *spf_series_row_of(spf_series *series, const spf_cell *keys, size_t key_count)
{
    series->packed.length = 0;
    spf_pack_row(&series->packed, keys, key_count);
    size_t number =
        series->packed.failed ? 0 : spf_intern(&series->interner, spf_buffer_text(&series->packed));
    if (!number || (number > series->rows.count && !SPF_PUSH(series->rows, (spf_series_row){0})))
        return NULL;
    return &series->rows.items[number - 1];
}

spf_cell *spf_put_series_keys(spf_cell *cells, const spf_series *series, size_t row)
{
    return spf_unpack_row(spf_pool_get(series->keys, (uint32_t)row + 1)->data, cells);
}

void spf_series_prefetch(const spf_series *series, size_t row, unsigned stage)
{
    uint32_t number = (uint32_t)row + 1;
    if (stage == 0) {
        __builtin_prefetch(&series->rows.items[row]);
        __builtin_prefetch(&series->rows.items[row].sides[SPF_DIFF_NEW].runs);
        spf_pool_prefetch(series->keys, number);
    } else if (stage == 1) {
        __builtin_prefetch(spf_pool_get(series->keys, number)->data);
    }
}
