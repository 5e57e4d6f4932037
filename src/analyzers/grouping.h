/* Numbers the distinct combinations of some keys' values, in the order that they are met. */
#ifndef SPF_ANALYZERS_GROUPING_H
#define SPF_ANALYZERS_GROUPING_H

#include "base/map.h"
#include "model/table.h"
#include "model/trace.h"

#define SPF_MAX_KEYS 12
#define SPF_NO_GROUP UINT32_MAX

typedef enum spf_key_kind {
    SPF_KEY_NAME,
    SPF_KEY_CATEGORY,
    SPF_KEY_THREAD, /* by name, as are process and track */
    SPF_KEY_PROCESS,
    SPF_KEY_TRACK,
    SPF_KEY_PID,
    SPF_KEY_TID,
    SPF_KEY_CPU,
    SPF_KEY_ARG,
} spf_key_kind;

#define SPF_KEY_BIT(kind) (1U << (kind))

typedef struct spf_key {
    spf_key_kind kind;
    char label[256]; /* as given, such as "arg:step"; it names the key's column */
} spf_key;

typedef struct spf_keys {
    spf_key items[SPF_MAX_KEYS];
    size_t count;
} spf_keys;

/* From a list parted by commas. `allowed` is a set of SPF_KEY_BIT. */
spf_status spf_keys_parse(const char *list, unsigned allowed, spf_keys *keys, spf_error *error);

/* Of spf_need: what the keys use besides the rows that are grouped. */
unsigned spf_keys_needs(const spf_keys *keys);

/* The columns borrow their names from the keys. */
void spf_keys_add_columns(const spf_keys *keys, spf_table *table);

/* What keys are read from. */
typedef struct spf_member {
    spf_name name;
    spf_name category;
    spf_name track;
    uint32_t process;
    uint32_t thread;
    uint16_t cpu;
    spf_args args;
} spf_member;

static inline spf_member spf_member_on_track(const spf_track *track)
{
    return (spf_member){.track = track->name,
                        .process = track->process,
                        .thread = track->thread,
                        .cpu = track->cpu};
}

static inline spf_member spf_member_of_span(const spf_trace *trace, const spf_span *span)
{
    spf_member member = spf_member_on_track(&trace->tracks.items[span->track]);
    member.name = span->name;
    member.category = span->category;
    member.args = span->args;
    return member;
}

/* One key's value, under one combination of the keys before it. */
typedef struct spf_key_node {
    int64_t value; /* a name, an integer, or a real's bits */
    uint32_t parent;
    spf_cell_kind kind;
} spf_key_node;

typedef struct spf_key_level {
    SPF_ARRAY(spf_key_node) nodes;
    SPF_ARRAY(uint32_t) first_by_name;   /* one more than the node; most names have only one */
    SPF_ARRAY(uint32_t) first_by_parent; /* of the rest; most parents have only one */
    spf_map others;
    spf_name arg_key;
} spf_key_level;

/* Starts as {.trace, .keys}, and is for one thread at a time until it is only read. */
typedef struct spf_grouping {
    spf_trace *trace;
    const spf_keys *keys;
    spf_key_level levels[SPF_MAX_KEYS];
} spf_grouping;

/* Groups count from 0. SPF_NO_GROUP when memory runs out. */
uint32_t spf_group_of(spf_grouping *grouping, const spf_member *member);

/* The same, with a short cut for the usual key, the name alone. */
static inline uint32_t spf_group_of_span(spf_grouping *grouping, const spf_span *span)
{
    const spf_key_level *level = &grouping->levels[0];
    if (grouping->keys->count == 1 && grouping->keys->items[0].kind == SPF_KEY_NAME &&
        span->name < level->first_by_name.count && level->first_by_name.items[span->name])
        return level->first_by_name.items[span->name] - 1;
    spf_member member = spf_member_of_span(grouping->trace, span);
    return spf_group_of(grouping, &member);
}

static inline size_t spf_group_count(const spf_grouping *grouping)
{
    return grouping->levels[grouping->keys->count - 1].nodes.count;
}

/* Fills a cell for each key, and returns the cell after them. */
spf_cell *spf_put_group_keys(spf_cell *cells, const spf_grouping *grouping, size_t group);

/* For a table's prefetch_row. */
void spf_prefetch_group_keys(const spf_grouping *grouping, size_t group, unsigned stage);

void spf_grouping_free(spf_grouping *grouping);

#endif
