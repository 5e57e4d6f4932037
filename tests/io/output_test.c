#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "base/pipeline.h"
#include "io/output.h"
#include "io/streams.h"

static spf_error error;

static spf_output *open_output(const char *path, spf_compression compression, unsigned threads)
{
    spf_output *output;
    cr_assert_eq(spf_output_open(path, compression, threads, &output, &error), SPF_OK, "%s",
                 error.message);
    return output;
}

static spf_status write_whole(const char *path, spf_text contents)
{
    spf_output *output = open_output(path, SPF_COMPRESS_NONE, 1);
    spf_status status = spf_output_write(output, contents, &error);
    if (status == SPF_OK)
        return spf_output_commit(output, &error);
    spf_output_abandon(output);
    return status;
}

/* A folder that holds nothing but what the test puts there. */
static const char *in_folder(const char *name)
{
    mkdir(scratch_path("out"), 0777);
    return scratch_path(format("out/%s", name));
}

static const char *folder_listing(void)
{
    return run_shell("ls -A out").out;
}

/* Cuts a text into blocks of seeded sizes, some of them empty. */
typedef struct slicer {
    spf_text rest;
    uint64_t seed;
    spf_text slices[SPF_MAX_SLOTS];
} slicer;

static bool plan_slice(void *context, unsigned slot)
{
    slicer *self = context;
    size_t length = random_below(&self->seed, 4) ? random_below(&self->seed, 300000) : 0;
    self->slices[slot] = (spf_text){self->rest.data, SPF_MIN(length, self->rest.length)};
    self->rest = spf_text_after(self->rest, self->slices[slot].length);
    return self->rest.length == 0;
}

static void format_slice(void *context, unsigned slot, spf_buffer *out)
{
    const slicer *self = context;
    spf_buffer_add(out, self->slices[slot]);
}

static spf_text write_framed(spf_text body, spf_compression compression, unsigned threads)
{
    spf_output *output = open_output(scratch_path("framed"), compression, threads);
    slicer slices = {.rest = body, .seed = 1};
    spf_blocks blocks = {&slices, plan_slice, format_slice};
    cr_assert_eq(spf_output_write(output, SPF_TEXT("head\n"), &error), SPF_OK);
    cr_assert_eq(spf_output_write_blocks(output, &blocks, &error), SPF_OK);
    cr_assert_eq(spf_output_write(output, body, &error), SPF_OK);
    cr_assert_eq(spf_output_commit(output, &error), SPF_OK);
    return read_file(scratch_path("framed"));
}

static const char *const unpackers[] = {
    [SPF_COMPRESS_NONE] = "cat <framed",
    [SPF_COMPRESS_GZIP] = "gzip -d <framed",
    [SPF_COMPRESS_ZSTD] = "zstd -d <framed",
};

Test(output, blocks_come_in_order_and_alike_at_any_thread_count)
{
    spf_text incompressible = zstded(sample_text(3000000, 1));
    spf_text body = joined(sample_text(2000000, 2), incompressible);
    spf_text expected = joined(joined(SPF_TEXT("head\n"), body), body);
    for (spf_compression kind = SPF_COMPRESS_NONE; kind <= SPF_COMPRESS_ZSTD; kind++) {
        spf_text alone = write_framed(body, kind, 1);
        cr_expect(spf_text_equals(made_by(unpackers[kind]), expected), "%s", unpackers[kind]);
        cr_expect(spf_text_equals(write_framed(body, kind, 2), alone));
        cr_expect(spf_text_equals(write_framed(body, kind, 8), alone));
    }
}

Test(output, gzip_is_one_member)
{
    spf_text body = sample_text(1000000, 3);
    spf_text packed = write_framed(body, SPF_COMPRESS_GZIP, 2);
    cr_expect_eq(inflated_by_zlib(packed).length, 5 + 2 * body.length);
    cr_expect_lt(packed.length, body.length / 2);
}

Test(output, an_empty_output_is_a_valid_file)
{
    for (spf_compression kind = SPF_COMPRESS_NONE; kind <= SPF_COMPRESS_ZSTD; kind++) {
        cr_assert_eq(spf_output_commit(open_output(scratch_path("framed"), kind, 1), &error),
                     SPF_OK);
        cr_expect_eq(made_by(unpackers[kind]).length, 0);
    }
}

static void format_without_memory(void *context, unsigned slot, spf_buffer *out)
{
    (void)context;
    (void)slot;
    out->failed = true;
}

Test(output, a_block_that_ran_out_of_memory_fails_the_write)
{
    spf_output *output = open_output(in_folder("x"), SPF_COMPRESS_GZIP, 2);
    slicer slices = {.rest = SPF_TEXT("text"), .seed = 1};
    spf_blocks blocks = {&slices, plan_slice, format_without_memory};
    cr_expect_eq(spf_output_write_blocks(output, &blocks, &error), SPF_ERR_MEMORY);
    spf_output_abandon(output);
}

Test(output, an_abandoned_output_leaves_the_earlier_file_alone)
{
    cr_assert_eq(write_whole(in_folder("x"), SPF_TEXT("earlier")), SPF_OK);
    spf_output *output = open_output(in_folder("x"), SPF_COMPRESS_NONE, 1);
    cr_assert_eq(spf_output_write(output, sample_text(600000, 4), &error), SPF_OK);
    expect_text(read_file(in_folder("x")).data, "earlier");
    spf_output_abandon(output);
    expect_text(read_file(in_folder("x")).data, "earlier");
    expect_text(folder_listing(), "x\n");
}

Test(output, a_killed_process_leaves_nothing)
{
    const char *path = in_folder("x");
    if (open(in_folder("."), O_TMPFILE | O_WRONLY, 0600) < 0)
        cr_skip_test("this file system has no nameless files");
    spf_text text = sample_text(600000, 5);
    pid_t child = fork();
    if (child == 0) {
        spf_output *output;
        if (spf_output_open(path, SPF_COMPRESS_NONE, 1, &output, &error) == SPF_OK &&
            spf_output_write(output, text, &error) == SPF_OK)
            raise(SIGKILL);
        _exit(1);
    }
    int status = 0;
    cr_assert(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    expect_text(folder_listing(), "");
}

Test(output, running_out_of_room_leaves_the_earlier_file_alone)
{
    cr_assert_eq(write_whole(in_folder("x"), SPF_TEXT("earlier")), SPF_OK);
    signal(SIGXFSZ, SIG_IGN);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){300000, 300000}), 0);
    cr_expect_eq(write_whole(in_folder("x"), sample_text(400000, 6)), SPF_ERR_IO);
    expect_contains(error.message, "out/x: File too large");
    expect_text(read_file(in_folder("x")).data, "earlier");
    expect_text(folder_listing(), "x\n");

    cr_expect_eq(write_whole("/dev/full", SPF_TEXT("text")), SPF_ERR_IO);
    expect_text(error.message, "/dev/full: No space left on device");
}

Test(output, a_new_file_obeys_the_umask_and_an_old_one_keeps_its_mode)
{
    umask(027);
    cr_assert_eq(write_whole(in_folder("x"), SPF_TEXT("first")), SPF_OK);
    expect_text(run_shell("stat -c %%a out/x; chmod 604 out/x").out, "640\n");
    cr_assert_eq(write_whole(in_folder("x"), SPF_TEXT("second")), SPF_OK);
    expect_text(run_shell("stat -c %%a out/x; cat out/x").out, "604\nsecond");
}

Test(output, no_reserved_space_is_left_over)
{
    spf_text text = sample_text(2500000, 7);
    cr_assert_eq(write_whole(in_folder("x"), text), SPF_OK);
    struct stat facts;
    cr_assert_eq(stat(in_folder("x"), &facts), 0);
    cr_expect_eq((size_t)facts.st_size, text.length);
    cr_expect_lt(facts.st_blocks * 512, facts.st_size + 200000);
}

Test(output, links_are_written_through_even_when_they_dangle)
{
    made_by("mkdir -p out/deep; ln -s deep/hop out/x; ln -s ../target out/deep/hop");
    cr_assert_eq(write_whole(in_folder("x"), SPF_TEXT("first")), SPF_OK);
    cr_assert_eq(write_whole(in_folder("x"), SPF_TEXT("second")), SPF_OK);
    expect_text(run_shell("readlink out/x; cat out/target").out, "deep/hop\nsecond");
}

Test(output, a_descriptors_path_means_the_open_file)
{
    const char *path = write_scratch("log", SPF_TEXT("before "));
    int descriptor = open(path, O_WRONLY | O_APPEND);
    cr_assert_eq(write_whole(format("/dev/fd/%d", descriptor), SPF_TEXT("during ")), SPF_OK);
    cr_assert_eq(write(descriptor, "after", 5), 5);
    expect_text(read_file(path).data, "before during after");
}

Test(output, a_bad_path_names_its_cause)
{
    made_by("mkdir -p out; ln -s loop out/loop");
    const char *cases[][2] = {
        {"absent/x", "out/absent/x: No such file or directory"},
        {"absent/", "out/absent/: No such file or directory"},
        {".", "Is a directory"},
        {"loop", "out/loop: Too many levels of symbolic links"},
    };
    for (size_t i = 0; i < SPF_COUNT(cases); i++) {
        spf_output *output;
        cr_expect_eq(spf_output_open(in_folder(cases[i][0]), SPF_COMPRESS_NONE, 1, &output, &error),
                     SPF_ERR_IO);
        expect_contains(error.message, cases[i][1]);
    }
}

Test(output, a_fifo_is_written_to_until_its_reader_goes)
{
    signal(SIGPIPE, SIG_IGN);
    cr_assert_eq(mkfifo(in_folder("x"), 0600), 0);
    int reader = open(in_folder("x"), O_RDONLY | O_NONBLOCK);
    char seen[16] = {0};
    cr_assert_eq(write_whole(in_folder("x"), SPF_TEXT("a\033b")), SPF_OK);
    cr_assert_eq(read(reader, seen, sizeof seen - 1), 3);
    expect_text(seen, "a\033b");

    spf_output *output = open_output(in_folder("x"), SPF_COMPRESS_NONE, 1);
    cr_expect(!spf_output_is_terminal(output));
    close(reader);
    cr_assert_eq(spf_output_write(output, SPF_TEXT("unread"), &error), SPF_OK);
    cr_expect_eq(spf_output_commit(output, &error), SPF_ERR_CLOSED);
}

Test(output, a_terminal_gets_no_control_characters)
{
    int screen = posix_openpt(O_RDWR | O_NOCTTY);
    struct termios settings;
    cr_assert(screen >= 0 && unlockpt(screen) == 0 && tcgetattr(screen, &settings) == 0);
    cfmakeraw(&settings);
    cr_assert_eq(tcsetattr(screen, TCSANOW, &settings), 0);

    /* A body's start flushes what came before it, here between the two bytes of U+009B. */
    spf_output *output = open_output(ptsname(screen), SPF_COMPRESS_NONE, 1);
    slicer slices = {.rest = SPF_TEXT("\x9bx\xc2\xb5s\r\n\r"), .seed = 1};
    spf_blocks blocks = {&slices, plan_slice, format_slice};
    cr_expect(spf_output_is_terminal(output));
    cr_assert_eq(spf_output_write(output, SPF_TEXT("\033[2J\t\r\x7f\n\xc2"), &error), SPF_OK);
    cr_assert_eq(spf_output_write_blocks(output, &blocks, &error), SPF_OK);
    cr_assert_eq(spf_output_commit(output, &error), SPF_OK);

    char seen[64] = {0};
    for (ssize_t count = 1; count > 0;)
        count = read(screen, seen + strlen(seen), sizeof seen - 1 - strlen(seen));
    expect_text(seen, "?[2J\t??\n?x\xc2\xb5s\r\n?");
}
