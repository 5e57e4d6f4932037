/* All that is read beside a capture: rules, marks, tables, lists, options and requests. */
#include "base/budget.h"
#include "base/utf8.h"
#include "fuzz/checks.h"
#include "fuzz/harness.h"
#include "fuzz/memory_file.h"
#include "server/site.h"
#include "spanfold/spanfold.h"

#define LINE(tid, seconds, marker) \
    "t" #tid "-" #tid " (1) [000] .... " #seconds ": tracing_mark_write: " marker "\n"

static const char capture[] = LINE(1, 1.0, "B|1|run") LINE(1, 1.1, "B|1|load a")
    LINE(2, 1.2, "B|1|draw") LINE(1, 1.3, "E|1") LINE(2, 1.4, "S|1|wait|7") LINE(2, 1.5, "E|1")
        LINE(1, 1.6, "E|1") LINE(1, 1.7, "B|1|run") LINE(1, 1.8, "F|1|wait|7")
            LINE(1, 1.9, "E|1") "t1-1 (1) [000] .... 2.0: a: dev=1 pid=2\n"
                                "t2-2 (1) [000] .... 2.1: b: dev=1 next_pid=2\n";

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

static void try_list(spf_files_options options)
{
    spf_files *files;
    spf_error error;
    if (!check_status(spf_files_list(&options, &files, &error), &error))
        return;
    for (size_t i = 0; i < spf_files_count(files); i++) {
        spf_text label = spf_text_of(spf_files_at(files, i).label);
        REQUIRE(label.length && spf_utf8_valid_length(label) == label.length);
    }
    spf_files_free(files);
}

/* Any list may hold labels. It is taken for paths only if none can lead out of the folder. */
static void try_file_lists(spf_text text, const char *path)
{
    bool may_lead_out = memchr(text.data, '/', text.length) || memchr(text.data, '.', text.length);
    const char *const paths[] = {path, path};
    if (may_lead_out)
        try_list(
            (spf_files_options){.paths = paths, .path_count = SPF_COUNT(paths), .labels = path});
    else
        try_list((spf_files_options){.list = path, .labels = path, .is_shallow = true});
}

/* Most of these refuse at once what is not theirs, so each gets every input. */
bool fuzz_settings(fuzz_input input)
{
    try_words(input.bytes);
    fuzz_arguments(input.bytes, spf_text_of(capture));
    memory_file file = memory_file_of(input.bytes);
    try_file_lists(input.bytes, file.path);
    fuzz_summary(input, file.path);
    /* Nothing lies under a file, so no group's limit is opened. */
    REQUIRE(spf_cgroup_memory_limit(file.path, "/dev/null/") == UINT64_MAX);
    input.bytes = spf_text_of(capture);
    if (fuzz_choose(&input, 2))
        fuzz_annotate(input, "clang", file.path);
    else
        fuzz_phases(input, file.path);
    memory_file_close(&file, NULL);
    return true;
}
