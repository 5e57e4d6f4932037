#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "support/support.h"

static const char *scaled(const char *text, int scale)
{
    spf_text rest = spf_text_of(text);
    int64_t value;
    if (!spf_take_scaled(&rest, scale, &value))
        return "refused";
    return format("%" PRId64 "%s", value, rest.data);
}

Test(number, decimals_are_scaled_exactly)
{
    expect_text(scaled("538.064674", 9), "538064674000");
    expect_text(scaled("1700000000123456.789", 3), "1700000000123456789");
    expect_text(scaled("1700000000123456.7895", 3), "1700000000123456790");
    expect_text(scaled("-0.0015", 3), "-2");
    expect_text(scaled("0.0004", 3), "0");
    expect_text(scaled("1.5e3,", 3), "1500000,");
    expect_text(scaled("25E-1", 0), "3");
    expect_text(scaled("7e", 0), "7e");
    expect_text(scaled("1e-400", 9), "0");
    expect_text(scaled("0e400", 9), "0");
    expect_text(scaled("9223372036854775807", 0), "9223372036854775807");
    expect_text(scaled("9223372036854775808", 0), "refused");
    expect_text(scaled("1e19", 0), "refused");
    expect_text(scaled(".", 0), "refused");
}

Test(number, integers_that_do_not_fit_are_refused)
{
    int64_t value;
    cr_expect(spf_parse_int(SPF_TEXT("-9223372036854775808"), &value) && value == INT64_MIN);
    cr_expect(!spf_parse_int(SPF_TEXT("9223372036854775808"), &value));
    cr_expect(!spf_parse_int(SPF_TEXT("18446744073709551617"), &value));
    cr_expect(!spf_parse_int(SPF_TEXT("12x"), &value));
    cr_expect(!spf_parse_int(SPF_TEXT("-"), &value));

    uint64_t bits;
    spf_text text = SPF_TEXT("0xFfffffffffffffff ");
    cr_expect(spf_take_hex(&text, &bits) && bits == UINT64_MAX && text.length == 1);
    text = SPF_TEXT("10000000000000000");
    cr_expect(!spf_take_hex(&text, &bits));
}

Test(number, printing_agrees_with_printf_and_reads_back)
{
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        uint64_t bits = random_next(&seed);
        int64_t value = (int64_t)(bits >> random_below(&seed, 64));
        char ours[SPF_NUMBER_ROOM + 1];
        char theirs[SPF_NUMBER_ROOM + 1];
        *spf_put_int(ours, value) = '\0';
        snprintf(theirs, sizeof theirs, "%" PRId64, value);
        bool agrees = strcmp(ours, theirs) == 0;
        *spf_put_hex(ours, (uint64_t)value) = '\0';
        snprintf(theirs, sizeof theirs, "0x%" PRIx64, (uint64_t)value);
        agrees &= strcmp(ours, theirs) == 0;

        int scale = (int)random_below(&seed, 10);
        spf_text printed = spf_text_between(ours, spf_put_scaled(ours, value, scale));
        int64_t read_back;
        agrees &= spf_take_scaled(&printed, scale, &read_back) && read_back == value;

        double real = (double)value / 1000;
        if (i % 2)
            memcpy(&real, &bits, sizeof real);
        double real_back;
        printed = spf_text_between(ours, spf_put_real(ours, real));
        agrees &= !isfinite(real) || (spf_parse_real(printed, &real_back) && real_back == real);
        if (!agrees)
            cr_assert_fail("%" PRId64 " at scale %d, or %.17g", value, scale, real);
    }
    char text[SPF_NUMBER_ROOM + 1];
    *spf_put_real(text, 0.1) = '\0';
    expect_text(text, "0.1");
}
