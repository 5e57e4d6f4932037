#include "analyzers/info.h"

#include "model/trace.h"
#include "spanfold/each.h"
#include "spanfold/text.h"

#define BUILDER(array)                                       \
    {                                                        \
        .columns = (array), .column_count = SPF_COUNT(array) \
    }

static spf_cell count_cell(uint64_t count)
{
    return spf_integer_cell((int64_t)count);
}

static spf_status add_sources(const spf_trace *trace, spf_report *report, spf_error *error)
{
    static const spf_column columns[] = {
        {"format", SPF_COLUMN_TEXT},
        {"offset_ns", SPF_COLUMN_DURATION},
        {"aligned_by", SPF_COLUMN_TEXT},
        {"name", SPF_COLUMN_TEXT},
    };
    spf_table_builder builder = BUILDER(columns);
    for (size_t i = 0; i < spf_trace_source_count(trace); i++) {
        spf_source_info source = spf_trace_source(trace, i);
        spf_cell cells[] = {spf_string_cell(source.format), spf_integer_cell(source.offset_ns),
                            spf_string_cell(source.aligned_by), spf_string_cell(source.name)};
        spf_table_add_row(&builder, cells);
    }
    return spf_report_add(report, "sources", SPF_SECTION_TABLE, &builder, error);
}

static spf_status add_time(const spf_trace *trace, spf_report *report, spf_error *error)
{
    static const spf_column columns[] = {
        {"start_ns", SPF_COLUMN_TIME},
        {"end_ns", SPF_COLUMN_TIME},
        {"duration_ns", SPF_COLUMN_DURATION},
    };
    spf_table_builder builder = BUILDER(columns);
    int64_t duration;
    bool is_too_long = __builtin_sub_overflow(trace->end, trace->start, &duration);
    spf_cell cells[] = {spf_integer_cell(trace->start), spf_integer_cell(trace->end),
                        is_too_long ? SPF_EMPTY_CELL : spf_integer_cell(duration)};
    spf_table_add_row(&builder, cells);
    return spf_report_add(report, "time", SPF_SECTION_RECORD, &builder, error);
}

static size_t count_busy_slices(const spf_trace *trace)
{
    size_t count = 0;
    spf_cursor cursor = {.rows = &trace->sched};
    for (const spf_sched *slice; (slice = SPF_NEXT(spf_sched, &cursor));)
        count += !trace->threads.items[slice->thread].is_idle;
    return count;
}

static size_t count_logs(const spf_trace *trace)
{
    size_t count = 0;
    spf_cursor cursor = {.rows = &trace->events};
    for (const spf_event *event; (event = SPF_NEXT(spf_event, &cursor));)
        count += event->domain == SPF_EVENT_LOG;
    return count;
}

static size_t count_threads(const spf_trace *trace)
{
    size_t count = 0;
    for (size_t i = 1; i < trace->threads.count; i++)
        count += !trace->threads.items[i].is_idle;
    return count;
}

/* Each is the number of rows in the table of that name. */
static spf_status add_counts(const spf_trace *trace, spf_report *report, spf_error *error)
{
    size_t logs = count_logs(trace);
    const struct {
        const char *name;
        size_t rows;
    } counts[] = {
        {"spans", trace->spans.count},
        {"counters", trace->counters.count},
        {"sched", count_busy_slices(trace)},
        {"wakeups", trace->wakeups.count},
        {"events", trace->events.count - logs},
        {"logs", logs},
        {"flows", trace->flows.count},
        {"processes", trace->processes.count - 1},
        {"threads", count_threads(trace)},
        {"tracks", trace->tracks.count - 1},
        {"cpus", trace->cpu_count},
    };
    spf_column columns[SPF_COUNT(counts)];
    spf_cell cells[SPF_COUNT(counts)];
    for (size_t i = 0; i < SPF_COUNT(counts); i++) {
        columns[i] = (spf_column){counts[i].name, SPF_COLUMN_INTEGER};
        cells[i] = count_cell(counts[i].rows);
    }
    spf_table_builder builder = BUILDER(columns);
    spf_table_add_row(&builder, cells);
    return spf_report_add(report, "counts", SPF_SECTION_RECORD, &builder, error);
}

typedef struct process_tally {
    const spf_process *process;
    uint64_t threads;
    uint64_t spans;
} process_tally;

static int compare_busiest_first(const void *left, const void *right)
{
    const process_tally *a = left;
    const process_tally *b = right;
    if (a->spans != b->spans)
        return a->spans > b->spans ? -1 : 1;
    if (a->process->pid != b->process->pid)
        return a->process->pid < b->process->pid ? -1 : 1;
    return (a->process > b->process) - (a->process < b->process);
}

static process_tally *tally_processes(const spf_trace *trace)
{
    process_tally *tallies = calloc(trace->processes.count, sizeof *tallies);
    if (!tallies)
        return NULL;
    for (size_t i = 0; i < trace->processes.count; i++)
        tallies[i].process = &trace->processes.items[i];
    for (size_t i = 1; i < trace->threads.count; i++)
        tallies[trace->threads.items[i].process].threads++;
    spf_cursor cursor = {.rows = &trace->spans};
    for (const spf_span *span; (span = SPF_NEXT(spf_span, &cursor));)
        tallies[trace->tracks.items[span->track].process].spans++;
    qsort(tallies + 1, trace->processes.count - 1, sizeof *tallies, compare_busiest_first);
    return tallies;
}

static spf_status add_processes(const spf_trace *trace, spf_report *report, spf_error *error)
{
    static const spf_column columns[] = {
        {"pid", SPF_COLUMN_INTEGER},
        {"threads", SPF_COLUMN_INTEGER},
        {"spans", SPF_COLUMN_INTEGER},
        {"name", SPF_COLUMN_TEXT},
    };
    process_tally *tallies = tally_processes(trace);
    if (!tallies)
        return spf_fail_memory(error);
    spf_table_builder builder = BUILDER(columns);
    for (size_t i = 1; i < trace->processes.count; i++) {
        const spf_process *process = tallies[i].process;
        spf_cell cells[] = {spf_integer_cell_unless(process->pid, SPF_NO_ID),
                            count_cell(tallies[i].threads), count_cell(tallies[i].spans),
                            spf_name_cell(trace->strings, process->name)};
        spf_table_add_row(&builder, cells);
    }
    free(tallies);
    SPF_TRY(spf_report_add(report, "processes", SPF_SECTION_TABLE, &builder, error));
    SPF_LAST(*report).rows_shown = 20;
    return SPF_OK;
}

static spf_status add_metadata(const spf_trace *trace, spf_report *report, spf_error *error)
{
    static const spf_column columns[] = {{"key", SPF_COLUMN_TEXT}, {"value", SPF_COLUMN_TEXT}};
    spf_table_builder builder = BUILDER(columns);
    spf_cursor cursor = {.rows = &trace->attachments};
    for (const spf_attachment *part; (part = SPF_NEXT(spf_attachment, &cursor));) {
        spf_args args = part->kind == SPF_ATTACHED_METADATA ? part->args : NULL;
        for (spf_arg arg; spf_args_next(&args, trace->strings, &arg);) {
            char digits[SPF_ARG_CELL_ROOM];
            spf_cell cells[] = {spf_name_cell(trace->strings, arg.key), spf_arg_cell(&arg, digits)};
            spf_table_add_row(&builder, cells);
        }
    }
    SPF_TRY(spf_report_add(report, "metadata", SPF_SECTION_TABLE, &builder, error));
    SPF_LAST(*report).rows_shown = 30;
    SPF_LAST(*report).cuts_last_column = true;
    return SPF_OK;
}

static spf_status add_diagnostics(const spf_trace *trace, spf_report *report, spf_error *error)
{
    static const spf_column columns[] = {
        {"name", SPF_COLUMN_TEXT},   {"severity", SPF_COLUMN_TEXT}, {"count", SPF_COLUMN_INTEGER},
        {"detail", SPF_COLUMN_TEXT}, {"first_at", SPF_COLUMN_TEXT}, {"help", SPF_COLUMN_TEXT},
    };
    spf_table_builder builder = BUILDER(columns);
    for (size_t i = 0; i < spf_trace_diagnostic_count(trace); i++) {
        spf_diagnostic found = spf_trace_diagnostic(trace, i);
        spf_cell cells[] = {
            spf_string_cell(found.name),  spf_string_cell(spf_severity_name(found.severity)),
            count_cell(found.count),      spf_string_cell(found.detail),
            spf_string_cell(found.place), spf_string_cell(found.help),
        };
        spf_table_add_row(&builder, cells);
    }
    return spf_report_add(report, "diagnostics", SPF_SECTION_LIST, &builder, error);
}

spf_status spf_describe_trace(const spf_trace *trace, spf_report *report, spf_error *error)
{
    SPF_TRY(add_sources(trace, report, error));
    SPF_TRY(add_time(trace, report, error));
    SPF_TRY(add_counts(trace, report, error));
    SPF_TRY(add_processes(trace, report, error));
    SPF_TRY(add_metadata(trace, report, error));
    return add_diagnostics(trace, report, error);
}

static const char *first_format(const spf_trace *trace)
{
    for (size_t i = 0; i < spf_trace_source_count(trace); i++)
        if (strcmp(spf_trace_source(trace, i).format, "skipped") != 0)
            return spf_trace_source(trace, i).format;
    return NULL;
}

/* The records' one row each, side by side, between the format and the faults. */
static spf_status join_records(const spf_trace *trace, const spf_report *records, spf_table **table,
                               spf_error *error)
{
    spf_table joined = {.columns = {{"format", SPF_COLUMN_TEXT}}, .column_count = 1};
    spf_cell cells[SPF_MAX_COLUMNS] = {spf_string_cell(first_format(trace))};
    for (size_t i = 0; i < records->count; i++) {
        const spf_table *record = records->items[i].table;
        record->read_row(record, 0, cells + joined.column_count);
        spf_table_add_columns(&joined, record->columns, record->column_count);
    }
    uint64_t faults[SPF_DAMAGE + 1] = {0};
    for (size_t i = 0; i < spf_trace_diagnostic_count(trace); i++)
        faults[spf_trace_diagnostic(trace, i).severity] += spf_trace_diagnostic(trace, i).count;
    cells[joined.column_count] = count_cell(faults[SPF_WARNING]);
    cells[joined.column_count + 1] = count_cell(faults[SPF_DAMAGE]);
    static const spf_column last[] = {{"warnings", SPF_COLUMN_INTEGER},
                                      {"damage", SPF_COLUMN_INTEGER}};
    spf_table_add_columns(&joined, last, SPF_COUNT(last));
    spf_table_builder builder = {.columns = joined.columns, .column_count = joined.column_count};
    spf_table_add_row(&builder, cells);
    return spf_table_finish(&builder, table, error);
}

spf_status spf_info_table(const spf_trace *trace, spf_table **table, spf_error *error)
{
    spf_report records = {0};
    spf_status status = add_time(trace, &records, error);
    if (status == SPF_OK)
        status = add_counts(trace, &records, error);
    if (status == SPF_OK)
        status = join_records(trace, &records, table, error);
    spf_report_free(&records);
    return status;
}
