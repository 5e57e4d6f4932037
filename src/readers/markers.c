/* The grammar of atrace markers: what programs write to the kernel's trace_marker file. */
#include "base/number.h"
#include "model/findings.h"
#include "readers/kernel.h"

static const spf_diagnostic_kind marker_unreadable = {
    "marker_unreadable", SPF_DAMAGE,
    "An atrace marker lacked a field, or had text for a number. It was kept as a raw event."};

typedef struct marker {
    const spf_kernel_event *event;
    spf_sink *sink;
    int64_t pid;
} marker;

static spf_key process_of(const marker *self)
{
    return spf_process_key(self->sink, self->pid, 0, 0);
}

/* For markers that belong to a process, which exists whether or not the marker is wanted. */
static bool skips(const marker *self, unsigned need)
{
    if (!spf_kernel_skips(self->event, need, 0)) {
        spf_kernel_mention(self->event);
        return false;
    }
    if (spf_sink_wants(self->sink, SPF_NEED_THREAD_NAMES))
        spf_kernel_emit(self->event,
                        (spf_record){.kind = SPF_RECORD_MENTION, .subject = process_of(self)});
    return true;
}

/* `pid` is SPF_NO_ID for a global counter. */
static void emit_counter(const marker *self, int64_t pid, spf_text text, int64_t value,
                         uint8_t flags)
{
    spf_sink *sink = self->sink;
    spf_name name = spf_sink_name(sink, text);
    spf_key unkept = 0;
    spf_key *track = pid == (uint32_t)pid
                         ? spf_sink_memo(sink, SPF_MEMO_MARKER_COUNTER, (uint32_t)pid, name)
                         : &unkept;
    if (!*track)
        *track =
            spf_counter_key(sink, pid == SPF_NO_ID ? 0 : spf_process_key(sink, pid, 0, 0), name);
    spf_kernel_emit(self->event, (spf_record){.kind = SPF_RECORD_COUNTER,
                                              .flags = flags,
                                              .subject = *track,
                                              .value = value});
}

/* Perfetto marks the victim of Android's low-memory killer. */
static void mark_kill(const marker *self, int64_t victim)
{
    spf_sink *sink = self->sink;
    spf_key track = spf_track_key(sink, spf_process_key(sink, victim, 0, 0),
                                  spf_sink_name(sink, SPF_TEXT("LMK")));
    spf_kernel_emit(self->event, (spf_record){.kind = SPF_RECORD_INSTANT,
                                              .subject = track,
                                              .name = spf_sink_name(sink, SPF_TEXT("mem.lmk"))});
}

/* The fields after "lmk," are the victim, the reason and its oom_score_adj. */
static void read_kill(const marker *self, spf_text fields)
{
    int64_t victim;
    int64_t score;
    if (!spf_parse_int(spf_take_until(&fields, ','), &victim))
        return;
    spf_take_until(&fields, ',');
    if (!spf_parse_int(spf_take_until(&fields, ','), &score))
        return;
    emit_counter(self, victim, SPF_TEXT("oom_score_adj"), score, 0);
    mark_kill(self, victim);
}

static inline void emit_on_thread(const marker *self, spf_record_kind kind, spf_text name)
{
    if (!spf_kernel_skips(self->event, SPF_NEED_SPANS, self->pid))
        spf_kernel_emit(self->event, (spf_record){.kind = (uint8_t)kind,
                                                  .subject = self->event->task,
                                                  .name = spf_sink_name(self->sink, name),
                                                  .value = self->pid});
}

static void begin(const marker *self, spf_text name)
{
    emit_on_thread(self, SPF_RECORD_BEGIN, name.length ? name : SPF_TEXT("[empty slice name]"));
    if (spf_take_prefix(&name, SPF_TEXT("lmk,")))
        read_kill(self, name);
}

static void count(const marker *self, spf_text name, int64_t value, uint8_t flags)
{
    if (value && !flags && spf_text_equals(name, SPF_TEXT("kill_one_process")))
        mark_kill(self, value);
    if (skips(self, SPF_NEED_COUNTERS))
        return;
    bool is_global = spf_text_equals(name, SPF_TEXT("ScreenState")) ||
                     spf_starts_with(name, SPF_TEXT("battery_stats."));
    emit_counter(self, is_global ? SPF_NO_ID : self->pid, name, value, flags);
}

static bool parse_value(spf_text text, int64_t *value, uint8_t *flags)
{
    *flags = 0;
    if (spf_parse_int(text, value))
        return true;
    double real;
    if (!spf_parse_real(text, &real))
        return false;
    memcpy(value, &real, sizeof real);
    *flags = SPF_REAL;
    return true;
}

/* Nothing escapes a bar in a name, so the name runs on to the first field that is a number. */
static bool take_name_and_value(spf_text fields, spf_text *name, int64_t *value, uint8_t *flags)
{
    *name = spf_take_until(&fields, '|');
    while (fields.length) {
        spf_text field = spf_take_until(&fields, '|');
        if (parse_value(field, value, flags))
            return name->length > 0;
        *name = spf_text_between(name->data, spf_text_end(field));
    }
    return false;
}

/* Spans of S and G markers with one name and cookie are still apart, as `is_named_track` says. */
static void emit_async(const marker *self, spf_text track_name, bool is_named_track,
                       spf_record record)
{
    if (skips(self, SPF_NEED_SPANS) && !spf_names_range(track_name))
        return;
    bool is_global = record.kind == SPF_RECORD_ASYNC_INSTANT &&
                     spf_text_equals(track_name, SPF_TEXT("DeviceStateChanged"));
    record.subject =
        spf_sink_key(self->sink, (spf_key_spec){.type = SPF_KEY_TRACK,
                                                .owner = is_global ? 0 : process_of(self),
                                                .name = spf_sink_name(self->sink, track_name),
                                                .id = is_named_track});
    /* An instant has no cookie, so it must meet none of the open spans. */
    record.other = record.kind == SPF_RECORD_ASYNC_INSTANT ? self->event->task : record.subject;
    spf_kernel_emit(self->event, record);
}

static bool read_async(const marker *self, spf_text fields, bool is_begin)
{
    spf_record record = {.kind = is_begin ? SPF_RECORD_ASYNC_BEGIN : SPF_RECORD_ASYNC_END};
    spf_text name;
    if (!take_name_and_value(fields, &name, &record.value, &record.flags))
        return false;
    record.flags = SPF_NO_NESTING;
    record.name = is_begin ? spf_sink_name(self->sink, name) : 0;
    emit_async(self, name, false, record);
    return true;
}

static bool read_on_track(const marker *self, spf_text fields, spf_record_kind kind)
{
    spf_record record = {.kind = (uint8_t)kind};
    spf_text track = spf_take_until(&fields, '|');
    spf_text name = fields;
    bool is_whole;
    if (kind == SPF_RECORD_ASYNC_INSTANT) {
        name = spf_take_until(&fields, '|');
        is_whole = name.length > 0;
    } else {
        is_whole = take_name_and_value(fields, &name, &record.value, &record.flags) ||
                   (kind == SPF_RECORD_ASYNC_END && spf_parse_int(name, &record.value));
    }
    if (!is_whole || !track.length)
        return false;
    record.flags = 0;
    record.name = kind == SPF_RECORD_ASYNC_END ? 0 : spf_sink_name(self->sink, name);
    emit_async(self, track, true, record);
    return true;
}

static bool read_fields(const marker *self, char type, spf_text fields)
{
    spf_text name;
    int64_t value;
    uint8_t flags;
    switch (type) {
    case 'B':
        begin(self, fields);
        return true;
    case 'I':
        name = spf_take_until(&fields, '|');
        if (name.length)
            emit_on_thread(self, SPF_RECORD_INSTANT, name);
        return name.length > 0;
    case 'C':
        if (!take_name_and_value(fields, &name, &value, &flags))
            return false;
        count(self, name, value, flags);
        return true;
    case 'S':
    case 'F':
        return read_async(self, fields, type == 'S');
    case 'G':
    case 'T':
        return read_on_track(self, fields, SPF_RECORD_ASYNC_BEGIN);
    case 'H':
    case 'U':
        return read_on_track(self, fields, SPF_RECORD_ASYNC_END);
    default:
        return read_on_track(self, fields, SPF_RECORD_ASYNC_INSTANT);
    }
}

static void keep_raw(const spf_kernel_event *event, spf_text name, spf_text text)
{
    spf_sink *sink = event->sink;
    if (spf_wants_event_fields(sink))
        spf_args_add_text(&sink->args, spf_sink_name(sink, SPF_TEXT(SPF_FREE_TEXT_KEY)),
                          SPF_ARG_STRING, text);
    spf_kernel_raw(event, spf_sink_name(sink, name), spf_args_finish(&sink->args));
}

static void read_clock_sync(const spf_kernel_event *event, spf_text text, spf_text fields)
{
    spf_clock_reading reading = {.ts = event->ts};
    bool is_known = true;
    if (spf_take_prefix(&fields, SPF_TEXT("parent_ts="))) {
        reading.clock = SPF_CLOCK_MONOTONIC;
        is_known = spf_take_scaled(&fields, 9, &reading.value);
        reading.value = reading.value ? reading.value : event->ts;
    } else if (spf_take_prefix(&fields, SPF_TEXT("realtime_ts="))) {
        reading.clock = SPF_CLOCK_REALTIME;
        is_known = spf_take_scaled(&fields, 6, &reading.value);
    } else {
        reading.clock = SPF_CLOCK_SYNC_MARK;
        is_known = spf_take_prefix(&fields, SPF_TEXT("name="));
        reading.mark = spf_sink_name(event->sink, spf_take_word(&fields));
    }
    if (is_known)
        spf_sink_clock(event->sink, reading);
    /* Old systrace appends a mark at time 0, which is not when anything happened. */
    if (event->ts)
        keep_raw(event, SPF_TEXT("tracing_mark_write"), text);
}

static bool is_marker_type(char type)
{
    return type == 'B' || type == 'C' || (type && strchr("ISFGHNTU", type));
}

void spf_kernel_marker(const spf_kernel_event *event, spf_text text)
{
    while (text.length && (!text.data[text.length - 1] || text.data[text.length - 1] == '\n'))
        text.length--;
    marker self = {.event = event, .sink = event->sink};
    char type = (char)(text.length == 1 || (text.length && text.data[1] == '|') ? text.data[0] : 0);
    spf_text fields = spf_text_after(text, SPF_MIN(text.length, (size_t)2));
    if (type == 'E') {
        /* Its pid adds nothing to its begin's. */
        emit_on_thread(&self, SPF_RECORD_END, SPF_TEXT(""));
        return;
    }
    if (is_marker_type(type) && text.length > 1) {
        if (spf_take_int(&fields, &self.pid) &&
            (!fields.length || spf_take_prefix(&fields, SPF_TEXT("|"))) &&
            read_fields(&self, type, fields))
            return;
        spf_sink_report(event->sink, &marker_unreadable, SPF_NO_DETAIL, 1, event->place);
        /* Its end will come all the same. */
        if (type == 'B')
            emit_on_thread(&(marker){.event = event, .sink = event->sink}, SPF_RECORD_BEGIN_LOST,
                           SPF_TEXT(""));
    }
    fields = text;
    if (spf_take_prefix(&fields, SPF_TEXT("trace_event_clock_sync:")))
        read_clock_sync(event, text, spf_trim_start(fields));
    else
        keep_raw(event, SPF_TEXT("trace_marker"), text);
}

void spf_kernel_typed_marker(const spf_kernel_event *event, char type, int64_t pid, spf_text name,
                             int64_t value)
{
    marker self = {event, event->sink, pid};
    if (type == 'B')
        begin(&self, name);
    else if (type == 'E')
        emit_on_thread(&self, SPF_RECORD_END, SPF_TEXT(""));
    else if (type == 'I')
        emit_on_thread(&self, SPF_RECORD_INSTANT, name);
    else if (type == 'C')
        count(&self, name, value, 0);
    else
        spf_sink_report(event->sink, &marker_unreadable, SPF_NO_DETAIL, 1, event->place);
}
