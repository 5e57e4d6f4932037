#include "support/support.h"

Test(time_range, events_too_far_apart_are_refused_until_one_is_left_out)
{
    write_scratch("far.json", SPF_TEXT("[{\"ph\":\"i\",\"name\":\"garbled\",\"ts\":-4e15},"
                                       "{\"ph\":\"i\",\"name\":\"sound\",\"ts\":1.7e15}]"));
    const char *const formats[] = {"perfetto", "chrome", "ftrace"};
    for (size_t i = 0; i < SPF_COUNT(formats); i++) {
        shell_result whole = run_shell("spanfold convert far.json --to %s -o out", formats[i]);
        cr_expect_eq(whole.status, 1);
        expect_contains(whole.err, "far.json: its events are further apart than the limit");
    }
    expect_contains(run_shell("spanfold convert far.json --start 1s -o out.pftrace && "
                              "spanfold convert out.pftrace --strict --to csv")
                        .out,
                    "sound");
}
