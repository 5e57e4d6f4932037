/* Counters that the kernel has events for, and raw events. */
#include "base/number.h"
#include "model/json_text.h"
#include "writers/perfetto/parts.h"

static const spf_counter *counter_at(const spf_trace *trace, size_t row)
{
    return SPF_ROW(const spf_counter, &trace->counters, row);
}

static bool is_within(const spf_counter *counter, int64_t least, int64_t most)
{
    return !counter->is_real && counter->integer >= least && counter->integer <= most;
}

/* One event gives both of a CPU's limits. */
static bool starts_limits(const spf_trace *trace, size_t row)
{
    const spf_counter *first = counter_at(trace, row);
    const spf_counter *second = counter_at(trace, row + 1);
    const spf_track *one = &trace->tracks.items[first->track];
    const spf_track *other = &trace->tracks.items[second->track];
    return first->ts == second->ts && one->cpu == other->cpu &&
           one->role + other->role == SPF_ROLE_CPU_MIN_FREQUENCY + SPF_ROLE_CPU_MAX_FREQUENCY &&
           is_within(second, 0, UINT32_MAX);
}

size_t spf_pf_kernel_counter_rows(const spf_trace *trace, size_t row, size_t end)
{
    const spf_counter *counter = counter_at(trace, row);
    const spf_track *track = &trace->tracks.items[counter->track];
    bool fits_cpu_event = track->cpu < SPF_PF_CPU_LIMIT && is_within(counter, 0, UINT32_MAX);
    switch (track->role) {
    case SPF_ROLE_CPU_FREQUENCY:
    case SPF_ROLE_CPU_IDLE:
        return fits_cpu_event;
    case SPF_ROLE_CPU_MIN_FREQUENCY:
    case SPF_ROLE_CPU_MAX_FREQUENCY:
        return fits_cpu_event && row + 1 < end && starts_limits(trace, row) ? 2 : 0;
    case SPF_ROLE_CLOCK_RATE:
    case SPF_ROLE_CLOCK_STATE:
    case SPF_ROLE_COOLING:
        return is_within(counter, 0, INT64_MAX);
    case SPF_ROLE_TEMPERATURE:
        return is_within(counter, INT32_MIN, INT32_MAX);
    default:
        return 0;
    }
}

static uint32_t payload_of(spf_track_role role, int64_t value)
{
    switch (role) {
    case SPF_ROLE_CPU_FREQUENCY:
        return PB_FTRACE_EVENT_CPU_FREQUENCY;
    case SPF_ROLE_CPU_IDLE:
        return PB_FTRACE_EVENT_CPU_IDLE;
    case SPF_ROLE_CLOCK_RATE:
        return PB_FTRACE_EVENT_CLOCK_SET_RATE;
    case SPF_ROLE_CLOCK_STATE:
        return value ? PB_FTRACE_EVENT_CLOCK_ENABLE : PB_FTRACE_EVENT_CLOCK_DISABLE;
    case SPF_ROLE_TEMPERATURE:
        return PB_FTRACE_EVENT_THERMAL_TEMPERATURE;
    case SPF_ROLE_COOLING:
        return PB_FTRACE_EVENT_CDEV_UPDATE;
    default:
        return PB_FTRACE_EVENT_CPU_FREQUENCY_LIMITS;
    }
}

static void add_counter_fields(const spf_trace *trace, size_t row, spf_buffer *out)
{
    int64_t value = counter_at(trace, row)->integer;
    const spf_track *track = &trace->tracks.items[counter_at(trace, row)->track];
    spf_text label = spf_trace_text(trace, track->label);
    switch (track->role) {
    case SPF_ROLE_CPU_FREQUENCY:
    case SPF_ROLE_CPU_IDLE:
        spf_pb_int(out, PB_FTRACE_CPU_STATE_STATE, value);
        spf_pb_uint(out, PB_FTRACE_CPU_STATE_CPU_ID, track->cpu);
        break;
    case SPF_ROLE_CLOCK_RATE:
    case SPF_ROLE_CLOCK_STATE:
        spf_pb_text(out, PB_FTRACE_CLOCK_STATE_NAME, label);
        spf_pb_int(out, PB_FTRACE_CLOCK_STATE_STATE, value);
        break;
    case SPF_ROLE_TEMPERATURE:
        spf_pb_int(out, PB_FTRACE_THERMAL_TEMPERATURE_TEMP, value);
        spf_pb_text(out, PB_FTRACE_THERMAL_TEMPERATURE_THERMAL_ZONE, label);
        break;
    case SPF_ROLE_COOLING:
        spf_pb_int(out, PB_FTRACE_CDEV_UPDATE_TARGET, value);
        spf_pb_text(out, PB_FTRACE_CDEV_UPDATE_TYPE, label);
        break;
    default: {
        int64_t other = counter_at(trace, row + 1)->integer;
        bool is_least = track->role == SPF_ROLE_CPU_MIN_FREQUENCY;
        spf_pb_int(out, PB_FTRACE_CPU_FREQUENCY_LIMITS_MIN_FREQ, is_least ? value : other);
        spf_pb_int(out, PB_FTRACE_CPU_FREQUENCY_LIMITS_MAX_FREQ, is_least ? other : value);
        spf_pb_uint(out, PB_FTRACE_CPU_FREQUENCY_LIMITS_CPU_ID, track->cpu);
    }
    }
}

void spf_pf_add_kernel_counter(spf_pf_block *block, size_t row)
{
    const spf_trace *trace = block->plan->trace;
    spf_buffer *out = &block->packets;
    const spf_counter *counter = counter_at(trace, row);
    size_t event = spf_pf_open_kernel_event(block, counter->ts, 0);
    size_t fields =
        spf_pb_open(out, payload_of(trace->tracks.items[counter->track].role, counter->integer));
    add_counter_fields(trace, row, out);
    spf_pb_close(out, fields);
    spf_pb_close(out, event);
}

static bool may_be_typed(const spf_pf_plan *plan, const spf_event *event)
{
    const spf_pf_words *words = &plan->words;
    if (event->name == words->task_newtask || event->name == words->sched_process_free)
        return spf_pf_is_plain_life_event(plan, event);
    /* It would rename the process as well, for good. */
    if (event->name == words->task_rename)
        return false;
    return event->name == words->sched_blocked_reason || event->ts >= plan->typed_from;
}

static const spf_schema *schema_named(spf_pf_block *block, spf_name name)
{
    uint64_t place = spf_map_get(&block->schema_of_name, name, 0);
    if (!place) {
        place = block->schemas.count + 1;
        spf_schema schema = spf_ftrace_schema_named(spf_trace_text(block->plan->trace, name));
        if (!SPF_PUSH(block->schemas, schema) ||
            !spf_map_set(&block->schema_of_name, name, 0, place)) {
            block->failed = true;
            return NULL;
        }
    }
    return &block->schemas.items[place - 1];
}

void spf_pf_retype_field(const spf_pf_plan *plan, spf_arg *arg)
{
    if (arg->key == plan->words.iowait)
        arg->key = plan->words.io_wait;
    if (arg->key != plan->words.clone_flags)
        return;
    /* The kernel prints these in hex with no prefix, so some look like decimals. */
    char digits[SPF_NUMBER_ROOM];
    spf_text hex = arg->text;
    if (arg->type == SPF_ARG_INT)
        hex = spf_text_between(digits, spf_put_int(digits, arg->integer));
    else if (arg->type != SPF_ARG_STRING)
        return;
    if (spf_take_hex(&hex, &arg->natural) && !hex.length)
        arg->type = SPF_ARG_UINT;
}

/* Adds nothing unless every arg fits. Why a thread was blocked is worth a vendor's extra field. */
static bool add_typed(spf_pf_block *block, const spf_event *event)
{
    spf_buffer *out = &block->packets;
    const spf_schema *schema = schema_named(block, event->name);
    if (!schema || !schema->fields)
        return false;
    size_t before = out->length;
    size_t fields = spf_pb_open(out, schema->number);
    spf_args rest = event->args;
    for (spf_arg arg; spf_args_next(&rest, block->plan->trace->strings, &arg);) {
        spf_pf_retype_field(block->plan, &arg);
        if (spf_pf_add_typed_field(block, schema, &arg))
            continue;
        if (event->name != block->plan->words.sched_blocked_reason ||
            spf_pf_field_named(block, schema, arg.key) || arg.key == block->plan->words.free_text) {
            out->length = before;
            return false;
        }
        block->losses[SPF_PF_LOST_ARG]++;
    }
    spf_pb_close(out, fields);
    return true;
}

static void add_generic_value(spf_buffer *out, const spf_arg *arg)
{
    if (arg->type == SPF_ARG_STRING) {
        spf_pb_text(out, PB_GENERIC_FIELD_STR_VALUE, arg->text);
    } else if (arg->type == SPF_ARG_INT || arg->type == SPF_ARG_BOOL) {
        spf_pb_int(out, PB_GENERIC_FIELD_INT_VALUE, arg->integer);
    } else if (arg->type == SPF_ARG_UINT || arg->type == SPF_ARG_POINTER) {
        spf_pb_uint(out, PB_GENERIC_FIELD_UINT_VALUE, arg->natural);
    } else {
        size_t text = spf_pb_open(out, PB_GENERIC_FIELD_STR_VALUE);
        spf_json_add_value(out, arg);
        spf_pb_close(out, text);
    }
}

static void add_generic(spf_pf_block *block, const spf_event *event)
{
    const spf_trace *trace = block->plan->trace;
    spf_buffer *out = &block->packets;
    size_t generic = spf_pb_open(out, PB_FTRACE_EVENT_GENERIC);
    spf_pb_text(out, PB_GENERIC_EVENT_EVENT_NAME, spf_trace_text(trace, event->name));
    spf_args rest = event->args;
    for (spf_arg arg; spf_args_next(&rest, trace->strings, &arg);) {
        size_t field = spf_pb_open(out, PB_GENERIC_EVENT_FIELD);
        spf_pb_text(out, PB_GENERIC_FIELD_NAME, spf_trace_text(trace, arg.key));
        add_generic_value(out, &arg);
        spf_pb_close(out, field);
    }
    spf_pb_close(out, generic);
}

/* As the marker that it was, so that a later merge can align by it. */
static void add_clock_sync(spf_buffer *out, spf_text marker)
{
    size_t print = spf_pb_open(out, PB_FTRACE_EVENT_PRINT);
    spf_pb_text(out, PB_FTRACE_PRINT_BUF, marker);
    spf_pb_close(out, print);
}

void spf_pf_add_raw_event(spf_pf_block *block, const spf_event *event)
{
    const spf_pf_plan *plan = block->plan;
    size_t start = spf_pf_open_kernel_event(block, event->ts, event->thread);
    spf_args rest = event->args;
    spf_arg first;
    bool has_args = spf_args_next(&rest, plan->trace->strings, &first);
    if (has_args && first.type == SPF_ARG_BYTES && first.key == plan->words.payload)
        spf_buffer_add(&block->packets, first.text);
    else if (has_args && first.type == SPF_ARG_STRING && event->name == plan->words.clock_sync &&
             spf_starts_with(first.text, SPF_TEXT("trace_event_clock_sync:")))
        add_clock_sync(&block->packets, first.text);
    else if (!may_be_typed(plan, event) || !add_typed(block, event))
        add_generic(block, event);
    spf_pb_close(&block->packets, start);
}
