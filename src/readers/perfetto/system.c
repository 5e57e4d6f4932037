/* Clock snapshots, process trees, and facts about the recording. */
#include "proto/system.pb-c.h"
#include "readers/perfetto/annotations.h"
#include "readers/perfetto/scan.h"

enum {
    KTHREADD_PID = 2
};

static void note_first_reading(spf_machine *machine, spf_clock_value value)
{
    static const uint32_t ids[] = {[SPF_CLOCK_REALTIME] = PB_CLOCK_REALTIME,
                                   [SPF_CLOCK_BOOTTIME] = PB_CLOCK_BOOTTIME,
                                   [SPF_CLOCK_MONOTONIC] = PB_CLOCK_MONOTONIC};
    for (size_t i = 0; i < SPF_COUNT(ids); i++)
        if (ids[i] == value.clock->id && !machine->readings[i].clock)
            machine->readings[i] = value;
}

void spf_scan_snapshot(spf_scan *scan)
{
    spf_clocks *clocks = &scan->machine->clocks;
    const Spf__ClockSnapshot *snapshot =
        spf_unpack_payload(&scan->job, &spf__clock_snapshot__descriptor);
    spf_clock_value values[SPF_SNAPSHOT_LIMIT];
    size_t count = 0;
    bool has_boot = false;
    bool has_file_clock = false;
    if (!snapshot)
        return;
    for (; count < SPF_MIN(snapshot->n_clocks, SPF_SNAPSHOT_LIMIT); count++) {
        const Spf__Clock *clock = snapshot->clocks[count];
        spf_clock_node *node =
            spf_clock_node_of(clocks, clock->clock_id, scan->job.packet->sequence);
        if (!node)
            return;
        node->unit_ns = clock->unit_multiplier_ns ? clock->unit_multiplier_ns : 1;
        node->is_incremental = clock->is_incremental;
        values[count] = (spf_clock_value){node, clock->timestamp * node->unit_ns};
        note_first_reading(scan->machine, values[count]);
        has_boot |= clock->clock_id == PB_CLOCK_BOOTTIME;
        has_file_clock |= clock->clock_id == PB_CLOCK_TRACE_FILE;
    }
    if (snapshot->time_shift_ns > 0 && snapshot->time_shift_ns < SPF_TIME_LIMIT)
        scan->machine->source->offset = -(int64_t)snapshot->time_shift_ns;
    if (snapshot->primary_trace_clock)
        spf_clocks_pick(clocks, snapshot->primary_trace_clock);
    else if (has_boot && !has_file_clock)
        spf_clocks_pick(clocks, PB_CLOCK_BOOTTIME);
    spf_clocks_add_snapshot(clocks, values, count);
}

/* A worker's name ends in whatever it was doing when it was listed. */
static spf_text without_current_work(spf_text name)
{
    if (!spf_starts_with(name, SPF_TEXT("kworker/")))
        return name;
    spf_text before_plus = spf_take_until(&name, '+');
    return spf_take_until(&before_plus, '-');
}

static void mention_thread(const spf_job *job, int64_t ts, int32_t pid, int32_t tid, spf_text name)
{
    spf_sink *sink = job->worker->sink;
    spf_key_spec thread = {.type = SPF_KEY_THREAD,
                           .flags = SPF_KEY_KERNEL_TID,
                           .pid = pid > 0 ? pid : SPF_NO_ID,
                           .id = tid,
                           .name = spf_sink_name(sink, name),
                           .rank = name.length ? SPF_RANK_TREE : 0};
    if (tid > 0)
        spf_emit_mention(sink, ts, spf_sink_key(sink, thread));
}

static spf_text up_to_nul(const spf_field *field)
{
    spf_text text = spf_field_text(field);
    return spf_take_until(&text, '\0');
}

/* These two return false, and mention nothing, for a garbled entry. */

static bool decode_listed_process(const spf_job *job, int64_t ts, spf_fields fields)
{
    int32_t pid = 0;
    bool is_of_kernel = false;
    bool is_comm = false;
    size_t words = 0;
    spf_text whole = SPF_TEXT("");
    for (spf_field field; spf_next_field(&fields, &field);) {
        if (field.tag == SPF_VARINT_TAG(PB_TREE_PROCESS_PID))
            pid = (int32_t)field.value;
        else if (field.tag == SPF_VARINT_TAG(PB_TREE_PROCESS_PPID))
            is_of_kernel = field.value == KTHREADD_PID;
        else if (field.tag == SPF_VARINT_TAG(PB_TREE_PROCESS_CMDLINE_IS_COMM))
            is_comm = field.value != 0;
        else if (field.tag == SPF_BYTES_TAG(PB_TREE_PROCESS_CMDLINE) && words++ == 0)
            whole = up_to_nul(&field);
    }
    if (!spf_fields_ended(&fields))
        return false;
    if (is_of_kernel)
        whole = without_current_work(whole);
    spf_text rest = whole;
    spf_text name = words == 1 ? spf_take_until(&rest, ' ') : whole;
    spf_sink *sink = job->worker->sink;
    spf_emit_mention(sink, ts,
                     spf_process_key(sink, pid, spf_sink_name(sink, name), SPF_RANK_TREE));
    mention_thread(job, ts, pid, pid, is_comm ? whole : SPF_TEXT(""));
    return true;
}

static bool decode_listed_thread(const spf_job *job, int64_t ts, spf_fields fields)
{
    int32_t pid = 0;
    int32_t tid = 0;
    spf_text name = SPF_TEXT("");
    for (spf_field field; spf_next_field(&fields, &field);) {
        if (field.tag == SPF_VARINT_TAG(PB_TREE_THREAD_TID))
            tid = (int32_t)field.value;
        else if (field.tag == SPF_VARINT_TAG(PB_TREE_THREAD_TGID))
            pid = (int32_t)field.value;
        else if (field.tag == SPF_BYTES_TAG(PB_TREE_THREAD_NAME))
            name = up_to_nul(&field);
    }
    if (!spf_fields_ended(&fields))
        return false;
    mention_thread(job, ts, pid, tid, tid == pid ? without_current_work(name) : name);
    return true;
}

void spf_decode_process_tree(const spf_job *job)
{
    int64_t ts = job->ts ? job->ts : SPF_TIMELESS;
    spf_fields processes = spf_fields_of(job->packet->payload);
    spf_fields threads = processes;
    spf_field entry;
    bool is_sound = true;
    while (spf_seek_field(&processes, SPF_BYTES_TAG(PB_PROCESS_TREE_PROCESSES), &entry))
        is_sound &= decode_listed_process(job, ts, spf_fields_of(spf_field_text(&entry)));
    while (spf_seek_field(&threads, SPF_BYTES_TAG(PB_PROCESS_TREE_THREADS), &entry))
        is_sound &= decode_listed_thread(job, ts, spf_fields_of(spf_field_text(&entry)));
    if (!is_sound || !spf_fields_ended(&threads))
        spf_worker_report(job->worker, &spf_packet_garbled, "", job->packet);
}

void spf_scan_system_info(spf_scan *scan)
{
    spf_text utsname = spf_find_bytes(scan->job.packet->payload, PB_SYSTEM_INFO_UTSNAME);
    spf_text release = spf_find_bytes(utsname, PB_UTSNAME_RELEASE);
    if (release.length &&
        spf_text_equals(spf_find_bytes(utsname, PB_UTSNAME_SYSNAME), SPF_TEXT("Linux")))
        scan->machine->source->state_layout = spf_state_layout_of(release);
    spf_sink *sink = scan->job.worker->sink;
    spf_name architecture = spf_sink_name(sink, spf_find_bytes(utsname, PB_UTSNAME_MACHINE));
    if (architecture)
        scan->machine->architecture = spf_trace_string(sink->ingest->trace, architecture)->data;
    spf_carry_system_info(scan);
}

/* Both kinds of entry have their key first, and tell their types apart by these fields. */
static void add_fact(spf_worker *worker, spf_text entry, uint32_t bool_number, uint32_t json_number)
{
    spf_sink *sink = worker->sink;
    spf_name key = spf_sink_name(sink, spf_find_bytes(entry, PB_CHROME_METADATA_NAME));
    spf_fields fields = spf_fields_of(entry);
    spf_field field;
    spf_field value = {0};
    while (spf_next_field(&fields, &field))
        if (spf_field_number(&field) != PB_CHROME_METADATA_NAME)
            value = field;
    if (!value.tag)
        spf_args_add_natural(&sink->args, key, SPF_ARG_NULL, 0);
    else if (value.tag == SPF_BYTES_TAG(json_number))
        spf_add_json_arg(worker, key, spf_field_text(&value));
    else if (spf_field_has_bytes(&value))
        spf_add_string_arg(sink, key, spf_field_text(&value));
    else if (value.tag == SPF_VARINT_TAG(bool_number))
        spf_args_add_natural(&sink->args, key, SPF_ARG_BOOL, value.value != 0);
    else
        spf_args_add_int(&sink->args, key, (int64_t)value.value);
}

void spf_scan_metadata(spf_scan *scan)
{
    static const spf_schema_field chrome_facts[] = {{.number = PB_CHROME_EVENT_BUNDLE_METADATA}};
    spf_worker *worker = scan->job.worker;
    bool is_chrome = scan->job.packet->kind == PB_TRACE_PACKET_CHROME_EVENTS;
    spf_fields fields = spf_fields_of(scan->job.packet->payload);
    spf_field field;
    if (is_chrome)
        spf_carry_other_fields(scan, chrome_facts, SPF_COUNT(chrome_facts));
    if (!spf_sink_wants(worker->sink, SPF_NEED_ATTACHMENTS))
        return;
    while (spf_next_field(&fields, &field)) {
        if (is_chrome && field.tag == SPF_BYTES_TAG(PB_CHROME_EVENT_BUNDLE_METADATA))
            add_fact(worker, spf_field_text(&field), PB_CHROME_METADATA_BOOL_VALUE,
                     PB_CHROME_METADATA_JSON_VALUE);
        else if (!is_chrome && field.tag == SPF_BYTES_TAG(PB_TRACE_ATTRIBUTES_ATTRIBUTE))
            add_fact(worker, spf_field_text(&field), 0, 0);
    }
    if (worker->sink->args.pending.length)
        spf_sink_attach(worker->sink, SPF_ATTACHED_METADATA, spf_args_finish(&worker->sink->args));
}
