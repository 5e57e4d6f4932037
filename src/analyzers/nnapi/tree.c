#include <stdio.h>

#include "analyzers/nnapi/nesting.h"
#include "analyzers/nnapi/runs.h"

static const spf_diagnostic_kind nesting_fault = {
    "nnapi_nesting_fault", SPF_DAMAGE,
    "An NNAPI span lies inside one whose layer or phase cannot hold it. Its time left that span "
    "and counts for its own layer and phase. Mark it [SUB] if that is meant."};
static const spf_diagnostic_kind unknown_tag = {
    "nnapi_unknown_tag", SPF_WARNING,
    "A name has an [NN_ tag with an unknown layer or phase. Its spans were ignored."};

typedef struct known_name {
    spf_nn_mark mark;
    spf_name method;
    uint8_t process_traits;
} known_name;

typedef struct thread_state {
    spf_nn_node *innermost; /* it may have ended since */
    uint8_t traits;         /* of all its marks */
    uint8_t process_traits; /* what they say of its process */
} thread_state;

#define MAKES_THREAD_COUNT (SPF_NN_TAGGED | SPF_NN_SERVES_DEVICE)

typedef struct builder {
    spf_nnapi *nnapi;
    spf_trace *trace;
    known_name *names;
    thread_state *threads;
    spf_nn_dealer dealer;
    size_t stray_ends_dealt;
    bool has_marks;
} builder;

/* 0 for a span that is on no thread's own stack. */
static uint32_t thread_of(const spf_trace *trace, const spf_span *span)
{
    const spf_track *track = &trace->tracks.items[span->track];
    return track->kind == SPF_TRACK_THREAD && !(span->flags & SPF_SPAN_INSTANT) ? track->thread : 0;
}

static uint8_t process_traits_of(spf_nn_mark mark)
{
    if (mark.traits & SPF_NN_SERVES_DEVICE || mark.role == SPF_NN_SERVES_ASYNC ||
        mark.role == SPF_NN_SERVES_SYNC)
        return SPF_NN_IS_DRIVER;
    if (!(mark.traits & SPF_NN_TAGGED))
        return 0;
    if (mark.layer == SPF_NN_APPLICATION || mark.traits & SPF_NN_API_CALL)
        return SPF_NN_USES_API;
    return mark.layer == SPF_NN_RUNTIME || mark.layer == SPF_NN_IPC ? SPF_NN_HAS_RUNTIME : 0;
}

static void classify(builder *self, spf_name name)
{
    known_name *known = &self->names[name];
    spf_text text = spf_trace_text(self->trace, name);
    known->mark = spf_nn_classify(text);
    known->process_traits = process_traits_of(known->mark);
    if (known->mark.role >= SPF_NN_CALLS_DRIVER || known->mark.traits & SPF_NN_SERVES_DEVICE)
        known->method = spf_intern(&self->trace->names, spf_nn_method_of(text));
    self->nnapi->has_runtime_marks |= known->mark.layer == SPF_NN_RUNTIME;
    /* Audio has an IDevice too, so without tags it takes a compilation or an execution. */
    self->has_marks |= known->mark.traits & SPF_NN_TAGGED ||
                       (known->process_traits && known->mark.phase != SPF_NN_INITIALIZATION);
}

/* Finds which threads count and what their processes are. False if nothing is NNAPI's. */
static bool survey(builder *self)
{
    spf_cursor cursor = {.rows = &self->trace->spans};
    for (const spf_span *span; (span = SPF_NEXT(spf_span, &cursor));) {
        uint32_t thread = thread_of(self->trace, span);
        if (!thread)
            continue;
        const known_name *known = &self->names[span->name];
        if (!known->mark.traits)
            classify(self, span->name);
        self->threads[thread].traits |= known->mark.traits;
        self->threads[thread].process_traits |= known->process_traits;
        if (known->mark.traits & SPF_NN_BAD_TAG)
            spf_trace_report(self->trace, &unknown_tag, spf_trace_text(self->trace, span->name), 1,
                             SPF_AT_TIME(span->ts));
    }
    for (uint32_t thread = 1; thread < self->trace->threads.count; thread++)
        self->nnapi->process_traits[spf_nn_process_of(self->nnapi, thread)] |=
            self->threads[thread].process_traits;
    return self->has_marks;
}

/* The layer that a span has where it is. An ignored one is kept only for its role. */
static uint8_t layer_on_thread(const builder *self, spf_nn_mark mark, uint32_t thread)
{
    bool executes = mark.role == SPF_NN_SERVES_ASYNC || mark.role == SPF_NN_SERVES_SYNC;
    if (!(self->threads[thread].traits & MAKES_THREAD_COUNT) && !executes)
        return SPF_NN_IGNORED;
    if (mark.layer != SPF_NN_DRIVER && mark.layer != SPF_NN_CPU)
        return mark.layer;
    unsigned traits = self->nnapi->process_traits[spf_nn_process_of(self->nnapi, thread)];
    return traits & SPF_NN_IS_DRIVER ? SPF_NN_DRIVER : SPF_NN_CPU;
}

/* A span whose end was lost does not swallow the runs after its own. */
static bool encloses(const builder *self, const spf_nn_node *outer, const spf_span *span)
{
    return outer->depth < span->depth && spf_span_end(span) <= outer->end &&
           !(outer->is_open && self->nnapi->runs.items[outer->run].over_at <= span->ts);
}

static spf_nn_node *find_parent(builder *self, thread_state *thread, const spf_span *span,
                                bool switches)
{
    spf_nn_node *parent = thread->innermost;
    while (parent && !encloses(self, parent, span))
        parent = parent->parent;
    if (switches && parent && parent->depth + 1 == span->depth) {
        parent->end = span->ts;
        parent->is_open = false;
        parent = parent->parent;
    }
    return thread->innermost = parent;
}

static void report_fault(builder *self, const spf_nn_node *node)
{
    char detail[sizeof((spf_tally){0}.detail)];
    snprintf(detail, sizeof detail, "%.95s inside %.95s",
             spf_trace_string(self->trace, node->name)->data,
             spf_trace_string(self->trace, node->parent->name)->data);
    spf_trace_report(self->trace, &nesting_fault, spf_text_of(detail), 1, SPF_AT_TIME(node->start));
}

/* With no parent to take a phase from, utility code counts nowhere and the rest is start-up. */
static void inherit_phase(spf_nn_node *node)
{
    if (node->phase != SPF_NN_INHERITED)
        return;
    node->phase = node->parent ? node->parent->phase : SPF_NN_INITIALIZATION;
    if (!node->parent && node->layer == SPF_NN_UTILITY)
        node->layer = SPF_NN_IGNORED;
}

static bool add_node(builder *self, const spf_span *span, uint32_t thread_index, uint8_t layer)
{
    known_name known = self->names[span->name];
    thread_state *thread = &self->threads[thread_index];
    spf_nn_node *node = SPF_APPEND(spf_nn_node, &self->nnapi->nodes);
    if (!node)
        return false;
    *node = (spf_nn_node){.start = span->ts,
                          .end = spf_span_end(span),
                          .name = span->name,
                          .thread = thread_index,
                          .depth = span->depth,
                          .layer = layer,
                          .phase = known.mark.phase,
                          .role = known.mark.role,
                          .is_open = !spf_span_is_timed(span),
                          .on_calling_thread = (thread->traits & SPF_NN_API_CALL) != 0};
    if (spf_nn_begins_run(node) && !spf_nn_begin_run(&self->dealer, node))
        return false;
    node->parent = find_parent(self, thread, span, known.mark.traits & SPF_NN_SWITCHES);
    inherit_phase(node);
    if (node->layer != SPF_NN_IGNORED) {
        thread->innermost = node;
        if (!spf_nn_nest(node, known.mark.traits & SPF_NN_SUBTRACTS))
            report_fault(self, node);
    }
    return spf_nn_deal(&self->dealer, node, known.method);
}

static bool deal_stray_ends(builder *self, int64_t until)
{
    const spf_rows *ends = &self->trace->stray_ends;
    for (; self->stray_ends_dealt < ends->count; self->stray_ends_dealt++) {
        const spf_stray_end *end = SPF_ROW(spf_stray_end, ends, self->stray_ends_dealt);
        if (end->ts > until)
            break;
        if (self->threads[end->thread].traits & MAKES_THREAD_COUNT &&
            !spf_nn_deal_stray_end(&self->dealer, end->thread, end->ts))
            return false;
    }
    return true;
}

static bool add_nodes(builder *self)
{
    spf_cursor cursor = {.rows = &self->trace->spans};
    for (const spf_span *span; (span = SPF_NEXT(spf_span, &cursor));) {
        uint32_t thread = thread_of(self->trace, span);
        if (!thread)
            continue;
        spf_nn_mark mark = self->names[span->name].mark;
        uint8_t layer = layer_on_thread(self, mark, thread);
        if (layer == SPF_NN_IGNORED && mark.role == SPF_NN_NO_ROLE)
            continue;
        if (!deal_stray_ends(self, span->ts) || !add_node(self, span, thread, layer))
            return false;
    }
    return deal_stray_ends(self, SPF_NN_NEVER);
}

/* Ends open spans with their run, and takes moved spans out of those that they moved from. */
static void settle_nodes(spf_nnapi *nnapi)
{
    for (size_t i = nnapi->nodes.count; i-- > 0;) {
        spf_nn_node *node = SPF_ROW(spf_nn_node, &nnapi->nodes, i);
        if (node->is_open) {
            int64_t end = SPF_MIN(nnapi->runs.items[node->run].over_at, nnapi->trace->end);
            node->end = SPF_MAX(node->start, SPF_MIN(end, node->end));
        }
        if (node->parent && node->is_moved)
            node->parent->excluded += node->end - node->start;
        else if (node->parent && node->is_detail)
            node->parent->excluded += node->excluded;
    }
}

bool spf_nn_build_tree(spf_nnapi *nnapi)
{
    spf_trace *trace = nnapi->trace;
    builder self = {.nnapi = nnapi,
                    .trace = trace,
                    .names =
                        spf_store_allocate(trace->store, trace->strings->count, sizeof(known_name)),
                    .threads = calloc(trace->threads.count, sizeof(thread_state))};
    bool done = spf_nn_dealer_start(&self.dealer, nnapi) && self.names && self.threads &&
                (!survey(&self) || add_nodes(&self));
    if (done)
        settle_nodes(nnapi);
    spf_nn_dealer_free(&self.dealer);
    spf_store_free(trace->store, self.names);
    free(self.threads);
    return done;
}
