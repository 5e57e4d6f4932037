/* Which process or thread an id means at this moment, and what it is called. */
#include "model/resolve/resolver.h"

enum {
    MAX_ALIAS_HOPS = 8
};

const spf_key_spec *spf_meaning_of(const spf_resolver *resolver, spf_key key)
{
    for (int hops = 0; key && hops < MAX_ALIAS_HOPS; hops++) {
        const spf_key_spec *spec = spf_key_spec_of(resolver->ingest, key);
        if (spec->type != SPF_KEY_ALIAS ||
            !(key = (spf_key)spf_map_get(&resolver->ingest->aliases, key, 0)))
            return spec;
    }
    return NULL;
}

static uint16_t machine_of(const spf_resolver *resolver, const spf_key_spec *spec)
{
    return spf_source_at(resolver, spec->source)->machine;
}

static void retire_thread(spf_resolver *resolver, uint64_t thread)
{
    resolver->generations.items[SPF_THREAD_GUARD(thread)]++;
}

static void free_pid(spf_resolver *resolver, uint16_t machine, int64_t pid)
{
    uint64_t process = spf_map_remove(&resolver->processes_by_pid, machine, (uint64_t)pid);
    resolver->generations.items[SPF_PROCESS_GUARD(process)]++;
}

static uint32_t add_process(spf_resolver *resolver, uint16_t machine, int64_t pid)
{
    spf_trace *trace = resolver->trace;
    uint32_t process = (uint32_t)trace->processes.count;
    bool is_added = SPF_EXTEND(resolver->generations, SPF_PROCESS_GUARD((size_t)process) + 1) &&
                    SPF_EXTEND(resolver->processes, (size_t)process + 1) &&
                    SPF_PUSH(trace->processes, (spf_process){.pid = pid, .machine = machine}) &&
                    spf_map_set(&resolver->processes_by_pid, machine, (uint64_t)pid, process);
    return spf_check_memory(resolver, is_added) ? process : 0;
}

static uint32_t process_with_pid(spf_resolver *resolver, uint16_t machine, int64_t pid)
{
    if (pid == SPF_NO_ID)
        return 0;
    uint32_t process = (uint32_t)spf_map_get(&resolver->processes_by_pid, machine, (uint64_t)pid);
    return process ? process : add_process(resolver, machine, pid);
}

static uint64_t holder_scope(const spf_key_spec *spec)
{
    return (uint64_t)spec->source << 40 | (uint64_t)spec->type << 32 | spec->role;
}

/* The process or thread that a key with a holder's number has meant before, if any. */
static uint32_t pinned(const spf_resolver *resolver, const spf_key_spec *spec, int64_t id)
{
    return spec->role ? (uint32_t)spf_map_get(&resolver->holders, holder_scope(spec), (uint64_t)id)
                      : 0;
}

static void pin(spf_resolver *resolver, const spf_key_spec *spec, int64_t id, uint32_t index)
{
    if (spec->role && index)
        spf_check_memory(resolver,
                         spf_map_set(&resolver->holders, holder_scope(spec), (uint64_t)id, index));
}

uint32_t spf_process_for(spf_resolver *resolver, const spf_key_spec *spec)
{
    uint16_t machine = machine_of(resolver, spec);
    uint32_t index = pinned(resolver, spec, spec->pid);
    if (!index) {
        if (spec->role > 1)
            free_pid(resolver, machine, spec->pid);
        index = process_with_pid(resolver, machine, spec->pid);
        pin(resolver, spec, spec->pid, index);
    }
    if (!index)
        return 0;
    spf_process *process = &resolver->trace->processes.items[index];
    if (spec->name && spec->rank >= process->name_rank) {
        process->name = spec->name;
        process->name_rank = (uint8_t)spec->rank;
    }
    process->uuid = process->uuid ? process->uuid : (uint64_t)spec->id;
    process->labels = spec->extra ? spec->extra : process->labels;
    process->order = spec->order ? spec->order : process->order;
    return index;
}

static uint32_t add_thread(spf_resolver *resolver, uint16_t machine, int64_t tid)
{
    spf_trace *trace = resolver->trace;
    uint32_t thread = (uint32_t)trace->threads.count;
    bool is_added = SPF_EXTEND(resolver->generations, SPF_THREAD_GUARD((size_t)thread) + 1) &&
                    SPF_EXTEND(resolver->threads, (size_t)thread + 1) &&
                    SPF_PUSH(trace->threads, (spf_thread){.tid = tid, .machine = machine});
    return spf_check_memory(resolver, is_added) ? thread : 0;
}

static uint32_t holder_of(const spf_resolver *resolver, uint16_t machine, int64_t tid)
{
    return (uint32_t)spf_map_get(&resolver->threads_by_tid, machine, (uint64_t)tid);
}

static void list_in_process(spf_resolver *resolver, uint32_t index)
{
    const spf_thread *thread = &resolver->trace->threads.items[index];
    resolver->threads.items[index].is_implied = false;
    spf_check_memory(resolver, spf_map_set(&resolver->threads_by_process, thread->process,
                                           (uint64_t)thread->tid, index));
}

static bool is_implied_in(const spf_resolver *resolver, uint32_t holder, uint32_t process)
{
    return resolver->threads.items[holder].is_implied &&
           resolver->trace->threads.items[holder].process == process;
}

/* Returns the thread that had the tid in that process, or 0. */
static uint32_t leave_process(spf_resolver *resolver, uint32_t holder, uint32_t process,
                              int64_t tid)
{
    if (!is_implied_in(resolver, holder, process))
        return (uint32_t)spf_map_remove(&resolver->threads_by_process, process, (uint64_t)tid);
    resolver->threads.items[holder].is_implied = false;
    return holder;
}

static void give_tid(spf_resolver *resolver, uint32_t index)
{
    const spf_thread *thread = &resolver->trace->threads.items[index];
    uint32_t holder = holder_of(resolver, thread->machine, thread->tid);
    if (!index || holder == index)
        return;
    if (holder)
        retire_thread(resolver, holder);
    if (resolver->threads.items[holder].is_implied)
        list_in_process(resolver, holder);
    spf_check_memory(resolver, spf_map_set(&resolver->threads_by_tid, thread->machine,
                                           (uint64_t)thread->tid, index));
}

static void join_process(spf_resolver *resolver, uint32_t index, uint32_t process,
                         bool will_hold_tid)
{
    if (!index || !process)
        return;
    resolver->trace->threads.items[index].process = process;
    if (will_hold_tid)
        resolver->threads.items[index].is_implied = true;
    else
        list_in_process(resolver, index);
}

/* The kernel has one idle task for each CPU; they are one thread here, in no process. */
static uint32_t idle_thread(spf_resolver *resolver, uint16_t machine)
{
    uint32_t index = (uint32_t)spf_map_get(&resolver->threads_by_process, 0, machine);
    if (index || !(index = add_thread(resolver, machine, 0)))
        return index;
    spf_thread *idle = &resolver->trace->threads.items[index];
    idle->is_idle = true;
    spf_name_thread(idle, spf_intern(&resolver->trace->names, SPF_TEXT("swapper")), UINT8_MAX);
    spf_check_memory(resolver, spf_map_set(&resolver->threads_by_process, 0, machine, index));
    return index;
}

static uint32_t find_thread(spf_resolver *resolver, uint16_t machine, int64_t pid, int64_t tid,
                            bool is_kernel_tid)
{
    if (is_kernel_tid && tid == 0)
        return idle_thread(resolver, machine);
    uint32_t holder = holder_of(resolver, machine, tid);
    uint32_t process = process_with_pid(resolver, machine, pid);
    uint32_t thread =
        process && !is_implied_in(resolver, holder, process)
            ? (uint32_t)spf_map_get(&resolver->threads_by_process, process, (uint64_t)tid)
            : holder;
    bool takes_tid = !holder || is_kernel_tid;
    if (!thread) {
        bool can_adopt = holder && !resolver->trace->threads.items[holder].process;
        thread = can_adopt ? holder : add_thread(resolver, machine, tid);
        join_process(resolver, thread, process, can_adopt || takes_tid);
    }
    if (takes_tid)
        give_tid(resolver, thread);
    return thread;
}

static uint32_t thread_for(spf_resolver *resolver, const spf_key_spec *spec)
{
    uint16_t machine = machine_of(resolver, spec);
    /* Sandboxes repeat tids, so a pin is for the pid too. */
    int64_t ids = (int64_t)((uint64_t)spec->pid << 32 ^ (uint64_t)spec->id);
    uint32_t index = pinned(resolver, spec, ids);
    if (!index) {
        uint32_t process = spec->role > 1 ? process_with_pid(resolver, machine, spec->pid) : 0;
        if (process)
            retire_thread(resolver, leave_process(resolver, holder_of(resolver, machine, spec->id),
                                                  process, spec->id));
        index =
            find_thread(resolver, machine, spec->pid, spec->id, spec->flags & SPF_KEY_KERNEL_TID);
        pin(resolver, spec, ids, index);
    }
    if (!index)
        return 0;
    spf_thread *thread = &resolver->trace->threads.items[index];
    spf_name_thread(thread, spec->name, (uint8_t)spec->rank);
    thread->order = spec->order ? spec->order : thread->order;
    return index;
}

static void mark_active(spf_resolver *resolver, uint32_t thread)
{
    resolver->threads.items[thread].is_active = true;
    resolver->processes.items[resolver->trace->threads.items[thread].process].is_active = true;
}

uint32_t spf_bind_thread(spf_resolver *resolver, spf_key key)
{
    const spf_key_spec *spec = spf_meaning_of(resolver, key);
    spf_binding *binding = &resolver->bindings[key];
    uint32_t thread = spec && spec->type == SPF_KEY_THREAD ? thread_for(resolver, spec) : 0;
    if (thread) {
        binding->name = spec->name;
        binding->rank = (uint8_t)spec->rank;
        binding->has_pid = spec->pid != SPF_NO_ID;
        mark_active(resolver, thread);
    }
    binding->thread = spf_guarded(resolver, thread, SPF_THREAD_GUARD(thread));
    return thread;
}

/* Inlined by force, since a compiler may drop the call of a function that only prefetches. */
static inline __attribute__((always_inline)) void prefetch_id(const spf_map *map, uint16_t machine,
                                                              int64_t id)
{
    if (!map->count)
        return;
    size_t home = spf_map_home(map, machine, (uint64_t)id);
    __builtin_prefetch(&map->entries[home]);
    __builtin_prefetch(&map->entries[(home + 2) & (map->capacity - 1)].value);
}

void spf_prefetch_thread(const spf_resolver *resolver, const spf_record *record)
{
    if (!record->subject || resolver->bindings[record->subject].thread.generation)
        return;
    const spf_key_spec *spec = spf_key_spec_of(resolver->ingest, record->subject);
    if (spec->type != SPF_KEY_THREAD)
        return;
    uint16_t machine = machine_of(resolver, spec);
    prefetch_id(&resolver->threads_by_tid, machine, spec->id);
    prefetch_id(&resolver->processes_by_pid, machine,
                spec->pid == SPF_NO_ID ? record->value : spec->pid);
}

uint32_t spf_thread_with_pid(spf_resolver *resolver, const spf_record *record)
{
    uint32_t index = spf_thread_of(resolver, record->subject);
    const spf_trace *trace = resolver->trace;
    const spf_thread *thread = &trace->threads.items[index];
    if (record->value <= 0 || trace->processes.items[thread->process].pid == record->value ||
        !index || thread->is_idle || resolver->bindings[record->subject].has_pid)
        return index;
    /* Another pid means that the tid was used again, unless the thread is amid a span. */
    if (thread->process && resolver->tracks.items[thread->track].open.count)
        return index;
    spf_thread before = *thread;
    index = find_thread(resolver, before.machine, record->value, before.tid, true);
    if (index && !trace->threads.items[index].name)
        spf_name_thread(&trace->threads.items[index], before.name, SPF_RANK_LISTING);
    mark_active(resolver, index);
    return index;
}

void spf_resolve_mention(spf_resolver *resolver, const spf_record *record)
{
    const spf_key_spec *spec = spf_meaning_of(resolver, record->subject);
    if (!spec)
        return;
    if (spec->type == SPF_KEY_PROCESS)
        spf_process_for(resolver, spec);
    else if (spec->type != SPF_KEY_THREAD)
        spf_track_of(resolver, record->subject, record->source);
    else if (record->ts == SPF_TIMELESS)
        thread_for(resolver, spec);
    else
        spf_thread_with_pid(resolver, record);
}

static void free_tid(spf_resolver *resolver, uint16_t machine, int64_t tid)
{
    const spf_trace *trace = resolver->trace;
    uint32_t index = (uint32_t)spf_map_remove(&resolver->threads_by_tid, machine, (uint64_t)tid);
    uint32_t process = trace->threads.items[index].process;
    if (process)
        leave_process(resolver, index, process, tid);
    if (process && trace->processes.items[process].pid == tid)
        free_pid(resolver, machine, tid);
    retire_thread(resolver, index);
}

uint32_t spf_resolve_new_task(spf_resolver *resolver, const spf_record *record)
{
    const spf_key_spec *spec = spf_meaning_of(resolver, record->other);
    if (!spec || spec->id == 0)
        return 0;
    uint16_t machine = machine_of(resolver, spec);
    uint64_t tid = (uint64_t)spec->id;
    /* A listing made after the recording names this very task, so only what has run is old. */
    if (resolver->threads.items[holder_of(resolver, machine, spec->id)].is_active)
        free_tid(resolver, machine, spec->id);
    uint64_t namesake = spf_map_get(&resolver->processes_by_pid, machine, tid);
    if (namesake && resolver->processes.items[namesake].is_active)
        free_pid(resolver, machine, spec->id);
    uint32_t parent = spf_thread_of(resolver, record->subject);
    const spf_trace *trace = resolver->trace;
    bool is_thread = record->value != 0;
    int64_t pid =
        is_thread ? trace->processes.items[trace->threads.items[parent].process].pid : spec->id;
    find_thread(resolver, machine, pid, spec->id, true);
    return spf_thread_of(resolver, record->other);
}

void spf_resolve_task_freed(spf_resolver *resolver, const spf_record *record)
{
    const spf_key_spec *spec = spf_meaning_of(resolver, record->other);
    if (spec)
        free_tid(resolver, machine_of(resolver, spec), spec->id);
}

/* To the kernel, a process is called what its main thread is called. */
void spf_finish_tasks(spf_resolver *resolver)
{
    spf_trace *trace = resolver->trace;
    for (size_t i = 1; i < trace->threads.count; i++) {
        spf_thread *thread = &trace->threads.items[i];
        if (!thread->process && !thread->is_idle &&
            holder_of(resolver, thread->machine, thread->tid) == i)
            thread->process = (uint32_t)spf_map_get(&resolver->processes_by_pid, thread->machine,
                                                    (uint64_t)thread->tid);
        spf_process *process = &trace->processes.items[thread->process];
        if (spf_is_main_thread(trace, thread) && !process->name &&
            thread->name_rank <= SPF_RANK_KERNEL) {
            process->name = thread->name;
            process->name_rank = thread->name_rank;
        }
    }
}
