#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command/captures.h"

#define SLOWLY "(cat in.txt; sleep 1.5) | " COMMAND_PATH
#define ERASED "\r\033[K"

/* All that a shell line shows on a terminal of its own. */
static const char *shown_by(const char *line)
{
    write_kernel_capture();
    const char *folder = scratch_path(".");
    int terminal;
    pid_t child = forkpty(&terminal, NULL, NULL, NULL);
    cr_assert_geq(child, 0);
    if (child == 0) {
        if (chdir(folder) == 0 && setenv("TERM", "xterm", true) == 0)
            execlp("bash", "bash", "-c", line, (char *)NULL);
        _exit(1);
    }
    const char *shown = "";
    char bytes[4096];
    for (ssize_t count; (count = read(terminal, bytes, sizeof bytes)) > 0;)
        shown = format("%s%.*s", shown, (int)count, bytes);
    close(terminal);
    waitpid(child, NULL, 0);
    return shown;
}

Test(progress, a_lasting_job_shows_it_and_erases_it_before_the_output)
{
    const char *shown = shown_by(SLOWLY " stats - --to csv");
    expect_contains(shown, "\rspanfold: reading");
    expect_contains(shown, "so far");
    cr_expect(strstr(shown, ERASED "name,count") || strstr(shown, ERASED "spanfold: warning"));
    cr_expect(!strstr(strstr(shown, "name,count"), "\033"));
}

Test(progress, an_interrupted_job_erases_it)
{
    const char *shown =
        shown_by("(cat in.txt; sleep 2) | timeout --foreground 1.6 " COMMAND_PATH " stats -");
    cr_expect(spf_ends_with(spf_text_of(shown), SPF_TEXT(ERASED)));
}

Test(progress, there_is_none_when_quiet_in_a_pipe_or_in_the_background)
{
    expect_text(shown_by(SLOWLY " convert - -q -o a.json & " SLOWLY
                                " convert - -o b.json 2>&1 | cat & set -m; " SLOWLY
                                " convert - -o c.json & set +m; wait 2> /dev/null; echo ?.json"),
                "a.json b.json c.json\r\n");
}
