#include "writers/converted.h"

/* Single quotes stand for double ones, to keep the JSON here readable. */
static const char *json(const char *text)
{
    char *copy = (char *)format("%s", text);
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    return copy;
}

static void expect_same_trace(const spf_trace *actual, const spf_trace *expected)
{
    expect_text(dump_spans(actual), dump_spans(expected));
    expect_text(dump_flows(actual), dump_flows(expected));
    expect_text(dump_counters(actual), dump_counters(expected));
    expect_text(dump_sched(actual), dump_sched(expected));
    expect_text(dump_wakeups(actual), dump_wakeups(expected));
    expect_text(dump_events(actual), dump_events(expected));
}

/* The output, once it has been read back as the same trace. */
static const char *round_trip(const char *capture)
{
    conversion out = convert_text(json(capture), "out.json", "");
    expect_same_trace(load_file(out.path), load_file(scratch_path("capture")));
    return out.text;
}

Test(chrome_writer, writes_plain_events_with_no_extra_keys)
{
    const char *events =
        "{'traceEvents':[\n"
        "{'pid':1,'ph':'M','name':'process_name','args':{'name':'app'}},\n"
        "{'pid':1,'ph':'M','name':'process_labels','args':{'labels':'tab'}},\n"
        "{'pid':1,'tid':2,'ph':'M','name':'thread_name','args':{'name':'ui'}},\n"
        "{'pid':1,'tid':2,'ph':'M','name':'thread_sort_index','args':{'sort_index':-3}},\n"
        "{'ph':'M','name':'num_cpus','args':{'number':4}},\n"
        "{'pid':1,'tid':2,'ph':'X','name':'a\\n','cat':'c','ts':1.001,'dur':2.5,"
        "'args':{'n':1,'list':[1.5,null]},'tts':7,'cname':'good'},\n"
        "{'pid':1,'tid':2,'ph':'B','name':'open','ts':5},\n"
        "{'pid':1,'ph':'C','name':'heap','args':{'used':9007199254740993},'ts':2},\n"
        "{'pid':1,'tid':2,'name':'object','ts':3,'ph':'O','id':'0x1','args':{'snapshot':{}}},\n"
        "{'pid':1,'tid':2,'ph':'s','ts':1.001,'id':1,'name':'post','args':{'@id':1}},\n"
        "{'pid':1,'tid':2,'ph':'f','bp':'e','ts':5,'id':1,'name':'post'}\n"
        "],\n'metadata':{\n'cpu':'x'},\n'displayTimeUnit':'ns'}\n";
    expect_text(round_trip(events), json(events));
}

Test(chrome_writer, writes_valid_json_when_a_filter_leaves_nothing)
{
    conversion out = convert_text(json("[{'ph':'X','pid':1,'ts':1,'dur':1,'name':'a'}]"),
                                  "out.json", "--name nothing");
    expect_contains(out.text, "{\"traceEvents\":[\n{");
    expect_text(dump_spans(load_file(out.path)), "");
}

Test(chrome_writer, keeps_the_depth_of_empty_spans_at_edges)
{
    const char *out = round_trip("# tracer: nop\n"
                                 " t-1 (1) [000] .... 1.000001: tracing_mark_write: I|1|before\n"
                                 " t-1 (1) [000] .... 1.000001: tracing_mark_write: B|1|a\n"
                                 " t-1 (1) [000] .... 1.000002: tracing_mark_write: B|1|last\n"
                                 " t-1 (1) [000] .... 1.000002: tracing_mark_write: E|1\n"
                                 " t-1 (1) [000] .... 1.000002: tracing_mark_write: E|1\n"
                                 " t-1 (1) [000] .... 1.000002: tracing_mark_write: B|1|between\n"
                                 " t-1 (1) [000] .... 1.000002: tracing_mark_write: E|1\n"
                                 " t-1 (1) [000] .... 1.000002: tracing_mark_write: B|1|b\n"
                                 " t-1 (1) [000] .... 1.000002: tracing_mark_write: I|1|first\n"
                                 " t-1 (1) [000] .... 1.000003: tracing_mark_write: E|1\n");
    expect_contains(out, json("'name':'last','ts':1000002,'dur':0,'spf_depth':1}"));
}

Test(chrome_writer, gives_no_x_to_a_child_that_starts_with_an_open_span)
{
    const char *out = round_trip("# tracer: nop\n"
                                 " t-1 (1) [000] .... 1.000001: tracing_mark_write: B|1|open\n"
                                 " t-1 (1) [000] .... 1.000001: tracing_mark_write: B|1|child\n"
                                 " t-1 (1) [000] .... 1.000002: tracing_mark_write: E|1\n");
    expect_lacks(out, json("'ph':'X'"));
    expect_contains(out, json("'ph':'E','ts':1000002}"));
}

Test(chrome_writer, gives_each_outermost_async_span_its_own_id)
{
    const char *out =
        round_trip("# tracer: nop\n"
                   " t-1 (1) [000] .... 1.000001: tracing_mark_write: G|1|net|get|5\n"
                   " t-1 (1) [000] .... 1.000002: tracing_mark_write: G|1|net|dns|5\n"
                   " t-1 (1) [000] .... 1.000003: tracing_mark_write: H|1|net|5\n"
                   " t-1 (1) [000] .... 1.000003: tracing_mark_write: H|1|net|5\n"
                   " t-1 (1) [000] .... 1.000003: tracing_mark_write: G|1|net|put|5\n");
    expect_contains(out, json("'ph':'e','name':'dns','ts':1000003,'id2':{'local':1}"));
    expect_contains(out, json("'ph':'b','name':'put','ts':1000003,'id2':{'local':3}"));
}

Test(chrome_writer, moves_crossing_spans_off_the_thread)
{
    conversion out = convert_text(json("[{'ph':'X','pid':1,'tid':2,'ts':1,'dur':4,'name':'a'},"
                                       "{'ph':'X','pid':1,'tid':2,'ts':3,'dur':4,'name':'b'}]"),
                                  "out.json", "");
    expect_contains(out.text, json("'ph':'b','name':'b'"));
    expect_text(dump_spans(load_file(out.path)),
                "1000 4000 4000 d0 1/2 a\n3000 4000 4000 d0 1/2 <> b\n");
}

Test(chrome_writer, keeps_the_scope_of_instants)
{
    const char *out = round_trip("[{'ph':'i','pid':1,'s':'p','ts':3,'name':'c'},"
                                 "{'ph':'i','s':'g','ts':4,'name':'d'}]");
    expect_contains(out, json("'s':'p','ph':'i','name':'c'"));
    expect_contains(out, json("'s':'g','ph':'i','name':'d'"));
}

Test(chrome_writer, sends_kernel_data_as_text)
{
    const char *out = round_trip(
        "# tracer: nop\n"
        " a'\\b-5 (5) [001] .... 1.000001: sched_waking: comm=t pid=6 prio=1 target_cpu=001\n"
        " a'\\b-5 (5) [001] .... 1.000002: sched_switch: prev_comm=a'\\b prev_pid=5 prev_prio=1 "
        "prev_state=S ==> next_comm=t next_pid=6 next_prio=1\n"
        " t-6 (5) [001] .... 1.000003: cpu_idle: state=4294967295 cpu_id=1\n"
        " t-6 (5) [001] .... 1.000004: clock_set_rate: bus state=5000000000 cpu_id=1\n"
        " t-6 (5) [001] .... 1.000005: irq: name='x'\n"
        " t-6 (5) [001] .... 1.000006: tracing_mark_write: C|5|word|3\n");
    expect_contains(out, "1.000003: cpu_idle: state=4294967295 cpu_id=1\\n");
    expect_contains(out, "prev_comm=a\\\"\\\\b prev_pid=5");
    expect_contains(out, json("'name':'bus','args':{'Frequency':5000000000}"));
    expect_contains(out, json("'name':'word','args':{'':3}"));
}

Test(chrome_writer, shifts_only_times_that_viewers_would_spoil)
{
    expect_contains(round_trip("[{'ph':'X','pid':1,'ts':1700000000000001,'dur':1,'name':'a'}]"),
                    json("'ts':1700000000000001,"));
    const char *out =
        round_trip("[{'ph':'X','pid':1,'ts':1700000000000001.001,'dur':1,'name':'a'}]");
    expect_contains(out, json("{'spf_time_shift_ns':'1700000000000000000',"));
    expect_contains(out, json("'ts':1.001,"));
    expect_contains(round_trip("[{'ph':'X','pid':1,'ts':-1,'dur':1,'name':'a'}]"),
                    json("'ts':999999,"));
}

Test(chrome_writer, gives_back_ids_that_viewers_cannot_hold)
{
    const char *out =
        round_trip("[{'ph':'X','pid':0,'tid':7,'ts':1,'dur':1,'name':'a'},"
                   "{'ph':'X','pid':1,'tid':140737353971520,'ts':2,'dur':1,'name':'b'},"
                   "{'ph':'X','pid':-1,'tid':-1,'ts':3,'dur':1,'name':'c'}]");
    expect_contains(out, json("'id':140737353971520"));
    expect_lacks(out, json("'pid':0"));
    expect_lacks(out, json("'pid':-1"));
}

Test(chrome_writer, binds_arrows_that_flow_events_cannot)
{
    const char *out =
        round_trip("[{'ph':'X','pid':1,'tid':1,'ts':0,'dur':20,'name':'early'},"
                   "{'ph':'X','pid':1,'tid':2,'ts':5,'dur':9,'name':'parent'},"
                   "{'ph':'X','pid':1,'tid':2,'ts':5,'dur':1,'name':'child'},"
                   "{'ph':'s','pid':1,'tid':2,'ts':8,'id':1,'name':'back','cat':'c'},"
                   "{'ph':'f','pid':1,'tid':1,'ts':9,'id':1,'name':'back','cat':'c','bp':'e'}]");
    expect_contains(out,
                    json("'name':'early','ts':0,'dur':20,'spf_in':[[1,'back','c',{'@id':1}]]}"));
    expect_contains(out, json("'name':'parent','ts':5,'dur':9,'spf_out':[1]}"));
    expect_contains(out, json("'ph':'f','bp':'e','ts':5,"));
}

Test(chrome_writer, keeps_counter_values_that_json_has_no_number_for)
{
    expect_contains(round_trip("[{'ph':'C','pid':1,'ts':1,'name':'a','args':{'b':'Infinity'}},"
                               "{'ph':'C','pid':1,'ts':2,'name':'a','args':{'b':0.1}}]"),
                    json("{'b':'Infinity'}"));
}

Test(chrome_writer, writes_a_log_line_as_an_instant_that_is_no_span)
{
    const char *out =
        round_trip("[{'ph':'i','pid':1,'tid':2,'ts':1,'spf_log':'Tag','args':{'message':'hi'}}]");
    expect_contains(out, json("'ph':'i','cat':'android.log','name':'log: Tag'"));
    expect_text(dump_spans(load_text(out)), "");
    expect_contains(convert_text(out, "out.txt", "").text, ": android_log: tag=Tag message=hi\n");
}

Test(chrome_writer, ids_flow_args_and_a_counters_category_survive_twice)
{
    const char *once = round_trip(
        "[{'ph':'b','cat':'c','name':'get','ts':1,'pid':1,'id':'0x7f','scope':'net'},"
        "{'ph':'e','cat':'c','name':'get','ts':2,'pid':1,'id':'0x7f','scope':'net'},"
        "{'ph':'C','cat':'memory','name':'heap','ts':1,'pid':1,'args':{'used':5}},"
        "{'ph':'X','name':'a','ts':1,'dur':2,'pid':1,'tid':1},"
        "{'ph':'X','name':'b','ts':5,'dur':2,'pid':1,'tid':2},"
        "{'ph':'X','name':'same start','ts':1,'dur':2,'pid':1,'tid':3},"
        "{'ph':'s','name':'f','ts':1,'pid':1,'tid':1,'id':77,'args':{'sent':1}},"
        "{'ph':'f','name':'f','ts':6,'pid':1,'tid':2,'id':77,'bp':'e','args':{'got':[2]}},"
        "{'ph':'s','name':'g','ts':1,'pid':1,'tid':1,'id':88,'args':{'k':'v'}},"
        "{'ph':'f','name':'g','ts':2,'pid':1,'tid':3,'id':88,'bp':'e'}]");
    const char *outputs[] = {once, convert_text(once, "again.json", "").text};
    for (size_t i = 0; i < SPF_COUNT(outputs); i++) {
        expect_contains(outputs[i], json("'args':{'@id':'0x7f','@scope':'net'}"));
        expect_contains(outputs[i], json("'cat':'memory','ph':'C'"));
        expect_contains(outputs[i], json("'args':{'@id':77,'sent':1,'got':[2]}"));
        expect_contains(outputs[i], json("'g','',{'@id':88,'k':'v'}]"));
    }
}
