/* What the name of a span means to NNAPI. */
#ifndef SPF_ANALYZERS_NNAPI_MARKS_H
#define SPF_ANALYZERS_NNAPI_MARKS_H

#include <stdint.h>

#include "base/text.h"

typedef enum spf_nn_layer {
    SPF_NN_APPLICATION,
    SPF_NN_RUNTIME,
    SPF_NN_IPC,
    SPF_NN_DRIVER,
    SPF_NN_CPU,
    SPF_NN_OTHER, /* from here on, they are not reported */
    SPF_NN_UTILITY,
    SPF_NN_IGNORED,
} spf_nn_layer;

#define SPF_NN_LAYERS (SPF_NN_CPU + 1)

typedef enum spf_nn_phase {
    SPF_NN_INITIALIZATION,
    SPF_NN_PREPARATION,
    SPF_NN_COMPILATION,
    SPF_NN_EXECUTION,
    SPF_NN_IO, /* this and the next three are the subphases of Execution */
    SPF_NN_TRANSFORMATION,
    SPF_NN_COMPUTATION,
    SPF_NN_RESULTS,
    SPF_NN_TERMINATION,
    SPF_NN_OVERALL,
    SPF_NN_WARMUP, /* from here on, they are not reported as such */
    SPF_NN_BENCHMARK,
    SPF_NN_INHERITED,
} spf_nn_phase;

#define SPF_NN_PHASES (SPF_NN_OVERALL + 1)

/* Such as "LA" and "PI". */
extern const char spf_nn_layer_codes[SPF_NN_IGNORED + 1][3];
extern const char spf_nn_phase_codes[SPF_NN_INHERITED + 1][4];

static inline bool spf_nn_is_subphase(unsigned phase)
{
    return phase >= SPF_NN_IO && phase <= SPF_NN_RESULTS;
}

static inline bool spf_nn_is_executing(unsigned phase)
{
    return phase == SPF_NN_EXECUTION || spf_nn_is_subphase(phase);
}

/* The part that a function plays in an execution. */
typedef enum spf_nn_role {
    SPF_NN_NO_ROLE,
    SPF_NN_CREATES,
    SPF_NN_SETS_UP, /* or tears down */
    SPF_NN_STARTS,
    SPF_NN_WAITS,
    SPF_NN_FREES_EVENT,
    SPF_NN_CALLS_DRIVER, /* this and the rest count on any thread */
    SPF_NN_SERVES_ASYNC,
    SPF_NN_SERVES_SYNC,
    SPF_NN_NOTIFIES,
    SPF_NN_IS_NOTIFIED,
} spf_nn_role;

enum spf_nn_trait {
    SPF_NN_CLASSIFIED = 1 << 0, /* always set */
    SPF_NN_TAGGED = 1 << 1,     /* it has "[NN_" */
    SPF_NN_BAD_TAG = 1 << 2,
    SPF_NN_SWITCHES = 1 << 3,
    SPF_NN_SUBTRACTS = 1 << 4,
    SPF_NN_API_CALL = 1 << 5,
    SPF_NN_SERVES_DEVICE = 1 << 6,
};

typedef struct spf_nn_mark {
    uint8_t layer;
    uint8_t phase;
    uint8_t role;
    uint8_t traits;
} spf_nn_mark;

spf_nn_mark spf_nn_classify(spf_text name);

/* The name without its tags. */
spf_text spf_nn_function_of(spf_text name);

/* What the names of both sides of an IPC call have in common; empty for any other name. */
spf_text spf_nn_method_of(spf_text name);

#endif
