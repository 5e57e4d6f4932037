#include <glob.h>

#include "round_trip/same_trace.h"
#include "support/ftrace.h"

#define SEEDS 40

static void check_random(const spf_writer *writer)
{
    for (unsigned seed = 1; seed <= SEEDS; seed++)
        expect_round_trip(writer, random_trace(seed, 10 * seed), format("seed %u", seed));
}

Test(round_trip, random_traces_as_perfetto)
{
    check_random(&spf_perfetto_writer);
}

Test(round_trip, random_traces_as_chrome_json)
{
    check_random(&spf_chrome_writer);
}

Test(round_trip, a_random_trace_of_many_blocks)
{
    spf_trace *trace = random_trace(SEEDS + 1, 60000);
    cr_assert(trace->spans.count > 20000 && trace->flows.count && trace->counters.count &&
              trace->sched.count);
    const spf_writer *writers[] = {&spf_perfetto_writer, &spf_chrome_writer};
    for (size_t i = 0; i < SPF_COUNT(writers); i++) {
        expect_round_trip(writers[i], trace, "many blocks");
        cr_expect(spf_text_equals(read_file(write_with(writers[i], trace, 1)),
                                  read_file(write_with(writers[i], trace, 8))),
                  "%s depends on the thread count", writers[i]->name);
    }
}

Test(round_trip, a_stack_deeper_than_perfettos)
{
    spf_sink *sink = start_trace();
    for (int64_t depth = 0; depth < 1500; depth++)
        emit_span(sink, thread_of(sink, 1, 2), depth, 4000 - 2 * depth, "recurse");
    spf_trace *trace = finish_trace(sink);
    expect_round_trip(&spf_perfetto_writer, trace, "deep stack");
    expect_round_trip(&spf_chrome_writer, trace, "deep stack");
}

static void check_corpus(const spf_writer *writer)
{
    static const char *const folders[] = {"atrace", "chrome-json", "ftrace-text", "perfetto",
                                          "systrace-html"};
    for (size_t folder = 0; folder < SPF_COUNT(folders); folder++) {
        glob_t found;
        cr_assert(glob(shared_path(format("corpus/%s/*", folders[folder])), 0, NULL, &found) == 0);
        for (size_t i = 0; i < found.gl_pathc; i++) {
            const char *name = strrchr(found.gl_pathv[i], '/') + 1;
            /* The function graph tracer's own layout is refused. */
            if (!strstr(name, "function-graph"))
                expect_round_trip(writer, load_file(found.gl_pathv[i]), name);
        }
        globfree(&found);
    }
}

Test(round_trip, the_corpus_as_perfetto)
{
    check_corpus(&spf_perfetto_writer);
}

Test(round_trip, the_corpus_as_chrome_json)
{
    check_corpus(&spf_chrome_writer);
}

Test(round_trip, ids_that_the_kernel_used_again)
{
    spf_trace *trace = load_text(
        LINES(SWITCH(10, 0, "R", 5), MARK(5, 11, "B|5|old"), MARK(5, 12, "C|5|level|1"),
              MARK(5, 13, "E|5"), SWITCH(14, 5, "X", 2),
              EVENT(2, 15, "task_newtask: pid=5 comm=t5 clone_flags=1200011 oom_score_adj=0"),
              SWITCH(16, 2, "S", 5), MARK(5, 17, "B|5|new"), MARK(5, 18, "C|5|level|2"),
              MARK(5, 19, "E|5"), SWITCH(20, 5, "S", 0)));
    const spf_writer *writers[] = {&spf_perfetto_writer, &spf_chrome_writer};
    for (size_t i = 0; i < SPF_COUNT(writers); i++) {
        const spf_trace *back = load_file(write_with(writers[i], trace, 1));
        expect_text(dump_spans(back), "11 2 2 d0 5/5 old\n17 2 2 d0 5/5 new\n");
        expect_text(dump_counters(back), "12 level=1 pid 5\n18 level=2 pid 5\n");
        expect_text(dump_sched(back), dump_sched(trace));
        cr_expect_neq(SPF_ROW(spf_span, &back->spans, 0)->track,
                      SPF_ROW(spf_span, &back->spans, 1)->track);
    }
}
