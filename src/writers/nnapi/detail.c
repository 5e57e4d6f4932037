/* For each thread of a run: the spans behind each layer and phase, then its call tree. */
#include <inttypes.h>

#include "base/number.h"
#include "base/stored_sort.h"
#include "writers/nnapi/report.h"

/* Deeper spans are indented no further, or the output would grow with the square of the depth. */
#define MAX_INDENT 32

#define TAG_PHASES (SPF_NN_INHERITED + 1)
#define TAG_LAYERS (SPF_NN_IGNORED + 1)

static const spf_nn_node *node_at(const spf_nnapi *nnapi, spf_keyed item)
{
    return SPF_ROW(spf_nn_node, &nnapi->nodes, item.value);
}

bool spf_nn_prepare_detail(spf_nn_report *report)
{
    const spf_nnapi *nnapi = report->nnapi;
    report->order = SPF_ALLOCATE(spf_keyed, nnapi->trace->store, nnapi->nodes.count);
    report->run_starts = calloc(nnapi->runs.count + 1, sizeof *report->run_starts);
    if (!report->order || !report->run_starts)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < nnapi->nodes.count; i++) {
        const spf_nn_node *node = SPF_ROW(spf_nn_node, &nnapi->nodes, i);
        if (node->layer == SPF_NN_IGNORED)
            continue;
        report->order[count++] = (spf_keyed){(int64_t)node->run << 32 | node->thread, i};
        report->run_starts[node->run + 1]++;
    }
    for (size_t run = 0; run < nnapi->runs.count; run++)
        report->run_starts[run + 1] += report->run_starts[run];
    return spf_sort_stored(nnapi->trace->store, report->order, count, SPF_BY_KEY);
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
    size_t start = out->length;
    spf_nn_add_mark(out, nnapi->trace, spf_nn_process_of(nnapi, node->thread), node->name);
    spf_nn_disarm(out, start);
    add_time(out, time_of(node));
}

static const char *stage_code(unsigned stage)
{
    return spf_nn_phase_codes[spf_nn_phase_of_stage(stage)];
}

static int64_t tag_of(const spf_nn_node *node, unsigned phase)
{
    return ((int64_t)node->stage * TAG_LAYERS + node->layer) * TAG_PHASES + phase;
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
    /* A span has at most two tags. */
    spf_keyed *tagged = SPF_ALLOCATE(spf_keyed, nnapi->trace->store, 2 * count);
    if (!tagged) {
        out->failed = true;
        return;
    }
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        const spf_nn_node *node = node_at(nnapi, items[i]);
        if (!node->is_detail && node->phase != SPF_NN_EXECUTION)
            tagged[length++] = (spf_keyed){tag_of(node, node->phase), items[i].value};
        if (node->adds_to_execution)
            tagged[length++] = (spf_keyed){tag_of(node, SPF_NN_EXECUTION), items[i].value};
    }
    out->failed |= !spf_sort_stored(nnapi->trace->store, tagged, length, SPF_BY_KEY);
    for (size_t done = 0; done < length;)
        done += add_tag(out, nnapi, tagged + done, length - done);
    spf_store_free(nnapi->trace->store, tagged);
}

static void add_tree(spf_buffer *out, const spf_nnapi *nnapi, const spf_keyed *items, size_t count)
{
    spf_buffer_add(out, SPF_TEXT("ROOT\n"));
    for (size_t i = 0; i < count; i++) {
        const spf_nn_node *node = node_at(nnapi, items[i]);
        int indent = 1;
        for (const spf_nn_node *outer = node->parent; outer && indent < MAX_INDENT;
             outer = outer->parent)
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
