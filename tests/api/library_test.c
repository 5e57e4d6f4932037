#include <locale.h>
#include <unistd.h>

#include "api/built.h"
#include "io/streams.h"
#include "round_trip/made_trace.h"
#include "support/kept.h"

#define T SPF_TEXT

static const spf_load_options everything = {.size = sizeof everything, .needs = SPF_NEED_ALL};
static spf_error error;

static void free_trace(void *trace)
{
    spf_trace_free(trace);
}

static spf_trace *kept(spf_status status, spf_trace *const *trace)
{
    cr_assert_eq(status, SPF_OK, "%s", error.message);
    return keep_until_exit(*trace, free_trace);
}

static spf_status give_a_byte(void *context, char *out, size_t capacity, size_t *length,
                              spf_error *failure)
{
    (void)capacity;
    spf_text *rest = context;
    if (!rest->data)
        return spf_set_error(failure, SPF_ERR_IO, "the line dropped");
    *length = SPF_MIN(rest->length, 1);
    memcpy(out, rest->data, *length);
    *rest = spf_text_after(*rest, *length);
    return SPF_OK;
}

Test(library, memory_and_a_callback_give_what_a_path_does)
{
    const char *path = fixture_path("nnapi/android9-cpu.txt");
    const char *expected = dump_spans(load_file(path));
    spf_text bytes = gzipped(read_file(path));
    spf_trace *trace;
    expect_text(dump_spans(kept(spf_trace_load_memory("m", bytes.data, bytes.length, &everything,
                                                      &trace, &error),
                                &trace)),
                expected);
    expect_text(
        dump_spans(kept(
            spf_trace_load_stream("s", give_a_byte, &bytes, &everything, &trace, &error), &trace)),
        expected);
    cr_expect_eq(spf_trace_load_stream("s", give_a_byte, &(spf_text){0}, NULL, &trace, &error),
                 SPF_ERR_IO);
    expect_text(error.message, "the line dropped");
    cr_expect_eq(spf_trace_load_memory("m", NULL, 0, NULL, &trace, &error), SPF_ERR_FORMAT);
    expect_text(error.message, "m: the file is empty");
}

Test(library, options_past_their_size_are_not_read)
{
    spf_load_options options;
    memset(&options, 0xff, sizeof options);
    memcpy(&options, &everything, offsetof(spf_load_options, memory));
    options.size = offsetof(spf_load_options, memory);
    const char *path = fixture_path("nnapi/android9-cpu.txt");
    spf_trace *trace;
    expect_text(dump_spans(kept(spf_trace_load(&path, 1, &options, &trace, &error), &trace)),
                dump_spans(load_file(path)));
}

static spf_trace *build_sample(void)
{
    static const spf_diagnostic_kind odd = {"odd", SPF_WARNING, "It was odd."};
    spf_builder *builder;
    cr_assert_eq(spf_builder_create("made", &everything, &builder, &error), SPF_OK);
    spf_emitter *out = spf_builder_emitter(builder);
    spf_key process = spf_emit_process(out, 7);
    spf_key thread = spf_emit_thread(out, 7, 8);
    spf_key queue = spf_emit_track(out, process, T("queue"));
    spf_emit_name(out, process, T("app"));
    spf_emit_name(out, thread, T("main"));
    spf_emit_async_begin(out, queue, 1, T(""), T("first"), 30);
    spf_emit_flow(out, 9, SPF_FLOW_ENDS);
    spf_emit_async_begin(out, queue, 2, T(""), T("second"), 35);
    spf_emit_async_end(out, queue, 2, 40);
    spf_emit_async_end(out, queue, 1, 50);
    spf_emit_arg(out, T("n"), spf_integer_value(-3));
    spf_emit_arg(out, T("x"), spf_real_value(0.1 + 0.2));
    spf_emit_arg(out, T("s"), spf_text_value(T("a\xff")));
    spf_emit_span(out, thread, T("cat"), T("inner"), 12, 5);
    spf_emit_flow(out, 9, SPF_FLOW_STARTS);
    spf_emit_begin(out, thread, (spf_text){0}, T("outer"), 10);
    spf_emit_end(out, thread, 20);
    spf_emit_instant(out, thread, T(""), T("tick"), 25);
    spf_emit_span(out, thread, T(""), T("backwards"), 60, -1);
    spf_emit_counter(out, process, T("load"), T("%"), 11, spf_real_value(2.5));
    spf_emit_counter(out, 0, T("jobs"), T(""), 12, spf_integer_value(4));
    spf_emit_diagnostic(out, &odd, T("detail"));
    spf_trace *trace;
    return kept(spf_builder_finish(builder, &trace, &error), &trace);
}

Test(library, a_built_trace_holds_what_was_emitted_and_can_be_written)
{
    spf_trace *trace = build_sample();
    expect_text(dump_spans(trace),
                "10 10 5 d0 7/8 outer\n"
                "12 5 5 d1 7/8 cat:inner {n=-3, x=0.30000000000000004, s=a\xef\xbf\xbd}\n"
                "25 0 0 d0 7/8 tick\n"
                "30 20 20 d0 7/- <queue> first\n"
                "35 5 5 d0 7/- <queue> second\n");
    expect_text(dump_flows(trace), "inner@12 -> first@30\n");
    expect_text(dump_counters(trace), "11 load=2.5 pid 7\n12 jobs=4\n");
    expect_text(dump_threads(trace), "7/8 app/main\n");
    cr_expect_eq(diagnostic_count(trace, "odd"), 1);
    cr_expect_eq(diagnostic_count(trace, "time_out_of_range"), 1);
    expect_text(dump_spans(load_file(write_with(&spf_perfetto_writer, trace, 1))),
                dump_spans(trace));
}

Test(library, a_walk_gives_the_chosen_columns_and_the_args)
{
    spf_trace *trace = build_sample();
    spf_walk *walk;
    cr_assert_eq(spf_trace_walk(trace, "spans", "name, dur_ns,track", &walk, &error), SPF_OK);
    spf_text key;
    spf_value value;
    cr_expect(spf_walk_row(walk) && !spf_walk_arg(walk, &key, &value));
    const spf_value *row = spf_walk_row(walk);
    cr_expect(spf_text_equals(row[0].text, T("inner")) && row[1].integer == 5);
    cr_expect_eq(row[2].type, SPF_VALUE_EMPTY);
    cr_expect(spf_walk_arg(walk, &key, &value) && spf_text_equals(key, T("n")) &&
              value.integer == -3);
    cr_expect(spf_walk_arg(walk, &key, &value) && value.real == 0.1 + 0.2);
    spf_walk_free(walk);

    cr_expect_eq(spf_trace_walk(trace, "spans", "name,colour", &walk, &error), SPF_ERR_USAGE);
    expect_text(error.message, "the table has no column 'colour'");
    cr_expect_eq(spf_trace_walk(trace, "slices", NULL, &walk, &error), SPF_ERR_USAGE);
}

Test(library, a_walk_gives_the_rows_that_a_writer_does)
{
    const char *path = write_with(&spf_perfetto_writer, random_trace(3, 300), 1);
    spf_trace *trace = load_file(path);
    for (size_t i = 0; spf_view_at(i); i++) {
        const char *name = spf_view_at(i)->name;
        spf_walk *walk;
        cr_assert_eq(spf_trace_walk(trace, name, NULL, &walk, &error), SPF_OK);
        size_t count = 0;
        while (spf_walk_row(walk))
            count++;
        cr_expect_null(spf_walk_row(walk));
        spf_walk_free(walk);
        expect_text(format("%s %zu\n", name, count),
                    run_shell("echo %s $(spanfold convert %s --table %s --to jsonl | wc -l)", name,
                              path, name)
                        .out);
    }
}

typedef struct watcher {
    size_t calls;
    size_t cancels_at;
    uint64_t done;
    uint64_t total;
} watcher;

static bool watch(void *context, uint64_t done, uint64_t total)
{
    watcher *self = context;
    if (done < self->done)
        abort();
    self->done = done;
    self->total = total;
    return ++self->calls != self->cancels_at;
}

static spf_status load_watched(const char *path, watcher *seen)
{
    spf_load_options options = {.needs = SPF_NEED_ALL, .threads = 2, .progress = {watch, seen}};
    spf_trace *trace = NULL;
    spf_status status = spf_trace_load(&path, 1, &options, &trace, &error);
    spf_trace_free(trace);
    return status;
}

Test(library, a_load_reports_progress_and_can_be_cancelled_at_any_report)
{
    spf_trace *trace = random_trace(5, 6000);
    const spf_writer *writers[] = {&spf_perfetto_writer, &spf_chrome_writer, &spf_systrace_writer};
    for (size_t i = 0; i < 2 * SPF_COUNT(writers); i++) {
        const char *path = write_with(writers[i / 2], trace, 1);
        if (i % 2)
            path = write_scratch("in.tgz", made_by(format("tar czP %s", path)));
        watcher whole = {0};
        cr_assert_eq(load_watched(path, &whole), SPF_OK);
        cr_expect(whole.calls > 2 && whole.done == whole.total &&
                  whole.total == read_file(path).length);
        for (size_t call = 1; call <= whole.calls; call++) {
            watcher cut = {.cancels_at = call};
            cr_expect_eq(load_watched(path, &cut), SPF_ERR_CANCELLED, "%zu, %zu: %s", i, call,
                         error.message);
            cr_expect_eq(cut.calls, call);
        }
    }
}

static spf_status write_watched(spf_trace *trace, const char *path, watcher *seen)
{
    spf_target_options options = {
        .path = path, .contents = SPF_CONTENT_TRACE, .progress = {watch, seen}};
    spf_target *target;
    SPF_TRY(spf_target_open(&options, &target, &error));
    /* Even after a write that failed, a commit must put nothing in place. */
    spf_write_trace(target, trace, &error);
    return spf_target_commit(target, &error);
}

Test(library, a_write_reports_progress_and_once_cancelled_leaves_no_file)
{
    spf_trace *trace = random_trace(5, 6000);
    watcher whole = {0};
    cr_assert_eq(write_watched(trace, scratch_path("whole.json"), &whole), SPF_OK);
    cr_expect(whole.calls > 1 && whole.done == read_file(scratch_path("whole.json")).length);
    for (size_t call = 1; call <= whole.calls; call++) {
        cr_expect_eq(write_watched(trace, scratch_path("cut.json"), &(watcher){.cancels_at = call}),
                     SPF_ERR_CANCELLED);
        cr_expect_neq(access(scratch_path("cut.json"), F_OK), 0);
    }
}

Test(library, numbers_do_not_follow_the_locale)
{
    write_scratch("signs", T("CHARMAP\n<U002C> \\x2c\nEND CHARMAP\n"));
    write_scratch("numbers", T("LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep "
                               "\"\"\ngrouping -1\nEND LC_NUMERIC\n"));
    run_shell("localedef -c -f ./signs -i ./numbers ./comma");
    setenv("LOCPATH", scratch_path(""), true);
    cr_assert_not_null(setlocale(LC_NUMERIC, "comma"));
    expect_text(format("%.1f", 0.5), "0,5");

    spf_trace *trace = load_text(
        "[{\"ph\":\"C\",\"name\":\"c\",\"ts\":1,\"args\":{\"v\":1.2345678901234567e-30}}]");
    expect_contains(read_file(write_with(&spf_chrome_writer, trace, 1)).data,
                    "1.2345678901234567e-30");
    spf_buffer text = {0};
    spf_buffer_printf(&text, "%.1f", 0.5);
    expect_text(keep_text(&text), "0.5");
    setlocale(LC_NUMERIC, "C");
}
