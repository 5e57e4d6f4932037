/*
 * Durations are in nanoseconds, but times are in microseconds or absent. So calls are gathered into
 * trees first, and each then starts as near its printed time as nesting allows.
 */
#include "readers/ftrace/graph.h"

/* What a line is taken to last if nothing says. */
#define MADE_UP_STEP 1000

/* By how much printed times may differ from a duration, as they are taken apart from it. */
#define TIME_SLACK 5000

static const spf_diagnostic_kind times_made_up = {
    "times_made_up", SPF_WARNING,
    "The function graph has no time column, so calls were laid end to end from 0, and gaps between "
    "them mean nothing. Record with the option funcgraph-abstime."};

static const spf_diagnostic_kind duration_estimated = {
    "call_duration_estimated", SPF_NOTE,
    "A call's return is missing or has no duration, or its callees took longer than it says. Its "
    "duration comes from the lines around it."};

/* Calls and stacks are named by their index, where 0 is none. */
typedef struct spf_call {
    int64_t ts; /* as printed; in the layout, where its next callee may start */
    int64_t dur;
    int64_t callees; /* the sum of their durations */
    int64_t end;     /* in the layout */
    spf_args args;
    spf_name function;
    spf_key task;
    uint32_t indent;
    uint32_t caller;
    uint32_t first_callee;
    uint32_t sibling; /* the previous one until it has a caller, and then the next */
    bool is_cut_off;  /* it was open at a gap */
    bool is_odd;      /* its lines disagree, which a gap would explain */
} call;

/* The calls of one task. */
typedef struct spf_call_stack {
    int64_t clock;
    int64_t resumed; /* its clock at the last gap */
    uint32_t gaps;
    uint32_t last; /* of the calls that have no caller yet, open ones among them */
    uint32_t open; /* the innermost; its `caller` is the next */
    spf_key task;
    uint16_t cpu;
} call_stack;

typedef struct spf_graph_cpu {
    int64_t clock;
    uint32_t stack;
} graph_cpu;

/* Sums of the durations in a damaged file must not overflow. */
static int64_t add_times(int64_t a, int64_t b)
{
    return SPF_MIN(a + b, SPF_TIME_LIMIT - 1);
}

/* 0 when memory runs out. A CPU's first task is not known until a notice names it. */
static uint32_t stack_of(spf_graph *self, const spf_sink *sink, spf_key task, uint16_t cpu)
{
    uint32_t current = self->cpus.items[cpu].stack;
    if (current && (!task || self->stacks.items[current].task == task))
        return current;
    uint64_t tid = task ? (uint64_t)spf_key_spec_of(sink->ingest, task)->id : 0;
    uint64_t place = tid ? 0 : cpu + 1U;
    uint32_t found = task ? (uint32_t)spf_map_get(&self->stacks_by_tid, tid, place) : 0;
    if (current && !self->stacks.items[current].task) {
        self->stacks.items[current].task = task;
        found = found ? found : current;
    }
    if (!found && SPF_PUSH(self->stacks, (call_stack){.cpu = cpu}))
        found = (uint32_t)self->stacks.count - 1;
    if (!found || (task && !spf_map_set(&self->stacks_by_tid, tid, place, found)))
        return 0;
    self->stacks.items[found].task = task;
    return self->cpus.items[cpu].stack = found;
}

/* Takes the calls after it that are indented more, and returns when the last of them ends. */
static int64_t adopt(spf_graph *self, call_stack *stack, uint32_t index, int64_t indent)
{
    call *calls = self->calls.items;
    call *caller = &calls[index];
    int64_t end = caller->ts;
    for (uint32_t *link = &stack->last; *link && *link != index;) {
        uint32_t adopted = *link;
        call *callee = SPF_AT(self->calls, adopted);
        if (callee->indent <= indent && adopted < index)
            break;
        if (callee->indent <= indent) {
            link = &callee->sibling;
            continue;
        }
        *link = callee->sibling;
        callee->sibling = caller->first_callee;
        callee->caller = index;
        caller->first_callee = adopted;
        caller->callees = add_times(caller->callees, SPF_MAX(callee->dur, 0));
        end = SPF_MAX(end, add_times(callee->ts, callee->dur));
    }
    return end;
}

/* Returns when its last callee ends. */
static int64_t pop(spf_graph *self, call_stack *stack)
{
    uint32_t index = stack->open;
    stack->open = self->calls.items[index].caller;
    return adopt(self, stack, index, self->calls.items[index].indent);
}

static void set_duration(spf_sink *sink, call *ended, int64_t dur, bool is_printed, uint64_t line)
{
    ended->dur = SPF_MAX(dur, ended->callees);
    ended->is_odd = !is_printed || ended->dur != dur;
    if (ended->is_odd)
        spf_sink_report(sink, &duration_estimated, SPF_NO_DETAIL, 1, SPF_AT_LINE(line));
}

static void end_unseen(spf_graph *self, spf_sink *sink, call_stack *stack, uint64_t line)
{
    call *top = &self->calls.items[stack->open];
    set_duration(sink, top, pop(self, stack) - top->ts, false, line);
}

/* Any task may have run where events were lost, so its stack starts afresh. */
static void heed_gaps(spf_graph *self, call_stack *stack)
{
    if (stack->gaps == self->gaps)
        return;
    while (stack->open) {
        call *top = &self->calls.items[stack->open];
        int64_t end = pop(self, stack);
        top->dur = SPF_MAX(end - top->ts, top->callees);
        top->is_cut_off = true;
    }
    /* No later exit is the caller of what came before. */
    self->calls.items[stack->last].indent = 0;
    stack->gaps = self->gaps;
    stack->resumed = stack->last ? stack->clock : INT64_MIN;
}

/* If a task is preempted as it returns, the calls that follow are printed before that return. */
static bool may_return_yet(const spf_graph *self, const call *top, const spf_graph_step *step)
{
    if (top->indent != step->indent)
        return top->indent < step->indent;
    if (step->kind == SPF_STEP_EXIT)
        return !step->function || step->function == top->function;
    return !top->caller || self->calls.items[top->caller].indent != top->indent;
}

/* An exit with no entry, as at the start of a capture, is the caller of the lines above it. */
static call *add_call(spf_graph *self, spf_sink *sink, call_stack *stack,
                      const spf_graph_step *step)
{
    call added = {.ts = step->ts,
                  .dur = SPF_OPEN,
                  .args = step->args,
                  .function = step->function ? step->function
                                             : spf_sink_name(sink, SPF_TEXT("[unknown function]")),
                  .task = step->task,
                  .indent = step->indent,
                  .caller = stack->open};
    if (self->calls.count == UINT32_MAX || !SPF_PUSH(self->calls, added))
        return NULL;
    uint32_t index = (uint32_t)self->calls.count - 1;
    call *made = SPF_AT(self->calls, index);
    if (step->kind == SPF_STEP_EXIT) {
        adopt(self, stack, index, step->indent);
        made->ts = step->ts - SPF_MAX(step->dur, made->callees);
    }
    made->sibling = stack->last;
    stack->last = index;
    stack->open = step->kind == SPF_STEP_ENTRY ? index : stack->open;
    return made;
}

static bool follow_call(spf_graph *self, spf_sink *sink, call_stack *stack,
                        const spf_graph_step *step)
{
    while (stack->open && !may_return_yet(self, &self->calls.items[stack->open], step))
        end_unseen(self, sink, stack, step->line);
    call *subject = &self->calls.items[stack->open];
    if (step->kind == SPF_STEP_EXIT && stack->open && subject->indent == step->indent) {
        pop(self, stack);
        if (step->args)
            subject->args = spf_args_join(&sink->args, subject->args, step->args);
    } else if (step->kind == SPF_STEP_EXIT && stack->gaps && step->has_time &&
               step->ts - step->dur < stack->resumed) {
        return true; /* It began before the gap, so it is there already, if at all. */
    } else if (!(subject = add_call(self, sink, stack, step))) {
        return false;
    }
    if (step->kind == SPF_STEP_ENTRY)
        return true;
    int64_t elapsed = step->ts - subject->ts + (step->has_time ? 0 : MADE_UP_STEP);
    elapsed = SPF_MIN(elapsed, SPF_TIME_LIMIT - 1);
    set_duration(sink, subject, step->has_duration ? step->dur : elapsed, step->has_duration,
                 step->line);
    subject->is_odd |=
        step->kind == SPF_STEP_EXIT && step->has_time && elapsed - TIME_SLACK > subject->dur;
    stack->clock = SPF_MAX(step->ts, add_times(subject->ts, subject->dur));
    return true;
}

bool spf_graph_follow(spf_graph *graph, spf_sink *sink, spf_graph_step *step)
{
    graph->calls.store = sink->ingest->trace->store;
    if (step->kind == SPF_STEP_GAP) {
        graph->gaps++;
        return true;
    }
    /* Garbage has taken the start of this line. */
    if (graph->gaps && graph->has_times && !step->has_time && step->kind != SPF_STEP_SWITCH) {
        step->kind = SPF_STEP_DECORATION;
        return true;
    }
    graph->has_times |= step->has_time;
    if (!SPF_EXTEND(graph->cpus, step->cpu + 1U) || !SPF_EXTEND(graph->stacks, 1) ||
        !SPF_EXTEND(graph->calls, 1))
        return false;
    uint32_t index = stack_of(graph, sink, step->task, step->cpu);
    if (!index || step->kind == SPF_STEP_SWITCH)
        return index && stack_of(graph, sink, step->next_task, step->cpu);
    call_stack *stack = &graph->stacks.items[index];
    graph_cpu *cpu = &graph->cpus.items[step->cpu];
    heed_gaps(graph, stack);
    step->task = stack->task;
    step->ts = step->has_time
                   ? SPF_MAX(SPF_MIN(step->ts, SPF_TIME_LIMIT - 1), 1 - SPF_TIME_LIMIT / 2)
                   : SPF_MAX(cpu->clock, stack->clock);
    stack->clock = step->ts;
    if (!step->has_time)
        spf_sink_report(sink, &times_made_up, SPF_NO_DETAIL, 1, SPF_AT_LINE(step->line));
    spf_sink_note_cpu(sink, step->cpu);
    spf_sink_note_time(sink, step->ts);
    bool succeeded = step->kind == SPF_STEP_COMMENT || follow_call(graph, sink, stack, step);
    cpu->clock = stack->clock;
    return succeeded;
}

/* No earlier than the call before it ends, and early enough to leave room for those after it. */
static int64_t place(call *caller, call *callee)
{
    int64_t start = SPF_MIN(SPF_MAX(callee->ts, caller->ts), caller->end - caller->callees);
    int64_t dur = SPF_MAX(callee->dur, 0);
    caller->callees -= SPF_MIN(dur, caller->callees);
    caller->ts = add_times(start, dur);
    callee->ts = start;
    callee->end = callee->dur == SPF_OPEN ? INT64_MAX : caller->ts;
    return start;
}

/* Entry 0 stands in as the caller of the outermost calls. */
static void emit_stack(spf_graph *self, spf_sink *sink, call_stack *stack)
{
    call *calls = self->calls.items;
    while (stack->open) {
        bool is_followed =
            stack->last != stack->open && calls[stack->last].indent <= calls[stack->open].indent;
        if (is_followed)
            end_unseen(self, sink, stack, 0);
        else
            pop(self, stack);
    }
    calls[0] = (call){.end = INT64_MAX};
    adopt(self, stack, 0, -1);
    uint32_t depth = 0;
    spf_key track = 0;
    spf_key task_of_track = 0;
    for (uint32_t index = calls[0].first_callee; index;) {
        call *next = SPF_AT(self->calls, index);
        bool is_open = next->dur == SPF_OPEN;
        spf_kernel_event event = {.sink = sink,
                                  .ts = place(&calls[next->caller], next),
                                  .task = next->task ? next->task : stack->task,
                                  .cpu = stack->cpu};
        bool is_uncertain = !is_open && (next->is_cut_off || (next->is_odd && self->gaps));
        event.names_task = event.task != 0;
        if (!spf_kernel_skips(&event, SPF_NEED_SPANS, 0)) {
            if (!track || task_of_track != event.task)
                track = spf_call_track(sink, event.task, event.cpu);
            task_of_track = event.task;
            spf_kernel_emit(&event,
                            (spf_record){.kind = is_open ? SPF_RECORD_BEGIN : SPF_RECORD_COMPLETE,
                                         .flags = is_uncertain ? SPF_END_UNCERTAIN : 0,
                                         .subject = track,
                                         .name = next->function,
                                         .value = is_open ? 0 : next->dur,
                                         .other = is_open ? 0 : depth + 1,
                                         .args = next->args});
        }
        spf_sink_note_time(sink, calls[next->caller].ts);
        if (next->first_callee) {
            index = next->first_callee;
            depth++;
            continue;
        }
        for (; index && !calls[index].sibling; depth--)
            index = calls[index].caller;
        index = calls[index].sibling;
    }
}

void spf_graph_emit(spf_graph *graph, spf_sink *sink)
{
    for (size_t i = 1; i < graph->stacks.count; i++)
        emit_stack(graph, sink, &graph->stacks.items[i]);
}

void spf_graph_free(spf_graph *graph)
{
    SPF_FREE(graph->calls);
    SPF_FREE(graph->stacks);
    SPF_FREE(graph->cpus);
    spf_map_free(&graph->stacks_by_tid);
}
