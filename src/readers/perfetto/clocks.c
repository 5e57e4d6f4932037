#include "readers/perfetto/clocks.h"

#include "proto/schema.h"

/* Far more than real captures have. They bound the search for a route. */
enum {
    LINK_LIMIT = 64,
    SEARCH_LIMIT = 128
};

typedef struct reading_pair {
    int64_t from;
    uint64_t to;
} reading_pair;

/* The snapshots that have both clocks, in order. */
struct spf_clock_link {
    spf_clock_node *target;
    SPF_ARRAY(reading_pair) pairs;
};

static bool is_private(uint32_t id)
{
    return id >= PB_CLOCK_FIRST_PRIVATE && id <= PB_CLOCK_LAST_PRIVATE;
}

spf_clock_node *spf_clock_node_of(spf_clocks *clocks, uint32_t id, uint32_t sequence)
{
    uint32_t scope = is_private(id) ? sequence : 0;
    uint64_t known = spf_map_get(&clocks->by_id, id, scope);
    if (known)
        return clocks->nodes.items[known - 1];
    spf_clock_node *node = SPF_ALLOCATE(spf_clock_node, clocks->nodes.store, 1);
    if (!node || !SPF_PUSH(clocks->nodes, node)) {
        spf_store_free(clocks->nodes.store, node);
        clocks->failed = true;
        return NULL;
    }
    *node = (spf_clock_node){.id = id, .unit_ns = 1, .route_version = UINT64_MAX};
    clocks->failed |= !spf_map_set(&clocks->by_id, id, scope, clocks->nodes.count);
    return node;
}

void spf_clocks_pick(spf_clocks *clocks, uint32_t id)
{
    if (is_private(id))
        return;
    clocks->default_clock = id;
    if (!clocks->is_frozen && clocks->trace_clock != id) {
        clocks->trace_clock = id;
        clocks->version++;
    }
}

static spf_clock_link *link_between(spf_clocks *clocks, spf_clock_node *from, spf_clock_node *to)
{
    for (size_t i = 0; i < from->links.count; i++)
        if (from->links.items[i]->target == to)
            return from->links.items[i];
    if (from->links.count == LINK_LIMIT)
        return NULL;
    spf_clock_link *link = SPF_ALLOCATE(spf_clock_link, clocks->nodes.store, 1);
    if (!link || !SPF_PUSH_IN(clocks->nodes.store, from->links, link)) {
        spf_store_free(clocks->nodes.store, link);
        clocks->failed = true;
        return NULL;
    }
    link->target = to;
    clocks->version++;
    return link;
}

static void add_pair(spf_clocks *clocks, spf_clock_value from, spf_clock_value to)
{
    /* Nothing is converted through another sequence's clock. */
    if (from.clock == to.clock || (is_private(to.clock->id) && !is_private(from.clock->id)))
        return;
    spf_clock_link *link = link_between(clocks, from.clock, to.clock);
    if (!link)
        return;
    /* Where a clock has stepped back, the newer snapshot holds for the packets after it. */
    while (link->pairs.count && SPF_LAST(link->pairs).from >= (int64_t)from.ns)
        link->pairs.count--;
    clocks->failed |=
        !SPF_PUSH_IN(clocks->nodes.store, link->pairs, (reading_pair){(int64_t)from.ns, to.ns});
}

void spf_clocks_add_snapshot(spf_clocks *clocks, const spf_clock_value *values, size_t count)
{
    for (size_t from = 0; from < count; from++) {
        values[from].clock->last_ns = values[from].ns;
        for (size_t to = 0; to < count; to++)
            add_pair(clocks, values[from], values[to]);
    }
}

typedef struct search_step {
    spf_clock_node *node;
    const spf_clock_link *link;
    size_t previous;
    int hops;
} search_step;

/* Breadth first, for the shortest chain of snapshots. */
static void find_route(spf_clocks *clocks, spf_clock_node *start)
{
    uint32_t goal = clocks->trace_clock ? clocks->trace_clock : PB_CLOCK_BOOTTIME;
    search_step steps[SEARCH_LIMIT];
    size_t count = 1;
    steps[0] = (search_step){.node = start};
    start->visited_by = ++clocks->search_count;
    start->route_version = clocks->version;
    start->route_length = -1;
    for (size_t at = 0; at < count; at++) {
        const search_step *step = &steps[at];
        if (step->node->id == goal) {
            start->route_length = step->hops;
            for (; step->hops; step = &steps[step->previous])
                start->route[step->hops - 1] = step->link;
            return;
        }
        for (size_t i = 0; i < step->node->links.count && step->hops < SPF_CLOCK_HOPS; i++) {
            const spf_clock_link *link = step->node->links.items[i];
            if (link->target->visited_by == clocks->search_count || count == SEARCH_LIMIT ||
                !link->pairs.count)
                continue;
            link->target->visited_by = clocks->search_count;
            steps[count++] = (search_step){link->target, link, at, step->hops + 1};
        }
    }
}

/* The last snapshot at or before the time, or else the first. */
static const reading_pair *pair_for(const spf_clock_link *link, uint64_t ns)
{
    const reading_pair *pairs = link->pairs.items;
    size_t low = 0;
    size_t high = link->pairs.count - 1;
    if (pairs[high].from <= (int64_t)ns)
        low = high;
    while (low + 1 < high) {
        size_t middle = low + (high - low) / 2;
        *(pairs[middle].from <= (int64_t)ns ? &low : &high) = middle;
    }
    return &pairs[low];
}

static uint64_t follow(const reading_pair *pair, uint64_t ns)
{
    return ns - (uint64_t)pair->from + pair->to;
}

bool spf_clock_convert(spf_clocks *clocks, spf_clock_node *clock, uint64_t ns, int64_t *ts)
{
    if (clock->route_version != clocks->version)
        find_route(clocks, clock);
    for (int hop = 0; hop < clock->route_length; hop++)
        ns = follow(pair_for(clock->route[hop], ns), ns);
    *ts = (int64_t)ns;
    clocks->is_frozen |= clock->route_length >= 0;
    return clock->route_length >= 0;
}

uint64_t spf_clock_until_snapshot(const spf_clock_node *clock, uint64_t ns)
{
    uint64_t least = 0;
    for (int hop = 0; hop < clock->route_length; hop++) {
        const spf_clock_link *link = clock->route[hop];
        const reading_pair *pair = pair_for(link, ns);
        uint64_t left = pair == &SPF_LAST(link->pairs) ? 0 : (uint64_t)pair[1].from - ns;
        if (left && (!least || left < least))
            least = left;
        ns = follow(pair, ns);
    }
    return least;
}

void spf_clocks_free(spf_clocks *clocks)
{
    for (size_t i = 0; i < clocks->nodes.count; i++) {
        spf_clock_node *node = clocks->nodes.items[i];
        for (size_t j = 0; j < node->links.count; j++) {
            SPF_FREE(node->links.items[j]->pairs);
            spf_store_free(clocks->nodes.store, node->links.items[j]);
        }
        SPF_FREE(node->links);
        spf_store_free(clocks->nodes.store, node);
    }
    SPF_FREE(clocks->nodes);
    spf_map_free(&clocks->by_id);
}
