#include "writers/converted.h"

#define NAMES                                                                         \
    "{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"app\"}}," \
    "{\"ph\":\"M\",\"pid\":1,\"tid\":2,\"name\":\"thread_name\",\"args\":{\"name\":\"ui\"}}"
#define SPAN(name, ts, dur) \
    ",{\"ph\":\"X\",\"pid\":1,\"tid\":2,\"name\":\"" name "\",\"ts\":" #ts ",\"dur\":" #dur "}"

static const char *fold(const char *events, const char *options)
{
    return convert_text(format("[" NAMES "%s]", events), "out.folded", options).text;
}

Test(folded, merges_equal_stacks_and_sorts_them)
{
    expect_text(fold(SPAN("frame", 0, 10) SPAN("paint", 1, 3) SPAN("layout", 5, 2)
                         SPAN("frame", 20, 4) SPAN("paint", 20, 4) SPAN("boot", 30, 0.5),
                     ""),
                "app;ui;boot 500\n"
                "app;ui;frame 5000\n"
                "app;ui;frame;layout 2000\n"
                "app;ui;frame;paint 7000\n");
}

Test(folded, keeps_names_from_breaking_a_line)
{
    expect_text(fold(SPAN("a;b\\nc", 0, 1) SPAN("doFrame 17", 2, 1) SPAN("a:b c", 4, 1), ""),
                "app;ui;a:b c 2000\napp;ui;doFrame_17 1000\n");
}

Test(folded, keeps_the_children_of_an_open_span)
{
    expect_text(
        fold(",{\"ph\":\"B\",\"pid\":1,\"tid\":2,\"name\":\"run\",\"ts\":0}" SPAN("step", 1, 2),
             ""),
        "app;ui;run;step 2000\n");
}

Test(folded, names_what_has_no_name_and_async_tracks)
{
    conversion out =
        convert_text("# tracer: nop\n"
                     " <...>-8 (7) [000] .... 1.000001: tracing_mark_write: B|7|a\n"
                     " <...>-8 (7) [000] .... 1.000002: tracing_mark_write: G|7|net|get|1\n"
                     " <...>-8 (7) [000] .... 1.000003: tracing_mark_write: E|7\n"
                     " <...>-8 (7) [000] .... 1.000007: tracing_mark_write: H|7|net|1\n",
                     "out.folded", "");
    expect_text(out.text, "pid_7;net;get 5000\npid_7;tid_8;a 2000\n");
}

Test(folded, does_not_nest_strangers_after_a_filter)
{
    expect_text(fold(SPAN("keep1", 0, 2) SPAN("drop", 3, 5) SPAN("keep2", 4, 1), "--name keep"),
                "app;ui;keep1 2000\napp;ui;keep2 1000\n");
}

Test(folded, writes_a_deep_stack_over_many_blocks)
{
    enum {
        DEPTH = 1000
    };
    spf_buffer events = {0};
    for (int i = 0; i < DEPTH; i++)
        spf_buffer_printf(&events,
                          ",{\"ph\":\"X\",\"pid\":1,\"tid\":2,\"name\":\"f\",\"ts\":%d,\"dur\":%d}",
                          i, 2 * (DEPTH - i));
    spf_text rest =
        spf_text_of(fold(format("%.*s", SPF_TEXT_ARGS(spf_buffer_text(&events))), "--threads 3"));
    spf_buffer_free(&events);
    for (size_t depth = 1; depth <= DEPTH; depth++) {
        spf_text line = spf_take_until(&rest, '\n');
        cr_assert(spf_ends_with(line, SPF_TEXT(";f 2000")));
        cr_assert_eq(line.length, strlen("app;ui 2000") + 2 * depth);
    }
    cr_expect_eq(rest.length, 0);
}
