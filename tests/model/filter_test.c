#include "support/ftrace.h"
#include "support/support.h"

/* It starts at 10, so a window from 15 to 35 is from 25 to 45. */
static const char *capture(void)
{
    return LINES(MARK(1, 10, "B|1|outer"), MARK(1, 11, "C|1|level|1"), SWITCH(12, 0, "R", 1),
                 MARK(1, 15, "C|1|level|2"), MARK(1, 20, "B|1|early"), MARK(2, 22, "B|2|other"),
                 MARK(2, 25, "E"), MARK(1, 30, "E"), MARK(1, 31, "C|1|level|3"),
                 MARK(1, 40, "B|1|late"), MARK(2, 45, "I|2|edge"), MARK(1, 50, "E"),
                 MARK(1, 60, "E"), SWITCH(70, 1, "S", 2));
}

static const spf_trace *filtered(spf_filter filter)
{
    const char *path = write_scratch("capture", spf_text_of(capture()));
    return load_files(&path, 1, &(spf_load_options){.needs = SPF_NEED_ALL, .filter = filter});
}

Test(filter, a_window_keeps_spans_whole_and_counters_on_entry)
{
    const spf_trace *trace = filtered((spf_filter){.start_ns = 15, .end_ns = 35, .has_end = true});
    expect_text(dump_spans(trace),
                "10 50 30 d0 1/1 outer\n20 10 10 d1 1/1 early\n40 10 10 d1 1/1 late\n");
    expect_text(dump_counters(trace), "25 level=2 pid 1\n31 level=3 pid 1\n");
    expect_text(dump_sched(trace), "12 58 cpu 0 1 S\n");
    cr_expect(trace->start == 25 && trace->end == 45);
}

Test(filter, one_that_keeps_nothing_says_so)
{
    const spf_trace *late = filtered((spf_filter){.start_ns = 61});
    expect_text(dump_sched(late), "");
    cr_expect_eq(diagnostic_count(late, "filter_keeps_nothing"), 1);
    spf_filter nobody = {.process = "absent"};
    cr_expect_eq(diagnostic_count(filtered(nobody), "filter_keeps_nothing"), 1);
    cr_expect_eq(diagnostic_count(filtered((spf_filter){.start_ns = 60}), "filter_keeps_nothing"),
                 0);
}

Test(filter, clipping_works_out_self_time_again)
{
    spf_filter filter = {.start_ns = 15, .end_ns = 35, .has_end = true, .clip = true};
    const spf_trace *trace = filtered(filter);
    expect_text(dump_spans(trace),
                "25 20 10 d0 1/1 outer\n25 5 5 d1 1/1 early\n40 5 5 d1 1/1 late\n");
    expect_text(dump_sched(trace), "25 20 cpu 0 1 S\n");
    filter.name = "^out";
    expect_text(dump_spans(filtered(filter)), "25 20 10 d0 1/1 outer\n");
}

Test(filter, depth_and_self_time_come_before_names)
{
    expect_text(dump_spans(filtered((spf_filter){.name = "outer|late"})),
                "10 50 30 d0 1/1 outer\n40 10 10 d1 1/1 late\n");
}

Test(filter, processes_and_threads_are_picked_by_id_or_name)
{
    const char *second = "22 3 3 d0 2/2 other\n45 0 0 d0 2/2 edge\n";
    const spf_trace *trace = filtered((spf_filter){.pids = (int64_t[]){2, 99}, .pid_count = 2});
    expect_text(dump_spans(trace), second);
    expect_text(dump_threads(trace), "2/2 t2/t2\n");
    cr_expect_eq(trace->processes.count, 2);
    expect_text(dump_counters(trace), "");
    expect_text(dump_sched(trace), "70 - cpu 0 2 -\n");
    expect_text(dump_spans(filtered((spf_filter){.process = "2$"})), second);
    expect_text(dump_spans(filtered((spf_filter){.thread = "t2"})), second);
}

Test(filter, of_the_slices_with_no_end_only_the_latest_reaches_into_a_window)
{
    const char *text = LINES(SWITCH(10, 0, "R", 5), SWITCH(20, 6, "S", 7), MARK(7, 50, "I|7|a"));
    const char *path = write_scratch("capture", spf_text_of(text));
    spf_load_options options = {.needs = SPF_NEED_SCHED, .filter = {.start_ns = 20, .clip = true}};
    expect_text(dump_sched(load_files(&path, 1, &options)), "30 - cpu 0 7 -\n");
}

Test(filter, a_bad_pattern_is_found_before_anything_is_read)
{
    const char *path = "/no/such/file";
    spf_trace *trace;
    spf_error error;
    cr_assert_eq(spf_trace_load(&path, 1, &(spf_load_options){.filter.name = "a("}, &trace, &error),
                 SPF_ERR_USAGE);
    expect_contains(error.message, "missing closing parenthesis");
}
