/* The trace's own tables, as result tables that copy nothing. */
#include "analyzers/cells.h"

#include "model/uncertain.h"

/* Every combination of a state's bits, and then the unknown state. */
#define STATE_COUNT ((size_t)SPF_STATE_RAW + 1)

typedef struct view {
    spf_table table;
    const spf_trace *trace;
    spf_name message_key;
    spf_name priority_key;
    spf_name *state_names; /* by state; set for those that the table has */
    bool shows_uncertain;  /* of spans, in a last column */
} view;

typedef struct view_kind {
    spf_view_info info;
    const spf_column *columns;
    size_t column_count;
    bool (*read_row)(const spf_table *table, size_t row, spf_cell *cells);
    /* Counts the rows, and readies whatever read_row uses. False when memory runs out. */
    bool (*prepare)(view *self, spf_trace *trace);
} view_kind;

static const spf_trace *trace_of(const spf_table *table)
{
    return ((const view *)table)->trace;
}

static inline spf_cell name_cell(const spf_trace *trace, spf_name name)
{
    return spf_name_cell(trace->strings, name);
}

static inline spf_cell pid_cell(const spf_trace *trace, uint32_t process)
{
    return spf_integer_cell_unless(spf_pid_of(trace, process), SPF_NO_ID);
}

static inline spf_cell tid_cell(const spf_trace *trace, uint32_t thread)
{
    return spf_integer_cell_unless(spf_tid_of(trace, thread), SPF_NO_ID);
}

static inline spf_cell thread_name_cell(const spf_trace *trace, uint32_t thread)
{
    return name_cell(trace, trace->threads.items[thread].name);
}

static inline spf_cell cpu_cell(uint16_t cpu)
{
    return spf_integer_cell_unless(cpu, SPF_NO_CPU);
}

#define TEXT(name)            \
    {                         \
        name, SPF_COLUMN_TEXT \
    }
#define INTEGER(name)            \
    {                            \
        name, SPF_COLUMN_INTEGER \
    }
#define DURATION(name)            \
    {                             \
        name, SPF_COLUMN_DURATION \
    }
#define TIME(name)            \
    {                         \
        name, SPF_COLUMN_TIME \
    }
#define OWNER_COLUMNS INTEGER("pid"), INTEGER("tid"), TEXT("process"), TEXT("thread")

/* Fills OWNER_COLUMNS, and returns the cell after them. */
static inline spf_cell *put_owner(spf_cell *cell, const spf_trace *trace, uint32_t process,
                                  uint32_t thread)
{
    *cell++ = pid_cell(trace, process);
    *cell++ = tid_cell(trace, thread);
    *cell++ = name_cell(trace, trace->processes.items[process].name);
    *cell++ = thread_name_cell(trace, thread);
    return cell;
}

static spf_cell *put_thread(spf_cell *cell, const spf_trace *trace, uint32_t thread)
{
    return put_owner(cell, trace, trace->threads.items[thread].process, thread);
}

static size_t state_index(spf_task_state state)
{
    return SPF_MIN(state, STATE_COUNT - 1);
}

static void learn_state(view *self, spf_trace *trace, spf_task_state state)
{
    char letters[SPF_STATE_ROOM];
    if (state < SPF_STATE_RAW && !self->state_names[state])
        self->state_names[state] =
            spf_intern(&trace->names, spf_text_between(letters, spf_put_state(letters, state)));
}

static spf_cell state_cell(const spf_table *table, spf_task_state state)
{
    return name_cell(trace_of(table), ((const view *)table)->state_names[state_index(state)]);
}

static const spf_column span_columns[] = {
    TIME("ts_ns"), DURATION("dur_ns"), DURATION("self_ns"), INTEGER("depth"),
    OWNER_COLUMNS, TEXT("track"),      TEXT("category"),    TEXT("name"),
};

static spf_cell span_time_cell(const spf_span *span, int64_t time)
{
    return spf_integer_cell_unless(spf_span_has_lost_end(span) ? SPF_OPEN : time, SPF_OPEN);
}

static bool prepare_spans(view *self, spf_trace *trace)
{
    self->table.row_count = trace->spans.count;
    return true;
}

static bool read_span(const spf_table *table, size_t row, spf_cell *cell)
{
    const spf_trace *trace = trace_of(table);
    const spf_span *span = SPF_ROW(spf_span, &trace->spans, row);
    const spf_track *track = &trace->tracks.items[span->track];
    *cell++ = spf_integer_cell(span->ts);
    *cell++ = span_time_cell(span, span->dur);
    *cell++ = span_time_cell(span, span->self);
    *cell++ = spf_integer_cell(span->depth);
    cell = put_owner(cell, trace, track->process, track->thread);
    *cell++ = name_cell(trace, track->name);
    *cell++ = name_cell(trace, span->category);
    *cell++ = name_cell(trace, span->name);
    *cell = spf_args_cell(span->args);
    if (((const view *)table)->shows_uncertain)
        cell[table->column_count - 1 - SPF_COUNT(span_columns)] =
            spf_integer_cell((span->flags & SPF_SPAN_UNCERTAIN) != 0);
    return true;
}

static const spf_column counter_columns[] = {
    TIME("ts_ns"),  TEXT("name"), {"value", SPF_COLUMN_REAL}, INTEGER("pid"), INTEGER("cpu"),
    INTEGER("tid"), TEXT("unit"),
};

static bool prepare_counters(view *self, spf_trace *trace)
{
    self->table.row_count = trace->counters.count;
    return true;
}

static bool read_counter(const spf_table *table, size_t row, spf_cell *cell)
{
    const spf_trace *trace = trace_of(table);
    const spf_counter *counter = SPF_ROW(spf_counter, &trace->counters, row);
    const spf_track *track = &trace->tracks.items[counter->track];
    *cell++ = spf_integer_cell(counter->ts);
    *cell++ = name_cell(trace, track->name);
    *cell++ = spf_sample_cell(counter);
    *cell++ = pid_cell(trace, track->process);
    *cell++ = cpu_cell(track->cpu);
    *cell++ = tid_cell(trace, track->thread);
    *cell = name_cell(trace, track->unit);
    return true;
}

static const spf_column sched_columns[] = {
    TIME("ts_ns"),     DURATION("dur_ns"),  INTEGER("cpu"), INTEGER("tid"),  TEXT("thread"),
    TEXT("end_state"), INTEGER("priority"), INTEGER("pid"), TEXT("process"),
};

static bool prepare_sched(view *self, spf_trace *trace)
{
    self->table.row_count = trace->sched.count;
    self->state_names = calloc(STATE_COUNT, sizeof *self->state_names);
    spf_cursor cursor = {.rows = &trace->sched};
    for (const spf_sched *slice; self->state_names && (slice = SPF_NEXT(spf_sched, &cursor));)
        learn_state(self, trace, slice->end_state);
    return self->state_names != NULL;
}

static bool read_sched(const spf_table *table, size_t row, spf_cell *cell)
{
    const spf_trace *trace = trace_of(table);
    const spf_sched *slice = SPF_ROW(spf_sched, &trace->sched, row);
    const spf_thread *thread = &trace->threads.items[slice->thread];
    *cell++ = spf_integer_cell(slice->ts);
    *cell++ = spf_integer_cell_unless(slice->dur, SPF_OPEN);
    *cell++ = cpu_cell(slice->cpu);
    *cell++ = tid_cell(trace, slice->thread);
    *cell++ = name_cell(trace, thread->name);
    *cell++ = state_cell(table, slice->end_state);
    *cell++ = spf_integer_cell(slice->priority);
    *cell++ = pid_cell(trace, thread->process);
    *cell = name_cell(trace, trace->processes.items[thread->process].name);
    return !thread->is_idle;
}

static const spf_column state_columns[] = {
    TIME("ts_ns"),  DURATION("dur_ns"),   OWNER_COLUMNS,      TEXT("state"),
    INTEGER("cpu"), INTEGER("waker_tid"), INTEGER("io_wait"), TEXT("blocked_in"),
};

static bool prepare_states(view *self, spf_trace *trace)
{
    self->table.row_count = trace->states.count;
    self->state_names = calloc(STATE_COUNT, sizeof *self->state_names);
    spf_cursor cursor = {.rows = &trace->states};
    for (const spf_state *stretch; self->state_names && (stretch = SPF_NEXT(spf_state, &cursor));)
        learn_state(self, trace, stretch->state);
    return self->state_names != NULL;
}

static bool read_state(const spf_table *table, size_t row, spf_cell *cell)
{
    const spf_trace *trace = trace_of(table);
    const spf_state *stretch = SPF_ROW(spf_state, &trace->states, row);
    *cell++ = spf_integer_cell(stretch->ts);
    *cell++ = spf_integer_cell_unless(stretch->dur, SPF_OPEN);
    cell = put_thread(cell, trace, stretch->thread);
    *cell++ = state_cell(table, stretch->state);
    *cell++ = cpu_cell(stretch->state == SPF_STATE_RUNNING ? stretch->cpu : SPF_NO_CPU);
    *cell++ = tid_cell(trace, stretch->waker);
    *cell++ = spf_integer_cell_unless(stretch->io_wait, 0);
    *cell = name_cell(trace, stretch->blocked_in);
    return !trace->threads.items[stretch->thread].is_idle;
}

static const spf_column wakeup_columns[] = {
    TIME("ts_ns"),        INTEGER("cpu"), OWNER_COLUMNS,       INTEGER("target_cpu"),
    INTEGER("waker_tid"), TEXT("waker"),  INTEGER("priority"), TEXT("event"),
};

static bool prepare_wakeups(view *self, spf_trace *trace)
{
    self->table.row_count = trace->wakeups.count;
    return true;
}

static bool read_wakeup(const spf_table *table, size_t row, spf_cell *cell)
{
    static const char *const events[] = {
        [SPF_SCHED_WAKING] = "sched_waking",
        [SPF_SCHED_WAKEUP] = "sched_wakeup",
        [SPF_SCHED_WAKEUP_NEW] = "sched_wakeup_new",
    };
    const spf_trace *trace = trace_of(table);
    const spf_wakeup *wakeup = SPF_ROW(spf_wakeup, &trace->wakeups, row);
    *cell++ = spf_integer_cell(wakeup->ts);
    *cell++ = cpu_cell(wakeup->cpu);
    cell = put_thread(cell, trace, wakeup->thread);
    *cell++ = cpu_cell(wakeup->target_cpu);
    *cell++ = tid_cell(trace, wakeup->waker);
    *cell++ = thread_name_cell(trace, wakeup->waker);
    *cell++ = spf_integer_cell(wakeup->priority);
    *cell = spf_string_cell(events[wakeup->kind]);
    return true;
}

static const spf_column event_columns[] = {
    TIME("ts_ns"), INTEGER("cpu"), OWNER_COLUMNS, TEXT("name"), {"args", SPF_COLUMN_JSON},
};

static bool prepare_events(view *self, spf_trace *trace)
{
    self->table.row_count = trace->events.count;
    self->message_key = spf_intern(&trace->names, SPF_TEXT("message"));
    self->priority_key = spf_intern(&trace->names, SPF_TEXT("priority"));
    return true;
}

static bool read_event(const spf_table *table, size_t row, spf_cell *cell)
{
    const spf_trace *trace = trace_of(table);
    const spf_event *event = SPF_ROW(spf_event, &trace->events, row);
    *cell++ = spf_integer_cell(event->ts);
    *cell++ = cpu_cell(event->cpu);
    cell = put_thread(cell, trace, event->thread);
    *cell++ = name_cell(trace, event->name);
    *cell = spf_args_cell(event->args);
    return event->domain != SPF_EVENT_LOG;
}

static const spf_column log_columns[] = {
    TIME("ts_ns"), OWNER_COLUMNS, INTEGER("priority"), TEXT("tag"), TEXT("message"),
};

static spf_cell field_cell(const spf_trace *trace, spf_args args, spf_name key)
{
    spf_arg arg;
    if (!spf_args_find(args, trace->strings, key, &arg))
        return SPF_EMPTY_CELL;
    if (arg.type == SPF_ARG_STRING)
        return (spf_cell){.kind = SPF_CELL_TEXT, .traits = arg.traits, .text = arg.text};
    bool is_whole = arg.type == SPF_ARG_INT || arg.type == SPF_ARG_UINT;
    return is_whole ? spf_integer_cell(arg.integer) : SPF_EMPTY_CELL;
}

static bool read_log(const spf_table *table, size_t row, spf_cell *cell)
{
    const view *self = (const view *)table;
    const spf_event *event = SPF_ROW(spf_event, &self->trace->events, row);
    if (event->domain != SPF_EVENT_LOG)
        return false;
    *cell++ = spf_integer_cell(event->ts);
    cell = put_thread(cell, self->trace, event->thread);
    *cell++ = field_cell(self->trace, event->args, self->priority_key);
    *cell++ = name_cell(self->trace, event->name);
    *cell = field_cell(self->trace, event->args, self->message_key);
    return true;
}

#define FLOW_END_COLUMNS(end)                                                                \
    TIME(end "_ts_ns"), DURATION(end "_dur_ns"), INTEGER(end "_depth"), INTEGER(end "_pid"), \
        INTEGER(end "_tid"), TEXT(end "_name")

static const spf_column flow_columns[] = {
    FLOW_END_COLUMNS("from"),
    FLOW_END_COLUMNS("to"),
    TEXT("category"),
    TEXT("name"),
};

static bool prepare_flows(view *self, spf_trace *trace)
{
    self->table.row_count = trace->flows.count;
    return true;
}

static spf_cell *put_flow_end(spf_cell *cell, const spf_trace *trace, uint64_t row)
{
    const spf_span *span = SPF_ROW(spf_span, &trace->spans, row);
    const spf_track *track = &trace->tracks.items[span->track];
    *cell++ = spf_integer_cell(span->ts);
    *cell++ = span_time_cell(span, span->dur);
    *cell++ = spf_integer_cell(span->depth);
    *cell++ = pid_cell(trace, track->process);
    *cell++ = tid_cell(trace, track->thread);
    *cell++ = name_cell(trace, span->name);
    return cell;
}

static bool read_flow(const spf_table *table, size_t row, spf_cell *cell)
{
    const spf_trace *trace = trace_of(table);
    const spf_flow *flow = SPF_ROW(spf_flow, &trace->flows, row);
    cell = put_flow_end(put_flow_end(cell, trace, flow->from), trace, flow->to);
    *cell++ = name_cell(trace, flow->category);
    *cell = name_cell(trace, flow->name);
    return true;
}

static const spf_column thread_columns[] = {OWNER_COLUMNS, INTEGER("machine")};

static bool prepare_threads(view *self, spf_trace *trace)
{
    self->table.row_count = trace->threads.count;
    return true;
}

static bool read_thread(const spf_table *table, size_t row, spf_cell *cell)
{
    const spf_thread *thread = &trace_of(table)->threads.items[row];
    cell = put_thread(cell, trace_of(table), (uint32_t)row);
    *cell = spf_integer_cell(thread->machine);
    return row > 0 && !thread->is_idle;
}

static const spf_column track_columns[] = {
    INTEGER("id"),  INTEGER("parent_id"), INTEGER("lane_of"), TEXT("kind"),
    INTEGER("cpu"), OWNER_COLUMNS,        TEXT("unit"),       TEXT("name"),
};

static bool prepare_tracks(view *self, spf_trace *trace)
{
    self->table.row_count = trace->tracks.count;
    return true;
}

static bool read_track(const spf_table *table, size_t row, spf_cell *cell)
{
    static const char *const kinds[] = {
        [SPF_TRACK_THREAD] = "thread",
        [SPF_TRACK_NAMED] = "named",
        [SPF_TRACK_COUNTER] = "counter",
    };
    const spf_trace *trace = trace_of(table);
    const spf_track *track = &trace->tracks.items[row];
    *cell++ = spf_integer_cell((int64_t)row);
    *cell++ = spf_integer_cell_unless(track->parent, 0);
    *cell++ = spf_integer_cell_unless(track->first_lane, (int64_t)row);
    *cell++ = spf_string_cell(kinds[track->kind]);
    *cell++ = cpu_cell(track->cpu);
    cell = put_owner(cell, trace, track->process, track->thread);
    *cell++ = name_cell(trace, track->unit);
    *cell = name_cell(trace, track->name);
    return row > 0;
}

#define COLUMNS(array) array, SPF_COUNT(array)
#define NAMES SPF_NEED_THREAD_NAMES
#define FIELDS (SPF_NEED_EVENTS | SPF_NEED_ARGS | NAMES)
#define OWNERS (SPF_NEED_SPANS | SPF_NEED_COUNTERS | NAMES)

static const view_kind kinds[] = {
    {{"spans", "Spans and instants, by start time", SPF_NEED_SPANS | NAMES, true},
     COLUMNS(span_columns),
     read_span,
     prepare_spans},
    {{"counters", "Counter samples", SPF_NEED_COUNTERS, false},
     COLUMNS(counter_columns),
     read_counter,
     prepare_counters},
    {{"sched", "What ran on each CPU, without the idle task", SPF_NEED_SCHED | NAMES, false},
     COLUMNS(sched_columns),
     read_sched,
     prepare_sched},
    {{"states", "When each thread ran, waited or slept", SPF_NEED_SCHED | SPF_NEED_STATES | NAMES,
      false},
     COLUMNS(state_columns),
     read_state,
     prepare_states},
    {{"wakeups", "Which thread woke which", SPF_NEED_SCHED | NAMES, false},
     COLUMNS(wakeup_columns),
     read_wakeup,
     prepare_wakeups},
    {{"events", "Raw events that are in no other table, with their fields", FIELDS, false},
     COLUMNS(event_columns),
     read_event,
     prepare_events},
    {{"logs", "Android log lines", FIELDS, false}, COLUMNS(log_columns), read_log, prepare_events},
    {{"flows", "Arrows between spans", SPF_NEED_SPANS | SPF_NEED_FLOWS | NAMES, false},
     COLUMNS(flow_columns),
     read_flow,
     prepare_flows},
    {{"threads", "Threads and their processes", OWNERS | SPF_NEED_SCHED | SPF_NEED_EVENTS, false},
     COLUMNS(thread_columns),
     read_thread,
     prepare_threads},
    {{"tracks", "Tracks of spans and of counters", OWNERS, false},
     COLUMNS(track_columns),
     read_track,
     prepare_tracks},
};

const spf_view_info *spf_view_at(size_t index)
{
    return index < SPF_COUNT(kinds) ? &kinds[index].info : NULL;
}

static void release_view(spf_table *table)
{
    free(((view *)table)->state_names);
}

static spf_status make_view(spf_trace *trace, const spf_view_info *info, bool with_args,
                            bool with_uncertain, spf_table **table, spf_error *error)
{
    const view_kind *kind = (const view_kind *)info;
    view *self = calloc(1, sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    self->trace = trace;
    self->table.read_row = kind->read_row;
    self->table.release = release_view;
    self->table.strings = trace->strings;
    self->table.store = trace->store;
    spf_table_add_columns(&self->table, kind->columns, kind->column_count);
    if (with_args && info->has_args)
        spf_table_add_columns(&self->table, &(spf_column){"args", SPF_COLUMN_JSON}, 1);
    self->shows_uncertain = with_uncertain && kind->read_row == read_span;
    if (self->shows_uncertain)
        spf_table_add_columns(&self->table, &(spf_column)INTEGER("uncertain"), 1);
    spf_status status =
        kind->prepare(self, trace) ? spf_store_status(trace->store, error) : spf_fail_memory(error);
    if (status == SPF_OK)
        *table = &self->table;
    else
        spf_table_free(&self->table);
    return status;
}

spf_status spf_trace_view(spf_trace *trace, const spf_view_info *info, bool with_args,
                          spf_table **table, spf_error *error)
{
    return make_view(trace, info, with_args, trace->has_uncertain_spans, table, error);
}

spf_status spf_trace_full_view(spf_trace *trace, const spf_view_info *info, bool with_args,
                               spf_table **table, spf_error *error)
{
    return make_view(trace, info, with_args, true, table, error);
}
