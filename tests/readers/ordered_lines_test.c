/* Readers that parse lines on all threads, and then follow them in order. */
#include "support/support.h"

static void expect_on_any_threads(const char *command, const char *expected)
{
    for (int threads = 1; threads <= 3; threads += 2)
        expect_text(run_shell("run() { spanfold \"$@\" --threads %d; }; %s", threads, command).out,
                    expected);
}

Test(ordered_lines, a_csv_may_change_its_columns_between_chunks)
{
    run_shell("{ echo 'Frame Time (ns),Benchmark State'; yes 16000000,1 | head -n 60000; echo bad; "
              "yes 16000000,1 | head -n 100; echo 'Benchmark State,Frame Time (ns)'; "
              "yes 0,20000000 | head -n 60000; } > a.csv");
    expect_on_any_threads("run frames a.csv --table states --to csv | sed 1d | cut -d, -f5-",
                          "1,60100,961600000000\r\n0,60000,1200000000000\r\n");
    expect_on_any_threads("run info a.csv | grep -o 'a.csv:[0-9]*' | head -n 1", "a.csv:60002\n");
}

Test(ordered_lines, a_uart_chunk_may_hold_any_number_of_coloured_lines)
{
    run_shell("awk 'BEGIN { for (i = 0; i < 9000; i++) printf \"x\\ry\\n\\033[1mProfile for r:\\n"
              "\\033[0mNPU ACTIVE: %%d cycles\\n\", i }' > a.log");
    expect_on_any_threads("run profile a.log --to csv | sed 1d | cut -d, -f1-5",
                          "r,NPU ACTIVE,cycles,9000,40495500\n");
}
