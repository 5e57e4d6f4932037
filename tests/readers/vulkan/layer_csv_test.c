#include "support/support.h"

#define FRAMES "Frame Time (ns),Benchmark State\n182171,0\n16369322,1\n"

static void expect_same(const char *saved, const char *clean)
{
    const spf_trace *trace = load_text(saved);
    expect_text(dump_spans(trace), dump_spans(load_text(clean)));
    cr_expect_eq(diagnostic_count(trace, "vulkan_line_damaged"), 0, "%s", saved);
}

Test(vulkan_csv, lays_frames_end_to_end)
{
    expect_text(dump_spans(load_text(FRAMES)),
                "0 182171 182171 d0 -/- <Frames> frame_time:frame_present {started=0}\n"
                "182171 16369322 16369322 d0 -/- <Frames> frame_time:frame_present {started=1}\n");
    expect_text(dump_spans(load_text("Frame Time (ns)\n5\n")),
                "0 5 5 d0 -/- <Frames> frame_time:frame_present\n");
}

Test(vulkan_csv, reads_what_spreadsheets_save)
{
    static const char *const saved[] = {
        "\xEF\xBB\xBF\"FRAME TIME (NS)\";\"benchmark state\"\r\n\"182171\";\"0\"\r\n16369322;1",
        "sep=;\nMy run;\n;\nFrame Time (ns);Benchmark State;\n182.171;0;\n;;\n16.369.322,00;1,0;\n",
        "Frame Time (ns),Benchmark State\n\"182,171\",0\n1.6369322E+07,1\n",
        "Benchmark State\tNote\tFrame Time (ns)\n0\t\t182 171\n1\tslow\t16369322.0\n",
        "Note,Frame Time (ns),Benchmark State\n\"two\n\nlines\",182171,0\n,16369322,1\n",
        "Frame Time (ns),Benchmark State\r182171,0\rFrame Time (ns),Benchmark State\r16369322,1\r",
    };
    for (size_t i = 0; i < SPF_COUNT(saved); i++)
        expect_same(saved[i], FRAMES);
    expect_same("pipeline;compile time (ns)\n[0x1f,0x2e];926\n",
                "Pipeline,Compile Time (ns)\n\"[0x1f,0x2e]\",926\n");
}

Test(vulkan_csv, loses_only_damaged_rows)
{
    const spf_trace *trace = load_text(FRAMES "1716000000,1,1\nwords\n-5,1\n1600");
    expect_text(dump_spans(trace), dump_spans(load_text(FRAMES)));
    cr_expect_eq(diagnostic_count(trace, "vulkan_line_damaged"), 3);
    expect_contains(diagnostic_place(trace, "vulkan_line_damaged"), ":4");
    cr_expect_eq(diagnostic_count(trace, "vulkan_line_cut"), 1);
    cr_expect_eq(load_text("Frame Time (ns)\n16000000\n160")->spans.count, 1);
    cr_expect_eq(load_text("Frame Time (ns)\n16000000\n17000000")->spans.count, 2);
    cr_expect_eq(load_text("Frame Time (ns)\n16000000\n9000000")->spans.count, 2);
    trace = load_text("Pipeline,Compile Time (ns)\n[0x1],30885952\n[0x2],926");
    expect_contains(dump_spans(trace), "\n30885952 926 ");
    cr_expect_eq(diagnostic_count(trace, "vulkan_line_unended"), 1);
}

Test(vulkan_csv, reads_pipelines_and_memory)
{
    const spf_trace *runs = load_text("Pipeline,Run Time (ns)\n\"[0x1]\",30\n\"[0x2]\",40\n");
    expect_contains(dump_spans(runs), "\n30 40 40 d0 -/- <Pipeline execution> "
                                      "runtime_layer:pipeline_execution {pipeline=[\"0x2\"]}\n");
    cr_expect_eq(diagnostic_count(runs, "vulkan_times_not_recorded"), 1);
    expect_text(dump_counters(load_text("Current (bytes), peak (bytes)\n7,9\n0,9\n")),
                "0 Vulkan memory current=7\n0 Vulkan memory peak=9\n"
                "1000000 Vulkan memory current=0\n1000000 Vulkan memory peak=9\n");
}

Test(vulkan_csv, reads_the_layers_own_samples)
{
    static const struct {
        const char *name;
        size_t spans;
        size_t counters;
        int64_t end;
        const char *part;
    } samples[] = {
        {"frame-time", 9, 0, 95776943, "78997279 16779664 "},
        {"frame-time-2020-06", 9, 0, 95776943, "1921287 48867 "},
        {"compile-time", 1, 0, 926318, "[\"0x67d6fd0aaa78a6d8\",\"0x67d390249c2f20ce\"]"},
        {"compile-time-2020-06", 1, 0, 926319, "create_pipelines"},
        {"run-time", 3, 0, 9216, "fragment_shader_invocations=73664"},
        {"memory-usage", 0, 22, 10000000, "10000000 Vulkan memory current=0\n"},
        {"memory-usage-2021-07", 0, 20, 9000000, "9000000 Vulkan memory peak=10710592\n"},
    };
    for (size_t i = 0; i < SPF_COUNT(samples); i++) {
        const spf_trace *trace =
            load_file(shared_path(format("corpus/vulkan/%s.csv", samples[i].name)));
        cr_expect_eq(trace->spans.count, samples[i].spans, "%s", samples[i].name);
        cr_expect_eq(trace->counters.count, samples[i].counters, "%s", samples[i].name);
        cr_expect_eq(trace->end, samples[i].end, "%s", samples[i].name);
        expect_contains(format("%s%s", dump_spans(trace), dump_counters(trace)), samples[i].part);
    }
}
