#include "model/machines.h"

#include "base/map.h"
#include "model/ingest.h"

/* Above any Linux pid, and round, so that 20001234 still reads as pid 1234 of machine 2. */
#define ID_STRIDE ((uint64_t)10000000)

typedef struct machine {
    unsigned number_plus_one;
    unsigned cpu_count;
    unsigned first_cpu;
} machine;

spf_status spf_number_machines(spf_trace *trace, bool one_machine, spf_error *error)
{
    spf_source **sources = trace->sources.items;
    size_t count = trace->sources.count;
    machine *by_root = calloc(count + 1, sizeof *by_root);
    if (!by_root)
        return spf_fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        machine *own = &by_root[one_machine ? 0 : spf_machine_root(sources[i])->index];
        own->cpu_count = SPF_MAX(own->cpu_count, sources[i]->cpu_count);
    }
    unsigned machine_count = 0;
    for (size_t i = 0; i < count; i++) {
        machine *own = &by_root[one_machine ? 0 : spf_machine_root(sources[i])->index];
        if (!own->number_plus_one) {
            own->number_plus_one = ++machine_count;
            own->first_cpu = trace->cpu_count;
            trace->cpu_count += own->cpu_count;
        }
        sources[i]->machine = (uint16_t)(own->number_plus_one - 1);
        sources[i]->first_cpu = (uint16_t)own->first_cpu;
    }
    free(by_root);
    if (trace->cpu_count > SPF_MAX_CPUS)
        return SPF_FAIL(error, SPF_ERR_LIMIT, "the captures have more than %d CPUs in all",
                        SPF_MAX_CPUS);
    return SPF_OK;
}

/* A map cannot hold 0, so `true_ids` has each id's distance from the unknown one. */
static void restore(const spf_map *true_ids, int64_t *id, uint16_t machine_number)
{
    uint64_t distance = spf_map_get(true_ids, (uint64_t)*id, machine_number);
    if (distance)
        *id = (int64_t)(distance + (uint64_t)SPF_NO_ID);
}

void spf_restore_true_ids(spf_trace *trace)
{
    spf_map true_ids = {0};
    for (size_t i = 0; i < trace->sources.count; i++) {
        const spf_source *source = trace->sources.items[i];
        for (size_t k = 0; k < source->true_ids.count; k++) {
            spf_keyed pair = source->true_ids.items[k];
            uint64_t distance = pair.value - (uint64_t)SPF_NO_ID;
            if (distance && !spf_map_set(&true_ids, (uint64_t)pair.key, source->machine, distance))
                spf_store_fail_memory(trace->store);
        }
    }
    for (size_t i = 1; i < trace->processes.count; i++)
        restore(&true_ids, &trace->processes.items[i].pid, trace->processes.items[i].machine);
    for (size_t i = 1; i < trace->threads.count; i++)
        restore(&true_ids, &trace->threads.items[i].tid, trace->threads.items[i].machine);
    spf_map_free(&true_ids);
}

/* Pids and tids are claimed together, so that a main thread keeps its process's number. */
static bool claim(spf_map *owners, int64_t id, uint16_t machine_number)
{
    uint64_t owner = spf_map_get(owners, (uint64_t)id, 0);
    return (owner && owner <= machine_number + 1U) ||
           spf_map_set(owners, (uint64_t)id, 0, machine_number + 1U);
}

static bool renumber(spf_map *owners, int64_t *id, uint16_t machine_number)
{
    if (*id == SPF_NO_ID || spf_map_get(owners, (uint64_t)*id, 0) == machine_number + 1U)
        return true;
    /* The map's second key is 0 for a claim, and the machine for what it renumbered. */
    uint64_t original = (uint64_t)*id;
    uint64_t fresh = spf_map_get(owners, original, machine_number);
    if (fresh) {
        *id = (int64_t)fresh;
        return true;
    }
    fresh = original + machine_number * ID_STRIDE;
    while (fresh == 0 || spf_map_get(owners, fresh, 0))
        fresh += ID_STRIDE;
    *id = (int64_t)fresh;
    return claim(owners, *id, machine_number) &&
           spf_map_set(owners, original, machine_number, fresh);
}

static bool renumber_collisions(spf_trace *trace)
{
    spf_process *processes = trace->processes.items;
    spf_thread *threads = trace->threads.items;
    spf_map owners = {0};
    bool ok = true;
    for (size_t i = 1; ok && i < trace->processes.count; i++)
        ok = claim(&owners, processes[i].pid, processes[i].machine);
    for (size_t i = 1; ok && i < trace->threads.count; i++)
        ok = threads[i].is_idle || claim(&owners, threads[i].tid, threads[i].machine);
    for (size_t i = 1; ok && i < trace->processes.count; i++)
        ok = renumber(&owners, &processes[i].pid, processes[i].machine);
    for (size_t i = 1; ok && i < trace->threads.count; i++)
        ok = threads[i].is_idle || renumber(&owners, &threads[i].tid, threads[i].machine);
    spf_map_free(&owners);
    return ok;
}

static bool label_processes(spf_trace *trace)
{
    const char **names = calloc(trace->sources.count, sizeof *names);
    if (!names)
        return false;
    for (size_t i = trace->sources.count; i-- > 0;)
        names[trace->sources.items[i]->machine] = basename(trace->sources.items[i]->name);
    spf_buffer label = {0};
    for (size_t i = 1; i < trace->processes.count; i++) {
        spf_process *process = &trace->processes.items[i];
        label.length = 0;
        spf_buffer_printf(&label, "%s%s%s", spf_trace_string(trace, process->labels)->data,
                          process->labels ? ", " : "", names[process->machine]);
        process->labels = spf_intern(&trace->names, spf_buffer_text(&label));
    }
    bool ok = !label.failed;
    spf_buffer_free(&label);
    free(names);
    return ok;
}

void spf_separate_machines(spf_trace *trace)
{
    bool has_several = false;
    for (size_t i = 0; i < trace->sources.count; i++)
        has_several |= trace->sources.items[i]->machine > 0;
    if (has_several && !(renumber_collisions(trace) && label_processes(trace)))
        spf_store_fail_memory(trace->store);
}
