/*
 * A packed record is a head word (kind, flags, and a bit for each field) and then those of its
 * 32-bit fields that are not zero. Its time is not among them: it has the step to the next one's.
 */
#include "model/runs.h"

enum {
    FIELD_COUNT = 11,
    /* Packing and unpacking touch the word after a record, so as not to branch. */
    RECORD_ROOM = FIELD_COUNT + 2,
};

static inline uint32_t *pack(uint32_t *head, const spf_record *record, uint64_t step)
{
    uint64_t value = (uint64_t)record->value;
    uint64_t args = (uintptr_t)record->args;
    const uint32_t fields[FIELD_COUNT] = {
        (uint32_t)step,   (uint32_t)(step >> 32), (uint32_t)value, (uint32_t)(value >> 32),
        (uint32_t)args,   (uint32_t)(args >> 32), record->subject, record->name,
        record->category, record->other,          record->cpu,
    };
    uint32_t *at = head + 1;
    uint32_t present = 0;
#pragma GCC unroll 11
    for (unsigned i = 0; i < FIELD_COUNT; i++) {
        *at = fields[i];
        at += fields[i] != 0;
        present |= (uint32_t)(fields[i] != 0) << i;
    }
    *head = record->kind | (uint32_t)record->flags << 8 | present << 16;
    return at;
}

static inline void unpack(spf_run *run, spf_record *record)
{
    const uint32_t *at = run->next;
    uint32_t head = *at++;
    uint32_t fields[FIELD_COUNT];
#pragma GCC unroll 11
    for (unsigned i = 0; i < FIELD_COUNT; i++) {
        uint32_t is_present = head >> (16 + i) & 1;
        fields[i] = *at & (0 - is_present);
        at += is_present;
    }
    record->ts = run->ts;
    record->value = (int64_t)(fields[2] | (uint64_t)fields[3] << 32);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it was this pointer before it was packed
    record->args = (spf_args)(uintptr_t)(fields[4] | (uint64_t)fields[5] << 32);
    record->subject = fields[6];
    record->name = fields[7];
    record->category = fields[8];
    record->other = fields[9];
    record->cpu = (uint16_t)fields[10];
    record->kind = (uint8_t)head;
    record->flags = (uint8_t)(head >> 8);
    record->source = run->source;
    run->next = at;
    run->ts = (int64_t)((uint64_t)run->ts + (fields[0] | (uint64_t)fields[1] << 32));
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

static const uint32_t *last_start(const spf_run_packer *packer)
{
    return (const uint32_t *)(void *)(packer->segment->data + SPF_SEGMENT_SIZE) - RECORD_ROOM;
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
    packer->next = (void *)packer->segment->data;
    return true;
}

/* Each record's time and index, by time. NULL when memory runs out. */
static const spf_keyed *order_by_time(spf_run_packer *packer, const spf_record *records,
                                      size_t count)
{
    if (!SPF_RESERVE(packer->order, 2 * count))
        return NULL;
    spf_keyed *order = packer->order.items;
    for (size_t i = 0; i < count; i++)
        order[i] = (spf_keyed){records[i].ts, i};
    return spf_sort_keyed(order, order + count, count);
}

void spf_pack_runs(spf_run_packer *packer, const spf_record *records, size_t count, uint32_t source)
{
    if (count == 0)
        return;
    const spf_keyed *order = order_by_time(packer, records, count);
    size_t done = 0;
    while (order && done < count && make_room(packer) &&
           SPF_RESERVE(packer->runs, packer->runs.count + 1)) {
        spf_run run = {packer->segment, packer->next, NULL, order[done].key, source};
        uint32_t *at = packer->next;
        for (const uint32_t *last = last_start(packer); done < count && at <= last; done++) {
            int64_t next_ts = order[SPF_MIN(done + 1, count - 1)].key;
            at = pack(at, &records[order[done].value],
                      (uint64_t)next_ts - (uint64_t)order[done].key);
        }
        run.end = packer->next = at;
        run.segment->users++;
        packer->runs.items[packer->runs.count++] = run;
    }
    if (done < count)
        spf_store_fail_memory(packer->store);
}

void spf_drop_runs(spf_run_packer *packer)
{
    while (packer->runs.count)
        leave_segment(packer->store, packer->runs.items[--packer->runs.count].segment);
}

void spf_run_packer_free(spf_run_packer *packer)
{
    spf_drop_runs(packer);
    close_segment(packer);
    free(packer->order.items);
    free(packer->runs.items);
}

static int64_t shifted(int64_t ts, int64_t offset)
{
    return ts == SPF_TIMELESS ? ts : ts + offset;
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
    for (size_t i = 0; i < count; i++) {
        const spf_run *run = &runs->items[i];
        merge->memory[i] = (spf_keyed){shifted(run->ts, merge->sources[run->source]->offset), i};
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

size_t spf_merge_take(spf_merge *merge, spf_record *records, size_t capacity)
{
    size_t count = 0;
    while (count < capacity) {
        admit_due_runs(merge);
        if (!merge->heap_count)
            break;
        spf_keyed top = merge->heap[0];
        spf_keyed rival = runner_up(merge);
        spf_run *run = &merge->runs[top.value];
        int64_t offset = merge->sources[run->source]->offset;
        do {
            unpack(run, &records[count]);
            records[count++].ts = top.key;
            top.key = shifted(run->ts, offset);
        } while (run->next < run->end && count < capacity && spf_keyed_precedes(top, rival));

        if (run->next < run->end) {
            spf_heap_replace_top(merge->heap, merge->heap_count, top);
        } else {
            spf_heap_pop(merge->heap, merge->heap_count--);
            leave_segment(merge->store, run->segment);
        }
    }
    spf_store_relieve(merge->store);
    return count;
}

void spf_merge_free(spf_merge *merge)
{
    free(merge->memory);
}
