/* Folded stacks for flame graphs: "process;thread;frame;frame SELF_NS", a line a distinct stack. */
#include "base/map.h"
#include "base/number.h"
#include "base/stacks.h"
#include "base/text_sort.h"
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
    spf_name name_id;
    uint32_t first_child; /* to be made, until they are linked by name */
    uint32_t next_sibling;
} node;

typedef struct frame {
    uint32_t below;
    uint32_t node;
    const spf_span *span;
} frame;

typedef struct track_stack {
    uint32_t base; /* the node of its process, thread and name; 0 until it is used */
    spf_stack frames;
} track_stack;

typedef struct block {
    uint32_t first;
    uint32_t end;
} block;

typedef struct folder {
    spf_trace *trace;
    SPF_ARRAY(node) nodes;
    SPF_ARRAY(uint32_t) first_by_name; /* of the nodes that are no first child */
    spf_map children;                  /* the rest, by parent and name */
    spf_stacks frames;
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

static spf_name frame_name(folder *f, spf_name given)
{
    const spf_text original = spf_trace_text(f->trace, given);
    spf_text text = original;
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
    if (given && spf_text_equals(name, original))
        return given;
    return spf_intern(&f->trace->names, name.length ? name : SPF_TEXT("[unnamed]"));
}

/* Names and nodes that are new lie side by side, whereas each place in the map is far from the
 * last. */
static inline uint32_t find_child(const folder *f, uint32_t parent, spf_name name)
{
    const node *nodes = f->nodes.items;
    uint32_t index = nodes[parent].first_child;
    if (!index || nodes[index].name_id == name)
        return index;
    index = name < f->first_by_name.count ? f->first_by_name.items[name] : 0;
    if (!index || nodes[index].parent == parent)
        return index;
    return (uint32_t)spf_map_get(&f->children, parent, name);
}

static bool list_child(folder *f, uint32_t parent, spf_name name, uint32_t index)
{
    uint32_t *place = &SPF_AT(f->nodes, parent)->first_child;
    if (*place) {
        if (!SPF_EXTEND(f->first_by_name, (size_t)name + 1))
            return false;
        place = SPF_AT(f->first_by_name, name);
    }
    if (*place)
        return spf_map_set(&f->children, parent, name, index);
    *place = index;
    return true;
}

static uint32_t child_named(folder *f, uint32_t parent, spf_name name)
{
    uint32_t index = find_child(f, parent, name);
    if (index)
        return index;
    node added = {.name = spf_trace_string(f->trace, name), .parent = parent, .name_id = name};
    added.stack_length = f->nodes.items[parent].stack_length + (parent != 0) + added.name->length;
    index = (uint32_t)f->nodes.count;
    if (index == UINT32_MAX || !SPF_PUSH(f->nodes, added) || !list_child(f, parent, name, index)) {
        f->failed = true;
        return 0;
    }
    return index;
}

static uint32_t child_labelled(folder *f, uint32_t parent, spf_text label)
{
    return child_named(f, parent, spf_intern(&f->trace->names, label));
}

static uint32_t child(folder *f, uint32_t parent, spf_name name)
{
    /* Most names need no change, and so are found as they are. */
    uint32_t index = find_child(f, parent, name);
    return index ? index : child_named(f, parent, frame_name(f, name));
}

static uint32_t owner_node(folder *f, uint32_t parent, spf_name name, spf_text kind, int64_t id)
{
    if (name)
        return child(f, parent, name);
    if (id == SPF_NO_ID)
        return child_labelled(f, parent, SPF_TEXT("[unknown]"));
    char label[8 + SPF_NUMBER_ROOM];
    char *end = spf_put_int(spf_put_text(label, kind), id);
    return child_labelled(f, parent, spf_text_between(label, end));
}

static uint32_t base_node(folder *f, const spf_track *track)
{
    const spf_process *process = &f->trace->processes.items[track->process];
    const spf_thread *thread = &f->trace->threads.items[track->thread];
    uint32_t base;
    if (track->process)
        base = owner_node(f, 0, process->name, SPF_TEXT("pid_"), process->pid);
    else
        base = child_labelled(f, 0, track->thread ? SPF_TEXT("[unknown]") : SPF_TEXT("[global]"));
    if (track->thread)
        base = owner_node(f, base, thread->name, SPF_TEXT("tid_"), thread->tid);
    return track->name || !track->thread ? child(f, base, track->name) : base;
}

static void add_span(folder *f, const spf_span *span)
{
    track_stack *stack = &f->stacks[span->track];
    if (!stack->base)
        stack->base = base_node(f, &f->trace->tracks.items[span->track]);
    uint32_t parent = stack->base;
    for (; stack->frames.count; SPF_STACK_POP(frame, &f->frames, &stack->frames)) {
        const frame *top = SPF_STACK_ENTRY(frame, &f->frames, stack->frames.top);
        if (spf_span_encloses(top->span, span)) {
            parent = top->node;
            break;
        }
    }
    uint32_t index = child(f, parent, span->name);
    if (span->self > 0)
        f->nodes.items[index].self += (uint64_t)span->self;
    frame *added = SPF_STACK_PUSH(frame, &f->frames, &stack->frames);
    if (added)
        *added = (frame){added->below, index, span};
    else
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

static spf_text name_of_node(const void *context, uint64_t index)
{
    const folder *f = context;
    return spf_string_text(SPF_AT(f->nodes, index)->name);
}

static bool link_siblings(folder *f, spf_keyed *siblings, size_t count)
{
    uint32_t *link = &SPF_AT(f->nodes, (size_t)siblings->key)->first_child;
    if (!spf_sort_by_text(f->trace->store, siblings, count,
                          (spf_text_ordering){.text_of = name_of_node, .context = f}))
        return false;
    for (size_t i = 0; i < count; i++) {
        *link = (uint32_t)siblings[i].value;
        link = &SPF_AT(f->nodes, siblings[i].value)->next_sibling;
    }
    return true;
}

static bool link_by_name(folder *f)
{
    spf_store *store = f->trace->store;
    size_t count = f->nodes.count - 1;
    spf_keyed *order = SPF_ALLOCATE(spf_keyed, store, count);
    for (uint32_t i = 1; order && i <= count; i++)
        order[i - 1] = (spf_keyed){SPF_AT(f->nodes, i)->parent, i};
    bool is_sorted = order && spf_sort_stored(store, order, count, SPF_BY_KEY);
    for (size_t first = 0, end; is_sorted && first < count; first = end) {
        for (end = first + 1; end < count && order[end].key == order[first].key; end++)
            spf_store_touch(store);
        is_sorted = link_siblings(f, order + first, end - first);
    }
    spf_store_free(store, order);
    return is_sorted;
}

/* Depth first; 0 after the last. */
static uint32_t next_node(const folder *f, uint32_t index)
{
    const node *nodes = f->nodes.items;
    spf_store_touch(f->nodes.store);
    __builtin_prefetch(&nodes[nodes[index].next_sibling]);
    __builtin_prefetch(&nodes[nodes[index].next_sibling] + 1);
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
    for (size_t i = 0; i < f->nodes.count; i++) {
        const node *each = SPF_AT(f->nodes, i);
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
    SPF_FREE(f->first_by_name);
    SPF_FREE(f->frames);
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
        .first_by_name.store = trace->store,
        .children.store = trace->store,
        .frames.store = trace->store,
        .stacks = spf_store_allocate(trace->store, trace->tracks.count, sizeof *f.stacks),
        .blocks = calloc(spf_output_slots(output), sizeof *f.blocks),
    };
    spf_status status = fold(&f, output, error);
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
