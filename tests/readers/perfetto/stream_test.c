#include "base/scan.h"
#include "readers/perfetto/packets.h"
#include "readers/perfetto/wire.h"
#include "readers/reader.h"

static void add_spans(uint64_t first, uint64_t count)
{
    for (uint64_t i = first; i < first + count; i++) {
        add_begin(10 * i + 1, 1, i % 2 ? "odd" : "even");
        add_end(10 * i + 5, 1);
    }
}

Test(perfetto_stream, the_cursor_reads_numbers_of_every_length)
{
    for (int bits = 0; bits < 64; bits++) {
        char bytes[32] = {0};
        uint64_t value = 0xA5C3F1E2D4B69788 >> bits;
        const char *end = spf_put_varint(bytes, value);
        const char *at = bytes;
        cr_expect(spf_wire_varint(&at) == value && at == end);
    }
}

Test(perfetto_stream, compressed_and_plain_packets_mix_at_any_thread_count)
{
    ADD(TRACK(1, THREAD(10, 11, "main")));
    for (uint64_t batch = 0; batch < 30; batch++) {
        size_t start = built.length;
        add_spans(1000 * batch, 1000);
        if (batch % 3)
            compress_from(start, batch % 3 == 1);
    }
    const char *path = write_scratch("mixed", spf_buffer_text(&built));
    spf_trace *alone =
        load_files(&path, 1, &(spf_load_options){.needs = SPF_NEED_ALL, .threads = 1});
    spf_trace *many =
        load_files(&path, 1, &(spf_load_options){.needs = SPF_NEED_ALL, .threads = 8});
    cr_expect_eq(alone->spans.count, 30000);
    cr_expect_eq(spf_trace_diagnostic_count(alone), 0);
    expect_text(dump_spans(many), dump_spans(alone));
}

/* For a packet of under 128 bytes that starts at that byte. */
static void extend_packet(size_t start, spf_text fields)
{
    spf_buffer_add(&built, fields);
    built.data[start + 1] = (char)(built.length - start - 2);
}

Test(perfetto_stream, a_field_after_the_payload_does_not_hide_it)
{
    const spf_text extension_1000 = SPF_TEXT("\xC2\x3E\x02\x08\x01");
    const spf_text trigger = SPF_TEXT("\xF2\x02\x03\x0A\x01t");
    ADD(TRACK(1, THREAD(10, 11, "main")));
    size_t start = built.length;
    add_begin(10, 1, "work");
    extend_packet(start, extension_1000);
    start = built.length;
    add_end(30, 1);
    extend_packet(start, trigger);
    spf_trace *trace = load_built();
    cr_assert_eq(trace->spans.count, 1);
    cr_expect_eq(SPF_ROW(spf_span, &trace->spans, 0)->dur, 20);
}

Test(perfetto_stream, garbage_costs_only_itself)
{
    uint64_t seed = 1;
    spf_buffer_add(&built, SPF_TEXT("adb: console noise\n"));
    ADD(TRACK(1, THREAD(10, 11, "main")));
    add_spans(0, 5);
    for (int i = 0; i < 600000; i++)
        spf_buffer_add_char(&built, (char)random_next(&seed));
    add_spans(5, 5);
    spf_trace *trace = load_built();
    cr_expect_eq(trace->spans.count, 10);
    cr_expect_eq(diagnostic_count(trace, "packet_garbled"), 2);
}

Test(perfetto_stream, a_cut_at_any_byte_keeps_the_packets_before_it)
{
    ADD(TRACK(1, THREAD(10, 11, "main")));
    add_spans(0, 3);
    size_t whole = built.length;
    add_begin(100, 1, "cut");
    for (size_t length = whole + 2; length < built.length; length++) {
        spf_trace *trace = load_bytes((spf_text){built.data, length});
        cr_expect_eq(trace->spans.count, 3);
        cr_expect_eq(diagnostic_count(trace, "packet_cut_short"), 1, "at %zu", length - whole);
    }
}

Test(perfetto_stream, changed_bytes_cost_few_spans)
{
    uint64_t seed = 2;
    ADD(TRACK(1, THREAD(10, 11, "main")));
    add_spans(0, 100);
    for (int round = 0; round < 60; round++) {
        char *byte = &built.data[100 + random_below(&seed, built.length - 100)];
        char kept = *byte;
        *byte = (char)random_next(&seed);
        cr_expect_geq(load_built()->spans.count, 95);
        *byte = kept;
    }
}

Test(perfetto_stream, text_that_starts_with_a_newline_is_not_claimed)
{
    static const char texts[][SPF_SCAN_PADDING + 64] = {
        "\n\n# tracer: nop\n", "\n{\"traceEvents\":[]}", "\n\t@1P2h1@1P\n", "\n"};
    for (size_t i = 0; i < SPF_COUNT(texts); i++)
        cr_expect_eq(spf_perfetto_reader.probe(spf_text_of(texts[i])), SPF_BID_NONE);
}

Test(perfetto_stream, a_long_message_of_another_schema_is_not_claimed)
{
    /* A plane of an xplane.pb has a name in field 2, and then long fields. */
    static const char plane[SPF_SCAN_PADDING + 16] = "\n\x90\x10\x12\x04host\x22\x80\x10\x08\x07";
    static const char packet[SPF_SCAN_PADDING + 16] = "\n\x90\x10\x50\x01\x22\x80\x10\x08\x07";
    cr_expect_eq(spf_perfetto_reader.probe(spf_text_of(plane)), SPF_BID_NONE);
    cr_expect_gt(spf_perfetto_reader.probe(spf_text_of(packet)), SPF_BID_NONE);
}
