#include "analyzers/nnapi/nesting.h"

/* Whether `inner` is a direct part of `outer`. */
static bool is_part_of(unsigned inner, unsigned outer)
{
    switch (outer) {
    case SPF_NN_EXECUTION:
        return spf_nn_is_subphase(inner);
    case SPF_NN_OVERALL:
        return !spf_nn_is_subphase(inner) && inner != SPF_NN_OVERALL;
    case SPF_NN_WARMUP:
    case SPF_NN_BENCHMARK:
        return inner == SPF_NN_EXECUTION;
    default:
        return false;
    }
}

static bool phases_nest(unsigned inner, unsigned outer)
{
    return inner == outer || is_part_of(inner, outer) ||
           (spf_nn_is_subphase(inner) && is_part_of(SPF_NN_EXECUTION, outer));
}

static bool layers_nest(unsigned inner, unsigned outer)
{
    static const unsigned callees[SPF_NN_IGNORED + 1] = {
        [SPF_NN_APPLICATION] = 1U << SPF_NN_RUNTIME,
        [SPF_NN_RUNTIME] = 1U << SPF_NN_IPC | 1U << SPF_NN_CPU,
        [SPF_NN_IPC] = 1U << SPF_NN_DRIVER,
        [SPF_NN_UTILITY] = ~0U,
    };
    return inner == outer || inner == SPF_NN_UTILITY || (callees[outer] >> inner & 1);
}

/* Applications mark their phases loosely, so the runtime's word on a phase comes first. */
static bool is_in_wrong_application_phase(const spf_nn_node *node, const spf_nn_node *parent)
{
    return parent->host_layer == SPF_NN_APPLICATION &&
           (node->layer == SPF_NN_RUNTIME || node->layer == SPF_NN_IPC) &&
           parent->phase != node->phase && parent->phase != SPF_NN_OVERALL &&
           !spf_nn_is_executing(node->phase);
}

static bool place_under(spf_nn_node *node, const spf_nn_node *parent, bool is_marked_sub)
{
    bool initializes =
        node->phase == SPF_NN_INITIALIZATION && parent->phase != SPF_NN_INITIALIZATION;
    bool leaves = is_marked_sub || initializes || is_in_wrong_application_phase(node, parent);
    bool fits =
        phases_nest(node->phase, parent->phase) && layers_nest(node->layer, parent->host_layer);
    node->is_moved = leaves || !fits;
    node->is_detail = !node->is_moved && !spf_nn_begins_run(node) &&
                      (node->layer == parent->layer || node->layer == parent->host_layer) &&
                      !is_part_of(node->phase, parent->phase);
    node->host_layer = node->layer == SPF_NN_UTILITY ? parent->host_layer : node->layer;
    node->in_execution = parent->in_execution;
    node->in_any_execution = parent->in_any_execution;
    node->lands_in_execution = parent->lands_in_execution;
    return leaves || fits;
}

static void track_execution(spf_nn_node *node)
{
    uint8_t own = (uint8_t)(1U << node->layer);
    if (spf_nn_is_executing(node->phase)) {
        /* A span that moves becomes a sibling of the nearest one that counts for its layer. */
        uint8_t enclosed = node->is_moved ? node->lands_in_execution : node->in_execution;
        bool leaves_outer = node->is_moved && node->parent && node->parent->layer == node->layer &&
                            node->parent->is_outer_execution;
        node->adds_to_execution = !node->is_detail && !(enclosed & own);
        node->is_outer_execution = !(node->in_any_execution & own) || leaves_outer;
        node->in_any_execution |= own;
    }
    if (!node->is_detail)
        node->lands_in_execution =
            (uint8_t)((node->lands_in_execution & ~own) | (node->in_execution & own));
    if (node->phase == SPF_NN_EXECUTION)
        node->in_execution |= own;
}

/*
 * A [SUB] span becomes a sibling of the nearest one that counts for its layer. If that puts
 * Initialization under another phase of the application, AOSP's script supplies the span that the
 * application lacks.
 */
static void track_application(spf_nn_node *node, const spf_nn_node *parent, bool is_marked_sub)
{
    uint8_t own = (uint8_t)(1U << node->layer);
    node->implies_application = is_marked_sub && node->phase == SPF_NN_INITIALIZATION &&
                                (node->layer == SPF_NN_RUNTIME || node->layer == SPF_NN_IPC) &&
                                (parent->lands_in_application & own);
    node->lands_in_application = parent->lands_in_application;
    if (node->is_detail)
        return;
    bool is_under_other_phase = parent->layer == SPF_NN_APPLICATION &&
                                parent->phase != SPF_NN_OVERALL &&
                                parent->phase != SPF_NN_INITIALIZATION;
    node->lands_in_application =
        (uint8_t)((node->lands_in_application & ~own) | (is_under_other_phase ? own : 0));
}

bool spf_nn_nest(spf_nn_node *node, bool is_marked_sub)
{
    bool is_sound = true;
    if (node->parent) {
        is_sound = place_under(node, node->parent, is_marked_sub);
        track_application(node, node->parent, is_marked_sub);
    } else {
        node->host_layer = node->layer;
        node->is_moved = is_marked_sub || node->phase == SPF_NN_INITIALIZATION;
    }
    track_execution(node);
    return is_sound;
}
