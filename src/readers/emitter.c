#include "readers/emitter.h"

_Static_assert(SPF_FLOW_ENDS == (int)SPF_FLOW_IN && SPF_FLOW_STARTS == (int)SPF_FLOW_OUT,
               "a flow's role is its record's flags");

static spf_name name_of(const spf_emitter *emitter, spf_text text)
{
    return text.length ? spf_sink_name(emitter->sink, text) : 0;
}

spf_key spf_emit_process(spf_emitter *emitter, int64_t pid)
{
    return spf_process_key(emitter->sink, pid, 0, 0);
}

spf_key spf_emit_thread(spf_emitter *emitter, int64_t pid, int64_t tid)
{
    return spf_thread_key(emitter->sink, pid, tid, 0, 0);
}

spf_key spf_emit_track(spf_emitter *emitter, spf_key owner, spf_text name)
{
    return spf_track_key(emitter->sink, owner, name_of(emitter, name));
}

void spf_emit_name(spf_emitter *emitter, spf_key task, spf_text name)
{
    if (!task)
        return;
    spf_key_spec spec = *spf_key_spec_of(emitter->sink->ingest, task);
    if (spec.type != SPF_KEY_PROCESS && spec.type != SPF_KEY_THREAD)
        return;
    spec.name = name_of(emitter, name);
    spec.rank = SPF_RANK_DECLARED;
    spf_emit_mention(emitter->sink, SPF_TIMELESS, spf_sink_key(emitter->sink, spec));
}

void spf_emit_arg(spf_emitter *emitter, spf_text key, spf_value value)
{
    if (spf_sink_wants(emitter->sink, SPF_NEED_ARGS))
        spf_args_add_value(&emitter->sink->args, name_of(emitter, key), value);
}

static void emit_span(spf_emitter *emitter, spf_record record, spf_text category, spf_text name)
{
    record.category = name_of(emitter, category);
    record.name = name_of(emitter, name);
    record.args = spf_args_finish(&emitter->sink->args);
    emitter->span_ts = record.ts;
    emitter->has_span = true;
    spf_emit(emitter->sink, record);
}

void spf_emit_span(spf_emitter *emitter, spf_key on, spf_text category, spf_text name, int64_t ts,
                   int64_t dur)
{
    spf_record record = {.kind = SPF_RECORD_COMPLETE, .subject = on, .ts = ts, .value = dur};
    emit_span(emitter, record, category, name);
}

void spf_emit_instant(spf_emitter *emitter, spf_key on, spf_text category, spf_text name,
                      int64_t ts)
{
    emit_span(emitter, (spf_record){.kind = SPF_RECORD_INSTANT, .subject = on, .ts = ts}, category,
              name);
}

void spf_emit_begin(spf_emitter *emitter, spf_key on, spf_text category, spf_text name, int64_t ts)
{
    emit_span(emitter, (spf_record){.kind = SPF_RECORD_BEGIN, .subject = on, .ts = ts}, category,
              name);
}

void spf_emit_end(spf_emitter *emitter, spf_key on, int64_t ts)
{
    emit_span(emitter, (spf_record){.kind = SPF_RECORD_END, .subject = on, .ts = ts}, SPF_TEXT(""),
              SPF_TEXT(""));
}

static spf_record async_record(uint8_t kind, spf_key track, uint64_t id, int64_t ts)
{
    return (spf_record){
        .kind = kind, .subject = track, .other = track, .value = (int64_t)id, .ts = ts};
}

void spf_emit_async_begin(spf_emitter *emitter, spf_key track, uint64_t id, spf_text category,
                          spf_text name, int64_t ts)
{
    emit_span(emitter, async_record(SPF_RECORD_ASYNC_BEGIN, track, id, ts), category, name);
}

void spf_emit_async_end(spf_emitter *emitter, spf_key track, uint64_t id, int64_t ts)
{
    emit_span(emitter, async_record(SPF_RECORD_ASYNC_END, track, id, ts), SPF_TEXT(""),
              SPF_TEXT(""));
}

void spf_emit_counter(spf_emitter *emitter, spf_key owner, spf_text name, spf_text unit, int64_t ts,
                      spf_value value)
{
    spf_record record = {.kind = SPF_RECORD_COUNTER, .ts = ts, .value = value.integer};
    if (value.type == SPF_VALUE_REAL) {
        memcpy(&record.value, &value.real, sizeof value.real);
        record.flags = SPF_REAL;
    } else if (value.type != SPF_VALUE_INTEGER) {
        return;
    }
    spf_key_spec spec = {.type = SPF_KEY_COUNTER, .owner = owner, .name = name_of(emitter, name)};
    spec.extra = name_of(emitter, unit);
    record.subject = spf_sink_key(emitter->sink, spec);
    spf_emit(emitter->sink, record);
}

void spf_emit_flow(spf_emitter *emitter, uint64_t id, spf_flow_role role)
{
    if (emitter->has_span && spf_sink_wants(emitter->sink, SPF_NEED_FLOWS))
        spf_emit(emitter->sink, (spf_record){.kind = SPF_RECORD_FLOW,
                                             .ts = emitter->span_ts,
                                             .value = (int64_t)id,
                                             .flags = (uint8_t)(role & SPF_FLOW_PASSES)});
}

void spf_emit_diagnostic(spf_emitter *emitter, const spf_diagnostic_kind *kind, spf_text detail)
{
    spf_sink_report(emitter->sink, kind, detail.length ? detail : SPF_NO_DETAIL, 1, emitter->place);
}
