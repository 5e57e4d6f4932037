#include "readers/chrome/json.h"
#include "readers/reader.h"

#define A MARK("a", 1)
#define B MARK("b", 2)
#define A_AND_B MARKED("a", 1) MARKED("b", 2)

static void expect_both(const char *text, const char *diagnostics)
{
    spf_trace *trace = load_json(text);
    cr_expect_str_eq(dump_spans(trace), A_AND_B, "%.300s gives\n%s", text, dump_spans(trace));
    cr_expect_str_eq(dump_json_diagnostics(trace), diagnostics, "%.300s gives\n%s", text,
                     dump_json_diagnostics(trace));
}

static const char *repeated(const char *piece, size_t count)
{
    spf_buffer text = {0};
    while (count--)
        spf_buffer_add(&text, spf_text_of(piece));
    const char *copy = format("%.*s", SPF_TEXT_ARGS(spf_buffer_text(&text)));
    spf_buffer_free(&text);
    return copy;
}

Test(chrome_structure, every_shape_of_file_is_read)
{
    expect_both("[" A "," B "]", "");
    expect_both("[" A "," B ",", "");
    expect_both("[\n" A "\n[\n" B ",{}]", "");
    expect_both("\xEF\xBB\xBF\r\n[\r\n" A ",\r\n" B "\r\n]\r\n", "");
    expect_both(A "\n" B "\n", "");
    expect_both("[" A "][" B "]", "");
    expect_both("{'a':{'ph':1},'traceEvents' : [" A "," B "],'z':2}", "");
    expect_both("{'traceEvents':[" A "]}\n\xEF\xBB\xBF{'metadata':{}}{'traceEvents':[" B "]}", "");
    expect_both("[{'traceEvents':[" A "]},{'traceEvents':[" B "]}]", "");
}

Test(chrome_structure, events_may_follow_a_large_key)
{
    expect_both(format("{'stackFrames':[%s1],'traceEvents':[" A "," B "]}",
                       repeated("{'name':'frame'},", 50000)),
                "");
}

Test(chrome_structure, other_keys_are_attached)
{
    spf_trace *trace =
        load_json("{'schema': 1, 'traceEvents': [], 'metadata': {'a': [1, 2], 'b': 'c'},"
                  "'systemTraceEvents': {'name': 'ETW'}}");
    expect_text(dump_attachments(trace), "keys {'schema':1}\nmetadata {'a':[1,2],'b':'c'}\n"
                                         "keys {'systemTraceEvents':{'name':'ETW'}}\n");
}

Test(chrome_structure, text_around_the_json_is_no_damage)
{
    expect_both("[INFO] 'run' {a: 1}\n{'traceEvents':[" A "," B "]}\ndone\n",
                "json_other_text x2\n");
    expect_both("$ trace\n[" A "," B "]", "json_other_text x1\n");
    expect_both("{'id':1,'result':{'traceEvents':[" A "," B "]}}", "json_other_text x2\n");
}

Test(chrome_structure, damage_costs_only_the_damaged_event)
{
    const char *once = "json_damaged x1\n";
    expect_both("[" A ",Segmentation 'fault' ] {\n" B "]", once);
    expect_both("[" A ",{'ph':'i','name':'cu" B "]", once);
    expect_both("[" A ",{'ph':'i','name':'cu\n" B "]", once);
    expect_both("[" A ",{'ph':'i','ts':3,'args':" B ",{}]", once);
    expect_both("[" A ",'ts':5,'args':{'a':1}}," B "]", once);
    expect_both("[" A ",{'ph':'i','ts':3x}," B "]", once);
    expect_both("{'traceEvents':[" A ",{'ph':'i','na{'traceEvents':[" B "]}", once);
    expect_both("[{'ph':'i','ts':3,'args':{'dims':[1," A "," B "]", "json_cut_short x1\n");
    expect_contains(diagnostic_place(load_json("[" A ",?" B "]"), "json_damaged"), "46");
}

Test(chrome_structure, keys_after_a_damaged_last_event_are_read)
{
    spf_trace *trace = load_json("{'traceEvents':[" A ",{'ph':?}],'metadata':{'a':1},'z':2}");
    expect_text(dump_attachments(trace), "metadata {'a':1}\nkeys {'z':2}\n");
    expect_text(dump_json_diagnostics(trace), "json_damaged x1\n");
}

Test(chrome_structure, a_file_cut_anywhere_gives_its_whole_events)
{
    const char *first = "{'traceEvents':[" A "," B;
    const char *rest = ",{'ph':'C','ts':3.5,'args':{'a\\u00e9':true,'b':[{'c':1}]}}],"
                       "'systemTraceEvents':'\\n','metadata':{'a':null}}";
    for (int length = 0; length < (int)strlen(rest); length++) {
        spf_trace *trace = load_json(format("%s%.*s", first, length, rest));
        expect_text(dump_spans(trace), A_AND_B);
        cr_expect_eq(diagnostic_count(trace, "json_cut_short"), 1, "at %d", length);
    }
}

Test(chrome_structure, nesting_and_width_have_limits)
{
    const char *deep = "[" A ",{'ph':'O','ts':3,'args':{'a':%s%s}}," B "]";
    expect_both(format(deep, repeated("[ ", 256), repeated("]", 256)), "");
    expect_both(format(deep, repeated("[", 257), repeated("]", 257)),
                "json_past_limit (nested more than 256 deep) x1\n");
    expect_both(format(deep, repeated("{'a':", 5000), ""),
                "json_past_limit (nested more than 256 deep) x1\n");
    expect_both(format("[" A ",{'ph':'O','ts':3%s}," B "]", repeated(",'':1", 1 << 20)),
                "json_past_limit (more than 1048576 keys) x1\n");
}

Test(chrome_structure, several_events_cut_inside_arrays_hide_no_others)
{
    spf_trace *trace = load_json(format("[%s", repeated("{'ph':'i','args':{'a':[1," A ",", 10)));
    cr_expect_eq(trace->spans.count, 10);
}

Test(chrome_structure, endless_kernel_texts_are_refused)
{
    const char *keys = repeated("'systemTraceEvents':'',", 1000);
    cr_expect_eq(load_json(format("{%s'traceEvents':[" A "]}", keys))->spans.count, 1);
    write_scratch("t.json", spf_text_of(json(format("{%s'systemTraceEvents':''}", keys))));
    shell_result result = run_shell("spanfold info t.json");
    cr_expect_eq(result.status, 1);
    expect_contains(result.err, "more than 1000");
}

Test(chrome_structure, kernel_text_joins_the_same_timeline)
{
    spf_trace *trace = load_json(
        "{'systemTraceEvents':'# tracer: nop\\n"
        " \\u003c...>-2 (1) [000] .... 0.000001: tracing_mark_write: B|1|\\'caf\\u00e9\\'\\n"
        " <...>-2 (1) [000] .... 0.000004: tracing_mark_write: E|1',"
        "'traceEvents':[" B "]}");
    expect_text(dump_spans(trace), "1000 3000 3000 d0 1/2 \"café\"\n2000 0 0 d1 1/2 b\n");
    cr_expect_eq(trace->sources.count, 1);
}

Test(chrome_structure, a_stray_quote_does_not_end_kernel_text)
{
    spf_trace *trace = load_json("{'systemTraceEvents':' t-2 (1) [000] .... 0.000001: "
                                 "tracing_mark_write: C|1|'n'|5\\n' ,\n'z':1}");
    expect_text(dump_counters(trace), "1000 \"n\"=5 pid 1\n");
    expect_text(dump_attachments(trace), "keys {'z':1}\n");
    expect_text(dump_json_diagnostics(trace), "json_repaired (a quote in a string) x1\n");
}

Test(chrome_structure, long_kernel_text_is_streamed_and_shifted)
{
    const char *line = " t-2 (1) [000] .... 0.000001: tracing_mark_write: C|1|\\ud83d\\ude80|5\\n";
    spf_trace *trace = load_json(format("{'spf_time_shift_ns':'7','traceEvents':[],"
                                        "'systemTraceEvents':'%s','z':1}",
                                        repeated(line, 20000)));
    cr_expect_str_eq(dump_counters(trace), repeated("1007 🚀=5 pid 1\n", 20000));
    expect_text(dump_attachments(trace), "keys {'z':1}\n");
}

Test(chrome_structure, the_process_dump_names_tasks)
{
    spf_trace *trace = load_json("{'traceEvents':[" A "],'androidProcessDump':'PROCESS DUMP\\n"
                                 "USER PID PPID VSZ RSS WCHAN PC S NAME COMM\\n"
                                 "root 1 0 100 10 0 0 S init init\\n'}");
    expect_contains(dump_threads(trace), "1/2 init/");
}

static int bid_for(const char *text)
{
    return spf_chrome_reader.probe(spf_text_of(json(text)));
}

Test(chrome_structure, the_probe_declines_other_json)
{
    cr_expect_eq(bid_for("{'name':'left-pad','version':'1.0.0'}"), SPF_BID_NONE);
    cr_expect_eq(bid_for("[{'ph':'7','sample':'water'}]"), SPF_BID_NONE);
    cr_expect_eq(bid_for("{'traceEvents': [], 'stackFrames': {}, 'samples': []}"), SPF_BID_NONE);
    cr_expect_eq(bid_for("it logs 'traceEvents': [] and more"), SPF_BID_NONE);
    cr_expect_eq(bid_for("{'traceEvents':[]}"), SPF_BID_SIGNATURE);
    cr_expect_lt(bid_for("<html>\n[" A "]\n"), SPF_BID_CONTAINER);
    cr_expect_eq(load_json("[]\n")->spans.count, 0);
}

Test(chrome_structure, large_json_that_is_no_trace_is_refused)
{
    const char *path = write_scratch(
        "lock.json", spf_text_of(json(format("{'a':[%s1]}", repeated("{'b':1},", 50000)))));
    spf_trace *trace = NULL;
    spf_error error;
    cr_assert_eq(spf_trace_load(&path, 1, &(spf_load_options){0}, &trace, &error), SPF_ERR_FORMAT);
    expect_contains(error.message, "lock.json");
}
