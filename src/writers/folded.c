/* Folded stacks for flame graphs: "process;thread;frame;frame SELF_NS", a line a distinct stack. */
#include "base/map.h"
#include "base/number.h"
#include "base/stored_sort.h"
#include "base/utf8.h"
#include "writers/losses.h"
#include "writers/writer.h"

#define BLOCK_BYTES ((size_t)256 * 1024)

/* Each line repeats its callers, so the output grows with the square of the depth. */
#define MEAN_LINE_LIMIT ((uint64_t)64 * 1024)
#define ANY_LINES_BELOW ((uint64_t)1 << 30)

static const spf_diagnostic_kind open_spans = {
    "folded_span_open", SPF_WARNING,
    "A span never ended, so it has no time of its own in the stacks. Its children are kept."};

/* Stacks form a tree, in which node 0 is the root. */
typedef struct node {
    const spf_string *name;
    uint64_t self;
    size_t stack_length; /* of its line, up to the number */
    uint32_t parent;
    uint32_t first_child;
    uint32_t next_sibling;
} node;

typedef struct frame {
    const spf_span *span;
    uint32_t node;
} frame;

typedef struct track_stack {
    uint32_t base; /* the node of its process, thread and name; 0 until it is used */
    SPF_ARRAY(frame) frames;
} track_stack;

typedef struct block {
    uint32_t first;
    uint32_t end;
} block;

typedef struct folder {
    spf_trace *trace;
    SPF_ARRAY(node) nodes;
    spf_map children; /* by parent and name */
    track_stack *stacks;
    spf_buffer label;
    bool failed;
    block *blocks;
    uint32_t unplanned; /* the node at which the next block starts */
} folder;

/* Where a name ends in a space and a number, flame graph tools would take that for a count. */
static void join_last_number(char *name, size_t length)
{
    size_t at = length;
    while (at > 0 && (spf_is_digit(name[at - 1]) || name[at - 1] == '.'))
        at--;
    if (at > 0 && at < length && name[at - 1] == ' ')
        name[at - 1] = '_';
}

static spf_name frame_name(folder *f, spf_text text)
{
    char *start = spf_buffer_reserve(&f->label, text.length);
    if (!start)
        return 0;
    char *end = start;
    while (text.length) {
        size_t control = spf_control_length(text);
        *end++ = (char)(control ? ' ' : text.data[0] == ';' ? ':' : text.data[0]);
        text = spf_text_after(text, SPF_MAX(control, 1));
    }
    spf_text name = spf_trim_end(spf_text_between(start, end));
    join_last_number(start, name.length);
    return spf_intern(&f->trace->names, name.length ? name : SPF_TEXT("[unnamed]"));
}

static uint32_t child_named(folder *f, uint32_t parent, spf_text text)
{
    spf_name name = frame_name(f, text);
    uint32_t index = (uint32_t)spf_map_get(&f->children, parent, name);
    if (index)
        return index;
    node added = {.name = spf_trace_string(f->trace, name), .parent = parent};
    added.stack_length = f->nodes.items[parent].stack_length + (parent != 0) + added.name->length;
    index = (uint32_t)f->nodes.count;
    if (index == UINT32_MAX || !SPF_PUSH(f->nodes, added) ||
        !spf_map_set(&f->children, parent, name, index)) {
        f->failed = true;
        return 0;
    }
    return index;
}

static uint32_t child(folder *f, uint32_t parent, spf_name name)
{
    /* Most names need no change, and so are in the map as they are. */
    uint32_t index = (uint32_t)spf_map_get(&f->children, parent, name);
    return index ? index : child_named(f, parent, spf_trace_text(f->trace, name));
}

static uint32_t owner_node(folder *f, uint32_t parent, spf_name name, spf_text kind, int64_t id)
{
    if (name)
        return child(f, parent, name);
    if (id == SPF_NO_ID)
        return child_named(f, parent, SPF_TEXT("[unknown]"));
    char label[8 + SPF_NUMBER_ROOM];
    char *end = spf_put_int(spf_put_text(label, kind), id);
    return child_named(f, parent, spf_text_between(label, end));
}

static uint32_t base_node(folder *f, const spf_track *track)
{
    const spf_process *process = &f->trace->processes.items[track->process];
    const spf_thread *thread = &f->trace->threads.items[track->thread];
    uint32_t base;
    if (track->process)
        base = owner_node(f, 0, process->name, SPF_TEXT("pid_"), process->pid);
    else
        base = child_named(f, 0, track->thread ? SPF_TEXT("[unknown]") : SPF_TEXT("[global]"));
    if (track->thread)
        base = owner_node(f, base, thread->name, SPF_TEXT("tid_"), thread->tid);
    return track->name || !track->thread ? child(f, base, track->name) : base;
}

static void add_span(folder *f, const spf_span *span)
{
    track_stack *stack = &f->stacks[span->track];
    if (!stack->base)
        stack->base = base_node(f, &f->trace->tracks.items[span->track]);
    while (stack->frames.count && !spf_span_encloses(SPF_LAST(stack->frames).span, span))
        stack->frames.count--;
    uint32_t parent = stack->frames.count ? SPF_LAST(stack->frames).node : stack->base;
    uint32_t index = child(f, parent, span->name);
    if (span->self > 0)
        f->nodes.items[index].self += (uint64_t)span->self;
    if (!SPF_PUSH_IN(f->trace->store, stack->frames, (frame){span, index}))
        f->failed = true;
}

static void add_spans(folder *f)
{
    uint64_t open_count = 0;
    spf_cursor cursor = {.rows = &f->trace->spans};
    for (const spf_span *span; !f->failed && (span = SPF_NEXT(spf_span, &cursor));) {
        open_count += span->dur == SPF_OPEN;
        if (span->dur != 0)
            add_span(f, span);
    }
    spf_report_loss(f->trace, &open_spans, open_count);
}

/* Each key is a parent, and each value a node. */
static int compare_siblings(const void *left, const void *right, void *context)
{
    const folder *f = context;
    const spf_keyed *a = left;
    const spf_keyed *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return spf_text_compare(spf_string_text(SPF_AT(f->nodes, a->value)->name),
                            spf_string_text(SPF_AT(f->nodes, b->value)->name));
}

static bool link_by_name(folder *f)
{
    spf_store *store = f->trace->store;
    size_t count = f->nodes.count - 1;
    spf_keyed *order = SPF_ALLOCATE(spf_keyed, store, count);
    for (uint32_t i = 1; order && i <= count; i++)
        order[i - 1] = (spf_keyed){SPF_AT(f->nodes, i)->parent, i};
    bool is_sorted =
        order && spf_sort_stored(store, order, count, (spf_ordering){compare_siblings, f});
    while (is_sorted && count--) {
        node *parent = &f->nodes.items[order[count].key];
        SPF_AT(f->nodes, order[count].value)->next_sibling = parent->first_child;
        parent->first_child = (uint32_t)order[count].value;
    }
    spf_store_free(store, order);
    return is_sorted;
}

/* Depth first; 0 after the last. */
static uint32_t next_node(const folder *f, uint32_t index)
{
    const node *nodes = f->nodes.items;
    spf_store_touch(f->nodes.store, index);
    if (nodes[index].first_child)
        return nodes[index].first_child;
    while (index && !nodes[index].next_sibling)
        index = nodes[index].parent;
    return nodes[index].next_sibling;
}

static bool plan_block(void *context, unsigned slot)
{
    folder *f = context;
    const node *nodes = f->nodes.items;
    uint32_t index = f->unplanned;
    for (size_t bytes = 0; index && bytes < BLOCK_BYTES; index = next_node(f, index))
        bytes += nodes[index].self ? nodes[index].stack_length + 8 : 0;
    f->blocks[slot] = (block){f->unplanned, index};
    f->unplanned = index;
    return index == 0;
}

static void add_line(const node *nodes, const node *leaf, spf_buffer *out)
{
    char *line = spf_buffer_reserve(out, leaf->stack_length + SPF_NUMBER_ROOM + 2);
    if (!line)
        return;
    for (const node *step = leaf; step != nodes; step = &nodes[step->parent]) {
        char *start = line + step->stack_length - step->name->length;
        *spf_put_text(start, spf_string_text(step->name)) = step == leaf ? ' ' : ';';
    }
    char *end = spf_put_uint(line + leaf->stack_length + 1, leaf->self);
    *end = '\n';
    spf_buffer_advance(out, end + 1);
}

static void format_block(void *context, unsigned slot, spf_buffer *out)
{
    const folder *f = context;
    const node *nodes = f->nodes.items;
    for (uint32_t i = f->blocks[slot].first; i != f->blocks[slot].end; i = next_node(f, i))
        if (nodes[i].self)
            add_line(nodes, &nodes[i], out);
}

static spf_status check_size(const folder *f, spf_error *error)
{
    uint64_t bytes = 0;
    uint64_t lines = 0;
    for (const node *each = f->nodes.items; each < f->nodes.items + f->nodes.count; each++) {
        bytes += each->self ? each->stack_length : 0;
        lines += each->self != 0;
    }
    if (bytes <= ANY_LINES_BELOW || bytes <= lines * MEAN_LINE_LIMIT)
        return SPF_OK;
    return SPF_FAIL(error, SPF_ERR_LIMIT,
                    "the stacks are too deep to fold: they would take %ju MB, and a line more than "
                    "the limit of 64 KB on average; pick spans with --name",
                    (uintmax_t)(bytes >> 20));
}

static spf_status fold(folder *f, spf_output *output, spf_error *error)
{
    if (!f->stacks || !f->blocks || !SPF_EXTEND(f->nodes, 1))
        return spf_fail_memory(error);
    add_spans(f);
    spf_map_free(&f->children);
    SPF_TRY(spf_store_status(f->trace->store, error));
    if (f->failed || f->label.failed || !link_by_name(f))
        return spf_fail_memory(error);
    SPF_TRY(check_size(f, error));
    f->unplanned = f->nodes.items[0].first_child;
    return spf_output_write_blocks(output, &(spf_blocks){f, plan_block, format_block}, error);
}

static spf_status write_folded(spf_trace *trace, spf_output *output, spf_error *error)
{
    folder f = {
        .trace = trace,
        .nodes.store = trace->store,
        .children.store = trace->store,
        .stacks = spf_store_allocate(trace->store, trace->tracks.count, sizeof *f.stacks),
        .blocks = calloc(spf_output_slots(output), sizeof *f.blocks),
    };
    spf_status status = fold(&f, output, error);
    for (size_t i = 0; f.stacks && i < trace->tracks.count; i++) {
        spf_store_touch(trace->store, i);
        SPF_FREE(f.stacks[i].frames);
    }
    spf_store_free(trace->store, f.stacks);
    free(f.blocks);
    SPF_FREE(f.nodes);
    spf_buffer_free(&f.label);
    return status;
}

const spf_writer spf_folded_writer = {
    .name = "folded",
    .description = "Folded stacks with self time in nanoseconds, for flame graphs",
    .extensions = ".folded",
    .needs = SPF_NEED_SPANS | SPF_NEED_THREAD_NAMES,
    .write_trace = write_folded,
};
