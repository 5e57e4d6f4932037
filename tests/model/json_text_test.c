#include <math.h>

#include "model/json_text.h"
#include "support/support.h"

static const char *as_json(spf_arg arg)
{
    spf_buffer out = {0};
    spf_json_add_value(&out, &arg);
    const char *json = format("%.*s", SPF_TEXT_ARGS(spf_buffer_text(&out)));
    spf_buffer_free(&out);
    return json;
}

static const char *real_as_json(double real)
{
    return as_json((spf_arg){.type = SPF_ARG_REAL, .real = real});
}

Test(json_text, reals_stay_reals_and_valid)
{
    expect_text(real_as_json(2), "2.0");
    expect_text(real_as_json(0.1), "0.1");
    expect_text(real_as_json(1e300), "1e+300");
    expect_text(real_as_json(NAN), "\"NaN\"");
    expect_text(real_as_json(-INFINITY), "\"-Infinity\"");
}

Test(json_text, other_values)
{
    spf_text text = SPF_TEXT("\"\\\n\0\x7F\xC3\xA9");
    expect_text(
        as_json((spf_arg){.type = SPF_ARG_STRING, .text = text, .traits = spf_traits_of(text)}),
        "\"\\\"\\\\\\n\\u0000\\u007f\xC3\xA9\"");
    expect_text(as_json((spf_arg){.type = SPF_ARG_BYTES, .text = SPF_TEXT("\0\xFF")}), "\"00ff\"");
    expect_text(as_json((spf_arg){.type = SPF_ARG_POINTER, .natural = 0x7F00}), "\"0x7f00\"");
    expect_text(as_json((spf_arg){.type = SPF_ARG_UINT, .natural = UINT64_MAX}),
                "18446744073709551615");
    expect_text(as_json((spf_arg){.type = SPF_ARG_NULL}), "null");
}
