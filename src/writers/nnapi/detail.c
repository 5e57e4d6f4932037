/* For each thread of a run: the spans behind each layer and phase, then its call tree. */
#include <inttypes.h>

#include "base/number.h"
#include "writers/nnapi/report.h"

/* Deeper spans are indented no further, or the output would grow with the square of the depth. */
#define MAX_INDENT 32

#define TAG_PHASES (SPF_NN_INHERITED + 1)
#define TAG_LAYERS (SPF_NN_IGNORED + 1)

typedef SPF_ARRAY(spf_keyed) keyed_array;

static const spf_nn_node *node_at(const spf_nnapi *nnapi, spf_keyed item)
{
    return SPF_ROW(spf_nn_node, &nnapi->nodes, item.value);
}

/* Needs room for as many items again. */
static void sort_in_place(keyed_array *array)
{
    const spf_keyed *sorted =
        spf_sort_keyed(array->items, array->items + array->count, array->count);
    memmove(array->items, sorted, array->count * sizeof *sorted);
}

bool spf_nn_prepare_detail(spf_nn_report *report)
{
    const spf_nnapi *nnapi = report->nnapi;
    keyed_array order = {0};
    report->run_starts = calloc(nnapi->runs.count + 1, sizeof *report->run_starts);
    if (!report->run_starts || !SPF_RESERVE(order, 2 * nnapi->nodes.count + 1))
        return false;
    report->order = order.items;
    for (size_t i = 0; i < nnapi->nodes.count; i++) {
        const spf_nn_node *node = SPF_ROW(spf_nn_node, &nnapi->nodes, i);
        if (node->layer == SPF_NN_IGNORED)
            continue;
        order.items[order.count++] = (spf_keyed){(int64_t)node->run << 32 | node->thread, i};
        report->run_starts[node->run + 1]++;
    }
    for (size_t run = 0; run < nnapi->runs.count; run++)
        report->run_starts[run + 1] += report->run_starts[run];
    sort_in_place(&order);
    return true;
}

static int64_t time_of(const spf_nn_node *node)
{
    return node->end - node->start - spf_nn_excluded(node);
}

static void add_time(spf_buffer *out, int64_t time)
{
    char *at = spf_buffer_reserve(out, 1 + SPF_NUMBER_ROOM);
    if (at)
        spf_buffer_advance(out, spf_nn_put_figure(spf_put_text(at, SPF_TEXT(" ")), time));
}

static void add_span(spf_buffer *out, const spf_nnapi *nnapi, const spf_nn_node *node)
{
    spf_nn_add_mark(out, nnapi->trace, spf_nn_process_of(nnapi, node->thread), node->name);
    add_time(out, time_of(node));
}

static const char *stage_code(unsigned stage)
{
    return spf_nn_phase_codes[spf_nn_phase_of_stage(stage)];
}

static bool list_under(keyed_array *tagged, const spf_nn_node *node, unsigned phase, uint64_t index)
{
    int64_t tag = ((int64_t)node->stage * TAG_LAYERS + node->layer) * TAG_PHASES + phase;
    return SPF_PUSH(*tagged, (spf_keyed){tag, index});
}

/* Returns how many of the items have the first one's tag. */
static size_t add_tag(spf_buffer *out, const spf_nnapi *nnapi, const spf_keyed *items, size_t count)
{
    size_t length = 0;
    int64_t sum = 0;
    for (; length < count && items[length].key == items->key; length++)
        sum += SPF_MIN(time_of(node_at(nnapi, items[length])), SPF_LEDGER_LIMIT - sum);
    const spf_nn_node *first = node_at(nnapi, *items);
    spf_buffer_printf(out, "%s_%s_%s", stage_code(first->stage), spf_nn_layer_codes[first->layer],
                      spf_nn_phase_codes[items->key % TAG_PHASES]);
    add_time(out, sum);
    for (size_t i = 0; i < length; i++) {
        spf_buffer_add(out, SPF_TEXT("\n   "));
        add_span(out, nnapi, node_at(nnapi, items[i]));
    }
    spf_buffer_add_char(out, '\n');
    return length;
}

static void add_tags(spf_buffer *out, const spf_nnapi *nnapi, const spf_keyed *items, size_t count)
{
    keyed_array tagged = {0};
    bool listed = true;
    for (size_t i = 0; listed && i < count; i++) {
        const spf_nn_node *node = node_at(nnapi, items[i]);
        if (!node->is_detail && node->phase != SPF_NN_EXECUTION)
            listed = list_under(&tagged, node, node->phase, items[i].value);
        if (listed && node->adds_to_execution)
            listed = list_under(&tagged, node, SPF_NN_EXECUTION, items[i].value);
    }
    if (listed && SPF_RESERVE(tagged, 2 * tagged.count + 1)) {
        sort_in_place(&tagged);
        for (size_t done = 0; done < tagged.count;)
            done += add_tag(out, nnapi, tagged.items + done, tagged.count - done);
    } else {
        out->failed = true;
    }
    free(tagged.items);
}

static void add_tree(spf_buffer *out, const spf_nnapi *nnapi, const spf_keyed *items, size_t count)
{
    spf_buffer_add(out, SPF_TEXT("ROOT\n"));
    for (size_t i = 0; i < count; i++) {
        const spf_nn_node *node = node_at(nnapi, items[i]);
        int indent = 0;
        for (const spf_nn_node *outer = node; outer && indent < MAX_INDENT; outer = outer->parent)
            indent++;
        spf_buffer_printf(out, "%*s%s ", 2 * indent, "", stage_code(node->stage));
        add_span(out, nnapi, node);
        if (node->is_moved && node->parent)
            spf_buffer_add(out, SPF_TEXT(" (subtracted)"));
        if (node->is_detail)
            spf_buffer_add(out, SPF_TEXT(" (detail)"));
        if (node->is_open)
            spf_buffer_add(out, SPF_TEXT(" (open)"));
        spf_buffer_add_char(out, '\n');
    }
}

void spf_nn_add_detail(spf_buffer *out, const spf_nn_report *report, size_t run)
{
    const spf_nnapi *nnapi = report->nnapi;
    const spf_keyed *end = report->order + report->run_starts[run + 1];
    for (const spf_keyed *items = report->order + report->run_starts[run]; items < end;) {
        size_t count = 1;
        while (items + count < end && items[count].key == items->key)
            count++;
        uint32_t thread = node_at(nnapi, *items)->thread;
        bool is_driver = nnapi->process_traits[spf_nn_process_of(nnapi, thread)] & SPF_NN_IS_DRIVER;
        spf_buffer_printf(out, "%" PRId64 " %s\n", nnapi->trace->threads.items[thread].tid,
                          is_driver ? "Driver" : "App");
        add_tags(out, nnapi, items, count);
        add_tree(out, nnapi, items, count);
        items += count;
    }
}
