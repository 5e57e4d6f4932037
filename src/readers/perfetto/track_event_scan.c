/* The in-order part of a track event: its time, its track and its counters. */
#include "readers/perfetto/scan.h"

static const spf_diagnostic_kind event_without_time = {
    "event_without_time", SPF_DAMAGE, "A track event had no time of any kind, and was dropped."};

static const spf_diagnostic_kind counter_without_track = {
    "counter_without_track", SPF_DAMAGE, "A counter value named no track, and was dropped."};

/* The fields that matter here all have numbers below 64, and the last of each holds. */
typedef struct summary {
    uint64_t present;
    uint64_t values[64];
    spf_text legacy;
} summary;

#define BIT(field) ((uint64_t)1 << PB_TRACK_EVENT_##field)
#define HAS(event, field) (((event)->present & BIT(field)) != 0)
#define VALUE(event, field) (HAS(event, field) ? (event)->values[PB_TRACK_EVENT_##field] : 0)

#define DELTAS \
    (BIT(TIMESTAMP_DELTA_US) | BIT(THREAD_TIME_DELTA_US) | BIT(THREAD_INSTRUCTION_COUNT_DELTA))
#define THREAD_COUNTERS                                         \
    (BIT(THREAD_TIME_DELTA_US) | BIT(THREAD_TIME_ABSOLUTE_US) | \
     BIT(THREAD_INSTRUCTION_COUNT_DELTA) | BIT(THREAD_INSTRUCTION_COUNT_ABSOLUTE))

static bool summarise(spf_text payload, summary *event)
{
    spf_fields fields = spf_fields_of(payload);
    spf_field field;
    event->present = 0;
    event->legacy = (spf_text){payload.data, 0};
    while (spf_next_field(&fields, &field)) {
        uint32_t number = spf_field_number(&field);
        if (number < SPF_COUNT(event->values)) {
            event->present |= (uint64_t)1 << number;
            event->values[number] = field.value;
        }
        if (field.tag == SPF_BYTES_TAG(PB_TRACK_EVENT_LEGACY_EVENT))
            event->legacy = spf_field_text(&field);
    }
    return spf_fields_ended(&fields);
}

/* These times are CLOCK_MONOTONIC, and stay as they are if that leads nowhere. */
static void set_legacy_time(spf_scan *scan, uint64_t us)
{
    spf_clocks *clocks = &scan->machine->clocks;
    spf_clock_node *clock = spf_clock_node_of(clocks, PB_CLOCK_MONOTONIC, 0);
    if (clock)
        spf_clock_convert(clocks, clock, us * 1000, &scan->job.ts);
}

static spf_scan_result settle_time(spf_scan *scan, const summary *event)
{
    const spf_packet *packet = scan->job.packet;
    spf_sequence *sequence = scan->sequence;
    if ((event->present & DELTAS) && !sequence->has_bases) {
        spf_worker_report(scan->job.worker, &spf_packet_without_state, "", packet);
        return SPF_SCAN_DONE;
    }
    if (HAS(event, TIMESTAMP_DELTA_US)) {
        set_legacy_time(scan, sequence->base_us += VALUE(event, TIMESTAMP_DELTA_US));
    } else if (VALUE(event, TIMESTAMP_ABSOLUTE_US)) {
        set_legacy_time(scan, VALUE(event, TIMESTAMP_ABSOLUTE_US));
    } else if (!(packet->flags & SPF_PACKET_HAS_TIME)) {
        spf_worker_report(scan->job.worker, &event_without_time, "", packet);
        return SPF_SCAN_DONE;
    } else if (!spf_scan_time(scan)) {
        return SPF_SCAN_WAIT;
    }
    return SPF_SCAN_JOB;
}

/* NULL on failure. */
static spf_counter *sum_of(spf_scan *scan, uint32_t track)
{
    spf_sequence *sequence = scan->sequence;
    uint64_t known = spf_map_get(&sequence->sums, track, 0);
    if (known)
        return &sequence->sum_values.items[known - 1];
    bool added = SPF_PUSH(sequence->sum_values, (spf_counter){0}) &&
                 spf_map_set(&sequence->sums, track, 0, sequence->sum_values.count);
    return spf_worker_check(scan->job.worker, added) ? &SPF_LAST(sequence->sum_values) : NULL;
}

static double as_real(const spf_counter *value)
{
    return value->is_real ? value->real : (double)value->integer;
}

/* Integers stay exact, unless they overflow. */
static void add_value(spf_scan *scan, uint32_t number, uint64_t bits, bool is_real)
{
    spf_worker *worker = scan->job.worker;
    spf_tracks *tracks = &scan->machine->tracks;
    const spf_described_track *track = spf_track_at(tracks, number);
    spf_counter none = {0};
    spf_counter *sum = track->is_incremental ? sum_of(scan, number) : &none;
    spf_counter value = {.integer = (int64_t)bits, .is_real = is_real};
    int64_t multiplier = track->multiplier > 0 ? track->multiplier : 1;
    int64_t exact;
    if (!sum)
        return;
    spf_key key = spf_track_alias(tracks, worker, number, SPF_USE_COUNTER);
    if (is_real || sum->is_real || __builtin_mul_overflow(value.integer, multiplier, &exact) ||
        __builtin_add_overflow(exact, sum->integer, &exact)) {
        double real = as_real(&value) * (double)multiplier;
        *sum = (spf_counter){.real = sum == &none ? real : real + as_real(sum), .is_real = true};
        spf_emit_real(worker->sink, scan->job.ts, key, sum->real);
    } else {
        spf_emit_integer(worker->sink, scan->job.ts, key, sum->integer = exact);
    }
}

static void add_extra_values(spf_scan *scan, bool is_real, bool has_own_uuids)
{
    spf_text payload = scan->job.packet->payload;
    spf_numbers values = spf_numbers_of(
        payload, is_real ? SPF_FIXED64_TAG(PB_TRACK_EVENT_EXTRA_DOUBLE_COUNTER_VALUES)
                         : SPF_VARINT_TAG(PB_TRACK_EVENT_EXTRA_COUNTER_VALUES));
    spf_numbers uuids = spf_numbers_of(
        payload, is_real ? SPF_VARINT_TAG(PB_TRACK_EVENT_EXTRA_DOUBLE_COUNTER_TRACK_UUIDS)
                         : SPF_VARINT_TAG(PB_TRACK_EVENT_EXTRA_COUNTER_TRACK_UUIDS));
    uint64_t value;
    uint64_t uuid;
    for (size_t i = 0; spf_next_number(&values, &value); i++) {
        uint32_t track = 0;
        if (has_own_uuids && spf_next_number(&uuids, &uuid))
            track = spf_track_number(&scan->machine->tracks, scan->job.worker, uuid);
        else if (!has_own_uuids && i < scan->sequence->extra_tracks[is_real].count)
            track = scan->sequence->extra_tracks[is_real].items[i];
        if (track)
            add_value(scan, track, value, is_real);
        else
            spf_worker_report(scan->job.worker, &counter_without_track, "", scan->job.packet);
    }
}

static void add_thread_counter(spf_scan *scan, const char *name, uint64_t value)
{
    spf_sink *sink = scan->job.worker->sink;
    if (scan->job.thread)
        spf_emit_integer(
            sink, scan->job.ts,
            spf_counter_key(sink, scan->job.thread, spf_worker_name(scan->job.worker, name)),
            (int64_t)value);
}

static void add_thread_counters(spf_scan *scan, const summary *event)
{
    spf_sequence *sequence = scan->sequence;
    if (HAS(event, THREAD_TIME_DELTA_US))
        add_thread_counter(scan, "thread_time",
                           (sequence->thread_time_us += VALUE(event, THREAD_TIME_DELTA_US)) * 1000);
    else if (HAS(event, THREAD_TIME_ABSOLUTE_US))
        add_thread_counter(scan, "thread_time", VALUE(event, THREAD_TIME_ABSOLUTE_US) * 1000);
    if (HAS(event, THREAD_INSTRUCTION_COUNT_DELTA))
        add_thread_counter(scan, "thread_instruction_count",
                           sequence->instructions += VALUE(event, THREAD_INSTRUCTION_COUNT_DELTA));
    else if (HAS(event, THREAD_INSTRUCTION_COUNT_ABSOLUTE))
        add_thread_counter(scan, "thread_instruction_count",
                           VALUE(event, THREAD_INSTRUCTION_COUNT_ABSOLUTE));
}

/* The sequence's thread, or the one that a legacy event names in its place. 0 if there is none. */
static uint32_t fallback_thread(spf_scan *scan, spf_text legacy)
{
    spf_tracks *tracks = &scan->machine->tracks;
    const spf_track_owner *own = spf_track_owner_of(tracks, scan->sequence->thread);
    int32_t pid = (int32_t)spf_find_number(legacy, PB_LEGACY_EVENT_PID_OVERRIDE);
    int32_t tid = (int32_t)spf_find_number(legacy, PB_LEGACY_EVENT_TID_OVERRIDE);
    if (!pid && !(tid && own))
        return scan->sequence->thread;
    return spf_track_number_of_ids(tracks, scan->job.worker, pid ? pid : (int32_t)own->spec.pid,
                                   tid ? tid : -1);
}

static void note_first_name(spf_scan *scan, spf_described_track *track, const summary *event)
{
    spf_text name = spf_find_bytes(scan->job.packet->payload, PB_TRACK_EVENT_NAME);
    track->first_event = HAS(event, NAME_IID)
                             ? spf_interned_name(scan->job.interned, PB_INTERNED_DATA_EVENT_NAMES,
                                                 VALUE(event, NAME_IID))
                             : spf_sink_name(scan->job.worker->sink, name);
}

static void choose_stretch(spf_scan *scan, spf_described_track *track)
{
    if (!scan->machine->loss_count)
        return;
    uint32_t loss = spf_scan_new_loss(scan, &track->losses_seen);
    if (loss)
        track->stretch = (uint16_t)((loss - 1) % UINT16_MAX + 1);
    scan->job.stretch = track->stretch;
}

/* A sequence's loss counts when it next writes such an event, whatever others wrote meanwhile. */
static void choose_async_stretch(spf_scan *scan)
{
    spf_machine *machine = scan->machine;
    bool is_own = scan->sequence->last_loss > scan->sequence->async_loss_seen;
    if (is_own || machine->last_skip > machine->async_skip_seen)
        machine->async_stretch = spf_next_stretch(machine->async_stretch);
    scan->sequence->async_loss_seen = scan->sequence->last_loss;
    machine->async_skip_seen = machine->last_skip;
    scan->job.stretch = machine->async_stretch;
}

static void choose_span_track(spf_scan *scan, uint32_t number, const summary *event)
{
    spf_tracks *tracks = &scan->machine->tracks;
    spf_described_track *track = spf_track_at(tracks, number);
    for (int hops = 0; track->continues_parent && track->parent && hops < 1000; hops++)
        track = spf_track_at(tracks, number = track->parent);
    /* Begins and ends must be of one form, so the first event settles it. */
    if (!track->has_events)
        track->shares_lanes = track->is_described && !track->owner && track->uuid &&
                              track->merging != PB_MERGE_NEVER &&
                              VALUE(event, TYPE) != PB_TYPE_STATE;
    track->has_events = true;
    choose_stretch(scan, track);
    if (!track->name && !track->owner && !track->first_event)
        note_first_name(scan, track, event);
    scan->job.track = spf_track_alias(tracks, scan->job.worker, number, SPF_USE_SPANS);
    scan->job.track_number = number;
    scan->job.flags = track->shares_lanes ? SPF_JOB_SHARES_LANES : 0;
    if (VALUE(event, TYPE) == PB_TYPE_STATE) {
        scan->job.flags |= track->has_state ? SPF_JOB_ENDS_STATE : 0;
        track->has_state = HAS(event, NAME_IID) || VALUE(event, NAME);
    }
}

static void find_owners(spf_scan *scan, uint32_t number)
{
    spf_tracks *tracks = &scan->machine->tracks;
    uint32_t root = spf_track_root(tracks, number);
    if (!root)
        root = scan->sequence->thread;
    const spf_track_owner *owner = spf_track_owner_of(tracks, root);
    if (!owner)
        return;
    scan->job.process = owner->process;
    scan->job.tid = owner->spec.id;
    if (owner->spec.type == SPF_KEY_THREAD)
        scan->job.thread = spf_track_alias(tracks, scan->job.worker, root, SPF_USE_THREAD);
}

static bool is_among(uint64_t phase, const char *phases)
{
    return phase && phase <= 'z' && strchr(phases, (int)phase);
}

spf_scan_result spf_scan_track_event(spf_scan *scan)
{
    spf_job *job = &scan->job;
    spf_tracks *tracks = &scan->machine->tracks;
    summary event;
    if (!summarise(job->packet->payload, &event)) {
        spf_worker_report(job->worker, &spf_packet_garbled, "", job->packet);
        spf_scan_note_loss(scan);
        return SPF_SCAN_DONE;
    }
    spf_scan_result result = settle_time(scan, &event);
    if (result != SPF_SCAN_JOB)
        return result;

    uint32_t track = scan->sequence->track;
    if (HAS(&event, TRACK_UUID))
        track = VALUE(&event, TRACK_UUID) || HAS(&event, TYPE)
                    ? spf_track_number(tracks, job->worker, VALUE(&event, TRACK_UUID))
                    : 0;
    bool is_counter = VALUE(&event, TYPE) == PB_TYPE_COUNTER;
    uint32_t thread = track || is_counter ? 0 : fallback_thread(scan, event.legacy);
    job->track = job->thread = job->process = 0;
    job->flags = job->stretch = 0;
    if (event.present & (THREAD_COUNTERS | BIT(LEGACY_EVENT)))
        find_owners(scan, thread ? thread : track);
    if (event.present & THREAD_COUNTERS)
        add_thread_counters(scan, &event);
    if (HAS(&event, EXTRA_COUNTER_VALUES))
        add_extra_values(scan, false, HAS(&event, EXTRA_COUNTER_TRACK_UUIDS));
    if (HAS(&event, EXTRA_DOUBLE_COUNTER_VALUES))
        add_extra_values(scan, true, HAS(&event, EXTRA_DOUBLE_COUNTER_TRACK_UUIDS));

    if (is_counter) {
        bool is_real = HAS(&event, DOUBLE_COUNTER_VALUE);
        if (track)
            add_value(scan, track,
                      is_real ? VALUE(&event, DOUBLE_COUNTER_VALUE) : VALUE(&event, COUNTER_VALUE),
                      is_real);
        else
            spf_worker_report(job->worker, &counter_without_track, "", job->packet);
        return SPF_SCAN_DONE;
    }
    /* An async legacy event makes its own track, and must not name the one that it cites. */
    uint64_t phase = spf_find_number(event.legacy, PB_LEGACY_EVENT_PHASE);
    if (is_among(phase, "benSTpF")) {
        job->track = thread ? spf_track_alias(tracks, job->worker, thread, SPF_USE_THREAD) : 0;
        choose_async_stretch(scan);
    } else if (thread) {
        job->track = spf_track_alias(tracks, job->worker, thread, SPF_USE_THREAD);
        choose_stretch(scan, spf_track_at(tracks, thread));
    } else if (!is_among(phase, "CM")) {
        choose_span_track(scan, track ? track : spf_track_number(tracks, job->worker, 0), &event);
    }
    spf_scan_start_schemas(scan);
    job->schemas = *scan->schemas;
    return SPF_SCAN_JOB;
}
