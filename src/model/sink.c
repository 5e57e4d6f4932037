#include "model/sink.h"

/* A decoder that emits more than this before a commit has them sorted as it goes. */
#define MAX_UNSEALED ((size_t)1 << 15)
#define MAX_CLOCK_READINGS 64

_Static_assert(sizeof(spf_key_spec) == 48, "a key is interned by its bytes, so has no padding");

static const spf_diagnostic_kind time_out_of_range = {
    "time_out_of_range", SPF_DAMAGE,
    "An event had a negative duration, or a time beyond 146 years. It was dropped."};

static void check_memory(const spf_sink *sink, bool succeeded)
{
    if (!succeeded)
        spf_sink_fail_memory(sink);
}

static spf_sink *take_idle(spf_ingest *ingest)
{
    pthread_mutex_lock(&ingest->idle_lock);
    spf_sink *sink = ingest->idle_sinks;
    if (sink)
        ingest->idle_sinks = sink->next_idle;
    pthread_mutex_unlock(&ingest->idle_lock);
    return sink;
}

spf_sink *spf_sink_create(spf_ingest *ingest, spf_source *source)
{
    spf_sink *sink = take_idle(ingest);
    if (sink)
        memset(sink->memo, 0, sizeof sink->memo);
    else if (!(sink = calloc(1, sizeof *sink)))
        return NULL;
    sink->ingest = ingest;
    sink->source = source;
    sink->needs = ingest->trace->needs;
    sink->args.arena.store = sink->packer.store = ingest->trace->store;
    spf_interner_start(&sink->names, ingest->trace->strings);
    spf_interner_start(&sink->keys, ingest->keys);
    spf_sink_discard(sink);
    return sink;
}

void spf_sink_destroy(spf_sink *sink)
{
    if (!sink)
        return;
    spf_ingest *ingest = sink->ingest;
    pthread_mutex_lock(&ingest->idle_lock);
    sink->next_idle = ingest->idle_sinks;
    ingest->idle_sinks = sink;
    pthread_mutex_unlock(&ingest->idle_lock);
}

static void free_sink(spf_sink *sink)
{
    spf_buffer_free(&sink->args.pending);
    spf_run_packer_free(&sink->packer);
    SPF_FREE(sink->diagnostics);
    SPF_FREE(sink->clocks);
    SPF_FREE(sink->attachments);
    SPF_FREE(sink->aliases);
    SPF_FREE(sink->true_ids);
    free(sink);
}

void spf_free_idle_sinks(spf_ingest *ingest)
{
    for (spf_sink *sink; (sink = take_idle(ingest));)
        free_sink(sink);
}

spf_key spf_sink_key(spf_sink *sink, spf_key_spec spec)
{
    /* On one machine keys are shared, so a span may begin in one file and end in the next. */
    bool is_shared = sink->ingest->options->one_machine && spec.type != SPF_KEY_ALIAS;
    spec.source = is_shared ? 0 : sink->source->index;
    return spf_intern(&sink->keys, (spf_text){(const char *)&spec, sizeof spec});
}

spf_key spf_process_key(spf_sink *sink, int64_t pid, spf_name name, spf_name_rank rank)
{
    return spf_sink_key(
        sink, (spf_key_spec){.type = SPF_KEY_PROCESS, .pid = pid, .name = name, .rank = rank});
}

spf_key spf_thread_key(spf_sink *sink, int64_t pid, int64_t tid, spf_name name, spf_name_rank rank)
{
    return spf_sink_key(
        sink,
        (spf_key_spec){.type = SPF_KEY_THREAD, .pid = pid, .id = tid, .name = name, .rank = rank});
}

spf_key spf_track_key(spf_sink *sink, spf_key owner, spf_name name)
{
    return spf_sink_key(sink, (spf_key_spec){.type = SPF_KEY_TRACK, .owner = owner, .name = name});
}

spf_key spf_counter_key(spf_sink *sink, spf_key owner, spf_name name)
{
    return spf_sink_key(sink,
                        (spf_key_spec){.type = SPF_KEY_COUNTER, .owner = owner, .name = name});
}

void spf_sink_alias(spf_sink *sink, spf_key alias, spf_key target)
{
    check_memory(sink, !target || SPF_PUSH(sink->aliases, (spf_alias){alias, target}));
}

void spf_sink_true_id(spf_sink *sink, int64_t stand_in, int64_t id)
{
    check_memory(sink, SPF_PUSH(sink->true_ids, (spf_keyed){stand_in, (uint64_t)id}));
}

bool spf_sink_make_room(spf_sink *sink, spf_draft *draft)
{
    if (draft->order.count < MAX_UNSEALED)
        return spf_widen_draft(&sink->packer, draft);
    spf_sink_seal(sink);
    return true;
}

void spf_sink_refuse_time(spf_sink *sink, int64_t ts)
{
    spf_sink_report(sink, &time_out_of_range, SPF_NO_DETAIL, 1, SPF_AT_TIME(ts));
}

void spf_emit_mention(spf_sink *sink, int64_t ts, spf_key subject)
{
    spf_emit(sink, (spf_record){.kind = SPF_RECORD_MENTION, .ts = ts, .subject = subject});
}

void spf_sink_report(spf_sink *sink, const spf_diagnostic_kind *kind, spf_text detail,
                     uint64_t count, spf_place place)
{
    check_memory(sink, spf_tally_add(&sink->diagnostics, kind, detail, count, place) != NULL);
}

void spf_sink_clock(spf_sink *sink, spf_clock_reading reading)
{
    if (spf_time_is_in_range(reading.ts) && spf_time_is_in_range(reading.value))
        check_memory(sink, SPF_PUSH(sink->clocks, reading));
}

void spf_sink_attach(spf_sink *sink, spf_attachment_kind kind, spf_args args)
{
    spf_attachment attachment = {args, sink->source->index, (uint8_t)kind};
    check_memory(sink, !args || SPF_PUSH(sink->attachments, attachment));
}

void spf_sink_seal(spf_sink *sink)
{
    spf_pack_runs(&sink->packer, sink->source->index);
}

static void commit_to_source(spf_sink *sink)
{
    spf_source *source = sink->source;
    if (sink->first_ts <= sink->last_ts) {
        source->first_ts = SPF_MIN(source->first_ts, SPF_MAX(sink->first_ts, 1 - SPF_TIME_LIMIT));
        source->last_ts = SPF_MAX(source->last_ts, SPF_MIN(sink->last_ts, SPF_TIME_LIMIT - 1));
    }
    source->cpu_count = SPF_MAX(source->cpu_count, sink->cpu_count);
    for (size_t i = 0; i < sink->true_ids.count; i++)
        check_memory(sink, SPF_PUSH(source->true_ids, sink->true_ids.items[i]));
    for (size_t i = 0; i < sink->clocks.count; i++) {
        spf_clock_reading reading = sink->clocks.items[i];
        if (source->clocks.count < MAX_CLOCK_READINGS &&
            !spf_source_clock(source, reading.clock, reading.mark))
            check_memory(sink, SPF_PUSH(source->clocks, reading));
    }
}

static void commit_diagnostics(spf_sink *sink, uint64_t lines_before)
{
    for (size_t i = 0; i < sink->diagnostics.count; i++) {
        const spf_tally *tally = &sink->diagnostics.items[i];
        spf_place place = tally->place;
        place.file = place.file ? place.file : sink->source->name;
        place.line += place.line ? lines_before : 0;
        spf_trace_report(sink->ingest->trace, tally->kind, spf_text_of(tally->detail), tally->count,
                         place);
    }
}

void spf_sink_commit(spf_sink *sink, uint64_t lines_before)
{
    spf_ingest *ingest = sink->ingest;
    spf_sink_seal(sink);
    for (size_t i = 0; i < sink->packer.runs.count; i++)
        check_memory(sink, SPF_PUSH(ingest->runs, sink->packer.runs.items[i]));
    sink->packer.runs.count = 0;

    for (size_t i = 0; i < sink->aliases.count; i++) {
        spf_alias said = sink->aliases.items[i];
        if (!spf_map_get(&ingest->aliases, said.alias, 0))
            check_memory(sink, spf_map_set(&ingest->aliases, said.alias, 0, said.target));
    }
    for (size_t i = 0; i < sink->attachments.count; i++) {
        spf_attachment *row = SPF_APPEND(spf_attachment, &ingest->trace->attachments);
        if (row)
            *row = sink->attachments.items[i];
    }
    commit_to_source(sink);
    commit_diagnostics(sink, lines_before);
    spf_sink_discard(sink);
}

void spf_sink_discard(spf_sink *sink)
{
    spf_drop_runs(&sink->packer);
    spf_args_discard(&sink->args);
    sink->diagnostics.count = 0;
    sink->clocks.count = 0;
    sink->attachments.count = 0;
    sink->aliases.count = 0;
    sink->true_ids.count = 0;
    sink->first_ts = INT64_MAX;
    sink->last_ts = INT64_MIN;
    sink->cpu_count = 0;
}
