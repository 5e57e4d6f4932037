/* Bundles of kernel events: their clocks, their compact columns and their events' envelopes. */
#include "readers/perfetto/ftrace.h"

#include "readers/perfetto/scan.h"

/* A bundle comes from one read of the kernel's buffer, and so spans a snapshot or two. */
enum {
    STEP_LIMIT = 16
};

typedef struct bundle_header {
    uint64_t values[PB_FTRACE_EVENT_BUNDLE_PREVIOUS_BUNDLE_END_TIMESTAMP + 1];
    uint64_t some_time; /* of a late event */
    spf_text first_event;
    spf_text compact;
    bool is_cut_off;
} bundle_header;

#define HEADER(header, field) ((header)->values[PB_FTRACE_EVENT_BUNDLE_##field])

static void learn(spf_scan *scan, uint32_t kind, uint64_t id, spf_text name)
{
    spf_worker *worker = scan->job.worker;
    spf_worker_check(worker, spf_interned_add(spf_scan_store(scan), scan->schemas, kind, id,
                                              spf_sink_name(worker->sink, name), scan->retired));
}

static void learn_generic_event(spf_scan *scan, spf_text descriptor)
{
    uint64_t number = spf_find_number(descriptor, PB_GENERIC_EVENT_DESCRIPTOR_FIELD_ID);
    spf_text message = spf_find_bytes(descriptor, PB_GENERIC_EVENT_DESCRIPTOR_EVENT_DESCRIPTOR);
    spf_fields fields = spf_fields_of(message);
    spf_field field;
    spf_scan_start_schemas(scan);
    learn(scan, SPF_INTERNED_GENERIC_EVENT, number,
          spf_find_bytes(message, PB_MESSAGE_SCHEMA_NAME));
    while (spf_seek_field(&fields, SPF_BYTES_TAG(PB_MESSAGE_SCHEMA_FIELD), &field)) {
        spf_text schema = spf_field_text(&field);
        uint64_t id = number << 32 | (uint32_t)spf_find_number(schema, PB_FIELD_SCHEMA_NUMBER);
        learn(scan, SPF_INTERNED_GENERIC_FIELD, id, spf_find_bytes(schema, PB_FIELD_SCHEMA_NAME));
        if (spf_find_number(schema, PB_FIELD_SCHEMA_TYPE) == PB_FIELD_UINT64)
            learn(scan, SPF_INTERNED_GENERIC_UNSIGNED, id, SPF_TEXT(""));
    }
}

/* 0 if there is none. */
static uint64_t first_in_column(const bundle_header *header, uint32_t number)
{
    spf_fields column = spf_fields_of(spf_find_bytes(header->compact, number));
    uint64_t ts = 0;
    spf_next_packed(&column, &ts);
    return ts;
}

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a && b ? SPF_MIN(a, b) : a | b;
}

static uint64_t first_time(const bundle_header *header)
{
    return earlier(spf_find_number(header->first_event, PB_FTRACE_EVENT_TIMESTAMP),
                   earlier(first_in_column(header, PB_COMPACT_SCHED_SWITCH_TIMESTAMP),
                           first_in_column(header, PB_COMPACT_SCHED_WAKING_TIMESTAMP)));
}

static void read_header(spf_scan *scan, bundle_header *header)
{
    spf_fields fields = spf_fields_of(scan->job.packet->payload);
    spf_field field;
    spf_field last_event = {.data = fields.at};
    header->first_event = header->compact = (spf_text){fields.at, 0};
    while (spf_next_field(&fields, &field)) {
        if (field.tag == SPF_BYTES_TAG(PB_FTRACE_EVENT_BUNDLE_EVENT)) {
            if (!last_event.value)
                header->first_event = spf_field_text(&field);
            last_event = field;
        } else if (field.tag == SPF_BYTES_TAG(PB_FTRACE_EVENT_BUNDLE_COMPACT_SCHED)) {
            header->compact = spf_field_text(&field);
            header->some_time = first_in_column(header, PB_COMPACT_SCHED_SWITCH_TIMESTAMP);
        } else if (field.tag == SPF_BYTES_TAG(PB_FTRACE_EVENT_BUNDLE_GENERIC_EVENT_DESCRIPTORS)) {
            learn_generic_event(scan, spf_field_text(&field));
        } else if (spf_field_number(&field) < SPF_COUNT(header->values)) {
            header->values[spf_field_number(&field)] = field.value;
        }
    }
    if (last_event.value)
        header->some_time = spf_find_number(spf_field_text(&last_event), PB_FTRACE_EVENT_TIMESTAMP);
    header->is_cut_off = !spf_fields_ended(&fields);
    if (header->is_cut_off && !(scan->job.packet->flags & SPF_PACKET_IS_CUT))
        spf_worker_report(scan->job.worker, &spf_packet_garbled, "", scan->job.packet);
}

/* A bundle in another clock than BOOTTIME brings its own snapshot. */
static spf_clock_node *clock_of_bundle(spf_scan *scan, const bundle_header *header)
{
    spf_clocks *clocks = &scan->machine->clocks;
    spf_clock_node *boot = spf_clock_node_of(clocks, PB_CLOCK_BOOTTIME, 0);
    if (HEADER(header, FTRACE_CLOCK) == PB_FTRACE_CLOCK_BOOT)
        return boot;
    uint32_t id = HEADER(header, FTRACE_CLOCK) == PB_FTRACE_CLOCK_MONO_RAW ? PB_CLOCK_MONOTONIC_RAW
                                                                           : PB_CLOCK_FIRST_PRIVATE;
    spf_clock_node *own = spf_clock_node_of(clocks, id, scan->job.packet->sequence);
    spf_clock_value snapshot[] = {{own, HEADER(header, FTRACE_TIMESTAMP)},
                                  {boot, HEADER(header, BOOT_TIMESTAMP)}};
    if (own && boot && snapshot[1].ns)
        spf_clocks_add_snapshot(clocks, snapshot, SPF_COUNT(snapshot));
    return own;
}

/*
 * Each event goes by the snapshot before it, so that a moment has one time on every CPU, wherever
 * their bundles end. The snapshots are copied, as the clocks move on while the job is decoded.
 */
static void plan_conversion(spf_scan *scan, const bundle_header *header, spf_clock_node *clock)
{
    spf_job *job = &scan->job;
    spf_worker *worker = job->worker;
    job->ts = 0;
    job->step_count = 0;
    job->first_step = (uint32_t)worker->clock_steps.count;
    if (!clock || clock->route_length <= 0)
        return;
    uint64_t ns = first_time(header);
    int64_t ts;
    spf_clock_convert(&scan->machine->clocks, clock, ns, &ts);
    job->ts = (int64_t)((uint64_t)ts - ns);
    for (uint64_t left;
         job->step_count < STEP_LIMIT && (left = spf_clock_until_snapshot(clock, ns));
         job->step_count++) {
        spf_clock_convert(&scan->machine->clocks, clock, ns += left, &ts);
        spf_clock_step step = {.from = ns, .offset = (uint64_t)ts - ns};
        if (!spf_worker_check(worker, SPF_PUSH(worker->clock_steps, step)))
            return;
    }
}

static inline int64_t trace_time(const spf_job *job, uint64_t ns)
{
    uint64_t offset = (uint64_t)job->ts;
    for (uint32_t i = 0; i < job->step_count; i++) {
        const spf_clock_step *step = &job->worker->clock_steps.items[job->first_step + i];
        offset = step->from <= ns ? step->offset : offset;
    }
    return (int64_t)(ns + offset);
}

/* From the CPU's last known event to just before this bundle's first. */
static void emit_gap(const spf_job *job, const bundle_header *header, int64_t from)
{
    int64_t until = (int64_t)((uint64_t)trace_time(job, first_time(header)) - 1);
    if (from == SPF_TIMELESS || from < until)
        spf_kernel_gap_opens(job->worker->sink, job->cpu, from + (from != SPF_TIMELESS), until);
    spf_kernel_gap_closes(job->worker->sink, job->cpu, until);
}

/* A quiet CPU's next bundle may come much later, and its gap must not last that long. */
static void end_gaps_of_quiet_cpus(spf_scan *scan, int64_t until)
{
    spf_machine *machine = scan->machine;
    spf_sink *sink = scan->job.worker->sink;
    for (size_t i = 0; i < machine->cpus.count; i++) {
        uint16_t cpu = (uint16_t)i;
        spf_cpu_feed *feed = &machine->cpus.items[cpu];
        if (!feed->has_bundle || feed->losses_seen >= machine->rounds.loss || cpu == scan->job.cpu)
            continue;
        feed->losses_seen = machine->loss_count;
        spf_kernel_gap_opens(sink, cpu, SPF_MAX(feed->last_ts, machine->rounds.loss_ts), until);
        spf_kernel_gap_closes(sink, cpu, until);
    }
}

static void follow_rounds(spf_scan *scan, int64_t last_ts)
{
    spf_drain_rounds *rounds = &scan->machine->rounds;
    uint32_t loss = spf_scan_new_loss(scan, &rounds->losses_seen);
    bool starts_round = scan->job.cpu < rounds->last_cpu;
    if (loss) {
        rounds->loss_ts = rounds->loss ? rounds->loss_ts : rounds->drained_ts;
        rounds->loss = loss;
    } else if (starts_round && rounds->loss) {
        end_gaps_of_quiet_cpus(scan, SPF_MAX(rounds->latest_ts, last_ts));
        rounds->loss = 0;
    }
    if (starts_round)
        rounds->drained_ts = rounds->latest_ts;
    rounds->latest_ts = SPF_MAX(rounds->latest_ts, last_ts);
    rounds->last_cpu = scan->job.cpu;
}

/* `last_ts` is that of a late event of the bundle, and `valid_from` that of the one before it. */
static void follow_feed(spf_scan *scan, const bundle_header *header, int64_t last_ts,
                        int64_t valid_from)
{
    spf_cpu_feed *feed = &scan->machine->cpus.items[scan->job.cpu];
    bool may_lack_bundle = spf_scan_new_loss(scan, &feed->losses_seen) && feed->has_bundle &&
                           (valid_from == SPF_TIMELESS || valid_from > feed->last_ts);
    bool follows_gap = feed->is_cut_off || may_lack_bundle || HEADER(header, LOST_EVENTS);
    if (!header->some_time) {
        feed->is_cut_off = follows_gap || header->is_cut_off;
        return;
    }
    follow_rounds(scan, last_ts);
    int64_t from = feed->has_bundle ? feed->last_ts : SPF_TIMELESS;
    if (feed->has_bundle && !feed->is_cut_off)
        from = SPF_MAX(from, may_lack_bundle ? scan->machine->rounds.loss_ts : valid_from);
    if (follows_gap)
        emit_gap(&scan->job, header, from);
    feed->last_ts = last_ts;
    feed->has_bundle = true;
    feed->is_cut_off = header->is_cut_off;
}

spf_scan_result spf_scan_ftrace_bundle(spf_scan *scan)
{
    spf_machine *machine = scan->machine;
    spf_job *job = &scan->job;
    bundle_header header = {0};
    read_header(scan, &header);
    uint64_t cpu = HEADER(&header, CPU);
    if (cpu >= SPF_MAX_CPUS) {
        spf_worker_report(job->worker, &spf_packet_garbled, "", job->packet);
        spf_scan_note_loss(scan);
        return SPF_SCAN_DONE;
    }
    if (!spf_worker_check(job->worker, SPF_EXTEND(machine->cpus, cpu + 1)))
        return SPF_SCAN_DONE;
    int64_t ts;
    spf_clock_node *clock = clock_of_bundle(scan, &header);
    if (!spf_scan_convert(scan, (spf_clock_value){clock, header.some_time}, &ts))
        return SPF_SCAN_WAIT;
    machine->latest_ts = SPF_MAX(machine->latest_ts, ts);
    machine->has_kernel_events = true;
    plan_conversion(scan, &header, clock);
    job->cpu = (uint16_t)cpu;
    job->architecture = machine->architecture;
    job->schemas = *scan->schemas;

    uint64_t stated = HEADER(&header, PREVIOUS_BUNDLE_END_TIMESTAMP);
    stated = stated ? stated : HEADER(&header, LAST_READ_EVENT_TIMESTAMP);
    int64_t valid_from = SPF_TIMELESS;
    if (stated && clock)
        spf_clock_convert(&machine->clocks, clock, stated, &valid_from);
    if (!machine->cpus.items[cpu].is_seen)
        machine->all_cpus_valid = SPF_MAX(machine->all_cpus_valid, valid_from);
    machine->cpus.items[cpu].is_seen = true;
    follow_feed(scan, &header, ts, valid_from);
    if (HEADER(&header, LOST_EVENTS))
        spf_kernel_lost(job->worker->sink, job->cpu, 0, SPF_AT_BYTE(job->packet->offset));
    return SPF_SCAN_JOB;
}

typedef struct compact_sched {
    const spf_job *job;
    spf_kernel_event kernel;
    bool wants_tasks;
    spf_fields columns[PB_COMPACT_SCHED_WAKING_COMMON_FLAGS + 1];
} compact_sched;

#define TAKE(sched, column, value) \
    spf_next_packed(&(sched)->columns[PB_COMPACT_SCHED_##column], value)

static spf_key compact_task(const compact_sched *sched, uint64_t tid, uint64_t comm_index)
{
    if (!sched->wants_tasks)
        return 0;
    spf_worker *worker = sched->job->worker;
    spf_name comm = comm_index < worker->names.count ? worker->names.items[comm_index] : 0;
    return spf_cached_task_key(worker, (uint32_t)tid, comm);
}

static bool decode_switches(compact_sched *sched)
{
    uint64_t ts = 0;
    uint64_t delta;
    while (TAKE(sched, SWITCH_TIMESTAMP, &delta)) {
        uint64_t state;
        uint64_t tid;
        uint64_t priority;
        uint64_t comm;
        if (!TAKE(sched, SWITCH_PREV_STATE, &state) || !TAKE(sched, SWITCH_NEXT_PID, &tid) ||
            !TAKE(sched, SWITCH_NEXT_PRIO, &priority) ||
            !TAKE(sched, SWITCH_NEXT_COMM_INDEX, &comm))
            return false;
        sched->kernel.ts = trace_time(sched->job, ts += delta);
        spf_kernel_switch(&sched->kernel, 0, 0, spf_state_raw(state),
                          compact_task(sched, tid, comm), (int32_t)priority);
    }
    return true;
}

static bool decode_wakings(compact_sched *sched)
{
    uint64_t ts = 0;
    uint64_t delta;
    while (TAKE(sched, WAKING_TIMESTAMP, &delta)) {
        uint64_t tid;
        uint64_t cpu;
        uint64_t priority;
        uint64_t comm;
        if (!TAKE(sched, WAKING_PID, &tid) || !TAKE(sched, WAKING_TARGET_CPU, &cpu) ||
            !TAKE(sched, WAKING_PRIO, &priority) || !TAKE(sched, WAKING_COMM_INDEX, &comm))
            return false;
        sched->kernel.ts = trace_time(sched->job, ts += delta);
        spf_kernel_wakeup(&sched->kernel, SPF_SCHED_WAKING, compact_task(sched, tid, comm),
                          (int32_t)priority, (unsigned)cpu);
    }
    return true;
}

/* Apart, so that the loop over events has the registers to itself. */
__attribute__((noinline)) static bool decode_compact(const spf_job *job,
                                                     const spf_kernel_event *common, spf_text bytes)
{
    spf_worker *worker = job->worker;
    compact_sched sched = {.job = job,
                           .kernel = *common,
                           .wants_tasks = spf_sink_wants(worker->sink, SPF_NEEDS_OF_SCHEDULING)};
    spf_fields fields = spf_fields_of(bytes);
    spf_field field;
    sched.kernel.task = 0;
    worker->names.count = 0;
    while (spf_next_field(&fields, &field)) {
        if (field.tag == SPF_BYTES_TAG(PB_COMPACT_SCHED_INTERN_TABLE) && sched.wants_tasks)
            spf_worker_check(worker, SPF_PUSH(worker->names,
                                              spf_sink_name(worker->sink, spf_field_text(&field))));
        else if (spf_field_has_bytes(&field) && spf_field_number(&field) < SPF_COUNT(sched.columns))
            sched.columns[spf_field_number(&field)] = spf_fields_of(spf_field_text(&field));
    }
    bool has_switches = decode_switches(&sched);
    return decode_wakings(&sched) && has_switches && spf_fields_ended(&fields);
}

static bool decode_event(spf_ftrace_event *event, spf_text bytes)
{
    spf_fields fields = spf_fields_of(bytes);
    spf_field field;
    uint64_t ts = 0;
    uint64_t tid = 0;
    event->number = 0;
    spf_take_expected(&fields, PB_FTRACE_EVENT_TIMESTAMP, &ts);
    spf_take_expected(&fields, PB_FTRACE_EVENT_PID, &tid);
    for (const char *start = fields.at; spf_next_field(&fields, &field); start = fields.at) {
        if (field.tag == SPF_VARINT_TAG(PB_FTRACE_EVENT_TIMESTAMP)) {
            ts = field.value;
        } else if (field.tag == SPF_VARINT_TAG(PB_FTRACE_EVENT_PID)) {
            tid = field.value;
        } else if (spf_field_has_bytes(&field)) {
            event->number = spf_field_number(&field);
            event->payload = spf_field_text(&field);
            event->whole_field = spf_text_between(start, fields.at);
        }
    }
    if (!spf_fields_ended(&fields))
        return false;
    event->kernel.ts = trace_time(event->job, ts);
    event->kernel.task = spf_cached_task_key(event->job->worker, (uint32_t)tid, 0);
    if (event->number)
        spf_decode_ftrace_event(event);
    return true;
}

void spf_decode_ftrace_bundle(const spf_job *job)
{
    spf_ftrace_event event = {
        .job = job,
        .kernel = {.sink = job->worker->sink,
                   .cpu = job->cpu,
                   .place = SPF_AT_BYTE(job->packet->offset)},
    };
    spf_fields fields = spf_fields_of(job->packet->payload);
    spf_field field;
    spf_sink_note_cpu(job->worker->sink, job->cpu);
    while (spf_next_field(&fields, &field)) {
        bool is_sound = true;
        if (field.tag == SPF_BYTES_TAG(PB_FTRACE_EVENT_BUNDLE_EVENT))
            is_sound = decode_event(&event, spf_field_text(&field));
        else if (field.tag == SPF_BYTES_TAG(PB_FTRACE_EVENT_BUNDLE_COMPACT_SCHED))
            is_sound = decode_compact(job, &event.kernel, spf_field_text(&field));
        if (is_sound)
            continue;
        spf_worker_report(job->worker, &spf_packet_garbled, "", job->packet);
        if (event.kernel.ts)
            spf_kernel_gap_closes(job->worker->sink, job->cpu, event.kernel.ts);
    }
}
