/*
 * A process in a container knows itself by other ids than the kernel's. The service stamps its
 * packets with its true pid, and the process tree lists both forms of each id.
 */
#include "readers/perfetto/scan.h"

/* The last in the list is that of the innermost namespace, which the task itself sees. */
static void note_local_id(spf_scan *scan, spf_text task, uint32_t list, uint64_t pid, uint64_t tid)
{
    spf_numbers ids = spf_numbers_of(task, SPF_VARINT_TAG(list));
    uint64_t local = 0;
    for (uint64_t id; spf_next_number(&ids, &id);)
        local = id;
    if (local && pid && tid)
        spf_worker_check(scan->job.worker,
                         spf_map_set(&scan->machine->tracks.true_ids, pid, local, tid));
}

void spf_scan_namespaces(spf_scan *scan)
{
    spf_fields fields = spf_fields_of(scan->job.packet->payload);
    spf_field field;
    while (spf_next_field(&fields, &field)) {
        spf_text task = spf_field_text(&field);
        if (field.tag == SPF_BYTES_TAG(PB_PROCESS_TREE_PROCESSES)) {
            uint64_t pid = spf_find_number(task, PB_TREE_PROCESS_PID);
            note_local_id(scan, task, PB_TREE_PROCESS_NSPID, pid, pid);
        } else if (field.tag == SPF_BYTES_TAG(PB_PROCESS_TREE_THREADS)) {
            note_local_id(scan, task, PB_TREE_THREAD_NSTID,
                          spf_find_number(task, PB_TREE_THREAD_TGID),
                          spf_find_number(task, PB_TREE_THREAD_TID));
        }
    }
}

void spf_leave_namespace(const spf_tracks *tracks, spf_worker *worker, spf_track_owner *owner)
{
    uint64_t writer = owner->writer_pid;
    if (!writer)
        return;
    if (spf_map_get(&tracks->true_ids, writer, (uint64_t)owner->local_pid) == writer) {
        owner->spec.pid = (int64_t)writer;
        /* Containers share local ids, which is no sign that an id is in use again. */
        owner->spec.role = 0;
        owner->process = spf_process_key(worker->sink, owner->spec.pid, 0, 0);
    }
    uint64_t tid = spf_map_get(&tracks->true_ids, writer, (uint64_t)owner->local_tid);
    if (tid && owner->spec.type == SPF_KEY_THREAD) {
        owner->spec.id = (int64_t)tid;
        owner->is_system_tid = true;
    }
}
