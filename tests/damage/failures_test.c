/* Reads and writes that fail, for every command that writes. */
#include <unistd.h>

#include "command/captures.h"

static const struct {
    const char *line;
    const char *output;
    const char *format;
} jobs[] = {
    {"info in", "x.txt", "text"},
    {"convert in", "x.pftrace", "perfetto"},
    {"convert in", "x.json.gz", "chrome"},
    {"convert in", "x.txt.zst", "ftrace"},
    {"convert in", "x.html", "systrace"},
    {"convert in", "x.folded", "folded"},
    {"convert in", "x.csv", "csv"},
    {"stats in", "x.md", "markdown"},
    {"nnapi in", "x.txt", "text"},
    {"phases in --rules nnapi", "x.txt", "text"},
    {"diff in in", "x.txt", "text"},
    {"annotate in", "x.json", "chrome"},
    {"annotate packets", "x.pftrace", "perfetto"},
    {"frames frames", "x.txt", "text"},
    {"plot frames", "x.svg", "svg"},
    {"profile board", "x.csv", "csv"},
};

static void copy_inputs(void)
{
    output_of(format("cp %s in && cp %s frames && cp %s board && spanfold convert in -o packets "
                     "--to perfetto && mkdir out",
                     fixture_path("nnapi/android9-cpu.txt"), fixture_path("vulkan/events.log"),
                     fixture_path("arm/dialects.log")));
}

/* The command's standard error goes through a pipe, which no limit on files touches. */
static void expect_earlier_output_kept(const char *setting, const char *line, const char *output,
                                       const char *message)
{
    shell_result result =
        run_shell("echo earlier > out/%s; (%s; spanfold %s -o out/%s; echo \"status $?\") 2>&1 | "
                  "cat; ls -A out; cat out/*; rm out/*",
                  output, setting, line, output);
    expect_contains(result.out, message);
    expect_contains(result.out, format("status 1\n%s\nearlier\n", output));
}

Test(failures, no_room_for_the_output)
{
    copy_inputs();
    for (size_t i = 0; i < SPF_COUNT(jobs); i++) {
        expect_earlier_output_kept("ulimit -f 0", jobs[i].line, jobs[i].output, "File too large");
        expect_failure(format("spanfold %s -o - --to %s > /dev/full", jobs[i].line, jobs[i].format),
                       1, "standard output: No space left");
    }
    expect_earlier_output_kept("ulimit -f 0", "formats", "x.txt", "File too large");
}

Test(failures, a_closed_pipe_is_no_error_and_a_closed_descriptor_is)
{
    copy_inputs();
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    close(ends[0]);
    cr_assert_eq(dup2(ends[1], 9), 9);
    for (size_t i = 0; i < SPF_COUNT(jobs); i++) {
        const char *line = format("spanfold %s -o - --to %s -q", jobs[i].line, jobs[i].format);
        shell_result result = run_shell("%s >&9", line);
        cr_expect_eq(result.status, 0, "%s", line);
        expect_text(result.err, "");
        expect_failure(format("%s >&-", line), 1, "standard output: ");
    }
}

/* No process has anything at address 0. */
Test(failures, a_read_error)
{
    copy_inputs();
    output_of("for f in in frames board packets; do ln -sf /proc/self/mem $f; done");
    for (size_t i = 0; i < SPF_COUNT(jobs); i++)
        expect_earlier_output_kept(":", jobs[i].line, jobs[i].output, "Input/output error");
}

Test(failures, no_room_for_temporary_files)
{
    output_of("mkdir out; awk 'BEGIN { for (i = 0; i < 150000; i++) printf \"t-1 [000] %d.0: "
              "tracing_mark_write: I|1|name\\n\", i }' > large");
    expect_earlier_output_kept("export TMPDIR=absent", "stats large --memory 1M", "x.csv",
                               "absent");
    expect_earlier_output_kept("export TMPDIR=$PWD; ulimit -f 64", "stats large --memory 1M",
                               "x.csv", "File too large");
    output_of(format("gzip < %s > dat", fixture_path("tracedat/version-7.dat")));
    expect_earlier_output_kept("ulimit -f 4", "stats dat", "x.csv", "File too large");
}

static bool shrink(void *path, uint64_t done, uint64_t total)
{
    (void)done;
    (void)total;
    return truncate(path, 1000) == 0;
}

Test(failures, a_file_that_shrinks_is_an_error)
{
    copy_inputs();
    output_of(format("cp %s dat; gzip < in > packed", fixture_path("tracedat/version-7.dat")));
    for (const char *const *name = (const char *[]){"in", "packets", "packed", "dat", NULL}; *name;
         name++) {
        const char *path = scratch_path(*name);
        spf_load_options options = {.needs = SPF_NEED_ALL, .progress = {shrink, (void *)path}};
        spf_trace *trace;
        spf_error error;
        cr_assert_eq(spf_trace_load(&path, 1, &options, &trace, &error), SPF_ERR_IO, "%s", *name);
        expect_contains(error.message, format("%s: the file shrank", *name));
    }
}

Test(failures, strict_sends_nothing_down_a_pipe)
{
    copy_inputs();
    output_of("spanfold convert frames -o one.pftrace; "
              "cat $(yes one.pftrace | head -600) > packets; "
              "spanfold annotate packets --to perfetto > plain; "
              "spanfold annotate packets --to perfetto --strict | cmp - plain");
    output_of("head -c 99 packets > end; cat end >> packets; echo 'CPU:0 [LOST EVENTS]' >> in; "
              "echo frame_present,x >> frames; echo '@spanfold1 span 1' >> board");
    for (size_t i = 0; i < SPF_COUNT(jobs); i++)
        expect_failure(format("spanfold %s -o - --to %s --strict", jobs[i].line, jobs[i].format), 1,
                       "under --strict");
}
