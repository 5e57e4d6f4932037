/* A command line, a word on each line. No file that it names is opened, and no command is run. */
#include <getopt.h>

#include "../../tools/command/frame.h"
#include "fuzz/checks.h"
#include "fuzz/harness.h"

enum {
    MAX_WORDS = 24
};

/* The options that the library parses in its turn: patterns, and the fields of pairs. */
static void load_with_options(job *self, spf_text capture)
{
    spf_load_options options = self->load;
    options.needs = SPF_NEED_ALL;
    options.threads = 1;
    options.memory = 0;
    spf_trace *trace;
    if (!check_status(spf_trace_load_memory("input", capture.data, capture.length, &options, &trace,
                                            &self->error),
                      &self->error))
        return;
    check_model(trace);
    spf_trace_free(trace);
}

static void parse(job *self, int count, char **words, spf_text capture)
{
    size_t index;
    if (!check_status(choose_name(self, "command", words[0], command_name_at, NULL, &index),
                      &self->error))
        return;
    self->command = command_at(index);
    void *settings = calloc(1, self->command->settings_size + 1);
    optind = 0; /* getopt starts afresh */
    if (check_status(parse_arguments(self, settings, count, words), &self->error) &&
        check_status(check_common_options(self), &self->error))
        load_with_options(self, capture);
    free(settings);
    free_arguments(self);
}

void fuzz_arguments(spf_text lines, spf_text capture)
{
    char *words[MAX_WORDS + 1] = {0};
    int count = 0;
    do {
        spf_text word = spf_take_until(&lines, '\n');
        words[count++] = strndup(word.data, word.length);
    } while (lines.length && count < MAX_WORDS);
    parse(&(job){.load.size = sizeof(spf_load_options)}, count, words, capture);
    for (int i = 0; i < count; i++)
        free(words[i]);
}
