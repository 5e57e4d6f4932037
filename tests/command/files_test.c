#include <pty.h>
#include <unistd.h>

#include "command/captures.h"

/* Enough for many blocks of input and output, and to fill a pipe. */
static void write_large_capture(void)
{
    output_of(
        "awk 'BEGIN { for (i = 0; i < 30000; i++) for (j = 0; j < 2; j++) printf "
        "\"t-%d (1) [000] ...1 %d.%06d: tracing_mark_write: %s\\n\", i % 7 + 1, i, j * i % 97, "
        "j ? \"E|1\" : \"B|1|name \" i % 5003 }' > large.txt");
}

Test(files, bad_input_fails_and_keeps_the_earlier_output)
{
    write_kernel_capture();
    output_of("echo earlier > out.csv; : > empty; echo 'Dear diary' > prose; mkdir folder");
    expect_failure("spanfold convert missing -o out.csv", 1, "missing: No such file");
    expect_failure("spanfold convert empty -o out.csv", 1, "empty: ");
    expect_failure("spanfold convert prose -o out.csv", 1, "prose: ");
    expect_failure("spanfold convert folder -o out.csv", 1, "folder: ");
    expect_failure("spanfold convert prose missing -o out.csv", 1, "missing: No such file");
    expect_text(output_of("cat out.csv"), "earlier\n");
}

Test(files, an_unwritable_output_is_found_before_reading)
{
    expect_failure("spanfold convert missing -o nowhere/out.csv", 1, "nowhere/out.csv: No such");
}

Test(files, a_full_disk_fails_and_keeps_the_earlier_output)
{
    write_large_capture();
    expect_failure("spanfold stats large.txt > /dev/full", 1, "No space left");
    expect_failure("spanfold --help > /dev/full", 1, "No space left");
    output_of("mkdir out; echo earlier > out/x.csv");
    expect_failure("ulimit -f 64; spanfold convert large.txt -o out/x.csv", 1, "File too large");
    expect_text(output_of("ls -A out; cat out/x.csv"), "x.csv\nearlier\n");
}

Test(files, writing_over_an_input_is_refused)
{
    const char *path = write_kernel_capture();
    const char *before = read_file(path).data;
    output_of("ln in.txt hard.txt; ln -s in.txt soft.txt; cp in.txt other.txt");
    static const char *const lines[] = {
        "convert in.txt -o ./in.txt",   "convert in.txt -o hard.txt",
        "convert in.txt -o soft.txt",   "convert other.txt soft.txt -o in.txt",
        "convert - -o in.txt < in.txt", "stats in.txt >> in.txt",
    };
    for (size_t i = 0; i < SPF_COUNT(lines); i++)
        expect_failure(format("spanfold %s", lines[i]), 2, "refusing to write over");
    expect_text(read_file(path).data, before);
}

Test(files, damage_is_summarised_and_fails_under_strict)
{
    write_kernel_capture();
    output_of("sed '4a garbled' in.txt > damaged.txt");
    shell_result forgiven = run_shell("spanfold convert damaged.txt -o out.csv");
    cr_expect_eq(forgiven.status, 0);
    expect_contains(forgiven.err, "spanfold: damage: ");
    expect_contains(forgiven.err, "first at damaged.txt:5");
    cr_expect_null(strstr(forgiven.err, "note"));
    expect_text(run_shell("spanfold convert damaged.txt -o out.csv --quiet").err, "");

    expect_failure("spanfold convert damaged.txt --strict -o strict.csv", 1, "damaged.txt:5");
    expect_failure("spanfold stats damaged.txt --strict --quiet", 1, "--strict");
    cr_expect_neq(access(scratch_path("strict.csv"), F_OK), 0);
    cr_expect_eq(run_shell("spanfold stats in.txt --strict").status, 0);
}

Test(files, names_pick_formats_and_compression)
{
    write_kernel_capture();
    const char *rows = output_of("spanfold convert in.txt --to csv");
    expect_text(output_of("cat in.txt | spanfold convert - -o - --to csv"), rows);
    expect_text(output_of("spanfold convert in.txt -o X.CSV.gz && gzip -dc X.CSV.gz"), rows);
    expect_text(output_of("spanfold convert in.txt -o x.json --to csv && cat x.json"), rows);
    expect_text(
        output_of("spanfold convert in.txt -o x.txt.zst && spanfold convert x.txt.zst --to csv"),
        rows);
    expect_contains(output_of("spanfold convert in.txt -o x.json && cat x.json"), "traceEvents");
    expect_contains(output_of("spanfold convert in.txt --table spans -o x.json && cat x.json"),
                    "[\n{\"ts_ns\":1100000000,");
}

Test(files, a_closed_pipe_ends_quietly)
{
    write_large_capture();
    shell_result result =
        run_shell("{ spanfold convert large.txt --to csv; echo \"status $?\" >&2; } | head -c 5");
    expect_text(result.out, "ts_ns");
    expect_text(result.err, "status 0\n");
}

Test(files, output_is_the_same_at_any_thread_count_and_memory)
{
    write_large_capture();
    static const char *const jobs[] = {
        "convert --to csv",
        "convert --to json",
        "convert --to text",
        "stats",
        "stats --by tid,name --sort p50 --to csv",
        "info --json",
    };
    for (size_t i = 0; i < SPF_COUNT(jobs); i++)
        output_of(format("for more in '--threads 1' '--threads 2' '--threads 8 --memory 1M'; do "
                         "spanfold %s large.txt $more > new || exit; test -s new || exit; "
                         "test -e old || cp new old; cmp old new >&2 || exit; done; rm old",
                         jobs[i]));
}

Test(files, a_terminal_gets_no_binary_and_no_commands)
{
    write_events("in.json", SPAN("a\\u001b[2Jb", 0, 1));
    int screen;
    int terminal;
    cr_assert_eq(openpty(&screen, &terminal, NULL, NULL, NULL), 0);
    const char *device = ttyname(terminal);
    expect_failure(format("spanfold convert in.json --to perfetto > %s", device), 2, "terminal");
    output_of(format("spanfold convert in.json --to csv > %s", device));
    close(terminal);
    char shown[1024] = "";
    size_t length = 0;
    for (ssize_t count; (count = read(screen, shown + length, sizeof shown - 1 - length)) > 0;)
        length += (size_t)count;
    close(screen);
    expect_contains(shown, "a?[2Jb");
    expect_failure("spanfold info \"$(printf 'a\\033[2Jb')\"", 1, "a?[2Jb");
}

Test(files, inputs_are_aligned_as_asked)
{
    write_events("a.json", SPAN("a", 1000, 1));
    write_events("b.json", SPAN("b", 5000, 1));
    static const char *const cases[][2] = {
        {"a.json b.json --align none", "1000000,a\n5000000,b\n"},
        {"a.json b.json --align start", "1000000,a\n1000000,b\n"},
        {"a.json --offset -1ms b.json", "1000000,a\n4000000,b\n"},
        {"a.json b.json --align start --offset 1us", "1000000,a\n1001000,b\n"},
        {"a.json b.json --offset a.json=1ms --offset 2=2ms", "2000000,a\n7000000,b\n"},
    };
    for (size_t i = 0; i < SPF_COUNT(cases); i++)
        expect_text(output_of(format("spanfold convert %s --to csv | sed 1d | cut -d, -f1,11",
                                     cases[i][0])),
                    cases[i][1]);
    expect_text(run_shell("spanfold convert a.json b.json --align start -o x.csv").err,
                "spanfold: b.json: aligned by its start; moved by -4.000 ms\n");
}

Test(files, a_merge_of_very_many_cpus_opens_whole)
{
    write_scratch("a.txt", SPF_TEXT("a-7 [8000] 1.0: sched_switch: prev_comm=a prev_pid=7 "
                                    "prev_prio=1 prev_state=S ==> next_comm=b next_pid=8 "
                                    "next_prio=1\n"));
    expect_text(output_of("cp a.txt b.txt; for out in o.txt o.json; do "
                          "spanfold convert a.txt b.txt -o $out && "
                          "spanfold convert $out --strict --table sched --to csv | "
                          "grep -cE ',(8000|16001),'; done | xargs"),
                "2 2\n");
}
