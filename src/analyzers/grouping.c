#include "analyzers/grouping.h"

#include <math.h>

#include "base/utf8.h"

#define ARG_PREFIX SPF_TEXT("arg:")

static const char *const key_names[] = {
    [SPF_KEY_NAME] = "name",       [SPF_KEY_CATEGORY] = "category", [SPF_KEY_THREAD] = "thread",
    [SPF_KEY_PROCESS] = "process", [SPF_KEY_TRACK] = "track",       [SPF_KEY_PID] = "pid",
    [SPF_KEY_TID] = "tid",         [SPF_KEY_CPU] = "cpu",           [SPF_KEY_ARG] = "arg:KEY",
};

static bool names_kind(spf_text label, unsigned kind)
{
    if (kind == SPF_KEY_ARG)
        return spf_take_prefix(&label, ARG_PREFIX) && label.length &&
               spf_utf8_valid_length(label) == label.length;
    return spf_text_equals(label, spf_text_of(key_names[kind]));
}

static spf_status parse_kind(spf_text label, unsigned allowed, spf_key_kind *kind, spf_error *error)
{
    char choices[128];
    char *end = choices;
    for (unsigned i = 0; i < SPF_COUNT(key_names); i++) {
        if (!(allowed & SPF_KEY_BIT(i)))
            continue;
        *kind = (spf_key_kind)i;
        if (names_kind(label, i))
            return SPF_OK;
        end = stpcpy(stpcpy(end, end > choices ? ", " : ""), key_names[i]);
    }
    return SPF_FAIL(error, SPF_ERR_USAGE, "cannot group by '%.*s'; the keys are %.*s",
                    SPF_TEXT_ARGS(label), SPF_TEXT_ARGS(spf_text_between(choices, end)));
}

static spf_status add_key(spf_keys *keys, spf_text label, unsigned allowed, spf_error *error)
{
    if (keys->count == SPF_MAX_KEYS || label.length >= sizeof keys->items[0].label)
        return SPF_FAIL(error, SPF_ERR_USAGE, "the limit is %d keys of %zu bytes each",
                        SPF_MAX_KEYS, sizeof keys->items[0].label - 1);
    for (size_t i = 0; i < keys->count; i++)
        if (spf_text_equals(label, spf_text_of(keys->items[i].label)))
            return SPF_FAIL(error, SPF_ERR_USAGE, "the key '%s' is given twice",
                            keys->items[i].label);
    spf_key *key = &keys->items[keys->count++];
    *spf_put_text(key->label, label) = '\0';
    return parse_kind(label, allowed, &key->kind, error);
}

spf_status spf_keys_parse(const char *list, unsigned allowed, spf_keys *keys, spf_error *error)
{
    spf_text rest = spf_text_of(list);
    keys->count = 0;
    do
        SPF_TRY(add_key(keys, spf_trim(spf_take_until(&rest, ',')), allowed, error));
    while (rest.length);
    return SPF_OK;
}

unsigned spf_keys_needs(const spf_keys *keys)
{
    static const unsigned needs_by_kind[SPF_COUNT(key_names)] = {
        [SPF_KEY_THREAD] = SPF_NEED_THREAD_NAMES,
        [SPF_KEY_PROCESS] = SPF_NEED_THREAD_NAMES,
        [SPF_KEY_PID] = SPF_NEED_THREAD_NAMES,
        [SPF_KEY_ARG] = SPF_NEED_ARGS,
    };
    unsigned needs = 0;
    for (size_t i = 0; i < keys->count; i++)
        needs |= needs_by_kind[keys->items[i].kind];
    return needs;
}

void spf_keys_add_columns(const spf_keys *keys, spf_table *table)
{
    for (const spf_key *key = keys->items; key < keys->items + keys->count; key++) {
        bool is_id =
            key->kind == SPF_KEY_PID || key->kind == SPF_KEY_TID || key->kind == SPF_KEY_CPU;
        spf_column column = {key->label, is_id ? SPF_COLUMN_INTEGER : SPF_COLUMN_TEXT};
        spf_table_add_columns(table, &column, 1);
    }
}

static inline spf_key_node name_value(spf_name name)
{
    return (spf_key_node){.kind = SPF_CELL_TEXT, .value = name};
}

static inline spf_key_node id_value(int64_t id, int64_t none)
{
    return id == none ? name_value(0) : (spf_key_node){.kind = SPF_CELL_INTEGER, .value = id};
}

/* 2 and 2.0 are one value. */
static spf_key_node real_value(double real)
{
    if (fabs(real) < 0x1p63 && real == trunc(real))
        return (spf_key_node){.kind = SPF_CELL_INTEGER, .value = (int64_t)real};
    spf_key_node node = {.kind = SPF_CELL_REAL};
    memcpy(&node.value, &real, sizeof real);
    return node;
}

static spf_key_node arg_value(spf_grouping *grouping, size_t key, spf_args args)
{
    spf_trace *trace = grouping->trace;
    spf_name *arg_key = &grouping->levels[key].arg_key;
    if (!*arg_key)
        *arg_key = spf_intern(&trace->names,
                              spf_text_of(grouping->keys->items[key].label + ARG_PREFIX.length));
    spf_arg arg;
    if (!spf_args_find(args, trace->strings, *arg_key, &arg))
        return name_value(0);
    char room[SPF_ARG_CELL_ROOM];
    spf_cell cell = spf_arg_cell(&arg, room);
    if (cell.kind == SPF_CELL_INTEGER)
        return (spf_key_node){.kind = SPF_CELL_INTEGER, .value = cell.integer};
    if (cell.kind == SPF_CELL_REAL)
        return real_value(cell.real);
    return name_value(cell.kind == SPF_CELL_TEXT ? spf_intern(&trace->names, cell.text) : 0);
}

static inline spf_key_node value_of(spf_grouping *grouping, size_t key, const spf_member *member)
{
    const spf_trace *trace = grouping->trace;
    switch (grouping->keys->items[key].kind) {
    case SPF_KEY_NAME:
        return name_value(member->name);
    case SPF_KEY_CATEGORY:
        return name_value(member->category);
    case SPF_KEY_THREAD:
        return name_value(trace->threads.items[member->thread].name);
    case SPF_KEY_PROCESS:
        return name_value(trace->processes.items[member->process].name);
    case SPF_KEY_TRACK:
        return name_value(member->track);
    case SPF_KEY_PID:
        return id_value(spf_pid_of(trace, member->process), SPF_NO_ID);
    case SPF_KEY_TID:
        return id_value(spf_tid_of(trace, member->thread), SPF_NO_ID);
    case SPF_KEY_CPU:
        return id_value(member->cpu, SPF_NO_CPU);
    default:
        return arg_value(grouping, key, member->args);
    }
}

/* These yield one more than the node's index, or 0 when memory runs out. */

static uint32_t add_node(spf_key_level *level, spf_key_node node)
{
    bool is_added = level->nodes.count < SPF_NO_GROUP - 1 && SPF_PUSH(level->nodes, node);
    return is_added ? (uint32_t)level->nodes.count : 0;
}

static uint32_t find_in_map(spf_key_level *level, spf_key_node node)
{
    uint64_t place = (uint64_t)node.kind << 32 | node.parent;
    uint32_t found = (uint32_t)spf_map_get(&level->others, place, (uint64_t)node.value);
    if (found)
        return found;
    found = add_node(level, node);
    return found && spf_map_set(&level->others, place, (uint64_t)node.value, found) ? found : 0;
}

static uint32_t find_by_parent(spf_key_level *level, spf_key_node node)
{
    if (!SPF_EXTEND(level->first_by_parent, (size_t)node.parent + 1))
        return 0;
    uint32_t *first = SPF_AT(level->first_by_parent, node.parent);
    if (!*first)
        return *first = add_node(level, node);
    const spf_key_node *known = &level->nodes.items[*first - 1];
    return known->value == node.value && known->kind == node.kind ? *first
                                                                  : find_in_map(level, node);
}

static inline uint32_t find_node(spf_key_level *level, spf_key_node node, const spf_pool *strings)
{
    if (!level->nodes.count)
        level->nodes.store = level->first_by_name.store = level->first_by_parent.store =
            level->others.store = strings->store;
    if (node.kind != SPF_CELL_TEXT)
        return find_by_parent(level, node);
    if ((size_t)node.value >= level->first_by_name.count &&
        !SPF_EXTEND(level->first_by_name, (size_t)strings->count))
        return 0;
    uint32_t *first = &level->first_by_name.items[node.value];
    if (!*first)
        return *first = add_node(level, node);
    return level->nodes.items[*first - 1].parent == node.parent ? *first
                                                                : find_by_parent(level, node);
}

uint32_t spf_group_of(spf_grouping *grouping, const spf_member *member)
{
    uint32_t group = 0;
    for (size_t key = 0; key < grouping->keys->count && group != SPF_NO_GROUP; key++) {
        spf_key_node node = value_of(grouping, key, member);
        node.parent = group;
        group = find_node(&grouping->levels[key], node, grouping->trace->strings) - 1;
    }
    return group;
}

spf_cell *spf_put_group_keys(spf_cell *cells, const spf_grouping *grouping, size_t group)
{
    for (size_t key = grouping->keys->count; key-- > 0;) {
        const spf_key_node *node = &grouping->levels[key].nodes.items[group];
        if (node->kind == SPF_CELL_TEXT)
            cells[key] = spf_name_cell(grouping->trace->strings, (spf_name)node->value);
        else /* a real's bits become the real again through the cell's union */
            cells[key] = (spf_cell){.kind = node->kind, .integer = node->value};
        group = node->parent;
    }
    return cells + grouping->keys->count;
}

void spf_prefetch_group_keys(const spf_grouping *grouping, size_t group, unsigned stage)
{
    const spf_pool *strings = grouping->trace->strings;
    for (size_t key = grouping->keys->count; key-- > 0;) {
        const spf_key_level *level = &grouping->levels[key];
        /* Parents are not fetched yet. Where the first key tells groups apart, this is right. */
        if (stage == 0) {
            __builtin_prefetch(&level->nodes.items[SPF_MIN(group, level->nodes.count - 1)]);
            continue;
        }
        const spf_key_node *node = &level->nodes.items[group];
        if (node->kind == SPF_CELL_TEXT && stage == 1)
            spf_pool_prefetch(strings, (spf_name)node->value);
        else if (node->kind == SPF_CELL_TEXT)
            __builtin_prefetch(spf_pool_get(strings, (spf_name)node->value)->data);
        group = node->parent;
    }
}

void spf_grouping_free(spf_grouping *grouping)
{
    for (size_t key = 0; key < SPF_MAX_KEYS; key++) {
        SPF_FREE(grouping->levels[key].nodes);
        SPF_FREE(grouping->levels[key].first_by_name);
        SPF_FREE(grouping->levels[key].first_by_parent);
        spf_map_free(&grouping->levels[key].others);
    }
}
