#include "support/support.h"

static shell_result summarize(const char *table, const char *options)
{
    write_scratch("table.csv", spf_text_of(table));
    return run_shell("spanfold summary table.csv --to csv %s", options);
}

/* The files are called a, b and so on. */
static const char *outliers_among(const char *column, const char *values)
{
    const char *table = format("file,%s\n", column);
    spf_text rest = spf_text_of(values);
    for (char file = 'a'; rest.length; file++) {
        spf_text value = spf_take_word(&rest);
        table = format("%s%c,%.*s\n", table, file, SPF_TEXT_ARGS(value));
    }
    return summarize(table, "--outliers | tail -n +2 | cut -d, -f5 | tr -d '\\r\\n'").out;
}

#define HEADINGS "metric,files,mean,min,p25,p50,p75,p90,p95,p99,max,outliers,outlier_files\r\n"

Test(summary, figures_are_numpys_and_skip_what_is_empty)
{
    expect_text(
        summarize("file,name,total_ns,level\na,x,100,-1.5\nb,x,200,\nc,x,400,0.5\nd,x,,nan\n"
                  "d,'=y,7,\n",
                  "")
            .out,
        "name," HEADINGS "'=y,total_ns,1,7,7,7,7,7,7,7,7,7,0,\r\n"
        "x,total_ns,3,233,100,150,200,300,360,380,396,400,0,\r\n"
        "x,level,2,-0.5,-1.5,-1,-0.5,0,0.30000000000000004,0.3999999999999999,0.48,0.5,0,\r\n");
}

Test(summary, rows_match_by_what_captures_share)
{
    const char *table = "file,run,name,pid,process,ts_ns,dur_ns\n"
                        "a,10,Step#1,5,app,99,10\na,9,Step#2,5,app,98,30\nb,9,Step#7,6,app,97,50\n";
    expect_text(summarize(table, "| cut -d, -f1-5").out,
                "run,process,metric,files,mean\n9,app,dur_ns,2,40\n10,app,dur_ns,1,10\n");
    expect_text(summarize(table, "--match process --metric dur | cut -d, -f1-4").out,
                "process,metric,files,mean\napp,dur_ns,2,35\n");
    expect_contains(summarize(table, "--metric nope").err, "there is no column 'nope'");
}

Test(summary, outliers_are_far_out_and_no_mere_noise)
{
    expect_text(outliers_among("total_ns", "100000 101000 99000 102000 98000 300000 100500 10"),
                "fh");
    expect_text(outliers_among("total_ns", "100000 100000 100000 100000 100000 109000"), "");
    expect_text(outliers_among("total_ns", "100000 100000 100000 100000 100000 111000"), "f");
    expect_text(outliers_among("total_ns", "0 0 0 0 0 1000"), "");
    expect_text(outliers_among("total_ns", "10000 30000 50000 70000 90000 200000"), "");
    expect_text(outliers_among("total_ns", "100000 100000 100000 900000"), "");
    expect_text(outliers_among("count", "1 1 1 1 1 2"), "");
    expect_text(outliers_among("count", "1 1 1 1 1 3"), "f");
    expect_text(outliers_among("level", "0.01 0.01 0.01 0.01 0.01 0.5"), "f");
}

Test(summary, the_long_tail_of_times_raises_few_alarms)
{
    uint64_t seed = 1;
    spf_buffer table = {0};
    spf_buffer_printf(&table, "file,total_ns\nstuck,1000000000\n");
    for (int file = 0; file < 2000; file++) {
        /* The product of many small factors is log-normal. */
        double time = 1e6;
        for (int i = 0; i < 30; i++)
            time *= 0.8 + (double)random_below(&seed, 400) / 1000;
        spf_buffer_printf(&table, "%d,%.0f\n", file, time);
    }
    const char *found =
        summarize(table.data, "--outliers | sed 1d | cut -d, -f5 | tr -d '\\r' | xargs").out;
    cr_expect(strstr(found, "stuck") == found && strlen(found) < 20, "%s", found);
    spf_buffer_free(&table);
}

Test(summary, saved_tables_give_the_same_in_any_order_and_grouping)
{
    static const char *const names[] = {
        "=1+1", "-5", "007", "7", "a", "a ", " a", "x,\\\"y\\\"\\r\\nz", "'q", "", "é;"};
    uint64_t seed = 7;
    run_shell("mkdir runs");
    for (int file = 0; file < 9; file++) {
        const char *events = "";
        for (size_t i = 0; i < SPF_COUNT(names); i++)
            if (i == 0 || random_below(&seed, 5))
                events = format(
                    "%s{\"ph\":\"X\",\"pid\":1,\"tid\":%zu,\"name\":\"%s\",\"ts\":0,\"dur\":%d.%"
                    "03d},"
                    "{\"ph\":\"C\",\"pid\":1,\"name\":\"%s\",\"ts\":0,\"args\":{\"v\":-%d.1}},",
                    events, i, names[i], file == 4 ? 900 : 50, (int)random_below(&seed, 999),
                    names[i], (int)random_below(&seed, 999));
        write_scratch(format("runs/-%d", file),
                      spf_text_of(format("[%.*s]", (int)strlen(events) - 1, events)));
    }
    const char *options[] = {"", "--table counters", "--cpu-time"};
    for (size_t i = 0; i < SPF_COUNT(options); i++) {
        const char *stats = format("cd runs; spanfold stats --each -q %s", options[i]);
        const char *direct = run_shell("%s --summary --to json -- *", stats).out;
        expect_contains(direct, i == 1 ? "\"files\":9" : "\"outlier_files\":\"-4\"");
        expect_contains(direct, i == 1 ? "=1+1" : "\"name\":\"a \"");
        run_shell("%s -o ../one.csv.gz -- *; spanfold stats --each %s -o ../tables/ --to csv -- *",
                  stats, options[i]);
        expect_text(run_shell("spanfold summary one.csv.gz --to json").out, direct);
        expect_text(run_shell("spanfold summary $(ls -r tables/*) --to json").out, direct);
        expect_text(run_shell("cat tables/* | spanfold summary - --to json").out, direct);
    }
}

Test(summary, a_table_as_a_spreadsheet_saves_it_gives_the_same)
{
    const char *clean =
        summarize("file,name,total_ns,level\na,x,1500,0.5\nb,x,2500,1.25\n", "").out;
    expect_contains(clean, "x,level,2,0.875");
    expect_text(summarize("\xEF\xBB\xBFsep=;\r\nFile;Name;Total_NS;Level;\r\nb;x;2.500;1,25;\r\n"
                          ";;;;\r\n\"a\";x;1.500;0,5;\r\n",
                          "")
                    .out,
                clean);
}

Test(summary, a_long_table_is_read_in_parts_within_little_memory)
{
    shell_result result =
        run_shell("awk 'BEGIN { print \"file,name,count\"; for (i = 0; i < 40000; i++) "
                  "printf \"f%%d,\\\"line\\n%%d\\\",%%d\\n\", i / 2, i %% 2, i }' | "
                  "spanfold summary - --memory 1M --to jsonl | cut -d, -f1,3,4");
    expect_text(result.out, "{\"name\":\"line\\n0\",\"files\":20000,\"mean\":19999\n"
                            "{\"name\":\"line\\n1\",\"files\":20000,\"mean\":20000\n");
}

Test(summary, a_fault_is_told_with_its_place)
{
    expect_contains(summarize("file,name,total_ns\na,x,1\nb,x", "").err,
                    "table.csv:3: the row has 2 cells");
    expect_contains(summarize("file,total_ns\na,1.5 ms\n", "").err,
                    "table.csv:2: total_ns is '1.5 ms'");
    expect_contains(summarize("file,total_ns\na,\"1\n", "").err, "table.csv:2: ");
    expect_contains(summarize("[1]", "").err, "table.csv: not a CSV table");
    shell_result twice = summarize("file,total_ns\na,1\n", "table.csv");
    expect_contains(twice.err, "the file 'a' is in table.csv too");
    cr_expect_eq(twice.status, 1);
    expect_contains(summarize("file,total_ns\na,1\n", "-o table.csv").err,
                    "refusing to write over");
}
