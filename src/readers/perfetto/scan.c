#include "readers/perfetto/scan.h"

#include <inttypes.h>
#include <stdio.h>

#include "readers/perfetto/annotations.h"
#include "readers/perfetto/callstacks.h"

static const spf_diagnostic_kind packets_lost = {
    "packets_lost", SPF_DAMAGE,
    "The recorder lost packets in the middle of a sequence. Raise size_kb in the config's buffers, "
    "or set write_into_file with a short file_write_period_ms."};

const spf_diagnostic_kind spf_packet_without_state = {
    "packet_without_state", SPF_WARNING,
    "A packet was dropped, as the names or times that it builds on were lost or overwritten. "
    "With a ring buffer, set clear_period_ms in the config's incremental_state_config."};

static const spf_diagnostic_kind clock_unknown = {
    "clock_unknown", SPF_WARNING,
    "No snapshot ties this clock to the trace's, so its times were taken as they are."};

spf_sequence *spf_sequence_of(spf_machine *machine, uint32_t id)
{
    uint64_t known = spf_map_get(&machine->sequences_by_id, id, 0);
    if (known)
        return machine->sequences.items[known - 1];
    spf_sequence *sequence = SPF_ALLOCATE(spf_sequence, machine->sequences.store, 1);
    if (!sequence || !SPF_PUSH(machine->sequences, sequence)) {
        spf_store_free(machine->sequences.store, sequence);
        return NULL;
    }
    return spf_map_set(&machine->sequences_by_id, id, 0, machine->sequences.count) ? sequence
                                                                                   : NULL;
}

static void clear_defaults(spf_sequence *sequence)
{
    sequence->clock = NULL;
    sequence->track = 0;
    sequence->extra_tracks[0].count = sequence->extra_tracks[1].count = 0;
}

static void clear_sequence(spf_sequence *sequence, spf_interned_table **retired)
{
    clear_defaults(sequence);
    spf_interned_clear(&sequence->interned, retired);
    spf_map_free(&sequence->sums);
    sequence->sum_values.count = 0;
    sequence->is_valid = true;
    sequence->has_bases = false;
    sequence->carried_since_clear = false;
}

static void read_defaults(spf_scan *scan, spf_text defaults)
{
    static const uint32_t lists[] = {PB_TRACK_EVENT_DEFAULTS_EXTRA_COUNTER_TRACK_UUIDS,
                                     PB_TRACK_EVENT_DEFAULTS_EXTRA_DOUBLE_COUNTER_TRACK_UUIDS};
    spf_sequence *sequence = scan->sequence;
    spf_worker *worker = scan->job.worker;
    spf_tracks *tracks = &scan->machine->tracks;
    clear_defaults(sequence);
    uint64_t clock = spf_find_number(defaults, PB_TRACE_PACKET_DEFAULTS_TIMESTAMP_CLOCK_ID);
    if (clock)
        sequence->clock =
            spf_clock_node_of(&scan->machine->clocks, (uint32_t)clock, scan->job.packet->sequence);
    spf_text events = spf_find_bytes(defaults, PB_TRACE_PACKET_DEFAULTS_TRACK_EVENT_DEFAULTS);
    uint64_t uuid = spf_find_number(events, PB_TRACK_EVENT_DEFAULTS_TRACK_UUID);
    if (uuid)
        sequence->track = spf_track_number(tracks, worker, uuid);
    for (size_t i = 0; i < SPF_COUNT(lists); i++) {
        spf_numbers uuids = spf_numbers_of(events, SPF_VARINT_TAG(lists[i]));
        while (spf_next_number(&uuids, &uuid))
            spf_worker_check(worker, SPF_PUSH(sequence->extra_tracks[i],
                                              spf_track_number(tracks, worker, uuid)));
    }
}

/* False for a kind of entry that is not needed. */
static bool value_to_intern(spf_worker *worker, uint32_t kind, spf_text entry, spf_name *value)
{
    switch (kind) {
    case PB_INTERNED_DATA_SOURCE_LOCATIONS:
        if (!spf_sink_wants(worker->sink, SPF_NEED_ARGS | SPF_NEED_FIELDS))
            return false;
        *value = spf_source_location_json(worker, entry);
        return true;
    case PB_INTERNED_STACKS_FUNCTION_NAMES:
    case PB_INTERNED_STACKS_FRAMES:
    case PB_INTERNED_STACKS_CALLSTACKS:
    case PB_INTERNED_STACKS_SOURCE_PATHS:
        if (!spf_sink_wants(worker->sink, SPF_NEED_ARGS | SPF_NEED_FIELDS))
            return false;
        *value = spf_stack_entry_to_intern(worker, kind, entry);
        return true;
    case PB_INTERNED_DATA_EVENT_CATEGORIES:
    case PB_INTERNED_DATA_EVENT_NAMES:
    case PB_INTERNED_DATA_KERNEL_SYMBOLS:
    case PB_INTERNED_DATA_DEBUG_ANNOTATION_NAMES:
    case PB_INTERNED_DATA_DEBUG_ANNOTATION_STRING_VALUES:
    case PB_INTERNED_DATA_DEBUG_ANNOTATION_VALUE_TYPE_NAMES:
    case PB_INTERNED_DATA_LOG_MESSAGE_BODY:
    case PB_INTERNED_DATA_HISTOGRAM_NAMES:
    case PB_INTERNED_DATA_CORRELATION_ID_STR:
        *value = spf_sink_name(worker->sink, spf_find_bytes(entry, PB_INTERNED_STRING_STR));
        return true;
    default:
        return false;
    }
}

static void read_interned(spf_scan *scan, spf_text data)
{
    spf_worker *worker = scan->job.worker;
    spf_fields fields = spf_fields_of(data);
    spf_field field;
    while (spf_next_field(&fields, &field)) {
        if (!spf_field_has_bytes(&field))
            continue;
        uint32_t kind = spf_field_number(&field);
        spf_text entry = spf_field_text(&field);
        spf_name value;
        if (kind == PB_INTERNED_DATA_GPU_COUNTER_DESCRIPTORS)
            spf_scan_gpu_descriptor(scan, entry);
        else if (value_to_intern(worker, kind, entry, &value))
            spf_worker_check(worker,
                             spf_interned_add(spf_scan_store(scan), &scan->sequence->interned, kind,
                                              spf_find_number(entry, PB_INTERNED_STRING_IID), value,
                                              scan->retired));
    }
    if (!spf_fields_ended(&fields))
        spf_worker_report(worker, &spf_packet_garbled, "", scan->job.packet);
}

static void read_state(spf_scan *scan)
{
    spf_fields fields = spf_fields_of(scan->job.packet->bytes);
    spf_field field;
    while (spf_next_field(&fields, &field)) {
        if (field.tag == SPF_BYTES_TAG(PB_TRACE_PACKET_TRACE_PACKET_DEFAULTS))
            read_defaults(scan, spf_field_text(&field));
        else if (field.tag == SPF_BYTES_TAG(PB_TRACE_PACKET_INTERNED_DATA))
            read_interned(scan, spf_field_text(&field));
    }
    spf_carry_state(scan);
}

static void note_loss(spf_scan *scan)
{
    spf_sequence *sequence = scan->sequence;
    /* The service marks the first packet of every sequence so. */
    if (sequence->has_packets) {
        spf_worker_report(scan->job.worker, &packets_lost, "", scan->job.packet);
        spf_scan_note_loss(scan);
    }
    sequence->is_valid = false;
    sequence->has_bases = false;
}

static spf_clock_node *clock_of_packet(spf_scan *scan)
{
    const spf_packet *packet = scan->job.packet;
    spf_clocks *clocks = &scan->machine->clocks;
    if (!packet->clock && scan->sequence->clock)
        return scan->sequence->clock;
    uint32_t id = packet->clock ? packet->clock : clocks->default_clock;
    return id ? spf_clock_node_of(clocks, id, packet->sequence) : NULL;
}

bool spf_scan_envelope(spf_scan *scan)
{
    const spf_packet *packet = scan->job.packet;
    spf_sequence *sequence = scan->sequence;
    if (packet->flags & SPF_PACKET_FOLLOWS_SKIP)
        scan->machine->last_skip = ++scan->machine->loss_count;
    if (packet->flags & SPF_PACKET_FOLLOWS_LOSS)
        note_loss(scan);
    if (packet->flags & SPF_PACKET_CLEARS)
        clear_sequence(sequence, scan->retired);
    sequence->has_packets = true;
    if ((packet->flags & SPF_PACKET_NEEDS_STATE) && !sequence->is_valid) {
        spf_worker_report(scan->job.worker, &spf_packet_without_state, "", packet);
        return false;
    }
    if (packet->flags & SPF_PACKET_HAS_STATE)
        read_state(scan);
    scan->job.interned = sequence->interned;
    scan->time = (spf_clock_value){NULL, packet->timestamp};
    if ((packet->flags & SPF_PACKET_HAS_TIME) && packet->kind != PB_TRACE_PACKET_CLOCK_SNAPSHOT &&
        (scan->time.clock = clock_of_packet(scan)))
        scan->time.ns = spf_clock_read(scan->time.clock, packet->timestamp);
    return true;
}

bool spf_scan_convert(spf_scan *scan, spf_clock_value time, int64_t *ts)
{
    *ts = (int64_t)time.ns;
    if (!time.clock || spf_clock_convert(&scan->machine->clocks, time.clock, time.ns, ts))
        return true;
    if (scan->can_wait)
        return false;
    char detail[32];
    snprintf(detail, sizeof detail, "clock %" PRIu32, time.clock->id);
    spf_worker_report(scan->job.worker, &clock_unknown, detail, scan->job.packet);
    return true;
}

bool spf_scan_convert_from(spf_scan *scan, uint32_t clock, uint64_t ns, int64_t *ts)
{
    spf_clock_node *node = spf_clock_node_of(&scan->machine->clocks, clock, 0);
    return spf_scan_convert(scan, (spf_clock_value){node, ns}, ts);
}

bool spf_scan_time(spf_scan *scan)
{
    spf_machine *machine = scan->machine;
    if (!(scan->job.packet->flags & SPF_PACKET_HAS_TIME)) {
        scan->job.ts = machine->latest_ts;
        return true;
    }
    if (!spf_scan_convert(scan, scan->time, &scan->job.ts))
        return false;
    machine->latest_ts = SPF_MAX(machine->latest_ts, scan->job.ts);
    return true;
}

static spf_scan_result scan_timed_payload(spf_scan *scan)
{
    static const spf_schema_field sys_stats[] = {PB_SYS_STATS_FIELDS(SPF_SCHEMA_FIELD)};
    const spf_packet *packet = scan->job.packet;
    if (!spf_scan_time(scan))
        return SPF_SCAN_WAIT;
    switch (packet->kind) {
    case PB_TRACE_PACKET_SYS_STATS:
        spf_carry_other_fields(scan, sys_stats, SPF_COUNT(sys_stats));
        return SPF_SCAN_JOB;
    case PB_TRACE_PACKET_PROCESS_TREE:
        spf_scan_namespaces(scan);
        return SPF_SCAN_JOB;
    case PB_TRACE_PACKET_PROCESS_STATS:
    case PB_TRACE_PACKET_BATTERY:
    case PB_TRACE_PACKET_GPU_MEM_TOTAL_EVENT:
        return SPF_SCAN_JOB;
    case PB_TRACE_PACKET_FRAME_TIMELINE_EVENT:
        spf_scan_frame(scan);
        break;
    case PB_TRACE_PACKET_GPU_COUNTER_EVENT:
        spf_scan_gpu_counters(scan);
        break;
    default:
        spf_carry_packet(scan);
    }
    return SPF_SCAN_DONE;
}

/* These take effect at once, whatever their clock. */
static bool scan_timeless_payload(spf_scan *scan)
{
    const spf_packet *packet = scan->job.packet;
    spf_machine *machine = scan->machine;
    switch (packet->kind) {
    case PB_TRACE_PACKET_TRACK_DESCRIPTOR:
        spf_scan_track_descriptor(scan);
        return true;
    case PB_TRACE_PACKET_PROCESS_DESCRIPTOR:
    case PB_TRACE_PACKET_THREAD_DESCRIPTOR:
        spf_scan_old_descriptor(scan);
        return true;
    case PB_TRACE_PACKET_CLOCK_SNAPSHOT:
        spf_scan_snapshot(scan);
        return true;
    case PB_TRACE_PACKET_REMOTE_CLOCK_SYNC:
        spf_scan_host_sync(scan);
        return true;
    case PB_TRACE_PACKET_SYSTEM_INFO:
        spf_scan_system_info(scan);
        return true;
    case PB_TRACE_PACKET_CHROME_EVENTS:
    case PB_TRACE_PACKET_TRACE_ATTRIBUTES:
        spf_scan_metadata(scan);
        return true;
    case PB_TRACE_PACKET_SERVICE_EVENT:
        if (spf_find_number(packet->payload, PB_TRACING_SERVICE_EVENT_TRACING_STARTED))
            machine->tracing_started = packet->timestamp;
        return true;
    case PB_TRACE_PACKET_FTRACE_STATS:
        if (spf_find_number(packet->payload, PB_FTRACE_STATS_PRESERVE_FTRACE_BUFFER))
            machine->preserves_old_events = true;
        spf_carry_payload(scan);
        return true;
    case PB_TRACE_PACKET_EXTENSION_DESCRIPTOR:
        spf_scan_extensions(scan);
        spf_carry_payload(scan);
        return true;
    case PB_TRACE_PACKET_SYNCHRONIZATION_MARKER:
    case 0:
        return true;
    default:
        return false;
    }
}

spf_scan_result spf_scan_payload(spf_scan *scan)
{
    switch (scan->job.packet->kind) {
    case PB_TRACE_PACKET_TRACK_EVENT:
        return spf_scan_track_event(scan);
    case PB_TRACE_PACKET_FTRACE_EVENTS:
        return spf_scan_ftrace_bundle(scan);
    case PB_TRACE_PACKET_ANDROID_LOG:
        return spf_scan_log(scan);
    default:
        return scan_timeless_payload(scan) ? SPF_SCAN_DONE : scan_timed_payload(scan);
    }
}

static void report_clocks(spf_machine *machine, spf_sink *sink)
{
    for (size_t i = 0; i < SPF_COUNT(machine->readings); i++) {
        spf_clock_value first = machine->readings[i];
        spf_clock_reading reading = {.clock = (spf_clock)i, .value = (int64_t)first.ns};
        if (first.clock && spf_clock_convert(&machine->clocks, first.clock, first.ns, &reading.ts))
            spf_sink_clock(sink, reading);
    }
}

void spf_machine_finish(spf_machine *machine, spf_worker *worker)
{
    spf_tracks_finish(&machine->tracks, worker, machine->has_kernel_events);
    spf_finish_frames(&machine->frames, worker->sink);
    spf_finish_gpu_counters(machine, worker->sink);
    report_clocks(machine, worker->sink);
    spf_clock_node *boot = spf_clock_node_of(&machine->clocks, PB_CLOCK_BOOTTIME, 0);
    int64_t started = INT64_MIN;
    if (boot && machine->tracing_started && !machine->preserves_old_events)
        spf_clock_convert(&machine->clocks, boot, machine->tracing_started, &started);
    int64_t start = SPF_MAX(started, machine->all_cpus_valid);
    if (start > 0)
        machine->source->kernel_start = start;
    spf_worker_check(worker, !machine->clocks.failed);
}

spf_machine *spf_machine_create(spf_store *store, spf_source *source)
{
    spf_machine *machine = malloc(sizeof *machine);
    if (machine)
        *machine = (spf_machine){
            .source = source,
            .clocks = {.by_id.store = store, .nodes.store = store},
            .sequences_by_id.store = store,
            .sequences.store = store,
            .tracks = {.numbers.store = store,
                       .incarnations.store = store,
                       .tracks.store = store,
                       .owners.store = store},
            .frames = {.expected.store = store, .skipped.store = store, .surfaces.store = store},
        };
    return machine;
}

void spf_machine_free(spf_machine *machine)
{
    spf_interned_table *retired = NULL;
    for (size_t i = 0; i < machine->sequences.count; i++) {
        spf_sequence *sequence = machine->sequences.items[i];
        clear_sequence(sequence, &retired);
        SPF_FREE(sequence->extra_tracks[0]);
        SPF_FREE(sequence->extra_tracks[1]);
        SPF_FREE(sequence->sum_values);
        spf_store_free(machine->sequences.store, sequence);
    }
    spf_interned_free_retired(&retired);
    SPF_FREE(machine->sequences);
    SPF_FREE(machine->gpu_counters);
    SPF_FREE(machine->cpus);
    spf_buffer_free(&machine->rail_names);
    spf_map_free(&machine->sequences_by_id);
    spf_map_free(&machine->frames.expected);
    spf_map_free(&machine->frames.skipped);
    spf_map_free(&machine->frames.surfaces);
    spf_map_free(&machine->gpu_counters_by_id);
    spf_map_free(&machine->gpu_counters_by_key);
    spf_tracks_free(&machine->tracks);
    spf_clocks_free(&machine->clocks);
    free(machine);
}
