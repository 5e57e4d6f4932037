/*
 * Where a reader puts what it decodes. One thread uses a sink at a time, and many sinks work at
 * once. Records may come in any order; those of equal time keep the order of commits, then of
 * emits. No call here fails: a failure is noted in the store, and ends the load.
 */
#ifndef SPF_MODEL_SINK_H
#define SPF_MODEL_SINK_H

#include "model/ingest.h"

typedef struct spf_alias {
    spf_key alias;
    spf_key target;
} spf_alias;

#define SPF_SINK_MEMO_BITS 10

typedef struct spf_remembered {
    uint64_t first;
    uint32_t second;
    uint32_t number;
} spf_remembered;

typedef struct spf_sink {
    spf_ingest *ingest;
    spf_source *source;
    struct spf_sink *next_idle;
    unsigned needs;
    spf_args_builder args;
    spf_interner names;
    spf_interner keys;
    spf_remembered memo[1 << SPF_SINK_MEMO_BITS];

    /* Since the last commit. */
    spf_run_packer packer;
    int64_t first_ts;
    int64_t last_ts;
    unsigned cpu_count;
    spf_tallies diagnostics;
    SPF_ARRAY(spf_clock_reading) clocks;
    SPF_ARRAY(spf_attachment) attachments;
    SPF_ARRAY(spf_alias) aliases;
    SPF_ARRAY(spf_keyed) true_ids;
} spf_sink;

/* NULL on failure. */
spf_sink *spf_sink_create(spf_ingest *ingest, spf_source *source);

/* What it has not committed is lost. Its memory stays with the ingest, until the call below. */
void spf_sink_destroy(spf_sink *sink);
void spf_free_idle_sinks(spf_ingest *ingest);

static inline bool spf_sink_wants(const spf_sink *sink, unsigned any_of)
{
    return (sink->needs & any_of) != 0;
}

static inline spf_name spf_sink_name(spf_sink *sink, spf_text text)
{
    return spf_intern(&sink->names, text);
}

static inline spf_text spf_sink_text(const spf_sink *sink, spf_name name)
{
    return spf_trace_text(sink->ingest->trace, name);
}

/* Notes the failure in the store, which ends the load. */
static inline void spf_sink_fail_memory(const spf_sink *sink)
{
    spf_store_fail_memory(sink->ingest->trace->store);
}

/* Whether raw events are wanted with their fields. */
static inline bool spf_wants_event_fields(const spf_sink *sink)
{
    return spf_sink_wants(sink, SPF_NEED_EVENTS) &&
           spf_sink_wants(sink, SPF_NEED_ARGS | SPF_NEED_FIELDS);
}

spf_key spf_sink_key(spf_sink *sink, spf_key_spec spec);

/* Whose numbers an entry of the memo holds. */
typedef enum spf_memo_topic {
    SPF_MEMO_CPU_COUNTER,
    SPF_MEMO_LABELLED_COUNTER,
    SPF_MEMO_MARKER_COUNTER,
    SPF_MEMO_NAME,
} spf_memo_topic;

/*
 * Interning a key hashes its whole spec, so hot paths remember theirs by two numbers. This gives
 * the place for the key or name, which holds 0 unless it has been filled in lately.
 */
static inline uint32_t *spf_sink_memo(spf_sink *sink, spf_memo_topic topic, uint32_t first,
                                      uint32_t second)
{
    uint64_t both = (uint64_t)topic << 32 | first;
    uint64_t hash = (both * 0x9E3779B97F4A7C15 + second) * 0xD6E8FEB86659FD93;
    spf_remembered *entry = &sink->memo[hash >> (64 - SPF_SINK_MEMO_BITS)];
    if (entry->first != both || entry->second != second)
        *entry = (spf_remembered){both, second, 0};
    return &entry->number;
}

/* The common keys. Names and pids may be 0 and SPF_NO_ID. */
spf_key spf_process_key(spf_sink *sink, int64_t pid, spf_name name, spf_name_rank rank);
spf_key spf_thread_key(spf_sink *sink, int64_t pid, int64_t tid, spf_name name, spf_name_rank rank);
spf_key spf_track_key(spf_sink *sink, spf_key owner, spf_name name);
spf_key spf_counter_key(spf_sink *sink, spf_key owner, spf_name name);

/*
 * Says what a key of type SPF_KEY_ALIAS stands for, in all records, earlier ones too. The first
 * answer holds. An alias that gets none is a global track. Tracks nest at most 100 deep.
 */
void spf_sink_alias(spf_sink *sink, spf_key alias, spf_key target);

/* Says that a pid or tid stands in for another, which it becomes once all else is resolved. */
void spf_sink_true_id(spf_sink *sink, int64_t stand_in, int64_t id);

/* For an event that is skipped as not needed: the trace's time range must not depend on needs. */
static inline void spf_sink_note_time(spf_sink *sink, int64_t ts)
{
    sink->first_ts = SPF_MIN(sink->first_ts, ts);
    sink->last_ts = SPF_MAX(sink->last_ts, ts);
}

static inline void spf_sink_note_cpu(spf_sink *sink, unsigned cpu)
{
    sink->cpu_count = SPF_MAX(sink->cpu_count, cpu + 1);
}

bool spf_sink_make_room(spf_sink *sink, spf_draft *draft);
void spf_sink_refuse_time(spf_sink *sink, int64_t ts);

static inline bool spf_time_is_in_range(int64_t time)
{
    return time > -SPF_TIME_LIMIT && time < SPF_TIME_LIMIT;
}

/* A record past SPF_TIME_LIMIT, or with a negative duration, is counted as damage and dropped. */
__attribute__((always_inline)) static inline void spf_emit(spf_sink *sink, spf_record record)
{
    spf_draft *draft = &sink->packer.timed;
    int64_t duration = record.kind == SPF_RECORD_COMPLETE ? record.value : 0;
    if (record.ts == SPF_TIMELESS && !spf_record_is_event(&record)) {
        draft = &sink->packer.timeless;
    } else if (!spf_time_is_in_range(record.ts) || (uint64_t)duration >= (uint64_t)SPF_TIME_LIMIT ||
               !spf_time_is_in_range(record.ts + duration)) {
        spf_sink_refuse_time(sink, record.ts);
        return;
    } else if (spf_record_is_event(&record)) {
        /* A name says nothing of when the capture ran; JSON gives names the time 0. */
        sink->first_ts = SPF_MIN(sink->first_ts, record.ts);
        sink->last_ts = SPF_MAX(sink->last_ts, record.ts + duration);
    }
    if (!spf_draft_is_full(draft) || spf_sink_make_room(sink, draft))
        spf_draft_add(draft, record);
}

/* Says that a process or thread exists, with what its key tells of it. `ts` may be SPF_TIMELESS. */
void spf_emit_mention(spf_sink *sink, int64_t ts, spf_key subject);

/* A line number counts from the last commit, and the sink supplies the file. */
void spf_sink_report(spf_sink *sink, const spf_diagnostic_kind *kind, spf_text detail,
                     uint64_t count, spf_place place);

void spf_sink_clock(spf_sink *sink, spf_clock_reading reading);
void spf_sink_attach(spf_sink *sink, spf_attachment_kind kind, spf_args args);

/* Sorts the records so far into runs. It is the costly half of a commit, and runs in parallel. */
void spf_sink_seal(spf_sink *sink);

/* Hands everything over. Call it from one thread at a time, in file order. */
void spf_sink_commit(spf_sink *sink, uint64_t lines_before);

/* Forgets everything since the last commit, as after decoding from a wrongly guessed start. */
void spf_sink_discard(spf_sink *sink);

#endif
