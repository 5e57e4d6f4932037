#include "api/built.h"

#define LOG fixture_path("ninja/two-builds.ninja_log")

static shell_result run_with_examples(const char *arguments)
{
    return run_shell("SPANFOLD_PLUGIN_PATH=%s spanfold %s", built_path("examples"), arguments);
}

Test(plugin_command, formats_lists_what_plugins_add)
{
    const char *list = run_with_examples("formats --to csv").out;
    expect_contains(
        list, format("analyzer,gaps,,Stretches that no span covers,%s", example_plugin("gaps")));
    expect_contains(list, "reader,ninja,");
    expect_contains(list, "table writer,html-table,.html,");
}

Test(plugin_command, a_reader_gets_filters_and_a_writer_its_extension)
{
    run_with_examples(format("convert %s --process 'build 2' --table tracks -o out.html", LOG));
    const char *table = read_file(scratch_path("out.html")).data;
    expect_contains(table, "<tr><th>id<th>parent_id<th>");
    expect_contains(table, "<td>build 2<td>");
    cr_expect_null(strstr(table, "build 1"));
}

Test(plugin_command, an_analyzer_takes_many_captures)
{
    const char *alone = run_with_examples(format("analyze gaps %s --to csv | sed 1d", LOG)).out;
    run_shell("mkdir logs; cp %s logs/a; cp logs/a logs/b", LOG);
    expect_contains(alone, ",");
    expect_text(
        run_with_examples("analyze gaps --each logs --to csv | sed -n 's|^logs/[ab],||p'").out,
        format("%s%s", alone, alone));
}

Test(plugin_command, an_analyzer_gives_a_table_and_tracks)
{
    expect_text(run_with_examples(format("analyze gaps %s --to csv", LOG)).out,
                "ts_ns,dur_ns,previous,next\r\n120000000,5000000,large.o,app\r\n"
                "200000000,2000000,app,small.o\r\n");
    expect_contains(
        run_with_examples(format("annotate %s --analyzer gaps -o out.pftrace", LOG)).err,
        "added 2 analyzer spans");
    expect_contains(dump_spans(load_file(scratch_path("out.pftrace"))),
                    "120000000 5000000 5000000 d0 -/- <spanfold: gaps> spanfold:gap {previous=");
    expect_contains(run_with_examples(format("analyze gasp %s", LOG)).err, "did you mean 'gaps'");
    expect_contains(run_shell("spanfold analyze gaps %s", LOG).err, "with --plugin");
}

Test(plugin_command, none_loads_from_the_working_directory_or_beside_a_capture)
{
    run_shell("cp %s %s . && mkdir sub && cp *.so sub", LOG, example_plugin("ninja_log"));
    static const char *const paths[] = {"", ":", "::/nowhere:", ".", "sub", "./sub"};
    for (size_t i = 0; i < SPF_COUNT(paths); i++)
        expect_contains(
            run_shell("SPANFOLD_PLUGIN_PATH=%s spanfold info *.ninja_log", paths[i]).err,
            "not a capture in any known format");
    expect_contains(run_shell("SPANFOLD_PLUGIN_PATH=sub spanfold formats").err,
                    "'sub' is not an absolute path");
    shell_result bare = run_shell("LD_LIBRARY_PATH=. spanfold formats --plugin ninja_log.so");
    cr_expect_eq(bare.status, 2);
    expect_contains(bare.err, "give ./ninja_log.so");
    cr_expect_eq(run_shell("spanfold info *.ninja_log --plugin ./ninja_log.so").status, 0);
}

Test(plugin_command, one_that_is_found_twice_loads_once)
{
    shell_result result =
        run_with_examples(format("formats --plugin gaps --plugin %s", example_plugin("gaps")));
    cr_expect_eq(result.status, 0);
    expect_text(result.err, "");
}

Test(plugin_command, a_broken_file_stops_the_job_only_if_it_was_named)
{
    static const char *const cases[][2] = {
        {"cut", "cut.so: the file is cut short"},
        {"text", "text.so: "},
        {"pipe", "pipe.so: it is not a file"},
        {"other", "it has no function spanfold_plugin"},
    };
    run_shell("head -c 5000 %s > cut.so; seq 99 > text.so; mkfifo pipe.so; cp %s other.so",
              example_plugin("gaps"), built_path("libspanfold.so"));
    shell_result found = run_shell("SPANFOLD_PLUGIN_PATH=$PWD spanfold formats");
    cr_expect_eq(found.status, 0);
    for (size_t i = 0; i < SPF_COUNT(cases); i++) {
        shell_result named = run_shell("spanfold formats --plugin ./%s.so", cases[i][0]);
        cr_expect_eq(named.status, 1);
        expect_contains(named.err, cases[i][1]);
        expect_contains(found.err, cases[i][1]);
    }
    expect_contains(run_shell("spanfold formats --plugin ./absent.so").err,
                    "plugin ./absent.so: cannot open");
}

Test(plugin_command, the_embedding_example_runs)
{
    write_scratch("in.json", SPF_TEXT("[{\"ph\":\"X\",\"name\":\"a\",\"ts\":1,\"dur\":1500}]"));
    expect_text(run_shell("%s in.json", built_path("examples/longest")).out,
                "    1.500 ms        1  a\n");
}
