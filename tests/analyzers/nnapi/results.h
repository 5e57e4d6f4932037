/* Small captures for the NNAPI tests, and the values in the command's JSON. */
#ifndef TESTS_ANALYZERS_NNAPI_RESULTS_H
#define TESTS_ANALYZERS_NNAPI_RESULTS_H

#include <math.h>

#include "support/support.h"

/*
 * Writes an atrace capture and returns its path. The script has a line for each thread,
 * "PID/TID: 1 NAME, 2 NAME, 4, 8", with times in ms. A time with no name is an end.
 */
const char *write_marks(const char *script);

typedef struct json_value {
    const char *path; /* such as "0.times.PE.LR" for the first run */
    const char *text;
} json_value;

typedef struct results {
    const json_value *values;
    size_t count;
    size_t run_count;
    const char *diagnostics;
} results;

/* For an array of objects that has a member on each line. */
results parse_results(const char *json);

/* Of `spanfold nnapi --json`, which must succeed. */
results analyze_file(const char *path, const char *flags);
results analyze_marks(const char *script);

/* NULL if absent. */
const char *text_at(results found, const char *path);

/* NAN for null. The path must be there. */
double number_at(results found, const char *path);

#define expect_ms(found, path, wanted)                                                  \
    cr_expect(fabs(number_at(found, path) - (wanted)) < 1e-6, "%s is %f, not %f", path, \
              number_at(found, path), (double)(wanted))

#define expect_unknown(found, path) expect_text(text_at(found, path), "null")

/* No figure is negative, and each Total of self times is the sum of its column. */
void expect_consistent(results found);

#endif
