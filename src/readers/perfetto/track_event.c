/* Track events to records. */
#include <inttypes.h>

#include "model/chrome_keys.h"
#include "readers/perfetto/annotations.h"

static const spf_diagnostic_kind event_without_type = {
    "event_without_type", SPF_WARNING,
    "A track event had no known type or phase, and was skipped."};

typedef struct track_event {
    const spf_job *job;
    spf_sink *sink;
    spf_record record;
    uint64_t type;
    bool has_args;
    bool has_typed_args;
    bool has_flows;

    /* Of its legacy part. */
    uint32_t present;
    uint64_t legacy[PB_LEGACY_EVENT_TID_OVERRIDE + 1];
    spf_text id_scope;
    spf_fields flow_labels; /* the whole part, if it has any */
} track_event;

#define HAS_LEGACY(event, field) ((event)->present >> PB_LEGACY_EVENT_##field & 1)
#define LEGACY(event, field) \
    (HAS_LEGACY(event, field) ? (event)->legacy[PB_LEGACY_EVENT_##field] : 0)

static void read_legacy(track_event *event, spf_text bytes)
{
    spf_fields fields = spf_fields_of(bytes);
    spf_field field;
    while (spf_next_field(&fields, &field)) {
        uint32_t number = spf_field_number(&field);
        if (field.tag == SPF_BYTES_TAG(PB_LEGACY_EVENT_ID_SCOPE)) {
            event->id_scope = spf_field_text(&field);
        } else if (number < SPF_COUNT(event->legacy)) {
            event->present |= 1U << number;
            event->legacy[number] = field.value;
        } else {
            event->flow_labels = spf_fields_of(bytes);
        }
    }
}

static spf_name join_categories(spf_worker *worker, spf_name first, spf_name second)
{
    if (!first || !second)
        return first | second;
    uint64_t known = spf_map_get(&worker->memo, first, second);
    if (known)
        return (spf_name)known;
    /* The limit keeps a long list from costing the square of its length. */
    if (spf_worker_text(worker, first).length > 1024)
        return first;
    spf_name joined = spf_worker_format(worker, "%s,%s", spf_worker_text(worker, first).data,
                                        spf_worker_text(worker, second).data);
    spf_worker_check(worker, joined && spf_map_set(&worker->memo, first, second, joined));
    return joined;
}

static void add_category(track_event *event, spf_name category)
{
    event->record.category = join_categories(event->job->worker, event->record.category, category);
}

static void read_event(track_event *event)
{
    const spf_job *job = event->job;
    spf_fields fields = spf_fields_of(job->packet->payload);
    spf_field field;
    uint64_t name_iid = 0;
    while (spf_next_field(&fields, &field)) {
        switch (field.tag) {
        case SPF_VARINT_TAG(PB_TRACK_EVENT_TYPE):
            event->type = field.value;
            break;
        case SPF_VARINT_TAG(PB_TRACK_EVENT_NAME_IID):
            name_iid = field.value;
            break;
        case SPF_BYTES_TAG(PB_TRACK_EVENT_NAME):
            event->record.name = spf_sink_name(event->sink, spf_field_text(&field));
            break;
        case SPF_VARINT_TAG(PB_TRACK_EVENT_CATEGORY_IIDS):
            add_category(event, spf_interned_name(job->interned, PB_INTERNED_DATA_EVENT_CATEGORIES,
                                                  field.value));
            break;
        case SPF_BYTES_TAG(PB_TRACK_EVENT_CATEGORIES):
            add_category(event, spf_sink_name(event->sink, spf_field_text(&field)));
            break;
        case SPF_BYTES_TAG(PB_TRACK_EVENT_LEGACY_EVENT):
            read_legacy(event, spf_field_text(&field));
            break;
        case SPF_VARINT_TAG(PB_TRACK_EVENT_TRACK_UUID):
        case SPF_VARINT_TAG(PB_TRACK_EVENT_EXTRA_COUNTER_VALUES):
            break;
        case SPF_FIXED64_TAG(PB_TRACK_EVENT_FLOW_IDS):
        case SPF_FIXED64_TAG(PB_TRACK_EVENT_TERMINATING_FLOW_IDS):
        case SPF_BYTES_TAG(PB_TRACK_EVENT_FLOW_IDS):
        case SPF_BYTES_TAG(PB_TRACK_EVENT_TERMINATING_FLOW_IDS):
        case SPF_VARINT_TAG(PB_TRACK_EVENT_FLOW_IDS_OLD):
        case SPF_VARINT_TAG(PB_TRACK_EVENT_TERMINATING_FLOW_IDS_OLD):
            event->has_flows = true;
            break;
        default:
            *(spf_is_typed_arg(spf_field_number(&field)) ? &event->has_typed_args
                                                         : &event->has_args) = true;
        }
    }
    if (name_iid || (name_iid = LEGACY(event, NAME_IID)))
        event->record.name =
            spf_interned_name(job->interned, PB_INTERNED_DATA_EVENT_NAMES, name_iid);
}

static void finish_args(track_event *event, unsigned needs)
{
    if (!spf_sink_wants(event->sink, needs))
        return;
    if (event->has_args)
        spf_add_track_event_args(event->job);
    if (event->has_typed_args)
        spf_add_typed_args(event->job);
    if (event->sink->args.pending.length)
        event->record.args = spf_args_finish(&event->sink->args);
}

typedef struct flow_label {
    uint64_t id;
    spf_name name;
    spf_name category;
} flow_label;

static void emit_flow(const track_event *event, flow_label label, unsigned flags)
{
    spf_emit(event->sink, (spf_record){.kind = SPF_RECORD_FLOW,
                                       .ts = event->record.ts,
                                       .value = (int64_t)label.id,
                                       .name = label.name,
                                       .category = label.category,
                                       .flags = (uint8_t)flags});
}

/* All zero if there are no more. */
static flow_label next_label(const track_event *event, spf_fields *fields, uint32_t number)
{
    flow_label label = {0};
    spf_field field;
    do {
        if (!spf_next_field(fields, &field))
            return label;
    } while (field.tag != SPF_BYTES_TAG(number));
    const spf_job *job = event->job;
    for (spf_fields parts = spf_fields_of(spf_field_text(&field));
         spf_next_field(&parts, &field);) {
        if (field.tag == SPF_FIXED64_TAG(PB_FLOW_LABEL_ID))
            label.id = field.value;
        else if (field.tag == SPF_VARINT_TAG(PB_FLOW_LABEL_NAME_IID))
            label.name =
                spf_interned_name(job->interned, PB_INTERNED_DATA_EVENT_NAMES, field.value);
        else if (field.tag == SPF_VARINT_TAG(PB_FLOW_LABEL_CATEGORY_IID))
            label.category =
                spf_interned_name(job->interned, PB_INTERNED_DATA_EVENT_CATEGORIES, field.value);
    }
    return label;
}

static void emit_flow_list(const track_event *event, uint32_t number, uint32_t old_number,
                           uint32_t label_number, unsigned flags)
{
    spf_text payload = event->job->packet->payload;
    spf_numbers ids = spf_numbers_of(payload, SPF_FIXED64_TAG(number));
    uint64_t id;
    spf_fields labels = event->flow_labels;
    flow_label label = next_label(event, &labels, label_number);
    bool has_any = false;
    for (; spf_next_number(&ids, &id); has_any = true) {
        /* Our writer's mark for an arrow whose target starts first, so its ends are swapped. */
        unsigned backward = SPF_FLOW_PAIR | (flags & SPF_FLOW_OUT ? SPF_FLOW_IN : SPF_FLOW_OUT);
        emit_flow(event, label.id == id ? label : (flow_label){.id = id},
                  id >> 32 == PB_FLOW_ID_BACKWARD ? backward : flags);
        if (label.id == id)
            label = next_label(event, &labels, label_number);
    }
    ids = spf_numbers_of(payload, SPF_VARINT_TAG(old_number));
    while (!has_any && spf_next_number(&ids, &id))
        emit_flow(event, (flow_label){.id = id}, flags);
}

static void emit_flows(const track_event *event)
{
    static const uint8_t directions[] = {[PB_FLOW_IN] = SPF_FLOW_IN | SPF_FLOW_FANS_OUT,
                                         [PB_FLOW_OUT] = SPF_FLOW_OUT,
                                         [PB_FLOW_INOUT] = SPF_FLOW_IN | SPF_FLOW_OUT};
    uint64_t direction = LEGACY(event, FLOW_DIRECTION);
    if (HAS_LEGACY(event, BIND_ID) && direction && direction < SPF_COUNT(directions))
        emit_flow(event, (flow_label){.id = LEGACY(event, BIND_ID)}, directions[direction]);
    if (!event->has_flows)
        return;
    emit_flow_list(event, PB_TRACK_EVENT_FLOW_IDS, PB_TRACK_EVENT_FLOW_IDS_OLD,
                   PB_LEGACY_EVENT_FLOW_LABELS, SPF_FLOW_IN | SPF_FLOW_OUT);
    emit_flow_list(event, PB_TRACK_EVENT_TERMINATING_FLOW_IDS,
                   PB_TRACK_EVENT_TERMINATING_FLOW_IDS_OLD, PB_LEGACY_EVENT_TERMINATING_FLOW_LABELS,
                   SPF_FLOW_IN);
}

static void emit_span(track_event *event, spf_record_kind kind)
{
    event->record.kind = (uint8_t)kind;
    if (spf_sink_wants(event->sink, SPF_NEED_SPANS))
        finish_args(event, SPF_NEED_ARGS);
    spf_emit(event->sink, event->record);
    if (spf_sink_wants(event->sink, SPF_NEED_FLOWS))
        emit_flows(event);
}

/* Tracks that share lanes each keep a stack, as async spans with one id do. */
static void emit_on_track(track_event *event, spf_record_kind kind, spf_record_kind async_kind)
{
    bool shares_lanes = event->job->flags & SPF_JOB_SHARES_LANES;
    if (shares_lanes) {
        event->record.value = event->job->track_number;
        event->record.other = event->job->worker->lane_scope;
    }
    emit_span(event, shares_lanes ? async_kind : kind);
}

static uint64_t legacy_id(const track_event *event)
{
    if (HAS_LEGACY(event, UNSCOPED_ID))
        return LEGACY(event, UNSCOPED_ID);
    return HAS_LEGACY(event, GLOBAL_ID) ? LEGACY(event, GLOBAL_ID) : LEGACY(event, LOCAL_ID);
}

static void emit_async(track_event *event, spf_record_kind kind, bool is_scoped_by_name)
{
    spf_record *record = &event->record;
    spf_key owner = HAS_LEGACY(event, LOCAL_ID) ? event->job->process : 0;
    spf_name scope = is_scoped_by_name && !event->id_scope.length ? record->name : record->category;
    spf_name id_scope = event->id_scope.length ? spf_sink_name(event->sink, event->id_scope) : 0;
    record->other = spf_scope_key(event->sink, SPF_SCOPE_LEGACY, owner, scope, id_scope);
    record->value = (int64_t)legacy_id(event);
    record->subject =
        kind == SPF_RECORD_ASYNC_END ? 0 : spf_track_key(event->sink, owner, record->name);
    emit_span(event, kind);
}

static void emit_legacy_flow(track_event *event, unsigned flags)
{
    spf_record record = event->record;
    record.kind = SPF_RECORD_FLOW;
    record.flags = (uint8_t)flags;
    record.value = (int64_t)legacy_id(event);
    record.other = spf_scope_key(event->sink, SPF_SCOPE_LEGACY,
                                 HAS_LEGACY(event, LOCAL_ID) ? event->job->process : 0, record.name,
                                 record.category);
    if (spf_sink_wants(event->sink, SPF_NEED_FLOWS))
        spf_emit(event->sink, record);
    else
        spf_sink_note_time(event->sink, record.ts);
}

static void emit_legacy_instant(track_event *event)
{
    uint64_t scope = LEGACY(event, INSTANT_EVENT_SCOPE);
    if (scope != PB_SCOPE_GLOBAL && scope != PB_SCOPE_PROCESS) {
        emit_on_track(event, SPF_RECORD_INSTANT, SPF_RECORD_ASYNC_INSTANT);
        return;
    }
    event->record.subject =
        spf_track_key(event->sink, scope == PB_SCOPE_PROCESS ? event->job->process : 0, 0);
    emit_span(event, SPF_RECORD_INSTANT);
}

static void emit_legacy_counter(const track_event *event, const spf_arg *arg)
{
    spf_worker *worker = event->job->worker;
    spf_name name =
        spf_worker_format(worker, "%s %s", spf_worker_text(worker, event->record.name).data,
                          spf_worker_text(worker, arg->key).data);
    spf_key key = spf_counter_key(event->sink, event->job->process, name);
    if (arg->type == SPF_ARG_REAL)
        spf_emit_real(event->sink, event->record.ts, key, arg->real);
    else if (arg->type == SPF_ARG_INT || arg->type == SPF_ARG_UINT)
        spf_emit_integer(event->sink, event->record.ts, key, arg->integer);
}

static void emit_legacy_name(const track_event *event, const spf_arg *arg)
{
    const spf_job *job = event->job;
    spf_text kind = spf_worker_text(job->worker, event->record.name);
    spf_name name = arg->name ? arg->name : spf_sink_name(event->sink, arg->text);
    if (!job->process || !name)
        return;
    int64_t pid = spf_key_spec_of(event->sink->ingest, job->process)->pid;
    if (spf_text_equals(kind, SPF_TEXT("process_name")))
        spf_emit_mention(event->sink, job->ts,
                         spf_process_key(event->sink, pid, name, SPF_RANK_KERNEL));
    else if (spf_text_equals(kind, SPF_TEXT("thread_name")) && job->thread)
        spf_emit_mention(event->sink, job->ts,
                         spf_thread_key(event->sink, pid, job->tid, name, SPF_RANK_DECLARED));
}

static void each_annotation(const track_event *event,
                            void (*visit)(const track_event *event, const spf_arg *arg))
{
    spf_fields fields = spf_fields_of(event->job->packet->payload);
    spf_field field;
    while (spf_seek_field(&fields, SPF_BYTES_TAG(PB_TRACK_EVENT_DEBUG_ANNOTATIONS), &field)) {
        spf_annotation annotation;
        spf_read_annotation(event->job, spf_field_text(&field), &annotation);
        visit(event, &annotation.arg);
    }
}

/* Gives a part of V8's profile the keys that it has in JSON: "id", and "args" around its data. */
static void shape_profile_part(track_event *event)
{
    spf_worker *worker = event->job->worker;
    spf_args_builder *args = &event->sink->args;
    const spf_pool *strings = event->sink->ingest->trace->strings;
    spf_name id = spf_worker_name(worker, "id");
    spf_name data = spf_worker_name(worker, SPF_PROFILE_DATA_KEY);
    spf_args rest = event->record.args;
    spf_arg arg;
    bool lacks_id = !spf_args_find(rest, strings, id, &arg) && HAS_LEGACY(event, UNSCOPED_ID);
    while (spf_args_next(&rest, strings, &arg)) {
        if (arg.type != SPF_ARG_JSON) {
            spf_add_scalar_arg(event->sink, &arg);
        } else if (arg.key != data) {
            spf_args_add_text(args, arg.key, SPF_ARG_JSON, arg.text);
        } else {
            worker->json.length = 0;
            spf_buffer_add(&worker->json, SPF_TEXT(SPF_PROFILE_DATA_START));
            spf_buffer_add(&worker->json, arg.text);
            spf_buffer_add_char(&worker->json, '}');
            spf_add_written_json(worker, spf_worker_name(worker, "args"));
        }
    }
    if (lacks_id)
        spf_args_add_name(args, id, SPF_ARG_STRING,
                          spf_worker_format(worker, "0x%" PRIx64, LEGACY(event, UNSCOPED_ID)));
    event->record.args = spf_args_finish(args);
}

static void emit_raw(track_event *event, char phase)
{
    spf_worker *worker = event->job->worker;
    spf_record *record = &event->record;
    if (!spf_sink_wants(event->sink, SPF_NEED_EVENTS)) {
        spf_sink_note_time(event->sink, record->ts);
        return;
    }
    if (spf_wants_event_fields(event->sink)) {
        spf_add_string_arg(event->sink, spf_worker_name(worker, "ph"), (spf_text){&phase, 1});
        if (record->category)
            spf_args_add_name(&event->sink->args, spf_worker_name(worker, "cat"), SPF_ARG_STRING,
                              record->category);
        finish_args(event, SPF_NEED_ARGS | SPF_NEED_FIELDS);
        if (phase == 'P')
            shape_profile_part(event);
    }
    spf_emit(event->sink, (spf_record){.kind = SPF_RECORD_EVENT,
                                       .ts = record->ts,
                                       .subject = event->job->thread,
                                       .name = record->name,
                                       .args = record->args,
                                       .other = SPF_EVENT_CHROME,
                                       .cpu = SPF_NO_CPU});
}

static void emit_legacy(track_event *event, char phase)
{
    switch (phase) {
    case 'B':
        emit_on_track(event, SPF_RECORD_BEGIN, SPF_RECORD_ASYNC_BEGIN);
        break;
    case 'E':
        emit_on_track(event, SPF_RECORD_END, SPF_RECORD_ASYNC_END);
        break;
    case 'X':
        event->record.value = (int64_t)(LEGACY(event, DURATION_US) * 1000);
        emit_span(event, SPF_RECORD_COMPLETE);
        break;
    case 'i':
    case 'I':
    case 'R':
        emit_legacy_instant(event);
        break;
    case 'b':
    case 'S':
        emit_async(event, SPF_RECORD_ASYNC_BEGIN, phase == 'S');
        break;
    case 'e':
    case 'F':
        emit_async(event, SPF_RECORD_ASYNC_END, phase == 'F');
        break;
    case 'n':
    case 'T':
    case 'p':
        emit_async(event, SPF_RECORD_ASYNC_INSTANT, phase != 'n');
        break;
    case 's':
        emit_legacy_flow(event, SPF_FLOW_OUT | SPF_BIND_ENCLOSING);
        break;
    case 't':
        emit_legacy_flow(event, SPF_FLOW_IN | SPF_FLOW_OUT | SPF_BIND_ENCLOSING);
        break;
    case 'f':
        emit_legacy_flow(
            event, SPF_FLOW_IN | SPF_FLOW_FANS_OUT |
                       (LEGACY(event, BIND_TO_ENCLOSING) ? SPF_BIND_ENCLOSING : SPF_BIND_NEXT));
        break;
    case 'C':
        each_annotation(event, emit_legacy_counter);
        break;
    case 'M':
        each_annotation(event, emit_legacy_name);
        break;
    default:
        emit_raw(event, phase);
    }
}

/* A state lasts until the track's next. */
static void emit_state(track_event *event)
{
    if (event->job->flags & SPF_JOB_ENDS_STATE)
        spf_emit(event->sink, (spf_record){.kind = SPF_RECORD_END,
                                           .ts = event->record.ts,
                                           .subject = event->record.subject,
                                           .stretch = event->record.stretch});
    if (event->record.name)
        emit_span(event, SPF_RECORD_BEGIN);
}

void spf_decode_track_event(const spf_job *job)
{
    track_event event;
    event.job = job;
    event.sink = job->worker->sink;
    event.record = (spf_record){.ts = job->ts, .subject = job->track, .stretch = job->stretch};
    event.type = event.present = 0;
    event.has_args = event.has_typed_args = event.has_flows = false;
    event.id_scope = SPF_TEXT("");
    event.flow_labels = spf_fields_of(SPF_TEXT(""));
    read_event(&event);
    uint64_t phase = LEGACY(&event, PHASE);
    if (phase && phase <= INT8_MAX)
        emit_legacy(&event, (char)phase);
    else if (event.type == PB_TYPE_SLICE_BEGIN)
        emit_on_track(&event, SPF_RECORD_BEGIN, SPF_RECORD_ASYNC_BEGIN);
    else if (event.type == PB_TYPE_SLICE_END)
        emit_on_track(&event, SPF_RECORD_END, SPF_RECORD_ASYNC_END);
    else if (event.type == PB_TYPE_INSTANT)
        emit_on_track(&event, SPF_RECORD_INSTANT, SPF_RECORD_ASYNC_INSTANT);
    else if (event.type == PB_TYPE_STATE)
        emit_state(&event);
    else
        spf_worker_report(job->worker, &event_without_type, "", job->packet);
}
