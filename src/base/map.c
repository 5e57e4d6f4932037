#include "base/map.h"

#include "base/allocation.h"

static bool grow(spf_map *map)
{
    spf_map larger = {.count = map->count,
                      .capacity = map->capacity ? map->capacity * 2 : 16,
                      .store = map->store};
    larger.entries = spf_store_allocate_table(map->store, larger.capacity, sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        const spf_map_entry *entry = &map->entries[i];
        if (entry->value)
            *spf_map_probe(&larger, entry->first, entry->second) = *entry;
    }
    spf_store_free(map->store, map->entries);
    *map = larger;
    return true;
}

bool spf_map_set(spf_map *map, uint64_t first, uint64_t second, uint64_t value)
{
    if (map->count * 8 >= map->capacity * 5 && !grow(map))
        return false;
    spf_map_entry *entry = spf_map_probe(map, first, second);
    map->count += entry->value == 0;
    *entry = (spf_map_entry){first, second, value};
    return true;
}

uint64_t spf_map_remove(spf_map *map, uint64_t first, uint64_t second)
{
    if (map->count == 0)
        return 0;
    size_t hole = (size_t)(spf_map_probe(map, first, second) - map->entries);
    uint64_t value = map->entries[hole].value;
    if (!value)
        return 0;
    /* Later entries move back into the hole, so that no probe stops short of them. */
    size_t mask = map->capacity - 1;
    for (size_t at = (hole + 1) & mask; map->entries[at].value; at = (at + 1) & mask) {
        size_t home = spf_map_home(map, map->entries[at].first, map->entries[at].second);
        if (((at - home) & mask) >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole].value = 0;
    map->count--;
    return value;
}

void spf_map_free(spf_map *map)
{
    spf_store_free(map->store, map->entries);
    *map = (spf_map){.store = map->store};
}
