#include <fcntl.h>
#include <unistd.h>

#include "base/scan.h"
#include "io/streams.h"

Test(input, any_mix_of_peeks_and_reads_sees_every_byte_once)
{
    static char out[200000];
    static const char zeros[SPF_SCAN_PADDING];
    spf_text text = sample_text(1000000, 1);
    for (uint64_t round = 1; round <= 20; round++) {
        uint64_t seed = round;
        spf_input *input = open_memory(text, 1 + random_below(&seed, 150000));
        for (size_t at = 0; at < text.length;) {
            size_t wanted = random_below(&seed, random_below(&seed, 2) ? sizeof out : 100);
            spf_text rest = spf_text_after(text, at);
            size_t expected = SPF_MIN(wanted, rest.length);
            if (random_below(&seed, 2)) {
                spf_text ahead = spf_input_peek(input, wanted);
                cr_assert(ahead.length >= expected && spf_starts_with(rest, ahead));
                cr_assert_eq(memcmp(spf_text_end(ahead), zeros, sizeof zeros), 0);
                spf_input_skip(input, expected);
            } else {
                cr_assert_eq(spf_input_read(input, out, wanted), expected);
                cr_assert_eq(memcmp(out, rest.data, expected), 0);
            }
            at += expected;
            cr_assert_eq(spf_input_offset(input), at);
        }
        cr_assert_eq(spf_input_peek(input, 1).length, 0);
        spf_input_close(input);
    }
}

Test(input, an_absurd_peek_costs_only_what_is_there)
{
    spf_input *input = open_memory(SPF_TEXT("short"), 2);
    spf_error error;
    cr_expect_eq(spf_input_peek(input, SIZE_MAX).length, 5);
    cr_expect_eq(spf_input_status(input, &error), SPF_OK);
    spf_input_close(input);
}

Test(input, a_missing_file_and_a_folder_name_their_causes)
{
    spf_input *input;
    spf_error error;
    cr_expect_eq(spf_input_open(scratch_path("absent"), &input, &error), SPF_ERR_IO);
    expect_contains(error.message, "absent: No such file or directory");
    cr_expect_eq(spf_input_open(scratch_path("."), &input, &error), SPF_ERR_IO);
    expect_contains(error.message, "Is a directory");
}

Test(input, a_dash_is_standard_input)
{
    int ends[2];
    cr_assert(pipe(ends) == 0 && dup2(ends[0], STDIN_FILENO) == STDIN_FILENO);
    cr_assert(write(ends[1], "piped", 5) == 5 && close(ends[1]) == 0);
    spf_input *input;
    spf_error error;
    cr_assert_eq(spf_input_open("-", &input, &error), SPF_OK);
    expect_text(spf_input_name(input), "standard input");
    cr_expect(spf_text_equals(spf_input_peek(input, 100), SPF_TEXT("piped")));
    spf_input_close(input);
}

Test(input, a_refused_read_is_a_failure_and_not_damage)
{
    int write_only = open(write_scratch("file", SPF_TEXT("text")), O_WRONLY);
    cr_assert_eq(dup2(write_only, STDIN_FILENO), STDIN_FILENO);
    spf_input *input;
    spf_error error;
    cr_assert_eq(spf_input_open("-", &input, &error), SPF_OK);
    cr_expect_eq(spf_input_peek(input, 1).length, 0);
    cr_expect_null(spf_input_damage(input));
    cr_expect_eq(spf_input_status(input, &error), SPF_ERR_IO);
    expect_text(error.message, "standard input: Bad file descriptor");
    spf_input_close(input);
}
