#include <stdio.h>

#include "base/pipeline.h"
#include "base/pool.h"
#include "base/rows.h"
#include "support/support.h"

enum {
    ITEMS = 500,
    SLOTS = SPF_MAX_SLOTS,
    NAMES_PER_ITEM = 100,
};

typedef struct job {
    unsigned next;
    unsigned scanned;
    unsigned finished;
    unsigned failing_from;
    bool is_misordered;
    unsigned items[SLOTS];
    spf_interner interners[SLOTS];
    uint32_t ids[ITEMS][NAMES_PER_ITEM];
} job;

static spf_status take(void *context, unsigned slot, bool *is_last, spf_error *error)
{
    (void)error;
    job *self = context;
    self->items[slot] = self->next++;
    *is_last = self->next == ITEMS;
    return SPF_OK;
}

/* Neighbouring items share half of their names. */
static spf_status work(void *context, unsigned slot, spf_error *error)
{
    job *self = context;
    unsigned item = self->items[slot];
    if (item >= self->failing_from)
        return SPF_FAIL(error, SPF_ERR_FORMAT, "item %u", item);
    for (unsigned i = 0; i < NAMES_PER_ITEM; i++) {
        char name[32];
        snprintf(name, sizeof name, "name %u", item * NAMES_PER_ITEM / 2 + i);
        self->ids[item][i] = spf_intern(&self->interners[slot], spf_text_of(name));
    }
    return SPF_OK;
}

static spf_status finish(void *context, unsigned slot, spf_error *error)
{
    (void)error;
    job *self = context;
    self->is_misordered |= self->items[slot] != self->finished++;
    return SPF_OK;
}

static spf_status run(job *self, spf_pool *pool, unsigned threads, spf_error *error)
{
    for (size_t i = 0; i < SLOTS; i++)
        spf_interner_start(&self->interners[i], pool);
    return spf_pipeline_run(&(spf_pipeline){self, threads, take, work, finish}, error);
}

Test(pipeline, items_finish_in_order_and_share_one_pool)
{
    static job self = {.failing_from = ITEMS};
    spf_store *store = spf_store_create(0);
    spf_pool *pool = spf_pool_create(store, true);
    spf_error error;
    cr_expect_eq(run(&self, pool, 8, &error), SPF_OK);
    cr_expect(self.finished == ITEMS && !self.is_misordered);
    cr_expect_eq(pool->count, 1 + (ITEMS + 1) * NAMES_PER_ITEM / 2);
    cr_expect_eq(self.ids[7][60], self.ids[8][10]);
    expect_text(spf_pool_get(pool, self.ids[8][10])->data, "name 410");
    spf_pool_destroy(pool);
    spf_store_destroy(store);
}

Test(pipeline, the_earliest_failure_is_the_one_reported)
{
    static job self = {.failing_from = 77};
    spf_store *store = spf_store_create(0);
    spf_pool *pool = spf_pool_create(store, true);
    spf_error error;
    cr_expect_eq(run(&self, pool, 8, &error), SPF_ERR_FORMAT);
    expect_text(error.message, "item 77");
    cr_expect_eq(self.finished, 77);
    spf_pool_destroy(pool);
    spf_store_destroy(store);
}

static spf_status scan(void *context, unsigned slot, spf_error *error)
{
    job *self = context;
    if (self->items[slot] != self->scanned++)
        return SPF_FAIL(error, SPF_ERR_FORMAT, "out of order");
    if (self->items[slot] == self->failing_from)
        return SPF_FAIL(error, SPF_ERR_FORMAT, "item %u", self->items[slot]);
    return SPF_OK;
}

Test(pipeline, scanning_is_in_order_and_stops_at_a_failure)
{
    static job self = {.failing_from = 333};
    spf_error error;
    spf_pipeline pipeline = {&self, 8, take, NULL, finish};
    cr_expect_eq(spf_pipeline_run_scanning(&pipeline, scan, &error), SPF_ERR_FORMAT);
    expect_text(error.message, "item 333");
    cr_expect(self.scanned == 334 && self.finished == 333 && !self.is_misordered);
}

static void append_squares(spf_rows *rows, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++)
        *SPF_APPEND(uint64_t, rows) = i * i;
}

Test(store, rows_that_leave_memory_can_still_be_read_and_changed)
{
    enum {
        COUNT = 2000000
    };
    spf_store *store = spf_store_create(1);
    spf_rows rows = {.store = store};
    append_squares(&rows, COUNT);
    cr_expect(spf_segment_is_paged(rows.segments.items[3]));
    *SPF_ROW(uint64_t, &rows, 100000) = 7;

    size_t changed = 0;
    for (int pass = 0; pass < 2; pass++) {
        spf_cursor cursor = {.rows = &rows};
        for (uint64_t i = 0; i < COUNT; i++)
            changed += *SPF_NEXT(uint64_t, &cursor) != i * i;
    }
    cr_expect_eq(changed, 2);
    cr_expect_eq(*SPF_ROW(uint64_t, &rows, 100000), 7);
    spf_rows_free(&rows);
    spf_store_destroy(store);
}

Test(store, a_temporary_file_that_cannot_be_made_is_an_error)
{
    setenv("TMPDIR", "/no/such/folder", 1);
    spf_store *store = spf_store_create(1);
    spf_rows rows = {.store = store};
    append_squares(&rows, 100000);
    spf_error error;
    cr_assert_eq(spf_store_status(store, &error), SPF_ERR_IO);
    expect_text(error.message, "temporary file in /no/such/folder: No such file or directory");
    spf_rows_free(&rows);
    spf_store_destroy(store);
}
