/* Counters that are polled, under the names that Perfetto gives them. */
#include "proto/counters.pb-c.h"
#include "readers/kernel.h"
#include "readers/perfetto/scan.h"

static const spf_diagnostic_kind counter_not_described = {
    "counter_not_described", SPF_WARNING,
    "A GPU counter's description was missing, so it is named by its number."};

static spf_key counter_key(spf_worker *worker, spf_key_spec spec, const char *unit)
{
    spec.type = SPF_KEY_COUNTER;
    spec.pid = SPF_NO_ID;
    spec.extra = spf_worker_name(worker, unit);
    return spf_sink_key(worker->sink, spec);
}

static void emit(const spf_job *job, spf_key_spec spec, const char *unit, uint64_t value)
{
    spf_emit_integer(job->worker->sink, job->ts, counter_key(job->worker, spec, unit),
                     (int64_t)value);
}

static void emit_global(const spf_job *job, const char *name, const char *unit, uint64_t value)
{
    emit(job, (spf_key_spec){.name = spf_worker_name(job->worker, name)}, unit, value);
}

static void emit_numbered(const spf_job *job, const char *before, int number, const char *after,
                          uint64_t value)
{
    spf_name name = spf_worker_format(job->worker, "%s%d%s", before, number, after);
    emit(job, (spf_key_spec){.name = name}, NULL, value);
}

spf_key spf_gpu_frequency_key(spf_worker *worker, uint64_t gpu)
{
    spf_key_spec spec = {.name = spf_worker_name(worker, "gpufreq"), .id = (int64_t)gpu};
    return counter_key(worker, spec, NULL);
}

spf_key spf_gpu_memory_key(spf_worker *worker, uint64_t gpu, uint32_t pid)
{
    spf_key_spec spec = {.name = spf_worker_name(worker, "GPU Memory"),
                         .id = (int64_t)gpu,
                         .owner = pid ? spf_process_key(worker->sink, pid, 0, 0) : 0};
    return counter_key(worker, spec, "bytes");
}

void spf_decode_gpu_memory(const spf_job *job)
{
    const Spf__GpuMemTotalEvent *event =
        spf_unpack_payload(job, &spf__gpu_mem_total_event__descriptor);
    if (event)
        spf_emit_integer(job->worker->sink, job->ts,
                         spf_gpu_memory_key(job->worker, event->gpu_id, event->pid),
                         (int64_t)event->size);
}

static void decode_process_sample(const spf_job *job, spf_text sample)
{
    static const char names[][20] = {
        [PB_PROCESS_SAMPLE_VM_SIZE_KB] = "mem.virt",
        [PB_PROCESS_SAMPLE_VM_RSS_KB] = "mem.rss",
        [PB_PROCESS_SAMPLE_RSS_ANON_KB] = "mem.rss.anon",
        [PB_PROCESS_SAMPLE_RSS_FILE_KB] = "mem.rss.file",
        [PB_PROCESS_SAMPLE_RSS_SHMEM_KB] = "mem.rss.shmem",
        [PB_PROCESS_SAMPLE_VM_SWAP_KB] = "mem.swap",
        [PB_PROCESS_SAMPLE_VM_LOCKED_KB] = "mem.locked",
        [PB_PROCESS_SAMPLE_VM_HWM_KB] = "mem.rss.watermark",
        [PB_PROCESS_SAMPLE_OOM_SCORE_ADJ] = "oom_score_adj",
        [PB_PROCESS_SAMPLE_SMR_RSS_KB] = "mem.smaps.rss",
        [PB_PROCESS_SAMPLE_SMR_PSS_KB] = "mem.smaps.pss",
        [PB_PROCESS_SAMPLE_SMR_PSS_ANON_KB] = "mem.smaps.pss.anon",
        [PB_PROCESS_SAMPLE_SMR_PSS_FILE_KB] = "mem.smaps.pss.file",
        [PB_PROCESS_SAMPLE_SMR_PSS_SHMEM_KB] = "mem.smaps.pss.smem",
        [PB_PROCESS_SAMPLE_RUNTIME_USER_MODE] = "runtime.user_ns",
        [PB_PROCESS_SAMPLE_RUNTIME_KERNEL_MODE] = "runtime.kernel_ns",
        [PB_PROCESS_SAMPLE_SMR_SWAP_PSS_KB] = "mem.smaps.swap.pss",
        [PB_PROCESS_SAMPLE_DMABUF_RSS_KB] = "mem.dmabuf_rss",
    };
    spf_sink *sink = job->worker->sink;
    int32_t pid = (int32_t)spf_find_number(sample, PB_PROCESS_SAMPLE_PID);
    bool is_wanted = spf_sink_wants(sink, SPF_NEED_COUNTERS);
    spf_key process = is_wanted ? spf_process_key(sink, pid, 0, 0) : 0;
    spf_fields fields = spf_fields_of(sample);
    spf_field field;
    while (spf_next_field(&fields, &field)) {
        uint32_t number = spf_field_number(&field);
        if (number >= SPF_COUNT(names) || !names[number][0] || spf_field_has_bytes(&field))
            continue;
        if (!is_wanted) {
            spf_sink_note_time(sink, job->ts);
            return;
        }
        bool is_memory = spf_starts_with(spf_text_of(names[number]), SPF_TEXT("mem."));
        emit(job,
             (spf_key_spec){.owner = process, .name = spf_worker_name(job->worker, names[number])},
             NULL, field.value * (is_memory ? 1024 : 1));
    }
}

void spf_decode_process_stats(const spf_job *job)
{
    spf_fields fields = spf_fields_of(job->packet->payload);
    spf_field field;
    while (spf_seek_field(&fields, SPF_BYTES_TAG(PB_PROCESS_STATS_PROCESSES), &field))
        decode_process_sample(job, spf_field_text(&field));
    if (!spf_fields_ended(&fields))
        spf_worker_report(job->worker, &spf_packet_garbled, "", job->packet);
}

#define NAME_AT(name, number) [number] = #name,

static void decode_memory(const spf_job *job, const Spf__SysStats *stats)
{
    static const char meminfo[][16] = {
        "MemUnspecified", "MemTotal",     "MemFree",        "MemAvailable", "Buffers",
        "Cached",         "SwapCached",   "Active",         "Inactive",     "Active(anon)",
        "Inactive(anon)", "Active(file)", "Inactive(file)", "Unevictable",  "Mlocked",
        "SwapTotal",      "SwapFree",     "Dirty",          "Writeback",    "AnonPages",
        "Mapped",         "Shmem",        "Slab",           "SReclaimable", "SUnreclaim",
        "KernelStack",    "PageTables",   "CommitLimit",    "Committed_AS", "VmallocTotal",
        "VmallocUsed",    "VmallocChunk", "CmaTotal",       "CmaFree",      "Gpu",
        "Zram",           "Misc",         "ION_heap",       "ION_heap_pool"};
    static const char vmstat[][40] = {PB_VMSTAT_KEY_VALUES(NAME_AT)};
    for (size_t i = 0; i < stats->n_meminfo; i++) {
        const Spf__KeyedValue *entry = stats->meminfo[i];
        if ((size_t)entry->key < SPF_COUNT(meminfo))
            emit_global(job, meminfo[entry->key], "bytes", entry->value * 1024);
        else
            emit_numbered(job, "meminfo ", entry->key, "", entry->value * 1024);
    }
    for (size_t i = 0; i < stats->n_vmstat; i++) {
        const Spf__KeyedValue *entry = stats->vmstat[i];
        if ((size_t)entry->key < SPF_COUNT(vmstat) && vmstat[entry->key][0])
            emit_global(job, vmstat[entry->key], NULL, entry->value);
        else
            emit_numbered(job, "vmstat ", entry->key, "", entry->value);
    }
}

static void decode_cpu_times(const spf_job *job, const Spf__CpuTimes *times)
{
    static const char names[][16] = {"user_ns",    "user_nice_ns", "system_mode_ns", "idle_ns",
                                     "io_wait_ns", "irq_ns",       "softirq_ns",     "steal_ns"};
    uint64_t values[] = {times->user_ns,    times->user_nice_ns, times->system_mode_ns,
                         times->idle_ns,    times->io_wait_ns,   times->irq_ns,
                         times->softirq_ns, times->steal_ns};
    for (size_t i = 0; i < SPF_COUNT(names) && times->cpu_id < SPF_MAX_CPUS; i++) {
        spf_sink_note_cpu(job->worker->sink, times->cpu_id);
        emit(job,
             (spf_key_spec){.name = spf_worker_format(job->worker, "cpu.times.%s", names[i]),
                            .cpu_plus_one = (uint16_t)(times->cpu_id + 1)},
             NULL, values[i]);
    }
}

static void decode_activity(const spf_job *job, const Spf__SysStats *stats)
{
    static const char pressures[][16] = {"psi.unknown", "psi.cpu.some", "psi.cpu.full",
                                         "psi.io.some", "psi.io.full",  "psi.mem.some",
                                         "psi.mem.full"};
    for (size_t i = 0; i < stats->n_cpu_stat; i++)
        decode_cpu_times(job, stats->cpu_stat[i]);
    for (size_t i = 0; i < stats->n_num_irq; i++)
        emit_numbered(job, "num_irq (id: ", stats->num_irq[i]->key, ")", stats->num_irq[i]->value);
    for (size_t i = 0; i < stats->n_num_softirq; i++)
        emit_numbered(job, "num_softirq (id: ", stats->num_softirq[i]->key, ")",
                      stats->num_softirq[i]->value);
    for (size_t i = 0; i < stats->n_psi; i++) {
        size_t resource = (size_t)stats->psi[i]->key;
        emit_global(job, pressures[resource < SPF_COUNT(pressures) ? resource : 0], NULL,
                    stats->psi[i]->value);
    }
    if (stats->has_num_forks)
        emit_global(job, "num_forks", NULL, stats->num_forks);
    if (stats->has_num_irq_total)
        emit_global(job, "num_irq_total", NULL, stats->num_irq_total);
    if (stats->has_num_softirq_total)
        emit_global(job, "num_softirq_total", NULL, stats->num_softirq_total);
}

void spf_decode_sys_stats(const spf_job *job)
{
    const Spf__SysStats *stats = spf_unpack_payload(job, &spf__sys_stats__descriptor);
    spf_kernel_event polled = {.sink = job->worker->sink, .ts = job->ts};
    if (!stats)
        return;
    decode_memory(job, stats);
    decode_activity(job, stats);
    for (size_t i = 0; i < stats->n_devfreq; i++)
        if (stats->devfreq[i]->key)
            spf_kernel_labelled_counter(&polled, SPF_ROLE_CLOCK_RATE,
                                        spf_text_of(stats->devfreq[i]->key),
                                        (int64_t)stats->devfreq[i]->value);
    for (unsigned cpu = 0; cpu < SPF_MIN(stats->n_cpufreq_khz, SPF_MAX_CPUS); cpu++)
        spf_kernel_cpu_counter(&polled, SPF_ROLE_CPU_FREQUENCY, cpu, stats->cpufreq_khz[cpu]);
    for (size_t i = 0; i < stats->n_thermal_zone; i++)
        emit_global(job, stats->thermal_zone[i]->type, "C", stats->thermal_zone[i]->temp);
    for (size_t i = 0; i < stats->n_gpufreq_mhz; i++)
        spf_emit_integer(polled.sink, job->ts, spf_gpu_frequency_key(job->worker, 0),
                         (int64_t)stats->gpufreq_mhz[i]);
}

static spf_key battery_key(const spf_job *job, const Spf__BatteryCounters *battery,
                           const char *what)
{
    const char *own = battery->name ? battery->name : "";
    return spf_counter_key(
        job->worker->sink, 0,
        spf_worker_format(job->worker, "batt.%s%s%s", own, *own ? "." : "", what));
}

void spf_decode_battery(const spf_job *job)
{
    const Spf__BatteryCounters *battery =
        spf_unpack_payload(job, &spf__battery_counters__descriptor);
    spf_sink *sink = job->worker->sink;
    int64_t product;
    if (!battery)
        return;
    if (battery->has_charge_counter_uah)
        spf_emit_integer(sink, job->ts, battery_key(job, battery, "charge_uah"),
                         battery->charge_counter_uah);
    else if (battery->has_energy_counter_uwh && battery->voltage_uv > 0 &&
             !__builtin_mul_overflow(battery->energy_counter_uwh, 1000000, &product))
        spf_emit_integer(sink, job->ts, battery_key(job, battery, "charge_uah"),
                         product / battery->voltage_uv);
    if (battery->has_capacity_percent)
        spf_emit_real(sink, job->ts, battery_key(job, battery, "capacity_pct"),
                      battery->capacity_percent);
    if (battery->has_current_ua)
        spf_emit_integer(sink, job->ts, battery_key(job, battery, "current_ua"),
                         battery->current_ua);
    if (battery->has_current_avg_ua)
        spf_emit_integer(sink, job->ts, battery_key(job, battery, "current.avg_ua"),
                         battery->current_avg_ua);
    if (battery->has_voltage_uv)
        spf_emit_integer(sink, job->ts, battery_key(job, battery, "voltage_uv"),
                         battery->voltage_uv);
    if (battery->has_current_ua && battery->has_voltage_uv &&
        !__builtin_mul_overflow(battery->current_ua, battery->voltage_uv, &product))
        spf_emit_integer(sink, job->ts, battery_key(job, battery, "power_mw"),
                         llabs(product / 1000000000));
}

/* Which descriptor a counter's id belongs to: a sequence's interned one, or 0 for the trace's. */
static uint64_t gpu_scope(const spf_scan *scan, uint64_t iid)
{
    return iid ? (uint64_t)scan->job.packet->sequence << 32 | (uint32_t)iid : 0;
}

/* Returns its index plus one, or 0 on failure. */
static uint64_t add_gpu_counter(spf_scan *scan, uint64_t scope, uint32_t id, spf_key_spec spec,
                                bool looks_forwards)
{
    spf_machine *machine = scan->machine;
    spf_gpu_counter counter = {counter_key(scan->job.worker, spec, NULL), looks_forwards, false, 0};
    uint64_t known = spf_map_get(&machine->gpu_counters_by_key, counter.key, 0);
    bool is_stored = known || (SPF_PUSH(machine->gpu_counters, counter) &&
                               spf_map_set(&machine->gpu_counters_by_key, counter.key, 0,
                                           known = machine->gpu_counters.count));
    is_stored = is_stored && spf_map_set(&machine->gpu_counters_by_id, scope, id, known);
    return spf_worker_check(scan->job.worker, is_stored) ? known : 0;
}

static void describe_gpu_counters(spf_scan *scan, const Spf__GpuCounterDescriptor *descriptor,
                                  uint64_t scope, int32_t gpu)
{
    for (size_t i = 0; descriptor && i < descriptor->n_specs; i++) {
        const Spf__GpuCounterSpec *spec = descriptor->specs[i];
        add_gpu_counter(
            scan, scope, spec->counter_id,
            (spf_key_spec){.name = spf_worker_name(scan->job.worker, spec->name), .id = gpu},
            (int)spec->value_direction == PB_LOOKS_FORWARDS);
    }
}

void spf_scan_gpu_descriptor(spf_scan *scan, spf_text interned)
{
    const Spf__InternedGpuCounterDescriptor *entry =
        spf_worker_unpack(scan->job.worker, &spf__interned_gpu_counter_descriptor__descriptor,
                          interned, scan->job.packet);
    if (entry)
        describe_gpu_counters(scan, entry->counter_descriptor, gpu_scope(scan, entry->iid),
                              entry->gpu_id);
}

/* Most samples tell of the time since the one before, so they are placed there. */
static void add_gpu_sample(spf_scan *scan, spf_gpu_counter *counter, const Spf__GpuCounter *sample)
{
    spf_sink *sink = scan->job.worker->sink;
    int64_t ts = counter->looks_forwards ? scan->job.ts : counter->last_ts;
    if (counter->looks_forwards || counter->has_sample) {
        if (sample->has_int_value)
            spf_emit_integer(sink, ts, counter->key, sample->int_value);
        else
            spf_emit_real(sink, ts, counter->key, sample->double_value);
    }
    counter->has_sample = true;
    counter->last_ts = scan->job.ts;
}

void spf_scan_gpu_counters(spf_scan *scan)
{
    spf_machine *machine = scan->machine;
    const Spf__GpuCounterEvent *event =
        spf_unpack_payload(&scan->job, &spf__gpu_counter_event__descriptor);
    if (!event)
        return;
    uint64_t scope = gpu_scope(scan, event->counter_descriptor_iid);
    describe_gpu_counters(scan, event->counter_descriptor, 0, event->gpu_id);
    for (size_t i = 0; i < event->n_counters; i++) {
        uint32_t id = event->counters[i]->counter_id;
        uint64_t known = spf_map_get(&machine->gpu_counters_by_id, scope, id);
        if (!known) {
            spf_name name = spf_worker_format(scan->job.worker, "gpu_counter(%u)", id);
            spf_worker_report(scan->job.worker, &counter_not_described, "", scan->job.packet);
            known = add_gpu_counter(scan, scope, id, (spf_key_spec){.name = name}, false);
        }
        if (known && (event->counters[i]->has_int_value || event->counters[i]->has_double_value))
            add_gpu_sample(scan, &machine->gpu_counters.items[known - 1], event->counters[i]);
    }
}

void spf_finish_gpu_counters(spf_machine *machine, spf_sink *sink)
{
    for (size_t i = 0; i < machine->gpu_counters.count; i++) {
        const spf_gpu_counter *counter = &machine->gpu_counters.items[i];
        if (counter->has_sample && !counter->looks_forwards)
            spf_emit_integer(sink, counter->last_ts, counter->key, 0);
    }
}
