/* Perfetto's protobuf: blocks are framed and scanned in order, and jobs decoded in parallel. */
#include "readers/reader.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/pipeline.h"
#include "readers/perfetto/copier.h"
#include "readers/perfetto/scan.h"
#include "readers/perfetto/stream.h"

enum {
    MACHINE_LIMIT = 256
};

/* Past this many bytes of packets, later ones no longer wait for a clock snapshot. */
#define WAITING_LIMIT ((size_t)64 * 1024 * 1024)

static const spf_diagnostic_kind too_many_machines = {
    "too_many_machines", SPF_DAMAGE, "Packets of machines past the first 256 were skipped."};

typedef struct slot {
    spf_block block;
    bool is_last;
    SPF_ARRAY(spf_job) jobs;
    SPF_ARRAY(spf_worker *) workers; /* by machine */
    spf_interned_table *retired;
} slot;

typedef struct waiting_packet {
    spf_packet packet;
    spf_scan scan;
    size_t machine;
    size_t start; /* of its bytes, which may still move */
    size_t payload_start;
} waiting_packet;

typedef struct reader {
    const spf_reading *reading;
    spf_packet_stream stream;
    spf_map machines_by_id;
    SPF_ARRAY(spf_machine *) machines;
    spf_interned schemas;
    slot slots[SPF_MAX_SLOTS];

    spf_block waiting_bytes;
    SPF_ARRAY(waiting_packet) waiting;
    spf_interned_table *retired_while_waiting;
} reader;

static spf_status add_guest_source(const spf_reading *reading, uint32_t id, spf_source **source,
                                   spf_error *error)
{
    spf_buffer name = {0};
    spf_buffer_printf(&name, "%s (machine %" PRIu32 ")", reading->source->name, id);
    spf_buffer_add_char(&name, '\0');
    spf_status status =
        name.failed ? spf_fail_memory(error)
                    : spf_ingest_add_source(reading->ingest, name.data, reading->source->format,
                                            reading->source->input, source, error);
    spf_buffer_free(&name);
    return status;
}

/* The index is MACHINE_LIMIT for a machine too many. */
static spf_status find_machine(reader *self, uint32_t id, size_t *index, spf_error *error)
{
    uint64_t known = spf_map_get(&self->machines_by_id, id, 0);
    *index = known ? known - 1 : self->machines.count;
    if (known || *index == MACHINE_LIMIT)
        return SPF_OK;
    spf_machine *machine =
        spf_machine_create(self->reading->ingest->trace->store, self->reading->source);
    if (!machine || !SPF_PUSH(self->machines, machine)) {
        free(machine);
        return spf_fail_memory(error);
    }
    if (!spf_map_set(&self->machines_by_id, id, 0, self->machines.count))
        return spf_fail_memory(error);
    return id ? add_guest_source(self->reading, id, &machine->source, error) : SPF_OK;
}

/* NULL on failure. */
static spf_worker *worker_of(reader *self, slot *into, size_t machine)
{
    if (!SPF_EXTEND(into->workers, machine + 1))
        return NULL;
    spf_worker **worker = &into->workers.items[machine];
    if (!*worker)
        *worker = spf_worker_create(self->reading->ingest, self->machines.items[machine]->source);
    return *worker;
}

static bool hold_back(reader *self, const spf_scan *scan, size_t machine)
{
    const spf_packet *packet = scan->job.packet;
    self->waiting.store = self->waiting_bytes.bytes.store = spf_scan_store(scan);
    size_t start = self->waiting_bytes.bytes.length;
    size_t payload_start = start + (size_t)(packet->payload.data - packet->bytes.data);
    spf_buffer_add(&self->waiting_bytes.bytes, packet->bytes);
    return SPF_PUSH(self->waiting, (waiting_packet){*packet, *scan, machine, start, payload_start});
}

static spf_status scan_packets(reader *self, slot *into, spf_error *error)
{
    spf_scan scan = {.schemas = &self->schemas};
    const spf_packet *previous = NULL;
    size_t machine = 0;
    if (!SPF_RESERVE(into->jobs, into->block.packets.count))
        return spf_fail_memory(error);
    for (size_t i = 0; i < into->block.packets.count; i++) {
        const spf_packet *packet = &into->block.packets.items[i];
        if (!previous || packet->sequence != previous->sequence ||
            packet->machine_id != previous->machine_id) {
            previous = NULL;
            SPF_TRY(find_machine(self, packet->machine_id, &machine, error));
            if (machine == MACHINE_LIMIT) {
                spf_worker_report(into->workers.items[0], &too_many_machines, "", packet);
                continue;
            }
            scan.machine = self->machines.items[machine];
            if (!(scan.job.worker = worker_of(self, into, machine)) ||
                !(scan.sequence = spf_sequence_of(scan.machine, packet->sequence)))
                return spf_fail_memory(error);
        }
        scan.job.packet = previous = packet;
        scan.retired = self->waiting.count ? &self->retired_while_waiting : &into->retired;
        scan.can_wait = self->waiting_bytes.bytes.length < WAITING_LIMIT;
        spf_scan_result result = spf_scan_envelope(&scan) ? spf_scan_payload(&scan) : SPF_SCAN_DONE;
        if (result == SPF_SCAN_JOB)
            into->jobs.items[into->jobs.count++] = scan.job;
        else if (result == SPF_SCAN_WAIT && !hold_back(self, &scan, machine))
            return spf_fail_memory(error);
    }
    return SPF_OK;
}

static spf_status scan_waiting(reader *self, slot *into, spf_error *error)
{
    if (!spf_block_pad(&self->waiting_bytes) ||
        !SPF_RESERVE(into->jobs, into->jobs.count + self->waiting.count))
        return spf_fail_memory(error);
    for (size_t i = 0; i < self->waiting.count; i++) {
        waiting_packet *held = SPF_AT(self->waiting, i);
        held->packet.bytes.data = self->waiting_bytes.bytes.data + held->start;
        held->packet.payload.data = self->waiting_bytes.bytes.data + held->payload_start;
        held->scan.job.packet = &held->packet;
        held->scan.retired = &self->retired_while_waiting;
        held->scan.can_wait = false;
        if (!(held->scan.job.worker = worker_of(self, into, held->machine)))
            return spf_fail_memory(error);
        if (spf_scan_payload(&held->scan) == SPF_SCAN_JOB)
            into->jobs.items[into->jobs.count++] = held->scan.job;
    }
    return SPF_OK;
}

static spf_status scan_end(reader *self, slot *into, spf_error *error)
{
    SPF_TRY(scan_waiting(self, into, error));
    for (size_t i = 0; i < self->machines.count; i++) {
        spf_worker *worker = worker_of(self, into, i);
        if (!worker)
            return spf_fail_memory(error);
        spf_machine_finish(self->machines.items[i], worker);
        spf_link_guest(self->machines.items[i], worker->sink, self->machines.items[0],
                       into->workers.items[0]->sink);
    }
    return SPF_OK;
}

static spf_status take_block(void *context, unsigned index, bool *is_last, spf_error *error)
{
    reader *self = context;
    slot *into = &self->slots[index];
    SPF_TRY(spf_stream_next(&self->stream, &into->block, error));
    if (self->reading->copier)
        SPF_TRY(spf_copier_take(self->reading->copier, &self->stream, &into->block, error));
    *is_last = into->is_last = spf_stream_has_ended(&self->stream);
    return SPF_OK;
}

static spf_status scan_block(void *context, unsigned index, spf_error *error)
{
    reader *self = context;
    slot *into = &self->slots[index];
    spf_interned_free_retired(&into->retired);
    into->jobs.count = 0;
    for (size_t i = 0; i < into->workers.count; i++)
        if (into->workers.items[i])
            into->workers.items[i]->clock_steps.count = 0;
    spf_worker *host = worker_of(self, into, 0);
    if (!host)
        return spf_fail_memory(error);
    for (size_t i = 0; i < into->block.damage.count; i++) {
        const spf_tally *tally = &into->block.damage.items[i];
        spf_sink_report(host->sink, tally->kind, spf_text_of(tally->detail), tally->count,
                        tally->place);
    }
    SPF_TRY(scan_packets(self, into, error));
    return into->is_last ? scan_end(self, into, error) : SPF_OK;
}

static void decode(const spf_job *job)
{
    switch (job->packet->kind) {
    case PB_TRACE_PACKET_TRACK_EVENT:
        spf_decode_track_event(job);
        break;
    case PB_TRACE_PACKET_FTRACE_EVENTS:
        spf_decode_ftrace_bundle(job);
        break;
    case PB_TRACE_PACKET_PROCESS_TREE:
        spf_decode_process_tree(job);
        break;
    case PB_TRACE_PACKET_PROCESS_STATS:
        spf_decode_process_stats(job);
        break;
    case PB_TRACE_PACKET_SYS_STATS:
        spf_decode_sys_stats(job);
        break;
    case PB_TRACE_PACKET_BATTERY:
        spf_decode_battery(job);
        break;
    default:
        spf_decode_gpu_memory(job);
    }
}

static spf_status decode_block(void *context, unsigned index, spf_error *error)
{
    (void)error;
    const slot *from = &((reader *)context)->slots[index];
    for (size_t i = 0; i < from->jobs.count; i++)
        decode(&from->jobs.items[i]);
    for (size_t i = 0; i < from->workers.count; i++)
        if (from->workers.items[i])
            spf_sink_seal(from->workers.items[i]->sink);
    return SPF_OK;
}

static spf_status commit_block(void *context, unsigned index, spf_error *error)
{
    reader *self = context;
    const slot *from = &self->slots[index];
    for (size_t i = 0; i < from->workers.count; i++)
        if (from->workers.items[i])
            spf_sink_commit(from->workers.items[i]->sink, 0);
    return spf_store_status(self->reading->ingest->trace->store, error);
}

static void free_reader(reader *self)
{
    for (size_t i = 0; i < SPF_COUNT(self->slots); i++) {
        slot *each = &self->slots[i];
        for (size_t j = 0; j < each->workers.count; j++)
            spf_worker_destroy(each->workers.items[j]);
        SPF_FREE(each->workers);
        SPF_FREE(each->jobs);
        spf_block_free(&each->block);
        spf_interned_free_retired(&each->retired);
    }
    for (size_t i = 0; i < self->machines.count; i++)
        spf_machine_free(self->machines.items[i]);
    SPF_FREE(self->machines);
    spf_map_free(&self->machines_by_id);
    spf_interned_clear(&self->schemas, &self->retired_while_waiting);
    spf_block_free(&self->waiting_bytes);
    SPF_FREE(self->waiting);
    spf_interned_free_retired(&self->retired_while_waiting);
    spf_stream_free(&self->stream);
    free(self);
}

static spf_status read_perfetto(const spf_reading *reading, spf_error *error)
{
    reader *self = calloc(1, sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    self->reading = reading;
    self->stream.input = reading->input;
    self->stream.threads = reading->threads;
    spf_pipeline pipeline = {self, reading->threads, take_block, decode_block, commit_block};
    size_t host;
    spf_status status = find_machine(self, 0, &host, error);
    if (reading->copier)
        spf_copier_start(reading->copier, reading->ingest->trace);
    if (status == SPF_OK)
        status = spf_pipeline_run_scanning(&pipeline, scan_block, error);
    if (status == SPF_OK && reading->copier)
        reading->copier->trace_clock = self->machines.items[host]->clocks.trace_clock;
    free_reader(self);
    return status;
}

/* Text that starts with a newline could pass for a packet. Real ones have control bytes. */
static bool is_binary(spf_text head)
{
    for (size_t i = 0; i < SPF_MIN(head.length, 4096); i++)
        if ((uint8_t)head.data[i] < ' ' && !spf_is_space(head.data[i]) && head.data[i] != '\x1b')
            return true;
    return false;
}

/* Other schemas start with a long field 1 too, such as the xplane.pb of TensorFlow and JAX. */
static bool starts_long_payload(spf_text head)
{
    spf_packet part;
    spf_packet whole_fields;
    if (!spf_starts_long_packet(head, &part) || !spf_packet_field_name(part.kind))
        return false;
    spf_decode_packet(part.bytes, &whole_fields);
    return !spf_packet_field_name(whole_fields.kind);
}

static int probe_perfetto(spf_text head)
{
    if (!is_binary(head))
        return SPF_BID_NONE;
    bool reached_end;
    unsigned count = spf_count_sure_packets(head, SPF_PACKETS_TO_TRUST, &reached_end);
    if (count == SPF_PACKETS_TO_TRUST || (count && reached_end))
        return SPF_BID_SIGNATURE;
    if (starts_long_payload(head))
        return head.length < SPF_PROBE_SIZE ? SPF_BID_GUESS : SPF_BID_CONTAINER;
    if (spf_has_footing(head))
        return SPF_BID_PLAUSIBLE;
    return count ? SPF_BID_GUESS : SPF_BID_NONE;
}

const spf_reader spf_perfetto_reader = {
    .name = "perfetto",
    .description = "Perfetto protobuf, from Android, Chrome or the SDK",
    .probe = probe_perfetto,
    .read = read_perfetto,
};
