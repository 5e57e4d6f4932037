/*
 * In a run, a packed record has no time but the step to the next one's. A step that is too long for
 * its place in the record's shape follows the record.
 */
#include "model/runs.h"

#define SHAPE_MASK ((1U << SPF_RECORD_WORDS) - 1)
#define LONG_STEP (UINT32_MAX >> SPF_RECORD_WORDS)

/* So as not to branch, records are copied and read as if they had every word. */
#define RECORD_ROOM (sizeof(spf_packed) + sizeof(uint64_t))

bool spf_widen_draft(spf_run_packer *packer, spf_draft *draft)
{
    size_t count = SPF_MAX(2 * draft->order.capacity, (size_t)64);
    bool has_room = SPF_RESERVE(draft->bytes, count * sizeof(spf_packed)) &&
                    SPF_RESERVE(packer->scratch, count) && SPF_RESERVE(draft->order, count);
    if (has_room)
        draft->order.capacity = count;
    else
        spf_store_fail_memory(packer->store);
    return has_room;
}

static void empty_draft(spf_draft *draft)
{
    draft->order.count = draft->bytes.count = 0;
}

static void free_draft(spf_draft *draft)
{
    SPF_FREE(draft->order);
    SPF_FREE(draft->bytes);
}

static void leave_segment(spf_store *store, spf_segment *segment)
{
    if (--segment->users == 0)
        spf_store_give_back(store, segment);
}

static void close_segment(spf_run_packer *packer)
{
    if (!packer->segment)
        return;
    if (packer->segment->users > 1)
        spf_store_seal(packer->store, packer->segment);
    leave_segment(packer->store, packer->segment);
    packer->segment = NULL;
}

static const char *last_start(const spf_run_packer *packer)
{
    return packer->segment->data + SPF_SEGMENT_SIZE - RECORD_ROOM;
}

static bool make_room(spf_run_packer *packer)
{
    if (packer->segment && packer->next <= last_start(packer))
        return true;
    close_segment(packer);
    packer->segment = spf_store_take(packer->store);
    if (!packer->segment)
        return false;
    packer->segment->users = 1;
    packer->next = packer->segment->data;
    return true;
}

static inline char *copy_record(char *to, const char *drafted, spf_keyed entry, int64_t next_ts)
{
    spf_packed *packed = (void *)to;
    const spf_packed *from = (const void *)(drafted + (uint32_t)entry.value);
    uint64_t step = (uint64_t)next_ts - (uint64_t)entry.key;
    *packed = *from;
    packed->shape = from->shape | (uint32_t)SPF_MIN(step, LONG_STEP) << SPF_RECORD_WORDS;
    to += entry.value >> 32;
    return step < LONG_STEP ? to : mempcpy(to, &step, sizeof step);
}

static void pack_draft(spf_run_packer *packer, spf_draft *draft, uint32_t source)
{
    if (draft->order.count == 0)
        return;
    const char *drafted = draft->bytes.items;
    const spf_keyed *entry =
        spf_sort_keyed(draft->order.items, packer->scratch.items, draft->order.count);
    const spf_keyed *last = entry + draft->order.count - 1;
    while (entry <= last && make_room(packer) &&
           SPF_RESERVE(packer->runs, packer->runs.count + 1)) {
        spf_run run = {
            .segment = packer->segment, .next = packer->next, .ts = entry->key, .source = source};
        char *at = packer->next;
        for (const char *limit = last_start(packer); entry <= last && at <= limit; entry++)
            at = copy_record(at, drafted, *entry, entry[entry < last].key);
        run.end = packer->next = at;
        run.last_ts = entry[-1].key;
        run.segment->users++;
        packer->runs.items[packer->runs.count++] = run;
    }
    if (entry <= last)
        spf_store_fail_memory(packer->store);
    empty_draft(draft);
}

void spf_pack_runs(spf_run_packer *packer, uint32_t source)
{
    pack_draft(packer, &packer->timeless, source);
    pack_draft(packer, &packer->timed, source);
}

void spf_drop_runs(spf_run_packer *packer)
{
    empty_draft(&packer->timeless);
    empty_draft(&packer->timed);
    while (packer->runs.count)
        leave_segment(packer->store, packer->runs.items[--packer->runs.count].segment);
}

void spf_run_packer_free(spf_run_packer *packer)
{
    spf_drop_runs(packer);
    close_segment(packer);
    free_draft(&packer->timeless);
    free_draft(&packer->timed);
    SPF_FREE(packer->scratch);
    SPF_FREE(packer->runs);
}

static spf_unpacking unpacking_of(unsigned shape)
{
    spf_unpacking unpacking;
    size_t count = 0;
    /* What is read past the record lands in a field that is then set. */
    memset(unpacking.offsets, offsetof(spf_record, source), sizeof unpacking.offsets);
    for (; shape; shape &= shape - 1)
        unpacking.offsets[count++] = (uint8_t)(offsetof(spf_record, value) +
                                               (size_t)__builtin_ctz(shape) * sizeof(uint32_t));
    unpacking.size = (uint8_t)(offsetof(spf_packed, words) + count * sizeof(uint32_t));
    return unpacking;
}

bool spf_merge_start(spf_merge *merge, spf_trace *trace, spf_runs *runs)
{
    size_t count = runs->count;
    *merge = (spf_merge){
        .store = trace->store,
        .sources = trace->sources.items,
        .runs = runs->items,
        .memory = calloc(2 * count + 1, sizeof(spf_keyed)),
        .waiting_count = count,
    };
    if (!merge->memory)
        return false;
    for (unsigned shape = 0; shape <= SHAPE_MASK; shape++)
        merge->unpackings[shape] = unpacking_of(shape);
    for (size_t i = 0; i < count; i++) {
        spf_run *run = &runs->items[i];
        if (run->ts != SPF_TIMELESS)
            run->ts += merge->sources[run->source]->offset;
        merge->memory[i] = (spf_keyed){run->ts, i};
    }
    merge->waiting = spf_sort_keyed(merge->memory, merge->memory + count, count);
    merge->heap = merge->waiting == merge->memory ? merge->memory + count : merge->memory;
    return true;
}

/* Runs join the heap only when their time comes, so it stays as small as their overlap. */
static void admit_due_runs(spf_merge *merge)
{
    while (merge->waiting_count &&
           (!merge->heap_count || spf_keyed_precedes(*merge->waiting, merge->heap[0]))) {
        spf_heap_push(merge->heap, merge->heap_count++, *merge->waiting++);
        merge->waiting_count--;
    }
}

/* The earliest record of any run but the heap's first. */
static spf_keyed runner_up(const spf_merge *merge)
{
    spf_keyed best = merge->waiting_count ? *merge->waiting : (spf_keyed){INT64_MAX, UINT64_MAX};
    for (size_t i = 1; i < SPF_MIN(merge->heap_count, (size_t)3); i++)
        best = spf_keyed_precedes(merge->heap[i], best) ? merge->heap[i] : best;
    return best;
}

/* Unpacks a record, and those after it up to the time `until`. Returns the end of them. */
static spf_record *unpack(const spf_merge *merge, spf_run *run, int64_t until, spf_record *record,
                          const spf_record *records_end)
{
    spf_run rest = *run;
    do {
        const spf_packed *packed = (const void *)rest.next;
        const spf_unpacking *unpacking = &merge->unpackings[packed->shape & SHAPE_MASK];
        uint64_t step = packed->shape >> SPF_RECORD_WORDS;
        rest.next += unpacking->size;
        *record = (spf_record){
            .ts = rest.ts, .cpu = packed->cpu, .kind = packed->kind, .flags = packed->flags};
#pragma GCC unroll 8
        for (size_t i = 0; i < SPF_RECORD_WORDS; i++)
            memcpy((char *)record + unpacking->offsets[i], &packed->words[i], sizeof(uint32_t));
        record->source = rest.source;
        if (step == LONG_STEP) {
            memcpy(&step, rest.next, sizeof step);
            rest.next += sizeof step;
        }
        rest.ts = (int64_t)((uint64_t)rest.ts + step);
    } while (++record < records_end && rest.next < rest.end && rest.ts <= until);
    *run = rest;
    return record;
}

size_t spf_merge_take(spf_merge *merge, spf_record *records, size_t capacity)
{
    size_t count = 0;
    while (count < capacity) {
        spf_store_touch(merge->store);
        admit_due_runs(merge);
        if (!merge->heap_count)
            break;
        spf_keyed top = merge->heap[0];
        spf_keyed rival = runner_up(merge);
        spf_run *run = &merge->runs[top.value];
        /* A rival from an earlier run wins a tie, so its time is later than this one's. */
        int64_t until = rival.key - (rival.value < top.value);
        count = (size_t)(unpack(merge, run, until, records + count, records + capacity) - records);
        top.key = run->ts;
        if (run->next < run->end) {
            spf_heap_replace_top(merge->heap, merge->heap_count, top);
        } else {
            spf_heap_pop(merge->heap, merge->heap_count--);
            leave_segment(merge->store, run->segment);
        }
    }
    return count;
}

void spf_merge_free(spf_merge *merge)
{
    free(merge->memory);
}
