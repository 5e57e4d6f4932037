#include "base/rows.h"

bool spf_rows_add_segment(spf_rows *rows)
{
    size_t count = rows->segments.count;
    if (!SPF_RESERVE(rows->segments, count + 1) || !SPF_RESERVE(rows->starts, count + 1)) {
        spf_store_fail_memory(rows->store);
        return false;
    }
    spf_segment *fresh = spf_store_take(rows->store);
    if (!fresh)
        return false;
    if (count > 0)
        spf_store_seal(rows->store, SPF_LAST(rows->segments));
    rows->segments.items[rows->segments.count++] = fresh;
    rows->starts.items[rows->starts.count++] = fresh->data;
    SPF_POISON(fresh->data, SPF_SEGMENT_SIZE);
    return true;
}

void spf_rows_truncate(spf_rows *rows, size_t count, size_t row_size)
{
    size_t per_segment = SPF_SEGMENT_SIZE / row_size;
    size_t kept = (count + per_segment - 1) / per_segment;
    while (rows->segments.count > kept)
        spf_store_give_back(rows->store, rows->segments.items[--rows->segments.count]);
    rows->starts.count = kept;
    rows->count = count;
    if (count % per_segment)
        SPF_POISON(spf_row_address(rows, count, row_size),
                   SPF_SEGMENT_SIZE - count % per_segment * row_size);
}

void spf_rows_free(spf_rows *rows)
{
    spf_rows_truncate(rows, 0, 1);
    SPF_FREE(rows->segments);
    SPF_FREE(rows->starts);
    *rows = (spf_rows){.store = rows->store};
}
