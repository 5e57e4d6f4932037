#include "readers/kernel.h"
#include "round_trip/made_trace.h"

#define THREADS 6
#define TRACKS 4
#define COUNTERS 4
#define CPUS 3
#define TASKS 5

typedef struct maker {
    spf_sink *sink;
    uint64_t random;
    int64_t now;
    int64_t tick; /* small ticks make ties; whole microseconds take another path in writers */
    spf_key threads[THREADS];
    spf_key tracks[TRACKS];
    spf_key counters[COUNTERS];
    spf_key tasks[TASKS];
    size_t running[CPUS];
} maker;

static const char *const names[] = {
    "a",
    "draw frame",
    "quote \" and \\ backslash",
    "line\nbreak\ttab\x01",
    "B|12|bar|s",
    "</script><!--",
    "=1+1,;",
    "caf\xC3\xA9 \xF0\x9F\x98\x80",
    "# tracer: nop",
    " padded ",
    "dot.ted[0]",
    "12345",
};

static size_t below(maker *m, size_t bound)
{
    return random_below(&m->random, bound);
}

#define ONE_OF(m, array) ((array)[below(m, SPF_COUNT(array))])

static spf_name any_name(maker *m)
{
    if (below(m, 40) == 0)
        return name_of(m->sink, format("%0*zu", 100 + (int)below(m, 300), below(m, 1000)));
    return name_of(m->sink, ONE_OF(m, names));
}

static int64_t any_integer(maker *m)
{
    static const int64_t edges[] = {0, -1, INT64_MAX, INT64_MIN, ((int64_t)1 << 53) + 1};
    return below(m, 2) ? ONE_OF(m, edges) : (int64_t)below(m, 1000);
}

static double any_real(maker *m)
{
    static const double edges[] = {0.1, -2.5, 1e300, 5e-324, 1.0 / 3};
    return ONE_OF(m, edges);
}

static void add_arg(maker *m, spf_name key)
{
    static const char *const nested[] = {"[]", "{}", "[1,[2.5,null],\"x\"]",
                                         "{\"a.b\":{\"c\":[true,\"\\\"\"]}}"};
    spf_args_builder *args = &m->sink->args;
    spf_arg_type type = (spf_arg_type)(SPF_ARG_NULL + below(m, SPF_ARG_JSON));
    if (type == SPF_ARG_NULL || type == SPF_ARG_BOOL)
        spf_args_add_natural(args, key, type, type == SPF_ARG_BOOL && below(m, 2));
    else if (type == SPF_ARG_UINT || type == SPF_ARG_POINTER)
        spf_args_add_natural(args, key, type, random_next(&m->random));
    else if (type == SPF_ARG_INT)
        spf_args_add_int(args, key, any_integer(m));
    else if (type == SPF_ARG_REAL)
        spf_args_add_real(args, key, any_real(m));
    else if (type == SPF_ARG_JSON)
        spf_args_add_text(args, key, type, spf_text_of(ONE_OF(m, nested)));
    else if (below(m, 2))
        spf_args_add_name(args, key, type, below(m, 8) ? any_name(m) : 0);
    else
        spf_args_add_text(args, key, type, spf_text_of(ONE_OF(m, names)));
}

static spf_args any_args(maker *m)
{
    for (size_t i = below(m, 3 * SPF_COUNT(names)); i < SPF_COUNT(names); i += 1 + below(m, 4))
        add_arg(m, name_of(m->sink, names[i]));
    return spf_args_finish(&m->sink->args);
}

static void maybe_link(maker *m)
{
    static const uint8_t ways[] = {SPF_FLOW_OUT, SPF_FLOW_IN, SPF_FLOW_IN | SPF_FLOW_OUT,
                                   SPF_FLOW_IN | SPF_FLOW_FANS_OUT};
    if (below(m, 4))
        return;
    size_t id = below(m, 4);
    spf_emit(m->sink, (spf_record){.kind = SPF_RECORD_FLOW,
                                   .ts = m->now,
                                   .value = (int64_t)id,
                                   .name = id % 2 ? name_of(m->sink, names[id]) : 0,
                                   .flags = ONE_OF(m, ways)});
}

static void start_span(maker *m, spf_record record)
{
    record.ts = m->now;
    record.name = any_name(m);
    record.category = below(m, 2) ? any_name(m) : 0;
    record.args = any_args(m);
    spf_emit(m->sink, record);
    maybe_link(m);
}

/* Threads of an even index get begins and ends. The others get whole spans, which may cross. */
static void step_thread(maker *m)
{
    size_t index = below(m, THREADS);
    spf_record record = {.ts = m->now, .subject = m->threads[index]};
    if (below(m, 6) == 0) {
        record.kind = SPF_RECORD_INSTANT;
    } else if (index % 2) {
        record.kind = SPF_RECORD_COMPLETE;
        record.value = m->tick * (int64_t)below(m, 30);
    } else {
        record.kind = below(m, 2) ? SPF_RECORD_BEGIN : SPF_RECORD_END;
    }
    if (record.kind == SPF_RECORD_END)
        spf_emit(m->sink, record);
    else
        start_span(m, record);
}

static void step_async(maker *m)
{
    static const uint8_t kinds[] = {SPF_RECORD_ASYNC_BEGIN, SPF_RECORD_ASYNC_BEGIN,
                                    SPF_RECORD_ASYNC_END, SPF_RECORD_ASYNC_END,
                                    SPF_RECORD_ASYNC_INSTANT};
    spf_key track = ONE_OF(m, m->tracks);
    spf_record record = {.kind = ONE_OF(m, kinds), .ts = m->now, .subject = track, .other = track};
    record.value = (int64_t)below(m, 3);
    if (record.kind == SPF_RECORD_ASYNC_END)
        spf_emit(m->sink, record);
    else
        start_span(m, record);
}

static void step_counter(maker *m)
{
    spf_record record = {.kind = SPF_RECORD_COUNTER, .ts = m->now};
    record.subject = ONE_OF(m, m->counters);
    record.value = any_integer(m);
    if (below(m, 3) == 0) {
        double real = any_real(m);
        memcpy(&record.value, &real, sizeof real);
        record.flags = SPF_REAL;
    }
    spf_emit(m->sink, record);
}

static void step_kernel(maker *m)
{
    static const spf_task_state states[] = {SPF_STATE_RUNNABLE, SPF_STATE_PREEMPTED,
                                            SPF_STATE_SLEEPING, SPF_STATE_IDLE,
                                            SPF_STATE_UNINTERRUPTIBLE | SPF_STATE_WAKE_KILL};
    uint16_t cpu = (uint16_t)below(m, CPUS);
    /* Now and then an event is lost, which breaks the chain. */
    size_t current = below(m, 20) ? m->running[cpu] : below(m, TASKS);
    size_t other = below(m, TASKS);
    spf_kernel_event event = {.sink = m->sink, .ts = m->now, .task = m->tasks[current], .cpu = cpu};
    spf_sink_note_cpu(m->sink, cpu);
    size_t choice = below(m, 8);
    if (choice < 4) {
        spf_kernel_switch(&event, event.task, 100 + (int)current, ONE_OF(m, states),
                          m->tasks[other], 100 + (int)other);
        m->running[cpu] = other;
    } else if (choice < 7) {
        spf_kernel_wakeup(&event, SPF_SCHED_WAKING, m->tasks[other], 120, cpu);
    } else {
        spf_kernel_cpu_counter(&event, below(m, 2) ? SPF_ROLE_CPU_FREQUENCY : SPF_ROLE_CPU_IDLE,
                               cpu, (int64_t)below(m, 3000000));
    }
}

static void make_keys(maker *m)
{
    static const int64_t ids[THREADS][2] = {{10, 10}, {10, 11},          {20, 11},
                                            {0, 7},   {SPF_NO_ID, 1234}, {30, 140737488355328}};
    spf_sink *sink = m->sink;
    for (size_t i = 0; i < THREADS; i++)
        m->threads[i] = spf_thread_key(sink, ids[i][0], ids[i][1], any_name(m), SPF_RANK_DECLARED);
    spf_key process = spf_process_key(sink, 10, any_name(m), SPF_RANK_DECLARED);
    m->tracks[0] = spf_track_key(sink, 0, any_name(m));
    m->tracks[1] = spf_track_key(sink, process, any_name(m));
    m->tracks[2] = spf_track_key(sink, m->threads[1], any_name(m));
    m->tracks[3] = spf_track_key(sink, m->tracks[1], any_name(m));
    const spf_key owners[COUNTERS] = {0, process, m->threads[0], m->threads[3]};
    for (size_t i = 0; i < COUNTERS; i++)
        m->counters[i] = spf_counter_key(sink, owners[i], any_name(m));
    m->tasks[0] = spf_task_key(sink, SPF_NO_ID, 0, name_of(sink, "swapper"));
    for (size_t i = 1; i < TASKS; i++)
        m->tasks[i] = spf_task_key(sink, i % 2 ? 501 : SPF_NO_ID, 500 + (int64_t)i,
                                   name_of(sink, format("task:%zu", i)));
}

spf_trace *random_trace(uint64_t seed, size_t steps)
{
    static const int64_t starts[] = {0, -70000, 5000000000, 1700000000000000000};
    static const int64_t ticks[] = {1, 1000, 1234567};
    static void (*const kinds[])(maker *) = {step_thread, step_thread,  step_thread,
                                             step_async,  step_counter, step_kernel};
    maker m = {.sink = start_trace(), .random = seed};
    m.now = ONE_OF(&m, starts);
    m.tick = ONE_OF(&m, ticks);
    make_keys(&m);
    for (size_t i = 0; i < steps; i++) {
        m.now += m.tick * (int64_t)(below(&m, 3) == 0);
        ONE_OF(&m, kinds)(&m);
    }
    return finish_trace(m.sink);
}
