#include "writers/export_ids.h"

#include <inttypes.h>

#include "readers/kernel.h"
#include "round_trip/made_trace.h"

static const spf_id_rules narrow = {.lowest = 1, .highest = INT32_MAX};

/* A span on each of the threads, given as pid and tid. */
static spf_sink *start_with_threads(const int64_t (*ids)[2], size_t count)
{
    spf_sink *sink = start_trace();
    for (size_t i = 0; i < count; i++)
        emit_span(sink, thread_of(sink, ids[i][0], ids[i][1]), (int64_t)i, 1, "work");
    return sink;
}

/* The ids of each span's thread. */
static const char *dump_ids(spf_trace *trace, spf_id_rules rules)
{
    spf_export_ids ids;
    spf_error error;
    cr_assert(spf_export_ids_assign(&ids, trace, rules, &error) == SPF_OK);
    const char *dump = "";
    for (size_t row = 0; row < trace->spans.count; row++) {
        uint32_t track = SPF_ROW(spf_span, &trace->spans, row)->track;
        spf_thread_ids thread = ids.threads[trace->tracks.items[track].thread];
        const char *pid = thread.pid == SPF_NO_ID ? "-" : format("%" PRId64, thread.pid);
        dump = format("%s%s/%" PRId64 " ", dump, pid, thread.tid);
    }
    spf_export_ids_free(&ids);
    return dump;
}

Test(export_ids, real_ids_stay_where_the_format_allows)
{
    static const int64_t ids[][2] = {{1, 7}, {2, 7}, {SPF_NO_ID, 9}};
    spf_trace *trace = finish_trace(start_with_threads(ids, SPF_COUNT(ids)));
    expect_text(dump_ids(trace, narrow), "1/7 2/7 -/9 ");
    cr_expect(diagnostic_count(trace, "id_changed") == 0);

    spf_id_rules strict = narrow;
    strict.distinct_tids = strict.needs_pid = true;
    expect_text(dump_ids(trace, strict), "1/7 2/5000001 9/9 ");
    cr_expect(diagnostic_count(trace, "id_changed") == 1);
}

Test(export_ids, ids_that_do_not_fit_get_ones_that_nothing_has)
{
    static const int64_t ids[][2] = {{0, 0}, {5000001, -4}, {5000001, 1099511627776}};
    spf_trace *trace = finish_trace(start_with_threads(ids, SPF_COUNT(ids)));
    expect_text(dump_ids(trace, narrow), "5000002/5000002 5000001/5000003 5000001/5000004 ");

    spf_id_rules wide = narrow;
    wide.wide_tids = true;
    expect_contains(dump_ids(trace, wide), "5000001/1099511627776");
}

Test(export_ids, a_scheduled_thread_has_its_tid_to_itself)
{
    static const int64_t ids[][2] = {{1, 7}};
    spf_sink *sink = start_with_threads(ids, SPF_COUNT(ids));
    spf_kernel_event event = {.sink = sink, .ts = 5, .task = spf_task_key(sink, 2, 7, 0)};
    spf_kernel_switch(&event, event.task, 120, SPF_STATE_SLEEPING, event.task, 120);
    emit_span(sink, event.task, 6, 1, "work");
    expect_text(dump_ids(finish_trace(sink), narrow), "1/5000001 2/7 ");
}

Test(export_ids, of_two_processes_with_one_pid_the_scheduled_one_keeps_it)
{
    spf_sink *sink = start_trace();
    spf_key polled = spf_counter_key(sink, spf_process_key(sink, 7, 0, 0), name_of(sink, "rss"));
    spf_emit(sink, (spf_record){.kind = SPF_RECORD_COUNTER, .subject = polled});
    spf_key_spec second_holder = {.type = SPF_KEY_PROCESS, .pid = 7, .role = 2};
    spf_emit(sink, (spf_record){.ts = 1, .subject = spf_sink_key(sink, second_holder)});
    spf_kernel_event event = {.sink = sink, .ts = 5, .task = spf_task_key(sink, 1, 1, 0)};
    spf_key child = spf_task_key(sink, 7, 7, 0);
    spf_kernel_switch(&event, event.task, 120, SPF_STATE_SLEEPING, child, 120);
    emit_span(sink, child, 6, 1, "work");
    spf_trace *trace = finish_trace(sink);
    expect_text(dump_ids(trace, narrow), "7/7 ");
    cr_expect(diagnostic_count(trace, "id_changed") == 1);
}
