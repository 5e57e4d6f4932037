/* What users write beside a capture: rules, marks, and the values of options and requests. */
#include "fuzz/checks.h"
#include "fuzz/harness.h"
#include "fuzz/memory_file.h"
#include "server/site.h"
#include "spanfold/spanfold.h"

#define LINE(tid, seconds, marker) \
    "t" #tid "-" #tid " (1) [000] .... " #seconds ": tracing_mark_write: " marker "\n"

static const char capture[] = LINE(1, 1.0, "B|1|run") LINE(1, 1.1, "B|1|load a")
    LINE(2, 1.2, "B|1|draw") LINE(1, 1.3, "E|1") LINE(2, 1.4, "S|1|wait|7") LINE(2, 1.5, "E|1")
        LINE(1, 1.6, "E|1") LINE(1, 1.7, "B|1|run") LINE(1, 1.8, "F|1|wait|7") LINE(1, 1.9, "E|1");

static void try_quantities(const char *text)
{
    int64_t nanoseconds;
    uint64_t number;
    if (spf_parse_duration(text, &nanoseconds))
        REQUIRE(*spf_format_duration(nanoseconds).text);
    spf_parse_size(text, &number);
    REQUIRE(!spf_parse_frequency(text, &number) || number);
}

static void try_request(char *const *words)
{
    spf_site site = {.port = 9001};
    spf_error error;
    if (!check_status(spf_site_set_ui(&site, words[0], &error), &error))
        return;
    spf_site_name_file(&site, words[1]);
    REQUIRE(!strchr(site.path + 1, '/') && !strstr(site.path, "..") &&
            !strpbrk(site.address, " \"'<>\r\n"));
    spf_request request = {words[2], words[3], words[4], words[5], NULL, NULL};
    if (spf_site_judge(&site, &request) == SPF_HTTP_FILE)
        REQUIRE(strcmp(request.path, site.path) == 0 && strcmp(request.origin, site.origin) == 0);
}

static void try_lists(char *const *words)
{
    unsigned needs;
    spf_error error;
    spf_stats_options grouping = {.by = words[0], .sort = *words[1] ? words[1] : NULL};
    check_status(spf_stats_needs(&grouping, &needs, &error), &error);
}

/* A word on each line, in a block of its own so that ASan sees past its end. */
static void try_words(spf_text text)
{
    char *words[6];
    for (size_t i = 0; i < SPF_COUNT(words); i++) {
        spf_text word = spf_take_until(&text, '\n');
        words[i] = strndup(word.data, word.length);
        try_quantities(words[i]);
    }
    try_request(words);
    try_lists(words);
    for (size_t i = 0; i < SPF_COUNT(words); i++)
        free(words[i]);
}

bool fuzz_settings(fuzz_input input)
{
    try_words(input.bytes);
    memory_file file = memory_file_of(input.bytes);
    input.bytes = spf_text_of(capture);
    if (fuzz_choose(&input, 2))
        fuzz_annotate(input, "clang", file.path);
    else
        fuzz_phases(input, file.path);
    memory_file_close(&file, NULL);
    return true;
}
