/* Which track a key means. */
#include "model/resolve/resolver.h"

enum {
    MAX_TRACK_DEPTH = 100
};

static const spf_diagnostic_kind track_too_deep = {
    "track_too_deep", SPF_WARNING,
    "A track is nested more than 100 deep, or is its own ancestor. It stands at the top, in no "
    "process."};

/* At most one of the first three is set. */
typedef struct owner {
    uint32_t process;
    uint32_t thread;
    uint32_t track;
    uint16_t machine;
    bool is_of_process;
} owner;

static uint32_t add_track(spf_resolver *resolver, spf_track track)
{
    bool has_room = SPF_EXTEND(resolver->tracks, resolver->trace->tracks.count + 1);
    return spf_check_memory(resolver, has_room) ? spf_trace_add_track(resolver->trace, track) : 0;
}

uint32_t spf_add_thread_track(spf_resolver *resolver, uint32_t thread)
{
    spf_track track = {.kind = SPF_TRACK_THREAD, .thread = thread, .cpu = SPF_NO_CPU};
    return resolver->trace->threads.items[thread].track = add_track(resolver, track);
}

uint32_t spf_add_lane(spf_resolver *resolver, uint32_t track)
{
    return add_track(resolver, resolver->trace->tracks.items[track]);
}

void spf_push_lane(spf_resolver *resolver, uint32_t *number, spf_keyed lane)
{
    spf_store *store = resolver->lane_heaps.store = resolver->trace->store;
    if (!*number) {
        if (!spf_check_memory(resolver,
                              SPF_PUSH(resolver->lane_heaps, (spf_lane_heap){.store = store})))
            return;
        *number = (uint32_t)resolver->lane_heaps.count;
    }
    spf_lane_heap *heap = &resolver->lane_heaps.items[*number - 1];
    if (!spf_check_memory(resolver, SPF_RESERVE(*heap, heap->count + 1)))
        return;
    spf_heap_push(heap->items, heap->count++, lane);
}

static spf_name shown_name(spf_resolver *resolver, const spf_track *track)
{
    const char *label = spf_trace_string(resolver->trace, track->label)->data;
    spf_buffer name = {0};
    switch (track->role) {
    case SPF_ROLE_CPU_FREQUENCY:
        spf_buffer_printf(&name, "cpufreq");
        break;
    case SPF_ROLE_CPU_IDLE:
        spf_buffer_printf(&name, "cpuidle");
        break;
    case SPF_ROLE_CPU_MIN_FREQUENCY:
        spf_buffer_printf(&name, "Cpu %u Min Freq Limit", track->cpu);
        break;
    case SPF_ROLE_CPU_MAX_FREQUENCY:
        spf_buffer_printf(&name, "Cpu %u Max Freq Limit", track->cpu);
        break;
    case SPF_ROLE_CLOCK_RATE:
        spf_buffer_printf(&name, "%s Frequency", label);
        break;
    case SPF_ROLE_CLOCK_STATE:
        spf_buffer_printf(&name, "%s State", label);
        break;
    case SPF_ROLE_TEMPERATURE:
        spf_buffer_printf(&name, "%s Temperature", label);
        break;
    case SPF_ROLE_COOLING:
        spf_buffer_printf(&name, "%s Cooling Device", label);
        break;
    default:
        return track->label;
    }
    spf_check_memory(resolver, !name.failed);
    spf_name shown = spf_intern(&resolver->trace->names, spf_buffer_text(&name));
    spf_buffer_free(&name);
    return shown;
}

static uint32_t create_track(spf_resolver *resolver, const spf_key_spec *spec, owner home,
                             uint16_t cpu)
{
    const spf_track *parent = &resolver->trace->tracks.items[home.track];
    spf_track track = {
        .label = spec->name,
        .unit = spec->extra,
        .category = spec->category,
        .process = home.track ? parent->process : home.process,
        .thread = home.track ? parent->thread : home.thread,
        .parent = home.track,
        .order = spec->order,
        .cpu = cpu,
        .kind = spec->type == SPF_KEY_COUNTER ? SPF_TRACK_COUNTER : SPF_TRACK_NAMED,
        .role = (uint8_t)spec->role,
    };
    track.name = shown_name(resolver, &track);
    uint32_t index = add_track(resolver, track);
    resolver->tracks.items[index].is_of_process = index && home.is_of_process;
    return index;
}

static uint64_t shape_of(spf_resolver *resolver, spf_name name, const spf_track_identity *identity)
{
    uint64_t traits = name | (uint64_t)identity->traits << 32;
    uint64_t shape = spf_map_get(&resolver->track_shapes, traits, identity->id);
    if (!shape) {
        shape = resolver->track_shapes.count + 1;
        spf_check_memory(resolver,
                         spf_map_set(&resolver->track_shapes, traits, identity->id, shape));
    }
    return shape;
}

static uint32_t find_track(spf_resolver *resolver, const spf_key_spec *spec, owner home)
{
    const spf_source *source = spf_source_at(resolver, spec->source);
    uint16_t cpu =
        spec->cpu_plus_one ? (uint16_t)(spec->cpu_plus_one - 1 + source->first_cpu) : SPF_NO_CPU;
    spf_track_identity wanted = {
        .id = (uint64_t)spec->id,
        .owner = home.track     ? home.track | (uint64_t)1 << 32
                 : home.thread  ? home.thread | (uint64_t)(2 + home.is_of_process) << 32
                 : home.process ? home.process | (uint64_t)4 << 32
                                : home.machine,
        .traits = cpu | (uint32_t)(uint8_t)spec->role << 16 | (uint32_t)spec->type << 24,
    };
    if (!spf_check_memory(resolver,
                          SPF_EXTEND(resolver->first_track_by_name, (size_t)spec->name + 1)))
        return 0;
    uint32_t *number = SPF_AT(resolver->first_track_by_name, spec->name);
    if (!*number) {
        wanted.track = create_track(resolver, spec, home, cpu);
        if (wanted.track && spf_check_memory(resolver, SPF_PUSH(resolver->first_tracks, wanted)))
            *number = (uint32_t)resolver->first_tracks.count;
        return wanted.track;
    }
    const spf_track_identity *first = &resolver->first_tracks.items[*number - 1];
    if (first->id == wanted.id && first->owner == wanted.owner && first->traits == wanted.traits)
        return first->track;
    uint64_t shape = shape_of(resolver, spec->name, &wanted);
    uint32_t track = (uint32_t)spf_map_get(&resolver->tracks_by_owner, shape, wanted.owner);
    if (!track && (track = create_track(resolver, spec, home, cpu)))
        spf_check_memory(resolver,
                         spf_map_set(&resolver->tracks_by_owner, shape, wanted.owner, track));
    return track;
}

static owner process_of_thread(const spf_resolver *resolver, uint32_t thread)
{
    uint32_t process = resolver->trace->threads.items[thread].process;
    return process ? (owner){.process = process} : (owner){.thread = thread, .is_of_process = true};
}

/* The tracks from the key up to their process or thread; returns how many. */
static size_t climb(spf_resolver *resolver, spf_key key, const spf_key_spec **chain, owner *root)
{
    size_t length = 0;
    const spf_key_spec *spec;
    while ((spec = spf_meaning_of(resolver, key))) {
        if (spec->type == SPF_KEY_THREAD) {
            root->thread = spf_thread_of(resolver, key);
            break;
        }
        if (spec->type == SPF_KEY_PROCESS) {
            root->process = spf_process_for(resolver, spec);
            break;
        }
        /* Keeping its nearest ancestors would copy them for every such track. */
        if (length == MAX_TRACK_DEPTH) {
            spf_trace_report(resolver->trace, &track_too_deep, SPF_NO_DETAIL, 1, SPF_NOWHERE);
            return 1;
        }
        chain[length++] = spec;
        key = spec->owner;
    }
    return length;
}

uint32_t spf_bind_track(spf_resolver *resolver, spf_key key, uint32_t source)
{
    const spf_key_spec *chain[MAX_TRACK_DEPTH];
    owner home = {.machine = spf_source_at(resolver, source)->machine};
    size_t length = climb(resolver, key, chain, &home);
    if (length == 0 && home.thread)
        return spf_thread_track(resolver, home.thread);

    const spf_key_spec nameless = {.type = SPF_KEY_TRACK, .source = source};
    if (length == 0)
        chain[length++] = &nameless;
    uint32_t guard = home.process ? SPF_PROCESS_GUARD(home.process) : SPF_THREAD_GUARD(home.thread);
    if (home.thread && (chain[length - 1]->flags & SPF_KEY_OF_PROCESS))
        home = process_of_thread(resolver, home.thread);
    bool is_settled = key && !home.is_of_process;
    while (length)
        home = (owner){.track = find_track(resolver, chain[--length], home)};
    if (is_settled)
        resolver->bindings[key].track = spf_guarded(resolver, home.track, guard);
    return home.track;
}

uint32_t spf_process_counter(spf_resolver *resolver, uint32_t thread, spf_name name)
{
    uint32_t process = resolver->trace->threads.items[thread].process;
    spf_recent_counter *recent =
        &resolver->recent_counters[(process * 37 + name) % SPF_COUNT(resolver->recent_counters)];
    if (!process || recent->process != process || recent->name != name) {
        const spf_key_spec spec = {.type = SPF_KEY_COUNTER, .name = name};
        *recent = (spf_recent_counter){
            process, name, find_track(resolver, &spec, process_of_thread(resolver, thread))};
    }
    return recent->track;
}

/* Moves counter values from a thread to its process, now that the process is known. */
static void move_counters_to_processes(spf_resolver *resolver)
{
    spf_trace *trace = resolver->trace;
    spf_map moved = {.store = trace->store};
    for (uint32_t i = 1; i < trace->tracks.count; i++) {
        spf_track track = trace->tracks.items[i];
        if (!SPF_AT(resolver->tracks, i)->is_of_process ||
            !trace->threads.items[track.thread].process)
            continue;
        uint32_t target = spf_process_counter(resolver, track.thread, track.label);
        spf_check_memory(resolver, !target || spf_map_set(&moved, i, 0, target));
    }
    spf_cursor cursor = {.rows = &trace->counters};
    for (spf_counter *row; moved.count && (row = SPF_NEXT(spf_counter, &cursor));)
        if (resolver->tracks.items[row->track].is_of_process) {
            uint32_t target = (uint32_t)spf_map_get(&moved, row->track, 0);
            if (target)
                row->track = target & INT32_MAX;
        }
    spf_map_free(&moved);
}

void spf_finish_tracks(spf_resolver *resolver)
{
    spf_trace *trace = resolver->trace;
    move_counters_to_processes(resolver);
    for (size_t i = 1; i < trace->tracks.count; i++) {
        spf_track *track = SPF_AT(trace->tracks, i);
        if (track->thread)
            track->process = trace->threads.items[track->thread].process;
    }
}

void spf_free_tracks(spf_resolver *resolver)
{
    for (size_t i = 0; i < resolver->lane_heaps.count; i++)
        spf_store_free(resolver->trace->store, SPF_AT(resolver->lane_heaps, i)->items);
    SPF_FREE(resolver->lane_heaps);
    SPF_FREE(resolver->open_spans);
    SPF_FREE(resolver->first_track_by_name);
    SPF_FREE(resolver->first_tracks);
    SPF_FREE(resolver->tracks);
}
