/*
 * Records as they are emitted: packed, but not yet in order. Packing is inline, so a field that a
 * reader leaves out costs nothing.
 */
#ifndef SPF_MODEL_DRAFT_H
#define SPF_MODEL_DRAFT_H

#include "base/sort.h"
#include "model/record.h"

/* The 32-bit words of a record from `value` to `other`. */
#define SPF_RECORD_WORDS 8

_Static_assert(offsetof(spf_record, cpu) - offsetof(spf_record, value) <=
                   SPF_RECORD_WORDS * sizeof(uint32_t),
               "each word has a bit in a packed record");

/* Only the words that are not zero are kept, and the next record starts right after them. */
typedef struct spf_packed {
    uint16_t cpu;
    uint8_t kind;
    uint8_t flags;
    uint32_t shape; /* a bit for each word that is kept; in a run, the step in time above those */
    uint32_t words[SPF_RECORD_WORDS];
} spf_packed;

/* Starts as all zero. */
typedef struct spf_draft {
    /* Each record's time, with its offset in the low half of the value and its size in the high. */
    SPF_ARRAY(spf_keyed) order;
    SPF_ARRAY(char) bytes; /* with room for as many whole records as `order` has */
} spf_draft;

static inline bool spf_draft_is_full(const spf_draft *draft)
{
    return draft->order.count == draft->order.capacity;
}

typedef struct spf_packing {
    uint32_t *next;
    uint32_t shape;
} spf_packing;

__attribute__((always_inline)) static inline void spf_pack_word(spf_packing *packing, uint32_t word,
                                                                size_t offset)
{
    if (__builtin_constant_p(word) && word == 0)
        return;
    uint32_t is_kept = word != 0;
    *packing->next = word;
    packing->next += is_kept;
    packing->shape |= is_kept << (offset - offsetof(spf_record, value)) / sizeof word;
}

__attribute__((always_inline)) static inline void
spf_pack_field(spf_packing *packing, const void *field, size_t size, size_t offset)
{
    uint32_t words[2] = {0};
    memcpy(words, field, size);
    spf_pack_word(packing, words[0], offset);
    spf_pack_word(packing, words[1], offset + sizeof words[0]);
}

/* The draft must not be full. */
__attribute__((always_inline)) static inline void spf_draft_add(spf_draft *draft, spf_record record)
{
    size_t offset = draft->bytes.count;
    spf_packed *packed = (void *)(draft->bytes.items + offset);
    spf_packing packing = {packed->words, 0};
    int64_t value = record.value;
    spf_args args = record.args;
    spf_pack_field(&packing, &value, sizeof value, offsetof(spf_record, value));
    spf_pack_field(&packing, &args, sizeof(spf_args), offsetof(spf_record, args));
    spf_pack_word(&packing, record.subject, offsetof(spf_record, subject));
    spf_pack_word(&packing, record.name, offsetof(spf_record, name));
    spf_pack_word(&packing, record.category, offsetof(spf_record, category));
    spf_pack_word(&packing, record.other, offsetof(spf_record, other));
    packed->cpu = record.cpu;
    packed->kind = record.kind;
    packed->flags = record.flags;
    packed->shape = packing.shape;
    uint64_t size = (uint64_t)((char *)packing.next - (char *)packed);
    draft->bytes.count = offset + size;
    draft->order.items[draft->order.count++] = (spf_keyed){record.ts, offset | size << 32};
}

#endif
