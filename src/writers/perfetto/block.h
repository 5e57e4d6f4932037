/* One stretch of the trace on its way to packets. It needs no state from the blocks before it. */
#ifndef SPF_WRITERS_PERFETTO_BLOCK_H
#define SPF_WRITERS_PERFETTO_BLOCK_H

#include "io/compressor.h"
#include "writers/perfetto/plan.h"
#include "writers/switches.h"

/* Perfetto refuses a bundle of any CPU from this one on. */
#define SPF_PF_CPU_LIMIT 1024

typedef enum spf_pf_table {
    SPF_PF_CATEGORIES,
    SPF_PF_NAMES,
    SPF_PF_ARG_NAMES,
    SPF_PF_ARG_VALUES,
    SPF_PF_SYMBOLS,
    SPF_PF_TABLE_COUNT,
} spf_pf_table;

typedef enum spf_pf_loss {
    SPF_PF_LOST_CPU,
    SPF_PF_LOST_EVENT,
    SPF_PF_LOST_ARG,
    SPF_PF_DEEP_SPAN,
    SPF_PF_LOSS_COUNT,
} spf_pf_loss;

/* The order in which the rows of one time and CPU happened. */
typedef enum spf_pf_item_kind {
    SPF_PF_WAKEUP,
    SPF_PF_SWITCH,
    SPF_PF_SWITCH_TO_IDLE,
    SPF_PF_LATE_WAKEUP,
    SPF_PF_COUNTER,
    SPF_PF_EVENT,
} spf_pf_item_kind;

/* A row that goes into a CPU's bundle. */
typedef struct spf_pf_item {
    int64_t ts;
    size_t row;
    uint16_t cpu;
    uint8_t kind;
} spf_pf_item;

typedef SPF_ARRAY(spf_pf_item) spf_pf_items;

#define SPF_PF_COLUMN_COUNT (PB_COMPACT_SCHED_WAKING_COMM_INDEX + 1)

/* Starts as all zero but for `plan`, and is used again for later stretches. */
typedef struct spf_pf_block {
    const spf_pf_plan *plan;
    spf_stretch stretch;
    spf_switches switches;

    spf_buffer packets;
    spf_buffer interned; /* the fields of an InternedData, which goes before the packets */
    spf_compressor compressor;
    spf_map iids;
    uint64_t last_iids[SPF_PF_TABLE_COUNT];
    spf_map tiers; /* the uuids of those that this block has described */

    /* Of the packets that are timed by the step clock. */
    bool has_steps;
    int64_t first_ts;
    int64_t last_ts;
    uint64_t unit;
    uint64_t default_uuid;
    size_t next_mark;
    SPF_ARRAY(const spf_counter *) track_counters;

    spf_pf_items items;
    spf_pf_items items_by_cpu;
    spf_buffer columns[SPF_PF_COLUMN_COUNT]; /* by field of CompactSched */
    spf_map comms;
    const spf_sched *running; /* the latest switch of the bundle, or NULL */
    uint64_t last_switch_time;
    uint64_t last_waking_time;

    /* Answers that hold for every block. */
    spf_map schema_of_name;
    SPF_ARRAY(spf_schema) schemas;
    spf_map field_of_key;

    uint64_t losses[SPF_PF_LOSS_COUNT];
    bool failed;
} spf_pf_block;

void spf_pf_block_format(spf_pf_block *block, spf_buffer *out);
void spf_pf_block_free(spf_pf_block *block);

/* Keeps the map's memory if the next use is likely to need as much. */
void spf_pf_empty_map(spf_map *map);

/* Iids count from 1 in order of first use. */
uint64_t spf_pf_intern_text(spf_pf_block *block, spf_pf_table table, spf_text text);
uint64_t spf_pf_intern_new(spf_pf_block *block, spf_pf_table table, spf_name name);

static inline uint64_t spf_pf_intern(spf_pf_block *block, spf_pf_table table, spf_name name)
{
    uint64_t iid = spf_map_get(&block->iids, table, name);
    return iid ? iid : spf_pf_intern_new(block, table, name);
}

/* The step from the last timed packet to one at `ts`. An appendix has whole times instead. */
static inline uint64_t spf_pf_step_to(spf_pf_block *block, int64_t ts)
{
    if (block->plan->is_appended)
        return spf_pf_time(block->plan, ts);
    uint64_t step = (uint64_t)ts - (uint64_t)block->last_ts;
    block->last_ts = ts;
    return block->unit == 1 ? step : step / 1000;
}

#endif
