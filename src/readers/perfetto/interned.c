#include "readers/perfetto/interned.h"

static void place(spf_interned_table *table, uint64_t serial, uint32_t kind, uint64_t iid,
                  spf_name value)
{
    size_t at = spf_interned_home(kind, iid);
    while (atomic_load_explicit(&table->entries[at & table->mask].serial, memory_order_relaxed))
        at++;
    spf_interned_entry *entry = &table->entries[at & table->mask];
    entry->iid = iid;
    entry->kind = kind;
    entry->value = value;
    atomic_store_explicit(&entry->serial, serial, memory_order_release);
}

static void retire(spf_interned_table *table, spf_interned_table **retired)
{
    if (table) {
        table->next_retired = *retired;
        *retired = table;
    }
}

static bool grow(spf_store *store, spf_interned *interned, spf_interned_table **retired)
{
    spf_interned_table *old = interned->table;
    size_t old_size = old ? old->mask + 1 : 0;
    size_t size = SPF_MAX(2 * old_size, 16);
    spf_interned_table *table =
        spf_store_allocate(store, 1, sizeof *table + size * sizeof table->entries[0]);
    if (!table)
        return false;
    table->store = store;
    table->mask = size - 1;
    for (size_t i = 0; i < old_size; i++) {
        spf_store_touch(store);
        spf_interned_entry *entry = &old->entries[i];
        uint64_t serial = atomic_load_explicit(&entry->serial, memory_order_relaxed);
        if (serial)
            place(table, serial, entry->kind, entry->iid, entry->value);
    }
    retire(old, retired);
    interned->table = table;
    return true;
}

bool spf_interned_add(spf_store *store, spf_interned *interned, uint32_t kind, uint64_t iid,
                      spf_name value, spf_interned_table **retired)
{
    if (spf_interned_find(*interned, kind, iid))
        return true;
    if ((!interned->table || interned->count * 2 > interned->table->mask) &&
        !grow(store, interned, retired))
        return false;
    place(interned->table, ++interned->count, kind, iid, value);
    return true;
}

void spf_interned_clear(spf_interned *interned, spf_interned_table **retired)
{
    retire(interned->table, retired);
    *interned = (spf_interned){0};
}

void spf_interned_free_retired(spf_interned_table **retired)
{
    while (*retired) {
        spf_interned_table *table = *retired;
        *retired = table->next_retired;
        spf_store_free(table->store, table);
    }
}
