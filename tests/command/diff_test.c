#include "command/captures.h"

typedef struct timed {
    const char *name;
    int microseconds;
} timed;

/* The spans lie end to end, on one thread. */
#define WRITE_RUN(file, ...) write_run(file, (timed[]){__VA_ARGS__, {NULL, 0}})

static void write_run(const char *file, const timed *spans)
{
    const char *events = "";
    for (int ts = 0; spans->name; ts += spans++->microseconds + 1)
        events = format("%s%s{'ph':'X','pid':1,'tid':2,'name':'%s','ts':%d,'dur':%d}", events,
                        ts ? "," : "", spans->name, ts, spans->microseconds);
    write_events(file, events);
}

static const char *diff(const char *arguments, const char *fields)
{
    return output_of(
        format("spanfold diff %s -o d.csv && sed 1d d.csv | cut -d, -f%s", arguments, fields));
}

static int status_of(const char *arguments)
{
    return run_shell("spanfold diff %s", arguments).status;
}

static void write_pair(void)
{
    WRITE_RUN("a", {"same", 5}, {"slower", 40}, {"slower", 60}, {"faster", 50}, {"old", 20});
    WRITE_RUN("b", {"new", 900}, {"faster", 20}, {"slower", 110}, {"same", 5});
}

static void write_folders(void)
{
    run_shell("mkdir a b");
    WRITE_RUN("a/1", {"real", 100}, {"noisy", 50}, {"rare", 8});
    WRITE_RUN("a/2", {"real", 104}, {"noisy", 70});
    WRITE_RUN("a/3", {"real", 96}, {"noisy", 40});
    WRITE_RUN("a/4", {"real", 102}, {"noisy", 60}, {"rare", 4});
    WRITE_RUN("b/1", {"real", 120}, {"noisy", 55}, {"rare", 9});
    WRITE_RUN("b/2", {"real", 131}, {"noisy", 75}, {"rare", 9});
    WRITE_RUN("b/3", {"real", 119}, {"noisy", 65});
}

Test(diff_command, lists_the_largest_change_first)
{
    write_pair();
    expect_text(output_of("spanfold diff a - --to csv < b"),
                "name,base_ns,new_ns,change_ns,change_percent,status,base_count,new_count\n"
                "new,0,900000,900000,,appeared,0,1\n"
                "faster,50000,20000,-30000,-60,shrank,1,1\n"
                "old,20000,0,-20000,,vanished,1,0\n"
                "slower,100000,110000,10000,10,grew,2,1\n"
                "same,5000,5000,0,0,same,1,1\n");
    expect_text(diff("a b --sort percent --top 3", "1"), "faster\nslower\nsame\n");
}

Test(diff_command, compares_any_metric_by_any_keys)
{
    write_pair();
    expect_text(diff("a b --name 'slower|old' --metric mean", "1-5"),
                "slower,50000,110000,60000,120\nold,20000,,,\n");
    expect_text(diff("a b --name slower --metric p90", "2"), "58000\n");
    expect_text(diff("a b --name slower --metric count", "1-"), "slower,2,1,-1,-50,shrank\n");
    expect_text(diff("a b --by pid,category", "1-4"), "1,,175000,1035000\n");
    write_events("c", SPAN("same", 0, 10) "," SPAN("inner", 1, 8));
    expect_text(diff("a c --name same --metric self", "2,3"), "5000,2000\n");
}

Test(diff_command, the_gate_trips_only_on_growth_past_the_limit)
{
    write_pair();
    cr_expect_eq(status_of("a b --fail-over 10"), 0);
    cr_expect_eq(status_of("a b --fail-over 9.9% --min-change 11us"), 0);
    shell_result result = run_shell("spanfold diff a b --fail-over 9.9 -q --top 1 -o d.csv");
    cr_expect_eq(result.status, 3);
    expect_text(result.err,
                "spanfold: grew by more than 9.9%: slower: 100.000 us to 110.000 us (+10%)\n");
    expect_contains(read_file(scratch_path("d.csv")).data, "appeared");
    cr_expect_eq(status_of("a b --fail-over 5 --ignore-noise"), 3);
    WRITE_RUN("zero", {"same", 0});
    cr_expect_eq(status_of("zero a --fail-over 1000"), 3);
    cr_expect_eq(status_of("zero zero --fail-over 0"), 0);
}

/* The p-values are SciPy's, from ttest_ind(..., equal_var=False). */
Test(diff_command, tests_the_means_of_folders_against_their_noise)
{
    write_folders();
    expect_text(diff("a b", "1-3,7,9,11,12"), "real,100500,123333,yes,3416,4,3\n"
                                              "noisy,55000,65000,no,12910,4,3\n"
                                              "rare,3000,6000,no,3830,2,2\n");
    expect_text(diff("a b", "8 | cut -c1-10"), "0.01470717\n0.30080270\n0.45206544\n");
    expect_text(diff("a b --alpha 0.01 -n 1", "7"), "no\n");
    expect_text(diff("a b --metric max --name rare", "2,3"), "6000,9000\n");
    expect_text(diff("a b/1 -n 1", "1-3,7,8"), "real,100500,120000,,\n");
    cr_expect_eq(status_of("a b --fail-over 30"), 3);
    cr_expect_eq(status_of("a b --fail-over 30 --ignore-noise"), 0);
    cr_expect_eq(status_of("a b --fail-over 20 --ignore-noise"), 3);
}

Test(diff_command, a_folder_may_hold_other_things)
{
    write_folders();
    run_shell("echo hello > a/notes; echo x > a/.hidden; mkdir a/deeper empty");
    shell_result result = run_shell("spanfold diff a b");
    expect_contains(result.err, "a/notes: not a capture");
    expect_contains(result.err, "means of 4 and 3 runs");
    expect_failure("spanfold diff a b --strict", 1, "a/notes");
    expect_failure("spanfold diff empty b", 1, "empty: the folder holds no capture");
    expect_failure("spanfold diff a b -o b/2 --to csv", 2, "refusing to write over");
}

Test(diff_command, compares_phases_whole_or_by_run)
{
    write_scratch("r", SPF_TEXT("layers = App\nrun = ^step\n[App/Work]\nname = ^work\n"));
    WRITE_RUN("a", {"work", 7}, {"step", 1}, {"work", 10}, {"step", 1}, {"work", 4}, {"work2", 8});
    WRITE_RUN("b", {"step", 1}, {"work", 11}, {"step", 1}, {"work", 12}, {"step", 1}, {"work", 13});
    expect_text(diff("a b --rules r", "1-4"), "App,Work,29000,36000\n");
    expect_contains(run_shell("spanfold diff a b --rules r").err, "find 2 and 3 runs");
    expect_text(diff("a b --rules r --per-run", "3,4,8,12,13"), "11000,12000,no,2,3\n");
    expect_text(diff("a b --rules r --metric p50", "3,4"), "7500,12000\n");
    expect_text(diff("a b --rules r --metric mean --per-run", "3,4"), "8000,12000\n");
    WRITE_RUN("c", {"work", 1});
    expect_failure("spanfold diff a c --rules r --per-run", 1, "c: the rules find no whole run");
    expect_failure("spanfold diff a b --rules r -o r", 2, "refusing to write over");
}

Test(diff_command, compares_nnapi_phases)
{
    const char *capture = fixture_path("nnapi/android9-cpu.txt");
    const char *total = output_of(format("spanfold nnapi %s --to csv | awk -F, '/,CPU,Execution,/ "
                                         "{ sum += $5 } END { print sum \",\" sum }'",
                                         capture));
    expect_contains(diff(format("%s %s --rules nnapi", capture, capture), "1-4"),
                    format("CPU,Execution,%s", total));
}

Test(diff_command, compares_profiler_logs_by_mean)
{
#define REPORT(cycles) "INFO - Profile for net:\nINFO - NPU ACTIVE cycles: " #cycles "\n"
    write_scratch("a", SPF_TEXT(REPORT(100) REPORT(101)));
    write_scratch("b", SPF_TEXT(REPORT(201)));
    shell_result result = run_shell("spanfold diff a b --to csv");
    expect_text(result.out, "region,counter,unit,base,new,change,change_percent,status,base_count,"
                            "new_count\r\nnet,NPU ACTIVE,cycles,100.5,201,100.5,100,grew,2,1\r\n");
    expect_text(result.err, "");
    expect_text(diff("a b --metric total", "4-6"), "201,201,0\n");
    cr_expect_eq(status_of("a b --fail-over 5 --min-change 100"), 3);
    WRITE_RUN("c", {"work", 1});
    expect_failure("spanfold diff a c", 1, "c: ");
}

Test(diff_command, refuses_options_that_make_no_sense)
{
    write_pair();
    expect_failure("spanfold diff a", 2, "BASE NEW");
    expect_failure("spanfold diff a b --fail-over nan", 2, "percentage");
    expect_failure("spanfold diff a b --ignore-noise", 2, "need --fail-over");
    expect_failure("spanfold diff a b --fail-over 1 --min-change 5", 2, "needs a unit");
    expect_failure("spanfold diff a b --per-run", 2, "needs --rules");
    expect_failure("spanfold diff a b --rules nnapi --by thread", 2, "cannot go with");
    expect_contains(run_shell("spanfold diff a b --name nothing").err, "nothing_to_compare");
}

Test(diff_command, writes_a_review_comment)
{
    write_pair();
    expect_text(output_of("spanfold diff a b --fail-over 20 --top 1 --to markdown"),
                "**Passed: 0 of 5 rows grew by more than 20%.** The metric is `total`. "
                "The first 1 of 5 rows are shown.\n\n"
                "| name | base | new | change | change | status | gate | base_count | new_count |\n"
                "|---|--:|--:|--:|--:|---|---|--:|--:|\n"
                "| `new` | 0 ns | 900.000 us | 900.000 us |  | `appeared` |  | 0 | 1 |\n");
}

Test(markdown, no_name_can_leave_its_code_span)
{
    static const char *const cases[][2] = {
        {"<img src=x> @team [a](b)", "| `<img src=x> @team [a](b)` |"},
        {"a|b", "| `a\\|b` |"},
        {"a\\\\|b", "| `a\\\\\\|b` |"},
        {"`a` ```", "| `` `a` ``` `` |"},
        {"a\\n# b", "| `a?# b` |"},
    };
    for (size_t i = 0; i < SPF_COUNT(cases); i++) {
        WRITE_RUN("a", {cases[i][0], 1});
        expect_contains(output_of("spanfold stats a -o s.md && cat s.md"), cases[i][1]);
    }
    expect_contains(output_of("spanfold stats a --by 'arg:<b>' --to markdown"), "| `arg:<b>` |");
}
