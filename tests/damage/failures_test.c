/* Reads and writes that fail, for every command that writes. */
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "api/built.h"
#include "command/captures.h"
#include "readers/tracedat/survey.h"
#include "spanfold/each.h"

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
    {"analyze gaps in --plugin ./gaps.so", "x.csv", "csv"},
    {"stats --each in in", "x.csv", "csv"},
    {"stats --each in --summary", "x.txt", "text"},
};

static void copy_inputs(void)
{
    output_of(format("cp %s in && cp %s frames && cp %s board && spanfold convert in -o packets "
                     "--to perfetto && mkdir out",
                     fixture_path("nnapi/android9-cpu.txt"), fixture_path("vulkan/events.log"),
                     fixture_path("arm/dialects.log")));
    cr_assert_eq(symlink(example_plugin("gaps"), scratch_path("gaps.so")), 0);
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

static void open_broken_pipe_as_9(void)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    close(ends[0]);
    cr_assert_eq(dup2(ends[1], 9), 9);
}

Test(failures, a_closed_pipe_is_no_error_and_a_closed_descriptor_is)
{
    copy_inputs();
    open_broken_pipe_as_9();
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

Test(failures, an_output_for_each_input)
{
    copy_inputs();
    static const char *const settings[][2] = {{"ulimit -f 0", "File too large"},
                                              {"ln -sf /proc/self/mem in", "Input/output error"}};
    for (size_t i = 0; i < SPF_COUNT(settings); i++) {
        shell_result result = run_shell(
            "echo earlier > out/in.json; (%s; spanfold convert --each in -o 'out/{}.json'; "
            "echo \"status $?\") 2>&1 | cat; ls -A out; cat out/*",
            settings[i][0]);
        expect_contains(result.out, settings[i][1]);
        expect_contains(result.out, "status 1\nin.json\nearlier\n");
    }
}

Test(failures, a_table_or_list_that_cannot_be_read_or_written)
{
    copy_inputs();
    output_of("spanfold stats --each in -o table.csv; ln -s /proc/self/mem bad");
    expect_earlier_output_kept("ulimit -f 0", "summary table.csv", "x.txt", "File too large");
    expect_earlier_output_kept(":", "summary bad", "x.txt", "Input/output error");
    expect_earlier_output_kept(":", "stats --each --files-from bad", "x.txt", "Input/output error");
}

/* It ends before it serves anything, and nothing is sent to the UI's address. */
Test(failures, open_serves_nothing_that_failed, .timeout = 60)
{
    static const char *const cases[][3] = {
        {"ulimit -f 0", "in", "File too large"},
        {"ulimit -f 0", "- < packets", "File too large"},
        {"export TMPDIR=absent", "in", "absent"},
        {"ln -s /proc/self/mem bad", "bad", "Input/output error"},
        {":", "in > /dev/full", "standard output: No space left"},
        {":", "in >&9", "standard output: Broken pipe"},
        {":", "in >&-", "standard output: "},
    };
    copy_inputs();
    open_broken_pipe_as_9();
    for (size_t i = 0; i < SPF_COUNT(cases); i++) {
        shell_result result =
            run_shell("(%s; timeout 20 %s open --port 0 --no-browser --ui http://127.0.0.1:1 %s; "
                      "echo \"status $?\") 2>&1 | cat",
                      cases[i][0], COMMAND_PATH, cases[i][1]);
        expect_contains(result.out, cases[i][2]);
        expect_contains(result.out, "status 1\n");
        cr_expect_null(strstr(result.out, "?url="), "%s", result.out);
    }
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

static spf_status count_unless_it_shrinks(void *doomed, const spf_turn *turn, spf_error *error)
{
    spf_load_options options = *turn->load;
    if (strcmp(turn->file.path, doomed) == 0)
        options.progress = (spf_progress){shrink, doomed};
    spf_trace *trace;
    spf_table *table = NULL;
    SPF_TRY(spf_trace_load(&turn->file.path, 1, &options, &trace, error));
    spf_status status = spf_info_table(trace, &table, error);
    if (status == SPF_OK)
        status = spf_write_table(turn->target, table, error);
    spf_table_free(table);
    spf_trace_free(trace);
    return status;
}

Test(failures, one_of_many_that_shrinks_adds_no_row)
{
    copy_inputs();
    const char *paths[] = {scratch_path("in"), scratch_path("frames")};
    spf_each_options options = {
        .files = &(spf_files_options){.paths = paths, .path_count = SPF_COUNT(paths)},
        .load = &(spf_load_options){.needs = SPF_NEED_ALL},
        .output =
            &(spf_target_options){.path = scratch_path("x.csv"), .contents = SPF_CONTENT_TABLE},
        .work = count_unless_it_shrinks,
        .context = (void *)paths[0],
    };
    spf_each_result result;
    spf_error error;
    cr_assert_eq(spf_each(&options, &result, &error), SPF_OK, "%s", error.message);
    cr_expect_eq(result.failures, 1);
    expect_text(output_of("sed '1d; s/,.*//; s,.*/,,' x.csv"), "frames\n");
}

typedef struct rewriting {
    int file;
    spf_text contents;
    atomic_bool is_over;
} rewriting;

static void *rewrite_again_and_again(void *context)
{
    rewriting *self = context;
    while (!self->is_over && ftruncate(self->file, 1) == 0 &&
           pwrite(self->file, self->contents.data, self->contents.length, 0) > 0)
        sched_yield();
    return NULL;
}

/* No callback comes during the survey, so this is a race, which a mapped file loses by SIGBUS. */
Test(failures, a_trace_dat_may_shrink_at_any_moment_of_its_survey)
{
    rewriting writer = {.contents = read_file(fixture_path("tracedat/version-7.dat"))};
    writer.file = open(write_scratch("dat", writer.contents), O_RDWR);
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, rewrite_again_and_again, &writer), 0);
    for (int i = 0; i < 2000; i++) {
        spf_survey survey;
        spf_error error;
        if (spf_survey_tracedat(writer.file, "dat", false, &survey, &error) != SPF_OK)
            expect_contains(error.message, "cut short");
    }
    writer.is_over = true;
    pthread_join(thread, NULL);
    close(writer.file);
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
