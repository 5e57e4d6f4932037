/* A hash map from a pair of 64-bit numbers to one. It starts as an SPF_ARRAY does. */
#ifndef SPF_BASE_MAP_H
#define SPF_BASE_MAP_H

#include "base/store.h"

typedef struct spf_map_entry {
    uint64_t first;
    uint64_t second;
    uint64_t value; /* 0 marks an empty entry, so 0 cannot be stored */
} spf_map_entry;

typedef struct spf_map {
    spf_map_entry *entries;
    size_t count;
    size_t capacity;
    spf_store *store;
} spf_map;

static inline size_t spf_map_home(const spf_map *map, uint64_t first, uint64_t second)
{
    uint64_t mixed = (first * 0x9E3779B97F4A7C15) ^ second;
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93;
    return (size_t)(mixed ^ mixed >> 32) & (map->capacity - 1);
}

/* The key's entry, or the empty one where it would go. */
static inline spf_map_entry *spf_map_probe(const spf_map *map, uint64_t first, uint64_t second)
{
    size_t at = spf_map_home(map, first, second);
    spf_store_touch(map->store);
    for (;; at = (at + 1) & (map->capacity - 1)) {
        spf_map_entry *entry = &map->entries[at];
        if (!entry->value || (entry->first == first && entry->second == second))
            return entry;
    }
}

/* 0 if absent. */
static inline uint64_t spf_map_get(const spf_map *map, uint64_t first, uint64_t second)
{
    return map->count ? spf_map_probe(map, first, second)->value : 0;
}

/* False when memory runs out. */
bool spf_map_set(spf_map *map, uint64_t first, uint64_t second, uint64_t value);

/* Returns the value that was there, or 0. */
uint64_t spf_map_remove(spf_map *map, uint64_t first, uint64_t second);

/* Leaves the map empty and usable. */
void spf_map_free(spf_map *map);

#endif
