/*
 * The in-order half of the reader. It follows sequences, clocks and tracks through the file, does
 * the little that cannot be done out of order, and leaves the rest as jobs.
 */
#ifndef SPF_READERS_PERFETTO_SCAN_H
#define SPF_READERS_PERFETTO_SCAN_H

#include "readers/perfetto/clocks.h"
#include "readers/perfetto/tracks.h"

typedef struct spf_sequence {
    bool is_valid;
    bool has_packets;
    bool carried_since_clear;
    bool carried_thread;
    spf_interned interned;
    uint32_t last_loss; /* the number of the latest, as its machine counts them */
    uint32_t async_loss_seen;

    /* From the defaults. */
    spf_clock_node *clock;
    uint32_t track;                      /* 0 if there is no default */
    SPF_ARRAY(uint32_t) extra_tracks[2]; /* of integers and of doubles */
    spf_map sums;                        /* of incremental counters: an index, plus one, by track */
    SPF_ARRAY(spf_counter) sum_values;

    /* From the last thread descriptor. */
    uint32_t thread; /* its track, or 0 */
    bool has_bases;
    uint64_t base_us;
    uint64_t thread_time_us;
    uint64_t instructions;
} spf_sequence;

/* A display frame waits for the surface frames that follow it, as arrows lead from them to it. */
typedef struct spf_frame_timeline {
    spf_map expected; /* the tokens seen, by pid */
    spf_map skipped;  /* cookies */
    spf_map surfaces; /* how many wait for each display token */
    spf_record display[2];
    size_t display_count;
    int64_t display_token;
} spf_frame_timeline;

typedef struct spf_gpu_counter {
    spf_key key;
    bool looks_forwards;
    bool has_sample;
    int64_t last_ts;
} spf_gpu_counter;

/* Of the bundles of one CPU. */
typedef struct spf_cpu_feed {
    int64_t last_ts;
    uint32_t losses_seen;
    bool is_seen;
    bool has_bundle; /* one with events */
    bool is_cut_off; /* the rest of its last bundle was unreadable */
} spf_cpu_feed;

/*
 * The recorder drains the CPUs in rounds, by number. So bundles that are missing from one place in
 * the file hold events from after the last whole round before it, up to the first one after it.
 */
typedef struct spf_drain_rounds {
    int64_t latest_ts;
    int64_t drained_ts; /* the latest, as of the last whole round */
    int64_t loss_ts;    /* the same, as of the loss */
    uint32_t loss;      /* its number, until a whole round has followed it; else 0 */
    uint32_t losses_seen;
    uint16_t last_cpu;
} spf_drain_rounds;

/* The host, or one of its guests. */
typedef struct spf_machine {
    spf_source *source;
    spf_clocks clocks;
    spf_map sequences_by_id;
    SPF_ARRAY(spf_sequence *) sequences;
    spf_tracks tracks;
    spf_frame_timeline frames;
    spf_map gpu_counters_by_id;
    spf_map gpu_counters_by_key;
    SPF_ARRAY(spf_gpu_counter) gpu_counters;
    spf_clock_value readings[SPF_CLOCK_SYNC_MARK]; /* the first of each spf_clock */
    /* Of a guest: both machines' BOOTTIME at one moment, or 0. */
    uint64_t own_boot_time;
    uint64_t host_boot_time;

    int64_t latest_ts; /* for packets that have no time */
    uint64_t tracing_started;
    int64_t all_cpus_valid;
    const char *architecture;
    spf_buffer rail_names; /* the fields that describe the power rails, as they last came */
    bool preserves_old_events;
    bool has_kernel_events;
    SPF_ARRAY(spf_cpu_feed) cpus;
    spf_drain_rounds rounds;

    uint32_t loss_count;
    uint32_t last_skip; /* the latest loss that may have been any sequence's */
    /* Any sequence may end a legacy async span, so as to losses they are all of one track. */
    uint16_t async_stretch;
    uint32_t async_skip_seen;
} spf_machine;

/* One packet on its way through. */
typedef struct spf_scan {
    spf_job job;
    spf_machine *machine;
    spf_sequence *sequence;
    spf_interned_table **retired;
    spf_interned *schemas;
    spf_clock_value time; /* the packet's, in its own clock, which is NULL if it has none */
    bool can_wait;        /* for a snapshot that comes later */
} spf_scan;

typedef enum spf_scan_result {
    SPF_SCAN_DONE,
    SPF_SCAN_JOB,  /* `job` is to be decoded */
    SPF_SCAN_WAIT, /* no snapshot ties its clock to the trace's yet, and nothing has been done */
} spf_scan_result;

extern const spf_diagnostic_kind spf_packet_without_state;

static inline void spf_scan_note_loss(spf_scan *scan)
{
    scan->sequence->last_loss = ++scan->machine->loss_count;
}

/* The number of the latest loss that concerns the sequence, if it is newer than `*seen`; else 0. */
static inline uint32_t spf_scan_new_loss(const spf_scan *scan, uint32_t *seen)
{
    uint32_t latest = SPF_MAX(scan->sequence->last_loss, scan->machine->last_skip);
    bool is_new = latest > *seen;
    *seen = scan->machine->loss_count;
    return is_new ? latest : 0;
}

/* NULL on failure. */
spf_sequence *spf_sequence_of(spf_machine *machine, uint32_t id);
void spf_machine_finish(spf_machine *machine, spf_worker *worker);
/* Gives both a sync mark, by which they are aligned, if the guest's clock is tied to the host's. */
void spf_link_guest(spf_machine *guest, spf_sink *guest_sink, spf_machine *host,
                    spf_sink *host_sink);
static inline spf_store *spf_scan_store(const spf_scan *scan)
{
    return scan->job.worker->sink->ingest->trace->store;
}

/* NULL when memory runs out. */
spf_machine *spf_machine_create(spf_store *store, spf_source *source);
void spf_machine_free(spf_machine *machine);

/* Applies the packet to its sequence, and reads its time. False if it must be dropped. */
bool spf_scan_envelope(spf_scan *scan);
spf_scan_result spf_scan_payload(spf_scan *scan);

/* False if the packet is to wait. A time that cannot be converted stays as it is. */
bool spf_scan_convert(spf_scan *scan, spf_clock_value time, int64_t *ts);
bool spf_scan_convert_from(spf_scan *scan, uint32_t clock, uint64_t ns, int64_t *ts);

/* Sets the job's time to the packet's. False if it is to wait. */
bool spf_scan_time(spf_scan *scan);

void spf_scan_track_descriptor(spf_scan *scan);
void spf_scan_old_descriptor(spf_scan *scan);
spf_scan_result spf_scan_track_event(spf_scan *scan);
spf_scan_result spf_scan_ftrace_bundle(spf_scan *scan);
spf_scan_result spf_scan_log(spf_scan *scan);
void spf_scan_frame(spf_scan *scan);
void spf_finish_frames(spf_frame_timeline *frames, spf_sink *sink);
void spf_scan_gpu_descriptor(spf_scan *scan, spf_text interned);
void spf_scan_gpu_counters(spf_scan *scan);
void spf_finish_gpu_counters(spf_machine *machine, spf_sink *sink);
void spf_scan_snapshot(spf_scan *scan);
void spf_scan_host_sync(spf_scan *scan);
void spf_scan_namespaces(spf_scan *scan);
void spf_scan_system_info(spf_scan *scan);
void spf_scan_metadata(spf_scan *scan);
void spf_scan_extensions(spf_scan *scan);
void spf_learn_builtin_schemas(spf_scan *scan);

/* The built-in schemas come first, and only once a capture turns out to need any. */
static inline void spf_scan_start_schemas(spf_scan *scan)
{
    if (!scan->schemas->count)
        spf_learn_builtin_schemas(scan);
}

/* For a Perfetto output: the whole packet, or just this payload in its place. */
void spf_carry_packet(spf_scan *scan);
void spf_carry_payload(spf_scan *scan);

void spf_carry_system_info(spf_scan *scan);

/* The same for those of its interned data and defaults that carried packets may need. */
void spf_carry_state(spf_scan *scan);

/* The same for the fields of its payload that the schema lacks. */
void spf_carry_other_fields(spf_scan *scan, const spf_schema_field *known, size_t count);

#endif
