/* What tests share. Each test is its own process, and all that these return is freed at its end. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <criterion/criterion.h>

#include "model/trace.h"
#include "support/random.h"

/* printf into a string. */
SPF_PRINTF(1) const char *format(const char *pattern, ...);

/* A path in the test's own empty folder. */
const char *scratch_path(const char *name);
const char *write_scratch(const char *name, spf_text contents);

/* Followed by a NUL. */
spf_text read_file(const char *path);
const char *fixture_path(const char *name);

/* A path under ../shared. It skips the test if that folder is absent. */
const char *shared_path(const char *name);

/* These fail the test if loading fails. Without options, they load everything, states too. */
spf_trace *load_files(const char *const *paths, size_t count, const spf_load_options *options);
spf_trace *load_file(const char *path);
spf_trace *load_text(const char *contents);

/*
 * Dull and stable dumps, a line a row, where "-" is unknown or open, and "?" is uncertain:
 *   spans     TS DUR SELF dDEPTH PID/TID[ <TRACK>] [CATEGORY:]NAME[?][ {KEY=VALUE, ...}]
 *   flows     NAME@TS -> NAME@TS
 *   counters  TS NAME=VALUE[ pid PID][ cpu CPU]
 *   sched     TS DUR cpu CPU TID END_STATE
 *   wakeups   TS cpu CPU WAKER -> TID
 *   states    TS DUR TID STATE
 *   events    TS cpu CPU TID NAME[ {KEY=VALUE, ...}]
 *   threads   PID/TID PROCESS/THREAD
 */
const char *dump_spans(const spf_trace *trace);
const char *dump_flows(const spf_trace *trace);
const char *dump_counters(const spf_trace *trace);
const char *dump_sched(const spf_trace *trace);
const char *dump_wakeups(const spf_trace *trace);
const char *dump_states(const spf_trace *trace);
const char *dump_events(const spf_trace *trace);
const char *dump_threads(const spf_trace *trace);

/* Summed over details; 0 if there is none. */
uint64_t diagnostic_count(const spf_trace *trace, const char *name);
const char *diagnostic_place(const spf_trace *trace, const char *name);

typedef struct shell_result {
    int status;
    const char *out;
    const char *err;
} shell_result;

/* Runs a shell line in the scratch folder, where `spanfold` is the command under test. */
SPF_PRINTF(1) shell_result run_shell(const char *pattern, ...);

#define expect_text(actual, expected)                                                            \
    do {                                                                                         \
        const char *got_text = (actual);                                                         \
        const char *wanted_text = (expected);                                                    \
        cr_expect(strcmp(got_text, wanted_text) == 0, "got:\n%.900s\nwanted:\n%.900s", got_text, \
                  wanted_text);                                                                  \
    } while (0)

#define expect_contains(actual, part)                                                       \
    do {                                                                                    \
        const char *got_text = (actual);                                                    \
        cr_expect(strstr(got_text, part) != NULL, "no \"%s\" in:\n%.900s", part, got_text); \
    } while (0)

#endif
