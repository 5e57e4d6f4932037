#include "analyzers/nnapi/queues.h"

static uint64_t packed(spf_nn_queue_key key)
{
    return (uint64_t)key.kind << 32 | key.owner;
}

/* 0 when memory runs out. */
static uint32_t take_entry(spf_nn_queues *queues, spf_nn_node *node)
{
    uint32_t index = queues->first_spare;
    if (index) {
        queues->first_spare = queues->entries.items[index].next;
    } else {
        index = (uint32_t)SPF_MAX(queues->entries.count, 1);
        if (index == UINT32_MAX || !SPF_EXTEND(queues->entries, (size_t)index + 1))
            return 0;
    }
    queues->entries.items[index] = (spf_nn_queue_entry){.node = node, .last = index};
    return index;
}

bool spf_nn_enqueue(spf_nn_queues *queues, spf_nn_queue_key key, spf_nn_node *node)
{
    uint64_t head = spf_map_get(&queues->heads, packed(key), key.run);
    if (!head) {
        head = take_entry(queues, NULL);
        if (!head || !spf_map_set(&queues->heads, packed(key), key.run, head))
            return false;
    }
    uint32_t added = take_entry(queues, node);
    if (!added)
        return false;
    spf_nn_queue_entry *entries = queues->entries.items;
    entries[entries[head].last].next = added;
    entries[head].last = added;
    return true;
}

spf_nn_node *spf_nn_dequeue(spf_nn_queues *queues, spf_nn_queue_key key)
{
    uint32_t head = (uint32_t)spf_map_get(&queues->heads, packed(key), key.run);
    spf_nn_queue_entry *entries = queues->entries.items;
    if (!head || !entries[head].next)
        return NULL;
    uint32_t first = entries[head].next;
    entries[head].next = entries[first].next;
    if (!entries[head].next)
        entries[head].last = head;
    entries[first].next = queues->first_spare;
    queues->first_spare = first;
    return entries[first].node;
}

void spf_nn_queues_free(spf_nn_queues *queues)
{
    spf_map_free(&queues->heads);
    SPF_FREE(queues->entries);
}
