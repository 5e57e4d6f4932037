/* Gathers a block's kernel rows into one bundle for each CPU. */
#include "writers/perfetto/parts.h"

static void add_item(spf_pf_block *block, int64_t ts, size_t row, uint16_t cpu,
                     spf_pf_item_kind kind)
{
    /* Every event must be on some CPU. */
    if (cpu == SPF_NO_CPU)
        cpu = 0;
    if (cpu >= SPF_PF_CPU_LIMIT)
        block->losses[SPF_PF_LOST_CPU]++;
    else
        block->failed |= !SPF_PUSH(block->items, (spf_pf_item){ts, row, cpu, (uint8_t)kind});
}

static void gather_counters(spf_pf_block *block)
{
    const spf_trace *trace = block->plan->trace;
    spf_row_range range = block->stretch.counters;
    block->track_counters.count = 0;
    for (size_t row = range.first; row < range.end;) {
        const spf_counter *counter = SPF_ROW(const spf_counter, &trace->counters, row);
        const spf_track *track = &trace->tracks.items[counter->track];
        size_t taken = track->role ? spf_pf_kernel_counter_rows(trace, row, range.end) : 0;
        if (taken)
            add_item(block, counter->ts, row, track->cpu, SPF_PF_COUNTER);
        else
            block->failed |= !SPF_PUSH(block->track_counters, counter);
        row += SPF_MAX(taken, 1);
    }
}

static void gather(spf_pf_block *block)
{
    const spf_trace *trace = block->plan->trace;
    const spf_stretch *stretch = &block->stretch;
    block->items.count = 0;
    const spf_sched *slices = block->switches.slices.items;
    for (size_t i = 0; i < block->switches.slices.count; i++)
        add_item(block, slices[i].ts, i, slices[i].cpu, SPF_PF_SWITCH);
    const spf_sched *to_idle = block->switches.to_idle.items;
    for (size_t i = 0; i < block->switches.to_idle.count; i++)
        add_item(block, to_idle[i].ts, i, to_idle[i].cpu, SPF_PF_SWITCH_TO_IDLE);
    for (size_t row = stretch->wakeups.first; row < stretch->wakeups.end; row++) {
        const spf_wakeup *wakeup = SPF_ROW(const spf_wakeup, &trace->wakeups, row);
        add_item(block, wakeup->ts, row, wakeup->cpu,
                 wakeup->follows_switch ? SPF_PF_LATE_WAKEUP : SPF_PF_WAKEUP);
    }
    gather_counters(block);
    for (size_t row = stretch->events.first; row < stretch->events.end; row++) {
        const spf_event *event = SPF_ROW(const spf_event, &trace->events, row);
        if (event->domain == SPF_EVENT_KERNEL)
            add_item(block, event->ts, row, event->cpu, SPF_PF_EVENT);
    }
}

/* The items of one CPU from one table, in time order. */
typedef struct item_run {
    const spf_pf_item *next;
    const spf_pf_item *end;
} item_run;

enum {
    SWITCHES,
    TO_IDLE,
    WAKEUPS,
    COUNTERS,
    EVENTS,
    RUN_COUNT
};

static const uint8_t run_of_kind[] = {
    [SPF_PF_SWITCH] = SWITCHES,     [SPF_PF_SWITCH_TO_IDLE] = TO_IDLE, [SPF_PF_WAKEUP] = WAKEUPS,
    [SPF_PF_LATE_WAKEUP] = WAKEUPS, [SPF_PF_COUNTER] = COUNTERS,       [SPF_PF_EVENT] = EVENTS};

/* NULL once every run is used up. */
static const spf_pf_item *take_earliest(item_run *runs)
{
    item_run *best = NULL;
    for (item_run *run = runs; run < runs + RUN_COUNT; run++)
        if (run->next < run->end &&
            (!best || run->next->ts < best->next->ts ||
             (run->next->ts == best->next->ts && run->next->kind < best->next->kind)))
            best = run;
    return best ? best->next++ : NULL;
}

static void add_scheduling(spf_pf_block *block, const spf_pf_item *item, bool is_tied)
{
    const spf_rows *wakeups = &block->plan->trace->wakeups;
    if (item->kind == SPF_PF_SWITCH)
        spf_pf_add_switch(block, &block->switches.slices.items[item->row], is_tied);
    else if (item->kind == SPF_PF_SWITCH_TO_IDLE)
        spf_pf_add_switch(block, &block->switches.to_idle.items[item->row], is_tied);
    else
        spf_pf_add_wakeup(block, SPF_ROW(const spf_wakeup, wakeups, item->row), is_tied);
}

static void add_items(spf_pf_block *block, item_run *runs)
{
    const spf_rows *events = &block->plan->trace->events;
    int64_t last_scheduled = INT64_MIN;
    for (const spf_pf_item *item; (item = take_earliest(runs));) {
        if (item->kind == SPF_PF_COUNTER) {
            spf_pf_add_kernel_counter(block, item->row);
        } else if (item->kind == SPF_PF_EVENT) {
            spf_pf_add_raw_event(block, SPF_ROW(const spf_event, events, item->row));
        } else {
            bool is_tied = item->ts == last_scheduled;
            for (size_t run = 0; run < COUNTERS; run++)
                is_tied |= runs[run].next < runs[run].end && runs[run].next->ts == item->ts;
            add_scheduling(block, item, is_tied);
            last_scheduled = item->ts;
        }
    }
}

static void add_bundle(spf_pf_block *block, unsigned cpu, size_t first, size_t end)
{
    item_run runs[RUN_COUNT] = {{0}};
    for (size_t i = first; i < end; i++) {
        const spf_pf_item *item = &block->items_by_cpu.items[i];
        item_run *run = &runs[run_of_kind[item->kind]];
        *run = (item_run){run->next ? run->next : item, item + 1};
    }
    spf_buffer *out = &block->packets;
    size_t packet = spf_pb_open_packet(out);
    size_t bundle = spf_pb_open(out, PB_TRACE_PACKET_FTRACE_EVENTS);
    spf_pb_uint(out, PB_FTRACE_EVENT_BUNDLE_CPU, cpu);
    block->running = NULL;
    add_items(block, runs);
    spf_pf_add_columns(block);
    spf_pb_close(out, bundle);
    spf_pb_close(out, packet);
}

void spf_pf_add_bundles(spf_pf_block *block)
{
    gather(block);
    if (!block->items.count)
        return;
    if (!SPF_RESERVE(block->items_by_cpu, block->items.count)) {
        block->failed = true;
        return;
    }
    /* A counting sort. Placing the items moves each CPU's start up to its end. */
    size_t places[SPF_PF_CPU_LIMIT + 1] = {0};
    for (size_t i = 0; i < block->items.count; i++)
        places[block->items.items[i].cpu + 1]++;
    for (unsigned cpu = 0; cpu < SPF_PF_CPU_LIMIT; cpu++)
        places[cpu + 1] += places[cpu];
    for (size_t i = 0; i < block->items.count; i++)
        block->items_by_cpu.items[places[block->items.items[i].cpu]++] = block->items.items[i];
    size_t first = 0;
    for (unsigned cpu = 0; cpu < SPF_PF_CPU_LIMIT; first = places[cpu++])
        if (first < places[cpu])
            add_bundle(block, cpu, first, places[cpu]);
}
