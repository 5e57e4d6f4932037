/* Strings, files and commands for tests. */
#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/kept.h"
#include "support/support.h"

enum {
    LARGEST_SEED = 16 * 1024,
    SEEDS_PER_TEST = 60,
};

typedef struct kept {
    void *thing;
    void (*release)(void *thing);
} kept;

static SPF_ARRAY(kept) all_kept;

static void release_all(void)
{
    while (all_kept.count) {
        kept last = all_kept.items[--all_kept.count];
        last.release(last.thing);
    }
    free(all_kept.items);
}

void *keep_until_exit(void *thing, void (*release)(void *thing))
{
    if (!thing || (!all_kept.capacity && atexit(release_all) != 0) ||
        !SPF_PUSH(all_kept, (kept){thing, release}))
        abort();
    return thing;
}

const char *keep_text(spf_buffer *text)
{
    spf_buffer_add_char(text, '\0');
    return keep_until_exit(text->data, free);
}

static const char *format_list(const char *pattern, va_list arguments)
{
    char *text = NULL;
    return keep_until_exit(vasprintf(&text, pattern, arguments) < 0 ? NULL : text, free);
}

const char *format(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    const char *text = format_list(pattern, arguments);
    va_end(arguments);
    return text;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_folder(void *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static const char *test_folder(void)
{
    static char folder[] = "/tmp/spanfold-test-XXXXXX";
    static bool exists;
    if (!exists) {
        keep_until_exit(mkdtemp(folder), remove_folder);
        cr_assert(mkdir(format("%s/scratch", folder), 0700) == 0);
        cr_assert(mkdir(format("%s/bin", folder), 0700) == 0);
        cr_assert(symlink(COMMAND_PATH, format("%s/bin/spanfold", folder)) == 0);
        exists = true;
    }
    return folder;
}

const char *scratch_path(const char *name)
{
    return format("%s/scratch/%s", test_folder(), name);
}

/* tools/fuzz starts from the tests' own inputs, which it has them leave in this folder. */
static const char *seed_folder(void)
{
    return getenv("SPANFOLD_SEEDS");
}

static void leave_seed(spf_text contents)
{
    static unsigned count;
    if (!seed_folder() || contents.length > LARGEST_SEED || count++ >= SEEDS_PER_TEST)
        return;
    FILE *file = fopen(format("%s/%d-%u", seed_folder(), getpid(), count), "wb");
    cr_assert(file && fwrite(contents.data, 1, contents.length, file) == contents.length);
    fclose(file);
}

/* A passing assertion is a message to the runner, which is too slow for helpers used in loops. */
const char *write_scratch(const char *name, spf_text contents)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(contents.data, 1, contents.length, file) != contents.length || fclose(file))
        cr_assert_fail("cannot write %s", path);
    leave_seed(contents);
    return path;
}

spf_text read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        cr_assert_fail("cannot read %s", path);
    spf_buffer contents = {0};
    char piece[65536];
    for (size_t length; (length = fread(piece, 1, sizeof piece, file));)
        spf_buffer_add(&contents, (spf_text){piece, length});
    fclose(file);
    leave_seed(spf_buffer_text(&contents));
    size_t length = contents.length;
    return (spf_text){keep_text(&contents), length};
}

const char *fixture_path(const char *name)
{
    return format("%s/fixtures/%s", PROJECT_ROOT, name);
}

const char *shared_path(const char *name)
{
    if (seed_folder() || access(PROJECT_ROOT "/../shared/corpus", R_OK) != 0)
        cr_skip_test("../shared is not there");
    return format("%s/../shared/%s", PROJECT_ROOT, name);
}

shell_result run_shell(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    const char *line = format_list(pattern, arguments);
    va_end(arguments);
    const char *folder = test_folder();
    const char *script =
        format("cd %s/scratch && PATH=%s/bin:$PATH && { %s\n} </dev/null >../out 2>../err", folder,
               folder, line);
    int status = system(script); // NOLINT(cert-env33-c): running a shell line is the point
    return (shell_result){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
        .out = read_file(format("%s/out", folder)).data,
        .err = read_file(format("%s/err", folder)).data,
    };
}
