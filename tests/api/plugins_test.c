#include "api/built.h"
#include "io/streams.h"

static const spf_host *host;
static const spf_plugin *offered;

static const spf_plugin *enter(const spf_host *given)
{
    host = given;
    return offered;
}

static const char *add(spf_registry *registry, const spf_plugin *plugin)
{
    spf_error error;
    offered = plugin;
    return spf_registry_add(registry, "mine", enter, &error) ? format("%s", error.message) : "";
}

static const char *add_reader(spf_registry *registry, const spf_reader *reader)
{
    return add(registry,
               &(spf_plugin){SPF_PLUGIN_VERSION, .readers = (const spf_reader *[]){reader, NULL}});
}

static spf_trace *load_with(const spf_registry *registry, spf_text contents, unsigned threads)
{
    const char *path = write_scratch("in", contents);
    return load_files(
        &path, 1,
        &(spf_load_options){.needs = SPF_NEED_ALL, .threads = threads, .registry = registry});
}

static const char *failure_of(const spf_registry *registry, spf_text contents)
{
    spf_trace *trace;
    spf_error error;
    cr_assert_neq(spf_trace_load_memory("in", contents.data, contents.length,
                                        &(spf_load_options){.registry = registry}, &trace, &error),
                  SPF_OK);
    return format("%s", error.message);
}

static int probe(spf_text head)
{
    return head.data[0] == '@' ? SPF_BID_SIGNATURE : SPF_BID_NONE;
}

/* After '@', a byte for each span's length. It explains a 0, but not a 1. */
static spf_status read_lengths(const spf_reading *reading, spf_error *error)
{
    unsigned char length;
    host->reading_bytes(reading, &length, 1);
    for (int64_t ts = 0; host->reading_bytes(reading, &length, 1); ts += 100) {
        if (length < 2)
            return length ? SPF_ERR_FORMAT : host->reading_fail(reading, "no length", error);
        host->emit_span(host->reading_emitter(reading), 0, SPF_TEXT(""), SPF_TEXT("s"), ts, length);
    }
    return SPF_OK;
}

static const spf_reader lengths = {
    .size = sizeof lengths, .name = "lengths", .probe = probe, .read = read_lengths};

Test(plugins, one_built_against_smaller_structs_still_loads)
{
    spf_registry *registry = empty_registry();
    spf_error error;
    cr_assert_eq(spf_registry_load(registry, built_path("tests/libearlier_plugin.so"), &error),
                 SPF_OK, "%s", error.message);
    expect_contains(dump_spans(load_with(registry, SPF_TEXT("EARLIER"), 1)), "5 7 7 d0");
    cr_expect_null(spf_analyzer_at(registry, 0));
}

Test(plugins, one_built_against_larger_structs_loads_unless_it_uses_them)
{
    struct {
        spf_reader known;
        size_t later;
    } larger = {lengths, 1};
    larger.known.size = sizeof larger;
    expect_contains(add_reader(empty_registry(), &larger.known), "needs a later spanfold");
    larger.later = 0;
    expect_text(add_reader(empty_registry(), &larger.known), "");
}

Test(plugins, a_wrong_version_is_refused)
{
    spf_plugin plugin = {SPF_PLUGIN_VERSION};
    plugin.abi = 2;
    expect_contains(add(empty_registry(), &plugin), "plugin mine: it was built for version 2");
    plugin.abi = SPF_PLUGIN_ABI;
    plugin.host_size += sizeof(void *);
    expect_contains(add(empty_registry(), &plugin), "built for a later spanfold");
    expect_contains(add(empty_registry(), NULL), "declined");
}

Test(plugins, a_bad_descriptor_is_refused_with_its_whole_plugin)
{
    spf_registry *registry = example_registry();
    spf_reader bad = lengths;
    spf_plugin both = {SPF_PLUGIN_VERSION, .readers = (const spf_reader *[]){&lengths, &bad, NULL}};
    bad.name = "chrome";
    expect_contains(add(registry, &both), "'chrome' has the name of one that is built in");
    bad.name = "ninja";
    expect_contains(add(registry, &both), format("one from %s", example_plugin("ninja_log")));
    bad.name = "Two words";
    expect_contains(add(registry, &both), "needs a name of lower-case");
    bad = (spf_reader){.name = "idle", .probe = probe};
    expect_contains(add(registry, &both), "either `read` or `read_line`");
    expect_contains(failure_of(registry, SPF_TEXT("@\2")), "not a capture in any known format");
}

Test(plugins, a_stream_reader_gets_decompression_and_places)
{
    spf_registry *registry = empty_registry();
    add_reader(registry, &lengths);
    cr_expect_eq(load_with(registry, gzipped(SPF_TEXT("@\5\6")), 1)->end, 106);
    expect_text(failure_of(registry, SPF_TEXT("@\5\0")), "in, byte 2: no length");
    expect_text(failure_of(registry, SPF_TEXT("@\5\1")), "in: the reader 'lengths' failed");
}

Test(plugins, a_line_reader_gets_threads_and_line_numbers)
{
    spf_buffer lines = {0};
    for (int i = 1; i <= 40000; i++)
        spf_buffer_printf(&lines, i == 39000 ? "junk\r\n" : "TIMING %d %d 5 step %d\r\n", i % 3,
                          i * 10, i % 7);
    spf_text packed = zstded(spf_buffer_text(&lines));
    spf_buffer_free(&lines);
    const spf_registry *registry = example_registry();
    const spf_trace *trace = load_with(registry, packed, 4);
    cr_expect_eq(trace->spans.count, 39999);
    expect_contains(dump_spans(trace), "10 5 5 d0 -/1 step 1\n20 5 5 d0 -/2 step 2\n");
    expect_contains(diagnostic_place(trace, "line_unreadable"), "in:39000");
    expect_text(dump_spans(trace), dump_spans(load_with(registry, packed, 1)));
}

static const char two_builds[] = "0 40000000 40000000 d0 1/- <jobs> ninja:small.o\n"
                                 "0 120000000 120000000 d0 1/- <jobs> ninja:large.o\n"
                                 "1000000 89000000 89000000 d0 1/- <jobs> ninja:parser.c\n"
                                 "40000000 55000000 55000000 d0 1/- <jobs> ninja:other.o\n"
                                 "125000000 75000000 75000000 d0 1/- <jobs> ninja:app\n"
                                 "202000000 28000000 28000000 d0 2/- <jobs> ninja:small.o\n"
                                 "230000000 70000000 70000000 d0 2/- <jobs> ninja:app\n";

Test(ninja_example, parts_builds_and_lanes_however_the_log_is_ordered_or_saved)
{
    static const char *const filters[] = {
        "cat",
        "sed 1s/5/7/",
        "sed 's/$/\\r/'",
        "tr '\\n' '\\r'",
        "head -c -1",
        "sed G",
        "{ read -r first; echo \"$first\"; sort -k4r; }",
    };
    const spf_registry *registry = example_registry();
    for (size_t i = 0; i < SPF_COUNT(filters); i++) {
        spf_text log =
            made_by(format("%s < %s", filters[i], fixture_path("ninja/two-builds.ninja_log")));
        expect_text(dump_spans(load_with(registry, log, 1)), two_builds);
    }
}

Test(ninja_example, points_at_what_it_cannot_read)
{
    const spf_registry *registry = example_registry();
    expect_text(failure_of(registry, SPF_TEXT("# ninja log v4\n")),
                "in:1: only versions 5 to 7 of Ninja's log are read");
    const spf_trace *trace =
        load_with(registry, SPF_TEXT("# ninja log v6\n\n9\t1\t1\ta\tf\n1\t2\t1\tb\tf\n1\t2"), 1);
    cr_expect_eq(trace->spans.count, 1);
    cr_expect_eq(diagnostic_count(trace, "line_unreadable"), 2);
    expect_contains(diagnostic_place(trace, "line_unreadable"), "in:3");
}

static spf_status count_spans(spf_trace *trace, spf_output *output, spf_error *error)
{
    spf_walk *spans;
    SPF_TRY(host->trace_walk(trace, "spans", "", &spans, error));
    while (host->walk_row(spans))
        host->output_write(output, SPF_TEXT("|"), error);
    host->walk_free(spans);
    return SPF_OK;
}

Test(plugins, a_trace_writer_is_chosen_by_its_extension)
{
    spf_writer tally = {.name = "tally", .extensions = ".tally", .write_trace = count_spans};
    spf_registry *registry = example_registry();
    add(registry,
        &(spf_plugin){SPF_PLUGIN_VERSION, .writers = (const spf_writer *[]){&tally, NULL}});
    spf_trace *trace = load_with(registry, SPF_TEXT("TIMING 1 1 1 a\nTIMING 1 3 1 b"), 1);
    spf_target_options options = {
        .path = scratch_path("out.tally"), .contents = SPF_CONTENT_TRACE, .registry = registry};
    spf_target *target;
    spf_error error;
    cr_assert_eq(spf_target_open(&options, &target, &error), SPF_OK);
    cr_assert_eq(spf_write_trace(target, trace, &error), SPF_OK);
    cr_assert_eq(spf_target_commit(target, &error), SPF_OK);
    expect_text(read_file(options.path).data, "||");
}
