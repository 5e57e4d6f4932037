#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "frame.h"

static spf_status choose_command(job *self, const char *name)
{
    size_t index;
    TRY(choose_name(self, "command", name, command_name_at, NULL, &index));
    self->command = command_at(index);
    return SPF_OK;
}

static spf_status run_with_settings(job *self, void *settings, int argc, char **argv)
{
    TRY(parse_arguments(self, settings, argc, argv));
    if (self->wants_help) {
        print_help(self->command);
        return SPF_OK;
    }
    TRY(settle_common_options(self));
    if (self->command->max_inputs && !self->is_quiet)
        self->load.watcher = start_progress();
    return self->command->run(self, settings);
}

static spf_status run_command(job *self, int argc, char **argv)
{
    TRY(choose_command(self, argv[0]));
    void *settings = calloc(1, self->command->settings_size + 1);
    if (!settings)
        return fail(self, SPF_ERR_MEMORY, "out of memory");
    spf_status status = run_with_settings(self, settings, argc, argv);
    free(settings);
    return status;
}

static spf_status show_help(job *self, const char *topic)
{
    if (!topic) {
        print_overview();
        return SPF_OK;
    }
    TRY(choose_command(self, topic));
    print_help(self->command);
    return SPF_OK;
}

static spf_status dispatch(job *self, int argc, char **argv)
{
    if (argc < 2)
        return fail(self, SPF_ERR_USAGE, "no command given");
    const char *first = argv[1];
    if (strcmp(first, "help") == 0 || strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0)
        return show_help(self, argv[2]);
    if (strcmp(first, "--version") == 0 || strcmp(first, "-V") == 0) {
        printf("spanfold %s\n", spf_version());
        return SPF_OK;
    }
    return run_command(self, argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    /* A closed pipe or a file size limit then fails the write, which is handled like any other. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    /* Output is always UTF-8, and tables need the width of its characters. */
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    job self = {.load.size = sizeof self.load};
    return finish_job(&self, dispatch(&self, argc, argv));
}
