/* One machine's clocks, tied together by snapshots. */
#ifndef SPF_READERS_PERFETTO_CLOCKS_H
#define SPF_READERS_PERFETTO_CLOCKS_H

#include "base/buffer.h"
#include "base/map.h"

#define SPF_CLOCK_HOPS 4
#define SPF_SNAPSHOT_LIMIT 32 /* clocks in one snapshot */

typedef struct spf_clock_link spf_clock_link;

typedef struct spf_clock_node {
    uint32_t id;
    bool is_incremental;
    uint64_t unit_ns;
    uint64_t last_ns; /* what an incremental clock adds to */
    SPF_ARRAY(spf_clock_link *) links;

    /* The way to the trace's clock, as of `route_version`. */
    const spf_clock_link *route[SPF_CLOCK_HOPS];
    int route_length; /* -1 if there is none */
    uint64_t route_version;
    uint64_t visited_by;
} spf_clock_node;

/* Starts as all zero. */
typedef struct spf_clocks {
    spf_map by_id;
    SPF_ARRAY(spf_clock_node *) nodes;
    uint32_t trace_clock;   /* 0 until one is picked; BOOTTIME stands in */
    uint32_t default_clock; /* of packets that name none; 0 if no snapshot has picked one */
    bool is_frozen;         /* a time has been converted, so the trace's clock stays */
    uint64_t version;
    uint64_t search_count;
    bool failed; /* for want of memory */
} spf_clocks;

typedef struct spf_clock_value {
    spf_clock_node *clock;
    uint64_t ns;
} spf_clock_value;

/* `sequence` matters only for a private clock. NULL on failure. */
spf_clock_node *spf_clock_node_of(spf_clocks *clocks, uint32_t id, uint32_t sequence);

void spf_clocks_pick(spf_clocks *clocks, uint32_t id);
void spf_clocks_add_snapshot(spf_clocks *clocks, const spf_clock_value *values, size_t count);

/* A packet's timestamp in nanoseconds of its clock, which advances if it is incremental. */
static inline uint64_t spf_clock_read(spf_clock_node *clock, uint64_t timestamp)
{
    uint64_t ns = timestamp * clock->unit_ns;
    return clock->is_incremental ? clock->last_ns += ns : ns;
}

/* False, with the time unchanged in *ts, if no snapshots lead to the trace's clock. */
bool spf_clock_convert(spf_clocks *clocks, spf_clock_node *clock, uint64_t ns, int64_t *ts);

/* For how long after a time just converted the same snapshots apply. 0 if there is no later one. */
uint64_t spf_clock_until_snapshot(const spf_clock_node *clock, uint64_t ns);

void spf_clocks_free(spf_clocks *clocks);

#endif
