#include "command/captures.h"

static const char *frames(const char *arguments, const char *fields)
{
    return output_of(
        format("spanfold frames %s -o f.csv && sed 1d f.csv | cut -d, -f%s", arguments, fields));
}

/* Its frames last 10 and 50 ms while loading, and then 16, 30 and 14. */
static const char *of_fixture(const char *options, const char *fields)
{
    return frames(format("%s %s", fixture_path("vulkan/events.log"), options), fields);
}

static void write_frames(const char *name, const char *rows)
{
    write_scratch(name, spf_text_of(format("Frame Time (ns),Benchmark State\n%s", rows)));
}

Test(frames, gives_the_figures_of_a_run)
{
    expect_text(of_fixture("", "3-11,13"),
                "5,120000000,24000000,16000000,42000000,46000000,49200000,40,50000000,20\n");
    expect_text(of_fixture("--target-fps 62.5", "10"), "40\n");
    expect_text(of_fixture("--target-fps 63", "10"), "60\n");
    expect_text(of_fixture("--gameplay_state 1", "3-6"), "3,60000000,20000000,16000000\n");
    expect_text(of_fixture("--gameplay-state 1 --table states", "5-"),
                "0,2,60000000\n1,3,60000000\n");
}

Test(frames, keeps_the_frame_that_crosses_a_limit)
{
    expect_text(of_fixture("--drop_front 0.06", "3,4"), "4,110000000\n");
    expect_text(of_fixture("--drop-front 61ms", "3,4"), "3,60000000\n");
    expect_text(of_fixture("--duration 59ms", "3"), "2\n");
    expect_text(of_fixture("--duration 60ms", "3"), "3\n");
    expect_text(of_fixture("--gameplay_state 1 --drop_front 17ms --duration 1ms", "3,4"),
                "1,30000000\n");
    expect_text(of_fixture("--start 30ms --end 75ms", "3,4"), "2,66000000\n");
}

Test(frames, says_when_it_has_no_frames)
{
    write_frames("a.csv", "5,0\n");
    expect_text(frames("a.csv --gameplay_state 1", "3-10"), "0,0,,,,,,\n");
    expect_contains(run_shell("spanfold frames a.csv --drop_front 1").err, "no_frames_picked");
    write_events("b.json", SPAN("work", 0, 1));
    expect_failure("spanfold frames a.csv b.json", 1, "b.json: no frames");
}

Test(frames, names_the_compilations_in_each_hitch)
{
    expect_text(of_fixture("--table hitches", "5,6,8-"),
                "1,20000000,50000000,0,2,40000000,,0xa1+0xb2 0xc3\n"
                "2,86000000,30000000,1,1,14000000,,0xd4+0xe5\n");
    expect_text(of_fixture("--table compilations --hitches 1", "5-"),
                "1,25000000,40000000,40000000,graphics,0xa1+0xb2\n"
                "1,30000000,10000000,10000000,compute,0xc3\n");
    expect_contains(output_of(format("spanfold frames %s", fixture_path("vulkan/events.log"))),
                    "graphics  0xd4+0xe5\n");
}

/* Frame N lasts from 100 N ms for 100 ms and N us, so the last is the worst. */
Test(frames, ranks_compilations_that_span_many_hitches)
{
    run_shell(
        "awk 'BEGIN { for (i = 0; i < 300; i++) {"
        "printf \"frame_present,%%.0f,%%.0f,1\\n\", 1e15 + (i + 1) * 1e8 + i * 1e3, 1e8 + i * 1e3;"
        "printf \"create_compute_pipelines,%%.0f,[0x%%x],%%.0f\\n\", 1e15 + i * 1e8 + 25e7, i, 2e8"
        "} print \"create_graphics_pipelines,1000040000000000,[0xfff],40000000000\" }' > a.log");
    expect_text(frames("a.log --table hitches --hitches 2", "5,10,11,13"),
                "1,4,100299000,0xfff 0x12a 0x12b 0x129\n2,4,100298000,0xfff 0x129 0x12a 0x128\n");
    expect_text(output_of("spanfold frames a.log --hitches 2 | grep -o '0x.*'"),
                "0xfff\n0x12a\n0x12b\n0xfff\n0x129\n0x12a\n");
}

Test(frames, is_the_same_after_conversion)
{
    const char *hitches = of_fixture("--table hitches", "5-");
    for (const char *const *name = (const char *[]){"t.json", "t.pftrace", NULL}; *name; name++) {
        output_of(format("spanfold convert %s -o %s", fixture_path("vulkan/events.log"), *name));
        expect_text(frames(format("%s --table hitches", *name), "5-"), hitches);
    }
}

Test(frames, counts_frames_over_time)
{
    write_frames("a.csv", "500000000,0\n500000000,0\n500000000,1\n1,1\n2000000000,1\n");
    expect_text(frames("a.csv --table fps", "5,8"),
                "500000000,1\n1000000000,2\n1500000000,2\n1500000001,3\n3500000001,1\n");
    expect_text(frames("a.csv --table seconds", "3,6,7"), "0,1,0\n1,3,1\n2,0,\n3,1,1\n");
}

Test(frames, compares_the_runs_of_each_dataset)
{
    write_frames("a", "10000000,1\n");
    write_frames("b", "30000000,0\n");
    write_frames("c", "20000000,1\n");
    expect_text(frames("c -d old a b c --dataset new a", "1,2,6,19"),
                ",c,20000000,\nold,a,10000000,\nold,b,30000000,\nold,c,20000000,median\n"
                "new,a,10000000,\n");
    const char *spread = frames("-d old a b -d new c --table spread", "1,3-9");
    expect_contains(spread, "old,p50,ms,2,11,20,29,10\n");
    expect_contains(spread, "old,missed,%,2,5,50,95,50\n");
    expect_contains(spread, "new,loading,s,1,0,0,0,0\n");
}

Test(frames, takes_the_options_of_the_layers_script)
{
    write_frames("a", "10000000,1\n");
    const char *csv = output_of("spanfold frames --dataset x a --print_csv");
    expect_contains(csv, "dataset,file,frames,duration_ns,mean_ns,p50_ns,p90_ns,p95_ns,p99_ns,"
                         "missed_percent,");
    expect_text(output_of("spanfold frames --dataset x a --print_csv True"), csv);
    expect_text(output_of("spanfold frames -d x --print_csv a"), csv);
    expect_text(output_of("spanfold frames -d x a --verbose True --print_csv --verbose"), csv);
    expect_contains(output_of("spanfold frames --print_csv False a"), "runs:\n");
    expect_failure("spanfold frames -d a", 2, "the dataset 'a' has no log");
    expect_failure("spanfold frames -d x -d y a", 2, "a name and its logs");
    expect_failure("spanfold frames a --target-fps 0", 2, "frames per second");
    expect_failure("spanfold frames a --duration soon", 2, "seconds");
    expect_failure("spanfold frames a --print_csv --json", 2, "--print-csv writes CSV");
}

Test(frames, reports_damage_in_every_log)
{
    write_frames("bad", "10,1\nx\n");
    write_frames("good", "10,1\n");
    expect_contains(run_shell("spanfold frames bad good").err, "bad:3");
    expect_failure("spanfold frames bad good --strict", 1, "vulkan_line_damaged");
}

#define DO_FRAME(pid, suffix, ts, dur)                                                           \
    "{'ph':'X','pid':" #pid ",'tid':" #pid ",'name':'Choreographer#doFrame" suffix "','ts':" #ts \
    ",'dur':" #dur "}"

Test(frames, keeps_android_apps_apart)
{
    write_events("in.json",
                 DO_FRAME(1, "", 0, 30000) "," DO_FRAME(2, " 71", 0, 2000) "," DO_FRAME(
                     2, " - resynced to 72 in 3ms", 1, 1000) "," DO_FRAME(2, " 73", 2000000, 4000));
    expect_text(frames("in.json", "3,5,10,17,18"),
                "2,3000000,0,2,Choreographer#doFrame\n1,30000000,100,1,Choreographer#doFrame\n");
    expect_contains(frames("in.json --table spread", "3,5,7"), "mean,1,30\n");
    expect_text(frames("in.json --pid 2 --drop_front 1", "3,4"), "1,4000000\n");
}

/* The figures are trace_processor's. Process 1265 draws its 111 frames on 228 layers. */
Test(frames, reads_a_real_frame_timeline)
{
    const char *path = shared_path("corpus/perfetto/android13-frame-timeline.pftrace");
    expect_text(frames(path, "3,11,17"), "801,16367513,458\n738,75374308,9305\n111,3540446,1265\n"
                                         "67,13896118,4586\n34,13047811,13407\n");
    expect_contains(frames(format("%s --table jank", path), "4-6"),
                    "9305,App Deadline Missed,16\n");
    expect_text(frames(format("%s --pid 13407 --table hitches", path), "8,12"),
                "13047811,App Deadline Missed\n");
}
