/* Ftrace text, and the same inside the HTML of a systrace report. */
#include "writers/writer.h"
#include "writers/blocks.h"
#include "writers/ftrace/binder.h"
#include "writers/ftrace/stream.h"
#include "writers/losses.h"
#include "writers/time_range.h"

/* Readers find a block by this very line. */
#define BLOCK_START "  <script class=\"trace-data\" type=\"application/text\">\n"
#define BLOCK_END "  </script>\n"

#define PAGE_START                                                                             \
    "<!DOCTYPE html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n<title>System trace</title>\n" \
    "</head>\n<body>\n<p>This page holds a trace, but no viewer. Open it at "                  \
    "<a href=\"https://ui.perfetto.dev\">ui.perfetto.dev</a>.</p>\n<!-- BEGIN TRACE -->\n"
#define PAGE_END "<!-- END TRACE -->\n</body>\n</html>\n"

static const spf_diagnostic_kind flows_dropped = {
    "ftrace_flow_dropped", SPF_WARNING,
    "Ftrace text has no arrows but binder's. Perfetto and Chrome JSON outputs keep them."};
static const spf_diagnostic_kind attachments_dropped = {
    "ftrace_metadata_dropped", SPF_WARNING,
    "Ftrace text has no place for a capture's metadata and other parts that have no time."};
static const spf_diagnostic_kind process_names_dropped = {
    "ftrace_process_name_dropped", SPF_WARNING,
    "Ftrace text names threads, but not processes. Systrace HTML output keeps their names."};
static const spf_diagnostic_kind time_shifted = {
    "ftrace_time_shifted", SPF_WARNING,
    "Ftrace text has no negative times, so all were moved to make the first one 0."};

static void add_process_row(spf_ftrace_pen *pen, int64_t pid, const spf_string *name)
{
    spf_buffer_printf(pen->out, "- %lld 0 0 0 0 0 S ", (long long)pid);
    char *at = spf_buffer_reserve(pen->out, name->length + sizeof " -\n");
    if (!at)
        return;
    at = spf_ftrace_put_name(pen, at, name, SPF_IN_COLUMN);
    spf_buffer_advance(pen->out, spf_put_text(at, SPF_TEXT(" -\n")));
}

static void add_process_dump(spf_ftrace_style *style, spf_buffer *out)
{
    const spf_trace *trace = style->trace;
    spf_ftrace_pen pen = {.style = style, .out = out};
    spf_buffer_add(out, SPF_TEXT("PROCESS DUMP\nUSER PID PPID VSZ RSS WCHAN PC S NAME COMM\n"));
    for (size_t i = 1; i < trace->processes.count; i++)
        if (trace->processes.items[i].name && style->ids->pids[i] > 0)
            add_process_row(&pen, style->ids->pids[i],
                            spf_trace_string(trace, trace->processes.items[i].name));
    spf_buffer_add(out, SPF_TEXT("USER PID TID CMD\n"));
    for (uint32_t i = 1; i < trace->threads.count; i++) {
        spf_thread_ids ids = style->ids->threads[i];
        if (style->tasks[i].name_length && ids.pid > 0)
            spf_buffer_printf(out, "- %lld %lld %.*s\n", (long long)ids.pid, (long long)ids.tid,
                              SPF_TEXT_ARGS(spf_ftrace_task_name(style, i)));
    }
    style->names_changed += pen.losses[SPF_LOST_CHARACTERS];
}

static spf_status write_page_start(spf_ftrace_style *style, spf_output *output, spf_error *error)
{
    spf_buffer page = {0};
    spf_buffer_add(&page, SPF_TEXT(PAGE_START BLOCK_START));
    add_process_dump(style, &page);
    spf_buffer_add(&page, SPF_TEXT(BLOCK_END BLOCK_START));
    return spf_write_and_free(&page, output, error);
}

/* Readers name a process after its main thread. */
static uint64_t count_own_process_names(const spf_trace *trace)
{
    uint64_t count = 0;
    for (size_t i = 1; i < trace->processes.count; i++)
        count += trace->processes.items[i].name != 0;
    for (size_t i = 1; i < trace->threads.count; i++) {
        const spf_thread *thread = &trace->threads.items[i];
        const spf_process *process = &trace->processes.items[thread->process];
        count -= count && thread->name && thread->name == process->name &&
                 spf_is_main_thread(trace, thread);
    }
    return count;
}

static void report_losses(spf_trace *trace, const spf_ftrace_style *style, bool as_page)
{
    spf_report_loss(trace, &process_names_dropped, as_page ? 0 : count_own_process_names(trace));
    spf_report_loss(trace, &flows_dropped, trace->flows.count - style->binder_peers.count / 2);
    spf_report_loss(trace, &attachments_dropped, trace->attachments.count);
    spf_report_loss(trace, &time_shifted, style->shift != 0);
}

static spf_status write_styled(spf_trace *trace, spf_ftrace_style *style, bool as_page,
                               spf_output *output, spf_error *error)
{
    if (!spf_ftrace_style_prepare(style) || !spf_ftrace_find_binder_calls(style))
        return spf_fail_memory(error);
    report_losses(trace, style, as_page);
    if (as_page)
        SPF_TRY(write_page_start(style, output, error));
    spf_marker_track *tracks = spf_plan_markers(trace, style->ids);
    if (!tracks)
        return spf_fail_memory(error);
    spf_status status = spf_ftrace_write_lines(trace, style, tracks, output, error);
    spf_store_free(trace->store, tracks);
    if (status != SPF_OK || !as_page)
        return status;
    return spf_output_write(output, SPF_TEXT(BLOCK_END PAGE_END), error);
}

static spf_status write_lines(spf_trace *trace, bool as_page, spf_output *output, spf_error *error)
{
    int64_t first = spf_first_row_time(trace);
    spf_export_ids ids;
    spf_id_rules rules = {.lowest = 1, .highest = INT32_MAX, .distinct_tids = true};
    spf_ftrace_style style = {.trace = trace, .ids = &ids, .shift = SPF_MIN(first, 0)};
    spf_status status = spf_export_ids_assign(&ids, trace, rules, error);
    if (status == SPF_OK)
        status = write_styled(trace, &style, as_page, output, error);
    spf_ftrace_style_free(&style);
    spf_export_ids_free(&ids);
    return status;
}

static spf_status write_text(spf_trace *trace, spf_output *output, spf_error *error)
{
    return write_lines(trace, false, output, error);
}

static spf_status write_page(spf_trace *trace, spf_output *output, spf_error *error)
{
    return write_lines(trace, true, output, error);
}

const spf_writer spf_ftrace_writer = {
    .name = "ftrace",
    .description = "Ftrace text with atrace markers",
    .extensions = ".txt",
    .needs = SPF_NEED_ALL,
    .write_trace = write_text,
};

const spf_writer spf_systrace_writer = {
    .name = "systrace",
    .description = "Systrace HTML without a viewer, for the Perfetto UI",
    .extensions = ".html",
    .needs = SPF_NEED_ALL,
    .write_trace = write_page,
};
