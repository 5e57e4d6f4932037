/* Runs the command on a capture given as text. */
#ifndef TESTS_WRITERS_CONVERTED_H
#define TESTS_WRITERS_CONVERTED_H

#include "support/support.h"

typedef struct conversion {
    const char *text;
    const char *messages;
    const char *path;
} conversion;

/* The output's name picks the format, and `options` may be empty. */
static inline conversion convert_text(const char *capture, const char *output, const char *options)
{
    write_scratch("capture", spf_text_of(capture));
    shell_result result = run_shell("spanfold convert capture -o %s %s", output, options);
    cr_assert_eq(result.status, 0, "%s", result.err);
    const char *path = scratch_path(output);
    return (conversion){read_file(path).data, result.err, path};
}

#define expect_lacks(actual, part)                                                           \
    do {                                                                                     \
        const char *whole_text = (actual);                                                   \
        cr_expect(strstr(whole_text, part) == NULL, "\"%s\" in:\n%.900s", part, whole_text); \
    } while (0)

#endif
