#include "command/captures.h"

#define FIRST "frame_present,timestamp:100,frame_time:10,started:0\n"
#define LAST "frame_present,timestamp:130,frame_time:10,started:1\n"

static const char *spans_of(const char *log)
{
    return dump_spans(load_text(log));
}

static const char *columns_of(const char *path, const char *options, const char *fields)
{
    return output_of(
        format("spanfold convert %s --strict -o t.csv %s && sed 1d t.csv | cut -d, -f%s", path,
               options, fields));
}

Test(vulkan_log, puts_each_event_before_its_timestamp)
{
    const char *path = fixture_path("vulkan/events.log");
    expect_text(
        columns_of(path, "", "1-4,9,11"),
        "1700000000000000000,0,0,0,Layer events,compile_time_layer_init\n"
        "1700000000000000100,0,0,0,Layer events,frame_time_layer_init\n"
        "1700000000001000000,1000000,1000000,0,Shader modules,create_shader_module_ns\n"
        "1700000000002000000,23000000,23000000,0,Shader modules unused,"
        "shader_module_first_use_slack_ns\n"
        "1700000000010000000,10000000,10000000,0,Frames,frame_present\n"
        "1700000000020000000,50000000,50000000,0,Frames,frame_present\n"
        "1700000000025000000,40000000,40000000,0,Pipeline creation,create_graphics_pipelines\n"
        "1700000000030000000,10000000,10000000,0,Pipeline creation,create_compute_pipelines\n"
        "1700000000070000000,16000000,16000000,0,Frames,frame_present\n"
        "1700000000080000000,20000000,20000000,0,Pipeline creation,create_graphics_pipelines\n"
        "1700000000086000000,30000000,30000000,0,Frames,frame_present\n"
        "1700000000116000000,14000000,14000000,0,Frames,frame_present\n"
        "1700000000119997000,3000,3000,0,Pipeline execution,pipeline_execution\n"
        "1700000000132000000,0,0,0,Layer events,frame_time_layer_exit\n");
    const spf_trace *trace = load_file(path);
    expect_text(dump_counters(trace), "1700000000069000000 Vulkan memory current=4096\n"
                                      "1700000000069000000 Vulkan memory peak=8192\n"
                                      "1700000000131000000 Vulkan memory current=0\n"
                                      "1700000000131000000 Vulkan memory peak=8192\n");
    const char *spans = dump_spans(trace);
    expect_contains(spans, "{pipeline=[\"0xa1\",\"0xb2\"], fragment_shader_invocations=640, "
                           "compute_shader_invocations=0}");
    expect_contains(spans, "{shader_hash=0xa1}");
    expect_contains(spans, "{finish_cause=terminated, frame=6}");
}

Test(vulkan_log, reads_the_three_dialects_alike)
{
    const char *keyed = spans_of(
        FIRST "create_graphics_pipelines,timestamp:120,hashes:\"[0x1f,0x2e]\",duration:5\n");
    expect_contains(keyed, "115 5 5 d0");
    expect_text(spans_of("frame_present,timestamp:100,frame_time:10,started:0,trace_attr:\r\n\r\n"
                         "create_graphics_pipelines,timestamp:120,hashes:\"[0x1f,0x2e]\","
                         "duration:5,trace_attr:\r\n"),
                keyed);
    expect_text(
        spans_of("frame_present,100,10,0\ncreate_graphics_pipeline,120,\"[0x1f,0x2e]\",5\n"),
        keyed);
}

Test(vulkan_log, keeps_what_it_does_not_know)
{
    const char *spans = spans_of("frame_present,timestamp:100,started:1,queue:3,frame_time:10\n"
                                 "new_event,120,bare,path: /a b,list:\"[1,2]\"\n");
    expect_contains(spans, "90 10 10 d0");
    expect_contains(spans, "frame_present {queue=3, started=1}");
    expect_contains(spans, "new_event {arg1=bare, path=/a b, list=[1,2]}");
}

Test(vulkan_log, loses_only_a_last_line_that_is_cut)
{
    static const char *const lines[] = {
        "frame_present,timestamp:1700000000000000120,frame_time:16,started:1",
        "frame_present,1700000000000000120,16,1",
        "create_compute_pipelines,timestamp:1700000000000000120,hashes:\"[0x1f]\",duration:3",
    };
    const char *first = "frame_present,1700000000000000100,10,0\n";
    const char *clean = spans_of(first);
    for (size_t i = 0; i < SPF_COUNT(lines); i++) {
        for (int length = 1; length < (int)strlen(lines[i]); length++) {
            const spf_trace *trace = load_text(format("%s%.*s", first, length, lines[i]));
            expect_text(dump_spans(trace), clean);
            cr_expect_eq(diagnostic_count(trace, "vulkan_line_cut"), 1, "%.*s", length, lines[i]);
        }
        cr_expect_eq(load_text(format("%s%s", first, lines[i]))->spans.count, 2);
    }
}

Test(vulkan_log, keeps_an_unended_last_line_unless_it_is_plainly_cut)
{
    static const char *const whole[] = {
        FIRST "create_compute_pipelines,timestamp:500,hashes:\"[0x1f]\",duration:123",
        "frame_present,100,10\nframe_present,120,20",
    };
    for (size_t i = 0; i < SPF_COUNT(whole); i++) {
        const spf_trace *trace = load_text(whole[i]);
        expect_text(dump_spans(trace), spans_of(format("%s\n", whole[i])));
        cr_expect_eq(diagnostic_count(trace, "vulkan_line_unended"), 1);
    }
    static const char *const cut[] = {
        FIRST "memory_usage_present,timestamp:500,current:777,peak:77",
        "frame_present,timestamp:100,frame_time:10,started:0,trace_attr:\n"
        "create_compute_pipelines,timestamp:500,hashes:\"[0x1f]\",duration:12",
    };
    for (size_t i = 0; i < SPF_COUNT(cut); i++)
        cr_expect_eq(diagnostic_count(load_text(cut[i]), "vulkan_line_cut"), 1);
}

Test(vulkan_log, loses_only_lines_that_are_interleaved)
{
    const char *broken = "frame_present,timestamp:115,frame_time:15,started:1";
    const char *clean = spans_of(FIRST LAST);
    for (int at = 1; at < (int)strlen(broken); at++) {
        const spf_trace *trace = load_text(
            format(FIRST "%.*smemory_usage_present,timestamp:114,current:1,peak:2\n%s\n" LAST, at,
                   broken, broken + at));
        expect_text(dump_spans(trace), clean);
        cr_expect_eq(diagnostic_count(trace, "vulkan_line_damaged"), 2, "at %d", at);
        expect_contains(diagnostic_place(trace, "vulkan_line_damaged"), ":2");
    }
}

Test(vulkan_log, refuses_a_timestamp_that_lost_digits)
{
    const spf_trace *trace = load_text("frame_time_layer_init,1700000000000000000\n"
                                       "runtime_layer_init,17000\n");
    cr_expect_eq(trace->start, 1700000000000000000);
    cr_expect_eq(diagnostic_count(trace, "vulkan_line_damaged"), 1);
}

Test(vulkan_log, is_the_same_at_any_thread_count)
{
    expect_text(
        output_of("seq 40000 | sed 's/.*/create_compute_pipeline,1&000,\"[0x&]\",2500/' > a "
                  "&& spanfold convert a --args -o 1.csv --threads 1 "
                  "&& spanfold convert a --args -o 4.csv --threads 4 "
                  "&& cmp 1.csv 4.csv && sed 1d 1.csv | cut -d, -f2-4 | uniq -c | xargs"),
        "40000 2500,2500,0\n");
}

Test(vulkan_log, reads_the_trace_event_log_in_milliseconds)
{
    write_scratch(
        "t.log",
        SPF_TEXT(
            "[\n{ \"name\" : \"runtime_layer_init\", \"ph\" : \"i\", \"pid\" : 7, \"tid\" : 7, "
            "\"ts\" : 1700000000000.000001, \"s\" : \"g\" },\n[\n"
            "{ \"name\" : \"frame_present\", \"ph\" : \"X\", \"pid\" : 7, \"tid\" : 7, "
            "\"ts\" : 1700000000001.5, \"dur\" : 16.000002 },\n"));
    const char *times = "1700000000000000001,0\n1700000000001500000,16000002\n";
    expect_text(columns_of("t.log", "", "1,2"), times);
    output_of("spanfold convert t.log -o t.json && sed 1,3d t.log > tail.log");
    expect_text(columns_of("t.json", "", "1,2"), times);
    expect_text(columns_of("tail.log", "", "2"), "16000002\n");
}

Test(vulkan_log, counts_memory_in_the_trace_log)
{
    write_events("t.log", "{'name':'memory_usage_layer_init','ph':'i','pid':7,'tid':7,'ts':1},"
                          "{'name':'memory_usage_present','ph':'i','pid':7,'tid':7,'ts':2,"
                          "'args':{'scope':'t','current':5,'peak':9}}");
    expect_text(
        output_of("spanfold convert t.log --table counters --to csv | cut -d, -f1-3"),
        "ts_ns,name,value\n2000000,Vulkan memory current,5\n2000000,Vulkan memory peak,9\n");
}

Test(vulkan_log, leaves_a_converted_array_in_microseconds)
{
    write_events("t.json", SPAN("runtime_layer_init", 1700000000000000, 2));
    expect_text(columns_of("t.json", "", "1,2"), "1700000000000000000,2000\n");
}

Test(vulkan_log, reads_the_layers_own_samples)
{
    const char *log = shared_path("corpus/vulkan/events.log");
    cr_expect_eq(load_file(log)->spans.count, 13);
    expect_text(columns_of(log, "--name pipeline", "1,2"), "1601314732199911712,30885952\n");
    const char *trace_log = shared_path("corpus/vulkan/trace-event.log");
    cr_expect_eq(load_file(trace_log)->spans.count, 22);
    expect_text(columns_of(trace_log, "--name frame_present", "1,2"),
                "1669687325440713000,9904828\n1669687325450612800,1556220\n"
                "1669687325452168700,1447929\n");
}

Test(vulkan_log, has_a_rule_pack)
{
    expect_text(
        output_of(format("spanfold phases %s --rules vulkan -o p.csv && cut -d, -f2-5 p.csv",
                         fixture_path("vulkan/events.log"))),
        "layer,phase,count,total_ns\nGame,Frames,5,120000000\n"
        "Driver,Shader modules,1,1000000\nDriver,Pipeline creation,3,70000000\n"
        "GPU,Pipeline execution,1,3000\n");
}
