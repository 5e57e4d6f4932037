#include "model/regroup.h"

#include "model/trace.h"

/* A sequence being merged keeps two segments paged in, and an eighth of the store may be. */
#define SHARE_FOR_A_SEQUENCE (16 * SPF_SEGMENT_SIZE)
#define LEAST_FAN_IN ((size_t)12)
#define BATCH_SIZE ((size_t)512)
#define RECORDS_PER_RUN ((size_t)4096)

typedef struct regrouper {
    spf_trace *trace;
    spf_run_packer packer;
    spf_args_builder args;
    spf_merge merge;
    spf_record batch[BATCH_SIZE];
} regrouper;

/* The most runs that are under way at one time, or 0 when memory runs out. */
static size_t overlap_of(const spf_runs *runs)
{
    size_t count = runs->count;
    spf_keyed *memory = calloc(2 * count + 1, sizeof *memory);
    if (!memory)
        return 0;
    for (size_t i = 0; i < count; i++)
        memory[i] = (spf_keyed){runs->items[i].ts, i};
    const spf_keyed *starts = spf_sort_keyed(memory, memory + count, count);
    spf_keyed *ends = starts == memory ? memory + count : memory;
    size_t under_way = 0;
    size_t most = 0;
    for (size_t i = 0; i < count; i++) {
        while (under_way && ends[0].key <= starts[i].key)
            spf_heap_pop(ends, under_way--);
        spf_heap_push(ends, under_way++, (spf_keyed){runs->items[starts[i].value].last_ts, i});
        most = SPF_MAX(most, under_way);
    }
    free(memory);
    return most;
}

/* The end of a group: runs of one source, which go back in time fewer than `fan_in` times. */
static size_t end_of_group(const spf_runs *runs, size_t first, size_t fan_in)
{
    int64_t latest = SPF_TIMELESS;
    size_t end = first;
    for (; end < runs->count && runs->items[end].source == runs->items[first].source; end++) {
        const spf_run *run = &runs->items[end];
        if (run->ts == SPF_TIMELESS)
            continue;
        if (run->ts < latest && --fan_in == 0)
            break;
        latest = run->last_ts;
    }
    return end;
}

static void repack(regrouper *self, spf_record record)
{
    spf_run_packer *packer = &self->packer;
    spf_draft *draft = record.ts == SPF_TIMELESS ? &packer->timeless : &packer->timed;
    if (draft->order.count == RECORDS_PER_RUN)
        spf_pack_runs(packer, record.source);
    if (spf_draft_is_full(draft) && !spf_widen_draft(packer, draft))
        return;
    if (record.ts != SPF_TIMELESS)
        record.ts -= self->trace->sources.items[record.source]->offset;
    record.args = spf_args_copy(&self->args, record.args);
    spf_draft_add(draft, record);
}

static void merge_group(regrouper *self, spf_runs group)
{
    uint32_t source = group.items[0].source;
    if (!spf_merge_start(&self->merge, self->trace, &group))
        spf_store_fail_memory(self->trace->store);
    for (size_t count = BATCH_SIZE; count == BATCH_SIZE && !self->trace->store->has_failed;) {
        count = spf_merge_take(&self->merge, self->batch, BATCH_SIZE);
        for (size_t i = 0; i < count; i++) {
            spf_store_touch(self->trace->store);
            repack(self, self->batch[i]);
        }
    }
    spf_pack_runs(&self->packer, source);
    spf_merge_free(&self->merge);
}

static void regroup_once(regrouper *self, spf_runs *runs, size_t fan_in)
{
    for (size_t first = 0, end; first < runs->count; first = end) {
        end = end_of_group(runs, first, fan_in);
        merge_group(self, (spf_runs){.items = runs->items + first, .count = end - first});
    }
    SPF_FREE(*runs);
    *runs = self->packer.runs;
    self->packer.runs = (spf_runs){0};
}

void spf_regroup_runs(spf_trace *trace, spf_runs *runs)
{
    spf_store *store = trace->store;
    size_t fan_in = SPF_MAX(store->share / SHARE_FOR_A_SEQUENCE, LEAST_FAN_IN);
    /* Sources overlap however they are grouped, and a little thrashing costs less than a pass. */
    size_t bearable = 4 * fan_in + trace->sources.count;
    if (!spf_store_is_paging(store) || overlap_of(runs) <= bearable)
        return;
    regrouper *self = calloc(1, sizeof *self);
    if (!self) {
        spf_store_fail_memory(store);
        return;
    }
    self->trace = trace;
    self->packer.store = self->args.arena.store = store;
    size_t overlap = SIZE_MAX;
    for (size_t now; (now = overlap_of(runs)) > bearable && now < overlap && !store->has_failed;
         overlap = now)
        regroup_once(self, runs, fan_in);
    spf_run_packer_free(&self->packer);
    spf_buffer_free(&self->args.pending);
    free(self);
}
