#include "writers/perfetto/parts.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

void spf_pf_empty_map(spf_map *map)
{
    if (map->capacity / 32 > map->count)
        spf_map_free(map);
    else if (map->count)
        memset(map->entries, 0, map->capacity * sizeof *map->entries);
    map->count = 0;
}

uint64_t spf_pf_intern_text(spf_pf_block *block, spf_pf_table table, spf_text text)
{
    static const uint32_t fields[SPF_PF_TABLE_COUNT] = {
        [SPF_PF_CATEGORIES] = PB_INTERNED_DATA_EVENT_CATEGORIES,
        [SPF_PF_NAMES] = PB_INTERNED_DATA_EVENT_NAMES,
        [SPF_PF_ARG_NAMES] = PB_INTERNED_DATA_DEBUG_ANNOTATION_NAMES,
        [SPF_PF_ARG_VALUES] = PB_INTERNED_DATA_DEBUG_ANNOTATION_STRING_VALUES,
        [SPF_PF_SYMBOLS] = PB_INTERNED_DATA_KERNEL_SYMBOLS,
    };
    /* At this width, the hash can stand for the text. */
    XXH128_hash_t hash = XXH3_128bits(text.data, text.length);
    uint64_t iid = spf_map_get(&block->iids, hash.high64 + table, hash.low64);
    if (iid)
        return iid;
    iid = ++block->last_iids[table];
    block->failed |= !spf_map_set(&block->iids, hash.high64 + table, hash.low64, iid);
    size_t entry = spf_pb_open(&block->interned, fields[table]);
    spf_pb_uint(&block->interned, PB_INTERNED_STRING_IID, iid);
    spf_pb_text(&block->interned, PB_INTERNED_STRING_STR, text);
    spf_pb_close(&block->interned, entry);
    return iid;
}

uint64_t spf_pf_intern_new(spf_pf_block *block, spf_pf_table table, spf_name name)
{
    uint64_t iid = spf_pf_intern_text(block, table, spf_trace_text(block->plan->trace, name));
    block->failed |= !spf_map_set(&block->iids, table, name, iid);
    return iid;
}

/* One packet resets the sequence, and gives all the state that the block's packets need. */
static void add_state(const spf_pf_block *block, spf_buffer *out)
{
    size_t packet = spf_pb_open_packet_on(out, block->plan->sequence);
    spf_pb_uint(out, PB_TRACE_PACKET_SEQUENCE_FLAGS, PB_SEQUENCE_CLEARED);
    if (block->has_steps) {
        uint32_t clock =
            block->plan->is_appended
                ? block->plan->trace_clock
                : spf_pf_add_step_clock(block->plan, block->first_ts, block->unit, out);
        size_t defaults = spf_pb_open(out, PB_TRACE_PACKET_TRACE_PACKET_DEFAULTS);
        if (clock)
            spf_pb_uint(out, PB_TRACE_PACKET_DEFAULTS_TIMESTAMP_CLOCK_ID, clock);
        size_t of_events = spf_pb_open(out, PB_TRACE_PACKET_DEFAULTS_TRACK_EVENT_DEFAULTS);
        spf_pb_uint(out, PB_TRACK_EVENT_DEFAULTS_TRACK_UUID, block->default_uuid);
        spf_pb_close(out, of_events);
        spf_pb_close(out, defaults);
    }
    if (block->interned.length)
        spf_pb_text(out, PB_TRACE_PACKET_INTERNED_DATA, spf_buffer_text(&block->interned));
    spf_pb_close(out, packet);
}

void spf_pf_block_format(spf_pf_block *block, spf_buffer *out)
{
    block->packets.length = block->interned.length = 0;
    spf_pf_empty_map(&block->iids);
    spf_pf_empty_map(&block->tiers);
    memset(block->last_iids, 0, sizeof block->last_iids);

    spf_pf_add_bundles(block);
    spf_pf_add_track_events(block);
    spf_pf_add_logs(block);
    spf_pf_add_profiles(block);

    size_t start = out->length;
    if (block->has_steps || block->interned.length)
        add_state(block, out);
    spf_buffer_add(out, spf_buffer_text(&block->packets));
    spf_pf_deflate(block->plan, &block->compressor, out, start);
    out->failed |=
        block->failed || block->stretch.failed || block->packets.failed || block->interned.failed;
}

void spf_pf_block_free(spf_pf_block *block)
{
    spf_stretch_free(&block->stretch);
    spf_switches_free(&block->switches);
    spf_buffer_free(&block->packets);
    spf_buffer_free(&block->interned);
    spf_compressor_free(&block->compressor);
    spf_map_free(&block->iids);
    spf_map_free(&block->tiers);
    SPF_FREE(block->track_counters);
    SPF_FREE(block->items);
    SPF_FREE(block->items_by_cpu);
    for (size_t i = 0; i < SPF_PF_COLUMN_COUNT; i++)
        spf_buffer_free(&block->columns[i]);
    spf_map_free(&block->comms);
    spf_map_free(&block->schema_of_name);
    SPF_FREE(block->schemas);
    spf_map_free(&block->field_of_key);
}
