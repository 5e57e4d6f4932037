/* No sign of lost events leaves a span with a stranger's end. */
#include <stdio.h>

#include "command/captures.h"
#undef MARK
#undef SWITCH
#include "support/ftrace.h"

#define ON(cpu, tid, ns, text) "t" #tid "-" #tid " [00" #cpu "] .... 0.0000000" #ns ": " text "\n"
#define MARK_ON(cpu, tid, ns, text) ON(cpu, tid, ns, "tracing_mark_write: " text)
#define LOST "CPU:0 [LOST 2 EVENTS]\n"

static const char *with_gap(const char *sign)
{
    return LINES(MARK(1, 10, "B|1|before"), MARK(1, 12, "E|1"), MARK(1, 12, "B|1|across"), sign,
                 MARK(1, 20, "E|1"), MARK(1, 20, "B|1|after"), MARK(1, 23, "E|1"));
}

#define WITH_GAP "10 2 2 d0 1/1 before\n12 8 8 d0 1/1 across?\n20 3 3 d0 1/1 after\n"

Test(losses, every_sign_in_text_marks_only_what_spans_it)
{
    static const char *const signs[] = {
        LOST,
        "CPU:0 [LOST EVENTS]\n",
        "CPU:0 [7 EVENTS DROPPED]\n",
        "CPU:3 [LOST 2 EVENTS]\n",
        "\x01\x02\xFE\n",
        "0015: tracing_mark_write: E|1\n",
    };
    for (size_t i = 0; i < SPF_COUNT(signs); i++) {
        const spf_trace *trace = load_text(with_gap(signs[i]));
        /* CPU 3 has no earlier event, so its gap reaches back to the start. */
        expect_text(dump_spans(trace),
                    i == 3 ? format("10 2 2 d0 1/1 before?%s", &WITH_GAP[20]) : WITH_GAP);
        cr_expect_eq(diagnostic_count(trace, "span_end_uncertain"), i == 3 ? 2 : 1);
    }
    expect_contains(dump_spans(load_text(with_gap("adb: device offline\n"))), " across\n");
}

Test(losses, after_a_wrap_spans_count_from_when_every_cpu_has_data)
{
    expect_text(dump_spans(load_text(LINES(MARK(1, 10, "B|1|early"), MARK(1, 12, "E|1"),
                                           "##### CPU 1 buffer started ####\n",
                                           MARK_ON(1, 1, 20, "B|1|late"), MARK(1, 25, "E|1")))),
                "10 2 2 d0 1/1 early?\n20 5 5 d0 1/1 late\n");
    expect_text(output_of("spanfold convert capture --to csv | cut -d, -f2,11,12"),
                "dur_ns,name,uncertain\n2,early,1\n5,late,0\n");
    expect_text(output_of("spanfold stats capture --to csv | cut -d, -f1"), "name\nlate\n");
}

Test(losses, an_unreadable_begin_concerns_only_its_thread)
{
    expect_text(dump_spans(load_text(LINES(MARK(1, 10, "B|1|outer"), MARK(2, 11, "B|1|other"),
                                           MARK(1, 12, "B|inner"), MARK(1, 13, "E|1"),
                                           MARK(2, 14, "E|1"), MARK(1, 15, "E|1")))),
                "10 2 2 d0 1/1 outer?\n11 3 3 d0 1/2 other\n");
}

Test(losses, async_spans_and_system_calls_are_marked)
{
    const char *spans = dump_spans(load_text(LINES(
        MARK(1, 10, "S|1|job|7"), EVENT(1, 11, "sys_read(fd: 3)"), LOST,
        EVENT(1, 20, "sys_write -> 0x1"), MARK(1, 21, "S|1|job|7"), MARK(1, 25, "F|1|job|7"))));
    expect_contains(spans, "10 11 11 d0 1/- <job> job?\n");
    expect_contains(spans, "<System calls> sys_read?");
    expect_contains(spans, "21 4 4 d0 1/- <job> job\n");
}

Test(losses, an_interrupt_depends_on_its_own_cpu_alone)
{
    const char *spans =
        dump_spans(load_text(LINES(ON(0, 1, 10, "softirq_entry: vec=1 [action=TIMER]"),
                                   ON(1, 2, 11, "softirq_entry: vec=7 [action=SCHED]"), LOST,
                                   ON(0, 1, 20, "softirq_exit: vec=1 [action=TIMER]"),
                                   ON(1, 2, 21, "softirq_exit: vec=7 [action=SCHED]"))));
    expect_contains(spans, "irq:TIMER? ");
    expect_contains(spans, "11 10 10 d0 -/- <SoftIrq Cpu 1> irq:SCHED {");
}

Test(losses, slices_and_states_across_a_gap_have_no_length_in_any_output)
{
    const char *text = LINES(SWITCH(10, 2, "S", 1), LOST, SWITCH(20, 1, "S", 2),
                             SWITCH(25, 2, "S", 1), SWITCH(29, 1, "S", 2));
    const spf_trace *trace = load_text(text);
    const char *sched = "10 - cpu 0 1 -\n20 5 cpu 0 2 S\n25 4 cpu 0 1 S\n29 - cpu 0 2 -\n";
    expect_text(dump_sched(trace), sched);
    expect_contains(dump_states(trace), "10 - 2 S\n10 - 1 Running\n20 5 1 S\n20 5 2 Running\n");
    for (const char *const *to = (const char *[]){"txt", "json", "pftrace", NULL}; *to; to++) {
        output_of(format("spanfold convert capture -o out.%s", *to));
        expect_text(dump_sched(load_file(scratch_path(format("out.%s", *to)))), sched);
    }
}

Test(losses, a_function_graph_keeps_the_calls_on_either_side)
{
    const spf_trace *trace = load_text("# tracer: function_graph\n"
                                       " 0.000010 |  0)  cat-7  |            |  outer() {\n"
                                       " 0.000011 |  0)  cat-7  |  1.000 us  |    early();\n" LOST
                                       " 0.000050 |  0)  cat-7  |  2.000 us  |    late();\n"
                                       " 0.000053 |  0)  cat-7  |  9.000 us  |  } /* other */\n");
    expect_text(dump_spans(trace), "10000 2000 1000 d0 -/7 <Funcgraph> outer?\n"
                                   "11000 1000 1000 d1 -/7 <Funcgraph> early\n"
                                   "44000 9000 7000 d0 -/7 <Funcgraph> other\n"
                                   "50000 2000 2000 d1 -/7 <Funcgraph> late\n");
}

Test(losses, the_mark_is_in_the_table_and_survives_every_output)
{
    write_scratch("in", spf_text_of(with_gap(LOST)));
    const char *rows = "dur_ns,name,uncertain\n2,before,0\n,across,1\n3,after,0\n";
    expect_text(output_of("spanfold convert in --to csv | cut -d, -f2,11,12"), rows);
    expect_text(output_of("spanfold stats in --to csv | cut -d, -f1"), "name\nafter\nbefore\n");
    expect_contains(output_of("spanfold convert in --to chrome"), "across [uncertain end]");
    for (const char *const *to = (const char *[]){"txt", "html", "json", "pftrace", NULL}; *to;
         to++)
        expect_text(output_of(format("spanfold convert in -o out.%s && spanfold convert out.%s "
                                     "--to csv | cut -d, -f2,11,12",
                                     *to, *to)),
                    rows);
}

Test(losses, the_library_always_has_the_column)
{
    for (int has_gap = 0; has_gap < 2; has_gap++) {
        spf_walk *walk;
        spf_error error;
        cr_assert_eq(spf_trace_walk(load_text(with_gap(has_gap ? LOST : "")), "spans", "uncertain",
                                    &walk, &error),
                     SPF_OK);
        cr_expect_eq(spf_walk_row(walk)->integer, 0);
        cr_expect_eq(spf_walk_row(walk)->integer, has_gap);
        spf_walk_free(walk);
    }
}

Test(losses, reports_for_people_tell_of_damage)
{
    output_of(format("cp %s whole; sed '60a CPU:2 [LOST 9 EVENTS]' whole > in",
                     fixture_path("nnapi/android9-cpu.txt")));
    static const char *const for_people[] = {"stats in", "nnapi in", "phases in --rules nnapi",
                                             "diff whole in", "convert in --to text"};
    for (size_t i = 0; i < SPF_COUNT(for_people); i++)
        expect_contains(output_of(format("spanfold %s -q | tail -2", for_people[i])),
                        "Warning: built on damaged data: kernel_events_lost (9)");
    expect_contains(output_of("spanfold stats in --to markdown"),
                    "|\n\n> **Warning:** built on damaged data: `kernel_events_lost` (9)");
    static const char *const others[] = {"stats whole", "stats in --to csv", "stats in --json",
                                         "nnapi in --json"};
    for (size_t i = 0; i < SPF_COUNT(others); i++)
        cr_expect_null(strstr(output_of(format("spanfold %s", others[i])), "Warning"));
    expect_contains(output_of("spanfold annotate in -o out.pftrace && "
                              "spanfold convert out.pftrace --to csv"),
                    "spanfold: damage,spanfold,kernel_events_lost");
    output_of("for f in whole in; do cp $f x; spanfold plot --rules nnapi x -o $f.svg; done; "
              "! cmp -s whole.svg in.svg");
}

typedef struct simulation {
    spf_buffer text;
    int64_t durations[20000]; /* by the number in a span's name */
    size_t count;
    struct {
        size_t span;
        int64_t start;
    } stacks[4][6];
    size_t depths[4];
    unsigned losing[3]; /* by CPU: how many more events it drops */
    bool has_lost[3];
} simulation;

/* Threads move among CPUs at will, and each CPU now and then drops a run of events. */
static void simulate_step(simulation *self, int64_t ts, uint64_t *seed)
{
    size_t thread = random_below(seed, 4);
    size_t cpu = random_below(seed, 3);
    size_t *depth = &self->depths[thread];
    const char *marker = "E|1";
    char begin[32];
    if (*depth == 0 || (*depth < 6 && random_below(seed, 5) < 2)) {
        self->stacks[thread][*depth].span = self->count;
        self->stacks[thread][(*depth)++].start = ts;
        snprintf(begin, sizeof begin, "B|1|%zu", self->count++);
        marker = begin;
    } else {
        --*depth;
        self->durations[self->stacks[thread][*depth].span] =
            ts - self->stacks[thread][*depth].start;
    }
    if (random_below(seed, 500) == 0)
        self->losing[cpu] = 1 + (unsigned)random_below(seed, 8);
    if (self->losing[cpu]) {
        self->losing[cpu]--;
        self->has_lost[cpu] = true;
        return;
    }
    if (self->has_lost[cpu])
        spf_buffer_printf(&self->text, "CPU:%zu [LOST EVENTS]\n", cpu);
    self->has_lost[cpu] = false;
    spf_buffer_printf(&self->text, "t-%zu [00%zu] 0.%09lld: tracing_mark_write: %s\n", thread + 1,
                      cpu, (long long)ts, marker);
}

Test(losses, every_duration_that_is_given_is_true_and_most_are_given)
{
    static simulation world;
    uint64_t seed = 5;
    for (int64_t ts = 1; ts < 30000 || memchr(world.has_lost, true, 3); ts++)
        simulate_step(&world, ts, &seed);
    const spf_trace *trace = load_file(write_scratch("in", spf_buffer_text(&world.text)));
    spf_buffer_free(&world.text);
    size_t timed = 0;
    size_t wrong = 0;
    spf_cursor cursor = {.rows = &trace->spans};
    for (const spf_span *span; (span = SPF_NEXT(spf_span, &cursor));) {
        size_t number = strtoul(spf_trace_string(trace, span->name)->data, NULL, 10);
        timed += spf_span_is_timed(span);
        wrong += spf_span_is_timed(span) && span->dur != world.durations[number];
    }
    cr_expect_eq(wrong, 0, "%zu are wrong", wrong);
    cr_expect_gt(diagnostic_count(trace, "kernel_events_lost"), 30);
    cr_expect_gt(timed, world.count * 9 / 10, "%zu of %zu", timed, world.count);
}

/* The sign then starts or ends a chunk. */
Test(losses, a_gap_is_placed_wherever_chunks_are_cut)
{
    for (int padding = 256 * 1024 - 260; padding < 256 * 1024 - 60; padding += 20)
        expect_text(
            dump_spans(load_text(format("# tracer: nop\n#%*s\n%s", padding, "", with_gap(LOST)))),
            WITH_GAP);
}

Test(losses, skipped_json_ends_what_is_open)
{
    write_events("in", "{'ph':'B','tid':1,'ts':1,'name':'across'},{'ph':'E','tid' 1,'ts:2},"
                       "{'ph':'E','tid':1,'ts':4},{'ph':'B','tid':1,'ts':5,'name':'after'},"
                       " other output {'ph':'E','tid':1,'ts':7}");
    expect_text(output_of("spanfold convert in --to csv | cut -d, -f2,11,12"),
                "dur_ns,name,uncertain\n,across,1\n2000,after,0\n");
}

Test(losses, damage_in_a_plain_json_file_has_its_line)
{
    const char *path = write_events("in", SPAN("a", 1, 1) ",\n\n{'ph':'X',,:\n" SPAN("b", 3, 1));
    expect_contains(diagnostic_place(load_file(path), "json_damaged"), "in:3, byte 56");
}
