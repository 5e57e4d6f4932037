#include "readers/tracedat/files.h"

static void expect_all_events(dat_form form)
{
    const spf_trace *trace = load_file(write_dat("trace.dat", form));
    expect_text(dump_spans(trace),
                "6010 60 60 d0 7/7 <System calls> sys_write {args=[3,4], ret=-9}\n"
                "6020 0 0 d0 7/7 hi\n6030 7 7 d0 7/7 <Funcgraph> inner\n"
                "7010 10 10 d0 -/- <SoftIrq Cpu 0> irq:TIMER {vec=1}\n");
    expect_text(dump_events(trace), "6050 cpu 0 7 kernel_stack {frames=inner<-outer}\n"
                                    "6060 cpu 0 7 odd {delta=-2, label=a b c d}\n");
    expect_contains(dump_threads(trace), "/worker\n");
    cr_expect_eq(diagnostic_count(trace, "kernel_events_lost"), 3);
    cr_expect_eq(trace->diagnostics.count, 1);
}

Test(trace_dat, both_versions_and_byte_orders)
{
    for (int i = 0; i < 4; i++)
        expect_all_events((dat_form){.version = 6 + i % 2, .is_big_endian = i / 2});
}

Test(trace_dat, a_buffers_own_clock_may_count_ticks)
{
    const char *path = write_dat("trace.dat", (dat_form){.version = 7, .counts_ticks = true});
    cr_expect_gt(diagnostic_count(load_file(path), "time_in_ticks"), 0);
}

Test(trace_dat, the_option_of_gpuvis_is_no_cpu_count)
{
    expect_all_events((dat_form){.version = 6, .has_gpuvis_option = true});
}

Test(trace_dat, a_pipe_goes_through_a_nameless_file_in_tmpdir)
{
    write_dat("in", (dat_form){.version = 7});
    shell_result result = run_shell("mkdir t; gzip < in | TMPDIR=t spanfold stats - && rmdir t");
    cr_expect_eq(result.status, 0);
    expect_contains(result.out, "sys_write");
    expect_contains(run_shell("cat in | TMPDIR=absent spanfold stats -").err, "absent");
}

static spf_status try_bytes(spf_text bytes, spf_error *error)
{
    const char *path = write_scratch("changed", bytes);
    spf_trace *trace = NULL;
    spf_status status = spf_trace_load(
        &path, 1, &(spf_load_options){.size = sizeof(spf_load_options), .needs = SPF_NEED_ALL},
        &trace, error);
    spf_trace_free(trace);
    return status;
}

Test(trace_dat, a_cut_file_is_refused_by_name)
{
    for (int version = 6; version <= 7; version++) {
        spf_text whole = read_file(write_dat("whole", (dat_form){.version = version}));
        for (size_t length = 10; length < whole.length; length += 1 + length / 40) {
            spf_error error;
            cr_assert_eq(try_bytes((spf_text){whole.data, length}, &error), SPF_ERR_FORMAT);
            expect_contains(error.message, "changed: the trace.dat is cut short");
        }
    }
}

Test(trace_dat, a_corrupt_file_is_read_or_refused)
{
    uint64_t seed = 6;
    unsigned refused = 0;
    for (int round = 0; round < 120; round++) {
        spf_buffer bytes = {0};
        spf_buffer_add(&bytes, read_file(write_dat("whole", (dat_form){.version = 6 + round % 2})));
        for (int i = 0; i < 4; i++)
            bytes.data[random_below(&seed, 4400)] = (char)random_next(&seed);
        spf_error error;
        spf_status status = try_bytes(spf_buffer_text(&bytes), &error);
        cr_expect(status == SPF_OK || status == SPF_ERR_FORMAT, "%s", error.message);
        refused += status != SPF_OK;
        spf_buffer_free(&bytes);
    }
    cr_expect(refused > 0 && refused < 120);
}

Test(trace_dat, a_bad_page_is_reported_and_the_library_stays_silent)
{
    write_dat("in", (dat_form){.version = 6});
    shell_result result =
        run_shell("printf '\\377\\377\\0\\0' | dd of=in bs=1 conv=notrunc status=none "
                  "seek=$(($(wc -c < in) - 4096 + 8)); spanfold stats in");
    expect_contains(result.out, "sys_write");
    expect_contains(result.err, "trace_dat_damaged");
    cr_expect(!strstr(result.err, "bad page") && !strstr(result.out, "bad page"));
}

/* With these bytes, the count of lost events would lie far outside the page. */
Test(trace_dat, a_bad_page_costs_only_itself)
{
    for (unsigned i = 0; i < 16; i++) {
        dat_form form = {.version = i % 2 ? 7 : 6, .is_big_endian = i / 2 % 2, .more_pages = 2};
        spf_text bytes = read_file(write_dat("whole", form));
        size_t page = i / 4 % 2;
        memset((char *)spf_text_end(bytes) - (3 - page) * 4096, i / 8 ? 0 : 0xFF, 4096);
        const spf_trace *trace = load_file(write_scratch("bad", bytes));
        const char *spans = dump_spans(trace);
        expect_contains(spans, "sys_write");
        expect_contains(spans, page ? "7010 10 10 d0" : "8010 10 10 d0");
        expect_contains(spans, "9010 10 10 d0");
        cr_expect_eq(trace->spans.count, 5);
        cr_expect_eq(diagnostic_count(trace, "trace_dat_damaged"), 1);
    }
}

Test(trace_dat, a_chunk_that_does_not_decompress_is_reported)
{
    const char *path = shared_path("corpus/trace-dat/trace-cmd-v7-zstd.dat");
    cr_expect_eq(diagnostic_count(load_file(path), "trace_dat_damaged"), 0);
    spf_buffer bytes = {0};
    spf_buffer_add(&bytes, read_file(path));
    spf_text late = spf_text_after(spf_buffer_text(&bytes), bytes.length - 20000);
    const char *frame = spf_text_find(late, SPF_TEXT("\x28\xB5\x2F\xFD"));
    cr_assert_not_null(frame);
    bytes.data[frame - bytes.data] = 0;
    const spf_trace *trace = load_file(write_scratch("bad", spf_buffer_text(&bytes)));
    spf_buffer_free(&bytes);
    cr_expect_eq(diagnostic_count(trace, "trace_dat_damaged"), 1);
}

/* Each of its many buffers has the one table of CPUs. */
Test(trace_dat, parts_that_overlap_are_refused)
{
    const char *path = fixture_path("fuzz/tracedat/overlapping-buffers.dat");
    shell_result result = run_shell("spanfold info %s", path);
    cr_expect_eq(result.status, 1);
    expect_contains(result.err, "its sections overlap or form a loop");
}

/* The checks of an installation read that file. */
Test(trace_dat, the_fixture_is_what_we_build)
{
    const char *built = write_dat("trace.dat", (dat_form){.version = 7});
    cr_expect_eq(run_shell("cmp %s %s", built, fixture_path("tracedat/version-7.dat")).status, 0);
}
