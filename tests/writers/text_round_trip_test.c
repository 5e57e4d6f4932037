/* Random captures, crowded into few moments, through the text formats and back. */
#include "writers/converted.h"

typedef struct generator {
    uint64_t random;
    spf_buffer text;
    unsigned time;
} generator;

static unsigned below(generator *g, unsigned bound)
{
    return (unsigned)random_below(&g->random, bound);
}

static void add_marker(generator *g)
{
    unsigned a = below(g, 3);
    unsigned b = below(g, 3);
    spf_buffer_add(&g->text, SPF_TEXT("tracing_mark_write: "));
    switch (below(g, 12)) {
    case 0:
        spf_buffer_printf(&g->text, "I|1|tick%u\n", a);
        break;
    case 1:
        spf_buffer_printf(&g->text, "C|1|level %u|%u\n", a, b);
        break;
    case 2:
        spf_buffer_printf(&g->text, "%c|1|load%u|%u\n", "SF"[below(g, 2)], a, b);
        break;
    case 3:
        spf_buffer_printf(&g->text, "%c|1|net|get%u|%u\n", "GHH"[below(g, 3)], a, b);
        break;
    case 4:
        spf_buffer_printf(&g->text, "N|1|net|ping%u\n", a);
        break;
    default:
        if (below(g, 2))
            spf_buffer_printf(&g->text, "B|1|work \"%u\"\n", a);
        else
            spf_buffer_add(&g->text, SPF_TEXT("E|1\n"));
    }
}

static void add_line(generator *g)
{
    unsigned tid = 1 + below(g, 3);
    unsigned other = 1 + below(g, 3);
    if (!g->text.length)
        spf_buffer_add(&g->text, SPF_TEXT("# tracer: nop\n"));
    spf_buffer_printf(&g->text, " t%u-%u (1) [00%u] .... 5.%09u: ", tid, tid, below(g, 2),
                      g->time * 500);
    switch (below(g, 8)) {
    case 0:
        spf_buffer_printf(&g->text,
                          "sched_switch: prev_comm=t%u prev_pid=%u prev_prio=1 prev_state=%c ==> "
                          "next_comm=t%u next_pid=%u next_prio=1\n",
                          tid, tid, "RSD"[below(g, 3)], other, other);
        break;
    case 1:
        spf_buffer_printf(&g->text, "cpu_frequency: state=%u cpu_id=%u\n", below(g, 99), other);
        break;
    default:
        add_marker(g);
    }
}

static void add_event(generator *g)
{
    static const char *const phases[] = {"X", "X", "X", "i", "b", "e", "n", "s", "t", "f"};
    const char *phase = phases[below(g, SPF_COUNT(phases))];
    spf_buffer_printf(&g->text, "%c{\"ph\":\"%s\",\"pid\":%u", g->text.length ? ',' : '[', phase,
                      below(g, 2));
    spf_buffer_printf(&g->text, ",\"tid\":%u,\"ts\":%u,\"name\":\"n%u\"", 1 + below(g, 2), g->time,
                      g->time % 2);
    if (*phase == 'X')
        spf_buffer_printf(&g->text, ",\"dur\":%u", below(g, 5));
    else if (*phase != 'i')
        spf_buffer_printf(&g->text, ",\"id\":%u", below(g, 2));
    if (*phase == 'f' && below(g, 2))
        spf_buffer_add(&g->text, SPF_TEXT(",\"bp\":\"e\""));
    spf_buffer_printf(&g->text, ",\"args\":{\"a\":%u}}\n", below(g, 1000));
}

static const char *random_capture(uint64_t seed, unsigned rows, void (*add_row)(generator *))
{
    generator g = {.random = seed};
    for (unsigned i = 0; i < rows; i++) {
        g.time += below(&g, 3) == 0;
        add_row(&g);
    }
    const char *capture = format("%.*s", SPF_TEXT_ARGS(spf_buffer_text(&g.text)));
    spf_buffer_free(&g.text);
    return capture;
}

/* Rows of one time may change places, and a thread's further lane becomes a nameless track. */
static const char *all_rows(const char *path)
{
    const spf_trace *trace = load_file(path);
    write_scratch("rows", spf_text_of(format("%s%s%s%s", dump_spans(trace), dump_flows(trace),
                                             dump_counters(trace), dump_sched(trace))));
    return run_shell("sed 's/ <>//' rows | LC_ALL=C sort").out;
}

static void expect_round_trips(void (*add_row)(generator *), const char *output)
{
    for (uint64_t seed = 1; seed <= 12; seed++) {
        /* The last fills several blocks. */
        const char *capture = random_capture(seed, seed < 12 ? 150 : 20000, add_row);
        conversion out = convert_text(capture, output, "--threads 1");
        write_scratch("before", spf_text_of(all_rows(scratch_path("capture"))));
        write_scratch("after", spf_text_of(all_rows(out.path)));
        shell_result changes = run_shell("test -s before && diff before after");
        cr_assert_eq(changes.status, 0, "seed %d:\n%.900s", (int)seed, changes.out);
        cr_assert(strcmp(convert_text(capture, output, "--threads 4").text, out.text) == 0);
    }
}

Test(text_round_trip, markers_through_ftrace_text)
{
    expect_round_trips(add_line, "out.txt");
}

Test(text_round_trip, markers_through_systrace_html)
{
    expect_round_trips(add_line, "out.html");
}

Test(text_round_trip, markers_through_chrome_json)
{
    expect_round_trips(add_line, "out.json");
}

Test(text_round_trip, overlaps_args_and_flows_through_chrome_json)
{
    expect_round_trips(add_event, "out.json");
}
