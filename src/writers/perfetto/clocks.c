/* Which clock the file's times are on, and how the others relate to it. */
#include "model/tables.h"
#include "writers/perfetto/parts.h"
#include "writers/time_range.h"

static const spf_diagnostic_kind times_shifted = {
    "times_shifted", SPF_WARNING,
    "Perfetto drops negative times, so all times were moved later for the first to be 0. Spanfold "
    "reads them back as they were."};

static const spf_diagnostic_kind clock_left_out = {
    "clock_left_out", SPF_NOTE,
    "A sync mark or clock reading has no place in a Perfetto trace, so a later merge cannot align "
    "by it. Merge from the original capture."};

static const spf_diagnostic_kind samples_hidden = {
    "samples_hidden", SPF_WARNING,
    "Perfetto will not show V8's CPU samples, as the captures share no clock to time them by. "
    "Convert each alone. Spanfold reads them back as they were."};

/* The file has one machine, the first. No clock may read less than 0 at any event. */
static bool take_reading(spf_pf_plan *plan, const spf_source *source,
                         const spf_clock_reading *reading)
{
    /* One from the kernel goes out as its raw event. */
    if (reading->clock == SPF_CLOCK_SYNC_MARK)
        return source->cpu_count > 0;
    spf_pf_clock *clock = &plan->clocks[reading->clock];
    if (clock->is_known)
        return true;
    int64_t lead;
    int64_t at_start;
    if ((source->machine && reading->clock != SPF_CLOCK_REALTIME) ||
        __builtin_sub_overflow(reading->value, reading->ts + source->offset, &lead) ||
        __builtin_add_overflow(lead, plan->start, &at_start) || at_start < 0)
        return false;
    clock->offset = at_start - (plan->start + plan->shift);
    clock->is_known = true;
    return true;
}

static bool may_hold_samples(const spf_source *source)
{
    return strcmp(source->format, "chrome") == 0 || strcmp(source->format, "perfetto") == 0;
}

/* Without such a clock, the times of a capture's samples are on its own. */
static spf_clock_reading sample_clock_of(const spf_source *source)
{
    const spf_clock_reading *reading = spf_source_clock(source, SPF_CLOCK_MONOTONIC, 0);
    return reading ? *reading : (spf_clock_reading){.clock = SPF_CLOCK_MONOTONIC};
}

bool spf_pf_can_time_samples(const spf_pf_plan *plan)
{
    for (size_t i = 0; i < plan->trace->sources.count; i++) {
        const spf_source *source = plan->trace->sources.items[i];
        spf_clock_reading reading = sample_clock_of(source);
        if (may_hold_samples(source) &&
            spf_pf_time_on(plan, SPF_CLOCK_MONOTONIC, reading.ts + source->offset) !=
                (uint64_t)reading.value)
            return false;
    }
    return plan->clocks[SPF_CLOCK_MONOTONIC].is_known;
}

static void plan_sample_clock(spf_pf_plan *plan)
{
    spf_trace *trace = plan->trace;
    spf_cursor cursor = {.rows = &trace->events};
    const spf_event *event = SPF_NEXT(const spf_event, &cursor);
    while (event && (event->domain != SPF_EVENT_CHROME || !spf_pf_is_profile_part(plan, event)))
        event = SPF_NEXT(const spf_event, &cursor);
    for (size_t i = 0; event && i < trace->sources.count; i++) {
        spf_clock_reading reading = sample_clock_of(trace->sources.items[i]);
        if (may_hold_samples(trace->sources.items[i]))
            take_reading(plan, trace->sources.items[i], &reading);
    }
    if (event && !spf_pf_can_time_samples(plan))
        spf_trace_report(trace, &samples_hidden, SPF_NO_DETAIL, 1, SPF_AT_TIME(event->ts));
}

void spf_pf_plan_clocks(spf_pf_plan *plan)
{
    spf_trace *trace = plan->trace;
    plan->start = spf_first_row_time(trace);
    plan->shift = SPF_MAX(-plan->start, 0);
    if (plan->shift)
        spf_trace_report(trace, &times_shifted, SPF_NO_DETAIL, 1, SPF_AT_TIME(plan->start));

    spf_pf_clock *boot = &plan->clocks[SPF_CLOCK_BOOTTIME];
    spf_pf_clock *monotonic = &plan->clocks[SPF_CLOCK_MONOTONIC];
    spf_pf_clock *real = &plan->clocks[SPF_CLOCK_REALTIME];
    boot->id = PB_CLOCK_BOOTTIME;
    monotonic->id = PB_CLOCK_MONOTONIC;
    real->id = PB_CLOCK_REALTIME;
    for (size_t i = 0; i < trace->sources.count; i++) {
        const spf_source *source = trace->sources.items[i];
        for (size_t j = 0; j < source->clocks.count; j++)
            if (!take_reading(plan, source, &source->clocks.items[j]))
                spf_trace_report(trace, &clock_left_out, SPF_NO_DETAIL, 1, SPF_NOWHERE);
    }
    plan_sample_clock(plan);
    /* Kernel events and logs are lost unless their clocks are linked to the trace's. */
    boot->is_known = true;
    real->is_known = real->is_known || spf_trace_has_events(trace, SPF_EVENT_LOG);

    if (boot->offset == 0)
        plan->trace_clock = boot->id;
    else if (monotonic->is_known && monotonic->offset == 0)
        plan->trace_clock = monotonic->id;
    else
        plan->trace_clock = PB_CLOCK_TRACE_FILE;
}

/* With a `unit`, the clock counts in steps of so many nanoseconds from the packet before. */
static void add_clock(spf_buffer *out, uint32_t id, uint64_t time, uint64_t unit)
{
    size_t clock = spf_pb_open(out, PB_CLOCK_SNAPSHOT_CLOCKS);
    spf_pb_uint(out, PB_CLOCK_CLOCK_ID, id);
    spf_pb_uint(out, PB_CLOCK_TIMESTAMP, unit ? time / unit : time);
    if (unit) {
        spf_pb_uint(out, PB_CLOCK_IS_INCREMENTAL, true);
        spf_pb_uint(out, PB_CLOCK_UNIT_MULTIPLIER_NS, unit);
    }
    spf_pb_close(out, clock);
}

static size_t open_snapshot(const spf_pf_plan *plan, uint64_t time, spf_buffer *out)
{
    size_t snapshot = spf_pb_open(out, PB_TRACE_PACKET_CLOCK_SNAPSHOT);
    spf_pb_uint(out, PB_CLOCK_SNAPSHOT_PRIMARY_TRACE_CLOCK, plan->trace_clock);
    add_clock(out, plan->trace_clock, time, 0);
    return snapshot;
}

void spf_pf_add_all_clocks(const spf_pf_plan *plan, spf_buffer *out)
{
    size_t snapshot = open_snapshot(plan, spf_pf_time(plan, plan->start), out);
    for (spf_clock clock = 0; clock < SPF_CLOCK_SYNC_MARK; clock++)
        if (plan->clocks[clock].is_known && plan->clocks[clock].id != plan->trace_clock)
            add_clock(out, plan->clocks[clock].id, spf_pf_time_on(plan, clock, plan->start), 0);
    if (plan->shift)
        spf_pb_int(out, PB_CLOCK_SNAPSHOT_TIME_SHIFT_NS, plan->shift);
    spf_pb_close(out, snapshot);
}

uint32_t spf_pf_add_step_clock(const spf_pf_plan *plan, int64_t ts, uint64_t unit, spf_buffer *out)
{
    /* A clock's unit may never change, so each of our two units has its own. */
    uint32_t id = PB_CLOCK_FIRST_PRIVATE + (unit > 1);
    size_t snapshot = open_snapshot(plan, spf_pf_time(plan, ts), out);
    add_clock(out, id, spf_pf_time(plan, ts), unit);
    spf_pb_close(out, snapshot);
    return id;
}
