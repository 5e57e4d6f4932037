/* Chrome's JSON trace format, in its object form. */
#include "writers/writer.h"
#include "model/chrome_keys.h"
#include "model/json_text.h"
#include "model/tables.h"
#include "writers/blocks.h"
#include "writers/chrome/events.h"
#include "writers/ftrace/stream.h"
#include "writers/losses.h"

static const spf_diagnostic_kind time_shifted = {
    "chrome_time_shifted", SPF_WARNING,
    "Viewers cannot hold negative times, nor nanoseconds of the Unix epoch, so all times were "
    "moved near 0. The file says by how much, and Spanfold moves them back."};
static const spf_diagnostic_kind packet_dropped = {
    "chrome_packet_dropped", SPF_WARNING,
    "A Perfetto packet has no form in Chrome JSON. Perfetto output keeps it."};
static const spf_diagnostic_kind key_repeated = {
    "chrome_key_repeated", SPF_WARNING,
    "A key of the metadata came more than once, as from several inputs. The first was kept."};

static void add_timeless_events(const spf_trace *trace, spf_buffer *out)
{
    spf_cursor cursor = {.rows = &trace->attachments};
    for (const spf_attachment *part; (part = SPF_NEXT(const spf_attachment, &cursor));) {
        spf_args args = part->args;
        spf_arg arg;
        if (spf_args_next(&args, trace->strings, &arg) &&
            spf_is_timeless_event(trace, part, &arg)) {
            spf_buffer_add(out, SPF_TEXT(",\n"));
            spf_json_add_value(out, &arg);
        }
    }
}

static spf_status write_start(const spf_chrome_plan *plan, spf_output *output, spf_error *error)
{
    spf_buffer text = {.store = plan->trace->store};
    spf_buffer_add_char(&text, '{');
    if (plan->shift)
        spf_buffer_printf(&text, "\"spf_time_shift_ns\":\"%lld\",", (long long)plan->shift);
    spf_buffer_add(&text, SPF_TEXT("\"traceEvents\":"));
    /* Blocks start each event with a comma, so one event must come before them. */
    size_t first = text.length;
    spf_chrome_add_metadata(plan, &text);
    add_timeless_events(plan->trace, &text);
    if (text.length == first)
        spf_buffer_add(&text,
                       SPF_TEXT(",\n{\"ph\":\"M\",\"name\":\"spf_start\",\"spf_skip\":true}"));
    if (!text.failed)
        text.data[first] = '[';
    return spf_write_and_free(&text, output, error);
}

static bool has_kernel_lines(const spf_chrome_plan *plan)
{
    const spf_trace *trace = plan->trace;
    return plan->has_kernel_counters || trace->sched.count || trace->wakeups.count ||
           spf_trace_has_events(trace, SPF_EVENT_KERNEL);
}

static spf_status write_kernel_lines(spf_trace *trace, const spf_chrome_plan *plan,
                                     spf_output *output, spf_error *error)
{
    SPF_TRY(spf_output_write(output, SPF_TEXT(",\n\"systemTraceEvents\":\""), error));
    spf_ftrace_style style = {
        .trace = trace, .ids = &plan->ids, .shift = plan->shift, .in_json = true};
    spf_marker_track *tracks =
        spf_store_allocate(trace->store, trace->tracks.count, sizeof *tracks);
    for (size_t i = 0; tracks && i < trace->tracks.count; i++) {
        spf_store_touch(trace->store);
        if (plan->tracks[i].form == SPF_CHROME_KERNEL)
            tracks[i].form = SPF_MARK_KERNEL_COUNTER;
    }
    spf_status status = tracks && spf_ftrace_style_prepare(&style)
                            ? spf_ftrace_write_lines(trace, &style, tracks, output, error)
                            : spf_fail_memory(error);
    spf_store_free(trace->store, tracks);
    spf_ftrace_style_free(&style);
    return status == SPF_OK ? spf_output_write(output, SPF_TEXT("\""), error) : status;
}

/* The args of all attachments of one kind, each key once and with a comma before it. */
static void add_members(spf_trace *trace, spf_attachment_kind kind, spf_map *seen, spf_buffer *out)
{
    uint64_t repeated = 0;
    spf_cursor cursor = {.rows = &trace->attachments};
    for (const spf_attachment *part; (part = SPF_NEXT(const spf_attachment, &cursor));) {
        spf_args args = part->kind == kind ? part->args : NULL;
        for (spf_arg arg; spf_args_next(&args, trace->strings, &arg);) {
            if (spf_is_timeless_event(trace, part, &arg))
                continue;
            if (spf_map_get(seen, kind, arg.key)) {
                repeated++;
                continue;
            }
            out->failed |= !spf_map_set(seen, kind, arg.key, 1);
            spf_buffer_add(out, SPF_TEXT(",\n"));
            spf_json_add_member(out, &arg, trace->strings);
        }
    }
    spf_report_loss(trace, &key_repeated, repeated);
}

static void add_attachments(spf_trace *trace, spf_buffer *out)
{
    spf_map seen = {0};
    spf_buffer facts = {0};
    add_members(trace, SPF_ATTACHED_METADATA, &seen, &facts);
    if (facts.length) {
        spf_name key = spf_intern(&trace->names, SPF_TEXT("metadata"));
        out->failed |= !spf_map_set(&seen, SPF_ATTACHED_CHROME_KEYS, key, 1);
        spf_buffer_add(out, SPF_TEXT(",\n\"metadata\":{"));
        spf_buffer_add(out, spf_text_after(spf_buffer_text(&facts), 1));
        spf_buffer_add_char(out, '}');
    }
    out->failed |= facts.failed;
    add_members(trace, SPF_ATTACHED_CHROME_KEYS, &seen, out);
    spf_buffer_free(&facts);
    spf_map_free(&seen);
}

static void report_losses(spf_trace *trace, const spf_chrome_plan *plan)
{
    uint64_t packets = 0;
    spf_cursor cursor = {.rows = &trace->attachments};
    for (const spf_attachment *part; (part = SPF_NEXT(const spf_attachment, &cursor));)
        packets += part->kind == SPF_ATTACHED_PERFETTO_PACKET;
    spf_report_loss(trace, &packet_dropped, packets);
    spf_report_loss(trace, &time_shifted, plan->shift != 0);
}

static spf_status write_planned(spf_trace *trace, const spf_chrome_plan *plan, spf_output *output,
                                spf_error *error)
{
    report_losses(trace, plan);
    SPF_TRY(write_start(plan, output, error));
    SPF_TRY(spf_chrome_write_events(plan, output, error));
    SPF_TRY(spf_output_write(output, SPF_TEXT("\n]"), error));
    if (has_kernel_lines(plan))
        SPF_TRY(write_kernel_lines(trace, plan, output, error));
    spf_buffer end = {0};
    add_attachments(trace, &end);
    spf_buffer_add(&end, SPF_TEXT("}\n"));
    return spf_write_and_free(&end, output, error);
}

static spf_status write_chrome(spf_trace *trace, spf_output *output, spf_error *error)
{
    spf_chrome_plan plan;
    spf_status status = spf_chrome_plan_make(&plan, trace, error);
    if (status == SPF_OK)
        status = write_planned(trace, &plan, output, error);
    spf_chrome_plan_free(&plan);
    return status;
}

const spf_writer spf_chrome_writer = {
    .name = "chrome",
    .description = "Chrome JSON trace events",
    .extensions = ".json",
    .needs = SPF_NEED_ALL,
    .write_trace = write_chrome,
};
