#include "readers/perfetto/tracks.h"

enum {
    DEPTH_LIMIT = 100
};

static uint32_t find_or_add(spf_tracks *tracks, spf_worker *worker, uint64_t id, uint64_t scope)
{
    uint64_t known = spf_map_get(&tracks->numbers, id, scope);
    if (known)
        return (uint32_t)known;
    bool added = SPF_PUSH(tracks->tracks, (spf_described_track){.uuid = id}) &&
                 spf_map_set(&tracks->numbers, id, scope, tracks->tracks.count);
    return spf_worker_check(worker, added) ? (uint32_t)tracks->tracks.count : 0;
}

uint32_t spf_track_number(spf_tracks *tracks, spf_worker *worker, uint64_t uuid)
{
    return find_or_add(tracks, worker, uuid, 0);
}

uint32_t spf_track_number_of_ids(spf_tracks *tracks, spf_worker *worker, int32_t pid, int64_t tid)
{
    uint32_t number = find_or_add(tracks, worker, (uint64_t)tid, (uint64_t)(uint32_t)pid + 1);
    spf_described_track *track = spf_track_at(tracks, number);
    if (track->owner)
        return number;
    bool is_thread = tid != SPF_NO_ID;
    spf_track_owner owner = {
        .spec = {.type = is_thread ? SPF_KEY_THREAD : SPF_KEY_PROCESS,
                 .pid = pid,
                 .id = is_thread ? tid : 0},
        .process = spf_process_key(worker->sink, pid, 0, 0),
        .ts = SPF_TIMELESS,
        .is_system_tid = tid > 0,
    };
    if (spf_worker_check(worker, SPF_PUSH(tracks->owners, owner)))
        track->owner = (uint32_t)tracks->owners.count;
    return number;
}

spf_key spf_make_track_alias(spf_worker *worker, uint32_t number, spf_track_use use)
{
    int64_t id = (int64_t)number * SPF_USE_COUNT + use;
    return spf_sink_key(worker->sink,
                        (spf_key_spec){.type = SPF_KEY_ALIAS, .pid = SPF_NO_ID, .id = id});
}

uint32_t spf_track_root(spf_tracks *tracks, uint32_t number)
{
    for (int depth = 0; number && depth < DEPTH_LIMIT; depth++) {
        const spf_described_track *track = spf_track_at(tracks, number);
        if (track->owner)
            return number;
        number = track->parent;
    }
    return 0;
}

typedef struct finishing {
    spf_tracks *tracks;
    spf_worker *worker;
    bool has_kernel_events;
} finishing;

static spf_key owner_key(const finishing *self, const spf_track_owner *owner, bool with_name)
{
    spf_key_spec spec = owner->spec;
    if (owner->is_system_tid && self->has_kernel_events)
        spec.flags |= SPF_KEY_KERNEL_TID;
    uint64_t tid = spec.type == SPF_KEY_THREAD ? (uint64_t)spec.id : (uint64_t)SPF_NO_ID;
    /* An id with one uuid may still be used again, if the kernel's events say so. */
    if (spf_map_get(&self->tracks->incarnations, (uint64_t)spec.pid, tid) < 2)
        spec.role = 0;
    if (!with_name)
        spec.name = spec.extra = spec.rank = 0;
    return spf_sink_key(self->worker->sink, spec);
}

/* What the track's children, or the track's own counter, hang from. */
static spf_key key_as_parent(const finishing *self, uint32_t number)
{
    const spf_track_owner *owner = spf_track_owner_of(self->tracks, number);
    if (owner)
        return owner_key(self, owner, false);
    return number ? spf_track_alias(self->tracks, self->worker, number, SPF_USE_SPANS) : 0;
}

static spf_key_spec common_spec(const finishing *self, uint32_t number, spf_key_type type)
{
    const spf_described_track *track = spf_track_at(self->tracks, number);
    spf_name name = track->name || track->owner ? track->name : track->first_event;
    if (!track->uuid && !track->name && !track->owner)
        name = spf_worker_name(self->worker, "Default Track");
    return (spf_key_spec){.type = (uint8_t)type,
                          .pid = SPF_NO_ID,
                          .id = (int64_t)track->uuid,
                          .owner = key_as_parent(self, track->owner ? number : track->parent),
                          .name = track->is_nameless ? 0 : name,
                          .order = track->owner ? 0 : track->order,
                          .cpu_plus_one = track->cpu_plus_one,
                          .role = track->role};
}

static spf_key spans_key(const finishing *self, uint32_t number)
{
    const spf_described_track *track = spf_track_at(self->tracks, number);
    const spf_track_owner *owner = spf_track_owner_of(self->tracks, number);
    /* A separate track keeps clear of atrace markers, so without those there is no call for it. */
    if (owner && owner->spec.type == SPF_KEY_THREAD &&
        !(track->is_separate && self->has_kernel_events))
        return owner_key(self, owner, false);
    spf_key_spec spec = common_spec(self, number, SPF_KEY_TRACK);
    if (track->merging == PB_MERGE_BY_KEY && (track->shares_lanes || !track->has_events))
        spec.id = (int64_t)track->merge_key;
    else if (track->shares_lanes && !track->has_children)
        spec.id = 0;
    return spf_sink_key(self->worker->sink, spec);
}

/* Defining a track gives its parent an alias, so the ancestors follow. */
static void define_spans(const finishing *self, uint32_t number)
{
    while (number) {
        spf_described_track *track = spf_track_at(self->tracks, number);
        if (track->is_defined || !track->aliases[SPF_USE_SPANS])
            return;
        track->is_defined = true;
        spf_sink_alias(self->worker->sink, track->aliases[SPF_USE_SPANS], spans_key(self, number));
        number = track->parent;
    }
}

void spf_tracks_finish(spf_tracks *tracks, spf_worker *worker, bool has_kernel_events)
{
    finishing self = {tracks, worker, has_kernel_events};
    spf_sink *sink = worker->sink;
    for (size_t i = 0; i < tracks->owners.count; i++)
        spf_leave_namespace(tracks, worker, &tracks->owners.items[i]);
    for (uint32_t number = 1; number <= tracks->tracks.count; number++) {
        const spf_described_track *track = spf_track_at(tracks, number);
        const spf_track_owner *owner = spf_track_owner_of(tracks, number);
        if (owner)
            spf_emit_mention(sink, owner->ts, owner_key(&self, owner, true));
        if (owner && track->aliases[SPF_USE_THREAD])
            spf_sink_alias(sink, track->aliases[SPF_USE_THREAD], owner_key(&self, owner, false));
        if (track->aliases[SPF_USE_COUNTER]) {
            spf_key_spec spec = common_spec(&self, number, SPF_KEY_COUNTER);
            spec.extra = track->unit;
            /* Then it is one track with the same counter from the kernel's events. */
            if (track->role)
                spec.id = 0;
            spf_sink_alias(sink, track->aliases[SPF_USE_COUNTER], spf_sink_key(sink, spec));
            define_spans(&self, track->parent);
        }
        define_spans(&self, number);
    }
}

void spf_tracks_free(spf_tracks *tracks)
{
    spf_map_free(&tracks->numbers);
    spf_map_free(&tracks->incarnations);
    spf_map_free(&tracks->true_ids);
    SPF_FREE(tracks->tracks);
    SPF_FREE(tracks->owners);
}
