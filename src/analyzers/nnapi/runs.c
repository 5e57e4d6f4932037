#include "analyzers/nnapi/runs.h"

typedef struct spf_nn_party {
    uint32_t run; /* a client's current run, or the one that a driver last worked for */
    bool has_run;
} party;

enum {
    BY_METHOD,
    BY_PHASE
};

bool spf_nn_dealer_start(spf_nn_dealer *dealer, spf_nnapi *nnapi)
{
    *dealer = (spf_nn_dealer){.nnapi = nnapi,
                              .unanswered = SPF_NN_NO_QUEUES(nnapi->trace->store),
                              .calls.store = nnapi->trace->store,
                              .parties = calloc(nnapi->trace->processes.count, sizeof(party))};
    return dealer->parties != NULL;
}

void spf_nn_dealer_free(spf_nn_dealer *dealer)
{
    free(dealer->parties);
    SPF_FREE(dealer->calls);
    spf_nn_queues_free(&dealer->unanswered);
}

static bool add_run(spf_nnapi *nnapi, uint32_t process, int64_t ts)
{
    spf_ledger_run run = {.start = ts, .end = ts, .process = process};
    return spf_ledger_add_run(&nnapi->ledger, run) &&
           SPF_PUSH(nnapi->runs, (spf_nn_run){.over_at = SPF_NN_NEVER});
}

/* The first client to appear also takes over what drivers did before it. */
static bool give_first_run(spf_nn_dealer *dealer, uint32_t process, int64_t ts)
{
    spf_nnapi *nnapi = dealer->nnapi;
    party *client = &dealer->parties[process];
    if (client->has_run)
        return true;
    spf_ledger_run *first = nnapi->ledger.runs.items;
    if (nnapi->runs.count == 1 && !first->process && !dealer->parties[0].has_run)
        first->process = process;
    else if (!add_run(nnapi, process, ts))
        return false;
    *client = (party){.run = (uint32_t)nnapi->runs.count - 1, .has_run = true};
    return true;
}

bool spf_nn_begin_run(spf_nn_dealer *dealer, const spf_nn_node *mark)
{
    spf_nnapi *nnapi = dealer->nnapi;
    uint32_t process = spf_nn_process_of(nnapi, mark->thread);
    party *client = &dealer->parties[process];
    if (!give_first_run(dealer, process, mark->start))
        return false;
    spf_nn_run *current = &nnapi->runs.items[client->run];
    if (current->mark) {
        current->over_at =
            current->mark->is_open ? mark->start : SPF_MAX(mark->start, current->mark->end);
        if (!add_run(nnapi, process, mark->start))
            return false;
        client->run = (uint32_t)nnapi->runs.count - 1;
    }
    nnapi->runs.items[client->run].mark = mark;
    spf_text name = spf_nn_function_of(spf_trace_text(nnapi->trace, mark->name));
    nnapi->ledger.runs.items[client->run].name = spf_intern(&nnapi->trace->names, name);
    return true;
}

static bool is_running(const spf_nnapi *nnapi, const spf_nn_node *node, int64_t ts)
{
    return node->is_open ? ts < nnapi->runs.items[node->run].over_at : ts <= node->end;
}

static spf_nn_queue_key phase_queue(const spf_nn_node *node)
{
    unsigned phase = spf_nn_is_executing(node->phase) ? SPF_NN_EXECUTION : node->phase;
    return (spf_nn_queue_key){.kind = BY_PHASE, .owner = phase};
}

static void forget_returned_calls(spf_nn_dealer *dealer, int64_t ts)
{
    while (dealer->calls.count && !is_running(dealer->nnapi, SPF_LAST(dealer->calls), ts))
        dealer->calls.count--;
}

static bool note_call(spf_nn_dealer *dealer, spf_nn_node *node, spf_name method)
{
    if (node->role == SPF_NN_CALLS_DRIVER) {
        spf_nn_queue_key key = {.kind = BY_METHOD, .owner = method};
        if (!spf_nn_enqueue(&dealer->unanswered, key, node))
            return false;
    } else if (node->layer != SPF_NN_IPC) {
        return true;
    }
    if (node->parent && node->parent->layer == SPF_NN_IPC)
        return true;
    forget_returned_calls(dealer, node->start);
    return spf_nn_enqueue(&dealer->unanswered, phase_queue(node), node) &&
           SPF_PUSH(dealer->calls, node);
}

/* Answers the queue's oldest call that is still waiting, if it has one. */
static const spf_nn_node *answer(spf_nn_dealer *dealer, spf_nn_queue_key key, int64_t ts)
{
    spf_nn_node *call;
    do
        call = spf_nn_dequeue(&dealer->unanswered, key);
    while (call && (call->is_answered || !is_running(dealer->nnapi, call, ts)));
    if (!call)
        return NULL;
    call->is_answered = true;
    for (spf_nn_node *outer = call->parent;
         outer && outer->layer == SPF_NN_IPC && !outer->is_answered; outer = outer->parent)
        outer->is_answered = true;
    return call;
}

/* The call that encloses the node's start. Of several, the one that fits it best. */
static const spf_nn_node *find_caller(spf_nn_dealer *dealer, const spf_nn_node *node,
                                      spf_name method)
{
    const spf_nn_node *call = NULL;
    if (method)
        call = answer(dealer, (spf_nn_queue_key){.kind = BY_METHOD, .owner = method}, node->start);
    if (!call && node->layer != SPF_NN_IGNORED)
        call = answer(dealer, phase_queue(node), node->start);
    if (call)
        return call;
    forget_returned_calls(dealer, node->start);
    return dealer->calls.count ? SPF_LAST(dealer->calls) : NULL;
}

/* The run that a process is working for when no call says. */
static bool find_current_run(spf_nn_dealer *dealer, uint32_t process, int64_t ts, uint32_t *run)
{
    spf_nnapi *nnapi = dealer->nnapi;
    const party *own = &dealer->parties[process];
    if (spf_nn_is_client(nnapi, process)) {
        if (!give_first_run(dealer, process, ts))
            return false;
        *run = own->run;
        return true;
    }
    bool is_still_busy = own->has_run && ts <= nnapi->ledger.runs.items[own->run].end &&
                         ts < nnapi->runs.items[own->run].over_at;
    *run = is_still_busy ? own->run : dealer->latest_run;
    return nnapi->runs.count || add_run(nnapi, 0, ts);
}

static void set_stage(spf_nn_run *run, spf_nn_node *node)
{
    while (run->stage && run->stage->end <= node->start && run->stage != node->parent)
        run->stage = run->stage->partner;
    if (node->layer == SPF_NN_APPLICATION &&
        (node->phase == SPF_NN_WARMUP || node->phase == SPF_NN_BENCHMARK)) {
        node->partner = run->stage;
        run->stage = node;
    }
    if (run->stage)
        node->stage = run->stage->phase == SPF_NN_WARMUP ? SPF_NN_IN_WARMUP : SPF_NN_IN_BENCHMARK;
}

bool spf_nn_deal(spf_nn_dealer *dealer, spf_nn_node *node, spf_name method)
{
    spf_nnapi *nnapi = dealer->nnapi;
    uint32_t process = spf_nn_process_of(nnapi, node->thread);
    bool is_client = spf_nn_is_client(nnapi, process);
    const spf_nn_node *origin = spf_nn_begins_run(node) ? NULL : node->parent;
    if (!origin && !is_client)
        origin = find_caller(dealer, node, method);
    if (origin)
        node->run = origin->run;
    else if (!find_current_run(dealer, process, node->start, &node->run))
        return false;

    spf_ledger_run *run = &nnapi->ledger.runs.items[node->run];
    run->end = SPF_MAX(run->end, node->end);
    set_stage(&nnapi->runs.items[node->run], node);
    if (!is_client) {
        dealer->parties[process] = (party){.run = node->run, .has_run = true};
        return true;
    }
    dealer->latest_run = node->run;
    return note_call(dealer, node, method);
}

bool spf_nn_deal_stray_end(spf_nn_dealer *dealer, uint32_t thread, int64_t ts)
{
    uint32_t run;
    spf_nn_gap gap = {.kind = SPF_NN_NO_BEGIN, .ts = ts, .thread = thread};
    return find_current_run(dealer, spf_nn_process_of(dealer->nnapi, thread), ts, &run) &&
           spf_nn_add_gap(dealer->nnapi, run, gap);
}
