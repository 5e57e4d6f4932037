#include "model/owners.h"

#include "base/stored_sort.h"

static size_t count_in(const spf_trace *trace, spf_owner_kind kind)
{
    if (kind == SPF_TRACKS)
        return trace->tracks.count;
    return kind == SPF_THREADS ? trace->threads.count : trace->processes.count;
}

bool spf_owners_start(spf_owners *owners, const spf_trace *whole)
{
    spf_store *store = whole->store;
    *owners = (spf_owners){.whole = whole,
                           .main_threads = SPF_ALLOCATE(uint32_t, store, whole->processes.count)};
    bool is_good = owners->main_threads != NULL;
    for (spf_owner_kind kind = 0; kind < SPF_OWNER_KINDS; kind++) {
        owners->sets[kind] = (spf_owner_set){
            .places = SPF_ALLOCATE(uint32_t, store, count_in(whole, kind)), .members.store = store};
        is_good &= owners->sets[kind].places != NULL;
    }
    for (uint32_t i = 1; is_good && i < whole->threads.count; i++) {
        const spf_thread *thread = SPF_AT(whole->threads, i);
        if (spf_is_main_thread(whole, thread))
            owners->main_threads[thread->process] = i;
    }
    return is_good;
}

void spf_owners_free(spf_owners *owners)
{
    if (!owners->whole)
        return;
    for (spf_owner_kind kind = 0; kind < SPF_OWNER_KINDS; kind++) {
        spf_store_free(owners->whole->store, owners->sets[kind].places);
        SPF_FREE(owners->sets[kind].members);
    }
    spf_store_free(owners->whole->store, owners->main_threads);
}

static inline uint32_t add(spf_owner_set *set, uint32_t index)
{
    if (!index || set->places[index] || (set->is_allowed && !set->is_allowed[index]))
        return index;
    if (SPF_PUSH(set->members, (spf_keyed){.key = index}))
        set->places[index] = 1;
    else
        spf_store_fail_memory(set->members.store);
    return index;
}

static inline uint32_t to_part(spf_owner_set *set, uint32_t index)
{
    return set->places[index];
}

static inline uint32_t to_whole(spf_owner_set *set, uint32_t index)
{
    return index ? (uint32_t)set->members.items[index - 1].key : 0;
}

typedef uint32_t renumbering(spf_owner_set *set, uint32_t index);

/* A row that stays as it is is not written to, as it may lie in the temporary file. */
#define VISIT(type, table, field, kind)                          \
    for (size_t i = 0; i < part->table.count; i++) {             \
        __typeof__(type) *row = SPF_ROW(type, &part->table, i);  \
        uint32_t index = visit(&owners->sets[kind], row->field); \
        if (index != row->field)                                 \
            row->field = index & INT32_MAX;                      \
    }

static inline __attribute__((always_inline)) void
visit_rows(spf_owners *owners, const spf_trace *part, renumbering *visit)
{
    VISIT(spf_span, spans, track, SPF_TRACKS)
    VISIT(spf_stray_end, stray_ends, track, SPF_TRACKS)
    VISIT(spf_stray_end, stray_ends, thread, SPF_THREADS)
    VISIT(spf_counter, counters, track, SPF_TRACKS)
    VISIT(spf_sched, sched, thread, SPF_THREADS)
    VISIT(spf_sched, sched, prev_thread, SPF_THREADS)
    VISIT(spf_wakeup, wakeups, thread, SPF_THREADS)
    VISIT(spf_wakeup, wakeups, waker, SPF_THREADS)
    VISIT(spf_state, states, thread, SPF_THREADS)
    VISIT(spf_state, states, waker, SPF_THREADS)
    VISIT(spf_event, events, thread, SPF_THREADS)
}

void spf_owners_add_all(spf_owners *owners, spf_owner_kind kind)
{
    for (uint32_t i = 1; i < count_in(owners->whole, kind); i++) {
        spf_store_touch(owners->whole->store);
        add(&owners->sets[kind], i);
    }
}

void spf_owners_add_used(spf_owners *owners, const spf_trace *part)
{
    const spf_trace *whole = owners->whole;
    spf_owner_set *processes = &owners->sets[SPF_PROCESSES];
    spf_owner_set *threads = &owners->sets[SPF_THREADS];
    spf_owner_set *tracks = &owners->sets[SPF_TRACKS];
    visit_rows(owners, part, add);
    for (size_t i = 0; i < tracks->members.count; i++) {
        const spf_track *track = &whole->tracks.items[SPF_AT(tracks->members, i)->key];
        add(tracks, track->parent);
        add(tracks, track->first_lane);
        add(threads, track->thread);
        add(processes, track->process);
    }
    for (size_t i = 0; i < threads->members.count; i++)
        add(processes, whole->threads.items[SPF_AT(threads->members, i)->key].process);
    for (size_t i = 0; i < processes->members.count; i++)
        add(threads, owners->main_threads[SPF_AT(processes->members, i)->key]);
}

/* Members keep their order, so a parent still comes before its children. */
static bool place_members(spf_owner_set *set)
{
    if (!spf_sort_stored(set->members.store, set->members.items, set->members.count, SPF_BY_KEY))
        return false;
    for (uint32_t i = 0; i < set->members.count; i++)
        set->places[SPF_AT(set->members, i)->key] = i + 1;
    return true;
}

/* No member moves to a higher index, so the two arrays may be one. */
#define GATHER(array, set)                                                      \
    for (uint32_t i = 0; i <= (set)->members.count; i++)                        \
        *SPF_AT(part->array, i) = owners->whole->array.items[to_whole(set, i)]; \
    part->array.count = (set)->members.count + 1

void spf_owners_install(spf_owners *owners, spf_trace *part)
{
    spf_owner_set *processes = &owners->sets[SPF_PROCESSES];
    spf_owner_set *threads = &owners->sets[SPF_THREADS];
    spf_owner_set *tracks = &owners->sets[SPF_TRACKS];
    if (!place_members(processes) || !place_members(threads) || !place_members(tracks) ||
        !SPF_RESERVE(part->processes, processes->members.count + 1) ||
        !SPF_RESERVE(part->threads, threads->members.count + 1) ||
        !SPF_RESERVE(part->tracks, tracks->members.count + 1)) {
        spf_store_fail_memory(part->store);
        return;
    }
    GATHER(processes, processes);
    GATHER(threads, threads);
    GATHER(tracks, tracks);
    for (size_t i = 1; i < part->threads.count; i++) {
        spf_thread *thread = SPF_AT(part->threads, i);
        thread->process = processes->places[thread->process];
        thread->track = tracks->places[thread->track];
    }
    for (size_t i = 1; i < part->tracks.count; i++) {
        spf_track *track = SPF_AT(part->tracks, i);
        track->process = processes->places[track->process];
        track->thread = threads->places[track->thread];
        track->parent = tracks->places[track->parent];
        track->first_lane = tracks->places[track->first_lane];
    }
    visit_rows(owners, part, to_part);
}

void spf_owners_uninstall(spf_owners *owners, spf_trace *part)
{
    visit_rows(owners, part, to_whole);
    for (spf_owner_set *set = owners->sets; set < owners->sets + SPF_OWNER_KINDS; set++) {
        for (size_t i = 0; i < set->members.count; i++)
            set->places[SPF_AT(set->members, i)->key] = 0;
        set->members.count = 0;
    }
}
