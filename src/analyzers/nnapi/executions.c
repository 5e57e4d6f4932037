/*
 * Execution time in the runtime and the driver. An asynchronous execution runs from one span to
 * another, and its worker threads have spans of their own, so summing spans would be wrong twice.
 */
#include "analyzers/nnapi/queues.h"

enum {
    STARTED_ON_THREAD,
    STARTED_IN_RUN,
    SERVED_FOR_RUN,
    SERVED_BY_PROCESS
};

typedef struct matcher {
    spf_nnapi *nnapi;
    spf_nn_queues pending;
} matcher;

static bool is_timed_here(const spf_nn_node *node)
{
    return node->is_outer_execution &&
           (node->layer == SPF_NN_RUNTIME || node->layer == SPF_NN_DRIVER);
}

static bool starts_asynchronously(const spf_nn_node *node)
{
    return node->role == SPF_NN_STARTS || node->role == SPF_NN_SERVES_ASYNC;
}

/* Of the application on the runtime, or of the runtime on a driver; not a worker's span. */
static bool is_call(const spf_nn_node *node)
{
    return node->layer == SPF_NN_RUNTIME ? node->on_calling_thread : node->role != SPF_NN_NO_ROLE;
}

static void link_ends(spf_nn_node *first, spf_nn_node *last)
{
    first->partner = last;
    last->partner = first;
}

/* Makes `last` the end of the queue's oldest execution that is still going, if there is one. */
static bool finish_oldest(matcher *self, spf_nn_queue_key key, spf_nn_node *last)
{
    for (spf_nn_node *first; (first = spf_nn_dequeue(&self->pending, key));) {
        if (!first->partner && last->start < self->nnapi->runs.items[first->run].over_at) {
            link_ends(first, last);
            return true;
        }
    }
    return false;
}

static bool match_in_runtime(matcher *self, spf_nn_node *node)
{
    spf_nn_queue_key on_thread = {STARTED_ON_THREAD, node->thread, 0};
    spf_nn_queue_key in_run = {STARTED_IN_RUN, 0, node->run};
    spf_nn_run *run = &self->nnapi->runs.items[node->run];
    if (node->role == SPF_NN_STARTS)
        return spf_nn_enqueue(&self->pending, on_thread, node) &&
               spf_nn_enqueue(&self->pending, in_run, node);
    if (node->role == SPF_NN_WAITS) {
        run->unfreed_events +=
            finish_oldest(self, on_thread, node) || finish_oldest(self, in_run, node);
    } else if (node->role == SPF_NN_FREES_EVENT) {
        /* Freeing an event waits for it, if the application has not. */
        if (run->unfreed_events)
            run->unfreed_events--;
        else
            finish_oldest(self, on_thread, node);
    }
    return true;
}

/* The client's side of the callback at `index`, if it comes before any other is sent. */
static const spf_nn_node *find_delivery(matcher *self, size_t index)
{
    const spf_rows *nodes = &self->nnapi->nodes;
    for (size_t i = index + 1; i < nodes->count; i++) {
        const spf_nn_node *node = SPF_ROW(spf_nn_node, nodes, i);
        if (node->role == SPF_NN_IS_NOTIFIED)
            return node;
        if (node->role == SPF_NN_NOTIFIES)
            break;
    }
    return NULL;
}

static void match_callback(matcher *self, spf_nn_node *callback, size_t index)
{
    spf_nn_node *outer = callback->parent;
    if (outer && outer->role == SPF_NN_SERVES_ASYNC && !outer->partner) {
        link_ends(outer, callback);
        return;
    }
    uint32_t process = spf_nn_process_of(self->nnapi, callback->thread);
    const spf_nn_node *delivery = find_delivery(self, index);
    if (!delivery ||
        !finish_oldest(self, (spf_nn_queue_key){SERVED_FOR_RUN, process, delivery->run}, callback))
        finish_oldest(self, (spf_nn_queue_key){SERVED_BY_PROCESS, process, 0}, callback);
}

static bool match_ends(matcher *self, spf_nn_node *node, size_t index)
{
    if (node->role == SPF_NN_NOTIFIES)
        match_callback(self, node, index);
    if (!is_timed_here(node))
        return true;
    if (node->role != SPF_NN_SERVES_ASYNC)
        return match_in_runtime(self, node);
    uint32_t process = spf_nn_process_of(self->nnapi, node->thread);
    return spf_nn_enqueue(&self->pending, (spf_nn_queue_key){SERVED_FOR_RUN, process, node->run},
                          node) &&
           spf_nn_enqueue(&self->pending, (spf_nn_queue_key){SERVED_BY_PROCESS, process, 0}, node);
}

/* Until when a client's time in a layer is taken care of, so that workers add nothing to it. */
typedef struct cover {
    int64_t by_interval;
    int64_t by_span;
} cover;

typedef struct client_cover {
    cover runtime;
    cover driver;
} client_cover;

static bool note_if_unmatched(spf_nnapi *nnapi, const spf_nn_node *node)
{
    if (node->is_open || !starts_asynchronously(node))
        return true;
    spf_nn_gap gap = {.kind = node->role == SPF_NN_STARTS ? SPF_NN_NO_WAIT : SPF_NN_NO_CALLBACK,
                      .ts = node->start,
                      .name = node->name,
                      .thread = node->thread};
    return spf_nn_add_gap(nnapi, node->run, gap);
}

static bool book_execution(spf_nnapi *nnapi, const spf_nn_node *node, cover *covered)
{
    spf_booking stretch = {.start = node->start, .end = node->end};
    if (node->partner) {
        if (!starts_asynchronously(node))
            return true;
        stretch.end = node->role == SPF_NN_STARTS ? node->partner->end : node->partner->start;
        covered->by_interval = SPF_MAX(covered->by_interval, stretch.end);
    } else if (is_call(node)) {
        /* AOSP takes nothing out of the calls that set an execution up. */
        bool counts_whole = node->layer == SPF_NN_RUNTIME && node->role != SPF_NN_NO_ROLE;
        stretch.excluded = counts_whole ? 0 : spf_nn_excluded(node);
        covered->by_span = SPF_MAX(covered->by_span, stretch.end);
    } else {
        if (node->start < covered->by_interval || node->end <= covered->by_span)
            return true;
        stretch.start = SPF_MAX(node->start, covered->by_span);
        stretch.excluded = SPF_MIN(spf_nn_excluded(node), stretch.end - stretch.start);
    }
    spf_nn_book(nnapi, node, SPF_NN_EXECUTION, stretch);
    return node->partner || note_if_unmatched(nnapi, node);
}

static bool book_all(spf_nnapi *nnapi, client_cover *covers)
{
    const cover none = {INT64_MIN, INT64_MIN};
    for (size_t i = 0; i < nnapi->trace->processes.count; i++)
        covers[i] = (client_cover){none, none};
    spf_cursor cursor = {.rows = &nnapi->nodes};
    for (const spf_nn_node *node; (node = SPF_NEXT(spf_nn_node, &cursor));) {
        if (!is_timed_here(node))
            continue;
        client_cover *client = &covers[nnapi->ledger.runs.items[node->run].process];
        if (!book_execution(nnapi, node,
                            node->layer == SPF_NN_RUNTIME ? &client->runtime : &client->driver))
            return false;
    }
    return true;
}

bool spf_nn_book_executions(spf_nnapi *nnapi)
{
    matcher self = {.pending = SPF_NN_NO_QUEUES(nnapi->trace->store), .nnapi = nnapi};
    client_cover *covers = calloc(nnapi->trace->processes.count, sizeof *covers);
    bool done = covers != NULL;
    spf_cursor cursor = {.rows = &nnapi->nodes};
    for (spf_nn_node *node; done && (node = SPF_NEXT(spf_nn_node, &cursor));)
        done = node->role == SPF_NN_NO_ROLE || match_ends(&self, node, cursor.index - 1);
    done = done && book_all(nnapi, covers);
    spf_nn_queues_free(&self.pending);
    free(covers);
    return done;
}
