#include "analyzers/diff/series.h"

/* A packed cell is its kind and traits, a byte each, then a number or a length, then any text. */
#define PACKED_HEAD (2 + sizeof(int64_t))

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

static void pack_cell(spf_buffer *packed, const spf_cell *cell)
{
    spf_text text = cell->kind == SPF_CELL_TEXT ? cell->text : SPF_TEXT("");
    bool is_number = cell->kind == SPF_CELL_INTEGER || cell->kind == SPF_CELL_REAL;
    int64_t word = is_number ? cell->integer : (int64_t)text.length;
    char *at = spf_buffer_reserve(packed, PACKED_HEAD + text.length);
    if (!at)
        return;
    *at++ = (char)cell->kind;
    *at++ = (char)cell->traits;
    spf_buffer_advance(packed, spf_put_text(mempcpy(at, &word, sizeof word), text));
}

spf_series_row *spf_series_row_of(spf_series *series, const spf_cell *keys, size_t key_count)
{
    series->packed.length = 0;
    for (size_t i = 0; i < key_count; i++)
        pack_cell(&series->packed, &keys[i]);
    size_t number =
        series->packed.failed ? 0 : spf_intern(&series->interner, spf_buffer_text(&series->packed));
    if (!number || (number > series->rows.count && !SPF_PUSH(series->rows, (spf_series_row){0})))
        return NULL;
    return &series->rows.items[number - 1];
}

spf_cell *spf_put_series_keys(spf_cell *cells, const spf_series *series, size_t row)
{
    spf_text packed = spf_string_text(spf_pool_get(series->keys, (uint32_t)row + 1));
    for (; packed.length; cells++) {
        int64_t word;
        memcpy(&word, packed.data + 2, sizeof word);
        cells->kind = (spf_cell_kind)packed.data[0];
        cells->traits = (uint8_t)packed.data[1];
        packed = spf_text_after(packed, PACKED_HEAD);
        cells->integer = word;
        if (cells->kind == SPF_CELL_TEXT) {
            cells->text = (spf_text){packed.data, (size_t)word};
            packed = spf_text_after(packed, (size_t)word);
        }
    }
    return cells;
}

void spf_series_prefetch(const spf_series *series, size_t row, unsigned stage)
{
    uint32_t number = (uint32_t)row + 1;
    if (stage == 0) {
        __builtin_prefetch(&series->rows.items[row]);
        __builtin_prefetch(&series->rows.items[row].sides[SPF_DIFF_NEW].runs);
        __builtin_prefetch(&series->keys->pages[number >> SPF_POOL_PAGE_BITS]
                                               [number & ((1U << SPF_POOL_PAGE_BITS) - 1)]);
    } else if (stage == 1) {
        __builtin_prefetch(spf_pool_get(series->keys, number)->data);
    }
}
