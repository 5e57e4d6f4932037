#include "spanfold/text.h"
#include "support/support.h"

Test(people_text, durations_parse_exactly)
{
    static const struct {
        const char *text;
        int64_t value;
    } good[] = {{"0", 0},
                {"7ns", 7},
                {"1.5s", 1500000000},
                {"-200ms", -200000000},
                {"+3 us", 3000},
                {"2min", 120000000000},
                {"9000000.000000001s", 9000000000000001}};
    static const char *const bad[] = {"", "5", "s", "1.5x", "1e30s", "9000000h"};
    int64_t value;
    for (size_t i = 0; i < SPF_COUNT(good); i++)
        cr_expect(spf_parse_duration(good[i].text, &value) && value == good[i].value, "%s",
                  good[i].text);
    for (size_t i = 0; i < SPF_COUNT(bad); i++)
        cr_expect_not(spf_parse_duration(bad[i], &value), "%s", bad[i]);
}

Test(people_text, sizes_are_powers_of_1024)
{
    uint64_t bytes;
    cr_expect(spf_parse_size("4096", &bytes) && bytes == 4096);
    cr_expect(spf_parse_size("1.5gb", &bytes) && bytes == 3 << 29);
    cr_expect(spf_parse_size("512MiB", &bytes) && bytes == 1 << 29);
    cr_expect_not(spf_parse_size("-1M", &bytes));
    cr_expect_not(spf_parse_size("1X", &bytes));
    cr_expect_not(spf_parse_size("99999999999T", &bytes));
}

static const char *formatted(int64_t nanoseconds)
{
    return format("%s", spf_format_duration(nanoseconds).text);
}

Test(people_text, durations_take_the_largest_unit_that_they_fill)
{
    expect_text(formatted(999), "999 ns");
    expect_text(formatted(-1000), "-1.000 us");
    expect_text(formatted(999999499), "999.999 ms");
    expect_text(formatted(999999500), "1.000 s");
    expect_text(formatted(INT64_MIN), "-9223372036.855 s");
}
