#include "support/support.h"

static const char *repeated(const char *part, size_t count)
{
    const char *whole = "";
    for (; count > 0; count /= 2, part = format("%s%s", part, part))
        whole = count % 2 ? format("%s%s", whole, part) : whole;
    return whole;
}

static const char *shown(const char *name)
{
    write_scratch("a.json",
                  spf_text_of(format("[{\"ph\":\"X\",\"ts\":0,\"dur\":1,\"name\":\"%s\"}]", name)));
    return run_shell("LC_ALL=C.UTF-8 spanfold stats a.json | sed '1d; s/ .*//'").out;
}

Test(text_table, long_text_keeps_the_same_ends_whatever_its_length)
{
    const char *letter = "\xc3\xa9";
    const char *ends = format("a%s...%sz\n", repeated(letter, 41), repeated(letter, 18));
    for (size_t count = 100; count < 5000; count *= 3)
        expect_text(shown(format("a%sz", repeated(letter, count))), ends);
}

Test(text_table, text_that_is_long_but_narrow_stays_whole)
{
    const char *accents = repeated("\xcc\x81", 400);
    const char *name = format("a%sb%sc", accents, accents);
    expect_text(shown(name), format("%s\n", name));
}
