/* Spans that await an answer, in any number of queues, oldest first. */
#ifndef SPF_ANALYZERS_NNAPI_QUEUES_H
#define SPF_ANALYZERS_NNAPI_QUEUES_H

#include "analyzers/nnapi/analysis.h"
#include "base/map.h"

typedef struct spf_nn_queue_entry {
    spf_nn_node *node;
    uint32_t next;
    uint32_t last; /* in a queue's own entry, which has no node */
} spf_nn_queue_entry;

typedef struct spf_nn_queues {
    spf_map heads;
    SPF_ARRAY(spf_nn_queue_entry) entries; /* entry 0 is unused */
    uint32_t first_spare;
} spf_nn_queues;

/* How it starts. */
#define SPF_NN_NO_QUEUES(in_store) \
    ((spf_nn_queues){.heads.store = (in_store), .entries.store = (in_store)})

typedef struct spf_nn_queue_key {
    uint32_t kind;
    uint32_t owner;
    uint32_t run;
} spf_nn_queue_key;

/* False when memory runs out. */
bool spf_nn_enqueue(spf_nn_queues *queues, spf_nn_queue_key key, spf_nn_node *node);

/* NULL if the queue is empty. A node may be in several, so it may have had its answer already. */
spf_nn_node *spf_nn_dequeue(spf_nn_queues *queues, spf_nn_queue_key key);

void spf_nn_queues_free(spf_nn_queues *queues);

#endif
