/*
 * The NNAPI analysis. Its steps, each linear in the spans:
 *   tree.c        makes a node of each span that counts
 *   nesting.c     decides whether it adds to its parent's time or leaves it
 *   runs.c        gives each node its run, and a driver's work its client
 *   executions.c  times executions, which may begin in one span and end in another
 *   totals.c      works out each run's totals and self times
 */
#ifndef SPF_ANALYZERS_NNAPI_ANALYSIS_H
#define SPF_ANALYZERS_NNAPI_ANALYSIS_H

#include "analyzers/ledger.h"
#include "analyzers/nnapi/marks.h"
#include "spanfold/nnapi.h"

/* What the application is doing meanwhile. In results, the first covers the other two. */
typedef enum spf_nn_stage {
    SPF_NN_WHOLE_RUN,
    SPF_NN_IN_WARMUP,
    SPF_NN_IN_BENCHMARK,
    SPF_NN_STAGES,
} spf_nn_stage;

static inline unsigned spf_nn_phase_of_stage(unsigned stage)
{
    _Static_assert(SPF_NN_OVERALL + SPF_NN_IN_BENCHMARK == SPF_NN_BENCHMARK, "in the same order");
    return SPF_NN_OVERALL + stage;
}

#define SPF_NN_STAGE_PHASES (SPF_NN_RESULTS - SPF_NN_EXECUTION + 1)
#define SPF_NN_COLUMNS (SPF_NN_PHASES + 2 * SPF_NN_STAGE_PHASES)

/* The ledger's phases: those of the whole run, then Execution's for warmup and for benchmark. */
static inline unsigned spf_nn_column(unsigned stage, unsigned phase)
{
    if (stage == SPF_NN_WHOLE_RUN)
        return phase;
    return SPF_NN_PHASES + (stage - 1) * SPF_NN_STAGE_PHASES + phase - SPF_NN_EXECUTION;
}

#define SPF_NN_NEVER INT64_MAX

typedef struct spf_nn_node {
    int64_t start;
    int64_t end;      /* SPF_NN_NEVER for an open span, until the tree is whole */
    int64_t excluded; /* the time of spans that moved out of it */
    struct spf_nn_node *parent;
    /* The other end of an execution; for a stage, the one that it interrupts. */
    struct spf_nn_node *partner;
    spf_name name;
    uint32_t thread;
    uint32_t run;
    uint32_t depth : 24; /* among all the spans of its thread */
    uint32_t stage : 8;
    uint8_t layer;
    uint8_t phase;
    uint8_t role;
    uint8_t host_layer; /* its own, or for utility code that of its caller */
    /* Sets of layers, a bit each, as they are for this span's children. */
    uint8_t in_execution;       /* those with an Execution span open */
    uint8_t in_any_execution;   /* those with that or a subphase open */
    uint8_t lands_in_execution; /* those in which a span that moves out is still inside one */
    uint8_t
        lands_in_application; /* those in which it is right under one phase of the application */
    bool implies_application : 1; /* its time counts for the application's Initialization too */
    bool is_detail : 1;           /* its parent has its time already */
    bool is_moved : 1;            /* it leaves its parent's time */
    bool adds_to_execution : 1;   /* as the nesting rules have it */
    bool is_outer_execution : 1;  /* no span of its layer and thread has its Execution time */
    bool is_open : 1;
    bool is_answered : 1; /* a call that a driver's span has been matched with */
    bool on_calling_thread : 1;
} spf_nn_node;

static inline bool spf_nn_begins_run(const spf_nn_node *node)
{
    return node->layer == SPF_NN_APPLICATION && node->phase == SPF_NN_OVERALL;
}

/* How much of a span counts elsewhere. One that has moved counts whole. */
static inline int64_t spf_nn_excluded(const spf_nn_node *node)
{
    return node->is_moved ? 0 : SPF_MIN(node->excluded, node->end - node->start);
}

typedef enum spf_nn_gap_kind {
    SPF_NN_NO_END,
    SPF_NN_NO_BEGIN,
    SPF_NN_NO_WAIT,
    SPF_NN_NO_CALLBACK,
} spf_nn_gap_kind;

/* Why a run is incomplete. */
typedef struct spf_nn_gap {
    int64_t ts;
    spf_name name; /* 0 for an end without a begin */
    uint32_t thread;
    uint32_t next; /* the run's next gap; 0 after its last */
    spf_nn_gap_kind kind;
} spf_nn_gap;

/* What NNAPI adds to the ledger's run of the same index. */
typedef struct spf_nn_run {
    const spf_nn_node *mark; /* its Overall span, if it has one */
    spf_nn_node *stage;      /* the Warmup or Benchmark span that began last */
    int64_t over_at;         /* when its client went on to the next; or SPF_NN_NEVER */
    uint32_t first_gap;
    uint32_t last_gap;
    int64_t unfreed_events; /* that have been waited for */
    /* By stage, where the first is what lies in neither of the others. */
    int64_t created[SPF_NN_STAGES];
    int64_t application_executions[SPF_NN_STAGES];
} spf_nn_run;

static inline int64_t spf_nn_execution_count(const spf_nn_run *run, unsigned stage)
{
    return run->created[stage] ? run->created[stage] : run->application_executions[stage];
}

/* Stages are reported only as a pair. */
static inline bool spf_nn_has_stages(const spf_nn_run *run)
{
    return spf_nn_execution_count(run, SPF_NN_IN_WARMUP) &&
           spf_nn_execution_count(run, SPF_NN_IN_BENCHMARK);
}

enum spf_nn_process_trait {
    SPF_NN_IS_DRIVER = 1 << 0,
    SPF_NN_USES_API = 1 << 1,    /* it has Application marks or ANeuralNetworks calls */
    SPF_NN_HAS_RUNTIME = 1 << 2, /* it has Runtime or IPC marks */
};

struct spf_nnapi {
    spf_ledger ledger; /* first, so that a view of the ledger can find the rest */
    spf_trace *trace;
    spf_rows nodes; /* by start; a parent comes before its children */
    SPF_ARRAY(spf_nn_run) runs;
    SPF_ARRAY(spf_nn_gap) gaps; /* entry 0 is unused */
    uint8_t *process_traits;
    bool has_runtime_marks;
};

static inline uint32_t spf_nn_process_of(const spf_nnapi *nnapi, uint32_t thread)
{
    return nnapi->trace->threads.items[thread].process;
}

/* A client has runs of its own. Any other process works for one. */
static inline bool spf_nn_is_client(const spf_nnapi *nnapi, uint32_t process)
{
    unsigned traits = nnapi->process_traits[process];
    return (traits & SPF_NN_USES_API) || traits == SPF_NN_HAS_RUNTIME;
}

/* The steps and their helpers yield false when memory runs out. */
bool spf_nn_build_tree(spf_nnapi *nnapi);
bool spf_nn_book_executions(spf_nnapi *nnapi);
void spf_nn_settle_totals(spf_nnapi *nnapi, size_t run);

/* The Total row, once totals are settled. */
spf_ledger_cell spf_nn_all_layers(const spf_nnapi *nnapi, size_t run, unsigned column);

/* Whether a cell of the analysis's ledger is a row of its results. */
bool spf_nn_is_reported(const spf_ledger *ledger, size_t run, size_t layer, size_t column);

bool spf_nn_add_gap(spf_nnapi *nnapi, uint32_t run, spf_nn_gap gap);

/* Books a stretch to the node's run, layer and stage. */
void spf_nn_book(spf_nnapi *nnapi, const spf_nn_node *node, unsigned phase, spf_booking stretch);

#endif
