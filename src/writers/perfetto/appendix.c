#include "writers/perfetto/appendix.h"

#include "writers/blocks.h"
#include "writers/perfetto/parts.h"

typedef struct describer {
    const spf_pf_plan *plan;
    spf_buffer out;
    spf_buffer processes; /* their descriptors go last, as readers know us by our first packet */
    spf_map taken_pids;
    bool *is_described; /* by track */
} describer;

/* Perfetto binds a pid to the process that has it at the descriptor's time. */
static size_t open_packet(const spf_pf_plan *plan, int64_t ts, spf_buffer *out)
{
    size_t packet = spf_pb_open_packet_on(out, plan->sequence);
    spf_pb_uint(out, PB_TRACE_PACKET_TIMESTAMP, spf_pf_time(plan, ts));
    if (plan->trace_clock)
        spf_pb_uint(out, PB_TRACE_PACKET_TIMESTAMP_CLOCK_ID, plan->trace_clock);
    return packet;
}

/* It has no name, so that the process keeps the one that it has. */
static void describe_process(describer *self, const spf_process *process, int64_t ts)
{
    spf_buffer *out = &self->processes;
    size_t packet = open_packet(self->plan, ts, out);
    size_t descriptor = spf_pb_open(out, PB_TRACE_PACKET_TRACK_DESCRIPTOR);
    spf_pb_uint(out, PB_TRACK_DESCRIPTOR_UUID, process->uuid);
    size_t inner = spf_pb_open(out, PB_TRACK_DESCRIPTOR_PROCESS);
    spf_pb_int(out, PB_PROCESS_DESCRIPTOR_PID, process->pid);
    spf_pb_close(out, inner);
    spf_pb_close(out, descriptor);
    spf_pb_close(out, packet);
}

/*
 * 0, for a global track, where a descriptor would change the file's processes: a second one for a
 * pid starts a new process, pid 0 is the idle task, and a guest has pids and clocks of its own.
 */
static uint64_t uuid_of_process(describer *self, uint32_t index, int64_t ts)
{
    spf_trace *trace = self->plan->trace;
    spf_process *process = &trace->processes.items[index];
    if (!index || process->machine)
        return 0;
    if (process->uuid || process->pid <= 0 || process->pid > INT32_MAX ||
        spf_map_get(&self->taken_pids, (uint64_t)process->pid, 0))
        return process->uuid;
    self->out.failed |= !spf_map_set(&self->taken_pids, (uint64_t)process->pid, 0, true);
    process->uuid = self->plan->first_uuid + spf_pf_process_uuid(trace, index);
    describe_process(self, process, ts);
    return process->uuid;
}

static void describe_track(describer *self, uint32_t index, int64_t ts)
{
    const spf_pf_plan *plan = self->plan;
    const spf_track *track = &plan->trace->tracks.items[index];
    spf_buffer *out = &self->out;
    uint64_t parent = uuid_of_process(self, track->process, ts);
    size_t packet = open_packet(plan, ts, out);
    size_t descriptor = spf_pb_open(out, PB_TRACE_PACKET_TRACK_DESCRIPTOR);
    spf_pb_uint(out, PB_TRACK_DESCRIPTOR_UUID, plan->first_uuid + index);
    if (parent)
        spf_pb_uint(out, PB_TRACK_DESCRIPTOR_PARENT_UUID, parent);
    spf_pb_text(out, PB_TRACK_DESCRIPTOR_NAME, spf_trace_text(plan->trace, track->name));
    spf_pb_uint(out, PB_TRACK_DESCRIPTOR_SIBLING_MERGE_BEHAVIOR, PB_MERGE_BY_KEY);
    spf_pb_uint(out, PB_TRACK_DESCRIPTOR_SIBLING_MERGE_KEY_INT,
                plan->first_uuid + track->first_lane);
    spf_pb_close(out, descriptor);
    spf_pb_close(out, packet);
}

/* Each at the time of its first span. */
static void describe_all(describer *self)
{
    const spf_trace *trace = self->plan->trace;
    for (size_t i = 1; i < trace->processes.count; i++) {
        const spf_process *process = &trace->processes.items[i];
        if (process->uuid && !process->machine)
            self->out.failed |= !spf_map_set(&self->taken_pids, (uint64_t)process->pid, 0, true);
    }
    spf_cursor cursor = {.rows = &trace->spans};
    for (const spf_span *span; (span = SPF_NEXT(const spf_span, &cursor));) {
        if (!self->is_described[span->track])
            describe_track(self, span->track, span->ts);
        self->is_described[span->track] = true;
    }
    spf_buffer_add(&self->out, spf_buffer_text(&self->processes));
}

spf_status spf_pf_append(spf_trace *trace, const spf_pf_appendix *appendix, spf_output *output,
                         spf_error *error)
{
    if (!trace->spans.count)
        return SPF_OK;
    spf_pf_plan plan = {.trace = trace,
                        .shift = -trace->sources.items[0]->offset,
                        .trace_clock = appendix->trace_clock,
                        .sequence = appendix->sequence,
                        .is_appended = true,
                        .first_uuid = appendix->first_uuid};
    describer self = {.plan = &plan,
                      .out.store = trace->store,
                      .is_described = SPF_ALLOCATE(bool, trace->store, trace->tracks.count)};
    if (!self.is_described)
        return spf_fail_memory(error);
    describe_all(&self);
    self.out.failed |= self.processes.failed;
    spf_status status = spf_write_and_free(&self.out, output, error);
    spf_buffer_free(&self.processes);
    spf_map_free(&self.taken_pids);
    spf_store_free(trace->store, self.is_described);
    return status == SPF_OK ? spf_pf_write_body(&plan, output, error) : status;
}
