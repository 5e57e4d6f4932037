/* What the budget must not change. How much memory is used is measured by tools/bench. */
#include "support/support.h"

/* Out of time order, with a name and a track for nearly every event. */
static void write_unsorted_json(void)
{
    spf_buffer json = {0};
    spf_buffer_add_char(&json, '[');
    for (int i = 0; i < 6000; i++) {
        int ts = i * 4001 % 6000 * 100;
        spf_buffer_printf(
            &json,
            "{\"ph\":\"X\",\"pid\":1,\"tid\":%d,\"ts\":%d,\"dur\":%d,\"name\":\"n%d\",\"args\":{"
            "\"k\":%d}},"
            "{\"ph\":\"%c\",\"pid\":1,\"tid\":%d,\"ts\":%d,\"id\":%d,\"cat\":\"c\",\"name\":\"f\","
            "\"bp\":\"e\"},"
            "{\"ph\":\"%c\",\"pid\":1,\"tid\":1,\"ts\":%d,\"id\":1,\"cat\":\"c\",\"name\":\"a%d\"},"
            "{\"ph\":\"C\",\"pid\":1,\"ts\":%d,\"name\":\"c%d\",\"args\":{\"v\":%d}},\n",
            i % 7, ts, 1 + i % 89, i % 3 ? i : 0, i % 50, "sf"[ts / 100 % 2], i % 7, ts, ts / 200,
            "be"[ts / 100 % 2], ts, ts / 200, ts, i % 2000, i);
    }
    spf_buffer_add(&json, SPF_TEXT("{\"ph\":\"i\",\"pid\":1,\"tid\":1,\"ts\":0,\"name\":\"i\"}]"));
    write_scratch("in", spf_buffer_text(&json));
    spf_buffer_free(&json);
}

static void expect_same(const char *words)
{
    shell_result result =
        run_shell("spanfold %s -q -o free && spanfold %s -q -o bound --memory 1M &&"
                  "test -s free && cmp free bound",
                  words, words);
    cr_expect_eq(result.status, 0, "%s: %s%s", words, result.out, result.err);
}

Test(bounded, conversions_are_the_same_in_the_least_memory)
{
    write_unsorted_json();
    const char *formats[] = {"perfetto", "chrome", "ftrace", "folded", "csv --args"};
    for (size_t i = 0; i < SPF_COUNT(formats); i++)
        expect_same(format("convert in --to %s", formats[i]));
    expect_same("convert - <in --to chrome --start 100ms --end 300ms --name 1");
}

Test(bounded, analyses_are_the_same_in_the_least_memory)
{
    write_unsorted_json();
    write_scratch("rules", SPF_TEXT("layers = A\nrun = ^n0$\n[A/One]\nname = 1\n"));
    expect_same("stats in --to csv");
    expect_same("stats in --to csv --by arg:k,name --sort name");
    expect_same("stats in --to csv --table counters");
    expect_same("phases in --to csv --rules rules");
    expect_same("diff in in --to csv");
    expect_same("annotate in --to perfetto --rules rules");
}

Test(bounded, other_formats_are_the_same_in_the_least_memory)
{
    const char *kernel = fixture_path("nnapi/android9-driver.txt");
    const char *vulkan = fixture_path("vulkan/events.log");
    expect_same(format("nnapi '%s' --print-detail --to text", kernel));
    expect_same(format("convert '%s' --to perfetto", kernel));
    cr_assert_eq(run_shell("mv free in").status, 0);
    expect_same("convert in --to chrome");
    expect_same(format("frames '%s' --to csv", vulkan));
    expect_same(format("plot '%s' --to png", vulkan));
}

Test(bounded, the_temporary_file_is_in_tmpdir_and_never_has_a_name_there)
{
    write_unsorted_json();
    shell_result refused = run_shell("TMPDIR=absent spanfold stats in --memory 1M");
    cr_expect_eq(refused.status, 1);
    expect_contains(refused.err, "temporary file in absent");

    /* Once the pipe has taken the whole capture, the reader is under way and waits for more. */
    shell_result stopped = run_shell(
        "mkdir spill && mkfifo pipe && { TMPDIR=spill spanfold stats pipe --memory 1M & } &&"
        "exec 3>pipe && cat in >&3 && ls -A spill && kill -KILL $! && ! wait $! && ls -A spill");
    cr_expect_eq(stopped.status, 0, "%s", stopped.err);
    expect_text(stopped.out, "");
}
