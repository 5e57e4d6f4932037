#include "analyzers/thread_time.h"
#include "command/captures.h"

#define MS ((int64_t)1000000)

static uint32_t thread_of(const spf_trace *trace, int64_t tid)
{
    uint32_t thread = 1;
    while (trace->threads.items[thread].tid != tid)
        thread++;
    return thread;
}

/* Each letter is what the thread did in a tenth of the capture; the order of queries is random. */
static void expect_history(const spf_trace *trace, int64_t tid, const char *tenths)
{
    static const char letters[] = {[SPF_RUNNING] = 'R', [SPF_RUNNABLE] = 'W', [SPF_SLEEPING] = 'S'};
    spf_thread_times *times;
    spf_error error;
    cr_assert_eq(spf_thread_times_create(trace, &times, &error), SPF_OK);
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        int64_t start = 900 + (int64_t)random_below(&seed, 1200);
        int64_t end = start + (int64_t)random_below(&seed, 800);
        spf_activity activity = (spf_activity)random_below(&seed, SPF_ACTIVITY_COUNT);
        int64_t wanted = 0;
        for (int64_t at = SPF_MAX(start, 1000); at < SPF_MIN(end, 2000); at++)
            wanted += tenths[at / 100 - 10] == letters[activity];
        cr_expect_eq(spf_thread_time(times, thread_of(trace, tid), activity, start * MS, end * MS),
                     wanted * MS, "%c from %ld to %ld", letters[activity], start, end);
    }
    spf_thread_times_free(times);
}

static const spf_load_options without_states = {.needs = SPF_NEED_SPANS | SPF_NEED_SCHED};

Test(thread_time, splits_any_stretch_by_state_for_threads_with_spans)
{
    spf_trace *trace = load_file(write_kernel_capture());
    expect_history(trace, 10, "RRRSSWRRRS");
    expect_history(trace, 20, "----------");
}

Test(thread_time, gives_running_from_scheduling_alone)
{
    const char *path = write_kernel_capture();
    expect_history(load_files(&path, 1, &without_states), 10, "RRR---RRR-");
}

Test(thread_time, the_last_slice_runs_on_but_one_with_a_lost_end_does_not)
{
    /* clang-format off */
    const char *path = write_scratch("in.txt", SPF_TEXT(
        SWITCH(1.0, "swapper", 0, "R", "lost", 20)
        KERNEL_LINE("lost-20", 20, 1.1, "tracing_mark_write: B|20|work")
        SWITCH(1.5, "other", 30, "S", "app", 10)
        MARK(2.0, "B|10|work")));
    /* clang-format on */
    spf_trace *trace = load_files(&path, 1, &without_states);
    expect_history(trace, 10, "-----RRRRR");
    expect_history(trace, 20, "----------");
}
