/* Describes every process, thread and track, once. */
#include <stdio.h>

#include "writers/perfetto/parts.h"

/* Perfetto takes a file for text if its first 128 bytes look like it, so no name may be there. */
#define ROOT_DESCRIPTION                                                                         \
    "This trace was converted by spanfold. Each of its events names a track, so the default is " \
    "empty."

/* The value of process_ordering and thread_ordering that makes ranks count. */
#define ORDER_BY_RANKS 1

typedef struct describer {
    const spf_pf_plan *plan;
    const spf_trace *trace;
    spf_buffer *out;
    spf_map orders_children; /* by uuid */
    spf_map owns_tracks;     /* by thread */
    size_t packet;
    size_t descriptor;
} describer;

static void add_name(const describer *self, uint32_t field, spf_name name)
{
    if (name)
        spf_pb_text(self->out, field, spf_trace_text(self->trace, name));
}

static int64_t birth_of(const describer *self, uint32_t process, uint32_t thread)
{
    return SPF_MAX(self->plan->process_births[process], self->plan->thread_births[thread]);
}

/* A packet that has no time takes that of the latest before it, so each one says its own. */
static void open_packet(describer *self, int64_t birth)
{
    self->packet = spf_pb_open_packet(self->out);
    spf_pb_uint(self->out, PB_TRACE_PACKET_TIMESTAMP,
                birth == SPF_PF_UNBORN ? 0 : spf_pf_time(self->plan, birth) + 1);
}

static void open_descriptor(describer *self, uint64_t uuid, int64_t birth, int32_t order)
{
    open_packet(self, birth);
    self->descriptor = spf_pb_open(self->out, PB_TRACE_PACKET_TRACK_DESCRIPTOR);
    spf_pb_uint(self->out, PB_TRACK_DESCRIPTOR_UUID, uuid);
    if (order)
        spf_pb_int(self->out, PB_TRACK_DESCRIPTOR_SIBLING_ORDER_RANK, order);
    if (spf_map_get(&self->orders_children, uuid, 0))
        spf_pb_uint(self->out, PB_TRACK_DESCRIPTOR_CHILD_ORDERING, PB_ORDER_BY_RANK);
}

static void close_descriptor(const describer *self)
{
    spf_pb_close(self->out, self->descriptor);
    spf_pb_close(self->out, self->packet);
}

static void list_stand_ins(const describer *self)
{
    const spf_export_ids *ids = &self->plan->ids;
    if (!ids->stand_ins.count)
        return;
    size_t origin = spf_pb_open(self->out, PB_TRACK_DESCRIPTOR_ORIGIN);
    for (size_t i = 0; i < ids->stand_ins.count; i++) {
        spf_pb_int(self->out, PB_TRACK_ORIGIN_STAND_INS, ids->stand_ins.items[i].key);
        spf_pb_uint(self->out, PB_TRACK_ORIGIN_TRUE_IDS, ids->stand_ins.items[i].value);
    }
    spf_pb_close(self->out, origin);
}

static void describe_root(describer *self)
{
    bool orders_processes = false;
    bool orders_threads = false;
    for (size_t i = 1; i < self->trace->processes.count; i++)
        orders_processes |= self->trace->processes.items[i].order != 0;
    for (size_t i = 1; i < self->trace->threads.count; i++)
        orders_threads |= self->trace->threads.items[i].order != 0;
    open_descriptor(self, 0, SPF_PF_UNBORN, 0);
    spf_pb_text(self->out, PB_TRACK_DESCRIPTOR_DESCRIPTION, SPF_TEXT(ROOT_DESCRIPTION));
    if (orders_processes)
        spf_pb_uint(self->out, PB_TRACK_DESCRIPTOR_PROCESS_ORDERING, ORDER_BY_RANKS);
    if (orders_threads)
        spf_pb_uint(self->out, PB_TRACK_DESCRIPTOR_THREAD_ORDERING, ORDER_BY_RANKS);
    list_stand_ins(self);
    close_descriptor(self);
}

/* A fork gives the child its parent's name, and of all descriptions only a tree outranks that. */
static void rename_forked(describer *self, uint32_t index)
{
    spf_buffer *out = self->out;
    spf_text name = spf_trace_text(self->trace, self->trace->processes.items[index].name);
    open_packet(self, birth_of(self, index, 0));
    size_t tree = spf_pb_open(out, PB_TRACE_PACKET_PROCESS_TREE);
    size_t process = spf_pb_open(out, PB_PROCESS_TREE_PROCESSES);
    spf_pb_int(out, PB_TREE_PROCESS_PID, self->plan->ids.pids[index]);
    spf_pb_text(out, PB_TREE_PROCESS_CMDLINE, name);
    /* A command line of one part is cut at its first space. */
    if (spf_contains(name, SPF_TEXT(" ")))
        spf_pb_text(out, PB_TREE_PROCESS_CMDLINE, SPF_TEXT(""));
    spf_pb_close(out, process);
    spf_pb_close(out, tree);
    spf_pb_close(out, self->packet);
}

static void describe_process(describer *self, uint32_t index)
{
    spf_buffer *out = self->out;
    const spf_process *process = &self->trace->processes.items[index];
    int64_t birth = birth_of(self, index, 0);
    open_descriptor(self, spf_pf_process_uuid(self->trace, index), birth, process->order);
    size_t inner = spf_pb_open(out, PB_TRACK_DESCRIPTOR_PROCESS);
    spf_pb_int(out, PB_PROCESS_DESCRIPTOR_PID, self->plan->ids.pids[index]);
    add_name(self, PB_PROCESS_DESCRIPTOR_PROCESS_NAME, process->name);
    add_name(self, PB_PROCESS_DESCRIPTOR_PROCESS_LABELS, process->labels);
    spf_pb_close(out, inner);
    close_descriptor(self);
    if (birth != SPF_PF_UNBORN && process->name)
        rename_forked(self, index);
}

/* A descriptor needs a pid. Rather than make one up, let scheduling name the thread if it can. */
static bool needs_descriptor(const describer *self, uint32_t index)
{
    const spf_thread *thread = &self->trace->threads.items[index];
    if (spf_map_get(&self->owns_tracks, index, 0))
        return true;
    if (thread->is_idle)
        return false;
    return thread->process || thread->name_rank > SPF_RANK_KERNEL || !self->trace->sched.count;
}

static void describe_thread(describer *self, uint32_t index)
{
    spf_buffer *out = self->out;
    const spf_thread *thread = &self->trace->threads.items[index];
    spf_thread_ids ids = self->plan->ids.threads[index];
    open_descriptor(self, spf_pf_thread_uuid(self->trace, index),
                    birth_of(self, thread->process, index), thread->order);
    if (thread->process)
        spf_pb_uint(out, PB_TRACK_DESCRIPTOR_PARENT_UUID,
                    spf_pf_process_uuid(self->trace, thread->process));
    size_t inner = spf_pb_open(out, PB_TRACK_DESCRIPTOR_THREAD);
    spf_pb_int(out, PB_THREAD_DESCRIPTOR_PID, ids.pid);
    spf_pb_int(out, PB_THREAD_DESCRIPTOR_TID, ids.tid);
    add_name(self, PB_THREAD_DESCRIPTOR_THREAD_NAME, thread->name);
    spf_pb_close(out, inner);

    if (!thread->is_idle && (!thread->process || thread->tid == SPF_NO_ID)) {
        size_t origin = spf_pb_open(out, PB_TRACK_DESCRIPTOR_ORIGIN);
        if (!thread->process)
            spf_pb_int(out, PB_TRACK_ORIGIN_PID, SPF_NO_ID);
        if (thread->tid == SPF_NO_ID)
            spf_pb_int(out, PB_TRACK_ORIGIN_TID, SPF_NO_ID);
        spf_pb_close(out, origin);
    }
    close_descriptor(self);
}

static uint64_t parent_uuid(const spf_trace *trace, const spf_track *track)
{
    if (track->parent)
        return track->parent;
    if (track->thread)
        return spf_pf_thread_uuid(trace, track->thread);
    return track->process ? spf_pf_process_uuid(trace, track->process) : 0;
}

static void add_counter(const describer *self, const spf_track *track)
{
    size_t counter = spf_pb_open(self->out, PB_TRACK_DESCRIPTOR_COUNTER);
    add_name(self, PB_COUNTER_DESCRIPTOR_UNIT_NAME, track->unit);
    /* The UI shows this one as a column of slices, not as a track. */
    if (track->thread && track->name == self->plan->words.thread_time &&
        spf_text_equals(spf_trace_text(self->trace, track->unit), SPF_TEXT("ns")))
        spf_pb_uint(self->out, PB_COUNTER_DESCRIPTOR_TYPE, PB_COUNTER_THREAD_TIME);
    spf_pb_close(self->out, counter);
}

/* Perfetto would name a nameless track after its first event. */
static void add_stand_in_name(const describer *self, const spf_track *track)
{
    const spf_trace *trace = self->trace;
    spf_name owner = track->thread ? trace->threads.items[track->thread].name
                                   : trace->processes.items[track->process].name;
    spf_pb_text(self->out, PB_TRACK_DESCRIPTOR_NAME,
                owner ? spf_trace_text(trace, owner) : SPF_TEXT("Spans"));
}

static void add_track_origin(const describer *self, const spf_track *track, bool is_nameless)
{
    spf_buffer *out = self->out;
    if (track->cpu == SPF_NO_CPU && track->role == SPF_ROLE_PLAIN && !is_nameless)
        return;
    size_t origin = spf_pb_open(out, PB_TRACK_DESCRIPTOR_ORIGIN);
    if (track->cpu != SPF_NO_CPU)
        spf_pb_uint(out, PB_TRACK_ORIGIN_CPU, track->cpu);
    if (track->role != SPF_ROLE_PLAIN) {
        spf_pb_uint(out, PB_TRACK_ORIGIN_ROLE, track->role);
        add_name(self, PB_TRACK_ORIGIN_LABEL, track->label);
    }
    if (is_nameless)
        spf_pb_uint(out, PB_TRACK_ORIGIN_IS_NAMELESS, true);
    spf_pb_close(out, origin);
}

/* A track with a role is described too, for the rows that do not fit the role's own form. */
static void describe_track(describer *self, uint32_t index)
{
    const spf_track *track = &self->trace->tracks.items[index];
    open_descriptor(self, index, birth_of(self, track->process, track->thread), track->order);
    uint64_t parent = parent_uuid(self->trace, track);
    if (parent)
        spf_pb_uint(self->out, PB_TRACK_DESCRIPTOR_PARENT_UUID, parent);
    add_name(self, PB_TRACK_DESCRIPTOR_NAME, track->name);
    bool is_nameless = track->kind != SPF_TRACK_COUNTER && !track->name;
    if (is_nameless)
        add_stand_in_name(self, track);
    if (track->kind == SPF_TRACK_COUNTER) {
        add_counter(self, track);
    } else {
        spf_pb_uint(self->out, PB_TRACK_DESCRIPTOR_SIBLING_MERGE_BEHAVIOR, PB_MERGE_BY_KEY);
        spf_pb_uint(self->out, PB_TRACK_DESCRIPTOR_SIBLING_MERGE_KEY_INT, track->first_lane);
    }
    add_track_origin(self, track, is_nameless);
    close_descriptor(self);
}

static bool find_owners(describer *self)
{
    const spf_trace *trace = self->trace;
    bool has_room = true;
    for (size_t i = 1; i < trace->tracks.count; i++) {
        const spf_track *track = SPF_AT(trace->tracks, i);
        has_room &= spf_map_set(&self->owns_tracks, track->thread, 0, true);
        if (track->order)
            has_room &= spf_map_set(&self->orders_children, parent_uuid(trace, track), 0, true);
    }
    spf_cursor cursor = {.rows = &trace->events};
    for (const spf_event *event; (event = SPF_NEXT(const spf_event, &cursor));)
        if (event->domain == SPF_EVENT_CHROME)
            has_room &= spf_map_set(&self->owns_tracks, event->thread, 0, true);
    return has_room;
}

void spf_pf_add_descriptors(const spf_pf_plan *plan, spf_buffer *out)
{
    const spf_trace *trace = plan->trace;
    describer self = {.plan = plan,
                      .trace = trace,
                      .out = out,
                      .orders_children.store = trace->store,
                      .owns_tracks.store = trace->store};
    out->failed |= !find_owners(&self);
    describe_root(&self);
    for (uint32_t i = 1; i < trace->processes.count; i++)
        describe_process(&self, i);
    for (uint32_t i = 1; i < trace->threads.count; i++)
        if (needs_descriptor(&self, i))
            describe_thread(&self, i);
    for (uint32_t i = 1; i < trace->tracks.count; i++)
        if (trace->threads.items[SPF_AT(trace->tracks, i)->thread].track != i)
            describe_track(&self, i);
    spf_map_free(&self.orders_children);
    spf_map_free(&self.owns_tracks);
}

/* It goes among timed packets, so it has no time of its own. */
void spf_pf_add_tier_descriptor(const spf_pf_plan *plan, const spf_span *span, spf_buffer *out)
{
    char name[32];
    snprintf(name, sizeof name, "From depth %d", span->depth - span->depth % SPF_PF_TIER_DEPTH);
    describer self = {.out = out, .packet = spf_pb_open_packet_on(out, plan->sequence)};
    self.descriptor = spf_pb_open(out, PB_TRACE_PACKET_TRACK_DESCRIPTOR);
    spf_pb_uint(out, PB_TRACK_DESCRIPTOR_UUID, spf_pf_span_uuid(plan, span));
    spf_pb_uint(out, PB_TRACK_DESCRIPTOR_PARENT_UUID, plan->first_uuid + span->track);
    spf_pb_text(out, PB_TRACK_DESCRIPTOR_NAME, spf_text_of(name));
    size_t origin = spf_pb_open(out, PB_TRACK_DESCRIPTOR_ORIGIN);
    spf_pb_uint(out, PB_TRACK_ORIGIN_CONTINUES_PARENT, true);
    spf_pb_close(out, origin);
    close_descriptor(&self);
}
