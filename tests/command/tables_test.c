#include "command/captures.h"

static const char *table(const char *name)
{
    return output_of(format("spanfold convert in.txt --table %s --to csv", name));
}

Test(tables, of_a_kernel_capture)
{
    write_kernel_capture();
    expect_text(table("spans"),
                "ts_ns,dur_ns,self_ns,depth,pid,tid,process,thread,track,category,name\n"
                "1100000000,700000000,200000000,0,10,10,app,app,,,frame\n"
                "1200000000,500000000,500000000,1,10,10,app,app,,,draw\n"
                "1850000000,,,0,10,10,app,app,,,unfinished\n");
    expect_text(table("counters"), "ts_ns,name,value,pid,cpu,tid,unit\n"
                                   "1000000000,level,10,10,,,\n"
                                   "1750000000,level,50,10,,,\n");
    expect_text(table("sched"), "ts_ns,dur_ns,cpu,tid,thread,end_state,priority,pid,process\n"
                                "1000000000,300000000,0,10,app,S,120,10,app\n"
                                "1300000000,300000000,0,20,other,S,120,20,other\n"
                                "1600000000,300000000,0,10,app,S,120,10,app\n");
    expect_contains(table("states"), "\n1500000000,100000000,10,10,app,app,R,,20,,\n");
    expect_contains(table("wakeups"), "\n1500000000,0,10,10,app,app,0,20,other,120,sched_waking\n");
    expect_contains(table("events"),
                    "\n2000000000,0,20,20,other,other,disk_read,\"{\"\"sector\"\":");
    expect_text(table("threads"),
                "pid,tid,process,thread,machine\n10,10,app,app,0\n20,20,other,other,0\n");
    expect_text(table("threads --pid 20"), "pid,tid,process,thread,machine\n20,20,other,other,0\n");
    cr_expect_null(strstr(table("tracks --process other"), "level"));
    expect_contains(table("tracks"), ",counter,,10,,app,,,level\n");
    expect_text(table("logs"), "ts_ns,pid,tid,process,thread,priority,tag,message\n");
}

Test(tables, json_is_an_array_even_if_rows_are_left_out)
{
    write_kernel_capture();
    expect_text(output_of("spanfold convert in.txt --table logs --to json"), "[\n]\n");
    expect_text(
        output_of("spanfold convert in.txt --table threads --to json"),
        "[\n{\"pid\":10,\"tid\":10,\"process\":\"app\",\"thread\":\"app\",\"machine\":0},\n"
        "{\"pid\":20,\"tid\":20,\"process\":\"other\",\"thread\":\"other\",\"machine\":0}\n]\n");
}

Test(tables, flows_name_both_ends)
{
    write_events("in.txt", SPAN_WITH("a", 1, 1, ",'bind_id':7,'flow_out':true") "," SPAN_WITH(
                               "b", 5, 2, ",'bind_id':7,'flow_in':true"));
    expect_contains(table("flows"), "\n1000,1000,0,1,2,a,5000,2000,0,1,2,b,");
}

Test(tables, counters_are_exact)
{
    write_scratch("in.txt", SPF_TEXT(MARK(1.0, "C|10|big|9223372036854775807")
                                         MARK(2.0, "C|10|big|-9007199254740993")));
    expect_contains(table("counters"), ",big,9223372036854775807,");
    expect_contains(table("counters"), ",big,-9007199254740993,");
}

Test(tables, convert_keeps_a_span_whole_and_stats_clips_it)
{
    write_events("in.txt", SPAN("a", 0, 10));
    expect_contains(table("spans --start 2us --end 5us"), "\n0,10000,");
    expect_contains(output_of("spanfold stats in.txt --start 2us --end 5us --to csv"),
                    "\na,1,3000,3000,");
}

Test(tables, csv_quotes_and_guards_text)
{
    static const char *const cases[][2] = {
        {"a,b", "\"a,b\""},    {"a\\\"b", "\"a\"\"b\""},
        {"a\\nb", "\"a\nb\""}, {"=1+1", "'=1+1"},
        {"+1", "'+1"},         {"-1", "'-1"},
        {"@a,b", "\"'@a,b\""}, {"\\tx", "\"'\tx\""},
        {"a;=b", "\"a;=b\""},  {"a=b", "a=b"},
    };
    for (size_t i = 0; i < SPF_COUNT(cases); i++) {
        write_events("in.json", format(SPAN("%s", -1, 1), cases[i][0]));
        expect_contains(run_shell("spanfold convert in.json --to csv").out,
                        format("name\r\n-1000,1000,1000,0,1,2,,,,,%s\r\n", cases[i][1]));
    }
}

Test(tables, args_are_json)
{
    write_events("in.txt",
                 SPAN_WITH("a\\u0001", 0, 1,
                           ",'args':{'n':-1,'s':'x\\ny','r':2.5,'o':{'k':[null]},'b':true}"));
    expect_contains(output_of("spanfold convert in.txt --args --to jsonl"),
                    "\"category\":null,\"name\":\"a\\u0001\",\"args\":"
                    "{\"n\":-1,\"s\":\"x\\ny\",\"r\":2.5,\"o\":{\"k\":[null]},\"b\":true}}\n");
    expect_contains(table("spans --args"), ",\"{\"\"n\"\":-1,\"\"s\"\":\"\"x\\ny\"\",");
}

Test(tables, text_is_aligned_and_harmless)
{
    write_events("in.json", SPAN("\\u65e5\\u672c\\u8a9e", 0,
                                 1500) "," SPAN("a\\u001b\\u0000\\u009b", 2000, 0.007));
    expect_text(output_of("spanfold stats in.json | sed -E 's/(total|s)  .*/\\1/'"),
                "name    count     total\n"
                "\xE6\x97\xA5\xE6\x9C\xAC\xE8\xAA\x9E      1  1.500 ms\n"
                "a????       1      7 ns\n");
}

Test(tables, long_text_loses_its_middle_unless_it_is_last)
{
    const char *name = format("start%0200dend", 0);
    write_events("in.json", format(SPAN("%s", 0, 1), name));
    expect_contains(output_of("spanfold stats in.json"), format("\nstart%037d...%016dend  ", 0, 0));
    expect_contains(output_of("spanfold convert in.json --table spans"), name);
}

Test(tables, info_says_what_the_capture_holds)
{
    write_kernel_capture();
    const char *text = output_of("spanfold info in.txt");
    expect_contains(text, "  duration  1.000 s\n");
    expect_contains(text, "  sched      3\n");
    expect_contains(text, "  name      span_left_open\n  severity  note\n");
    const char *json = output_of("spanfold info in.txt --json");
    expect_contains(
        json, "{\"format\":\"ftrace\",\"offset_ns\":0,\"aligned_by\":null,\"name\":\"in.txt\"}");
    expect_contains(json, "\"time\": {\"start_ns\":1000000000,\"end_ns\":2000000000,");
    expect_contains(
        json, "\"counts\": {\"spans\":3,\"counters\":2,\"sched\":3,\"wakeups\":1,\"events\":1,");
    expect_contains(json, "{\"pid\":10,\"threads\":1,\"spans\":3,\"name\":\"app\"}");
}

Test(tables, info_shortens_long_lists_for_people_only)
{
    output_of(
        "seq 25 | sed 's/.*/{\"ph\":\"i\",\"name\":\"a\",\"ts\":0,\"pid\":&,\"tid\":&},/' | "
        "sed '1s/^/{\"metadata\":{\"os\":\"Linux\"},\"traceEvents\":[/; $s/,$/]}/' > in.json");
    expect_contains(output_of("spanfold info in.json"), "  and 5 more,");
    const char *json = output_of("spanfold info in.json --json");
    expect_contains(json, "{\"pid\":25,");
    expect_contains(json, "{\"key\":\"os\",\"value\":\"Linux\"}");
}
