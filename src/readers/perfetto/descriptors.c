/* Descriptors of tracks, processes and threads. */
#include "proto/track.pb-c.h"
#include "readers/perfetto/scan.h"

static void offer_name(spf_worker *worker, spf_track_owner *owner, const char *name,
                       spf_name_rank rank)
{
    if (name && *name && rank >= owner->spec.rank) {
        owner->spec.name = spf_worker_name(worker, name);
        owner->spec.rank = rank;
    }
}

static void describe_process(spf_worker *worker, spf_track_owner *owner,
                             const Spf__ProcessDescriptor *process, int chrome_type)
{
    /* As in Perfetto, the process tree outranks these, and "Renderer" the process's own name. */
    int type = chrome_type ? chrome_type : process->chrome_process_type;
    bool is_renderer = type == 2 || type == 40;
    if (process->n_cmdline)
        offer_name(worker, owner, process->cmdline[0], SPF_RANK_LISTING);
    offer_name(worker, owner, spf_chrome_process_name(type),
               is_renderer ? SPF_RANK_KERNEL : SPF_RANK_LISTING);
    if (!is_renderer)
        offer_name(worker, owner, process->process_name, SPF_RANK_KERNEL);
    if (process->has_legacy_sort_index)
        owner->spec.order = process->legacy_sort_index;
    worker->text.length = 0;
    for (size_t i = 0; i < process->n_process_labels; i++)
        spf_buffer_printf(&worker->text, "%s%s", i ? "," : "", process->process_labels[i]);
    if (worker->text.length)
        owner->spec.extra = spf_sink_name(worker->sink, spf_buffer_text(&worker->text));
}

static void describe_thread(spf_scan *scan, uint32_t number, const Spf__ThreadDescriptor *thread,
                            int chrome_type)
{
    spf_worker *worker = scan->job.worker;
    spf_track_owner *owner = spf_track_owner_of(&scan->machine->tracks, number);
    int type = chrome_type ? chrome_type : thread->chrome_thread_type;
    if (owner->spec.rank < SPF_RANK_DECLARED)
        offer_name(worker, owner, spf_chrome_thread_name(type), SPF_RANK_DECLARED);
    offer_name(worker, owner, thread->thread_name, SPF_RANK_DECLARED);
    if (thread->has_legacy_sort_index)
        owner->spec.order = thread->legacy_sort_index;

    spf_sequence *sequence = scan->sequence;
    sequence->thread = number;
    sequence->has_bases = sequence->is_valid;
    sequence->base_us = (uint64_t)thread->reference_timestamp_us;
    sequence->thread_time_us = (uint64_t)thread->reference_thread_time_us;
    sequence->instructions = (uint64_t)thread->reference_thread_instruction_count;
    sequence->carried_thread = false;
}

/* A second uuid for the same ids means that they are in use again. */
static uint32_t next_incarnation(spf_scan *scan, int64_t pid, int64_t tid)
{
    spf_map *counts = &scan->machine->tracks.incarnations;
    uint64_t count = spf_map_get(counts, (uint64_t)pid, (uint64_t)tid);
    spf_worker_check(scan->job.worker,
                     spf_map_set(counts, (uint64_t)pid, (uint64_t)tid, count + 1));
    return (uint32_t)count + 1;
}

static void add_owner(spf_scan *scan, uint32_t number, const Spf__TrackDescriptor *descriptor)
{
    const Spf__ThreadDescriptor *thread = descriptor->thread;
    const Spf__TrackOrigin *origin = descriptor->origin;
    spf_tracks *tracks = &scan->machine->tracks;
    int64_t pid = thread ? thread->pid : descriptor->process->pid;
    int64_t tid = thread ? thread->tid : SPF_NO_ID;
    spf_track_owner owner = {.ts = SPF_TIMELESS};
    /* A counter on a process's or thread's own descriptor is one more track of it. */
    uint32_t incarnation = descriptor->counter ? 0 : next_incarnation(scan, pid, tid);
    uint64_t processes = spf_map_get(&tracks->incarnations, (uint64_t)pid, (uint64_t)SPF_NO_ID);
    if (thread && !thread->has_pid)
        pid = SPF_NO_ID;
    if (origin && origin->has_pid)
        pid = origin->pid;
    if (origin && origin->has_tid && thread)
        tid = origin->tid;
    spf_key_spec process = {
        .type = SPF_KEY_PROCESS, .pid = pid, .role = processes > 1 ? (uint32_t)processes : 0};
    spf_key_spec as_thread = {.type = SPF_KEY_THREAD, .pid = pid, .id = tid};
    owner.spec = thread ? as_thread : process;
    owner.spec.role = incarnation;
    if (!thread && !descriptor->counter)
        owner.spec.id = (int64_t)descriptor->uuid;
    owner.process = spf_sink_key(scan->job.worker->sink, process);
    owner.is_system_tid =
        tid > 0 && !(descriptor->chrome_thread && descriptor->chrome_thread->is_sandboxed_tid);
    owner.local_pid = pid;
    owner.local_tid = tid;
    owner.writer_pid =
        (uint32_t)spf_find_number(scan->job.packet->bytes, PB_TRACE_PACKET_TRUSTED_PID);
    spf_leave_namespace(tracks, scan->job.worker, &owner);
    if (scan->job.packet->flags & SPF_PACKET_HAS_TIME) {
        int64_t ts = (int64_t)scan->time.ns;
        if ((!scan->time.clock ||
             spf_clock_convert(&scan->machine->clocks, scan->time.clock, scan->time.ns, &ts)) &&
            ts > 0 && ts < SPF_TIME_LIMIT)
            owner.ts = ts;
    }
    if (spf_worker_check(scan->job.worker, SPF_PUSH(tracks->owners, owner)))
        spf_track_at(tracks, number)->owner = (uint32_t)tracks->owners.count;
}

static void describe_owner(spf_scan *scan, uint32_t number, const Spf__TrackDescriptor *descriptor)
{
    spf_tracks *tracks = &scan->machine->tracks;
    if (!spf_track_at(tracks, number)->owner)
        add_owner(scan, number, descriptor);
    spf_track_owner *owner = spf_track_owner_of(tracks, number);
    if (!owner)
        return;
    if (descriptor->has_sibling_order_rank)
        owner->spec.order = descriptor->sibling_order_rank;
    if (owner->spec.type == SPF_KEY_THREAD && descriptor->thread)
        describe_thread(scan, number, descriptor->thread,
                        descriptor->chrome_thread ? descriptor->chrome_thread->thread_type : 0);
    else if (owner->spec.type == SPF_KEY_PROCESS && descriptor->process)
        describe_process(scan->job.worker, owner, descriptor->process,
                         descriptor->chrome_process ? descriptor->chrome_process->process_type : 0);
}

static void describe_counter(spf_worker *worker, spf_described_track *track,
                             const Spf__CounterDescriptor *counter)
{
    static const char units[][6] = {
        [PB_UNIT_TIME_NS] = "ns", [PB_UNIT_COUNT] = "count", [PB_UNIT_SIZE_BYTES] = "bytes"};
    size_t unit = (size_t)counter->unit;
    const char *name = NULL;
    if ((int)counter->type == PB_COUNTER_THREAD_TIME) {
        name = "thread_time";
        unit = PB_UNIT_TIME_NS;
    } else if ((int)counter->type == PB_COUNTER_INSTRUCTIONS) {
        name = "thread_instruction_count";
        unit = PB_UNIT_COUNT;
    }
    if (!track->name)
        track->name = spf_worker_name(worker, name);
    const char *unit_name = unit < SPF_COUNT(units) ? units[unit] : NULL;
    track->unit = spf_worker_name(worker, counter->unit_name ? counter->unit_name : unit_name);
    track->multiplier = counter->unit_multiplier;
    track->is_incremental = counter->is_incremental != 0;
}

static void describe_origin(spf_worker *worker, spf_described_track *track,
                            const Spf__TrackOrigin *origin)
{
    if (origin->has_cpu && origin->cpu < SPF_MAX_CPUS) {
        track->cpu_plus_one = (uint16_t)(origin->cpu + 1);
        spf_sink_note_cpu(worker->sink, origin->cpu);
    }
    if (origin->role <= SPF_ROLE_ACTUAL_FRAMES)
        track->role = (uint8_t)origin->role;
    if (track->role && origin->label)
        track->name = spf_worker_name(worker, origin->label);
    for (size_t i = 0; i < SPF_MIN(origin->n_stand_ins, origin->n_true_ids); i++)
        spf_sink_true_id(worker->sink, origin->stand_ins[i], origin->true_ids[i]);
    track->continues_parent = origin->continues_parent != 0;
    track->is_nameless = origin->is_nameless != 0;
}

static uint64_t merge_key_of(const Spf__TrackDescriptor *descriptor)
{
    uint64_t hash = descriptor->sibling_merge_key_int;
    for (const char *at = descriptor->sibling_merge_key; at && *at; at++)
        hash = (hash ^ (uint8_t)*at) * 0x100000001B3;
    return hash;
}

static const char *name_of(const Spf__TrackDescriptor *descriptor)
{
    if (descriptor->name)
        return descriptor->name;
    return descriptor->static_name ? descriptor->static_name : descriptor->atrace_name;
}

void spf_scan_track_descriptor(spf_scan *scan)
{
    spf_worker *worker = scan->job.worker;
    spf_tracks *tracks = &scan->machine->tracks;
    const Spf__TrackDescriptor *descriptor = spf_worker_unpack(
        worker, &spf__track_descriptor__descriptor, scan->job.packet->payload, scan->job.packet);
    if (!descriptor)
        return;
    uint32_t number = spf_track_number(tracks, worker, descriptor->uuid);
    bool is_first = !spf_track_at(tracks, number)->is_described;
    uint32_t parent = 0;
    if (is_first && descriptor->parent_uuid && descriptor->parent_uuid != descriptor->uuid)
        parent = spf_track_number(tracks, worker, descriptor->parent_uuid);
    spf_described_track *track = spf_track_at(tracks, number);
    if (name_of(descriptor) && (!track->name || track->merging == PB_MERGE_NEVER))
        track->name = spf_worker_name(worker, name_of(descriptor));
    if (is_first) {
        spf_track_at(tracks, parent)->has_children = true;
        track->is_described = true;
        track->parent = parent;
        track->order = descriptor->sibling_order_rank;
        track->merging = (uint8_t)descriptor->sibling_merge_behavior;
        track->merge_key = merge_key_of(descriptor);
        track->is_separate = descriptor->disallow_merging_with_system_tracks != 0;
        if (descriptor->counter)
            describe_counter(worker, track, descriptor->counter);
    }
    if (descriptor->origin)
        describe_origin(worker, track, descriptor->origin);
    if (descriptor->thread || descriptor->process)
        describe_owner(scan, number, descriptor);
}

void spf_scan_old_descriptor(spf_scan *scan)
{
    spf_worker *worker = scan->job.worker;
    spf_tracks *tracks = &scan->machine->tracks;
    const spf_packet *packet = scan->job.packet;
    if (packet->kind == PB_TRACE_PACKET_THREAD_DESCRIPTOR) {
        const Spf__ThreadDescriptor *thread =
            spf_worker_unpack(worker, &spf__thread_descriptor__descriptor, packet->payload, packet);
        uint32_t number =
            thread ? spf_track_number_of_ids(tracks, worker, thread->pid, thread->tid) : 0;
        if (thread && spf_track_owner_of(tracks, number))
            describe_thread(scan, number, thread, 0);
        return;
    }
    const Spf__ProcessDescriptor *process =
        spf_worker_unpack(worker, &spf__process_descriptor__descriptor, packet->payload, packet);
    uint32_t number =
        process ? spf_track_number_of_ids(tracks, worker, process->pid, SPF_NO_ID) : 0;
    if (process && spf_track_owner_of(tracks, number))
        describe_process(worker, spf_track_owner_of(tracks, number), process, 0);
}
