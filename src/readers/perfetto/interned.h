/*
 * What a sequence has interned. One thread adds, in file order, while others look up for earlier
 * packets. An entry knows when it was added, so a lookup sees the same at any thread count.
 */
#ifndef SPF_READERS_PERFETTO_INTERNED_H
#define SPF_READERS_PERFETTO_INTERNED_H

#include <stdatomic.h>

#include "model/args.h"

/* Kinds of interned entry beside the fields of InternedData. */
enum {
    SPF_INTERNED_GENERIC_EVENT = 1 << 16, /* by payload number */
    SPF_INTERNED_GENERIC_FIELD,           /* by payload number << 32 | field number */
    SPF_INTERNED_GENERIC_UNSIGNED,        /* the same, if the field is unsigned */

    /* Schemas, by the name of a message or enum << 32 | a number. */
    SPF_INTERNED_FIELD_NAME,
    SPF_INTERNED_FIELD_TYPE, /* a PB_FIELD_ value, with SPF_REPEATED */
    SPF_INTERNED_FIELD_TYPE_NAME,
    SPF_INTERNED_ENUM_VALUE,
};

typedef struct spf_interned_entry {
    _Atomic uint64_t serial; /* from 1; 0 while the entry is empty */
    uint64_t iid;
    uint32_t kind;
    spf_name value;
} spf_interned_entry;

typedef struct spf_interned_table {
    struct spf_interned_table *next_retired;
    spf_store *store;
    size_t mask;
    spf_interned_entry entries[];
} spf_interned_table;

/* A sequence's table as of one packet. All zero is empty. */
typedef struct spf_interned {
    spf_interned_table *table;
    uint64_t count;
} spf_interned;

static inline size_t spf_interned_home(uint32_t kind, uint64_t iid)
{
    return (size_t)((iid + ((uint64_t)kind << 24)) * 0x9E3779B97F4A7C15 >> 33);
}

/* `kind` is a field of InternedData. NULL if absent. */
static inline const spf_interned_entry *spf_interned_find(spf_interned interned, uint32_t kind,
                                                          uint64_t iid)
{
    if (!interned.table)
        return NULL;
    size_t at = spf_interned_home(kind, iid);
    spf_store_touch(interned.table->store);
    for (;; at++) {
        spf_interned_entry *entry = &interned.table->entries[at & interned.table->mask];
        if (atomic_load_explicit(&entry->serial, memory_order_acquire) - 1 >= interned.count)
            return NULL;
        if (entry->iid == iid && entry->kind == kind)
            return entry;
    }
}

/* 0 if absent. */
static inline spf_name spf_interned_name(spf_interned interned, uint32_t kind, uint64_t iid)
{
    const spf_interned_entry *entry = spf_interned_find(interned, kind, iid);
    return entry ? entry->value : 0;
}

/*
 * A repeated id keeps its first value. A table that is outgrown or cleared goes on the `retired`
 * list, to be freed once no earlier packet is being decoded. False when memory runs out.
 */
bool spf_interned_add(spf_store *store, spf_interned *interned, uint32_t kind, uint64_t iid,
                      spf_name value, spf_interned_table **retired);
void spf_interned_clear(spf_interned *interned, spf_interned_table **retired);
void spf_interned_free_retired(spf_interned_table **retired);

#endif
