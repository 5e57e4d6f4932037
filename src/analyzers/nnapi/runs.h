/* Deals nodes, in time order, to the runs of client processes. */
#ifndef SPF_ANALYZERS_NNAPI_RUNS_H
#define SPF_ANALYZERS_NNAPI_RUNS_H

#include "analyzers/nnapi/queues.h"

typedef struct spf_nn_dealer {
    spf_nnapi *nnapi;
    struct spf_nn_party *parties; /* by process */
    spf_nn_queues unanswered;
    SPF_ARRAY(spf_nn_node *) calls; /* the latest last; some have returned */
    uint32_t latest_run;
} spf_nn_dealer;

/* These yield false when memory runs out. */
bool spf_nn_dealer_start(spf_nn_dealer *dealer, spf_nnapi *nnapi);
void spf_nn_dealer_free(spf_nn_dealer *dealer);

/* For an Overall span, before it is dealt. */
bool spf_nn_begin_run(spf_nn_dealer *dealer, const spf_nn_node *mark);

/* Sets the node's run and stage. `method` is the same for both sides of a call, or 0. */
bool spf_nn_deal(spf_nn_dealer *dealer, spf_nn_node *node, spf_name method);

/* Notes an end without a begin in the run that it cuts into. */
bool spf_nn_deal_stray_end(spf_nn_dealer *dealer, uint32_t thread, int64_t ts);

#endif
