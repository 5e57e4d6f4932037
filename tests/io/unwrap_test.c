#include "base/buffer.h"
#include "io/streams.h"

enum {
    ZSTD_BLOCK = 128 * 1024
};

static spf_text first(spf_text text, size_t length)
{
    return (spf_text){text.data, length};
}

/* What an old `adb shell` does to all that passes through it. */
static spf_text with_newlines_as(spf_text text, spf_text newline)
{
    spf_buffer mangled = {0};
    for (size_t i = 0; i < text.length; i++)
        spf_buffer_add(&mangled, text.data[i] == '\n' ? newline : (spf_text){text.data + i, 1});
    spf_text kept = joined(spf_buffer_text(&mangled), SPF_TEXT(""));
    spf_buffer_free(&mangled);
    return kept;
}

Test(unwrap, plain_and_empty_streams_pass_unchanged)
{
    spf_text text = sample_text(200000, 1);
    expect_unwraps_to(text, text);
    expect_unwraps_to(SPF_TEXT(""), SPF_TEXT(""));
    expect_unwraps_to(gzipped(SPF_TEXT("")), SPF_TEXT(""));
    expect_unwraps_to(zstded(SPF_TEXT("")), SPF_TEXT(""));
    expect_text(unwrap_bytes(gzipped(text)).names, "in\n");
}

Test(unwrap, compression_nests_in_any_order)
{
    spf_text text = sample_text(700000, 2);
    expect_unwraps_to(gzipped(text), text);
    expect_unwraps_to(zstded(text), text);
    expect_unwraps_to(gzipped(zstded(zlibbed(text, 1))), text);
    expect_unwraps_to(zstded(gzipped(gzipped(text))), text);
}

Test(unwrap, gzip_members_and_zstd_frames_join)
{
    spf_text a = sample_text(600000, 3);
    spf_text b = sample_text(300, 4);
    spf_text skippable = SPF_TEXT("\x5a\x2a\x4d\x18\3\0\0\0abc");
    spf_text zeros = SPF_TEXT("\0\0\0\0\0\0\0\0\0\0");
    write_scratch("a file with a name", b);
    spf_text named = made_by("gzip -c a\\ file*");
    expect_unwraps_to(joined(joined(gzipped(a), named), zeros), joined(a, b));
    expect_unwraps_to(joined(joined(skippable, zstded(a)), joined(skippable, zstded(b))),
                      joined(a, b));
}

Test(unwrap, zstd_may_have_a_long_window)
{
    spf_text text = sample_text(1000, 5);
    write_scratch("text", text);
    expect_unwraps_to(made_by("cat text | zstd --long=28"), text);
}

Test(unwrap, trailing_garbage_is_reported_after_all_the_data)
{
    spf_text text = sample_text(1000, 6);
    spf_text packed[] = {gzipped(text), zlibbed(text, 6), zstded(text)};
    for (size_t i = 0; i < SPF_COUNT(packed); i++) {
        unwrapped result = unwrap_bytes(joined(packed[i], SPF_TEXT("shell@device:/ $ exit")));
        cr_expect(spf_text_equals(result.bytes, text));
        expect_contains(result.damage, "is ignored");
    }
}

Test(unwrap, gzip_cut_anywhere_gives_what_zlib_gets)
{
    spf_text text = sample_text(3000, 7);
    spf_text packed = gzipped(text);
    for (size_t length = 2; length < packed.length; length++) {
        unwrapped result = unwrap_bytes(first(packed, length));
        size_t possible = inflated_by_zlib(first(packed, length)).length;
        cr_assert(result.status == SPF_OK && spf_starts_with(text, result.bytes));
        /* ISA-L decodes up to three symbols at once, so it may stop two literals sooner. */
        cr_assert(result.bytes.length + 2 >= possible, "cut at %zu: %zu of %zu", length,
                  result.bytes.length, possible);
        expect_text(result.damage, "in: the gzip data is cut short\n");
    }
}

Test(unwrap, gzip_corrupt_anywhere_keeps_what_came_before)
{
    spf_text text = sample_text(300000, 8);
    spf_text packed = gzipped(text);
    for (size_t at = 10; at < packed.length; at += at < 100 ? 1 : 211) {
        size_t intact = inflated_by_zlib(first(packed, at)).length;
        unwrapped result = unwrap_bytes(with_byte_flipped(packed, at));
        cr_assert_eq(result.status, SPF_OK);
        cr_assert(spf_starts_with(result.bytes, first(text, intact)), "flip at %zu", at);
        cr_assert(*result.damage || spf_text_equals(result.bytes, text), "flip at %zu", at);
    }
}

Test(unwrap, zstd_cut_or_corrupt_keeps_every_earlier_block)
{
    spf_text text = sample_text(8 * ZSTD_BLOCK + 5000, 9);
    spf_text packed = zstded(text);
    for (size_t at = 20; at < packed.length; at += at + 100 < packed.length ? 997 : 1) {
        unwrapped cut = unwrap_bytes(first(packed, at));
        size_t intact = cut.bytes.length;
        cr_assert(spf_starts_with(text, cut.bytes));
        cr_assert(intact % ZSTD_BLOCK == 0 || intact == text.length);
        cr_assert(intact + ZSTD_BLOCK + 10000 > at * text.length / packed.length);
        expect_text(cut.damage, "in: the zstd data is cut short\n");

        unwrapped corrupt = unwrap_bytes(with_byte_flipped(packed, at));
        cr_assert(spf_starts_with(corrupt.bytes, first(text, intact)), "flip at %zu", at);
        cr_assert(*corrupt.damage || spf_text_equals(corrupt.bytes, text), "flip at %zu", at);
    }
}

Test(unwrap, a_corrupt_member_or_frame_spares_the_later_ones)
{
    spf_text (*const packers[])(spf_text) = {gzipped, zstded};
    spf_text before = sample_text(500, 13);
    spf_text middle = sample_text(1000, 14);
    spf_text after = sample_text(500, 15);
    for (size_t i = 0; i < SPF_COUNT(packers); i++) {
        spf_text packed = packers[i](middle);
        spf_text head = packers[i](before);
        spf_text tail = packers[i](after);
        size_t spared = 0;
        for (size_t at = 0; at < packed.length; at++) {
            unwrapped result =
                unwrap_bytes(joined(joined(head, with_byte_flipped(packed, at)), tail));
            cr_assert(result.status == SPF_OK && spf_starts_with(result.bytes, before));
            cr_assert(*result.damage ||
                      spf_text_equals(result.bytes, joined(joined(before, middle), after)));
            spared += spf_ends_with(result.bytes, after);
        }
        /* A few flips make the middle one seem longer, so that it swallows the next header. */
        cr_expect_gt(spared, packed.length * 3 / 4, "%zu of %zu", spared, packed.length);
    }
}

Test(unwrap, damage_to_an_outer_layer_shows_on_the_stream)
{
    spf_text text = sample_text(1000, 10);
    spf_text packed = gzipped(zstded(text));
    unwrapped result = unwrap_bytes(with_byte_flipped(packed, packed.length - 6));
    cr_expect(spf_text_equals(result.bytes, text));
    expect_text(result.damage, "in: the gzip data is corrupt: wrong checksum\n");
}

Test(unwrap, compressed_atrace_at_any_level_and_with_any_newline)
{
    /* Level 0 stores this as it is, so the stream has CRs of its own before LFs. */
    spf_text text = joined(SPF_TEXT("a\r\nb\r\r\n\r"), sample_text(150000, 11));
    spf_text noise = SPF_TEXT("* daemon started *\n\033[0mcapturing trace... done\nTRACE:\n");
    const char *newlines[] = {"\n", "\r\n", "\r\r\n"};
    const int levels[] = {0, 1, 3, 6, 9};
    for (size_t i = 0; i < SPF_COUNT(levels); i++) {
        spf_text output = joined(i % 2 ? noise : SPF_TEXT("TRACE:\n"), zlibbed(text, levels[i]));
        for (size_t j = 0; j < SPF_COUNT(newlines); j++)
            expect_unwraps_to(with_newlines_as(output, spf_text_of(newlines[j])), text);
    }
}

static spf_text compressed_atrace(spf_text text)
{
    return joined(SPF_TEXT("TRACE:\n"), zlibbed(text, 6));
}

Test(unwrap, after_compressed_atrace_only_further_captures_count)
{
    for (size_t size = 1; size < 200000; size += size / 4 + 50) {
        spf_text a = sample_text(size, size);
        spf_text b = sample_text(100, 16);
        spf_text stale = spf_text_after(zlibbed(a, 1), 5);
        spf_text both = joined(a, b);
        expect_unwraps_to(joined(compressed_atrace(a), stale), a);
        expect_unwraps_to(joined(compressed_atrace(a), compressed_atrace(b)), both);
        expect_unwraps_to(
            joined(joined(compressed_atrace(a), stale), joined(SPF_TEXT("done\nTRACE:\n"), b)),
            both);
    }
}

Test(unwrap, compressed_atrace_cut_short_is_damage)
{
    spf_text text = sample_text(5000, 17);
    spf_text packed = compressed_atrace(text);
    unwrapped result = unwrap_bytes(first(packed, packed.length - 20));
    cr_expect(spf_starts_with(text, result.bytes) && result.bytes.length > 4000);
    expect_text(result.damage, "in: the zlib data is cut short\n");
}

Test(unwrap, plain_atrace_and_captures_that_quote_it_are_left_alone)
{
    spf_text packed = zlibbed(SPF_TEXT("quoted"), 6);
    spf_text captures[] = {
        SPF_TEXT("capturing trace... done\r\nTRACE:\r\n# tracer: nop\r\n"),
        SPF_TEXT("[{\"name\": \"TRACE:\\nx^\"}]"),
        joined(SPF_TEXT("\n\x20\x12\x1eTRACE:\n"), packed),
    };
    for (size_t i = 0; i < SPF_COUNT(captures); i++)
        expect_unwraps_to(captures[i], captures[i]);
}

Test(unwrap, byte_order_marks_go_and_utf16_becomes_utf8)
{
    spf_text text = joined(SPF_TEXT("caf\xc3\xa9 \xf0\x9f\x98\x80\r\n"), sample_text(100000, 12));
    spf_text marked = joined(SPF_TEXT("\xef\xbb\xbf"), text);
    write_scratch("text", marked);
    expect_unwraps_to(marked, text);
    expect_unwraps_to(made_by("iconv -f UTF-8 -t UTF-16LE text"), text);
    expect_unwraps_to(gzipped(made_by("iconv -f UTF-8 -t UTF-16BE text")), text);
}

Test(unwrap, broken_utf16_costs_one_character)
{
    expect_unwraps_to(SPF_TEXT("\xff\xfex\0\0\xd8y\0"), SPF_TEXT("x\xef\xbf\xbdy"));
    unwrapped result = unwrap_bytes(SPF_TEXT("\xff\xfex\0y"));
    cr_expect(spf_text_equals(result.bytes, SPF_TEXT("x")));
    expect_text(result.damage, "in: the UTF-16 data is cut short\n");
}

Test(unwrap, other_compressors_are_named)
{
    const struct {
        spf_text head;
        const char *name;
    } others[] = {
        {SPF_TEXT("\xfd\x37zXZ\0\0\4"), "xz"},
        {SPF_TEXT("BZh91AY&SY"), "bzip2"},
        {SPF_TEXT("\4\"M\x18\x64"), "lz4"},
        {SPF_TEXT("7z\xbc\xaf'\x1c"), "7z"},
    };
    for (size_t i = 0; i < SPF_COUNT(others); i++) {
        unwrapped result = unwrap_bytes(others[i].head);
        cr_expect_eq(result.status, SPF_ERR_FORMAT);
        expect_contains(result.error.message, format("in: %s compression", others[i].name));
    }
}

Test(unwrap, depth_is_limited)
{
    spf_text packed = SPF_TEXT("core");
    for (int i = 0; i < 16; i++)
        packed = gzipped(packed);
    expect_unwraps_to(packed, SPF_TEXT("core"));
    unwrapped result = unwrap_bytes(gzipped(packed));
    cr_expect_eq(result.status, SPF_ERR_LIMIT);
    expect_contains(result.error.message, "more than 16 layers");
}

static spf_status drain(void *context, spf_input *input, bool is_member, spf_error *error)
{
    (void)is_member;
    for (size_t length; (length = spf_input_peek(input, 1).length) > 0;)
        spf_input_skip(input, length);
    *(uint64_t *)context = spf_input_offset(input);
    return spf_input_status(input, error);
}

Test(unwrap, a_bomb_is_stopped_at_the_allowance)
{
    static const char zeros[1 << 20];
    spf_text frames = zstded((spf_text){zeros, sizeof zeros});
    for (int i = 0; i < 14; i++)
        frames = joined(frames, frames);
    spf_input *input = open_memory(gzipped(frames), SIZE_MAX);
    uint64_t seen = 0;
    spf_error error;
    cr_expect_eq(spf_unwrap(input, &(spf_unwrap_visitor){&seen, drain, NULL, 0}, &error),
                 SPF_ERR_LIMIT);
    expect_contains(error.message, "in: expands to over 4096 times");
    cr_expect(seen > 1000 * sizeof zeros && seen < 1025 * sizeof zeros);
    spf_input_close(input);
}
