#include "readers/chrome/json.h"

#define ON_1_2 "'pid':1,'tid':2,"

Test(chrome_phases, thread_spans_nest)
{
    spf_trace *trace = load_json("[{'ph':'X'," ON_1_2 "'ts':2,'dur':1,'name':'child','cat':'a,b'},"
                                 "{'ph':'B'," ON_1_2 "'ts':1,'name':'parent'},"
                                 "{'ph':'R'," ON_1_2 "'ts':4},"
                                 "{'ph':'E'," ON_1_2 "'ts':5},"
                                 "{'ph':'X'," ON_1_2 "'ts':6,'name':'unfinished'},"
                                 "{'ph':'X'," ON_1_2 "'ts':7,'dur':-1,'name':'too'}]");
    expect_text(dump_spans(trace), "1000 4000 3000 d0 1/2 parent\n"
                                   "2000 1000 1000 d1 1/2 a,b:child\n"
                                   "4000 0 0 d1 1/2 [No name]\n"
                                   "6000 - - d0 1/2 unfinished\n"
                                   "7000 - - d1 1/2 too\n");
}

Test(chrome_phases, complete_events_do_not_disturb_begins_and_ends)
{
    spf_trace *trace =
        load_json("[{'ph':'B','ts':1,'name':'outlives'},{'ph':'X','ts':1,'dur':1,'name':'x'},"
                  "{'ph':'B','ts':3,'name':'empty'},{'ph':'E','ts':3},{'ph':'E','ts':9}]");
    expect_text(dump_spans(trace), "1000 8000 7000 d0 0/0 outlives\n"
                                   "1000 1000 1000 d1 0/0 x\n"
                                   "3000 0 0 d1 0/0 empty\n");
}

Test(chrome_phases, instants_go_by_their_scope)
{
    spf_trace *trace = load_json("[{'ph':'i'," ON_1_2 "'ts':1,'name':'t','s':'t'},"
                                 "{'ph':'I'," ON_1_2 "'ts':2,'name':'p','s':'p'},"
                                 "{'ph':'i'," ON_1_2 "'ts':3,'name':'g','s':'g'}]");
    expect_text(dump_spans(trace), "1000 0 0 d0 1/2 t\n"
                                   "2000 0 0 d0 1/- <Instants> p\n"
                                   "3000 0 0 d0 -/- <Instants> g\n");
}

Test(chrome_phases, other_keys_become_marked_args)
{
    spf_trace *trace = load_json(
        "[{'ph':'X','ts':1,'dur':1,'tts':7,'args':{'a':1},'cname':'good','stack':['0x1']},"
        "{'ph':'B','ts':3,'tts':10,'args':null},{'ph':'E','ts':4,'tts':11,'args':{'b':2}},"
        "{'ph':'i','ts':5,'args':'__stripped__'}]");
    expect_text(args_of_span(trace, 0), "{'a':1,'@tts':7,'@cname':'good','@stack':['0x1']}");
    expect_text(args_of_span(trace, 1), "{'@tts':10,'b':2,'@end_tts':11}");
    expect_text(args_of_span(trace, 2), "{'@args':'__stripped__'}");
}

Test(chrome_phases, async_spans_pair_by_category_scope_and_id)
{
    spf_trace *trace =
        load_json("[{'ph':'b','pid':1,'ts':1,'cat':'c','name':'a','id':16},"
                  "{'ph':'b','pid':1,'ts':2,'cat':'c','name':'b','id':'16'},"
                  "{'ph':'b','pid':1,'ts':3,'cat':'c','name':'s','id':16,'scope':'x'},"
                  "{'ph':'n','pid':1,'ts':4,'cat':'c','name':'mark','id':16},"
                  "{'ph':'e','pid':9,'ts':5,'cat':'c','id2':{'global':16}},"
                  "{'ph':'e','pid':1,'ts':6,'cat':'other','id':'16'},"
                  "{'ph':'e','pid':1,'ts':7,'cat':'c','id':'16'}]");
    expect_text(dump_spans(trace), "1000 4000 4000 d0 1/- <a> c:a {@id=16}\n"
                                   "2000 5000 5000 d0 1/- <b> c:b {@id=16}\n"
                                   "3000 - - d0 1/- <s> c:s {@id=16, @scope=x}\n"
                                   "4000 0 0 d1 1/- <a> c:mark {@id=16}\n");
}

Test(chrome_phases, local_ids_belong_to_their_process)
{
    spf_trace *trace = load_json("[{'ph':'b','pid':1,'ts':1,'name':'a','id2':{'local':'0x1'}},"
                                 "{'ph':'b','pid':2,'ts':2,'name':'a','id2':{'local':'0x1'}},"
                                 "{'ph':'e','pid':1,'ts':3,'name':'a','id2':{'local':'0x1'}},"
                                 "{'ph':'e','pid':2,'ts':9,'name':'a','id2':{'local':'0x1'}}]");
    expect_text(dump_spans(trace), "1000 2000 2000 d0 1/- <a> a {@id2={\"local\":\"0x1\"}}\n2000 "
                                   "7000 7000 d0 2/- <a> a {@id2={\"local\":\"0x1\"}}\n");
}

Test(chrome_phases, old_async_spans_pair_by_name_too)
{
    spf_trace *trace = load_json("[{'ph':'S','pid':1,'ts':1,'name':'a','id':1},"
                                 "{'ph':'S','pid':1,'ts':2,'name':'b','id':1},"
                                 "{'ph':'T','pid':1,'ts':3,'name':'a','id':1,'args':{'step':'go'}},"
                                 "{'ph':'F','pid':1,'ts':4,'name':'a','id':1},"
                                 "{'ph':'p','pid':1,'ts':5,'name':'b','id':1},"
                                 "{'ph':'F','pid':1,'ts':6,'name':'b','id':1}]");
    expect_text(dump_spans(trace), "1000 3000 3000 d0 1/- <a> a {@id=1}\n"
                                   "2000 4000 4000 d0 1/- <b> b {@id=1}\n"
                                   "3000 0 0 d1 1/- <a> a:go {step=go, @id=1}\n"
                                   "5000 0 0 d1 1/- <b> b:step {@id=1}\n");
}

Test(chrome_phases, counters_are_named_as_perfetto_names_them)
{
    spf_trace *trace = load_json(
        "[{'ph':'C','pid':1,'ts':1,'name':'m','args':{'a':9007199254740993,'b':'0.5','c':'x'}},"
        "{'ph':'C','pid':1,'ts':2,'name':'m','id':'0x7','args':{'a':'-3'}},"
        "{'ph':'C','pid':1,'ts':3,'name':'m','args':{'':'-inf'}}]");
    expect_text(dump_counters(trace), "1000 m a=9007199254740993 pid 1\n"
                                      "1000 m b=0.5 pid 1\n"
                                      "2000 m id: 0x7 a=-3 pid 1\n"
                                      "3000 m=-inf pid 1\n");
    expect_text(dump_json_diagnostics(trace), "json_counter_not_number x1\n");
}

Test(chrome_phases, flow_events_bind_to_enclosing_or_next_spans)
{
    spf_trace *trace = load_json("[{'ph':'X','tid':1,'ts':1,'dur':2,'name':'a'},"
                                 "{'ph':'X','tid':2,'ts':4,'dur':2,'name':'b'},"
                                 "{'ph':'X','tid':3,'ts':8,'dur':1,'name':'c'},"
                                 "{'ph':'X','tid':4,'ts':10,'dur':2,'name':'d'},"
                                 "{'ph':'s','tid':1,'ts':2,'name':'f','id':'0x10'},"
                                 "{'ph':'t','tid':2,'ts':5,'name':'f','id':16},"
                                 "{'ph':'f','tid':3,'ts':7,'name':'f','id':16},"
                                 "{'ph':'f','tid':4,'ts':11,'name':'f','id':16,'bp':'e'},"
                                 "{'ph':'f','tid':4,'ts':11,'name':'other','id':16,'bp':'e'}]");
    expect_text(dump_flows(trace), "a@1000 -> b@4000\nb@4000 -> c@8000\nb@4000 -> d@10000\n");
}

Test(chrome_phases, bind_ids_join_the_spans_that_carry_them)
{
    spf_trace *trace = load_json(
        "[{'ph':'X','ts':1,'dur':1,'name':'a','bind_id':'0xa','flow_out':true},"
        "{'ph':'B','ts':3,'name':'b','bind_id':10,'flow_in':true,'flow_out':true},"
        "{'ph':'n','ts':5,'name':'c','id':1,'bind_id':'a','flow_in':true,'flow_out':false}]");
    expect_text(dump_flows(trace), "a@1000 -> b@3000\nb@3000 -> c@5000\n");
    expect_text(args_of_span(trace, 0), "{'@bind_id':'0xa'}");
}

Test(chrome_phases, metadata_describes_tasks_and_stays_out_of_the_time_range)
{
    spf_trace *trace = load_json("[" MARK(
        "a", 50) ",{'ph':'M'," ON_1_2 "'ts':0,'name':'thread_name','args':{'name':'io'}},"
                 "{'ph':'M','pid':1,'name':'process_name','args':{'name':'app'}},"
                 "{'ph':'M','pid':1,'name':'process_labels','args':{'labels':'GPU 0'}},"
                 "{'ph':'M','pid':1,'name':'process_sort_index','args':{'sort_index':-5}},"
                 "{'ph':'M'," ON_1_2 "'name':'thread_sort_index','args':{'sort_index':1e30}},"
                 "{'ph': 'M', 'ts': 0, 'name': 'num_cpus', 'args': {'number': 4}}]");
    expect_text(dump_threads(trace), "1/2 app/io\n");
    expect_text(spf_trace_text(trace, trace->processes.items[1].labels).data, "GPU 0");
    cr_expect_eq(trace->processes.items[1].order, -5);
    cr_expect_eq(trace->threads.items[1].order, INT32_MAX);
    cr_expect_eq(trace->start, 50000);
    expect_text(dump_attachments(trace),
                "keys {'traceEvents':{'ph':'M','ts':0,'name':'num_cpus','args':{'number':4}}}\n");
}

Test(chrome_phases, ids_may_be_wide_strings_or_absent)
{
    spf_trace *trace = load_json("[{'ph':'i','ts':1,'pid':7},"
                                 "{'ph':'i','ts':2,'pid':7,'tid':0},"
                                 "{'ph':'i','ts':3,'pid':'7','tid':'-1'},"
                                 "{'ph':'i','ts':4,'pid':7.0,'tid':139642271698944}]");
    expect_text(dump_threads(trace), "7/7 -/-\n7/0 -/-\n7/-1 -/-\n7/139642271698944 -/-\n");
}

Test(chrome_phases, a_string_id_is_a_name_with_the_same_number_in_any_file)
{
    const char *event = "{'ph':'i','ts':1,'pid':'GPU','tid':'stream 7'}";
    const char *alone = dump_threads(load_json(event));
    expect_contains(alone, " GPU/stream 7\n");
    expect_contains(
        dump_threads(load_json(format("{'ph':'i','ts':1,'pid':'x','tid':'y'}%s", event))), alone);
}

Test(chrome_phases, phases_with_no_meaning_stay_as_raw_events)
{
    spf_trace *trace =
        load_json("[{'ph':'O'," ON_1_2 "'ts':1,'name':'tree','id':'0x1','args':{'s': [1]}},"
                  "{'ph':'T'," ON_1_2 "'ts':2,'name':'Running','dur':3}]");
    expect_text(dump_events(trace), "1000 cpu - 2 tree {ph=O, id=0x1, args={\"s\":[1]}}\n"
                                    "2000 cpu - 2 Running {ph=T, dur=3}\n");
}

Test(chrome_phases, clocks_are_noted)
{
    spf_trace *trace =
        load_json("{'traceEvents':[{'ph':'c','ts':9,'args':{'sync_id':'m','issue_ts':5}}],"
                  "'baseTimeNanoseconds':1735689600000000001}");
    const spf_source *source = trace->sources.items[0];
    spf_name mark = spf_intern(&trace->names, SPF_TEXT("m"));
    cr_assert(spf_source_clock(source, SPF_CLOCK_SYNC_MARK, mark));
    cr_expect_eq(spf_source_clock(source, SPF_CLOCK_SYNC_MARK, mark)->ts, 7000);
    cr_assert(spf_source_clock(source, SPF_CLOCK_REALTIME, 0));
    cr_expect_eq(spf_source_clock(source, SPF_CLOCK_REALTIME, 0)->value, 1735689600000000001);
}

Test(chrome_phases, unusable_events_cost_only_themselves)
{
    spf_trace *trace = load_json(
        "[{'ph':'X','dur':1},{'ph':'B','ts':'soon'},{'ph':'i','ts':9e18},"
        "{'ph':'X','ts':1,'dur':-2},{'ph':'X','ts':1,'dur':NaN},"
        "{'ph':'b','ts':1},{'ph':'s','ts':1},{'ts':1},{'ph':7,'ts':1},{}," MARK("a", 1) "]");
    expect_text(dump_spans(trace), MARKED("a", 1));
    cr_expect_eq(diagnostic_count(trace, "json_event_unusable"), 9);
}

Test(chrome_phases, our_own_keys_restore_what_the_format_cannot_say)
{
    spf_trace *trace = load_json(
        "{'spf_time_shift_ns':'1000000','traceEvents':["
        "{'ph':'M','name':'spf_track','pid':1,'args':{'id':1,'owner':'process','name':'queue'}},"
        "{'ph':'M','name':'spf_track','pid':1,'args':{'id':2,'owner':'global','name':'load',"
        "'counter':true,'cpu':3}},"
        "{'ph':'b','pid':5,'ts':1,'name':'a','cat':'x','id2':{'local':'0x1'},'spf_track':1,'spf_"
        "out':[7]},"
        "{'ph':'e','pid':5,'ts':2,'id2':{'local':'0x1'},'spf_track':1},"
        "{'ph':'X','pid':5,'tid':6,'spf_pid':null,'spf_tid':0,'ts':3,'dur':1,'name':'b','spf_in':[["
        "7,'n','']]},"
        "{'ph':'s','ts':3,'id':1,'spf_skip':true},"
        "{'ph':'C','ts':4,'name':'shown','args':{'v':2},'spf_track':2},"
        "{'ph':'i','pid':1,'tid':2,'ts':5,'spf_log':'Tag','args':{'message':'hi'}}]}");
    expect_text(dump_spans(trace),
                "1001000 1000 1000 d0 1/- <queue> x:a\n1003000 1000 1000 d0 -/0 b\n");
    expect_text(dump_flows(trace), "a@1001000 -> b@1003000\n");
    expect_text(dump_counters(trace), "1004000 load=2 cpu 3\n");
    expect_text(dump_events(trace), "1005000 cpu - 2 Tag {message=hi}\n");
    expect_text(dump_attachments(trace), "");
}

Test(chrome_phases, range_and_diagnostics_do_not_depend_on_what_is_needed)
{
    const char *path = write_scratch(
        "t.json",
        spf_text_of(
            json("[{'ph':'C','ts':1,'args':{'a':'x'}},{'ph':'X','ts':2,'dur':7,'args':{'a':[NaN]}},"
                 "{'ph':'s','ts':3,'id':1,'args':{'a':1}},{'ph':'b','ts':4},{'ph':'N','ts':5,}]")));
    const char *all = dump_json_diagnostics(load_file(path));
    for (unsigned needs = 1; needs < SPF_NEED_ALL; needs *= 2) {
        spf_trace *trace = load_files(&path, 1, &(spf_load_options){.needs = needs});
        expect_text(dump_json_diagnostics(trace), all);
        cr_expect_eq(trace->start, 1000);
        cr_expect_eq(trace->end, 9000);
    }
}

Test(chrome_phases, named_ends_find_their_spans_after_stray_ones_on_a_deep_stack)
{
    const char *begins = "{'ph':'B','ts':1,'name':'outer'},";
    for (int i = 0; i < 50; i++)
        begins = format("%s{'ph':'B','ts':2,'name':'deep'},", begins);
    spf_trace *trace =
        load_json(format("[%s{'ph':'E','ts':3,'name':'late'},{'ph':'B','ts':4,'name':'late'},"
                         "{'ph':'E','ts':5,'name':'late'},{'ph':'E','ts':6,'name':'late'},"
                         "{'ph':'E','ts':7,'name':'outer'},{'ph':'E','ts':8,'name':'outer'}]",
                         begins));
    cr_expect_eq(diagnostic_count(trace, "end_without_begin"), 3);
    cr_expect_eq(diagnostic_count(trace, "span_left_open"), 50);
}
