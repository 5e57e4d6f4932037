#include "support/support.h"

/* A capture whose spans `load` and `draw` last these many microseconds. */
static void write_run(const char *name, int load, int draw)
{
    cr_assert_eq(run_shell("mkdir -p \"$(dirname './%s')\"", name).status, 0);
    write_scratch(
        name, spf_text_of(format("[{\"ph\":\"X\",\"pid\":1,\"tid\":1,\"name\":\"load\",\"ts\":0,"
                                 "\"dur\":%d,\"args\":{\"n\":\"a,b\"}},"
                                 "{\"ph\":\"X\",\"pid\":1,\"tid\":1,\"name\":\"draw\",\"ts\":90000,"
                                 "\"dur\":%d}]",
                                 load, draw)));
}

static void write_runs(void)
{
    write_run("runs/run10.json", 30, 3);
    write_run("runs/run9.json", 20, 2);
    write_run("runs/old/run9.json", 10, 1);
    write_scratch("runs/.notes", SPF_TEXT("no capture"));
}

#define CERTAIN "sed 's/,\"uncertain\":0//'"
#define LOADS "--name load --to csv | cut -d, -f1,4"
#define ALL_LOADS \
    "file,total_ns\nruns/old/run9.json,10000\nruns/run9.json,20000\nruns/run10.json,30000\n"

Test(each, folders_are_walked_in_a_natural_order)
{
    write_runs();
    shell_result result = run_shell("ln -s .. runs/up; spanfold stats --each runs " LOADS);
    expect_text(result.out, ALL_LOADS);
    expect_text(result.err, "spanfold: warning: runs/up is a link to a folder; it is left out\n");
}

Test(each, lists_come_in_lines_or_with_nuls)
{
    write_run("a", 1, 1);
    write_run("b", 2, 1);
    const char *lists[] = {"b\\na\\n", "b\\r\\n\\r\\na", "b\\0a\\0", "\\357\\273\\277b\\na",
                           "\\377\\376b\\0\\n\\0a\\0"};
    for (size_t i = 0; i < SPF_COUNT(lists); i++)
        expect_text(
            run_shell("printf '%s' | spanfold stats --each --files-from - " LOADS, lists[i]).out,
            "file,total_ns\nb,2000\na,1000\n");
    expect_text(
        run_shell("printf '=x\\n\\377\\n' | spanfold stats --each a b --labels-from - " LOADS).out,
        "file,total_ns\n'=x,1000\n\\xFF,2000\n");
    expect_contains(run_shell("echo x | spanfold stats --each a b --labels-from -").err,
                    "1 labels for 2 files");
}

Test(each, a_bad_file_is_named_and_the_rest_go_on)
{
    write_runs();
    write_scratch("runs/readme", SPF_TEXT("no capture\n"));
    shell_result result = run_shell("spanfold stats --each gone runs --name load -o x.csv");
    cr_expect_eq(result.status, 1);
    expect_contains(result.err, "gone: No such file or directory\nspanfold: runs/readme: not a");
    expect_contains(result.err, "2 of 5 files failed");
    expect_text(run_shell("cut -d, -f1,4 x.csv").out, ALL_LOADS);
    expect_text(run_shell("spanfold stats --each gone -o y.csv; echo $? *.csv").out, "1 x.csv\n");
}

Test(each, strict_leaves_out_the_damaged_file_alone)
{
    write_runs();
    run_shell("head -c 120 runs/run9.json >runs/cut.json");
    shell_result result = run_shell("spanfold stats --each runs --strict " LOADS);
    expect_text(result.out, ALL_LOADS);
    expect_contains(result.err, "runs/cut.json");
    expect_contains(run_shell("spanfold stats --each runs").err, "runs/cut.json: damage: ");
}

Test(each, rows_are_those_of_each_file_alone_in_every_format_and_thread_count)
{
    for (int i = 0; i < 12; i++)
        write_run(format("runs/%d", i), 10 + i, 20 - i);
    write_scratch("rules.ini", SPF_TEXT("[App/Load]\nname = load\n"));
    const char *commands[] = {"stats", "phases --rules rules.ini", "convert --table spans --args"};
    for (size_t i = 0; i < SPF_COUNT(commands); i++) {
        const char *alone = run_shell("for f in $(seq -f runs/%%g 0 11); do spanfold %s $f --to "
                                      "jsonl | sed \"s|^{|{\\\"file\\\":\\\"$f\\\",|\"; done",
                                      commands[i])
                                .out;
        expect_contains(alone, "runs/11");
        expect_text(run_shell("spanfold %s --each runs --to jsonl | " CERTAIN, commands[i]).out,
                    alone);
        expect_text(run_shell("spanfold %s --each runs --to json | sed '/^.$/d; s/,$//' | " CERTAIN,
                              commands[i])
                        .out,
                    alone);
    }
    shell_result result = run_shell("for to in csv.gz txt md; do for n in 1 5; do spanfold phases "
                                    "--each runs --rules rules.ini "
                                    "--threads $n -o $n.$to 2>$n.said || exit; done; cmp 1.$to "
                                    "5.$to && cmp 1.said 5.said || exit; "
                                    "done; cat 5.said");
    cr_expect_eq(result.status, 0);
    expect_contains(result.out, "runs/2: no rule claimed 18.000 us");
    expect_contains(result.out, "and for 9 more: no rule claimed ...");
}

Test(each, other_commands_give_one_table)
{
    write_runs();
    expect_text(run_shell("spanfold info --each runs/old --to csv | cut -d, -f1,2,5,6").out,
                "file,format,duration_ns,spans\nruns/old/run9.json,chrome,90001000,2\n");
    expect_text(
        run_shell("cp %s log; spanfold frames --each -d A log -d B log --to csv | cut -d, -f1,2",
                  fixture_path("vulkan/events.log"))
            .out,
        "dataset,file\nA,log\nB,log\n");
    expect_text(run_shell("spanfold profile --each %s --to csv | head -1 | cut -d, -f1,2,15",
                          fixture_path("arm"))
                    .out,
                "file,region,max_ns\r\n");
    expect_contains(run_shell("cp %s nn; spanfold nnapi --each nn --to csv",
                              fixture_path("nnapi/android9-cpu.txt"))
                        .out,
                    "\r\nnn,1,");
}

Test(each, outputs_mirror_the_inputs_folders)
{
    write_runs();
    shell_result result = run_shell(
        "spanfold convert --each runs -o 'out/{}.pftrace' && "
        "spanfold annotate --each runs/old/run9.json \"$PWD/runs/run9.json\" -o marked/ --to "
        "chrome -q && "
        "spanfold convert runs/old/run9.json -o alone.pftrace && "
        "cmp alone.pftrace out/old/run9.json.pftrace && find out marked -type f | LC_ALL=C sort");
    expect_text(result.out,
                "marked/old/run9.json.json\nmarked/run9.json.json\n"
                "out/old/run9.json.pftrace\nout/run10.json.pftrace\nout/run9.json.pftrace\n");
}

Test(each, outputs_are_not_read_back)
{
    const char *outputs[] = {"-o runs/all.csv",   "-o runs/all.json", "-o runs/all.jsonl",
                             "-o runs/all.txt",   "-o 'runs/{}.csv'", "-o runs/tables/ --to csv",
                             "--to csv >runs/all"};
    for (size_t i = 0; i < SPF_COUNT(outputs); i++) {
        run_shell("rm -rf runs");
        write_runs();
        shell_result result = run_shell("for i in 1 2; do spanfold stats --each runs %s || exit; "
                                        "find runs -type f | sort | xargs cksum >$i; done; cmp 1 2",
                                        outputs[i]);
        cr_expect_eq(result.status, 0, "%s: %s", outputs[i], result.err);
    }
}

Test(each, no_input_is_written_over)
{
    write_runs();
    write_run("runs/run9.json.json", 1, 1);
    write_scratch("rules.ini", SPF_TEXT("[App/Load]\nname = load\n"));
    write_scratch("list.txt", SPF_TEXT("runs/run9.json\n"));
    const char *before = run_shell("cksum list.txt rules.ini $(find runs -type f | sort)").out;
    const char *lines[] = {"stats --each runs -o runs/run9.json",
                           "stats --each --files-from list.txt -o list.txt",
                           "stats --each runs/run9.json --labels-from list.txt -o list.txt",
                           "summary --files-from list.txt -o list.txt",
                           "convert --each runs -o 'runs/{}.json'",
                           "convert --each runs -o 'runs/{}' --to chrome",
                           "phases --each runs --rules rules.ini -o rules.ini --to csv"};
    for (size_t i = 0; i < SPF_COUNT(lines); i++) {
        shell_result result = run_shell("spanfold %s", lines[i]);
        cr_expect_eq(result.status, 2);
        expect_contains(result.err, "refusing to write over the input");
    }
    expect_text(run_shell("cksum list.txt rules.ini $(find runs -type f | sort)").out, before);
}

Test(each, wrong_usage_is_told_once)
{
    write_runs();
    const char *cases[][2] = {
        {"convert --each runs -o all.pftrace", "an output for each input"},
        {"stats --each runs -o out/", "add --to"},
        {"stats --each runs --name '('", "of the pattern"},
        {"stats runs --summary", "needs --each"},
        {"stats --each runs --summary -o 'out/{}.csv'", "a summary is one table"},
        {"nnapi --each runs --print-detail", "shapes a report"},
        {"stats --each - --files-from -", "only once"},
    };
    for (size_t i = 0; i < SPF_COUNT(cases); i++) {
        shell_result result = run_shell("spanfold %s </dev/null", cases[i][0]);
        cr_expect_eq(result.status, 2, "%s", cases[i][0]);
        const char *said = strstr(result.err, cases[i][1]);
        cr_expect(said && !strstr(said + 1, cases[i][1]), "%s", result.err);
    }
}

Test(each, every_input_is_split_as_it_would_be_alone)
{
    write_runs();
    shell_result result = run_shell(
        "mkdir out; touch out/run9.json.part00007.pftrace out/other.part00001.pftrace; "
        "spanfold convert --each runs/gone runs --split 50ms -o 'out/{}.pftrace'; echo $?; "
        "spanfold convert runs/run9.json -q --split 50ms -o alone.pftrace && "
        "cmp alone.part00002.pftrace out/run9.json.part00002.pftrace && "
        "cd out && find * -type f | LC_ALL=C sort | sed 's/.pftrace//; s/json.part0000//' | xargs");
    expect_text(result.out,
                "1\nold/run9.1 old/run9.2 other.part00001 run10.1 run10.2 run9.1 run9.2\n");
    expect_text(run_shell("spanfold convert --each runs/old --split 50ms -o t/ --to csv; "
                          "cut -d, -f1,12 t/*2.csv")
                    .out,
                "file,name\nruns/old/run9.json,draw\n");
    expect_contains(run_shell("spanfold convert --each runs --split 1s -o all.csv").err,
                    "an output for each input");
}

Test(each, no_part_takes_the_place_of_an_input)
{
    write_run("runs/a", 1, 1);
    write_run("runs/a.part00002.json", 2, 2);
    shell_result result =
        run_shell("spanfold convert --each runs --split 50ms -o 'runs/{}.json'; ls runs");
    expect_contains(result.err, "refusing to write over the input");
    expect_text(result.out, "a\na.part00002.json\n");
}

Test(each, reports_that_people_read_warn_of_damage)
{
    write_runs();
    run_shell("head -c 120 runs/run9.json >runs/cut.json");
    const char *lines[] = {"", "--summary", "-o '{}.txt'; cat cut.json.txt"};
    for (size_t i = 0; i < SPF_COUNT(lines); i++)
        expect_contains(run_shell("spanfold stats --each runs %s", lines[i]).out,
                        "built on damaged data: json_cut_short");
}
